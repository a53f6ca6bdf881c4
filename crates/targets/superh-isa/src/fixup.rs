//! The PC-relative fields. Each measures from the instruction's address plus 4.

use tombolo_target::{FixupKind, FixupRow, ImmediateRange};

tombolo_target::fixups! {
    /// The target of `bt`, `bf`, `bt/s` and `bf/s`: -256 to 254 bytes.
    pub BRANCH_8 = FixupRow::new("branch target", ImmediateRange::signed(8).scaled(2)).with_base(4, 1);
    /// The target of `bra` and `bsr`: -4096 to 4094 bytes.
    pub BRANCH_12 = FixupRow::new("branch target", ImmediateRange::signed(12).scaled(2)).with_base(4, 1);
    /// The literal of `mov.w`: 0 to 510 bytes.
    pub LITERAL_WORD = FixupRow::new("literal", ImmediateRange::unsigned(8).scaled(2)).with_base(4, 1);
    /// The literal of `mov.l` and `mova`: 0 to 1020 bytes from a base rounded down to 4.
    pub LITERAL_LONG = FixupRow::new("literal", ImmediateRange::unsigned(8).scaled(4)).with_base(4, 4);
}

/// The reach and the base of a field.
#[inline]
pub const fn row(kind: FixupKind) -> &'static FixupRow {
    &ROWS[kind.index()]
}
