//! The registers.
//!
//! R0 to R31 have the ids and the units 0 to 31. A pair has the units of its halves, and
//! [`P3_0`] those of the four predicates.

use tombolo_target::{Reg, RegSet, RegisterRow};

tombolo_target::registers! {
    |name, _, n| row(name, RegSet::unit(n), n, n) => {
        R0 "r0", R1 "r1", R2 "r2", R3 "r3", R4 "r4", R5 "r5", R6 "r6", R7 "r7",
        R8 "r8", R9 "r9", R10 "r10", R11 "r11", R12 "r12", R13 "r13", R14 "r14", R15 "r15",
        R16 "r16", R17 "r17", R18 "r18", R19 "r19", R20 "r20", R21 "r21", R22 "r22", R23 "r23",
        R24 "r24", R25 "r25", R26 "r26", R27 "r27", R28 "r28", R29 "r29", R30 "r30", R31 "r31",
    }
    |name, _, n| row(name, RegSet::range(2 * n, 2), 2 * n, 32 + 2 * n) => {
        R1_0 "r1:0", R3_2 "r3:2", R5_4 "r5:4", R7_6 "r7:6",
        R9_8 "r9:8", R11_10 "r11:10", R13_12 "r13:12", R15_14 "r15:14",
        R17_16 "r17:16", R19_18 "r19:18", R21_20 "r21:20", R23_22 "r23:22",
        R25_24 "r25:24", R27_26 "r27:26", R29_28 "r29:28", R31_30 "r31:30",
    }
    |name, _, n| row(name, RegSet::unit(FIRST_PREDICATE + n), n, 63 + n) => {
        P0 "p0", P1 "p1", P2 "p2", P3 "p3",
    }
    |name, _, n| control(name, n, control_units(n)) => {
        SA0 "sa0", LC0 "lc0", SA1 "sa1", LC1 "lc1", P3_0 "p3:0", C5 "c5", M0 "m0",
        M1 "m1", USR "usr", PC "pc", UGP "ugp", GP "gp", CS0 "cs0", CS1 "cs1",
        UPCYCLELO "upcyclelo", UPCYCLEHI "upcyclehi", FRAMELIMIT "framelimit",
        FRAMEKEY "framekey", PKTCOUNTLO "pktcountlo", PKTCOUNTHI "pktcounthi",
    }
    |name, _, n| control(name, 30 + n, control_units(30 + n)) => {
        UTIMERLO "utimerlo", UTIMERHI "utimerhi",
    }
    |name, _, n| control_pair(name, 2 * n) => {
        C1_0 "c1:0", C3_2 "c3:2", C5_4 "c5:4", C7_6 "c7:6", C9_8 "c9:8",
        C11_10 "c11:10", C13_12 "c13:12", C15_14 "c15:14", C17_16 "c17:16", C19_18 "c19:18",
    }
    |name, _, _| control_pair(name, 30) => { C31_30 "c31:30", }
}

/// The stack pointer.
pub const SP: Reg = R29;
/// The frame pointer.
pub const FP: Reg = R30;
/// The register that a call leaves its return address in.
pub const LR: Reg = R31;

const FIRST_PREDICATE: usize = 32;
const FIRST_CONTROL: usize = 36;

/// The units of every control register but the predicates.
pub(crate) const CONTROL_UNITS: RegSet = RegSet::range(FIRST_CONTROL, 32);

/// The units that `reg` occupies.
#[inline]
pub const fn units(reg: Reg) -> RegSet {
    ROWS[reg.index()].units()
}

/// The low and the high half of a pair of general registers.
pub const fn halves(pair: Reg) -> Option<[Reg; 2]> {
    match pair.index().checked_sub(R1_0.index()) {
        Some(position @ ..16) => Some([Reg::at(2 * position), Reg::at(2 * position + 1)]),
        _ => None,
    }
}

/// The pair that a general register is a half of.
pub const fn pair_of(half: Reg) -> Option<Reg> {
    if half.index() < 32 { Some(Reg::at(R1_0.index() + half.index() / 2)) } else { None }
}

/// The register that assembly calls `name`, in any letter case.
pub fn by_name(name: &[u8]) -> Option<Reg> {
    const OTHER_NAMES: [(&str, Reg); 11] = [
        ("sp", SP),
        ("fp", FP),
        ("lr", LR),
        ("lr:fp", R31_30),
        ("lc0:sa0", C1_0),
        ("lc1:sa1", C3_2),
        ("m1:0", C7_6),
        ("cs1:0", C13_12),
        ("upcycle", C15_14),
        ("pktcount", C19_18),
        ("utimer", C31_30),
    ];
    let (first, digits) = name.split_first()?;
    let number = match *digits {
        [ones @ b'0'..=b'9'] => Some(ones - b'0'),
        [tens @ b'1'..=b'3', ones @ b'0'..=b'9'] => Some(10 * (tens - b'0') + ones - b'0'),
        _ => None,
    };
    match (first.to_ascii_lowercase(), number) {
        (b'r', Some(number @ ..32)) => Some(Reg::new(number)),
        (b'c', Some(number)) => crate::class::member(crate::class::CONTROL, number.into()),
        _ => {
            (ROWS.iter().enumerate().skip(R1_0.index()).map(|(id, row)| (row.name(), Reg::at(id))))
                .chain(OTHER_NAMES)
                .find_map(|(known, reg)| known.as_bytes().eq_ignore_ascii_case(name).then_some(reg))
        }
    }
}

const fn row(name: &'static str, units: RegSet, encoding: usize, dwarf: usize) -> RegisterRow {
    RegisterRow::new(name, units, encoding as u8).with_dwarf_number(dwarf as u16)
}

const fn control(name: &'static str, number: usize, units: RegSet) -> RegisterRow {
    row(name, units, number, 67 + number)
}

const fn control_pair(name: &'static str, number: usize) -> RegisterRow {
    control(name, number, control_units(number).union(control_units(number + 1)))
}

const fn control_units(number: usize) -> RegSet {
    match number {
        4 => RegSet::range(FIRST_PREDICATE, 4),
        _ => RegSet::unit(FIRST_CONTROL + number),
    }
}
