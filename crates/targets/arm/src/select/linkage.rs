//! Constants, addresses and calls, at a fixed address or at any, and thread-local variables.
//!
//! Position-independent code reaches each entry of the global offset table from the PC. So it needs
//! no register for the table, and the allocator can repeat any address.

use tombolo_arm_isa::modifier::{LOWER_16, UPPER_16};
use tombolo_arm_isa::opcode::*;
use tombolo_arm_isa::reg::R0;
use tombolo_arm_isa::{class, feature, operand};
use tombolo_ir::{Symbol, TlsModel, Value};
use tombolo_mir::{self as mir, Constant, Operand, VReg};
use tombolo_target::Opcode;

use super::Rules;
use super::emit::move_number;
use crate::pseudo::*;

/// How far beyond the end of its form an instruction sees the PC.
const PC_AHEAD: i32 = 4;

impl Rules<'_, '_> {
    fn operand_for(&mut self, constant: Constant) -> Operand {
        Operand::Constant(self.cx.output().add_constant(constant))
    }

    fn pooled(&mut self, opcode: Opcode, output: VReg, constant: Constant) -> mir::Inst {
        let constant = match constant {
            Constant::Address(symbol, offset)
                if !matches!(opcode, LOAD_CONSTANT | THREAD_OFFSET) =>
            {
                Constant::Address(symbol, offset.wrapping_sub(PC_AHEAD))
            }
            other => other,
        };
        mir::Inst::new(opcode, &[Operand::output(output), self.operand_for(constant)])
    }

    pub(super) fn constant(&mut self, output: VReg, constant: Constant) -> mir::Inst {
        let halves = |low, high| mir::Inst::new(MOVE_HALVES, &[Operand::output(output), low, high]);
        let opcode = match (self.cx.output().class(output), &constant) {
            (_, &Constant::Bits(bits)) => return vector_constant(output, bits),
            (class::SINGLE, &Constant::Number(bits))
                if let Some(value) = operand::float(f32::from_bits(bits as u32).into()) =>
            {
                return inst!(VMOV_IMM_F32, output, value);
            }
            (class::DOUBLE, &Constant::Number(bits)) => {
                match operand::float(f64::from_bits(bits as u64)) {
                    Some(value) => return inst!(VMOV_IMM_F64, output, value),
                    None if bits == 0 && self.target.has(feature::NEON) => {
                        return inst!(VMOV_I32_D, output, 0);
                    }
                    None => LOAD_CONSTANT,
                }
            }
            (class::SINGLE, _) => LOAD_CONSTANT,
            (_, &Constant::Number(number)) => match move_number(output, number as i32) {
                Some(inst) => return inst,
                None if self.cx.is_small() => LOAD_CONSTANT,
                None => {
                    let [low, high] = [0, 16].map(|at| Operand::Imm((number >> at) as u16 as i32));
                    return halves(low, high);
                }
            },
            (_, &Constant::Address(symbol, _))
                if self.cx.is_position_independent() && self.cx.is_direct(symbol) =>
            {
                ADDRESS_BY_PC
            }
            _ if self.cx.is_position_independent() => ADDRESS_FROM_GOT,
            // The addend of `movw` and `movt` has 16 bits.
            (_, &Constant::Address(_, offset)) if i16::try_from(offset).is_err() => LOAD_CONSTANT,
            _ if self.cx.is_small() => LOAD_CONSTANT,
            _ => {
                let [low, high] =
                    [LOWER_16, UPPER_16].map(|it| self.operand_for(constant.clone().modified(it)));
                return halves(low, high);
            }
        };
        self.pooled(opcode, output, constant)
    }

    /// The linker sends a `bl` through the procedure linkage table, or makes it a `blx`, as needed.
    pub(super) fn call(&mut self, callee: Value) -> mir::Inst {
        match self.cx.link_time_constant(self.cx.ir().def(callee)) {
            Some(named @ (Constant::Address(_, 0) | Constant::Routine(_))) => {
                inst!(BL, self.operand_for(named))
            }
            _ => inst!(BLX, self.cx.reg(callee)),
        }
    }

    pub(super) fn call_routine(&mut self, name: &str, args: &[Operand], output: VReg) {
        let mut call = inst!(BL, self.operand_for(Constant::Routine(name.into())));
        call.push(self.cx.call_clobbers());
        args.iter().for_each(|&arg| call.push(arg));
        call.push(Operand::output(output).fixed(R0));
        self.cx.emit(call);
    }

    pub(super) fn thread_local(&mut self, symbol: Symbol, output: VReg) {
        let opcode = match self.cx.tls_model(symbol) {
            TlsModel::LocalExec => THREAD_OFFSET,
            TlsModel::InitialExec => INITIAL_EXEC,
            TlsModel::LocalDynamic | TlsModel::GeneralDynamic => GENERAL_DYNAMIC,
        };
        let loaded = self.cx.temporary();
        let load = self.pooled(opcode, loaded, Constant::Address(symbol, 0));
        self.cx.emit(load);
        if opcode == GENERAL_DYNAMIC {
            return self.call_routine(
                "__tls_get_addr",
                &[Operand::input(loaded).fixed(R0)],
                output,
            );
        }
        let base = self.cx.temporary();
        emit!(self, THREAD_POINTER, base);
        emit!(self, ADD, output, base, loaded);
    }
}

fn vector_constant(output: VReg, bits: u128) -> mir::Inst {
    let mut inst = mir::Inst::new(VECTOR_CONSTANT, &[Operand::output(output)]);
    (0..4).for_each(|word| inst.push(Operand::Imm((bits >> (32 * word)) as i32)));
    inst
}
