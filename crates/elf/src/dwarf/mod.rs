//! Turns an object's debug directives into `.debug_line`, `.debug_frame` and `.eh_frame`.

mod frame;
mod line;

use alloc::borrow::Cow;
use alloc::string::ToString;
use alloc::vec::Vec;

use gimli::write::{Address, EndianVec, RelocateWriter, Relocation, RelocationTarget, Writer};
use gimli::{Encoding, Format, RunTimeEndian};
use tombolo_mc::{Object, RelocationKind, Section, SectionId, Symbol, Width};
use tombolo_target::ByteOrder;

use crate::piece::{Piece, Reference, Target};
use crate::{Relocations, WriteError};

/// Adds the tables that the directives ask for. A table joins the section of its name if the
/// object has one.
pub(crate) fn add_tables<'a>(
    object: &'a Object,
    target: &dyn Relocations,
    pieces: &mut Vec<Piece<'a>>,
) -> Result<(), WriteError> {
    line::add_table(object, target, pieces)?;
    frame::add_tables(object, target, pieces)
}

fn invalid(reason: impl ToString) -> WriteError {
    WriteError::Debug(reason.to_string())
}

fn encoding(target: &dyn Relocations, version: u16) -> Encoding {
    let address_size = target.data_layout().pointer_size() as u8;
    Encoding { format: Format::Dwarf32, version, address_size }
}

/// The size of the shortest instruction, in which both tables count addresses.
fn instruction_unit(target: &dyn Relocations) -> u8 {
    target.rows().iter().map(|row| row.size()).filter(|&size| size != 0).min().unwrap_or(1) as u8
}

// gimli takes a plain number for what an address is relative to: ours are even for a section and
// odd for a symbol.

fn address_in(section: SectionId, offset: u64) -> Address {
    Address::Symbol { symbol: 2 * section.index(), addend: offset as i64 }
}

fn address_of(symbol: Symbol) -> Address {
    Address::Symbol { symbol: 2 * symbol.index() + 1, addend: 0 }
}

fn target_of(number: usize) -> Target {
    match number % 2 {
        0 => Target::Piece(number / 2),
        _ => Target::Symbol(Symbol::new((number / 2) as u32)),
    }
}

/// A section that gimli is appending to.
struct Table {
    piece: usize,
    bytes: EndianVec<RunTimeEndian>,
    relocations: Vec<Relocation>,
}

impl Table {
    /// Starts at the end of the piece that has `header`'s name, which is made if there is none.
    fn open(
        header: Section,
        alignment: u64,
        target: &dyn Relocations,
        pieces: &mut Vec<Piece<'_>>,
    ) -> Result<Self, WriteError> {
        let found = pieces.iter().position(|piece| piece.header.name() == header.name());
        let piece = found.unwrap_or_else(|| {
            let (header, data) = (Cow::Owned(header), Cow::default());
            pieces.push(Piece { header, alignment, size: 0, data, references: Vec::new() });
            pieces.len() - 1
        });
        pieces[piece].alignment = pieces[piece].alignment.max(alignment);
        let mut bytes = EndianVec::new(match target.data_layout().byte_order() {
            ByteOrder::Big => RunTimeEndian::Big,
            ByteOrder::Little => RunTimeEndian::Little,
        });
        bytes.write(&pieces[piece].data).map_err(invalid)?;
        Ok(Self { piece, bytes, relocations: Vec::new() })
    }

    fn close(self, pieces: &mut [Piece<'_>]) -> Result<(), WriteError> {
        let piece = &mut pieces[self.piece];
        for Relocation { offset, size, target, addend, eh_pe } in self.relocations {
            let width =
                Width::of(size.into()).ok_or_else(|| invalid("an address has an odd size"))?;
            let kind = match eh_pe.map_or(gimli::DW_EH_PE_absptr, |encoding| encoding.application())
            {
                gimli::DW_EH_PE_absptr => RelocationKind::Absolute(width),
                gimli::DW_EH_PE_pcrel => RelocationKind::Relative(width),
                _ => return Err(invalid("a pointer must be encoded as absolute or PC-relative")),
            };
            let target = match target {
                RelocationTarget::Symbol(number) => target_of(number),
                // The tables point only into themselves: a frame entry to its common entry.
                RelocationTarget::Section(_) => Target::Piece(self.piece),
            };
            piece.references.push(Reference { offset: offset as u64, kind, target, addend });
        }
        piece.data = Cow::Owned(self.bytes.into_vec());
        piece.size = piece.data.len() as u64;
        Ok(())
    }
}

impl RelocateWriter for Table {
    type Writer = EndianVec<RunTimeEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}
