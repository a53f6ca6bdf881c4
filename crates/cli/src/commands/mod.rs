//! The subcommands, one to a file.

pub(crate) mod assemble;
pub(crate) mod cc;
mod compile;
mod disassemble;
mod doctor;
mod link;
mod run;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Compile LLVM IR or Tombolo IR to an object file
    Compile(compile::Arguments),
    /// Compile C and assembly, taking GCC's flags
    Cc(cc::Arguments),
    /// Assemble a file in GNU as syntax
    As(assemble::Arguments),
    /// List the instructions of an object, an executable or a raw image
    Dis(disassemble::Arguments),
    /// Say which tools `cc` has found, and what to install
    Doctor,
    /// Link an executable or a flat image, with the built-in runtime
    Link(link::Arguments),
    /// Run a program in the simulator
    Run(run::Arguments),
}

impl Command {
    pub(crate) fn run(self) -> Result<ExitCode> {
        match self {
            Self::Compile(arguments) => compile::run(arguments),
            Self::Cc(arguments) => cc::run(arguments),
            Self::As(arguments) => assemble::run(arguments),
            Self::Dis(arguments) => disassemble::run(arguments),
            Self::Doctor => doctor::run(),
            Self::Link(arguments) => link::run(arguments),
            Self::Run(arguments) => run::run(arguments),
        }
    }
}
