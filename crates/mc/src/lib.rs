//! Machine code: instructions, symbols and sections, for any target.
//!
//! A code generator hands its output to a [`Streamer`]. [`TextStreamer`] prints it for GNU as, and
//! [`ObjectStreamer`] builds an [`Object`], which `tombolo-elf` writes. Both give the same bytes
//! and relocations in the end.

#![no_std]

extern crate alloc;

pub mod asm;
mod bundle;
mod codec;
mod conventions;
pub mod debug;
pub mod dis;
mod error;
mod expr;
mod inst;
mod modifier;
mod names;
mod object;
mod print;
mod section;
mod streamer;
mod text;

pub use bundle::Bundle;
pub use codec::{Decoder, EncodeError, Encoder};
pub use conventions::{Attribute, Conventions};
pub use error::{EmitError, EmitErrorKind};
pub use expr::{Expr, Symbol};
pub use inst::{Inst, Operand};
pub use modifier::{Modifier, ModifierRow};
pub use object::{
    Definition, Note, NoteError, Object, ObjectSection, ObjectStreamer, ObjectSymbol, Relocation,
    RelocationKind, RelocationTarget,
};
pub use print::{Printer, display_bundle};
pub use section::{Section, SectionFlags, SectionId, SectionKind};
pub use streamer::{Binding, Streamer, SymbolKind, Visibility, Width};
pub use text::TextStreamer;
