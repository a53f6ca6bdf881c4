//! Instruction selection. Each rule is an arm of a `match`, the most specific first.

/// Emits an instruction that [`inst!`] builds.
macro_rules! emit {
    ($rules:expr, $($inst:expr),+) => {{
        let inst = inst!($($inst),+);
        $rules.emit(inst)
    }};
}

mod arithmetic;
mod atomic;
mod compare;
mod emit;
mod float;
mod intrinsic;
mod lanes;
mod linkage;
mod memory;
mod shuffle;
mod vector;
mod wide;

use tombolo_arm_isa::opcode::*;
use tombolo_arm_isa::operand::Condition;
use tombolo_arm_isa::reg::R11;
use tombolo_arm_isa::{Variant, class, feature};
use tombolo_ir::{Effects, Inst, Op, Type, Value};
use tombolo_isel::{Error, InlineAssembly, InstructionSelector, Selector, VectorUnit};
use tombolo_mir::{self as mir, Constant, Effect, Operand, Properties, VReg};
use tombolo_target::{ClassId, Features, TargetDescription};

use crate::inst::ToOperand;
use crate::pseudo::{JUMP_DISTANCE, JUMP_TABLE, STOP};
use crate::relax::UPDATES;

/// Stands for 64 bits in a pair of general registers, as inline assembly wants them. No vector of
/// this type is left by then.
pub(crate) const PAIR_TYPE: Type = Type::vector(Type::I1, 64).unwrap();

/// The selection rules for one variant.
#[derive(Clone, Copy, Debug)]
pub struct Selection {
    features: Features,
    checks_divisors: bool,
}

impl Selection {
    /// The rules for `variant`, which has VFP.
    pub fn new(variant: Variant) -> Self {
        Self { features: variant.features(), checks_divisors: false }
    }

    /// The same rules, with a trap before `sdiv` or `udiv` divides by zero.
    pub fn checking_divisors(self) -> Self {
        Self { checks_divisors: true, ..self }
    }

    fn has(&self, feature: Features) -> bool {
        self.features.contains(feature)
    }

    fn rules<'s, 'a>(&'s self, cx: &'s mut Selector<'a>) -> Rules<'s, 'a> {
        Rules { cx, target: self, guard: None, undecided: None }
    }
}

/// The rules at work on one instruction.
struct Rules<'s, 'a> {
    cx: &'s mut Selector<'a>,
    target: &'s Selection,
    guard: Option<Guard>,
    /// The condition of the next instruction, which is a comparison that an earlier one may settle.
    undecided: Option<Condition>,
}

/// Makes the instruction that writes `output` conditional.
#[derive(Clone, Copy)]
struct Guard {
    condition: Condition,
    output: VReg,
    otherwise: VReg,
}

impl InstructionSelector for Selection {
    fn word_class(&self) -> ClassId {
        class::GENERAL
    }

    fn class_of(&self, ty: Type) -> Option<ClassId> {
        match ty {
            Type::F16 | Type::F32 => Some(class::SINGLE),
            Type::F64 => Some(class::DOUBLE),
            PAIR_TYPE => Some(class::PAIR),
            _ if ty.is_vector() && self.has(feature::NEON) => vector::class_of(ty),
            _ => None,
        }
    }

    fn supports_float(&self, op: Op, ty: Type) -> bool {
        ty != Type::F16 && float::supports(op, self.has(feature::FUSED))
    }

    fn supports(&self, op: Op) -> bool {
        use Op::*;
        match op {
            Atomic(update, _) => UPDATES.iter().any(|known| known.0 == update),
            CompareExchange(_) | Fence(_) | Prefetch(_) | Select | SDiv | UDiv => true,
            FunnelLeft | ByteSwap | LeadingZeros | TrailingZeros => true,
            _ => matches!(op, WideAdd | WideSub | WideCmp(_)),
        }
    }

    fn allows_unaligned(&self) -> bool {
        true
    }

    fn has_unsigned_loads(&self) -> bool {
        true
    }

    fn inlined_routine(&self, name: &str) -> Option<Effects> {
        match name {
            _ if wide::SHIFTS.contains(&name) => Some(Effects::empty()),
            _ => atomic::wide_operation(name).map(|_| Effects::all()),
        }
    }

    fn vector_unit(&self) -> Option<&dyn VectorUnit> {
        self.has(feature::NEON).then_some(&vector::Neon)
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
        self.rules(selector).with_number(ADD, base, offset, output)
    }

    fn call(&self, selector: &mut Selector<'_>, callee: Value) -> mir::Inst {
        self.rules(selector).call(callee)
    }
}

impl Rules<'_, '_> {
    fn select(&mut self, inst: Inst) -> Result<(), Error> {
        let ir = self.cx.ir();
        let (op, args, results) = (ir.op(inst), ir.args(inst), ir.results(inst));
        let types = || args.iter().copied().chain(results.clone()).map(|value| ir.ty(value));
        match op {
            Op::Load(access) => self.load(access, None, args[0], results.at(0)),
            Op::LoadSigned(access, size) => {
                self.load(access, Some((size, true)), args[0], results.at(0))
            }
            Op::LoadUnsigned(access, size) => {
                self.load(access, Some((size, false)), args[0], results.at(0))
            }
            Op::Store(access) => self.store(access, None, args[0], args[1]),
            Op::StoreLow(access, size) => self.store(access, Some(size), args[0], args[1]),
            Op::Branch => {
                let condition = self.test(args[0]);
                self.cx.emit(mir::Inst::new(B_IF, &[condition.operand(), Operand::Taken]));
            }
            Op::JumpTable => self.jump_table(args[0]),
            Op::IndirectJump => emit!(self, BX, self.cx.reg(args[0])),
            Op::Trap | Op::TrapWith(_) => self.pseudo(STOP, &[]),
            Op::Fence(_) => self.fence(),
            Op::Prefetch(what) => {
                emit!(self, if what.is_code { PLI } else { PLD }, self.cx.reg(args[0]), 0)
            }
            Op::Intrinsic(name, _) => return self.intrinsic(ir.name(name), args, results),
            Op::WideAdd | Op::WideSub => self.add_wide(op, args, results),
            Op::WideSMul | Op::WideUMul => self.multiply_wide(op, args, results),
            Op::Split => return self.split(args[0], results),
            Op::Join => return self.join(args, results.at(0)),
            Op::Bitcast => {
                let (to, from) = (self.cx.reg(results.at(0)), self.cx.reg(args[0]));
                self.copy(to, from);
            }
            _ if results.len() == 0 => return Err(unsupported(op)),
            _ if types().any(Type::is_vector) => return self.vector(op, args, results),
            _ if op != Op::Select && types().any(Type::is_float) => {
                return self.float(op, args, results.at(0));
            }
            _ => {
                let output = self.cx.reg(results.at(0));
                return self.value(op, args, output);
            }
        }
        Ok(())
    }

    /// An operation that has one result.
    fn value(&mut self, op: Op, args: &[Value], output: VReg) -> Result<(), Error> {
        match op {
            _ if let Some(holds) = self.test_joined(op, args) => {
                self.extend_condition(Op::ZExt, holds, output)
            }
            Op::Add | Op::Sub | Op::And | Op::Or | Op::Xor | Op::Shl | Op::LShr | Op::AShr => {
                self.simple(op, args[0], args[1], output)
            }
            Op::Mul => self.multiply(args[0], args[1], output),
            Op::SDiv | Op::UDiv => self.divide(op, args[0], args[1], output),
            Op::FunnelLeft => self.funnel(args, output),
            Op::ZExt | Op::SExt => self.extend_flag(op, args[0], output),
            Op::SExtLow(bits) => self.extract(true, args[0], bits.into(), output),
            Op::Select => self.choose(args[0], args[1], args[2], output),
            Op::ByteSwap => emit!(self, REV, output, self.cx.reg(args[0])),
            Op::LeadingZeros => emit!(self, CLZ, output, self.cx.reg(args[0])),
            Op::TrailingZeros => {
                let reversed = self.cx.temporary();
                emit!(self, RBIT, reversed, self.cx.reg(args[0]));
                emit!(self, CLZ, output, reversed);
            }
            Op::Atomic(update, access) => self.atomic_update(update, access, args, output),
            Op::CompareExchange(access) => self.compare_exchange(access, args, output),
            Op::ThreadLocal(symbol) => self.thread_local(symbol, output),
            Op::ThreadPointer => emit!(self, THREAD_POINTER, output),
            Op::ReturnAddress => {
                self.cx.output().add_properties(Properties::FRAME_POINTER);
                emit!(self, LDR, output, R11, 4);
            }
            _ => return Err(unsupported(op)),
        }
        Ok(())
    }

    fn jump_table(&mut self, index: Value) {
        let index = Operand::input(self.cx.reg(index));
        let table = Operand::Table(self.cx.jump_table());
        if self.cx.is_small() || self.cx.is_position_independent() {
            let base = Operand::register(self.cx.temporary(), Effect::EarlyDef);
            let entry = Operand::output(self.cx.temporary());
            self.pseudo(JUMP_DISTANCE, &[base, entry, table, index]);
        } else {
            self.pseudo(JUMP_TABLE, &[table, index]);
        }
    }
}

fn unsupported(op: Op) -> Error {
    Error::unsupported(format!("on ARM, the operation `{op:?}`"))
}
