//! The operands of machine instructions.

use tombolo_target::Reg;

use crate::{Block, Slot};

tombolo_ir::ids! {
    /// A virtual register.
    VReg "v";
    /// A [`Constant`](crate::Constant) of a function. Equal constants have equal ids.
    ConstantId "constant";
    /// A set of register units of a function. Equal sets have equal ids.
    ClobberId "clobbers";
    /// A jump table of a function.
    TableId "table";
}

/// A virtual or a physical register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register(u32);

impl Register {
    const FIRST_VIRTUAL: u32 = 1 << 16;

    /// That of a physical register is its own, and any other is higher.
    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    /// The register, if it is virtual.
    #[inline]
    pub fn as_virtual(self) -> Option<VReg> {
        self.0.checked_sub(Self::FIRST_VIRTUAL).map(VReg)
    }

    /// The register, if it is physical.
    #[inline]
    pub fn as_physical(self) -> Option<Reg> {
        (self.0 < Self::FIRST_VIRTUAL).then(|| Reg::at(self.0 as usize))
    }
}

impl From<VReg> for Register {
    #[inline]
    fn from(vreg: VReg) -> Self {
        Self(vreg.0 + Self::FIRST_VIRTUAL)
    }
}

impl From<Reg> for Register {
    #[inline]
    fn from(reg: Reg) -> Self {
        Self(reg.index() as u32)
    }
}

/// What an instruction does with a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    /// Reads it.
    Use,
    /// Writes it, once all inputs have been read.
    Def,
    /// Writes it while inputs are still needed, so it shares a register with none of them.
    EarlyDef,
}

/// Which physical register an operand needs. The allocator leaves it on the operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Constraint {
    /// Any member of the virtual register's class.
    Any,
    /// Any member, though this one would save an instruction.
    Prefers(Reg),
    /// This one.
    Fixed(Reg),
    /// On an input: the register of the output that is the operand with this index.
    Tied(u8),
    /// Any member, though one that starts this many units into the register of the instruction's
    /// first operand would save an instruction.
    Part(u8),
}

/// A register, with what the instruction does to it and asks of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct RegOperand {
    /// The register.
    pub reg: Register,
    /// Whether it is read or written.
    pub effect: Effect,
    /// Where it must be.
    pub constraint: Constraint,
}

/// An operand of an [`Inst`](crate::Inst).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Operand {
    /// A register.
    Reg(RegOperand),
    /// A number.
    Imm(i32),
    /// An address, or a number that the instruction cannot hold.
    Constant(ConstantId),
    /// A stack slot, until the frame is laid out.
    Slot(Slot),
    /// In a conditional branch: where the block's first edge leads. Otherwise it takes the second.
    Taken,
    /// A block, once blocks are laid out.
    Block(Block),
    /// A jump table.
    Table(TableId),
    /// The register units that a call destroys.
    Clobbers(ClobberId),
}

impl Operand {
    /// A register that is read.
    #[inline]
    pub fn input(reg: impl Into<Register>) -> Self {
        Self::register(reg, Effect::Use)
    }

    /// A register that is written.
    #[inline]
    pub fn output(reg: impl Into<Register>) -> Self {
        Self::register(reg, Effect::Def)
    }

    /// A register with no constraint.
    #[inline]
    pub fn register(reg: impl Into<Register>, effect: Effect) -> Self {
        Self::Reg(RegOperand { reg: reg.into(), effect, constraint: Constraint::Any })
    }

    /// The same register operand, which must be in `reg`.
    #[inline]
    pub fn fixed(self, reg: Reg) -> Self {
        self.constrained(Constraint::Fixed(reg))
    }

    /// The same input, in the register of the output that is operand number `output`.
    #[inline]
    pub fn tied(self, output: usize) -> Self {
        self.constrained(Constraint::Tied(output as u8))
    }

    /// The same register operand with another constraint.
    ///
    /// # Panics
    /// If this is not a register.
    #[inline]
    pub fn constrained(self, constraint: Constraint) -> Self {
        Self::Reg(RegOperand {
            constraint,
            ..self.as_reg().expect("only registers are constrained")
        })
    }

    /// The register, if this is one.
    #[inline]
    pub fn as_reg(self) -> Option<RegOperand> {
        if let Self::Reg(operand) = self { Some(operand) } else { None }
    }

    /// The physical register, if this is one.
    #[inline]
    pub fn as_physical(self) -> Option<Reg> {
        self.as_reg()?.reg.as_physical()
    }

    /// The number, if this is one.
    #[inline]
    pub fn as_imm(self) -> Option<i32> {
        if let Self::Imm(value) = self { Some(value) } else { None }
    }
}

impl From<Reg> for Operand {
    /// The register as an input.
    #[inline]
    fn from(reg: Reg) -> Self {
        Self::input(reg)
    }
}

impl From<i32> for Operand {
    #[inline]
    fn from(value: i32) -> Self {
        Self::Imm(value)
    }
}
