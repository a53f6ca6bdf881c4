//! All 65,536 words: through the printer and the parser and back, and against yaxpeax-superh.

use std::collections::{BTreeMap, BTreeSet};

use tombolo_mc::asm::Assembler;
use tombolo_mc::{Decoder, Encoder, Inst};
use tombolo_superh_isa::{Cpu, FpscrMode, Variant, opcode};
use tombolo_target::{ByteOrder, Flags, Opcode, TargetDescription};
use yaxpeax_superh::{SuperHFeatures, SuperHInstruction, SuperHLevel};

/// FPSCR with both PR and SZ set.
const WIDE: FpscrMode = FpscrMode::of(3 << 19);

fn on(cpu: Cpu) -> Variant {
    Variant::default().with_cpu(cpu)
}

/// Lists every word that `variant` has as one source, in which each lies at the same offset as in
/// the bytes that it came from. A `nop` after each fills any delay slot.
fn round_trip(variant: &Variant) {
    let (mut bytes, mut source) = (Vec::new(), String::new());
    for word in 0..=u16::MAX {
        let mut pair = [0; 4];
        variant.byte_order().write(word.into(), &mut pair[..2]);
        variant.byte_order().write(opcode::row(opcode::NOP).bits().into(), &mut pair[2..]);
        if let Some(inst) = variant.decode(&pair) {
            source += &format!("{}\nnop\n", inst.display(variant, bytes.len() as u64));
            bytes.extend(pair);
        }
    }
    let assembly = Assembler::new(variant).assemble(source.as_bytes()).unwrap();
    assert!(assembly.object().sections()[0].data() == bytes, "{variant:?}");
}

#[test]
fn every_word_of_every_processor_assembles_from_its_text() {
    for &cpu in Cpu::ALL {
        for order in [ByteOrder::Big, ByteOrder::Little] {
            round_trip(&on(cpu).with_byte_order(order));
        }
    }
}

#[test]
fn every_word_parses_back_alone_in_either_mode_of_the_fpu() {
    let mut seen = BTreeSet::new();
    for word in 0..=u16::MAX {
        let variant =
            if on(Cpu::J2).opcode_of(word).is_some() { on(Cpu::J2) } else { on(Cpu::Sh4a) };
        let wide = (word >> 12 == 0xf).then(|| variant.decode_word_in(word, WIDE));
        for inst in variant.decode_word(word).into_iter().chain(wide.flatten()) {
            // Near either end of the address space, targets wrap around.
            let address = [0, 2, 0x8c01_0002, 0xffff_fffe][usize::from(word % 4)];
            let text = inst.display(&variant, address).to_string();
            assert_eq!(
                Assembler::new(&variant).instruction(&text, address).as_ref(),
                Ok(&inst),
                "{text}"
            );
            assert_eq!(variant.encode(&inst), Ok(word.into()), "{text}");
            seen.insert(inst.opcode());
        }
    }
    assert!(seen.into_iter().eq(opcode::all()), "some row is never decoded");
}

/// The rows that yaxpeax-superh lacks, by reason.
const UNKNOWN_TO_YAXPEAX: &[Opcode] = {
    use opcode::*;
    &[
        // It stops at SH-4.
        MOVUA,
        MOVUA_INC,
        MOVLI,
        MOVCO,
        SYNCO,
        PREFI,
        ICBI,
        FPCHG,
        // SH-4 has these, though its manual lists them only from SH-4A on.
        FSRRA,
        FSCA,
        LDC_SGR,
        LDC_SGR_INC,
    ]
};

/// yaxpeax-superh has no printer, so its instructions are compared by their `Debug` text: a name,
/// and the operands as they are encoded. This gives both, in lower case.
fn theirs(inst: SuperHInstruction) -> (String, Vec<String>) {
    let text = format!("{inst:?}").to_lowercase();
    let mut words = text
        .split(['(', ')', ',', ' '])
        .filter(|word| !word.is_empty() && !word.starts_with("displacement"));
    (words.next().unwrap().into(), words.map(String::from).collect())
}

fn our_operands(variant: &Variant, inst: &Inst) -> Vec<String> {
    let bits = variant.encode(inst).unwrap();
    (inst.row(variant).operands().iter().zip(inst.operands()))
        .map(|(row, operand)| match operand.as_reg() {
            Some(reg) => variant.registers()[reg.index()].name().replace('_', ""),
            None => row.extract(bits).to_string(),
        })
        .collect()
}

/// Whether `name` has the letters of `mnemonic` in order. yaxpeax-superh misspells `ftrc`, and
/// calls `ftrv` after its matrix.
fn spells(name: &str, mnemonic: &str) -> bool {
    let name = name.replace("frtc", "ftrc").replace("xmrtx", "ftrv");
    let mut letters = name.chars();
    mnemonic
        .chars()
        .filter(char::is_ascii_alphanumeric)
        .all(|wanted| letters.any(|letter| letter == wanted))
}

#[test]
fn yaxpeax_reads_every_word_as_we_do() {
    let (mut names, mut unknown) = (BTreeMap::new(), BTreeSet::new());
    for (word, wide) in
        (0..=u16::MAX).map(|word| (word, false)).chain((0xf000..=u16::MAX).map(|word| (word, true)))
    {
        let variant =
            if on(Cpu::J2).opcode_of(word).is_some() { on(Cpu::J2) } else { on(Cpu::Sh4a) };
        let ours =
            if wide { variant.decode_word_in(word, WIDE) } else { variant.decode_word(word) };
        match (ours, SuperHInstruction::parse(word, wide)) {
            (None, theirs) => assert_eq!(theirs, None, "{word:#06x}"),
            // In the wide mode it refuses what has no wide form, where we fall back on the narrow.
            (Some(ours), None) if wide => {
                assert!(!ours.row(&variant).has(Flags::ALIAS), "{word:#06x}")
            }
            (Some(ours), None) => drop(unknown.insert(ours.opcode())),
            (Some(ours), Some(inst)) => {
                let (name, operands) = theirs(inst);
                assert!(spells(&name, ours.row(&variant).mnemonic()), "{word:#06x} is {name}");
                assert_eq!(our_operands(&variant, &ours), operands, "{word:#06x}");
                assert_eq!(
                    *names.entry(ours.opcode()).or_insert(name.clone()),
                    name,
                    "{word:#06x}"
                );
            }
        }
    }
    // It reads `fcnvsd` and `fcnvds` only in the wide mode, the one in which they are valid.
    unknown.retain(|opcode| !names.contains_key(opcode));
    assert_eq!(unknown, BTreeSet::from_iter(UNKNOWN_TO_YAXPEAX.iter().copied()));
    assert_eq!(BTreeSet::from_iter(names.values()).len(), names.len(), "two rows have one name");
}

#[test]
fn yaxpeax_gives_each_processor_the_same_instructions() {
    let processors = [
        (Cpu::Sh1, SuperHLevel::Sh, SuperHFeatures::empty()),
        (Cpu::Sh2, SuperHLevel::Sh2, SuperHFeatures::empty()),
        (Cpu::J2, SuperHLevel::J2, SuperHFeatures::J2),
        (Cpu::Sh3, SuperHLevel::Sh3, SuperHFeatures::MMU),
        (Cpu::Sh4NoFpu, SuperHLevel::Sh4, SuperHFeatures::MMU),
        (Cpu::Sh4, SuperHLevel::Sh4, SuperHFeatures::MMU | SuperHFeatures::FPU),
    ];
    for word in 0..=u16::MAX {
        let Some(inst) = SuperHInstruction::parse(word, false) else { continue };
        for (cpu, level, features) in processors {
            let expected = inst.level() <= level && features.contains(inst.features());
            assert_eq!(on(cpu).opcode_of(word).is_some(), expected, "{word:#06x} on {cpu}");
        }
    }
}
