//! AArch64's pseudo-instructions. Real instructions stand for conditional branches and for
//! calls through a register.

use tombolo_aarch64_isa::reg::{self, units};
use tombolo_aarch64_isa::{class, timing};
use tombolo_mir::pseudo::of_target;
use tombolo_target::{Flags, Opcode, OperandRow, RegSet, Role, Row};

const fn row(name: &'static str, flags: Flags, writes: RegSet) -> Row {
    Row::new(name, "", &[]).with_flags(flags).with_implicit(RegSet::EMPTY, writes)
}

const NOTHING: RegSet = RegSet::EMPTY;
const SCRATCH: RegSet = units(reg::X16);
const FLAGS: RegSet = units(reg::NZCV);
const ATOMIC: Flags = Flags::SIDE_EFFECTS.union(Flags::LOADS).union(Flags::STORES);
const ADDRESS_OPERAND: &[OperandRow] = &[OperandRow::register(class::GENERAL, Role::Read)];

macro_rules! pseudos {
    ($($(#[$doc:meta])* $name:ident = |$text:ident| $row:expr;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($name),* }

        $($(#[$doc])* pub(crate) const $name: Opcode = of_target(Index::$name as u16);)*

        /// The rows of the pseudo-instructions.
        pub const ROWS: &[Row] = &[$({ let $text = stringify!($name); $row }),*];
    };
}

pseudos! {
    // These are expanded with the frame.
    /// `output, constant`: a number that takes several moves, in a register of either kind.
    NUMBER = |name| row(name, Flags::NONE, NOTHING);
    /// `output, bits, their place in the page`: loads a vector register from read-only data.
    LOAD_BITS = |name| row(name, Flags::NONE, NOTHING).with_timing(timing::LOAD);
    /// `run, members…`: moves values into consecutive registers.
    MAKE_RUN = |name| row(name, Flags::NONE, NOTHING);
    /// `run, outputs…`: moves them out.
    TAKE_RUN = |name| row(name, Flags::NONE, NOTHING);

    // These stay in one piece until they are emitted.
    /// `output, constant`: an address at a known distance from the code.
    ADDRESS = |name| row(name, Flags::NONE, NOTHING);
    /// `output, constant`: an address that is in the global offset table.
    ADDRESS_FROM_GOT = |name| row(name, Flags::NONE, NOTHING).with_timing(timing::LOAD);
    /// `output, constant`: a thread-local's offset from the thread pointer, from that table.
    THREAD_OFFSET = |name| row(name, Flags::NONE, NOTHING).with_timing(timing::LOAD);
    /// `constant, output in X0, scratch in X1`: the same offset, by a call through its descriptor.
    DESCRIPTOR_CALL = |name| row(name, Flags::CALL, units(reg::LR).union(FLAGS));
    /// `scratch, table, index`: ends a block by taking the edge that the table gives.
    JUMP_TABLE = |name| row(name, Flags::BRANCH, SCRATCH);
    /// Ends a block with `brk`.
    TRAP = |name| row(name, Flags::BRANCH.union(Flags::SIDE_EFFECTS), NOTHING);
    /// `condition`: `brk`, unless the condition holds.
    TRAP_UNLESS = |name| row(name, Flags::SIDE_EFFECTS, NOTHING).with_implicit(FLAGS, NOTHING);
    /// `callee constant, clobbers, fixed inputs…, fixed outputs…`: `bl`.
    CALL = |name| row(name, Flags::CALL, units(reg::LR));
    /// `callee constant, inputs…`: leaves the function with a jump to another.
    TAIL_CALL = |name| row(name, Flags::RETURN, NOTHING);
    /// `callee register, inputs…`: the same, through `br`.
    TAIL_JUMP = |name| Row::new(name, "", ADDRESS_OPERAND).with_flags(Flags::RETURN);
    /// `old, new, address, operand, load, store, steps…`: an update in an exclusive loop. The last
    /// are opcodes: the first step makes the new value, and a second changes it.
    ATOMIC_UPDATE = |name| row(name, ATOMIC, SCRATCH);
    /// `old, new, address, expected, load, store, extension`: a compare-exchange in such a loop.
    ATOMIC_EXCHANGE = |name| row(name, ATOMIC, SCRATCH.union(FLAGS));
}

/// An opcode as the operand of a pseudo-instruction.
pub(crate) fn carry(opcode: Opcode) -> tombolo_mir::Operand {
    (opcode.index() as i32).into()
}

/// The opcode that an operand [carries](carry).
pub(crate) fn carried(operand: tombolo_mir::Operand) -> Opcode {
    Opcode::new(operand.as_imm().expect("an opcode") as u16)
}
