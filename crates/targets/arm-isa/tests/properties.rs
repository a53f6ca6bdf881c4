//! Every row and random words, through the encoder, the decoder, the printer and the parser.

use std::collections::BTreeSet;

use fastrand::Rng;
use tombolo_arm_isa::operand::{self, Condition};
use tombolo_arm_isa::{Variant, opcode, reg};
use tombolo_mc::asm::Assembler;
use tombolo_mc::{Decoder, Encoder, Inst, ObjectStreamer, Operand, Streamer, TextStreamer};
use tombolo_target::{Flags, Opcode, TargetDescription};

const ARM: Variant = Variant::COMPLETE;
const ADDRESS: u64 = 0x4000_0000;

/// The rows that are instructions, and not directives.
fn instructions() -> impl Iterator<Item = Opcode> {
    opcode::all().filter(|&op| opcode::row(op).size() != 0 && op != opcode::INST)
}

fn random_instruction(op: Opcode, random: &mut Rng) -> Inst {
    let row = opcode::row(op);
    let words = std::iter::repeat_with(|| row.bits() | random.u32(..) & row.operand_bits());
    let mut insts = words.take(100_000).filter_map(|word| ARM.decode_operands(op, word));
    insts
        .find(|inst| ARM.encode(inst).is_ok())
        .unwrap_or_else(|| panic!("nothing fits {}", row.name()))
}

fn reread(inst: &Inst) -> u32 {
    let text = inst.display(&ARM, ADDRESS).to_string();
    let parsed = Assembler::new(&ARM).instruction(&text, ADDRESS);
    ARM.encode(&parsed.unwrap_or_else(|error| panic!("{error}"))).unwrap()
}

#[test]
fn every_row_survives_decoding_and_printing() {
    let mut random = Rng::with_seed(1);
    for op in instructions() {
        for _ in 0..12 {
            let inst = random_instruction(op, &mut random);
            let (word, text) =
                (ARM.encode(&inst).unwrap(), inst.display(&ARM, ADDRESS).to_string());
            assert_eq!(ARM.decode_operands(op, word).as_ref(), Some(&inst), "{text}");
            assert_eq!(reread(&inst), word, "{text}");
            let decoded = ARM.decode_word(word).unwrap_or_else(|| panic!("{text} is not decoded"));
            assert!(!decoded.row(&ARM).has(Flags::ALIAS));
            assert_eq!(ARM.encode(&decoded), Ok(word), "{text}");
            assert_eq!(reread(&decoded), word, "{text}");
        }
    }
}

#[test]
fn an_instruction_that_ends_with_a_comma_is_refused() {
    let mut random = Rng::with_seed(1);
    for op in instructions() {
        let text = random_instruction(op, &mut random).display(&ARM, ADDRESS).to_string();
        for (comma, _) in text.match_indices(',') {
            let cut = &text[..=comma];
            assert!(Assembler::new(&ARM).instruction(cut, ADDRESS).is_err(), "{cut}");
        }
    }
}

#[test]
fn every_row_but_an_alias_is_decoded_from_some_word() {
    let mut random = Rng::with_seed(2);
    let hidden = instructions().filter(|&op| !opcode::row(op).has(Flags::ALIAS)).filter(|&op| {
        !(0..50).any(|_| {
            let word = ARM.encode(&random_instruction(op, &mut random)).unwrap();
            ARM.decode_word(word).is_some_and(|inst| inst.opcode() == op)
        })
    });
    assert_eq!(Vec::from_iter(hidden.map(|op| opcode::row(op).name())), [""; 0]);
}

#[test]
fn a_decoded_word_encodes_to_itself_or_breaks_a_rule() {
    let (mut random, mut count) = (Rng::with_seed(3), 0);
    for word in std::iter::repeat_with(|| random.u32(..)).take(30_000) {
        let Some(inst) = ARM.decode_word(word) else { continue };
        match ARM.encode(&inst) {
            Err(tombolo_mc::EncodeError::Rule(_)) => continue,
            encoded => assert_eq!((encoded, reread(&inst)), (Ok(word), word), "{inst:?}"),
        }
        count += 1;
    }
    assert!(count > 15_000, "{count}");
}

#[test]
fn both_streamers_give_the_same_code() {
    let (mut text, mut object) = (TextStreamer::new(&ARM), ObjectStreamer::new(&ARM));
    let mut random = Rng::with_seed(4);
    // A call to `.+8` is left to the linker, and one by a number is not.
    for op in instructions().filter(|&op| !opcode::row(op).has(Flags::CALL)) {
        let inst = random_instruction(op, &mut random);
        text.instruction(&inst);
        object.instruction(&inst);
    }
    let text = text.finish().unwrap();
    // The text names the features that it needs.
    let assembly =
        Assembler::new(&Variant::default()).assemble(text.as_bytes()).map_err(|it| it.to_string());
    let (assembly, object) = (assembly.unwrap(), object.finish().unwrap());
    for name in [".text", ".ARM.attributes"] {
        assert!(
            assembly.object().section(name).unwrap().data() == object.section(name).unwrap().data()
        );
    }
}

#[test]
fn any_number_is_encoded_exactly_or_refused() {
    let mut random = Rng::with_seed(5);
    for op in instructions() {
        let inst = random_instruction(op, &mut random);
        for position in
            (0..inst.operands().len()).filter(|&it| inst.operands()[it].as_imm().is_some())
        {
            let small =
                [-4097, -256, -1, 0, 1, 2, 3, 8, 15, 16, 17, 31, 32, 33, 64, 65, 131, 256, 4096];
            for value in
                small.into_iter().chain([1 << 32, i64::MAX, -(1 << 40), random.i32(..).into()])
            {
                let mut changed = inst.clone();
                changed.operands_mut()[position] = Operand::Imm(value);
                let Ok(word) = ARM.encode(&changed) else { continue };
                let row = opcode::row(op);
                // The decoder leaves a lone push, and the coprocessors of VFP, to other rows.
                let Some(back) = ARM
                    .decode_operands(op, word)
                    .filter(|_| word & !row.operand_bits() == row.bits())
                else {
                    assert!(
                        row.syntax().contains(":stack") || row.syntax().contains(":cp"),
                        "{changed:?} of {}",
                        row.name()
                    );
                    continue;
                };
                let same = back.operands()[position].as_imm().is_some_and(|back| {
                    back == value || back as u32 as i64 == value || back as i32 as i64 == value
                });
                assert!(same, "{value} becomes {back:?} in {}", row.name());
            }
        }
    }
}

#[test]
fn rotated_immediates_are_exactly_those_that_a_field_makes() {
    let made = BTreeSet::from_iter(
        (0..4096u32).map(|field| (field & 0xff).rotate_right(2 * (field >> 8))),
    );
    let near =
        made.iter().flat_map(|&value| (0..32).map(move |bit| value ^ 1 << bit).chain([value]));
    assert!(near.into_iter().all(|value| operand::is_rotated(value) == made.contains(&value)));
}

#[test]
fn conditions_invert_and_swap() {
    let holds = |condition: Condition, a: i32, b: i32| match condition {
        Condition::Eq => a == b,
        Condition::Ne => a != b,
        Condition::Hs => a as u32 >= b as u32,
        Condition::Lo => (a as u32) < b as u32,
        Condition::Mi => a.wrapping_sub(b) < 0,
        Condition::Pl => a.wrapping_sub(b) >= 0,
        Condition::Vs => a.checked_sub(b).is_none(),
        Condition::Vc => a.checked_sub(b).is_some(),
        Condition::Hi => a as u32 > b as u32,
        Condition::Ls => a as u32 <= b as u32,
        Condition::Ge => a >= b,
        Condition::Lt => a < b,
        Condition::Gt => a > b,
        Condition::Le => a <= b,
        Condition::Always => true,
    };
    let values = [i32::MIN, -1, 0, 1, i32::MAX];
    for condition in (0..14).map(|number| Condition::from_value(number).unwrap()) {
        for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
            assert_ne!(holds(condition.inverse().unwrap(), a, b), holds(condition, a, b));
            assert!(condition.swapped().is_none_or(|it| holds(it, b, a) == holds(condition, a, b)));
        }
    }
    assert_eq!(Condition::Always.inverse(), None);
}

#[test]
fn registers_overlap_as_the_architecture_says() {
    let units = reg::units;
    assert_eq!(units(reg::d(7)), units(reg::s(14)) | units(reg::s(15)));
    assert_eq!(units(reg::q(12)), units(reg::d(24)) | units(reg::d(25)));
    assert_eq!(units(reg::pair(2)), units(reg::R4) | units(reg::R5));
    assert!(units(reg::FPSCR).contains(units(reg::FP_NZCV)));
    let numbers =
        [reg::LR, reg::s(1), reg::d(17)].map(|reg| ARM.registers()[reg.index()].dwarf_number());
    assert_eq!(numbers, [Some(14), Some(65), Some(273)]);
    assert!(ARM.callee_saved().contains(units(reg::q(4)) | units(reg::R11)));
    assert!(!ARM.callee_saved().intersects(units(reg::q(8)) | units(reg::q(3)) | units(reg::R12)));
}

#[test]
fn an_instruction_knows_what_it_reads_and_writes() {
    for (text, reads, writes) in [
        ("adcs r0, r1, r2, lsl r3", "r1 r2 r3 nzcv", "r0 nzcv"),
        ("moveq r0, #1", "r0 nzcv", "r0"),
        ("ldrd r2, r3, [r4], -r5", "r4 r5", "r2 r3 r4"),
        ("push {r4, lr}", "r4 lr sp", "sp"),
        ("vpop {d8-d9}", "sp", "sp q4"),
        ("vld2.16 {d1[2], d3[2]}, [r0], r1", "d1 d3 r0 r1", "d1 d3 r0"),
        ("vcmp.f64 d0, d17", "s0 s1 d17", "fp_nzcv"),
        ("vzip.8 q0, q1", "q0 q1", "q0 q1"),
    ] {
        let units = |names: &str| {
            let named =
                |name| ARM.registers().iter().find(|row| row.name() == name).unwrap().units();
            names.split(' ').map(named).reduce(|all, units| all | units).unwrap()
        };
        let inst = Assembler::new(&ARM).instruction(text, 0).unwrap();
        assert_eq!((inst.reads(&ARM), inst.writes(&ARM)), (units(reads), units(writes)), "{text}");
    }
}
