//! The `tombolo` command: arguments and messages. The work is done by the library crates.

mod backend;
mod commands;
mod diagnostic;
mod files;
mod program;
mod target;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::commands::Command;

/// A compiler back end for J2, SuperH, ARM32, AArch64 and Hexagon
#[derive(Parser)]
#[command(name = "tombolo", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    run(command_line()).unwrap_or_else(|error| diagnostic::report(&error))
}

/// Carries out a subcommand, given its name and its arguments.
fn run(words: impl IntoIterator<Item = OsString>) -> anyhow::Result<ExitCode> {
    Arguments::parse_from(std::iter::once("tombolo".into()).chain(words)).command.run()
}

/// The program's arguments, with the subcommand that is implied by how it was started.
fn command_line() -> Vec<OsString> {
    let mut words = std::env::args_os();
    let program = PathBuf::from(words.next().unwrap_or_default());
    let words: Vec<_> = words.collect();
    let first = words.first().map(|word| word.to_string_lossy()).unwrap_or_default();
    let name = program.file_name().and_then(|name| name.to_str());
    let implied = if let Some(target) = name.and_then(|name| name.strip_suffix("-cc")) {
        vec!["cc", "--target", target]
    } else if tombolo_driver::is_under_cargo() && is_program(&first) {
        // Cargo can give its wrapper of rustc no arguments of its own.
        vec!["cargo-helper", "rustc", "--"]
    } else {
        Vec::new()
    };
    implied.into_iter().map(OsString::from).chain(words).collect()
}

fn is_program(word: &str) -> bool {
    !matches!(word, "" | "help") && !word.starts_with('-') && !Command::has_subcommand(word)
}
