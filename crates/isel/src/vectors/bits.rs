//! Treats vectors as plain bits: for casts, and for wherever only integers can go.

use tombolo_ir::{Def, Op, Type, Value};
use tombolo_target::ByteOrder;

use super::{Scalarizer, Values};
use crate::Error;

impl Scalarizer<'_> {
    /// A `Bitcast`, a `Split` or a `Join`.
    pub(super) fn reinterpret(&mut self, op: Op, args: &[Value], results: &[Value]) {
        let fields = if op == Op::Join { Values::from_slice(args) } else { self.fields(args[0]) };
        if op == Op::Split {
            let words = self.recut(&fields, self.target.word(), results.len() as u32);
            self.define_all(results, words.into_iter());
        } else {
            self.define_bits(results[0], &fields);
        }
    }

    /// Gives an operation integers in place of the vectors that are split.
    pub(super) fn on_integers(
        &mut self,
        op: Op,
        args: &[Value],
        results: &[Value],
    ) -> Result<(), Error> {
        let carrier = |this: &Self, value: Value| match this.editor.ty(value) {
            ty if this.target.splits(ty) => this.integer_for(ty),
            ty => Ok(ty),
        };
        let mut operands = Values::new();
        for &arg in args {
            let ty = carrier(self, arg)?;
            operands.push(if ty == self.editor.ty(arg) { arg } else { self.packed(arg, ty) });
        }
        let gives = results.iter().map(|&it| carrier(self, it)).collect::<Result<Vec<_>, _>>()?;
        for (&old, new) in results.iter().zip(self.editor.emit_exactly(op, &operands, &gives)) {
            match self.target.splits(self.editor.ty(old)) {
                true => self.define_bits(old, &[new]),
                false => self.editor.replace(old, new),
            }
        }
        Ok(())
    }

    /// The integer that is as wide as a vector.
    pub(super) fn integer_for(&self, ty: Type) -> Result<Type, Error> {
        Type::int(self.target.bits(ty))
            .ok_or_else(|| Error::unsupported(format!("treating `{ty}` as one integer")))
    }

    /// The bits of a value, at the low end of an integer of type `ty`.
    pub(super) fn packed(&mut self, value: Value, ty: Type) -> Value {
        let fields = self.fields(value);
        self.recut(&fields, ty, 1)[0]
    }

    /// Defines a value as the low bits of these integers, least significant first.
    pub(super) fn define_bits(&mut self, value: Value, fields: &[Value]) {
        let ty = self.editor.ty(value);
        let mut lanes = self.recut(fields, self.field_type(ty), ty.lanes());
        self.in_lane_order(&mut lanes);
        if !ty.lane().is_int() {
            let cast = if ty.lane().is_pointer() { Op::IntToPtr } else { Op::Bitcast };
            lanes.iter_mut().for_each(|lane| *lane = self.editor.emit(cast, &[*lane], ty.lane()));
        }
        self.define_lanes(value, &lanes);
    }

    /// The lanes of a value as integers, least significant first.
    fn fields(&mut self, value: Value) -> Values {
        let ty = self.editor.ty(value);
        let (mut lanes, field) = (self.lanes_of(value), self.field_type(ty));
        if !ty.lane().is_int() {
            let cast = if ty.lane().is_pointer() { Op::PtrToInt } else { Op::Bitcast };
            lanes.iter_mut().for_each(|lane| *lane = self.editor.emit(cast, &[*lane], field));
        }
        self.in_lane_order(&mut lanes);
        lanes
    }

    fn field_type(&self, ty: Type) -> Type {
        Type::int(self.target.bits(ty.lane())).expect("no lane is wider than the widest integer")
    }

    /// Changes between the order of lanes and that of significance.
    fn in_lane_order(&self, parts: &mut [Value]) {
        if self.target.layout.byte_order() == ByteOrder::Big {
            parts.reverse();
        }
    }

    /// Cuts the bits of integers of one type into `count` of another, least significant first.
    fn recut(&mut self, fields: &[Value], ty: Type, count: u32) -> Values {
        let (from, to) = (self.editor.ty(fields[0]).bits(), ty.bits());
        let cut = |start: u32| {
            let mut whole = None;
            for index in start / from..(start + to).div_ceil(from).min(fields.len() as u32) {
                let (mut part, place) = (fields[index as usize], index * from);
                if self.editor.function().def(part) == Def::Undefined {
                    continue;
                }
                if place < start {
                    part = self.editor.with_number(Op::LShr, part, (start - place).into());
                }
                part = self.editor.resize(Op::ZExt, part, ty);
                if place > start {
                    part = self.editor.with_number(Op::Shl, part, (place - start).into());
                }
                whole = Some(whole.map_or(part, |low| self.editor.binary(Op::Or, low, part)));
            }
            whole.unwrap_or_else(|| self.editor.number(ty, 0))
        };
        (0..count).map(|index| index * to).map(cut).collect()
    }
}
