//! Code generation for 32-bit ARM: ARMv7-A in ARM state, with VFP and NEON.

#[macro_use]
mod inst;

mod assembly;
mod branch;
mod convention;
mod frame;
mod multiple;
mod peephole;
pub mod pseudo;
mod relax;
mod select;

pub use branch::Branches;
pub use convention::Convention;
pub use frame::Frames;
pub use peephole::Peepholes;
pub use relax::Forms;
pub use select::Selection;
