//! What a function tells frame lowering, and what that tells an unwinder.

use tombolo_target::Reg;

use crate::Inst;

/// What one instruction does to the frame, as far as an unwinder cares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FrameStep {
    /// The stack pointer moves this many bytes down.
    Grow(i32),
    /// The caller's value of a register now lies this far above the stack pointer.
    Save(Reg, i32),
    /// A register has the caller's value again.
    Restore(Reg),
    /// The frame pointer now points this far above the stack pointer, which may start to move.
    SetFramePointer(i32),
    /// The stack pointer is again where it was when the frame pointer was set.
    LeaveFramePointer,
    /// The caller's value of a register can no longer be found.
    Lose(Reg),
}

/// The lowest address that a function's frame may reach.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StackLimit {
    /// An instruction that puts an address in its only register operand.
    pub address: Inst,
    /// Whether the limit is stored at that address, rather than the address itself.
    pub is_stored: bool,
    /// The code of the trap for a frame that does not fit.
    pub code: u16,
}

impl StackLimit {
    /// A limit with these parts.
    pub fn new(address: Inst, is_stored: bool, code: u16) -> Self {
        Self { address, is_stored, code }
    }
}
