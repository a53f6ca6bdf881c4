//! Constants, addresses and calls, at a fixed address or at any, and thread-local variables.
//!
//! No register is kept for the global offset table: its address is one instruction away.

use tombolo_hexagon_isa::opcode::*;
use tombolo_hexagon_isa::reg::{R0, UGP};
use tombolo_hexagon_isa::{class, modifier};
use tombolo_ir::{Def, Symbol, TlsModel, Value};
use tombolo_mc::Modifier;
use tombolo_mir::{self as mir, Constant, Operand, VReg};

use super::Rules;
use crate::fitted;
use crate::pseudo::{ADDRESS_FROM_GOT, CONSTANT_64};

impl Rules<'_, '_> {
    pub(super) fn operand_for(&mut self, constant: Constant) -> Operand {
        Operand::Constant(self.cx.output().add_constant(constant))
    }

    fn global_offset_table(&mut self) -> Operand {
        self.operand_for(Constant::Routine("_GLOBAL_OFFSET_TABLE_".into()))
    }

    fn is_direct(&self, constant: &Constant) -> bool {
        match *constant {
            Constant::Address(symbol, _) => self.cx.is_direct(symbol),
            _ => !self.cx.is_position_independent(),
        }
    }

    pub(super) fn constant(&mut self, vreg: VReg, constant: Constant) -> mir::Inst {
        let output = Operand::output(vreg);
        match constant {
            Constant::Number(bits) if self.cx.output().class(vreg) == class::PAIR => {
                mir::Inst::new(
                    CONSTANT_64,
                    &[output, (bits as i32).into(), ((bits >> 32) as i32).into()],
                )
            }
            Constant::Number(number) => {
                let operands = [output, (number as i32).into()];
                mir::Inst::new(fitted(MOV_IMM, &operands), &operands)
            }
            _ if self.is_direct(&constant) => {
                let opcode =
                    if self.cx.is_position_independent() { ADD_PC_EXT } else { MOV_IMM_EXT };
                mir::Inst::new(opcode, &[output, self.operand_for(constant)])
            }
            _ => self.table_entry(vreg, constant.modified(Modifier::Got)),
        }
    }

    fn table_entry(&mut self, output: VReg, entry: Constant) -> mir::Inst {
        let operands =
            [Operand::output(output), self.global_offset_table(), self.operand_for(entry)];
        mir::Inst::new(ADDRESS_FROM_GOT, &operands)
    }

    pub(super) fn call(&mut self, callee: Value) -> mir::Inst {
        let def = self.cx.ir().def(callee);
        let is_named = matches!(def, Def::Symbol(_, 0) | Def::Routine(_));
        match self.cx.link_time_constant(def).filter(|_| is_named) {
            Some(named) if self.is_direct(&named) => {
                mir::Inst::new(CALL, &[self.operand_for(named)])
            }
            Some(named) => mir::Inst::new(CALL, &[self.operand_for(named.modified(Modifier::Plt))]),
            None => mir::Inst::new(CALLR, &[self.input(callee)]),
        }
    }

    pub(super) fn thread_local(&mut self, symbol: Symbol, output: VReg) {
        let variable = |modifier| Constant::Address(symbol, 0).modified(modifier);
        let [base, offset] = [(); 2].map(|()| self.cx.temporary());
        let model = self.cx.tls_model(symbol);
        if matches!(model, TlsModel::GeneralDynamic | TlsModel::LocalDynamic) {
            let table = self.global_offset_table();
            let entry = self.operand_for(variable(Modifier::TlsGeneralDynamic));
            self.compute(ADD_PC_EXT, base, &[table]);
            self.compute(ADD_IMM, offset, &[Operand::input(base), entry]);
            let (callee, clobbers) =
                (self.operand_for(variable(modifier::TLS_SYMBOL_CALL)), self.cx.call_clobbers());
            let [argument, result] =
                [Operand::input(offset), Operand::output(output)].map(|it| it.fixed(R0));
            return self.emit(CALL, &[callee, clobbers, argument, result]);
        }
        self.compute(MOV_FROM_CONTROL, base, &[UGP.into()]);
        if model == TlsModel::LocalExec {
            let offset = self.operand_for(variable(Modifier::TlsLocalExec));
            return self.compute(ADD_IMM, output, &[Operand::input(base), offset]);
        }
        if self.cx.is_position_independent() {
            let load = self.table_entry(offset, variable(Modifier::TlsInitialExec));
            self.cx.emit(load);
        } else {
            let entry = self.operand_for(variable(modifier::TLS_ENTRY));
            self.compute(LOAD_W_ABS, offset, &[entry]);
        }
        self.compute(ADD, output, &[Operand::input(base), Operand::input(offset)]);
    }
}
