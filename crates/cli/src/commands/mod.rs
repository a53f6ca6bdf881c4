//! The subcommands, one to a file.

mod compile;
mod run;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Compile LLVM IR or Tombolo IR to an object file
    Compile(compile::Arguments),
    /// Run a program in the simulator
    Run(run::Arguments),
}

impl Command {
    pub(crate) fn run(self) -> Result<ExitCode> {
        match self {
            Self::Compile(arguments) => compile::run(arguments),
            Self::Run(arguments) => run::run(arguments),
        }
    }
}
