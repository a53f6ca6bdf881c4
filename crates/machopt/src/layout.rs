//! Orders the blocks so that the edges that gain most from it fall through.
//!
//! Each edge has a *gain*: the cycles, or the bytes, that falling through saves. Edges join blocks
//! into chains, best first, where "best" allows for what the target's other predecessors lose. When
//! an edge would close a loop, the chain is rotated so that it breaks where that costs least. The
//! chains then stand in the order of their first blocks, which keeps branches short.

use tombolo_mir::{Block, Function, Machine, Properties};

use crate::{BranchInfo, flow};

/// The most blocks in a loop that is rotated.
const MAX_ROTATED: usize = 64;

/// The most instructions in a chain that is placed close to the branch that leads to it.
const SHORT_CHAIN: usize = 16;

/// The bytes that a conditional branch saves by falling through, where a jump saves 1: the jump
/// that it would need has nothing for its delay slot.
const BRANCH_BYTES: f32 = 2.0;

/// An edge that may fall through.
#[derive(Clone, Copy)]
struct Candidate {
    from: Block,
    to: Block,
    gain: f32,
    /// The gain, less that of the other edge of `from`, which could fall through instead.
    advantage: f32,
}

/// The order of the blocks. All are reachable.
pub(crate) fn order(
    machine: &Machine,
    branches: &dyn BranchInfo,
    function: &Function,
) -> Vec<Block> {
    if function.blocks().len() < 3 {
        return function.blocks().collect();
    }
    let natural = function.cfg().reverse_postorder();
    let mut rank = vec![0; natural.len()];
    for (position, block) in natural.iter().enumerate() {
        rank[block.index()] = position;
    }
    let mut chains = Chains::new(machine, branches, function, &rank);
    chains.join_all(!function.is(Properties::SMALL));

    chains.arrange(machine, function, &natural)
}

struct Chains {
    /// By block: the edges out of it.
    candidates: Vec<[Option<Candidate>; 2]>,
    /// By block: the two edges into it with the most advantage.
    rivals: Vec<[Option<Candidate>; 2]>,
    next: Vec<Option<Block>>,
    previous: Vec<Option<Block>>,
    /// For the block at either end of a chain: the one at the other.
    other_end: Vec<Block>,
}

impl Chains {
    fn new(
        machine: &Machine,
        branches: &dyn BranchInfo,
        function: &Function,
        rank: &[usize],
    ) -> Self {
        let taken = branches.taken_cost();
        let is_small = function.is(Properties::SMALL);
        let edges_of = |from: Block| {
            let data = &function[from];
            // Among equals, the nearest block after this one wins.
            let nearness = |to: Block| {
                let ahead = rank[to.index()].checked_sub(rank[from.index()] + 1);
                ahead.map_or(0.0, |ahead| 1.0 / (1 + ahead) as f32)
            };
            let weight = |to| {
                if is_small {
                    1.0 + nearness(to) / 4.0
                } else {
                    data.frequency * (1.0 + nearness(to) / 64.0)
                }
            };
            if let Some(to) = flow::jump_target(data) {
                let gain = weight(to) * if is_small { 1.0 } else { taken };
                [Some(Candidate { from, to, gain, advantage: gain }), None]
            } else if flow::is_conditional(machine, data) {
                let edges = data.edges();
                let with_jump = taken + edges[0].probability.min(edges[1].probability);
                let gains = [0, 1].map(|index| {
                    let share = edges[index].probability;
                    let saved = with_jump - share - (1.0 - share) * taken;
                    weight(edges[index].target) * if is_small { BRANCH_BYTES } else { saved }
                });
                [0, 1].map(|index| {
                    let (to, gain) = (edges[index].target, gains[index]);
                    Some(Candidate { from, to, gain, advantage: gain - gains[1 - index] })
                })
            } else {
                [None; 2]
            }
        };
        let candidates: Vec<_> = function.blocks().map(edges_of).collect();
        let mut rivals = vec![[None::<Candidate>; 2]; candidates.len()];
        for &edge in candidates.iter().flatten().flatten().filter(|edge| edge.from != edge.to) {
            let best = &mut rivals[edge.to.index()];
            if best[0].is_none_or(|first| first.advantage < edge.advantage) {
                *best = [Some(edge), best[0]];
            } else if best[1].is_none_or(|second| second.advantage < edge.advantage) {
                best[1] = Some(edge);
            }
        }
        let unlinked = vec![None; candidates.len()];
        let other_end = function.blocks().collect();
        Self { candidates, rivals, next: unlinked.clone(), previous: unlinked, other_end }
    }

    fn join_all(&mut self, rotates: bool) {
        let edges = self.candidates.iter().flatten().flatten();
        let mut ranked = Vec::with_capacity(2 * self.candidates.len());
        ranked.extend(
            edges.map(|&edge| (edge.gain - self.rival(edge.to, edge.from), edge.from, edge.to)),
        );
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        // A rotation frees ends that earlier edges were refused, so all get a second chance.
        for rotates in [rotates, false] {
            for &(_, from, to) in &ranked {
                if self.next[from.index()].is_some() || self.previous[to.index()].is_some() {
                    continue;
                }
                let (head, tail) = (self.other_end[from.index()], self.other_end[to.index()]);
                if head != to {
                    self.link(from, Some(to));
                    (self.other_end[head.index()], self.other_end[tail.index()]) = (tail, head);
                } else if rotates {
                    self.rotate(to, from);
                }
            }
        }
    }

    /// Lists the chains in the `natural` order of their first blocks, except that a short one
    /// follows the first chain that branches to it.
    fn arrange(&self, machine: &Machine, function: &Function, natural: &[Block]) -> Vec<Block> {
        let chain =
            |head| std::iter::successors(Some(head), |block: &Block| self.next[block.index()]);
        let mut heads = vec![(Block::new(0), 0); natural.len()];
        for head in function.blocks().filter(|block| self.previous[block.index()].is_none()) {
            let length: usize = chain(head).map(|block| function[block].insts.len()).sum();
            chain(head).for_each(|block| heads[block.index()] = (head, length));
        }
        let mut order = Vec::with_capacity(natural.len());
        let mut is_placed = vec![false; natural.len()];
        let mut place = |head: Block, order: &mut Vec<Block>| {
            if !std::mem::replace(&mut is_placed[head.index()], true) {
                order.extend(chain(head));
            }
        };
        let mut followed = 0;
        for block in natural {
            place(heads[block.index()].0, &mut order);
            while let Some(&block) = order.get(followed) {
                followed += 1;
                if flow::is_conditional(machine, &function[block]) {
                    let targets =
                        function[block].edges().iter().map(|edge| heads[edge.target.index()]);
                    let short = targets.filter(|&(_, length)| length <= SHORT_CHAIN);
                    short.for_each(|(head, _)| place(head, &mut order));
                }
            }
        }
        order
    }

    /// What the predecessors of `to` other than `from` lose if they cannot fall into it.
    fn rival(&self, to: Block, from: Block) -> f32 {
        let rival = self.rivals[to.index()].iter().flatten().find(|edge| edge.from != from);
        rival.map_or(0.0, |edge| edge.advantage.max(0.0))
    }

    /// Opens the loop that an edge from `tail` back to `head` would close at its weakest link.
    fn rotate(&mut self, head: Block, tail: Block) {
        let blocks = std::iter::successors(Some(head), |block| self.next[block.index()]);
        let cycle: Vec<_> = blocks.take(MAX_ROTATED).collect();
        if cycle.last() != Some(&tail) {
            return;
        }
        let is_open_exit = |to: Block| self.previous[to.index()].is_none() && to != head;
        let is_open_entry = |from: Block| self.next[from.index()].is_none() && from != tail;
        let loss = |from: Block, to: Block| {
            let out = self.candidates[from.index()].iter().flatten();
            let lost: f32 = (out.filter(|edge| edge.to == to || is_open_exit(edge.to)))
                .map(|edge| if edge.to == to { edge.gain } else { -edge.gain })
                .sum();
            let entry =
                self.rivals[to.index()].iter().flatten().find(|edge| is_open_entry(edge.from));
            lost - entry.map_or(0.0, |edge| edge.advantage.max(0.0))
        };
        let links =
            std::iter::once((tail, head)).chain(cycle.windows(2).map(|pair| (pair[0], pair[1])));
        let weakest =
            links.map(|(from, to)| (loss(from, to), from, to)).min_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((_, from, to)) = weakest.filter(|&(_, from, _)| from != tail) {
            self.link(tail, Some(head));
            self.link(from, None);
            self.previous[to.index()] = None;
            (self.other_end[from.index()], self.other_end[to.index()]) = (to, from);
        }
    }

    fn link(&mut self, from: Block, to: Option<Block>) {
        self.next[from.index()] = to;
        if let Some(to) = to {
            self.previous[to.index()] = Some(from);
        }
    }
}

/// Puts the blocks in `order`, and makes each conditional branch fall into the next one: by
/// inverting it, or else by adding a block that jumps.
pub(crate) fn apply(
    machine: &Machine,
    branches: &dyn BranchInfo,
    function: &mut Function,
    order: &[Block],
) {
    let mut starts = vec![0; function.blocks().len()];
    let mut count = 0;
    for &block in order {
        starts[block.index()] = count;
        count += function[block].insts.len();
    }
    let mut full_order = Vec::with_capacity(order.len() + order.len() / 8);
    for (position, &block) in order.iter().enumerate() {
        full_order.push(block);
        let data = &function[block];
        if !flow::is_conditional(machine, data) {
            continue;
        }
        let next = order.get(position + 1).copied();
        let [taken, other] = [0, 1].map(|index| &data.edges()[index]);
        let inverts = if next == Some(taken.target) || next == Some(other.target) {
            next != Some(other.target)
        } else {
            let end = starts[block.index()] + data.insts.len();
            let distances = [taken, other].map(|edge| starts[edge.target.index()].abs_diff(end));
            let is_near = distances.map(|distance| distance < reach(machine, function, block));
            if is_near[0] == is_near[1] {
                other.probability > taken.probability
            } else {
                is_near[1]
            }
        };
        let data = &mut function[block];
        if inverts {
            let last = data.insts.len() - 1;
            data.insts[last] = branches.invert(&data.insts[last]);
            data.edges_mut().swap(0, 1);
        }
        let (target, flow) = (data.edges()[1].target, data.frequency * data.edges()[1].probability);
        if next != Some(target) {
            let jump = function.add_block(flow);
            flow::end_with_jump(&mut function[jump], target);
            function[block].edges_mut()[1].target = jump;
            full_order.push(jump);
        }
    }
    if !full_order.iter().copied().eq(function.blocks()) {
        function.reorder_blocks(&full_order);
    }
}

/// About how many instructions the conditional branch of a block can skip.
fn reach(machine: &Machine, function: &Function, block: Block) -> usize {
    let row = machine.row(function[block].terminator().opcode());
    let fixup = row.operands().iter().find_map(|operand| operand.fixup());
    let bytes = fixup.map_or(i64::MAX, |fixup| machine.fixup(fixup).reach().max());
    // Pools, delay slots and the longer forms of calls take their share.
    (bytes / i64::from(row.size().max(1)) / 4 * 3) as usize
}
