//! Keeps one copy of the instructions that several blocks end with.
//!
//! ```text
//! a: …; free(p); jump out          a: …; jump c
//! b: …; free(p); jump out    =>    b: …; jump c
//!                                  c: free(p); jump out
//! ```
//!
//! Blocks are grouped by their terminator and successors, and each group is then split by the
//! instruction before, and so on, as in a trie. So each instruction is hashed and sorted once in a
//! round. Where speed matters, only cold blocks take part.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;
use tombolo_mir::{Block, BlockData, Function, Inst, Machine, Marks, Operand, Properties, pseudo};

use crate::flow;

/// Merging two blocks may let their predecessors merge in the next round.
const MAX_ROUNDS: usize = 3;

/// A block that runs less often than this for each call is not worth its own copy.
const COLD: f32 = 0.002;

pub(crate) fn run(machine: &Machine, function: &mut Function) {
    for _ in 0..MAX_ROUNDS {
        if function.blocks().len() < 3 || !round(machine, function) {
            break;
        }
        flow::simplify(machine, function);
    }
}

/// Returns whether it changed anything.
fn round(machine: &Machine, function: &mut Function) -> bool {
    let takes_part = |data: &BlockData| {
        (function.is(Properties::SMALL) || data.frequency < COLD)
            && (data.edges().is_empty()
                || flow::jump_target(data).is_some()
                || flow::is_conditional(machine, data))
    };
    let mut members: Vec<(u64, Block)> = (function.blocks())
        .filter(|&block| takes_part(&function[block]))
        .map(|block| (fingerprint(&function[block], 0), block))
        .collect();
    let mut changed = false;
    // Ranges of `members` whose last `depth` instructions are the same.
    let mut work = vec![(0..members.len(), 0)];
    while let Some((range, mut depth)) = work.pop() {
        let group = &mut members[range.clone()];
        if depth > 0 {
            while group[1..].iter().all(|other| agree(function, group[0].1, other.1, depth)) {
                depth += 1;
            }
            if pays(function, group, depth) {
                share(function, group, depth);
                (changed, depth) = (true, 1);
            }
            for (hash, block) in group.iter_mut() {
                *hash = fingerprint(&function[*block], depth);
            }
        }
        group.sort_unstable();
        let mut start = range.start;
        for run in group.chunk_by(|a, b| a.0 == b.0 && agree(function, a.1, b.1, depth)) {
            if run.len() > 1 {
                work.push((start..start + run.len(), depth + 1));
            }
            start += run.len();
        }
    }
    changed
}

/// Whether sharing the last `depth` instructions saves more than the jumps to them cost.
fn pays(function: &Function, group: &[(u64, Block)], depth: usize) -> bool {
    let all_whole = group.iter().all(|member| function[member.1].insts.len() == depth);
    match function[group[0].1].terminator().opcode() {
        pseudo::JUMP => depth > 1,
        pseudo::UNREACHABLE => depth > 2 || depth > 1 && all_whole,
        _ => depth > 1 || all_whole,
    }
}

/// Moves the last `depth` instructions of each member to one new block.
fn share(function: &mut Function, group: &[(u64, Block)], depth: usize) {
    let frequency = group.iter().map(|member| function[member.1].frequency).sum();
    let host = group
        .iter()
        .map(|member| member.1)
        .max_by(|&a, &b| function[a].frequency.total_cmp(&function[b].frequency));
    let host = &mut function[host.expect("a group has members")];
    let (tail, edges) = (host.insts[host.insts.len() - depth..].to_vec(), host.take_edges());
    let shared = function.add_block(frequency);
    function[shared].insts = tail;
    function[shared].set_edges(edges);
    for &(_, block) in group {
        let data = &mut function[block];
        data.insts.truncate(data.insts.len() - depth);
        flow::end_with_jump(data, shared);
    }
}

/// The instruction that has `depth` others after it.
fn from_end(data: &BlockData, depth: usize) -> Option<&Inst> {
    data.insts.iter().nth_back(depth)
}

/// An operand without what only the allocator cared about.
fn essence(operand: &Operand) -> Operand {
    operand.as_reg().map_or(*operand, |operand| Operand::register(operand.reg, operand.effect))
}

/// Whether both blocks have the same instruction at `depth` from their end.
fn agree(function: &Function, a: Block, b: Block, depth: usize) -> bool {
    let (a, b) = (&function[a], &function[b]);
    let (Some(x), Some(y)) = (from_end(a, depth), from_end(b, depth)) else { return false };
    x.opcode() == y.opcode()
        && !(x.marks() ^ y.marks()).intersects(Marks::ORDERED | Marks::PRIVATE)
        && x.operands().iter().map(essence).eq(y.operands().iter().map(essence))
        && (depth > 0 || targets(a).eq(targets(b)))
}

fn targets(data: &BlockData) -> impl Iterator<Item = Block> {
    data.edges().iter().map(|edge| edge.target)
}

/// A number that is the same for blocks that [`agree`].
fn fingerprint(data: &BlockData, depth: usize) -> u64 {
    let mut hasher = FxHasher::default();
    if let Some(inst) = from_end(data, depth) {
        inst.opcode().hash(&mut hasher);
        inst.operands().iter().for_each(|operand| essence(operand).hash(&mut hasher));
    }
    if depth == 0 {
        targets(data).for_each(|target| target.hash(&mut hasher));
    }
    hasher.finish()
}
