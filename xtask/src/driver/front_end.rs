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
    float_aggregates,
    renesas_layouts,
    handlers,
    strict_volatile_bit_fields,
];

const VARIANTS: &[&str] = &[
    "sh2eb-elf",
    "sh2eb-elf -ml -matomic-model=soft-imask",
    "sh2eb-elf -m2e",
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
        "struct { int __attribute__((vector_size(16))) a; }",
        "struct { float __attribute__((vector_size(4))) a; }",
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

/// GCC passes an aggregate in the FPU's registers only if it takes that for a float.
fn float_aggregates(folder: &Folder) -> Result<()> {
    for aggregate in [
        "struct { float a; }",
        "struct { struct { double a[1]; } b; }",
        "struct { float a; int b[0], : 0; }",
        "struct { _Complex float a; }",
        "struct { float a, b; }",
        "struct { float a[2]; }",
        "struct { float __attribute__((vector_size(4))) a; }",
        "struct __attribute__((packed)) { float a; }",
        "struct __attribute__((aligned(8))) { float a; }",
        "union { float a; }",
        "_Complex double",
        "_Complex int",
    ] {
        for attribute in ["", "__attribute__((renesas))"] {
            let call = "void g(void) { f(x); }";
            folder.write(
                "a.c",
                &format!("typedef {aggregate} T; T x; void f(T) {attribute}; {call}"),
            )?;
            let assembly = folder.command("sh-elf-gcc", "-m4-single -ml -O1 -S a.c -o -").text()?;
            let ir = folder.cc("--target sh4-elf -S -emit-llvm a.c -o -").text()?;
            let is_float = assembly.contains("fr4") || assembly.contains("fr5");
            let unmarked = ir.matches("\"tombolo-scalar\"=\"none\"").count();
            ensure!(unmarked == if is_float { 0 } else { 2 }, "{aggregate} {attribute}");
        }
    }
    Ok(())
}

/// Random structs and unions have GCC's size and alignment, and their members GCC's places.
fn renesas_layouts(folder: &Folder) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut source = String::new();
    for index in 0..1500 {
        let mut sometimes = |text| if random.u8(..8) == 0 { text } else { "" };
        let (pack, packed) = (sometimes("2"), sometimes("__attribute__((packed))"));
        let kind = if random.u8(..5) == 0 { "union" } else { "struct" };
        let members: String = (0..random.u8(1..6)).map(|it| member(&mut random, it)).collect();
        source += &format!(
            "#pragma pack({pack})\n{kind} {packed} t{index} {{ {members} char last; }} v{index} = {{ 1, 1, 1, 1, 1, 1 }};\n\
             int a{index}[] = {{ sizeof v{index}, __alignof__({kind} t{index}) }};\n"
        );
    }
    folder.write("a.c", &source)?;
    for flags in ["-m2 -mb", "-m2 -ml"] {
        let line = format!("{flags} -mrenesas -w -fdata-sections -c a.c");
        let sections = |mut compiler: std::process::Command| {
            compiler.text()?;
            let dump = folder.command("sh-elf-objdump", "-s a.o").text()?;
            let sections = dump.split("Contents of section ").filter(|it| it.starts_with(".data."));
            let mut sections: Vec<_> = sections.map(String::from).collect();
            sections.sort();
            anyhow::Ok(sections)
        };
        let (ours, theirs) =
            (sections(folder.cc(&line))?, sections(folder.command("sh-elf-gcc", &line))?);
        let difference = ours.iter().zip(&theirs).find(|(ours, theirs)| ours != theirs);
        ensure!(difference.is_none() && ours.len() == 3000, "{flags}: {difference:?}");
    }
    Ok(())
}

fn member(random: &mut fastrand::Rng, index: u8) -> String {
    let (name, bits) =
        [("char", 8), ("short", 16), ("int", 32), ("long long", 64)][random.usize(..4)];
    match random.u8(..12) {
        0 => format!("double m{index};"),
        1 => format!("{name} m{index}[2];"),
        2 => format!("{name} m{index} __attribute__((aligned(8)));"),
        3 => format!("{name} m{index};"),
        4 => format!("{name} : 0;"),
        5 => format!("{name} : {};", random.u8(1..=bits)),
        _ => format!("unsigned {name} m{index} : {};", random.u8(1..=bits)),
    }
}

/// Whatever changes how a function is entered or left either reaches the IR or is refused.
fn handlers(folder: &Folder) -> Result<()> {
    let compile =
        |text: &str| folder.write("a.c", text).map(|()| folder.cc("-S -emit-llvm a.c -o -"));
    for (start, mark) in [
        ("#pragma interrupt\n", "\"interrupt_handler\""),
        ("[[gnu::interrupt_handler]] void f(void);", "\"interrupt_handler\""),
        ("#pragma trapa\n", "\"trapa_handler\""),
        ("#pragma interrupt\n__attribute__((trap_exit(1 + 2)))", "\"trap_exit\"=\"3\""),
        ("#pragma interrupt\n__attribute__((sp_switch(\"s\")))", "\"sp_switch\"=\"s\""),
        ("void g(void) {} __attribute__((renesas))", "cc1000 void @f"),
        ("void g(void (__attribute__((renesas)) *p)(void)) { p(); }", "call cc1000 void %"),
    ] {
        contains(&compile(&format!("{start} void f(void) {{}}"))?.text()?, mark)?;
    }
    for (text, cause) in [
        ("void f(void) {\n#pragma interrupt\n int x; }", "applies only to a function"),
        ("#pragma interrupt(f)\nvoid f(void) {}", "takes no arguments"),
        ("__attribute__((trap_exit(256))) void f(void) {}", "from 0 to 255"),
        ("__attribute__((sp_switch(1))) void f(void) {}", "the name of a variable"),
        ("__attribute__((resbank)) void f(void) {}", "needs SH-2A"),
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
