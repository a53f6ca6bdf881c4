//! AArch64's pseudo-instructions. Real instructions stand for conditional branches and for
//! calls through a register.

use tombolo_aarch64_isa::reg::{LR, NZCV, X16, units};
use tombolo_aarch64_isa::{class, timing};
use tombolo_target::{Opcode, OperandRow, Role};

tombolo_mir::pseudos! {
    // These are expanded with the frame.
    /// `output, constant`: a number that takes several moves, in a register of either kind.
    NUMBER;
    /// `output, bits, their place in the page`: loads a vector register from read-only data.
    LOAD_BITS .with_timing(timing::LOAD);
    /// `run, members…`: moves values into consecutive registers.
    MAKE_RUN;
    /// `run, outputs…`: moves them out.
    TAKE_RUN;

    // These stay in one piece until they are emitted.
    /// `output, constant`: an address at a known distance from the code.
    ADDRESS;
    /// `output, constant`: an address that is in the global offset table.
    ADDRESS_FROM_GOT .with_timing(timing::LOAD);
    /// `output, constant`: a thread-local's offset from the thread pointer, from that table.
    THREAD_OFFSET .with_timing(timing::LOAD);
    /// `constant, output in X0, scratch in X1`: the same offset, by a call through its descriptor.
    DESCRIPTOR_CALL [LR NZCV <-] CALL;
    /// `scratch, table, index`: ends a block by taking the edge that the table gives.
    JUMP_TABLE [X16 <-] BRANCH;
    /// Ends a block with `brk`.
    TRAP BRANCH SIDE_EFFECTS;
    /// `condition`: `brk`, unless the condition holds.
    TRAP_UNLESS [<- NZCV] SIDE_EFFECTS;
    /// `callee constant, clobbers, fixed inputs…, fixed outputs…`: `bl`.
    CALL [LR <-] CALL;
    /// `callee constant, inputs…`: leaves the function with a jump to another.
    TAIL_CALL RETURN;
    /// `callee register, inputs…`: the same, through `br`.
    TAIL_JUMP RETURN (OperandRow::register(class::GENERAL, Role::Read));
    /// `old, new, address, operand, load, store, steps…`: an update in an exclusive loop. The last
    /// are opcodes: the first step makes the new value, and a second changes it.
    ATOMIC_UPDATE [X16 <-] SIDE_EFFECTS LOADS STORES;
    /// `old, new, address, expected, load, store, extension`: a compare-exchange in such a loop.
    ATOMIC_EXCHANGE [X16 NZCV <-] SIDE_EFFECTS LOADS STORES;
}

/// An opcode as the operand of a pseudo-instruction.
pub(crate) fn carry(opcode: Opcode) -> tombolo_mir::Operand {
    (opcode.index() as i32).into()
}

/// The opcode that an operand [carries](carry).
pub(crate) fn carried(operand: tombolo_mir::Operand) -> Opcode {
    Opcode::new(operand.as_imm().expect("an opcode") as u16)
}
