//! The subcommands, one to a file.

pub(crate) mod assemble;
mod cargo;
pub(crate) mod cc;
mod compile;
mod disassemble;
mod doctor;
mod link;
mod run;
mod targets;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Subcommand};
use clap_complete::Shell;

use crate::files;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Compile LLVM IR or Tombolo IR to an object file
    Compile(compile::Arguments),
    /// Compile C and assembly, taking GCC's flags
    Cc(cc::Arguments),
    /// Build and run no_std Rust with cargo
    Cargo(cargo::Arguments),
    #[command(hide = true, subcommand)]
    CargoHelper(cargo::Helper),
    /// Assemble a file in GNU as syntax
    As(assemble::Arguments),
    /// List the instructions of an object, an executable or a raw image
    Dis(disassemble::Arguments),
    /// Say which tools `cc` and `cargo` have found, and what to install
    Doctor,
    /// Link an executable or a flat image, with the built-in runtime
    Link(link::Arguments),
    /// Run a program in the simulator
    Run(run::Arguments),
    /// List the targets, and the processors that flags choose
    Targets,
    /// Print a script that completes this command in a shell
    Completions {
        /// The shell
        shell: Shell,
    },
}

impl Command {
    pub(crate) fn run(self) -> Result<ExitCode> {
        match self {
            Self::Compile(arguments) => compile::run(arguments),
            Self::Cc(arguments) => cc::run(arguments),
            Self::Cargo(arguments) => cargo::run(arguments),
            Self::CargoHelper(helper) => cargo::help(helper),
            Self::As(arguments) => assemble::run(arguments),
            Self::Dis(arguments) => disassemble::run(arguments),
            Self::Doctor => doctor::run(),
            Self::Link(arguments) => link::run(arguments),
            Self::Run(arguments) => run::run(arguments),
            Self::Targets => targets::run(),
            Self::Completions { shell } => completions(shell),
        }
    }
}

fn completions(shell: Shell) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut crate::Arguments::command(), "tombolo", &mut script);
    files::print(script).map(|()| ExitCode::SUCCESS)
}
