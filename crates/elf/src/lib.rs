//! Writes ELF objects, with DWARF line and frame tables, and reads their code back.
//!
//! [`write()`] turns a [`tombolo_mc::Object`] into a file. What differs between processors comes
//! from the target's [`Relocations`].

#![no_std]

extern crate alloc;

mod dwarf;
mod piece;
mod read;
mod relocate;
mod write;

use alloc::string::String;

pub use read::{Code, ReadError, machine};
pub use relocate::{Relocate, RelocateError, Site, TableEntry};
use tombolo_mc::RelocationKind;
use tombolo_target::{Reg, TargetDescription};
pub use write::write;

/// What a processor's ELF supplement says.
pub trait Relocations: TargetDescription {
    /// The header's `e_machine`.
    fn machine(&self) -> u16;

    /// The header's `e_flags`.
    fn header_flags(&self) -> u32;

    /// Whether a relocation's entry has room for an addend (RELA), or has none (REL).
    fn has_addends(&self) -> bool {
        true
    }

    /// How to ask the linker for a field of `kind`, or `None` if there is no way. `symbol` is the
    /// name of what the field refers to, and is empty for a section.
    fn relocation(&self, kind: RelocationKind, addend: i64, symbol: &str) -> Option<ElfRelocation>;

    /// The name of the relocation type `number`, for listings.
    fn relocation_name(&self, number: u32) -> Option<&'static str>;

    /// The register that holds the return address on entry to a function, for frame tables.
    fn return_address(&self) -> Reg;
}

/// A relocation's type, and where its addend goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ElfRelocation {
    number: u32,
    entry_addend: i64,
    field_addend: i64,
}

impl ElfRelocation {
    /// A relocation of type `number` whose entry holds the addend.
    pub const fn new(number: u32, addend: i64) -> Self {
        Self { number, entry_addend: addend, field_addend: 0 }
    }

    /// A relocation of type `number` whose addend goes in the relocated bytes. For an operand,
    /// `addend` is the bits to set in a 32-bit instruction.
    pub const fn in_place(number: u32, addend: i64) -> Self {
        Self { number, entry_addend: 0, field_addend: addend }
    }
}

/// Why an object cannot be written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WriteError {
    /// The target has no relocation for a field.
    #[error("{section}+{offset:#x}: the target has no relocation for this field")]
    #[non_exhaustive]
    NoRelocation {
        /// The name of the section.
        section: String,
        /// The position in the section.
        offset: u64,
    },
    /// The debug directives make no valid table.
    #[error("cannot write the debug tables: {0}")]
    Debug(String),
    /// The object exceeds a limit of the format.
    #[error("cannot write the object: {0}")]
    Format(String),
}

/// Declares a constant for each relocation type, and a function `relocation_name` that gives the
/// name of a number.
#[macro_export]
macro_rules! relocation_types {
    ($($name:ident = $number:literal,)*) => {
        $(const $name: u32 = $number;)*

        fn relocation_name(number: u32) -> Option<&'static str> {
            match number {
                $($name => Some(stringify!($name)),)*
                _ => None,
            }
        }
    };
}
