//! Loads, stores and their addressing modes.

use tombolo_hexagon_isa::class;
use tombolo_hexagon_isa::opcode::{self, *};
use tombolo_ir::{Access, Def, Op, Value};
use tombolo_mir::{self as mir, Constant, Effect, Marks, Operand, VReg, pseudo};
use tombolo_target::Opcode;

use super::Rules;
use super::emit::Operands;
use crate::fitted;
use crate::pseudo::COMPARE_EXCHANGE;

/// An addressing mode, which chooses among the opcodes of an access.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// `Rs+#offset`
    Offset,
    /// `Rs+Rt<<#shift`
    Index,
    /// `##address`
    Absolute,
    /// `Rt<<#shift+##address`
    AbsoluteIndex,
}

fn loads(size: u8, is_signed: bool) -> [Opcode; 4] {
    match (size, is_signed) {
        (1, true) => [LOAD_B, LOAD_B_INDEX, LOAD_B_ABS, LOAD_B_ABS_INDEX],
        (1, false) => [LOAD_UB, LOAD_UB_INDEX, LOAD_UB_ABS, LOAD_UB_ABS_INDEX],
        (2, true) => [LOAD_H, LOAD_H_INDEX, LOAD_H_ABS, LOAD_H_ABS_INDEX],
        (2, false) => [LOAD_UH, LOAD_UH_INDEX, LOAD_UH_ABS, LOAD_UH_ABS_INDEX],
        (4, _) => [LOAD_W, LOAD_W_INDEX, LOAD_W_ABS, LOAD_W_ABS_INDEX],
        _ => [LOAD_D, LOAD_D_INDEX, LOAD_D_ABS, LOAD_D_ABS_INDEX],
    }
}

/// The stores of a register, and that of a number.
fn stores(size: u8) -> ([Opcode; 4], Option<Opcode>) {
    match size {
        1 => ([STORE_B, STORE_B_INDEX, STORE_B_ABS, STORE_B_ABS_INDEX], Some(STORE_B_IMM)),
        2 => ([STORE_H, STORE_H_INDEX, STORE_H_ABS, STORE_H_ABS_INDEX], Some(STORE_H_IMM)),
        4 => ([STORE_W, STORE_W_INDEX, STORE_W_ABS, STORE_W_ABS_INDEX], Some(STORE_W_IMM)),
        _ => ([STORE_D, STORE_D_INDEX, STORE_D_ABS, STORE_D_ABS_INDEX], None),
    }
}

impl Rules<'_, '_> {
    pub(super) fn load(
        &mut self,
        access: Access,
        size: u8,
        is_signed: bool,
        address: Value,
        output: VReg,
    ) {
        if let Some([slot, offset]) = self.in_frame(address, size) {
            return self.access(
                access,
                pseudo::LOAD_SLOT,
                &[Operand::output(output), slot, offset],
            );
        }
        if size == 8 && access.align().bytes() < 8 {
            let base = self.input(address);
            let words = [4, 0].map(|offset| {
                let word = self.cx.temporary();
                self.access(access, LOAD_W, &[Operand::output(word), base, offset.into()]);
                Operand::input(word)
            });
            return self.compute(COMBINE, output, &words);
        }
        let (mode, mut operands) = self.address(address);
        operands.insert(0, Operand::output(output));
        self.access(access, fitted(loads(size, is_signed)[mode as usize], &operands), &operands);
    }

    pub(super) fn store(&mut self, access: Access, size: u8, address: Value, value: Value) {
        if let Some([slot, offset]) = self.in_frame(address, size) {
            let value = self.input(value);
            return self.access(access, pseudo::STORE_SLOT, &[value, slot, offset]);
        }
        if size == 8 && access.align().bytes() < 8 {
            let (base, pair) = (self.input(address), self.input(value));
            for index in 0..2 {
                let word = self.cx.temporary();
                self.half_of(pair, index, word);
                self.access(
                    access,
                    STORE_W,
                    &[base, (4 * i32::from(index)).into(), Operand::input(word)],
                );
            }
            return;
        }
        let ((mode, mut operands), (of_register, of_number)) =
            (self.address(address), stores(size));
        let unused = 32 - 8 * u32::from(size.min(4));
        let number = self.number(value).map(|number| number << unused >> unused);
        let (opcode, value) = match (mode, of_number, number) {
            (Mode::Offset, Some(opcode), Some(number))
                if operands[1]
                    .as_imm()
                    .is_some_and(|it| opcode::row(opcode).operands()[1].accepts(it.into()))
                    && self.suits(opcode, number) =>
            {
                (opcode, number.into())
            }
            _ => (of_register[mode as usize], self.input(value)),
        };
        operands.push(value);
        self.access(access, fitted(opcode, &operands), &operands);
    }

    fn access(&mut self, access: Access, opcode: Opcode, operands: &[Operand]) {
        let marks = if access.is_plain() { Marks::empty() } else { Marks::ORDERED };
        self.cx.emit(mir::Inst::new(opcode, operands).marked(marks));
    }

    /// The slot and the offset of a whole register's place in the frame.
    fn in_frame(&self, address: Value, size: u8) -> Option<[Operand; 2]> {
        match self.cx.ir().def(address) {
            Def::Slot(slot, offset) if size >= 4 && offset % 4 == 0 => {
                Some([Operand::Slot(slot), offset.into()])
            }
            _ => None,
        }
    }

    /// An address that the linker can put in an instruction. In a loop it is better off in a register.
    fn absolute(&mut self, value: Value) -> Option<Operand> {
        let Def::Symbol(symbol, offset) = self.cx.ir().def(value) else { return None };
        let is_worthwhile = !self.cx.is_position_independent() && !self.cx.is_hot();
        is_worthwhile.then(|| self.operand_for(Constant::Address(symbol, offset)))
    }

    fn address(&mut self, address: Value) -> (Mode, Operands) {
        let offset =
            |base, offset: i32| (Mode::Offset, Operands::from_slice(&[base, offset.into()]));
        if let Some(absolute) = self.absolute(address) {
            return (Mode::Absolute, Operands::from_slice(&[absolute]));
        }
        if let Def::Slot(slot, start) = self.cx.ir().def(address) {
            return offset(Operand::input(self.cx.constant(Def::Slot(slot, 0))), start);
        }
        let Some((Op::Add, &[left, right])) = self.cx.producer(address) else {
            return offset(self.input(address), 0);
        };
        let is_near = self.cx.is_local(address);
        match self.number(right) {
            Some(number) if is_near || self.cx.is_only_address(address) => {
                offset(self.input(left), number)
            }
            None if is_near && self.cx.is_only_address(address) => self.indexed(left, right),
            _ => offset(self.input(address), 0),
        }
    }

    fn indexed(&mut self, left: Value, right: Value) -> (Mode, Operands) {
        let scaled = |value| match self.cx.producer(value)? {
            (Op::Shl, &[index, count]) if self.cx.is_local(value) => {
                Some((index, self.number(count).filter(|count| (0..4).contains(count))?))
            }
            _ => None,
        };
        let is_symbol = |value| matches!(self.cx.ir().def(value), Def::Symbol(..));
        let (base, (index, shift)) = match (scaled(left), scaled(right)) {
            (_, Some(index)) => (left, index),
            (Some(index), _) => (right, index),
            _ if is_symbol(right) => (right, (left, 0)),
            _ => (left, (right, 0)),
        };
        let (index, shift) = (self.input(index), Operand::Imm(shift));
        match self.absolute(base) {
            Some(table) => (Mode::AbsoluteIndex, Operands::from_slice(&[index, shift, table])),
            None => (Mode::Index, Operands::from_slice(&[self.input(base), index, shift])),
        }
    }

    pub(super) fn compare_exchange(&mut self, args: &[Value], old: VReg) {
        let predicate = self.cx.output().add_vreg(class::PREDICATE);
        let outputs = [old, predicate].map(|vreg| Operand::register(vreg, Effect::EarlyDef));
        let mut operands = Operands::from_slice(&outputs);
        operands.extend(args.iter().map(|&arg| self.input(arg)));
        self.pseudo(COMPARE_EXCHANGE, &operands);
    }
}
