//! A program as an ELF executable.

use object::write::elf::{
    FileHeader, ProgramHeader, SectionHeader, SinglePhaseWriter, Sym, Writer,
};
use object::{Endianness, SymbolKind, elf};
use tombolo_target::ByteOrder;

use crate::input::{Binding, Class};
use crate::layout::Output;
use crate::{LinkError, Program};

type Section = (Output, Vec<u8>);

impl Program {
    /// The program as an executable with its symbols and debug sections.
    pub fn elf(&self) -> Result<Vec<u8>, LinkError> {
        self.write_elf().map_err(|error| LinkError::Layout(error.to_string()))
    }

    fn write_elf(&self) -> object::write::Result<Vec<u8>> {
        let endianness = match self.data_layout.byte_order() {
            ByteOrder::Big => Endianness::Big,
            ByteOrder::Little => Endianness::Little,
        };
        let (mut file, is_64) = (Vec::new(), self.data_layout.pointer_size() == 8);
        let mut writer = Writer::new_single_phase(endianness, is_64, &mut file);
        writer.write_file_header(&FileHeader {
            os_abi: elf::ELFOSABI_NONE,
            abi_version: 0,
            e_type: elf::ET_EXEC,
            e_machine: elf::Machine(self.machine),
            e_entry: self.entry,
            e_flags: elf::FileFlags(self.header_flags),
        })?;

        // Sections that follow each other in memory as in the image make one segment.
        let loaded = self.sections.partition_point(|(section, _)| section.class != Class::Debug);
        let (loaded, debug) = self.sections.split_at(loaded);
        let shift = |(section, _): &Section| section.load_address.wrapping_sub(section.address);
        let runs = || loaded.chunk_by(|left, right| shift(left) == shift(right));
        writer.write_program_headers_placeholder(runs().count() as u32);
        let mut offsets = Vec::new();
        let segments: Vec<_> = runs()
            .map(|run| write_segment(&mut writer, run, self.page_size, &mut offsets))
            .collect();
        for (_, bytes) in debug {
            offsets.push(writer.offset());
            writer.write(bytes);
        }

        let local_count = self.write_symbols(&mut writer)?;
        self.write_section_headers(&mut writer, &offsets, local_count)?;
        let mut headers = Vec::new();
        writer.write_headers_to(&mut headers, &segments)?;
        drop(writer);
        file[..headers.len()].copy_from_slice(&headers);
        Ok(file)
    }

    /// Gives the number of local symbols, which come first.
    fn write_symbols<'a>(
        &'a self,
        writer: &mut SinglePhaseWriter<'a>,
    ) -> object::write::Result<u32> {
        let (locals, globals): (Vec<_>, Vec<_>) =
            self.symbols.iter().partition(|symbol| symbol.binding == Binding::Local);
        let symbols = || locals.iter().chain(&globals);
        let names: Vec<_> = symbols().map(|it| writer.add_string(it.name.as_bytes())).collect();
        writer.write_null_symbol();
        for (symbol, name) in symbols().zip(names) {
            let binding = match symbol.binding {
                Binding::Local => elf::STB_LOCAL,
                Binding::Weak => elf::STB_WEAK,
                Binding::Global => elf::STB_GLOBAL,
            };
            let kind = match symbol.kind {
                SymbolKind::Text => elf::STT_FUNC,
                SymbolKind::Data => elf::STT_OBJECT,
                _ => elf::STT_NOTYPE,
            };
            writer.write_symbol(&Sym {
                section: symbol.section.map(|position| position as u32 + 1),
                st_name: writer.string_offset(Some(name)),
                st_info: elf::SymbolInfo::new(binding, kind),
                st_other: elf::SymbolOther(0),
                st_shndx: elf::SHN_ABS,
                st_value: symbol.address,
                st_size: symbol.size,
            });
        }
        writer.write_strtab()?;
        Ok(locals.len() as u32 + 1)
    }

    fn write_section_headers<'a>(
        &'a self,
        writer: &mut SinglePhaseWriter<'a>,
        offsets: &[u64],
        local_count: u32,
    ) -> object::write::Result<()> {
        let sections = || self.sections.iter().map(|(section, _)| section);
        let names: Vec<_> =
            sections().map(|it| writer.add_section_name(it.name.as_bytes())).collect();
        writer.write_shstrtab()?;
        writer.write_null_section_header();
        for ((section, name), &sh_offset) in sections().zip(names).zip(offsets) {
            let (sh_type, sh_flags) = match section.class {
                Class::Code => (elf::SHT_PROGBITS, elf::SHF_ALLOC | elf::SHF_EXECINSTR),
                Class::ReadOnly => (elf::SHT_PROGBITS, elf::SHF_ALLOC),
                Class::Data => (elf::SHT_PROGBITS, elf::SHF_ALLOC | elf::SHF_WRITE),
                Class::Zeros => (elf::SHT_NOBITS, elf::SHF_ALLOC | elf::SHF_WRITE),
                Class::Debug => (elf::SHT_PROGBITS, elf::SectionFlags(0)),
            };
            writer.write_section_header(&SectionHeader {
                sh_name: writer.section_name_offset(Some(name)),
                sh_type,
                sh_flags,
                sh_addr: section.address,
                sh_offset,
                sh_size: section.size,
                sh_addralign: if section.class == Class::Debug { 1 } else { section.alignment },
                ..SectionHeader::default()
            });
        }
        writer.write_strtab_section_header();
        writer.write_symtab_section_header(local_count);
        writer.write_shstrtab_section_header();
        Ok(())
    }
}

/// Writes the bytes of `sections`, and adds their places in the file to `offsets`.
fn write_segment(
    writer: &mut SinglePhaseWriter<'_>,
    sections: &[Section],
    page_size: u64,
    offsets: &mut Vec<u64>,
) -> ProgramHeader {
    let (first, last) = (&sections[0].0, &sections[sections.len() - 1].0);
    let start = writer.offset() + first.address.wrapping_sub(writer.offset()) % page_size;
    writer.pad_until(start);
    let mut p_flags = elf::PF_R;
    for (section, bytes) in sections {
        let offset = start + (section.address - first.address);
        offsets.push(offset);
        if section.class != Class::Zeros {
            writer.pad_until(offset);
            writer.write(bytes);
        }
        p_flags |= match section.class {
            Class::Code => elf::PF_X,
            Class::Data | Class::Zeros => elf::PF_W,
            _ => elf::PF_R,
        };
    }
    ProgramHeader {
        p_type: elf::PT_LOAD,
        p_flags,
        p_offset: start,
        p_vaddr: first.address,
        p_paddr: first.load_address,
        p_filesz: writer.offset() - start,
        p_memsz: last.end() - first.address,
        p_align: page_size,
    }
}
