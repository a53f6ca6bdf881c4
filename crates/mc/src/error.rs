//! What can be wrong with what a streamer is given.

use alloc::boxed::Box;
use alloc::string::String;

use crate::{EncodeError, Modifier};

/// A fault in what a [`Streamer`](crate::Streamer) was given, and where it lies.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{section}+{offset:#x}: {kind}")]
pub struct EmitError {
    pub(crate) section: String,
    pub(crate) offset: u64,
    pub(crate) kind: Box<EmitErrorKind>,
}

impl EmitError {
    /// The name of the section.
    pub fn section(&self) -> &str {
        &self.section
    }

    /// The position in the section.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// The cause.
    pub fn kind(&self) -> &EmitErrorKind {
        &self.kind
    }
}

/// The cause of an [`EmitError`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EmitErrorKind {
    /// An instruction or a value has no encoding.
    #[error(transparent)]
    Encode(#[from] EncodeError),
    /// A branch target or a literal is too far away.
    #[error(
        "the {what} is out of reach: it is {distance} bytes from this instruction, and must be from {min} to {max}"
    )]
    #[non_exhaustive]
    OutOfReach {
        /// What the operand refers to.
        what: &'static str,
        /// Its distance from the instruction's own address.
        distance: i64,
        /// The least distance that would do.
        min: i64,
        /// The greatest.
        max: i64,
    },
    /// A branch target or a literal is not aligned.
    #[error(
        "the {what} is misaligned: it is at offset {offset:#x}, and must be at a multiple of {alignment} (put `.balign {alignment}` before it)"
    )]
    #[non_exhaustive]
    Misaligned {
        /// What the operand refers to.
        what: &'static str,
        /// Its position in the section.
        offset: i64,
        /// The alignment that it needs.
        alignment: u32,
    },
    /// A symbol has two definitions.
    #[error("`{0}` is already defined")]
    Redefined(String),
    /// A label that only this object could define is used but not defined.
    #[error("`{0}` is never defined")]
    Undefined(String),
    /// Aliases lead back to themselves.
    #[error("`{0}` is defined in terms of itself")]
    Circular(String),
    /// A size or an alias depends on addresses that only the linker knows.
    #[error("the value or size of `{0}` is not known before linking")]
    Unresolved(String),
    /// A value depends on addresses in a way that the object format cannot tell the linker.
    #[error("this value depends on where `{0}` is linked, and no relocation fits here")]
    NoRelocation(String),
    /// A section of zeros is given something else.
    #[error("only zeros can go in this section")]
    DataInZeros,
    /// A section is entered with other attributes than it was made with.
    #[error("section `{0}` already exists with another type or other flags")]
    SectionMismatch(String),
    /// A section would not fit the address space.
    #[error("the section would exceed {0} bytes")]
    TooLarge(u64),
    /// The target cannot make a table of its directives, for this reason.
    #[error("{0}")]
    Table(&'static str),
    /// The target has no way to write a modifier.
    #[error("this target has no modifier {0:?}")]
    UnknownModifier(Modifier),
    /// A name cannot be written.
    #[error(
        "{0:?} cannot be a name: it is empty, has a line break or a zero byte, or is reserved for labels"
    )]
    BadName(String),
}
