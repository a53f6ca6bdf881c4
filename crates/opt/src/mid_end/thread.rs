//! Jump threading: an edge that settles its target's branch goes to a copy that has no branch.
//!
//! ```text
//! a:  jump join(0)                     a:  jump no
//! b:  jump join(x)               =>    b:  jump join(x)
//! join(v): branch v != 0, yes, no      join(v): branch v != 0, yes, no
//! ```
//!
//! Only short blocks are copied, and never a loop's header, which would give the loop a second
//! entry. Linear.

use smallvec::SmallVec;
use tombolo_ir::analysis::{Cfg, Dominators};
use tombolo_ir::{Block, Def, Function, Op, Type, Value};

use super::copies::{Copies, can_copy};
use super::cost::{self, Arguments, Rehearsal};
use super::fold::{constant, taken_edge};
use super::graph::{EdgeId, Inflow, keep_only_edge};
use super::guards::{Guards, Term};
use super::program::{Program, is_small};

/// What may be copied beside the comparison, for speed and for size.
const LARGEST_COPY: (u32, u32) = (6, 0);
const MOST_INSTS: usize = 16;
/// Bounds the edges into a block times those out of it, which is what its copies would have.
const MOST_PATHS: usize = 1 << 16;

/// A copy of `block` for some edges into it, and the one way out that they lead to, if they do.
struct Thread {
    block: Block,
    edges: SmallVec<[EdgeId; 2]>,
    way_out: Option<usize>,
}

pub(super) fn thread_jumps(function: &mut Function, program: &Program<'_>) -> bool {
    let threads = find_threads(function, program);
    let blocks: Vec<Block> = threads.iter().map(|_| function.add_block()).collect();
    // Edges are led aside first, so that a copy's edges are too.
    for (thread, &copy) in threads.iter().zip(&blocks) {
        thread.edges.iter().for_each(|edge| edge.of_mut(function).target = copy);
    }
    let mut copies = Copies::default();
    for (thread, &copy) in threads.iter().zip(&blocks) {
        copies.fill(function, thread.block, copy);
        thread.way_out.into_iter().for_each(|index| keep_only_edge(function, copy, index));
    }
    if !threads.is_empty() {
        copies.finish(function);
    }
    !threads.is_empty()
}

fn find_threads(function: &Function, program: &Program<'_>) -> Vec<Thread> {
    let inflow = Inflow::new(function);
    let limit = if is_small(function) { LARGEST_COPY.1 } else { LARGEST_COPY.0 };
    let (mut guards, mut threads) = (None, Vec::<Thread>::new());
    for block in function.blocks().filter(|&it| inflow.to(it).len() > 1 && !inflow.is_header(it)) {
        let terminator = function.terminator(block);
        let is_choice = matches!(function.op(terminator), Op::Branch | Op::Switch);
        if !is_choice
            || inflow.to(block).len() * function.edges(block).len() > MOST_PATHS
            || function.insts(block).len() > MOST_INSTS
            || !can_copy(function, block)
        {
            continue;
        }
        let is_compared = function
            .producer(function.args(terminator)[0])
            .is_some_and(|it| function.block_of(it) == block);
        let cost =
            cost::of_block(program, function, block) - cost::of_inst(program, function, terminator);
        let cost = cost.saturating_sub(is_compared.into());
        if cost > limit {
            continue;
        }
        let guards = guards.get_or_insert_with(|| {
            Guards::new(function, program, &inflow, &Dominators::new(&Cfg::of(function)))
        });
        let (first, mut rehearsal) = (threads.len(), Rehearsal::new(program, function));
        for &edge in inflow.to(block) {
            let way_out = way_out(function, guards, &mut rehearsal, edge);
            let like = threads[first..]
                .iter_mut()
                .take(64)
                .find(|it| it.way_out == way_out && way_out.is_some());
            match like {
                Some(thread) => thread.edges.push(edge),
                None if way_out.is_some() || cost == 0 && passes_comparison(function, edge) => {
                    threads.push(Thread { block, edges: SmallVec::from_slice(&[edge]), way_out });
                }
                None => {}
            }
        }
    }
    threads
}

/// What `value`, as the edge's target sees it, is before the edge, unless the target computes it.
fn before(function: &Function, edge: EdgeId, value: Value) -> Option<Value> {
    let edge = edge.of(function);
    match function.params(edge.target).iter().position(|&param| param == value) {
        Some(index) => Some(edge.args()[index]),
        None => (function.home(value) != Some(edge.target)).then_some(value),
    }
}

/// The edge by which the target of `edge` is then left.
fn way_out(
    function: &Function,
    guards: &Guards<'_>,
    rehearsal: &mut Rehearsal<'_>,
    edge: EdgeId,
) -> Option<usize> {
    let block = edge.of(function).target;
    let args: Arguments =
        edge.of(function).args().iter().map(|&arg| constant(function, arg)).collect();
    rehearsal.run_body(block, &args);
    let known = |value| rehearsal.known(value);
    taken_edge(function, block, known).or_else(|| {
        let (knowledge, chosen) =
            (guards.on_edge(function, edge), function.args(function.terminator(block))[0]);
        let term = |value| match known(value) {
            Some(Def::Number(number)) => Some(Term::Number(number)),
            _ => before(function, edge, value).map(|value| Term::of(function, value)),
        };
        let number = match (before(function, edge, chosen), function.producer(chosen)) {
            (Some(flag), _) if function.ty(flag) == Type::I1 => -i64::from(knowledge.truth(flag)?),
            (Some(value), _) => knowledge.number(value)?,
            (None, test) => {
                let (Op::ICmp(test), &[left, right]) = (function.op(test?), function.args(test?))
                else {
                    return None;
                };
                -i64::from(knowledge.decide(test, function.ty(left), term(left)?, term(right)?)?)
            }
        };
        taken_edge(function, block, |_| Some(Def::Number(number)))
    })
}

/// Whether the edge's target only branches on a comparison that was made just before the edge.
fn passes_comparison(function: &Function, edge: EdgeId) -> bool {
    let branch = function.terminator(edge.of(function).target);
    let made_by =
        |value| function.producer(value).map(|inst| (function.op(inst), function.args(inst)));
    let flag = function.args(branch)[0];
    let tested = match made_by(flag) {
        Some((Op::ICmp(_), &[left, right])) if function.def(right).is_constant() => left,
        _ => flag,
    };
    let Some(arg) = before(function, edge, tested).filter(|&arg| arg != tested) else {
        return false;
    };
    let flag = if let Some((Op::ZExt, &[flag])) = made_by(arg) { flag } else { arg };
    function.op(branch) == Op::Branch
        && function.edges(edge.from).len() == 1
        && matches!(made_by(flag), Some((Op::ICmp(_) | Op::FCmp(_), _)))
}
