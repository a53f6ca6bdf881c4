//! Machine instructions.

use smallvec::SmallVec;
use tombolo_target::{Opcode, Row};

use crate::{Operand, RegOperand};

/// An instruction of the target, or a pseudo-instruction.
///
/// The operands start with the explicit ones of the opcode's row, in the order of its syntax; one
/// that is both read and written stands there as the output. The rest are for the allocator and
/// are never encoded: tied inputs, the fixed registers of calls and short forms, and clobbers.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Inst {
    opcode: Opcode,
    marks: Marks,
    note: Note,
    operands: SmallVec<[Operand; 4]>,
}

// Every pass moves these about, so their size shows in the time to compile.
const _: () = assert!(size_of::<Inst>() <= 48);

impl Clone for Inst {
    /// Copies the operands at once, where the derived method would clone them one by one.
    #[inline]
    fn clone(&self) -> Self {
        Self { operands: SmallVec::from_slice(&self.operands), ..*self }
    }
}

/// A location, or [`FRAME_STEPS`] plus an index. All are equal, so that none changes the code.
#[derive(Clone, Copy, Debug, Default, Eq)]
struct Note(u32);

const FRAME_STEPS: u32 = 1 << 31;

impl PartialEq for Note {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::hash::Hash for Note {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

bitflags::bitflags! {
    /// What is known of one instruction, beyond its row.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Marks: u16 {
        /// A volatile or atomic access, which is neither removed nor moved past another access.
        const ORDERED = 1;
        /// Its first register operand is its only one, an output that has the same value wherever
        /// the instruction runs. The allocator may repeat it rather than spill that.
        const REMATERIALIZABLE = 1 << 1;
        /// A call with no stack arguments whose callee needs nothing of this frame. It may become a
        /// jump if only the return follows it.
        const TAIL = 1 << 2;
        /// The register allocator added it.
        const INSERTED = 1 << 3;
        /// An access to a slot whose address is never taken. It cannot fault, and only another
        /// access with this mark can touch the same bytes.
        const PRIVATE = 1 << 4;
        /// A call that only the return follows, and that must become a jump.
        const MUST_JUMP = 1 << 5;
        /// A trap whose last operand is its code.
        const CODED = 1 << 6;
        /// An access whose address is a multiple of a word's size.
        const ALIGNED = 1 << 7;
    }
}

impl Inst {
    /// An instruction with no marks.
    #[inline]
    pub fn new(opcode: Opcode, operands: &[Operand]) -> Self {
        let operands = SmallVec::from_slice(operands);
        Self { opcode, marks: Marks::empty(), note: Note::default(), operands }
    }

    /// An instruction whose explicit register operands have the effects that `row` gives them, with
    /// a tied input added for each that is both read and written.
    pub fn from_row(opcode: Opcode, row: &Row, operands: &[Operand]) -> Self {
        let mut inst = Self::new(opcode, operands);
        for (index, (expected, operand)) in row.operands().iter().zip(operands).enumerate() {
            if let Some(operand) = operand.as_reg().filter(|_| expected.role().writes()) {
                inst.operands[index] = Operand::output(operand.reg);
                if expected.role().reads() {
                    inst.push(Operand::input(operand.reg).tied(index));
                }
            }
        }
        inst
    }

    /// The same instruction with more marks.
    #[inline]
    pub fn marked(mut self, marks: Marks) -> Self {
        self.marks |= marks;
        self
    }

    /// What the instruction does.
    #[inline]
    pub fn opcode(&self) -> Opcode {
        self.opcode
    }

    /// Changes what the instruction does, keeping its operands.
    #[inline]
    pub fn set_opcode(&mut self, opcode: Opcode) {
        self.opcode = opcode;
    }

    /// The marks.
    #[inline]
    pub fn marks(&self) -> Marks {
        self.marks
    }

    /// Replaces the marks.
    #[inline]
    pub fn set_marks(&mut self, marks: Marks) {
        self.marks = marks;
    }

    /// The number of the place in the source that it comes from, or 0.
    #[inline]
    pub fn location(&self) -> u32 {
        if self.note.0 < FRAME_STEPS { self.note.0 } else { 0 }
    }

    /// Sets the [location](Self::location), which is below 2³¹.
    #[inline]
    pub fn set_location(&mut self, location: u32) {
        self.note = Note(location);
    }

    /// The code of a trap that has one.
    pub fn trap_code(&self) -> Option<u16> {
        let last = self.operands.last().filter(|_| self.marks.contains(Marks::CODED))?;
        last.as_imm()?.try_into().ok()
    }

    /// The same trap, with a code.
    pub fn with_trap_code(mut self, code: u16) -> Self {
        self.push(Operand::Imm(code.into()));
        self.marked(Marks::CODED)
    }

    pub(crate) fn frame_steps(&self) -> Option<usize> {
        self.note.0.checked_sub(FRAME_STEPS).map(|index| index as usize)
    }

    pub(crate) fn set_frame_steps(&mut self, index: usize) {
        self.note = Note(FRAME_STEPS + index as u32);
    }

    /// All operands.
    #[inline]
    pub fn operands(&self) -> &[Operand] {
        &self.operands
    }

    /// All operands, to change them.
    #[inline]
    pub fn operands_mut(&mut self) -> &mut [Operand] {
        &mut self.operands
    }

    /// Adds an operand at the end.
    #[inline]
    pub fn push(&mut self, operand: Operand) {
        self.operands.push(operand);
    }

    /// The operands that are registers.
    #[inline]
    pub fn registers(&self) -> impl Iterator<Item = RegOperand> {
        self.operands.iter().filter_map(|operand| operand.as_reg())
    }
}
