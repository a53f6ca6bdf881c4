//! The disassembler. Its listing has the columns of GNU objdump or of llvm-objdump, as the
//! target's [`Conventions`](crate::Conventions) say.
//!
//! Every word that decodes is shown as an instruction, and any other as data. Nothing is skipped.

mod gnu;
mod lister;
mod llvm;

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::fmt;

use crate::Decoder;
use crate::asm::Syntax;

/// Code to be listed, with all that is known about it.
#[derive(Clone, Debug, Default)]
pub struct Image<'a> {
    regions: Vec<Region<'a>>,
    symbols: Symbols<'a>,
}

/// Bytes that lie together, such as a section.
#[derive(Clone, Debug)]
pub struct Region<'a> {
    name: Option<Cow<'a, str>>,
    address: u64,
    bytes: &'a [u8],
    symbols: Symbols<'a>,
    /// In order of address.
    relocations: Vec<Annotation<'a>>,
}

/// A relocation, as a listing shows it.
#[derive(Clone, Debug)]
pub struct Annotation<'a> {
    address: u64,
    kind: Cow<'a, str>,
    symbol: Cow<'a, str>,
    addend: i64,
}

impl<'a> Annotation<'a> {
    /// The field at `address` gets `symbol + addend`, by the relocation that is called `kind`.
    pub fn new(address: u64, kind: Cow<'a, str>, symbol: Cow<'a, str>, addend: i64) -> Self {
        Self { address, kind, symbol, addend }
    }
}

/// Names in order of address, with the best for each address first.
#[derive(Clone, Debug, Default)]
struct Symbols<'a>(Vec<(u64, Cow<'a, str>)>);

impl<'a> Symbols<'a> {
    fn new(symbols: impl IntoIterator<Item = (u64, Cow<'a, str>)>) -> Self {
        let mut symbols = Vec::from_iter(symbols);
        symbols.sort_by_key(|symbol| symbol.0);
        Self(symbols)
    }
}

impl<'a> Region<'a> {
    /// Nameless `bytes` that start at `address`.
    pub fn new(address: u64, bytes: &'a [u8]) -> Self {
        Self { name: None, address, bytes, symbols: Symbols::default(), relocations: Vec::new() }
    }

    /// Sets the name in the region's heading.
    pub fn with_name(self, name: Cow<'a, str>) -> Self {
        Self { name: Some(name), ..self }
    }

    /// Sets the names of addresses in the region. Of several for one address, the first is shown.
    pub fn with_symbols(self, symbols: impl IntoIterator<Item = (u64, Cow<'a, str>)>) -> Self {
        Self { symbols: Symbols::new(symbols), ..self }
    }

    /// Sets the relocations.
    pub fn with_relocations(self, mut relocations: Vec<Annotation<'a>>) -> Self {
        relocations.sort_by_key(|relocation| relocation.address);
        Self { relocations, ..self }
    }

    fn bytes_from(&self, address: u64) -> Option<&'a [u8]> {
        self.bytes.get(usize::try_from(address.checked_sub(self.address)?).ok()?..)
    }
}

impl<'a> Image<'a> {
    /// An image of `regions`, which are listed in this order.
    pub fn new(regions: impl IntoIterator<Item = Region<'a>>) -> Self {
        Self { regions: Vec::from_iter(regions), symbols: Symbols::default() }
    }

    /// Sets the names of a linked program's addresses, by which literals' values and targets outside
    /// a region are shown. Of several for one address, the first is shown.
    pub fn with_symbols(self, symbols: impl IntoIterator<Item = (u64, Cow<'a, str>)>) -> Self {
        Self { symbols: Symbols::new(symbols), ..self }
    }

    /// The listing, which is made as it is printed.
    pub fn listing<T: Decoder + Syntax>(&self, target: &T) -> impl fmt::Display {
        fmt::from_fn(move |out| lister::list(target, self, out))
    }
}

/// `+0x10`, `-0x4`, or nothing for 0.
fn signed_offset(offset: i64) -> impl fmt::Display {
    fmt::from_fn(move |f| match offset {
        0 => Ok(()),
        ..0 => write!(f, "-{:#x}", offset.unsigned_abs()),
        _ => write!(f, "+{offset:#x}"),
    })
}
