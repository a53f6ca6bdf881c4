//! `tombolo compile`: one IR file in, one object or listing out.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::ValueEnum;

use crate::backend::{self, Emit, Language, Level, Options};
use crate::files::{self, Source};
use crate::target::TargetArguments;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Tombolo IR (.tir) or LLVM IR text (.ll); `-` reads LLVM IR from standard input
    input: PathBuf,

    #[command(flatten)]
    target: TargetArguments,

    /// What to optimise for
    #[arg(short = 'O', value_name = "LEVEL", default_value = "2", overrides_with = "level")]
    level: Level,

    /// Run Tombolo's own IR optimiser [default: on for .tir, off for .ll]
    #[arg(long, value_name = "SWITCH")]
    mid_end: Option<Switch>,

    /// How many threads compile functions [default: one for each core]
    #[arg(short = 'j', long = "jobs", value_name = "N")]
    threads: Option<NonZeroUsize>,

    /// What to write
    #[arg(long, value_name = "KIND", default_value = "obj")]
    emit: Emit,

    /// Code generation flags, spelt as for GCC
    #[arg(short = 'f', value_name = "FLAG")]
    flags: Vec<Flag>,

    /// Where to write; `-` is standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Switch {
    On,
    Off,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Flag {
    /// Give each function a section of its own
    FunctionSections,
    /// Give each variable a section of its own
    DataSections,
    /// Generate position-independent code (also -fpic, -fPIE and -fpie)
    #[value(name = "PIC", aliases = ["pic", "PIE", "pie"])]
    PositionIndependent,
}

pub(crate) fn run(arguments: Arguments) -> Result<ExitCode> {
    let language = Language::of(&arguments.input)?;
    let options = Options {
        target: arguments.target,
        level: arguments.level,
        mid_end: arguments.mid_end.map_or(language == Language::Tombolo, |it| it == Switch::On),
        threads: arguments.threads,
        emit: arguments.emit,
        function_sections: arguments.flags.contains(&Flag::FunctionSections),
        data_sections: arguments.flags.contains(&Flag::DataSections),
        position_independent: arguments.flags.contains(&Flag::PositionIndependent),
    };
    let output = backend::compile(&Source::read(&arguments.input)?, language, &options)?;
    files::write_output(&arguments.output, &output)?;
    Ok(ExitCode::SUCCESS)
}
