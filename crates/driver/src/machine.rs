//! What the front end and GCC must know about the target.

use tombolo_superh_isa::{Cpu, FpuMode, Os, Variant, VariantError};
use tombolo_target::ByteOrder;

use crate::Error;

/// The processor, byte order and ABI that a target's name and GCC's `-m` flags choose.
pub fn variant(
    target: &str,
    flags: impl IntoIterator<Item = impl AsRef<str>>,
) -> Result<Variant, Error> {
    Variant::new(target, flags).map_err(|error| match error {
        VariantError::UnsupportedFlag(flag) => Error::UnsupportedFlag(flag),
        other => Error::Usage(other.to_string()),
    })
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Machine {
    pub(crate) variant: Variant,
}

impl Machine {
    pub(crate) fn new(target: &str, flags: &[String]) -> Result<Self, Error> {
        Ok(Self { variant: variant(target, flags)? })
    }

    pub(crate) fn is_linux(&self) -> bool {
        self.variant.os() == Os::Linux
    }

    pub(crate) fn is_little_endian(&self) -> bool {
        self.variant.byte_order() == ByteOrder::Little
    }

    pub(crate) fn has_fpu(&self) -> bool {
        self.variant.fpu_mode() != FpuMode::Soft
    }

    /// The flags that make GCC choose matching libraries.
    pub(crate) fn gcc_flags(&self) -> Vec<&'static str> {
        let cpu = if self.variant.cpu() == Cpu::J2 { "-m2" } else { self.variant.cpu_flag() };
        let mut flags = vec![cpu, if self.is_little_endian() { "-ml" } else { "-mb" }];
        flags.extend(self.variant.is_renesas().then_some("-mrenesas"));
        flags
    }
}
