//! The pseudo-instructions whose real form depends on a distance, and so waits for relaxation.
//!
//! Real instructions stand for the rest: `BT` and `BF` end a block with `Operand::Taken`, `JMP` ends
//! one with an indirect jump, and `JSR` is followed by the same operands as `CALL`'s callee is.

use tombolo_mir::pseudo::of_target;
use tombolo_superh_isa::reg::{PR, R0, T, units};
use tombolo_superh_isa::{class, timing};
use tombolo_target::{Flags, Opcode, OperandRow, RegSet, Role, Row};

/// `output, constant`: loads a literal from a pool, as a word if it is a number that fits one.
pub(crate) const LOAD_CONSTANT: Opcode = of_target(0);

/// `callee constant, clobbers, fixed inputs…, fixed outputs…`: `bsr` if the callee is near, else a
/// literal load and `jsr`. That takes a scratch register: at least one general register is always
/// among the clobbers and not among the inputs.
pub(crate) const CALL: Opcode = of_target(1);

/// `output, table, input tied to the output`: ends a block by taking the edge that the table gives
/// for the input. It destroys the input, R0 and T, and the input is never in R0.
pub(crate) const JUMP_TABLE: Opcode = of_target(2);

/// Ends a block with the word 0xfffd, which no SuperH defines.
pub(crate) const TRAP: Opcode = of_target(3);

/// `callee constant, inputs…`: leaves the function with a jump to another, as [`CALL`] would call it.
pub(crate) const TAIL_CALL: Opcode = of_target(4);

/// `callee register, inputs…`: the same, through `jmp`.
pub(crate) const TAIL_JUMP: Opcode = of_target(5);

/// The rows of the opcodes above.
pub const ROWS: &[Row] = &[
    Row::new("LOAD_CONSTANT", "", &[])
        .with_flags(Flags::NOT_IN_SLOT.union(Flags::PC_RELATIVE))
        .with_timing(timing::LOAD),
    Row::new("CALL", "", &[])
        .with_flags(Flags::CALL.union(Flags::DELAYED))
        .with_implicit(RegSet::EMPTY, units(PR)),
    Row::new("JUMP_TABLE", "", &[])
        .with_flags(Flags::BRANCH.union(Flags::DELAYED))
        .with_implicit(RegSet::EMPTY, units(R0).union(units(T))),
    Row::new("TRAP", "", &[]).with_flags(Flags::BRANCH.union(Flags::SIDE_EFFECTS)),
    Row::new("TAIL_CALL", "", &[]).with_flags(Flags::RETURN.union(Flags::DELAYED)),
    Row::new("TAIL_JUMP", "", &[OperandRow::register(class::GENERAL, Role::Read)])
        .with_flags(Flags::RETURN.union(Flags::DELAYED)),
];
