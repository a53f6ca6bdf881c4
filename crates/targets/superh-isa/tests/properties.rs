//! Random operands, random programs with labels, and random damage to good sources.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use tombolo_elf::Code;
use tombolo_mc::asm::Assembler;
use tombolo_mc::{Decoder, EmitErrorKind, Encoder, Inst, ObjectStreamer, Streamer, TextStreamer};
use tombolo_superh_isa::{Cpu, FpscrMode, Variant, fixup, opcode, reg};
use tombolo_target::{ByteOrder, Flags, Opcode, OperandKind, TargetDescription};

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn variants() -> impl Strategy<Value = Variant> {
    (prop::sample::select(Cpu::ALL), prop::sample::select(&[ByteOrder::Big, ByteOrder::Little][..]))
        .prop_map(|(cpu, order)| Variant::default().with_cpu(cpu).with_byte_order(order))
}

/// One step of a random program. Each is preceded by a label with its index.
#[derive(Clone, Debug)]
enum Step {
    /// An instruction that refers to the label of some step, and a `nop`.
    Refer(Opcode, Index),
    Skip(u64),
    Align,
}

fn programs() -> impl Strategy<Value = Vec<Step>> {
    use opcode::{BF, BF_S, BRA, BSR, BT, BT_S, LOAD_L_PC, LOAD_W_PC, MOVA};
    let refer = |opcodes: &'static [Opcode]| {
        (prop::sample::select(opcodes), any::<Index>())
            .prop_map(|(opcode, label)| Step::Refer(opcode, label))
    };
    // Gaps just under each reach put many references on the edge of it.
    let gap = prop_oneof![4 => 0..8u64, 6 => 118..130u64, 1 => 248..258u64, 1 => 2040..2050u64];
    let step = prop_oneof![
        6 => refer(&[BT, BF, BT_S, BF_S, BRA, BSR]),
        1 => refer(&[LOAD_W_PC, LOAD_L_PC, MOVA]),
        3 => gap.prop_map(|words| Step::Skip(2 * words)),
        1 => Just(Step::Align),
    ];
    prop::collection::vec(step, 1..10)
}

fn stream(program: &[Step], streamer: &mut dyn Streamer) {
    let labels: Vec<_> =
        (0..program.len()).map(|index| streamer.symbol(&format!("step{index}"))).collect();
    streamer.align(4);
    for (step, &label) in program.iter().zip(&labels) {
        streamer.place(label);
        match *step {
            Step::Refer(opcode, target) => {
                let inst = Inst::new(opcode).with(*target.get(&labels));
                streamer.instruction(&if opcode::row(opcode).operands().len() == 2 {
                    inst.with(reg::R1)
                } else {
                    inst
                });
                streamer.instruction(&Inst::new(opcode::NOP));
            }
            Step::Skip(count) => streamer.zeros(count),
            Step::Align => streamer.align(4),
        }
    }
}

/// Whether all of `program` reaches without a longer form, by the manual's arithmetic.
fn reaches(program: &[Step]) -> bool {
    let mut addresses = vec![0i64];
    for step in program {
        let address = addresses[addresses.len() - 1];
        addresses.push(match step {
            Step::Refer(..) => address + 4,
            Step::Skip(count) => address + *count as i64,
            Step::Align => (address + 3) & !3,
        });
    }
    program.iter().zip(&addresses).all(|(step, address)| {
        let Step::Refer(opcode, target) = step else { return true };
        let (target, pc) = (addresses[target.index(program.len())], address + 4);
        match *opcode {
            opcode::BRA | opcode::BSR => (-4096..=4094).contains(&(target - pc)),
            opcode::LOAD_W_PC => (0..=510).contains(&(target - pc)),
            opcode::LOAD_L_PC | opcode::MOVA => {
                target % 4 == 0 && (0..=1020).contains(&(target - (pc & !3)))
            }
            _ => (-256..=254).contains(&(target - pc)),
        }
    })
}

/// Decodes each reference of `object`, through any branch around a jump, and checks its target.
fn check_references(variant: &Variant, program: &[Step], object: &tombolo_mc::Object) {
    let address_of = |index: usize| match object.symbol(&format!("step{index}")).unwrap().definition
    {
        tombolo_mc::Definition::At(_, offset) => offset,
        other => panic!("a label is {other:?}"),
    };
    let decode = |address: u64| {
        let inst = variant.decode(&object.sections()[0].data()[address as usize..]).unwrap();
        (inst.opcode(), inst.referred_address(variant, address))
    };
    for (index, step) in program.iter().enumerate() {
        let Step::Refer(opcode, target) = *step else { continue };
        let (address, target) = (address_of(index), address_of(target.index(program.len())));
        if decode(address).0 == opcode {
            assert_eq!(decode(address).1, Some(target));
            continue;
        }
        let opposite =
            if matches!(opcode, opcode::BT | opcode::BT_S) { opcode::BF } else { opcode::BT };
        let next = address + if opcode::row(opcode).has(Flags::DELAYED) { 4 } else { 6 };
        assert_eq!(
            [decode(address), decode(address + 2)],
            [(opposite, Some(next)), (opcode::BRA, Some(target))]
        );
    }
}

const SOURCES: [&str; 7] = [
    include_str!("gnu/data.s"),
    include_str!("gnu/debug.s"),
    include_str!("gnu/expressions.s"),
    include_str!("gnu/lexical.s"),
    include_str!("gnu/macros.s"),
    include_str!("gnu/sections.s"),
    include_str!("gnu/symbols.s"),
];

const SPLINTERS: [&str; 16] = [
    "",
    "\n",
    ",",
    "\"",
    "'",
    "\\",
    "(",
    "-",
    "/*",
    ".",
    "@",
    "\u{e9}",
    "0",
    "-1",
    "0x7fffffffffffffff",
    "1<<63",
];

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn random_operands_survive_or_are_refused(variant in variants(), row: Index, picks: [Index; 3], numbers: [i16; 3], shift in 0..14) {
        let opcode = Opcode::new(row.index(variant.rows().len()) as u16);
        let (mut inst, mut fits) = (Inst::new(opcode), variant.cpu().has(opcode));
        for ((operand, pick), number) in opcode::row(opcode).operands().iter().zip(picks).zip(numbers) {
            let number = i64::from(number >> shift);
            match operand.kind() {
                OperandKind::Register(class) => inst.push(*pick.get(variant.classes()[class.index()].members())),
                _ => {
                    fits &= operand.fixup().map_or(operand.accepts(number), |kind| fixup::row(kind).reach().accepts(number));
                    inst.push(number);
                }
            }
        }
        prop_assert_eq!(variant.encode(&inst).is_ok(), fits);
        if let Ok(word) = variant.encode(&inst) {
            let mode = FpscrMode::of(if opcode::row(opcode).has(Flags::ALIAS) { 3 << 19 } else { 0 });
            let text = inst.display(&variant, 0x1002).to_string();
            prop_assert_eq!(variant.decode_word_in(word as u16, mode), Some(inst.clone()));
            prop_assert_eq!(Assembler::new(&variant).instruction(&text, 0x1002), Ok(inst));
        }
    }

    #[test]
    fn references_reach_their_labels_or_are_refused(program in programs(), little: bool) {
        let variant: Variant = if little { "j2el" } else { "j2" }.parse().unwrap();
        let (mut direct, mut text) = (ObjectStreamer::new(&variant), TextStreamer::new(&variant));
        stream(&program, &mut direct);
        stream(&program, &mut text);
        let assembled = Assembler::new(&variant).assemble(text.finish().unwrap().as_bytes());
        match direct.finish() {
            Ok(object) => {
                prop_assert!(reaches(&program));
                check_references(&variant, &program, &object);
                prop_assert!(assembled.unwrap().object().sections()[0].data() == object.sections()[0].data());
            }
            Err(error) => {
                let is_about_reach = matches!(error.kind(), EmitErrorKind::OutOfReach { .. } | EmitErrorKind::Misaligned { .. });
                prop_assert!(is_about_reach && !reaches(&program));
                if let Ok(assembly) = assembled {
                    check_references(&variant, &program, assembly.object());
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_damaged_source_gives_an_object_or_placed_errors(source: Index, cuts: [(Index, Index); 4]) {
        let mut text = source.get(&SOURCES).as_bytes().to_vec();
        for (place, splinter) in cuts {
            let place = place.index(text.len());
            text.splice(place..=place, splinter.get(&SPLINTERS).bytes());
        }
        let variant = Variant::default();
        match Assembler::new(&variant).assemble(&text) {
            Ok(assembly) => {
                let written = tombolo_elf::write(assembly.object(), &variant);
                prop_assert!(written.is_err() || Code::read(&written.unwrap(), &variant).is_ok());
            }
            Err(error) => {
                let lines = text.split(|&byte| byte == b'\n').count();
                prop_assert!(error.diagnostics().iter().all(|it| (1..=lines).contains(&it.line())));
                prop_assert!(error.to_string().contains("error: "));
            }
        }
    }

    #[test]
    fn a_damaged_object_is_listed_or_refused(damage: [(Index, u8); 3], length: Index, is_cut: bool) {
        let variant = Variant::default();
        let assembly = Assembler::new(&variant).assemble(include_bytes!("gnu/symbols.s")).unwrap();
        let mut file = tombolo_elf::write(assembly.object(), &variant).unwrap();
        for (place, byte) in damage {
            *place.get_mut(&mut file) = byte;
        }
        if is_cut {
            file.truncate(length.index(file.len()));
        }
        if let Ok(code) = Code::read(&file, &variant) {
            let listing = code.image().listing(&variant).to_string();
            prop_assert!(listing.is_empty() || listing.starts_with("\nDisassembly of section"));
        }
    }
}
