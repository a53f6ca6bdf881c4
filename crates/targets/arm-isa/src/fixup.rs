//! The fields that hold addresses. A PC-relative one measures from the instruction's address plus 8.

use tombolo_target::{FixupKind, FixupRow, ImmediateRange, Resolution};

/// The target of `b`: 32 MiB either way.
pub const BRANCH: FixupKind = FixupKind::new(0);
/// The target of `bl`. The linker fills it, since a call to Thumb code must become `blx`.
pub const CALL: FixupKind = FixupKind::new(1);
/// The target of a `bl` with a condition, for which the linker adds a veneer instead.
pub const CALL_IF: FixupKind = FixupKind::new(2);
/// The target of `blx`.
pub const CALL_THUMB: FixupKind = FixupKind::new(3);
/// The literal of `ldr` and `ldrb`: 4095 bytes either way.
pub const LITERAL_12: FixupKind = FixupKind::new(4);
/// The literal of `ldrh`, `ldrsb`, `ldrsh` and `ldrd`: 255 bytes either way.
pub const LITERAL_8: FixupKind = FixupKind::new(5);
/// The literal of `vldr`: 1020 bytes either way.
pub const LITERAL_FLOAT: FixupKind = FixupKind::new(6);
/// The address of `adr`, at a distance that is a rotated immediate either way. Every multiple of 4
/// up to 1020 is one.
pub const ADDRESS: FixupKind = FixupKind::new(7);
/// The immediate of `movw`.
pub const LOW_HALF: FixupKind = FixupKind::new(8);
/// The immediate of `movt`.
pub const HIGH_HALF: FixupKind = FixupKind::new(9);
/// No field at all: the object only needs the symbol.
pub const DEPENDENCY: FixupKind = FixupKind::new(10);

const fn near(name: &'static str, reach: ImmediateRange, resolution: Resolution) -> FixupRow {
    FixupRow::new(name, reach).with_base(8, 1).with_resolution(resolution)
}

const WORDS_24: ImmediateRange = ImmediateRange::signed(24).scaled(4);

pub(crate) const ROWS: &[FixupRow] = &[
    near("branch target", WORDS_24, Resolution::IfLocal),
    near("function", WORDS_24, Resolution::Never),
    near("function", WORDS_24, Resolution::Never),
    near("function", ImmediateRange::signed(25).scaled(2), Resolution::Never),
    near("literal", ImmediateRange::new(-4095, 4095), Resolution::InSection),
    near("literal", ImmediateRange::new(-255, 255), Resolution::InSection),
    near("literal", ImmediateRange::new(-255, 255).scaled(4), Resolution::InSection),
    near("address", ImmediateRange::new(-0x7fff_ffff, 0x7fff_ffff), Resolution::InSection),
    FixupRow::new("low half", ImmediateRange::unsigned(16)),
    FixupRow::new("high half", ImmediateRange::unsigned(16)),
    FixupRow::new("dependency", ImmediateRange::unsigned(0)),
];

/// The reach and the base of a field.
#[inline]
pub const fn row(kind: FixupKind) -> &'static FixupRow {
    &ROWS[kind.index()]
}
