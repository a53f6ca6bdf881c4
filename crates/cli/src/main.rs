//! The `tombolo` command: arguments and messages. The work is done by the library crates.

mod backend;
mod commands;
mod diagnostic;
mod files;
mod target;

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
    Arguments::parse().command.run().unwrap_or_else(|error| diagnostic::report(&error))
}
