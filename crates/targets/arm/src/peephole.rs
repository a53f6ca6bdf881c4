//! The instructions that two others become once their registers are known, and the latencies.

use std::ops::Range;

use tombolo_arm_isa::opcode::{self, *};
use tombolo_arm_isa::operand::Condition;
use tombolo_arm_isa::reg::{NZCV, SP, units};
use tombolo_arm_isa::timing;
use tombolo_machopt::{Tuning, Window};
use tombolo_mir::{Function, Inst, Operand};
use tombolo_target::{Opcode, Reg, Row};

use crate::inst::{condition_of, immediate, physical, setting_flags};
use crate::multiple::Words;

/// Each access at an offset, with the two that also step the base: before, and after.
const STEPPING: [[Opcode; 3]; 8] = [
    [LDR, LDR_PRE, LDR_POST],
    [LDRB, LDRB_PRE, LDRB_POST],
    [LDRH, LDRH_PRE, LDRH_POST],
    [LDRSB, LDRSB_PRE, LDRSB_POST],
    [LDRSH, LDRSH_PRE, LDRSH_POST],
    [STR, STR_PRE, STR_POST],
    [STRB, STRB_PRE, STRB_POST],
    [STRH, STRH_PRE, STRH_POST],
];

/// ARM's [`Tuning`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Peepholes;

impl Tuning for Peepholes {
    fn number(&self, _function: &Function, inst: &Inst) -> Option<i64> {
        match (inst.opcode(), inst.operands()) {
            (MOV_IMM | MOVW, &[_, _, Operand::Imm(value)]) => Some(value.into()),
            (MVN_IMM, &[_, _, Operand::Imm(value)]) => Some((!value).into()),
            _ => None,
        }
    }

    fn peephole(&self, window: &mut Window<'_>) {
        match window.get(0).opcode() {
            TEQ_IMM => test_result(window).or_else(|| compare_with_zero(window)),
            ADD_IMM | SUB_IMM => step_after_access(window),
            opcode if STEPPING.iter().any(|it| it[0] == opcode) => step_before_access(window),
            _ => None,
        };
    }

    fn joins_accesses(&self) -> bool {
        true
    }

    fn joinable_bytes(&self, inst: &Inst) -> Option<(Reg, Range<i32>)> {
        Words::of(inst).map(|words| (words.base, words.bytes()))
    }

    fn join(&self, lower: &Inst, upper: &Inst) -> Option<Inst> {
        Words::of(lower)?.join(Words::of(upper)?)
    }

    fn latency(&self, row: &Row) -> u32 {
        match row.timing() {
            timing::LOAD | timing::LOAD_MANY => 3,
            timing::MULTIPLY | timing::TRANSFER | timing::VECTOR => 3,
            timing::WIDE | timing::FP_LOAD | timing::FP_ADD => 4,
            timing::DIVIDE | timing::FP_MULTIPLY | timing::FP_DIVIDE => 5,
            timing::VECTOR_MULTIPLY | timing::VECTOR_FLOAT => 5,
            _ => 1,
        }
    }
}

fn always_runs(inst: &Inst) -> bool {
    condition_of(inst) == Some(Condition::Always)
}

/// `sub r,a,b … teq r,#0` becomes `subs r,a,b`. Selection uses `teq` where only N and Z matter.
fn test_result(window: &mut Window<'_>) -> Option<()> {
    let tested = physical(window.get(0), 1);
    let back = window.last_to_touch(units(tested) | units(NZCV))?;
    let mut maker = window.get(back).clone();
    maker.set_opcode(setting_flags(maker.opcode())?);
    let makes_it = always_runs(&maker) && physical(&maker, 1) == tested;
    (makes_it && immediate(window.get(0), 2) == 0).then(|| {
        window.replace(back, maker);
        window.remove(0);
    })
}

/// `cmp` sets all flags, and so waits for no earlier ones.
fn compare_with_zero(window: &mut Window<'_>) -> Option<()> {
    let (tested, number) = (physical(window.get(0), 1), immediate(window.get(0), 2));
    (number == 0).then(|| window.replace(0, inst!(CMP_IMM, tested, 0)))
}

/// The register that `inst` adds a number to in place, and that number.
fn step(inst: &Inst) -> Option<(Reg, i32)> {
    let sign = [(ADD_IMM, 1), (SUB_IMM, -1)].into_iter().find(|it| it.0 == inst.opcode())?.1;
    let reg = physical(inst, 1);
    let is_step = always_runs(inst) && physical(inst, 2) == reg && reg != SP;
    is_step.then(|| (reg, immediate(inst, 3).wrapping_mul(sign)))
}

/// `access`, which also adds `amount` to `base`. Its offset counts from `ahead` past the old base.
fn stepping(access: &Inst, base: Reg, amount: i32, ahead: i32) -> Option<Inst> {
    let [_, before, after] = *STEPPING.iter().find(|it| it[0] == access.opcode())?;
    let (value, offset) = (physical(access, 1), immediate(access, 3).wrapping_add(ahead));
    let opcode = if offset == 0 { after } else { before };
    let fits = always_runs(access)
        && (physical(access, 2) == base && value != base)
        && (offset == 0 || offset == amount)
        && opcode::row(opcode).operands()[3].accepts(amount.into());
    fits.then(|| inst!(opcode, value, base, amount).marked(access.marks()))
}

/// `ldr t,[n] … add n,n,#4` becomes `ldr t,[n],#4`.
fn step_after_access(window: &mut Window<'_>) -> Option<()> {
    let (base, amount) = step(window.get(0))?;
    let back = window.last_to_touch(units(base))?;
    window.replace(back, stepping(window.get(back), base, amount, 0)?);
    window.remove(0);
    Some(())
}

/// `add n,n,#4 … ldr t,[n]` becomes `ldr t,[n,#4]!`.
fn step_before_access(window: &mut Window<'_>) -> Option<()> {
    let back = window.last_to_touch(units(physical(window.get(0), 2)))?;
    let (base, amount) = step(window.get(back))?;
    window.replace(0, stepping(window.get(0), base, amount, amount)?);
    window.remove(back);
    Some(())
}
