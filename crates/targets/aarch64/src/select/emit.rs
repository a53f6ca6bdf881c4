//! Builds instructions and their operands.

use tombolo_aarch64_isa::{Family, Shape, opcode, reg};
use tombolo_ir::{Def, Value};
use tombolo_mir::{self as mir, Constant, Operand, VReg, pseudo};
use tombolo_target::{ClassId, Opcode, Role};

use super::Rules;

/// The row of a family that is known to have `shape`.
pub(super) fn at(family: Family, shape: Shape) -> Opcode {
    family.at(shape).unwrap_or_else(|| panic!("{} has no shape {shape:?}", family.name()))
}

impl Rules<'_, '_> {
    pub(super) fn emit(&mut self, op: Opcode, operands: &[Operand]) {
        self.cx.emit(mir::Inst::new(op, operands));
    }

    /// Emits an instruction whose first operand is `output`. If the instruction reads that too, the
    /// first of `inputs` is what it holds before.
    pub(super) fn put(&mut self, op: Opcode, output: VReg, mut inputs: &[Operand]) {
        let is_tied = opcode::row(op).operands()[0].role() == Role::Both;
        let old = if is_tied { inputs.split_off_first() } else { None };
        let mut inst = mir::Inst::new(op, &[Operand::output(output)]);
        inputs.iter().copied().chain(old.map(|old| old.tied(0))).for_each(|it| inst.push(it));
        self.cx.emit(inst);
    }

    /// As [`put`](Self::put), into a new register of `class`.
    pub(super) fn make(&mut self, op: Opcode, class: ClassId, inputs: &[Operand]) -> Operand {
        let output = self.cx.output().add_vreg(class);
        self.put(op, output, inputs);
        Operand::input(output)
    }

    /// As [`put`](Self::put), on the registers of `values` and then on `numbers`.
    pub(super) fn apply(&mut self, op: Opcode, output: VReg, values: &[Value], numbers: &[i64]) {
        let mut inputs = smallvec::SmallVec::<[Operand; 4]>::new();
        values.iter().for_each(|&value| inputs.push(self.input(value)));
        numbers.iter().for_each(|&number| inputs.push(self.immediate(number)));
        self.put(op, output, &inputs);
    }

    pub(super) fn copy(&mut self, value: Value, output: VReg) {
        let input = self.input(value);
        self.emit(pseudo::COPY, &[Operand::output(output), input]);
    }

    pub(super) fn number(&self, value: Value) -> Option<i64> {
        self.cx.ir().as_number(value)
    }

    pub(super) fn input(&mut self, value: Value) -> Operand {
        Operand::input(self.cx.reg(value))
    }

    /// A word as an operand that may be the zero register.
    pub(super) fn input_or_zero(&mut self, value: Value) -> Operand {
        if self.number(value) == Some(0) { reg::ZR.into() } else { self.input(value) }
    }

    /// A register that holds `number`, perhaps for other instructions too.
    pub(super) fn in_register(&mut self, number: i64) -> Operand {
        Operand::input(self.cx.constant(Def::Number(number)))
    }

    pub(super) fn immediate(&mut self, number: i64) -> Operand {
        i32::try_from(number).map_or_else(|_| self.linked(Constant::Number(number)), Operand::Imm)
    }

    pub(super) fn linked(&mut self, constant: Constant) -> Operand {
        Operand::Constant(self.cx.output().add_constant(constant))
    }

    pub(super) fn class(&mut self, vreg: VReg) -> ClassId {
        self.cx.output().class(vreg)
    }
}
