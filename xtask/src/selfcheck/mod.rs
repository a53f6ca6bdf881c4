//! `cargo xtask cases` and `cargo xtask torture`: programs of one file that exit with 0 when they
//! were compiled rightly.

mod acceptance;
mod orders;

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs};

use anyhow::{Context, Result};
use rayon::prelude::*;

use crate::harness::{Build, Cache, Family, Program, Report, Runner, Selection, Tombolo, Unit};
use crate::process::Run;
use crate::{tools, workspace};

const GCC_SOURCE: &str = "/usr/src/gcc-12/gcc-12.2.0-dfsg.tar.xz";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Only the tests whose names contain one of these
    filters: Vec<String>,

    #[command(flatten)]
    selection: Selection,

    /// Which simulators run the programs [default: both for cases, reference for torture]
    #[arg(long)]
    run: Option<Runner>,

    /// Take only every Nth test
    #[arg(long, value_name = "N", default_value = "1")]
    every: std::num::NonZeroUsize,
}

/// Our own programs, each aimed at a kind of fault that other compilers have had.
pub(crate) fn cases(arguments: &Arguments) -> Result<()> {
    let sources = workspace::files_in(&workspace::data("cases"), "c")?;
    let units = sources.into_iter().map(|source| Unit::new(source, None::<String>)).collect();
    let targets = ["j2", "j2el", "sh2eb-elf", "sh4-elf", "sh4-linux-gnu"];
    run_all("cases", units, &targets, arguments.run.unwrap_or(Runner::Both), arguments)
}

/// GCC's own tests, as listed in `data/torture.txt`.
pub(crate) fn torture(arguments: &Arguments) -> Result<()> {
    let folder = unpack_torture_tests()?;
    let list = fs::read_to_string(workspace::data("torture.txt"))?;
    let units = list.lines().filter(|line| !line.starts_with('#')).filter_map(|line| {
        let mut words = line.split_whitespace();
        let path = words.next()?;
        let unit = Unit::new(folder.join(path), words.chain(["-Wno-everything", "-fsigned-char"]));
        Some(Unit { name: path.trim_end_matches(".c").replace('/', "-"), ..unit })
    });
    let runner = arguments.run.unwrap_or(Runner::Reference);
    run_all("torture", units.collect(), &["j2", "sh4-linux-gnu"], runner, arguments)
}

/// GCC's release archive.
pub(crate) fn gcc_source() -> PathBuf {
    env::var_os("TOMBOLO_GCC_SOURCE").unwrap_or(GCC_SOURCE.into()).into()
}

fn unpack_torture_tests() -> Result<PathBuf> {
    let parent = workspace::scratch("gcc-source")?;
    let (tests, unfinished) = (parent.join("tests"), parent.join("unfinished"));
    if !tests.exists() {
        workspace::empty(&unfinished)?;

        let members = ["--strip-components=5", "--wildcards", "*/gcc.c-torture/execute/*"];
        let mut tar = tools::command("tar");
        tar.arg("-C").arg(&unfinished).arg("-xf").arg(gcc_source()).args(members);
        tar.text().context("cannot unpack GCC's tests, which `cargo xtask tools` installs")?;
        fs::rename(unfinished, &tests)?;
    }
    Ok(tests)
}

fn run_all(
    task: &str,
    mut units: Vec<Unit>,
    default_targets: &[&str],
    runner: Runner,
    arguments: &Arguments,
) -> Result<()> {
    let Arguments { filters, selection, every, .. } = arguments;
    let is_wanted = |name: &str| filters.is_empty() || filters.iter().any(|it| name.contains(it));
    units.retain(|unit| is_wanted(&unit.name));
    let units = units.iter().step_by(every.get());
    let tombolo = selection.binary.tombolo("quick")?;
    let builds = selection.builds(&tombolo, default_targets)?;
    let mut programs = Vec::new();
    for build in builds.iter().filter(|_| task == "cases") {
        let wanted = acceptance::of(&build.target).filter(|program| is_wanted(program.name));
        programs.extend(wanted.map(|program| (build, program)));
    }
    let report = Report::new(builds.len() * units.len() + programs.len())?;
    let left_out = AtomicUsize::new(0);
    let jobs = builds.iter().flat_map(|build| units.clone().map(move |unit| (build, unit)));
    jobs.par_bridge().for_each(|(build, unit)| {
        let result = check(task, unit, build, &tombolo, runner);
        // Hexagon's C library is small, and the list of torture tests was made without it.
        let fails_without_us = || {
            Build::gcc(&build.target, build.level)
                .is_ok_and(|clang| check(task, unit, &clang, &tombolo, runner).is_err())
        };
        let is_hexagon = build.target.family == Family::Hexagon;
        if result.is_err() && task == "torture" && is_hexagon && fails_without_us() {
            left_out.fetch_add(1, Ordering::Relaxed);
        } else {
            report.record(format_args!("{} ({build})", unit.name), result);
        }
    });
    programs.par_iter().for_each(|(build, program)| {
        report.record(format_args!("{} ({build})", program.name), program.check(build));
    });
    if let count @ 1.. = left_out.into_inner() {
        println!("{count} left out, which fail with clang too");
    }
    report.finish()
}

fn check(task: &str, unit: &Unit, build: &Build, tombolo: &Tombolo, runner: Runner) -> Result<()> {
    let (cache, folder) = (Cache::shared()?, build.folder(task, "")?);
    let object = build.object(&cache, unit, &folder)?;
    let program = Program::new(&build.target, vec![object], folder.join(&unit.name));
    program.with_time_limit(30).run(&cache, tombolo, runner, |_| Ok(()))
}
