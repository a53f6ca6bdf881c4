//! `tombolo dis`: lists the code of an object, an executable or a raw image.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use tombolo_elf::{Code, ReadError};
use tombolo_mc::dis::{Image, Region};
use tombolo_superh_isa::Cpu;
use tombolo_target::ByteOrder;

use crate::diagnostic::UsageError;
use crate::files;
use crate::target::{Processor, TargetArguments};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// An ELF object or executable, or - for standard input
    input: PathBuf,

    #[command(flatten)]
    target: TargetArguments,

    /// The input is nothing but code
    #[arg(long)]
    raw: bool,

    /// The address of a raw input's first byte [default: 0]
    #[arg(long, value_name = "ADDRESS", requires = "raw", value_parser = any_address)]
    base: Option<u64>,
}

pub(super) fn address(text: &str) -> Result<u32, &'static str> {
    let number = tombolo_mc::asm::integer(text).and_then(|number| number.try_into().ok());
    number.ok_or("expected a 32-bit address, such as 0x8c010000")
}

fn any_address(text: &str) -> Result<u64, &'static str> {
    let number = tombolo_mc::asm::integer(text).filter(|_| !text.starts_with('-'));
    number.map(i64::cast_unsigned).ok_or("expected an address, such as 0x8c010000")
}

pub(crate) fn run(arguments: Arguments) -> Result<ExitCode> {
    let Arguments { input, target, raw, base } = arguments;
    let (mut processor, bytes) = (target.processor()?, files::read_input(&input)?);
    if raw {
        let (base, layout) = (base.unwrap_or(0), processor.instruction_set().data_layout());
        if base.unbounded_shr(8 * layout.pointer_size()) != 0 {
            return Err(UsageError(format!("--base {base:#x}: expected a 32-bit address")).into());
        }
        return list(&Image::new([Region::new(base, &bytes)]), processor);
    }
    let name = input.display();
    let unreadable = |error| match error {
        ReadError::NotElf => anyhow!("{name}: {error}; --raw lists any bytes as code"),
        _ => anyhow!("{name}: {error}"),
    };
    if target.is_default() {
        let machine = tombolo_elf::machine(&bytes).map_err(unreadable)?;
        processor = Processor::for_machine(machine).with_context(|| {
            format!("{name}: this ELF file is for machine {machine}, which is not SuperH, ARM, AArch64 or Hexagon")
        })?;
    }
    let code = Code::read(&bytes, processor.instruction_set()).map_err(unreadable)?;
    if let Processor::SuperH(variant) = &mut processor {
        if target.is_default() {
            *variant = variant.with_cpu(Cpu::for_elf_flags(code.header_flags()));
        }
        *variant = variant.with_byte_order(code.byte_order());
    } else {
        ensure!(
            code.byte_order() == ByteOrder::Little,
            "{name}: big-endian code is supported only for SuperH"
        );
    }
    list(code.image(), processor)
}

fn list(image: &Image<'_>, processor: Processor) -> Result<ExitCode> {
    match processor {
        Processor::SuperH(variant) => print(image.listing(&variant)),
        Processor::Arm(variant) => print(image.listing(&variant)),
        Processor::AArch64(variant) => print(image.listing(&variant)),
        Processor::Hexagon(variant) => print(image.listing(&variant)),
    }
}

/// Prints as the listing is made. A reader that has seen enough, such as `head`, is no error.
fn print(listing: impl Display) -> Result<ExitCode> {
    match write!(io::stdout().lock(), "{listing}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
        result => result.context("cannot write to standard output")?,
    }
    Ok(ExitCode::SUCCESS)
}
