//! What holds for every row, on seeded random operands and words.

use fastrand::Rng;
use tombolo_aarch64_isa::{Family, Shape, Variant, class, opcode, reg};
use tombolo_mc::asm::Assembler;
use tombolo_mc::{Decoder, Encoder, Inst, Operand};
use tombolo_target::{Flags, Opcode, RegSet, Role, TargetDescription};

const TARGET: Variant = Variant::COMPLETE;

fn instructions() -> impl Iterator<Item = Opcode> {
    opcode::all().filter(|&op| !opcode::row(op).syntax().starts_with('.'))
}

/// An instruction of `op` with random operands, and its word.
fn sample(op: Opcode, random: &mut Rng) -> (Inst, u32) {
    let row = opcode::row(op);
    let found = (0..100_000).find_map(|_| {
        // Fields of all zeros and all ones are the special ones.
        let noise = match random.u8(..6) {
            0 => random.u32(..) & random.u32(..) & random.u32(..),
            1 => random.u32(..) | random.u32(..) | random.u32(..),
            2 => 1 << random.u32(..32),
            _ => random.u32(..),
        };
        let inst = TARGET.decode_operands(op, row.bits() | noise & row.operand_bits())?;
        TARGET.encode(&inst).ok().map(|word| (inst, word))
    });
    found.unwrap_or_else(|| panic!("no operands fit {}", row.name()))
}

fn assemble(text: &str) -> Vec<u32> {
    let assembly = Assembler::new(&TARGET).assemble(text.as_bytes());
    let assembly = assembly.unwrap_or_else(|error| panic!("{error}"));
    let words = assembly.object().sections()[0].data().as_chunks().0;
    words.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

#[test]
fn every_row_survives_its_bits_and_its_text() {
    let (mut random, mut text, mut words) = (Rng::with_seed(1), String::new(), Vec::new());
    for op in instructions() {
        for _ in 0..8 {
            let (inst, word) = sample(op, &mut random);
            assert_eq!(TARGET.decode_operands(op, word).as_ref(), Some(&inst));
            let preferred = TARGET.decode_word(word).expect("an encoded word decodes");
            assert_eq!(TARGET.encode(&preferred), Ok(word), "{inst:?}");
            text += &format!("{}\n", inst.display(&TARGET, 0));
            words.push(word);
        }
    }
    let reread = assemble(&text);
    assert_eq!(reread.len(), words.len());
    for ((line, word), reread) in text.lines().zip(words).zip(reread) {
        assert_eq!(reread, word, "{line}");
    }
}

#[test]
fn an_alias_reads_and_writes_what_its_instruction_does() {
    let mut random = Rng::with_seed(2);
    for op in instructions().filter(|&op| !opcode::row(op).has(Flags::SIDE_EFFECTS)) {
        for _ in 0..16 {
            let (inst, word) = sample(op, &mut random);
            let effects = |inst: &Inst| {
                let units = [inst.reads(&TARGET), inst.writes(&TARGET)];
                let memory = [Flags::LOADS, Flags::STORES].map(|it| inst.row(&TARGET).has(it));
                (units.map(|units| units - reg::units(reg::ZR)), memory)
            };
            assert_eq!(effects(&TARGET.decode_word(word).unwrap()), effects(&inst), "{inst:?}");
        }
    }
}

#[test]
fn the_decoder_chooses_every_listed_row() {
    let mut random = Rng::with_seed(3);
    for op in instructions() {
        let mut decoded = (0..1000).map(|_| TARGET.decode_word(sample(op, &mut random).1).unwrap());
        let row = opcode::row(op);
        assert_eq!(decoded.any(|it| it.opcode() == op), !row.has(Flags::ALIAS), "{}", row.name());
    }
}

#[test]
fn a_random_word_means_what_it_decodes_to() {
    let (mut random, mut count) = (Rng::with_seed(4), 0);
    for word in (0..200_000).map(|_| random.u32(..)) {
        let Some(inst) = TARGET.decode_word(word) else { continue };
        let Ok(again) = TARGET.encode(&inst) else { continue };
        // A mask's rotation has bits that do not count.
        let is_logic = word >> 23 & 0x3f == 0b100100;
        assert!(again == word || is_logic && TARGET.decode_word(again) == Some(inst), "{word:08x}");
        count += 1;
    }
    assert!(count > 50_000);
}

#[test]
fn exactly_the_rotated_runs_of_ones_are_masks() {
    let mut masks = std::collections::BTreeSet::new();
    for period in [2, 4, 8, 16, 32, 64] {
        for (length, rotation) in (1..period).flat_map(|it| (0..period).map(move |by| (it, by))) {
            let bits = (0..64).filter(|bit| (bit + rotation) % period < length);
            masks.insert(bits.fold(0u64, |mask, bit| mask | 1 << bit));
        }
    }
    assert_eq!(masks.len(), 5334);
    for value in
        masks.iter().flat_map(|&mask| (0..=64).map(move |bit| mask ^ 1u64.unbounded_shl(bit)))
    {
        assert_eq!(opcode::accepts(opcode::AND_IMM_X, 2, value as i64), masks.contains(&value));
        let low = value & 0xffff_ffff;
        let is_mask = masks.contains(&(low << 32 | low));
        assert_eq!(opcode::accepts(opcode::AND_IMM_W, 2, low as i64), is_mask);
        assert_eq!(opcode::accepts(opcode::AND_IMM_W, 2, (low as i32).into()), is_mask);
    }
}

#[test]
fn a_constant_of_32_bits_has_no_more() {
    for op in [opcode::MOV_WIDE_W, opcode::MOV_INVERSE_W, opcode::MOV_MASK_W] {
        for value in [0x1_0000_0001, -0x1_0000_0002, 1 << 32] {
            assert!(!opcode::accepts(op, 1, value));
        }
    }
}

#[test]
fn a_family_finds_its_rows_by_shape() {
    for op in opcode::all() {
        let Some((family, shape)) = Family::of(op) else { continue };
        assert_eq!((family.at(shape), Family::named(family.name())), (Some(op), Some(family)));
        let suffix = format!("{shape:?}").replace('V', "");
        assert_eq!(opcode::row(op).name(), format!("{}_{suffix}", family.name()));
    }
    assert_eq!(Family::of(opcode::NOP), None);
    assert_eq!(Family::named("MUL").unwrap().at(Shape::V2D), None);
    assert_eq!([Shape::of(4, 16), Shape::of(1, 64)], [Some(Shape::V4H), Some(Shape::D)]);
}

#[test]
fn a_run_covers_its_members_and_wraps() {
    let run = reg::run(30, 3);
    assert!(reg::members(run).eq([reg::V30, reg::V31, reg::V0]));
    assert!(reg::members(reg::pair(30)).eq([reg::X30, reg::ZR]));
    assert!(TARGET.classes()[class::RUN_3.index()].contains(run));
    let load = Inst::new(opcode::LD3_POST_4S).with(run).with(reg::X1);
    let all = reg::members(run).fold(RegSet::EMPTY, |units, it| units | reg::units(it));
    assert_eq!(load.writes(&TARGET), all | reg::units(reg::X1));
    assert_eq!(load.reads(&TARGET), reg::units(reg::X1));
}

#[test]
fn a_row_refuses_the_registers_that_it_cannot_hold() {
    let mut random = Rng::with_seed(5);
    for op in instructions() {
        let (inst, _) = sample(op, &mut random);
        for position in 0..inst.operands().len() {
            let mut changed = inst.clone();
            changed.operands_mut()[position] = Operand::Reg(reg::NZCV);
            assert!(TARGET.encode(&changed).is_err());
        }
    }
    let with_base = |base| Inst::new(opcode::LDR_X).with(reg::X0).with(base).with(0);
    assert!(TARGET.encode(&with_base(reg::ZR)).is_err());
    let with_result = |result| Inst::new(opcode::ADD_X).with(result).with(reg::X0).with(reg::X0);
    assert!(TARGET.encode(&with_result(reg::SP)).is_err());
}

#[test]
fn an_upper_half_keeps_the_lower() {
    let role = |op| opcode::row(op).operands()[0].role();
    assert_eq!([role(opcode::XTN_8B), role(opcode::XTN_16B)], [Role::Write, Role::Both]);
    assert_eq!([role(opcode::SADDL_16B), role(opcode::SMLAL_8B)], [Role::Write, Role::Both]);
}
