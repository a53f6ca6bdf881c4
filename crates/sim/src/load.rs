//! Loads a linked ELF file.

use object::read::elf::{ElfFile32, FileHeader, ProgramHeader};
use object::{Endianness, Object, ObjectKind, ObjectSection, ObjectSymbol, elf};
use object::{SectionKind, SymbolKind};
use rustc_hash::FxHashMap;
use tombolo_superh_isa::{Cpu, Variant};
use tombolo_target::ByteOrder;

use crate::symbols::{Function, Symbols};
use crate::{LoadError, Machine};

type File<'data> = ElfFile32<'data, Endianness>;

impl Machine {
    /// A machine that is about to start the executable `elf`, on the processor that its header
    /// names. J2's code is marked as SH-2's, so both run on J2.
    pub fn load(elf: &[u8]) -> Result<Self, LoadError> {
        let file = parse(elf)?;
        Self::load_file(&file, variant_of(&file)?)
    }

    /// A machine of `variant` that is about to start the executable `elf`.
    pub fn load_as(elf: &[u8], variant: Variant) -> Result<Self, LoadError> {
        let file = parse(elf)?;
        if variant_of(&file)?.byte_order() != variant.byte_order() {
            return Err(LoadError::WrongByteOrder);
        }
        Self::load_file(&file, variant)
    }

    fn load_file(file: &File<'_>, variant: Variant) -> Result<Self, LoadError> {
        let endian = file.endian();
        let mut machine = Self::new(variant);
        for segment in segments(file, elf::PT_LOAD).filter(|header| header.p_memsz(endian) > 0) {
            let bytes = (segment.data(endian, file.data()))
                .map_err(|()| malformed("a segment reaches past the end of the file"))?;
            machine.memory.map(segment.p_vaddr(endian))?;
            machine.memory.write(segment.p_vaddr(endian), bytes)?;
        }
        machine.symbols = symbols_of(file);
        machine.start_at(file.entry() as u32);
        Ok(machine)
    }
}

fn parse(elf: &[u8]) -> Result<File<'_>, LoadError> {
    let file = File::parse(elf).map_err(malformed)?;
    match file.kind() {
        ObjectKind::Relocatable => Err(LoadError::NotLinked),
        ObjectKind::Executable if segments(&file, elf::PT_INTERP).next().is_none() => Ok(file),
        _ => Err(LoadError::NotStatic),
    }
}

fn segments<'a>(
    file: &'a File<'_>,
    kind: elf::ProgramType,
) -> impl Iterator<Item = &'a elf::ProgramHeader32<Endianness>> {
    file.elf_program_headers().iter().filter(move |header| header.p_type(file.endian()) == kind)
}

fn malformed(cause: impl ToString) -> LoadError {
    LoadError::Malformed(cause.to_string())
}

fn variant_of(file: &File<'_>) -> Result<Variant, LoadError> {
    let (header, endian) = (file.elf_header(), file.endian());
    let (machine, flags) = (header.e_machine(endian), header.e_flags(endian));
    let unsupported = LoadError::WrongMachine { machine: machine.0, flags: flags.0 };
    if machine != elf::EM_SH {
        return Err(unsupported);
    }
    // The values from 0x15 on are for code that suits SH-2A as well as the processor given here.
    let cpu = match flags.0 & 0x1f {
        0x00..=0x02 | 0x0e | 0x16 | 0x19 => Cpu::J2,
        0x0b => Cpu::Sh2e,
        0x03 | 0x14 => Cpu::Sh3,
        0x08 | 0x18 => Cpu::Sh3e,
        0x10 | 0x12 | 0x15 => Cpu::Sh4NoFpu,
        0x09 | 0x17 => Cpu::Sh4,
        0x11 => Cpu::Sh4aNoFpu,
        0x0c => Cpu::Sh4a,
        _ => return Err(unsupported),
    };
    let byte_order = if file.is_little_endian() { ByteOrder::Little } else { ByteOrder::Big };
    Ok(Variant::default().with_cpu(cpu).with_byte_order(byte_order))
}

/// Hand-written assembly seldom marks its functions, so every global label in code counts as one,
/// and a function without a size reaches to the next.
fn symbols_of(file: &File<'_>) -> Symbols {
    let (mut addresses, mut functions) = (FxHashMap::default(), Vec::new());
    // Global symbols come last in the table, and so replace local ones.
    for symbol in file.symbols().filter(|it| !it.is_undefined() && it.kind() != SymbolKind::File) {
        let Some(name) = symbol.name().ok().filter(|name| !name.is_empty()) else { continue };
        let start = symbol.address() as u32;
        addresses.insert(name.to_owned(), start);
        let section = symbol.section_index().and_then(|index| file.section_by_index(index).ok());
        if let Some(section) = section.filter(|section| section.kind() == SectionKind::Text)
            && (symbol.kind() == SymbolKind::Text || symbol.is_global())
        {
            let end = match symbol.size() {
                0 => section.address() + section.size(),
                size => symbol.address() + size,
            };
            let end = end.try_into().unwrap_or(u32::MAX);
            functions.push(Function { name: name.to_owned(), start, end });
        }
    }
    Symbols::new(addresses, functions)
}
