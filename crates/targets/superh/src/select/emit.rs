//! Builds instructions in the few shapes that SuperH has, with their ties and fixed registers.

use tombolo_ir::{Def, Value};
use tombolo_mir::{self as mir, Constant, Operand, VReg};
use tombolo_superh_isa::opcode::{self, *};
use tombolo_superh_isa::reg::{PR, R0, T, units};
use tombolo_target::{Opcode, Reg, Role};

use super::Rules;
use crate::pseudo;

pub(super) fn fits_imm8(number: i32) -> bool {
    i8::try_from(number).is_ok()
}

impl Rules<'_, '_> {
    pub(super) fn emit(&mut self, opcode: Opcode, operands: &[Operand]) {
        self.cx.emit(mir::Inst::new(opcode, operands));
    }

    pub(super) fn number(&self, value: Value) -> Option<i32> {
        self.cx.ir().as_number(value).map(|number| number as i32)
    }

    /// A register that holds `number`, perhaps for other instructions too.
    pub(super) fn shared_number(&mut self, number: i32) -> VReg {
        self.cx.constant(Def::Number(number.into()))
    }

    /// A register that holds `number` for the next instruction to destroy.
    pub(super) fn own_number(&mut self, number: i32) -> VReg {
        self.cx.own_constant(Def::Number(number.into()))
    }

    /// `opcode m,n` or `opcode #imm,n`, where n is `input` before and `output` after.
    pub(super) fn update(&mut self, opcode: Opcode, m: Operand, input: VReg, output: VReg) {
        self.emit(opcode, &[m, Operand::output(output), Operand::input(input).tied(1)]);
    }

    /// `opcode m,n` for an instruction that reads both and writes neither.
    pub(super) fn read_both(&mut self, opcode: Opcode, m: VReg, n: VReg) {
        self.emit(opcode, &[Operand::input(m), Operand::input(n)]);
    }

    /// An instruction with one input and one output. `ADD` stands for doubling.
    pub(super) fn step(&mut self, opcode: Opcode, input: VReg, output: VReg) {
        match opcode::row(opcode).operands() {
            [_] => self.emit(opcode, &[Operand::output(output), Operand::input(input).tied(0)]),
            [_, n] if n.role() == Role::Both => {
                self.update(opcode, Operand::input(input), input, output)
            }
            _ => self.emit(opcode, &[Operand::input(input), Operand::output(output)]),
        }
    }

    /// Runs `input` through a chain of [steps](Self::step), and gives the last one's output.
    pub(super) fn steps(&mut self, input: VReg, opcodes: &[Opcode]) -> VReg {
        opcodes.iter().fold(input, |input, &opcode| {
            let output = self.cx.temporary();
            self.step(opcode, input, output);
            output
        })
    }

    /// Like [`Self::steps`], ending in `output`.
    pub(super) fn steps_into(&mut self, input: VReg, opcodes: &[Opcode], output: VReg) {
        let (&last, earlier) = opcodes.split_last().unwrap_or((&MOV, &[]));
        let input = self.steps(input, earlier);
        self.step(last, input, output);
    }

    pub(super) fn steps_from(&mut self, value: Value, opcodes: &[Opcode], output: VReg) {
        let input = self.cx.own_reg(value);
        self.steps_into(input, opcodes, output);
    }

    /// Calls one of libgcc's assembly routines, which change only PR, T, their result in R0 and
    /// `clobbers`. One of those is no input, to hold the routine's address if need be.
    pub(super) fn call_helper(
        &mut self,
        name: &'static str,
        inputs: [(Value, Reg); 2],
        clobbers: &[Reg],
        output: VReg,
    ) {
        let mut call = if self.cx.is_hot() {
            mir::Inst::new(JSR, &[Operand::input(self.cx.routine(name))])
        } else {
            mir::Inst::new(
                pseudo::CALL,
                &[Operand::Constant(self.cx.output().add_constant(Constant::Routine(name.into())))],
            )
        };
        let clobbers = clobbers.iter().fold(units(PR) | units(T), |all, &reg| all | units(reg));
        call.push(Operand::Clobbers(self.cx.output().add_clobbers(clobbers)));
        for (value, register) in inputs {
            call.push(Operand::input(self.cx.own_reg(value)).fixed(register));
        }
        call.push(Operand::output(output).fixed(R0));
        self.cx.emit(call);
    }
}
