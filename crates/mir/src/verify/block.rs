//! The shape of blocks: one terminator, and edges that suit it and the blocks that they lead to.

use tombolo_target::Flags;

use super::{Check, Stage, Verifier, VerifyError, require};
use crate::{Block, BlockData, Edge, Inst, Operand, pseudo};

impl Verifier<'_> {
    pub(super) fn blocks(&self) -> Result<(), VerifyError> {
        if self.function.blocks().len() == 0 {
            return self.in_block(Block::new(0), Err("the function has no entry".into()));
        }
        self.function.blocks().try_for_each(|block| self.in_block(block, self.header(block)))?;
        for block in self.function.blocks() {
            let data = &self.function[block];
            for (index, inst) in data.insts.iter().enumerate() {
                self.in_inst(block, index, self.inst(inst))?;
                self.in_inst(block, index, self.position(block, index, inst))?;
            }
            self.in_inst(block, data.insts.len() - 1, self.exits(data))?;
        }
        Ok(())
    }

    fn header(&self, block: Block) -> Check {
        let BlockData { params, insts, frequency, .. } = &self.function[block];
        require!(!insts.is_empty(), "the block is empty");
        require!(frequency.is_finite() && *frequency >= 0.0, "its frequency is {frequency}");
        require!(block.index() != 0 || params.is_empty(), "the entry has parameters");
        params.iter().try_for_each(|&param| self.register_exists(param.into()))
    }

    fn position(&self, block: Block, index: usize, inst: &Inst) -> Check {
        let is_terminator = self.machine.row(inst.opcode()).has(Flags::BRANCH | Flags::RETURN);
        let is_last = index + 1 == self.function[block].insts.len();
        require!(is_last || !is_terminator, "a terminator stands before the block's end");
        require!(is_terminator || !is_last, "the block ends without a terminator");
        let is_first = block.index() == 0 && index == 0;
        require!(is_first || inst.opcode() != pseudo::ENTRY, "it does not start the function");
        let chooses = |operand: &Operand| *operand == Operand::Taken;
        require!(is_last || !inst.operands().iter().any(chooses), "only a terminator has edges");
        Ok(())
    }

    fn exits(&self, data: &BlockData) -> Check {
        let (terminator, count) = (data.terminator(), data.edges().len());
        let row = self.machine.row(terminator.opcode());
        let names_taken = terminator.operands().contains(&Operand::Taken);
        let wanted = match terminator.opcode() {
            pseudo::JUMP => 1,
            pseudo::UNREACHABLE => 0,
            _ if row.has(Flags::RETURN) => 0,
            _ if row.has(Flags::CONDITIONAL) => 2,
            _ if names_taken => 1,
            _ => count,
        };
        require!(count == wanted, "the number of edges is {count}, not {wanted}");
        require!(names_taken || !row.has(Flags::CONDITIONAL), "it has no operand `taken`");
        for &operand in terminator.operands() {
            if let Operand::Table(table) = operand {
                for &edge in self.function.table(table) {
                    require!((edge as usize) < count, "the block has no edge number {edge}");
                }
            }
        }
        data.edges().iter().try_for_each(|edge| self.edge(edge))
    }

    fn edge(&self, edge: &Edge) -> Check {
        let (Edge { target, probability, .. }, args) = (edge, edge.args());
        require!(target.index() < self.function.blocks().len(), "there is no {target}");
        require!(target.index() != 0, "an edge leads to the entry");
        require!(
            probability.is_finite() && *probability >= 0.0,
            "the edge to {target} has the probability {probability}"
        );
        let params = &self.function[*target].params;
        require!(
            self.stage == Stage::Ssa || args.is_empty(),
            "the edge to {target} still has arguments"
        );
        require!(
            args.len() == params.len(),
            "the number of arguments for {target} is {}, not {}",
            args.len(),
            params.len()
        );
        for (&arg, &param) in args.iter().zip(params) {
            self.register_exists(arg.into())?;
            require!(
                self.function.class(arg) == self.function.class(param),
                "{} and the parameter {} of {target} differ in class",
                self.text.register(arg),
                self.text.register(param)
            );
        }
        Ok(())
    }
}
