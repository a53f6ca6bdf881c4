//! Machine instructions.

use smallvec::SmallVec;
use tombolo_target::{Opcode, Row};

use crate::{Operand, RegOperand};

/// An instruction of the target, or a pseudo-instruction.
///
/// The operands start with the explicit ones of the opcode's row, in the order of its syntax; one
/// that is both read and written stands there as the output. The rest are for the allocator and
/// are never encoded: tied inputs, the fixed registers of calls and short forms, and clobbers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Inst {
    opcode: Opcode,
    marks: Marks,
    operands: SmallVec<[Operand; 3]>,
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
    }
}

impl Inst {
    /// An instruction with no marks.
    #[inline]
    pub fn new(opcode: Opcode, operands: &[Operand]) -> Self {
        Self { opcode, marks: Marks::empty(), operands: SmallVec::from_slice(operands) }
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
