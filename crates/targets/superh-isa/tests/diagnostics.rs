//! What the assembler refuses, and how it says so.

use tombolo_mc::asm::{AssembleError, Assembler, Severity};
use tombolo_superh_isa::Variant;

fn failure(source: &str) -> AssembleError {
    let variant = Variant::default();
    let assembler = Assembler::new(&variant).with_file_name("a.s").with_loader(|name| match name {
        "bad.inc" => Ok(b"nop\nfrob\n".into()),
        "self.inc" => Ok(b".include \"self.inc\"".into()),
        _ => Err("no such file".into()),
    });
    assembler.assemble(source.as_bytes()).map(drop).expect_err(source)
}

/// Each diagnostic as `file:line:column: message`.
fn headings(source: &str) -> Vec<String> {
    (failure(source).diagnostics().iter())
        .map(|it| format!("{}:{}:{}: {}", it.file(), it.line(), it.column(), it.message()))
        .collect()
}

/// A source with one error, the error's column, and a part of its message.
#[rustfmt::skip]
const ERRORS: &[(&str, usize, &str)] = &[
    ("frob r1", 1, "unknown instruction `frob`"),
    (".frob", 1, "unknown directive `.frob`"),
    ("fadd fr0,fr1", 1, "J2 does not have `fadd FRm,FRn`: it needs SH-2E, SH-3E, SH-4 or SH-4A"),
    ("and #1,r2", 5, "write `and Rm,Rn` or `and #imm,r0`"),
    ("mov r1,r2,r3,r4,r5,r6,r7,r8,r9,r1,r2", 5, "has no such operands"),
    ("mov.l @foo,r1", 8, "expected a register, found `foo`"),
    ("mov r1 r2", 8, "expected `,` or the end of the statement"),
    ("add #256,r1", 5, "256 is out of range: it must be from -128 to 127"),
    ("mov #-129,r1", 5, "from -128 to 127"),
    ("mov.l @(6,r1),r2", 7, "a multiple of 4 from 0 to 60"),
    ("mov.b @(-1,gbr),r0", 7, "from 0 to 255"),
    ("mov #far,r1; far = 1000", 1, "1000 is out of range"),
    ("mov #outside,r1", 1, "depends on where `outside` is linked"),
    ("rts; bra .; nop", 6, "`bra` cannot be in the delay slot of `rts`: a slot takes `nop`"),
    ("bt/s 1f; 1: trapa #1", 13, "delay slot of `bt.s`"),
    ("rts; mov.l 1f,r0; 1: .long 0", 6, "put it before the branch"),
    ("mov.l 1f,r0; nop; nop; 1: nop", 1, "misaligned: it is at offset 0x6, and must be at a multiple of 4"),
    ("1: nop; mov.w 1b,r0", 9, "it is -2 bytes from this instruction, and must be from 4 to 514"),
    ("bra 1f; nop; .space 4096; 1:", 1, "it is 4100 bytes from this instruction, and must be from -4092 to 4098"),
    ("bt outside", 1, "no relocation fits here"),
    (".long outside@GOT+4", 7, "no relocation fits here"),
    (".quad outside", 7, "no relocation fits here"),
    (".long a*b", 7, "only the linker knows"),
    (".long a@FOO", 9, "expected a suffix"),
    ("bra 1f; nop", 1, "`1f` is never defined"),
    ("bra 1b", 5, "no label `1:` comes before this"),
    (".long .Lmissing", 7, "`.Lmissing` is never defined"),
    ("a: a: nop", 4, "`a` is already defined"),
    ("a: a = 1", 4, "`a` is already defined"),
    ("a = 1; .equiv a, 2", 15, "`a` is already defined"),
    ("a = a + 1", 1, "in terms of itself"),
    (".global a; a = b + 1", 12, "not known before linking"),
    (".size a, b", 10, "must be a number"),
    (".long 1/0", 8, "division by zero"),
    (".long 1/zero; zero = 0", 7, "division by zero"),
    (".long 0x10000000000000000", 7, "at most 64 bits"),
    (".long 09", 7, "not an integer"),
    (".byte 256", 7, "from -128 to 255"),
    (".byte 1; .long 2", 10, "misaligned data"),
    (".byte 1; nop", 10, "misaligned instruction"),
    (".ascii \"open", 8, "never closed"),
    ("nop /* open", 5, "never closed"),
    (".balign 3", 9, "a power of two"),
    (".byte 1; .balignw 4, 9", 10, "a multiple of the pattern's 2"),
    ("nop; .org 1", 11, "cannot move back"),
    (".space -1", 8, "cannot be negative"),
    (".space 1<<40", 8, "would exceed"),
    (".fill 1<<40, 8, 1", 7, "would exceed"),
    ("a: .space b-a+1; b:", 11, "still changes after 200 rounds"),
    (".bss; .byte 1", 13, "only zeros"),
    (".section a, \"z\"", 13, "unknown section flag `z`"),
    (".popsection", 1, "no `.pushsection`"),
    (".little", 1, "the target is big-endian"),
    (".if later; .endif; later = 1", 5, "known here"),
    (".if 1", 1, "no `.endif`"),
    (".else", 1, "no `.if`"),
    (".if 1; .else; .else; .endif", 15, "already has its `.else`"),
    (".macro m", 1, "no `.endm`"),
    (".rept 2", 1, "no `.endr`"),
    (".macro m a:req; .endm; m", 24, "needs a value for `a`"),
    (".macro m a; .endm; m 1, 2", 25, "too many arguments"),
    (".rept 1<<40; nop; .endr", 1, "the limit of 64 MiB"),
    (".rept 1000; frob; .endr", 13, "unknown instruction"),
    (".include \"missing\"", 10, "cannot read `missing`: no such file"),
    (".incbin \"bad.inc\", 10", 20, "from 0 to 9"),
    (".error \"mine\"", 1, "mine"),
    (".loc 1 2", 6, "no `.file`"),
    (".cfi_offset 1, 4", 1, "no `.cfi_startproc`"),
    (".cfi_startproc", 1, "no `.cfi_endproc`"),
    ("\u{0}n\u{0}o\u{0}p", 1, "UTF-16"),
];

#[test]
fn each_fault_is_one_error_at_its_place() {
    let is_right = |&(source, column, part): &(&str, usize, &str)| matches!(&headings(source)[..], [only] if only.starts_with(&format!("a.s:1:{column}: ")) && only.contains(part));
    let wrong: Vec<_> = ERRORS
        .iter()
        .filter(|case| !is_right(case))
        .map(|case| (case.0, headings(case.0)))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn an_error_shows_its_line_with_a_caret() {
    let expected = "\
a.s:2:9: error: 300 is out of range: it must be from -128 to 127
  |
2 |     add #300,r1
  |         ^";
    assert_eq!(failure("nop\r\n    add #300,r1\r\n").to_string(), expected);
}

#[test]
fn one_run_reports_every_step_in_source_order_and_nothing_else() {
    let error = failure("bra 9f\nfrob\nmov.l 1f,r0\n.word 2+\nbt nowhere\nnop\n1: .long 0");
    assert_eq!(Vec::from_iter(error.diagnostics().iter().map(|it| it.line())), [1, 2, 4, 5]);
}

#[test]
fn an_error_in_a_macro_or_an_include_leads_back_to_its_use() {
    assert_eq!(
        headings(".macro put n\nnop\nmov #\\n,r0\n.endm\nput 1\nput 999\n.include \"bad.inc\""),
        [
            "a.s:3:5: 999 is out of range: it must be from -128 to 127",
            "a.s:6:1: reached from here",
            "bad.inc:2:1: unknown instruction `frob`",
            "a.s:7:1: reached from here",
        ]
    );
}

#[test]
fn line_markers_name_the_file_before_preprocessing() {
    assert_eq!(
        headings("# 40 \"real.S\" 2\nnop\nfrob"),
        ["real.S:41:1: unknown instruction `frob`"]
    );
}

#[test]
fn endless_sources_meet_a_stated_limit() {
    let deep = format!(".long {}1", "(".repeat(100_000));
    for (source, limit) in [
        (".macro m\nm\nm\n.endm\nm", "the limit of 1000 levels"),
        (".include \"self.inc\"", "the limit of 1000 levels"),
        (".rept 1<<10\n.rept 1<<30\nnop\n.endr\n.endr", "the limit of 64 MiB"),
        (&deep, "at most 100 deep"),
    ] {
        let headings = headings(source);
        assert!(headings[0].contains(limit) && headings.len() <= 5, "{headings:?}");
    }
}

#[test]
fn a_long_chain_of_forward_definitions_needs_no_stack() {
    let chain: String =
        (0..20_000).map(|index| format!(".Ls{index} = .Ls{} + 1\n", index + 1)).collect();
    let assembly = Assembler::new(&Variant::default())
        .assemble(format!(".long .Ls0\n{chain}.Ls20000 = 0").as_bytes());
    assert_eq!(assembly.unwrap().object().sections()[0].data(), 20_000u32.to_be_bytes());
}

#[test]
fn only_sh4_refuses_to_load_sr_in_a_slot() {
    let accepts = |target: &str| {
        Assembler::new(&target.parse::<Variant>().unwrap()).assemble(b"rts; ldc r0,sr").is_ok()
    };
    assert!(accepts("sh2eb-elf") && !accepts("sh4-elf"));
}

#[test]
fn a_lengthened_branch_is_a_warning() {
    let assembly =
        Assembler::new(&Variant::default()).assemble(b"nop\nbt 1f\n.space 300\n1:").unwrap();
    let warnings = assembly.warnings().iter().map(|it| (it.severity(), it.line()));
    assert!(warnings.eq([(Severity::Warning, 2)]));
}

#[test]
fn a_long_list_of_repeats_is_one_level_and_keeps_its_lines() {
    let source = format!(".irp n, {}999\nnop\nmov #\\n,r0\n.endr", "1,".repeat(2000));
    assert!(headings(&source)[0].starts_with("a.s:3:5: 999 is out of range"));
}

#[test]
fn a_macro_that_uses_itself_reports_its_fault_once() {
    let error = failure(".macro m n\nfrob\n.if \\n\nm \\n-1\n.endif\n.endm\nm 20");
    assert_eq!(error.diagnostics().iter().filter(|it| it.severity() == Severity::Error).count(), 1);
}
