//! The loads and stores at a register plus a number, as the late passes see them.

use tombolo_hexagon_isa::form;
use tombolo_hexagon_isa::opcode::*;
use tombolo_mir::{Inst, Operand};
use tombolo_target::{Opcode, Reg};

#[derive(Clone, Copy)]
pub(crate) struct Access {
    pub(crate) base: Reg,
    pub(crate) offset: i32,
    pub(crate) size: i32,
    /// The output of a load, or what a store stores.
    pub(crate) data: Operand,
    pub(crate) is_load: bool,
    /// The same access at `Rx++#step`.
    pub(crate) stepping: Option<Opcode>,
}

/// What `inst` accesses, if it is such a load or store, and has no condition.
pub(crate) fn with_offset(inst: &Inst) -> Option<Access> {
    let &[first, second, third] = inst.operands().first_chunk()?;
    if crate::pseudo::is_pseudo(inst.opcode()) {
        return None;
    }
    let (is_load, size, stepping) = match form::unextended(inst.opcode())? {
        LOAD_B => (true, 1, Some(LOAD_B_INC)),
        LOAD_UB => (true, 1, Some(LOAD_UB_INC)),
        LOAD_H => (true, 2, Some(LOAD_H_INC)),
        LOAD_UH => (true, 2, Some(LOAD_UH_INC)),
        LOAD_W => (true, 4, Some(LOAD_W_INC)),
        LOAD_D => (true, 8, Some(LOAD_D_INC)),
        STORE_B => (false, 1, Some(STORE_B_INC)),
        STORE_H => (false, 2, Some(STORE_H_INC)),
        STORE_W => (false, 4, Some(STORE_W_INC)),
        STORE_D => (false, 8, Some(STORE_D_INC)),
        STORE_B_IMM => (false, 1, None),
        STORE_H_IMM => (false, 2, None),
        STORE_W_IMM => (false, 4, None),
        _ => return None,
    };
    let [data, base, offset] =
        if is_load { [first, second, third] } else { [third, first, second] };
    let (base, offset) = (base.as_physical()?, offset.as_imm()?);
    Some(Access { base, offset, size, data, is_load, stepping })
}
