//! The one way from IR text to output bytes, shared by `compile`, `cc` and `run`.

use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::{Result, bail};
use clap::ValueEnum;

use crate::diagnostic::UsageError;
use crate::files::Source;
use crate::target::TargetArguments;

/// The two kinds of IR text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Language {
    Llvm,
    Tombolo,
}

impl Language {
    pub(crate) fn of(path: &Path) -> Result<Self, UsageError> {
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("tir") => Ok(Self::Tombolo),
            Some("ll") => Ok(Self::Llvm),
            None if path == Path::new("-") => Ok(Self::Llvm),
            _ => Err(UsageError(format!("{}: expected a .ll or .tir file", path.display()))),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum Level {
    /// Compile time
    #[value(name = "0")]
    None,
    /// Speed (also -O1 and -O3)
    #[value(name = "2", alias = "1", alias = "3")]
    Speed,
    /// Size (also -Oz)
    #[value(name = "s", alias = "z")]
    Size,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum Emit {
    /// An ELF object
    #[value(name = "obj")]
    Object,
    /// Assembly for GNU as
    #[value(name = "asm")]
    Assembly,
    /// Tombolo IR
    Ir,
    /// Machine IR
    #[value(name = "mir")]
    MachineIr,
}

#[derive(Debug)]
pub(crate) struct Options {
    pub(crate) target: TargetArguments,
    pub(crate) level: Level,
    pub(crate) mid_end: bool,
    /// `None` is one thread for each core.
    pub(crate) threads: Option<NonZeroUsize>,
    pub(crate) emit: Emit,
    pub(crate) function_sections: bool,
    pub(crate) data_sections: bool,
    pub(crate) position_independent: bool,
}

/// Reads `source` and gives what `options.emit` asks for.
pub(crate) fn compile(source: &Source, language: Language, options: &Options) -> Result<Vec<u8>> {
    let Options { target, level, mid_end, threads, emit, .. } = options;
    let flags: Vec<_> = target.flags().collect();
    let layout = (options.function_sections, options.data_sections, options.position_independent);
    let request = (language, level, mid_end, threads, emit, layout);
    let cause = format!("no code generator for {} {flags:?} {request:?}", target.name());
    bail!(source.error_at(1, 1, cause))
}
