//! The algebra of the [`Editor`]: folds constants, drops operations that known bits make idle, and
//! puts a constant on the right.
//!
//! Each rule looks a fixed number of instructions deep, and none gives more instructions than it
//! was given.

use tombolo_ir::{Def, IntCondition, Op, Type, Value};

use crate::Editor;
use crate::facts::mask;

impl Editor<'_> {
    /// A value that stands for the instruction, if there is one. Otherwise the instruction is to be
    /// emitted as `op` and `args` have become.
    pub(crate) fn simplify(&mut self, op: &mut Op, args: &mut [Value], ty: Type) -> Option<Value> {
        if let [left, right] = args
            && self.is_constant(*left)
            && self.as_number(*right).is_none()
        {
            if let Op::ICmp(condition) = op {
                *condition = condition.swapped();
                std::mem::swap(left, right);
            } else if op.commutes() {
                std::mem::swap(left, right);
            }
        }
        if args.iter().any(|&arg| self.ty(arg).bits() > 64) || ty.bits() > 64 {
            return None;
        }
        match (*op, args) {
            (Op::ICmp(condition), &mut [left, right]) => {
                self.simplify_compare(condition, left, right)
            }
            (Op::Select, &mut [condition, if_true, if_false]) => match self.as_number(condition) {
                Some(0) => Some(if_false),
                Some(_) => Some(if_true),
                None => (if_true == if_false).then_some(if_true),
            },
            (Op::Offset, &mut [base, bytes]) => self.displace(base, self.as_number(bytes)?),
            (_, [value]) => self.simplify_unary(*op, value, ty),
            (_, [left, right]) if ty.is_int() => match self.as_number(*right) {
                Some(number) => self.simplify_with_number(op, left, number, ty),
                None => self.simplify_binary(*op, *left, *right, ty),
            },
            _ => None,
        }
    }

    fn is_constant(&self, value: Value) -> bool {
        self.function().def(value).is_constant()
    }

    /// The left operand and the constant of a value that `op` makes from those.
    fn applied(&self, op: Op, value: Value) -> Option<(Value, i64)> {
        match self.producer(value)? {
            (found, &[left, right]) if found == op => Some((left, self.as_number(right)?)),
            _ => None,
        }
    }

    /// A value that agrees with `value` in the `demanded` bits, and may take less to compute.
    pub fn narrowed(&self, value: Value, demanded: u64) -> Value {
        let keeps = |bits: u64| demanded & mask(self.ty(value).bits()) & !bits == 0;
        match self.producer(value) {
            Some((Op::And, &[inner, bits]))
                if self.as_number(bits).is_some_and(|n| keeps(n as u64)) =>
            {
                inner
            }
            Some((Op::SExtLow(low), &[inner])) if keeps(mask(low.into())) => inner,
            _ => value,
        }
    }

    /// `base + bytes`, if that is `base` or a constant.
    fn displace(&mut self, base: Value, bytes: i64) -> Option<Value> {
        let moved = |offset: i32| i32::try_from(bytes).ok()?.checked_add(offset);
        let def = match self.function().def(base) {
            _ if bytes == 0 => return Some(base),
            Def::Symbol(symbol, offset) => Def::Symbol(symbol, moved(offset)?),
            Def::Slot(slot, offset) => Def::Slot(slot, moved(offset)?),
            _ => return None,
        };
        let ty = self.ty(base);
        Some(self.function_mut().constant(ty, def))
    }

    fn simplify_unary(&mut self, op: Op, value: &mut Value, ty: Type) -> Option<Value> {
        let from = self.ty(*value);
        match (op, self.as_number(*value)) {
            (Op::ZExt, Some(number)) => Some(self.number(ty, number & mask(from.bits()) as i64)),
            (Op::SExt | Op::Trunc | Op::Bitcast, Some(number)) => Some(self.number(ty, number)),
            (Op::SExtLow(low), Some(number)) => {
                Some(self.number(ty, number << (64 - low) >> (64 - low)))
            }
            (Op::SExtLow(low), None) => {
                if self.facts(*value).signed_bits() > low.into() {
                    *value = self.narrowed(*value, mask(low.into()));
                }
                (self.facts(*value).signed_bits() <= low.into()).then_some(*value)
            }
            _ => None,
        }
    }

    fn simplify_binary(&mut self, op: Op, left: Value, right: Value, ty: Type) -> Option<Value> {
        let negated = |value| match self.producer(value)? {
            (Op::Sub, &[zero, inner]) if self.as_number(zero) == Some(0) => Some(inner),
            _ => None,
        };
        match op {
            Op::And | Op::Or if left == right => Some(left),
            Op::Sub | Op::Xor if left == right => Some(self.number(ty, 0)),
            Op::Add => match (negated(left), negated(right)) {
                (None, Some(right)) => Some(self.binary(Op::Sub, left, right)),
                (Some(left), None) => Some(self.binary(Op::Sub, right, left)),
                _ => None,
            },
            Op::Sub if self.as_number(left) == Some(0) => match self.producer(right)? {
                (Op::ZExt, &[flag]) if self.ty(flag) == Type::I1 => {
                    Some(self.emit(Op::SExt, &[flag], ty))
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn simplify_with_number(
        &mut self,
        op: &mut Op,
        left: &mut Value,
        right: i64,
        ty: Type,
    ) -> Option<Value> {
        if let Some(number) = self.as_number(*left).and_then(|left| fold(*op, ty, left, right)) {
            return Some(self.number(ty, number));
        }
        let unsigned = right as u64 & mask(ty.bits());
        match (*op, right) {
            (Op::Or | Op::Xor | Op::Shl | Op::LShr | Op::AShr, 0) | (Op::Mul, 1) => Some(*left),
            (Op::Mul | Op::SMulHigh | Op::UMulHigh, 0) | (Op::Or, -1) => {
                Some(self.number(ty, right))
            }
            (Op::Sub, _) => Some(self.with_number(Op::Add, *left, right.wrapping_neg())),
            (Op::Add, _) => self.displace(*left, right).or_else(|| {
                let (base, earlier) = self.applied(Op::Add, *left)?;
                // Across blocks this would keep the older value alive beside the newer.
                (self.function().home(*left) == Some(self.block()))
                    .then(|| self.with_number(Op::Add, base, earlier.wrapping_add(right)))
            }),
            (Op::Mul, -1) => Some(self.negate(*left)),
            (Op::Mul, _) if unsigned.is_power_of_two() => {
                Some(self.with_number(Op::Shl, *left, unsigned.trailing_zeros().into()))
            }
            (Op::And, _) => self.simplify_mask(left, unsigned, ty),
            (Op::Or, _) if self.facts(*left).possible_ones() & unsigned == 0 => {
                Some(self.with_number(Op::Add, *left, right))
            }
            (Op::Xor, _) => self.simplify_flip(*left, right, ty),
            (Op::Shl | Op::LShr | Op::AShr, _) if unsigned >= ty.bits().into() => {
                Some(self.number(ty, 0))
            }
            (Op::Shl | Op::LShr | Op::AShr, _) => {
                self.simplify_shift(op, left, unsigned as u32, ty)
            }
            _ => None,
        }
    }

    fn simplify_mask(&mut self, value: &mut Value, bits: u64, ty: Type) -> Option<Value> {
        let possible = self.facts(*value).possible_ones();
        if possible & bits == 0 {
            return Some(self.number(ty, 0));
        }
        if possible & !bits == 0 {
            return Some(*value);
        }
        *value = self.narrowed(*value, bits);
        if let Some((Op::SExt, &[flag])) = self.producer(*value)
            && self.ty(flag) == Type::I1
            && bits == 1
        {
            return Some(self.emit(Op::ZExt, &[flag], ty));
        }
        let (inner, earlier) = self.applied(Op::And, *value)?;
        let both = self.number(ty, earlier & bits as i64);
        let result = self.emit_exactly(Op::And, &[inner, both], &[ty]).at(0);
        self.assume(
            result,
            crate::Facts::zero_extended(ty, 64 - (possible & bits).leading_zeros()),
        );
        Some(result)
    }

    fn simplify_flip(&mut self, value: Value, bits: i64, ty: Type) -> Option<Value> {
        match self.producer(value)? {
            (Op::ZExt, &[flag]) if bits == 1 => {
                let inverse = self.inverse(flag)?;
                Some(self.emit(Op::ZExt, &[inverse], ty))
            }
            _ if ty == Type::I1 => self.inverse(value),
            _ => None,
        }
    }

    /// The opposite of a comparison.
    fn inverse(&mut self, flag: Value) -> Option<Value> {
        let (op, args) = match self.producer(flag)? {
            (Op::ICmp(condition), args) => (Op::ICmp(condition.inverse()), args),
            (Op::WideCmp(condition), args) => (Op::WideCmp(condition.inverse()), args),
            (Op::FCmp(condition), args) => (Op::FCmp(condition.inverse()), args),
            _ => return None,
        };
        let args = smallvec::SmallVec::<[Value; 4]>::from_slice(args);
        Some(self.emit_exactly(op, &args, &[Type::I1]).at(0))
    }

    fn simplify_shift(
        &mut self,
        op: &mut Op,
        value: &mut Value,
        count: u32,
        ty: Type,
    ) -> Option<Value> {
        let (bits, facts) = (ty.bits(), self.facts(*value));
        if *op == Op::AShr && facts.unsigned_bits() < bits {
            *op = Op::LShr;
        }
        let demanded = if *op == Op::Shl { mask(bits) >> count } else { mask(bits) << count };
        if facts.possible_ones() & demanded == 0 {
            return Some(self.number(ty, 0));
        }
        if *op == Op::AShr && facts.signed_bits() == 1 {
            return Some(*value);
        }
        *value = self.narrowed(*value, demanded);
        match self.applied(Op::Shl, *value) {
            Some((inner, earlier))
                if *op == Op::AShr
                    && earlier == count.into()
                    && matches!(bits - count, 8 | 16 | 32) =>
            {
                return Some(self.emit(Op::SExtLow((bits - count) as u8), &[inner], ty));
            }
            _ => {}
        }
        // The sign of a value that was shifted right is the sign of the value.
        let (inner, _) =
            self.applied(Op::AShr, *value).filter(|_| *op == Op::AShr && count == bits - 1)?;
        *value = inner;
        None
    }

    fn simplify_compare(
        &mut self,
        condition: IntCondition,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        let ty = self.ty(left);
        let known = |editor: &mut Self, order| {
            Some(editor.number(Type::I1, -i64::from(condition.accepts(order))))
        };
        if left == right && self.function().def(left) != Def::Undefined {
            return known(self, std::cmp::Ordering::Equal);
        }
        let number = self.as_number(right)?;
        if let Some(left) = self.as_number(left) {
            // Sign extension keeps the unsigned order too.
            let order = if condition.is_signed() {
                left.cmp(&number)
            } else {
                (left as u64).cmp(&(number as u64))
            };
            return known(self, order);
        }
        if !condition.is_equality() || ty.is_pointer() {
            return None;
        }
        match self.producer(left)? {
            (Op::ZExt, &[flag]) if self.ty(flag) == Type::I1 && matches!(number, 0 | 1) => {
                if (condition == IntCondition::Ne) == (number == 0) {
                    Some(flag)
                } else {
                    self.inverse(flag)
                }
            }
            (Op::Xor, &[a, b]) if number == 0 => Some(self.compare(condition, a, b)),
            // A byte or a half that is already sign-extended need not be zero-extended to compare.
            (Op::And, &[inner, bits]) => {
                let low = self.facts(inner).signed_bits();
                let fits = self.as_number(bits)? as u64 == mask(low)
                    && number as u64 <= mask(low)
                    && low < ty.bits();
                fits.then(|| {
                    self.compare_with(condition, inner, number << (64 - low) >> (64 - low))
                })
            }
            _ => None,
        }
    }
}

/// The value of `op` on two constants, up to the type's width.
pub(crate) fn fold(op: Op, ty: Type, left: i64, right: i64) -> Option<i64> {
    let bits = ty.bits();
    let unsigned = |number: i64| number as u64 & mask(bits);
    let count = || u32::try_from(unsigned(right)).ok().filter(|&count| count < bits);
    Some(match op {
        Op::Add => left.wrapping_add(right),
        Op::Sub => left.wrapping_sub(right),
        Op::Mul => left.wrapping_mul(right),
        Op::SMulHigh => ((i128::from(left) * i128::from(right)) >> bits) as i64,
        Op::UMulHigh => ((u128::from(unsigned(left)) * u128::from(unsigned(right))) >> bits) as i64,
        Op::And => left & right,
        Op::Or => left | right,
        Op::Xor => left ^ right,
        Op::Shl => left << count()?,
        Op::LShr => (unsigned(left) >> count()?) as i64,
        Op::AShr => left >> count()?,
        _ => return None,
    })
}
