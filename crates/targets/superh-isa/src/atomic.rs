//! The ways in which SuperH makes an operation atomic.

use crate::{Cpu, opcode};

/// What GCC's `-matomic-model=` chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AtomicModel {
    /// Calls of `__atomic_*` routines.
    None,
    /// Sequences that the kernel restarts if it interrupts them, marked by a negative stack pointer.
    SoftGusa,
    /// The same, marked by a word at this offset from the thread pointer.
    SoftTcb(u16),
    /// Sequences that run with interrupts masked, in privileged mode on one core.
    SoftImask,
    /// SH-4A's `movli.l` and `movco.l`.
    HardLlcs,
    /// J2's `cas.l`.
    HardCas,
}

impl AtomicModel {
    /// Reads what follows `-matomic-model=`. No model is ever mixed with another, so all are `strict`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let mut words = text.split(',').filter(|&word| word != "strict");
        Some(match (words.next()?, words.next(), words.next()) {
            ("none", None, _) => Self::None,
            ("soft-gusa", None, _) => Self::SoftGusa,
            ("soft-imask", None, _) => Self::SoftImask,
            ("hard-llcs", None, _) => Self::HardLlcs,
            ("hard-cas", None, _) => Self::HardCas,
            ("soft-tcb", Some(option), None) => {
                let offset = option.strip_prefix("gbr-offset=")?.parse().ok();
                Self::SoftTcb(offset.filter(|offset| offset % 4 == 0 && *offset <= 1020)?)
            }
            _ => return None,
        })
    }

    /// The name that `-matomic-model=` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::SoftGusa => "soft-gusa",
            Self::SoftTcb(_) => "soft-tcb",
            Self::SoftImask => "soft-imask",
            Self::HardLlcs => "hard-llcs",
            Self::HardCas => "hard-cas",
        }
    }

    /// Whether the model works on a processor. Up to SH-2 an interrupt pushes onto the stack, which
    /// rules out gUSA.
    pub fn suits(self, cpu: Cpu) -> bool {
        match self {
            Self::SoftGusa => cpu.has(opcode::STC_SSR),
            Self::HardLlcs => cpu.has(opcode::MOVLI),
            Self::HardCas => cpu.has(opcode::CAS),
            _ => true,
        }
    }
}
