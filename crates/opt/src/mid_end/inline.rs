//! Replaces calls by copies of their callees, which have been simplified already.
//!
//! No two calls of a function run at once, so their callees' slots share the caller's frame: the
//! largest of each callee form one group, the second largest another, and so on.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tombolo_ir::analysis::normalize;
use tombolo_ir::debug::{DebugInfo, Home, InlinedCopy};
use tombolo_ir::{
    Access, Block, Def, Edge, Function, FunctionAttributes, Hints, Inst, Op, Passing, Slot,
    SlotData, SlotKind, Type, Value,
};

use super::inline_cost::{Round, choose};
use super::program::Program;

/// Slots up to this size do not join larger ones, which would put them out of short offsets' reach.
const SMALL_SLOT: u32 = 16;

/// What a caller takes over from its callees.
const INHERITED: FunctionAttributes = FunctionAttributes::PROTECT_STACK
    .union(FunctionAttributes::PROTECT_STACK_STRONG)
    .union(FunctionAttributes::PROTECT_STACK_ALL);

pub(super) fn inline_calls(function: &mut Function, program: &Program<'_>) -> bool {
    inline(function, program, Round::First)
}

pub(super) fn inline_again(function: &mut Function, program: &Program<'_>) -> bool {
    inline(function, program, Round::Later)
}

fn inline(function: &mut Function, program: &Program<'_>, round: Round) -> bool {
    let chosen: FxHashMap<Inst, _> = choose(function, program, round).into_iter().collect();
    if chosen.is_empty() {
        return false;
    }
    let first_group = compact_groups(function) + 1;
    let mut insts = Vec::new();
    for first in function.blocks() {
        let mut block = first;
        let edges = function.edges(first).to_vec();
        function.drain_insts(first, &mut insts);
        for call in insts.drain(..) {
            let Some(symbol) = chosen.get(&call) else {
                function.push_inst(block, call);
                continue;
            };
            let (callee, summary) =
                (&program.bodies[symbol.index()], &program.summaries[symbol.index()]);
            let (callee, summary) = callee.as_ref().zip(summary.as_ref()).expect("it was chosen");
            let mut graft = Graft {
                values: vec![None; callee.value_count()],
                slots: FxHashMap::default(),
                function,
                callee,
                call,
            };
            graft.add_slots(&summary.slots, first_group);
            graft.pass_arguments(block, program.word());
            let first_copy = graft.function.inst_count();
            block = graft.copy_blocks(block);
            if let Some(debug) = program.debug {
                graft.place_in_caller(&mut debug.lock().expect("no pass panicked"), first_copy);
            }
        }
        function.set_edges(block, edges);
    }
    normalize(function);
    true
}

/// Numbers the groups of shared slots from 1, and gives how many there are.
fn compact_groups(function: &mut Function) -> u32 {
    let (mut numbers, count) = (FxHashMap::default(), function.slots().len());
    for slot in (0..count).map(Slot::new) {
        if let SlotKind::Shared(group @ 1..) = &mut function.slot_mut(slot).kind {
            let next = numbers.len() as u32 + 1;
            *group = *numbers.entry(*group).or_insert(next);
        }
    }
    numbers.len() as u32
}

/// One call that is being replaced.
struct Graft<'a> {
    function: &'a mut Function,
    callee: &'a Function,
    call: Inst,
    /// What the callee's values and slots have become.
    values: Vec<Option<Value>>,
    slots: FxHashMap<Slot, Slot>,
}

impl Graft<'_> {
    fn add_slots(&mut self, used: &[Slot], first_group: u32) {
        let mut used = used.to_vec();
        used.sort_by_key(|&slot| Reverse(self.callee.slot(slot).size));
        // The groups of large and of small slots take turns.
        let (mut next_groups, mut groups) = ([first_group, first_group + 1], FxHashMap::default());
        for slot in used {
            let data = *self.callee.slot(slot);
            let mut fresh = || {
                let next = &mut next_groups[if data.size > SMALL_SLOT { 0 } else { 1 }];
                std::mem::replace(next, *next + 2)
            };
            let group = match data.kind {
                SlotKind::Shared(own @ 1..) => *groups.entry(own).or_insert_with(fresh),
                _ => fresh(),
            };
            self.slots
                .insert(slot, self.function.add_slot(data.with_kind(SlotKind::Shared(group))));
        }
    }

    fn pass_arguments(&mut self, block: Block, word: Type) {
        let (function, callee) = (&mut *self.function, self.callee);
        function.set_attributes(function.attributes() | callee.attributes() & INHERITED);
        for (index, param) in callee.signature().params().iter().enumerate() {
            let mut arg = function.args(self.call)[1 + index];
            if let Passing::ByValue(aggregate) = param.passing() {
                let slot = function.add_slot(SlotData::new(aggregate.size(), aggregate.align()));
                let args = [
                    function.slot_address(slot, 0),
                    arg,
                    function.number(word, aggregate.size().into()),
                ];
                let copy =
                    function.append(block, Op::MemCopy(Access::new(aggregate.align())), &args, &[]);
                function.set_position(copy, function.position(self.call));
                arg = args[0];
            }
            self.values[callee.params(callee.entry())[index].index()] = Some(arg);
        }
    }

    /// Copies the callee's entry to the end of `entry`. Gives the block that its returns lead to.
    fn copy_blocks(&mut self, entry: Block) -> Block {
        let callee = self.callee;
        let mut blocks = vec![entry];
        for block in callee.blocks().skip(1) {
            blocks.push(self.function.add_block());
            for &param in callee.params(block) {
                self.values[param.index()] =
                    Some(self.function.add_param(blocks[block.index()], callee.ty(param)));
            }
        }
        let after = self.function.add_block();
        let results: SmallVec<[Value; 2]> = self.function.results(self.call).collect();
        self.function.set_params(after, &results);

        for (block, &copy) in callee.blocks().zip(&blocks) {
            callee.insts(block).iter().for_each(|&inst| self.copy_inst(inst, copy));
            let terminator = callee.terminator(block);
            let edges: SmallVec<[Edge; 2]> = if callee.op(terminator) == Op::Return {
                [Edge::new(after, &self.values_for(callee.args(terminator)))].into_iter().collect()
            } else {
                let copy_edge = |edge: &Edge| {
                    let case = edge.case().map(|case| self.value_for(case));
                    Edge::new(blocks[edge.target.index()], &self.values_for(edge.args()))
                        .with_weight(edge.weight)
                        .with_case(case)
                };
                callee.edges(block).iter().map(copy_edge).collect()
            };
            self.function.set_edges(copy, edges);
        }
        after
    }

    fn copy_inst(&mut self, inst: Inst, block: Block) {
        let callee = self.callee;
        let (op, args) = match callee.op(inst) {
            Op::Return => (Op::Jump, SmallVec::new()),
            op => (self.function.import_op(callee, op), self.values_for(callee.args(inst))),
        };
        let types: SmallVec<[Type; 2]> =
            callee.results(inst).map(|result| callee.ty(result)).collect();
        let copy = self.function.append(block, op, &args, &types);
        // What left the callee's frame alone may touch the caller's.
        self.function.set_hints(copy, callee.hints(inst) - Hints::TAIL);
        self.function.set_position(copy, callee.position(inst));
        for (old, new) in callee.results(inst).zip(self.function.results(copy)) {
            self.values[old.index()] = Some(new);
        }
    }

    /// Tells a debugger that the newest instructions and slots are those of an inlined call.
    fn place_in_caller(&mut self, debug: &mut DebugInfo, first_copy: usize) {
        let mut copy = InlinedCopy::new(debug, self.function.position(self.call));
        for inst in (first_copy..self.function.inst_count()).map(Inst::new) {
            self.function.set_position(inst, copy.position(debug, self.function.position(inst)));
        }
        for &binding in self.callee.bindings() {
            let home = match binding.home {
                Home::Slot(slot, at) => self.slots.get(&slot).map(|&slot| Home::Slot(slot, at)),
                Home::BehindSlot(slot, at) => {
                    self.slots.get(&slot).map(|&slot| Home::BehindSlot(slot, at))
                }
                _ => None,
            };
            self.function
                .bindings_mut()
                .extend(home.and_then(|home| copy.binding(debug, binding, home)));
        }
    }

    fn values_for(&mut self, values: &[Value]) -> SmallVec<[Value; 8]> {
        values.iter().map(|&value| self.value_for(value)).collect()
    }

    /// In normal form, what has no counterpart yet is a constant.
    fn value_for(&mut self, value: Value) -> Value {
        *self.values[value.index()].get_or_insert_with(|| match self.callee.def(value) {
            Def::Slot(slot, offset) => self.function.slot_address(self.slots[&slot], offset),
            _ => self.function.import_constant(self.callee, value),
        })
    }
}
