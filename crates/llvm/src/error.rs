//! Why a file was refused, and where.

use std::fmt::Display;

/// LLVM IR that cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.message)]
pub struct ReadError(Box<Details>);

/// Boxed, so that results fit in registers.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    offset: usize,
    message: String,
}

/// The sorts of [`ReadError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text is not valid LLVM IR.
    Malformed,
    /// It uses something that Tombolo lacks.
    Unsupported,
    /// Something in it is too large or nested too deep.
    Limit,
    /// It was written for another byte order or pointer size.
    WrongTarget,
}

impl ReadError {
    /// The sort of error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// How many bytes into the text the fault lies.
    pub fn offset(&self) -> usize {
        self.0.offset
    }
}

pub(crate) type Result<T = (), E = ReadError> = std::result::Result<T, E>;

#[cold]
pub(crate) fn fail<T>(kind: ErrorKind, offset: usize, message: impl Display) -> Result<T> {
    Err(ReadError(Box::new(Details { kind, offset, message: message.to_string() })))
}

#[cold]
pub(crate) fn malformed<T>(offset: usize, message: impl Display) -> Result<T> {
    fail(ErrorKind::Malformed, offset, message)
}

#[cold]
pub(crate) fn unsupported<T>(offset: usize, what: impl Display) -> Result<T> {
    fail(ErrorKind::Unsupported, offset, format_args!("{what} is not supported"))
}

#[cold]
pub(crate) fn too_large<T>(offset: usize, what: impl Display) -> Result<T> {
    fail(ErrorKind::Limit, offset, format_args!("{what} is too large"))
}

/// Refuses to go deeper than [`MAX_DEPTH`](crate::MAX_DEPTH).
pub(crate) fn deeper(depth: u32, offset: usize) -> Result<u32> {
    if depth < crate::MAX_DEPTH {
        return Ok(depth + 1);
    }
    fail(ErrorKind::Limit, offset, format_args!("this is nested more than {depth} deep"))
}
