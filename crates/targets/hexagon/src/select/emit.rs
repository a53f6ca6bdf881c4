//! Builds instructions, with their extenders and ties.

use smallvec::SmallVec;
use tombolo_hexagon_isa::{class, form, opcode};
use tombolo_ir::{Type, Value};
use tombolo_mir::{self as mir, Operand, VReg};
use tombolo_target::Opcode;

use super::Rules;
use crate::fitted;

pub(super) type Operands = SmallVec<[Operand; 6]>;

impl Rules<'_, '_> {
    pub(super) fn emit(&mut self, opcode: Opcode, operands: &[Operand]) {
        self.cx.emit(mir::Inst::new(fitted(opcode, operands), operands));
    }

    pub(super) fn pseudo(&mut self, opcode: Opcode, operands: &[Operand]) {
        self.cx.emit(mir::Inst::new(opcode, operands));
    }

    /// `output = opcode(inputs)`.
    pub(super) fn compute(&mut self, opcode: Opcode, output: VReg, inputs: &[Operand]) {
        let mut operands = Operands::from_slice(inputs);
        operands.insert(0, Operand::output(output));
        self.emit(opcode, &operands);
    }

    /// The same, with the registers of `values`.
    pub(super) fn apply(&mut self, opcode: Opcode, output: VReg, values: &[Value]) {
        let inputs = Operands::from_iter(values.iter().map(|&value| self.input(value)));
        self.compute(opcode, output, &inputs);
    }

    /// `output = old; output += opcode(inputs)`, or the like.
    pub(super) fn accumulate(
        &mut self,
        opcode: Opcode,
        output: VReg,
        old: VReg,
        inputs: &[Operand],
    ) {
        let mut inputs = Operands::from_slice(inputs);
        inputs.push(Operand::input(old).tied(0));
        self.compute(opcode, output, &inputs);
    }

    pub(super) fn input(&mut self, value: Value) -> Operand {
        Operand::input(self.cx.reg(value))
    }

    pub(super) fn new_pair(&mut self) -> VReg {
        self.cx.output().add_vreg(class::PAIR)
    }

    /// The bytes of the register that holds `value`.
    pub(super) fn size_of(&self, value: Value) -> u8 {
        if self.cx.ir().ty(value) == Type::F64 { 8 } else { 4 }
    }

    /// The bits of a constant that fills a word.
    pub(super) fn number(&self, value: Value) -> Option<i32> {
        self.cx.ir().as_number(value).filter(|_| self.size_of(value) == 4).map(|it| it as i32)
    }

    /// Whether `opcode` had better hold `number` than find it in a register. In a loop an extender
    /// takes a word of a packet each time, and a register is loaded once.
    pub(super) fn suits(&self, opcode: Opcode, number: i32) -> bool {
        let Some(position) = form::extendable_operand(opcode) else { return false };
        opcode::row(opcode).operands()[position].accepts(number.into()) || !self.cx.is_hot()
    }

    /// `value` as the extendable operand of `opcode`, if it is a number that [suits](Self::suits).
    pub(super) fn immediate(&self, opcode: Opcode, value: Value) -> Option<Operand> {
        self.number(value).filter(|&number| self.suits(opcode, number)).map(Operand::Imm)
    }
}
