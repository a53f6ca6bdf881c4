//! Every row, and random packets, go through the encoder, the decoder, the printer and the parser.

mod random;

use random::{Random, effect, written};
use tombolo_hexagon_isa::{Packet, Variant, class, form, opcode, reg};
use tombolo_mc::asm::Assembler;
use tombolo_mc::{Bundle, Encoder, Inst, Streamer, TextStreamer, display_bundle};
use tombolo_target::{Flags, Opcode, OperandRow, Role};

fn encode(bundle: &[Inst]) -> Vec<u8> {
    let (v67, mut words) = (Variant::default(), Bundle::default());
    let result = v67.encode_bundle(bundle, &mut words);
    result.unwrap_or_else(|error| panic!("{}: {error}", display_bundle(&v67, bundle, 0)));
    words.words().iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn decode(bytes: &[u8]) -> Vec<Inst> {
    Variant::default().decode_packet(bytes).unwrap_or_else(|error| panic!("{bytes:02x?}: {error}"))
}

fn assemble(text: &str) -> Result<Vec<u8>, String> {
    let v67 = Variant::default();
    let assembly = Assembler::new(&v67).assemble(text.as_bytes());
    Ok(assembly.map_err(|error| error.to_string())?.object().sections()[0].data().into())
}

fn round_trip(insts: &[Inst]) -> Vec<Inst> {
    let (v67, text) = (Variant::default(), written(insts));
    let bundle = Packet::from_iter(insts.to_vec()).arrange().expect("the packet is legal");
    let bytes = encode(&bundle);
    let size: u32 = bundle.iter().map(|inst| opcode::row(inst.opcode()).size()).sum();
    assert_eq!(size as usize, bytes.len(), "{text}");
    let decoded = decode(&bytes);
    assert_eq!(effect(&decoded), effect(insts), "{text}");
    assert_eq!(encode(&decoded), bytes, "{text}");

    let mut printed = TextStreamer::new(&v67);
    printed.bundle(&decoded);
    for text in [text, printed.finish().expect("there are no symbols")] {
        let assembled = assemble(&text).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(effect(&decode(&assembled)), effect(insts), "{text}");
        assert!(assembled.len() <= bytes.len() || text.contains("jump"), "{text}");
    }
    decoded
}

#[test]
fn every_row_round_trips() {
    let mut random = Random::new(1);
    for opcode in opcode::all().flat_map(|opcode| [opcode; 6]) {
        let insts = random.around(opcode);
        let decoded = round_trip(&insts);
        // A row with bits of its own comes back as itself.
        let (row, inst) = (opcode::row(opcode), &insts[insts.len() - 1]);
        let is_plain = form::parts(inst).eq([inst.clone()]) || form::parts(inst).count() == 2;
        if is_plain && insts.len() == 1 && row.size() != 0 {
            assert_eq!(decoded[0].opcode(), opcode, "{}", row.name());
        }
    }
}

#[test]
fn random_packets_round_trip_or_are_refused_alike() {
    let (mut random, mut legal, mut duplexes) = (Random::new(2), 0, 0);
    for _ in 0..12_000 {
        let insts = random.packet();
        let mut packet = Packet::from_iter(insts.clone());
        assert_eq!(packet.check(), packet.arrange().map(drop), "{}", written(&insts));
        if packet.check().is_ok() {
            let decoded = round_trip(&insts);
            legal += 1;
            duplexes += decoded.iter().filter(|it| opcode::row(it.opcode()).size() == 2).count();
        }
        packet.form_compounds();
        if packet.check().is_ok() {
            assert_eq!(effect(&round_trip(packet.insts())), effect(&insts));
        } else if !written(&insts).contains("jump") {
            assert!(assemble(&written(&insts)).is_err(), "{}", written(&insts));
        }
    }
    assert!(legal > 2000 && duplexes > 200, "{legal} legal packets, {duplexes} halves");
}

#[test]
fn every_half_joins_a_duplex() {
    let (v67, mut random) = (Variant::default(), Random::new(3));
    let halves = opcode::all().filter(|&opcode| opcode::row(opcode).size() % 4 == 2);
    for opcode in halves.flat_map(|opcode| [opcode; 8]) {
        let half = random.inst(opcode);
        let is_new = form::new_predicate(opcode) == Some(opcode);
        let partners = [reg::R22, reg::R6].into_iter().flat_map(|register| {
            let load = Inst::new(opcode::LOAD_W).with(register).with(register).with(0);
            let compare = Inst::new(opcode::CMP_EQ_IMM).with(reg::P0).with(register).with(1);
            [compare, load].into_iter().take(if is_new { 1 } else { 2 })
        });
        let mut bundles =
            partners.filter_map(|it| Packet::from_iter([it, half.clone()]).arrange().ok());
        let is_duplex = |bundle: &Vec<Inst>| opcode::row(bundle[1].opcode()).size() == 2;
        let bundle = bundles.find(is_duplex).unwrap_or_else(|| panic!("{}", half.display(&v67, 0)));
        round_trip(&bundle);
    }
}

#[test]
fn whatever_decodes_is_printed_and_read_back() {
    let (v67, mut rng, mut count) = (Variant::default(), fastrand::Rng::with_seed(4), 0);
    for _ in 0..40_000 {
        let bytes = Vec::from_iter((0..16).map(|_| rng.u8(..)));
        let Ok(insts) = v67.decode_packet(&bytes) else { continue };
        // As LLVM does, the decoder lets words pass that are not in the order of their slots.
        if v67.encode_bundle(&insts, &mut Bundle::default()).is_err() {
            continue;
        }
        let text = written(&insts);
        let assembled = assemble(&text).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(effect(&decode(&assembled)), effect(&insts), "{text}");
        count += 1;
    }
    assert!(count > 5000, "only {count} packets");
}

#[test]
fn the_forms_of_an_instruction_have_its_operands() {
    let kinds = |opcode: Opcode| {
        let kind = |operand: &OperandRow| (operand.class(), operand.fixup().is_some());
        Vec::from_iter(opcode::row(opcode).operands().iter().map(kind))
    };
    let changes =
        [form::extended, form::inverted, form::new_predicate, form::new_value, form::likely];
    for opcode in opcode::all() {
        let (row, name) = (opcode::row(opcode), opcode::row(opcode).name());
        for other in changes.iter().filter_map(|change| change(opcode)) {
            assert_eq!(kinds(other), kinds(opcode), "{name}");
            assert_eq!(opcode::row(other).flags(), row.flags(), "{name}");
        }
        let is_conditional = row.syntax().contains("if (");
        if is_conditional && !name.contains("_ZERO_IF") {
            assert_eq!(form::inverted(opcode).and_then(form::inverted), Some(opcode), "{name}");
        }
        assert_eq!(
            row.has(Flags::CONDITIONAL),
            is_conditional && row.has(Flags::CONTROL_FLOW) || name.starts_with("ENDLOOP"),
            "{name}"
        );
        if let Some(predicated) = form::predicated(opcode).filter(|_| row.size() != 2) {
            let (first, rest) = opcode::row(predicated).operands().split_first().expect(name);
            assert_eq!(first.class(), Some(class::PREDICATE), "{name}");
            assert_eq!(kinds(predicated)[1..], kinds(opcode), "{name}");
            assert!(rest.iter().all(|operand| operand.role() != Role::Write), "{name}");
        }
    }
}
