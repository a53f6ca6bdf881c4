//! `cargo xtask abi`: our objects and GCC's call each other with random signatures.
//!
//! Each batch is one C file of callers and one of callees, which check every scalar that they are
//! handed. The program prints the name of each signature that went wrong. Where GCC disagrees
//! with itself, the signature proves nothing and is not held against us.

mod signature;
mod types;

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;

use self::signature::Signature;
use crate::harness::{Build, Cache, Level, Program, Report, Selection, Unit};
use crate::workspace;

const BATCH: u64 = 50;
/// If more of a batch than this fail without us, the test itself is broken.
const MOST_EXCUSED: usize = 10;

const VARIANTS: &[&str] = &["j2", "j2el", "sh2eb-elf"];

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
    let batches = starts.map(|start| Batch::write(start..end.min(start + BATCH)));
    let batches = batches.collect::<Result<Vec<_>>>()?;
    let (tombolo, targets) = (selection.binary.tombolo("quick")?, selection.targets(VARIANTS)?);
    let report = Report::new(batches.len() * targets.len())?;
    for target in &targets {
        let ours = selection.build(&tombolo, target, selection.level_or(Level::O2))?;
        let gcc = Build::gcc(target, Level::O1)?;
        batches.par_iter().for_each(|batch| {
            report.record(
                format_args!("signatures {} ({ours})", batch.name),
                batch.check(&ours, &gcc),
            );
        });
    }
    report.finish()
}

impl Batch {
    fn write(numbers: std::ops::Range<u64>) -> Result<Self> {
        let name = format!("{}-{}", numbers.start, numbers.end - 1);
        let signatures: Vec<_> = numbers.map(Signature::random).collect();
        let folder = workspace::scratch(format!("abi/source/{name}"))?;
        let write = |file: &str, text: String| -> Result<Unit> {
            fs::write(folder.join(file), text)?;
            Ok(Unit::new(folder.join(file), ["-ffreestanding"]))
        };
        let callers = write("callers.c", signature::callers(&signatures))?;
        let callees = write("callees.c", signature::callees(&signatures))?;
        Ok(Self { name, signatures, units: [callers, callees] })
    }

    fn check(&self, ours: &Build, gcc: &Build) -> Result<()> {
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
        let excused = failures("gcc-calls-gcc", [&theirs[0], &theirs[1]])?;
        ensure!(excused.len() <= MOST_EXCUSED, "GCC's own objects fail {} times", excused.len());

        let own = ours.objects(&cache, &self.units, &folder)?;
        for (name, objects) in
            [("we-call-gcc", [&own[0], &theirs[1]]), ("gcc-calls-us", [&theirs[0], &own[1]])]
        {
            let mut wrong = failures(name, objects)?;
            wrong.retain(|it| !excused.iter().any(|excused| excused.name() == it.name()));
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
