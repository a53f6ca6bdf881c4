//! The opcodes: one for each encoding in each [shape](crate::Shape), and one for each alias.
//!
//! An instruction's explicit operands are the braces of its syntax, in that order, and include the
//! optional ones in parentheses. An alias such as `cmp` or `lsl` has a row of its own, with only
//! the operands that it shows, and the decoder prefers it wherever LLVM does.
//!
//! | In the syntax | The operand is |
//! |---|---|
//! | `{Wd}`, `{Xn\|SP}`, `{Sm}`, `{Vd.4s}` | a register |
//! | `{Vt.4s, Vt2.4s}`, `{Xs, Xs2}` | one [run](crate::reg::run) or [pair](crate::reg::pair) |
//! | `{imm}`, `{mask}`, `{lsb}`, `{width}`, `{angle}`, `#{shift}` | the number as assembly writes it; an offset is in bytes |
//! | `{float}` | the bits of the value as an `f64` |
//! | `{cond}`, `{shift}`, `{extend}`, `{sysreg}` | a [`Condition`](crate::Condition), [`Shift`](crate::Shift), [`Extend`](crate::Extend) or [`SystemRegister`](crate::SystemRegister) |
//! | `{option}`, `{operation}`, `{Cn}` | the number in the field |
//! | `#{3}` | 1 if the index is shifted by that much, and 0 if not |
//! | `{label}` | an address |
//!
//! Floating-point arithmetic reads FPCR. The flags that it and saturating arithmetic set in FPSR
//! are not listed as a write; instead, moves to and from system registers have side effects.

use tombolo_target::{Opcode, Row};

use crate::notation::ROWS;

/// The row of `opcode`.
#[inline]
pub fn row(opcode: Opcode) -> &'static Row {
    &ROWS[opcode.index()]
}

/// Every opcode, in the order of the table.
pub fn all() -> impl ExactSizeIterator<Item = Opcode> {
    (0..ROWS.len() as u16).map(Opcode::new)
}

/// Whether the operand at `position` of `opcode` is an immediate that can hold `value`.
#[inline]
pub fn accepts(opcode: Opcode, position: usize, value: i64) -> bool {
    row(opcode).operands().get(position).is_some_and(|operand| operand.accepts(value))
}

include!(concat!(env!("OUT_DIR"), "/opcode.rs"));
