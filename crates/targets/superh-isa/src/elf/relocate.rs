//! The relocations' arithmetic, with each addend taken from where GNU ld takes it.

use tombolo_elf::{Relocate, RelocateError, Site, TableEntry};
use tombolo_target::ImmediateRange;

use super::*;

impl Relocate for Variant {
    fn relocate(&self, number: u32, site: &Site, bytes: &mut [u8]) -> Result<(), RelocateError> {
        let Site {
            place,
            symbol,
            addend,
            table,
            table_entry,
            thread_variables,
            thread_pointer,
            ..
        } = *site;
        let (size, value) = match number {
            R_SH_DIR32 => (4, symbol),
            R_SH_REL32 | R_SH_PLT32 => (4, symbol - place),
            _ if self.table_entry(number).is_some() => (4, table_entry - table),
            R_SH_TLS_LE_32 => (4, symbol + addend - thread_pointer),
            R_SH_TLS_LDO_32 => (4, symbol + addend - thread_variables),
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

    fn is_thread_local(&self, number: u32) -> bool {
        (R_SH_TLS_GD_32..=R_SH_TLS_LE_32).contains(&number)
    }

    fn needs_linker(&self, number: u32) -> bool {
        matches!(number, R_SH_GOTOFF | R_SH_GOTPC)
            || self.is_thread_local(number)
            || self.table_entry(number).is_some()
    }

    fn table_entry(&self, number: u32) -> Option<TableEntry> {
        match number {
            R_SH_GOT32 | R_SH_GOTPLT32 => Some(TableEntry::Address),
            R_SH_TLS_IE_32 => Some(TableEntry::ThreadOffset),
            R_SH_TLS_GD_32 => Some(TableEntry::ThreadVariable),
            R_SH_TLS_LD_32 => Some(TableEntry::ThreadModule),
            _ => None,
        }
    }
}

/// Addresses wrap around at 32 bits.
fn within(range: ImmediateRange, value: i64) -> Result<i64, RelocateError> {
    let value = i64::from(value as i32);
    range.accepts(value).then_some(value).ok_or(RelocateError::OutOfRange { value, range })
}
