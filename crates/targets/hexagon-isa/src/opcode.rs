//! One opcode for each row of the table, `src/instructions.txt`.
//!
//! An instruction's explicit operands are the braces of its syntax, in that order: a predicate
//! comes first, and a destination before its inputs. A register that the syntax spells out is an
//! implicit read or write. Offsets are in bytes. A predicated instruction reads what it writes,
//! since that may keep its value. A letter that comes twice is two operands, which must be equal.
//!
//! A name is the words of the syntax: `Rx += asl(Rs,#u5)` is [`ADD_ASL_IMM`], and
//! `Rdd = add(Rss,Rtt)` is [`ADD_64`]. Moves, loads, stores and a few others have names of their
//! own. Then come the suffixes that tell the [forms](crate::form) of one instruction apart:
//!
//! | Suffix | Syntax | The instruction |
//! |---|---|---|
//! | `_NV` | `Nt.new` | stores or compares what its own packet computes |
//! | `_IF`, `_IF_NOT` | `if (Pu)`, `if (!Pu)` | is conditional |
//! | `_NEW` | `Pu.new` | tests a predicate that its own packet computes |
//! | `_LIKELY` | `:t` | is predicted to jump |
//! | `_EXT` | `##` | has an extender, which makes one number 32 bits wide and counts in its size |
//!
//! | After `LOAD_W` or `STORE_W` | The address |
//! |---|---|
//! | nothing, `_INDEX` | `Rs+#s11`, `Rs+Rt<<#u2` |
//! | `_ABS`, `_ABS_INDEX`, `_ABS_SET`, `_GP` | `##u32`, `Rt<<#u2+##u32`, `Re=##u32`, `gp+#u16` |
//! | `_INC`, `_MOD`, `_BREV` | `Rx++#s4`, `Rx++Mu`, `Rx++Mu:brev` |
//! | `_CIRC`, `_CIRC_MOD` | `Rx++#s4:circ(Mu)`, `Rx++I:circ(Mu)` |
//!
//! Rows that start with `HALF_` are the halves of duplexes, and have 2 bytes. [`ENDLOOP0`],
//! [`ENDLOOP1`] and [`MEM_NOSHUF`] have none, and join a packet as instructions do. Some rows, such
//! as [`NEG`], [`MOV_64`] and [`RETURN`], are encoded as the row that they stand for.
//!
//! The flags and modes in USR are not listed as reads or writes. Instead, moves to and from control
//! registers have side effects.

use tombolo_target::{Opcode, Row};

use crate::table::ROWS;

/// The row of `opcode`.
#[inline]
pub fn row(opcode: Opcode) -> &'static Row {
    &ROWS[opcode.index()]
}

/// Every opcode, in the order of the table.
pub fn all() -> impl ExactSizeIterator<Item = Opcode> {
    (0..ROWS.len() as u16).map(Opcode::new)
}

include!(concat!(env!("OUT_DIR"), "/opcodes.rs"));
