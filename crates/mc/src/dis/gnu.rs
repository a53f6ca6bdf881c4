//! Lines with the columns of GNU objdump.

use alloc::string::String;
use core::fmt::{self, Write};

use super::lister::{Lister, write_bytes};
use super::{Annotation, signed_offset};
use crate::asm::Syntax;
use crate::print::wrap_address;
use crate::{Decoder, Inst};

impl<T: Decoder + Syntax> Lister<'_, T> {
    /// Lists what `bytes` start with, and gives its size.
    pub(super) fn gnu_line(
        &mut self,
        text: &mut String,
        address: u64,
        bytes: &[u8],
    ) -> Result<usize, fmt::Error> {
        let (target, unit) = (self.target, self.unit());
        let end = self.region.address.saturating_add(self.region.bytes.len() as u64);
        let address_width = if end < 0x1000 { 4 } else { 8 };
        write!(text, "{:address_width$x}:\t", wrap_address(target, address))?;
        let is_whole = bytes.len() >= unit && address.is_multiple_of(unit as u64);
        let inst = target.decode(bytes).filter(|_| is_whole);
        let size = match &inst {
            Some(inst) => inst.row(target).size() as usize,
            None if is_whole => unit,
            None => 1,
        };
        write_bytes(text, &bytes[..size]);
        text.extend(core::iter::repeat_n("   ", 4usize.saturating_sub(size)).chain(["\t"]));
        match &inst {
            Some(inst) => self.instruction(text, address, inst)?,
            None => {
                let (directive, value) =
                    (if size == 1 { ".byte" } else { ".word" }, self.number(&bytes[..size]));
                write!(text, "{directive} 0x{value:00$x}", 2 * size)?;
            }
        }
        text.push('\n');
        for Annotation { address, kind, symbol, addend } in
            self.relocations_before(address.wrapping_add(size as u64))
        {
            writeln!(text, "\t\t\t{address:x}: {kind}\t{symbol}{}", signed_offset(*addend))?;
        }
        Ok(size)
    }

    fn instruction(&self, text: &mut String, address: u64, inst: &Inst) -> fmt::Result {
        let target = self.target;
        self.print(text, address, "", |out| target.write_instruction(inst, out))?;
        if !inst.row(target).syntax().contains(' ') {
            text.push('\t');
        }
        match target
            .literal_size(inst)
            .and_then(|size| Some((inst.referred_address(target, address)?, size)))
        {
            Some((literal, size)) => self.literal(text, wrap_address(target, literal), size),
            None => Ok(()),
        }
    }

    /// Writes the value of a literal in this region, and the symbol that it stands for.
    fn literal(&self, text: &mut String, address: u64, size: usize) -> fmt::Result {
        let Some(bytes) = self.region.bytes_from(address).and_then(|bytes| bytes.get(..size))
        else {
            return Ok(());
        };
        let value = self.number(bytes);
        write!(text, "\t{} {value:x}", char::from(self.target.comment_character()))?;
        let relocations = &self.region.relocations;
        if let Ok(index) =
            relocations.binary_search_by_key(&address, |relocation| relocation.address)
        {
            let Annotation { symbol, addend, .. } = &relocations[index];
            let stored = (value as i64) << (64 - 8 * size) >> (64 - 8 * size);
            return write!(text, " <{symbol}{}>", signed_offset(addend.wrapping_add(stored)));
        }
        match self.everywhere.before(value) {
            Some((name, 0)) => write!(text, " <{name}>"),
            _ => Ok(()),
        }
    }
}
