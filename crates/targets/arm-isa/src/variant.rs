//! A processor, as a target's name and GCC's `-m` flags choose it.

use alloc::string::String;
use core::str::FromStr;

use tombolo_target::{
    ByteOrder, DataLayout, Features, FixupRow, Reg, RegSet, RegisterClass, RegisterRow, Row,
    TargetDescription,
};

use crate::{class, cpu, feature, fixup, opcode, reg};

/// An ARMv7-A processor in ARM state, little-endian, with the hard-float procedure call standard.
/// The default has NEON and VFPv3, and no division.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    /// What `-march` or `-mcpu` gives.
    processor: Features,
    /// What `-mfpu` gives, which wins in either order.
    fpu: Option<Features>,
}

/// Why a name or a flag chooses no [`Variant`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum VariantError {
    /// The name is not that of an ARM target.
    #[error("unknown target `{0}`: the 32-bit ARM target is armv7-linux-gnueabihf")]
    UnknownTarget(String),
    /// The flag means nothing for ARM.
    #[error(
        "unknown flag `{0}`: ARM takes -march=, -mcpu=, -mfpu=, -mtune=, -mfloat-abi=hard and -marm"
    )]
    UnknownFlag(String),
    /// The name or the flag asks for something that Tombolo lacks.
    #[error("`{0}` is not supported: {1}")]
    Unsupported(String, &'static str),
}

pub(crate) const NO_THUMB: &str = "there is only ARM code (A32), and no Thumb code";
pub(crate) const ARCHITECTURES: &str = "the architectures are armv7-a and armv7ve, with +idiv, +mp, +sec, +virt or a unit such as +simd";
pub(crate) const PROCESSORS: &str = "the processors are cortex-a5, a7, a8, a9, a12, a15 and a17";
pub(crate) const FPUS: &str =
    "the units are vfpv3, vfpv4, either with -d16, vfpv3-fp16, neon, neon-fp16 and neon-vfpv4";

impl Default for Variant {
    fn default() -> Self {
        Self { processor: feature::NEON, fpu: None }
    }
}

impl FromStr for Variant {
    type Err = VariantError;

    /// Reads `armv7-linux-gnueabihf`, or another spelling of it.
    fn from_str(name: &str) -> Result<Self, VariantError> {
        let (processor, system) = name.split_once('-').unwrap_or((name, "linux-gnueabihf"));
        let system = system.strip_prefix("unknown-").unwrap_or(system);
        let unsupported = |reason| Err(VariantError::Unsupported(name.into(), reason));
        match (processor, system) {
            ("arm" | "armv7" | "armv7a" | "armv7l", "linux-gnueabihf" | "linux-musleabihf") => {
                Ok(Self::default())
            }
            _ if processor.starts_with("thumb") => unsupported(NO_THUMB),
            _ => Err(VariantError::UnknownTarget(name.into())),
        }
    }
}

impl Variant {
    /// A processor with every instruction of the table, as a disassembler wants.
    pub const COMPLETE: Self = Self { processor: cpu::VE.union(cpu::ANY_FPU), fpu: None };

    /// Applies one of GCC's flags, with its `-m`.
    pub fn with_flag(self, flag: &str) -> Result<Self, VariantError> {
        let unsupported = |reason| VariantError::Unsupported(flag.into(), reason);
        Ok(match flag.split_once('=').unwrap_or((flag, "")) {
            ("-march", name) => {
                let processor =
                    extended(cpu::ARCHITECTURES, name).ok_or_else(|| unsupported(ARCHITECTURES))?;
                // An architecture that says nothing of a floating-point unit has the usual one.
                let has_unit = processor.contains(feature::VFP)
                    || name.contains("+nofp")
                    || name.contains("+nosimd");
                Self {
                    processor: if has_unit { processor } else { processor.union(feature::NEON) },
                    ..self
                }
            }
            ("-mcpu", name) => Self {
                processor: extended(cpu::PROCESSORS, name)
                    .ok_or_else(|| unsupported(PROCESSORS))?,
                ..self
            },
            ("-mfpu", "auto") => Self { fpu: None, ..self },
            ("-mfpu", name) => Self {
                fpu: Some(cpu::find(cpu::FPUS, name).ok_or_else(|| unsupported(FPUS))?),
                ..self
            },
            ("-mtune" | "-mimplicit-it", _)
            | ("-mfloat-abi", "hard")
            | ("-mabi", "aapcs-linux")
            | ("-marm" | "-mlittle-endian" | "-mthumb-interwork" | "-mno-thumb-interwork", "") => {
                self
            }
            ("-mthumb", "") => return Err(unsupported(NO_THUMB)),
            ("-mbig-endian" | "-mbe8" | "-mbe32", "") => {
                return Err(unsupported("there is only little-endian code"));
            }
            ("-mfloat-abi" | "-mabi", _) => {
                return Err(unsupported(
                    "the only convention is AAPCS for Linux, with hard floats",
                ));
            }
            _ => return Err(VariantError::UnknownFlag(flag.into())),
        })
    }
}

/// The features of a name such as `armv7-a+idiv+neon-vfpv4`.
pub(crate) fn extended(names: &'static [(&'static str, Features)], name: &str) -> Option<Features> {
    let mut parts = name.split('+');
    let base = cpu::find(names, parts.next()?)?;
    parts.try_fold(base, |features, part| {
        cpu::with_extension(features, part)
            .or_else(|| Some(features.union(cpu::find(cpu::FPUS, part)?)))
    })
}

impl TargetDescription for Variant {
    fn name(&self) -> &'static str {
        "ARMv7-A"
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
        &opcode::ROWS
    }

    fn fixups(&self) -> &'static [FixupRow] {
        fixup::ROWS
    }

    fn features(&self) -> Features {
        self.fpu.map_or(self.processor, |fpu| cpu::with_fpu(self.processor, fpu))
    }

    fn reserved(&self) -> RegSet {
        let absent =
            if self.features().contains(feature::D32) { RegSet::EMPTY } else { class::UPPER_BANK };
        reg::units(reg::SP) | reg::units(reg::PC) | absent
    }

    fn callee_saved(&self) -> RegSet {
        class::CALLEE_SAVED
    }

    fn stack_pointer(&self) -> Reg {
        reg::SP
    }

    fn frame_pointer(&self) -> Reg {
        reg::R11
    }
}
