//! `tombolo cc`: joins the driver to the code generator and the assembler.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use tombolo_driver::{CodeOptions, Host, Invocation};

use super::assemble::assemble;
use crate::backend::{self, Emit, Language, Level, Options};
use crate::files::{self, Source};
use crate::target::TargetArguments;

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct Arguments {
    /// GCC's flags and the input files; `tombolo cc --help` says more
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<String>,
}

pub(crate) fn run(arguments: Arguments) -> Result<ExitCode> {
    Invocation::parse(arguments.words)?.run(&Tombolo)?;
    Ok(ExitCode::SUCCESS)
}

pub(crate) struct Tombolo;

impl Host for Tombolo {
    type Error = anyhow::Error;

    fn compile(&self, name: &str, ir: Vec<u8>, code: &CodeOptions) -> Result<Vec<u8>> {
        let options = Options {
            target: TargetArguments::new(&code.target, &code.machine_flags),
            level: match code.level {
                tombolo_driver::Level::None => Level::None,
                tombolo_driver::Level::Size => Level::Size,
                _ => Level::Speed,
            },
            mid_end: false,
            // A build runs several compilers at once.
            threads: Some(NonZeroUsize::MIN),
            emit: if code.assembly { Emit::Assembly } else { Emit::Object },
            function_sections: code.function_sections,
            data_sections: code.data_sections,
            addressing: match code.addressing {
                tombolo_driver::Addressing::Fixed => tombolo::Addressing::Fixed,
                tombolo_driver::Addressing::Pie => tombolo::Addressing::Pie,
                _ => tombolo::Addressing::Pic,
            },
            unwind_tables: code.unwind_tables,
        };
        backend::compile(&Source::new(name, ir), Language::Llvm, &options)
    }

    fn assemble(&self, name: &str, text: Vec<u8>, code: &CodeOptions) -> Result<Vec<u8>> {
        let processor = TargetArguments::new(&code.target, &code.machine_flags).processor()?;
        assemble(
            name,
            &text,
            processor.instruction_set(),
            &code.include_folders,
            &code.assembler_symbols,
        )
    }

    fn link(&self, words: Vec<OsString>) -> Result<()> {
        crate::run(["link".into()].into_iter().chain(words)).map(drop)
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>> {
        files::read_input(path)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        files::write_output(path, bytes)
    }
}
