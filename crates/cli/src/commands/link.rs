//! `tombolo link`: makes an executable or a flat image, with no other toolchain.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use tombolo_runtime::Runtime;
use tombolo_superh_isa::Os;

use crate::files;
use crate::program::Inputs;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,

    /// Where to write; `-` is standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// Write the bytes as they lie in memory instead of an ELF file
    #[arg(long)]
    flat: bool,

    /// Also write the addresses of the sections and symbols
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,

    /// The program's first address [default: 0x1000]
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    address: Option<u64>,

    /// Where the variables live, for a program in ROM that copies them there
    #[arg(long, value_name = "ADDRESS", value_parser = address, requires = "entry")]
    data_address: Option<u64>,

    /// Put the sections of this name first
    #[arg(long, value_name = "NAME")]
    first_section: Option<String>,

    /// Start at this symbol, without the runtime's start-up code
    #[arg(short, long, value_name = "SYMBOL")]
    entry: Option<String>,

    /// Give a symbol a fixed address
    #[arg(long = "defsym", value_name = "NAME=ADDRESS", value_parser = definition)]
    definitions: Vec<(String, u64)>,

    /// Leave out the sections that nothing uses
    #[arg(long)]
    gc_sections: bool,

    /// Leave out the debug sections
    #[arg(long, short = 'S')]
    strip_debug: bool,

    /// Leave out the symbols and all sections that are not loaded
    #[arg(long, short)]
    strip_all: bool,

    /// Take nothing from the built-in runtime
    #[arg(long)]
    no_runtime: bool,
}

fn address(text: &str) -> Result<u64, &'static str> {
    super::disassemble::address(text).map(u64::from)
}

fn definition(text: &str) -> Result<(String, u64), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected a name, `=` and an address")?;
    Ok((name.into(), address(value)?))
}

pub(crate) fn run(mut arguments: Arguments) -> Result<ExitCode> {
    let binaries = arguments.inputs.read_binaries()?;
    let variant = arguments.inputs.choose_variant(&binaries)?;
    let mut linker = arguments.inputs.linker(&variant, binaries)?;
    let mut runtime = (!arguments.no_runtime).then(|| Runtime::new(variant));

    if let Some(entry) =
        arguments.entry.as_deref().or(runtime.as_ref().map(|_| Runtime::entry(variant)))
    {
        linker.set_entry(entry);
    }
    if let Some(address) = arguments.address {
        linker.set_address(address);
    }
    if let Some(address) = arguments.data_address {
        linker.set_data_address(address);
    }
    if let Some(name) = &arguments.first_section {
        linker.set_first_section(name);
    }
    for (name, address) in &arguments.definitions {
        linker.define(name, *address);
    }
    if arguments.gc_sections {
        linker.remove_unused_sections();
    }
    let mut program = match &mut runtime {
        Some(runtime) => arguments.inputs.link(linker, runtime)?,
        None => linker.link()?,
    };

    if let Some(path) = &arguments.map {
        files::write_output(path, program.map().to_string().as_bytes())?;
    }
    if arguments.strip_all {
        program.strip_all();
    } else if arguments.strip_debug {
        program.strip_debug();
    }
    if variant.os() != Os::Linux {
        program.omit_page_padding();
    }
    let bytes = if arguments.flat { program.flat_image() } else { program.elf()? };
    files::write_output(&arguments.output, &bytes)?;
    Ok(ExitCode::SUCCESS)
}
