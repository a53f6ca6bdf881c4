//! Takes what gimli writes into a streamer, with an expression for each relocation.

use gimli::write::{
    Address, DwarfUnit, EndianVec, RelocateWriter, Relocation, RelocationTarget, Sections,
};
use gimli::{RunTimeEndian, SectionId};
use rustc_hash::FxHashMap;
use tombolo_mc::{Expr, Section, Streamer, Width};
use tombolo_target::ByteOrder;

use crate::mark;

/// The expressions that gimli knows by number.
#[derive(Default)]
pub(crate) struct Addresses(Vec<Expr>);

impl Addresses {
    pub(crate) fn add(&mut self, value: impl Into<Expr>) -> Address {
        self.0.push(value.into());
        Address::Symbol { symbol: self.0.len() - 1, addend: 0 }
    }
}

#[derive(Clone)]
struct Table {
    bytes: EndianVec<RunTimeEndian>,
    relocations: Vec<Relocation>,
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

pub(crate) fn emit(
    mut unit: DwarfUnit,
    addresses: &Addresses,
    order: ByteOrder,
    out: &mut dyn Streamer,
) {
    use SectionId::{DebugAbbrev, DebugInfo, DebugLine, DebugRanges, DebugStr};
    let endian = if order == ByteOrder::Big { RunTimeEndian::Big } else { RunTimeEndian::Little };
    let mut tables = Sections::new(Table { bytes: EndianVec::new(endian), relocations: vec![] });
    unit.write(&mut tables).expect("every entry is in the tree, and no range is empty");

    // A linker that merges strings moves each one, so each needs a label of its own.
    let mut labels = FxHashMap::default();
    let mut offset = 0;
    out.switch_section(&Section::named(DebugStr.name()).with_mergeable_strings(1));
    for string in tables.debug_str.bytes.slice().split_inclusive(|&byte| byte == 0) {
        labels.insert(offset, mark(out));
        out.bytes(string);
        offset += string.len() as i64;
    }

    let starts = [DebugInfo, DebugAbbrev, DebugRanges, DebugLine].map(|id| (id, out.label()));
    let start_of = |id| starts.iter().find(|start| start.0 == id).expect("DWARF 4 needs no more").1;
    for (id, start) in starts {
        let table = tables.get_mut(id).expect("gimli writes all of these");
        let mut bytes = table.bytes.take();
        if bytes.is_empty() {
            continue;
        }
        out.switch_section(&Section::named(id.name()));
        out.place(start);
        // The assembler makes the real line table, from `.file` and `.loc`.
        if id == DebugLine {
            continue;
        }
        table.relocations.sort_by_key(|relocation| relocation.offset);
        let mut done = 0;
        for &Relocation { offset, size, target, addend, .. } in &table.relocations {
            let value = match target {
                RelocationTarget::Symbol(number) => addresses.0[number].plus(addend),
                RelocationTarget::Section(DebugStr) => labels[&addend].into(),
                RelocationTarget::Section(id) => Expr::from(start_of(id)).plus(addend),
            };
            if value.modifier().is_some() {
                // gimli relocates only `DW_OP_addr`, but a thread-local offset is no address.
                let constant = if size == 4 { gimli::DW_OP_const4u } else { gimli::DW_OP_const8u };
                bytes[offset - 1] = constant.0;
            }
            out.bytes(&bytes[done..offset]);
            out.value(value, Width::of(size.into()).expect("an address has a width"));
            done = offset + usize::from(size);
        }
        out.bytes(&bytes[done..]);
    }
}
