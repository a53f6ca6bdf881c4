//! The register classes.

use tombolo_target::{ClassId, Reg};

use crate::reg::{self, *};

tombolo_target::classes! {
    /// R0 to R31. Those that a function must save come late, and otherwise those that fit a duplex
    /// come first.
    GENERAL "general" 4 [
        R0, R1, R2, R3, R4, R5, R6, R7, R8, R9, R10, R11, R12, R13, R14, R15, R28,
        R16, R17, R18, R19, R20, R21, R22, R23, R24, R25, R26, R27, R29, R30, R31,
    ];
    /// The pairs of general registers.
    PAIR "pair" 8 [
        R1_0, R3_2, R5_4, R7_6, R9_8, R11_10, R13_12, R15_14,
        R17_16, R19_18, R21_20, R23_22, R25_24, R27_26, R29_28, R31_30,
    ];
    /// P0 to P3, which have a bit for each byte of a pair.
    PREDICATE "predicate" 0 [P0, P1, P2, P3];
    /// The general registers that duplexes and compounds can name.
    SHORT "short" 4 [R0, R1, R2, R3, R4, R5, R6, R7, R16, R17, R18, R19, R20, R21, R22, R23];
    /// The pairs that duplexes can name.
    SHORT_PAIR "short_pair" 8 [R1_0, R3_2, R5_4, R7_6, R17_16, R19_18, R21_20, R23_22];
    /// The registers that step an address.
    MODIFIER "modifier" 0 [M0, M1];
    /// The control registers.
    CONTROL "control" 0 [
        SA0, LC0, SA1, LC1, P3_0, C5, M0, M1, USR, PC, UGP, GP, CS0, CS1, UPCYCLELO, UPCYCLEHI,
        FRAMELIMIT, FRAMEKEY, PKTCOUNTLO, PKTCOUNTHI, UTIMERLO, UTIMERHI,
    ];
    /// The pairs of control registers.
    CONTROL_PAIR "control_pair" 0 [
        C1_0, C3_2, C5_4, C7_6, C9_8, C11_10, C13_12, C15_14, C17_16, C19_18, C31_30,
    ];
}

#[inline]
pub(crate) fn contains(class: ClassId, reg: Reg) -> bool {
    ROWS[class.index()].contains(reg)
}

/// What a field of `class` holds for `reg`, in its low bits.
#[inline]
pub(crate) fn code(class: ClassId, reg: Reg) -> u32 {
    let number = u32::from(reg::ROWS[reg.index()].encoding());
    let short = number & 7 | number >> 4 << 3;
    match class {
        SHORT => short,
        SHORT_PAIR => short / 2,
        _ => number,
    }
}

/// The register that a field of `class` selects with `code`.
#[inline]
pub(crate) fn member(class: ClassId, code: u32) -> Option<Reg> {
    let members = ROWS[class.index()].members();
    match class {
        GENERAL => Some(Reg::new(code as u8)),
        // The processor ignores the lowest bit.
        PAIR => members.get(code as usize / 2).copied(),
        CONTROL | CONTROL_PAIR => members.iter().copied().find(|&it| self::code(class, it) == code),
        _ => members.get(code as usize).copied(),
    }
}
