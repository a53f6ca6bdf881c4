//! The fields that wait for an address. A distance counts from the start of the packet.

use tombolo_target::{FixupKind, FixupRow, ImmediateRange, Resolution};

tombolo_target::fixups! {
    /// The target of `call` and of a plain `jump`: 8 MiB either way.
    pub BRANCH_22 = branch(words(22));
    /// The target of a jump or a call on a predicate: 64 KiB either way.
    pub BRANCH_15 = branch(words(15));
    /// The target of a jump that compares a register with 0: 16 KiB either way.
    pub BRANCH_13 = branch(words(13));
    /// The target of a compound or of a new-value jump: 1 KiB either way.
    pub BRANCH_9 = branch(words(9));
    /// The start of a hardware loop: 256 bytes either way.
    pub BRANCH_7 = FixupRow::new("start of the loop", words(7));
    /// [`BRANCH_22`] after an extender, which reaches anywhere.
    pub BRANCH_22_EXT = branch(ANYWHERE);
    /// [`BRANCH_15`] after an extender.
    pub BRANCH_15_EXT = branch(ANYWHERE);
    /// [`BRANCH_9`] after an extender.
    pub BRANCH_9_EXT = branch(ANYWHERE);
    /// [`BRANCH_7`] after an extender.
    pub BRANCH_7_EXT = FixupRow::new("start of the loop", ANYWHERE);

    /// The extender of a distance, and the rest of one that is added to the PC.
    pub(crate) RELATIVE_EXTENDER = branch(ANYWHERE);
    pub(crate) RELATIVE_6 = branch(ANYWHERE);
    /// The extender of an address, and the rest of it in a field of so many bits.
    pub(crate) EXTENDER = ADDRESS;
    pub(crate) EXTENDED_6 = ADDRESS;
    pub(crate) EXTENDED_8 = ADDRESS;
    pub(crate) EXTENDED_9 = ADDRESS;
    pub(crate) EXTENDED_10 = ADDRESS;
    pub(crate) EXTENDED_11 = ADDRESS;
    pub(crate) EXTENDED_12 = ADDRESS;
    pub(crate) EXTENDED_16 = ADDRESS;
    /// A half of an address.
    pub(crate) LOW_16 = ADDRESS;
    pub(crate) HIGH_16 = ADDRESS;
}

const ANYWHERE: ImmediateRange = ImmediateRange::signed(32);
const ADDRESS: FixupRow = FixupRow::new("address", ANYWHERE).with_resolution(Resolution::Never);

const fn words(bits: u32) -> ImmediateRange {
    ImmediateRange::signed(bits).scaled(4)
}

const fn branch(reach: ImmediateRange) -> FixupRow {
    FixupRow::new("branch target", reach).with_resolution(Resolution::IfLocal)
}

/// The reach of a field.
#[inline]
pub const fn row(kind: FixupKind) -> &'static FixupRow {
    &ROWS[kind.index()]
}
