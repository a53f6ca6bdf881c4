//! Allocation, accesses, and the values that live in memory.

use tombolo_ir::{self as ir, Access, Op, SlotData, Value};

use super::layout::stored;
use super::{Lowering, Result};
use crate::{Expr, Member, Projection, Region, Type, TypeData};

impl Lowering<'_> {
    /// The address of new room in the frame.
    pub(super) fn slot(&mut self, ty: Type) -> Result<Value> {
        let layout = self.layouts.of(self.arena, ty)?;
        let slot = self.function().add_slot(SlotData::new(layout.size(), layout.align()));
        Ok(self.function().slot_address(slot, 0))
    }

    pub(super) fn allocate(&mut self, bytes: u32) -> Value {
        let (malloc, word) = (self.module.declare("malloc"), self.layouts.word());
        let function = self.function();
        let operands =
            [function.symbol_address(malloc, 0), function.number(word, bytes.max(1).into())];
        let op = Op::Call(function.add_sig(ir::Signature::new([word], [ir::Type::PTR])));
        self.compute(op, &operands, ir::Type::PTR)
    }

    /// Pops the first contents, if `contents` is a field.
    pub(super) fn alloc(&mut self, region: Region, pointer: Type, contents: Expr) -> Result<Value> {
        let ty = self.arena.pointee(pointer, "an allocation")?;
        let first = self.pop_many(usize::from(self.arena.entry(contents).ty.is_some()))?;
        let place = match region {
            Region::Stack => self.slot(ty)?,
            Region::Heap => {
                let size = self.layouts.size(self.arena, ty)?;
                self.allocate(size)
            }
        };
        match (first.first(), region) {
            (None, _) => {}
            (Some(&value), Region::Stack) => self.store(ty, place, value)?,
            (Some(&value), Region::Heap) => {
                let null = self.function().number(ir::Type::PTR, 0);
                let is_there =
                    self.compute(Op::ICmp(ir::IntCondition::Ne), &[place, null], ir::Type::I1);
                let [fill, next] = self.fork(is_there);
                self.frame().block = fill;
                self.store(ty, place, value)?;
                self.jump(next, &[]);
                self.frame().block = next;
            }
        }
        Ok(place)
    }

    pub(super) fn offset(&mut self, pointer: Value, bytes: u32) -> Value {
        if bytes == 0 {
            return pointer;
        }
        let word = self.layouts.word();
        let bytes = self.function().number(word, bytes.into());
        self.compute(Op::Offset, &[pointer, bytes], ir::Type::PTR)
    }

    pub(super) fn load(&mut self, ty: Type, place: Value) -> Result<Value> {
        if self.is_aggregate(ty) { self.spill(ty, place) } else { self.view(ty, place) }
    }

    /// The value at a place that nothing will change, so that an aggregate needs no copy.
    pub(super) fn view(&mut self, ty: Type, place: Value) -> Result<Value> {
        if self.is_aggregate(ty) {
            return Ok(place);
        }
        if ty == Type::VOID {
            return Ok(self.unit());
        }
        let access = Access::new(self.layouts.of(self.arena, ty)?.align());
        let value = self.compute(Op::Load(access), &[place], stored(self.arena, ty));
        Ok(self.resize(value, self.held(ty), false))
    }

    pub(super) fn store(&mut self, ty: Type, place: Value, value: Value) -> Result {
        let layout = self.layouts.of(self.arena, ty)?;
        let access = Access::new(layout.align());
        if self.is_aggregate(ty) {
            let word = self.layouts.word();
            let bytes = self.function().number(word, layout.size().into());
            self.emit(Op::MemCopy(access), &[place, value, bytes], &[]);
        } else if ty != Type::VOID {
            let value = self.resize(value, stored(self.arena, ty), false);
            self.emit(Op::Store(access), &[place, value], &[]);
        }
        Ok(())
    }

    /// The address of a new copy of a value.
    pub(super) fn spill(&mut self, ty: Type, value: Value) -> Result<Value> {
        let place = self.slot(ty)?;
        self.store(ty, place, value)?;
        Ok(place)
    }

    pub(super) fn undefined(&mut self, ty: Type) -> Result<Value> {
        let held = self.held(ty);
        match ty {
            Type::VOID => Ok(self.unit()),
            _ if self.is_aggregate(ty) => self.slot(ty),
            _ => Ok(self.function().undefined(held)),
        }
    }

    /// Pops the parts of a record.
    pub(super) fn record(&mut self, ty: Type, count: usize) -> Result<Value> {
        let (values, record) = (self.pop_many(count)?, self.slot(ty)?);
        for (value, (part, offset)) in values.into_iter().zip(self.parts(ty)?) {
            let place = self.offset(record, offset);
            self.store(part, place, value)?;
        }
        self.view(ty, record)
    }

    /// The type and the offset of each part of a struct, an array or a vector.
    pub(super) fn parts(&mut self, ty: Type) -> Result<Vec<(Type, u32)>> {
        self.layouts.of(self.arena, ty)?;
        let (element, count) = match self.arena.type_data(ty) {
            TypeData::Array { element, length } => (element, length),
            TypeData::Vector { element, lanes } => (element, lanes.into()),
            _ => {
                let offsets = self.layouts.offsets(ty).iter().copied();
                return Ok(self.member_types(ty).into_iter().zip(offsets).collect());
            }
        };
        let size = self.layouts.size(self.arena, element)?;
        Ok((0..count).map(|index| (element, index * size)).collect())
    }

    /// Pops a struct or a pointer to one. Either is an address.
    pub(super) fn project(&mut self, member: Member, projection: Projection) -> Result<Value> {
        let [object] = self.pop_values()?;
        self.layouts.of(self.arena, member.owner())?;
        let place = self.offset(object, self.layouts.offsets(member.owner())[member.index()]);
        match projection {
            Projection::Dot => self.view(member.ty(), place),
            Projection::Arrow => Ok(place),
        }
    }

    /// Pops a value of type `base` and an index, and gives a pointer of type `result`.
    pub(super) fn index(&mut self, base: Type, index_type: Type, result: Type) -> Result<Value> {
        let [mut start, index] = self.pop_values()?;
        if !matches!(self.arena.type_data(base), TypeData::Pointer(_) | TypeData::String) {
            // The place may be stored to, and a value must not change.
            start = self.spill(base, start)?;
        }
        let size = match self.arena.type_data(result) {
            TypeData::Pointer(element) => self.layouts.size(self.arena, element)?,
            _ => 1,
        };
        let word = self.layouts.word();
        let index = self.resize(index, word, self.is_signed(index_type));
        let size = self.function().number(word, size.into());
        let bytes = self.compute(Op::Mul, &[index, size], word);
        Ok(self.compute(Op::Offset, &[start, bytes], ir::Type::PTR))
    }
}
