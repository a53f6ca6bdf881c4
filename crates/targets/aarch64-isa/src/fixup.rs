//! The fields that may wait for an address: the PC-relative ones, which measure from the
//! instruction itself, and those that hold a part of an address.

use tombolo_target::{FixupKind, FixupRow, ImmediateRange, Resolution};

tombolo_target::fixups! {
    /// The target of `b`: 128 MiB either way.
    pub JUMP = near("branch target", 26, 4);
    /// The target of `bl`: 128 MiB either way.
    pub CALL = near("branch target", 26, 4);
    /// The target of `b.cond`, `cbz` and `cbnz`: 1 MiB either way.
    pub BRANCH_19 = near("branch target", 19, 4);
    /// The target of `tbz` and `tbnz`: 32 KiB either way.
    pub BRANCH_14 = near("branch target", 14, 4);
    /// The literal of a load: 1 MiB either way.
    pub LITERAL = near("literal", 19, 4);
    /// The operand of `adr`: 1 MiB either way.
    pub ADDRESS = near("address", 21, 1);
    /// The page of `adrp`: 4 GiB either way. Only the linker knows where pages start.
    pub PAGE = near("page", 21, 4096).with_base(0, 4096).with_resolution(Resolution::Never);
    /// The thread-local symbol of `.tlsdesccall`, which has no bits.
    pub DESCRIPTOR = part(0, 1).with_resolution(Resolution::Never);
    /// The constant of `add`.
    pub ADD_LOW = part(12, 1);
    /// The constant of `add` with `lsl #12`.
    pub ADD_HIGH = part(12, 1);
    /// The offset of an access to 1 byte.
    pub OFFSET_1 = part(12, 1);
    /// The offset of an access to 2 bytes.
    pub OFFSET_2 = part(12, 2);
    /// The offset of an access to 4 bytes.
    pub OFFSET_4 = part(12, 4);
    /// The offset of an access to 8 bytes.
    pub OFFSET_8 = part(12, 8);
    /// The offset of an access to 16 bytes.
    pub OFFSET_16 = part(12, 16);
    /// The constant of `movz` and `movn`.
    pub MOVE = part(16, 1);
    /// The constant of `movk`.
    pub KEEP = part(16, 1);
}

/// The reach and the base of a field.
#[inline]
pub const fn row(kind: FixupKind) -> &'static FixupRow {
    &ROWS[kind.index()]
}

const fn near(name: &'static str, bits: u32, scale: u32) -> FixupRow {
    FixupRow::new(name, ImmediateRange::signed(bits).scaled(scale))
        .with_resolution(Resolution::IfLocal)
}

const fn part(bits: u32, scale: u32) -> FixupRow {
    FixupRow::new("part of an address", ImmediateRange::unsigned(bits).scaled(scale))
}
