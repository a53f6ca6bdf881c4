//! Sources whose comments give what llvm-mc makes of each line. `cargo xtask isa aarch64` compares
//! the same files with llvm-mc itself.

use object::{Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, SymbolFlags};
use tombolo_aarch64_isa::Variant;
use tombolo_elf::Relocations;
use tombolo_mc::asm::Assembler;
use tombolo_mc::{Section, Streamer, TextStreamer};

const TARGET: Variant = Variant::COMPLETE;
const SPELLINGS: &str = include_str!("llvm/spellings.s");
const RELOCATIONS: &str = include_str!("llvm/relocations.s");

/// Each statement with its comment.
fn cases(source: &str) -> impl Iterator<Item = (&str, &str)> {
    source.lines().filter_map(|line| line.split_once("// ")).filter(|case| !case.0.is_empty())
}

fn object(source: &str) -> Vec<u8> {
    let assembly = Assembler::new(&TARGET).assemble(source.as_bytes());
    let assembly = assembly.unwrap_or_else(|error| panic!("{error}"));
    tombolo_elf::write(assembly.object(), &TARGET).unwrap()
}

fn code(source: &str) -> Vec<u8> {
    let bytes = object(source);
    let file = object::File::parse(&*bytes).unwrap();
    file.section_by_name(".text").unwrap().data().unwrap().into()
}

fn relocations(source: &str) -> Vec<&'static str> {
    let bytes = object(source);
    let file = object::File::parse(&*bytes).unwrap();
    let name = |flags| match flags {
        RelocationFlags::Elf { r_type } => TARGET.relocation_name(r_type.0).unwrap(),
        _ => panic!("not ELF"),
    };
    file.section_by_name(".text").unwrap().relocations().map(|it| name(it.1.flags())).collect()
}

#[test]
fn each_spelling_has_its_word() {
    for (text, word) in cases(SPELLINGS) {
        assert_eq!(code(text), u32::from_str_radix(word, 16).unwrap().to_le_bytes(), "{text}");
    }
}

#[test]
fn each_statement_has_its_relocation() {
    for (text, name) in cases(RELOCATIONS) {
        assert_eq!(relocations(text), [name], "{text}");
    }
}

#[test]
fn printed_text_makes_the_same_object() {
    for source in [SPELLINGS, RELOCATIONS] {
        let mut text = TextStreamer::new(&TARGET);
        let snippet = Assembler::new(&TARGET).snippet(source.as_bytes(), &Section::named(".text"));
        text.switch_section(&Section::named(".text"));
        snippet.unwrap().emit(&mut text);
        let text = text.finish().unwrap();
        assert_eq!((code(&text), relocations(&text)), (code(source), relocations(source)));
    }
}

#[test]
fn the_spellings_that_only_gnu_as_has_are_read() {
    for (gnu, llvm) in [
        ("movi v0.8b, #1, lsl #0", "movi v0.8b, #1"),
        ("prfm pldl1keep, [x0, #-1]", "prfum pldl1keep, [x0, #-1]"),
        ("mov ip0, ip1", "mov x16, x17"),
        ("uxtb x0, w1", "uxtb w0, w1"),
        ("cmp w0, #0xffffffff", "cmn w0, #1"),
    ] {
        assert_eq!(code(gnu), code(llvm));
    }
    for (text, name) in [
        ("adrp x0, :tlsgd:v", "R_AARCH64_TLSGD_ADR_PAGE21"),
        ("add x0, x0, :tlsgd_lo12:v", "R_AARCH64_TLSGD_ADD_LO12_NC"),
        ("adrp x0, :tlsldm:v", "R_AARCH64_TLSLD_ADR_PAGE21"),
    ] {
        assert_eq!(relocations(text), [name]);
    }
}

#[test]
fn values_may_be_defined_before_or_after_their_use() {
    let uses = "ldr x0, [x1, #N]; add x0, x0, N; mov w0, #N; lsl x0, x0, #N; and w0, w0, N\n";
    let expected = code(&uses.replace('N', "24"));
    assert_eq!(code(&format!(".equ N, 24\n{uses}")), expected);
    assert_eq!(code(&format!("{uses}.equ N, 24")), expected);
    assert_eq!(code("sum .req v3\nadd sum.4s, sum.4s, v0.4s"), code("add v3.4s, v3.4s, v0.4s"));
}

#[test]
fn only_a_local_label_is_reached_without_the_linker() {
    assert_eq!(code("a: b a; cbz x0, b; b: adr x0, a"), code("b #0; cbz x0, #4; adr x0, #-8"));
    assert_eq!(relocations(".globl a; a: bl a"), ["R_AARCH64_CALL26"]);
    assert_eq!(relocations("a: adrp x0, a"), ["R_AARCH64_ADR_PREL_PG_HI21"]);
}

#[test]
fn a_local_common_block_lies_where_it_is_declared() {
    let bytes = object(".local a; .comm a, 8, 8; .bss; b: .zero 4");
    let file = object::File::parse(&*bytes).unwrap();
    assert_eq!(["a", "b"].map(|name| file.symbol_by_name(name).unwrap().address()), [0, 8]);
}

#[test]
fn a_sections_name_stands_for_its_start() {
    let bytes = object(".word .table + 4; .section .table; .word 1, 2");
    let file = object::File::parse(&*bytes).unwrap();
    assert!(file.symbols().all(|symbol| !symbol.is_undefined()));
    let (_, relocation) = file.section_by_name(".text").unwrap().relocations().next().unwrap();
    let RelocationTarget::Symbol(index) = relocation.target() else { panic!("no symbol") };
    let section = file.symbol_by_index(index).unwrap().section_index();
    assert_eq!(section, file.section_by_name(".table").map(|section| section.index()));
    assert_eq!(relocation.addend(), 4);
}

#[test]
fn a_variant_convention_marks_its_symbol() {
    let bytes = object(".variant_pcs far; bl far");
    let flags = object::File::parse(&*bytes).unwrap().symbol_by_name("far").unwrap().flags();
    assert!(matches!(flags, SymbolFlags::Elf { st_other, .. } if st_other.0 == 0x80));
}

#[test]
fn a_literal_goes_in_a_pool_that_is_marked_as_data() {
    let source = "ldr x0, =0x1122334455667788; ret; .ltorg; nop";
    assert_eq!(code(source), code("ldr x0, #8; ret; .xword 0x1122334455667788; nop"));
    let bytes = object(source);
    let file = object::File::parse(&*bytes).unwrap();
    assert!(file.is_64() && file.architecture() == object::Architecture::Aarch64);
    let symbols = file.symbols().map(|it| (it.address(), it.name().unwrap()));
    assert!(symbols.filter(|it| it.1.starts_with('$')).eq([(0, "$x"), (8, "$d"), (16, "$x")]));
}
