//! The optional parts of the architecture, and the names that choose them.

use core::fmt::{self, Write};

use feature::*;
use tombolo_mc::{Inst, Operand};
use tombolo_target::{Features, Meaning};

use crate::{class, opcode, reg};

/// The optional parts of ARMv7-A.
pub mod feature {
    use tombolo_target::Features;

    /// What every processor has.
    pub const V7: Features = Features::NONE;
    /// `sdiv` and `udiv`.
    pub const DIVIDE: Features = Features::single(0);
    /// The multiprocessing extension: `pldw`.
    pub const MP: Features = Features::single(1);
    /// The security extension: `smc`.
    pub const SECURITY: Features = Features::single(2);
    /// The virtualization extension: `hvc` and `eret`.
    pub const VIRTUALIZATION: Features = Features::single(3);
    /// VFPv3.
    pub const VFP: Features = Features::single(4);
    /// D16 to D31.
    pub const D32: Features = Features::single(5);
    /// Conversions from and to half precision.
    pub const HALF: Features = Features::single(6).union(VFP);
    /// VFPv4's fused multiplications.
    pub const FUSED: Features = Features::single(7).union(HALF);
    /// NEON.
    pub const NEON: Features = Features::single(8).union(VFP).union(D32);
    /// NEON's conversions from and to half precision.
    pub const NEON_HALF: Features = NEON.union(HALF);
    /// NEON's fused multiplications.
    pub const NEON_FUSED: Features = NEON.union(FUSED);
}

/// All that a choice of floating-point unit decides.
pub(crate) const ANY_FPU: Features = NEON_FUSED;

/// ARMv7VE.
pub(crate) const VE: Features = DIVIDE.union(MP).union(SECURITY).union(VIRTUALIZATION);

type Names = &'static [(&'static str, Features)];

#[rustfmt::skip]
pub(crate) const ARCHITECTURES: Names = &[
    ("armv7-a", V7), ("armv7a", V7), ("armv7", V7), ("armv7ve", VE),
];

#[rustfmt::skip]
/// Code for these runs on ARMv7-A, and is assembled as that.
pub(crate) const OLDER_ARCHITECTURES: &[&str] = &[
    "armv4", "armv4t", "armv5t", "armv5te", "armv5tej", "armv6", "armv6j", "armv6k", "armv6kz",
    "armv6t2", "armv6z", "armv6zk",
];

/// Each with the floating-point unit that it has at most.
pub(crate) const PROCESSORS: Names = &[
    ("generic", NEON),
    ("generic-armv7-a", NEON),
    ("cortex-a5", MP.union(SECURITY).union(NEON_FUSED)),
    ("cortex-a7", VE.union(NEON_FUSED)),
    ("cortex-a8", SECURITY.union(NEON)),
    ("cortex-a9", MP.union(SECURITY).union(NEON_HALF)),
    ("cortex-a12", VE.union(NEON_FUSED)),
    ("cortex-a15", VE.union(NEON_FUSED)),
    ("cortex-a17", VE.union(NEON_FUSED)),
];

/// From the least to the most. VFPv2 is assembled as its successor.
pub(crate) const FPUS: Names = &[
    ("none", V7),
    ("softvfp", V7),
    ("vfpv3-d16", VFP),
    ("vfp", VFP),
    ("vfpv2", VFP),
    ("vfpv3", VFP.union(D32)),
    ("vfp3", VFP.union(D32)),
    ("vfpv3-d16-fp16", HALF),
    ("vfpv3-fp16", HALF.union(D32)),
    ("vfpv4-d16", FUSED),
    ("vfpv4", FUSED.union(D32)),
    ("neon", NEON),
    ("neon-vfpv3", NEON),
    ("neon-fp16", NEON_HALF),
    ("neon-vfpv4", NEON_FUSED),
];

pub(crate) const EXTENSIONS: Names =
    &[("idiv", DIVIDE), ("mp", MP), ("sec", SECURITY), ("virt", VIRTUALIZATION.union(DIVIDE))];

pub(crate) fn find(names: Names, name: &str) -> Option<Features> {
    names.iter().find(|known| known.0.eq_ignore_ascii_case(name)).map(|known| known.1)
}

/// `features` with another floating-point unit.
pub(crate) fn with_fpu(features: Features, fpu: Features) -> Features {
    features.difference(ANY_FPU).union(fpu.intersection(ANY_FPU))
}

/// `features` with an extension, or without it if its name starts with `no`.
pub(crate) fn with_extension(features: Features, name: &str) -> Option<Features> {
    Some(match name {
        "fp" => features.union(VFP),
        "nofp" => features.difference(ANY_FPU),
        "simd" => features.union(NEON),
        "nosimd" => features.difference(NEON.difference(VFP.union(D32))),
        _ if let Some(name) = name.strip_prefix("no") => {
            features.difference(find(EXTENSIONS, name)?)
        }
        _ => features.union(find(EXTENSIONS, name)?),
    })
}

/// The features that `inst` needs: those of its row, and of its registers.
pub(crate) fn needs(inst: &Inst) -> Features {
    let row = opcode::row(inst.opcode());
    let is_upper =
        row.operands().iter().zip(inst.operands()).any(|(row, operand)| match *operand {
            Operand::Reg(reg) => reg::units(reg).intersects(class::UPPER_BANK),
            Operand::Imm(list) => row.meaning() == Meaning::List(reg::d(0)) && list >> 16 != 0,
            _ => false,
        });
    if is_upper { row.features().union(D32) } else { row.features() }
}

/// The least floating-point unit that has all of `features` that one can have.
fn least_fpu(features: Features) -> &'static str {
    let fpu = FPUS[1..].iter().find(|fpu| fpu.1.contains(features.intersection(ANY_FPU)));
    fpu.expect("the last unit has everything").0
}

/// Tells how to get `needed`, of which `present` lacks some.
pub(crate) fn advice(needed: Features, present: Features) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        match EXTENSIONS.iter().find(|it| it.1.intersection(needed.difference(present)) != V7) {
            Some((name, _)) => write!(f, "`-mcpu=cortex-a15` or `.arch_extension {name}`"),
            None => write!(f, "`-mfpu={0}` or `.fpu {0}`", least_fpu(needed.union(present))),
        }
    })
}

pub(crate) fn announce(features: Features, out: &mut dyn Write) -> fmt::Result {
    writeln!(out, "\t.syntax\tunified\n\t.arch\tarmv7-a\n\t.fpu\t{}", least_fpu(features))?;
    let mut extensions = EXTENSIONS.iter().filter(|extension| features.contains(extension.1));
    extensions.try_for_each(|(name, _)| writeln!(out, "\t.arch_extension\t{name}"))?;
    writeln!(out, "\t.arm")
}
