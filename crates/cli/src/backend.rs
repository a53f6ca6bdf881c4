//! The one way from IR text to output bytes, shared by `compile`, `cc` and `run`.

use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::Result;
use clap::ValueEnum;
use tombolo::ir::text;
use tombolo::{Addressing, Compiler, OptLevel, Target, llvm};

use crate::diagnostic::UsageError;
use crate::files::Source;
use crate::target::TargetArguments;

/// The environment variable that has every stage's output checked.
const SELF_CHECKS: &str = "TOMBOLO_SELF_CHECKS";

/// The two kinds of IR text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Language {
    Llvm,
    Tombolo,
}

impl Language {
    pub(crate) fn of(path: &Path) -> Result<Self, UsageError> {
        match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("tir") => Ok(Self::Tombolo),
            Some(extension) if extension.eq_ignore_ascii_case("ll") => Ok(Self::Llvm),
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
    pub(crate) addressing: Addressing,
    pub(crate) unwind_tables: bool,
}

/// Reads `source` and gives what `options.emit` asks for.
pub(crate) fn compile(source: &Source, language: Language, options: &Options) -> Result<Vec<u8>> {
    compile_with(&compiler(options)?, source, language, options.emit)
}

/// The same, with a compiler that the caller has set up.
pub(crate) fn compile_with(
    compiler: &Compiler,
    source: &Source,
    language: Language,
    emit: Emit,
) -> Result<Vec<u8>> {
    let module = || match language {
        Language::Tombolo => {
            text::parse(&source.bytes).map_err(|error| source.error_at(error.offset(), error))
        }
        Language::Llvm => llvm::read(&source.bytes, &compiler.target().data_layout())
            .map_err(|error| source.error_at(error.offset(), error)),
    };
    let output = match emit {
        Emit::Object if language == Language::Llvm => compiler.object_from_llvm(&source.bytes),
        Emit::Object => compiler.object(module()?),
        Emit::Assembly => compiler.assembly(module()?).map(String::into_bytes),
        Emit::MachineIr => compiler.machine_ir(module()?).map(String::into_bytes),
        Emit::Ir => compiler.optimize(module()?).map(|module| module.to_string().into_bytes()),
    };
    output.map_err(|error| match error.offset() {
        Some(offset) => source.error_at(offset, error).into(),
        None => anyhow::Error::new(error).context(source.name.clone()),
    })
}

pub(crate) fn compiler(options: &Options) -> Result<Compiler> {
    let target = Target::with_flags(options.target.name(), options.target.flags());
    let target = target.map_err(|error| UsageError(error.to_string()))?;
    let level = match options.level {
        Level::None => OptLevel::None,
        Level::Speed => OptLevel::Speed,
        Level::Size => OptLevel::Size,
    };
    let threads = options.threads.or(std::thread::available_parallelism().ok());
    Ok(Compiler::new(target)
        .opt_level(level)
        .mid_end(options.mid_end)
        .threads(threads.unwrap_or(NonZeroUsize::MIN))
        .function_sections(options.function_sections)
        .data_sections(options.data_sections)
        .addressing(options.addressing)
        .unwind_tables(options.unwind_tables)
        .assembly_loader(|name| std::fs::read(name).map_err(|error| error.to_string()))
        .self_checks(std::env::var_os(SELF_CHECKS).is_some()))
}
