//! The `tombolo` command: arguments and messages. The work is done by the library crates.

mod backend;
mod commands;
mod diagnostic;
mod files;
mod program;
mod target;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;

/// A compiler back end for SuperH
#[derive(Parser)]
#[command(name = "tombolo", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    let command = Arguments::parse_from(command_line()).command;
    command.run().unwrap_or_else(|error| diagnostic::report(&error))
}

/// The program's arguments. Through a link named `TARGET-cc`, they start `cc --target TARGET`.
fn command_line() -> Vec<OsString> {
    let mut words: Vec<_> = std::env::args_os().collect();
    let program = words.first().and_then(|path| Path::new(path).file_name()?.to_str());
    if let Some(target) = program.and_then(|name| name.strip_suffix("-cc")) {
        let start = ["cc", "--target", target].map(OsString::from);
        words.splice(1..1, start);
    }
    words
}
