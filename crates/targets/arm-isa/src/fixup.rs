//! The fields that hold addresses. A PC-relative one measures from the instruction's address plus 8.

use tombolo_target::{FixupKind, FixupRow, ImmediateRange, Resolution};

tombolo_target::fixups! {
    /// The target of `b`: 32 MiB either way.
    pub BRANCH = near("branch target", WORDS_24, Resolution::IfLocal);
    /// The target of `bl`. The linker fills it, since a call to Thumb code must become `blx`.
    pub CALL = near("function", WORDS_24, Resolution::Never);
    /// The target of a `bl` with a condition, for which the linker adds a veneer instead.
    pub CALL_IF = near("function", WORDS_24, Resolution::Never);
    /// The target of `blx`.
    pub CALL_THUMB = near("function", ImmediateRange::signed(25).scaled(2), Resolution::Never);
    /// The literal of `ldr` and `ldrb`: 4095 bytes either way.
    pub LITERAL_12 = near("literal", ImmediateRange::new(-4095, 4095), Resolution::InSection);
    /// The literal of `ldrh`, `ldrsb`, `ldrsh` and `ldrd`: 255 bytes either way.
    pub LITERAL_8 = near("literal", ImmediateRange::new(-255, 255), Resolution::InSection);
    /// The literal of `vldr`: 1020 bytes either way.
    pub LITERAL_FLOAT = near("literal", ImmediateRange::new(-255, 255).scaled(4), Resolution::InSection);
    /// The address of `adr`, at a distance that is a rotated immediate either way. Every multiple of 4
    /// up to 1020 is one.
    pub ADDRESS = near("address", ImmediateRange::new(-0x7fff_ffff, 0x7fff_ffff), Resolution::InSection);
    /// The immediate of `movw`.
    pub LOW_HALF = FixupRow::new("low half", ImmediateRange::unsigned(16));
    /// The immediate of `movt`.
    pub HIGH_HALF = FixupRow::new("high half", ImmediateRange::unsigned(16));
    /// No field at all: the object only needs the symbol.
    pub DEPENDENCY = FixupRow::new("dependency", ImmediateRange::unsigned(0));
}

const fn near(name: &'static str, reach: ImmediateRange, resolution: Resolution) -> FixupRow {
    FixupRow::new(name, reach).with_base(8, 1).with_resolution(resolution)
}

const WORDS_24: ImmediateRange = ImmediateRange::signed(24).scaled(4);

/// The reach and the base of a field.
#[inline]
pub const fn row(kind: FixupKind) -> &'static FixupRow {
    &ROWS[kind.index()]
}
