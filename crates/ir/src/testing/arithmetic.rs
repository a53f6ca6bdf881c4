//! Random arithmetic, with the guards that keep it defined.

use super::Features;
use super::writer::Writer;
use crate::{FloatCondition, Hints, IntCondition, Op, Type, Value};

const INT_CONDITIONS: [IntCondition; 10] = {
    use IntCondition::*;
    [Eq, Ne, Slt, Sle, Sgt, Sge, Ult, Ule, Ugt, Uge]
};

const FLOAT_CONDITIONS: [FloatCondition; 14] = {
    use FloatCondition::*;
    [Oeq, One, Olt, Ole, Ogt, Oge, Ord, Ueq, Une, Ult, Ule, Ugt, Uge, Uno]
};

impl Writer<'_> {
    pub(super) fn arithmetic(&mut self) {
        let ty = self.any_type();
        if ty.is_vector() && self.one_in(2) {
            return self.vector_operation(ty);
        }
        let lane = ty.lane();
        match self.random.u32(..16) {
            0 => {
                let flag = self.condition();
                self.keep(flag);
            }
            1 | 2 => {
                let args = [self.condition(), self.operand(ty), self.operand(ty)];
                self.keep_all(Op::Select, &args);
            }
            3 | 4 => self.conversion(lane),
            5 if self.one_in(3) => {
                let args = self.operands(&[ty, Type::I32]);
                self.keep_all(Op::Barrier, &args);
            }
            5 if self.has(Features::WORD_OPERATIONS) => self.word_operation(),
            _ if lane.is_float() => self.float_operation(ty),
            6 | 7 => self.shift(ty),
            8 if lane.bits() <= 64 || self.has(Features::WIDE_DIVISION) => self.division(ty),
            9 if ty.is_int() && ty.bits() > 3 => self.hinted(ty),
            _ => self.integer_operation(ty),
        }
    }

    fn keep_all(&mut self, op: Op, args: &[Value]) {
        let inst = self.f.emit(op, args, &[]);
        self.f.function().results(inst).for_each(|result| self.keep(result));
    }

    /// An `i1` that often goes either way.
    pub(super) fn condition(&mut self) -> Value {
        let ty = self.any_type().lane();
        let (mut a, mut b) = (self.variable(ty), self.operand(ty));
        if ty.is_float() {
            let test = self.choose(&FLOAT_CONDITIONS);
            return self.f.fcmp(test, a, b);
        }
        match self.random.u32(..8) {
            0 => return self.variable(Type::I1),
            1 => (a, b) = (b, a),
            2 | 3 => {
                let mask = self.constant(ty);
                (a, b) = (self.f.and(a, mask), self.f.constant(ty, 0));
            }
            _ => {}
        }
        let test = self.choose(&INT_CONDITIONS);
        self.f.icmp(test, a, b)
    }

    fn integer_operation(&mut self, ty: Type) {
        use Op::*;
        let (ops, count): (&[Op], _) = match self.random.u32(..10) {
            0 => (
                &[SMulHigh, UMulHigh, SMin, SMax, UMin, UMax, SAddSat, UAddSat, SSubSat, USubSat],
                2,
            ),
            1 => (
                &[
                    SAddOverflow,
                    UAddOverflow,
                    SSubOverflow,
                    USubOverflow,
                    SMulOverflow,
                    UMulOverflow,
                ],
                2,
            ),
            2 if ty.lane().bits().is_multiple_of(16) && self.one_in(4) => (&[ByteSwap], 1),
            2 => (&[Abs, LeadingZeros, TrailingZeros, CountOnes, BitReverse], 1),
            3 => (&[FunnelLeft, FunnelRight], 3),
            _ => (&[Add, Add, Sub, Mul, And, Or, Xor], 2),
        };
        let mut args = self.operands(&vec![ty; count]);
        if !self.one_in(4) {
            args[0] = self.variable(ty);
        }
        let op = self.choose(ops);
        self.keep_all(op, &args);
    }

    fn shift(&mut self, ty: Type) {
        let (value, width) = (self.operand(ty), ty.lane().bits());
        let count = if self.one_in(2) {
            self.f.constant(ty, self.random.u32(..width))
        } else if width.is_power_of_two() {
            self.masked(ty, width - 1)
        } else {
            let count = self.masked(ty, width.next_power_of_two() - 1);
            self.f.umin(count, width - 1)
        };
        let op = self.choose(&[Op::Shl, Op::LShr, Op::AShr]);
        self.keep_all(op, &[value, count]);
    }

    fn division(&mut self, ty: Type) {
        let ops = [Op::UDiv, Op::URem, Op::SDiv, Op::SRem];
        let op = self.choose(if ty.lane().bits() < 2 { &ops[..2] } else { &ops });
        let (dividend, mut divisor) = (self.variable(ty), self.constant(ty));
        let is_unsafe = matches!(self.f.function().as_number(divisor), Some(0 | -1));
        if self.one_in(2) || is_unsafe || ty.is_vector() {
            let any = self.variable(ty);
            let next = self.f.add(any, 1);
            let is_risky = self.f.icmp(IntCondition::Ule, next, 1);
            divisor = self.f.select(is_risky, 1, any);
        }
        self.keep_all(op, &[dividend, divisor]);
    }

    /// An operation whose operands make its hints true.
    fn hinted(&mut self, ty: Type) {
        let (a, b) = (self.variable(ty), self.variable(ty));
        let (small, no_wrap) = (self.f.lshr(a, 2), Hints::NO_SIGNED_WRAP | Hints::NO_UNSIGNED_WRAP);
        let wider = self.integer_type();
        let result = match self.random.u32(..6) {
            0 => {
                let other = self.f.lshr(b, 2);
                self.f.with(no_wrap).add(small, other)
            }
            1 => self.f.with(no_wrap).shl(small, 1),
            2 => {
                let (high, low) = (self.f.shl(a, 2), self.f.and(b, 3));
                self.f.with(Hints::DISJOINT).or(high, low)
            }
            3 => {
                let multiple = self.f.and(a, -4);
                self.f.with(Hints::EXACT).ashr(multiple, 2)
            }
            4 if wider.bits() > ty.bits() => self.f.with(Hints::NOT_NEGATIVE).zext(wider, small),
            _ => {
                let set = self.f.or(a, 4);
                let op = self.choose(&[Op::LeadingZeros, Op::TrailingZeros]);
                self.f.with(Hints::NOT_ZERO);
                self.apply(op, &[set], &[])
            }
        };
        self.keep(result);
    }

    fn word_operation(&mut self) {
        let (words, test) = (self.random.usize(2..=3), self.choose(&INT_CONDITIONS));
        let low = Op::SExtLow(self.choose(&[1, 5, 8, 16, 24, 31]));
        let (op, count) = self.choose(&[
            (Op::WideAdd, 2 * words),
            (Op::WideSub, 2 * words),
            (Op::WideCmp(test), 2 * words),
            (Op::WideSMul, 2),
            (Op::WideUMul, 2),
            (low, 1),
        ]);
        let args = self.operands(&vec![self.word(); count]);
        self.keep_all(op, &args);
    }

    fn conversion(&mut self, to: Type) {
        let from = self.any_type().lane();
        let value = self.variable(from);
        let is_too_wide = from.bits().max(to.bits()) > 64 && !self.has(Features::WIDE_DIVISION);
        let result = match (from.is_float(), to.is_float()) {
            (false, false) => self.resize(value, to),
            (true, true) if from == to => self.f.fneg(value),
            (true, true) => self.f.fconvert(to, value),
            _ if from.bits() == to.bits() && self.one_in(2) => self.f.bitcast(to, value),
            _ if is_too_wide => return,
            (false, true) if self.one_in(2) => self.f.s_to_f(to, value),
            (false, true) => self.f.u_to_f(to, value),
            (true, false) => self.float_to_integer(value, to),
        };
        self.keep(result);
    }

    pub(super) fn float_to_integer(&mut self, value: Value, to: Type) -> Value {
        let is_signed = self.one_in(2);
        let limit = 2_f64.powi((to.lane().bits() - u32::from(is_signed)).min(127) as i32);
        let magnitude = self.f.fabs(value);
        let fits = self.f.fcmp(FloatCondition::Olt, magnitude, limit);
        let safe = self.f.select(fits, if is_signed { value } else { magnitude }, 0.75);
        if is_signed { self.f.f_to_s(to, safe) } else { self.f.f_to_u(to, safe) }
    }

    fn float_operation(&mut self, ty: Type) {
        use Op::*;
        let (ops, count): (&[Op], _) = match self.random.u32(..8) {
            0 if self.has(Features::MATH) => {
                (&[FSqrt, FFloor, FCeil, FRoundToZero, FRound, FRoundEven], 1)
            }
            1 if self.has(Features::MATH) => (&[FRem, FMin, FMax], 2),
            2 if self.has(Features::MATH) && self.one_in(2) => (&[Fma], 3),
            2 => (&[FMulAdd], 3),
            3 => (&[FNeg, FAbs], 1),
            _ => (&[FAdd, FSub, FMul, FDiv, FAdd, FSub, FMul, FDiv, FCopySign], 2),
        };
        let (op, mut args) = (self.choose(ops), self.operands(&vec![ty; count]));
        match op {
            // With an exact product it does not matter whether it is rounded.
            FMulAdd => {
                for factor in &mut args[..2] {
                    let small = self.variable(ty.with_lane(Type::I8));
                    *factor = self.f.s_to_f(ty, small);
                }
            }
            // Zeros of different signs may come out either way.
            FMin | FMax => {
                let is_equal = self.f.fcmp(FloatCondition::Oeq, args[0], args[1]);
                args[1] = self.f.select(is_equal, args[0], args[1]);
            }
            _ => {}
        }
        self.keep_all(op, &args);
    }
}
