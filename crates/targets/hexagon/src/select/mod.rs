//! Instruction selection. Each rule is an arm of a `match`, the most specific first.

mod arithmetic;
mod compare;
mod emit;
mod float;
mod linkage;
mod memory;
mod wide;

use tombolo_hexagon_isa::opcode::*;
use tombolo_hexagon_isa::{class, reg};
use tombolo_ir::{Effects, Function, Inst, Op, Type, Value};
use tombolo_isel::{Error, InlineAssembly, InstructionSelector, Selector};
use tombolo_mir::{self as mir, Constant, Effect, Operand, VReg};
use tombolo_target::ClassId;

use crate::{loops, pairs, pseudo, realign};

/// Hexagon's selection rules.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Selection;

/// The rules at work on one instruction.
struct Rules<'s, 'a> {
    cx: &'s mut Selector<'a>,
}

impl InstructionSelector for Selection {
    fn word_class(&self) -> ClassId {
        class::GENERAL
    }

    fn class_of(&self, ty: Type) -> Option<ClassId> {
        match ty {
            Type::F32 => Some(class::GENERAL),
            Type::F64 => Some(class::PAIR),
            _ => None,
        }
    }

    fn supports_float(&self, op: Op, ty: Type) -> bool {
        float::supports(op, ty)
    }

    fn supports(&self, op: Op) -> bool {
        use Op::*;
        match op {
            CompareExchange(access) => access.align().bytes() == 4,
            LeadingZeros | TrailingZeros | CountOnes | ByteSwap | FunnelLeft => true,
            _ => matches!(op, Select | Fence(_) | Prefetch(_)),
        }
    }

    fn has_unsigned_loads(&self) -> bool {
        true
    }

    fn inlined_routine(&self, name: &str) -> Option<Effects> {
        wide::for_routine(name).map(|_| Effects::empty())
    }

    fn supports_position_independence(&self) -> bool {
        true
    }

    fn inline_assembly(&self) -> Option<&dyn InlineAssembly> {
        Some(self)
    }

    fn prepare(&self, function: &mut Function) -> Result<(), Error> {
        realign::around_calls(function);
        Ok(())
    }

    fn improve(&self, function: &mut Function) {
        loops::count_trips(function);
        pairs::keep_whole(function);
    }

    fn select(&self, cx: &mut Selector<'_>, inst: Inst) -> Result<(), Error> {
        Rules { cx }.select(inst)
    }

    fn constant(&self, cx: &mut Selector<'_>, output: VReg, constant: Constant) -> mir::Inst {
        Rules { cx }.constant(output, constant)
    }

    fn displace(&self, cx: &mut Selector<'_>, output: VReg, base: VReg, offset: i32) {
        Rules { cx }.compute(ADD_IMM, output, &[Operand::input(base), offset.into()])
    }

    fn call(&self, cx: &mut Selector<'_>, callee: Value) -> mir::Inst {
        Rules { cx }.call(callee)
    }
}

impl Rules<'_, '_> {
    fn select(&mut self, inst: Inst) -> Result<(), Error> {
        let ir = self.cx.ir();
        let (op, args) = (ir.op(inst), ir.args(inst));
        match op {
            Op::Store(access) => self.store(access, self.size_of(args[1]), args[0], args[1]),
            Op::StoreLow(access, size) => self.store(access, size, args[0], args[1]),
            Op::Branch => {
                let test = self.test(args[0]);
                let spent = Operand::output(self.cx.output().add_vreg(class::PREDICATE));
                self.emit(test.form_of(JUMP), &[test.predicate.tied(2), Operand::Taken, spent]);
            }
            Op::JumpTable => {
                let index = Operand::input(self.cx.own_reg(args[0]));
                let [scratch, spent] = [(); 2].map(|()| self.cx.temporary());
                let table = Operand::Table(self.cx.jump_table());
                let scratch = Operand::register(scratch, Effect::EarlyDef);
                self.pseudo(
                    pseudo::JUMP_TABLE,
                    &[scratch, table, index.tied(3), Operand::output(spent)],
                );
            }
            Op::IndirectJump => {
                let address = self.input(args[0]);
                self.emit(JUMPR, &[address]);
            }
            Op::Trap | Op::TrapWith(_) => self.pseudo(pseudo::TRAP, &[]),
            Op::Fence(_) => self.emit(BARRIER, &[]),
            Op::Prefetch(_) => {
                let address = self.input(args[0]);
                self.emit(DCFETCH, &[address, 0.into()]);
            }
            Op::Intrinsic(name, _) => return self.intrinsic(ir.name(name), inst),
            Op::WideSMul | Op::WideUMul => self.multiply_wide(op, args, ir.results(inst)),
            Op::Split => {
                let whole = self.cx.reg(args[0]);
                self.split(whole, ir.results(inst));
            }
            _ => {
                return self.value(
                    op,
                    args,
                    ir.results(inst).next().ok_or_else(|| unsupported(op))?,
                );
            }
        }
        Ok(())
    }

    /// An operation that has one result.
    fn value(&mut self, op: Op, args: &[Value], result: Value) -> Result<(), Error> {
        let output = self.cx.reg(result);
        match op {
            Op::Load(access) => self.load(access, self.size_of(result), false, args[0], output),
            Op::LoadSigned(access, size) => self.load(access, size, true, args[0], output),
            Op::LoadUnsigned(access, size) => self.load(access, size, false, args[0], output),
            Op::Add => self.add(args[0], args[1], output),
            Op::Sub => self.subtract(args[0], args[1], output),
            Op::Mul => self.multiply(args[0], args[1], output),
            Op::And | Op::Or | Op::Xor => self.logic(op, args[0], args[1], output),
            Op::Shl | Op::LShr | Op::AShr => self.shift(op, args[0], args[1], output),
            Op::FunnelLeft => self.funnel(args[0], args[1], args[2], output),
            Op::ZExt | Op::SExt => self.extend_flag(op, args[0], output),
            Op::Select => self.choose(args[0], args[1], args[2], output),
            Op::SExtLow(8) => self.apply(SXTB, output, args),
            Op::SExtLow(16) => self.apply(SXTH, output, args),
            Op::ByteSwap => self.apply(SWIZ, output, args),
            Op::LeadingZeros => self.apply(CL0, output, args),
            Op::TrailingZeros => self.apply(CT0, output, args),
            Op::CountOnes => {
                let (word, pair) = (self.input(args[0]), self.new_pair());
                self.compute(COMBINE_IMM_REG, pair, &[0.into(), word]);
                self.compute(POPCOUNT_64, output, &[Operand::input(pair)]);
            }
            Op::Join => self.join(args, output),
            Op::CompareExchange(_) => self.compare_exchange(args, output),
            Op::ThreadLocal(symbol) => self.thread_local(symbol, output),
            Op::ThreadPointer => self.compute(MOV_FROM_CONTROL, output, &[reg::UGP.into()]),
            Op::ReturnAddress => self
                .cx
                .emit_at_entry(mir::Inst::new(MOV, &[Operand::output(output), reg::LR.into()])),
            _ => return self.float(op, args, result).ok_or_else(|| unsupported(op)),
        }
        Ok(())
    }
}

fn unsupported(op: Op) -> Error {
    Error::unsupported(format!("on Hexagon, the operation `{op:?}`"))
}
