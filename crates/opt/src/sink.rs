//! Moves instructions toward their uses, so that paths that do not need a value do not compute it.
//!
//! An instruction goes to the block that dominates its uses if that runs less often, or onto the
//! one forward edge that uses it.
//!
//! One backward walk, which meets every use before its definition.

use smallvec::SmallVec;
use tombolo_ir::analysis::normalize;
use tombolo_ir::{Block, Edge, Function, Inst, Op, Value};

use crate::Flow;

/// How far up the dominator tree two uses are followed before the value counts as used everywhere.
const FURTHEST_CLIMB: usize = 24;

/// Where a value is used.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Nowhere,
    /// Only on this edge of this block.
    Edge(Block, u32),
    /// In this block, or in those that it dominates.
    Block(Block),
}

/// Sinks instructions. Returns whether it added blocks, which makes `flow` stale.
pub fn sink(function: &mut Function, flow: &Flow) -> bool {
    let blocks = function.blocks();
    let mut sinker = Sinker {
        places: vec![Place::Nowhere; function.value_count()],
        arrivals: vec![SmallVec::new(); blocks.len()],
        on_edges: Vec::new(),
        function,
        flow,
    };
    let mut insts = Vec::new();
    for block in blocks.rev() {
        sinker.sink_from(block, &mut insts);
    }
    sinker.finish()
}

struct Sinker<'a> {
    function: &'a mut Function,
    flow: &'a Flow,
    places: Vec<Place>,
    /// For each block, the instructions that it ends up with, last first.
    arrivals: Vec<SmallVec<[Inst; 10]>>,
    on_edges: Vec<(Block, u32, Inst)>,
}

impl Sinker<'_> {
    fn sink_from(&mut self, block: Block, insts: &mut Vec<Inst>) {
        for index in 0..self.function.edges(block).len() {
            for position in 0..self.function.edges(block)[index].args().len() {
                let arg = self.function.edges(block)[index].args()[position];
                self.note_use(arg, Place::Edge(block, index as u32));
            }
        }
        insts.clear();
        self.function.drain_insts(block, insts);
        self.arrivals[block.index()].reserve(insts.len());
        let mut memory_changes_later = false;
        for &inst in insts.iter().rev() {
            let place =
                self.destination(inst, block, memory_changes_later).unwrap_or(Place::Block(block));
            match place {
                Place::Edge(_, index) => self.on_edges.push((block, index, inst)),
                Place::Block(target) => self.arrivals[target.index()].push(inst),
                Place::Nowhere => {}
            }
            let op = self.function.op(inst);
            memory_changes_later |= op.has_side_effects() && !op.is_terminator();
            for position in 0..self.function.args(inst).len() {
                self.note_use(self.function.args(inst)[position], place);
            }
        }
    }

    fn note_use(&mut self, value: Value, place: Place) {
        let Some(home) = self.function.producer(value).map(|inst| self.function.block_of(inst))
        else {
            return;
        };
        let known = &mut self.places[value.index()];
        *known = match (*known, place) {
            (Place::Nowhere, _) => place,
            (known, _) if known == place => known,
            (Place::Edge(a, _) | Place::Block(a), Place::Edge(b, _) | Place::Block(b)) => {
                let tree = self.flow.dominators();
                let mut ancestors = std::iter::successors(Some(a), |&block| tree.parent(block))
                    .take(FURTHEST_CLIMB);
                Place::Block(ancestors.find(|&block| tree.dominates(block, b)).unwrap_or(home))
            }
            (known, Place::Nowhere) => known,
        };
    }

    /// Where `inst` of `block` had better be, if anywhere else.
    fn destination(&self, inst: Inst, block: Block, memory_changes_later: bool) -> Option<Place> {
        let (function, flow) = (&*self.function, self.flow);
        let op = function.op(inst);
        let is_load = matches!(op, Op::Load(_) | Op::LoadSigned(..) | Op::LoadUnsigned(..))
            && !op.has_side_effects();
        let can_move = if is_load { !memory_changes_later } else { op.is_pure() };
        if !can_move || function.results(inst).len() != 1 {
            return None;
        }
        let target = match self.places[function.result(inst).index()] {
            Place::Nowhere => return Some(Place::Nowhere),
            place @ Place::Edge(from, index) if from == block => {
                let is_choice = function.op(self.arrivals[block.index()][0]) == Op::Branch;
                let is_forward = function.edges(block)[index as usize].target > block;
                return (is_choice && is_forward && !is_load).then_some(place);
            }
            Place::Edge(target, _) | Place::Block(target) => target,
        };
        let is_next = flow.cfg().predecessors(target) == [block];
        // Further away, several operands would stay alive in place of one result.
        let variables = function.args(inst).iter().filter(|&&arg| !function.def(arg).is_constant());
        let may_go_far = !is_load && variables.count() <= 1;
        let stays_out_of_loops =
            flow.loops().innermost(target).is_none_or(|id| flow.loops().contains(id, block));
        // Out of a loop, the operands' old values would have to outlive their successors.
        let same_loop = flow.loops().innermost(target) == flow.loops().innermost(block);
        let is_rarer = flow.frequency(target) < 0.95 * flow.frequency(block);
        ((is_next || may_go_far && same_loop) && stays_out_of_loops && is_rarer)
            .then_some(Place::Block(target))
    }

    fn finish(mut self) -> bool {
        for (index, insts) in std::mem::take(&mut self.arrivals).into_iter().enumerate() {
            insts
                .into_iter()
                .rev()
                .for_each(|inst| self.function.push_inst(Block::new(index), inst));
        }
        self.on_edges.reverse();
        self.on_edges.sort_by_key(|&(block, index, _)| (block, index));
        for run in self.on_edges.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let (block, index, _) = run[0];
            let middle = self.function.add_block();
            run.iter().for_each(|&(.., inst)| self.function.push_inst(middle, inst));
            self.function.append(middle, Op::Jump, &[], &[]);
            let edge = &mut self.function.edges_mut(block)[index as usize];
            let onward = std::mem::replace(edge, Edge::new(middle, &[]).with_weight(edge.weight));
            self.function.set_edges(middle, [onward]);
        }
        if !self.on_edges.is_empty() {
            normalize(self.function);
        }
        !self.on_edges.is_empty()
    }
}
