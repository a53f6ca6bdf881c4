//! One machine instruction with its final operands.

use smallvec::SmallVec;
use tombolo_target::{Meaning, Opcode, Reg, RegSet, Role, Row, TargetDescription};

use crate::{Expr, Symbol};

/// The value of one explicit operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Operand {
    /// A register.
    Reg(Reg),
    /// A number as assembly writes it. In a PC-relative operand it is the distance in bytes from
    /// the [fixup's base](tombolo_target::FixupRow::base).
    Imm(i64),
    /// A value that is known once symbols have their addresses. In a PC-relative operand it is the
    /// address referred to.
    Expr(Expr),
}

impl Operand {
    /// The register, if this is one.
    #[inline]
    pub const fn as_reg(&self) -> Option<Reg> {
        if let Self::Reg(reg) = *self { Some(reg) } else { None }
    }

    /// The number, if this is one.
    #[inline]
    pub const fn as_imm(&self) -> Option<i64> {
        if let Self::Imm(value) = *self { Some(value) } else { None }
    }
}

impl From<Reg> for Operand {
    #[inline]
    fn from(reg: Reg) -> Self {
        Self::Reg(reg)
    }
}

impl From<i64> for Operand {
    #[inline]
    fn from(value: i64) -> Self {
        Self::Imm(value)
    }
}

impl From<Expr> for Operand {
    #[inline]
    fn from(expr: Expr) -> Self {
        Self::Expr(expr)
    }
}

impl From<Symbol> for Operand {
    #[inline]
    fn from(symbol: Symbol) -> Self {
        Self::Expr(symbol.into())
    }
}

/// An opcode and its explicit operands, in the order of the row's syntax.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Inst {
    opcode: Opcode,
    operands: SmallVec<[Operand; 4]>,
}

impl Inst {
    /// An instruction that has no operands yet.
    #[inline]
    pub fn new(opcode: Opcode) -> Self {
        Self { opcode, operands: SmallVec::new() }
    }

    /// This instruction with one more operand.
    #[inline]
    pub fn with(mut self, operand: impl Into<Operand>) -> Self {
        self.push(operand);
        self
    }

    /// Adds an operand.
    #[inline]
    pub fn push(&mut self, operand: impl Into<Operand>) {
        self.operands.push(operand.into());
    }

    /// The opcode.
    #[inline]
    pub fn opcode(&self) -> Opcode {
        self.opcode
    }

    /// The explicit operands.
    #[inline]
    pub fn operands(&self) -> &[Operand] {
        &self.operands
    }

    /// The explicit operands, to be changed.
    #[inline]
    pub fn operands_mut(&mut self) -> &mut [Operand] {
        &mut self.operands
    }

    /// The instruction's row in `target`'s table.
    #[inline]
    pub fn row(&self, target: &(impl TargetDescription + ?Sized)) -> &'static Row {
        &target.rows()[self.opcode.index()]
    }

    /// Every register unit that the instruction reads, as an operand or implicitly. One with a
    /// condition also reads what it may leave unwritten.
    pub fn reads(&self, target: &(impl TargetDescription + ?Sized)) -> RegSet {
        let row = self.row(target);
        let reads = row.implicit_reads() | self.operand_units(target, Role::reads);
        let tested = row.operands().iter().zip(self.operands()).find_map(|(row, operand)| {
            let Meaning::Condition { flags, always } = row.meaning() else { return None };
            (operand.as_imm() != Some(always.into())).then_some(flags)
        });
        tested.map_or(reads, |flags| {
            reads | target.registers()[flags.index()].units() | self.writes(target)
        })
    }

    /// Every register unit that the instruction writes, as an operand or implicitly.
    pub fn writes(&self, target: &(impl TargetDescription + ?Sized)) -> RegSet {
        self.row(target).implicit_writes() | self.operand_units(target, Role::writes)
    }

    /// Where a decoded instruction at `address` branches to or finds its literal, if an operand
    /// tells.
    pub fn referred_address(
        &self,
        target: &(impl TargetDescription + ?Sized),
        address: u64,
    ) -> Option<u64> {
        self.row(target).operands().iter().zip(self.operands()).find_map(|(row, operand)| {
            let base = target.fixups()[row.fixup()?.index()].base(address);
            Some(base.wrapping_add_signed(operand.as_imm()?))
        })
    }

    fn operand_units(
        &self,
        target: &(impl TargetDescription + ?Sized),
        counts: fn(Role) -> bool,
    ) -> RegSet {
        let (registers, mut units) = (target.registers(), RegSet::EMPTY);
        for (row, operand) in self.row(target).operands().iter().zip(self.operands()) {
            match (*operand, row.meaning()) {
                _ if !counts(row.role()) => {}
                (Operand::Reg(reg), _) => units |= registers[reg.index()].units(),
                (Operand::Imm(list), Meaning::List(first)) => {
                    for (bit, register) in (0..64).zip(&registers[first.index()..]) {
                        if list >> bit & 1 != 0 {
                            units |= register.units();
                        }
                    }
                }
                _ => {}
            }
        }
        units
    }
}
