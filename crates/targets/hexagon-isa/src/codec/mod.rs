//! Bundles to words and back.
//!
//! Bits 15 and 14 of each word tell whether it ends its packet. An extender is a word that holds
//! the upper 26 bits of a number in the next word, whose own field then holds the lower 6, unscaled.

mod decode;
mod encode;

pub use decode::DecodeError;
pub(crate) use decode::word_at;
use tombolo_target::{ImmediateRange, OperandRow};

/// The values of the parse bits.
mod parse {
    pub(super) const MASK: u32 = 0xc000;
    /// The word is a duplex, and the last.
    pub(super) const DUPLEX: u32 = 0x0000;
    pub(super) const MORE: u32 = 0x4000;
    /// More words follow, and in word 0 or 1 the packet ends the loop of that number.
    pub(super) const LOOP_END: u32 = 0x8000;
    pub(super) const LAST: u32 = 0xc000;
}

/// How many bits of an extended number stay in the instruction.
pub(crate) const LOW_BITS: u32 = 6;
pub(crate) const LOW_MASK: u32 = (1 << LOW_BITS) - 1;

/// The bits of an extender that hold its number. The highest four of its word are 0.
const EXTENDER_FIELD: u32 = 0x0fff_3fff;
const EXTENDER: OperandRow =
    OperandRow::immediate(ImmediateRange::unsigned(26)).with_field(EXTENDER_FIELD);

const DUPLEX_CLASS: OperandRow =
    OperandRow::immediate(ImmediateRange::unsigned(4)).with_field(0xe000_2000);
const HALF_MASK: u32 = 0x1fff;
/// Where the half in slot 1 lies.
const HIGH_HALF_SHIFT: u32 = 16;
