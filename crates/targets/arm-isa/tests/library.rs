//! The instruction set as a code generator uses it: through a streamer.

use tombolo_arm_isa::operand::{self, Condition::Always};
use tombolo_arm_isa::{Variant, modifier, opcode, reg};
use tombolo_elf::Code;
use tombolo_mc::asm::Assembler;
use tombolo_mc::{Expr, Inst, Object, ObjectStreamer, Section, Streamer, TextStreamer};

fn function(out: &mut dyn Streamer) {
    let (callee, datum) = (out.symbol("callee"), Expr::from(out.symbol("datum")).plus(4));
    let saved = operand::list([reg::R4, reg::LR]);
    Variant::default().set_abi_attributes(out);
    for inst in [
        Inst::new(opcode::FNSTART),
        Inst::new(opcode::SAVE).with(saved),
        Inst::new(opcode::PUSH).with(Always).with(saved),
        Inst::new(opcode::MOVW)
            .with(Always)
            .with(reg::R0)
            .with(datum.with_modifier(modifier::LOWER_16)),
        Inst::new(opcode::MOVT)
            .with(Always)
            .with(reg::R0)
            .with(datum.with_modifier(modifier::UPPER_16)),
        Inst::new(opcode::VMOV_IMM_F64)
            .with(Always)
            .with(reg::d(0))
            .with(operand::float(0.5).unwrap()),
        Inst::new(opcode::BL).with(callee),
        Inst::new(opcode::POP_RETURN).with(Always).with(operand::list([reg::R4, reg::PC])),
        Inst::new(opcode::FNEND),
    ] {
        out.instruction(&inst);
    }
}

fn listing(object: &Object) -> String {
    let file = tombolo_elf::write(object, &Variant::default()).unwrap();
    Code::read(&file, &Variant::COMPLETE).unwrap().image().listing(&Variant::COMPLETE).to_string()
}

#[test]
fn text_and_object_say_the_same() {
    let v7 = Variant::default();
    let (mut text, mut object) = (TextStreamer::new(&v7), ObjectStreamer::new(&v7));
    function(&mut text);
    function(&mut object);
    let (text, object) = (text.finish().unwrap(), object.finish().unwrap());
    assert!(
        text.contains("\t.save\t{r4, lr}\n") && text.contains("movw\tr0, #:lower16:(datum+4)\n"),
        "{text}"
    );
    let assembly = Assembler::new(&v7).assemble(text.as_bytes()).unwrap();
    assert_eq!(listing(assembly.object()), listing(&object));
    assert!(listing(&object).contains("R_ARM_MOVT_ABS\tdatum"));
    for name in [".ARM.exidx", ".ARM.attributes"] {
        assert_eq!(
            assembly.object().section(name).unwrap().data(),
            object.section(name).unwrap().data()
        );
    }
    // Routine 0, `pop {r4, lr}`, and two bytes of padding.
    let table = object.section(".ARM.exidx").unwrap();
    assert_eq!(
        (&table.data()[4..], table.header().link()),
        (&0x80a8_b0b0_u32.to_le_bytes()[..], Some(".text"))
    );
}

#[test]
fn a_snippet_may_use_an_extension_that_the_target_lacks() {
    let v7 = Variant::default();
    let source = b".arch_extension idiv; udiv r0, r1, r2";
    let mut snippet = Assembler::new(&v7).snippet(source, &Section::named(".text")).unwrap();
    let mut out = ObjectStreamer::new(&v7);
    snippet.emit(&mut out);
    assert_eq!(snippet.size(), 4);
    assert!(listing(&out.finish().unwrap()).contains("udiv\tr0, r1, r2"));
}

#[test]
fn other_spellings_mean_the_same() {
    let word = |text| Assembler::new(&Variant::default()).instruction(text, 0).unwrap();
    for (other, usual) in [
        ("addeqs r0, r1, r2", "addseq r0, r1, r2"),
        ("ldrneb r0, [r1]", "ldrbne r0, [r1]"),
        ("ldmeqfd sp!, {r4, pc}", "ldmeq sp!, {r4, pc}"),
        ("vmov.i32 q0, #0xffffff00", "vmvn.i32 q0, #0xff"),
        ("vmov.f32 s0, #2", "vmov.f32 s0, #2.0"),
    ] {
        assert_eq!(word(other), word(usual));
    }
}

#[test]
fn thumb_code_is_not_listed_as_arm_code() {
    let source = b"nop; \"$t\": .inst 0x47704770";
    let assembly =
        Assembler::new(&Variant::default()).assemble(source).map(|it| listing(it.object()));
    assert!(assembly.unwrap().contains("<4 bytes of Thumb code, which is not supported>"));
}

#[test]
fn an_address_for_the_pc_has_no_sign() {
    for text in ["mov\tpc, #2147483665", "movs\tpc, #2147483665", "movs\tr0, #-2147483631"] {
        let assembly = Assembler::new(&Variant::COMPLETE).assemble(text.as_bytes()).unwrap();
        assert!(listing(assembly.object()).contains(text), "{text}");
    }
}
