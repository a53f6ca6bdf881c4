//! Code decoded ahead of running it, in blocks that end with a branch and its delay slot.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tombolo_superh_isa::{Variant, opcode, reg, timing};
use tombolo_target::{Flags, Opcode, RegSet, TargetDescription};

use crate::processor::{Decoded, ILLEGAL, ILLEGAL_IN_SLOT};
use crate::timing::Timing;
use crate::{FaultKind, Memory};

const LONGEST_BLOCK: usize = 256;
/// Jumps into the middle of blocks make overlapping ones, so the cache needs a bound of its own.
const MOST_INSTRUCTIONS: usize = 1 << 22;
const RECENT_BLOCKS: usize = 1 << 15;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    pub(crate) address: u32,
    /// The position of its first instruction in the cache.
    first: u32,
    pub(crate) length: u16,
    /// Which instruction is the branch, or else the last.
    pub(crate) exit: u16,
    /// The flags of that instruction.
    pub(crate) exit_flags: Flags,
    pub(crate) timing: Timing,
}

impl Block {
    #[inline(always)]
    pub(crate) fn address_of(&self, index: u16) -> u32 {
        self.address.wrapping_add(2 * u32::from(index))
    }

    #[inline(always)]
    fn range(&self) -> Range<usize> {
        self.first as usize..self.first as usize + usize::from(self.length)
    }
}

pub(crate) struct BlockCache {
    blocks: Vec<Block>,
    instructions: Vec<Decoded>,
    /// The cycles of each instruction.
    costs: Vec<u8>,
    by_address: FxHashMap<u32, u32>,
    /// A guess at the block for the low bits of an address, which saves most look-ups.
    recent: Box<[u32; RECENT_BLOCKS]>,
}

impl BlockCache {
    pub(crate) fn new() -> Self {
        Self {
            blocks: Vec::new(),
            instructions: Vec::new(),
            costs: Vec::new(),
            by_address: FxHashMap::default(),
            recent: vec![0; RECENT_BLOCKS].try_into().expect("the length is the array's"),
        }
    }

    /// The block at `address`, if it is one that was prepared lately.
    #[inline(always)]
    pub(crate) fn recent(&self, address: u32) -> Option<&Block> {
        let guess = self.blocks.get(self.recent[recent_index(address)] as usize);
        guess.filter(|block| block.address == address)
    }

    #[inline(always)]
    pub(crate) fn instructions(&self, block: &Block) -> &[Decoded] {
        &self.instructions[block.range()]
    }

    pub(crate) fn costs(&self, block: &Block) -> &[u8] {
        &self.costs[block.range()]
    }

    /// The first `length` instructions of `block`.
    pub(crate) fn cut_short(&self, block: Block, length: u16) -> Block {
        if length == block.length {
            return block;
        }
        let timing = block.timing.cut_short(&self.costs(&block)[..length.into()]);
        Block { length, exit: length.saturating_sub(1), exit_flags: Flags::NONE, timing, ..block }
    }

    pub(crate) fn clear(&mut self, memory: &mut Memory) {
        self.blocks.clear();
        self.instructions.clear();
        self.costs.clear();
        self.by_address.clear();
        memory.forget_code();
    }

    /// Makes the block at `address` a recent one.
    pub(crate) fn prepare(
        &mut self,
        variant: &Variant,
        memory: &mut Memory,
        address: u32,
    ) -> Result<(), FaultKind> {
        if self.instructions.len() > MOST_INSTRUCTIONS {
            self.clear(memory);
        }
        if !self.by_address.contains_key(&address) {
            let block = self.decode_block(variant, memory, address)?;
            self.by_address.insert(address, self.blocks.len() as u32);
            self.blocks.push(block);
        }
        self.recent[recent_index(address)] = self.by_address[&address];
        Ok(())
    }

    fn decode_block(
        &mut self,
        variant: &Variant,
        memory: &mut Memory,
        address: u32,
    ) -> Result<Block, FaultKind> {
        if !address.is_multiple_of(2) || memory.read(address, &mut [0]).is_err() {
            return Err(FaultKind::WildJump(address));
        }
        let first = self.instructions.len() as u32;
        let (exit_flags, timing) = (Flags::NONE, Timing::default());
        let mut block = Block { address, first, length: 0, exit: 0, exit_flags, timing };
        loop {
            block.exit = block.length;
            let opcode = self.append(variant, memory, &mut block)?;
            if matches!(opcode, ILLEGAL | opcode::TRAPA) {
                return Ok(block);
            }
            block.exit_flags = opcode::row(opcode).flags();
            if block.exit_flags.contains(Flags::DELAYED) {
                self.append(variant, memory, &mut block)?;
            }
            if block.exit_flags.intersects(Flags::CONTROL_FLOW)
                || usize::from(block.length) == LONGEST_BLOCK
            {
                return Ok(block);
            }
        }
    }

    /// Decodes the instruction after `block`, and adds it.
    fn append(
        &mut self,
        variant: &Variant,
        memory: &mut Memory,
        block: &mut Block,
    ) -> Result<Opcode, FaultKind> {
        let address = block.address_of(block.length);
        let word = memory.fetch(address)?;
        let in_slot = block.exit_flags.contains(Flags::DELAYED);
        let mut decoded = Decoded { opcode: ILLEGAL, m: 0, n: 0, value: word.into() };
        let mut cost = 0;
        match variant.decode_word(word) {
            None => {}
            Some(inst) if in_slot && !fits_slot(variant, inst.opcode()) => {
                decoded.opcode = ILLEGAL_IN_SLOT;
            }
            Some(inst) => {
                let registers = || inst.operands().iter().filter_map(|operand| operand.as_reg());
                let encodings = || registers().map(|it| variant.registers()[it.index()].encoding());
                let referred = inst.referred_address(variant, address.into()).map(|it| it as u32);
                let number = inst.operands().iter().find_map(|operand| operand.as_imm());
                decoded = Decoded {
                    opcode: inst.opcode(),
                    m: encodings().next().unwrap_or(0),
                    n: encodings().next_back().unwrap_or(0),
                    value: referred.or(number.map(|it| it as u32)).unwrap_or(word.into()),
                };

                // A load fills the register that its row names, or else its last operand.
                let row = inst.row(variant);
                let loads = match (row.timing(), registers().next_back()) {
                    (timing::LOAD | timing::POP, Some(last))
                        if row.implicit_writes().is_empty() =>
                    {
                        reg::units(last)
                    }
                    (timing::LOAD | timing::POP, _) => row.implicit_writes(),
                    _ => RegSet::EMPTY,
                };
                let uses = inst.reads(variant) | inst.writes(variant);
                cost = block.timing.push(inst.opcode(), uses, loads);
            }
        }
        self.instructions.push(decoded);
        self.costs.push(cost);
        block.length += 1;
        Ok(decoded.opcode)
    }
}

#[inline(always)]
fn recent_index(address: u32) -> usize {
    address as usize / 2 % RECENT_BLOCKS
}

/// Whether the instruction may be in a delay slot. J2 would run a PC-relative load there, but from
/// the wrong address.
fn fits_slot(variant: &Variant, opcode: Opcode) -> bool {
    use opcode::*;
    match opcode {
        BT | BF | BT_S | BF_S | BRA | BRAF | JMP | BSR | BSRF | JSR | RTS | RTE | TRAPA => false,
        MOVA | LOAD_W_PC | LOAD_L_PC | ICBI | PREFI => false,
        LDC_SR | LDC_SR_INC => !variant.cpu().has(LDC_BANK),
        _ => true,
    }
}
