//! `cargo xtask pebble`: the example language's programs run on targets that have no simulator.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::harness::{Program, Report, Target};
use crate::process::Run;
use crate::workspace;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Targets, separated by commas
    #[arg(short, long = "target", value_delimiter = ',', default_values = ["armv7-linux-gnueabihf", "aarch64-linux-gnu"])]
    targets: Vec<Target>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    workspace::cargo().args(["build", "-p", "tombolo", "--example", "pebble"]).show()?;
    let programs = workspace::root().join("crates/tombolo/examples/pebble/programs");
    let sources = workspace::files_in(&programs, "pebble")?;
    let report = Report::new(arguments.targets.len() * sources.len())?;
    for target in &arguments.targets {
        for source in &sources {
            let name = source.file_stem().unwrap_or_default().display();
            report.record(format_args!("{name} ({target})"), check(source, target));
        }
    }
    report.finish()
}

fn check(source: &Path, target: &Target) -> Result<()> {
    let folder = workspace::scratch(Path::new("pebble").join(target.folder_name()))?;
    let path = folder.join(source.file_stem().unwrap_or_default());
    let object = path.with_extension("o");
    let mut pebble = Command::new(workspace::target_folder().join("debug/examples/pebble"));
    pebble.arg("build").arg(source).arg(target.to_string()).arg(&object).text()?;
    let printed = Program::new(target, vec![object], path).emulated(&[])?.text()?;
    ensure!(printed == fs::read_to_string(source.with_extension("out"))?, "it printed:\n{printed}");
    Ok(())
}
