//! Replaces the pseudo-instructions, and adds prologues and epilogues.
//!
//! An access that is out of reach of the frame's base goes through any register that is known to
//! point near it. If there is none and enough neighbours follow, a free register is made to.

use tombolo_mir::{Block, Function, Inst, Machine, Marks, Operand, Properties, SlotKind, pseudo};
use tombolo_target::{Flags, Opcode, Reg, RegSet};

use crate::shrink_wrap::Framing;
use crate::slots::Slots;
use crate::{Access, Direction, Emitter, Frame, FrameError, FrameLowering};

/// How many instructions are searched for neighbours.
const WINDOW: usize = 32;

/// How many accesses must share a base for it to beat reaching each on its own.
const SHARERS: usize = 3;

/// The pseudo-instructions that are replaced.
const LOWERED: [Opcode; 7] = {
    use pseudo::*;
    [ENTRY, COPY, UNDEFINED, LOAD_SLOT, STORE_SLOT, SLOT_ADDRESS, RETURN]
};

pub(crate) fn run(
    machine: &Machine,
    target: &dyn FrameLowering,
    function: &mut Function,
    frame: &Frame,
    slots: &Slots,
    extent: &[Framing],
) -> Result<(), FrameError> {
    let callers = machine.callee_saved(function) | target.return_address();
    let blocks = function.blocks();
    let out = Emitter::new(machine, function, callers - frame.saved);
    let base = if frame.is_dynamic { machine.frame_pointer() } else { machine.stack_pointer() };
    let mut rewriter = Rewriter { machine, target, frame, slots, callers, base, out };
    blocks.zip(extent).try_for_each(|(block, &framing)| rewriter.block(block, framing))
}

struct Rewriter<'a> {
    machine: &'a Machine,
    target: &'a dyn FrameLowering,
    frame: &'a Frame,
    slots: &'a Slots,
    /// The units that hold the caller's values wherever the frame does not stand.
    callers: RegSet,
    /// The register through which slots are found.
    base: Reg,
    out: Emitter<'a>,
}

impl Rewriter<'_> {
    fn block(&mut self, block: Block, framing: Framing) -> Result<(), FrameError> {
        self.out.start(block);
        (self.out.withheld, self.out.location) = (self.callers, 0);
        if framing == Framing::Built {
            self.target.prologue(self.frame, &mut self.out)?;
        }
        if framing != Framing::Absent {
            self.out.withheld = RegSet::EMPTY;
        }
        while let Some(opcode) = self.out.rest().first().map(Inst::opcode) {
            self.out.location = self.out.rest()[0].location();
            let mut leaving = None;
            if framing != Framing::Absent && self.machine.row(opcode).has(Flags::RETURN) {
                self.out.withheld = self.callers;
                if opcode == pseudo::RETURN && !self.out.function.is(Properties::INTERRUPT) {
                    leaving = Some(self.target.leave(self.frame, &mut self.out)?);
                } else {
                    self.target.epilogue(self.frame, &mut self.out)?;
                }
            }
            if let Some(mut ret) = leaving {
                self.out.rest()[0].operands().iter().for_each(|&result| ret.push(result));
                self.out.push(ret);
                self.out.replaced.push(self.out.position);
            } else if LOWERED.contains(&opcode) {
                self.instruction(&self.out.rest()[0].clone())?;
                self.out.replaced.push(self.out.position);
            } else if self.machine.is_pseudo(opcode) && self.expand()? {
                self.out.replaced.push(self.out.position);
            } else {
                self.out.keep();
            }
            self.out.position += 1;
        }
        self.out.finish();
        Ok(())
    }

    /// Lets the target replace the pseudo-instruction at hand, unless it transfers control.
    fn expand(&mut self) -> Result<bool, FrameError> {
        let inst = &self.out.rest()[0];
        if self.machine.row(inst.opcode()).has(Flags::CONTROL_FLOW) {
            return Ok(false);
        }
        self.target.expand(&inst.clone(), &mut self.out)
    }

    fn instruction(&mut self, inst: &Inst) -> Result<(), FrameError> {
        let reg = |index: usize| inst.operands()[index].as_physical().expect("a physical register");
        match inst.opcode() {
            pseudo::COPY => self.target.copy(reg(0), reg(1), &mut self.out)?,
            pseudo::LOAD_SLOT => self.access(Direction::Load, reg(0), inst)?,
            pseudo::STORE_SLOT => self.access(Direction::Store, reg(0), inst)?,
            pseudo::SLOT_ADDRESS => {
                let (base, offset) = self.place(inst).expect("a slot and an offset");
                self.address(reg(0), base, offset)?;
            }
            pseudo::RETURN => {
                let mut ret = if self.out.function.is(Properties::INTERRUPT) {
                    self.target.interrupt_return(self.out.function)?
                } else {
                    self.target.return_instruction()
                };
                inst.operands().iter().for_each(|&result| ret.push(result));
                self.out.push(ret);
            }
            _ => {}
        }
        Ok(())
    }

    /// The base and the offset of the byte that an instruction names, if it names a slot.
    fn place(&self, inst: &Inst) -> Option<(Reg, i64)> {
        let &[_, Operand::Slot(slot), Operand::Imm(offset), ..] = inst.operands() else {
            return None;
        };
        let start = match self.out.function.slot(slot).kind {
            SlotKind::Outgoing => return Some((self.machine.stack_pointer(), offset.into())),
            SlotKind::Incoming => self.frame.size(),
            _ => self.slots.offset(slot),
        };
        let bias =
            if self.frame.is_dynamic { self.target.frame_pointer_offset(self.frame) } else { 0 };
        Some((self.base, i64::from(start) - i64::from(bias) + i64::from(offset)))
    }

    fn address(&mut self, to: Reg, base: Reg, offset: i64) -> Result<(), FrameError> {
        self.target.address(to, base, offset, &mut self.out)?;
        if base == self.base && !self.target.reach(to).accepts(offset) {
            self.out.note_base(to, offset);
        }
        Ok(())
    }

    fn access(&mut self, direction: Direction, reg: Reg, inst: &Inst) -> Result<(), FrameError> {
        let (base, offset) = self.place(inst).expect("a slot and an offset");
        let mut marks = inst.marks() & Marks::ORDERED;
        let is_private =
            matches!(inst.operands()[1], Operand::Slot(slot) if !self.slots.escapes(slot));
        marks.set(Marks::PRIVATE, is_private);
        let mut access = Access { direction, reg, base, offset, marks };

        let reach = self.target.reach(reg);
        if base == self.base && !reach.accepts(offset) {
            let near = |out: &Emitter<'_>| {
                out.bases.iter().copied().find(|&(_, start)| reach.accepts(offset - start))
            };
            if near(&self.out).is_none()
                && let Some((shared, start)) = self.shared_base(reg, offset)
            {
                self.address(shared, base, start)?;
            }
            if let Some((base, start)) = near(&self.out) {
                (access.base, access.offset) = (base, offset - start);
            }
        }
        self.target.access(access, &mut self.out)?;
        if base != self.base {
            self.out.bases.clear();
        }
        Ok(())
    }

    /// A free register and the offset to point it at, if enough accesses from this one on can
    /// use it before it is overwritten.
    fn shared_base(&mut self, reg: Reg, offset: i64) -> Option<(Reg, i64)> {
        let span = self.target.reach(reg).max();
        let mut free = self.out.free();
        let (mut lowest, mut highest, mut count) = (offset, offset, 0);
        let mut chosen = None;
        for inst in self.out.rest().iter().take(WINDOW) {
            if matches!(inst.opcode(), pseudo::LOAD_SLOT | pseudo::STORE_SLOT)
                && let Some((base, other)) = self.place(inst)
                && base == self.base
                && other > span
                && highest.max(other) - lowest.min(other) <= span
            {
                let Some(shared) = self.out.pointer_among(free) else { break };
                (lowest, highest, count) = (lowest.min(other), highest.max(other), count + 1);
                chosen = Some((shared, lowest));
            }
            free = free - self.machine.reads_and_writes(self.out.function, inst).1;
        }
        chosen.filter(|&(_, start)| {
            count >= SHARERS && self.target.reach(reg).accepts(offset - start)
        })
    }
}
