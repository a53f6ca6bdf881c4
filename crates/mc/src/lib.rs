//! Machine code: instructions, symbols and sections, for any target.

#![no_std]

extern crate alloc;

mod codec;
mod expr;
mod inst;
mod print;

pub use codec::{Decoder, EncodeError, Encoder};
pub use expr::{Expr, Modifier, Symbol};
pub use inst::{Inst, Operand};
