//! Lays out a relocatable ELF file.
//!
//! `object`'s writer takes two passes in the same order: the first reserves indices and room, and
//! the second fills them. Section headers come as groups, then each section followed by its
//! relocations, then the tables of symbols and strings.

use alloc::borrow::Cow;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use object::write::StringId;
use object::write::elf::{FileHeader, Rel, SectionHeader, SectionIndex, Sym, SymbolIndex, Writer};
use object::{Endianness, elf};
use tombolo_mc::{
    Binding, Definition, Object, ObjectSymbol, RelocationKind, Section, SectionFlags, SectionKind,
    Symbol, SymbolKind, Visibility,
};
use tombolo_target::ByteOrder;

use crate::piece::{Piece, Target, pieces_of};
use crate::{ElfRelocation, Relocations, WriteError, dwarf};

/// Alignment within the file matters only to tools that map it, so more than this is waste.
const MAX_FILE_ALIGNMENT: u64 = 64;

/// The bytes of `object` as a relocatable ELF file for `target`.
pub fn write(object: &Object, target: &dyn Relocations) -> Result<Vec<u8>, WriteError> {
    let mut pieces = pieces_of(object);
    dwarf::add_tables(object, target, &mut pieces)?;
    let relocations = (pieces.iter_mut())
        .map(|piece| choose_relocations(object, target, piece))
        .collect::<Result<Vec<_>, _>>()?;
    let has_addends = target.has_addends();
    let prefix = if has_addends { ".rela" } else { ".rel" };
    let names = Names {
        relocations: pieces
            .iter()
            .map(|piece| format!("{prefix}{}", piece.header.name()))
            .collect(),
        symbols: object.symbols().iter().map(|symbol| object.name(symbol.id)).collect(),
    };

    let layout = target.data_layout();
    let endianness = match layout.byte_order() {
        ByteOrder::Big => Endianness::Big,
        ByteOrder::Little => Endianness::Little,
    };
    let mut bytes = Vec::new();
    let mut writer = Writer::new(endianness, layout.pointer_size() == 8, &mut bytes);
    let to_error = |error: object::write::Error| WriteError::Format(error.to_string());
    let plan =
        Plan::reserve(&mut writer, object, &pieces, &names, has_addends).map_err(to_error)?;
    let header = FileHeader {
        os_abi: plan.os_abi(),
        abi_version: 0,
        e_type: elf::ET_REL,
        e_machine: elf::Machine(target.machine()),
        e_entry: 0,
        e_flags: elf::FileFlags(target.header_flags()),
    };
    writer.write_file_header(&header).map_err(to_error)?;
    plan.write_contents(&mut writer);
    plan.write_symbols(&mut writer);
    plan.write_relocations(&mut writer, &relocations);
    writer.write_shstrtab();
    plan.write_section_headers(&mut writer);
    Ok(bytes)
}

/// Asks the target for each reference's relocation, and stores the addends that go in place.
fn choose_relocations(
    object: &Object,
    target: &dyn Relocations,
    piece: &mut Piece<'_>,
) -> Result<Vec<ElfRelocation>, WriteError> {
    let byte_order = target.data_layout().byte_order();
    let mut relocations = Vec::with_capacity(piece.references.len());
    for reference in &piece.references {
        let name = match reference.target {
            Target::Symbol(symbol) => object.name(symbol),
            Target::Piece(_) => "".into(),
        };
        let Some(relocation) = target.relocation(reference.kind, reference.addend, &name) else {
            let (section, offset) = (piece.header.name().into(), reference.offset);
            return Err(WriteError::NoRelocation { section, offset });
        };
        if let RelocationKind::Absolute(width)
        | RelocationKind::Relative(width)
        | RelocationKind::Modified(_, width)
        | RelocationKind::ModifiedRelative(_, width) = reference.kind
        {
            let field = &mut piece.data.to_mut()[reference.offset as usize..][..width.bytes()];
            byte_order.write(relocation.field_addend as u64, field);
        } else if relocation.field_addend != 0 {
            let word = &mut piece.data.to_mut()[reference.offset as usize..][..4];
            byte_order.write(byte_order.read(word) | relocation.field_addend as u64, word);
        }
        relocations.push(relocation);
    }
    Ok(relocations)
}

/// The strings that the writer borrows: one for each piece, and one for each symbol.
struct Names<'a> {
    relocations: Vec<String>,
    symbols: Vec<Cow<'a, str>>,
}

/// Where everything goes in the file.
struct Plan<'a> {
    object: &'a Object,
    pieces: &'a [Piece<'a>],
    /// One for each piece.
    slots: Vec<Slot>,
    groups: BTreeMap<Symbol, Group>,
    file_name: Option<StringId>,
    /// The positions in [`Object::symbols`], in the order of the file: locals first.
    symbol_order: Vec<usize>,
    /// One for each of [`Object::symbols`].
    symbols: Vec<(SymbolIndex, Option<StringId>)>,
    local_count: u32,
    has_addends: bool,
}

/// The place of one piece.
struct Slot {
    index: SectionIndex,
    name: StringId,
    offset: u64,
    symbol: SymbolIndex,
    relocations_name: Option<StringId>,
    relocations_offset: u64,
}

/// A COMDAT group.
struct Group {
    members: Vec<SectionIndex>,
    name: StringId,
    offset: u64,
}

impl<'a> Plan<'a> {
    fn reserve(
        writer: &mut Writer<'a>,
        object: &'a Object,
        pieces: &'a [Piece<'a>],
        names: &'a Names<'a>,
        has_addends: bool,
    ) -> object::write::Result<Self> {
        let mut plan = Self {
            object,
            pieces,
            slots: Vec::with_capacity(pieces.len()),
            groups: BTreeMap::new(),
            file_name: object
                .source_file()
                .filter(|name| !name.is_empty() && !name.contains(&0))
                .map(|name| writer.add_string(name)),
            symbol_order: (0..object.symbols().len()).collect(),
            symbols: alloc::vec![(SymbolIndex(0), None); object.symbols().len()],
            local_count: 0,
            has_addends,
        };
        writer.reserve_file_header();
        plan.reserve_sections(writer, &names.relocations);
        plan.reserve_symbols(writer, &names.symbols);
        writer.reserve_symtab_section_index();
        writer.reserve_symtab();
        if writer.symtab_shndx_needed() {
            writer.reserve_symtab_shndx_section_index();
        }
        writer.reserve_symtab_shndx();
        writer.reserve_strtab_section_index();
        writer.reserve_strtab()?;
        for (piece, slot) in pieces.iter().zip(&mut plan.slots) {
            if slot.relocations_name.is_some() {
                slot.relocations_offset =
                    writer.reserve_relocations(piece.references.len(), has_addends);
            }
        }
        writer.reserve_shstrtab_section_index();
        writer.reserve_shstrtab()?;
        writer.reserve_section_headers();
        Ok(plan)
    }

    fn reserve_sections(&mut self, writer: &mut Writer<'a>, relocation_names: &'a [String]) {
        // A group's header must come before those of its members.
        for signature in self.pieces.iter().filter_map(|piece| piece.header.group()) {
            self.groups.entry(signature).or_insert_with(|| {
                writer.reserve_section_index();
                Group { members: Vec::new(), name: writer.add_section_name(b".group"), offset: 0 }
            });
        }
        for (piece, relocations_name) in self.pieces.iter().zip(relocation_names) {
            let index = writer.reserve_section_index();
            let relocations =
                (!piece.references.is_empty()).then(|| writer.reserve_section_index());
            if let Some(group) = piece.header.group().and_then(|key| self.groups.get_mut(&key)) {
                group.members.extend([index].into_iter().chain(relocations));
            }
            self.slots.push(Slot {
                index,
                name: writer.add_section_name(piece.header.name().as_bytes()),
                offset: writer
                    .reserve(piece.data.len() as u64, piece.alignment.min(MAX_FILE_ALIGNMENT)),
                symbol: SymbolIndex(0),
                relocations_name: relocations
                    .map(|_| writer.add_section_name(relocations_name.as_bytes())),
                relocations_offset: 0,
            });
        }
        for group in self.groups.values_mut() {
            group.offset = writer.reserve_comdat(group.members.len());
        }
    }

    fn reserve_symbols(&mut self, writer: &mut Writer<'a>, names: &'a [Cow<'a, str>]) {
        writer.reserve_null_symbol_index();
        if self.file_name.is_some() {
            writer.reserve_symbol_index(None);
        }
        for slot in &mut self.slots {
            slot.symbol = writer.reserve_symbol_index(Some(slot.index));
        }
        let symbols = self.object.symbols();
        self.symbol_order.sort_by_key(|&position| symbols[position].binding != Binding::Local);
        let locals = symbols.iter().filter(|symbol| symbol.binding == Binding::Local);
        self.local_count = writer.symbol_count() + locals.count() as u32;
        for &position in &self.symbol_order {
            let symbol = &symbols[position];

            self.symbols[position] = (
                writer.reserve_symbol_index(self.section_of(symbol)),
                Some(writer.add_string(names[position].as_bytes())),
            );
        }
    }

    fn section_of(&self, symbol: &ObjectSymbol) -> Option<SectionIndex> {
        match symbol.definition {
            Definition::At(section, _) => Some(self.slots[section.index()].index),
            _ => None,
        }
    }

    fn index_of(&self, symbol: Symbol) -> SymbolIndex {
        self.symbols[self.object.position(symbol).expect("a symbol in use is in the table")].0
    }

    /// GNU ld honours a section's wish to be retained only in a file of its own flavour.
    fn os_abi(&self) -> elf::OsAbi {
        let retains = |piece: &Piece<'_>| piece.header.flags().contains(SectionFlags::RETAIN);
        if self.pieces.iter().any(retains) { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE }
    }

    fn write_contents(&self, writer: &mut Writer<'a>) {
        for (piece, slot) in self.pieces.iter().zip(&self.slots) {
            writer.pad_until(slot.offset);
            writer.write(&piece.data);
        }
        for group in self.groups.values() {
            writer.write_comdat_header();
            group.members.iter().for_each(|&member| writer.write_comdat_entry(member));
        }
    }

    fn write_symbols(&self, writer: &mut Writer<'a>) {
        let local = |kind| Sym {
            section: None,
            st_name: 0,
            st_info: elf::SymbolInfo::new(elf::STB_LOCAL, kind),
            st_other: elf::SymbolOther(0),
            st_shndx: elf::SHN_UNDEF,
            st_value: 0,
            st_size: 0,
        };
        writer.write_null_symbol();
        if self.file_name.is_some() {
            let st_name = writer.string_offset(self.file_name);
            writer.write_symbol(&Sym { st_name, st_shndx: elf::SHN_ABS, ..local(elf::STT_FILE) });
        }
        for slot in &self.slots {
            writer.write_symbol(&Sym { section: Some(slot.index.0), ..local(elf::STT_SECTION) });
        }
        for &position in &self.symbol_order {
            let symbol = &self.object.symbols()[position];
            let (st_shndx, st_value) = match symbol.definition {
                Definition::Undefined => (elf::SHN_UNDEF, 0),
                Definition::At(_, offset) => (elf::SHN_UNDEF, offset),
                Definition::Absolute(value) => (elf::SHN_ABS, value as u64),
                Definition::Common(alignment) => (elf::SHN_COMMON, alignment),
            };
            let convention = match symbol.has_variant_convention {
                true => elf::STO_AARCH64_VARIANT_PCS,
                false => elf::SymbolOther(0),
            };
            writer.write_symbol(&Sym {
                section: self.section_of(symbol).map(|index| index.0),
                st_name: writer.string_offset(self.symbols[position].1),
                st_info: symbol_info(symbol),
                st_other: convention.with_visibility(visibility(symbol.visibility)),
                st_shndx,
                st_value,
                st_size: symbol.size,
            });
        }
        writer.write_symtab_shndx();
        writer.write_strtab();
    }

    fn write_relocations(&self, writer: &mut Writer<'a>, relocations: &[Vec<ElfRelocation>]) {
        for (piece, relocations) in self.pieces.iter().zip(relocations) {
            if !relocations.is_empty() {
                writer.write_align_relocation();
            }
            for (reference, relocation) in piece.references.iter().zip(relocations) {
                let symbol = match reference.target {
                    Target::Symbol(symbol) => self.index_of(symbol),
                    Target::Piece(index) => self.slots[index].symbol,
                };
                let entry = Rel {
                    r_offset: reference.offset,
                    r_sym: symbol.0,
                    r_type: elf::RelocationType(relocation.number),
                    r_addend: relocation.entry_addend,
                };
                writer.write_relocation(self.has_addends, &entry);
            }
        }
    }

    fn write_section_headers(&self, writer: &mut Writer<'a>) {
        writer.write_null_section_header();
        let symtab = writer.symtab_index();
        for (&signature, Group { members, name, offset }) in &self.groups {
            let signature = self.index_of(signature);
            writer.write_comdat_section_header(*name, symtab, signature, *offset, members.len());
        }
        let indices: BTreeMap<_, _> = (self.pieces.iter().zip(&self.slots))
            .map(|(piece, slot)| ((piece.header.name(), piece.header.group()), slot.index.0))
            .collect();
        for (piece, slot) in self.pieces.iter().zip(&self.slots) {
            let link = piece.header.link().and_then(|name| {
                indices.get(&(name, piece.header.group())).or_else(|| indices.get(&(name, None)))
            });
            writer.write_section_header(&SectionHeader {
                sh_name: writer.section_name_offset(Some(slot.name)),
                sh_type: section_type(piece.header.kind()),
                sh_flags: section_flags(&piece.header),
                sh_addr: 0,
                sh_offset: slot.offset,
                sh_size: piece.size,
                sh_link: link.copied().unwrap_or(0),
                sh_info: 0,
                sh_addralign: piece.alignment,
                sh_entsize: piece.header.entry_size().into(),
            });
            if let Some(name) = slot.relocations_name {
                let (offset, count) = (slot.relocations_offset, piece.references.len());
                writer.write_relocation_section_header(
                    name,
                    slot.index,
                    symtab,
                    offset,
                    count,
                    self.has_addends,
                );
            }
        }
        writer.write_symtab_section_header(self.local_count);
        writer.write_symtab_shndx_section_header();
        writer.write_strtab_section_header();
        writer.write_shstrtab_section_header();
    }
}

fn section_type(kind: SectionKind) -> elf::SectionType {
    match kind {
        SectionKind::Zeros => elf::SHT_NOBITS,
        SectionKind::Note => elf::SHT_NOTE,
        SectionKind::InitArray => elf::SHT_INIT_ARRAY,
        SectionKind::FiniArray => elf::SHT_FINI_ARRAY,
        SectionKind::PreinitArray => elf::SHT_PREINIT_ARRAY,
        SectionKind::Processor(number) => elf::SectionType(number),
        _ => elf::SHT_PROGBITS,
    }
}

fn section_flags(section: &Section) -> elf::SectionFlags {
    let flag_if = |is_set: bool, flag| if is_set { flag } else { elf::SectionFlags(0) };
    let ties = flag_if(section.group().is_some(), elf::SHF_GROUP)
        | flag_if(section.link().is_some(), elf::SHF_LINK_ORDER);
    [
        (SectionFlags::ALLOCATE, elf::SHF_ALLOC),
        (SectionFlags::WRITE, elf::SHF_WRITE),
        (SectionFlags::EXECUTE, elf::SHF_EXECINSTR),
        (SectionFlags::MERGE, elf::SHF_MERGE),
        (SectionFlags::STRINGS, elf::SHF_STRINGS),
        (SectionFlags::THREAD_LOCAL, elf::SHF_TLS),
        (SectionFlags::RETAIN, elf::SHF_GNU_RETAIN),
        (SectionFlags::EXCLUDE, elf::SHF_EXCLUDE),
    ]
    .into_iter()
    .filter(|&(ours, _)| section.flags().contains(ours))
    .fold(ties, |flags, (_, theirs)| flags | theirs)
}

fn symbol_info(symbol: &ObjectSymbol) -> elf::SymbolInfo {
    let binding = match symbol.binding {
        Binding::Local => elf::STB_LOCAL,
        Binding::Weak => elf::STB_WEAK,
        _ => elf::STB_GLOBAL,
    };
    let kind = match symbol.kind {
        SymbolKind::Function => elf::STT_FUNC,
        SymbolKind::Data => elf::STT_OBJECT,
        SymbolKind::ThreadLocal => elf::STT_TLS,
        _ => elf::STT_NOTYPE,
    };
    elf::SymbolInfo::new(binding, kind)
}

fn visibility(visibility: Visibility) -> elf::SymbolVisibility {
    match visibility {
        Visibility::Protected => elf::STV_PROTECTED,
        Visibility::Hidden => elf::STV_HIDDEN,
        Visibility::Internal => elf::STV_INTERNAL,
        _ => elf::STV_DEFAULT,
    }
}
