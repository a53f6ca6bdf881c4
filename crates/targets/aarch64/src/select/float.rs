//! Scalar floats, and the ways between vector registers and general ones.

use tombolo_aarch64_isa::family::*;
use tombolo_aarch64_isa::opcode::*;
use tombolo_aarch64_isa::{Condition, Family, Shape, Variant, class};
use tombolo_ir::{FloatCondition, Op, Results, Type, Value};
use tombolo_mir::VReg;

use super::Rules;
use super::emit::at;
use crate::types::{element_of, shape_of};

/// The family of an operation whose operands and result are floats of one type, or vectors of them.
pub(super) fn family(op: Op) -> Option<Family> {
    Some(match op {
        Op::FAdd => FADD,
        Op::FSub => FSUB,
        Op::FMul => FMUL,
        Op::FDiv => FDIV,
        Op::FMin => FMINNM,
        Op::FMax => FMAXNM,
        Op::FNeg => FNEG,
        Op::FAbs => FABS,
        Op::FSqrt => FSQRT,
        Op::FFloor => FRINTM,
        Op::FCeil => FRINTP,
        Op::FRoundToZero => FRINTZ,
        Op::FRound => FRINTA,
        Op::FRoundEven => FRINTN,
        _ => return None,
    })
}

/// What holds after `fcmp` if `condition` does. Two conditions need two tests.
pub(super) fn after_compare(condition: FloatCondition) -> Option<Condition> {
    Some(match condition {
        FloatCondition::Oeq => Condition::Eq,
        FloatCondition::Une => Condition::Ne,
        FloatCondition::Olt => Condition::Mi,
        FloatCondition::Ole => Condition::Ls,
        FloatCondition::Ogt => Condition::Gt,
        FloatCondition::Oge => Condition::Ge,
        FloatCondition::Ult => Condition::Lt,
        FloatCondition::Ule => Condition::Le,
        FloatCondition::Ugt => Condition::Hi,
        FloatCondition::Uge => Condition::Pl,
        FloatCondition::Ord => Condition::Vc,
        FloatCondition::Uno => Condition::Vs,
        FloatCondition::One | FloatCondition::Ueq => return None,
    })
}

pub(super) fn supports(variant: &Variant, op: Op, ty: Type) -> bool {
    let has_arithmetic = shape_of(ty).and_then(|it| FADD.at(it)).is_some_and(|it| variant.has(it));
    match op {
        Op::FConvert => ty != Type::F128,
        Op::FCmp(condition) => has_arithmetic && after_compare(condition).is_some(),
        Op::Fma | Op::FMulAdd | Op::SToF | Op::UToF | Op::FToS | Op::FToU => has_arithmetic,
        _ => has_arithmetic && family(op).is_some(),
    }
}

impl Rules<'_, '_> {
    pub(super) fn float(&mut self, op: Op, args: &[Value], ty: Type, output: VReg) -> Option<()> {
        let from = self.cx.ir().ty(args[0]);
        let (family, shape) = match op {
            Op::Fma | Op::FMulAdd => {
                self.multiply_add(element_of(ty), args, output);
                return Some(());
            }
            Op::SToF | Op::UToF => {
                let upper = self.upper(args[0]);
                let (family, width) = match op {
                    _ if upper.is_zero => (UCVTF_FROM_W, Shape::W),
                    Op::SToF if upper.is_sign => (SCVTF_FROM_W, Shape::W),
                    Op::SToF => (SCVTF_FROM_X, Shape::X),
                    _ => (UCVTF_FROM_X, Shape::X),
                };
                self.apply(at(family, element_of(ty)), output, &[self.within(width, args[0])], &[]);
                return Some(());
            }
            Op::FToS => (FCVTZS_TO_X, from),
            Op::FToU => (FCVTZU_TO_X, from),
            Op::FConvert if ty == Type::F16 => (FCVT_TO_H, from),
            Op::FConvert if ty == Type::F32 => (FCVT_TO_S, from),
            Op::FConvert => (FCVT_TO_D, from),
            _ => (family(op)?, ty),
        };
        self.apply(at(family, element_of(shape)), output, args, &[]);
        Some(())
    }

    /// The value that `value` is the negation of.
    pub(super) fn negated(&self, value: Value) -> Option<Value> {
        self.cx.foldable(value).filter(|it| it.0 == Op::FNeg).map(|it| it.1[0])
    }

    pub(super) fn multiply_add(&mut self, shape: Shape, args: &[Value], output: VReg) {
        let negated = [args[0], args[1], args[2]].map(|arg| self.negated(arg));
        let family = match (negated[0].is_some() != negated[1].is_some(), negated[2].is_some()) {
            (false, false) => FMADD,
            (true, false) => FMSUB,
            (false, true) => FNMSUB,
            (true, true) => FNMADD,
        };
        let inputs = [0, 1, 2].map(|index| negated[index].unwrap_or(args[index]));
        self.apply(at(family, shape), output, &inputs, &[]);
    }

    pub(super) fn compare_floats(&mut self, left: Value, right: Value) {
        let (shape, left) = (element_of(self.cx.ir().ty(left)), self.input(left));
        if self.number(right) == Some(0) {
            return self.emit(at(FCMP_ZERO, shape), &[left]);
        }
        let right = self.input(right);
        self.emit(at(FCMP, shape), &[left, right]);
    }

    /// A select of floats or vectors.
    pub(super) fn select_whole(&mut self, args: &[Value], ty: Type, output: VReg) {
        let [if_true, if_false] = [args[1], args[2]].map(|arg| self.input(arg));
        let condition = self.test(args[0]).value().into();
        if ty.bits() <= 64 {
            return self.put(FCSEL_D, output, &[if_true, if_false, condition]);
        }
        let mask = self.make(CSETM_X, class::WORD, &[condition]);
        let mask = self.make(DUP_2D, class::QUAD, &[mask]);
        self.put(BSL_16B, output, &[mask, if_true, if_false]);
    }

    pub(super) fn split(&mut self, value: Value, results: Results) {
        for (result, op) in results.zip([FMOV_TO_X_D, FMOV_FROM_UPPER]) {
            if self.cx.is_needed(result) {
                let output = self.cx.reg(result);
                self.apply(op, output, &[value], &[]);
            }
        }
    }

    pub(super) fn join(&mut self, words: &[Value], output: VReg) {
        let low = self.input_or_zero(words[0]);
        let Some(&high) = words.get(1) else { return self.put(FMOV_FROM_X_D, output, &[low]) };
        let (low, high) = (self.make(FMOV_FROM_X_D, class::QUAD, &[low]), self.input_or_zero(high));
        self.put(FMOV_TO_UPPER, output, &[low, high]);
    }
}
