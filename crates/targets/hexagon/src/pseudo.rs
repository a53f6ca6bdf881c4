//! Hexagon's pseudo-instructions.
//!
//! Real instructions stand for the rest: `JUMP_IF` and `JUMP_IF_NOT` end a block with
//! `Operand::Taken`, `JUMPR` ends one with an indirect jump, and `CALL` names its callee. Such a
//! conditional jump claims to write its predicate, so that nothing counts on that afterwards and a
//! new-value jump may leave it unset.

use tombolo_hexagon_isa::fixup;
use tombolo_mir::pseudo::of_target;
use tombolo_target::{Opcode, OperandRow};

tombolo_mir::pseudos! {
    // These are expanded with the frame, once the halves of a pair have names.

    /// `output, low, high`: a pair with these numbers.
    CONSTANT_64;
    /// `pair, output, index`: the low (0) or the high (1) half of a pair.
    HALF_OF;
    /// `output, high, low`: the pair of these halves.
    PAIR_OF;
    /// `output, table, entry`: an address that is in the global offset table.
    ADDRESS_FROM_GOT;

    /// `output, input`: takes 1 from the trips that a loop has left, which are never 0. It lasts
    /// until the blocks are laid out.
    COUNT_TRIP;

    // These wait for relaxation, since they end a block or have labels inside.

    /// `early output, table, input`: takes the edge that the table gives for the input, which is
    /// tied to a second output.
    JUMP_TABLE BRANCH;
    /// Ends a block with a load that faults.
    TRAP BRANCH SIDE_EFFECTS;
    /// `callee constant, inputs…`: leaves the function with a jump to another.
    TAIL_CALL RETURN;
    /// `callee register, inputs…`: the same, through `jumpr`.
    TAIL_JUMP RETURN;
    /// `predicate, opcode, inputs…`: a conditional return, which may stand inside a block.
    LEAVE_IF SIDE_EFFECTS;
    /// `old, predicate, address, expected, new`: an atomic compare-exchange of a word.
    COMPARE_EXCHANGE SIDE_EFFECTS LOADS STORES;

    /// `trips`: sets up the hardware loop whose top comes next.
    START_LOOP SIDE_EFFECTS;
    /// Starts the first block of a hardware loop. It goes on to the packetiser, for a label.
    LOOP_TOP SIDE_EFFECTS;
    /// `taken`: goes back to that top while the hardware loop has trips left.
    END_LOOP BRANCH CONDITIONAL;

    /// Emits nothing, and stands for the `nop`s that the end of a loop may need.
    LOOP_PADDING .with_encoding(0, 8);

    // These come before a branch in a form, and emit nothing. They stand for the words that may
    // come before the branch in its packet, since its reach counts from the first of those.

    /// The branch is near enough to become a compound or a new-value jump.
    NEAR (OperandRow::pc_relative(fixup::BRANCH_9)) .with_encoding(0, 12);
    /// The branch needs no extender.
    IN_REACH (OperandRow::pc_relative(fixup::BRANCH_15)) .with_encoding(0, 12);
}

/// Whether `opcode` is one of these or a shared pseudo-instruction, and so has no forms.
pub(crate) fn is_pseudo(opcode: Opcode) -> bool {
    opcode.index() >= of_target(0).index()
}
