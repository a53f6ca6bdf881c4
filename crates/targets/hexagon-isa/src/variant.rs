//! The processor and its ABI.

use alloc::string::String;
use core::str::FromStr;

use tombolo_target::{
    ByteOrder, DataLayout, FixupRow, Reg, RegSet, RegisterClass, RegisterRow, Row,
    TargetDescription,
};

use crate::{class, fixup, reg, table};

/// A Hexagon processor. The default, and so far the only one, is V67 without HVX.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Variant {}

/// Why a flag chooses no [`Variant`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum VariantError {
    /// The name is no spelling of this target's.
    #[error("unknown target `{0}`: expected hexagon")]
    UnknownTarget(String),
    /// The flag asks for the vector extension.
    #[error("`{0}` asks for HVX, which is not supported")]
    Hvx(String),
    /// The flag means nothing here, or names another processor.
    #[error("`{0}` is not supported: the only Hexagon processor is `-mcpu=hexagonv67`")]
    UnknownFlag(String),
}

impl Variant {
    /// This variant as one of clang's `-m` flags changes it.
    pub fn with_flag(self, flag: &str) -> Result<Self, VariantError> {
        match flag {
            "-mcpu=hexagonv67" | "-mv67" | "-mno-hvx" => Ok(self),
            _ if flag.starts_with("-mhvx") => Err(VariantError::Hvx(flag.into())),
            _ => Err(VariantError::UnknownFlag(flag.into())),
        }
    }

    /// The variant that decodes the most of an ELF file with these `e_flags`.
    pub fn for_elf_flags(_flags: u32) -> Self {
        Self::default()
    }
}

impl FromStr for Variant {
    type Err = VariantError;

    /// Reads `hexagon`, or another spelling of it.
    fn from_str(name: &str) -> Result<Self, VariantError> {
        match name {
            "hexagon" | "hexagon-linux-musl" | "hexagon-unknown-linux-musl" => Ok(Self::default()),
            _ => Err(VariantError::UnknownTarget(name.into())),
        }
    }
}

impl TargetDescription for Variant {
    fn name(&self) -> &'static str {
        "Hexagon V67"
    }

    fn data_layout(&self) -> DataLayout {
        DataLayout::new(ByteOrder::Little, 4, 8)
    }

    fn registers(&self) -> &'static [RegisterRow] {
        reg::ROWS
    }

    fn classes(&self) -> &'static [RegisterClass] {
        class::ROWS
    }

    fn rows(&self) -> &'static [Row] {
        &table::ROWS
    }

    fn fixups(&self) -> &'static [FixupRow] {
        fixup::ROWS
    }

    /// The frame instructions use R30 and R31 whether a function wants a frame pointer or not.
    fn reserved(&self) -> RegSet {
        reg::units(reg::SP) | reg::units(reg::R31_30) | reg::CONTROL_UNITS
    }

    fn callee_saved(&self) -> RegSet {
        RegSet::range(reg::R16.index(), 12)
    }

    fn stack_pointer(&self) -> Reg {
        reg::SP
    }

    fn frame_pointer(&self) -> Reg {
        reg::FP
    }
}
