//! The contents of global variables, in no particular byte order.

use crate::Symbol;

/// The definition of a data symbol.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Data {
    symbol: Symbol,
    read_only: bool,
    items: Vec<DataItem>,
}

impl Data {
    /// Writable data: `items` one after another, with no padding.
    pub fn new(symbol: Symbol, items: Vec<DataItem>) -> Self {
        Self { symbol, read_only: false, items }
    }

    /// The same data, never written.
    pub fn read_only(self) -> Self {
        Self { read_only: true, ..self }
    }

    /// The symbol that names the first byte.
    pub fn symbol(&self) -> Symbol {
        self.symbol
    }

    /// Whether the program never writes the data.
    pub fn is_read_only(&self) -> bool {
        self.read_only
    }

    /// The contents.
    pub fn items(&self) -> &[DataItem] {
        &self.items
    }

    /// The size in bytes, on a target with pointers of this size.
    pub fn size(&self, pointer_bytes: u32) -> u64 {
        self.items.iter().fold(0, |size, item| size.saturating_add(item.size(pointer_bytes)))
    }
}

/// A run of bytes in a global variable.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DataItem {
    /// These bytes.
    Bytes(Box<[u8]>),
    /// This many zero bytes.
    Zeros(u64),
    /// An integer, or the bits of a float, in the target's byte order.
    Number {
        /// The size: 1, 2, 4 or 8.
        bytes: u8,
        /// The value. Bits beyond the size are ignored.
        value: u64,
    },
    /// A pointer to a symbol, plus an offset.
    Address(Symbol, i64),
    /// `to - from + addend`, for two labels of a function or two symbols of one section.
    Distance {
        /// The size: 1, 2, 4 or 8.
        bytes: u8,
        /// The symbol that is added.
        to: Symbol,
        /// The symbol that is subtracted.
        from: Symbol,
        /// A constant that is added.
        addend: i32,
    },
}

impl DataItem {
    /// The size in bytes, on a target with pointers of this size.
    pub fn size(&self, pointer_bytes: u32) -> u64 {
        match *self {
            Self::Bytes(ref bytes) => bytes.len() as u64,
            Self::Zeros(count) => count,
            Self::Number { bytes, .. } | Self::Distance { bytes, .. } => bytes.into(),
            Self::Address(..) => pointer_bytes.into(),
        }
    }
}
