//! Code generation for Hexagon.
//!
//! Every stage sees plain instructions that run one after another. The shared scheduler orders
//! them for packets, and the [`Packetizer`] closes those on their way to the streamer.

mod access;
mod assembly;
mod branch;
mod convention;
mod frame;
mod loops;
mod packets;
mod pairs;
mod peephole;
pub mod pseudo;
mod realign;
mod relax;
mod select;

pub use branch::Branches;
pub use convention::Convention;
pub use frame::Frames;
pub use packets::Packetizer;
pub use peephole::Peepholes;
pub use relax::Forms;
pub use select::Selection;
use tombolo_hexagon_isa::{form, opcode};
use tombolo_mir::Operand;
use tombolo_target::Opcode;

/// `opcode`, or its form with an extender if one of `operands` needs that.
fn fitted(opcode: Opcode, operands: &[Operand]) -> Opcode {
    let needs_extender = form::extendable_operand(opcode).is_some_and(|position| {
        let field = &opcode::row(opcode).operands()[position];
        match operands[position] {
            Operand::Imm(number) => !field.accepts(number.into()),
            _ => field.fixup().is_none(),
        }
    });
    form::extended(opcode).filter(|_| needs_extender).unwrap_or(opcode)
}
