//! Estimates how often each edge is taken and each block runs.
//!
//! Edges with no weight get one from rules of thumb. Then each loop, innermost first, sends one run
//! through its body: what comes back to the header tells how often it repeats, and the loop around
//! it sees only where the rest leaves. Linear, but for exits that leave many loops at once.

use smallvec::SmallVec;
use tombolo_ir::analysis::{Loop, Loops};
use tombolo_ir::{Block, CallAttributes, Function, IntCondition, Op};

/// The weight of an edge to a block that ends the program or is marked cold, against 1.
const COLD: f32 = 1.0 / 1024.0;
/// The weight that a loop's exits share, against 1 for staying.
const LEAVING: f32 = 1.0 / 10.0;
/// The weight of an equality or of a negative number, against 1 for the opposite.
const UNUSUAL: f32 = 0.55;
/// No loop is thought to repeat more often than this.
const MOST_TRIPS: f32 = 64.0;
const FREQUENCIES: std::ops::RangeInclusive<f32> = 1e-6..=1e12;

pub(crate) struct Frequencies {
    blocks: Vec<f32>,
    /// Where each block's edges start in `probabilities`.
    first_edge: Vec<u32>,
    probabilities: Vec<f32>,
}

/// What one entry into a loop comes to.
#[derive(Clone, Default)]
struct Summary {
    /// The loop's own blocks and its children's headers, in order.
    members: SmallVec<[Block; 16]>,
    trips: f32,
    exits: Vec<(Block, f32)>,
    /// The runs of the header for one run of the parent's; in the end, for one of the function.
    header_runs: f32,
}

impl Frequencies {
    pub(crate) fn new(function: &Function, loops: &Loops) -> Self {
        let count = function.blocks().len();
        let mut frequencies = Self {
            blocks: vec![0.0; count],
            first_edge: Vec::with_capacity(count + 1),
            probabilities: Vec::with_capacity(2 * count),
        };
        frequencies.weigh_edges(function, loops);
        frequencies.propagate(function, loops);
        frequencies
    }

    pub(crate) fn of_block(&self, block: Block) -> f32 {
        self.blocks[block.index()]
    }

    pub(crate) fn probabilities(&self, block: Block) -> &[f32] {
        let [start, end] = [0, 1].map(|next| self.first_edge[block.index() + next] as usize);
        &self.probabilities[start..end]
    }

    fn weigh_edges(&mut self, function: &Function, loops: &Loops) {
        let cold = cold_blocks(function);
        let leaves =
            |block, target| loops.innermost(block).filter(|&id| !loops.contains(id, target));
        let mut exit_counts = vec![0.0_f32; loops.len()];
        for block in function.blocks() {
            for edge in function.edges(block).iter().filter(|edge| !cold[edge.target.index()]) {
                if let Some(id) = leaves(block, edge.target) {
                    exit_counts[id.index()] += 1.0;
                }
            }
        }
        for block in function.blocks() {
            let start = self.probabilities.len();
            self.first_edge.push(start as u32);
            let edges = function.edges(block);
            let is_weighted = edges.iter().any(|edge| edge.weight != 0);
            let unusual = unusual_edge(function, block);
            self.probabilities.extend(edges.iter().enumerate().map(|(index, edge)| {
                match leaves(block, edge.target) {
                    _ if cold[edge.target.index()] && !cold[block.index()] => COLD,
                    Some(id) => {
                        let share = if is_weighted { edge.weight.max(1) as f32 } else { 1.0 };
                        share * LEAVING / exit_counts[id.index()].clamp(1.0, 4.0)
                    }
                    None if is_weighted => edge.weight.max(1) as f32,
                    None if unusual == Some(index) => UNUSUAL,
                    None => 1.0,
                }
            }));
            let total: f32 = self.probabilities[start..].iter().sum();
            self.probabilities[start..].iter_mut().for_each(|weight| *weight /= total);
        }
        self.first_edge.push(self.probabilities.len() as u32);
    }

    fn propagate(&mut self, function: &Function, loops: &Loops) {
        // The function's body is the last summary.
        let index_of = |id: Option<Loop>| id.map_or(loops.len(), Loop::index);
        let headed_by = |block| loops.innermost(block).filter(|&id| loops.header(id) == block);
        let mut summaries = vec![Summary::default(); loops.len() + 1];
        for block in function.blocks() {
            summaries[index_of(loops.innermost(block))].members.push(block);
            if let Some(id) = headed_by(block) {
                summaries[index_of(loops.parent(id))].members.push(block);
            }
        }
        let mut arriving = vec![0.0_f32; self.blocks.len()];
        for scope in loops.iter().rev().map(Some).chain([None]) {
            let members = std::mem::take(&mut summaries[index_of(scope)].members);
            members.iter().for_each(|block| arriving[block.index()] = 0.0);
            arriving[members[0].index()] = 1.0;
            let mut exits = Vec::new();
            for &block in &members {
                let runs = arriving[block.index()];
                let mut send = |(target, share): (Block, f32)| match scope {
                    Some(id) if !loops.contains(id, target) => exits.push((target, runs * share)),
                    _ => arriving[target.index()] += runs * share,
                };
                if let Some(child) = headed_by(block).filter(|&child| Some(child) != scope) {
                    let child = &mut summaries[child.index()];
                    child.header_runs = runs * child.trips;
                    std::mem::take(&mut child.exits).into_iter().for_each(send);
                } else {
                    self.blocks[block.index()] = runs;
                    let targets = function.edges(block).iter().map(|edge| edge.target);
                    targets.zip(self.probabilities(block).iter().copied()).for_each(&mut send);
                }
            }
            let leaving: f32 = exits.iter().map(|&(_, share)| share).sum();
            exits.iter_mut().for_each(|(_, share)| *share /= leaving.max(f32::MIN_POSITIVE));
            let summary = &mut summaries[index_of(scope)];
            (summary.trips, summary.exits) = ((1.0 / leaving).clamp(1.0, MOST_TRIPS), exits);
        }
        let bounded = |runs: f32| runs.clamp(*FREQUENCIES.start(), *FREQUENCIES.end());
        summaries[loops.len()].header_runs = 1.0;
        for id in loops.iter() {
            let outer = summaries[index_of(loops.parent(id))].header_runs;
            summaries[id.index()].header_runs = bounded(outer * summaries[id.index()].header_runs);
        }
        for (block, runs) in function.blocks().zip(&mut self.blocks) {
            *runs = bounded(*runs * summaries[index_of(loops.innermost(block))].header_runs);
        }
    }
}

/// The blocks that call a cold function, end the program, or lead only to such blocks.
fn cold_blocks(function: &Function) -> Vec<bool> {
    let is_cold_call = |op| matches!(op, Op::Call(sig) if function.sig(sig).attributes().contains(CallAttributes::COLD));
    let mut cold = vec![false; function.blocks().len()];
    for block in function.blocks().rev() {
        let leads_to_cold = match function.op(function.terminator(block)) {
            Op::Return => false,
            _ => function.edges(block).iter().all(|edge| cold[edge.target.index()]),
        };
        cold[block.index()] = leads_to_cold
            || function.insts(block).iter().any(|&inst| is_cold_call(function.op(inst)));
    }
    cold
}

/// The edge that a branch takes when two things are equal or a number is negative.
fn unusual_edge(function: &Function, block: Block) -> Option<usize> {
    let terminator = function.terminator(block);
    let (Op::Branch, &[flag]) = (function.op(terminator), function.args(terminator)) else {
        return None;
    };
    let test = function.producer(flag)?;
    let (Op::ICmp(condition) | Op::WideCmp(condition)) = function.op(test) else { return None };
    match (condition, function.as_number(*function.args(test).last()?)) {
        (IntCondition::Eq, _) | (IntCondition::Slt, Some(0 | 1)) => Some(0),
        (IntCondition::Ne, _) | (IntCondition::Sgt, Some(-1 | 0)) => Some(1),
        _ => None,
    }
}
