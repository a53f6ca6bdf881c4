//! Replaces a short loop that makes a known number of trips by a copy of its body for each.
//!
//! The copies are put in front of the loop, so the result is right whatever the number. Constant
//! propagation then finds that the loop itself is never reached. Sizes are bounded, so it is linear.

use tombolo_ir::analysis::Loop;
use tombolo_ir::{Block, Function};

use super::copies::{Copies, can_copy};
use super::cost::{self, Rehearsal};
use super::fold::constant;
use super::graph::EdgeId;
use super::nest::Nest;
use super::program::{Program, is_small};

/// The most that all the copies may cost once they are simplified, when optimising for speed.
const LARGEST_RESULT: u32 = 120;
/// The most instructions that are copied, since what folds still takes time to compile.
const MOST_COPIED: usize = 1200;

pub(super) fn unroll_loops(function: &mut Function, program: &Program<'_>) -> bool {
    let Some(nest) = Nest::new(function) else { return false };
    let chosen: Vec<_> =
        nest.loops.iter().filter_map(|id| plan(function, program, &nest, id)).collect();
    // Edges are led aside first, so that a copy's edges are too.
    let mut firsts = Vec::new();
    for plan in &chosen {
        firsts.push(function.blocks().len());
        let first = Block::new(function.blocks().len());
        (0..plan.trips * plan.blocks.len()).for_each(|_| _ = function.add_block());
        plan.entries.iter().for_each(|edge| edge.of_mut(function).target = first);
    }
    let mut copies = Copies::default();
    for (plan, first) in chosen.iter().zip(firsts) {
        let copy_of = |trip: usize, index: usize| match trip < plan.trips {
            true => Block::new(first + trip * plan.blocks.len() + index),
            false => plan.blocks[index],
        };
        for (trip, index) in
            (0..plan.trips).flat_map(|trip| (0..plan.blocks.len()).map(move |it| (trip, it)))
        {
            copies.fill(function, plan.blocks[index], copy_of(trip, index));
            for edge in function.edges_mut(copy_of(trip, index)) {
                match plan.blocks.binary_search(&edge.target) {
                    Ok(0) => edge.target = copy_of(trip + 1, 0),
                    Ok(index) => edge.target = copy_of(trip, index),
                    Err(_) => {}
                }
            }
        }
    }
    if !chosen.is_empty() {
        copies.finish(function);
    }
    !chosen.is_empty()
}

struct Plan {
    /// In order, so the header is first.
    blocks: Vec<Block>,
    entries: Vec<EdgeId>,
    /// How often the header runs.
    trips: usize,
}

fn plan(function: &Function, program: &Program<'_>, nest: &Nest, id: Loop) -> Option<Plan> {
    let blocks = Some(nest.loops.blocks(id)).filter(|blocks| blocks.len() <= 32)?;
    let is_plain = |&block: &Block| {
        (block == blocks[0] || !nest.inflow.is_header(block)) && can_copy(function, block)
    };
    let mut blocks = Some(blocks.to_vec()).filter(|blocks| blocks.iter().all(is_plain))?;
    blocks.sort_unstable();
    let (header, entries) = (nest.loops.header(id), nest.edges(id).0);
    let count: usize = blocks.iter().map(|&block| function.insts(block).len()).sum();
    let own_cost = blocks.iter().map(|&block| cost::of_block(program, function, block)).sum();
    let limit = if is_small(function) { own_cost } else { LARGEST_RESULT.max(own_cost) };

    let mut rehearsal = Rehearsal::new(program, function);
    for edge in &entries {
        rehearsal.arrive(
            header,
            edge.of(function).args().iter().map(|&arg| constant(function, arg)).collect(),
        );
    }
    let (mut trips, mut cost) = (0, 0);
    while rehearsal.is_pending(header) {
        trips += 1;
        cost += blocks.iter().map(|&block| rehearsal.run(block)).sum::<u32>();
        if cost > limit || trips * count > MOST_COPIED {
            return None;
        }
    }
    Some(Plan { blocks, entries, trips })
}
