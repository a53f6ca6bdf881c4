//! What a linker asks of a target: the arithmetic of its relocations.

use tombolo_target::ImmediateRange;

use crate::Relocations;

/// Carries out a processor's relocations in a static link.
pub trait Relocate: Relocations {
    /// Fills the field at the start of `bytes`, which reach to the end of its section.
    fn relocate(&self, number: u32, site: &Site, bytes: &mut [u8]) -> Result<(), RelocateError>;

    /// Whether relocations of type `number` need their symbol in the global offset table.
    fn needs_table_entry(&self, _number: u32) -> bool {
        false
    }
}

/// The addresses that a relocation is worked out from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Site {
    /// The address of the field.
    pub place: i64,
    /// The address of the symbol.
    pub symbol: i64,
    /// The addend in the relocation's entry.
    pub addend: i64,
    /// The address of the global offset table.
    pub table: i64,
    /// The address of the symbol's entry there, if it has one.
    pub table_entry: i64,
}

/// Why a relocation cannot be carried out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RelocateError {
    /// The target does not know relocations of this type, or cannot link them statically.
    #[error("relocation type {0} is not supported")]
    Unsupported(u32),
    /// The field does not lie within its section.
    #[error("the field reaches past the end of its section")]
    Truncated,
    /// The result does not fit the field.
    #[error("{value} is out of range: it must be {range}")]
    OutOfRange {
        /// The result.
        value: i64,
        /// What the field can hold.
        range: ImmediateRange,
    },
}
