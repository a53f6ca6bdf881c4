//! Machine code: instructions, symbols and sections, for any target.
//!
//! A code generator hands its output to a [`Streamer`]. [`TextStreamer`] prints it for GNU as, and
//! [`ObjectStreamer`] builds an [`Object`], which `tombolo-elf` writes. Both give the same bytes
//! and relocations in the end.

#![no_std]

extern crate alloc;

pub mod asm;
mod codec;
pub mod debug;
pub mod dis;
mod error;
mod expr;
mod inst;
mod names;
mod object;
mod print;
mod section;
mod streamer;
mod text;

pub use codec::{Decoder, EncodeError, Encoder};
pub use error::{EmitError, EmitErrorKind};
pub use expr::{Expr, Modifier, Symbol};
pub use inst::{Inst, Operand};
pub use object::{
    Definition, Object, ObjectSection, ObjectStreamer, ObjectSymbol, Relocation, RelocationKind,
    RelocationTarget,
};
pub use section::{Section, SectionFlags, SectionId, SectionKind};
pub use streamer::{Binding, Streamer, SymbolKind, Visibility, Width};
pub use text::TextStreamer;
