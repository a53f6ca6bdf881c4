//! The rows and the indexes that the build script makes of the files in `table/`.

use tombolo_target::{
    Features, Flags, ImmediateRange, OperandRow, Reg, RegSet, Role, Row, TimingClass,
};

use crate::form::{Radix, Spelling, View};
use crate::system::Access;
use crate::{class, coding, feature, fixup, names, reg, timing};

/// What many rows have in common.
struct Traits {
    size: u8,
    reads: RegSet,
    writes: RegSet,
    flags: Flags,
    features: Features,
    timing: TimingClass,
}

impl Traits {
    const fn new(
        size: u8,
        reads: &[Reg],
        writes: &[Reg],
        mut all_flags: &[Flags],
        features: &[Features],
        timing: TimingClass,
    ) -> Self {
        let mut flags = Flags::NONE;
        while let [flag, rest @ ..] = all_flags {
            (flags, all_flags) = (flags.union(*flag), rest);
        }
        let features = feature::union(features);
        Self { size, reads: units(reads), writes: units(writes), flags, features, timing }
    }
}

const fn units(registers: &[Reg]) -> RegSet {
    match registers {
        [] => RegSet::EMPTY,
        [first, rest @ ..] => reg::units(*first).union(units(rest)),
    }
}

const fn row(
    name: &'static str,
    syntax: &'static str,
    operands: &'static [OperandRow],
    bits: u32,
    traits: &Traits,
) -> Row {
    Row::new(name, syntax, operands)
        .with_encoding(bits, traits.size)
        .with_implicit(traits.reads, traits.writes)
        .with_flags(traits.flags)
        .with_timing(traits.timing)
        .with_features(traits.features)
}

// `ROWS`; `SPELLINGS`, by an operand's style; `MNEMONICS`, sorted, each with its rows; and for the
// decoder each row's `FIXED_BITS`, and the `CANDIDATES` for a word from `STARTS[word >> KEY_SHIFT]`.
include!(concat!(env!("OUT_DIR"), "/table.rs"));
