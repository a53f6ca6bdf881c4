//! The relocations' arithmetic, with each addend taken from where GNU ld takes it.

use tombolo_elf::{Relocate, RelocateError, Site};
use tombolo_target::ImmediateRange;

use super::*;

impl Relocate for Variant {
    fn relocate(&self, number: u32, site: &Site, bytes: &mut [u8]) -> Result<(), RelocateError> {
        let Site { place, symbol, addend, table, table_entry, .. } = *site;
        let (size, value) = match number {
            R_SH_DIR32 => (4, symbol),
            R_SH_REL32 | R_SH_PLT32 => (4, symbol - place),
            R_SH_GOT32 | R_SH_GOTPLT32 => (4, table_entry - table),
            R_SH_GOTOFF => (4, symbol + addend - table),
            R_SH_GOTPC => (4, table + addend - place),
            R_SH_DIR16 => (2, symbol + addend),
            R_SH_DIR8 => (1, symbol + addend),
            R_SH_IND12W => (2, symbol + addend - place),
            _ => return Err(RelocateError::Unsupported(number)),
        };
        let field = bytes.get_mut(..size).ok_or(RelocateError::Truncated)?;
        let (old, bits) = (self.byte_order().read(field) as i64, 8 * size as u32);
        let new = if number == R_SH_IND12W {
            old & 0xf000 | within(fixup::row(fixup::BRANCH_12).reach(), value)? >> 1 & 0xfff
        } else {
            // Data may be meant with a sign or without.
            let signed_old = old << (64 - bits) >> (64 - bits);
            within(ImmediateRange::new(-1 << (bits - 1), (1 << bits) - 1), value + signed_old)?
        };
        self.byte_order().write(new as u64, field);
        Ok(())
    }

    fn needs_table_entry(&self, number: u32) -> bool {
        matches!(number, R_SH_GOT32 | R_SH_GOTPLT32)
    }
}

/// Addresses wrap around at 32 bits.
fn within(range: ImmediateRange, value: i64) -> Result<i64, RelocateError> {
    let value = i64::from(value as i32);
    range.accepts(value).then_some(value).ok_or(RelocateError::OutOfRange { value, range })
}
