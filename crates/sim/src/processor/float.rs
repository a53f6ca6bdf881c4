//! IEEE arithmetic as the SuperH FPU does it.
//!
//! The FPU differs from most in its NaNs: the top bit of the fraction marks a *signalling* one, and
//! every NaN result is the same quiet one. `rustc_apfloat` therefore never sees a NaN operand.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{Double, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};

/// The rounding mode of one instruction, and the exceptions that it has raised.
pub(super) struct Arithmetic {
    pub(super) round: Round,
    /// Whether denormal operands and results count as zero.
    pub(super) flush: bool,
    pub(super) raised: Status,
}

impl Arithmetic {
    /// Applies `operation`, unless an operand is a NaN.
    pub(super) fn apply<F: Float, const COUNT: usize>(
        &mut self,
        operands: [F; COUNT],
        operation: impl Fn([F; COUNT], Round) -> StatusAnd<F>,
    ) -> F {
        match self.numbers(operands) {
            Some(numbers) => self.rounded(|round| operation(numbers, round)),
            None => quiet_nan(),
        }
    }

    pub(super) fn convert<F: FloatConvert<To>, To: Float>(&mut self, operand: F) -> To {
        match self.numbers([operand]) {
            Some([number]) => self.rounded(|round| number.convert_r(round, &mut false)),
            None => quiet_nan(),
        }
    }

    pub(super) fn compare<F: Float>(&mut self, left: F, right: F) -> Option<Ordering> {
        self.numbers([left, right]).and_then(|[left, right]| left.partial_cmp(&right))
    }

    pub(super) fn float<F: Float>(&mut self, integer: i32) -> F {
        self.rounded(|round| F::from_i128_r(integer.into(), round))
    }

    /// Saturates, and gives the most negative integer for a NaN. It is never reported as inexact.
    pub(super) fn truncate<F: Float>(&mut self, operand: F) -> i32 {
        let result = operand.to_i128_r(32, Round::TowardZero, &mut false);
        self.raised |= result.status & Status::INVALID_OP;
        if operand.is_nan() { i32::MIN } else { result.value as i32 }
    }

    fn numbers<F: Float, const COUNT: usize>(
        &mut self,
        operands: [F; COUNT],
    ) -> Option<[F; COUNT]> {
        if operands.iter().any(|operand| operand.is_nan() && !operand.is_signaling()) {
            self.raised |= Status::INVALID_OP;
        }
        let any_nan = operands.iter().any(|operand| operand.is_nan());
        (!any_nan).then(|| operands.map(|operand| self.flushed(operand)))
    }

    fn rounded<F: Float>(&mut self, operation: impl Fn(Round) -> StatusAnd<F>) -> F {
        let result = operation(self.round);
        self.raised |= result.status;
        // `rustc_apfloat` reports an overflow only when the result is infinite.
        if result.value.is_largest() {
            self.raised |= operation(Round::NearestTiesToEven).status & Status::OVERFLOW;
        }
        if self.flush && result.value.is_denormal() {
            self.raised |= Status::UNDERFLOW | Status::INEXACT;
        }
        if result.value.is_nan() { quiet_nan() } else { self.flushed(result.value) }
    }

    fn flushed<F: Float>(&self, value: F) -> F {
        if self.flush && value.is_denormal() { F::ZERO.copy_sign(value) } else { value }
    }
}

fn quiet_nan<F: Float>() -> F {
    F::from_bits(F::INFINITY.to_bits() | ((1 << (F::PRECISION - 2)) - 1))
}

/// A format that the host has too, for the operations that `rustc_apfloat` lacks.
pub(super) trait Native: Float {
    fn to_host(self) -> f64;
    fn from_host(value: f64) -> Self;
}

impl Native for Single {
    fn to_host(self) -> f64 {
        f32::from_bits(self.to_bits() as u32).into()
    }

    fn from_host(value: f64) -> Self {
        Self::from_bits((value as f32).to_bits().into())
    }
}

impl Native for Double {
    fn to_host(self) -> f64 {
        f64::from_bits(self.to_bits() as u64)
    }

    fn from_host(value: f64) -> Self {
        Self::from_bits(value.to_bits().into())
    }
}

/// The host gives the nearest root. The sign of `root * root - square` tells on which side it is.
pub(super) fn square_root<F: Native>(square: F, round: Round) -> StatusAnd<F> {
    let root = F::from_host(square.to_host().sqrt());
    if root.is_nan() {
        return Status::INVALID_OP.and(root);
    }
    let excess = root.mul_add(root, -square);
    if root.is_infinite() || excess.value.is_zero() && excess.status == Status::OK {
        return Status::OK.and(root);
    }
    let too_large = round == Round::TowardZero && !excess.value.is_negative();
    Status::INEXACT.and(if too_large { root.next_down().value } else { root })
}
