//! What a linker asks of a target: the arithmetic of its relocations.

use tombolo_target::ImmediateRange;

use crate::Relocations;

/// Carries out a processor's relocations in a static link.
pub trait Relocate: Relocations {
    /// Fills the field at the start of `bytes`, which reach to the end of its section.
    fn relocate(&self, number: u32, site: &Site, bytes: &mut [u8]) -> Result<(), RelocateError>;

    /// What relocations of type `number` need in the global offset table for their symbol.
    fn table_entry(&self, _number: u32) -> Option<TableEntry> {
        None
    }

    /// Whether relocations of type `number` are for thread-local variables.
    fn is_thread_local(&self, _number: u32) -> bool {
        false
    }

    /// Whether relocations of type `number` depend on more than their symbol and their place.
    fn needs_linker(&self, number: u32) -> bool {
        self.table_entry(number).is_some() || self.is_thread_local(number)
    }

    /// How many bytes a thread keeps for itself between its thread pointer and its variables.
    fn thread_control_size(&self) -> u64 {
        2 * u64::from(self.data_layout().pointer_size())
    }
}

/// What an entry of the global offset table holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TableEntry {
    /// The symbol's address.
    Address,
    /// The distance of a thread-local variable from the thread pointer.
    ThreadOffset,
    /// Two words for `__tls_get_addr`: a module's number, and the variable's offset in that module.
    ThreadVariable,
    /// The same with an offset of 0.
    ThreadModule,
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
    /// The address of the first values of the thread-local variables, which their symbols point into.
    pub thread_variables: i64,
    /// The thread pointer of a thread whose variables were there.
    pub thread_pointer: i64,
}

/// Why a relocation cannot be carried out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RelocateError {
    /// The target does not know relocations of this type, or cannot link them statically.
    #[error("relocation type {0} is not supported")]
    Unsupported(u32),
    /// One of the symbol and the relocation is for a thread-local variable, and the other is not.
    #[error("its definition and this use disagree on whether it is thread-local")]
    ThreadLocalMismatch,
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
