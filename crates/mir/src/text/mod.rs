//! The text form: one instruction a line, with the names of the target's rows and registers.
//!
//! ```text
//! func @sum small {
//!     slot0: 8 align 4
//! block0:
//!     ENTRY =%0[r4], =%1[r5]
//!     MOV_IMM 0, =%2 {remat}
//!     JUMP -> block1(%2, %1)
//! block1(%3, %4) frequency 8:
//!     ADD %0, =%5, %3[=1]
//!     DT =%6, %4[=0]
//!     BF taken -> block1(%5, %6) 0.875, block2 0.125
//! block2:
//!     RETURN %5[r0]
//! }
//! ```
//!
//! | Text | Meaning |
//! |---|---|
//! | `%3`, `r4` | a virtual or a physical register that is read |
//! | `=%3`, `=&%3` | one that is written, and one that is written early |
//! | `%3:pair` | its class, where it is defined, unless that is the target's first |
//! | `%3[r4]`, `%3[r0?]`, `%3[=1]` | fixed to `r4`, prefers `r0`, tied to operand 1 |
//! | `%3[+2]` | would like to start 2 units into the first operand |
//! | `[r4]` | short for `r4[r4]` |
//! | `-4`, `const(70000)` | an immediate, and a [number](crate::Constant::Number) for a pool |
//! | `@name+4`, `routine(memcpy)` | addresses; `\20` in a name is a byte in hexadecimal |
//! | `bits(255)`, `modified(got @name)` | the address of 16 bytes, and what a modifier makes of a constant |
//! | `slot0`, `block1`, `taken` | a slot, a block, and the block's first edge |
//! | `table(0 1 1)` | a jump table of edge numbers |
//! | `clobbers(r0..r7 t)` | the units that a call destroys |
//! | `{ordered remat tail inserted}` | [marks](crate::Marks) |
//! | `-> block1(%5) 0.9 @label, …` | edges, with probabilities unless all are equal, and labels |
//! | `slot0: 8 align 4 shared 1` | a slot; it may also be `incoming` or `outgoing` |
//! | `; words` | a comment |

mod cursor;
mod parse;
mod print;

pub use cursor::ParseError;
pub use parse::parse;
pub use print::Printer;

use crate::{Marks, Modifier, Properties};

/// The word for a property: its name in lower case.
fn property_words(properties: Properties) -> impl Iterator<Item = (String, Properties)> {
    properties.iter_names().map(|(name, property)| (name.to_ascii_lowercase(), property))
}

/// The word for a mark: its name in lower case, but for the longest.
fn mark_words(marks: Marks) -> impl Iterator<Item = (String, Marks)> {
    marks.iter_names().map(|(name, mark)| {
        let short = if mark == Marks::REMATERIALIZABLE { "remat" } else { name };
        (short.to_ascii_lowercase(), mark)
    })
}

/// The word for a modifier: its name in lower case, with its number if it has one.
fn modifier_word(modifier: Modifier) -> String {
    format!("{modifier:?}").to_ascii_lowercase().replace(['(', ')'], "")
}

fn modifier_words() -> impl Iterator<Item = (String, Modifier)> {
    use Modifier::*;
    let thread_local =
        [TlsGeneralDynamic, TlsLocalDynamic, TlsModuleOffset, TlsInitialExec, TlsLocalExec];
    let shared = [Plt, Got, GotOffset, GotPlt, PcRelative].into_iter().chain(thread_local);
    shared.chain((0..=u8::MAX).map(Target)).map(|modifier| (modifier_word(modifier), modifier))
}

/// Whether a byte may stand in a name as it is.
fn is_plain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$')
}

/// The probability that an edge has when the text gives none.
fn even_share(edge_count: usize) -> f32 {
    1.0 / edge_count as f32
}
