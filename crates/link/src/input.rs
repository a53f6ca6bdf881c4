//! An object file, read and checked, so that the later steps can index it freely.

use object::read::elf::{ElfFile, ElfSection, ElfSymbol, FileHeader, SectionHeader};
use object::{Endianness, FileKind, Object as _, ObjectKind, elf};
use object::{ObjectComdat, ObjectSection, ObjectSymbol};
use object::{RelocationFlags, RelocationTarget, SymbolKind, SymbolSection};
use tombolo_elf::Relocate;
use tombolo_target::ByteOrder;

use crate::{LinkError, Reference};

/// More would make an image of padding.
const LARGEST_ALIGNMENT: u64 = 1 << 24;

/// They are stored in the image, with the other first values.
const MOST_THREAD_LOCAL_ZEROS: u64 = 1 << 24;

/// The section of all thread-local variables, whatever the objects call theirs.
pub(crate) const THREAD_DATA: &str = ".tdata";
/// The section in which the compiler lists each trap's address and code.
pub(crate) const TRAPS: &str = ".tombolo.traps";

pub(crate) struct Object {
    pub(crate) name: String,
    /// By ELF index. Those that are no part of a program are `None`.
    pub(crate) sections: Vec<Option<Section>>,
    /// By ELF index.
    pub(crate) symbols: Vec<Symbol>,
    /// The name and the sections of each group, of which a program needs one copy.
    pub(crate) groups: Vec<(String, Vec<usize>)>,
}

/// What a section holds, in the order of a program's addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Class {
    Code,
    ReadOnly,
    Data,
    Zeros,
    /// Not loaded.
    Debug,
}

pub(crate) struct Section {
    pub(crate) name: String,
    pub(crate) class: Class,
    pub(crate) size: u64,
    pub(crate) alignment: u64,
    /// Empty for zeros.
    pub(crate) bytes: Vec<u8>,
    pub(crate) relocations: Vec<Relocation>,
    /// Whether it asks to be kept though nothing refers to it.
    pub(crate) retained: bool,
}

pub(crate) struct Relocation {
    pub(crate) offset: u64,
    pub(crate) number: u32,
    pub(crate) symbol: usize,
    pub(crate) addend: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binding {
    Local,
    Weak,
    Global,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Value {
    Undefined,
    Absolute(u64),
    At { section: usize, offset: u64 },
    Common { alignment: u64 },
}

pub(crate) struct Symbol {
    /// Empty for a section or a file.
    pub(crate) name: String,
    pub(crate) binding: Binding,
    pub(crate) kind: SymbolKind,
    pub(crate) value: Value,
    pub(crate) size: u64,
}

impl Section {
    pub(crate) fn zeros(name: &str, class: Class, size: u64, alignment: u64) -> Self {
        let bytes = if class == Class::Zeros { Vec::new() } else { vec![0; size as usize] };
        let (name, relocations) = (name.into(), Vec::new());
        Self { name, class, size, alignment, bytes, relocations, retained: false }
    }
}

impl Symbol {
    pub(crate) fn new(name: &str, binding: Binding, value: Value) -> Self {
        Self { name: name.into(), binding, kind: SymbolKind::Unknown, value, size: 0 }
    }
}

impl Object {
    pub(crate) fn empty(name: &str) -> Self {
        Self { name: name.into(), sections: Vec::new(), symbols: Vec::new(), groups: Vec::new() }
    }

    pub(crate) fn parse(
        name: &str,
        bytes: &[u8],
        target: &dyn Relocate,
    ) -> Result<Self, LinkError> {
        match FileKind::parse(bytes) {
            Ok(FileKind::Elf32) => Self::parse_elf::<elf::FileHeader32<_>>(name, bytes, target),
            Ok(FileKind::Elf64) => Self::parse_elf::<elf::FileHeader64<_>>(name, bytes, target),
            _ => Err(LinkError::bad_input(name, "not an ELF object or an archive")),
        }
    }

    /// The use of a symbol by a relocation of `section`, as messages show it.
    pub(crate) fn reference(&self, section: usize, relocation: &Relocation) -> Reference {
        let section_name = |index: usize| self.sections[index].as_ref().map_or("", |it| &it.name);
        let symbol = &self.symbols[relocation.symbol];
        let symbol = match symbol.value {
            Value::At { section, .. } if symbol.name.is_empty() => section_name(section),
            _ => &symbol.name,
        };
        let starts = self.symbols.iter().filter_map(|symbol| match symbol.value {
            Value::At { section: home, offset } if home == section => Some((offset, symbol)),
            _ => None,
        });
        let holder = (starts.filter(|(offset, _)| *offset <= relocation.offset))
            .filter(|(_, symbol)| symbol.size > 0 || symbol.binding != Binding::Local)
            .max_by_key(|&(offset, _)| offset);
        let (start, holder) = holder.map_or((0, section_name(section)), |(at, it)| (at, &it.name));
        let place = format!("{holder}+{:#x} in {}", relocation.offset - start, self.name);
        Reference { symbol: symbol.into(), place: Some(place) }
    }

    fn parse_elf<Elf: FileHeader<Endian = Endianness>>(
        name: &str,
        bytes: &[u8],
        target: &dyn Relocate,
    ) -> Result<Self, LinkError> {
        let file =
            ElfFile::<Elf>::parse(bytes).map_err(|error| LinkError::bad_input(name, error))?;
        check_target(name, &file, target)?;
        if file.kind() != ObjectKind::Relocatable {
            return Err(LinkError::bad_input(name, "already linked; expected an object"));
        }
        Self::read(name, &file).map_err(|cause| LinkError::bad_input(name, cause))
    }

    fn read<Elf: FileHeader>(name: &str, file: &ElfFile<'_, Elf>) -> Result<Self, Cause> {
        // The reader leaves out the null section and the null symbol.
        let mut object = Self::empty(name);
        object.sections.push(None);
        object.symbols.push(Symbol::new("", Binding::Local, Value::Absolute(0)));
        let section_count = file.elf_section_table().len();
        for symbol in file.symbols() {
            object.symbols.push(read_symbol(&symbol, section_count)?);
        }
        for section in file.sections() {
            object.sections.push(read_section(&section, object.symbols.len())?);
        }
        for group in file.comdats() {
            let members = group.sections().map(|index| index.0).filter(|&it| it < section_count);
            object.groups.push((group.name()?.into(), members.collect()));
        }
        Ok(object)
    }
}

type Cause = Box<dyn std::error::Error>;

fn check_target<Elf: FileHeader>(
    name: &str,
    file: &ElfFile<'_, Elf>,
    target: &dyn Relocate,
) -> Result<(), LinkError> {
    let describe = |machine: u16, is_64: bool, little: bool| {
        [
            format!("for ELF machine {machine}"),
            format!("{}-bit", if is_64 { 64 } else { 32 }),
            format!("{}-endian", if little { "little" } else { "big" }),
        ]
    };
    let (machine, layout) = (file.elf_header().e_machine(file.endian()).0, target.data_layout());
    let found = describe(machine, file.is_64(), file.is_little_endian());
    let little = layout.byte_order() == ByteOrder::Little;
    let expected = describe(target.machine(), layout.pointer_size() == 8, little);
    match found.into_iter().zip(expected).find(|(found, expected)| found != expected) {
        Some((found, expected)) => {
            Err(LinkError::WrongTarget { file: name.into(), found, expected })
        }
        None => Ok(()),
    }
}

fn read_section<Elf: FileHeader>(
    section: &ElfSection<'_, '_, Elf>,
    symbol_count: usize,
) -> Result<Option<Section>, Cause> {
    let (header, endian) = (section.elf_section_header(), section.elf_file().endian());
    let (name, has) = (section.name()?, |flag| header.sh_flags(endian).contains(flag));
    let class = if has(elf::SHF_TLS) {
        Class::Data
    } else if has(elf::SHF_COMPRESSED) {
        return Err(format!("{name}: compressed sections are not supported").into());
    } else if !has(elf::SHF_ALLOC) && (name.starts_with(".debug_") || name == TRAPS) {
        Class::Debug
    } else if !has(elf::SHF_ALLOC) {
        return Ok(None);
    } else if header.sh_type(endian) == elf::SHT_NOBITS {
        Class::Zeros
    } else if has(elf::SHF_EXECINSTR) {
        Class::Code
    } else if has(elf::SHF_WRITE) {
        Class::Data
    } else {
        Class::ReadOnly
    };

    let mut bytes = section.data()?.to_vec();
    if has(elf::SHF_TLS) && bytes.is_empty() {
        if section.size() > MOST_THREAD_LOCAL_ZEROS {
            return Err(format!("{name}: thread-local zeros may take up to 16 MiB").into());
        }
        bytes.resize(section.size() as usize, 0);
    }
    let relocations = section.relocations().map(|(offset, relocation)| {
        let symbol = match relocation.target() {
            RelocationTarget::Symbol(index) => index.0,
            _ => 0,
        };
        match relocation.flags() {
            RelocationFlags::Elf { r_type }
                if symbol < symbol_count && offset < bytes.len() as u64 =>
            {
                Ok(Relocation { offset, number: r_type.0, symbol, addend: relocation.addend() })
            }
            _ => Err(format!("{name}: invalid relocation at {offset:#x}")),
        }
    });
    // Type 0 does nothing, on every processor.
    let relocations = relocations.filter(|it| !matches!(it, Ok(Relocation { number: 0, .. })));
    Ok(Some(Section {
        name: if has(elf::SHF_TLS) { THREAD_DATA } else { name }.into(),
        class,
        size: if class == Class::Zeros { section.size() } else { bytes.len() as u64 },
        alignment: checked_alignment(name, section.align())?,
        relocations: relocations.collect::<Result<_, _>>()?,
        retained: has(elf::SHF_GNU_RETAIN),
        bytes,
    }))
}

fn read_symbol<Elf: FileHeader>(
    symbol: &ElfSymbol<'_, '_, Elf>,
    section_count: usize,
) -> Result<Symbol, Cause> {
    let kind = symbol.kind();
    let name =
        if matches!(kind, SymbolKind::Section | SymbolKind::File) { "" } else { symbol.name()? };
    let binding = match (symbol.is_local(), symbol.is_weak()) {
        (true, _) => Binding::Local,
        (_, true) => Binding::Weak,
        _ => Binding::Global,
    };
    let value = match symbol.section() {
        SymbolSection::Section(index) if index.0 < section_count => {
            Value::At { section: index.0, offset: symbol.address() }
        }
        SymbolSection::Absolute | SymbolSection::None => Value::Absolute(symbol.address()),
        SymbolSection::Undefined => Value::Undefined,
        SymbolSection::Common if binding != Binding::Local => {
            let alignment = object::read::elf::Sym::st_value(symbol.elf_symbol(), symbol.endian());
            Value::Common { alignment: checked_alignment(name, alignment.into())? }
        }
        _ => return Err(format!("`{name}` is in no valid section").into()),
    };
    Ok(Symbol { name: name.into(), binding, kind, value, size: symbol.size() })
}

fn checked_alignment(name: &str, alignment: u64) -> Result<u64, Cause> {
    match alignment.max(1) {
        alignment @ ..=LARGEST_ALIGNMENT if alignment.is_power_of_two() => Ok(alignment),
        _ => Err(format!("{name}: the alignment must be a power of two up to 16 MiB").into()),
    }
}
