//! `cargo xtask abi`: our objects and GCC's call each other with random signatures.
//!
//! Each batch is one C file of callers and one of callees, which check every scalar that they are
//! handed. The program prints the name of each signature that went wrong. Where GCC disagrees
//! with itself, the signature proves nothing and is not held against us. Nor is one on which it
//! disagrees with stock clang, where that is our front end.

mod signature;
mod types;

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;

use self::signature::Signature;
use crate::harness::{Build, Cache, Family, Level, Program, Report, Selection, Unit};
use crate::workspace;

const BATCH: u64 = 50;
/// If more of a batch than this fail without us, the test itself is broken.
const MOST_EXCUSED: usize = 10;

const VARIANTS: &[&str] = &[
    "j2",
    "j2el",
    "sh2eb-elf",
    "sh2eb-elf -m2e",
    "sh2eb-elf -m3",
    "sh2eb-elf -m3 -ml",
    "sh4-linux-gnu",
    "sh4-elf",
    "sh4-elf -mb",
    "sh4-elf -m4",
    "sh4-elf -m4 -mb",
    "sh4-elf -m4-single-only",
    "sh4-elf -m4-single-only -mb",
    "sh4-elf -m4-nofpu -mb",
    "sh4-elf -m4a-single",
    "sh4-elf -m4a-nofpu -mb -mrenesas",
    "sh4-elf -mrenesas",
    "sh4-elf -m4-single-only -mrenesas",
];

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// How many signatures to try on each target
    #[arg(short = 'n', long, default_value_t = 1000)]
    count: u64,

    /// The number of the first signature, which is also its seed
    #[arg(long, default_value_t = 0)]
    seed: u64,

    #[command(flatten)]
    selection: Selection,
}

struct Batch {
    name: String,
    signatures: Vec<Signature>,
    /// The callers, then the callees.
    units: [Unit; 2],
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { count, seed, selection } = arguments;
    let end = seed + count;
    let starts = (*seed..end).step_by(BATCH as usize);
    let (tombolo, targets) = (selection.binary.tombolo("quick")?, selection.targets(VARIANTS)?);
    let report = Report::new(starts.clone().count() * targets.len())?;
    for target in &targets {
        // On Hexagon, clang's variadic callers and callees disagree.
        let may_be_variadic = target.family != Family::Hexagon;
        let write = |start| Batch::write(start..end.min(start + BATCH), may_be_variadic);
        let batches = starts.clone().map(write).collect::<Result<Vec<_>>>()?;
        let ours = selection.build(&tombolo, target, selection.level_or(Level::O2))?;
        let gcc = Build::gcc(target, Level::O1)?;
        let clang = Build::clang(target, Level::O1)?.filter(|_| gcc.compiler_name() != "clang");
        batches.par_iter().for_each(|batch| {
            report.record(
                format_args!("signatures {} ({ours})", batch.name),
                batch.check(&ours, &gcc, clang.as_ref()),
            );
        });
    }
    report.finish()
}

impl Batch {
    fn write(numbers: std::ops::Range<u64>, may_be_variadic: bool) -> Result<Self> {
        let name = format!("{}-{}", numbers.start, numbers.end - 1);
        let signatures: Vec<_> =
            numbers.map(|seed| Signature::random(seed, may_be_variadic)).collect();
        let kind = if may_be_variadic { "source" } else { "source-fixed" };
        let folder = workspace::scratch(format!("abi/{kind}/{name}"))?;
        let write = |file: &str, text: String| -> Result<Unit> {
            fs::write(folder.join(file), text)?;
            Ok(Unit::new(folder.join(file), ["-ffreestanding"]))
        };
        let callers = write("callers.c", signature::callers(&signatures))?;
        let callees = write("callees.c", signature::callees(&signatures))?;
        Ok(Self { name, signatures, units: [callers, callees] })
    }

    fn check(&self, ours: &Build, gcc: &Build, clang: Option<&Build>) -> Result<()> {
        let cache = Cache::shared()?;
        let folder = ours.folder("abi", &self.name)?;
        let failures = |name: &str, objects: [&PathBuf; 2]| {
            let objects = objects.map(Clone::clone).into();
            self.failures(
                &Program::new(&ours.target, objects, folder.join(name)).with_time_limit(10),
                &cache,
            )
        };
        let theirs = gcc.objects(&cache, &self.units, &gcc.folder("abi", &self.name)?)?;
        let mut excused = failures("gcc-calls-gcc", [&theirs[0], &theirs[1]])?;
        if let Some(clang) = clang {
            let third = clang.objects(&cache, &self.units, &clang.folder("abi", &self.name)?)?;
            excused.extend(failures("clang-calls-gcc", [&third[0], &theirs[1]])?);
            excused.extend(failures("gcc-calls-clang", [&theirs[0], &third[1]])?);
        }
        let excused: BTreeSet<_> = excused.into_iter().map(Signature::name).collect();
        ensure!(excused.len() <= MOST_EXCUSED, "{} fail without us", excused.len());

        let own = ours.objects(&cache, &self.units, &folder)?;
        for (name, objects) in
            [("we-call-gcc", [&own[0], &theirs[1]]), ("gcc-calls-us", [&theirs[0], &own[1]])]
        {
            let mut wrong = failures(name, objects)?;
            wrong.retain(|it| !excused.contains(it.name()));
            if !wrong.is_empty() {
                // A callee that reads the wrong place may find the right value there, by the luck
                // of one caller's frame.
                let plain = Build::gcc(&ours.target, Level::O0)?;
                let other =
                    plain.objects(&cache, &self.units, &plain.folder("abi", &self.name)?)?;
                let unlucky = failures("gcc-O0-calls-gcc", [&other[0], &theirs[1]])?;
                wrong.retain(|it| unlucky.iter().all(|other| other.name() != it.name()));
            }
            if let Some(simplest) = wrong.iter().min_by_key(|it| it.declaration().len()) {
                let (count, declaration) = (wrong.len(), simplest.declaration());
                bail!("{name}: {count} wrong, such as {}\n{declaration}", simplest.name());
            }
        }
        Ok(())
    }

    /// The signatures that go wrong in `program`. If it crashes, each is tried alone.
    fn failures(&self, program: &Program, cache: &Cache) -> Result<Vec<&Signature>> {
        let together = program.on_reference(cache);
        if together.is_err() {
            // One that does not link is no signature's fault.
            program.executable()?;
        }
        let fails = |signature: &&Signature| match &together {
            Ok(printed) => printed.lines().any(|line| line == signature.name()),
            Err(_) => {
                let alone = program.on_reference_with(cache, &[], &[signature.name()]);
                !alone.is_ok_and(|printed| printed.is_empty())
            }
        };
        let failures: Vec<_> = self.signatures.iter().filter(fails).collect();
        if failures.is_empty() {
            together?;
        }
        Ok(failures)
    }
}
