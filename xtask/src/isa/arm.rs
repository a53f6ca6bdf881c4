//! 32-bit ARM.

use anyhow::Result;
use tombolo_arm_isa::{Variant, opcode};
use tombolo_mc::asm::Assembler;
use tombolo_mc::{Encoder, Inst};

use super::{Arguments, Check, Reference};
use crate::workspace;

const COMPLETE: Reference<Variant> = Reference {
    name: "arm",
    target: Variant::COMPLETE,
    mc_flags: "-triple=armv7-linux-gnueabihf -mcpu=cortex-a15 -mattr=+neon,+vfp4",
    objdump_flags: "--triple=armv7-linux-gnueabihf --mcpu=cortex-a15 --mattr=+neon,+vfp4",
    clang_flags: "--target=armv7-linux-gnueabihf -marm -mfpu=neon -mfloat-abi=hard -fno-math-errno \
        -nostdlibinc -isystem /usr/arm-linux-gnueabihf/include",
};

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    if arguments.wants(Check::Rows) {
        COMPLETE.check_rows(arguments, is_fair)?;
    }
    if arguments.wants(Check::Words) {
        COMPLETE.check_words(arguments, |word, ours, theirs| match ours {
            "<unknown>" => is_left_out(word, theirs),
            _ if theirs.starts_with("csdb") => ours.starts_with("hint"),
            // LLVM gives an address before 0 in 64 bits.
            _ => {
                ours.replace("0xffffffff", "0x")
                    == theirs.replace("0xffffffff", "0x").replace("0xffffffff", "0x")
            }
        })?;
    }
    if arguments.wants(Check::Compiled) {
        // A whole source names its own processor, which the build attributes must then show.
        let mc_flags = "-triple=armv7-linux-gnueabihf";
        let plain = Reference { target: Variant::default(), mc_flags, ..COMPLETE };
        if arguments.files.is_empty() {
            let folder = workspace::root().join("crates/targets/arm-isa/tests/llvm");
            for path in workspace::files_in(&folder, "s")? {
                let name = path.file_stem().unwrap_or_default().to_string_lossy();
                plain.check_source(&name, &std::fs::read_to_string(&path)?, &COMPLETE)?;
            }
        }
        plain
            .for_compiled(arguments, |name, source| plain.check_source(name, source, &COMPLETE))?;
    }
    Ok(())
}

fn is_fair(inst: &Inst) -> bool {
    match (inst.opcode(), inst.operands().last().and_then(|operand| operand.as_imm())) {
        // This is `csdb`, which takes no condition.
        (opcode::HINT, Some(20)) => false,
        // A relocation's addend counts whole words.
        (opcode::BLX_THUMB, Some(distance)) => distance % 4 == 0 && distance >= 0,
        // LLVM names a place before the section's start by a sum of 64 bits.
        (opcode::B | opcode::B_IF | opcode::BL | opcode::BL_IF, Some(distance)) => distance >= 0,
        _ => true,
    }
}

/// Whether `word`, which LLVM shows as `text`, is not an instruction that we mean to decode.
fn is_left_out(word: u32, text: &str) -> bool {
    // The deprecated lists of odd length, banked registers, and what LLVM makes of invalid words.
    let lacking = ["fldm", "fstm", "_usr", "_fiq", "_irq", "_svc", "_abt", "_und", "_mon", "_hyp"];
    let invalid = [
        "\tp10,",
        "\tp11,",
        "\tnone",
        "csdb",
        ", fpinst2",
        "rfeda\t#",
        "rfeia\t#",
        "rfedb\t#",
        "rfeib\t#",
    ];
    let writes_back_user_registers = text.ends_with('^')
        && text.contains('!')
        && !(text.starts_with("ldm") && text.contains("pc}"));
    if lacking.iter().chain(&invalid).any(|part| text.contains(part)) || writes_back_user_registers
    {
        return true;
    }
    let text = text.split(['<', '@']).next().unwrap_or_default();
    match Assembler::new(&COMPLETE.target).instruction(text, 0) {
        // LLVM passes over bits that should be 0 or 1, and shows the instruction that has them right.
        Ok(inst) => COMPLETE.target.encode(&inst) != Ok(word),
        // It also shows operands that make the result unpredictable.
        Err(error) => {
            let reasons = ["cannot", "out of range", "an even register", "must go upwards"];
            reasons.iter().any(|reason| error.diagnostics()[0].message().contains(reason))
        }
    }
}
