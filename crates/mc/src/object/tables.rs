//! The sections that a target adds to a finished object: its own tables, and build attributes.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::{Fault, ObjectStreamer};
use crate::asm::uleb128;
use crate::{
    Attribute, EmitErrorKind, Expr, Inst, Section, SectionFlags, SectionId, SectionKind, Streamer,
    Symbol, Width,
};

/// The type of a section of build attributes, on each processor that has them.
const SHT_ATTRIBUTES: u32 = 0x7000_0003;

/// The tag of the attributes that hold for a whole file.
const TAG_FILE: u8 = 1;

/// An instruction of size 0, and where it was given.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Note {
    /// The instruction.
    pub inst: Inst,
    /// The section that was current.
    pub section: Section,
    /// A label at its place.
    pub label: Symbol,
    place: (SectionId, u64),
}

impl Note {
    /// An error at this note's place.
    pub fn error(&self, reason: &'static str) -> NoteError {
        NoteError { place: self.place, reason }
    }
}

/// Why a target can make no table of its [`Note`]s.
#[derive(Clone, Copy, Debug)]
pub struct NoteError {
    place: (SectionId, u64),
    reason: &'static str,
}

impl ObjectStreamer<'_> {
    pub(super) fn add_note(&mut self, inst: &Inst) {
        let label = self.label();
        self.place(label);
        let (section, offset) = (self.section().header.clone(), self.section().size());
        self.notes.push(Note { inst: inst.clone(), section, label, place: (self.current, offset) });
    }

    pub(super) fn add_tables(&mut self) {
        let (target, notes) = (self.target, core::mem::take(&mut self.notes));
        if let Err(NoteError { place: (section, offset), reason }) =
            target.write_tables(&notes, self)
        {
            self.faults.push(Fault { section, offset, kind: EmitErrorKind::Table(reason) });
        }
        self.add_attributes();
    }

    fn add_attributes(&mut self) {
        let Some(format) = self.conventions.attributes else { return };
        let mut attributes = BTreeMap::from_iter(self.target.attributes(self.features));
        attributes.append(&mut self.attributes);
        if attributes.is_empty() || self.object.section(format.section).is_some() {
            return;
        }
        let mut list = Vec::new();
        for (tag, value) in attributes {
            list.extend(uleb128(tag.into()));
            match value {
                Attribute::Number(value) => list.extend(uleb128(value.into())),
                Attribute::Text(text) => list.extend(text.into_iter().chain([0])),
            }
        }
        let kind = SectionKind::Processor(SHT_ATTRIBUTES);
        self.switch_section(&Section::new(format.section, kind, SectionFlags::NONE));
        // Each of the two lengths counts itself, and the inner one its tag too.
        let inner = 1 + 4 + list.len();
        self.bytes(b"A");
        self.value(Expr::constant((4 + format.vendor.len() + 1 + inner) as i64), Width::Bits32);
        self.bytes(format.vendor.as_bytes());
        self.bytes(&[0, TAG_FILE]);
        self.value(Expr::constant(inner as i64), Width::Bits32);
        self.bytes(&list);
    }
}
