//! Code generation for SuperH and J2.

mod branch;
mod frame;
mod peephole;
pub mod pseudo;
mod relax;

pub use branch::Branches;
pub use frame::Frames;
pub use peephole::Peepholes;
pub use relax::Forms;
