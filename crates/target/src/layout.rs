//! How data lies in memory, and how symbols are spelled.

/// The order of a word's bytes in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ByteOrder {
    /// The most significant byte comes first.
    Big,
    /// The least significant byte comes first.
    Little,
}

impl ByteOrder {
    /// Reads all of `bytes`, at most eight, as one unsigned number.
    #[inline]
    pub fn read(self, bytes: &[u8]) -> u64 {
        let append = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
        match self {
            Self::Big => bytes.iter().fold(0, append),
            Self::Little => bytes.iter().rev().fold(0, append),
        }
    }

    /// Fills `bytes` with the low end of `value`.
    #[inline]
    pub fn write(self, mut value: u64, bytes: &mut [u8]) {
        let store = |byte: &mut u8| {
            *byte = value as u8;
            value >>= 8;
        };
        match self {
            Self::Big => bytes.iter_mut().rev().for_each(store),
            Self::Little => bytes.iter_mut().for_each(store),
        }
    }
}

/// The facts about memory and symbols that every stage shares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DataLayout {
    byte_order: ByteOrder,
    pointer_size: u8,
    stack_alignment: u8,
    symbol_prefix: &'static str,
}

impl DataLayout {
    /// A layout without a symbol prefix. Sizes are in bytes.
    pub const fn new(byte_order: ByteOrder, pointer_size: u8, stack_alignment: u8) -> Self {
        Self { byte_order, pointer_size, stack_alignment, symbol_prefix: "" }
    }

    /// Sets what goes before a C name to make its symbol.
    pub const fn with_symbol_prefix(self, symbol_prefix: &'static str) -> Self {
        Self { symbol_prefix, ..self }
    }

    /// The order of bytes in data and instructions.
    pub const fn byte_order(&self) -> ByteOrder {
        self.byte_order
    }

    /// The size of a pointer in bytes.
    pub const fn pointer_size(&self) -> u32 {
        self.pointer_size as u32
    }

    /// The alignment of the stack pointer at a call, in bytes.
    pub const fn stack_alignment(&self) -> u32 {
        self.stack_alignment as u32
    }

    /// What goes before a C name to make its symbol.
    pub const fn symbol_prefix(&self) -> &'static str {
        self.symbol_prefix
    }
}
