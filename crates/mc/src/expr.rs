//! Symbols, and the expressions over them that an object file can hold.

use core::num::NonZeroU32;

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

/// A request for something other than a symbol's address, written as a suffix: `puts@PLT`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Modifier {
    /// The distance from here to the symbol's entry in the procedure linkage table.
    Plt,
    /// The offset of the symbol's entry in the global offset table.
    Got,
    /// The distance from the global offset table to the symbol.
    GotOffset,
    /// The offset of the global offset table's entry for the symbol's lazy binding.
    GotPlt,
    /// The distance from here to the symbol.
    PcRelative,
    /// The offset of a thread-local symbol's module-and-offset pair in the global offset table.
    TlsGeneralDynamic,
    /// The offset of this module's module-and-offset pair in the global offset table.
    TlsLocalDynamic,
    /// A thread-local symbol's offset in its module's block.
    TlsModuleOffset,
    /// The offset of the global offset table's entry that holds the symbol's thread offset.
    TlsInitialExec,
    /// A thread-local symbol's offset from the thread pointer.
    TlsLocalExec,
}

impl Modifier {
    /// Whether the symbol must be thread-local.
    pub const fn is_thread_local(self) -> bool {
        !matches!(self, Self::Plt | Self::Got | Self::GotOffset | Self::GotPlt | Self::PcRelative)
    }

    /// The modifier that `word` is the suffix of, in any letter case.
    pub(crate) fn with_suffix(word: &[u8]) -> Option<Self> {
        use Modifier::*;
        let thread_local =
            [TlsGeneralDynamic, TlsLocalDynamic, TlsModuleOffset, TlsInitialExec, TlsLocalExec];
        let mut all = [Plt, Got, GotOffset, GotPlt, PcRelative].into_iter().chain(thread_local);
        all.find(|modifier| modifier.suffix().as_bytes().eq_ignore_ascii_case(word))
    }

    /// The word after the `@`.
    pub const fn suffix(self) -> &'static str {
        match self {
            Self::Plt => "PLT",
            Self::Got => "GOT",
            Self::GotOffset => "GOTOFF",
            Self::GotPlt => "GOTPLT",
            Self::PcRelative => "PCREL",
            Self::TlsGeneralDynamic => "TLSGD",
            Self::TlsLocalDynamic => "TLSLDM",
            Self::TlsModuleOffset => "DTPOFF",
            Self::TlsInitialExec => "GOTTPOFF",
            Self::TlsLocalExec => "TPOFF",
        }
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

    /// This expression with a suffix on its symbol.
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

    /// The symbol's suffix.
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
