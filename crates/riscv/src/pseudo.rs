//! The pseudo-instructions, which wait until their distances are known.

use tombolo_target::{Reg, RegSet};

use crate::reg::RA;

const fn units(reg: Reg) -> RegSet {
    RegSet::unit(reg.index())
}

tombolo_mir::pseudos! {
    /// `output, constant`: a number or an address, in one or two instructions.
    CONSTANT;
    /// `callee constant, …`: a call by name.
    CALL [RA <-] CALL;
    /// `callee constant, …`: the same as a jump, after the epilogue.
    TAIL_CALL [<- RA] RETURN;
    /// `table, offset`: takes the edge that is this many bytes into the table.
    JUMP_TABLE BRANCH;
}
