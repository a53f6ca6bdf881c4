//! Chooses the calls to inline.
//!
//! A call is inlined if what is left of the callee, given the constant arguments, costs little more
//! than the call: more in a loop, and nothing where it seldom runs or size matters. It is also
//! inlined if the module is smaller once all calls have been and the callee is gone.

use tombolo_ir::{CallAttributes, Function, FunctionAttributes, Inst, Symbol};

use super::cost::{self, Arguments, Rehearsal};
use super::fold::constant;
use super::graph::Inflow;
use super::program::{Program, all_insts, calls_setjmp, is_small};
use super::summary::Summary;
use crate::Flow;

/// How much more than its call a callee may cost: usually, and in a loop.
const ALLOWANCE: u32 = 24;
const ALLOWANCE_IN_LOOPS: u32 = 70;
/// A block that runs less often than this for each run of its function is cold.
const COLD: f32 = 0.02;
/// What a function costs beyond its body.
const OVERHEAD: u32 = 4;
/// A caller grows to this cost and no further, to keep register allocation good and quick.
const LARGEST_CALLER: u32 = 12_000;
/// A callee is simplified again in its caller. So that a chain of calls takes linear time, one that
/// is inlined to be rid of it costs at most this, plus so many times its caller.
const LARGEST_ABSORBED: (u32, u32) = (200, 12);
/// How many bytes a callee may add to a frame that is smaller than its own.
const LARGEST_FRAME: u64 = 512;
/// A callee with a greater cost is not worth rehearsing.
const LARGEST_REHEARSED: u32 = 600;

/// Which calls may be chosen.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Round {
    /// Those that the survey has counted.
    First,
    /// Those that inlining has brought or shown.
    Later,
}

pub(super) fn choose(
    function: &Function,
    program: &Program<'_>,
    round: Round,
) -> Vec<(Inst, Symbol)> {
    let candidate = |inst| {
        let (symbol, summary) = program.callee(function, inst).filter(|it| it.1.can_inline)?;
        let callee = program.bodies[symbol.index()].as_ref()?;
        let is_alike = callee.target_attributes().eq(function.target_attributes())
            && callee.stack_limit().is_none_or(|limit| function.stack_limit() == Some(limit));
        is_alike.then_some(Site { inst, callee, summary })
    };
    let mut sites: Vec<Site<'_>> = all_insts(function).filter_map(candidate).collect();
    if sites.is_empty() {
        return Vec::new();
    }
    let (flow, only_if_told) = (Flow::new(function), calls_setjmp(function));
    let own_frame: u64 = function.slots().map(|(_, slot)| u64::from(slot.size)).sum();
    let mut size = cost::of_function(program, function);
    let absorbs = match round {
        Round::First => LARGEST_ABSORBED.0.saturating_add(LARGEST_ABSORBED.1.saturating_mul(size)),
        Round::Later => 0,
    };
    // If the caller fills up, it does so with the smallest.
    sites.sort_by_key(|site| site.summary.cost);
    sites.retain(|site| {
        let frame = site.summary.slots.iter().map(|&slot| u64::from(site.callee.slot(slot).size));
        let is_chosen = site.callee.attributes().contains(FunctionAttributes::ALWAYS_INLINE)
            || !only_if_told
                && frame.sum::<u64>() <= LARGEST_FRAME.max(own_frame)
                && (size + site.summary.cost <= LARGEST_CALLER || site.summary.cost <= cost::CALL)
                && (site.summary.cost < absorbs && site.shrinks_module(function, program)
                    || site.is_cheap(function, program, &flow));
        size = size.saturating_add(if is_chosen { site.summary.cost } else { 0 });
        is_chosen
    });
    sites.into_iter().map(|site| (site.inst, site.callee.symbol())).collect()
}

struct Site<'a> {
    inst: Inst,
    callee: &'a Function,
    summary: &'a Summary,
}

impl Site<'_> {
    fn shrinks_module(&self, function: &Function, program: &Program<'_>) -> bool {
        let growth = self.summary.cost.saturating_sub(cost::of_inst(program, function, self.inst));
        let calls = program.survey.only_calls(self.callee.symbol());
        calls.is_some_and(|calls| calls.saturating_mul(growth) <= self.summary.cost + OVERHEAD)
    }

    fn is_cheap(&self, function: &Function, program: &Program<'_>, flow: &Flow) -> bool {
        let block = function.block_of(self.inst);
        let is_cold = flow.frequency(block) < COLD
            || self.callee.signature().attributes().contains(CallAttributes::COLD);
        let allowance = match flow.loops().innermost(block) {
            _ if is_cold || is_small(function) => 0,
            Some(_) if flow.frequency(block) >= 1.0 => ALLOWANCE_IN_LOOPS,
            _ => ALLOWANCE,
        };
        let limit = cost::of_inst(program, function, self.inst) + allowance;
        self.summary.cost <= limit || self.folds_to(function, program, limit)
    }

    /// Whether the constant arguments bring the callee's cost down to `limit`.
    fn folds_to(&self, function: &Function, program: &Program<'_>, limit: u32) -> bool {
        let args: Arguments =
            function.args(self.inst)[1..].iter().map(|&arg| constant(function, arg)).collect();
        if self.summary.cost > LARGEST_REHEARSED || args.iter().all(Option::is_none) {
            return false;
        }
        let (mut rehearsal, inflow) =
            (Rehearsal::new(program, self.callee), Inflow::new(self.callee));
        rehearsal.arrive(self.callee.entry(), args);
        let mut cost = 0;
        self.callee.blocks().all(|block| {
            if inflow.is_header(block) {
                rehearsal.forget_args(block);
            }
            cost += rehearsal.run(block);
            cost <= limit
        })
    }
}
