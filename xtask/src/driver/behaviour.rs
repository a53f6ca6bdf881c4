//! The driver reads and writes the files that GCC would.

use std::fs::File;
use std::path::Path;

use anyhow::{Result, ensure};

use super::{Check, Folder, checks, contains, exits_with, refuses};
use crate::process::Run;

pub(super) const CHECKS: &[Check] = checks![
    dependency_files,
    preprocessing,
    queries,
    headers,
    sdk_flags,
    specs_and_temporaries,
    without_gcc,
    linking_assembly,
    linking_c,
    other_targets,
];

/// Each way of asking gives the file and the rule that GCC gives.
fn dependency_files(folder: &Folder) -> Result<()> {
    folder.write("src/a.S", "#include \"a.h\"\nnop\n")?;
    folder.write("src/a.h", "")?;
    folder.write("out/empty", "")?;
    for (line, file) in [
        ("-MMD -c src/a.S", "a.d"),
        ("-MD -MP -c src/a.S -o out/b.o", "out/b.d"),
        ("-MMD -MT goal -MF out/c.dep -c src/a.S -o out/c.o", "out/c.dep"),
        ("-MM src/a.S -o out/d.d", "out/d.d"),
        ("-M -MQ $goal -MF out/e.d src/a.S", "out/e.d"),
        ("-Wp,-MMD,out/f.d -c src/a.S -o a.o", "out/f.d"),
    ] {
        let rule = |mut command: std::process::Command| {
            command.text()?;
            let words: Vec<_> = folder.read(file)?.split_whitespace().map(String::from).collect();
            std::fs::remove_file(folder.path.join(file))?;
            anyhow::Ok(words)
        };
        let (ours, theirs) = (rule(folder.cc(line))?, rule(folder.command("sh-elf-gcc", line))?);
        ensure!(ours == theirs, "{line}: {ours:?}, but from GCC {theirs:?}");
    }
    Ok(())
}

/// What `-E` writes compiles to the same IR as its source, which ccache and distcc rely on.
fn preprocessing(folder: &Folder) -> Result<()> {
    let source = "#include <stdarg.h>\n#undef linux\nint linux; struct s { char c[3]; };\n\
        int f(va_list list) { return va_arg(list, struct s).c[1] + va_arg(list, int); }\n\
        #pragma interrupt\nvoid g(void) {}\n";
    folder.write("a.c", source)?;
    let cc = |line: &str| folder.cc(&format!("--target sh4-linux-gnu -O2 {line}"));
    cc("-E a.c -o a.i").text()?;
    let code = |ir: String| ir[ir.find("define").unwrap_or(0)..].to_owned();
    let direct = code(cc("-S -emit-llvm a.c -o -").text()?);
    contains(&direct, "__sh_va_arg")?;
    let preprocessed = cc("-S -emit-llvm a.i -o -").text()?;
    contains(&preprocessed, "interrupt_handler")?;
    ensure!(direct == code(preprocessed), "a.i gives other IR than a.c");
    let piped =
        cc("-S -emit-llvm -xc - -o -").stdin(File::open(folder.path.join("a.c"))?).text()?;
    ensure!(direct == code(piped), "standard input gives other IR than a.c");
    Ok(())
}

fn queries(folder: &Folder) -> Result<()> {
    for query in ["-print-libgcc-file-name", "-print-multi-directory", "-print-prog-name=ld"] {
        let theirs = folder.command("sh-elf-gcc", &format!("-m4-single -ml {query}")).text()?;
        contains(&folder.cc(&format!("--target sh4-elf {query}")).text()?, &theirs)?;
    }
    let include = folder.cc("-print-file-name=include").text()?;
    ensure!(Path::new(include.trim()).join("stddef.h").exists(), "{include} has no <stddef.h>");
    contains(&folder.cc("-dumpversion").text()?, "19.")
}

fn headers(folder: &Folder) -> Result<()> {
    folder.write("a.c", "#include <stddef.h>\n#include <stdio.h>\n")?;
    folder.write("root/usr/include/stdio.h", "chosen")?;
    contains(&folder.cc("-E a.c").text()?, "fprintf")?;
    contains(&folder.cc("-E a.c --sysroot root").text()?, "chosen")?;
    contains(&folder.cc("-E a.c -isystem root/usr/include").text()?, "chosen")?;
    refuses(&mut folder.cc("-E a.c -nostdlibinc"), "'stdio.h' file not found")?;
    refuses(&mut folder.cc("-E a.c -nostdinc"), "'stddef.h' file not found")?;

    let check = "#include <sys/stat.h>\n_Static_assert(sizeof(struct stat) == 108, \"\");";
    folder.write("stat.c", check)?;
    folder.command("sh4-linux-gnu-gcc", "-fsyntax-only stat.c").text()?;
    folder.cc("--target sh4-linux-gnu -fsyntax-only stat.c").text().map(drop)
}

/// The compiler flags of each console's usual SDK.
fn sdk_flags(folder: &Folder) -> Result<()> {
    let source = "#include <stdatomic.h>\nint f(atomic_flag *lock, float x);\n\
        int f(atomic_flag *lock, float x) { return atomic_flag_test_and_set(lock) + (x * x > 2); }\n";
    folder.write("a.c", source)?;
    folder.write("b.S", "nop\n")?;
    for flags in [
        // KallistiOS
        "--target sh4-elf -ml -m4-single -O2 -g -fno-PIC -fno-PIE -fomit-frame-pointer -Wa,-little \
         -ffunction-sections -fdata-sections -matomic-model=soft-gusa -ftls-model=local-exec \
         -fno-builtin -freorder-blocks-algorithm=simple -fipa-pta -mfsrra -mfsca -ffast-math \
         -ffp-contract=fast -flto=auto -ffat-lto-objects -Wall -Wextra -std=gnu17",
        // libyaul and Jo Engine
        "--target sh2eb-elf -m2 -mb -Os -std=c11 -pedantic -s -ffreestanding -ffast-math -flto \
         -fdelete-null-pointer-checks -fmerge-all-constants -fno-unwind-tables -Wduplicated-cond \
         -fno-asynchronous-unwind-tables -save-temps=obj -fkeep-inline-functions -fms-extensions \
         --param max-inline-insns-single=50 -fno-align-functions -fno-common -nostdlib",
        // gint
        "--target sh4-elf -m4-nofpu -mb -Os -ffreestanding -nostdlib -Wa,--dsp -mtas \
         -fstrict-volatile-bitfields",
        // libfxcg
        "--target sh4-elf -m4a-nofpu -mb -mhitachi -Os -nostdlib -flto -ffunction-sections",
    ] {
        folder.cc(&format!("{flags} -Werror -c a.c b.S")).text()?;
        let symbols = folder.command("sh-elf-nm", "a.o").text()?;
        contains(&symbols, "T _f")?;
        ensure!(!flags.contains("-mtas") || !symbols.contains("atomic"), "-mtas calls a routine");
    }
    Ok(())
}

fn specs_and_temporaries(folder: &Folder) -> Result<()> {
    folder.write("my.specs", "*cpp:\n-DFROM_SPECS -Ifound\n\n*cc1:\n-fshort-enums\n")?;
    folder.write("found/b.h", "enum e { A }; int size = sizeof(enum e) + FROM_SPECS;")?;
    folder.write("a.c", "#include <b.h>\n_Static_assert(sizeof(enum e) == 1, \"\");")?;
    folder.cc("-specs=my.specs -save-temps=obj -c a.c -o found/out.o").text()?;
    contains(&folder.read("found/out.i")?, "+ 1;")?;
    contains(&folder.read("found/out.s")?, "_size:")
}

fn without_gcc(folder: &Folder) -> Result<()> {
    folder.write("free.c", "#include <limits.h>\n#include <stdint.h>\nint32_t a = INT_MAX;")?;
    folder.write("hosted.c", "#include <locale.h>\n")?;
    folder.cc("-fsyntax-only free.c").text()?;
    let cc = |line: &str| {
        let mut command = folder.command("env", "PATH=/nowhere");
        command.arg(folder.tombolo.path()).arg("cc").args(line.split(' '));
        command
    };
    contains(&cc("-S -emit-llvm free.c -o -").text()?, "2147483647")?;
    refuses(&mut cc("-c hosted.c"), "gcc-sh-elf")
}

fn linking_assembly(folder: &Folder) -> Result<()> {
    folder.write(
        "main.S",
        "#define JUMP(to) bra to\n.global _main\n_main: JUMP(_f) ! it's far\nnop\n",
    )?;
    folder.write("f.s", ".include \"zero.inc\"\n.global _f\n_f: rts\nmov #ZERO + OFFSET, r0\n")?;
    folder.write("inc/zero.inc", "ZERO = -7\n")?;
    folder.cc("-Iinc -Wa,--defsym,OFFSET=7 -matomic-model=soft-imask -c f.s main.S").text()?;
    folder.cc("main.S f.o -o program").text()?;
    folder.command("sh-elf-run", "program").text()?;
    refuses(&mut folder.cc("main.o -o program"), "undefined reference")?;
    // The failed link has left the earlier program whole.
    folder.command("sh-elf-run", "program").text().map(drop)
}

/// Stock clang gets the right target and headers, and what we assemble links and runs.
fn other_targets(folder: &Folder) -> Result<()> {
    let library = "#include <limits.h>\n#include <stdio.h>\n#include <tgmath.h>\n";
    for (target, emulator, header, code) in [
        ("armv7-linux-gnueabihf", "qemu-arm", library, "main: mov r0, #SEVEN\nbx lr"),
        ("aarch64-linux-gnu", "qemu-aarch64", library, "main: mov w0, #SEVEN\nret"),
        ("hexagon", "qemu-hexagon", "", "_start: r0 = #SEVEN\nr6 = #93\ntrap0(#1)"),
    ] {
        let link = folder.link(&format!("{target}-cc"))?;
        let cc = |line| folder.command(&link, line);
        folder.write("a.c", &format!("{header}#include <stdint.h>\nint32_t a;"))?;
        cc("-MD -S -emit-llvm a.c -o a.ll").text()?;
        contains(&folder.read("a.ll")?, &format!("triple = \"{}", &target[..5]))?;
        contains(&folder.read("a.d")?, "a.ll: a.c")?;
        folder
            .write("a.S", &format!(".global {}\n{code}\n", code.split(':').next().unwrap_or("")))?;
        cc("-DSEVEN=7 -Wa,--noexecstack -static a.S -o program").text()?;
        exits_with(&mut folder.command(emulator, "program"), 7, "")?;
    }
    Ok(())
}

fn linking_c(folder: &Folder) -> Result<()> {
    let main = "#include <stdio.h>\nint f(int); int main(void) { printf(\"%d\", f(6)); }";
    folder.write("main.c", main)?;
    folder.write("f.c", "int f(int x) { return x * 7; }")?;
    folder.cc("-O2 -S f.c").text()?;
    folder.cc("main.c f.s").text()?;
    contains(&folder.command("sh-elf-run", "a.out").text()?, "42")?;
    folder.command(folder.link("j2el-cc")?, "main.c f.c -o little").text()?;
    contains(&folder.command("sh-elf-run", "little").text()?, "42")
}
