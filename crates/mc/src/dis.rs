//! The disassembler. Its listing has the columns of GNU objdump.
//!
//! Every word that decodes is shown as an instruction, and any other as data. Nothing is skipped.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};

use crate::asm::Syntax;
use crate::print::{wrap_address, write_inst};
use crate::{Decoder, Inst};

/// How much of a listing is gathered before it is passed on.
const CHUNK_SIZE: usize = 1 << 16;

/// Code to be listed, with all that is known about it.
#[derive(Clone, Debug, Default)]
pub struct Image<'a> {
    regions: Vec<Region<'a>>,
    symbols: Symbols<'a>,
}

/// Bytes that lie together, such as a section.
#[derive(Clone, Debug)]
pub struct Region<'a> {
    name: Option<Cow<'a, str>>,
    address: u64,
    bytes: &'a [u8],
    symbols: Symbols<'a>,
    /// In order of address.
    relocations: Vec<Annotation<'a>>,
}

/// A relocation, as a listing shows it.
#[derive(Clone, Debug)]
pub struct Annotation<'a> {
    address: u64,
    kind: Cow<'a, str>,
    symbol: Cow<'a, str>,
    addend: i64,
}

impl<'a> Annotation<'a> {
    /// The field at `address` gets `symbol + addend`, by the relocation that is called `kind`.
    pub fn new(address: u64, kind: Cow<'a, str>, symbol: Cow<'a, str>, addend: i64) -> Self {
        Self { address, kind, symbol, addend }
    }
}

/// One name for each address that has any, in order of address.
#[derive(Clone, Debug, Default)]
struct Symbols<'a>(Vec<(u64, Cow<'a, str>)>);

impl<'a> Symbols<'a> {
    fn new(symbols: impl IntoIterator<Item = (u64, Cow<'a, str>)>) -> Self {
        let mut symbols = Vec::from_iter(symbols);
        symbols.sort_by_key(|symbol| symbol.0);
        symbols.dedup_by_key(|symbol| symbol.0);
        Self(symbols)
    }

    /// The last symbol at or before `address`, and the distance from it.
    fn before(&self, address: u64) -> Option<(&str, u64)> {
        let (start, name) =
            self.0[..self.0.partition_point(|symbol| symbol.0 <= address)].last()?;
        Some((name, address - start))
    }
}

impl<'a> Region<'a> {
    /// Nameless `bytes` that start at `address`.
    pub fn new(address: u64, bytes: &'a [u8]) -> Self {
        Self { name: None, address, bytes, symbols: Symbols::default(), relocations: Vec::new() }
    }

    /// Sets the name in the region's heading.
    pub fn with_name(self, name: Cow<'a, str>) -> Self {
        Self { name: Some(name), ..self }
    }

    /// Sets the names of addresses in the region. Of several for one address, the first is shown.
    pub fn with_symbols(self, symbols: impl IntoIterator<Item = (u64, Cow<'a, str>)>) -> Self {
        Self { symbols: Symbols::new(symbols), ..self }
    }

    /// Sets the relocations.
    pub fn with_relocations(self, mut relocations: Vec<Annotation<'a>>) -> Self {
        relocations.sort_by_key(|relocation| relocation.address);
        Self { relocations, ..self }
    }

    fn bytes_from(&self, address: u64) -> Option<&'a [u8]> {
        self.bytes.get(usize::try_from(address.checked_sub(self.address)?).ok()?..)
    }
}

impl<'a> Image<'a> {
    /// An image of `regions`, which are listed in this order.
    pub fn new(regions: impl IntoIterator<Item = Region<'a>>) -> Self {
        Self { regions: Vec::from_iter(regions), symbols: Symbols::default() }
    }

    /// Sets the names of a linked program's addresses, by which literals' values and targets outside
    /// a region are shown. Of several for one address, the first is shown.
    pub fn with_symbols(self, symbols: impl IntoIterator<Item = (u64, Cow<'a, str>)>) -> Self {
        Self { symbols: Symbols::new(symbols), ..self }
    }

    /// The listing, which is made as it is printed.
    pub fn listing<T: Decoder + Syntax>(&self, target: &T) -> impl fmt::Display {
        fmt::from_fn(move |out| {
            self.regions
                .iter()
                .try_for_each(|region| Lister { target, image: self, region }.list(out))
        })
    }
}

struct Lister<'l, T> {
    target: &'l T,
    image: &'l Image<'l>,
    region: &'l Region<'l>,
}

impl<T: Decoder + Syntax> Lister<'_, T> {
    fn list(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (region, mut text) = (self.region, String::new());
        if let Some(name) = &region.name {
            writeln!(text, "\nDisassembly of section {name}:")?;
        }
        let address_width =
            if region.address.saturating_add(region.bytes.len() as u64) < 0x1000 { 4 } else { 8 };
        let mut symbols = region.symbols.0.iter().peekable();
        let mut relocations = region.relocations.iter().peekable();
        let (mut address, mut rest) = (region.address, region.bytes);
        while !rest.is_empty() {
            while let Some((start, name)) = symbols.next_if(|symbol| symbol.0 <= address) {
                writeln!(text, "\n{start:08x} <{name}>:")?;
            }
            // An instruction never spans a symbol, so that code after odd data is found again.
            let room =
                symbols.peek().map_or(u64::MAX, |next| next.0 - address).min(rest.len() as u64);
            write!(text, "{:address_width$x}:\t", wrap_address(self.target, address))?;
            let size = self.line(&mut text, address, &rest[..room as usize])?;
            (address, rest) = (address.wrapping_add(size as u64), &rest[size..]);
            while let Some(relocation) =
                relocations.next_if(|relocation| relocation.address < address)
            {
                let Annotation { address, kind, symbol, addend } = relocation;
                writeln!(text, "\t\t\t{address:x}: {kind}\t{symbol}{}", signed_offset(*addend))?;
            }
            if text.len() >= CHUNK_SIZE {
                out.write_str(&text)?;
                text.clear();
            }
        }
        out.write_str(&text)
    }

    /// Writes the bytes and the text of what `bytes` start with, and gives its size.
    fn line(&self, text: &mut String, address: u64, bytes: &[u8]) -> Result<usize, fmt::Error> {
        let target = self.target;
        let unit = target.rows()[target.nop().index()].size() as usize;
        let is_whole = bytes.len() >= unit && address.is_multiple_of(unit as u64);
        let inst = target.decode(bytes).filter(|_| is_whole);
        let size = match &inst {
            Some(inst) => inst.row(target).size() as usize,
            None if is_whole => unit,
            None => 1,
        };
        for byte in &bytes[..size] {
            let digit = |nibble: u8| char::from(b"0123456789abcdef"[usize::from(nibble)]);
            text.extend([digit(byte >> 4), digit(byte & 15), ' ']);
        }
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
        Ok(size)
    }

    fn number(&self, bytes: &[u8]) -> u64 {
        self.target.data_layout().byte_order().read(bytes)
    }

    fn instruction(&self, text: &mut String, address: u64, inst: &Inst) -> fmt::Result {
        let referred = inst
            .referred_address(self.target, address)
            .map(|referred| wrap_address(self.target, referred));
        write_inst(text, self.target, inst, |text, row, operand| {
            match referred.filter(|_| row.fixup().is_some()) {
                Some(referred) => self.address(text, referred),
                None => write!(text, "{}", operand.as_imm().unwrap_or_default()),
            }
        })?;
        if !inst.row(self.target).syntax().contains(' ') {
            text.push('\t');
        }
        match referred.zip(self.target.literal_size(inst)) {
            Some((literal, size)) => self.literal(text, literal, size),
            None => Ok(()),
        }
    }

    fn address(&self, text: &mut String, address: u64) -> fmt::Result {
        let is_inside = self.region.bytes_from(address).is_some_and(|bytes| !bytes.is_empty());
        let elsewhere = if is_inside { None } else { self.image.symbols.before(address) };
        match elsewhere.or_else(|| self.region.symbols.before(address)) {
            Some((name, offset)) => {
                write!(text, "{address:x} <{name}{}>", signed_offset(offset as i64))
            }
            None => write!(text, "{address:#x}"),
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
        match self.image.symbols.before(value) {
            Some((name, 0)) => write!(text, " <{name}>"),
            _ => Ok(()),
        }
    }
}

/// `+0x10`, `-0x4`, or nothing for 0.
fn signed_offset(offset: i64) -> impl fmt::Display {
    fmt::from_fn(move |f| match offset {
        0 => Ok(()),
        ..0 => write!(f, "-{:#x}", offset.unsigned_abs()),
        _ => write!(f, "+{offset:#x}"),
    })
}
