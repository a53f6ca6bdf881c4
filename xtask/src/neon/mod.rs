//! Calls all of `arm_neon.h`, and compares our results with clang's.

mod source;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::harness::{Build, Cache, Program, Report, Selection, Unit};
use crate::process::Run;

const TARGET: &str = "aarch64-linux-gnu -march=armv8.5-a+memtag+fp16+fp16fml+crypto+i8mm";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    selection: Selection,

    /// Only every Nth intrinsic
    #[arg(long, default_value = "1", value_name = "N")]
    every: std::num::NonZeroUsize,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let tombolo = arguments.selection.binary.tombolo("quick")?;
    let builds = arguments.selection.builds(&tombolo, &[TARGET])?;
    let report = Report::new(builds.len())?;
    builds.iter().for_each(|build| report.record(build, check(build, arguments.every.get())));
    report.finish()
}

fn check(build: &Build, every: usize) -> Result<()> {
    let (cache, folder) = (Cache::shared()?, build.folder("neon", "sweep")?);
    let reference =
        Build::clang(&build.target, build.level)?.context("the target is not AArch64")?;
    let write =
        |name: &str, text: &str| fs::write(folder.join(name), text).map(|()| folder.join(name));
    let clang = |flags: &[&str], file: &Path| {
        let mut command = build.target.clang().expect("there is a reference");
        command.args(flags).arg(file);
        command
    };
    let header = clang(&["-E", "-dD"], &write("header.c", source::PRELUDE)?).text()?;
    let intrinsics = Vec::from_iter(source::intrinsics(&header).into_iter().step_by(every));
    let probe = write("probe.c", &source::probe(&intrinsics))?;
    let errors = clang(&["-fsyntax-only", "-ferror-limit=0"], &probe).capture()?.stderr;
    let calls = write("calls.c", &source::program(&intrinsics, &String::from_utf8_lossy(&errors)))?;
    let [calls, driver] =
        [calls, write("driver.c", source::DRIVER)?].map(|it| Unit::new(it, ["-w"]));
    let driver = reference.object(&cache, &driver, &folder)?;
    let output = |compiler: &Build| {
        let folder = compiler.folder("neon", compiler.compiler_name())?;
        let objects = vec![driver.clone(), compiler.object(&cache, &calls, &folder)?];
        Program::new(&build.target, objects, folder.join("program")).emulated(&[])?.text()
    };
    let (ours, theirs) = (output(build)?, output(&reference)?);
    let wrong =
        Vec::from_iter(ours.lines().zip(theirs.lines()).filter(|it| it.0 != it.1).map(|it| it.0));
    ensure!(wrong.is_empty(), "{} calls differ:\n{}", wrong.len(), wrong.join("\n"));
    ensure!(ours.lines().count() >= intrinsics.len().max(1), "the program stopped early");
    println!("{} calls of {} intrinsics agree", ours.lines().count(), intrinsics.len());
    Ok(())
}
