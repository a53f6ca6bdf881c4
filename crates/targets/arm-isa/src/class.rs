//! The register classes. In each, the registers that a function must save come last.

use tombolo_target::{Reg, RegSet};

use crate::reg::{self, Family};

tombolo_target::classes! {
    /// R0 to R15. Few operands may be the PC.
    GENERAL "general" 4 members::<16>(reg::GENERAL);
    /// The condition flags alone.
    FLAGS "flags" 0 [reg::NZCV];
    /// FPSCR's condition flags alone.
    FLOAT_FLAGS "float_flags" 0 [reg::FP_NZCV];
    /// An even general register and the next.
    PAIR "pair" 8 members::<7>(reg::PAIR);
    /// S0 to S31.
    SINGLE "single" 4 members::<32>(reg::SINGLE);
    /// D0 to D31.
    DOUBLE "double" 8 members::<32>(reg::DOUBLE);
    /// D0 to D15, which have S registers, and whose 32-bit lanes can be a multiplier.
    DOUBLE_LOW_16 "double_low_16" 8 members::<16>(reg::DOUBLE);
    /// D0 to D7, whose 16-bit lanes can be a multiplier.
    DOUBLE_LOW_8 "double_low_8" 8 members::<8>(reg::DOUBLE);
    /// Q0 to Q15.
    QUAD "quad" 16 members::<16>(reg::QUAD);
    /// Q0 to Q7, which have S registers.
    QUAD_LOW_8 "quad_low_8" 16 members::<8>(reg::QUAD);
    /// Two consecutive D registers.
    RUN_2 "run_2" 16 members::<31>(reg::RUN_2);
    /// Three consecutive D registers.
    RUN_3 "run_3" 24 members::<30>(reg::RUN_3);
    /// Four consecutive D registers.
    RUN_4 "run_4" 32 members::<29>(reg::RUN_4);
    /// Two D registers with one between them.
    SPACED_2 "spaced_2" 16 members::<30>(reg::SPACED_2);
    /// Three D registers with one between each two.
    SPACED_3 "spaced_3" 24 members::<28>(reg::SPACED_3);
    /// Four D registers with one between each two.
    SPACED_4 "spaced_4" 32 members::<26>(reg::SPACED_4);
    /// Two consecutive S registers.
    SINGLE_2 "single_2" 8 members::<31>(reg::SINGLE_2);
}

/// R4 to R11 and D8 to D15.
pub(crate) const CALLEE_SAVED: RegSet = RegSet::range(4, 8).union(RegSet::range(32, 16));

/// D16 to D31, which some processors lack.
pub(crate) const UPPER_BANK: RegSet = RegSet::range(48, 32);

/// The first `COUNT` registers of `family`, in the order in which an allocator should try them.
const fn members<const COUNT: usize>(family: Family) -> [Reg; COUNT] {
    // The upper bank holds no arguments. LR is like a saved register in a function without calls.
    const fn rank(reg: Reg) -> usize {
        let units = reg::units(reg);
        match units.intersects(CALLEE_SAVED.union(RegSet::range(13, 3))) {
            true => 2,
            false => !UPPER_BANK.contains(units) as usize,
        }
    }
    let (mut members, mut count, mut index) = ([reg::R0; COUNT], 0, 0);
    while count < COUNT {
        let reg = family.member(index % COUNT);
        if rank(reg) == index / COUNT {
            (members[count], count) = (reg, count + 1);
        }
        index += 1;
    }
    members
}
