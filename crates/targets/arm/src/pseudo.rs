//! ARM's pseudo-instructions.
//!
//! Real instructions stand for the rest: `B_IF` ends a block with `Operand::Taken`, `BX` ends one
//! with an indirect jump, and `BL` and `BLX` are followed by clobbers and fixed registers. An
//! instruction with a condition also lists the flags as an input, and the old value of its output.

use tombolo_arm_isa::reg::{LR, NZCV, SP, units};
use tombolo_arm_isa::timing;

tombolo_mir::pseudos! {
    // These wait for relaxation, since they need a pool or must stay in one piece.

    /// `output, constant`: loads a general, S or D register from a pool.
    LOAD_CONSTANT PC_RELATIVE .with_timing(timing::LOAD);
    /// `output, constant`: an address at a known distance from the code.
    ADDRESS_BY_PC PC_RELATIVE;
    /// `output, constant`: an address that is in the global offset table.
    ADDRESS_FROM_GOT PC_RELATIVE .with_timing(timing::LOAD);
    /// `output, constant`: a thread-local's offset from the thread pointer, which the linker knows.
    THREAD_OFFSET PC_RELATIVE .with_timing(timing::LOAD);
    /// `output, constant`: the same, from the global offset table.
    INITIAL_EXEC PC_RELATIVE .with_timing(timing::LOAD);
    /// `output, constant`: the argument with which `__tls_get_addr` finds a thread-local.
    GENERAL_DYNAMIC PC_RELATIVE;
    /// `table, input`: ends a block by taking the edge that a table of addresses gives.
    JUMP_TABLE BRANCH;
    /// `scratch, scratch, table, input`: the same with a table of distances.
    JUMP_DISTANCE BRANCH;
    /// Ends a block with an instruction that is undefined for good.
    STOP BRANCH SIDE_EFFECTS;
    /// `condition`: the same instruction, which is skipped unless the condition holds.
    STOP_IF [<- NZCV] SIDE_EFFECTS;
    /// `condition, results…`: a return that ends no block.
    RETURN_IF [<- NZCV LR] SIDE_EFFECTS;
    /// `condition, list, its registers…, results…`: the same, by `pop`.
    POP_RETURN_IF [<- NZCV SP] SIDE_EFFECTS LOADS;
    /// `callee, inputs…`: leaves the function with a jump to a constant or through a register.
    TAIL_CALL [<- LR] RETURN;
    /// `old, new, status, address, operand, size, operation`: an atomic update.
    ATOMIC_UPDATE [NZCV <-] SIDE_EFFECTS LOADS STORES;
    /// `old, status, address, expected, new, size`: an atomic compare-exchange.
    ATOMIC_EXCHANGE [NZCV <-] SIDE_EFFECTS LOADS STORES;
    /// `status, address, low, high, operation, outputs in R0 to R3`: an atomic update of 64 bits,
    /// which leaves the old value in R0 and R1.
    WIDE_UPDATE [NZCV <-] SIDE_EFFECTS LOADS STORES;
    /// `status, address, low, high, outputs in R0 and R1, inputs in R2 and R3`: a compare-exchange
    /// of 64 bits, which sets Z if it stores.
    WIDE_EXCHANGE [NZCV <-] SIDE_EFFECTS LOADS STORES;

    // These are expanded with the frame. So the allocator can repeat any constant, and needs no
    // names for parts of registers.

    /// `output, low, high`: `movw` and `movt`.
    MOVE_HALVES;
    /// `output, words…`: the vector with these bits, the least significant first.
    VECTOR_CONSTANT;
    /// `operands…, opcode, halves`: that instruction on one half of each Q register or pair for
    /// which its row has a smaller register. Bit `n` of `halves` is set for operand `n`'s upper half.
    ON_HALVES;
    /// `address, outputs in R0 and R1`: an atomic load of 64 bits.
    WIDE_LOAD SIDE_EFFECTS LOADS;
}
