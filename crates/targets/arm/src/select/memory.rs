//! Loads, stores and their addressing modes.

use tombolo_arm_isa::class;
use tombolo_arm_isa::opcode::{self, *};
use tombolo_arm_isa::operand::{self, Shift};
use tombolo_ir::{Access, Def, Op, Ordering, Type, Value};
use tombolo_mir::{self as mir, Marks, Operand, VReg, pseudo};
use tombolo_target::Opcode;

use super::Rules;
use super::emit::{Count, Shifted};
use super::vector::is_mask;

/// The instructions for one kind of access.
#[derive(Clone, Copy)]
struct Modes {
    at_offset: Opcode,
    at_index: Option<Opcode>,
    /// The pseudo-instruction for a slot, if all of the register is moved.
    in_slot: Option<Opcode>,
}

impl Modes {
    fn integer(size: u8, is_signed: bool, is_store: bool) -> Self {
        let (at_offset, at_index) = match (is_store, size, is_signed) {
            (true, 1, _) => (STRB, STRB_INDEX),
            (true, 2, _) => (STRH, STRH_INDEX),
            (true, ..) => (STR, STR_INDEX),
            (_, 1, false) => (LDRB, LDRB_INDEX),
            (_, 1, true) => (LDRSB, LDRSB_INDEX),
            (_, 2, false) => (LDRH, LDRH_INDEX),
            (_, 2, true) => (LDRSH, LDRSH_INDEX),
            _ => (LDR, LDR_INDEX),
        };
        Self {
            at_offset,
            at_index: Some(at_index),
            in_slot: (size == 4).then_some(in_slot(is_store)),
        }
    }

    fn float(at_offset: [Opcode; 2], is_store: bool) -> Self {
        Self {
            at_offset: at_offset[usize::from(is_store)],
            at_index: None,
            in_slot: Some(in_slot(is_store)),
        }
    }

    fn accepts(&self, offset: i32) -> bool {
        opcode::row(self.at_offset).operands()[3].accepts(offset.into())
    }

    /// The part of `offset` for the instruction. Neighbouring accesses share the rest.
    fn near(&self, offset: i32) -> i32 {
        [4096, 1024, 256]
            .into_iter()
            .map(|reach| offset % reach)
            .find(|&it| self.accepts(it))
            .unwrap_or(0)
    }
}

fn in_slot(is_store: bool) -> Opcode {
    if is_store { pseudo::STORE_SLOT } else { pseudo::LOAD_SLOT }
}

impl Rules<'_, '_> {
    /// `narrow` is the size of an integer that is less than a word, and whether it is signed.
    pub(super) fn load(
        &mut self,
        access: Access,
        narrow: Option<(u8, bool)>,
        address: Value,
        result: Value,
    ) {
        let (ty, output) = (self.cx.ir().ty(result), self.cx.reg(result));
        if ty == Type::F16 || is_mask(ty) {
            let bits = self.cx.temporary();
            self.access(
                Modes::integer(ty.bits().div_ceil(8) as u8, false, false),
                access,
                address,
                bits,
            );
            match ty {
                Type::F16 => emit!(self, VMOV_TO_S, output, bits),
                _ => self.mask_from_bits(ty, bits, output),
            }
        } else if let Some((size, is_signed)) = narrow {
            self.access(Modes::integer(size, is_signed, false), access, address, output);
        } else {
            self.access_whole(access, address, output, false);
        }
        self.fence_after(access);
    }

    pub(super) fn store(
        &mut self,
        access: Access,
        narrow: Option<u8>,
        address: Value,
        value: Value,
    ) {
        let ty = self.cx.ir().ty(value);
        let size = narrow.map_or(ty.bits().div_ceil(8), u32::from);
        if access.is_plain()
            && let Some(inst) = self.store_lane(size, address, value)
        {
            return self.emit_access(inst, access);
        }
        let input = self.cx.reg(value);
        self.fence_before(access);
        if ty == Type::F16 || is_mask(ty) {
            let bits = self.cx.temporary();
            match ty {
                Type::F16 => emit!(self, VMOV_FROM_S, bits, input),
                _ => self.bits_from_mask(ty, input, bits),
            }
            self.access(
                Modes::integer(ty.bits().div_ceil(8) as u8, false, true),
                access,
                address,
                bits,
            );
        } else if let Some(size) = narrow {
            self.access(Modes::integer(size, false, true), access, address, input);
        } else {
            self.access_whole(access, address, input, true);
        }
        if access.ordering() == Some(Ordering::Sequential) {
            self.fence();
        }
    }

    /// Loads or stores all of `reg`.
    pub(super) fn access_whole(
        &mut self,
        access: Access,
        address: Value,
        reg: VReg,
        is_store: bool,
    ) {
        let is_aligned = access.align().bytes() >= 4;
        let vector = match self.cx.output().class(reg) {
            class::GENERAL => {
                return self.access(Modes::integer(4, false, is_store), access, address, reg);
            }
            class::SINGLE => {
                return self.access(Modes::float([VLDR_S, VSTR_S], is_store), access, address, reg);
            }
            class::DOUBLE if is_aligned => {
                return self.access(Modes::float([VLDR_D, VSTR_D], is_store), access, address, reg);
            }
            class::DOUBLE => [VLD1_D, VST1_D],
            _ => [VLD1_Q, VST1_Q],
        };
        // Lanes of bytes may lie anywhere.
        let inst = inst!(vector[usize::from(is_store)], 8, reg, self.cx.reg(address), 0);
        self.emit_access(inst, access);
    }

    fn emit_access(&mut self, inst: mir::Inst, access: Access) {
        let mut marks = if access.is_plain() { Marks::empty() } else { Marks::ORDERED };
        marks.set(Marks::ALIGNED, access.align().bytes() >= 4);
        self.cx.emit(inst.marked(marks));
    }

    fn access(&mut self, modes: Modes, access: Access, address: Value, reg: VReg) {
        let (base, offset) = match (self.cx.ir().def(address), modes.in_slot) {
            (Def::Slot(slot, offset), Some(opcode)) if offset % 4 == 0 => {
                let reg = if opcode == pseudo::LOAD_SLOT {
                    Operand::output(reg)
                } else {
                    Operand::input(reg)
                };
                let operands = [reg, Operand::Slot(slot), Operand::Imm(offset)];
                return self.emit_access(mir::Inst::new(opcode, &operands), access);
            }
            (Def::Slot(slot, offset), _) => {
                (self.cx.constant(Def::Slot(slot, offset - modes.near(offset))), modes.near(offset))
            }
            (Def::Symbol(symbol, offset), _) => (
                self.cx.constant(Def::Symbol(symbol, offset - modes.near(offset))),
                modes.near(offset),
            ),
            _ => match self.cx.producer(address).filter(|_| self.cx.is_only_address(address)) {
                Some((Op::Add, &[base, index]))
                    if let Some(offset) = self.number(index).filter(|&it| modes.accepts(it)) =>
                {
                    (self.cx.reg(base), offset)
                }
                Some((op @ (Op::Add | Op::Sub), &[base, index]))
                    if let Some(opcode) = modes.at_index.filter(|_| self.cx.is_local(address)) =>
                {
                    let inst = self.indexed(opcode, reg, op, [base, index]);
                    return self.emit_access(inst, access);
                }
                _ => (self.cx.reg(address), 0),
            },
        };
        self.emit_access(inst!(modes.at_offset, reg, base, offset), access);
    }

    /// An access at the sum or the difference of two terms. Only words and bytes can shift one.
    fn indexed(
        &mut self,
        opcode: Opcode,
        reg: VReg,
        op: Op,
        [left, right]: [Value; 2],
    ) -> mir::Inst {
        let can_shift = matches!(opcode, LDR_INDEX | LDRB_INDEX | STR_INDEX | STRB_INDEX);
        let scaled = |index| match self.shifted(index).filter(|_| can_shift)? {
            Shifted { value, kind, count: Count::Constant(count) } => Some((value, kind.by(count))),
            _ => None,
        };
        let is_reversed = op == Op::Add && scaled(right).is_none() && scaled(left).is_some();
        let (base, index) = if is_reversed { (right, left) } else { (left, right) };
        let (index, shift) = scaled(index).unwrap_or((index, Shift::NONE));
        let direction = if op == Op::Add { operand::ADD } else { operand::SUBTRACT };
        inst!(opcode, reg, self.cx.reg(base), direction, self.cx.reg(index), shift)
    }
}
