//! Turns a loop that tests at the top into one that tests at the bottom, behind a copy of the test.
//!
//! ```text
//! top:  branch c, body, exit          branch c, body, exit
//! body: …                       =>    body: …
//!       jump top                            branch c, body, exit
//! ```
//!
//! That saves a jump on each trip, and shows that the body runs if the loop is entered. Linear.

use tombolo_ir::analysis::Loop;
use tombolo_ir::{Function, Op};

use super::copies::{Copies, can_copy};
use super::cost::Rehearsal;
use super::fold::constant;
use super::graph::{EdgeId, interpose};
use super::nest::Nest;
use super::program::{Program, is_small};

/// The most that the copy may cost, for speed and for size.
const LARGEST_COPY: (u32, u32) = (16, 0);

pub(super) fn rotate_loops(function: &mut Function, program: &Program<'_>) -> bool {
    let Some(nest) = Nest::new(function) else { return false };
    let mut chosen = Vec::new();
    for id in nest.loops.iter() {
        chosen.extend(way_into_body(function, program, &nest, id).map(|onward| (id, onward)));
    }
    // Edges are led aside first, so that a copy's edges are too.
    let blocks: Vec<_> = chosen.iter().map(|_| function.add_block()).collect();
    for (&(id, _), &copy) in chosen.iter().zip(&blocks) {
        nest.edges(id).0.into_iter().for_each(|edge| edge.of_mut(function).target = copy);
    }
    let mut copies = Copies::default();
    for (&(_, onward), copy) in chosen.iter().zip(blocks) {
        // The body gets a header of its own, in case it starts with another loop.
        interpose(function, &[onward]);
        copies.fill(function, onward.from, copy);
    }
    if !chosen.is_empty() {
        copies.finish(function);
    }
    !chosen.is_empty()
}

/// The header's edge that stays in the loop, if the loop should be rotated.
fn way_into_body(
    function: &Function,
    program: &Program<'_>,
    nest: &Nest,
    id: Loop,
) -> Option<EdgeId> {
    let (header, (entries, latches)) = (nest.loops.header(id), nest.edges(id));
    let is_at_top = function.op(function.terminator(header)) == Op::Branch
        && nest.leaves(function, id, header)
        && !latches.iter().all(|edge| nest.leaves(function, id, edge.from))
        && latches.iter().all(|edge| edge.from != header);
    if !is_at_top || !can_copy(function, header) {
        return None;
    }
    let mut rehearsal = Rehearsal::new(program, function);
    for edge in entries {
        rehearsal.arrive(
            header,
            edge.of(function).args().iter().map(|&arg| constant(function, arg)).collect(),
        );
    }
    let limit = if is_small(function) { LARGEST_COPY.1 } else { LARGEST_COPY.0 };
    let index =
        function.edges(header).iter().position(|edge| nest.loops.contains(id, edge.target))?;
    (rehearsal.run(header) <= limit).then_some(EdgeId::new(header, index))
}
