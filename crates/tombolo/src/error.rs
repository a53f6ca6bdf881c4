//! Why a target cannot be made, or a module cannot be compiled.

use tombolo_ir::VerifyError;

/// A target's name or one of its flags is unknown, or names what Tombolo cannot compile for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct TargetError(pub(crate) String);

/// Why a module cannot be compiled.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text of LLVM IR cannot be read.
    #[error(transparent)]
    Read(#[from] tombolo_llvm::ReadError),
    /// The module is not valid.
    #[error(transparent)]
    Invalid(#[from] VerifyError),
    /// The module is valid, but the target or the object format cannot express it.
    #[error("{message}")]
    #[non_exhaustive]
    Unsupported {
        /// What it is, and in which function.
        message: String,
        /// The byte offset in the text that it was read from.
        offset: Option<usize>,
    },
    /// The inputs make no program.
    #[cfg(feature = "link")]
    #[error(transparent)]
    Link(#[from] tombolo_link::LinkError),
    /// A stage's output failed a check. This is a bug in Tombolo or in the target's back end.
    #[error("internal error: {0}")]
    Internal(String),
}

impl Error {
    /// Where the fault is in the text that the module was read from, as a byte offset.
    pub fn offset(&self) -> Option<usize> {
        match self {
            Self::Read(error) => Some(error.offset()),
            Self::Invalid(error) => error.position().offset(),
            Self::Unsupported { offset, .. } => *offset,
            #[cfg(feature = "link")]
            Self::Link(_) => None,
            Self::Internal(_) => None,
        }
    }

    pub(crate) fn unsupported(cause: impl std::fmt::Display) -> Self {
        Self::Unsupported { message: cause.to_string(), offset: None }
    }

    pub(crate) fn in_symbol(
        symbol: &tombolo_ir::SymbolData,
        cause: impl std::fmt::Display,
        offset: Option<usize>,
    ) -> Self {
        let offset = offset.or(symbol.position.offset());
        Self::Unsupported { message: format!("in @{}: {cause}", symbol.name()), offset }
    }
}
