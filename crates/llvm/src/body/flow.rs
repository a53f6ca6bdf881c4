//! Reads terminators and phis, and turns the phis into the arguments of edges.
//!
//! Until the closing brace, an edge's target holds the key of a label rather than a block.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use tombolo_ir::{Access, Block, Data, DataItem, Def, Edge, Linkage, Op, Type, Value};

use super::locals::{Key, complain};
use super::{Body, Outcome, Parts};
use crate::context::unused_name;
use crate::error::{Result, malformed};
use crate::types::Ty;

pub(super) struct Flow {
    /// For each block of LLVM's, the first and the last of the blocks that it became.
    spans: Vec<(Block, Block)>,
    /// Whether the instruction just read was a terminator.
    has_ended: bool,
    phis: Vec<Phi>,
    phi_inputs: Vec<PhiInput>,
    phi_values: Vec<Value>,
    /// The edges to blocks with phis: target, source and index there. Sorted.
    arrivals: Vec<(Block, Block, u32)>,
    indirect_jumps: Vec<Block>,
}

struct Phi {
    at: usize,
    block: Block,
    inputs: Range<usize>,
}

struct PhiInput {
    label: Key,
    /// In [`Flow::phi_values`].
    values: Range<u32>,
    /// Whether it is a constant expression that took instructions, and so equals no other value.
    is_computed: bool,
}

impl Flow {
    /// For a body of about this many instructions.
    pub(super) fn new(size: usize) -> Self {
        Self {
            spans: Vec::with_capacity(size / 4),
            has_ended: false,
            phis: Vec::new(),
            phi_inputs: Vec::new(),
            phi_values: Vec::new(),
            arrivals: Vec::new(),
            indirect_jumps: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn is_phi_at(&self, at: usize) -> bool {
        self.phis.last().is_some_and(|phi| phi.at == at)
    }

    /// Whether the instruction just read ended the span from `first` to `last`.
    #[inline]
    pub(super) fn take_end(&mut self, first: Block, last: Block) -> bool {
        if self.has_ended {
            self.spans.push((first, last));
        }
        std::mem::take(&mut self.has_ended)
    }
}

impl Body<'_, '_> {
    #[inline]
    pub(super) fn end_block(
        &mut self,
        op: Op,
        args: &[Value],
        edges: impl IntoIterator<Item = Edge>,
    ) -> Outcome {
        self.append(op, args, &[]);
        self.function.set_edges(self.block, edges);
        self.flow.has_ended = true;
        Outcome::Nothing
    }

    /// Reads `label %name`.
    #[inline]
    pub(super) fn edge(&mut self) -> Result<Edge> {
        self.input.expect_word("label")?;
        Ok(Edge::new(Block::from_u32(self.locals.block_key(&mut self.input)?.0), &[]))
    }

    pub(super) fn ret(&mut self) -> Result<Outcome> {
        self.expect_type(self.result)?;
        let parts = if self.result == Ty::Void { Parts::new() } else { self.parts(self.result)? };
        if let Some(aggregate) = self.context.types.struct_for_array(self.result) {
            let place = self.function.params(self.function.entry())[0];
            self.store_parts(self.result, &parts, place, Access::new(aggregate.align()))?;
            return Ok(self.end_block(Op::Return, &[], []));
        }
        Ok(self.end_block(Op::Return, &parts, []))
    }

    pub(super) fn branch(&mut self) -> Result<Outcome> {
        if self.input.peek() == b'l' {
            let edge = self.edge()?;
            return Ok(self.end_block(Op::Jump, &[], [edge]));
        }
        let flag = self.operand_of(Type::I1)?;
        self.input.expect(b',')?;
        let if_true = self.edge()?;
        self.input.expect(b',')?;
        let if_false = self.edge()?;
        Ok(self.end_block(Op::Branch, &[flag], [if_true, if_false]))
    }

    pub(super) fn switch(&mut self) -> Result<Outcome> {
        let (ty, chooser) = self.typed_scalar()?;
        self.input.expect(b',')?;
        let mut edges = vec![self.edge()?];
        self.input.expect(b'[')?;
        while !self.input.eat(b']') {
            let (at, case) = (self.input.at(), self.operand_of(ty)?);
            if !matches!(self.def(case), Some(Def::Number(_) | Def::Wide(_))) {
                return malformed(at, "a case must be a number");
            }
            self.input.expect(b',')?;
            edges.push(self.edge()?.with_case(case));
        }
        Ok(self.end_block(Op::Switch, &[chooser], edges))
    }

    pub(super) fn indirect_branch(&mut self) -> Result<Outcome> {
        let address = self.operand_of(Type::PTR)?;
        self.input.expect(b',')?;
        self.input.expect(b'[')?;
        let (mut edges, mut labels) = (Vec::new(), FxHashSet::default());
        while self.input.next_item(edges.len(), b']')? {
            let (mut name, edge) = (self.input, self.edge()?);
            name.take_word();
            let label = self.context.label(self.function.symbol(), &mut name)?;
            if labels.insert(label) {
                edges.push(edge.with_case(self.function.symbol_address(label, 0)));
            }
        }
        if edges.is_empty() {
            return Ok(self.end_block(Op::Unreachable, &[], []));
        }
        self.flow.indirect_jumps.push(self.block);
        Ok(self.end_block(Op::IndirectJump, &[address], edges))
    }

    /// Applies the `!prof` node that comes next to the terminator just read.
    pub(super) fn weigh_edges(&mut self) {
        let number = { self.input }.eat_short_number(1).and_then(|number| number.try_into().ok());
        let weights = number.and_then(|number| self.context.outline.branch_weights.get(&number));
        let edges = self.function.edges_mut(self.block);
        if let Some(weights) = weights.filter(|weights| weights.len() == edges.len()) {
            edges.iter_mut().zip(weights).for_each(|(edge, &weight)| edge.weight = weight);
        }
    }

    pub(super) fn phi(&mut self, block: Block) -> Result<Outcome> {
        if block == self.function.entry() || !self.function.insts(block).is_empty() {
            return malformed(
                self.start,
                "a phi must be at the start of a block other than the entry",
            );
        }
        self.flags();
        let (at, ty) = (self.input.at(), self.ty()?);
        let first = self.flow.phi_inputs.len();
        let mut has_more = self.input.peek() == b'[';
        while has_more {
            self.input.expect(b'[')?;
            let start = self.flow.phi_values.len() as u32;
            let parts = self.parts(ty)?;
            self.flow.phi_values.extend_from_slice(&parts);
            self.input.expect(b',')?;
            let label = self.locals.block_key(&mut self.input)?;
            self.input.expect(b']')?;
            let (values, is_computed) = (start..start + parts.len() as u32, self.hoist_constants());
            self.flow.phi_inputs.push(PhiInput { label, values, is_computed });
            has_more = self.input.eat_operand_comma();
        }
        self.flow.phis.push(Phi {
            at: self.start,
            block,
            inputs: first..self.flow.phi_inputs.len(),
        });
        if let Ty::Scalar(ty) = ty {
            return Ok(Outcome::Scalar(ty, self.function.add_param(block, ty)));
        }
        let leaves = self.context.types.leaves(ty, at)?;
        Ok(Outcome::new(
            ty,
            leaves.iter().map(|leaf| self.function.add_param(block, leaf.1)).collect(),
        ))
    }

    /// Moves what a phi's constant expression has put in this block to the entry, if anything.
    #[inline]
    fn hoist_constants(&mut self) -> bool {
        let has_any = !self.function.insts(self.block).is_empty();
        if has_any {
            let (entry, mut insts) = (self.function.entry(), Vec::new());
            self.function.drain_insts(self.block, &mut insts);
            insts.extend(self.function.pop_inst(entry));
            insts.into_iter().for_each(|inst| self.function.push_inst(entry, inst));
        }
        has_any
    }

    /// Gives every edge its real target.
    pub(super) fn connect_blocks(&mut self) -> Result {
        self.flow.arrivals.reserve(self.flow.phi_inputs.len());
        for &(_, source) in &self.flow.spans {
            for index in 0..self.function.edges(source).len() {
                let edge = &mut self.function.edges_mut(source)[index];
                let target = self.locals.block(Key(edge.target.as_u32()), &self.input)?;
                edge.target = target;
                if target != self.function.entry() && !self.function.params(target).is_empty() {
                    self.flow.arrivals.push((target, source, index as u32));
                }
            }
        }
        self.flow.arrivals.sort_unstable_by_key(|arrival| arrival.0);
        Ok(())
    }

    pub(super) fn pass_phi_inputs(&mut self) -> Result {
        /// What is known of a block as a predecessor of the one at hand.
        #[derive(Clone, Copy)]
        struct Source {
            /// The last block of the span that starts here.
            last: Block,
            /// The latest block that it was seen to lead to.
            leads_to: Block,
            /// Its latest phi input.
            input: usize,
        }

        let Flow { spans, phis, phi_inputs, phi_values, arrivals, .. } = &mut self.flow;
        if phis.is_empty() {
            return Ok(());
        }
        phi_values.iter_mut().for_each(|value| *value = self.locals.actual(*value));
        let values =
            |input: &PhiInput| &phi_values[input.values.start as usize..input.values.end as usize];
        let entry = self.function.entry();
        let unknown = Source { last: entry, leads_to: entry, input: usize::MAX };
        let mut sources = vec![unknown; self.function.blocks().len()];
        spans.iter().for_each(|&(first, last)| sources[first.index()].last = last);

        let mut later = &arrivals[..];
        for phis in phis.chunk_by(|a, b| a.block == b.block) {
            let (block, arrivals);
            block = phis[0].block;
            if self.function.params(block).is_empty() {
                continue;
            }
            (arrivals, later) = later.split_at(later.iter().take_while(|it| it.0 == block).count());
            arrivals.iter().for_each(|arrival| sources[arrival.1.index()].leads_to = block);
            for phi in phis {
                let name = self.input.moved_to(phi.at);
                for (index, input) in phi.inputs.clone().zip(&phi_inputs[phi.inputs.clone()]) {
                    let last = sources[self.locals.block(input.label, &self.input)?.index()].last;
                    let source = &mut sources[last.index()];
                    if source.leads_to != block {
                        return complain(
                            &name,
                            "has an input from a block that does not lead here",
                        );
                    }
                    let earlier = std::mem::replace(&mut source.input, index);
                    if phi.inputs.contains(&earlier)
                        && !input.is_computed
                        && values(&phi_inputs[earlier]) != values(input)
                    {
                        return complain(&name, "has two different inputs from one block");
                    }
                }
                for &(_, from, index) in arrivals {
                    let input = sources[from.index()].input;
                    if !phi.inputs.contains(&input) {
                        return complain(
                            &name,
                            "lacks an input from one of its block's predecessors",
                        );
                    }
                    let edge = &mut self.function.edges_mut(from)[index as usize];
                    values(&phi_inputs[input]).iter().for_each(|&value| edge.push_arg(value));
                }
            }
        }
        Ok(())
    }

    /// A label can be the case of only one edge, and clang writes one `indirectbr` per function.
    /// Merging several would add paths that break dominance. So their labels become the addresses
    /// of the bytes of an array instead, and each jump a switch on the index.
    pub(super) fn separate_indirect_jumps(&mut self) {
        if self.flow.indirect_jumps.len() < 2 {
            return;
        }
        let module = &mut self.context.module;
        let array = module
            .declare(&unused_name(module, format!("labels.{}", self.function.symbol().index())));
        let (word, mut indices) = (self.word(), FxHashMap::default());
        for block in std::mem::take(&mut self.flow.indirect_jumps) {
            let mut edges = self.function.edges(block).to_vec();
            for (place, edge) in edges.iter_mut().enumerate() {
                let Some(Def::Symbol(label, _)) = edge.case().and_then(|case| self.def(case))
                else {
                    unreachable!("the case of an indirect jump is a label");
                };
                let next = indices.len() as i64;
                let index = *indices.entry(label).or_insert(next);
                self.context.module.add_alias(label, array, index);
                *edge =
                    edge.clone().with_case((place > 0).then(|| self.function.number(word, index)));
            }
            let jump = self.function.terminator(block);
            self.function.pop_inst(block);
            self.block = block;
            let addresses = [self.function.args(jump)[0], self.function.symbol_address(array, 0)];
            let numbers = addresses.map(|address| self.emit(Op::PtrToInt, &[address], word));
            let index = self.emit(Op::Sub, &numbers, word);
            self.end_block(Op::Switch, &[index], edges);
        }
        let module = &mut self.context.module;
        module.symbols_mut()[array].linkage = Linkage::Private;
        module.add_data(Data::new(array, vec![DataItem::Zeros(indices.len() as u64)]));
    }
}
