//! The fields of instructions that hold an address, or a part of one.

use crate::ImmediateRange;

crate::table_id! {
    /// A kind of field that holds an address: a PC-relative one, or one that a linker can fill.
    FixupKind(u8)
}

/// When a PC-relative field is filled at once, rather than by the linker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Resolution {
    /// If its target is in the same section.
    InSection,
    /// If its target is a local symbol of the same section, which nothing can replace.
    IfLocal,
    /// Never: it depends on where the section goes, or the linker may change the instruction.
    Never,
}

/// How far a PC-relative field reaches, and from where.
#[derive(Clone, Copy, Debug)]
pub struct FixupRow {
    name: &'static str,
    reach: ImmediateRange,
    bias: u8,
    base_alignment: u16,
    resolution: Resolution,
}

impl FixupRow {
    /// A field that holds a distance in `reach` from the instruction's own address.
    pub const fn new(name: &'static str, reach: ImmediateRange) -> Self {
        Self { name, reach, bias: 0, base_alignment: 1, resolution: Resolution::InSection }
    }

    /// Measures from the instruction's address plus `bias`, rounded down to `alignment`.
    pub const fn with_base(self, bias: u8, alignment: u16) -> Self {
        assert!(alignment.is_power_of_two());
        Self { bias, base_alignment: alignment, ..self }
    }

    /// Sets when the field is filled at once. The default is [`Resolution::InSection`].
    pub const fn with_resolution(self, resolution: Resolution) -> Self {
        Self { resolution, ..self }
    }

    /// When the field is filled at once.
    #[inline]
    pub const fn resolution(&self) -> Resolution {
        self.resolution
    }

    /// What the field refers to, as messages show it.
    #[inline]
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The distances from the [base](Self::base) that the field can hold, in bytes.
    #[inline]
    pub const fn reach(&self) -> ImmediateRange {
        self.reach
    }

    /// The address that an instruction at `address` measures from.
    #[inline]
    pub const fn base(&self, address: u64) -> u64 {
        address.wrapping_add(self.bias as u64) & !(self.base_alignment as u64 - 1)
    }

    /// The distance that an instruction at `address` must hold to refer to `target`.
    #[inline]
    pub const fn displacement(&self, address: u64, target: u64) -> i64 {
        target.wrapping_sub(self.base(address)) as i64
    }

    /// Whether an instruction at `address` can refer to `target`.
    #[inline]
    pub const fn reaches(&self, address: u64, target: u64) -> bool {
        self.reach.accepts(self.displacement(address, target))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_base_is_rounded_down() {
        let fixup = FixupRow::new("pool", ImmediateRange::unsigned(8).scaled(4)).with_base(4, 4);
        assert!(fixup.reaches(2, 4) && fixup.reaches(2, 1024));
        assert!(!fixup.reaches(2, 0) && !fixup.reaches(2, 6) && !fixup.reaches(2, 1028));
    }
}
