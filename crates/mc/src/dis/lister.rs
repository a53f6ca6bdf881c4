//! The walk over a region, which both styles of listing share.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};

use super::{Annotation, Image, Region, Symbols};
use crate::asm::Syntax;
use crate::conventions::Tools;
use crate::print::Purpose;
use crate::{Conventions, Decoder, Printer};

/// How much of a listing is gathered before it is passed on.
const CHUNK_SIZE: usize = 1 << 16;

/// What a mapping symbol says of the bytes from it on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    Code,
    Data,
    /// Code of an instruction set of this name, which the target lacks.
    Foreign(&'static str),
}

impl Content {
    fn marked_by(name: &str, conventions: &Conventions) -> Option<Self> {
        let (names, stem) = (conventions.mapping_symbols?, name.split('.').next()?);
        match conventions.foreign_code {
            _ if stem == names.code => Some(Self::Code),
            _ if stem == names.data => Some(Self::Data),
            Some((symbol, set)) if stem == symbol => Some(Self::Foreign(set)),
            _ => None,
        }
    }
}

/// The name that is shown for each address that has any, in order of address.
pub(super) struct Names<'l>(Vec<(u64, &'l str)>);

impl<'l> Names<'l> {
    fn new(symbols: &'l Symbols<'_>, conventions: &Conventions) -> Self {
        let all = symbols.0.iter().map(|(address, name)| (*address, &**name));
        let mut names =
            Vec::from_iter(all.filter(|name| Content::marked_by(name.1, conventions).is_none()));
        names.dedup_by_key(|name| name.0);
        Self(names)
    }

    /// The last name at or before `address`, and the distance from it.
    pub(super) fn before(&self, address: u64) -> Option<(&str, u64)> {
        let (start, name) = self.0[..self.0.partition_point(|name| name.0 <= address)].last()?;
        Some((name, address - start))
    }
}

pub(super) struct Lister<'l, T> {
    pub(super) target: &'l T,
    pub(super) region: &'l Region<'l>,
    pub(super) everywhere: &'l Names<'l>,
    names: Names<'l>,
    /// The relocations that have not been shown yet.
    relocations: &'l [Annotation<'l>],
}

pub(super) fn list<T: Decoder + Syntax>(
    target: &T,
    image: &Image<'_>,
    out: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    let everywhere = &Names::new(&image.symbols, target.conventions());
    image.regions.iter().try_for_each(|region| {
        let names = Names::new(&region.symbols, target.conventions());
        Lister { target, region, everywhere, names, relocations: &region.relocations }.list(out)
    })
}

impl<'l, T: Decoder + Syntax> Lister<'l, T> {
    fn list(&mut self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (region, conventions, mut text) =
            (self.region, self.target.conventions(), String::new());
        if let Some(name) = &region.name {
            writeln!(text, "\nDisassembly of section {name}:")?;
        }
        let digits = 2 * self.target.data_layout().pointer_size() as usize;
        let mut names = self.names.0.clone().into_iter().peekable();
        let mut marks = (region.symbols.0.iter())
            .filter_map(|(start, name)| Some((*start, Content::marked_by(name, conventions)?)))
            .peekable();
        let (mut address, mut rest, mut content) = (region.address, region.bytes, Content::Code);
        while !rest.is_empty() {
            while let Some((start, name)) = names.next_if(|name| name.0 <= address) {
                writeln!(text, "\n{start:0digits$x} <{name}>:")?;
            }
            while let Some(mark) = marks.next_if(|mark| mark.0 <= address) {
                content = mark.1;
            }
            // An instruction never spans a symbol, so that code after odd data is found again.
            let ends = [names.peek().map(|name| name.0), marks.peek().map(|mark| mark.0)];
            let room = (ends.into_iter().flatten())
                .fold(rest.len() as u64, |room, end| room.min(end - address));
            let bytes = &rest[..room as usize];
            let size = match conventions.tools {
                Tools::Gnu => self.gnu_line(&mut text, address, bytes)?,
                Tools::Llvm => self.llvm_lines(&mut text, address, bytes, content)?,
            };
            (address, rest) = (address.wrapping_add(size as u64), &rest[size..]);
            if text.len() >= CHUNK_SIZE {
                out.write_str(&text)?;
                text.clear();
            }
        }
        out.write_str(&text)
    }

    /// Takes the relocations that lie before `end`.
    pub(super) fn relocations_before(&mut self, end: u64) -> &'l [Annotation<'l>] {
        let count = self.relocations.iter().take_while(|it| it.address < end).count();
        self.relocations.split_off(..count).unwrap_or_default()
    }

    /// The size of the shortest instruction.
    pub(super) fn unit(&self) -> usize {
        self.target.rows()[self.target.nop().index()].size() as usize
    }

    pub(super) fn number(&self, bytes: &[u8]) -> u64 {
        self.target.data_layout().byte_order().read(bytes)
    }

    /// Calls `write` with a printer for the code at `address`. An address that has a name is
    /// written after `radix`.
    pub(super) fn print<R>(
        &self,
        text: &mut String,
        address: u64,
        radix: &str,
        write: impl FnOnce(&mut Printer<'_>) -> R,
    ) -> R {
        let show = |text: &mut String, address: u64| {
            let is_inside = self.region.bytes_from(address).is_some_and(|bytes| !bytes.is_empty());
            let elsewhere = if is_inside { None } else { self.everywhere.before(address) };
            match elsewhere.or_else(|| self.names.before(address)) {
                Some((name, offset)) => {
                    write!(
                        text,
                        "{radix}{address:x} <{name}{}>",
                        fmt::from_fn(|f| if offset == 0 {
                            Ok(())
                        } else {
                            write!(f, "+{offset:#x}")
                        })
                    )
                }
                None => write!(text, "{address:#x}"),
            }
        };
        write(&mut Printer { text, target: self.target, address, purpose: Purpose::Listing(&show) })
    }
}

/// Writes each byte in hexadecimal, with a space after it.
pub(super) fn write_bytes(text: &mut String, bytes: &[u8]) {
    for byte in bytes {
        let digit = |nibble: u8| char::from(b"0123456789abcdef"[usize::from(nibble)]);
        text.extend([digit(byte >> 4), digit(byte & 15), ' ']);
    }
}
