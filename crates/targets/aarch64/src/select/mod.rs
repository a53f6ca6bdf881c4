//! Instruction selection. Each rule is an arm of a `match`, the most specific first.

mod arithmetic;
mod atomic;
mod compare;
mod emit;
mod fields;
mod float;
mod linkage;
mod memory;
mod row;
mod shuffle;
mod vector;

use tombolo_aarch64_isa::opcode::*;
use tombolo_aarch64_isa::{Shape, Variant, class, feature, reg};
use tombolo_ir::{Function, Inst, Op, Ordering, Type, Value};
use tombolo_isel::{Error, InlineAssembly, InstructionSelector, Selector, VectorUnit};
use tombolo_mir::{self as mir, Constant, Effect, Operand, VReg};
use tombolo_target::{ClassId, Opcode, TargetDescription};

use crate::{prepare, pseudo, types};

/// The selection rules for one variant.
#[derive(Clone, Copy, Debug)]
pub struct Selection {
    pub(crate) variant: Variant,
}

/// The rules at work on one instruction.
struct Rules<'s, 'a> {
    cx: &'s mut Selector<'a>,
    variant: &'s Variant,
}

impl Selection {
    /// The rules for `variant`.
    pub fn new(variant: Variant) -> Self {
        Self { variant }
    }

    fn rules<'s, 'a>(&'s self, cx: &'s mut Selector<'a>) -> Rules<'s, 'a> {
        Rules { cx, variant: &self.variant }
    }
}

impl InstructionSelector for Selection {
    fn word_class(&self) -> ClassId {
        class::WORD
    }

    fn class_of(&self, ty: Type) -> Option<ClassId> {
        types::class_of(&self.variant, ty)
    }

    fn prepare(&self, function: &mut Function) -> Result<(), Error> {
        prepare::prepare(&self.variant, function)
    }

    fn supports_float(&self, op: Op, ty: Type) -> bool {
        float::supports(&self.variant, op, ty)
    }

    fn supports(&self, op: Op) -> bool {
        match op {
            Op::Atomic(..) | Op::CompareExchange(_) => atomic::supports(&self.variant, op),
            Op::CountOnes => self.variant.has(CNT_8B),
            Op::SDiv | Op::UDiv | Op::FunnelLeft | Op::ByteSwap | Op::Select => true,
            Op::LeadingZeros | Op::TrailingZeros | Op::Fence(_) | Op::Prefetch(_) => true,
            _ => matches!(op, Op::WideAdd | Op::WideSub | Op::WideCmp(_)),
        }
    }

    fn allows_unaligned(&self) -> bool {
        true
    }

    fn has_unsigned_loads(&self) -> bool {
        true
    }

    fn vector_unit(&self) -> Option<&dyn VectorUnit> {
        self.variant.features().contains(feature::SIMD).then_some(self)
    }

    fn supports_position_independence(&self) -> bool {
        true
    }

    fn inline_assembly(&self) -> Option<&dyn InlineAssembly> {
        Some(self)
    }

    fn select(&self, selector: &mut Selector<'_>, inst: Inst) -> Result<(), Error> {
        self.rules(selector).select(inst)
    }

    fn constant(&self, selector: &mut Selector<'_>, output: VReg, constant: Constant) -> mir::Inst {
        self.rules(selector).constant(output, constant)
    }

    fn displace(&self, selector: &mut Selector<'_>, output: VReg, base: VReg, offset: i32) {
        self.rules(selector).add_number(Shape::X, Operand::input(base), offset.into(), output);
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
            Op::Store(access) => self.store(access, ir.ty(args[1]).bits() / 8, args[0], args[1]),
            Op::StoreLow(access, size) => self.store(access, size.into(), args[0], args[1]),
            Op::Branch => self.branch(args[0]),
            Op::JumpTable => {
                let (index, entry) = (self.input(args[0]), self.cx.temporary());
                let table = Operand::Table(self.cx.jump_table());
                self.emit(
                    pseudo::JUMP_TABLE,
                    &[Operand::register(entry, Effect::Def), table, index],
                );
            }
            Op::IndirectJump => {
                let address = self.input(args[0]);
                self.emit(BR, &[address]);
            }
            Op::Trap | Op::TrapWith(_) => self.emit(pseudo::TRAP, &[]),
            Op::Fence(ordering) => self.emit(DMB, &[barrier(ordering).into()]),
            Op::Prefetch(prefetch) => {
                let kind = if prefetch.is_code { 8 } else { 16 * i32::from(prefetch.is_write) };
                let level = [1, 4, 2, 0][usize::from(prefetch.locality.min(3))];
                let address = self.input(args[0]);
                self.emit(PRFM, &[(kind | level).into(), address, 0.into()]);
            }
            Op::Intrinsic(..) => {
                let results = ir.results(inst).map(|result| self.cx.reg(result)).collect();
                self.row(self.prepared_row(args), &args[1..], results);
            }
            Op::WideAdd | Op::WideSub => self.add_wide(op, args, ir.results(inst)),
            Op::WideSMul | Op::WideUMul => self.multiply_wide(op, args, ir.results(inst)),
            Op::Split => self.split(args[0], ir.results(inst)),
            _ => {
                let result = ir.results(inst).next().ok_or_else(|| unsupported(op))?;
                return self.value(op, args, result).ok_or_else(|| unsupported(op));
            }
        }
        Ok(())
    }

    /// An operation that has one result.
    fn value(&mut self, op: Op, args: &[Value], result: Value) -> Option<()> {
        let (ir, output) = (self.cx.ir(), self.cx.reg(result));
        let ty = ir.ty(result);
        let from = args.first().map_or(ty, |&arg| ir.ty(arg));
        match op {
            Op::Load(access) => self.load(access, ty.bits() / 8, false, args[0], output),
            Op::LoadSigned(access, size) => self.load(access, size.into(), true, args[0], output),
            Op::LoadUnsigned(access, size) => {
                self.load(access, size.into(), false, args[0], output)
            }
            Op::Select if !ty.is_int() => self.select_whole(args, ty, output),
            Op::Join => self.join(args, output),
            Op::Bitcast => self.copy(args[0], output),
            _ if ty.is_vector() || from.is_vector() => return self.vector(op, args, ty, output),
            _ if ty.is_float() || from.is_float() => return self.float(op, args, ty, output),
            Op::Atomic(update, access) => self.atomic_update(update, access, args, output),
            Op::CompareExchange(access) => self.compare_exchange(access, args, output),
            Op::ThreadLocal(symbol) => self.thread_local(symbol, output),
            Op::ThreadPointer => self.put(MRS_THREAD, output, &[]),
            Op::ReturnAddress => {
                let operands = [Operand::output(output), reg::LR.into()];
                self.cx.emit_at_entry(mir::Inst::new(MOV_X, &operands));
            }
            _ => return self.integer(Shape::X, op, args, output),
        }
        Some(())
    }

    /// The row of an intrinsic, which [`prepare`] has made its first operand.
    fn prepared_row(&self, args: &[Value]) -> Opcode {
        let index = self.number(args[0]).expect("an intrinsic has been prepared");
        Opcode::new(index as u16)
    }
}

/// The option of `dmb` for a fence: `ishld` or `ish`.
fn barrier(ordering: Ordering) -> i32 {
    if ordering == Ordering::Acquire { 9 } else { 11 }
}

fn unsupported(op: Op) -> Error {
    Error::unsupported(format!("on AArch64, the operation `{op:?}`"))
}
