//! Operators and casts. The IR's integers have no sign, so here a type's sign picks the operation.

use std::cmp::Ordering;

use tombolo_ir::{self as ir, FloatCondition, IntCondition, Op, Value};

use super::{Lowered, Lowering, Result};
use crate::{Binary, Cast, Expr, Type, TypeData, Unary};

impl Lowering<'_> {
    pub(super) fn unary(&mut self, operator: Unary, ty: Type, operand: Value) -> Value {
        let held = self.held(ty);
        match operator {
            Unary::Negate if self.is_float(ty) => self.compute(Op::FNeg, &[operand], held),
            Unary::Negate => {
                let zero = self.function().number(held, 0);
                self.compute(Op::Sub, &[zero, operand], held)
            }
            Unary::Complement | Unary::Not => {
                let ones = self.function().number(held, -1);
                self.compute(Op::Xor, &[operand, ones], held)
            }
        }
    }

    /// `ty` is that of the left operand.
    pub(super) fn binary(
        &mut self,
        operator: Binary,
        ty: Type,
        result: Type,
        [left, mut right]: [Value; 2],
    ) -> Value {
        use {FloatCondition as F, IntCondition as I};
        let (is_float, is_signed) = (self.is_float(ty), self.is_signed(ty));
        let by_type = |float, signed, unsigned| match (is_float, is_signed) {
            (true, _) => float,
            (_, true) => signed,
            _ => unsigned,
        };
        let test =
            |float, int: I| by_type(Op::FCmp(float), Op::ICmp(int), Op::ICmp(int.unsigned()));
        let op = match operator {
            Binary::Add => by_type(Op::FAdd, Op::Add, Op::Add),
            Binary::Subtract => by_type(Op::FSub, Op::Sub, Op::Sub),
            Binary::Multiply => by_type(Op::FMul, Op::Mul, Op::Mul),
            Binary::Divide => by_type(Op::FDiv, Op::SDiv, Op::UDiv),
            Binary::Remainder => by_type(Op::FRem, Op::SRem, Op::URem),
            Binary::ShiftLeft => Op::Shl,
            Binary::ShiftRight => by_type(Op::AShr, Op::AShr, Op::LShr),
            Binary::And | Binary::LogicalAnd => Op::And,
            Binary::Xor => Op::Xor,
            Binary::Or | Binary::LogicalOr => Op::Or,
            Binary::Equal => test(F::Oeq, I::Eq),
            Binary::NotEqual => test(F::Une, I::Ne),
            Binary::Less => test(F::Olt, I::Slt),
            Binary::LessOrEqual => test(F::Ole, I::Sle),
            Binary::Compare => {
                let tests = [(test(F::Olt, I::Slt), -1), (test(F::Ogt, I::Sgt), 1)];
                let unordered = is_float.then_some((Op::FCmp(F::Uno), 2));
                return self.three_way(tests.into_iter().chain(unordered), result, [left, right]);
            }
        };
        if matches!(operator, Binary::ShiftLeft | Binary::ShiftRight) {
            right = self.resize(right, self.held(ty), false);
        }
        self.compute(op, &[left, right], self.held(result))
    }

    /// The number of the test that holds, or else 0.
    fn three_way(
        &mut self,
        tests: impl Iterator<Item = (Op, i64)>,
        result: Type,
        operands: [Value; 2],
    ) -> Value {
        let held = self.held(result);
        let zero = self.function().number(held, 0);
        tests.fold(zero, |otherwise, (test, number)| {
            let holds = self.compute(test, &operands, held.with_lane(ir::Type::I1));
            let number = self.function().number(held, number);
            self.compute(Op::Select, &[holds, number, otherwise], held)
        })
    }

    /// Pops the value of `operand`.
    pub(super) fn cast(&mut self, cast: Cast, operand: Expr, to: Type) -> Result<Lowered> {
        let from = self.arena.known(operand);
        if cast == Cast::None && from == to {
            return Ok(self.pop());
        }
        if cast == Cast::ObjectToPointer
            && self.arena.type_data(to) == TypeData::Pointer(Type::VOID)
            && let Some(declaration) = self.arena.declared_function(operand)
        {
            let (_, symbol) = (self.pop(), self.symbol(declaration));
            return Ok(Lowered::Plain(self.function().symbol_address(symbol, 0)));
        }
        let ([value], source, target) = (self.pop_values()?, self.held(from), self.held(to));
        let by_sign = |ty, signed, unsigned| if self.is_signed(ty) { signed } else { unsigned };
        let op = match cast {
            Cast::ObjectToPointer => return self.spill(from, value).map(Lowered::Plain),
            Cast::None if self.arena.c_function(to).is_some() => {
                return Ok(Lowered::Known(self.foreign(value, to)));
            }
            _ if source == target => return Ok(Lowered::Plain(value)),
            Cast::None if target.is_pointer() => {
                let address = self.resize(value, self.layouts.word(), self.is_signed(from));
                return Ok(Lowered::Plain(self.compute(Op::IntToPtr, &[address], target)));
            }
            Cast::None => Op::Bitcast,
            Cast::ToFloat => by_sign(from, Op::SToF, Op::UToF),
            Cast::ToInt if source.is_pointer() => Op::PtrToInt,
            Cast::ToInt if self.is_float(from) => by_sign(to, Op::FToS, Op::FToU),
            _ if self.is_float(from) => Op::FConvert,
            _ => return Ok(Lowered::Plain(self.resize(value, target, self.is_signed(from)))),
        };
        Ok(Lowered::Plain(self.compute(op, &[value], target)))
    }

    /// Extends or truncates an integer, or each lane of a vector, unless it has that width already.
    pub(super) fn resize(&mut self, value: Value, to: ir::Type, is_signed: bool) -> Value {
        let op = match self.function().ty(value).lane().bits().cmp(&to.lane().bits()) {
            Ordering::Equal => return value,
            Ordering::Greater => Op::Trunc,
            Ordering::Less if is_signed => Op::SExt,
            Ordering::Less => Op::ZExt,
        };
        self.compute(op, &[value], to)
    }

    pub(super) fn is_signed(&self, ty: Type) -> bool {
        matches!(self.arena.type_data(self.arena.lanes(ty).0), TypeData::Int { signed: true, .. })
    }

    fn is_float(&self, ty: Type) -> bool {
        self.held(ty).lane().is_float()
    }
}
