//! The text form, `.tir`. [`parse`] reads it, and [`Module`](crate::Module) displays as it.
//!
//! ```
//! let text = "\
//! tir 1
//!
//! func @is_aligned(v0: i32) -> i32 {
//!     v1 = and v0, 3
//!     v2 = icmp eq v1, 0
//!     v3 = zext.i32 v2
//!     return v3
//! }
//! ";
//! assert_eq!(tombolo_ir::text::parse(text)?.to_string(), text);
//! # Ok::<(), tombolo_ir::text::ParseError>(())
//! ```
//!
//! Printing numbers the values afresh, in order. With `{:#}` it shows their own ids instead.
//! It works on IR that the verifier rejects, too.

mod debug;
mod parse_body;
mod parse_module;
mod parse_named;
mod parse_operand;
mod print_function;
mod print_module;
mod scanner;
mod words;

pub use parse_module::parse;
pub(crate) use words::op_name;

/// The version of the text form that is printed. It and all earlier ones are read.
pub const VERSION: u32 = 1;

/// Text that is not `.tir`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ParseError {
    offset: usize,
    message: String,
}

impl ParseError {
    /// How many bytes into the text the fault lies.
    pub fn offset(&self) -> usize {
        self.offset
    }
}

type Result<T, E = ParseError> = std::result::Result<T, E>;

fn fail<T>(offset: usize, message: impl Into<String>) -> Result<T> {
    Err(ParseError { offset, message: message.into() })
}
