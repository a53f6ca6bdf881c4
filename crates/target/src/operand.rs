//! The explicit operands of an instruction: what each may hold, and where it is encoded.

use core::fmt;

use crate::ClassId;

/// The values that a numeric field can hold: the multiples of a power of two between two bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImmediateRange {
    min: i64,
    max: i64,
    scale: u32,
}

impl ImmediateRange {
    /// Every value from `min` to `max`, both included.
    pub const fn new(min: i64, max: i64) -> Self {
        Self { min, max, scale: 1 }
    }

    /// The values of a two's complement field of `bits` bits.
    pub const fn signed(bits: u32) -> Self {
        Self::new(i64::MIN >> (64 - bits), i64::MAX >> (64 - bits))
    }

    /// The values of an unsigned field of fewer than 64 bits.
    pub const fn unsigned(bits: u32) -> Self {
        Self::new(0, i64::MAX >> (63 - bits))
    }

    /// The range of a field that the processor multiplies by `scale`, a power of two.
    pub const fn scaled(self, scale: u32) -> Self {
        assert!(scale.is_power_of_two());
        let factor = scale as i64;
        Self { min: self.min * factor, max: self.max * factor, scale: self.scale * scale }
    }

    /// The lowest value.
    #[inline]
    pub const fn min(&self) -> i64 {
        self.min
    }

    /// The highest value.
    #[inline]
    pub const fn max(&self) -> i64 {
        self.max
    }

    /// The distance between neighbouring values.
    #[inline]
    pub const fn scale(&self) -> u32 {
        self.scale
    }

    /// Whether the field can hold `value`.
    #[inline]
    pub const fn accepts(&self, value: i64) -> bool {
        self.min <= value && value <= self.max && value & (self.scale as i64 - 1) == 0
    }
}

impl fmt::Display for ImmediateRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.scale > 1 {
            write!(f, "a multiple of {} ", self.scale)?;
        }
        write!(f, "from {} to {}", self.min, self.max)
    }
}

crate::table_id! {
    /// A kind of PC-relative field.
    FixupKind(u8)
}

/// How far a PC-relative field reaches, and from where.
#[derive(Clone, Copy, Debug)]
pub struct FixupRow {
    name: &'static str,
    reach: ImmediateRange,
    bias: u8,
    base_alignment: u8,
}

impl FixupRow {
    /// A field that holds a distance in `reach` from the instruction's own address.
    pub const fn new(name: &'static str, reach: ImmediateRange) -> Self {
        Self { name, reach, bias: 0, base_alignment: 1 }
    }

    /// Measures from the instruction's address plus `bias`, rounded down to `alignment`.
    pub const fn with_base(self, bias: u8, alignment: u8) -> Self {
        assert!(alignment.is_power_of_two());
        Self { bias, base_alignment: alignment, ..self }
    }

    /// What the field refers to, as messages show it.
    #[inline]
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The distances from the [base](Self::base) that the field can hold, in bytes.
    #[inline]
    pub const fn reach(&self) -> ImmediateRange {
        self.reach
    }

    /// The address that an instruction at `address` measures from.
    #[inline]
    pub const fn base(&self, address: u64) -> u64 {
        address.wrapping_add(self.bias as u64) & !(self.base_alignment as u64 - 1)
    }

    /// The distance that an instruction at `address` must hold to refer to `target`.
    #[inline]
    pub const fn displacement(&self, address: u64, target: u64) -> i64 {
        target.wrapping_sub(self.base(address)) as i64
    }

    /// Whether an instruction at `address` can refer to `target`.
    #[inline]
    pub const fn reaches(&self, address: u64, target: u64) -> bool {
        self.reach.accepts(self.displacement(address, target))
    }
}

/// What an instruction does with an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Only reads it.
    Read,
    /// Only writes it.
    Write,
    /// Reads it and writes it.
    Both,
}

impl Role {
    /// Whether the old value matters.
    #[inline]
    pub const fn reads(self) -> bool {
        !matches!(self, Self::Write)
    }

    /// Whether the value changes.
    #[inline]
    pub const fn writes(self) -> bool {
        !matches!(self, Self::Read)
    }
}

/// What an operand may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OperandKind {
    /// A register of this class.
    Register(ClassId),
    /// A number, as assembly writes it: a displacement is in bytes.
    Immediate(ImmediateRange),
    /// An address, encoded as its distance from the instruction.
    PcRelative(FixupKind),
}

/// One explicit operand of a [`Row`](crate::Row).
#[derive(Clone, Copy, Debug)]
pub struct OperandRow {
    kind: OperandKind,
    role: Role,
    field: u32,
}

impl OperandRow {
    /// A register of `class`.
    pub const fn register(class: ClassId, role: Role) -> Self {
        Self { kind: OperandKind::Register(class), role, field: 0 }
    }

    /// A number in `range`.
    pub const fn immediate(range: ImmediateRange) -> Self {
        Self { kind: OperandKind::Immediate(range), role: Role::Read, field: 0 }
    }

    /// An address near the instruction.
    pub const fn pc_relative(fixup: FixupKind) -> Self {
        Self { kind: OperandKind::PcRelative(fixup), role: Role::Read, field: 0 }
    }

    /// Sets the bits of the instruction that hold the operand. They need not be adjacent: the
    /// value's bits fill them from the lowest up.
    pub const fn with_field(self, field: u32) -> Self {
        Self { field, ..self }
    }

    /// What the operand may hold.
    #[inline]
    pub const fn kind(&self) -> OperandKind {
        self.kind
    }

    /// Whether the operand is read or written.
    #[inline]
    pub const fn role(&self) -> Role {
        self.role
    }

    /// The class of a register operand.
    #[inline]
    pub const fn class(&self) -> Option<ClassId> {
        if let OperandKind::Register(class) = self.kind { Some(class) } else { None }
    }

    /// The kind of a PC-relative operand.
    #[inline]
    pub const fn fixup(&self) -> Option<FixupKind> {
        if let OperandKind::PcRelative(fixup) = self.kind { Some(fixup) } else { None }
    }

    /// Whether this is an immediate operand that can hold `value`.
    #[inline]
    pub const fn accepts(&self, value: i64) -> bool {
        matches!(self.kind, OperandKind::Immediate(range) if range.accepts(value))
    }

    /// The bits of the instruction that hold the operand.
    #[inline]
    pub const fn field(&self) -> u32 {
        self.field
    }

    /// Spreads the low bits of `value` over the [field](Self::field).
    #[inline]
    pub const fn deposit(&self, value: u32) -> u32 {
        let (mut field, mut value, mut word) = (self.field, value as u64, 0);
        while field != 0 {
            let run = lowest_run(field);
            word |= (value << run.trailing_zeros()) as u32 & run;
            field ^= run;
            if field != 0 {
                value >>= run.count_ones();
            }
        }
        word
    }

    /// Gathers the [field](Self::field)'s bits from `word`.
    #[inline]
    pub const fn extract(&self, word: u32) -> u32 {
        let (mut field, mut value, mut filled) = (self.field, 0, 0);
        while field != 0 {
            let run = lowest_run(field);
            value |= (word & run) >> run.trailing_zeros() << filled;
            filled += run.count_ones();
            field ^= run;
        }
        value
    }
}

/// The lowest group of adjacent ones in `mask`.
#[inline]
const fn lowest_run(mask: u32) -> u32 {
    mask & !mask.wrapping_add(mask & mask.wrapping_neg())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scaled_range_takes_only_multiples() {
        let range = ImmediateRange::signed(3).scaled(2);
        assert!((-20..20).filter(|&value| range.accepts(value)).eq([-8, -6, -4, -2, 0, 2, 4, 6]));
    }

    #[test]
    fn a_scattered_field_fills_from_the_lowest_bit() {
        let operand = OperandRow::immediate(ImmediateRange::unsigned(12)).with_field(0xf00f_00f0);
        assert_eq!(operand.deposit(0xfabc), 0xa00b_00c0);
        assert_eq!(operand.extract(0xa12b_34c5), 0xabc);
    }

    #[test]
    fn a_base_is_rounded_down() {
        let fixup = FixupRow::new("pool", ImmediateRange::unsigned(8).scaled(4)).with_base(4, 4);
        assert!(fixup.reaches(2, 4) && fixup.reaches(2, 1024));
        assert!(!fixup.reaches(2, 0) && !fixup.reaches(2, 6) && !fixup.reaches(2, 1028));
    }
}
