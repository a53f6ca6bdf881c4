//! Checks every row, the rules of packets, and the relocations.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;

use anyhow::{Result, ensure};
use tombolo_hexagon_isa::{DecodeError, Packet, form, opcode, reg};
use tombolo_mc::asm::Assembler;
use tombolo_mc::{Inst, ObjectStreamer, Operand, Streamer};

use super::random::{Random, effect, written};
use super::{Arguments, Reference, decode_all, decode_each, same_listing};
use crate::process::Run;
use crate::tools;

/// llvm-mc reads each row's text as we do, and llvm-objdump our bytes.
pub(super) fn check_rows(reference: &Reference, arguments: &Arguments) -> Result<()> {
    let (mut random, each) = (Random::new(arguments.seed), if arguments.quick { 3 } else { 30 });
    let rows = opcode::all().flat_map(|opcode| std::iter::repeat_n(opcode, each));
    let packets = Vec::from_iter(rows.map(|opcode| random.around(opcode)));
    let texts = Vec::from_iter(packets.iter().map(|insts| written(insts)));
    let refusals = their_refusals(reference, "rows", &texts)?;
    let faults = refusals.iter().map(|(&index, why)| format!("{}: {why}", texts[index]));
    reference.none_of("rows-refused", "packets that llvm-mc refuses", faults.collect())?;
    same_effects(reference, "rows", &texts)?;
    println!("hexagon: {} packets of {} rows agree", texts.len(), opcode::all().len());
    Ok(())
}

/// llvm-mc takes the random packets that we take, and makes the same of them. It may take a very
/// few more, since it does not check all rules once it has formed a duplex.
pub(super) fn check_rules(reference: &Reference, arguments: &Arguments) -> Result<()> {
    let (mut random, count) =
        (Random::new(arguments.seed), if arguments.quick { 4000 } else { 40_000 });
    let texts = std::iter::repeat_with(|| written(&random.packet()));
    let texts = Vec::from_iter(texts.filter(|text| !trips_llvm(text)).take(count));
    let refusals = their_refusals(reference, "rules", &texts)?;
    let (mut legal, mut only_theirs, mut only_ours) = (Vec::new(), Vec::new(), Vec::new());
    for (index, text) in texts.iter().enumerate() {
        let ours = Assembler::new(&reference.target).assemble(text.as_bytes());
        let ours = ours.err().map(|error| error.diagnostics()[0].message().to_owned());
        match (ours, refusals.get(&index)) {
            (None, None) => legal.push(text.clone()),
            (Some(_), Some(_)) => {}
            (Some(why), None) => only_theirs.push(format!("{text}: {why}")),
            (None, Some(why)) => only_ours.push(format!("{text}: {why}")),
        }
    }
    reference.none_of("rules-lax", "packets that only llvm-mc refuses", only_ours)?;
    let (both, more) = (legal.len(), only_theirs.len());
    fs::write(reference.path("rules-strict.txt")?, only_theirs.join("\n"))?;
    if 400 * more > count {
        return reference.none_of("rules-strict", "packets that only we refuse", only_theirs);
    }
    same_effects(reference, "legal", &legal)?;
    println!("hexagon: of {count} random packets, both take {both}, and only llvm-mc {more}");
    Ok(())
}

/// Whether `text` has `:mem_noshuf` with an access that must take slot 0. llvm-mc then refuses
/// even a lone `memw(r0) += r1`, or changes the order that it was asked to keep.
fn trips_llvm(text: &str) -> bool {
    let in_slot_0 =
        [") +=", ") -=", ") &=", ") |=", ") = setbit", ") = clrbit", "allocframe(", "_return"];
    text.ends_with(":mem_noshuf") && in_slot_0.iter().any(|it| text.contains(it))
}

/// Why llvm-mc refuses some of `texts`, by index.
fn their_refusals(
    reference: &Reference,
    name: &str,
    texts: &[String],
) -> Result<BTreeMap<usize, String>> {
    // After an error, llvm-mc may still be inside the packet. This line takes the blame for that.
    let source = String::from_iter(texts.iter().flat_map(|text| [text, "\n}\n"]));
    let errors = reference.their_object(name, &source)?.err().unwrap_or_default();
    Ok(errors.into_iter().filter(|it| it.0 % 2 == 1).map(|(line, why)| (line / 2, why)).collect())
}

/// Both assemblers make packets of `texts` that do the same, and ours are listed alike.
fn same_effects(reference: &Reference, name: &str, texts: &[String]) -> Result<()> {
    let source = texts.join("\n") + "\n";
    let theirs = decode_each(&fs::read(reference.accepted_object(name, &source)?)?)?;
    let object = reference.our_object(&source)?;
    let ours = decode_all(&object)?;
    ensure!(ours.len() == texts.len() && theirs.len() == texts.len(), "packets were lost");
    let faults = texts.iter().zip(ours.iter().zip(&theirs)).filter_map(|(text, (ours, theirs))| {
        let (ours, theirs) = match &theirs.1 {
            Ok(theirs) => (&ours.1, theirs),
            // It puts `##1` and `##-1` in halves that have no field to extend.
            Err(DecodeError::StrayExtender) => return None,
            Err(error) => return Some(format!("{text}: LLVM's is invalid: {error}")),
        };
        // llvm-mc puts a raw frame instruction in a duplex, and so changes its registers.
        let is_raw = |inst: &Inst| opcode::row(inst.opcode()).name().contains("_RAW");
        let is_lost = ours.iter().any(is_raw) && !theirs.iter().any(is_raw);
        (effect(ours) != effect(theirs) && !is_lost)
            .then(|| format!("{text}: ours is {}, LLVM's {}", written(ours), written(theirs)))
    });
    reference.none_of(&format!("{name}-effects"), "packets that differ", faults.collect())?;
    let path = reference.path(&format!("{name}-ours.o"))?;
    fs::write(&path, object)?;
    same_listing(reference, &format!("{name}-listing"), &path)
}

/// For each row with an extender, lld makes of a symbol the bytes that we make of its value.
pub(super) fn check_relocations(reference: &Reference, arguments: &Arguments) -> Result<()> {
    const CODE: i64 = 0x1_0000;
    const VALUE: i64 = 0x5a5a_5a7c;
    let (mut random, mut streamer) =
        (Random::new(arguments.seed), ObjectStreamer::new(&reference.target));
    let (symbol, mut expected) = (streamer.symbol("far"), Vec::new());
    // lld has no relocation for the start of a loop.
    let rows = opcode::all().filter(|&it| !opcode::row(it).syntax().contains("loop"));
    for opcode in rows.filter(|&opcode| form::extended(opcode) == Some(opcode)) {
        let mut insts = random.around(opcode);
        let partner = Inst::new(opcode::STORE_W).with(reg::R0).with(0).with(reg::R1);
        insts.extend((opcode::row(opcode).size() == 6).then_some(partner));
        let mut bundle = Packet::from_iter(insts).arrange()?;
        for inst in &mut bundle {
            if form::extended(inst.opcode()) == Some(inst.opcode())
                && let Some(position) = form::extendable_operand(inst.opcode())
            {
                inst.operands_mut()[position] = symbol.into();
            }
        }
        streamer.bundle(&bundle);
        expected.push(bundle);
    }
    let (object, linked) = (reference.path("relocations.o")?, reference.path("relocations")?);
    fs::write(&object, tombolo_elf::write(&streamer.finish()?, &reference.target)?)?;
    let mut lld = tools::command("ld.lld-19");
    lld.args([format!("--defsym=far={VALUE}"), format!("-Ttext={CODE:#x}"), format!("-e{CODE}")]);
    lld.arg(object).arg("-o").arg(&linked).text()?;

    let (linked, mut faults) = (decode_all(&fs::read(linked)?)?, String::new());
    ensure!(linked.len() == expected.len(), "packets were lost");
    for ((offset, linked), mut expected) in linked.into_iter().zip(expected.iter().cloned()) {
        for inst in &mut expected {
            let fields = opcode::row(inst.opcode()).operands();
            for (field, operand) in fields.iter().zip(inst.operands_mut()) {
                if let Operand::Expr(_) = operand {
                    *operand = (VALUE - field.fixup().map_or(0, |_| CODE + offset as i64)).into();
                }
            }
        }
        if linked != expected {
            writeln!(faults, "{} became {}", written(&expected), written(&linked))?;
        }
    }
    reference.none_of("relocations", "wrong fields", faults.lines().map(Into::into).collect())?;
    println!("hexagon: lld fills the fields of {} rows rightly", expected.len());
    Ok(())
}
