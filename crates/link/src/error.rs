//! The ways in which a link fails.

use std::fmt;

use tombolo_elf::RelocateError;

const SHOWN_REFERENCES: usize = 10;

/// Why there is no program.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LinkError {
    /// A file is not a valid object or archive, or uses something that is not supported.
    #[error("{file}: {cause}")]
    BadInput {
        /// The file's name.
        file: String,
        /// What is wrong with it.
        cause: String,
    },
    /// An object is for another processor or byte order.
    #[error("{file} is {found}, but the target is {expected}")]
    #[non_exhaustive]
    WrongTarget {
        /// The file's name.
        file: String,
        /// What the file is.
        found: String,
        /// What it should be.
        expected: String,
    },
    /// Two objects define a symbol, and neither definition is weak.
    #[error("`{symbol}` is defined twice, in {first} and in {second}")]
    #[non_exhaustive]
    Duplicate {
        /// The symbol.
        symbol: String,
        /// The file with the first definition.
        first: String,
        /// The file with the second.
        second: String,
    },
    /// Nothing defines these symbols. Each comes with its first use.
    #[error("{}", list_undefined(.0))]
    Undefined(Vec<Reference>),
    /// A field cannot be made to refer to its symbol.
    #[error("cannot refer to {reference}: {cause}")]
    #[non_exhaustive]
    Relocation {
        /// The symbol and the field.
        reference: Reference,
        /// Why not.
        cause: RelocateError,
    },
    /// The sections cannot have the addresses asked for.
    #[error("cannot lay out the program: {0}")]
    Layout(String),
}

impl LinkError {
    pub(crate) fn bad_input(file: &str, cause: impl fmt::Display) -> Self {
        Self::BadInput { file: file.into(), cause: cause.to_string() }
    }
}

/// A use of a symbol.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    pub(crate) symbol: String,
    /// `None` if the linker's caller asked for the symbol.
    pub(crate) place: Option<String>,
}

impl Reference {
    /// The symbol's name.
    pub fn symbol(&self) -> &str {
        &self.symbol
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.symbol)?;
        self.place.iter().try_for_each(|place| write!(f, " (from {place})"))
    }
}

fn list_undefined(references: &[Reference]) -> String {
    let (shown, rest) = references.split_at(references.len().min(SHOWN_REFERENCES));
    let lines = shown.iter().map(|reference| format!("undefined symbol {reference}"));
    let more = (!rest.is_empty()).then(|| format!("and {} more", rest.len()));
    lines.chain(more).collect::<Vec<_>>().join("\n")
}
