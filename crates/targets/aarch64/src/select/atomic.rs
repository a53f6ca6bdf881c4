//! Atomic operations: one instruction with LSE, and otherwise one pseudo-instruction, so that no
//! spill can land inside its loop.

use tombolo_aarch64_isa::family::*;
use tombolo_aarch64_isa::opcode::*;
use tombolo_aarch64_isa::{Extend, Family, Shape, Variant, class};
use tombolo_ir::{Access, AtomicOp, Op, Ordering, Value};
use tombolo_mir::{Effect, Operand, VReg};
use tombolo_target::Opcode;

use super::Rules;
use super::emit::at;
use super::memory::sized;
use crate::pseudo::{ATOMIC_EXCHANGE, ATOMIC_UPDATE, carry};

/// LSE's families for an update, by [`order`], and what must first be done to its operand.
fn single(update: AtomicOp) -> Option<([Family; 4], Option<Opcode>)> {
    Some(match update {
        AtomicOp::Exchange => ([SWP, SWPA, SWPL, SWPAL], None),
        AtomicOp::Add => ([LDADD, LDADDA, LDADDL, LDADDAL], None),
        AtomicOp::Sub => ([LDADD, LDADDA, LDADDL, LDADDAL], Some(NEG_X)),
        AtomicOp::And => ([LDCLR, LDCLRA, LDCLRL, LDCLRAL], Some(MVN_X)),
        AtomicOp::Or => ([LDSET, LDSETA, LDSETL, LDSETAL], None),
        AtomicOp::Xor => ([LDEOR, LDEORA, LDEORL, LDEORAL], None),
        AtomicOp::SMin => ([LDSMIN, LDSMINA, LDSMINL, LDSMINAL], None),
        AtomicOp::SMax => ([LDSMAX, LDSMAXA, LDSMAXL, LDSMAXAL], None),
        AtomicOp::UMin => ([LDUMIN, LDUMINA, LDUMINL, LDUMINAL], None),
        AtomicOp::UMax => ([LDUMAX, LDUMAXA, LDUMAXL, LDUMAXAL], None),
        _ => return None,
    })
}

/// The instructions that make the new value in an exclusive loop.
fn steps(update: AtomicOp) -> Option<&'static [Opcode]> {
    Some(match update {
        AtomicOp::Exchange => &[],
        AtomicOp::Add => &[ADD_X],
        AtomicOp::Sub => &[SUB_X],
        AtomicOp::And => &[AND_X],
        AtomicOp::Or => &[ORR_X],
        AtomicOp::Xor => &[EOR_X],
        AtomicOp::Nand => &[AND_X, MVN_X],
        _ => return None,
    })
}

pub(super) fn supports(variant: &Variant, op: Op) -> bool {
    let Op::Atomic(update, _) = op else { return true };
    steps(update).is_some() || variant.has(CAS_X) && single(update).is_some()
}

/// 1 if the access acquires, plus 2 if it releases.
fn order(access: Access) -> usize {
    match access.ordering() {
        Some(Ordering::Relaxed) => 0,
        Some(Ordering::Acquire) => 1,
        Some(Ordering::Release) => 2,
        _ => 3,
    }
}

fn shape(access: Access) -> Shape {
    sized(access.align().bytes())
}

/// The load and the store of an exclusive loop.
fn exclusives(access: Access) -> [Operand; 2] {
    let families = [[LDXR, LDAXR][order(access) & 1], [STXR, STLXR][order(access) >> 1]];
    families.map(|family| carry(at(family, shape(access))))
}

impl Rules<'_, '_> {
    pub(super) fn atomic_update(
        &mut self,
        update: AtomicOp,
        access: Access,
        args: &[Value],
        old: VReg,
    ) {
        let [address, operand] = [args[0], args[1]].map(|value| self.input(value));
        if let Some((families, first)) = single(update).filter(|_| self.variant.has(CAS_X)) {
            let operand = first.map_or(operand, |first| self.make(first, class::WORD, &[operand]));
            return self.emit(
                at(families[order(access)], shape(access)),
                &[operand, Operand::output(old), address],
            );
        }
        let [old, new] =
            [old, self.cx.temporary()].map(|it| Operand::register(it, Effect::EarlyDef));
        let mut operands = vec![old, new, address, operand];
        operands.extend(exclusives(access));
        operands.extend(steps(update).expect("a supported update").iter().map(|&step| carry(step)));
        self.emit(ATOMIC_UPDATE, &operands);
    }

    pub(super) fn compare_exchange(&mut self, access: Access, args: &[Value], old: VReg) {
        let [address, expected, new] = [args[0], args[1], args[2]].map(|value| self.input(value));
        if self.variant.has(CAS_X) {
            let op = at([CAS, CASA, CASL, CASAL][order(access)], shape(access));
            return self.put(op, old, &[expected, new, address]);
        }
        let extension = match shape(access) {
            Shape::B => Extend::Uxtb.value(),
            Shape::H => Extend::Uxth.value(),
            Shape::W => Extend::Uxtw.value(),
            _ => -1,
        };
        let (old, [load, store]) = (Operand::register(old, Effect::EarlyDef), exclusives(access));
        self.emit(ATOMIC_EXCHANGE, &[old, new, address, expected, load, store, extension.into()]);
    }
}
