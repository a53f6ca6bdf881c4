//! `cargo xtask linkcheck`: holds our linker and our runtime against GNU ld and newlib.
//!
//! A program that is linked by GCC and run by GDB's simulator gives the right output. The same must come
//! from GCC's objects with our runtime, from those with newlib but our linker, and from the source
//! with no GCC at all.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::harness::{Binary, Report, Target, Tombolo};
use crate::process::Run;
use crate::{tools, workspace};

const ARGUMENT: &str = "word";
const SH2_TARGETS: &[&str] = &["sh2eb-elf", "j2el"];
const LATER_TARGETS: &[&str] = &[
    "sh4-elf",
    "sh4-elf -m4 -mb",
    "sh4-elf -m4",
    "sh4-elf -m4-single-only",
    "sh4-elf -m4-nofpu",
    "sh4-elf -m3 -mb",
];
/// GCC's flags, chosen for the relocations and symbols that they bring.
const STYLES: [&[&str]; 3] =
    [&["-O2", "-g"], &["-O0", "-fcommon"], &["-Os", "-fPIC", "-ffunction-sections"]];

#[derive(Clone, Copy, Debug)]
enum Route {
    OurRuntime(&'static [&'static str]),
    Newlib(&'static [&'static str]),
    WithoutGcc,
}

pub(crate) fn run(binary: &Binary) -> Result<()> {
    let (tombolo, folder) = (binary.tombolo("quick")?, workspace::scratch("linkcheck")?);
    let our_runtime = STYLES.map(Route::OurRuntime);
    let every_route = [&our_runtime[..], &STYLES.map(Route::Newlib), &[Route::WithoutGcc]].concat();
    let groups = [
        ("library.c", SH2_TARGETS, &every_route[..]),
        ("formats.c", SH2_TARGETS, &every_route),
        ("formats.c", LATER_TARGETS, &our_runtime),
    ];
    let report = Report::new(groups.iter().map(|group| group.1.len() * group.2.len()).sum())?;
    for (name, targets, routes) in groups {
        let (source, linked) =
            (workspace::root().join("xtask/data/link").join(name), folder.join("linked"));
        tools::command("sh-elf-gcc").arg(&source).args(["-m2", "-lm", "-o"]).arg(&linked).text()?;
        let expected = on_gdb(&linked).text()?;
        for (target, &route) in
            targets.iter().flat_map(|it| routes.iter().map(move |route| (it, route)))
        {
            let outcome =
                output(&tombolo, &target.parse()?, route, &source, &folder).and_then(|found| {
                    let mut lines = found.lines().zip(expected.lines());
                    ensure!(
                        found == expected,
                        "the output differs: {:?}",
                        lines.find(|(a, b)| a != b)
                    );
                    Ok(())
                });
            report.record(format!("{name}, {target}, {route:?}"), outcome);
        }
    }
    report.finish()
}

fn output(
    tombolo: &Tombolo,
    target: &Target,
    route: Route,
    source: &Path,
    folder: &Path,
) -> Result<String> {
    let (object, linked) = (folder.join("program.o"), folder.join("linked"));
    let compile =
        |style| target.gcc().args(style).arg("-c").arg(source).arg("-o").arg(&object).text();
    let run = |input: &Path| {
        let mut command = tombolo.command("run", target);
        command.arg(input).args(["--", ARGUMENT]);
        command
    };
    match route {
        Route::OurRuntime(style) => compile(style).and_then(|_| run(&object).text()),
        Route::Newlib(style) => {
            compile(style)?;
            link_with_newlib(tombolo.command("link", target), target, &object, &linked)?;
            on_gdb(&linked).text()
        }
        // The first run has the tools to build the front end, and uses newlib's headers.
        Route::WithoutGcc => {
            let with_newlib = run(source).text()?;
            let alone = run(source).env("PATH", "").text()?;
            ensure!(alone == with_newlib, "the two sets of headers give different output");
            Ok(alone)
        }
    }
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
