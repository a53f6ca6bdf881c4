//! Reads operands, and names results.

use tombolo_ir::{Def, Op, Type, Value};

use super::locals::{Key, Site, complain};
use super::{Body, Outcome, Parts};
use crate::constant::{Constant, Piece, short_integer};
use crate::error::Result;
use crate::types::Ty;

impl Body<'_, '_> {
    #[inline(always)]
    pub(super) fn ty(&mut self) -> Result<Ty> {
        self.context.types.read(&mut self.input)
    }

    #[inline(always)]
    pub(super) fn scalar_type(&mut self) -> Result<Type> {
        self.context.types.read_scalar(&mut self.input)
    }

    /// Reads an operand of a known scalar type.
    #[inline]
    pub(super) fn scalar(&mut self, ty: Type) -> Result<Value> {
        if self.input.peek() == b'%' {
            return self.locals.scalar(ty, &mut self.input, &self.context.types);
        }
        if ty.is_int()
            && let Some(number) = short_integer(&mut self.input)
        {
            return Ok(self.function.number(ty, number));
        }
        let constant = self.context.constant(ty, &mut self.input, 0)?;
        Ok(self.materialize(ty, constant))
    }

    /// Reads a scalar type and an operand.
    #[inline]
    pub(super) fn typed_scalar(&mut self) -> Result<(Type, Value)> {
        let ty = self.scalar_type()?;
        Ok((ty, self.scalar(ty)?))
    }

    /// Reads a type, which must be this one, and an operand.
    #[inline]
    pub(super) fn operand_of(&mut self, ty: Type) -> Result<Value> {
        self.expect_type(Ty::Scalar(ty))?;
        self.scalar(ty)
    }

    #[inline(always)]
    pub(super) fn expect_type(&mut self, expected: Ty) -> Result {
        let (at, found) = (self.input.at(), self.ty()?);
        if found == expected { Ok(()) } else { self.context.types.expect_same(found, expected, at) }
    }

    /// Reads an operand of any known type.
    #[inline]
    pub(super) fn parts(&mut self, ty: Ty) -> Result<Parts> {
        match ty {
            Ty::Scalar(ty) => Ok(Parts::from_slice(&[self.scalar(ty)?])),
            _ => self.aggregate(ty),
        }
    }

    fn aggregate(&mut self, ty: Ty) -> Result<Parts> {
        let start = self.input;
        self.context.types.leaves(ty, start.at())?;
        if self.input.peek() == b'%' {
            let key = self.locals.key(&mut self.input)?;
            return self.locals.parts(key, ty, start, &self.context.types);
        }
        let mut scalars = Vec::new();
        self.context.pieces(ty, 0, &mut self.input, &mut |context, piece, _, at| {
            let leaves =
                |ty| context.types.leaves(ty, at).map(|all| all.into_iter().map(|it| it.1));
            match piece {
                Piece::Scalar(ty, constant) => scalars.push((ty, constant)),
                Piece::Bytes(bytes) => {
                    scalars.extend(
                        bytes.iter().map(|&byte| (Type::I8, Constant::Number(byte.into()))),
                    );
                }
                Piece::Zeros(ty) => scalars.extend(leaves(ty)?.map(|ty| (ty, Constant::Number(0)))),
                Piece::Undefined(ty) => {
                    scalars.extend(leaves(ty)?.map(|ty| (ty, Constant::Undefined)))
                }
            }
            Ok(())
        })?;
        Ok(scalars.into_iter().map(|(ty, constant)| self.materialize(ty, constant)).collect())
    }

    fn materialize(&mut self, ty: Type, constant: Constant) -> Value {
        match constant {
            Constant::Number(number) => self.function.number(ty, number),
            Constant::Wide(limbs) => self.function.wide_number(ty, &limbs),
            Constant::Undefined => self.function.undefined(ty),
            Constant::Lanes(lanes) => {
                let lanes: Parts =
                    lanes.into_iter().map(|lane| self.materialize(ty.lane(), lane)).collect();
                self.vector(ty, &lanes)
            }
            Constant::Address(symbol, offset) => {
                let base = match self.context.module.symbols()[symbol].thread_local {
                    Some(_) => self.emit(Op::ThreadLocal(symbol), &[], Type::PTR),
                    None => self.function.symbol_address(symbol, 0),
                };
                let address = self.offset_by(base, offset);
                if ty.is_pointer() { address } else { self.emit(Op::PtrToInt, &[address], ty) }
            }
            Constant::Distance { to, from, addend } => {
                let to = self.materialize(ty, Constant::Address(to, addend.into()));
                let from = self.materialize(ty, Constant::Address(from, 0));
                self.emit(Op::Sub, &[to, from], ty)
            }
            Constant::Operation(op, operands) => {
                let args: Parts =
                    operands.into_iter().map(|(ty, it)| self.materialize(ty, it)).collect();
                self.emit(op, &args, ty)
            }
        }
    }

    #[inline(always)]
    pub(super) fn define(&mut self, key: Option<Key>, outcome: Outcome) -> Result {
        let start = self.input.moved_to(self.start);
        let site = Site { start, block: self.block, is_phi: self.flow.is_phi_at(self.start) };
        let types = &self.context.types;
        match outcome {
            Outcome::Scalar(ty, value) => self.locals.define_scalar(key, ty, value, site, types),
            Outcome::Aggregate(ty, parts) => {
                self.locals.define_aggregate(key, ty, &parts, site, types)
            }
            Outcome::Nothing if key.is_some() => {
                complain(&start, "names an instruction with no result")
            }
            Outcome::Nothing => Ok(()),
        }
    }

    /// What defines a value, unless that is still to come.
    #[inline]
    pub(super) fn def(&self, value: Value) -> Option<Def> {
        (!super::locals::is_stand_in(value)).then(|| self.function.def(value))
    }

    #[inline]
    pub(super) fn as_number(&self, value: Value) -> Option<i64> {
        if let Some(Def::Number(number)) = self.def(value) { Some(number) } else { None }
    }

    pub(super) fn type_of(&self, value: Value) -> Type {
        match self.def(value) {
            Some(_) => self.function.ty(value),
            None => self.locals.stand_in_type(value),
        }
    }
}
