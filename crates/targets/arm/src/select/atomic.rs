//! Atomic operations. Each loop is one pseudo-instruction, so that no spill can land inside it.

use tombolo_arm_isa::opcode::*;
use tombolo_arm_isa::operand::{Condition, Shift};
use tombolo_arm_isa::reg::{R0, R1, R2, R3};
use tombolo_ir::{Access, Align, AtomicOp, Def, Ordering, Results, Value};
use tombolo_mir::{Effect, Operand, VReg};

use super::Rules;
use crate::pseudo::*;
use crate::relax::UPDATES;

/// The barrier for all processors that share memory: `ish`.
const INNER_SHAREABLE: i32 = 11;

/// What one of libatomic's routines for 64 bits does.
#[derive(Clone, Copy)]
pub(super) enum Wide {
    Load,
    /// The index of the update. A store is an exchange.
    Update(usize),
    CompareExchange,
}

pub(super) fn wide_operation(name: &str) -> Option<Wide> {
    Some(match name.strip_prefix("__atomic_")?.strip_suffix("_8")? {
        "load" => Wide::Load,
        "store" => Wide::Update(0),
        "compare_exchange" => Wide::CompareExchange,
        other => Wide::Update(UPDATES.iter().position(|known| known.1 == other)?),
    })
}

fn early(reg: VReg) -> Operand {
    Operand::register(reg, Effect::EarlyDef)
}

fn size(access: Access) -> Operand {
    Operand::Imm(access.align().bytes() as i32)
}

impl Rules<'_, '_> {
    pub(super) fn fence(&mut self) {
        emit!(self, DMB, INNER_SHAREABLE);
    }

    /// Keeps earlier accesses before a store that releases.
    pub(super) fn fence_before(&mut self, access: Access) {
        if !matches!(access.ordering(), None | Some(Ordering::Relaxed | Ordering::Acquire)) {
            self.fence();
        }
    }

    /// Keeps later accesses after a load that acquires.
    pub(super) fn fence_after(&mut self, access: Access) {
        if !matches!(access.ordering(), None | Some(Ordering::Relaxed | Ordering::Release)) {
            self.fence();
        }
    }

    fn fenced(&mut self, access: Access, opcode: tombolo_target::Opcode, operands: &[Operand]) {
        let access = access.atomic(access.ordering().unwrap_or(Ordering::Sequential));
        self.fence_before(access);
        self.pseudo(opcode, operands);
        self.fence_after(access);
    }

    pub(super) fn atomic_update(
        &mut self,
        update: AtomicOp,
        access: Access,
        args: &[Value],
        old: VReg,
    ) {
        let index = UPDATES.iter().position(|known| known.0 == update).expect("a supported update");
        let [new, status] = [(); 2].map(|()| early(self.cx.temporary()));
        let [address, operand] = [0, 1].map(|at| Operand::input(self.cx.reg(args[at])));
        let operands =
            [early(old), new, status, address, operand, size(access), Operand::Imm(index as i32)];
        self.fenced(access, ATOMIC_UPDATE, &operands);
    }

    pub(super) fn compare_exchange(&mut self, access: Access, args: &[Value], old: VReg) {
        let [address, mut expected, new] = [0, 1, 2].map(|at| self.cx.reg(args[at]));
        if let size @ (1 | 2) = access.align().bytes() {
            let signed = std::mem::replace(&mut expected, self.cx.temporary());
            emit!(self, if size == 1 { UXTB } else { UXTH }, expected, signed, Shift::NONE);
        }
        let [address, expected, new] = [address, expected, new].map(Operand::input);
        let operands =
            [early(old), early(self.cx.temporary()), address, expected, new, size(access)];
        self.fenced(access, ATOMIC_EXCHANGE, &operands);
    }

    /// Does what libatomic's routine would. The last argument is the order.
    pub(super) fn atomic_wide(&mut self, operation: Wide, args: &[Value], results: Results) {
        let access = Access::new(Align::of(8)).atomic(match self.number(args[args.len() - 1]) {
            Some(0) => Ordering::Relaxed,
            _ => Ordering::Sequential,
        });
        let [low, high] = [0, 1].map(|at| match results.len() {
            2 => self.cx.reg(results.at(at)),
            _ => self.cx.temporary(),
        });
        let (old_low, old_high) = (early(low).fixed(R0), early(high).fixed(R1));
        let (status, address) = (early(self.cx.temporary()), Operand::input(self.cx.reg(args[0])));
        match operation {
            Wide::Load => {
                self.pseudo(WIDE_LOAD, &[address, old_low, old_high]);
                self.fence_after(access);
            }
            Wide::Update(index) => {
                let [low, high] = [1, 2].map(|at| Operand::input(self.cx.reg(args[at])));
                let [new_low, new_high] = [R2, R3].map(|reg| early(self.cx.temporary()).fixed(reg));
                let index = Operand::Imm(index as i32);
                let operands =
                    [status, address, low, high, index, old_low, old_high, new_low, new_high];
                self.fenced(access, WIDE_UPDATE, &operands);
            }
            Wide::CompareExchange => {
                let (cell, expected) =
                    (self.cx.reg(args[1]), [(); 2].map(|()| self.cx.temporary()));
                emit!(self, LDR, expected[0], cell, 0);
                emit!(self, LDR, expected[1], cell, 4);
                let [first, second] = expected.map(Operand::input);
                let [new_low, new_high] = [(2, R2), (3, R3)]
                    .map(|(at, reg)| Operand::input(self.cx.own_reg(args[at])).fixed(reg));
                let operands =
                    [status, address, first, second, old_low, old_high, new_low, new_high];
                self.fenced(access, WIDE_EXCHANGE, &operands);
                emit!(self, STR, low, cell, 0);
                emit!(self, STR, high, cell, 4);
                let (stored, zero) =
                    (self.cx.reg(results.at(0)), self.cx.own_constant(Def::Number(0)));
                self.guarded(Condition::Eq, [stored, zero], |it| emit!(it, MOV_IMM, stored, 1));
            }
        }
    }
}
