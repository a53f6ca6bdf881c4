//! `tombolo as`: assembles one file.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use tombolo_mc::asm::Assembler;

use crate::diagnostic::UsageError;
use crate::files;
use crate::target::{InstructionSet, TargetArguments};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Assembly in GNU as syntax, or - for standard input
    input: PathBuf,

    /// The object file [default: the input's name with .o, in the current folder]
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    target: TargetArguments,

    /// Also look for .include and .incbin files here
    #[arg(short = 'I', value_name = "FOLDER")]
    include_folders: Vec<PathBuf>,

    /// Define a symbol as a number
    #[arg(long = "defsym", value_name = "NAME=VALUE")]
    definitions: Vec<String>,
}

pub(crate) fn run(arguments: Arguments) -> Result<ExitCode> {
    let Arguments { input, output, target, include_folders, definitions } = arguments;
    let is_stream = input == Path::new("-");
    let stem = input.file_stem().filter(|_| !is_stream).unwrap_or("a".as_ref());
    let output = output.unwrap_or_else(|| Path::new(stem).with_added_extension("o"));
    let name = if is_stream { "<stdin>".into() } else { input.display().to_string() };
    let processor = target.processor()?;
    let variant = processor.instruction_set();
    let object =
        assemble(&name, &files::read_input(&input)?, variant, &include_folders, &definitions)?;
    files::write_output(&output, &object)?;
    Ok(ExitCode::SUCCESS)
}

/// Gives the ELF object for `source`, and prints any warnings. Each of `definitions` is
/// `NAME=VALUE`. An included file is sought in the current folder, then in `include_folders`, then
/// beside the file `name`.
pub(crate) fn assemble(
    name: &str,
    source: &[u8],
    variant: &dyn InstructionSet,
    include_folders: &[PathBuf],
    definitions: &[String],
) -> Result<Vec<u8>> {
    let mut folders = vec![Path::new("")];
    folders.extend(include_folders.iter().map(PathBuf::as_path).chain(Path::new(name).parent()));
    let mut assembler = Assembler::new(variant).with_file_name(name).with_loader(|file| {
        let path = folders.iter().map(|folder| folder.join(file)).find(|path| path.is_file());
        fs::read(path.ok_or("no such file; -I adds a folder to look in")?)
            .map_err(|error| error.to_string())
    });
    for definition in definitions {
        let wrong = || UsageError(format!("--defsym {definition}: expected NAME=NUMBER"));
        let (symbol, value) =
            definition.split_once('=').filter(|parts| !parts.0.is_empty()).ok_or_else(wrong)?;
        assembler =
            assembler.with_definition(symbol, tombolo_mc::asm::integer(value).ok_or_else(wrong)?);
    }
    let assembly = assembler.assemble(source)?;
    for warning in assembly.warnings() {
        writeln!(io::stderr(), "{warning}")?;
    }
    tombolo_elf::write(assembly.object(), variant).with_context(|| name.to_owned())
}
