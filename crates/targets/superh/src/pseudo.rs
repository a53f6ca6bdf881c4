//! SuperH's pseudo-instructions.
//!
//! Real instructions stand for the rest: `BT` and `BF` end a block with `Operand::Taken`, `JMP` ends
//! one with an indirect jump, and `JSR` is followed by the same operands as `CALL`'s callee is.

use tombolo_superh_isa::reg::{FPSCR, FPUL, GBR, PR, R0, R12, T, units};
use tombolo_superh_isa::{class, timing};
use tombolo_target::{OperandRow, Role};

tombolo_mir::pseudos! {
    // These wait for relaxation, since their form depends on a distance or must stay in one piece.

    /// `output, constant`: loads a literal from a pool, as a word if it is a number that fits one.
    LOAD_CONSTANT NOT_IN_SLOT PC_RELATIVE .with_timing(timing::LOAD);
    /// `callee constant, clobbers, fixed inputs…, fixed outputs…`: `bsr` if the callee is near, else
    /// a literal load and `jsr`. That takes a scratch register: at least one general register is
    /// always among the clobbers and not among the inputs.
    CALL [PR <-] CALL DELAYED;
    /// The same, through the procedure linkage table.
    CALL_PLT [PR <- R12] CALL DELAYED;
    /// `output, table, input tied to the output`: ends a block by taking the edge that the table
    /// gives for the input, which is never in R0.
    JUMP_TABLE [R0 T <-] BRANCH DELAYED;
    /// Ends a block with the word 0xfffd, which no SuperH defines.
    TRAP BRANCH SIDE_EFFECTS;
    /// The same word, which is skipped if T is set.
    TRAP_UNLESS [<- T] SIDE_EFFECTS;
    /// `callee constant, inputs…`: leaves the function with a jump to another, as `CALL` would call it.
    TAIL_CALL RETURN DELAYED;
    /// `callee register, inputs…`: the same, through `jmp`.
    TAIL_JUMP RETURN DELAYED (OperandRow::register(class::GENERAL, Role::Read));
    /// Returns from an interrupt with `rte`, or with `trapa` if it has a number. The slot stays empty,
    /// since it would run with the other bank of registers.
    INTERRUPT_RETURN RETURN SIDE_EFFECTS;
    /// `constant`: points R0 at a literal of 4 bytes.
    POINT_AT_SINGLE [R0 <-] NOT_IN_SLOT PC_RELATIVE;
    /// `constant`: points R0 at a literal of 8 bytes.
    POINT_AT_DOUBLE [R0 <-] NOT_IN_SLOT PC_RELATIVE;
    /// `output, constant`: an address at a known distance from the global offset table.
    ADDRESS_BY_GOT [<- R12] NOT_IN_SLOT PC_RELATIVE;
    /// `output, constant`: an address that is in the global offset table.
    ADDRESS_FROM_GOT [<- R12] NOT_IN_SLOT PC_RELATIVE .with_timing(timing::LOAD);
    /// `output, constant`: a thread-local's offset from the thread pointer.
    THREAD_OFFSET NOT_IN_SLOT PC_RELATIVE .with_timing(timing::LOAD);
    /// `output, constant`: a thread-local's offset in its library's block.
    MODULE_OFFSET NOT_IN_SLOT PC_RELATIVE .with_timing(timing::LOAD);
    /// `output, constant, output in R0`: a thread-local's address in the initial-exec model.
    INITIAL_EXEC [<- R12 GBR] SIDE_EFFECTS;
    /// `constant, clobbers, output in R0`: a thread-local's address, from `__tls_get_addr`.
    GENERAL_DYNAMIC [PR <- R12] CALL;
    /// The same, for the start of the block that it is in.
    LOCAL_DYNAMIC [PR <- R12] CALL;
    /// `old, new, address, operand, size, operation, scratch outputs…`: an atomic update.
    ATOMIC_UPDATE [T <-] SIDE_EFFECTS LOADS STORES;
    /// `old, new, address, expected, size, scratch outputs…`: an atomic compare-exchange.
    ATOMIC_EXCHANGE [T <-] SIDE_EFFECTS LOADS STORES;

    // These are expanded with the frame. So FPUL holds nothing while registers are allocated, and
    // the halves of a pair need no names.

    /// `output, constant`: the float with these bits.
    FLOAT_CONSTANT;
    /// `output, words…`: the float with these bits, the least significant first.
    FLOAT_FROM_BITS [FPUL <-];
    /// `output, float, index`: one word of a float's bits, counting from the least significant.
    FLOAT_BITS [FPUL <-];
    /// `output, input`: converts a signed word.
    FLOAT_FROM_INTEGER [FPUL <- FPSCR];
    /// `output, input`: converts to a signed word.
    FLOAT_TO_INTEGER [FPUL <- FPSCR];
    /// `output, input`: converts to the other precision.
    FLOAT_RESIZE [FPUL <- FPSCR];
    /// `output, base, offset`: loads a pair of registers.
    LOAD_DOUBLE LOADS;
    /// `input, base, offset`: stores one.
    STORE_DOUBLE STORES;
    /// Flips the FPU between single and double precision. With an operand, which is 1 for double, it
    /// does not matter which it was in.
    SWITCH_PRECISION [FPSCR <- FPSCR];
}
