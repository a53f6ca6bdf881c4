//! Ends a counting loop on equality, from which the back end can tell how many trips are left.
//!
//! ```text
//! branch 0 < n, loop(0), exit                   branch 0 < n, loop(0), exit
//! loop(i): …                              =>    loop(i): …
//!     branch i + 1 < n, loop(i + 1), exit           branch i + 1 != n, loop(i + 1), exit
//! ```
//!
//! A counter that starts short of its bound and moves by one cannot pass it. Linear.

use std::cmp::Ordering::{Equal, Less};

use tombolo_ir::analysis::Loop;
use tombolo_ir::{Block, Function, Hints, IntCondition, Op, Type, Value};

use super::graph::emit_before_end;
use super::guards::{Guards, Term};
use super::nest::Nest;
use super::program::{Program, applied};

/// The loop goes on until `next` is `bound + beyond`.
struct Exit {
    before: Block,
    latch: Block,
    test: IntCondition,
    next: Value,
    bound: Value,
    beyond: i64,
}

pub(super) fn sharpen_exits(function: &mut Function, program: &Program<'_>) -> bool {
    let Some(nest) = Nest::new(function) else { return false };
    let guards = Guards::new(function, program, &nest.inflow, &nest.dominators);
    let exits: Vec<Exit> =
        nest.loops.iter().filter_map(|id| find(function, &nest, &guards, id)).collect();
    for &Exit { before, latch, test, next, bound, beyond } in &exits {
        let ty = function.ty(next);
        let end = match (function.as_number(bound), function.number(ty, beyond)) {
            (Some(number), _) => function.number(ty, number.wrapping_add(beyond)),
            _ if beyond == 0 => bound,
            (None, beyond) => emit_before_end(function, before, Op::Add, &[bound, beyond], ty),
        };
        let flag = emit_before_end(function, latch, Op::ICmp(test), &[next, end], Type::I1);
        function.set_args(function.terminator(latch), &[flag]);
    }
    !exits.is_empty()
}

fn find(function: &Function, nest: &Nest, guards: &Guards<'_>, id: Loop) -> Option<Exit> {
    let (entries, latches) = nest.edges(id);
    let (&[entry], &[latch]) = (&entries[..], &latches[..]) else { return None };
    let branch =
        Some(function.terminator(latch.from)).filter(|&it| function.op(it) == Op::Branch)?;
    let compare = function.producer(function.args(branch)[0])?;
    let (Op::ICmp(test), &[left, right]) = (function.op(compare), function.args(compare)) else {
        return None;
    };
    let is_invariant =
        |value| function.home(value).is_none_or(|home| !nest.loops.contains(id, home));
    let (test, next, bound) =
        if is_invariant(right) { (test, left, right) } else { (test.swapped(), right, left) };
    let stays = if latch.index() == 0 { test } else { test.inverse() };

    let (counter, step) = applied(function, Op::Add, next)?;
    let index =
        function.params(nest.loops.header(id)).iter().position(|&param| param == counter)?;
    let heads_for_bound = !stays.is_equality() && step == if stays.accepts(Less) { 1 } else { -1 };
    // Past the greatest number, `<=` would go on for ever.
    let cannot_wrap = !stays.accepts(Equal)
        || stays.is_signed()
            && function.hints(function.producer(next)?).contains(Hints::NO_SIGNED_WRAP);
    if !is_invariant(bound)
        || !heads_for_bound
        || !cannot_wrap
        || latch.of(function).args()[index] != next
        || !nest.leaves(function, id, latch.from)
    {
        return None;
    }
    let [start, limit] = [entry.of(function).args()[index], bound].map(|it| Term::of(function, it));
    let knowledge = guards.on_edge(function, entry);
    knowledge.decide(stays, function.ty(next), start, limit)?.then_some(Exit {
        before: entry.from,
        latch: latch.from,
        test: if latch.index() == 0 { IntCondition::Ne } else { IntCondition::Eq },
        next,
        bound,
        beyond: if stays.accepts(Equal) { step } else { 0 },
    })
}
