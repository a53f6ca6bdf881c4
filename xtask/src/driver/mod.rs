//! `cargo xtask driver`: the checks of `tombolo cc` that need clang and GCC.

mod behaviour;
mod build_systems;
mod front_end;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use crate::harness::{Binary, Report, Tombolo};
use crate::process::{Run, spelling, with_time_limit};
use crate::{tools, workspace};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Only the checks whose names contain one of these
    filters: Vec<String>,

    #[command(flatten)]
    binary: Binary,
}

pub(crate) type Check = (&'static str, fn(&Folder) -> Result<()>);

/// Pairs each function with its name.
macro_rules! checks {
    ($($name:ident),* $(,)?) => { &[$((stringify!($name), $name)),*] };
}
pub(crate) use checks;

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { filters, binary } = arguments;
    let tombolo = binary.tombolo("quick")?;
    let mut checks = [front_end::CHECKS, behaviour::CHECKS, build_systems::CHECKS].concat();
    checks.retain(|(name, _)| is_selected(name, filters));
    let report = Report::new(checks.len())?;
    checks.par_iter().with_max_len(1).for_each(|(name, check)| {
        report
            .record(name, Folder::new("driver", name, &tombolo).and_then(|folder| check(&folder)));
    });
    report.finish()
}

pub(crate) fn is_selected(name: &str, filters: &[String]) -> bool {
    filters.is_empty() || filters.iter().any(|filter| name.contains(filter))
}

/// An empty folder for one check to work in.
pub(crate) struct Folder<'a> {
    pub(crate) path: PathBuf,
    pub(crate) tombolo: &'a Tombolo,
}

impl<'a> Folder<'a> {
    pub(crate) fn new(task: &str, name: &str, tombolo: &'a Tombolo) -> Result<Self> {
        let path = workspace::scratch(task)?.join(name);
        workspace::empty(&path)?;
        Ok(Self { path, tombolo })
    }

    pub(crate) fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.path.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&self.path))?;
        Ok(fs::write(path, text)?)
    }

    pub(crate) fn read(&self, name: &str) -> Result<String> {
        fs::read_to_string(self.path.join(name)).with_context(|| format!("cannot read {name}"))
    }

    /// Makes `name` a link to the binary under test, and gives its path.
    pub(crate) fn link(&self, name: &str) -> Result<PathBuf> {
        let link = self.path.join(name);
        std::os::unix::fs::symlink(self.tombolo.path(), &link)?;
        Ok(link)
    }

    /// `program` with the words of `line`, to run here.
    pub(crate) fn command(&self, program: impl AsRef<std::ffi::OsStr>, line: &str) -> Command {
        let mut command =
            with_time_limit(tools::command(program).args(line.split_whitespace()), 300);
        command.current_dir(&self.path);
        command
    }

    fn cc(&self, line: &str) -> Command {
        self.command(self.tombolo.path(), &format!("cc {line}"))
    }
}

pub(crate) fn contains(text: &str, part: &str) -> Result<()> {
    ensure!(text.contains(part), "no {part:?} in {text:?}");
    Ok(())
}

/// Checks that `command` exits with status 1 and names `cause`.
fn refuses(command: &mut Command, cause: &str) -> Result<()> {
    exits_with(command, 1, cause)
}

/// Checks the status of `command`, and that `message` is on its standard error.
pub(crate) fn exits_with(command: &mut Command, status: i32, message: &str) -> Result<()> {
    let output = command.capture()?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.code() == Some(status), "{said}{}: {}", output.status, spelling(command));
    contains(&said, message)
}
