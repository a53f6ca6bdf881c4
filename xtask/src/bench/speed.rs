//! How long we take to compile one large file of IR.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::harness::{Build, Cache, Family};
use crate::process::{Run, Usage};
use crate::{libraries, tools};

/// Each command runs this often, in turn with its peer, and its best run counts.
const ROUNDS: usize = 5;

/// Prints our time and memory beside LLVM's, and gives the ratio of the times.
pub(super) fn against_llvm(build: &Build) -> Result<f64> {
    let ir = largest_ir(build)?;
    // LLVM has no SuperH back end, and SPARC is the nearest that takes the same IR.
    let triple = match build.target.family {
        Family::SuperH(_) => "-mtriple=sparc",
        Family::Arm => "-mtriple=armv7-linux-gnueabihf",
        Family::AArch64 => "-mtriple=aarch64-linux-gnu",
        Family::Hexagon => "-mtriple=hexagon-unknown-linux-musl",
    };
    let llvm = |tool: &str, flags: &[&str], input: &Path, output: &Path| {
        let mut command = tools::command(tool);
        command.arg(build.level.to_string()).arg(triple).args(flags);
        command.arg(input).arg("-o").arg(output).usage()
    };
    let [ours, theirs] = best_of_each(|| {
        let optimized = if build.mid_end { ir.with_extension("bc") } else { ir.clone() };
        let opt = build.mid_end.then(|| llvm("opt-19", &[], &ir, &optimized)).transpose()?;
        let llc = llvm("llc-19", &["-filetype=obj"], &optimized, &ir.with_extension("llc.o"))?;
        let ours = build.back_end(&ir, &ir.with_extension("o"))?.usage()?;
        Ok([ours, opt.map_or(llc, |opt| opt.then(llc))])
    })?;
    println!("{:52}{:>12}{:>10}", title(&ir, build), "CPU seconds", "peak MB");
    let peer = if build.mid_end { "opt-19 and llc-19" } else { "llc-19" };
    for (name, used) in [("tombolo compile -j1", ours), (peer, theirs)] {
        println!("{name:52}{:12.3}{:10}", used.cpu_seconds, used.peak_bytes / 1_000_000);
    }
    println!("{:52}{:12.1}\n", "times as fast", theirs.cpu_seconds / ours.cpu_seconds);
    Ok(ours.cpu_seconds / theirs.cpu_seconds)
}

/// Prints the time that passes with one thread and with two, and gives their ratio.
pub(super) fn two_threads(build: &Build) -> Result<f64> {
    let ir = largest_ir(build)?;
    let objects = ["1.o", "2.o"].map(|extension| ir.with_extension(extension));
    let compile = |threads: usize| build.back_end_on(threads, &ir, &objects[threads - 1])?.usage();
    let [one, two] = best_of_each(|| Ok([compile(1)?, compile(2)?]))?.map(|it| it.wall_seconds);
    ensure!(fs::read(&objects[0])? == fs::read(&objects[1])?, "two threads give other bytes");
    println!("{:52}{:>12}", title(&ir, build), "seconds");
    println!("{:52}{one:12.3}\n{:52}{two:12.3}", "one thread", "two threads, with the same bytes");
    println!("{:52}{:12.2}\n", "times as fast", one / two);
    Ok(two / one)
}

/// SQLite's IR, or Monocypher's where SQLite has no C library.
fn largest_ir(build: &Build) -> Result<PathBuf> {
    let name = if build.target.can_run("sqlite") { "sqlite" } else { "monocypher" };
    let unit = &libraries::select(&[name.into()])?[0].units()?[0];
    build.ir(&Cache::shared()?, unit, &build.folder("corpus", name)?)
}

fn title(ir: &Path, build: &Build) -> String {
    format!("{}, {build}", ir.file_name().unwrap_or_default().display())
}

fn best_of_each(mut round: impl FnMut() -> Result<[Usage; 2]>) -> Result<[Usage; 2]> {
    (1..ROUNDS).try_fold(round()?, |best, _| {
        let next = round()?;
        Ok([best[0].least(next[0]), best[1].least(next[1])])
    })
}
