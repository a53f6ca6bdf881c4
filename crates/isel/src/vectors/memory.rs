//! Loads and stores vectors, and reaches a lane that a variable chooses by way of memory.

use tombolo_ir::{Access, Align, Op, SlotData, Type, Value};

use super::{Scalarizer, Values};
use crate::Error;

impl Scalarizer<'_> {
    /// Defines `vector` as what is at `address`.
    pub(super) fn load(
        &mut self,
        vector: Value,
        address: Value,
        access: Access,
    ) -> Result<(), Error> {
        let ty = self.editor.ty(vector);
        match self.piece_bytes(ty) {
            Some(bytes) => {
                let places = self.target.piece_types(ty).zip((0..).step_by(bytes));
                let pieces = places.map(|(ty, at)| self.load_piece(ty, address, at, access));
                let pieces = pieces.collect();
                self.define_pieces(vector, pieces);
            }
            None => {
                let bits = self.editor.load(self.integer_for(ty)?, address, 0, access);
                self.define_bits(vector, &[bits]);
            }
        }
        Ok(())
    }

    pub(super) fn store(
        &mut self,
        vector: Value,
        address: Value,
        access: Access,
    ) -> Result<(), Error> {
        let ty = self.editor.ty(vector);
        match self.piece_bytes(ty) {
            Some(bytes) => {
                for (piece, at) in self.pieces_of(vector).into_iter().zip((0..).step_by(bytes)) {
                    self.editor.store(piece, address, at, access);
                }
            }
            None => {
                let bits = self.packed(vector, self.integer_for(ty)?);
                self.editor.store(bits, address, 0, access);
            }
        }
        Ok(())
    }

    /// The size of a vector's pieces, if each has bytes of its own.
    fn piece_bytes(&self, ty: Type) -> Option<usize> {
        let bits = self.target.bits(self.target.piece(ty));
        bits.is_multiple_of(8).then_some(bits as usize / 8)
    }

    fn load_piece(&mut self, ty: Type, address: Value, offset: i32, access: Access) -> Value {
        let access = access.with_align(access.align().at(offset.into()));
        let address = self.editor.offset(address, offset);
        self.editor.emit_exactly(Op::Load(access), &[address], &[ty]).at(0)
    }

    pub(super) fn extract_variable(&mut self, vector: Value, index: Value) -> Value {
        let table = self.tabulate(vector);
        let address = self.entry(table, index);
        self.editor.load(table.ty.lane(), address, 0, table.access)
    }

    pub(super) fn insert_variable(&mut self, vector: Value, lane: Value, index: Value) -> Values {
        let table = self.tabulate(vector);
        let address = self.entry(table, index);
        self.editor.store(lane, address, 0, table.access);
        let offsets = (0..table.ty.lanes()).map(|index| (index * table.stride) as i32);
        offsets.map(|at| self.editor.load(table.ty.lane(), table.start, at, table.access)).collect()
    }

    /// Stores each lane of a vector in the scratch slot.
    fn tabulate(&mut self, vector: Value) -> Table {
        let ty = self.editor.ty(vector);
        let stride = self.target.bits(ty.lane()).div_ceil(8).next_power_of_two();
        let (align, function) = (self.stack_align(), self.editor.function_mut());
        let slot = *self.scratch.get_or_insert_with(|| function.add_slot(SlotData::new(0, align)));
        function.slot_mut(slot).size = function.slot(slot).size.max(stride * ty.lanes());
        let (start, access) =
            (function.slot_address(slot, 0), Access::new(align.at(stride.into())));
        for (lane, at) in self.lanes_of(vector).into_iter().zip((0..).step_by(stride as usize)) {
            self.editor.store(lane, start, at, access);
        }
        Table { ty, start, stride, access }
    }

    /// The address of a lane. An index that is out of range still gives one.
    fn entry(&mut self, table: Table, index: Value) -> Value {
        let (lanes, index) =
            (table.ty.lanes(), self.editor.resize(Op::ZExt, index, self.target.word()));
        let confine = if lanes.is_power_of_two() { Op::And } else { Op::UMin };
        let index = self.editor.with_number(confine, index, (lanes - 1).into());
        let bytes = self.editor.with_number(Op::Shl, index, table.stride.ilog2().into());
        self.editor.binary(Op::Offset, table.start, bytes)
    }

    pub(super) fn stack_align(&self) -> Align {
        Align::of(self.target.layout.stack_alignment().into())
    }
}

/// The lanes of a vector in memory, a power of two apart.
#[derive(Clone, Copy)]
struct Table {
    ty: Type,
    start: Value,
    stride: u32,
    access: Access,
}
