//! Checks the operations on vectors.

use super::Fault;
use super::error::require;
use super::types::{Rules, int, suitable};
use crate::{Def, Op, Results, Type, Value};

type Result<T = ()> = std::result::Result<T, Fault>;

impl Rules<'_> {
    /// As [`Self::instruction`], in a function that has vectors.
    pub(super) fn maybe_lanewise(&self, op: Op, args: &[Value], results: Results) -> Result {
        // One flag may choose between whole vectors.
        let has_one_flag =
            op == Op::Select && args.first().is_some_and(|&it| self.ty(it) == Type::I1);
        let mut types = args.iter().copied().chain(results.clone()).map(|it| self.ty(it));
        let vector = types.clone().find(|ty| ty.is_vector());
        let Some(vector) = vector.filter(|_| op.is_lanewise() && !has_one_flag) else {
            return self.instruction(op, args, results);
        };
        if let Some(found) = types.find(|ty| ty.with_lane(vector) != vector) {
            return Err(Fault::Unsuitable { found, expected: "vectors with equally many lanes" });
        }
        Rules { by_lane: true, ..*self }.instruction(op, args, results)
    }

    /// Checks an operation that makes a vector or takes one apart.
    #[inline(never)]
    pub(super) fn on_lanes(&self, op: Op, args: &[Value], results: Results) -> Result {
        // Legalisation makes words of every integer that is outside a vector.
        self.on_lanes_as(false, op, args, results.clone()).or_else(|fault| match self.legalized {
            true => self.on_lanes_as(true, op, args, results).map_err(|_| fault),
            false => Err(fault),
        })
    }

    fn on_lanes_as(&self, are_words: bool, op: Op, args: &[Value], results: Results) -> Result {
        let arg = |index| self.operand(args, index);
        let vector = |ty: Type| suitable(ty.is_vector(), ty, "a vector");
        let lane = |ty: Type| match are_words && ty.lane().is_int() {
            true => vec![self.word; ty.lane().bits().div_ceil(self.word.bits()) as usize],
            false => vec![self.canonical(ty.lane())],
        };
        let has =
            |takes: &[Type], gives: &[Type]| self.exactly(args, results.clone(), takes, gives);
        let is = |takes: &[Type], gives: Type| has(takes, &[gives]);
        match op {
            Op::Vector | Op::Splat => {
                let ty = vector(self.result(&results)?)?;
                is(&lane(ty).repeat(if op == Op::Splat { 1 } else { ty.lanes() as usize }), ty)
            }
            Op::ExtractLane => has(&[vector(arg(0)?)?, int(arg(1)?)?], &lane(arg(0)?)),
            Op::InsertLane => {
                let (ty, lane) = (vector(arg(0)?)?, lane(arg(0)?));
                is(&[&[ty], &lane[..], &[int(arg(1 + lane.len())?)?]].concat(), ty)
            }
            Op::Shuffle => {
                let (ty, mask) = (vector(arg(0)?)?, vector(arg(2)?)?);
                is(&[ty, ty, mask.with_lane(Type::I32)], mask.with_lane(ty))?;
                let is_in_range = |&lane: &Value| {
                    let range = 0..2 * i64::from(ty.lanes());
                    self.function.as_number(lane).is_none_or(|index| range.contains(&index))
                };
                let is_mask = match self.function.def(args[2]) {
                    Def::Vector(id) => self.function.vector(id).iter().all(is_in_range),
                    def => def == Def::Undefined,
                };
                require(is_mask, "the mask is a constant, and names lanes of the two vectors")
            }
            Op::Reduce(kind) => {
                let ty = vector(arg(0)?)?;
                let suits = if kind.is_float() { ty.lane().is_float() } else { ty.lane().is_int() };
                suitable(suits, ty, "lanes that the operation works on")?;
                let start = if args.len() > 1 { lane(ty) } else { Vec::new() };
                has(&[&[ty], &start[..]].concat(), &lane(ty))
            }
            _ => unreachable!("{op:?} does not move lanes"),
        }
    }

    /// Checks the lanes of a constant vector.
    pub(super) fn constant_lanes(&self, ty: Type, lanes: &[Value]) -> Result {
        let suits = |&lane: &Value| {
            lane.index() < self.function.value_count()
                && self.function.ty(lane) == ty.lane()
                && matches!(self.function.def(lane), Def::Number(_) | Def::Wide(_) | Def::Undefined)
        };
        require(
            ty.is_vector() && lanes.len() == ty.lanes() as usize && lanes.iter().all(suits),
            "a constant vector has a number of its lanes' type, or `undefined`, for each lane",
        )
    }
}
