//! Where values come from.

use crate::debug::LocationId;
use crate::{Block, Inst, Slot, Symbol, Value};

/// What defines a value. Equal constants of one function are the same [`Value`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Def {
    /// A result of this instruction.
    Result(Inst),
    /// A parameter of this block.
    Param(Block),
    /// The bits of an integer, float or pointer, sign-extended from its width: `true` is -1.
    Number(i64),
    /// An integer or an `f128` that no `i64` extends to: see [`Function::wide`](crate::Function::wide).
    Wide(WideId),
    /// A vector of numbers: see [`Function::vector`](crate::Function::vector).
    Vector(VectorId),
    /// The address of a symbol, plus an offset.
    Symbol(Symbol, i32),
    /// The address of a stack slot, plus an offset.
    Slot(Slot, i32),
    /// The address of a support routine: see [`Function::routine`](crate::Function::routine).
    Routine(RoutineId),
    /// Unspecified bits, which may differ at each use.
    Undefined,
}

impl Def {
    /// Whether the value is available everywhere, with no instruction to compute it.
    #[inline]
    pub fn is_constant(self) -> bool {
        !matches!(self, Self::Result(_) | Self::Param(_))
    }
}

/// A wide integer constant of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WideId(pub(crate) u32);

/// A constant vector of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VectorId(pub(crate) u32);

/// A support routine that a function calls by name, with no symbol in its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RoutineId(pub(crate) u32);

/// The results of one instruction.
#[derive(Clone, Debug)]
pub struct Results(pub(crate) std::ops::Range<u32>);

impl Results {
    /// The result with this index.
    ///
    /// # Panics
    /// If there are not that many.
    #[inline]
    pub fn at(&self, index: usize) -> Value {
        assert!(index < self.0.len(), "the instruction has no result {index}");
        Value::new(self.0.start as usize + index)
    }
}

impl Iterator for Results {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        self.0.next().map(Value::from_u32)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl ExactSizeIterator for Results {}

/// Where something came from: an offset in the input for error messages, and a location in the
/// source for debuggers. Either may be missing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    /// One more than the offset, or 0.
    raw_offset: u32,
    location: Option<LocationId>,
}

impl Position {
    /// No known place.
    pub const NONE: Self = Self { raw_offset: 0, location: None };

    /// The position at this offset. Readers of text count bytes. One past 4 GiB is not kept.
    #[inline]
    pub fn at(offset: usize) -> Self {
        Self::from_parts(u32::try_from(offset + 1).unwrap_or(0), None)
    }

    /// The same position with this debug location.
    #[inline]
    pub fn with_location(self, location: impl Into<Option<LocationId>>) -> Self {
        Self { location: location.into(), ..self }
    }

    /// The offset, if it is known.
    pub fn offset(self) -> Option<usize> {
        (self.raw_offset as usize).checked_sub(1)
    }

    /// The debug location, if there is one.
    #[inline]
    pub fn location(self) -> Option<LocationId> {
        self.location
    }

    #[inline]
    pub(crate) fn from_parts(raw_offset: u32, location: Option<LocationId>) -> Self {
        Self { raw_offset, location }
    }

    #[inline]
    pub(crate) fn raw_offset(self) -> u32 {
        self.raw_offset
    }
}
