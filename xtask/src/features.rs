//! `cargo xtask features`: self-checking programs for what is particular to a target or to ELF, each
//! built and linked by `tombolo cc` in the ways that matter to it.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use rayon::prelude::*;

use crate::harness::{Binary, Level, Report, Target, Tombolo};
use crate::process::{Run, with_time_limit};
use crate::workspace;

const SECONDS: u32 = 60;

/// How a program is put together from `data/features`, and where it runs.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    /// By the reference emulator.
    Reference,
    /// By `tombolo run` with the built-in runtime, for what `sh-elf-run` or its start-up code lacks.
    Simulated,
    /// With `library.c` as a shared library, compiled with these flags.
    Shared(&'static str),
    /// The same, with GCC compiling the program.
    SharedForGcc,
}

/// A program, a target, flags and a way.
type Case = (&'static str, &'static str, &'static str, Way);

const CASES: &[Case] = {
    use Way::*;
    const LINUX: &str = "sh4-linux-gnu";
    const ARM: &str = "armv7-linux-gnueabihf";
    const AARCH64: &str = "aarch64-linux-gnu";
    &[
        ("assembly", "sh2eb-elf", "", Reference),
        ("assembly", "j2el", "", Reference),
        ("assembly", "sh4-elf", "", Reference),
        ("assembly", "sh4-elf -m4-single-only -mb", "", Reference),
        ("assembly", LINUX, "-fPIE -pie", Reference),
        ("atomics", "j2", "", Simulated),
        ("atomics", "j2el", "", Simulated),
        ("atomics", "sh2eb-elf", "", Simulated),
        ("atomics", "sh2eb-elf", "-matomic-model=soft-imask", Reference),
        ("atomics", "sh4-elf", "-matomic-model=soft-gusa", Reference),
        ("atomics", "sh4-elf", "-matomic-model=soft-tcb,gbr-offset=8", Reference),
        ("atomics", "sh4-elf -m4a-single", "-matomic-model=hard-llcs", Reference),
        ("atomics", LINUX, "-static", Reference),
        ("interrupts", "sh2eb-elf", "", Simulated),
        ("interrupts", "sh2eb-elf -m3", "", Reference),
        ("interrupts", "sh4-elf", "", Reference),
        ("interrupts", "sh4-elf -m4 -mb", "", Reference),
        ("frames", "sh2eb-elf", "-fstack-protector", Reference),
        ("frames", "sh4-elf", "-fstack-protector-all", Reference),
        ("frames", LINUX, "-fstack-protector-strong -fPIC", Reference),
        ("program", "j2", "", Simulated),
        (
            "program",
            LINUX,
            "-static -ffunction-sections -fdata-sections -Wl,--gc-sections",
            Reference,
        ),
        // The linker turns these into quicker models.
        ("program", LINUX, "-static -fPIC", Reference),
        ("program", LINUX, "-static -fPIC -ftls-model=initial-exec", Reference),
        ("program", LINUX, "", Shared("")),
        ("program", LINUX, "-fPIE -pie", Shared("-ftls-model=initial-exec")),
        ("program", LINUX, "-fPIC", Shared("-g -fasynchronous-unwind-tables")),
        ("program", LINUX, "", SharedForGcc),
        ("arm", ARM, "-funwind-tables", Reference),
        ("atomics", ARM, "-static", Reference),
        ("frames", ARM, "-fstack-protector-strong", Reference),
        ("program", ARM, "-static -fno-pic", Reference),
        ("program", ARM, "", Shared("-g")),
        ("program", ARM, "", SharedForGcc),
        ("aarch64", AARCH64, "-funwind-tables", Reference),
        ("atomics", AARCH64, "-static", Reference),
        ("atomics", AARCH64, "-static -march=armv8.1-a", Reference),
        ("frames", AARCH64, "-fstack-protector-strong", Reference),
        ("program", AARCH64, "-static -fno-pic", Reference),
        ("program", AARCH64, "-static -fPIC", Reference),
        ("program", AARCH64, "", Shared("-g")),
        ("program", AARCH64, "", Shared("-ftls-model=initial-exec")),
        ("program", AARCH64, "", SharedForGcc),
    ]
};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Only the programs whose names contain one of these
    filters: Vec<String>,

    /// Optimisation levels
    #[arg(short = 'O', value_delimiter = ',', default_value = "0,2,s")]
    levels: Vec<Level>,

    #[command(flatten)]
    binary: Binary,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { filters, levels, binary } = arguments;
    let tombolo = binary.tombolo("quick")?;
    let is_wanted = |name: &str| filters.is_empty() || filters.iter().any(|it| name.contains(it));
    let cases = CASES.iter().enumerate().filter(|(_, case)| is_wanted(case.0));
    let jobs: Vec<_> =
        cases.flat_map(|case| levels.iter().map(move |&level| (case, level))).collect();
    let report = Report::new(jobs.len())?;
    jobs.into_par_iter().for_each(|((number, &case), level)| {
        let (name, target, flags, way) = case;
        let folder = workspace::scratch(format!("features/{name}-{number}{level}"));
        let outcome = folder.and_then(|folder| check(&tombolo, case, level, &folder));
        report.record(format_args!("{name} ({target} {level} {flags}, {way:?})"), outcome);
    });
    report.finish()
}

fn source(name: &str) -> PathBuf {
    workspace::data("features").join(name).with_extension("c")
}

fn check(
    tombolo: &Tombolo,
    (name, target, flags, way): Case,
    level: Level,
    folder: &Path,
) -> Result<()> {
    let (target, program) = (target.parse::<Target>()?, folder.join(name));
    let cc = |flags: &str| {
        let mut cc = tombolo.command("cc", &target);
        cc.arg(level.to_string()).args(flags.split_whitespace());
        cc
    };
    let mut inputs = vec![source(name)];
    inputs.extend((name == "program").then(|| source("library")));
    if let Way::Shared(_) | Way::SharedForGcc = way {
        inputs[1] = folder.join("library.so");
        let own_flags = if let Way::Shared(own_flags) = way { own_flags } else { "" };
        cc(own_flags)
            .args(["-fPIC", "-shared"])
            .arg(source("library"))
            .arg("-o")
            .arg(&inputs[1])
            .text()?;
    }
    let emulator = if way == Way::Simulated {
        let mut simulator = tombolo.command("run", &target);
        for (input, index) in inputs.iter().zip(0..) {
            let object = folder.join(format!("{index}.o"));
            cc(flags).arg("-c").arg(input).arg("-o").arg(&object).text()?;
            simulator.arg(object);
        }
        simulator
    } else {
        let mut compiler = if way == Way::SharedForGcc { target.gcc() } else { cc(flags) };
        compiler.args(&inputs).arg("-o").arg(&program).text()?;
        let mut emulator = reference_emulator(&target)?;
        emulator.arg(&program);
        emulator
    };
    with_time_limit(&emulator, SECONDS).text().map(drop)
}

fn reference_emulator(target: &Target) -> Result<Command> {
    if !target.is_linux() {
        return Ok(target.emulator());
    }
    let library = PathBuf::from(target.gcc().arg("-print-file-name=libc.so.6").text()?.trim());
    let root = library.ancestors().nth(2).context("GCC does not know its C library")?;
    let mut qemu = target.emulator();
    qemu.arg("-L").arg(root);
    Ok(qemu)
}
