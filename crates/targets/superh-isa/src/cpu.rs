//! The processors, and the parts of the instruction set that each has.

use core::fmt;

use tombolo_target::{Features, Opcode};

/// The parts of the instruction set, named for the first processor that had them.
pub(crate) mod feature {
    use tombolo_target::Features;

    pub(crate) const SH1: Features = Features::NONE;
    pub(crate) const SH2: Features = Features::single(0);
    /// `shad` and `shld`, which J2 borrows from SH-3.
    pub(crate) const SHIFT: Features = Features::single(1);
    pub(crate) const J2: Features = Features::single(2);
    pub(crate) const SH3: Features = Features::single(3);
    pub(crate) const SH4: Features = Features::single(4);
    pub(crate) const SH4A: Features = Features::single(5);
    pub(crate) const FPU2: Features = Features::single(6);
    pub(crate) const FPU3: Features = Features::single(7);
    pub(crate) const FPU4: Features = Features::single(8);
    pub(crate) const FPU4A: Features = Features::single(9);
}

/// A SuperH processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cpu {
    /// SH-1.
    Sh1,
    /// SH-2.
    Sh2,
    /// SH-2 with a single-precision FPU.
    Sh2e,
    /// J-Core's J2: SH-2 with `shad`, `shld` and `cas.l`.
    J2,
    /// SH-3.
    Sh3,
    /// SH-3 with a single-precision FPU.
    Sh3e,
    /// SH-4 without its FPU.
    Sh4NoFpu,
    /// SH-4.
    Sh4,
    /// SH-4A without its FPU.
    Sh4aNoFpu,
    /// SH-4A.
    Sh4a,
}

impl Cpu {
    /// Every processor, the simplest first.
    pub const ALL: &[Self] = &[
        Self::Sh1,
        Self::Sh2,
        Self::Sh2e,
        Self::J2,
        Self::Sh3,
        Self::Sh3e,
        Self::Sh4NoFpu,
        Self::Sh4,
        Self::Sh4aNoFpu,
        Self::Sh4a,
    ];

    /// The name in messages.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Sh1 => "SH-1",
            Self::Sh2 => "SH-2",
            Self::Sh2e => "SH-2E",
            Self::J2 => "J2",
            Self::Sh3 => "SH-3",
            Self::Sh3e => "SH-3E",
            Self::Sh4NoFpu => "SH-4 without an FPU",
            Self::Sh4 => "SH-4",
            Self::Sh4aNoFpu => "SH-4A without an FPU",
            Self::Sh4a => "SH-4A",
        }
    }

    /// Whether the processor has the instruction.
    #[inline]
    pub fn has(self, opcode: Opcode) -> bool {
        self.features().contains(crate::opcode::row(opcode).features())
    }

    /// Whether the processor has an FPU.
    pub const fn has_fpu(self) -> bool {
        self.features().contains(feature::FPU2)
    }

    #[inline]
    pub(crate) const fn features(self) -> Features {
        use feature::*;
        const UP_TO_SH3: Features = SH2.union(SHIFT).union(SH3);
        const UP_TO_SH4: Features = UP_TO_SH3.union(SH4);
        const UP_TO_FPU4: Features = FPU2.union(FPU3).union(FPU4);
        match self {
            Self::Sh1 => SH1,
            Self::Sh2 => SH2,
            Self::Sh2e => SH2.union(FPU2),
            Self::J2 => SH2.union(SHIFT).union(J2),
            Self::Sh3 => UP_TO_SH3,
            Self::Sh3e => UP_TO_SH3.union(FPU2).union(FPU3),
            Self::Sh4NoFpu => UP_TO_SH4,
            Self::Sh4 => UP_TO_SH4.union(UP_TO_FPU4),
            Self::Sh4aNoFpu => UP_TO_SH4.union(SH4A),
            Self::Sh4a => UP_TO_SH4.union(SH4A).union(UP_TO_FPU4).union(FPU4A),
        }
    }
}

impl fmt::Display for Cpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
