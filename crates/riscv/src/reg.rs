//! The 32 registers. Each one's number is also its unit, its encoding and its name in DWARF.

use tombolo_target::{ClassId, Reg, RegSet, RegisterClass, RegisterRow};

const NAMES: [&str; 32] = [
    "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4",
    "a5", "a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4",
    "t5", "t6",
];

pub(crate) const ROWS: &[RegisterRow] = &{
    let mut rows = [RegisterRow::new("", RegSet::EMPTY, 0); 32];
    let mut number = 0;
    while number < 32 {
        rows[number] = RegisterRow::new(NAMES[number], RegSet::unit(number), number as u8)
            .with_dwarf_number(number as u16);
        number += 1;
    }
    rows
};

pub(crate) const ZERO: Reg = Reg::new(0);
pub(crate) const RA: Reg = Reg::new(1);
pub(crate) const SP: Reg = Reg::new(2);
pub(crate) const FP: Reg = Reg::new(8);
/// Kept from the allocator, for far offsets and far jumps.
pub(crate) const SCRATCH: Reg = Reg::new(31);
pub(crate) const ARGUMENTS: &[Reg] = &registers([10, 11, 12, 13, 14, 15, 16, 17]);

pub(crate) const RESERVED: RegSet = RegSet::range(0, 5).union(RegSet::unit(SCRATCH.index()));
pub(crate) const CALLEE_SAVED: RegSet = RegSet::range(8, 2).union(RegSet::range(18, 10));
pub(crate) const CLOBBERED: RegSet =
    RegSet::range(0, 32).difference(RESERVED).difference(CALLEE_SAVED);

pub(crate) const WORD: ClassId = ClassId::new(0);

/// The allocator tries them in this order: first those that need no saving.
const MEMBERS: &[Reg] = &registers([
    10, 11, 12, 13, 14, 15, 16, 17, 5, 6, 7, 28, 29, 30, 8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26,
    27, 0, 1, 2, 3, 4, 31,
]);

pub(crate) const CLASSES: &[RegisterClass] = &[RegisterClass::new("word", MEMBERS, 4)];

const fn registers<const N: usize>(numbers: [u8; N]) -> [Reg; N] {
    let (mut registers, mut index) = ([ZERO; N], 0);
    while index < N {
        registers[index] = Reg::new(numbers[index]);
        index += 1;
    }
    registers
}
