//! Assembles each source in `llvm/`, and compares the ELF file with the summary beside it.
//!
//! `cargo xtask bless` rewrites the summaries, and `cargo xtask isa arm` checks that llvm-mc makes
//! the same of the sources.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use object::{File, Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionKind};
use tombolo_arm_isa::Variant;
use tombolo_elf::Code;
use tombolo_mc::asm::Assembler;

const SOURCES: [&str; 3] = ["relocations", "spellings", "unwind"];

fn assemble(source: &[u8]) -> Vec<u8> {
    let assembly =
        Assembler::new(&Variant::default()).assemble(source).map_err(|it| it.to_string());
    tombolo_elf::write(assembly.unwrap().object(), &Variant::default()).unwrap()
}

/// The listing, then the words and relocations of the other sections.
fn summary(bytes: &[u8]) -> String {
    let code = Code::read(bytes, &Variant::COMPLETE).unwrap();
    let mut text = code.image().listing(&Variant::COMPLETE).to_string();
    let file = File::parse(bytes).unwrap();
    for section in file.sections().filter(|section| section.size() != 0) {
        if matches!(section.kind(), SectionKind::Text | SectionKind::Metadata) {
            continue;
        }
        let (name, data) = (section.name().unwrap(), section.data().unwrap());
        writeln!(text, "\n{name} {:?}\n{data:02x?}", section.flags()).unwrap();
        for (offset, relocation) in section.relocations() {
            let RelocationTarget::Symbol(index) = relocation.target() else { panic!("no symbol") };
            let symbol = file.symbol_by_index(index).unwrap();
            let home =
                symbol.section_index().map(|it| file.section_by_index(it).unwrap().name().unwrap());
            let name = home.unwrap_or(symbol.name().unwrap());
            writeln!(text, "{offset:#x}: {:?} {name}", relocation.flags()).unwrap();
        }
    }
    text
}

fn read(name: &str) -> (std::path::PathBuf, String) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/llvm").join(name);
    let text = fs::read_to_string(&path).unwrap_or_default().replace('\r', "");
    (path, text)
}

#[test]
fn sources_give_their_summaries() {
    for name in SOURCES {
        let actual = summary(&assemble(read(&format!("{name}.s")).1.as_bytes()));
        let (path, expected) = read(&format!("{name}.txt"));
        match env::var_os("TOMBOLO_BLESS") {
            Some(_) => fs::write(path, actual).unwrap(),
            None => assert_eq!(actual, expected, "{name}"),
        }
    }
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    for name in SOURCES {
        let clean = read(&format!("{name}.s")).1;
        let saved = format!("\u{feff}{}", clean.trim_end().replace('\n', "  \r\n"));
        assert!(assemble(saved.as_bytes()) == assemble(clean.as_bytes()), "{name}");
    }
}
