//! Instruction selection. Each rule is an arm of a `match`, the most specific first.

mod arithmetic;
mod atomic;
mod compare;
mod emit;
mod float;
mod linkage;
mod memory;
mod shift;

use tombolo_ir::{Inst, Op, Type, Value};
use tombolo_isel::{Error, InlineAssembly, InstructionSelector, Selector};
use tombolo_mir::{self as mir, Constant, Operand, VReg};
use tombolo_superh_isa::opcode::*;
use tombolo_superh_isa::{AtomicModel, Variant, class};
use tombolo_target::ClassId;

use crate::pseudo;

/// The selection rules for one variant.
#[derive(Clone, Copy, Debug)]
pub struct Selection {
    pub(crate) variant: Variant,
    has_dynamic_shifts: bool,
}

impl Selection {
    /// The rules for `variant`, which is at least an SH-2.
    pub fn new(variant: Variant) -> Self {
        Self { variant, has_dynamic_shifts: variant.cpu().has(SHLD) }
    }

    fn rules<'s, 'a>(&'s self, cx: &'s mut Selector<'a>) -> Rules<'s, 'a> {
        Rules { cx, variant: &self.variant, has_dynamic_shifts: self.has_dynamic_shifts }
    }
}

/// The rules at work on one instruction.
struct Rules<'s, 'a> {
    cx: &'s mut Selector<'a>,
    variant: &'s Variant,
    has_dynamic_shifts: bool,
}

impl InstructionSelector for Selection {
    fn word_class(&self) -> ClassId {
        class::GENERAL
    }

    fn class_of(&self, ty: Type) -> Option<ClassId> {
        float::class_of(&self.variant, ty)
    }

    fn supports_float(&self, op: Op, ty: Type) -> bool {
        float::supports(&self.variant, op, ty)
    }

    fn supports(&self, op: Op) -> bool {
        match op {
            Op::Atomic(..) | Op::CompareExchange(_) => {
                atomic::supports(self.variant.atomic_model(), op)
            }
            Op::Fence(_) => self.variant.atomic_model() == AtomicModel::HardLlcs,
            Op::Prefetch(_) => self.variant.cpu().has(MOVCA),
            Op::SDiv | Op::UDiv | Op::FunnelLeft | Op::ByteSwap => true,
            Op::WideCmp(condition) => !condition.is_signed(),
            _ => matches!(op, Op::WideAdd | Op::WideSub),
        }
    }

    fn supports_position_independence(&self) -> bool {
        true
    }

    fn inline_assembly(&self) -> Option<&dyn InlineAssembly> {
        Some(self)
    }

    fn displacement_reach(&self) -> Option<u32> {
        Some(4 * (memory::DISPLACEMENTS as u32 - 1))
    }

    fn select(&self, selector: &mut Selector<'_>, inst: Inst) -> Result<(), Error> {
        self.rules(selector).select(inst)
    }

    fn constant(&self, selector: &mut Selector<'_>, output: VReg, constant: Constant) -> mir::Inst {
        self.rules(selector).constant(output, constant)
    }

    fn displace(&self, selector: &mut Selector<'_>, output: VReg, base: VReg, offset: i32) {
        self.rules(selector).add_number(base, offset, false, output)
    }

    fn call(&self, selector: &mut Selector<'_>, callee: Value) -> mir::Inst {
        self.rules(selector).call(callee)
    }
}

impl Rules<'_, '_> {
    fn select(&mut self, inst: Inst) -> Result<(), Error> {
        let ir = self.cx.ir();
        let (op, args) = (ir.op(inst), ir.args(inst));
        match op {
            Op::Store(access) if ir.ty(args[1]).is_float() => {
                self.access_float(access, args[0], args[1], true)
            }
            Op::Load(access) if ir.ty(ir.result(inst)).is_float() => {
                self.access_float(access, args[0], ir.result(inst), false)
            }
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
            Op::Trap | Op::TrapWith(_) => self.emit(pseudo::TRAP, &[]),
            Op::Fence(_) => self.emit(SYNCO, &[]),
            Op::Prefetch(_) => {
                let address = self.cx.reg(args[0]);
                self.emit(PREF, &[Operand::input(address)]);
            }
            Op::Intrinsic(name, _) => {
                return Err(Error::unsupported(format!(
                    "on SuperH, the intrinsic `{}`",
                    ir.name(name)
                )));
            }
            Op::WideAdd | Op::WideSub => self.add_wide(op, args, ir.results(inst)),
            Op::WideSMul | Op::WideUMul => self.multiply_wide(op, args, ir.results(inst)),
            _ => match ir.results(inst).next() {
                Some(result)
                    if (ir.ty(result).is_float() || matches!(op, Op::Split | Op::FToS))
                        && self.float(inst) => {}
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
            Op::Atomic(update, access) => self.atomic_update(update, access, args, output),
            Op::CompareExchange(access) => self.compare_exchange(access, args, output),
            Op::ThreadLocal(symbol) => self.thread_local(symbol, output),
            Op::ThreadPointer => self.emit(STC_GBR, &[Operand::output(output)]),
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
