//! Registers, the units that they occupy, and register classes.
//!
//! A *unit* is the smallest piece of state that an instruction can write alone. A pair covers the
//! units of both its halves, so two registers overlap exactly when their unit sets intersect.

use core::fmt;
use core::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// A physical register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
// With no alignment, so that an operand of the machine IR takes eight bytes.
#[repr(Rust, packed)]
pub struct Reg(u16);

impl Reg {
    /// The most registers that a target may have, pairs and tuples included.
    pub const CAPACITY: usize = 1024;

    /// The id of one of the table's first 256 entries.
    #[inline]
    pub const fn new(index: u8) -> Self {
        Self(index as u16)
    }

    /// The id of the table's entry at `index`, which is below [`CAPACITY`](Self::CAPACITY).
    #[inline]
    pub const fn at(index: usize) -> Self {
        debug_assert!(index < Self::CAPACITY);
        Self(index as u16)
    }

    /// The position in the table.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

crate::table_id! {
    /// A register class.
    ClassId(u8)
}

/// A set of register units, numbered from 0 to 127.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct RegSet(u128);

impl RegSet {
    /// The set of no units.
    pub const EMPTY: Self = Self(0);

    /// One more than the highest unit number.
    pub const CAPACITY: usize = 128;

    /// The set of one unit.
    #[inline]
    pub const fn unit(unit: usize) -> Self {
        Self(1 << unit)
    }

    /// The `count` consecutive units that start at `first`.
    #[inline]
    pub const fn range(first: usize, count: usize) -> Self {
        if count == 0 { Self::EMPTY } else { Self(u128::MAX >> (Self::CAPACITY - count) << first) }
    }

    /// The units in either set.
    #[inline]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The units in both sets.
    #[inline]
    pub const fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// The units of this set that are not in `other`.
    #[inline]
    pub const fn difference(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Whether the sets share a unit.
    #[inline]
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether every unit of `other` is in this set.
    #[inline]
    pub const fn contains(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }

    /// Whether the set has no unit.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The number of units.
    #[inline]
    pub const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// The unit numbers, lowest first.
    #[inline]
    pub const fn iter(self) -> Units {
        Units(self.0)
    }
}

impl BitOr for RegSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

impl BitOrAssign for RegSet {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = self.union(other);
    }
}

impl BitAnd for RegSet {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        self.intersection(other)
    }
}

impl Sub for RegSet {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self.difference(other)
    }
}

impl IntoIterator for RegSet {
    type Item = usize;
    type IntoIter = Units;

    #[inline]
    fn into_iter(self) -> Units {
        self.iter()
    }
}

impl fmt::Debug for RegSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

/// The unit numbers of a [`RegSet`], lowest first.
#[derive(Clone, Debug)]
pub struct Units(u128);

impl Iterator for Units {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let unit = self.0.trailing_zeros() as usize;
        self.0 &= self.0.checked_sub(1)?;
        Some(unit)
    }
}

/// What is known about one register.
#[derive(Clone, Copy, Debug)]
pub struct RegisterRow {
    name: &'static str,
    units: RegSet,
    encoding: u8,
    dwarf_number: Option<u16>,
}

impl RegisterRow {
    /// A register that DWARF has no number for.
    pub const fn new(name: &'static str, units: RegSet, encoding: u8) -> Self {
        Self { name, units, encoding, dwarf_number: None }
    }

    /// Sets the register's number in debug and unwind tables.
    pub const fn with_dwarf_number(self, number: u16) -> Self {
        Self { dwarf_number: Some(number), ..self }
    }

    /// The name in assembly.
    #[inline]
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The units that the register occupies.
    #[inline]
    pub const fn units(&self) -> RegSet {
        self.units
    }

    /// The value that selects the register in an instruction's field.
    #[inline]
    pub const fn encoding(&self) -> u8 {
        self.encoding
    }

    /// The register's number in debug and unwind tables.
    #[inline]
    pub const fn dwarf_number(&self) -> Option<u16> {
        self.dwarf_number
    }
}

/// Registers that can stand for one another in an operand.
#[derive(Clone, Copy, Debug)]
pub struct RegisterClass {
    name: &'static str,
    members: &'static [Reg],
    member_bits: [u64; Reg::CAPACITY / 64],
    spill_size: u8,
}

impl RegisterClass {
    /// A class of `members`, in the order in which an allocator should try them. `spill_size` is
    /// in bytes, and 0 for a class that cannot be stored directly, such as a flag's.
    pub const fn new(name: &'static str, members: &'static [Reg], spill_size: u8) -> Self {
        let mut member_bits = [0; Reg::CAPACITY / 64];
        let mut rest = members;
        while let [member, tail @ ..] = rest {
            member_bits[member.index() / 64] |= 1 << (member.index() % 64);
            rest = tail;
        }
        Self { name, members, member_bits, spill_size }
    }

    /// The name in dumps and messages.
    #[inline]
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The members in allocation order, reserved registers included.
    #[inline]
    pub const fn members(&self) -> &'static [Reg] {
        self.members
    }

    /// Whether `reg` is a member. Takes constant time.
    #[inline]
    pub const fn contains(&self, reg: Reg) -> bool {
        self.member_bits[reg.index() % Reg::CAPACITY / 64] >> (reg.index() % 64) & 1 != 0
    }

    /// The bytes that a member takes on the stack, or 0 if it cannot be stored directly.
    #[inline]
    pub const fn spill_size(&self) -> u32 {
        self.spill_size as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_reach_both_ends() {
        assert!(RegSet::range(5, 0).is_empty());
        assert_eq!(RegSet::range(0, 128).len(), 128);
        assert!((RegSet::range(126, 2) | RegSet::unit(0)).iter().eq([0, 126, 127]));
    }

    #[test]
    fn a_pair_overlaps_its_halves() {
        let (pair, half) = (RegSet::range(2, 2), RegSet::unit(3));
        assert!(pair.contains(half) && half.intersects(pair) && !half.contains(pair));
        assert_eq!(pair - half, RegSet::unit(2));
    }

    #[test]
    fn a_class_knows_its_members() {
        const CLASS: RegisterClass = RegisterClass::new("c", &[Reg::at(700), Reg::new(1)], 4);
        assert!((0..Reg::CAPACITY).filter(|&index| CLASS.contains(Reg::at(index))).eq([1, 700]));
    }
}
