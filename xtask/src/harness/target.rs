//! A target with its `-m` flags, and the reference tools that go with it.

use std::ffi::OsString;
use std::fmt;
use std::process::Command;
use std::str::FromStr;

use anyhow::{Context, Result};
use tombolo_superh_isa::{Cpu, Os, Variant};
use tombolo_target::ByteOrder;

use crate::{tools, workspace};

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
    pub(crate) family: Family,
    /// The flags that GCC takes as they are. On SuperH, those are the ones that choose neither a
    /// processor nor a byte order, such as `-mrenesas`.
    other_flags: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Family {
    SuperH(Variant),
    Arm,
    AArch64,
    Hexagon,
}

impl FromStr for Target {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut words = text.split_whitespace().map(String::from);
        let name = words.next().context("the target is empty")?;
        let flags: Vec<_> = words.collect();
        let mut family = match name.as_str() {
            "armv7-linux-gnueabihf" => Family::Arm,
            "aarch64-linux-gnu" => Family::AArch64,
            "hexagon" => Family::Hexagon,
            _ => Family::SuperH(name.parse().with_context(|| {
                format!("{name} is not armv7-linux-gnueabihf, aarch64-linux-gnu or hexagon")
            })?),
        };
        let mut other_flags = flags.clone();
        if let Family::SuperH(variant) = &mut family {
            other_flags.retain(|flag| {
                let before = (variant.cpu_flag(), variant.byte_order());
                *variant = variant.with_flag(flag).unwrap_or(*variant);
                before == (variant.cpu_flag(), variant.byte_order())
            });
        }
        Ok(Self { name, flags, family, other_flags })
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

    fn superh(&self) -> Option<Variant> {
        if let Family::SuperH(variant) = self.family { Some(variant) } else { None }
    }

    pub(crate) fn is_superh(&self) -> bool {
        self.superh().is_some()
    }

    pub(crate) fn is_linux(&self) -> bool {
        self.superh().is_none_or(|variant| variant.os() == Os::Linux)
    }

    pub(crate) fn is_big_endian(&self) -> bool {
        self.superh().is_some_and(|variant| variant.byte_order() == ByteOrder::Big)
    }

    /// The reference tools know J2 only as SH-2.
    pub(crate) fn is_j2(&self) -> bool {
        self.superh().is_some_and(|variant| variant.cpu() == Cpu::J2)
    }

    /// Whether its C library is enough for this library of the corpus.
    pub(crate) fn can_run(&self, library: &str) -> bool {
        self.family != Family::Hexagon || ["zlib", "bzip2", "lz4", "monocypher"].contains(&library)
    }

    /// The flags that choose this target in any subcommand of ours.
    pub(crate) fn arguments(&self) -> impl Iterator<Item = &str> {
        ["--target", &self.name].into_iter().chain(self.flags.iter().map(String::as_str))
    }

    /// What any C compiler needs to find the C library's headers.
    pub(crate) fn header_flags(&self) -> Vec<OsString> {
        match self.family {
            Family::Hexagon => {
                let folder = workspace::data("hexagon/include");
                vec!["-nostdlibinc".into(), "-isystem".into(), folder.into()]
            }
            _ => Vec::new(),
        }
    }

    /// One of the target's GNU tools, such as `objdump`. Hexagon has LLVM's instead.
    pub(crate) fn gnu(&self, tool: &str) -> Command {
        tools::command(match self.family {
            Family::SuperH(_) if self.is_linux() => format!("sh4-linux-gnu-{tool}"),
            Family::SuperH(_) => format!("sh-elf-{tool}"),
            Family::Arm => format!("arm-linux-gnueabihf-{tool}"),
            Family::AArch64 => format!("aarch64-linux-gnu-{tool}"),
            Family::Hexagon => format!("llvm-{tool}-19"),
        })
    }

    /// The reference compiler. On Hexagon, which has no GCC, that is clang.
    pub(crate) fn gcc(&self) -> Command {
        let mut gcc = self.gnu("gcc");
        match self.family {
            Family::SuperH(variant) => {
                gcc.arg(if self.is_j2() { "-m2" } else { variant.cpu_flag() });
                gcc.arg(if self.is_big_endian() { "-mb" } else { "-ml" });
            }
            Family::Arm => _ = gcc.args(["-marm", "-mfpu=neon"]),
            Family::AArch64 => {}
            Family::Hexagon => return self.clang().expect("clang knows Hexagon"),
        }
        gcc.args(&self.other_flags);
        gcc
    }

    /// Stock clang, if it knows the target.
    pub(crate) fn clang(&self) -> Option<Command> {
        let flags = match self.family {
            Family::SuperH(_) => return None,
            Family::Arm => "--target=armv7-linux-gnueabihf -marm -mfpu=neon -mfloat-abi=hard",
            Family::AArch64 => "--target=aarch64-linux-gnu",
            Family::Hexagon => "--target=hexagon-unknown-linux-musl -mcpu=hexagonv67 -fno-pic -G0",
        };
        let mut clang = tools::command("clang-19");
        clang.args(flags.split(' ')).args(&self.flags).args(self.header_flags());
        Some(clang)
    }

    /// The reference emulator.
    pub(crate) fn emulator(&self) -> Command {
        let mut emulator = tools::command(match self.family {
            Family::SuperH(_) if self.is_linux() => "qemu-sh4",
            Family::SuperH(_) => "sh-elf-run",
            Family::Arm => "qemu-arm",
            Family::AArch64 => "qemu-aarch64",
            Family::Hexagon => "qemu-hexagon",
        });
        if self.family == Family::AArch64 {
            emulator.args(["-cpu", "max"]);
        }
        emulator
    }
}
