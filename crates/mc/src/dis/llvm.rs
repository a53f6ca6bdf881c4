//! Lines with the columns of llvm-objdump.

use alloc::string::String;
use core::fmt::{self, Write};

use super::lister::{Content, Lister, write_bytes};
use super::{Annotation, signed_offset};
use crate::asm::Syntax;
use crate::print::wrap_address;
use crate::{Bundle, Decoder};

type Result = core::result::Result<usize, fmt::Error>;

impl<T: Decoder + Syntax> Lister<'_, T> {
    /// Lists what `bytes` start with, and gives its size.
    pub(super) fn llvm_lines(
        &mut self,
        text: &mut String,
        address: u64,
        bytes: &[u8],
        content: Content,
    ) -> Result {
        let unit = self.unit();
        let is_whole = bytes.len() >= unit && address.is_multiple_of(unit as u64);
        if content == Content::Code && is_whole && self.target.conventions().has_bundles {
            return self.bundle(text, address, bytes);
        }
        write!(text, "{:8x}: ", wrap_address(self.target, address))?;
        let size = match content {
            Content::Code if is_whole => self.word(text, address, bytes)?,
            Content::Code => self.data(text, &bytes[..1])?,
            Content::Data => self.data(text, bytes)?,
            Content::Foreign(set) => {
                write!(text, "<{} bytes of {set} code, which is not supported>", bytes.len())?;
                bytes.len()
            }
        };
        self.end_line(text, address.wrapping_add(size as u64)).map(|()| size)
    }

    fn word(&self, text: &mut String, address: u64, bytes: &[u8]) -> Result {
        let (target, inst) = (self.target, self.target.decode(bytes));
        let size = inst.as_ref().map_or(self.unit(), |inst| inst.row(target).size() as usize);
        write!(text, "{:01$x}     \t", self.number(&bytes[..size]), 2 * size)?;
        match inst {
            Some(inst) => {
                self.print(text, address, "0x", |out| target.write_instruction(&inst, out))?
            }
            None => text.push_str("<unknown>"),
        }
        Ok(size)
    }

    fn data(&self, text: &mut String, bytes: &[u8]) -> Result {
        let (directive, size) = match bytes.len() {
            4.. => (".word", 4),
            2.. => (".short", 2),
            _ => (".byte", 1),
        };
        write_bytes(text, &bytes[..size]);
        let (padding, value) = (3 * (4 - size) + 1, self.number(&bytes[..size]));
        write!(text, "{:padding$}\t{directive}\t0x{value:01$x}", "", 2 * size).map(|()| size)
    }

    fn bundle(&mut self, text: &mut String, address: u64, bytes: &[u8]) -> Result {
        let mut lines = String::new();
        let size = self.print(&mut lines, address, "0x", |out| self.target.list_bundle(bytes, out));
        let mut lines = if size.is_some() { &lines } else { "<unknown>" }.split('\n');
        let (size, mut address) = (size.unwrap_or(Bundle::WORD_SIZE), address);
        for word in bytes[..size].chunks(Bundle::WORD_SIZE) {
            write!(text, "{:8x}:\t", wrap_address(self.target, address))?;
            write_bytes(text, word);
            text.pop();
            write!(text, "\t{:08x} {}", self.number(word), lines.next().unwrap_or_default())?;
            address = address.wrapping_add(word.len() as u64);
            self.end_line(text, address)?;
        }
        Ok(size)
    }

    /// Ends a line, and adds the relocations before `end`.
    fn end_line(&mut self, text: &mut String, end: u64) -> fmt::Result {
        let digits = 2 * self.target.data_layout().pointer_size() as usize;
        let indent = if digits > 8 { "\t\t" } else { "\t\t\t" };
        text.push('\n');
        self.relocations_before(end).iter().try_for_each(|relocation| {
            let Annotation { address, kind, symbol, addend } = relocation;
            writeln!(
                text,
                "{indent}{address:0digits$x}:  {kind}\t{symbol}{}",
                signed_offset(*addend)
            )
        })
    }
}
