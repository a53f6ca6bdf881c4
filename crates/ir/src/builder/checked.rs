//! Arithmetic that traps where it would wrap or be undefined.

use super::{Builder, Operand};
use crate::{IntCondition, Op, Value};

macro_rules! checked {
    ($($name:ident $op:ident $what:literal;)*) => {$(
        #[doc = concat!("The ", $what, ", or a trap with `code` if that does not fit.")]
        pub fn $name(&mut self, a: impl Into<Operand>, b: impl Into<Operand>, code: u16) -> Value {
            let [result, overflows] = self.results(Op::$op, (a, b), &[]);
            self.trap_if(overflows, code);
            result
        }
    )*};
}

/// Checked arithmetic.
impl Builder<'_> {
    checked! {
        sadd_checked SAddOverflow "signed sum";
        uadd_checked UAddOverflow "unsigned sum";
        ssub_checked SSubOverflow "signed difference";
        usub_checked USubOverflow "unsigned difference";
        smul_checked SMulOverflow "signed product";
        umul_checked UMulOverflow "unsigned product";
    }

    /// The signed quotient, or a trap with `code` if `b` is zero or the quotient does not fit.
    pub fn sdiv_checked(
        &mut self,
        a: impl Into<Operand>,
        b: impl Into<Operand>,
        code: u16,
    ) -> Value {
        let [a, b] = self.with_divisor(a.into(), b.into(), code);
        let [_, is_least] = self.ssub_overflow(0, a);
        let negates = self.icmp(IntCondition::Eq, b, -1);
        let overflows = self.and(negates, is_least);
        self.trap_if(overflows, code);
        self.sdiv(a, b)
    }

    /// The unsigned quotient, or a trap with `code` if `b` is zero.
    pub fn udiv_checked(
        &mut self,
        a: impl Into<Operand>,
        b: impl Into<Operand>,
        code: u16,
    ) -> Value {
        let [a, b] = self.with_divisor(a.into(), b.into(), code);
        self.udiv(a, b)
    }

    /// The signed remainder, or a trap with `code` if `b` is zero. With -1 it is always zero.
    pub fn srem_checked(
        &mut self,
        a: impl Into<Operand>,
        b: impl Into<Operand>,
        code: u16,
    ) -> Value {
        let [a, b] = self.with_divisor(a.into(), b.into(), code);
        let negates = self.icmp(IntCondition::Eq, b, -1);
        let a = self.select(negates, 0, a);
        self.srem(a, b)
    }

    /// The unsigned remainder, or a trap with `code` if `b` is zero.
    pub fn urem_checked(
        &mut self,
        a: impl Into<Operand>,
        b: impl Into<Operand>,
        code: u16,
    ) -> Value {
        let [a, b] = self.with_divisor(a.into(), b.into(), code);
        self.urem(a, b)
    }

    /// Traps with `code` unless `index` is less than `length`, both taken as unsigned.
    pub fn check_index(
        &mut self,
        index: impl Into<Operand>,
        length: impl Into<Operand>,
        code: u16,
    ) {
        let is_outside = self.icmp(IntCondition::Uge, index, length);
        self.trap_if(is_outside, code);
    }

    fn with_divisor(&mut self, a: Operand, b: Operand, code: u16) -> [Value; 2] {
        let [a, b] = self.alike([a, b]);
        let is_zero = self.icmp(IntCondition::Eq, b, 0);
        self.trap_if(is_zero, code);
        [a, b]
    }
}
