//! Requests for something other than a symbol's address, and how each target spells them.

/// A request for something other than a symbol's address, such as `puts@PLT`.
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
    /// One that only this target has. Its crate gives the constants.
    Target(u8),
}

/// How a target writes a [`Modifier`], and what the assembler must know of it.
#[derive(Clone, Copy, Debug)]
pub struct ModifierRow {
    pub(crate) modifier: Modifier,
    pub(crate) text: &'static str,
    pub(crate) is_prefix: bool,
    pub(crate) is_thread_local: bool,
    pub(crate) needs_symbol: bool,
    pub(crate) fold: Option<fn(i64) -> i64>,
}

impl ModifierRow {
    /// One that follows its symbol, as `@PLT` and `(GOT)` do. It is read in any letter case.
    pub const fn suffix(modifier: Modifier, text: &'static str) -> Self {
        use Modifier::*;
        let is_thread_local = matches!(
            modifier,
            TlsGeneralDynamic | TlsLocalDynamic | TlsModuleOffset | TlsInitialExec | TlsLocalExec
        );
        let needs_symbol = !matches!(modifier, GotOffset | PcRelative | Target(_));
        Self { modifier, text, is_prefix: false, is_thread_local, needs_symbol, fold: None }
    }

    /// One that comes before a whole expression, as `:lo12:` does. After one that ends in a
    /// letter, such as `HI`, the expression is in parentheses.
    pub const fn prefix(modifier: Modifier, text: &'static str) -> Self {
        Self { is_prefix: true, ..Self::suffix(modifier, text) }
    }

    /// Says that it only picks some bits of the value, as `fold` does once that is a number.
    pub const fn with_fold(self, fold: fn(i64) -> i64) -> Self {
        Self { fold: Some(fold), ..self }
    }

    /// Says that its symbol is thread-local.
    pub const fn thread_local(self) -> Self {
        Self { is_thread_local: true, ..self.by_symbol() }
    }

    /// Says that it asks for something that belongs to the symbol, such as an entry in a table, so
    /// that an offset in the symbol's section would not do.
    pub const fn by_symbol(self) -> Self {
        Self { needs_symbol: true, ..self }
    }

    /// Whether `text` starts with this modifier.
    pub(crate) fn starts(&self, text: &[u8]) -> bool {
        let Some((head, rest)) = text.split_at_checked(self.text.len()) else { return false };
        head.eq_ignore_ascii_case(self.text.as_bytes())
            && match (self.ends_in_word(), self.is_prefix) {
                (false, _) => true,
                (true, true) => rest.trim_ascii_start().starts_with(b"("),
                (true, false) => !rest.first().copied().is_some_and(crate::names::is_name_byte),
            }
    }

    pub(crate) fn ends_in_word(&self) -> bool {
        self.text.ends_with(|last: char| last.is_ascii_alphanumeric())
    }
}

/// The suffixes of most ELF targets.
pub(crate) const USUAL: &[ModifierRow] = &[
    ModifierRow::suffix(Modifier::Plt, "@PLT"),
    ModifierRow::suffix(Modifier::Got, "@GOT"),
    ModifierRow::suffix(Modifier::GotOffset, "@GOTOFF"),
    ModifierRow::suffix(Modifier::GotPlt, "@GOTPLT"),
    ModifierRow::suffix(Modifier::PcRelative, "@PCREL"),
    ModifierRow::suffix(Modifier::TlsGeneralDynamic, "@TLSGD"),
    ModifierRow::suffix(Modifier::TlsLocalDynamic, "@TLSLDM"),
    ModifierRow::suffix(Modifier::TlsModuleOffset, "@DTPOFF"),
    ModifierRow::suffix(Modifier::TlsInitialExec, "@GOTTPOFF"),
    ModifierRow::suffix(Modifier::TlsLocalExec, "@TPOFF"),
];
