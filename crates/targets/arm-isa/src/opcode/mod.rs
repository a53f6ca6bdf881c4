//! The instruction table: one opcode for each encoding.
//!
//! An instruction's explicit operands are the braces of its syntax, in that order: the condition if
//! it has one, then any sign and size of its lanes, then the destination. A register that the
//! syntax spells out is an implicit read or write. Of several rows that fit a word or a text, the
//! first is chosen, and a decoder passes over aliases.
//!
//! A line of the table may have several names. The n-th has the n-th choice of each `<a|b>`, and
//! the number n in the bits marked `*`. An operand's field is the bits that have its letter, with
//! capitals for the high part.
//!
//! | In the syntax | The operand is |
//! |---|---|
//! | `{c}` | a [`Condition`](crate::operand::Condition) |
//! | `{n}`, `{n:any}` | a general register; only the second may be the PC |
//! | `{t:pair}`, `{d:s}`, `{d:d}`, `{d:q}` | a register of that kind |
//! | `{d:f}`, `{d:v}` | S or D, and D or Q: the first for a line's first name |
//! | `{d:run3}`, `{d:spaced2}`, `{d:q_list}` | a tuple of D registers, or a Q register, in braces |
//! | `{l:list}`, `{l:stack}`, `{l:singles}`, `{l:doubles}` | a [list](crate::operand::list) of registers |
//! | `{i:rotated}` | a [rotated immediate](crate::operand::is_rotated), signed or not |
//! | `{i:float}` | the [bits of an `f32`](crate::operand::float), also in double precision |
//! | `{i:byte_mask}` | 8 bits, each for one byte of a 64-bit lane |
//! | `{s:shift}`, `{r:ror}` | a [shift by a constant](crate::operand::Shift::by), which may be none |
//! | `{o:offset}`, `{o:step}`, `{o:words}` | a signed offset in bytes |
//! | `{u:direction}` | [`ADD`](crate::operand::ADD) or [`SUBTRACT`](crate::operand::SUBTRACT) |
//! | `{u:sign}` | [`SIGNED`](crate::operand::SIGNED) or [`UNSIGNED`](crate::operand::UNSIGNED) |
//! | `{z:8-32}` and the like | the size of a lane in bits |
//! | `{a:up_to128}` and the like | an alignment in bits, or 0 |
//! | `{l:branch}`, `{l:call}`, `{l:literal}`, `{l:pool}` | an address near the instruction |
//!
//! Any other is a number as assembly writes it.
//!
//! A row that sets flags is listed as writing all four, though logic and multiplication leave some
//! as they are. Floating-point instructions are not listed as reading FPSCR's modes or writing its
//! exception flags; instead, moves to and from FPSCR have side effects.

mod control;
mod float;
mod integer;
mod memory;
mod structure;
mod vector;

pub use control::*;
pub use float::*;
pub use integer::*;
pub use memory::*;
pub use structure::*;
use tombolo_target::{Opcode, Row};
pub use vector::*;

use crate::notation::append;

pub(crate) const COUNT: usize = structure::END;

pub(crate) static ROWS: [Row; COUNT] = {
    let mut rows = [Row::new("", "", &[]); COUNT];
    let room = append(&mut rows, &integer::ROWS);
    let room = append(room, &memory::ROWS);
    let room = append(room, &control::ROWS);
    let room = append(room, &float::ROWS);
    let room = append(room, &vector::ROWS);
    append(room, &structure::ROWS);
    rows
};

/// The row of `opcode`.
#[inline]
pub fn row(opcode: Opcode) -> &'static Row {
    &ROWS[opcode.index()]
}

/// Every opcode, in the order of the table.
pub fn all() -> impl ExactSizeIterator<Item = Opcode> {
    (0..COUNT as u16).map(Opcode::new)
}
