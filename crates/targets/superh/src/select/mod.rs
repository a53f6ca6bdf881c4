//! Instruction selection. Each rule is an arm of a `match`, the most specific first.

mod arithmetic;
mod compare;
mod emit;
mod memory;
mod shift;

use tombolo_ir::{Def, Inst, Op, SymbolKind, Value};
use tombolo_isel::{Error, InstructionSelector, Selector};
use tombolo_mir::{self as mir, Constant, Operand, VReg};
use tombolo_superh_isa::opcode::*;
use tombolo_superh_isa::{Variant, class};
use tombolo_target::ClassId;

use crate::pseudo;

/// The selection rules for one variant.
#[derive(Clone, Copy, Debug)]
pub struct Selection {
    has_dynamic_shifts: bool,
}

impl Selection {
    /// The rules for `variant`, which is at least an SH-2.
    pub fn new(variant: Variant) -> Self {
        Self { has_dynamic_shifts: variant.cpu().has(SHLD) }
    }
}

/// The rules at work on one instruction.
struct Rules<'s, 'a> {
    cx: &'s mut Selector<'a>,
    has_dynamic_shifts: bool,
}

impl InstructionSelector for Selection {
    fn word_class(&self) -> ClassId {
        class::GENERAL
    }

    fn supports(&self, op: Op) -> bool {
        matches!(op, Op::SDiv | Op::UDiv | Op::FunnelLeft | Op::ByteSwap)
            || matches!(op, Op::WideAdd | Op::WideSub | Op::WideCmp(_))
    }

    fn displacement_reach(&self) -> Option<u32> {
        Some(4 * (memory::DISPLACEMENTS as u32 - 1))
    }

    fn select(&self, selector: &mut Selector<'_>, inst: Inst) -> Result<(), Error> {
        Rules { cx: selector, has_dynamic_shifts: self.has_dynamic_shifts }.select(inst)
    }

    fn constant(
        &self,
        function: &mut mir::Function,
        output: VReg,
        constant: Constant,
    ) -> mir::Inst {
        let output = Operand::output(output);
        match constant {
            Constant::Number(number @ -128..=127) => {
                mir::Inst::new(MOV_IMM, &[Operand::Imm(number as i32), output])
            }
            _ => mir::Inst::new(
                pseudo::LOAD_CONSTANT,
                &[output, Operand::Constant(function.add_constant(constant))],
            ),
        }
    }

    fn call(&self, selector: &mut Selector<'_>, callee: Value) -> mir::Inst {
        let def = selector.ir().def(callee);
        // A function of this module may turn out to be near. Any other's address is worth keeping.
        let is_direct = match def {
            Def::Symbol(symbol, 0) if selector.symbol(symbol).kind() == SymbolKind::Function => {
                true
            }
            Def::Symbol(_, 0) | Def::Routine(_) => !selector.is_hot(),
            _ => false,
        };
        match selector.link_time_constant(def).filter(|_| is_direct) {
            Some(constant) => mir::Inst::new(
                pseudo::CALL,
                &[Operand::Constant(selector.output().add_constant(constant))],
            ),
            None => mir::Inst::new(JSR, &[Operand::input(selector.reg(callee))]),
        }
    }
}

impl Rules<'_, '_> {
    fn select(&mut self, inst: Inst) -> Result<(), Error> {
        let ir = self.cx.ir();
        let (op, args) = (ir.op(inst), ir.args(inst));
        match op {
            Op::Store(access) => self.store(access, 4, args[0], args[1]),
            Op::StoreLow(access, size) => self.store(access, size.into(), args[0], args[1]),
            Op::Branch => {
                let opcode = if self.test(args[0]) { BT } else { BF };
                self.emit(opcode, &[Operand::Taken]);
            }
            Op::JumpTable => {
                let (index, spent) = (self.cx.own_reg(args[0]), self.cx.temporary());
                let table = Operand::Table(self.cx.jump_table());
                self.emit(
                    pseudo::JUMP_TABLE,
                    &[Operand::output(spent), table, Operand::input(index).tied(0)],
                );
            }
            Op::IndirectJump => {
                let address = self.cx.reg(args[0]);
                self.emit(JMP, &[Operand::input(address)]);
            }
            Op::Trap => self.emit(pseudo::TRAP, &[]),
            Op::WideAdd | Op::WideSub => self.add_wide(op, args, ir.results(inst)),
            Op::WideSMul | Op::WideUMul => self.multiply_wide(op, args, ir.results(inst)),
            _ => match ir.results(inst).next() {
                Some(result) => return self.value(op, args, result),
                None => return Err(unsupported(op)),
            },
        }
        Ok(())
    }

    /// An operation that has one result.
    fn value(&mut self, op: Op, args: &[Value], result: Value) -> Result<(), Error> {
        let output = self.cx.reg(result);
        match op {
            Op::Load(access) => self.load(access, 4, args[0], output),
            Op::LoadSigned(access, size) => self.load(access, size.into(), args[0], output),
            Op::Add => self.add(args[0], args[1], output),
            Op::Sub => self.subtract(args[0], args[1], output),
            Op::Mul => self.multiply(args[0], args[1], output),
            Op::SDiv | Op::UDiv => self.divide(op, args[0], args[1], output),
            Op::And | Op::Or | Op::Xor => self.logic(op, args[0], args[1], output),
            Op::Shl | Op::LShr | Op::AShr => self.shift(op, args[0], args[1], output),
            Op::FunnelLeft => self.funnel(args[0], args[1], args[2], output),
            Op::ZExt | Op::SExt => self.extend_flag(op, args[0], output),
            Op::SExtLow(8) => self.steps_from(args[0], &[EXTS_B], output),
            Op::SExtLow(16) => self.steps_from(args[0], &[EXTS_W], output),
            Op::ByteSwap => self.steps_from(args[0], &[SWAP_B, SWAP_W, SWAP_B], output),
            Op::ReturnAddress => {
                self.cx.emit_at_entry(mir::Inst::new(STS_PR, &[Operand::output(output)]))
            }
            _ => return Err(unsupported(op)),
        }
        Ok(())
    }
}

fn unsupported(op: Op) -> Error {
    Error::unsupported(format!("on SuperH, the operation `{op:?}`"))
}
