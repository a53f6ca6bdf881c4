//! Tables keyed by name.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use core::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::Symbol;

pub(crate) type Map<K, V> = hashbrown::HashMap<K, V, FxBuildHasher>;

/// Hands out symbols, and keeps their names end to end in one buffer.
#[derive(Clone, Debug, Default)]
pub(crate) struct SymbolNames {
    text: String,
    /// Where each symbol's name ends in `text`. It starts where the one before ends.
    ends: Vec<usize>,
    by_name: HashTable<(u64, Symbol)>,
}

impl SymbolNames {
    /// The symbol called `name`, which is made on first use.
    pub(crate) fn intern(&mut self, name: &str) -> Symbol {
        self.find(name).unwrap_or_else(|| {
            let (hash, symbol) = (FxBuildHasher.hash_one(name), self.add(name));
            self.by_name.insert_unique(hash, (hash, symbol), |entry| entry.0);
            symbol
        })
    }

    pub(crate) fn find(&self, name: &str) -> Option<Symbol> {
        let hash = FxBuildHasher.hash_one(name);
        let entry = self.by_name.find(hash, |entry| entry.0 == hash && self.name(entry.1) == name);
        entry.map(|entry| entry.1)
    }

    /// Makes `name`, which is in use, lead to a new symbol.
    pub(crate) fn rebind(&mut self, name: &str) -> Symbol {
        let (hash, old, new) = (FxBuildHasher.hash_one(name), self.intern(name), self.add(name));
        *self.by_name.find_mut(hash, |entry| entry.1 == old).expect("the name is interned") =
            (hash, new);
        new
    }

    /// A new symbol that no name leads to.
    #[inline]
    pub(crate) fn add(&mut self, name: &str) -> Symbol {
        self.text.push_str(name);
        self.ends.push(self.text.len());
        Symbol::new(self.ends.len() as u32 - 1)
    }

    /// The symbol's name, which is empty for a nameless label.
    pub(crate) fn name(&self, symbol: Symbol) -> &str {
        let start = symbol.index().checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..self.ends[symbol.index()]]
    }

    /// The symbol's name, or one made up for a nameless label.
    pub(crate) fn describe(&self, symbol: Symbol) -> Cow<'_, str> {
        match self.name(symbol) {
            "" => alloc::format!(".L{}", symbol.index()).into(),
            name => name.into(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn symbols(&self) -> impl Iterator<Item = Symbol> + use<> {
        (0..self.ends.len() as u32).map(Symbol::new)
    }
}

/// Whether a local symbol called `name` stays out of the symbol table.
pub(crate) fn is_temporary(name: &str) -> bool {
    name.is_empty() || name.starts_with(".L")
}

/// Whether `byte` may be part of a symbol's name without quotes.
#[inline]
pub(crate) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | 0x80..)
}

/// Whether both ELF and assembly text can hold `name`.
pub(crate) fn is_representable(name: &str) -> bool {
    !name.is_empty() && !name.contains(['\0', '\n'])
}
