//! Links small SuperH objects, and looks at the images.

use tombolo_link::{LinkError, Linker, Member, Program};
use tombolo_mc::asm::Assembler;
use tombolo_sim::Machine;
use tombolo_superh_isa::Variant;
use tombolo_target::ByteOrder;

fn object_for(variant: &Variant, source: &str) -> Vec<u8> {
    let assembly = Assembler::new(variant).assemble(source.as_bytes()).unwrap();
    tombolo_elf::write(assembly.object(), variant).unwrap()
}

fn object(source: &str) -> Vec<u8> {
    object_for(&Variant::default(), source)
}

/// An archive without an index.
fn archive(sources: &[&str]) -> Vec<u8> {
    let mut bytes = b"!<arch>\n".to_vec();
    for (index, member) in sources.iter().map(|source| object(source)).enumerate() {
        let name = format!("m{index}.o/");
        bytes.extend(
            format!("{name:16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n", 0, 0, 0, 644, member.len()).bytes(),
        );
        bytes.extend(member);
        bytes.resize(bytes.len().next_multiple_of(2), b'\n');
    }
    bytes
}

fn link_with(
    sources: &[&str],
    prepare: impl FnOnce(&mut Linker<'_>),
) -> Result<Program, LinkError> {
    let variant = Variant::default();
    let mut linker = Linker::new(&variant);
    for (source, name) in sources.iter().zip('a'..) {
        linker.add(&format!("{name}.o"), &object(source))?;
    }
    prepare(&mut linker);
    linker.link()
}

fn link(sources: &[&str]) -> Result<Program, LinkError> {
    link_with(sources, |_| {})
}

fn words(program: &Program) -> Vec<u32> {
    program.flat_image().chunks(4).map(|word| ByteOrder::Big.read(word) as u32).collect()
}

fn message(outcome: Result<Program, LinkError>) -> String {
    outcome.err().expect("the link fails").to_string()
}

#[test]
fn code_calls_across_objects_in_both_byte_orders() {
    let caller = ".global start; nop; start: sts.l pr,@-r15; bsr twice; mov #20,r4; lds.l @r15+,pr
                  mov.l 1f,r1; mov.l @r1,r1; rts; add r1,r0; .balign 4; 1: .long table+4";
    let callee = ".global twice, table; twice: mov r4,r0; rts; add r0,r0; .data; table: .long 1, 2";
    for name in ["j2", "j2el"] {
        let variant = name.parse().unwrap();
        let mut linker = Linker::new(&variant);
        linker
            .add("callee.o", &object_for(&variant, &format!(".data; .balign 4; .text; {callee}")))
            .unwrap();
        linker.add("caller.o", &object_for(&variant, caller)).unwrap();
        let elf = linker.link().unwrap().elf().unwrap();
        assert_eq!(Machine::load(&elf).unwrap().run(), Ok(42));
    }
}

#[test]
fn position_independent_code_gets_a_table() {
    let code = ".long x@GOT, y@GOT, x@GOT, y@GOTOFF, _GLOBAL_OFFSET_TABLE_, x@PLT, y - .";
    let program = link(&[code, ".global x, y; .data; x: .long 7; y: .long 8"]).unwrap();
    assert_eq!(words(&program), [0, 4, 0, 12, 12, 16, 16, 0x1024, 0x1028, 7, 8]);
}

#[test]
fn thread_local_variables_follow_a_gap_that_keeps_their_alignment() {
    let program = link(&[
        ".long second@TPOFF, second@DTPOFF, __tdata_start, __tdata_end, __thread_pointer
         .section .tdata.first,\"awT\"; .long 7",
        ".section .tbss,\"awT\",@nobits; .balign 16; .global second; second: .skip 4",
    ]);
    let expected = [32, 16, 0x1020, 0x1034, 0x1010, 0, 0, 0, 7, 0, 0, 0, 0];
    assert_eq!(words(&program.unwrap()), expected);
}

#[test]
fn the_strongest_definition_counts_whatever_the_order() {
    let [weak, other_weak] = [1, 2].map(|n| format!(".weak x; .data; x: .long {n}"));
    let (global, common) = (".global x; .data; x: .long 3", ".comm x,4,4");
    let value = |sources: &[&str]| {
        let program = link(sources).unwrap();
        let machine = Machine::load(&program.elf().unwrap()).unwrap();
        machine.memory().read_word(program.symbol("x").unwrap() as u32).unwrap()
    };
    assert_eq!(value(&[&weak, &other_weak]), 1);
    assert_eq!([value(&[&weak, global]), value(&[global, &weak])], [3, 3]);
    assert_eq!([value(&[common, global]), value(&[global, common])], [3, 3]);
    assert_eq!([value(&[common, &weak]), value(&[&weak, common])], [0, 0]);
    assert_eq!(words(&link(&[".weak x; .long x+1"]).unwrap()), [1]);
}

#[test]
fn common_symbols_merge_to_the_largest() {
    let program = link(&[".long x, _end; .comm x,4,4", ".comm x,100,2", ".comm x,8,64"]).unwrap();
    assert_eq!(words(&program), [0x1040, 0x1040 + 100]);
}

#[test]
fn an_archive_gives_only_what_is_needed() {
    let members = [
        ".global second; second: .long 2",
        ".global unused; unused: .long missing",
        ".global first; first: .long second",
        ".global optional; optional: .long 9",
    ];
    let add = |linker: &mut Linker<'_>| linker.add("lib.a", &archive(&members)).unwrap();
    let program = link_with(&[".weak optional; .long first, optional"], add).unwrap();
    assert_eq!(words(&program), [0x1008, 0, 0x100c, 2]);
    assert_eq!(
        message(link_with(&[".long unused"], add)),
        "undefined symbol `missing` (from unused+0x0 in lib.a(m1.o))"
    );
}

#[test]
fn a_library_yields_to_the_program_and_brings_only_what_is_used() {
    let member = ".global a, b, c; .section .text.a,\"ax\"; a: .long b
                  .section .text.b,\"ax\"; b: .long 1; .section .text.c,\"ax\"; c: .long missing";
    let variant = Variant::default();
    let mut linker = Linker::new(&variant);
    linker.add("main.o", &object(".global b; .long a; b: .long 2")).unwrap();
    let library =
        |symbol: &str| Ok((symbol == "a").then(|| Member::new("member.o", object(member))));
    assert_eq!(words(&linker.link_with::<LinkError>(library).unwrap()), [0x1008, 2, 0x1004]);
}

#[test]
fn unused_sections_can_be_left_out() {
    let source = ".global start; start: .long used; .section .text.a,\"ax\"; .long missing
                  .section .text.b,\"ax\"; used: .long 5; .section .init_array,\"aw\"; .long made
                  .section .text.c,\"ax\"; made: .long 6";
    let program = link_with(&[source], |linker| linker.remove_unused_sections()).unwrap();
    assert_eq!(words(&program), [0x1004, 5, 6, 0x1008]);
}

#[test]
fn a_group_is_linked_once() {
    let copy = |n| {
        format!(".long f; .section .text.f,\"axG\",@progbits,f,comdat; .global f; f: .long {n}")
    };
    assert_eq!(words(&link(&[&copy(1), &copy(2)]).unwrap()), [0x1004, 1, 0x1004]);
}

#[test]
fn constructors_are_ordered_by_priority() {
    let entry = |section, n| format!(".section {section},\"aw\"; .long {n}");
    let sources = [
        ".long __init_array_start, __init_array_end, ___ctors, ___ctors_end".into(),
        entry(".init_array", 3),
        entry(".init_array.1000", 2),
        entry(".init_array.200", 1),
        entry(".ctors.65434", 6),
        entry(".ctors", 4),
        entry(".ctors.65000", 5),
    ];
    let program = link(&sources.each_ref().map(String::as_str)).unwrap();
    assert_eq!(words(&program), [0x1010, 0x101c, 0x101c, 0x1028, 1, 2, 3, 4, 5, 6]);
}

#[test]
fn a_rom_has_its_vectors_first_and_its_variables_elsewhere() {
    let source = ".global start, x; start: .long __data_load, __data_start, _edata, _end, x
                  .data; x: .long 7; .bss; .space 8; .section .vectors,\"a\"; .long start, _stack";
    let as_rom = |data_address| {
        link_with(&[source], |linker| {
            linker.set_address(0);
            linker.set_data_address(data_address);
            linker.set_first_section(".vectors");
            linker.define("_stack", 0x9000);
        })
    };
    let program = as_rom(0x8000).unwrap();
    assert_eq!(words(&program), [8, 0x9000, 0x1c, 0x8000, 0x8004, 0x800c, 0x8000, 7]);
    assert_eq!((program.address(), program.entry()), (0, 8));
    let map = program.map().to_string();
    assert!(map.contains("00008000        4 .data (loaded at 0000001c)\n"), "{map}");
    assert!(map.contains("00008000        0 x (a.o)\n"), "{map}");
    assert_eq!(Machine::load(&program.elf().unwrap()).unwrap().memory().read_word(0x8000), Ok(7));
    assert!(message(as_rom(0x10)).contains("the variables overlap the image"));
}

#[test]
fn failures_name_their_cause_and_place() {
    assert_eq!(
        message(link(&[".global f; f: .long 0, x, y, x"])),
        "undefined symbol `x` (from f+0x4 in a.o)\nundefined symbol `y` (from f+0x8 in a.o)"
    );
    assert_eq!(message(link_with(&[""], |linker| linker.set_entry("go"))), "undefined symbol `go`");
    let definition = ".global f; f: nop";
    assert_eq!(message(link(&[definition, definition])), "`f` is defined twice, in a.o and in b.o");

    assert!(link(&["bra f; .space 4096", definition]).is_ok());
    assert_eq!(
        message(link(&["bra f; .space 4098", definition])),
        "cannot refer to `f` (from .text+0x0 in a.o): 4096 is out of range: \
         it must be a multiple of 2 from -4096 to 4094"
    );
    assert!(message(link(&[".byte f, 0", definition])).contains("4098 is out of range"));
    let thread_local = ".section .tdata,\"awT\"; .global f; f: .long 1";
    for sources in [[".long f@TPOFF", definition], [".long f", thread_local]] {
        assert!(message(link(&sources)).ends_with("disagree on whether it is thread-local"));
    }
    let at_the_top = link_with(&[".space 32"], |linker| linker.set_address(0xffff_fff0));
    assert!(message(at_the_top).contains("does not fit the address space"));

    let variant = Variant::default();
    let mut linker = Linker::new(&variant);
    let mut refusal = |bytes: &[u8]| linker.add("x.o", bytes).unwrap_err().to_string();
    let little = object_for(&"j2el".parse().unwrap(), "nop");
    assert_eq!(refusal(&little), "x.o is little-endian, but the target is big-endian");
    assert_eq!(refusal(b"text"), "x.o: not an ELF object or an archive");
    let linked = link(&["nop"]).unwrap().elf().unwrap();
    assert_eq!(refusal(&linked), "x.o: already linked; expected an object");
}

#[test]
fn a_damaged_object_is_linked_or_refused_without_a_panic() {
    let whole = object(".global f; f: bra f; nop; .long x, y@GOT; .comm x,4,4; .data; y: .long f");
    let variant = Variant::default();
    let mut refused = 0;
    for (position, byte) in
        (0..whole.len()).flat_map(|at| [0, 1, 2, 8, 0xff].map(|byte| (at, byte)))
    {
        let mut damaged = whole.clone();
        damaged[position] = byte;
        let mut linker = Linker::new(&variant);
        let outcome = linker.add("x.o", &damaged).and_then(|()| linker.link()?.elf());
        refused += usize::from(outcome.is_err());
    }
    assert!(refused > 100, "only {refused} were refused");
}
