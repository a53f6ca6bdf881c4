//! A set of features, chosen by GCC's `-m` flags.

use alloc::string::String;
use alloc::vec::Vec;
use core::str::FromStr;

use tombolo_target::{
    ByteOrder, DataLayout, Features, FixupRow, Opcode, Reg, RegSet, RegisterClass, RegisterRow,
    Row, TargetDescription,
};

use crate::{class, cpu, feature, fixup, notation, opcode, reg};

/// Why flags choose no variant.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum VariantError {
    /// The name is no spelling of this target's.
    #[error("unknown target `{0}`: expected aarch64-linux-gnu")]
    UnknownTarget(String),
    /// The flag is not one of AArch64's.
    #[error("unknown flag `{0}`: expected -march=, -mcpu=, -mtune= or -mgeneral-regs-only")]
    UnknownFlag(String),
    /// The flag asks for another ABI.
    #[error("`{0}` is not supported: AArch64 code is little-endian, with 64-bit pointers")]
    UnsupportedFlag(String),
    /// The name is not a version of the architecture.
    #[error("unknown architecture `{0}`: expected armv8-a to armv8.9-a, or armv9-a to armv9.5-a")]
    UnknownArchitecture(String),
    /// The name is not a processor's.
    #[error("unknown processor `{0}`: name its architecture instead, such as armv8.2-a+fp16")]
    UnknownProcessor(String),
    /// The name after a `+` is not an extension's.
    #[error("unknown extension `{0}`: expected crypto, {names}, or one of those after `no`", names = Vec::from_iter(feature::names(feature::ALL)).join(", "))]
    UnknownExtension(String),
}

/// A little-endian AArch64 processor that follows AAPCS64. The default is `armv8-a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    features: Features,
    /// Whether `-march` has been given, which `-mcpu` then leaves alone.
    has_architecture: bool,
    /// Whether a flag, wherever it stood, has ruled out the vector registers.
    is_general_only: bool,
}

impl Default for Variant {
    fn default() -> Self {
        Self { features: cpu::V8_0, has_architecture: false, is_general_only: false }
    }
}

impl Variant {
    /// The variant that has every instruction of the table.
    pub const COMPLETE: Self =
        Self { features: feature::ALL, has_architecture: false, is_general_only: false };

    /// A variant that has every instruction of an ELF file, whose flags tell nothing on AArch64.
    pub const fn for_elf_flags(_flags: u32) -> Self {
        Self::COMPLETE
    }

    /// This variant after one of GCC's flags, such as `-march=armv8.2-a+fp16` or `-mcpu=neoverse-n1`.
    pub fn with_flag(self, flag: &str) -> Result<Self, VariantError> {
        Ok(match flag.split_once('=').unwrap_or((flag, "")) {
            ("-march", name) => {
                Self { features: cpu::architecture(name)?, has_architecture: true, ..self }
            }
            ("-mcpu", name) => match cpu::processor(name)? {
                _ if self.has_architecture => self,
                features => Self { features, ..self },
            },
            ("-mgeneral-regs-only", "") => Self { is_general_only: true, ..self },
            ("-mtune", _) | ("-mabi", "lp64") | ("-mlittle-endian", "") => self,
            ("-mcmodel", "small") | ("-mbranch-protection", "none") => self,
            ("-moutline-atomics" | "-mno-outline-atomics" | "-mno-strict-align", "") => self,
            ("-mabi" | "-mbig-endian", _) => {
                return Err(VariantError::UnsupportedFlag(flag.into()));
            }
            _ => return Err(VariantError::UnknownFlag(flag.into())),
        })
    }

    /// This variant with an extension such as `memtag` or `nosimd`. LLVM's names work too.
    pub fn with_extension(self, name: &str) -> Result<Self, VariantError> {
        Ok(Self { features: cpu::extend(self.features, name)?, ..self })
    }

    /// Whether the processor has the instruction. If not, [`feature::missing`] tells why.
    #[inline]
    pub fn has(&self, opcode: Opcode) -> bool {
        self.features().contains(opcode::row(opcode).features())
    }
}

impl FromStr for Variant {
    type Err = VariantError;

    /// Reads `aarch64-linux-gnu`, or another spelling of it.
    fn from_str(name: &str) -> Result<Self, VariantError> {
        match name {
            "aarch64" | "aarch64-linux-gnu" | "aarch64-unknown-linux-gnu" => Ok(Self::default()),
            _ => Err(VariantError::UnknownTarget(name.into())),
        }
    }
}

impl TargetDescription for Variant {
    fn name(&self) -> &'static str {
        "AArch64"
    }

    fn data_layout(&self) -> DataLayout {
        DataLayout::new(ByteOrder::Little, 8, 16)
    }

    fn registers(&self) -> &'static [RegisterRow] {
        &reg::ROWS
    }

    fn classes(&self) -> &'static [RegisterClass] {
        class::ROWS
    }

    fn rows(&self) -> &'static [Row] {
        &notation::ROWS
    }

    fn fixups(&self) -> &'static [FixupRow] {
        fixup::ROWS
    }

    #[inline]
    fn features(&self) -> Features {
        match self.is_general_only {
            true => feature::without(self.features, feature::FP),
            false => self.features,
        }
    }

    fn reserved(&self) -> RegSet {
        [reg::SP, reg::ZR, reg::X16, reg::FPCR, reg::TPIDR]
            .into_iter()
            .fold(RegSet::EMPTY, |units, register| units | reg::units(register))
    }

    /// X19 to X29, and the low halves of V8 to V15.
    fn callee_saved(&self) -> RegSet {
        RegSet::range(reg::X19.index(), 11) | RegSet::range(reg::V8.index(), 8)
    }

    fn stack_pointer(&self) -> Reg {
        reg::SP
    }

    fn frame_pointer(&self) -> Reg {
        reg::FP
    }
}
