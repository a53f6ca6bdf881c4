//! Collects the instructions that replace a pseudo-instruction, and lends scratch registers.

use smallvec::SmallVec;
use tombolo_mir::{Block, Constant, FrameStep, Function, Inst, Liveness, Machine, Marks, Operand};
use tombolo_target::{Opcode, Reg, RegSet};

/// Where a [`FrameLowering`](crate::FrameLowering) puts its instructions.
pub struct Emitter<'a> {
    machine: &'a Machine,
    pub(crate) function: &'a mut Function,
    /// The units that belong to the caller and are not saved.
    kept: RegSet,
    /// Solved when a scratch register is first needed, which in most functions is never.
    liveness: Option<Liveness>,
    block: Block,
    /// What is live before each of the block's original instructions and after the last, or empty.
    live: Vec<RegSet>,
    /// The index of the original instruction that is being replaced or preceded.
    pub(crate) position: usize,
    /// The location that new instructions get.
    pub(crate) location: u32,
    /// Units that are not free here, though they may be dead.
    pub(crate) withheld: RegSet,
    /// The new instructions, each with the index of the original one that it goes before.
    insts: Vec<(usize, Inst)>,
    /// The indices of the original instructions that go.
    pub(crate) replaced: Vec<usize>,
    /// Registers that point into the frame, with their distance from the frame's base.
    pub(crate) bases: SmallVec<[(Reg, i64); 4]>,
}

impl<'a> Emitter<'a> {
    pub(crate) fn new(machine: &'a Machine, function: &'a mut Function, kept: RegSet) -> Self {
        Self {
            machine,
            function,
            kept,
            liveness: None,
            block: Block::new(0),
            live: Vec::new(),
            position: 0,
            location: 0,
            withheld: RegSet::EMPTY,
            insts: Vec::new(),
            replaced: Vec::new(),
            bases: SmallVec::new(),
        }
    }

    /// The target's tables.
    pub fn machine(&self) -> &'a Machine {
        self.machine
    }

    /// The function.
    pub fn function(&self) -> &Function {
        self.function
    }

    /// Tells what the instruction that was added last does to the frame.
    pub fn describe(&mut self, steps: &[FrameStep]) {
        let (_, inst) = self.insts.last_mut().expect("an instruction to describe");
        self.function.set_frame_steps(inst, steps);
    }

    /// Adds an instruction, whose registers get their effects from its row.
    pub fn emit(&mut self, opcode: Opcode, operands: &[Operand]) {
        self.emit_marked(opcode, operands, Marks::empty());
    }

    /// As [`emit`](Self::emit), with marks.
    pub fn emit_marked(&mut self, opcode: Opcode, operands: &[Operand], marks: Marks) {
        self.push(Inst::from_row(opcode, self.machine.row(opcode), operands).marked(marks));
    }

    /// Adds an instruction as it is.
    #[inline]
    pub fn push(&mut self, mut inst: Inst) {
        inst.set_location(self.location);
        if !self.bases.is_empty() {
            self.forget_bases(self.machine.reads_and_writes(self.function, &inst).1);
        }
        self.insts.push((self.position, inst));
    }

    /// Passes over the current instruction, which stays.
    #[inline]
    pub(crate) fn keep(&mut self) {
        if !self.bases.is_empty() {
            self.forget_bases(self.machine.reads_and_writes(self.function, &self.rest()[0]).1);
        }
    }

    fn forget_bases(&mut self, written: RegSet) {
        self.bases.retain(|&mut (base, _)| !self.machine.units(base).intersects(written));
    }

    /// An operand for a number that no instruction can hold.
    pub fn constant(&mut self, value: i64) -> Operand {
        Operand::Constant(self.function.add_constant(Constant::Number(value)))
    }

    /// An operand for the address of whatever has this C name.
    pub fn address_of(&mut self, name: &str) -> Operand {
        Operand::Constant(self.function.add_constant(Constant::Routine(name.into())))
    }

    /// The units that may be overwritten here. They never include a result.
    pub fn free(&mut self) -> RegSet {
        self.spent() - self.live[self.position]
    }

    /// The units that nothing after the instruction at hand needs, though it may read them.
    pub fn spent(&mut self) -> RegSet {
        let (machine, function) = (self.machine, &*self.function);
        if self.live.is_empty() {
            let liveness = self
                .liveness
                .get_or_insert_with(|| Liveness::keeping(machine, function, self.kept));
            let mut live = liveness.live_out(machine, function, self.block);
            self.live.push(live);
            for inst in function[self.block].insts.iter().rev() {
                live = liveness.before(machine, function, inst, live);
                self.live.push(live);
            }
            self.live.reverse();
        }
        RegSet::range(0, RegSet::CAPACITY) - self.live[self.position + 1] - self.withheld
    }

    /// A [free](Self::free) register that can hold an address, if there is one.
    pub fn scratch(&mut self) -> Option<Reg> {
        let free = self.free();
        self.pointer_among(free)
    }

    /// Says that `reg` now points `offset` bytes from the base of the current access, for later
    /// ones to use.
    pub fn note_base(&mut self, reg: Reg, offset: i64) {
        self.bases.push((reg, offset));
    }

    /// A register of the stack pointer's class within `units`, if possible not a known base.
    pub(crate) fn pointer_among(&self, units: RegSet) -> Option<Reg> {
        let class = self.machine.class_of(self.machine.stack_pointer())?;
        let members = class.members().iter().copied();
        members
            .filter(|&reg| units.contains(self.machine.units(reg)))
            .min_by_key(|&reg| self.bases.iter().any(|&(base, _)| base == reg))
    }

    /// Turns to a block, whose instructions stay in place until [`finish`](Self::finish).
    pub(crate) fn start(&mut self, block: Block) {
        (self.block, self.position) = (block, 0);
        self.live.clear();
        self.bases.clear();
    }

    /// The block's original instructions, from the current one on.
    pub(crate) fn rest(&self) -> &[Inst] {
        &self.function[self.block].insts[self.position..]
    }

    /// Makes the changes to the block.
    pub(crate) fn finish(&mut self) {
        let insts = &mut self.function[self.block].insts;
        if self.insts.iter().map(|(index, _)| index).eq(&self.replaced) {
            self.insts.drain(..).for_each(|(index, inst)| insts[index] = inst);
        } else {
            let mut merged = Vec::with_capacity(insts.len() + self.insts.len());
            let (mut new, mut replaced) =
                (self.insts.drain(..).peekable(), self.replaced.iter().peekable());
            for (index, inst) in insts.drain(..).enumerate() {
                merged.extend(std::iter::from_fn(|| Some(new.next_if(|new| new.0 == index)?.1)));
                if replaced.next_if_eq(&&index).is_none() {
                    merged.push(inst);
                }
            }
            *insts = merged;
        }
        self.replaced.clear();
    }
}
