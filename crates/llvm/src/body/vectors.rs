//! Reads what only vectors have, and takes vectors apart for what works only on scalars.

use tombolo_ir::{Def, Op, Type, Value};

use super::call::{Argument, Arguments};
use super::{Body, Outcome, Parts};
use crate::error::Result;
use crate::intrinsic::Intrinsic;
use crate::types::Ty;

impl Body<'_, '_> {
    /// Reads `extractelement`, `insertelement` or `shufflevector`.
    pub(super) fn on_lanes(&mut self, op: Op) -> Result<Outcome> {
        let (vector, first) = self.typed_scalar()?;
        let (mut args, mut last) = (Parts::from_slice(&[first]), vector);
        while self.input.eat_operand_comma() {
            let (ty, value) = self.typed_scalar()?;
            args.push(value);
            last = ty;
        }
        let ty = match op {
            Op::ExtractLane => vector.lane(),
            Op::Shuffle => last.with_lane(vector),
            _ => vector,
        };
        Ok(Outcome::Scalar(ty, self.emit(op, &args, ty)))
    }

    /// The vector of these lanes, which is a constant if it can be.
    pub(super) fn vector(&mut self, ty: Type, lanes: &[Value]) -> Value {
        let is_plain =
            |&lane| matches!(self.def(lane), Some(Def::Number(_) | Def::Wide(_) | Def::Undefined));
        if lanes.iter().all(is_plain) {
            self.function.vector_constant(ty, lanes)
        } else {
            self.emit(Op::Vector, lanes, ty)
        }
    }

    /// One lane of a vector. A scalar serves for every lane.
    pub(super) fn lane(&mut self, value: Value, index: u32) -> Value {
        let ty = self.type_of(value);
        if !ty.is_vector() {
            return value;
        }
        let index = self.function.number(Type::I32, index.into());
        self.emit(Op::ExtractLane, &[value, index], ty.lane())
    }

    /// A vector as it is, or a scalar in as many lanes as `shape` has.
    fn spread(&mut self, value: Value, shape: Type) -> Value {
        let ty = self.type_of(value);
        if ty.is_vector() { value } else { self.emit(Op::Splat, &[value], shape.with_lane(ty)) }
    }

    /// The number that a constant has in every lane.
    fn uniform(&self, value: Value) -> Option<i64> {
        let Some(Def::Vector(id)) = self.def(value) else { return self.as_number(value) };
        let (&first, rest) = self.function.vector(id).split_first()?;
        self.as_number(first).filter(|_| rest.iter().all(|&lane| lane == first))
    }

    /// Reads the remaining indices of a `getelementptr` that gives the vector `pointers`.
    #[cold]
    pub(super) fn lane_addresses(
        &mut self,
        mut ty: Ty,
        mut is_first: bool,
        base: Value,
        pointers: Type,
    ) -> Result<Outcome> {
        let (mut addresses, words) = (self.spread(base, pointers), pointers.with_lane(self.word()));
        while self.input.eat_operand_comma() {
            let (at, (_, index)) = (self.input.at(), self.typed_scalar()?);
            let known = self.uniform(index);
            let (factor, addend) =
                self.context.types.step(&mut ty, std::mem::take(&mut is_first), known, at)?;
            let distance = match known {
                Some(index) => {
                    self.function.number(words, index.wrapping_mul(factor).wrapping_add(addend))
                }
                None => {
                    let index = self.spread(index, pointers);
                    let index = self.resize(index, words, Op::SExt);
                    self.scale(index, factor)
                }
            };
            addresses = self.emit(Op::Offset, &[addresses, distance], pointers);
        }
        Ok(Outcome::Scalar(pointers, addresses))
    }

    pub(super) fn lane_by_lane(
        &mut self,
        intrinsic: Intrinsic,
        arguments: &[Argument],
        results: &[Type],
    ) -> Option<Parts> {
        let scalars: Vec<_> = results.iter().map(|ty| ty.lane()).collect();
        let mut lanes = vec![Vec::new(); results.len()];
        for index in 0..results.first()?.lanes() {
            let narrow =
                |it: &Argument| Argument::plain(self.lane(it.value, index), it.param.ty().lane());
            let arguments: Arguments = arguments.iter().map(narrow).collect();
            let parts = self.expand(intrinsic, &arguments, &scalars)?;
            lanes.iter_mut().zip(parts).for_each(|(lanes, part)| lanes.push(part));
        }
        Some(
            results
                .iter()
                .zip(lanes)
                .map(|(&ty, lanes)| self.emit(Op::Vector, &lanes, ty))
                .collect(),
        )
    }
}
