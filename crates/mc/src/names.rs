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
    by_name: HashTable<(ShortHash, Symbol)>,
}

/// Half a hash, which keeps the table small enough to stay in the cache for longer.
#[derive(Clone, Copy, Debug, PartialEq)]
struct ShortHash(u32);

impl ShortHash {
    /// Compilers number their labels, so names that differ only in their last byte come together.
    /// That byte is added at both ends, which puts them in one cache line and still tells them apart.
    #[inline]
    fn of(name: &str) -> Self {
        let (&last, stem) = name.as_bytes().split_last().unwrap_or((&0, &[]));
        let step = u32::from(last) << 25 | u32::from(last);
        Self((FxBuildHasher.hash_one(stem) as u32).wrapping_add(step))
    }

    /// The table uses both ends of a hash.
    #[inline]
    fn widened(self) -> u64 {
        u64::from(self.0) << 32 | u64::from(self.0)
    }
}

impl SymbolNames {
    /// The symbol called `name`, which is made on first use.
    #[inline]
    pub(crate) fn intern(&mut self, name: &str) -> Symbol {
        let hash = ShortHash::of(name);
        self.find_hashed(name, hash).unwrap_or_else(|| {
            let symbol = self.add(name);
            self.by_name.insert_unique(hash.widened(), (hash, symbol), |entry| entry.0.widened());
            symbol
        })
    }

    pub(crate) fn find(&self, name: &str) -> Option<Symbol> {
        self.find_hashed(name, ShortHash::of(name))
    }

    #[inline]
    fn find_hashed(&self, name: &str, hash: ShortHash) -> Option<Symbol> {
        let is_match = |entry: &(ShortHash, Symbol)| entry.0 == hash && self.name(entry.1) == name;
        self.by_name.find(hash.widened(), is_match).map(|entry| entry.1)
    }

    /// Makes `name`, which is in use, lead to a new symbol.
    pub(crate) fn rebind(&mut self, name: &str) -> Symbol {
        let (hash, old, new) = (ShortHash::of(name), self.intern(name), self.add(name));
        let entry = self.by_name.find_mut(hash.widened(), |entry| entry.1 == old);
        entry.expect("the name is interned").1 = new;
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
    #[inline]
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
    static TABLE: [bool; 256] = {
        let (mut table, mut index) = ([false; 256], 0);
        while index < table.len() {
            let byte = index as u8;
            table[index] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | 0x80..);
            index += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// Whether both ELF and assembly text can hold `name`.
pub(crate) fn is_representable(name: &str) -> bool {
    !name.is_empty() && !name.bytes().any(|byte| matches!(byte, b'\0' | b'\n'))
}
