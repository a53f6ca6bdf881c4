//! `tombolo cargo`, and the parts that this program plays for cargo and rustc meanwhile.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use tombolo_driver::Cargo;

use super::cc::Tombolo;

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct Arguments {
    /// Cargo's command and flags; `tombolo cargo --help` says more
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<OsString>,
}

#[derive(clap::Subcommand)]
pub(crate) enum Helper {
    /// Cargo's wrapper of rustc
    Rustc(Arguments),
    /// rustc's linker
    Link(Arguments),
    /// Cargo's runner
    Run(Arguments),
}

pub(crate) fn run(arguments: Arguments) -> Result<ExitCode> {
    Cargo::parse(arguments.words)?.run(&Tombolo)
}

pub(crate) fn help(helper: Helper) -> Result<ExitCode> {
    match helper {
        Helper::Rustc(arguments) => tombolo_driver::wrap_rustc(arguments.words, &Tombolo),
        Helper::Link(arguments) => {
            tombolo_driver::record_link(arguments.words)?;
            Ok(ExitCode::SUCCESS)
        }
        Helper::Run(Arguments { mut words }) => {
            // Cargo puts the executable after all our words, and `run` wants it before the `--`.
            if let Some(at) = words.windows(2).position(|pair| pair[0] == "--") {
                words.swap(at, at + 1);
            }
            crate::run(std::iter::once("run".into()).chain(words))
        }
    }
}
