//! Inline assembly, on its way from a template to text.

use tombolo_ir::Position;
use tombolo_target::Reg;

use crate::Constant;

/// What an [`ASSEMBLY`](crate::pseudo::ASSEMBLY) instruction stands for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Assembly {
    /// A template in GCC's syntax until registers are allocated, and then plain assembly.
    pub text: String,
    /// What the template's `%0`, `%1` and so on name.
    pub operands: Vec<AssemblyOperand>,
    /// Where it came from.
    pub position: Position,
    /// The bytes that the plain assembly takes, once it has been measured.
    pub size: u32,
    /// The alignment that it needs at its start.
    pub alignment: u32,
}

impl Assembly {
    /// A template that is yet to be filled and measured.
    pub fn new(template: &str, operands: Vec<AssemblyOperand>, position: Position) -> Self {
        Self { text: template.into(), operands, position, size: 0, alignment: 1 }
    }
}

/// An operand of a template. Each `u8` is the index of an operand of the instruction.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum AssemblyOperand {
    /// The registers of a value, the least significant first.
    Registers(Vec<u8>),
    /// A register that the allocator does not hand out, and the one that carries its value.
    Carried {
        /// The register that the template sees.
        reg: Reg,
        /// The one that holds the value before or after.
        carrier: u8,
    },
    /// Memory, and the register that holds its address.
    Memory(u8),
    /// A number or an address.
    Constant(Constant),
    /// One that the template does not mention, and that needs no register.
    Unused,
}
