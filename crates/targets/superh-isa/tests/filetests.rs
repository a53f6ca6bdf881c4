//! Assembles each source in `gnu/`, and compares the ELF file with the summary beside it.
//!
//! `cargo xtask bless` rewrites the summaries, and `cargo xtask assembler` checks that GNU as makes
//! the same of the sources.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use object::read::elf::{ElfFile32, SectionHeader};
use object::{Endianness, Object, ObjectSection, ObjectSymbol, RelocationTarget, SymbolKind};
use tombolo_elf::Relocations;
use tombolo_mc::asm::Assembler;
use tombolo_superh_isa::Variant;

fn sources() -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/gnu")).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let sources: Vec<_> = paths.filter(|path| path.extension().unwrap() == "s").collect();
    assert!(!sources.is_empty());
    sources
}

fn variant() -> Variant {
    Variant::new("sh4-elf", ["-mb"]).unwrap()
}

fn assemble(source: &[u8]) -> Vec<u8> {
    let assembly =
        Assembler::new(&variant()).assemble(source).unwrap_or_else(|error| panic!("{error}"));
    tombolo_elf::write(assembly.object(), &variant()).unwrap()
}

fn summary(elf: &[u8]) -> Result<String, Box<dyn std::error::Error>> {
    let (file, mut text) = (ElfFile32::<Endianness>::parse(elf)?, String::new());
    let section_name = |index| file.section_by_index(index)?.name();
    for section in file.sections().filter(|section| section.kind() != object::SectionKind::Metadata)
    {
        let header = section.elf_section_header();
        let (kind, flags) = (header.sh_type(file.endian()).0, header.sh_flags(file.endian()).0);
        let (name, size, alignment) = (section.name()?, section.size(), section.align());
        writeln!(
            text,
            "section {name}: type {kind}, flags {flags:#x}, {size} bytes, aligned to {alignment}"
        )?;
        for (row, bytes) in section.data()?.chunks(32).enumerate() {
            if bytes.iter().any(|&byte| byte != 0) {
                let words: Vec<String> = bytes
                    .chunks(4)
                    .map(|word| word.iter().map(|byte| format!("{byte:02x}")).collect())
                    .collect();
                writeln!(text, "  {:04x}  {}", 32 * row, words.join(" "))?;
            }
        }
        for (offset, relocation) in section.relocations() {
            let (object::RelocationFlags::Elf { r_type }, RelocationTarget::Symbol(symbol)) =
                (relocation.flags(), relocation.target())
            else {
                panic!("a relocation has no symbol");
            };
            let symbol = file.symbol_by_index(symbol)?;
            let name = match symbol.section_index() {
                Some(section) if symbol.kind() == SymbolKind::Section => section_name(section)?,
                _ => symbol.name()?,
            };
            writeln!(
                text,
                "  {offset:04x}  {} {name}",
                variant().relocation_name(r_type.0).unwrap()
            )?;
        }
    }
    for symbol in file.symbols().filter(|symbol| symbol.kind() != SymbolKind::Section) {
        let place = match symbol.section_index() {
            Some(section) => section_name(section)?.to_owned(),
            None => format!("{:?}", symbol.section()),
        };
        let raw = symbol.elf_symbol();
        let (value, size) = (raw.st_value.get(file.endian()), symbol.size());
        let (info, other) = (raw.st_info.0, raw.st_other.0);
        writeln!(
            text,
            "symbol {}: {place} {value:#x}, {size} bytes, info {info:#04x}, other {other}",
            symbol.name()?
        )?;
    }
    Ok(text)
}

#[test]
fn sources_give_their_summaries() {
    for source in sources() {
        let (actual, path) = (
            summary(&assemble(&fs::read(&source).unwrap())).unwrap(),
            source.with_extension("txt"),
        );
        if env::var_os("TOMBOLO_BLESS").is_some() {
            fs::write(&path, &actual).unwrap();
        }
        assert_eq!(
            actual,
            fs::read_to_string(&path).unwrap().replace('\r', ""),
            "{}",
            source.display()
        );
    }
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    // Shift-JIS puts a backslash in the second byte of this character.
    const SHIFT_JIS_AND_LATIN_1: &[u8] = b"! \x95\x5c\x8e\xa6 caf\xe9 \x83\x5c\n/* \x95\x5c */";
    for source in sources() {
        let text = fs::read_to_string(&source).unwrap().replace('\r', "");
        let expected = assemble(text.as_bytes());
        let variants = [
            text.replace('\n', "\r\n").into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            text.replace('\n', " \t\n").into_bytes(),
            text.replace('\t', "    ").into_bytes(),
            text.trim_end().into(),
            format!("\u{feff}{text}").into_bytes(),
            [SHIFT_JIS_AND_LATIN_1, text.as_bytes()].concat(),
        ];
        for (index, variant) in variants.iter().enumerate() {
            assert!(assemble(variant) == expected, "{}, variant {index}", source.display());
        }
    }
}

#[test]
fn a_snippet_printed_as_text_assembles_to_the_same_sections() {
    use tombolo_mc::{Section, TextStreamer};
    let without_symbols = |elf: &[u8]| {
        let summary = summary(elf).unwrap();
        summary
            .lines()
            .filter(|line| !line.contains(" .L"))
            .map(String::from)
            .collect::<std::collections::BTreeSet<_>>()
    };
    for source in sources() {
        let (variant, text) = (variant(), fs::read(&source).unwrap());
        let mut streamer = TextStreamer::new(&variant);
        Assembler::new(&variant)
            .snippet(&text, &Section::named(".text"))
            .unwrap()
            .emit(&mut streamer);
        let printed = streamer.finish().unwrap();
        assert_eq!(
            without_symbols(&assemble(printed.as_bytes())),
            without_symbols(&assemble(&text)),
            "{printed}"
        );
    }
}
