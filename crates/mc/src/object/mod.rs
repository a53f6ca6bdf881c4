//! An object file in memory, in no particular format.

mod resolve;
mod streamer;
mod tables;

use alloc::borrow::Cow;
use alloc::vec::Vec;

use tombolo_target::FixupKind;

use crate::debug::PlacedDirective;
use crate::names::SymbolNames;
use crate::{Binding, Modifier, Section, SectionId, Symbol, SymbolKind, Visibility, Width};
pub(crate) use resolve::displacement;
pub use streamer::ObjectStreamer;
pub(crate) use streamer::{Fault, MAX_DATA_SIZE};
pub use tables::{Note, NoteError};

/// Sections, symbols and relocations, ready to be written.
#[derive(Clone, Debug)]
pub struct Object {
    sections: Vec<ObjectSection>,
    names: SymbolNames,
    symbols: Vec<ObjectSymbol>,
    source_file: Option<Vec<u8>>,
    debug: Vec<PlacedDirective>,
}

impl Object {
    /// The sections, indexed by [`SectionId::index`].
    pub fn sections(&self) -> &[ObjectSection] {
        &self.sections
    }

    /// The first section called `name`.
    pub fn section(&self, name: &str) -> Option<&ObjectSection> {
        self.sections.iter().find(|section| section.header.name == name)
    }

    /// The symbol table, in order of id: every named symbol that is defined, declared or used, and
    /// each label that a relocation needs.
    pub fn symbols(&self) -> &[ObjectSymbol] {
        &self.symbols
    }

    /// The entry of [`symbols`](Self::symbols) that is called `name`.
    pub fn symbol(&self, name: &str) -> Option<&ObjectSymbol> {
        Some(&self.symbols[self.position(self.names.find(name)?)?])
    }

    /// Where `symbol` is in [`symbols`](Self::symbols).
    pub fn position(&self, symbol: Symbol) -> Option<usize> {
        self.symbols.binary_search_by_key(&symbol, |entry| entry.id).ok()
    }

    /// The symbol's name. A nameless label is called `.L` and its index.
    pub fn name(&self, symbol: Symbol) -> Cow<'_, str> {
        self.names.describe(symbol)
    }

    /// The name of the source file.
    pub fn source_file(&self) -> Option<&[u8]> {
        self.source_file.as_deref()
    }

    /// The debug directives, in the order given.
    pub fn debug_directives(&self) -> &[PlacedDirective] {
        &self.debug
    }
}

/// A section with its contents.
#[derive(Clone, Debug)]
pub struct ObjectSection {
    header: Section,
    alignment: u64,
    data: Vec<u8>,
    /// The size of a section of zeros, whose `data` stays empty.
    zeros: u64,
    unpadded_size: u64,
    relocations: Vec<Relocation>,
}

impl ObjectSection {
    /// The name and attributes.
    pub fn header(&self) -> &Section {
        &self.header
    }

    /// The alignment in bytes.
    pub fn alignment(&self) -> u64 {
        self.alignment
    }

    /// The size in memory.
    #[inline]
    pub fn size(&self) -> u64 {
        self.data.len() as u64 + self.zeros
    }

    /// The size without the padding that rounds off code and mergeable data.
    pub fn unpadded_size(&self) -> u64 {
        self.unpadded_size
    }

    /// The contents, in which a relocated field is 0. A section of zeros has none.
    pub fn data(&self) -> &[u8] {
        &self.data
    }

    /// What the linker must fill in, in order of position.
    pub fn relocations(&self) -> &[Relocation] {
        &self.relocations
    }
}

/// An entry of the symbol table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ObjectSymbol {
    /// The id, which [`Object::name`] takes.
    pub id: Symbol,
    /// Where it is.
    pub definition: Definition,
    /// Which objects see it.
    pub binding: Binding,
    /// How far it is seen outside its module.
    pub visibility: Visibility,
    /// Whether it has a [variant convention](crate::Streamer::set_variant_convention).
    pub has_variant_convention: bool,
    /// What it names.
    pub kind: SymbolKind,
    /// The size of what it names, or 0.
    pub size: u64,
}

/// Where a symbol is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    /// In another object.
    Undefined,
    /// At this offset in this section.
    At(SectionId, u64),
    /// It is a plain number.
    Absolute(i64),
    /// In a common block with this alignment.
    Common(u64),
}

/// A field that the linker fills with `target + addend`, or with what `kind` makes of that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Relocation {
    /// The position of the value or the instruction in its section.
    pub offset: u64,
    /// What sort of field it is.
    pub kind: RelocationKind,
    /// What it refers to.
    pub target: RelocationTarget,
    /// What is added to the target's address.
    pub addend: i64,
}

/// What a relocation refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelocationTarget {
    /// An entry of the symbol table.
    Symbol(Symbol),
    /// The start of a section.
    Section(SectionId),
}

/// What sort of field a relocation fills.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RelocationKind {
    /// An address in data.
    Absolute(Width),
    /// The distance from the field to an address, in data.
    Relative(Width),
    /// What a modifier asks for, in data. [`Modifier::PcRelative`] gives [`Self::Relative`] instead.
    Modified(Modifier, Width),
    /// The distance from the field to what a modifier asks for, in data.
    ModifiedRelative(Modifier, Width),
    /// An operand of an instruction.
    Operand(FixupKind),
    /// What a modifier asks for, in an operand.
    ModifiedOperand(Modifier, FixupKind),
    /// The bits that a modifier picks from the distance between the instruction and an address, in
    /// an operand that is not PC-relative itself.
    RelativeOperand(Modifier, FixupKind),
}
