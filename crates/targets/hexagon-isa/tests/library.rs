//! Assembly, listings, diagnostics and forms. The words are those of llvm-mc 19.

use tombolo_elf::Code;
use tombolo_hexagon_isa::opcode::*;
use tombolo_hexagon_isa::reg::*;
use tombolo_hexagon_isa::{Packet, Rule, Variant, form};
use tombolo_mc::asm::Assembler;
use tombolo_mc::{Bundle, Encoder, Inst, ObjectStreamer, Streamer, TextStreamer, display_bundle};

fn words(source: &str) -> Vec<u32> {
    let v67 = Variant::default();
    let assembly = Assembler::new(&v67).assemble(source.as_bytes());
    let assembly = assembly.unwrap_or_else(|error| panic!("{error}"));
    let code = assembly.object().sections()[0].data();
    code.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// The text of each word and relocation in the listing of `source`, with single spaces.
fn listing(source: &str) -> Vec<String> {
    let v67 = Variant::default();
    let assembly = Assembler::new(&v67).assemble(source.as_bytes());
    let file = tombolo_elf::write(assembly.expect("it assembles").object(), &v67).expect("it fits");
    let text = Code::read(&file, &v67).expect("it is ELF").image().listing(&v67).to_string();
    let lines = text.lines().filter(|line| line.starts_with([' ', '\t']));
    let skipped = |line: &str| if line.contains("R_HEX") { 1 } else { 6 };
    lines
        .map(|line| Vec::from_iter(line.split_whitespace().skip(skipped(line))).join(" "))
        .collect()
}

/// The line, the column and the message of each error.
fn errors(source: &str) -> Vec<(usize, usize, String)> {
    let v67 = Variant::default();
    let Err(error) = Assembler::new(&v67).assemble(source.as_bytes()) else { return Vec::new() };
    error.diagnostics().iter().map(|it| (it.line(), it.column(), it.message().into())).collect()
}

#[test]
fn packets_have_the_words_of_llvm() {
    let cases: [(&str, &[u32]); 14] = [
        ("{ r0 = ##-5; r10 = memw(##-8) }", &[0x0fff7fff, 0x78004760, 0x0fff7fff, 0x4980c70a]),
        ("{ memw(r0) = r1; r2 = memw(r3) }:mem_noshuf", &[0xa1804100, 0x9183c002]),
        ("{ r0 = #1 }:endloop1", &[0x78004020, 0x7f008000, 0x7f00c000]),
        ("{ r0 = #100000; r1 = #2 } :endloop0", &[0x0000861a, 0x2a002821]),
        ("if (p0) r0 = memw(#10)", &[0x00004000, 0x9f85e080]),
        ("r1:0 = combine(#1,#1000)", &[0x0000400f, 0x7c94c020]),
        ("r0 = #0xffffffff", &[0x78dfffe0]),
        ("P0 = CMPB.EQ(R0, #-1)", &[0xdd00dfe0]),
        ("{ jumpr lr; r2 = r3 }", &[0x50323fc0]),
        ("{ r0 = #1; allocframe(sp,#8):raw }", &[0x68103c10]),
        ("{ memw(r0+#0) = r27.new; r27 = #0 }", &[0x7800401b, 0xa1a0d200]),
        ("{ if p0.new jump .+32; p0 = cmp.eq(r0,#-1) }", &[0x1180c010]),
        ("r0.h = #HI(0x12345678); r0.l = #lo(0x12345678)", &[0x7220d234, 0x7160d678]),
        ("r1: r0 = asl(r0,#size)\nsize = 2", &[0x8c00c240]),
    ];
    for (source, expected) in cases {
        assert_eq!(words(source), expected, "{source}");
    }
}

#[test]
fn a_file_may_be_saved_in_any_way() {
    let clean = "f:\n{\n r0 = #1 // one\n# a note\n jumpr r31 /* back */\n} { nop }:endloop0\n";
    let saved = format!("\u{feff}{}", clean.trim_end().replace('\n', "\r\n"));
    assert_eq!(words(clean), [0x48103fc0, 0x7f008000, 0x7f00c000]);
    assert_eq!(words(&saved), words(clean));
}

#[test]
fn frame_instructions_are_raw_only_with_other_registers() {
    let cases = [
        ("allocframe(r29,#16):raw", "allocframe(#0x10)"),
        ("allocframe(r5,#16):raw", "allocframe(r5,#0x10):raw"),
        ("r31:30 = deallocframe(r30):raw", "deallocframe"),
        ("r1:0 = deallocframe(r30):raw", "r1:0 = deallocframe(r30):raw"),
        ("if (!p1) lr:fp = dealloc_return(fp):raw", "if (!p1) dealloc_return"),
        ("r31:30 = dealloc_return(r2):raw", "r31:30 = dealloc_return(r2):raw"),
    ];
    for (source, text) in cases {
        assert_eq!(listing(source), [format!("{{ {text} }}")]);
    }
}

#[test]
fn a_listing_goes_on_after_what_is_no_packet() {
    let source =
        ".word 0x78004020, 0x7800c040, 0x1c40c000, 0x4000, 0x7f00c000\n{ r0 = #-1; r1 = r2 }";
    let expected = [
        ".word 0x78004020 // a packet cannot write a register twice, except under different conditions",
        ".word 0x7800c040",
        ".word 0x1c40c000 // HVX is not supported",
        ".word 0x00004000 // nothing takes the constant extender",
        ".word 0x7f00c000",
        "{ r1 = r2; r0 = #-0x1 }",
    ];
    assert_eq!(listing(source), expected);
}

#[test]
fn a_branch_gets_an_extender_only_if_it_needs_one() {
    let size = |gap: u32| {
        let source = format!("{{ p0 = cmp.eq(r0,#0); if (p0.new) jump:nt 1f }}\n.space {gap}\n1:");
        4 * words(&source).len() as u32 - gap
    };
    assert_eq!([size(1016), size(1020)], [4, 8]);
    let full = "{ r9 = ##1; r1 = #2; p0 = cmp.eq(r0,#0); if (p0.new) jump 1f }; .space 2000; 1:";
    assert_eq!(listing(full)[2], "if (p0.new) jump:nt 0x7e0");
    let expected = [
        "{ call 0x0 }",
        "R_HEX_B22_PCREL f",
        "{ r9 = #0x0",
        "immext(#0x0)",
        "R_HEX_B32_PCREL_X f+0x4",
        "if (p0) jump:nt 0x4 }",
        "R_HEX_B15_PCREL_X f+0x8",
        "{ immext(#0x0)",
        "R_HEX_32_6_X x+0x4",
        "r0 = memw(r1+##0x0) }",
        "R_HEX_11_X x+0x4",
    ];
    assert_eq!(listing("call f; { r9 = #0; if (p0) jump f }; r0 = memw(r1+#x+4)"), expected);
}

#[test]
fn each_broken_rule_is_named() {
    let cases = [
        ("r8 = #0; r9 = #0; r10 = #0; r11 = #0; r12 = #0 }", Rule::FourSlots),
        ("r8 = ##0; r9 = ##0; r10 = #0 }", Rule::FourWords),
        ("dcfetch(r0); dcfetch(r1) }", Rule::Slot0),
        ("r0 = lc0; r1 = lc1 }", Rule::Slot3),
        ("r0 = memw(r9); r1 = memw(r9); r2 = memw(r9) }", Rule::MemorySlots),
        ("r0 = clb(r9); r1 = clb(r9); r2 = clb(r9) }", Rule::UpperSlots),
        ("memw(r0) += #1; r1 = memw(r2) }:mem_noshuf", Rule::SlotOrder),
        ("dcinva(r0); r1 = memw(r2) }", Rule::AluInSlot1),
        ("trap0(#1); nop }", Rule::Solo),
        ("barrier; r0 = sfadd(r1,r2) }", Rule::OnlyArithmetic),
        ("r0 = #1; memw(r1) = r0.new; memw(r2) = r3 }", Rule::NoOtherStore),
        ("if (p0) jump .; if (p1) jump .; jump . }", Rule::TwoBranches),
        ("jump .; if (p0) jump . }", Rule::FirstBranch),
        ("if (p0) jump .; jumpr r31 }", Rule::SecondBranch),
        ("jump . }:endloop0", Rule::BranchAtLoopEnd),
        ("loop1(.,#2) }:endloop1", Rule::LoopRegister),
        ("r1:0 = #0; r1 = #1 }", Rule::WrittenTwice),
        ("r0 = memw(r0++#4) }", Rule::WrittenTwice),
        ("pc = r0 }", Rule::ReadOnly),
        ("usr = r0; r1 = add(r2,r3):sat }", Rule::Status),
        ("r0,p0 = sfrecipa(r1,r2); p0 = r3 }", Rule::LatePredicate),
        ("if (p1.new) r0 = #1; p0 = r3 }", Rule::NewPredicate),
        ("r1:0 = #0; memw(r2) = r0.new }", Rule::NewValue),
        ("if (p0) r0 = #0; memw(r2) = r0.new }", Rule::NewValueCondition),
        ("r0 = sfadd(r1,r2); if (cmp.eq(r0.new,#0)) jump . }", Rule::NewValueFloat),
    ];
    for (packet, rule) in cases {
        let messages = Vec::from_iter(errors(&format!("{{ {packet}")).into_iter().map(|it| it.2));
        assert_eq!(messages, [rule.to_string()], "{packet}");
    }
}

#[test]
fn an_error_points_at_its_cause_and_reading_goes_on() {
    let cases = [
        ("v1:0.w = vadd(v3:2.w,v5:4.w)", 1, "HVX is not supported"),
        ("{ r0 = #1; vmem(r0+#0) = v0 }", 12, "HVX is not supported"),
        ("{ r0 = #1; r0 = #2 }", 12, "write a register twice"),
        ("r0 = asl(r1,#32)", 13, "32 is out of range: it must be from 0 to 31"),
        ("r0 = #0x100000000", 6, "out of range"),
        ("r0 = asl(r1,##2)", 13, "cannot have a constant extender"),
        ("r0 = add(r1,4)", 13, "a number needs `#`"),
        ("r0 = addd(r1,r2)", 6, "`addd` is no instruction or register"),
        ("r0 = add(r1:0,r2)", 1, "`add` has no form with these operands"),
        ("r0 = add(#1,asl(r1,#2))", 1, "the result must be the register that is read"),
        ("r1:0 = #later", 8, "must be a number that is known here"),
        ("r1:0 = CONST64(#1)", 8, "compile with -G0"),
        ("r0 = memw(gp+#x)", 1, "no relocation fits"),
        ("{ nop; x: nop }:endloop0", 8, "cannot hold a label"),
        ("{ nop }:endloop2", 9, "expected endloop0"),
        ("}", 1, "no packet is open"),
    ];
    for (source, column, message) in cases {
        let found = errors(&format!("{source}\nnop\n{{ nop"));
        assert!(found.len() == 2 && found[0].2.contains(message), "{source}: {found:?}");
        assert_eq!((found[0].0, found[0].1), (1, column), "{source}");
        assert_eq!(found[1], (3, 1, "this packet is never closed".into()));
    }
}

#[test]
fn a_comparison_and_a_jump_become_one_word() {
    let v67 = Variant::default();
    let text = |inst: Option<Inst>| inst.map(|inst| inst.display(&v67, 0).to_string());
    let jump = Inst::new(JUMP_IF_NOT_NEW_LIKELY).with(P1).with(64);
    let greater = Inst::new(CMP_GT).with(P1).with(R2).with(R16);
    let compound = "p1 = cmp.gt(r2,r16); if (!p1.new) jump:t 0x40";
    assert_eq!(text(form::compound(&greater, &jump)).as_deref(), Some(compound));
    let on_new_value = text(form::new_value_jump(&greater, &jump, R16));
    assert_eq!(on_new_value.as_deref(), Some("if (!cmp.gt(r2,r16.new)) jump:t 0x40"));

    let other_predicate = Inst::new(CMP_GT).with(P0).with(R2).with(R16);
    let too_large = Inst::new(CMP_EQ_IMM).with(P1).with(R2).with(32);
    for compare in [other_predicate, too_large] {
        assert_eq!(form::compound(&compare, &jump), None);
        assert_eq!(form::new_value_jump(&compare, &jump, R2), None);
    }
}

#[test]
fn a_packet_gives_the_same_bytes_as_text_and_as_an_object() {
    let v67 = Variant::default();
    let emit = |out: &mut dyn Streamer| {
        let top = out.label();
        out.place(top);
        let (constant, store) = (
            Inst::new(MOV_IMM).with(R1).with(1 << 20),
            Inst::new(STORE_W_INC).with(R0).with(4).with(R1),
        );
        let mut packet = Packet::new();
        packet.try_push(form::fit(&constant).expect("it can be extended")).expect("it is alone");
        packet.try_push(store).expect("it reads the old value");
        assert_eq!(packet.try_push(Inst::new(NEG).with(R0).with(R2)), Err(Rule::WrittenTwice));
        packet.try_push(Inst::new(JUMP_IF).with(P0).with(top)).expect("a word is free");
        assert_eq!(packet.try_push(Inst::new(NOP)), Err(Rule::FourWords));
        packet.emit(out).expect("it is legal");
        out.instruction(&Inst::new(MOV_64).with(R1_0).with(R3_2));
    };
    let (mut text, mut object) = (TextStreamer::new(&v67), ObjectStreamer::new(&v67));
    emit(&mut text);
    emit(&mut object);
    let assembled = words(&text.finish().expect("it is valid"));
    let assembled = Vec::from_iter(assembled.iter().flat_map(|word| word.to_le_bytes()));
    assert_eq!(object.finish().expect("it is valid").sections()[0].data(), assembled);
    assert_eq!(assembled.len(), 20);
}

#[test]
fn the_encoder_takes_only_what_is_arranged() {
    let v67 = Variant::default();
    let store = Inst::new(STORE_W).with(R8).with(0).with(R9);
    let shift = Inst::new(ASL_IMM).with(R0).with(R0).with(1);
    let half = Inst::new(HALF_MOV).with(R1).with(R2);
    let bundles =
        [vec![store, shift.clone()], vec![shift.clone(), half], vec![shift, Inst::new(ENDLOOP0)]];
    for bundle in bundles {
        let text = display_bundle(&v67, &bundle, 0).to_string();
        assert!(v67.encode_bundle(&bundle, &mut Bundle::default()).is_err(), "{text}");
        let arranged = Packet::from_iter(bundle).arrange().expect("it is legal");
        assert_eq!(v67.encode_bundle(&arranged, &mut Bundle::default()), Ok(()), "{text}");
    }
}

#[test]
fn rows_know_their_registers() {
    let v67 = Variant::default();
    let frame = units(SP) | units(R31_30);
    assert_eq!(Inst::new(DEALLOC_RETURN).writes(&v67), frame);
    assert_eq!(Inst::new(ALLOCFRAME).with(8).writes(&v67), units(SP) | units(FP));
    assert!(Inst::new(ALLOCFRAME).with(8).reads(&v67).contains(frame));
    let compound = Inst::new(CMP_EQ_P0_JUMP_IF_NEW).with(R0).with(R1).with(8);
    assert_eq!((compound.reads(&v67), compound.writes(&v67)), (units(R1_0), units(P0)));
    let conditional = Inst::new(MOV_IF).with(P2).with(R0).with(R1);
    assert_eq!(conditional.reads(&v67), units(R1_0) | units(P2));
    assert_eq!((halves(R17_16), pair_of(R17), halves(P0)), (Some([R16, R17]), Some(R17_16), None));
}
