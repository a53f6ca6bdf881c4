//! Symbols, and the expressions over them that an object file can hold.

use core::num::NonZeroU32;

use crate::Modifier;

/// A named symbol or a nameless label. Ids are dense, and belong to the streamer that made them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(NonZeroU32);

impl Symbol {
    /// The symbol that a streamer makes after `index` others.
    #[inline]
    pub const fn new(index: u32) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index))
    }

    /// The number of symbols made before this one.
    #[inline]
    pub const fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// `symbol@modifier - subtrahend + addend`, of which any part may be missing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Expr {
    pub(crate) symbol: Option<Symbol>,
    pub(crate) subtrahend: Option<Symbol>,
    pub(crate) addend: i64,
    pub(crate) modifier: Option<Modifier>,
}

impl Expr {
    /// A number.
    #[inline]
    pub const fn constant(value: i64) -> Self {
        Self { symbol: None, subtrahend: None, addend: value, modifier: None }
    }

    /// A symbol's address.
    #[inline]
    pub const fn address(symbol: Symbol) -> Self {
        Self { symbol: Some(symbol), ..Self::constant(0) }
    }

    /// The distance `end - start`.
    #[inline]
    pub const fn difference(end: Symbol, start: Symbol) -> Self {
        Self { subtrahend: Some(start), ..Self::address(end) }
    }

    /// This expression plus a number.
    #[inline]
    pub const fn plus(self, addend: i64) -> Self {
        Self { addend: self.addend.wrapping_add(addend), ..self }
    }

    /// This expression with a modifier.
    #[inline]
    pub const fn with_modifier(self, modifier: Modifier) -> Self {
        Self { modifier: Some(modifier), ..self }
    }

    /// The symbol that is added.
    pub const fn symbol(&self) -> Option<Symbol> {
        self.symbol
    }

    /// The symbol that is subtracted.
    pub const fn subtrahend(&self) -> Option<Symbol> {
        self.subtrahend
    }

    /// The number that is added.
    pub const fn addend(&self) -> i64 {
        self.addend
    }

    /// The modifier.
    pub const fn modifier(&self) -> Option<Modifier> {
        self.modifier
    }

    /// The value, if no symbol takes part.
    #[inline]
    pub const fn as_constant(&self) -> Option<i64> {
        if self.symbol.is_none() && self.subtrahend.is_none() { Some(self.addend) } else { None }
    }
}

impl From<Symbol> for Expr {
    #[inline]
    fn from(symbol: Symbol) -> Self {
        Self::address(symbol)
    }
}
