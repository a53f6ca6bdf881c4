//! The allocator for unoptimised code: one walk, in which no register outlives its block.
//!
//! A value that another block needs is stored as soon as it is defined. Any other is stored only
//! if it loses its register. The walk changes nothing, so where its greedy choices lead to a dead
//! end, the function is left whole for the full allocator.

mod registers;
mod survey;
mod walk;

use tombolo_mir::{Function, Inst, Machine, Operand, SlotData};
use tombolo_target::Reg;

use crate::points::EdgeId;
use crate::rewrite::put_on_edge;

/// Counts the function's instructions in order, with one more after each block for its edges.
type Moment = u32;

/// All that is to change in the function.
#[derive(Default)]
struct Plan {
    /// For each operand of each instruction, the register that replaces a virtual one.
    registers: Vec<Option<Reg>>,
    /// The moves that go before instructions, in order.
    moves: Vec<(Moment, Inst)>,
    edge_moves: Vec<(EdgeId, Vec<Inst>)>,
    slots: Vec<SlotData>,
}

/// Gives `None`, and changes nothing, if it finds no way.
pub(crate) fn allocate(machine: &Machine, function: &mut Function) -> Option<()> {
    walk::plan(machine, function).map(|plan| plan.apply(function))
}

impl Plan {
    fn apply(self, function: &mut Function) {
        for slot in self.slots {
            function.add_slot(slot);
        }
        let (mut registers, mut moves) = (self.registers.into_iter(), self.moves.into_iter());
        let mut start = 0;
        for block in function.blocks() {
            let data = &mut function[block];
            for inst in &mut data.insts {
                for (operand, chosen) in inst.operands_mut().iter_mut().zip(&mut registers) {
                    if let (Operand::Reg(operand), Some(reg)) = (operand, chosen) {
                        operand.reg = reg.into();
                    }
                }
            }
            let end = start + data.insts.len() as Moment;
            let count = moves.as_slice().iter().take_while(|it| it.0 < end).count();
            if count > 0 {
                let mut merged = Vec::with_capacity(data.insts.len() + count);
                for (inst, moment) in data.insts.drain(..).zip(start..) {
                    while moves.as_slice().first().is_some_and(|it| it.0 == moment) {
                        merged.extend(moves.next().map(|it| it.1));
                    }
                    merged.push(inst);
                }
                data.insts = merged;
            }
            data.params = Vec::new();
            data.edges_mut().iter_mut().for_each(|edge| edge.set_args([]));
            start = end + 1;
        }
        for ((block, index), mut moves) in self.edge_moves {
            put_on_edge(function, block, index as usize, false, &mut moves);
        }
    }
}
