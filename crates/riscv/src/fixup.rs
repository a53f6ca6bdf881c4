//! The kinds of field that hold an address.

use tombolo_target::{FixupRow, ImmediateRange};

use crate::opcode::SHORT;

tombolo_target::fixups! {
    pub(crate) NEAR = FixupRow::new("branch target", ImmediateRange::signed(12).scaled(2));
    pub(crate) FAR = FixupRow::new("jump target", ImmediateRange::signed(20).scaled(2));
    pub(crate) UPPER = FixupRow::new("upper part of an address", ImmediateRange::unsigned(20));
    pub(crate) LOWER = FixupRow::new("lower part of an address", SHORT);
}
