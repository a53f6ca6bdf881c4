//! How a function asks to be compiled.

use super::Function;
use crate::Symbol;

bitflags::bitflags! {
    /// How a function asks to be compiled.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct FunctionAttributes: u16 {
        /// Prefer small code to fast code.
        const SMALL = 1;
        /// Keep a frame pointer.
        const FRAME_POINTER = 1 << 1;
        /// Never inline it.
        const NO_INLINE = 1 << 2;
        /// Always inline it.
        const ALWAYS_INLINE = 1 << 3;
        /// It handles an interrupt: it preserves every register, and returns as a handler must.
        const INTERRUPT = 1 << 4;
        /// It gets no prologue and no epilogue, and holds only assembly.
        const NAKED = 1 << 5;
        /// Guard its frame if that has an `alloca`, or characters in a slot of 8 bytes or more.
        const PROTECT_STACK = 1 << 6;
        /// Guard its frame if that has an `alloca`, any array, or a slot whose address is taken.
        const PROTECT_STACK_STRONG = 1 << 7;
        /// Guard its frame whatever that holds.
        const PROTECT_STACK_ALL = 1 << 8;
    }
}

/// A check in the prologue that the frame stays at or above an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StackLimit {
    /// The symbol that gives the limit.
    pub symbol: Symbol,
    /// Whether the limit is a pointer stored at the symbol, rather than the symbol's address.
    pub is_stored: bool,
    /// The code of the trap, as in [`Op::TrapWith`](crate::Op::TrapWith).
    pub code: u16,
}

impl StackLimit {
    /// The limit is the address of `symbol`.
    pub const fn at(symbol: Symbol, code: u16) -> Self {
        Self { symbol, is_stored: false, code }
    }

    /// The limit is the pointer that the variable `symbol` holds.
    pub const fn stored_in(symbol: Symbol, code: u16) -> Self {
        Self { symbol, is_stored: true, code }
    }
}

/// Attributes.
impl Function {
    /// How it asks to be compiled.
    pub fn attributes(&self) -> FunctionAttributes {
        self.attributes
    }

    /// Sets [`Self::attributes`].
    pub fn set_attributes(&mut self, attributes: FunctionAttributes) {
        self.attributes = attributes;
    }

    /// The attributes that only a target understands, each with its value or an empty string.
    pub fn target_attributes(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.target_attributes.iter().map(|(key, value)| (&**key, &**value))
    }

    /// The value of one of the [`Self::target_attributes`].
    pub fn target_attribute(&self, key: &str) -> Option<&str> {
        self.target_attributes.get(key).map(|value| &**value)
    }

    /// Sets one of the [`Self::target_attributes`].
    pub fn set_target_attribute(&mut self, key: &str, value: &str) {
        self.target_attributes.insert(key.into(), value.into());
    }

    /// The check that its prologue makes.
    pub fn stack_limit(&self) -> Option<StackLimit> {
        self.stack_limit
    }

    /// Sets [`Self::stack_limit`].
    pub fn set_stack_limit(&mut self, limit: impl Into<Option<StackLimit>>) {
        self.stack_limit = limit.into();
    }
}
