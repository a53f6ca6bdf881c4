//! The toy's selection rules: what every target must have, and unsigned division.
//!
//! They fold only an address's displacement and a small addend, so that what a test shows is the
//! work of the shared code.

use tombolo_ir::{Access, Def, Inst, IntCondition, Op, Value};
use tombolo_isel::{Error, InstructionSelector, Selector};
use tombolo_mir::{self as mir, Constant, Marks, Operand, VReg, pseudo};
use tombolo_target::{ClassId, Opcode};

use super::Toy;
use super::opcode::*;
use super::pseudo::{CALL, JUMP_TABLE, LOAD_CONSTANT};
use super::reg::{LOW, PAIR, R0, R1, WORD};

impl InstructionSelector for Toy {
    fn word_class(&self) -> ClassId {
        WORD
    }

    fn supports(&self, op: Op) -> bool {
        matches!(op, Op::UDiv | Op::URem)
    }

    fn select(&self, selector: &mut Selector<'_>, inst: Inst) -> Result<(), Error> {
        let ir = selector.ir();
        let results: Vec<VReg> = ir.results(inst).map(|result| selector.reg(result)).collect();
        let mut rules = Rules { selector };
        match (ir.op(inst), ir.args(inst), &results[..]) {
            (Op::Load(access), &[address], &[to]) => rules.load(access, 4, to, address),
            (Op::LoadSigned(access, bytes), &[address], &[to]) => {
                rules.load(access, bytes, to, address);
            }
            (Op::Store(access), &[address, value], _) => rules.store(access, 4, value, address),
            (Op::StoreLow(access, bytes), &[address, value], _) => {
                rules.store(access, bytes, value, address);
            }
            (op @ (Op::WideUMul | Op::WideSMul), &[a, b], &[low, high]) => {
                let product = rules.selector.output().add_vreg(PAIR);
                let operands = [Operand::output(product), rules.input(a), rules.input(b)];
                rules.emit(if op == Op::WideUMul { MUL_WIDE } else { MUL_SIGNED }, &operands);
                rules.emit(LOW_HALF, &[Operand::output(low), Operand::input(product)]);
                rules.emit(HIGH_HALF, &[Operand::output(high), Operand::input(product)]);
            }
            (op @ (Op::ZExt | Op::SExt), &[condition], &[to]) => rules.truth(op, to, condition),
            (Op::SExtLow(bits), &[value], &[to]) => {
                let (value, raised) = (rules.selector.reg(value), rules.selector.temporary());
                let spare = rules.number(32 - i64::from(bits));
                rules.shift(SHL, raised, value, spare);
                rules.shift(SAR, to, raised, spare);
            }
            (Op::ReturnAddress, _, &[to]) => {
                rules.selector.emit_at_entry(mir::Inst::new(GET_LINK, &[Operand::output(to)]));
            }
            (Op::Branch, &[condition], _) => {
                let opcode = rules.compare(condition);
                rules.emit(opcode, &[Operand::Taken]);
            }
            (Op::JumpTable, &[index], _) => {
                let scratch = Operand::output(rules.selector.temporary());
                let table = Operand::Table(rules.selector.jump_table());
                let operands = [scratch, table, rules.input(index).tied(0)];
                rules.emit(JUMP_TABLE, &operands);
            }
            (Op::IndirectJump, &[address], _) => {
                let address = rules.input(address);
                rules.emit(GOTO_REG, &[address]);
            }
            (Op::Trap | Op::TrapWith(_), ..) => {
                rules.emit(TRAP, &[]);
                rules.emit(pseudo::UNREACHABLE, &[]);
            }
            (op, &[a, b], &[to]) => rules.binary(op, to, a, b)?,
            (op, ..) => return Err(Error::unsupported(format!("{op:?}"))),
        }
        Ok(())
    }

    fn constant(&self, selector: &mut Selector<'_>, output: VReg, constant: Constant) -> mir::Inst {
        let (opcode, operand) = match constant {
            Constant::Number(number) if SMALL.accepts(number) => {
                (MOV_IMM, Operand::Imm(number as i32))
            }
            _ => (LOAD_CONSTANT, Operand::Constant(selector.output().add_constant(constant))),
        };
        mir::Inst::new(opcode, &[Operand::output(output), operand])
    }

    fn call(&self, selector: &mut Selector<'_>, callee: Value) -> mir::Inst {
        match selector.link_time_constant(selector.ir().def(callee)) {
            Some(known) => {
                mir::Inst::new(CALL, &[Operand::Constant(selector.output().add_constant(known))])
            }
            None => mir::Inst::new(CALL_REG, &[Operand::input(selector.reg(callee))]),
        }
    }
}

struct Rules<'a, 'f> {
    selector: &'a mut Selector<'f>,
}

impl Rules<'_, '_> {
    fn binary(&mut self, op: Op, to: VReg, a: Value, b: Value) -> Result<(), Error> {
        let (output, left) = (Operand::output(to), self.selector.reg(a));
        let first = Operand::input(left);
        let addend = self.selector.ir().as_number(b).filter(|&number| SMALL.accepts(number));
        if let (Op::Add, Some(addend)) = (op, addend) {
            self.emit(ADD_IMM, &[output, Operand::Imm(addend as i32), first.tied(0)]);
            return Ok(());
        }
        let right = self.selector.reg(b);
        let second = Operand::input(right);
        match op {
            Op::Add => self.emit(ADD, &[output, first, second]),
            Op::Sub => self.emit(SUB, &[output, first, second]),
            Op::Mul => self.emit(MUL, &[output, first, second]),
            Op::And => self.emit(AND, &[output, second, first.tied(0)]),
            Op::Or => self.emit(OR, &[output, second, first.tied(0)]),
            Op::Xor => self.emit(XOR, &[output, second, first.tied(0)]),
            Op::Shl => self.shift(SHL, to, left, right),
            Op::LShr => self.shift(SHR, to, left, right),
            Op::AShr => self.shift(SAR, to, left, right),
            Op::UDiv => self.emit(DIVIDE, &[second, output.fixed(R0), first.fixed(R0)]),
            Op::URem => self.emit(DIVIDE, &[second, output.fixed(R1), first.fixed(R0)]),
            _ => return Err(Error::unsupported(format!("{op:?}"))),
        }
        Ok(())
    }

    fn shift(&mut self, opcode: Opcode, to: VReg, value: VReg, count: VReg) {
        let low = self.selector.output().add_vreg(LOW);
        self.emit(pseudo::COPY, &[Operand::output(low), Operand::input(count)]);
        let value = Operand::input(value).tied(0);
        self.emit(opcode, &[Operand::output(to), Operand::input(low), value]);
    }

    /// Sets the flag, and gives the branch that is taken when `condition` holds.
    fn compare(&mut self, condition: Value) -> Opcode {
        use IntCondition::*;
        let Some((Op::ICmp(condition), &[a, b])) = self.selector.producer(condition) else {
            panic!("legalisation leaves no `i1` but that of a comparison");
        };
        let (opcode, inputs, branch) = match condition {
            Eq => (EQUAL, [a, b], IF_SET),
            Ne => (EQUAL, [a, b], IF_CLEAR),
            Slt => (LESS, [a, b], IF_SET),
            Sge => (LESS, [a, b], IF_CLEAR),
            Sgt => (LESS, [b, a], IF_SET),
            Sle => (LESS, [b, a], IF_CLEAR),
            Ult => (BELOW, [a, b], IF_SET),
            Uge => (BELOW, [a, b], IF_CLEAR),
            Ugt => (BELOW, [b, a], IF_SET),
            Ule => (BELOW, [b, a], IF_CLEAR),
        };
        let inputs = inputs.map(|value| self.input(value));
        self.emit(opcode, &inputs);
        branch
    }

    /// Extends a comparison's outcome to a word.
    fn truth(&mut self, extend: Op, to: VReg, condition: Value) {
        let is_inverted = self.compare(condition) == IF_CLEAR;
        let is_as_wanted = extend == Op::ZExt && !is_inverted;
        let bit = if is_as_wanted { to } else { self.selector.temporary() };
        self.emit(GET_FLAG, &[Operand::output(bit)]);
        let (output, bit) = (Operand::output(to), Operand::input(bit));
        match (extend, is_inverted) {
            (Op::ZExt, false) => {}
            (Op::SExt, true) => self.emit(ADD_IMM, &[output, Operand::Imm(-1), bit.tied(0)]),
            _ => {
                let minuend = Operand::input(self.number(is_inverted.into()));
                self.emit(SUB, &[output, minuend, bit]);
            }
        }
    }

    fn load(&mut self, access: Access, bytes: u8, to: VReg, address: Value) {
        let opcodes = [LOAD_BYTE, LOAD_SHORT, LOAD, pseudo::LOAD_SLOT];
        self.access(opcodes, access, bytes, Operand::output(to), address);
    }

    fn store(&mut self, access: Access, bytes: u8, value: Value, address: Value) {
        let value = self.input(value);
        self.access(
            [STORE_BYTE, STORE_SHORT, STORE, pseudo::STORE_SLOT],
            access,
            bytes,
            value,
            address,
        );
    }

    fn access(
        &mut self,
        [byte, short, word, in_slot]: [Opcode; 4],
        access: Access,
        bytes: u8,
        register: Operand,
        address: Value,
    ) {
        let inst = match (bytes, self.selector.ir().def(address)) {
            (1, _) => mir::Inst::new(byte, &[register, self.input(address)]),
            (2, _) => mir::Inst::new(short, &[register, self.input(address)]),
            (_, Def::Slot(slot, offset)) => {
                mir::Inst::new(in_slot, &[register, Operand::Slot(slot), Operand::Imm(offset)])
            }
            _ => {
                let (base, displacement) = self.displaced(address).unwrap_or((address, 0));
                mir::Inst::new(word, &[register, self.input(base), Operand::Imm(displacement)])
            }
        };
        let marks = if access.is_plain() { Marks::empty() } else { Marks::ORDERED };
        self.selector.emit(inst.marked(marks));
    }

    fn displaced(&self, address: Value) -> Option<(Value, i32)> {
        let (Op::Add, &[base, bytes]) = self.selector.producer(address)? else { return None };
        let bytes = self.selector.ir().as_number(bytes)?;
        DISPLACEMENTS.accepts(bytes).then_some((base, bytes as i32))
    }

    fn number(&mut self, number: i64) -> VReg {
        self.selector.constant(Def::Number(number))
    }

    fn input(&mut self, value: Value) -> Operand {
        Operand::input(self.selector.reg(value))
    }

    fn emit(&mut self, opcode: Opcode, operands: &[Operand]) {
        self.selector.emit(mir::Inst::new(opcode, operands));
    }
}
