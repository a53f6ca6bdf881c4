//! Addresses and calls, at a fixed address or at any, and thread-local variables.
//!
//! A function that needs the global offset table dedicates R12 to it. So each address is still one
//! instruction, which the allocator can repeat.

use tombolo_ir::{Def, Symbol, SymbolKind, TlsModel, Value};
use tombolo_mir::{self as mir, Constant, Operand, VReg};
use tombolo_superh_isa::class;
use tombolo_superh_isa::opcode::*;
use tombolo_superh_isa::reg::{R0, R12, units};

use super::Rules;
use crate::pseudo::*;

impl Rules<'_, '_> {
    fn operand_for(&mut self, constant: Constant) -> Operand {
        Operand::Constant(self.cx.output().add_constant(constant))
    }

    fn needs_got(&mut self) {
        self.cx.output().dedicate(units(R12));
    }

    fn is_direct(&self, constant: &Constant) -> bool {
        match *constant {
            Constant::Address(symbol, _) => self.cx.is_direct(symbol),
            _ => !self.cx.is_position_independent(),
        }
    }

    pub(super) fn constant(&mut self, output: VReg, constant: Constant) -> mir::Inst {
        let opcode = match constant {
            _ if self.cx.output().class(output) != class::GENERAL => FLOAT_CONSTANT,
            Constant::Number(number @ -128..=127) => {
                return mir::Inst::new(
                    MOV_IMM,
                    &[Operand::Imm(number as i32), Operand::output(output)],
                );
            }
            Constant::Number(_) => LOAD_CONSTANT,
            _ if !self.cx.is_position_independent() => LOAD_CONSTANT,
            _ => {
                self.needs_got();
                if self.is_direct(&constant) { ADDRESS_BY_GOT } else { ADDRESS_FROM_GOT }
            }
        };
        mir::Inst::new(opcode, &[Operand::output(output), self.operand_for(constant)])
    }

    pub(super) fn call(&mut self, callee: Value) -> mir::Inst {
        let def = self.cx.ir().def(callee);
        // A function of this module may turn out to be near. Any other's address is worth keeping.
        let is_named = match def {
            Def::Symbol(symbol, 0) if self.cx.symbol(symbol).kind() == SymbolKind::Function => true,
            Def::Symbol(_, 0) | Def::Routine(_) => !self.cx.is_hot(),
            _ => false,
        };
        match self.cx.link_time_constant(def).filter(|_| is_named) {
            Some(constant) if self.is_direct(&constant) => {
                mir::Inst::new(CALL, &[self.operand_for(constant)])
            }
            // The linkage table needs R12, which an epilogue would have restored.
            Some(constant) if !self.cx.must_jump() => {
                self.needs_got();
                mir::Inst::new(CALL_PLT, &[self.operand_for(constant)])
            }
            _ => mir::Inst::new(JSR, &[Operand::input(self.cx.reg(callee))]),
        }
    }

    pub(super) fn thread_local(&mut self, symbol: Symbol, output: VReg) {
        let (variable, model) =
            (self.operand_for(Constant::Address(symbol, 0)), self.cx.tls_model(symbol));
        if model != TlsModel::LocalExec {
            self.needs_got();
        }
        let (base, offset) = (self.cx.temporary(), self.cx.temporary());
        let in_r0 = |vreg| Operand::output(vreg).fixed(R0);
        let load_offset = match model {
            TlsModel::LocalExec => {
                self.emit(STC_GBR, &[Operand::output(base)]);
                THREAD_OFFSET
            }
            TlsModel::InitialExec => {
                return self
                    .emit(INITIAL_EXEC, &[Operand::output(output), variable, in_r0(offset)]);
            }
            TlsModel::LocalDynamic => {
                let clobbers = self.cx.call_clobbers();
                self.emit(LOCAL_DYNAMIC, &[variable, clobbers, in_r0(base)]);
                MODULE_OFFSET
            }
            TlsModel::GeneralDynamic => {
                let clobbers = self.cx.call_clobbers();
                return self.emit(GENERAL_DYNAMIC, &[variable, clobbers, in_r0(output)]);
            }
        };
        self.emit(load_offset, &[Operand::output(offset), variable]);
        self.update(ADD, Operand::input(offset), base, output);
    }
}
