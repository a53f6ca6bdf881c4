//! Code generation for SuperH and J2.

mod assembly;
mod branch;
mod convention;
mod frame;
mod peephole;
mod precision;
pub mod pseudo;
mod relax;
mod select;

pub use branch::Branches;
pub use convention::Convention;
pub use frame::Frames;
pub use peephole::Peepholes;
pub use relax::Forms;
pub use select::Selection;
