//! A target with its `-m` flags, and the reference tools that go with it.

use std::fmt;
use std::process::Command;
use std::str::FromStr;

use anyhow::{Context, Result};
use tombolo_superh_isa::{Cpu, Os, Variant};
use tombolo_target::ByteOrder;

use crate::tools;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub(crate) enum Level {
    #[value(name = "0")]
    O0,
    #[value(name = "1")]
    O1,
    #[value(name = "2")]
    O2,
    #[value(name = "3")]
    O3,
    #[value(name = "s")]
    Os,
}

impl fmt::Display for Level {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "-{self:?}")
    }
}

/// Written as a name and its flags: `sh4-elf -m4-nofpu -mb`.
#[derive(Clone, Debug)]
pub(crate) struct Target {
    name: String,
    flags: Vec<String>,
    variant: Variant,
    /// The flags that choose neither a processor nor a byte order, such as `-mrenesas`.
    other_flags: Vec<String>,
}

impl FromStr for Target {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut words = text.split_whitespace().map(String::from);
        let name = words.next().context("the target is empty")?;
        let flags: Vec<_> = words.collect();
        let (mut variant, mut other_flags) = (name.parse::<Variant>()?, Vec::new());
        for flag in &flags {
            let changed = variant.with_flag(flag).unwrap_or(variant);
            if (changed.cpu_flag(), changed.byte_order())
                == (variant.cpu_flag(), variant.byte_order())
            {
                other_flags.push(flag.clone());
            }
            variant = changed;
        }
        Ok(Self { name, flags, variant, other_flags })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.name)?;
        self.flags.iter().try_for_each(|flag| write!(formatter, " {flag}"))
    }
}

impl Target {
    pub(crate) fn folder_name(&self) -> String {
        self.to_string().replace(' ', "")
    }

    pub(crate) fn is_linux(&self) -> bool {
        self.variant.os() == Os::Linux
    }

    pub(crate) fn is_big_endian(&self) -> bool {
        self.variant.byte_order() == ByteOrder::Big
    }

    /// The reference tools know J2 only as SH-2.
    pub(crate) fn is_j2(&self) -> bool {
        self.variant.cpu() == Cpu::J2
    }

    /// The flags that choose this target in any subcommand of ours.
    pub(crate) fn arguments(&self) -> impl Iterator<Item = &str> {
        ["--target", &self.name].into_iter().chain(self.flags.iter().map(String::as_str))
    }

    /// One of the target's GNU tools, such as `objdump`.
    pub(crate) fn gnu(&self, tool: &str) -> Command {
        let prefix = if self.is_linux() { "sh4-linux-gnu" } else { "sh-elf" };
        tools::command(format!("{prefix}-{tool}"))
    }

    pub(crate) fn gcc(&self) -> Command {
        let mut gcc = self.gnu("gcc");
        gcc.arg(if self.is_j2() { "-m2" } else { self.variant.cpu_flag() });
        gcc.arg(if self.is_big_endian() { "-mb" } else { "-ml" });
        gcc.args(&self.other_flags);
        gcc
    }
}
