//! Code generation for AArch64.
//!
//! A word has 64 bits. X16 is never allocated: whatever needs a register for a moment, after the
//! allocator has run, takes that one.

mod assembly;
mod branch;
mod convention;
mod frame;
mod number;
mod peephole;
mod prepare;
pub mod pseudo;
mod relax;
mod select;
mod types;

pub use branch::Branches;
pub use convention::Convention;
pub use frame::Frames;
pub use peephole::Peepholes;
pub use relax::Forms;
pub use select::Selection;
