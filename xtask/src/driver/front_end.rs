//! The front end sees C as GCC does.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

use super::{Check, Folder, checks, contains, refuses};
use crate::harness::Target;
use crate::process::Run;
use crate::workspace;

pub(super) const CHECKS: &[Check] = checks![
    first_use_in_parallel,
    macros,
    superh_extensions,
    aggregate_results,
    handlers,
    strict_volatile_bit_fields,
];

const VARIANTS: &[&str] = &[
    "sh2eb-elf",
    "sh2eb-elf -ml -matomic-model=soft-imask",
    "sh2eb-elf -m3",
    "sh4-elf",
    "sh4-elf -m4 -mb -matomic-model=soft-gusa",
    "sh4-elf -m4-single-only",
    "sh4-elf -m4-nofpu",
    "sh4-elf -m4a",
    "sh4-elf -m4a-single-only",
    "sh4-elf -m4a-nofpu -mrenesas",
    "sh4-elf -mrenesas",
    "sh4-linux-gnu",
];

/// Parts of the names of macros that describe GCC itself, or features that clang lacks.
const GCC_ONLY: &str = "__GNUC __GXX __VERSION FRACT ACCUM _FBIT _IBIT __DEC3 __DEC6 __DEC1 __DEC_ \
    __FLT32 __FLT64 IEC_60559 EVAL_METHOD __FP_FAST SPECULATION TEST_AND_SET_TRUEVAL \
    _STDC_PREDEF_H __STDC_IEC __STDC_ISO";

/// Several compilers start on an empty cache, and none sees a front end that is half built.
fn first_use_in_parallel(folder: &Folder) -> Result<()> {
    folder.write("a.c", "int a;")?;
    let compile = || folder.cc("-S -emit-llvm a.c -o -").env("TOMBOLO_CACHE", "cache").text();
    std::thread::scope(|scope| {
        let compilers = [(); 4].map(|()| scope.spawn(compile));
        compilers.into_iter().try_for_each(|it| contains(&it.join().expect("no panic")?, "@a ="))
    })
}

fn definitions(text: &str) -> BTreeMap<&str, &str> {
    let lines = text.lines().filter_map(|line| line.strip_prefix("#define "));
    lines.map(|line| line.split_once(' ').unwrap_or((line, ""))).collect()
}

/// Each of GCC's macros is ours too, with the same value and type however it is spelt.
fn macros(folder: &Folder) -> Result<()> {
    for variant in VARIANTS {
        let cc = |line: &str| folder.cc(&format!("--target {variant} {line}"));
        let theirs =
            variant.parse::<Target>()?.gcc().args(["-dM", "-E", "-xc", "/dev/null"]).text()?;
        let ours = cc("-dM -E -xc /dev/null").text()?;
        let (theirs, ours) = (definitions(&theirs), definitions(&ours));

        let mut superh = ours.keys().filter(|it| it.starts_with("__SH") || it.starts_with("__sh"));
        let extra = superh.find(|name| !theirs.contains_key(*name));
        ensure!(extra.is_none(), "{variant}: GCC does not define {extra:?}");

        let mut assertions = String::new();
        for (name, value) in theirs {
            if GCC_ONLY.split_whitespace().any(|part| name.contains(part)) {
                continue;
            }
            let own = ours.get(name).with_context(|| format!("{variant}: {name} is missing"))?;
            let same = "__builtin_types_compatible_p";
            let condition = match name.ends_with("_TYPE__") {
                _ if *own == value => continue,
                true => format!("{same}({name}, {value})"),
                false => format!("{name} == {value} && {same}(typeof({name}), typeof({value}))"),
            };
            assertions += &format!("_Static_assert({condition}, \"{name}\");\n");
        }
        folder.write("macros.c", &assertions)?;
        cc("-w -fsyntax-only macros.c").text()?;
    }
    Ok(())
}

fn superh_extensions(folder: &Folder) -> Result<()> {
    let source = workspace::data("driver/superh.c");
    for variant in VARIANTS {
        for environment in ["-fhosted", "-ffreestanding"] {
            let flags = [environment, "-Werror", "-O1", "-S", "-o", "/dev/null"];
            variant.parse::<Target>()?.gcc().args(flags).arg(&source).text()?;
            folder.cc(&format!("--target {variant} -emit-llvm")).args(flags).arg(&source).text()?;
        }
    }
    Ok(())
}

/// GCC sets r2 before a call only if the result comes back through memory.
fn aggregate_results(folder: &Folder) -> Result<()> {
    for aggregate in [
        "struct { int a, b; }",
        "struct { short a, b; }",
        "struct { int a; char b[3]; }",
        "struct { int a; char b; }",
        "struct { int a; struct { char b, c; } d[1]; }",
        "struct { int a; struct { char b, c; } d[2]; }",
        "struct { int a, b[]; }",
        "struct { int a, b[0]; }",
        "struct { char a; int b : 20; }",
        "struct __attribute__((packed)) { int a; }",
        "struct { _Complex short a; }",
        "struct { _Complex double a; }",
        "union { _Complex double a; }",
        "union { int a; char b[3]; }",
        "union { int a; char b[4]; }",
        "_Complex double",
    ] {
        folder
            .write("a.c", &format!("typedef {aggregate} T; T f(void); void g(void) {{ f(); }}"))?;
        for flags in ["-m2", "-m2 -mrenesas"] {
            let assembly =
                folder.command("sh-elf-gcc", &format!("{flags} -O1 -S a.c -o -")).text()?;
            // Under Renesas's convention the address is pushed, or passed as the first argument.
            let passes_address = assembly.contains("mov\tr15,r");
            let place = if passes_address { "memory" } else { "registers" };
            let ir = folder.cc(&format!("{flags} -S -emit-llvm a.c -o -")).text()?;
            let marks = ir.matches(&format!("\"tombolo-return\"=\"{place}\"")).count();
            ensure!(marks == 2, "{flags}: GCC returns {aggregate} in {place}");
        }
    }
    Ok(())
}

/// Whatever changes how a function is entered or left either reaches the IR or is refused.
fn handlers(folder: &Folder) -> Result<()> {
    let compile =
        |text: &str| folder.write("a.c", text).map(|()| folder.cc("-S -emit-llvm a.c -o -"));
    for start in ["#pragma interrupt\n", "[[gnu::interrupt_handler]]"] {
        let ir = compile(&format!("{start} void f(void) {{}}"))?.text()?;
        contains(&ir, "c\"interrupt_handler\\00\"")?;
    }
    for (text, cause) in [
        ("void f(void) {\n#pragma interrupt\n int x; }", "applies only to a function"),
        ("#pragma interrupt(f)\nvoid f(void) {}", "takes no arguments"),
        ("#pragma trapa\nvoid f(void) {}", "#pragma trapa is not supported"),
        ("__attribute__((trap_exit(3))) void f(void) {}", "'trap_exit' attribute is not"),
        ("__attribute__((sp_switch(\"s\"))) void f(void) {}", "'sp_switch' attribute is not"),
        ("__attribute__((renesas)) void f(void);", "-mrenesas"),
        ("void (__attribute__((renesas)) *f)(void);", "-mrenesas"),
    ] {
        refuses(&mut compile(text)?, cause)?;
    }
    Ok(())
}

fn strict_volatile_bit_fields(folder: &Folder) -> Result<()> {
    folder.write(
        "a.c",
        "struct { volatile short a : 8, b : 8, c : 8; } s; int f(void) { return s.b; }",
    )?;
    let ir = folder.cc("-fstrict-volatile-bitfields -S -emit-llvm a.c -o -").text()?;
    contains(&ir, "load volatile i16")
}
