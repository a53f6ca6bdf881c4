//! The library as an embedder uses it: variants, decoded facts, listings and snippets.

use tombolo_elf::{Code, ReadError, Relocations};
use tombolo_mc::asm::Assembler;
use tombolo_mc::dis::{Image, Region};
use tombolo_mc::{Inst, ObjectStreamer, Section, Streamer};
use tombolo_superh_isa::{Cpu, FpuMode, Variant, VariantError, opcode, reg};
use tombolo_target::{ByteOrder, Flags, Reg, RegSet, TargetDescription};

#[test]
fn flags_change_a_named_target_in_turn() {
    let facts = |target, flags: &[&str]| {
        let variant = Variant::new(target, flags).unwrap();
        (
            variant.cpu(),
            variant.fpu_mode(),
            variant.byte_order(),
            variant.data_layout().symbol_prefix(),
        )
    };
    assert_eq!(facts("j2", &[]), (Cpu::J2, FpuMode::Soft, ByteOrder::Big, "_"));
    assert_eq!(facts("sh4-elf", &[]), (Cpu::Sh4, FpuMode::Single, ByteOrder::Little, "_"));
    assert_eq!(facts("sh4-linux-gnu", &[]), (Cpu::Sh4, FpuMode::Double, ByteOrder::Little, ""));
    assert_eq!(
        facts("sh4-elf", &["-m3", "-mb", "-m4a-single-only"]),
        (Cpu::Sh4a, FpuMode::SingleOnly, ByteOrder::Big, "_")
    );
    assert_eq!(Variant::new("j2", ["-m5"]), Err(VariantError::UnknownFlag("-m5".into())));
    assert_eq!("z80".parse::<Variant>(), Err(VariantError::UnknownTarget("z80".into())));
    for &cpu in Cpu::ALL {
        let variant = Variant::default().with_cpu(cpu);
        assert_eq!(Variant::new("j2", [variant.cpu_flag()]), Ok(variant));
    }
}

#[test]
fn j2_objects_pass_for_sh2() {
    assert_eq!(Variant::default().header_flags(), 2);
    assert_eq!(Cpu::for_elf_flags(2), Cpu::J2);
}

#[test]
fn a_decoded_instruction_tells_its_effects() {
    let j2 = Variant::default();
    let units = |regs: &[Reg]| regs.iter().fold(RegSet::EMPTY, |set, &reg| set | reg::units(reg));
    let cas = j2.decode_word(0x2123).unwrap();
    assert_eq!(cas.display(&j2, 0).to_string(), "cas.l\tr2,r1,@r0");
    assert_eq!(
        (cas.reads(&j2), cas.writes(&j2)),
        (units(&[reg::R0, reg::R1, reg::R2]), units(&[reg::R1, reg::T]))
    );
    assert!(cas.row(&j2).flags().contains(Flags::LOADS | Flags::STORES));

    let call = j2.decode_word(0xbffe).unwrap();
    assert_eq!(
        (call.referred_address(&j2, 0x100), call.writes(&j2)),
        (Some(0x100), units(&[reg::PR]))
    );
    assert!(reg::units(reg::SR).contains(reg::units(reg::T)));
    assert_eq!(reg::units(reg::DR4), units(&[reg::FR4, reg::FR5]));
}

#[test]
fn a_listing_has_symbols_relocations_and_literals() {
    let j2 = Variant::default();
    let source = b".global f\nf: mov.l 1f,r1; bsr g; mov #-1,r4; bt f; 1: .long table+8";
    let file =
        tombolo_elf::write(Assembler::new(&j2).assemble(source).unwrap().object(), &j2).unwrap();
    let expected = "
Disassembly of section .text:

00000000 <f>:
   0:\td1 01       \tmov.l\t8 <f+0x8>,r1\t! 8 <table+0x8>
   2:\tb0 00       \tbsr\t6 <f+0x6>
\t\t\t2: R_SH_IND12W\tg-0x4
   4:\te4 ff       \tmov\t#-1,r4
   6:\t89 fb       \tbt\t0 <f>
   8:\t00 00       \t.word 0x0000
\t\t\t8: R_SH_DIR32\ttable
   a:\t00 08       \tclrt\t
";
    assert_eq!(Code::read(&file, &j2).unwrap().image().listing(&j2).to_string(), expected);
    assert_eq!(Code::read(source, &j2).map(drop), Err(ReadError::NotElf));
}

#[test]
fn a_raw_listing_goes_on_past_unknown_and_cut_words() {
    let image = Image::new([Region::new(0x8c01_0000, &[0xff, 0xff, 0xfe, 0xaf, 0x09])]);
    let expected = "\
8c010000:\tff ff       \t.word 0xffff
8c010002:\tfe af       \tbra\t0x8c010002
8c010004:\t09          \t.byte 0x09
";
    assert_eq!(image.listing(&"j2el".parse::<Variant>().unwrap()).to_string(), expected);
}

#[test]
fn a_snippet_is_measured_and_spliced_any_number_of_times() {
    let (j2, section) = (Variant::default(), Section::named(".text.f"));
    let source =
        b"mov.l 1f,r0; .pushsection .data; .long 1f; .popsection; .balign 4; 1: .long shared";
    let mut snippet = Assembler::new(&j2).snippet(source, &section).unwrap();
    assert_eq!((snippet.size(), snippet.alignment()), (8, 4));

    let mut streamer = ObjectStreamer::new(&j2);
    streamer.switch_section(&section);
    for _ in 0..2 {
        snippet.emit(&mut streamer);
        streamer.instruction(&Inst::new(opcode::CLRT));
    }
    let object = streamer.finish().unwrap();
    let once = [0xd0, 0, 0, 9, 0, 0, 0, 0, 0, 8, 0, 9];
    assert_eq!(object.section(".text.f").unwrap().data(), once.repeat(2));
    assert!(object.section(".data").unwrap().relocations().iter().map(|it| it.addend).eq([4, 16]));
    assert_eq!(object.symbols().len(), 1);
}

#[test]
fn files_and_definitions_come_from_the_caller() {
    let j2 = Variant::default();
    let assembler = Assembler::new(&j2)
        .with_definition("N", 7)
        .with_loader(|name| Ok(format!(".byte N ! {name}").into()));
    let assembly = assembler.assemble(b".include \"a\"\n.incbin \"b\", 1, 4\n.byte 1").unwrap();
    assert_eq!(assembly.object().sections()[0].data(), b"\x07byte\x01");
}

#[test]
fn an_earlier_use_of_a_weak_number_is_left_to_the_linker() {
    let assembly = Assembler::new(&Variant::default()).assemble(b".long top; .weak top; top = 1");
    assert_eq!(assembly.unwrap().object().sections()[0].relocations().len(), 1);
}
