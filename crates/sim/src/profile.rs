//! Records where the time goes: by block, and by chain of calls.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tombolo_target::Flags;

use crate::Stats;
use crate::block::{Block, BlockCache};
use crate::processor::Processor;
use crate::symbols::Symbols;

/// Deeper calls are shown as made from this depth, or a recursion's stacks would take quadratic space.
const DEEPEST_STACK: usize = 200;

/// The start of a function, or `None` for code outside all functions.
pub(crate) type FunctionId = Option<u32>;

#[derive(Default)]
pub(crate) struct Profiler {
    /// By address and length.
    blocks: FxHashMap<(u32, u16), BlockRecord>,
    pub(crate) stacks: Vec<Stack>,
    stack_ids: FxHashMap<(Option<usize>, FunctionId), usize>,
    frames: Vec<Frame>,
    /// The stack of the last block, while no call or return has followed.
    current: Option<usize>,
}

struct BlockRecord {
    function: FunctionId,
    costs: Box<[u8]>,
    exit: u16,
    runs: u64,
    total: Stats,
}

/// A function together with the chain of calls that led to it.
pub(crate) struct Stack {
    pub(crate) caller: Option<usize>,
    pub(crate) function: FunctionId,
    pub(crate) cycles: u64,
}

/// A call that has not returned.
struct Frame {
    stack: usize,
    return_address: u32,
    stack_pointer: u32,
}

impl Profiler {
    /// Notes a run of `block`, which has left `processor` as it is.
    #[inline(never)]
    pub(crate) fn record(
        &mut self,
        block: &Block,
        cache: &BlockCache,
        cost: Stats,
        processor: &Processor,
        symbols: &Symbols,
    ) {
        let record = self.blocks.entry((block.address, block.length)).or_insert_with(|| {
            let function = symbols.function(block.address).map(|function| function.start);
            let costs = cache.costs(block).into();
            BlockRecord { function, costs, exit: block.exit, runs: 0, total: Stats::default() }
        });
        record.runs += 1;
        record.total += cost;

        let function = record.function;
        let stack = self.stack_of(function);
        self.stacks[stack].cycles += cost.cycles;
        if block.exit_flags.contains(Flags::CALL) {
            // A call that never returns, made over and over, must not pile up frames.
            let (return_address, stack_pointer) = (block.address_of(block.length), processor.r[15]);
            let repeats = |frame: &mut Frame| {
                frame.return_address == return_address && frame.stack_pointer == stack_pointer
            };
            self.frames.pop_if(repeats);
            self.frames.push(Frame { stack, return_address, stack_pointer });
            self.current = None;
        } else if block.exit_flags.contains(Flags::RETURN) {
            self.leave_function(processor);
        }
    }

    /// Notes a return. One that matches no call, as in `longjmp`, leaves all the frames that the
    /// stack pointer has passed.
    pub(crate) fn leave_function(&mut self, processor: &Processor) {
        if self.frames.pop_if(|frame| frame.return_address == processor.pc).is_none() {
            while self.frames.pop_if(|frame| frame.stack_pointer <= processor.r[15]).is_some() {}
        }
        self.current = None;
    }

    pub(crate) fn leave_all_functions(&mut self) {
        self.frames.clear();
        self.current = None;
    }

    /// What each instruction has cost. A block's first bears its wait for the block before.
    pub(crate) fn by_address(&self) -> BTreeMap<u32, Stats> {
        let mut totals = BTreeMap::<u32, Stats>::new();
        for (&(start, _), block) in &self.blocks {
            let own = block.runs * block.costs.iter().map(|&cost| u64::from(cost)).sum::<u64>();
            let waits = (block.total.cycles - block.total.branch_cycles).saturating_sub(own);
            for (index, &cost) in (0..).zip(&block.costs) {
                let branch_cycles = if index == block.exit { block.total.branch_cycles } else { 0 };
                let waits = if index == 0 { waits } else { 0 };
                let cycles = block.runs * u64::from(cost) + branch_cycles + waits;
                *totals.entry(start.wrapping_add(2 * u32::from(index))).or_default() +=
                    Stats { instructions: block.runs, cycles, branch_cycles };
            }
        }
        totals
    }

    /// The stack that has `function` on top. After a tail call it replaces the one that jumped.
    fn stack_of(&mut self, function: FunctionId) -> usize {
        if let Some(current) = self.current.filter(|&it| self.stacks[it].function == function) {
            return current;
        }
        let shown = &self.frames[..self.frames.len().min(DEEPEST_STACK)];
        let caller = shown.last().map(|frame| frame.stack);
        let stack = *self.stack_ids.entry((caller, function)).or_insert_with(|| {
            self.stacks.push(Stack { caller, function, cycles: 0 });
            self.stacks.len() - 1
        });
        *self.current.insert(stack)
    }
}
