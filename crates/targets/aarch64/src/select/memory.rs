//! Loads, stores and their addressing modes.

use tombolo_aarch64_isa::family::*;
use tombolo_aarch64_isa::opcode::{self, *};
use tombolo_aarch64_isa::{Extend, Family, Shape, class, modifier};
use tombolo_ir::{Access, Def, Op, Ordering, Value};
use tombolo_mir::{self as mir, Constant, Marks, Operand, VReg, pseudo};
use tombolo_target::Opcode;

use super::Rules;
use super::emit::at;

/// The families of one kind of access: with a scaled offset, an unscaled one, and an index that is
/// whole, unsigned or signed.
type Modes = [Family; 5];
const LOADS: Modes = [LDR, LDUR, LDR_INDEX, LDR_UXTW, LDR_SXTW];
const STORES: Modes = [STR, STUR, STR_INDEX, STR_UXTW, STR_SXTW];

/// The shape of an ordered or atomic access of `size` bytes.
pub(super) fn sized(size: u32) -> Shape {
    [Shape::B, Shape::H, Shape::W, Shape::X][size.ilog2() as usize]
}

fn is_ordered(access: Access) -> bool {
    access.ordering().is_some_and(|ordering| ordering != Ordering::Relaxed)
}

fn in_vector(size: u32) -> Shape {
    Shape::of(1, 8 * size).expect("a float or a vector has a width")
}

impl Rules<'_, '_> {
    pub(super) fn load(
        &mut self,
        access: Access,
        size: u32,
        is_signed: bool,
        address: Value,
        output: VReg,
    ) {
        let is_word = self.class(output) == class::WORD;
        if is_ordered(access) {
            let (load, address) = (at(LDAR, sized(size)), self.input(address));
            if is_word && !is_signed {
                return self.put(load, output, &[address]);
            }
            let bits = self.make(load, class::WORD, &[address]);
            return match is_word {
                true => self.put(SBFX_X, output, &[bits, 0.into(), (8 * size as i32).into()]),
                false => self.put(FMOV_FROM_X_D, output, &[bits]),
            };
        }
        let (modes, shape) = match (size, is_signed) {
            _ if !is_word => (LOADS, in_vector(size)),
            (1, false) => ([LDRB, LDURB, LDRB_INDEX, LDRB_UXTW, LDRB_SXTW], Shape::W),
            (2, false) => ([LDRH, LDURH, LDRH_INDEX, LDRH_UXTW, LDRH_SXTW], Shape::W),
            (1, true) => ([LDRSB, LDURSB, LDRSB_INDEX, LDRSB_UXTW, LDRSB_SXTW], Shape::X),
            (2, true) => ([LDRSH, LDURSH, LDRSH_INDEX, LDRSH_UXTW, LDRSH_SXTW], Shape::X),
            (4, true) => ([LDRSW, LDURSW, LDRSW_INDEX, LDRSW_UXTW, LDRSW_SXTW], Shape::X),
            _ => (LOADS, sized(size)),
        };
        let rows = modes.map(|family| at(family, shape));
        self.access(access, size, rows, pseudo::LOAD_SLOT, Operand::output(output), address);
    }

    pub(super) fn store(&mut self, access: Access, size: u32, address: Value, value: Value) {
        let is_word = self.cx.ir().ty(value).is_int();
        let data = if is_word { self.input_or_zero(value) } else { self.input(value) };
        if is_ordered(access) {
            let data = if is_word { data } else { self.make(FMOV_TO_X_D, class::WORD, &[data]) };
            let address = self.input(address);
            return self.emit(at(STLR, sized(size)), &[data, address]);
        }
        let (modes, shape) = match size {
            _ if !is_word => (STORES, in_vector(size)),
            1 => ([STRB, STURB, STRB_INDEX, STRB_UXTW, STRB_SXTW], Shape::W),
            2 => ([STRH, STURH, STRH_INDEX, STRH_UXTW, STRH_SXTW], Shape::W),
            _ => (STORES, sized(size)),
        };
        self.access(
            access,
            size,
            modes.map(|family| at(family, shape)),
            pseudo::STORE_SLOT,
            data,
            address,
        );
    }

    /// `of_slot` is the instruction that moves a whole register to or from the frame.
    fn access(
        &mut self,
        access: Access,
        size: u32,
        rows: [Opcode; 5],
        of_slot: Opcode,
        data: Operand,
        address: Value,
    ) {
        let [scaled, unscaled, ..] = rows;
        let by_offset =
            |offset: i64| [scaled, unscaled].into_iter().find(|&op| opcode::accepts(op, 2, offset));
        let sum =
            self.cx.producer(address).filter(|it| it.0 == Op::Add).map(|it| (it.1[0], it.1[1]));
        let inst = match (self.cx.ir().def(address), sum) {
            (Def::Slot(slot, offset), _) if size >= 8 => {
                mir::Inst::new(of_slot, &[data, Operand::Slot(slot), offset.into()])
            }
            (Def::Slot(slot, offset), _) if let Some(op) = by_offset(offset.into()) => {
                let base = Operand::input(self.cx.constant(Def::Slot(slot, 0)));
                mir::Inst::new(op, &[data, base, offset.into()])
            }
            (Def::Symbol(symbol, offset), _)
                if self.cx.is_direct(symbol)
                    && !self.cx.may_be_missing(symbol)
                    && access.align().bytes() >= size
                    && !self.cx.is_hot() =>
            {
                let place = Constant::Address(symbol, offset);
                let [page, low] =
                    [place.clone(), place.modified(modifier::LO12)].map(|it| self.linked(it));
                mir::Inst::new(scaled, &[data, self.make(ADRP, class::WORD, &[page]), low])
            }
            (Def::Symbol(symbol, offset), _) if let Some(op) = by_offset(offset.into()) => {
                let base = Operand::input(self.cx.constant(Def::Symbol(symbol, 0)));
                mir::Inst::new(op, &[data, base, offset.into()])
            }
            (_, Some((base, offset)))
                if let Some(offset) = self.number(offset)
                    && let Some(op) = by_offset(offset) =>
            {
                mir::Inst::new(op, &[data, self.input(base), (offset as i32).into()])
            }
            (_, Some((base, index)))
                if self.cx.is_local(address) && self.cx.is_only_address(address) =>
            {
                let folds = |it| self.index(it, size) != (it, None, false);
                let (base, index) =
                    if folds(base) && !folds(index) { (index, base) } else { (base, index) };
                let (index, extend, is_scaled) = self.index(index, size);
                let op = rows[extend.map_or(2, |it| if it == Extend::Uxtw { 3 } else { 4 })];
                mir::Inst::new(
                    op,
                    &[data, self.input(base), self.input(index), i32::from(is_scaled).into()],
                )
            }
            _ => mir::Inst::new(scaled, &[data, self.input(address), 0.into()]),
        };
        self.cx.emit(inst.marked(if access.is_plain() { Marks::empty() } else { Marks::ORDERED }));
    }

    /// The register of an index, its extension, and whether it is multiplied by `size`.
    fn index(&self, value: Value, size: u32) -> (Value, Option<Extend>, bool) {
        let (value, is_scaled) = match self.cx.producer(value) {
            Some((Op::Shl, &[source, count]))
                if self.number(count) == Some(size.ilog2().into()) && self.cx.is_local(value) =>
            {
                (source, true)
            }
            _ => (value, false),
        };
        match self.extension(value) {
            Some((source, extend @ (Extend::Uxtw | Extend::Sxtw))) => {
                (source, Some(extend), is_scaled)
            }
            _ => (value, None, is_scaled),
        }
    }
}
