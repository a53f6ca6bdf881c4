//! `cargo xtask linkcheck`: holds our linker and our runtime against GNU ld and newlib.
//!
//! One program, linked by GCC and run by GDB's simulator, gives the right output. The same must come
//! from GCC's objects with our runtime, from those with newlib but our linker, and from the source
//! with no GCC at all.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::harness::{Binary, Report, Target};
use crate::process::Run;
use crate::{tools, workspace};

const ARGUMENT: &str = "word";
const TARGETS: [&str; 8] = [
    "sh2eb-elf",
    "j2el",
    "sh4-elf",
    "sh4-elf -m4 -mb",
    "sh4-elf -m4",
    "sh4-elf -m4-single-only",
    "sh4-elf -m4-nofpu",
    "sh4-elf -m3 -mb",
];
/// The first so many are also linked with newlib, and built without GCC.
const SH2_TARGETS: usize = 2;
/// GCC's flags, chosen for the relocations and symbols that they bring.
const STYLES: [&[&str]; 3] =
    [&["-O2", "-g"], &["-O0", "-fcommon"], &["-Os", "-fPIC", "-ffunction-sections"]];

pub(crate) fn run(binary: &Binary) -> Result<()> {
    let (tombolo, folder) = (binary.tombolo("quick")?, workspace::scratch("linkcheck")?);
    let source = workspace::root().join("xtask/data/runtime.c");
    let reference = folder.join("reference");
    tools::command("sh-elf-gcc")
        .arg("-m2")
        .arg(&source)
        .arg("-lm")
        .arg("-o")
        .arg(&reference)
        .text()?;
    let expected = on_gdb(&reference).text()?;
    let prints = |command: &mut Command| {
        let found = command.text()?;
        let mut lines = found.lines().zip(expected.lines());
        ensure!(found == expected, "the output differs: {:?}", lines.find(|(a, b)| a != b));
        Ok(())
    };

    let (object, linked) = (folder.join("program.o"), folder.join("linked"));
    let report = Report::new(TARGETS.len() * STYLES.len() + SH2_TARGETS * (STYLES.len() + 1))?;
    for (index, target) in TARGETS.into_iter().enumerate() {
        let target: Target = target.parse()?;
        let run = |input: &Path| {
            let mut command = tombolo.command("run", &target);
            command.arg(input).args(["--", ARGUMENT]);
            command
        };
        let is_sh2 = index < SH2_TARGETS;
        for style in STYLES {
            let name = format!("{target} {}", style.join(" "));
            target.gcc().args(style).arg("-c").arg(&source).arg("-o").arg(&object).text()?;
            report.record(format!("{name} with our runtime"), prints(&mut run(&object)));
            if is_sh2 {
                let link = tombolo.command("link", &target);
                let outcome = link_with_newlib(link, &target, &object, &linked);
                report.record(
                    format!("{name} with newlib"),
                    outcome.and_then(|()| prints(&mut on_gdb(&linked))),
                );
            }
        }
        if is_sh2 {
            // The front end is built by now, and nothing else is needed.
            run(&source).text()?;
            report.record(format!("{target} without GCC"), prints(run(&source).env("PATH", "")));
        }
    }
    report.finish()
}

fn on_gdb(executable: &Path) -> Command {
    let mut command = tools::command("timeout");
    command.args(["60", "sh-elf-run"]).arg(executable).arg(ARGUMENT);
    command
}

fn link_with_newlib(
    mut link: Command,
    target: &Target,
    object: &Path,
    output: &Path,
) -> Result<()> {
    let files = |names: &[&str]| -> Result<Vec<_>> {
        let find = |name| target.gcc().arg(format!("-print-file-name={name}")).text();
        names.iter().map(|name| Ok(find(name)?.trim().to_owned())).collect()
    };
    link.args(["--no-runtime", "--gc-sections", "--defsym", "_stack=0x3fffff00", "-o"]).arg(output);
    link.args(files(&["crt1.o", "crti.o", "crtbegin.o"])?).arg(object);
    link.args(files(&["libm.a", "libc.a", "libgcc.a", "crtend.o", "crtn.o"])?).text().map(drop)
}
