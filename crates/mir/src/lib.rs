//! Tombolo's machine IR, its text form and its verifier.
//!
//! One instruction type serves every target, so a pass is compiled once. A [`Function`] is in SSA
//! form, with block parameters, until registers are allocated.
//!
//! Each block ends with exactly one terminator, which chooses among the block's [`Edge`]s and names
//! no block itself. Nothing falls through until the blocks are laid out.
//!
//! Flags and other registers that the allocator does not hand out are physical from the start, and
//! are listed by an instruction's row. Copies, slot accesses and rematerialised instructions never
//! write them, so the allocator may put those anywhere.

mod assembly;
mod frame;
mod function;
mod inst;
mod liveness;
mod machine;
mod operand;
pub mod pseudo;
pub mod text;
mod verify;

pub use assembly::{Assembly, AssemblyOperand};
pub use frame::{FrameStep, StackLimit};
pub use function::{BlockData, Constant, Edge, Function, Properties};
pub use inst::{Inst, Marks};
pub use liveness::{Liveness, Summary};
pub use machine::Machine;
pub use operand::{
    ClobberId, ConstantId, Constraint, Effect, Operand, RegOperand, Register, TableId, VReg,
};
pub use tombolo_ir::{Align, Block, Slot, SlotData, SlotKind, Symbol};
pub use tombolo_mc::Modifier;
pub use verify::{Stage, VerifyError, verify};
