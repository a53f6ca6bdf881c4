//! Instruction rows: one for each encoding, with all that it reads, writes and needs.

use crate::{OperandRow, RegSet};

crate::table_id! {
    /// An instruction encoding. A target's constants of this type work as `match` patterns.
    Opcode(u16)
}

crate::table_id! {
    /// A group of instructions that cost the same. Each processor has its own table of latencies.
    TimingClass(u8)
}

/// A set of optional parts of an instruction set. Each target numbers its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Features(u64);

impl Features {
    /// The base instruction set alone.
    pub const NONE: Self = Self(0);

    /// The set of the one feature numbered `index`, which is below 64.
    pub const fn single(index: u32) -> Self {
        Self(1 << index)
    }

    /// The features in either set.
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The features in both sets.
    pub const fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// The features of this set that are not in `other`.
    pub const fn difference(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Whether every feature of `other` is in this set.
    #[inline]
    pub const fn contains(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }
}

/// What an instruction does besides reading and writing registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u32);

impl Flags {
    /// It only computes.
    pub const NONE: Self = Self(0);
    /// It reads memory.
    pub const LOADS: Self = Self(1 << 0);
    /// It writes memory.
    pub const STORES: Self = Self(1 << 1);
    /// It does something that the row does not describe, so it is never removed or reordered.
    pub const SIDE_EFFECTS: Self = Self(1 << 2);
    /// It jumps, and is neither a call nor a return.
    pub const BRANCH: Self = Self(1 << 3);
    /// It may go on to the next instruction instead of jumping.
    pub const CONDITIONAL: Self = Self(1 << 4);
    /// It calls a function.
    pub const CALL: Self = Self(1 << 5);
    /// It returns from a function or an exception.
    pub const RETURN: Self = Self(1 << 6);
    /// The next instruction, its delay slot, runs before it takes effect.
    pub const DELAYED: Self = Self(1 << 7);
    /// It must stay out of delay slots, on at least one processor of the family.
    pub const NOT_IN_SLOT: Self = Self(1 << 8);
    /// What it does depends on its own address.
    pub const PC_RELATIVE: Self = Self(1 << 9);
    /// The values of its first two register inputs may be swapped.
    pub const COMMUTES: Self = Self(1 << 10);
    /// It shares its bits with another row, which a decoder prefers.
    pub const ALIAS: Self = Self(1 << 11);

    /// Any of the ways to leave straight-line code.
    pub const CONTROL_FLOW: Self = Self::BRANCH.union(Self::CALL).union(Self::RETURN);

    /// The flags in either set.
    #[inline]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether every flag of `other` is set.
    #[inline]
    pub const fn contains(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }

    /// Whether any flag of `other` is set.
    #[inline]
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl core::ops::BitOr for Flags {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

/// One encoding of one instruction.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    name: &'static str,
    syntax: &'static str,
    operands: &'static [OperandRow],
    bits: u32,
    size: u8,
    implicit_reads: RegSet,
    implicit_writes: RegSet,
    flags: Flags,
    timing: TimingClass,
    features: Features,
}

impl Row {
    /// A row of size 0 that has no effect but on its operands.
    ///
    /// `name` is unique in the table. `syntax` is the mnemonic, a space and the operands' text,
    /// in which the n-th pair of braces stands for the n-th of `operands`.
    pub const fn new(
        name: &'static str,
        syntax: &'static str,
        operands: &'static [OperandRow],
    ) -> Self {
        Self {
            name,
            syntax,
            operands,
            bits: 0,
            size: 0,
            implicit_reads: RegSet::EMPTY,
            implicit_writes: RegSet::EMPTY,
            flags: Flags::NONE,
            timing: TimingClass::new(0),
            features: Features::NONE,
        }
    }

    /// Sets the instruction's bits, with every operand's field 0, and its size in bytes. A row of
    /// size 0 is a directive that has its place among the instructions.
    pub const fn with_encoding(self, bits: u32, size: u8) -> Self {
        Self { bits, size, ..self }
    }

    /// Sets the units that are read and written without being operands.
    pub const fn with_implicit(self, implicit_reads: RegSet, implicit_writes: RegSet) -> Self {
        Self { implicit_reads, implicit_writes, ..self }
    }

    /// Sets the flags.
    pub const fn with_flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }

    /// Sets the timing class.
    pub const fn with_timing(self, timing: TimingClass) -> Self {
        Self { timing, ..self }
    }

    /// Sets the features that a processor needs to have the instruction.
    pub const fn with_features(self, features: Features) -> Self {
        Self { features, ..self }
    }

    /// The name of the row, unique in its table.
    #[inline]
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The assembly text, with a pair of braces for each operand.
    #[inline]
    pub const fn syntax(&self) -> &'static str {
        self.syntax
    }

    /// The first word of the syntax.
    pub fn mnemonic(&self) -> &'static str {
        self.syntax.split_once(' ').map_or(self.syntax, |(mnemonic, _)| mnemonic)
    }

    /// The explicit operands, in the order of the syntax.
    #[inline]
    pub const fn operands(&self) -> &'static [OperandRow] {
        self.operands
    }

    /// The instruction's bits, with every operand's field 0.
    #[inline]
    pub const fn bits(&self) -> u32 {
        self.bits
    }

    /// The bits that belong to some operand.
    pub const fn operand_bits(&self) -> u32 {
        let (mut rest, mut bits) = (self.operands, 0);
        while let [operand, tail @ ..] = rest {
            bits |= operand.field();
            rest = tail;
        }
        bits
    }

    /// The size in bytes.
    #[inline]
    pub const fn size(&self) -> u32 {
        self.size as u32
    }

    /// The units that are read without being operands.
    #[inline]
    pub const fn implicit_reads(&self) -> RegSet {
        self.implicit_reads
    }

    /// The units that are written without being operands.
    #[inline]
    pub const fn implicit_writes(&self) -> RegSet {
        self.implicit_writes
    }

    /// What the instruction does besides reading and writing registers.
    #[inline]
    pub const fn flags(&self) -> Flags {
        self.flags
    }

    /// Whether any of `flags` is set.
    #[inline]
    pub const fn has(&self, flags: Flags) -> bool {
        self.flags.intersects(flags)
    }

    /// The timing class.
    #[inline]
    pub const fn timing(&self) -> TimingClass {
        self.timing
    }

    /// The features that a processor needs to have the instruction.
    #[inline]
    pub const fn features(&self) -> Features {
        self.features
    }
}
