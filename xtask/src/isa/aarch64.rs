//! AArch64.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use tombolo_aarch64_isa::{Variant, opcode, reg};
use tombolo_mc::asm::Assembler;
use tombolo_mc::{Encoder, Inst, Streamer, TextStreamer};

use super::{Arguments, Check, Reference, objects};

/// LLVM's names for every feature of our table.
macro_rules! features {
    () => {
        "+v8.5a,+fullfp16,+fp16fml,+mte,+rand,+bf16,+i8mm,+aes,+sha2,+sha3,+sm4,+wfxt,+hbc,+cssc,\
         +mops,+spe,+ssbs,+clrbhb,+chk,+prfm-slc-target"
    };
}

/// The files whose comments give the crate's own tests their expected bytes and relocations.
const FILETESTS: [(&str, &str); 2] = [
    ("spellings", include_str!("../../../crates/targets/aarch64-isa/tests/llvm/spellings.s")),
    ("relocations", include_str!("../../../crates/targets/aarch64-isa/tests/llvm/relocations.s")),
];

/// Parts of our errors for an exclusive access whose registers overlap.
const OVERLAPS: [&str; 2] = ["a register of its own", "into one register"];

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    let reference = Reference {
        name: "aarch64",
        target: Variant::COMPLETE,
        mc_flags: concat!("-triple=aarch64-linux-gnu -mattr=", features!()),
        objdump_flags: concat!("--mattr=", features!()),
        // llvm-mc cannot call a function that has a register's name, and Monocypher has one.
        clang_flags: "--target=aarch64-linux-gnu -Dx16=x16_",
    };
    if arguments.wants(Check::Rows) {
        reference.check_rows(arguments, |inst| !may_have_unknown_name(inst))?;
        check_system_registers(&reference)?;
        for (name, source) in FILETESTS {
            same_objects(&reference, name, source)?;
        }
    }
    if arguments.wants(Check::Words) {
        reference.check_words(arguments, is_left_out)?;
    }
    if arguments.wants(Check::Compiled) {
        reference.check_compiled(arguments)?;
    }
    Ok(())
}

/// Every system register: llvm-mc takes our text for it without an extension, and each name in our
/// listing is LLVM's.
fn check_system_registers(reference: &Reference<Variant>) -> Result<()> {
    let reference =
        Reference { target: Variant::default(), objdump_flags: "--mattr=+all", ..*reference };
    let mut text = TextStreamer::new(&reference.target);
    for number in 0x8000..=0xffff {
        text.instruction(&Inst::new(opcode::MRS).with(reg::X0).with(number));
        text.instruction(&Inst::new(opcode::MSR).with(number).with(reg::X0));
    }
    let source = text.finish()?;
    let theirs = same_objects(&reference, "system", &source)?;
    let (ours, theirs) = (reference.our_listing(&theirs)?, reference.their_listing(&theirs)?);
    let named = Vec::from_iter(ours.lines().zip(theirs.lines()).filter(|it| !has_fields(it.0)));
    ensure!(named.len() > 500, "only {} system registers have names", named.len());
    let faults =
        named.iter().filter(|it| it.0 != it.1).map(|it| format!("ours: {}\nLLVM: {}", it.0, it.1));
    reference.none_of("system", "names that differ", faults.collect())
}

/// Fails unless we make llvm-mc's object of `source`, and gives that.
fn same_objects(reference: &Reference<Variant>, name: &str, source: &str) -> Result<PathBuf> {
    let (ours, theirs) = (reference.path("ours.o")?, reference.accepted_object(name, source)?);
    fs::write(&ours, reference.our_object(source)?)?;
    reference.same_lines(name, &objects::describe(&ours)?, &objects::describe(&theirs)?)?;
    Ok(theirs)
}

fn has_fields(text: &str) -> bool {
    text.starts_with("sys\t")
        || text.split([' ', '\t']).any(|it| it.starts_with("S2_") || it.starts_with("S3_"))
}

/// Whether we show `inst` by its fields, where LLVM might have a name. The architecture names
/// nothing whose CRn is 11 or 15.
fn may_have_unknown_name(inst: &Inst) -> bool {
    has_fields(&inst.display(&Variant::COMPLETE, 0).to_string())
        && Variant::COMPLETE.encode(inst).is_ok_and(|word| word >> 12 & 11 != 11)
}

/// Whether our text for `word` may differ from LLVM's.
fn is_left_out(word: u32, _: &str, theirs: &str) -> bool {
    let target = Variant::COMPLETE;
    match target.decode_word(word) {
        // It knows this hint as `pacm`, and without that feature shows it in decimal.
        Some(_) if theirs == "hint\t#39" => word == 0xd503_24ff,
        Some(inst) => may_have_unknown_name(&inst),
        // LLVM shows the unallocated system instructions as moves of registers whose op0 is 0.
        None if word >> 19 & !4 == 0xd500_0000 >> 19 && theirs.contains("S0_") => true,
        None if ["rprfm", "cpy", "set", "smstart", "smstop"]
            .iter()
            .any(|it| theirs.starts_with(it)) =>
        {
            true
        }
        // It also overlooks bits that should be all zeros or all ones. We know the proper word.
        None => (Assembler::new(&target).instruction(theirs, 0)).map_or_else(
            |error| OVERLAPS.iter().any(|rule| error.to_string().contains(rule)),
            |inst| target.encode(&inst).is_ok_and(|proper| proper != word),
        ),
    }
}
