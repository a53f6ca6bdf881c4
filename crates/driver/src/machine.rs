//! What the front end and GCC must know about the target.

use tombolo_superh_isa::{Cpu, FpuMode, Os, Variant, VariantError};
use tombolo_target::ByteOrder;

use crate::Error;

const ATOMIC_MODELS: [&str; 6] =
    ["none", "soft-gusa", "soft-imask", "soft-tcb", "hard-llcs", "hard-cas"];

/// The processor and byte order that a target's name and GCC's `-m` flags choose. The flags that
/// concern only compiled code, such as `-matomic-model=`, are checked and passed over.
pub fn variant(
    target: &str,
    flags: impl IntoIterator<Item = impl AsRef<str>>,
) -> Result<Variant, Error> {
    Ok(Machine::new(target, flags)?.variant)
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Machine {
    pub(crate) variant: Variant,
    pub(crate) renesas: bool,
    chosen_atomic_model: Option<&'static str>,
}

impl Machine {
    pub(crate) fn new(
        target: &str,
        flags: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, Error> {
        let mut machine = Self { variant: target.parse().map_err(refusal)?, ..Self::default() };
        for flag in flags {
            let flag = flag.as_ref();
            match flag {
                "-mrenesas" | "-mhitachi" => machine.renesas = true,
                "-mno-renesas" | "-mno-hitachi" => machine.renesas = false,
                "-mnomacsave" => {}
                _ => match flag.strip_prefix("-matomic-model=") {
                    Some(model) => machine.chosen_atomic_model = Some(atomic_model(model)?),
                    None => machine.variant = machine.variant.with_flag(flag).map_err(refusal)?,
                },
            }
        }
        Ok(machine)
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

    pub(crate) fn atomic_model(&self) -> &'static str {
        self.chosen_atomic_model.unwrap_or(match self.variant.cpu() {
            Cpu::J2 => "hard-cas",
            _ if self.is_linux() => "soft-gusa",
            _ => "none",
        })
    }

    /// The flags that make GCC choose matching libraries.
    pub(crate) fn gcc_flags(&self) -> Vec<&'static str> {
        let cpu = if self.variant.cpu() == Cpu::J2 { "-m2" } else { self.variant.cpu_flag() };
        let mut flags = vec![cpu, if self.is_little_endian() { "-ml" } else { "-mb" }];
        flags.extend(self.renesas.then_some("-mrenesas"));
        flags
    }
}

/// The model that `-matomic-model=` names. Settings such as `strict` may follow it.
fn atomic_model(value: &str) -> Result<&'static str, Error> {
    let found = ATOMIC_MODELS.into_iter().find(|&model| value.split(',').any(|it| it == model));
    found.ok_or_else(|| {
        let models = ATOMIC_MODELS.join(", ");
        Error::Usage(format!("unknown atomic model `{value}`: GCC's models are {models}"))
    })
}

fn refusal(error: VariantError) -> Error {
    match error {
        VariantError::UnsupportedFlag(flag) => Error::UnsupportedFlag(flag),
        other => Error::Usage(other.to_string()),
    }
}
