//! What is known at a point from the branches that every path to it has taken.
//!
//! A *guard* is a conditional edge that is the only way into its block. Only the nearest few above
//! a point are looked at, so each question takes constant time.

use std::cmp::Ordering::{Equal, Greater, Less};

use smallvec::SmallVec;
use tombolo_ir::analysis::Dominators;
use tombolo_ir::{Block, Def, Function, Hints, IntCondition, Op, Type, Value};

use super::graph::{EdgeId, Inflow};
use super::program::{Program, applied, is_simple};
use super::range::{Range, unanimous};
use crate::facts::mask;

const MOST_GUARDS: usize = 12;
/// How many instructions deep a range is worked out.
const DEEPEST: u32 = 3;

/// What is compared: a value, or a number that the function may not have as one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Term {
    Value(Value),
    Number(i64),
}

impl Term {
    pub(super) fn of(function: &Function, value: Value) -> Self {
        function.as_number(value).map_or(Self::Value(value), Self::Number)
    }
}

pub(super) struct Guards<'a> {
    program: &'a Program<'a>,
    inflow: &'a Inflow,
    /// For each block, the nearest guard of it or of a block that dominates it.
    nearest: Vec<Option<EdgeId>>,
}

impl<'a> Guards<'a> {
    pub(super) fn new(
        function: &Function,
        program: &'a Program<'a>,
        inflow: &'a Inflow,
        dominators: &Dominators,
    ) -> Self {
        let mut nearest = vec![None; function.blocks().len()];
        for block in function.blocks() {
            nearest[block.index()] = match *inflow.to(block) {
                [only] if function.edges(only.from).len() > 1 => Some(only),
                _ => dominators.parent(block).and_then(|parent| nearest[parent.index()]),
            };
        }
        Self { program, inflow, nearest }
    }

    pub(super) fn in_block<'f>(&'f self, function: &'f Function, block: Block) -> Knowledge<'f> {
        self.gather(function, self.nearest[block.index()])
    }

    pub(super) fn on_edge<'f>(&'f self, function: &'f Function, edge: EdgeId) -> Knowledge<'f> {
        self.gather(function, Some(edge))
    }

    fn gather<'f>(&'f self, function: &'f Function, first: Option<EdgeId>) -> Knowledge<'f> {
        let mut knowledge = Knowledge { guards: self, function, holding: SmallVec::new() };
        for edge in
            std::iter::successors(first, |edge| self.nearest[edge.from.index()]).take(MOST_GUARDS)
        {
            let terminator = function.terminator(edge.from);
            match (function.op(terminator), edge.of(function).case()) {
                (Op::Branch, _) => {
                    knowledge.add_flag(function.args(terminator)[0], edge.index() == 0, DEEPEST)
                }
                (Op::Switch, Some(case)) => {
                    knowledge.holding.push((
                        IntCondition::Eq,
                        function.args(terminator)[0],
                        Term::of(function, case),
                    ));
                }
                _ => {}
            }
        }
        knowledge
    }
}

/// The comparisons that hold at some point.
pub(super) struct Knowledge<'a> {
    guards: &'a Guards<'a>,
    function: &'a Function,
    holding: SmallVec<[(IntCondition, Value, Term); 2 * MOST_GUARDS]>,
}

impl Knowledge<'_> {
    fn add_flag(&mut self, flag: Value, truth: bool, depth: u32) {
        let function = self.function;
        let Some(inst) =
            function.producer(flag).filter(|&it| matches!(function.op(it), Op::ICmp(_)))
        else {
            self.holding.push((IntCondition::Eq, flag, Term::Number(-i64::from(truth))));
            let both = if truth { Op::And } else { Op::Or };
            let logic = function.producer(flag).filter(|&it| function.op(it) == both && depth > 1);
            logic
                .iter()
                .flat_map(|&it| function.args(it))
                .for_each(|&it| self.add_flag(it, truth, depth - 1));
            return;
        };
        if let (Op::ICmp(test), &[left, right]) = (function.op(inst), function.args(inst)) {
            self.holding.push((
                if truth { test } else { test.inverse() },
                left,
                Term::of(function, right),
            ));
        }
    }

    /// What is known of `value`, as tests with it on the left.
    fn tests_of(&self, value: Value) -> impl Iterator<Item = (IntCondition, Term)> {
        // What is unspecified may differ at each use.
        let holding =
            if self.function.def(value) == Def::Undefined { &[] } else { &self.holding[..] };
        holding.iter().filter_map(move |&(test, left, right)| match () {
            () if left == value => Some((test, right)),
            () => (right == Term::Value(value))
                .then(|| (test.swapped(), Term::of(self.function, left))),
        })
    }

    /// Whether a flag is set, if that is known.
    pub(super) fn truth(&self, flag: Value) -> Option<bool> {
        let function = self.function;
        match function.producer(flag).map(|inst| (function.op(inst), function.args(inst))) {
            Some((Op::ICmp(test), &[left, right])) => self.decide(
                test,
                function.ty(left),
                Term::of(function, left),
                Term::of(function, right),
            ),
            _ => self.number(flag).map(|number| number != 0),
        }
    }

    /// The number that a value must be.
    pub(super) fn number(&self, value: Value) -> Option<i64> {
        self.range(value)?.as_number()
    }

    pub(super) fn range(&self, value: Value) -> Option<Range> {
        let ty = self.function.ty(value);
        is_simple(ty).then(|| self.range_of(Term::of(self.function, value), ty, DEEPEST))
    }

    /// The outcome of a comparison of two terms of type `ty`, if it is known.
    pub(super) fn decide(
        &self,
        test: IntCondition,
        ty: Type,
        left: Term,
        right: Term,
    ) -> Option<bool> {
        if !is_simple(ty) {
            return None;
        }
        let (a, b) = (self.range_of(left, ty, DEEPEST), self.range_of(right, ty, DEEPEST));
        let by_relation = |value| {
            self.tests_of(value).filter(|it| it.1 == right).find_map(|(known, _)| {
                // A number that is not negative is below another in both orders, or in neither.
                let lesser = if known.accepts(Less) { a } else { b };
                let orders_agree = known.is_equality()
                    || test.is_equality()
                    || known.is_signed() == test.is_signed()
                    || known.is_signed() && lesser.is_not_negative();
                let orders =
                    [Less, Equal, Greater].into_iter().filter(|&order| known.accepts(order));
                unanimous(orders.map(|order| test.accepts(order))).filter(|_| orders_agree)
            })
        };
        a.decide(test, &b)
            .or_else(|| if let Term::Value(value) = left { by_relation(value) } else { None })
    }

    fn range_of(&self, term: Term, ty: Type, depth: u32) -> Range {
        let bits = self.guards.program.bits(ty);
        match term {
            Term::Number(number) => Range::of_number(bits, number),
            Term::Value(_) if depth == 0 => Range::full(bits),
            Term::Value(value) => {
                let own = self.own_range(value, bits, depth - 1).unwrap_or(Range::full(bits));
                let narrow = |range: Range, (test, other)| {
                    range.passing(test, &self.range_of(other, ty, (depth - 1).min(1)))
                };
                self.tests_of(value).fold(own, narrow)
            }
        }
    }

    /// The range that follows from how a value is made.
    fn own_range(&self, value: Value, bits: u32, depth: u32) -> Option<Range> {
        let (function, full) = (self.function, Range::full(bits));
        let inst = match function.def(value) {
            Def::Param(block) => {
                return Some(full.within(true, self.counter_bounds(value, block)?));
            }
            _ => function.producer(value)?,
        };
        let (op, args) = (function.op(inst), function.args(inst));
        let operand = || {
            let ty = Some(function.ty(args[0])).filter(|&ty| is_simple(ty))?;
            Some(self.range_of(Term::of(function, args[0]), ty, depth))
        };
        let number = || function.as_number(args[1]);
        let unsigned = || Some(i128::from(number()? as u64 & mask(bits)));
        Some(match op {
            Op::ZExt => full.within(false, operand()?.bounds(false)),
            Op::SExt => full.within(true, operand()?.bounds(true)),
            Op::And => full.within(false, (0, unsigned()?)),
            Op::URem => full.within(false, (0, unsigned()? - 1)),
            Op::LShr => full
                .within(false, (0, mask(bits.checked_sub(unsigned()?.try_into().ok()?)?).into())),
            Op::Add => number().and_then(|number| Some(operand()?.plus(number)))?,
            _ => return None,
        })
    }

    /// The bounds of a parameter that starts at a number and only grows, with no signed wrap.
    fn counter_bounds(&self, param: Value, block: Block) -> Option<(i128, i128)> {
        let (function, edges) = (self.function, self.guards.inflow.to(block));
        let index = function.params(block).iter().take(32).position(|&it| it == param)?;
        let mut least = None;
        for arg in
            Some(edges).filter(|it| it.len() <= 4)?.iter().map(|it| it.of(function).args()[index])
        {
            match applied(function, Op::Add, arg) {
                Some((base, 0..)) if base == param => {
                    function
                        .hints(function.producer(arg)?)
                        .contains(Hints::NO_SIGNED_WRAP)
                        .then_some(())?;
                }
                _ if !function.ty(arg).is_int() => return None,
                _ => {
                    least = function
                        .as_number(arg)
                        .map(|start| start.min(least.unwrap_or(start)))
                        .map(Some)?
                }
            }
        }
        Some((least?.into(), i128::MAX))
    }
}
