//! What the build script makes of `instructions.txt`: the rows, all that a [`Row`] has no room
//! for, and the indexes of the decoder and the parser.

use tombolo_target::{Flags, ImmediateRange, Opcode, OperandRow, Reg, RegSet, Role, Row};

use crate::{class, fixup, reg, timing};

include!(concat!(env!("OUT_DIR"), "/tables.rs"));

/// The style of a number that has a sign. The range of an extended one does not tell.
pub(crate) const SIGNED: u8 = 1;

pub(crate) struct Details {
    pub(crate) kind: Kind,
    /// The bits that no operand has, parse bits aside.
    pub(crate) mask: u32,
    /// Bit n is set if it may take slot n.
    pub(crate) slots: u8,
    notes: Notes,
    /// Whether it runs only on a predicate, which is its first operand, or else P0.
    pub(crate) is_predicated: bool,
    /// The position of the operand that has an extender.
    pub(crate) extended: Option<u8>,
    /// The position of the general register that is read as `.new`.
    pub(crate) new_value: Option<u8>,
    /// The position of the register that others can read as `.new`.
    pub(crate) result: Option<u8>,
    /// The rows that it stands for, each with its operands.
    pub(crate) parts: &'static [(u16, &'static [Arg])],
    /// The rows whose first part is this one, spellings aside.
    pub(crate) shorter: &'static [u16],
    /// A bit for each [`Aspect`] that it has.
    aspects: u8,
    /// For each aspect, the row that differs only in that, or `u16::MAX`.
    toggled: [u16; 6],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// An instruction with a word of its own.
    Word,
    /// One of the two instructions of a duplex.
    Half(Group),
    /// Two instructions in one word.
    Compound,
    /// A frame instruction with its usual registers, which is preferred to the raw one.
    Usual,
    /// Another way to write an instruction, which is never printed.
    Spelling,
    /// What follows a packet's closing brace.
    Mark,
}

/// The halves that share a space of encodings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Group {
    A,
    L1,
    L2,
    S1,
    S2,
}

/// A way in which two forms of an instruction differ.
#[derive(Clone, Copy)]
pub(crate) enum Aspect {
    NewValue,
    Conditional,
    Inverted,
    NewPredicate,
    Likely,
    Extended,
}

/// An operand of a row's part, in terms of the row's own operands.
#[derive(Clone, Copy)]
pub(crate) enum Arg {
    Operand(u8),
    Plus(u8, i16),
    Negated(u8),
    /// The low (0) or high (1) half of a pair.
    Half(u8, u8),
    Reg(Reg),
    Number(i16),
}

/// One row as the parser sees it.
pub(crate) struct Pattern {
    /// The text in lower case without spaces. Each register or number is one character: `R` for a
    /// general register, `D` for a pair, `P` for a predicate, `C` and `E` for a control register and
    /// a pair of those, `#` for a number and `T` for a target.
    pub(crate) shape: &'static str,
    pub(crate) row: u16,
    /// Those of them that are not operands, by position.
    pub(crate) fixed: &'static [(u8, Arg)],
}

/// What limits the company of an instruction in its packet.
#[derive(Clone, Copy)]
pub(crate) struct Notes(u8);

impl Notes {
    const NONE: Self = Self(0);
    /// It must be alone.
    pub(crate) const SOLO: Self = Self(1 << 0);
    /// It goes only with integer arithmetic.
    pub(crate) const ONLY_ARITHMETIC: Self = Self(1 << 1);
    /// Slot 1 must hold simple arithmetic or nothing.
    pub(crate) const ALU_IN_SLOT_1: Self = Self(1 << 2);
    /// No other instruction may store.
    pub(crate) const NO_OTHER_STORE: Self = Self(1 << 3);
    /// It may be the first of two branches.
    pub(crate) const FIRST: Self = Self(1 << 4);
    /// It may be the second.
    pub(crate) const SECOND: Self = Self(1 << 5);
    /// Its predicate comes too late to be read as `.new`, or to be combined with another.
    pub(crate) const LATE: Self = Self(1 << 6);
    /// It may change bits of USR.
    pub(crate) const STATUS: Self = Self(1 << 7);

    const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Details {
    #[inline]
    pub(crate) fn of(opcode: Opcode) -> &'static Self {
        &DETAILS[opcode.index()]
    }

    #[inline]
    pub(crate) fn notes(&self, note: Notes) -> bool {
        self.notes.0 & note.0 != 0
    }

    #[inline]
    pub(crate) fn is(&self, aspect: Aspect) -> bool {
        self.aspects >> aspect as u8 & 1 != 0
    }

    #[inline]
    pub(crate) fn toggled(&self, aspect: Aspect) -> Option<Opcode> {
        Some(self.toggled[aspect as usize]).filter(|&row| row != u16::MAX).map(Opcode::new)
    }

    #[inline]
    pub(crate) fn extends(&self, position: usize) -> bool {
        self.extended.is_some_and(|extended| usize::from(extended) == position)
    }
}

/// The row of a whole word, or of the low bits of a half of `group`.
#[inline]
pub(crate) fn find(bits: u32, group: Option<Group>, is_extended: bool) -> Option<Opcode> {
    let bucket = match group {
        Some(group) => (1 << (32 - BUCKET_SHIFT)) + group as usize,
        None => (bits >> BUCKET_SHIFT) as usize,
    };
    let candidates = &CANDIDATES[STARTS[bucket].into()..STARTS[bucket + 1].into()];
    candidates.iter().map(|&row| Opcode::new(row)).find(|&opcode| {
        let details = Details::of(opcode);
        (bits ^ ROWS[opcode.index()].bits()) & details.mask == 0
            && details.extended.is_some() == is_extended
    })
}

/// The rows of `shape`. Those without an extender come first.
pub(crate) fn with_shape(shape: &[u8]) -> &'static [Pattern] {
    let from_first = &PATTERNS[PATTERNS.partition_point(|it| it.shape.as_bytes() < shape)..];
    &from_first[..from_first.iter().take_while(|it| it.shape.as_bytes() == shape).count()]
}

const fn units_of(mut registers: &[Reg]) -> RegSet {
    let mut units = RegSet::EMPTY;
    while let [first, rest @ ..] = registers {
        units = units.union(reg::units(*first));
        registers = rest;
    }
    units
}
