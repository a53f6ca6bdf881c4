//! The toy's own pseudo-instructions, whose real form depends on a distance.

use tombolo_mir::pseudo::of_target;
use tombolo_target::{Flags, Opcode, RegSet, Row};

use super::reg::{LR, R3, units};

/// `output, constant`: loads a literal from a pool.
pub const LOAD_CONSTANT: Opcode = of_target(0);

/// `callee constant, clobbers, fixed inputs…, fixed outputs…`: a call, through `r3` if it is far.
pub const CALL: Opcode = of_target(1);

/// `output, table, input tied to the output`: takes the edge that the table gives for the input,
/// and destroys the input and `r3`.
pub const JUMP_TABLE: Opcode = of_target(2);

/// `callee constant, fixed inputs…`: leaves the function for another, through `r3` if it is far.
pub const TAIL_CALL: Opcode = of_target(3);

pub(super) const ROWS: &[Row] = &[
    Row::new("LOAD_CONSTANT", "", &[]).with_flags(Flags::NOT_IN_SLOT.union(Flags::PC_RELATIVE)),
    Row::new("CALL", "", &[])
        .with_flags(Flags::CALL.union(Flags::DELAYED).union(Flags::NOT_IN_SLOT))
        .with_implicit(RegSet::EMPTY, units(&[LR])),
    Row::new("JUMP_TABLE", "", &[])
        .with_flags(Flags::BRANCH.union(Flags::NOT_IN_SLOT))
        .with_implicit(RegSet::EMPTY, units(&[R3])),
    Row::new("TAIL_CALL", "", &[])
        .with_flags(Flags::RETURN.union(Flags::DELAYED).union(Flags::NOT_IN_SLOT))
        .with_implicit(units(&[LR]), units(&[R3])),
];
