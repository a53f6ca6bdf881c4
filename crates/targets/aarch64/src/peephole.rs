//! What is worth changing once the registers are known.

use std::ops::Range;

use tombolo_aarch64_isa::opcode::{self, *};
use tombolo_aarch64_isa::reg::units;
use tombolo_aarch64_isa::timing;
use tombolo_machopt::{Tuning, Window};
use tombolo_mir::{Function, Inst, Marks, Operand};
use tombolo_target::{Flags, Opcode, Reg, Row};

use crate::number;

/// An access at a scaled offset and at any, its size, the access that then adds to its base, and
/// that of a pair.
const ACCESSES: [([Opcode; 2], i32, Opcode, Option<Opcode>); 17] = [
    ([LDRB_W, LDURB_W], 1, LDRB_POST_W, None),
    ([LDRH_W, LDURH_W], 2, LDRH_POST_W, None),
    ([LDRSB_X, LDURSB_X], 1, LDRSB_POST_X, None),
    ([LDRSH_X, LDURSH_X], 2, LDRSH_POST_X, None),
    ([LDRSW_X, LDURSW_X], 4, LDRSW_POST_X, Some(LDPSW_X)),
    ([LDR_W, LDUR_W], 4, LDR_POST_W, Some(LDP_W)),
    ([LDR_X, LDUR_X], 8, LDR_POST_X, Some(LDP_X)),
    ([LDR_S, LDUR_S], 4, LDR_POST_S, Some(LDP_S)),
    ([LDR_D, LDUR_D], 8, LDR_POST_D, Some(LDP_D)),
    ([LDR_Q, LDUR_Q], 16, LDR_POST_Q, Some(LDP_Q)),
    ([STRB_W, STURB_W], 1, STRB_POST_W, None),
    ([STRH_W, STURH_W], 2, STRH_POST_W, None),
    ([STR_W, STUR_W], 4, STR_POST_W, Some(STP_W)),
    ([STR_X, STUR_X], 8, STR_POST_X, Some(STP_X)),
    ([STR_S, STUR_S], 4, STR_POST_S, Some(STP_S)),
    ([STR_D, STUR_D], 8, STR_POST_D, Some(STP_D)),
    ([STR_Q, STUR_Q], 16, STR_POST_Q, Some(STP_Q)),
];

/// AArch64's [`Tuning`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Peepholes;

impl Tuning for Peepholes {
    fn number(&self, _: &Function, inst: &Inst) -> Option<i64> {
        number::moved(inst.opcode(), inst.operands().get(1)?.as_imm()?.into())
    }

    fn peephole(&self, window: &mut Window<'_>) {
        step_after_access(window);
    }

    fn joins_accesses(&self) -> bool {
        true
    }

    fn joinable_bytes(&self, inst: &Inst) -> Option<(Reg, Range<i32>)> {
        let Access { base, offset, size, paired, .. } = access(inst)?;
        paired.map(|_| (base, offset..offset + size))
    }

    fn join(&self, lower: &Inst, upper: &Inst) -> Option<Inst> {
        let (low, high) = (access(lower)?, access(upper)?);
        let paired = low.paired.filter(|_| low.paired == high.paired)?;
        let overwrites =
            opcode::row(paired).has(Flags::LOADS) && units(low.data).intersects(units(high.data));
        let operands = [low.data.into(), high.data.into(), low.base.into(), low.offset.into()];
        (!overwrites && opcode::accepts(paired, 3, low.offset.into()))
            .then(|| build(paired, &operands, lower))
    }

    fn latency(&self, row: &Row) -> u32 {
        match row.timing() {
            timing::LOAD | timing::VECTOR_LOAD | timing::FP_MULTIPLY => 4,
            timing::MULTIPLY | timing::MULTIPLY_HIGH | timing::FP | timing::FP_TRANSFER => 3,
            _ => 1,
        }
    }
}

/// A plain load or store at a known offset.
struct Access {
    data: Reg,
    base: Reg,
    offset: i32,
    size: i32,
    stepping: Opcode,
    paired: Option<Opcode>,
}

fn access(inst: &Inst) -> Option<Access> {
    let &[data, base, Operand::Imm(offset)] = inst.operands() else { return None };
    let (_, size, stepping, paired) =
        ACCESSES.into_iter().find(|it| it.0.contains(&inst.opcode()))?;
    let (data, base) = (data.as_physical()?, base.as_physical()?);
    (!inst.marks().contains(Marks::ORDERED)).then_some(Access {
        data,
        base,
        offset,
        size,
        stepping,
        paired,
    })
}

fn build(op: Opcode, operands: &[Operand], like: &Inst) -> Inst {
    let mut inst = Inst::from_row(op, opcode::row(op), operands);
    inst.set_location(like.location());
    inst
}

/// `ldr x0, [x1]` and a later `add x1, x1, #8` become `ldr x0, [x1], #8`.
fn step_after_access(window: &mut Window<'_>) -> Option<()> {
    let (op @ (ADD_IMM_X | SUB_IMM_X), &[to, from, Operand::Imm(step)]) =
        (window.get(0).opcode(), window.get(0).operands())
    else {
        return None;
    };
    let pointer = to.as_physical().filter(|_| to.as_physical() == from.as_physical())?;
    let (back, step) =
        (window.last_to_touch(units(pointer))?, if op == ADD_IMM_X { step } else { -step });
    let Access { data, base, offset, stepping, .. } = access(window.get(back))?;
    (base == pointer && data != pointer && offset == 0 && opcode::accepts(stepping, 2, step.into()))
        .then(|| {
            window.replace(
                back,
                build(stepping, &[data.into(), base.into(), step.into()], window.get(back)),
            );
            window.remove(0);
        })
}
