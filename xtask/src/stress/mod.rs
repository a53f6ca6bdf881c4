//! `cargo xtask stress`: how compile time grows with the size of a function or a module.

mod shapes;
mod writer;

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use self::shapes::{SHAPES, Shape};
use self::writer::Writer;
use crate::harness::{Build, Cache, Program, Report, Runner, Selection, Tombolo};
use crate::process::{Run, through, with_time_limit};
use crate::tools;

/// How many times its usual size a shape is grown to, and how many times as long that may take.
const GROWTH: (usize, f64) = (10, 15.0);
/// Times below this are too short to compare.
const SHORT_SECONDS: f64 = 0.5;
const MOST_SECONDS: u32 = 20;
const MOST_BYTES: u64 = 2 << 30;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Only the shapes whose names contain one of these
    filters: Vec<String>,

    #[command(flatten)]
    selection: Selection,
}

pub(crate) fn run(Arguments { filters, selection }: &Arguments) -> Result<()> {
    let tombolo = selection.binary.tombolo("release")?;
    let builds = selection.builds(&tombolo, &["j2"])?;
    let is_wanted = |name: &str| filters.is_empty() || filters.iter().any(|it| name.contains(it));
    let shapes = Vec::from_iter(SHAPES.iter().filter(|shape| is_wanted(shape.0)));
    let report = Report::new(builds.len() * shapes.len())?;
    for build in &builds {
        print_heads(build);
        for shape in &shapes {
            let outcome = growth(&tombolo, build, shape).and_then(|share| {
                ensure!(share <= 1.0, "its time grows too fast");
                Ok(())
            });
            report.record(format_args!("{} ({build})", shape.0), outcome);
        }
    }
    report.finish()
}

/// The largest share of its allowed time that a grown shape takes.
pub(crate) fn worst_growth(tombolo: &Tombolo, build: &Build) -> Result<f64> {
    print_heads(build);
    let worst = SHAPES.iter().try_fold(0.0, |worst: f64, shape| {
        Ok(worst.max(growth(tombolo, build, shape).context(shape.0)?))
    });
    println!();
    worst
}

fn print_heads(build: &Build) {
    println!("{build}\n{:16}{:>12}{:>12}{:>8}", "", "CPU seconds", "when grown", "ratio");
}

/// Runs a shape at both sizes, and gives the share of its allowed time that the grown one takes.
fn growth(tombolo: &Tombolo, build: &Build, &(name, size, write): &Shape) -> Result<f64> {
    let (cache, folder) = (Cache::shared()?, build.folder("stress", name)?);
    let check = |size: usize| {
        let (ir, mut writer) = (folder.join(format!("{size}.ll")), Writer::new());
        write(&mut writer, size);
        let text = writer.finish();
        fs::write(&ir, &text)?;
        let object = ir.with_extension("o");
        let mut compile = within_limits(&build.back_end(&ir, &object)?);
        compile.text()?;
        let expected = cache.text(("lli", text), || interpret(&ir))?;
        let program = Program::new(&build.target, vec![object], ir.with_extension(""));
        program.run(&cache, tombolo, Runner::Tombolo, |printed| {
            ensure!(printed == expected, "at size {size} it prints {printed:?}, not {expected:?}");
            Ok(())
        })?;
        anyhow::Ok(compile)
    };
    let [usual, grown] = least_seconds([check(size)?, check(GROWTH.0 * size)?])?;
    println!("{name:16}{usual:12.3}{grown:12.3}{:8.1}", grown / usual);
    Ok(grown / SHORT_SECONDS.max(GROWTH.1 * usual))
}

/// What LLVM's interpreter prints.
fn interpret(ir: &Path) -> Result<String> {
    with_time_limit(tools::command("lli-19").arg("-force-interpreter").arg(ir), 120).text()
}

fn within_limits(command: &Command) -> Command {
    let mut limited = tools::command("prlimit");
    limited.args([format!("--as={MOST_BYTES}"), format!("--cpu={MOST_SECONDS}")]);
    through(limited, command)
}

/// The least user and system time of each. They take turns, so that a busy spell slows both.
fn least_seconds(mut commands: [Command; 2]) -> Result<[f64; 2]> {
    let mut least = [f64::INFINITY; 2];
    for _ in 0..3 {
        for (command, least) in commands.iter_mut().zip(&mut least) {
            *least = least.min(command.usage()?.cpu_seconds);
        }
    }
    Ok(least)
}
