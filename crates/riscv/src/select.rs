//! Selection rules. A rule folds an operand's instruction in by not asking for its register.

use tombolo_ir::{Access, Def, Inst, IntCondition, Op, Value};
use tombolo_isel::{Error, InstructionSelector, Selector};
use tombolo_mir::{self as mir, Constant, Marks, Operand, VReg, pseudo};
use tombolo_target::{ClassId, Opcode};

use crate::Rv32;
use crate::opcode::*;
use crate::pseudo::{CALL, CONSTANT, JUMP_TABLE};
use crate::reg::{RA, WORD, ZERO};

impl InstructionSelector for Rv32 {
    fn word_class(&self) -> ClassId {
        WORD
    }

    fn supports(&self, op: Op) -> bool {
        matches!(op, Op::SDiv | Op::UDiv | Op::SRem | Op::URem | Op::Fence(_))
    }

    fn has_unsigned_loads(&self) -> bool {
        true
    }

    fn select(&self, selector: &mut Selector<'_>, inst: Inst) -> Result<(), Error> {
        let ir = selector.ir();
        let results = Vec::from_iter(ir.results(inst).map(|result| selector.reg(result)));
        Rules(selector).select(ir.op(inst), ir.args(inst), &results)
    }

    fn constant(&self, selector: &mut Selector<'_>, output: VReg, constant: Constant) -> mir::Inst {
        let output = Operand::output(output);
        match constant {
            Constant::Number(number) if SHORT.accepts(number) => {
                mir::Inst::new(LI, &[output, (number as i32).into()])
            }
            _ => mir::Inst::new(CONSTANT, &[output, Rules(selector).operand_for(constant)]),
        }
    }

    fn call(&self, selector: &mut Selector<'_>, callee: Value) -> mir::Inst {
        let def = selector.ir().def(callee);
        match selector.link_time_constant(def).filter(|_| !matches!(def, Def::Number(_))) {
            Some(named) => mir::Inst::new(CALL, &[Rules(selector).operand_for(named)]),
            None => mir::Inst::new(JALR, &[Rules(selector).input(callee)]),
        }
    }
}

struct Rules<'s, 'a>(&'s mut Selector<'a>);

impl Rules<'_, '_> {
    fn select(&mut self, op: Op, args: &[Value], results: &[VReg]) -> Result<(), Error> {
        let narrow = |bytes, [byte, half]: [Opcode; 2]| if bytes == 1 { byte } else { half };
        match (op, args, results) {
            (Op::Load(access), &[address], &[to]) => {
                self.access(LW, access, Operand::output(to), address);
            }
            (Op::LoadSigned(access, bytes), &[address], &[to]) => {
                self.access(narrow(bytes, [LB, LH]), access, Operand::output(to), address);
            }
            (Op::LoadUnsigned(access, bytes), &[address], &[to]) => {
                self.access(narrow(bytes, [LBU, LHU]), access, Operand::output(to), address);
            }
            (Op::Store(access), &[address, value], _) => {
                let value = Operand::input(self.0.reg(value));
                self.access(SW, access, value, address);
            }
            (Op::StoreLow(access, bytes), &[address, value], _) => {
                let value = self.input(value);
                self.access(narrow(bytes, [SB, SH]), access, value, address);
            }
            (Op::WideSMul | Op::WideUMul, &[a, b], &[low, high]) => {
                let factors = [self.input(a), self.input(b)];
                self.compute(MUL, low, factors);
                self.compute(if op == Op::WideSMul { MULH } else { MULHU }, high, factors);
            }
            (Op::SExtLow(bits), &[value], &[to]) => {
                let (value, spare) = (self.input(value), (32 - i32::from(bits)).into());
                let raised = self.temporary(SLLI, [value, spare]);
                self.compute(SRAI, to, [raised, spare]);
            }
            (Op::ZExt, &[condition], &[to]) => self.truth(to, condition),
            (Op::SExt, &[condition], &[to]) => {
                let bit = self.0.temporary();
                self.truth(bit, condition);
                self.compute(SUB, to, [ZERO.into(), Operand::input(bit)]);
            }
            (Op::Branch, &[condition], _) => {
                let (opcode, a, b) = self.comparison(condition);
                let operands = [self.input(a), self.input(b), Operand::Taken];
                self.emit(opcode, &operands);
            }
            (Op::JumpTable, &[index], _) => {
                let index = self.input(index);
                let (offset, table) =
                    (self.temporary(SLLI, [index, 2.into()]), self.0.jump_table());
                self.emit(JUMP_TABLE, &[Operand::Table(table), offset]);
            }
            (Op::IndirectJump, &[address], _) => {
                let address = self.input(address);
                self.emit(JR, &[address]);
            }
            (Op::ReturnAddress, _, &[to]) => {
                let operands = [Operand::output(to), RA.into(), 0.into()];
                self.0.emit_at_entry(mir::Inst::new(ADDI, &operands));
            }
            (Op::Fence(_), ..) => self.emit(FENCE, &[]),
            (Op::Trap | Op::TrapWith(_), ..) => {
                self.emit(EBREAK, &[]);
                self.emit(pseudo::UNREACHABLE, &[]);
            }
            (_, &[a, b], &[to]) if let Some(opcode) = register_form(op) => {
                self.binary(opcode, to, a, b);
            }
            _ => return Err(Error::unsupported(format!("on RV32IM, the operation `{op:?}`"))),
        }
        Ok(())
    }

    /// An instruction on two values, with the second in line if there is a form for that.
    fn binary(&mut self, opcode: Opcode, to: VReg, a: Value, b: Value) {
        let fits =
            |&(form, number): &(Opcode, i64)| ROWS[form.index()].operands()[2].accepts(number);
        let (opcode, second) =
            match immediate_form(opcode).zip(self.0.ir().as_number(b)).filter(fits) {
                Some((form, number)) => (form, (number as i32).into()),
                None => (opcode, self.input(b)),
            };
        let first = self.input(a);
        self.compute(opcode, to, [first, second]);
    }

    /// The branch that is taken if `condition` holds, and its operands.
    fn comparison(&self, condition: Value) -> (Opcode, Value, Value) {
        use IntCondition::*;
        let Some((Op::ICmp(condition), &[a, b])) = self.0.producer(condition) else {
            unreachable!("legalisation leaves no `i1` but that of a comparison");
        };
        match condition {
            Eq => (BEQ, a, b),
            Ne => (BNE, a, b),
            Slt => (BLT, a, b),
            Sge => (BGE, a, b),
            Sgt => (BLT, b, a),
            Sle => (BGE, b, a),
            Ult => (BLTU, a, b),
            Uge => (BGEU, a, b),
            Ugt => (BLTU, b, a),
            Ule => (BGEU, b, a),
        }
    }

    /// Sets `to` to 1 if `condition` holds, and else to 0.
    fn truth(&mut self, to: VReg, condition: Value) {
        let (branch, a, b) = self.comparison(condition);
        let test = match branch {
            BEQ | BNE => XOR,
            BLT | BGE => SLT,
            _ => SLTU,
        };
        if matches!(branch, BLT | BLTU) {
            return self.binary(test, to, a, b);
        }
        let outcome = self.0.temporary();
        self.binary(test, outcome, a, b);
        match branch {
            BNE => self.compute(SLTU, to, [ZERO.into(), Operand::input(outcome)]),
            _ => self.compute(SLTIU, to, [Operand::input(outcome), 1.into()]),
        }
    }

    fn access(&mut self, opcode: Opcode, access: Access, register: Operand, address: Value) {
        let inst = match (opcode, self.0.ir().def(address)) {
            // The frame pass makes these, once it knows where the slot is.
            (LW | SW, Def::Slot(slot, offset)) => {
                let opcode = if opcode == LW { pseudo::LOAD_SLOT } else { pseudo::STORE_SLOT };
                mir::Inst::new(opcode, &[register, Operand::Slot(slot), offset.into()])
            }
            _ => {
                let (base, displacement) = self.displaced(address).unwrap_or((address, 0));
                mir::Inst::new(opcode, &[register, displacement.into(), self.input(base)])
            }
        };
        self.0.emit(inst.marked(if access.is_plain() { Marks::empty() } else { Marks::ORDERED }));
    }

    /// The base and the displacement of an address that has one within reach.
    fn displaced(&self, address: Value) -> Option<(Value, i32)> {
        let (Op::Add, &[base, bytes]) = self.0.producer(address)? else { return None };
        let bytes = self.0.ir().as_number(bytes).filter(|&bytes| SHORT.accepts(bytes))?;
        Some((base, bytes as i32))
    }

    fn input(&mut self, value: Value) -> Operand {
        match self.0.ir().as_number(value) {
            Some(0) => ZERO.into(),
            _ => Operand::input(self.0.reg(value)),
        }
    }

    fn operand_for(&mut self, constant: Constant) -> Operand {
        Operand::Constant(self.0.output().add_constant(constant))
    }

    /// Computes something into a new register, and gives that as an input.
    fn temporary(&mut self, opcode: Opcode, inputs: [Operand; 2]) -> Operand {
        let output = self.0.temporary();
        self.compute(opcode, output, inputs);
        Operand::input(output)
    }

    fn compute(&mut self, opcode: Opcode, to: VReg, [first, second]: [Operand; 2]) {
        self.emit(opcode, &[Operand::output(to), first, second]);
    }

    fn emit(&mut self, opcode: Opcode, operands: &[Operand]) {
        self.0.emit(mir::Inst::new(opcode, operands));
    }
}

fn register_form(op: Op) -> Option<Opcode> {
    Some(match op {
        Op::Add => ADD,
        Op::Sub => SUB,
        Op::Mul => MUL,
        Op::And => AND,
        Op::Or => OR,
        Op::Xor => XOR,
        Op::Shl => SLL,
        Op::LShr => SRL,
        Op::AShr => SRA,
        Op::SDiv => DIV,
        Op::UDiv => DIVU,
        Op::SRem => REM,
        Op::URem => REMU,
        _ => return None,
    })
}

fn immediate_form(opcode: Opcode) -> Option<Opcode> {
    Some(match opcode {
        ADD => ADDI,
        AND => ANDI,
        OR => ORI,
        XOR => XORI,
        SLL => SLLI,
        SRL => SRLI,
        SRA => SRAI,
        SLT => SLTI,
        SLTU => SLTIU,
        _ => return None,
    })
}
