//! `tombolo dis`: lists the code of an object, an executable or a raw image.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use tombolo_elf::{Code, ReadError};
use tombolo_mc::dis::{Image, Region};
use tombolo_superh_isa::Cpu;

use crate::files;
use crate::target::TargetArguments;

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
    #[arg(long, value_name = "ADDRESS", requires = "raw", value_parser = address)]
    base: Option<u32>,
}

pub(super) fn address(text: &str) -> Result<u32, &'static str> {
    let number = tombolo_mc::asm::integer(text).and_then(|number| number.try_into().ok());
    number.ok_or("expected a 32-bit address, such as 0x8c010000")
}

pub(crate) fn run(arguments: Arguments) -> Result<ExitCode> {
    let Arguments { input, target, raw, base } = arguments;
    let (mut variant, bytes) = (target.variant()?, files::read_input(&input)?);
    if raw {
        return print(
            Image::new([Region::new(base.unwrap_or(0).into(), &bytes)]).listing(&variant),
        );
    }
    let code = match Code::read(&bytes, &variant) {
        Ok(code) => code,
        Err(error @ ReadError::NotElf) => {
            bail!("{}: {error}; --raw lists any bytes as code", input.display())
        }
        Err(error) => bail!("{}: {error}", input.display()),
    };
    if target.is_default() {
        variant = variant.with_cpu(Cpu::for_elf_flags(code.header_flags()));
    }
    print(code.image().listing(&variant.with_byte_order(code.byte_order())))
}

/// Prints as the listing is made. A reader that has seen enough, such as `head`, is no error.
fn print(listing: impl Display) -> Result<ExitCode> {
    match write!(io::stdout().lock(), "{listing}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
        result => result.context("cannot write to standard output")?,
    }
    Ok(ExitCode::SUCCESS)
}
