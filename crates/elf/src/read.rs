//! Reads the code of an object or an executable, for the disassembler.

use alloc::borrow::Cow;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use object::read::elf::{ElfFile, FileHeader};
use object::{
    Endianness, FileKind, Object, ObjectKind, ObjectSection, ObjectSymbol, RelocationFlags,
    RelocationTarget, SectionKind, SymbolKind, elf,
};
use tombolo_mc::dis::{Annotation, Image, Region};
use tombolo_target::ByteOrder;

use crate::Relocations;

/// Why a file cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// It does not start as an ELF file does.
    #[error("not an ELF file")]
    NotElf,
    /// It is cut short or contradicts itself.
    #[error("damaged ELF file: {0}")]
    Damaged(String),
    /// It is for another family of processors.
    #[error("this ELF file is for machine {found}, and {target} is machine {expected}")]
    #[non_exhaustive]
    OtherMachine {
        /// The file's `e_machine`.
        found: u16,
        /// The target's name.
        target: &'static str,
        /// The target's `e_machine`.
        expected: u16,
    },
}

fn damaged(error: object::Error) -> ReadError {
    ReadError::Damaged(error.to_string())
}

/// The `e_machine` of an ELF file, which tells its family of processors.
pub fn machine(bytes: &[u8]) -> Result<u16, ReadError> {
    fn of<Header: FileHeader<Endian = Endianness>>(bytes: &[u8]) -> object::Result<u16> {
        let header = Header::parse(bytes)?;
        Ok(header.e_machine(header.endian()?).0)
    }
    match FileKind::parse(bytes) {
        Ok(FileKind::Elf32) => of::<elf::FileHeader32<Endianness>>(bytes).map_err(damaged),
        Ok(FileKind::Elf64) => of::<elf::FileHeader64<Endianness>>(bytes).map_err(damaged),
        _ => Err(ReadError::NotElf),
    }
}

/// What the disassembler needs of an ELF file.
#[derive(Clone, Debug)]
pub struct Code<'a> {
    byte_order: ByteOrder,
    header_flags: u32,
    image: Image<'a>,
}

impl<'a> Code<'a> {
    /// Reads a file for any processor of `target`'s family, in either byte order.
    pub fn read(bytes: &'a [u8], target: &dyn Relocations) -> Result<Self, ReadError> {
        match FileKind::parse(bytes) {
            Ok(FileKind::Elf32) => Self::read_class::<elf::FileHeader32<Endianness>>(bytes, target),
            Ok(FileKind::Elf64) => Self::read_class::<elf::FileHeader64<Endianness>>(bytes, target),
            _ => Err(ReadError::NotElf),
        }
    }

    /// The file's byte order.
    pub fn byte_order(&self) -> ByteOrder {
        self.byte_order
    }

    /// The header's `e_flags`, which usually tell the processor.
    pub fn header_flags(&self) -> u32 {
        self.header_flags
    }

    /// The sections of code, with their symbols and relocations.
    pub fn image(&self) -> &Image<'a> {
        &self.image
    }

    fn read_class<Header: FileHeader<Endian = Endianness>>(
        bytes: &'a [u8],
        target: &dyn Relocations,
    ) -> Result<Self, ReadError> {
        let file = ElfFile::<Header>::parse(bytes).map_err(damaged)?;
        let (header, endian) = (file.elf_header(), file.endian());
        let (found, expected) = (header.e_machine(endian).0, target.machine());
        if found != expected {
            return Err(ReadError::OtherMachine { found, target: target.name(), expected });
        }
        let byte_order = if file.is_little_endian() { ByteOrder::Little } else { ByteOrder::Big };
        let image = image(&file, target).map_err(damaged)?;
        Ok(Self { byte_order, header_flags: header.e_flags(endian).0, image })
    }
}

fn image<'a>(file: &impl Object<'a>, target: &dyn Relocations) -> object::Result<Image<'a>> {
    let names_an_address =
        |kind| !matches!(kind, SymbolKind::Section | SymbolKind::File | SymbolKind::Tls);
    let mut symbols: Vec<_> = (file.symbols().chain(file.dynamic_symbols()))
        .filter(|symbol| !symbol.is_undefined() && names_an_address(symbol.kind()))
        .collect();
    // The best name for an address comes first.
    symbols.sort_by_key(|symbol| {
        (symbol.kind() != SymbolKind::Text, symbol.is_local(), symbol.is_weak())
    });

    let (mut by_section, mut everywhere) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for symbol in symbols {
        let entry = (symbol.address(), String::from_utf8_lossy(symbol.name_bytes()?));
        if let Some(section) = symbol.section_index().filter(|_| !entry.1.is_empty()) {
            everywhere.extend((file.kind() != ObjectKind::Relocatable).then(|| entry.clone()));
            by_section.entry(section.0).or_default().push(entry);
        }
    }

    let mut regions = Vec::new();
    for section in
        file.sections().filter(|section| section.kind() == SectionKind::Text && section.size() != 0)
    {
        let (address, name) = (section.address(), String::from_utf8_lossy(section.name_bytes()?));
        let mut symbols = by_section.remove(&section.index().0).unwrap_or_default();
        symbols.retain(|symbol| symbol.0 >= address);
        symbols.push((address, name.clone()));
        let base = if file.kind() == ObjectKind::Relocatable { address } else { 0 };
        let relocations = (section.relocations())
            .map(|(offset, relocation)| {
                annotation(file, target, base.wrapping_add(offset), &relocation)
            })
            .collect::<object::Result<_>>()?;
        regions.push(
            Region::new(address, section.data()?)
                .with_name(name)
                .with_symbols(symbols)
                .with_relocations(relocations),
        );
    }
    Ok(Image::new(regions).with_symbols(everywhere))
}

fn annotation<'a>(
    file: &impl Object<'a>,
    target: &dyn Relocations,
    address: u64,
    relocation: &object::Relocation,
) -> object::Result<Annotation<'a>> {
    let number =
        if let RelocationFlags::Elf { r_type } = relocation.flags() { r_type.0 } else { 0 };
    let kind =
        target.relocation_name(number).map_or_else(|| format!("type {number}").into(), Cow::from);
    let name = match relocation.target() {
        RelocationTarget::Symbol(index) => {
            let symbol = file.symbol_by_index(index)?;
            match symbol.section_index().filter(|_| symbol.kind() == SymbolKind::Section) {
                Some(section) => file.section_by_index(section)?.name_bytes()?,
                None => symbol.name_bytes()?,
            }
        }
        _ => b"*ABS*",
    };
    Ok(Annotation::new(address, kind, String::from_utf8_lossy(name), relocation.addend()))
}
