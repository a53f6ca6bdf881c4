//! Loads, stores and their addressing modes.

use tombolo_ir::{Access, Def, Op, Slot, SlotKind, Type, Value};
use tombolo_mir::{self as mir, Marks, Operand, VReg, pseudo};
use tombolo_superh_isa::opcode::*;
use tombolo_superh_isa::reg::R0;
use tombolo_target::Opcode;

use super::Rules;
use crate::pseudo::{LOAD_DOUBLE, STORE_DOUBLE};

/// A displacement counts up to 15 times the size of the access.
pub(super) const DISPLACEMENTS: i32 = 16;

enum Address {
    /// A word of the frame, wherever that turns out to be.
    Slot(Slot, i32),
    /// `@(displacement,base)`. Unless that is 0, a byte or a half goes through R0.
    Displaced(VReg, i32),
    /// `@(r0,base)`.
    Indexed { r0: VReg, base: VReg },
}

fn by_size(size: i32, [byte, half, word]: [Opcode; 3]) -> Opcode {
    match size {
        1 => byte,
        2 => half,
        _ => word,
    }
}

impl Rules<'_, '_> {
    pub(super) fn load(&mut self, access: Access, size: i32, address: Value, output: VReg) {
        let output = Operand::output(output);
        let inst = match self.address(address, size) {
            Address::Slot(slot, offset) => mir::Inst::new(
                pseudo::LOAD_SLOT,
                &[output, Operand::Slot(slot), Operand::Imm(offset)],
            ),
            Address::Displaced(base, 0) => mir::Inst::new(
                by_size(size, [LOAD_B, LOAD_W, LOAD_L]),
                &[Operand::input(base), output],
            ),
            Address::Displaced(base, offset) => mir::Inst::new(
                by_size(size, [LOAD_B_DISP, LOAD_W_DISP, LOAD_L_DISP]),
                &[
                    Operand::Imm(offset),
                    Operand::input(base),
                    if size == 4 { output } else { output.fixed(R0) },
                ],
            ),
            Address::Indexed { r0, base } => mir::Inst::new(
                by_size(size, [LOAD_B_INDEX, LOAD_W_INDEX, LOAD_L_INDEX]),
                &[Operand::input(base), output, Operand::input(r0).fixed(R0)],
            ),
        };
        self.emit_access(inst, access);
    }

    pub(super) fn store(&mut self, access: Access, size: i32, address: Value, value: Value) {
        let address = self.address(address, size);
        let through_r0 = size < 4 && matches!(address, Address::Displaced(_, 1..));
        let value =
            Operand::input(if through_r0 { self.cx.own_reg(value) } else { self.cx.reg(value) });
        let inst = match address {
            Address::Slot(slot, offset) => mir::Inst::new(
                pseudo::STORE_SLOT,
                &[value, Operand::Slot(slot), Operand::Imm(offset)],
            ),
            Address::Displaced(base, 0) => mir::Inst::new(
                by_size(size, [STORE_B, STORE_W, STORE_L]),
                &[value, Operand::input(base)],
            ),
            Address::Displaced(base, offset) if through_r0 => mir::Inst::new(
                if size == 1 { STORE_B_DISP } else { STORE_W_DISP },
                &[Operand::Imm(offset), Operand::input(base), value.fixed(R0)],
            ),
            Address::Displaced(base, offset) => {
                mir::Inst::new(STORE_L_DISP, &[value, Operand::Imm(offset), Operand::input(base)])
            }
            Address::Indexed { r0, base } => mir::Inst::new(
                by_size(size, [STORE_B_INDEX, STORE_W_INDEX, STORE_L_INDEX]),
                &[value, Operand::input(base), Operand::input(r0).fixed(R0)],
            ),
        };
        self.emit_access(inst, access);
    }

    /// Loads or stores a float. The FPU has no displacements.
    pub(super) fn access_float(
        &mut self,
        access: Access,
        address: Value,
        value: Value,
        is_store: bool,
    ) {
        let is_double = self.cx.ir().ty(value) == Type::F64;
        let address = self.float_address(address, is_double);
        let float = self.cx.reg(value);
        let float = if is_store { Operand::input(float) } else { Operand::output(float) };
        let either = |load, store, base: VReg| match is_store {
            true => mir::Inst::new(store, &[float, Operand::input(base)]),
            false => mir::Inst::new(load, &[Operand::input(base), float]),
        };
        let inst = match address {
            Address::Slot(slot, offset) => mir::Inst::new(
                if is_store { pseudo::STORE_SLOT } else { pseudo::LOAD_SLOT },
                &[float, Operand::Slot(slot), Operand::Imm(offset)],
            ),
            Address::Displaced(base, offset) if is_double => mir::Inst::new(
                if is_store { STORE_DOUBLE } else { LOAD_DOUBLE },
                &[float, Operand::input(base), Operand::Imm(offset)],
            ),
            Address::Displaced(base, _) => either(FLOAD, FSTORE, base),
            Address::Indexed { r0, base } => {
                let mut inst = either(FLOAD_INDEX, FSTORE_INDEX, base);
                inst.push(Operand::input(r0).fixed(R0));
                inst
            }
        };
        self.emit_access(inst, access);
    }

    fn float_address(&mut self, address: Value, is_double: bool) -> Address {
        /// A pair's base is moved there and back by `add #imm`.
        const PAIR_REACH: i32 = 120;
        match (self.cx.ir().def(address), self.cx.producer(address)) {
            (Def::Slot(slot, offset), _) if self.is_probably_near(slot) => {
                Address::Slot(slot, offset)
            }
            (_, Some((Op::Add, &[base, index]))) if self.is_worth_folding(address, index) => {
                match self.number(index) {
                    Some(offset @ 0) => Address::Displaced(self.cx.reg(base), offset),
                    Some(offset) if is_double && offset.unsigned_abs() <= PAIR_REACH as u32 => {
                        Address::Displaced(self.cx.reg(base), offset)
                    }
                    _ if is_double => Address::Displaced(self.cx.reg(address), 0),
                    _ => self.indexed(base, index),
                }
            }
            _ => Address::Displaced(self.cx.reg(address), 0),
        }
    }

    fn emit_access(&mut self, inst: mir::Inst, access: Access) {
        self.cx.emit(inst.marked(if access.is_plain() { Marks::empty() } else { Marks::ORDERED }));
    }

    fn address(&mut self, address: Value, size: i32) -> Address {
        // Neighbouring accesses to a constant address share the base below them.
        let near = |offset: i32| {
            if offset % size == 0 { offset.rem_euclid(DISPLACEMENTS * size) } else { 0 }
        };
        match self.cx.ir().def(address) {
            Def::Slot(slot, offset)
                if size == 4 && offset % 4 == 0 && self.is_probably_near(slot) =>
            {
                Address::Slot(slot, offset)
            }
            Def::Slot(slot, offset) => Address::Displaced(
                self.cx.constant(Def::Slot(slot, offset - near(offset))),
                near(offset),
            ),
            Def::Symbol(symbol, offset) => Address::Displaced(
                self.cx.constant(Def::Symbol(symbol, offset - near(offset))),
                near(offset),
            ),
            _ => match self.cx.producer(address) {
                Some((Op::Add, &[base, index])) if self.is_worth_folding(address, index) => {
                    self.sum(base, index, size)
                }
                _ => Address::Displaced(self.cx.reg(address), 0),
            },
        }
    }

    /// Whether a displacement from the stack pointer is likely to reach all of a slot.
    fn is_probably_near(&self, slot: Slot) -> bool {
        let data = self.cx.ir().slot(slot);
        data.size <= 4 * DISPLACEMENTS as u32
            || matches!(data.kind, SlotKind::Incoming | SlotKind::Outgoing)
    }

    /// Whether an access had better use the two terms of its address than their sum.
    fn is_worth_folding(&self, sum: Value, index: Value) -> bool {
        let is_near = self.cx.is_local(sum) && self.cx.use_count(sum) <= 2;
        self.cx.is_only_address(sum) && (is_near || self.number(index).is_some())
    }

    fn sum(&mut self, base: Value, index: Value, size: i32) -> Address {
        if let Some(offset) = self
            .number(index)
            .filter(|offset| offset % size == 0 && (0..DISPLACEMENTS * size).contains(offset))
        {
            return Address::Displaced(self.cx.reg(base), offset);
        }
        self.indexed(base, index)
    }

    fn indexed(&mut self, base: Value, index: Value) -> Address {
        // R0 goes to the term that is most likely to be made right in it.
        let readiness = |value: Value| match self.cx.ir().def(value) {
            Def::Result(inst) if self.cx.foldable(value).is_some() => (2, inst.index()),
            def => (u8::from(def.is_constant()), 0),
        };
        let (base, r0) =
            if readiness(base) > readiness(index) { (index, base) } else { (base, index) };
        Address::Indexed { base: self.cx.reg(base), r0: self.cx.own_reg(r0) }
    }
}
