//! The explicit operands of an instruction: what each may hold, and where it is encoded.

use core::fmt;

use crate::{ClassId, FixupKind, Reg};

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

/// A rule for numbers that a field does not hold as they are, such as rotated or floating-point
/// immediates.
#[derive(Clone, Copy, Debug)]
pub struct Coding {
    description: &'static str,
    encode: fn(i64) -> Option<u32>,
    decode: fn(u32) -> Option<i64>,
}

impl Coding {
    /// `description` completes "it must be", as "an 8-bit number rotated by an even count" does.
    pub const fn new(
        description: &'static str,
        encode: fn(i64) -> Option<u32>,
        decode: fn(u32) -> Option<i64>,
    ) -> Self {
        Self { description, encode, decode }
    }

    /// Which numbers have a code, as messages show it.
    #[inline]
    pub const fn description(&self) -> &'static str {
        self.description
    }

    /// The field's value for `number`, if it has one.
    #[inline]
    pub fn encode(&self, number: i64) -> Option<u32> {
        (self.encode)(number)
    }

    /// The number that a field's `value` stands for, if any.
    #[inline]
    pub fn decode(&self, value: u32) -> Option<i64> {
        (self.decode)(value)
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

/// The registers that a numeric operand stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Meaning {
    /// None: it is only a number.
    Number,
    /// Bit n stands for the n-th register from this one.
    List(Reg),
    /// Unless it is `always`, the instruction reads `flags`, and may leave its outputs as they are.
    Condition {
        /// The register that is tested.
        flags: Reg,
        /// The condition that tests nothing.
        always: u8,
    },
}

/// One explicit operand of a [`Row`](crate::Row).
#[derive(Clone, Copy, Debug)]
pub struct OperandRow {
    kind: OperandKind,
    coding: Option<&'static Coding>,
    field: u32,
    /// The part of `field` that takes the value's high bits, if they do not simply come last.
    high_field: u32,
    meaning: Meaning,
    relocation: Option<FixupKind>,
    role: Role,
    is_early: bool,
    style: u8,
}

impl OperandRow {
    const fn new(kind: OperandKind, role: Role) -> Self {
        Self {
            kind,
            coding: None,
            field: 0,
            high_field: 0,
            meaning: Meaning::Number,
            relocation: None,
            role,
            is_early: false,
            style: 0,
        }
    }

    /// A register of `class`.
    pub const fn register(class: ClassId, role: Role) -> Self {
        Self::new(OperandKind::Register(class), role)
    }

    /// A number in `range`.
    pub const fn immediate(range: ImmediateRange) -> Self {
        Self::new(OperandKind::Immediate(range), Role::Read)
    }

    /// A number that `coding` has a code for.
    pub const fn coded(coding: &'static Coding) -> Self {
        Self::immediate(ImmediateRange::signed(64)).with_coding(coding)
    }

    /// An address near the instruction.
    pub const fn pc_relative(fixup: FixupKind) -> Self {
        Self::new(OperandKind::PcRelative(fixup), Role::Read).with_relocation(fixup)
    }

    /// Sets the bits of the instruction that hold the operand. They need not be adjacent: the
    /// value's bits fill them from the lowest up.
    pub const fn with_field(self, field: u32) -> Self {
        self.with_split_field(field, 0)
    }

    /// Sets a field whose parts are out of order: the value's bits fill `low`, and then `high`.
    pub const fn with_split_field(self, low: u32, high: u32) -> Self {
        Self { field: low | high, high_field: high, ..self }
    }

    /// Makes the field hold the code of the number, the distance or the register's encoding.
    pub const fn with_coding(self, coding: &'static Coding) -> Self {
        Self { coding: Some(coding), ..self }
    }

    /// Lets the linker fill a numeric operand with an address, or with a part of one.
    pub const fn with_relocation(self, kind: FixupKind) -> Self {
        Self { relocation: Some(kind), ..self }
    }

    /// Says that this output may share no register with the instruction's other operands.
    pub const fn with_early_write(self) -> Self {
        Self { is_early: true, ..self }
    }

    /// Sets a number that only the target's own printer and parser give a meaning.
    pub const fn with_style(self, style: u8) -> Self {
        Self { style, ..self }
    }

    /// Makes a number a [list](Meaning::List) of registers, each of which has `role`.
    pub const fn as_list(self, first: Reg, role: Role) -> Self {
        Self { meaning: Meaning::List(first), role, ..self }
    }

    /// Makes a number the instruction's [condition](Meaning::Condition).
    pub const fn as_condition(self, flags: Reg, always: u8) -> Self {
        Self { meaning: Meaning::Condition { flags, always }, ..self }
    }

    /// The rule for the field, unless it holds its value as it is.
    #[inline]
    pub const fn coding(&self) -> Option<&'static Coding> {
        self.coding
    }

    /// The registers that a number stands for.
    #[inline]
    pub const fn meaning(&self) -> Meaning {
        self.meaning
    }

    /// The kind of field that a linker is asked to fill, whether PC-relative or not.
    #[inline]
    pub const fn relocation(&self) -> Option<FixupKind> {
        self.relocation
    }

    /// Whether this output may share no register with the instruction's other operands.
    #[inline]
    pub const fn is_early_write(&self) -> bool {
        self.is_early
    }

    /// The number for the target's own printer and parser.
    #[inline]
    pub const fn style(&self) -> u8 {
        self.style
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
    pub fn accepts(&self, value: i64) -> bool {
        matches!(self.kind, OperandKind::Immediate(range) if range.accepts(value))
            && self.coding.is_none_or(|coding| coding.encode(value).is_some())
    }

    /// The bits of the instruction that hold the operand.
    #[inline]
    pub const fn field(&self) -> u32 {
        self.field
    }

    /// Spreads the low bits of `value` over the [field](Self::field).
    #[inline]
    pub const fn deposit(&self, value: u32) -> u32 {
        if self.high_field == 0 {
            return scatter(value, self.field);
        }
        let low = self.field ^ self.high_field;
        scatter(value, low) | scatter(value >> low.count_ones(), self.high_field)
    }

    /// Gathers the [field](Self::field)'s bits from `word`.
    #[inline]
    pub const fn extract(&self, word: u32) -> u32 {
        if self.high_field == 0 {
            return gather(word, self.field);
        }
        let low = self.field ^ self.high_field;
        gather(word, low) | gather(word, self.high_field) << low.count_ones()
    }
}

#[inline]
const fn scatter(value: u32, mut field: u32) -> u32 {
    let (mut value, mut word) = (value as u64, 0);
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

#[inline]
const fn gather(word: u32, mut field: u32) -> u32 {
    let (mut value, mut filled) = (0, 0);
    while field != 0 {
        let run = lowest_run(field);
        value |= (word & run) >> run.trailing_zeros() << filled;
        filled += run.count_ones();
        field ^= run;
    }
    value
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
    fn a_split_field_fills_its_low_part_first() {
        let operand = OperandRow::immediate(ImmediateRange::unsigned(5));
        let operand = operand.with_split_field(0x000f_0000, 0x0000_0080);
        assert_eq!((operand.deposit(0x13), operand.extract(0x0003_0080)), (0x0003_0080, 0x13));
    }

    #[test]
    fn a_coding_decides_what_is_accepted() {
        const ODD: Coding = Coding::new(
            "odd",
            |n| (n & 1 == 1).then_some(n as u32 / 2),
            |v| Some(v as i64 * 2 + 1),
        );
        assert!((0..6).filter(|&value| OperandRow::coded(&ODD).accepts(value)).eq([1, 3, 5]));
    }
}
