//! The forms of one instruction, and what a packet needs to know of each.
//!
//! A function that takes an opcode gives one with the same operands, unless it says otherwise. The
//! ranges of their numbers may differ, so [`fit`] comes last.
//!
//! ```
//! use tombolo_hexagon_isa::{form, opcode::*, reg::*};
//! use tombolo_mc::Inst;
//!
//! let load = form::predicated(LOAD_W).and_then(form::inverted).and_then(form::new_predicate);
//! assert_eq!(load, Some(LOAD_W_IF_NOT_NEW));
//!
//! let far = Inst::new(LOAD_W_IF_NOT_NEW).with(P0).with(R1).with(R2).with(1024);
//! assert_eq!(form::fit(&far).map(|inst| inst.opcode()), Some(LOAD_W_IF_NOT_NEW_EXT));
//! ```

use tombolo_mc::{Inst, Operand};
use tombolo_target::{Flags, Opcode, Reg};

use crate::meaning::{self, canonical, check_operands, contractions};
use crate::opcode::{self, *};
use crate::table::{Aspect, Details, Kind};

/// The slots that an instruction may take: bit n stands for slot n.
#[inline]
pub fn slots(opcode: Opcode) -> u8 {
    Details::of(opcode).slots
}

/// The position of the operand that has an extender, or that can have one.
pub fn extendable_operand(opcode: Opcode) -> Option<usize> {
    Details::of(extended(opcode)?).extended.map(usize::from)
}

/// The position of the operand that others in the packet can read as a [new value](new_value).
pub fn result_operand(opcode: Opcode) -> Option<usize> {
    Details::of(opcode).result.map(usize::from)
}

/// The position of the operand that is a [new value](new_value), or that can be one.
pub fn new_value_operand(opcode: Opcode) -> Option<usize> {
    Details::of(new_value(opcode)?).new_value.map(usize::from)
}

/// The form with an extender.
pub fn extended(opcode: Opcode) -> Option<Opcode> {
    with(opcode, Aspect::Extended, true)
}

/// The form without an extender.
pub fn unextended(opcode: Opcode) -> Option<Opcode> {
    with(opcode, Aspect::Extended, false)
}

/// The form of an unconditional instruction that runs only if a predicate is true. The predicate
/// is a new first operand.
pub fn predicated(opcode: Opcode) -> Option<Opcode> {
    with(opcode, Aspect::Conditional, true).filter(|&form| form != opcode)
}

/// The form that runs or jumps exactly when this one does not.
pub fn inverted(opcode: Opcode) -> Option<Opcode> {
    Details::of(opcode).toggled(Aspect::Inverted)
}

/// Whether it runs or jumps when its condition is false.
pub fn is_inverted(opcode: Opcode) -> bool {
    Details::of(opcode).is(Aspect::Inverted)
}

/// The form that tests the predicate which its own packet computes.
pub fn new_predicate(opcode: Opcode) -> Option<Opcode> {
    with(opcode, Aspect::NewPredicate, true)
}

/// The form of a store that stores what its own packet computes.
pub fn new_value(opcode: Opcode) -> Option<Opcode> {
    with(opcode, Aspect::NewValue, true)
}

/// The form of a conditional branch that is predicted to be taken.
pub fn likely(opcode: Opcode) -> Option<Opcode> {
    with(opcode, Aspect::Likely, true)
}

/// The form of a conditional branch that is predicted not to be taken.
pub fn unlikely(opcode: Opcode) -> Option<Opcode> {
    with(opcode, Aspect::Likely, false)
}

fn with(opcode: Opcode, aspect: Aspect, is_wanted: bool) -> Option<Opcode> {
    let details = Details::of(opcode);
    if details.is(aspect) == is_wanted { Some(opcode) } else { details.toggled(aspect) }
}

fn replace_opcode(inst: &Inst, opcode: Opcode) -> Inst {
    inst.operands().iter().fold(Inst::new(opcode), |inst, &operand| inst.with(operand))
}

/// `inst` with an extender.
pub(crate) fn extend(inst: &Inst) -> Option<Inst> {
    Some(replace_opcode(inst, extended(inst.opcode())?))
}

/// `inst` with an extender if it needs one and without if not, or `None` if its operands fit
/// neither form. An address needs one. A branch to a symbol is left to relaxation, and gets none.
pub fn fit(inst: &Inst) -> Option<Inst> {
    let is_address = |position: usize| {
        matches!(inst.operands().get(position), Some(Operand::Expr(_)))
            && opcode::row(inst.opcode()).operands()[position].fixup().is_none()
    };
    let short = unextended(inst.opcode())
        .filter(|_| !extendable_operand(inst.opcode()).is_some_and(is_address));
    let forms = short.into_iter().chain(extended(inst.opcode()));
    forms.map(|opcode| replace_opcode(inst, opcode)).find(|inst| check_operands(inst).is_ok())
}

/// The half of a duplex that does what `inst` does. [`Packet`](crate::Packet) pairs them up.
pub fn half(inst: &Inst) -> Option<Inst> {
    let find = |inst: &Inst| contractions(&[inst], |kind| matches!(kind, Kind::Half(_))).next();
    let mut inst = canonical(inst.clone());
    find(&inst).or_else(|| {
        let commutes = opcode::row(inst.opcode()).has(Flags::COMMUTES);
        let [_, left, right] = inst.operands_mut() else { return None };
        core::mem::swap(left, right);
        find(&inst).filter(|_| commutes)
    })
}

/// The one word that does the work of `first` and `jump` in one packet: a comparison and a jump on
/// its `.new` result, or a move and a plain jump. It reaches [less far](crate::fixup::BRANCH_9).
pub fn compound(first: &Inst, jump: &Inst) -> Option<Inst> {
    contractions(&[first, jump], |kind| kind == Kind::Compound).next()
}

/// The jump that does the work of `compare` and of `jump` on its result, in the packet that
/// computes the input `new`. It writes no predicate, and reaches [less far](crate::fixup::BRANCH_9).
pub fn new_value_jump(compare: &Inst, jump: &Inst, new: Reg) -> Option<Inst> {
    let (&[predicate, left, right], &[tested, target]) = (compare.operands(), jump.operands())
    else {
        return None;
    };
    let (is_left, is_right) = (left == new.into(), right == new.into());
    let (opcode, inputs) = match (compare.opcode(), right.as_imm()) {
        _ if is_left == is_right => return None,
        (CMP_EQ, _) if is_left => (JUMP_EQ_NV_IF, &[left, right][..]),
        (CMP_EQ, _) => (JUMP_EQ_NV_IF, &[right, left][..]),
        (CMP_GT, _) => (if is_left { JUMP_GT_NV_IF } else { JUMP_LT_NV_IF }, &[left, right][..]),
        (CMP_GTU, _) => (if is_left { JUMP_GTU_NV_IF } else { JUMP_LTU_NV_IF }, &[left, right][..]),
        (CMP_EQ_IMM, Some(-1)) => (JUMP_EQ_MINUS_ONE_NV_IF, &[left][..]),
        (CMP_GT_IMM, Some(-1)) => (JUMP_GT_MINUS_ONE_NV_IF, &[left][..]),
        (TSTBIT_IMM, Some(0)) => (JUMP_ODD_NV_IF, &[left][..]),
        (CMP_EQ_IMM, Some(_)) => (JUMP_EQ_IMM_NV_IF, &[left, right][..]),
        (CMP_GT_IMM, Some(_)) => (JUMP_GT_IMM_NV_IF, &[left, right][..]),
        (CMP_GTU_IMM, Some(_)) => (JUMP_GTU_IMM_NV_IF, &[left, right][..]),
        _ => return None,
    };
    let (mut opcode, mut plain) = (opcode, with(jump.opcode(), Aspect::NewPredicate, false)?);
    for aspect in [Aspect::Inverted, Aspect::Likely, Aspect::Extended] {
        opcode = with(opcode, aspect, Details::of(plain).is(aspect))?;
        plain = with(plain, aspect, false)?;
    }
    let inst = inputs.iter().fold(Inst::new(opcode), |inst, &input| inst.with(input)).with(target);
    (plain == JUMP_IF && predicate == tested && check_operands(&inst).is_ok()).then_some(inst)
}

/// The plain instructions that `inst` stands for: two for a compound, and otherwise one. A frame
/// instruction with its usual registers counts as plain.
pub fn parts(inst: &Inst) -> impl Iterator<Item = Inst> + use<> {
    match Details::of(inst.opcode()).kind {
        Kind::Compound => [0, 1].map(|index| meaning::part(inst, index)),
        _ => [Some(canonical(inst.clone())), None],
    }
    .into_iter()
    .flatten()
}
