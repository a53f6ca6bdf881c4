//! The sections on their way into the file: the object's own, and the debug tables.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use tombolo_mc::{Object, RelocationKind, RelocationTarget, Section, Symbol};

/// A section to be written. The first ones stand for the object's, in the same order.
pub(crate) struct Piece<'a> {
    pub(crate) header: Cow<'a, Section>,
    pub(crate) alignment: u64,
    pub(crate) size: u64,
    pub(crate) data: Cow<'a, [u8]>,
    pub(crate) references: Vec<Reference>,
}

/// A relocation that may also refer to a debug table.
#[derive(Clone, Copy)]
pub(crate) struct Reference {
    pub(crate) offset: u64,
    pub(crate) kind: RelocationKind,
    pub(crate) target: Target,
    pub(crate) addend: i64,
}

#[derive(Clone, Copy)]
pub(crate) enum Target {
    Symbol(Symbol),
    /// The start of the piece at this index.
    Piece(usize),
}

pub(crate) fn pieces_of(object: &Object) -> Vec<Piece<'_>> {
    let reference = |relocation: &tombolo_mc::Relocation| Reference {
        offset: relocation.offset,
        kind: relocation.kind,
        target: match relocation.target {
            RelocationTarget::Symbol(symbol) => Target::Symbol(symbol),
            RelocationTarget::Section(section) => Target::Piece(section.index()),
        },
        addend: relocation.addend,
    };
    (object.sections().iter())
        .map(|section| Piece {
            header: Cow::Borrowed(section.header()),
            alignment: section.alignment(),
            size: section.size(),
            data: Cow::Borrowed(section.data()),
            references: section.relocations().iter().map(reference).collect(),
        })
        .collect()
}
