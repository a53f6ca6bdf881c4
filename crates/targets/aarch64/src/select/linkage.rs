//! Constants, addresses and calls, and thread-local variables.

use tombolo_aarch64_isa::opcode::{self, *};
use tombolo_aarch64_isa::reg::{X0, X1};
use tombolo_aarch64_isa::{class, modifier};
use tombolo_ir::{Def, Symbol, TlsModel, Value};
use tombolo_mir::{self as mir, Constant, Effect, Operand, VReg};
use tombolo_target::Opcode;

use super::Rules;
use crate::number;
use crate::pseudo::*;

impl Rules<'_, '_> {
    pub(super) fn constant(&mut self, output: VReg, constant: Constant) -> mir::Inst {
        let op = match (self.class(output), &constant) {
            (class::WORD, &Constant::Number(value)) => match number::single_move(value) {
                Some((op, operand)) => return self.with_numbers(op, output, &[operand]),
                None => NUMBER,
            },
            (class::WORD, &Constant::Address(symbol, _)) if self.cx.may_be_missing(symbol) => {
                ADDRESS_FROM_GOT
            }
            (class::WORD, &Constant::Address(symbol, _)) if self.cx.is_direct(symbol) => ADDRESS,
            (class::WORD, _) if self.cx.is_position_independent() => ADDRESS_FROM_GOT,
            (class::WORD, _) => ADDRESS,
            (class::SINGLE, &Constant::Number(bits)) => {
                return self.bits(output, (bits as u32).into());
            }
            (_, &Constant::Number(bits)) => return self.bits(output, (bits as u64).into()),
            (_, &Constant::Bits(bits)) => return self.bits(output, bits),
            _ => unreachable!("{constant:?} is in a vector register"),
        };
        mir::Inst::new(op, &[Operand::output(output), self.linked(constant)])
    }

    fn with_numbers(&mut self, op: Opcode, output: VReg, numbers: &[i64]) -> mir::Inst {
        let mut inst = mir::Inst::new(op, &[Operand::output(output)]);
        numbers.iter().for_each(|&number| inst.push(self.immediate(number)));
        inst
    }

    /// Puts `bits` in a vector register. What its class does not count may hold anything.
    fn bits(&mut self, output: VReg, bits: u128) -> mir::Inst {
        let (class, low) = (self.class(output), bits as u64);
        let (float, value, repeated) = match class {
            class::SINGLE => {
                (FMOV_IMM_S, f64::from(f32::from_bits(low as u32)).to_bits(), Some(low << 32 | low))
            }
            class::DOUBLE => (FMOV_IMM_D, low, Some(low)),
            _ => (FMOV_IMM_D, 0, (bits >> 64 == low.into()).then_some(low)),
        };
        if opcode::accepts(float, 1, value as i64) {
            return self.with_numbers(float, output, &[value as i64]);
        }
        if let Some((op, operands)) =
            repeated.and_then(number::vector_move).filter(|it| self.variant.has(it.0))
        {
            return self.with_numbers(op, output, &operands);
        }
        if class != class::QUAD
            && number::moves(low as i64).len() <= if class == class::SINGLE { 2 } else { 1 }
        {
            let number = self.linked(Constant::Number(low as i64));
            return mir::Inst::new(NUMBER, &[Operand::output(output), number]);
        }
        let place = [Constant::Bits(bits), Constant::Bits(bits).modified(modifier::LO12)];
        let [page, offset] = place.map(|constant| self.linked(constant));
        mir::Inst::new(LOAD_BITS, &[Operand::output(output), page, offset])
    }

    /// The linker sends a call through the procedure linkage table if it must.
    pub(super) fn call(&mut self, callee: Value) -> mir::Inst {
        let def = self.cx.ir().def(callee);
        match self
            .cx
            .link_time_constant(def)
            .filter(|_| matches!(def, Def::Symbol(_, 0) | Def::Routine(_)))
        {
            Some(constant) => mir::Inst::new(CALL, &[self.linked(constant)]),
            None => mir::Inst::new(BLR, &[self.input(callee)]),
        }
    }

    pub(super) fn thread_local(&mut self, symbol: Symbol, output: VReg) {
        let (variable, offset) = (Constant::Address(symbol, 0), self.cx.temporary());
        let whole = self.linked(variable.clone());
        match self.cx.tls_model(symbol) {
            TlsModel::LocalExec => {
                let parts = [modifier::TPREL_HI12, modifier::TPREL_LO12_NC];
                let [high, low] = parts.map(|part| self.linked(variable.clone().modified(part)));
                let thread = self.make(MRS_THREAD, class::WORD, &[]);
                let near = self.make(ADD_HIGH_X, class::WORD, &[thread, high]);
                return self.put(ADD_IMM_X, output, &[near, low]);
            }
            TlsModel::InitialExec => self.emit(THREAD_OFFSET, &[Operand::output(offset), whole]),
            TlsModel::GeneralDynamic | TlsModel::LocalDynamic => {
                let routine = Operand::register(self.cx.temporary(), Effect::Def).fixed(X1);
                self.emit(DESCRIPTOR_CALL, &[whole, Operand::output(offset).fixed(X0), routine]);
            }
        }
        let thread = self.make(MRS_THREAD, class::WORD, &[]);
        self.put(ADD_X, output, &[thread, Operand::input(offset)]);
    }
}
