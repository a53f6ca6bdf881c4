//! Hexagon. Two assemblers may arrange one packet in different ways, so packets are compared by
//! what they do.

mod packets;
mod programs;
#[path = "../../../../crates/targets/hexagon-isa/tests/random/mod.rs"]
mod random;
mod words;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSection};
use tombolo_hexagon_isa::{DecodeError, Variant};
use tombolo_mc::Inst;

use super::{Arguments, Check};

type Reference = super::Reference<Variant>;
type Decoded = Result<Vec<Inst>, DecodeError>;
type Checker = fn(&Reference, &Arguments) -> Result<()>;

const CLANG_FLAGS: &str =
    "--target=hexagon-unknown-linux-musl -mcpu=hexagonv67 -fno-pic -G0 -nostdlibinc";

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    let reference = Reference {
        name: "hexagon",
        target: Variant::default(),
        mc_flags: "-triple=hexagon -mcpu=hexagonv67",
        objdump_flags: "--mcpu=hexagonv67",
        clang_flags: CLANG_FLAGS,
    };
    let checks: [(Check, Checker); 7] = [
        (Check::Rows, packets::check_rows),
        (Check::Rows, packets::check_rules),
        (Check::Rows, packets::check_relocations),
        (Check::Words, words::check),
        (Check::Compiled, programs::check_frame_aliases),
        (Check::Compiled, programs::check_runs),
        (Check::Compiled, programs::check_compiled),
    ];
    let wanted = checks.into_iter().filter(|check| arguments.wants(check.0));
    let errors = wanted.filter_map(|check| check.1(&reference, arguments).err());
    let failed = errors.inspect(|error| eprintln!("hexagon: {error:#}")).count();
    ensure!(failed == 0, "{failed} of Hexagon's checks failed");
    Ok(())
}

/// The offset of each packet of an ELF file's `.text`, and what we decode there.
fn decode_each(file: &[u8]) -> Result<Vec<(usize, Decoded)>> {
    let file = object::File::parse(file)?;
    let code = file.section_by_name(".text").context("there is no code")?.data()?;
    let is_last = |word: &[u8; 4]| matches!(word[1] >> 6, 0b00 | 0b11);
    let packets = code.as_chunks().0.split_inclusive(is_last).scan(0, |end, words| {
        let offset = std::mem::replace(end, *end + size_of_val(words));
        Some((offset, Variant::default().decode_packet(words.as_flattened())))
    });
    Ok(packets.collect())
}

/// As [`decode_each`], for code in which every packet must be valid.
fn decode_all(file: &[u8]) -> Result<Vec<(usize, Vec<Inst>)>> {
    let valid = |(offset, insts): (usize, Decoded)| {
        Ok((offset, insts.with_context(|| format!("no packet at {offset:#x}"))?))
    };
    decode_each(file)?.into_iter().map(valid).collect()
}

/// Whether a line of our listing is one that llvm-objdump gets wrong: it ignores the extender of a
/// jump that compares with -1.
fn is_misread_by_llvm(previous: &str, line: &str) -> bool {
    previous.contains("immext") && line.contains("#-0x1)") && line.contains("jump")
}

/// As [`Reference::same_lines`], for our listing of `object` and llvm-objdump's.
fn same_listing(reference: &Reference, name: &str, object: &Path) -> Result<()> {
    let (ours, theirs) = (reference.our_listing(object)?, reference.their_listing(object)?);
    // llvm-objdump leaves out the line break before a relocation.
    let theirs = theirs.replace("\t\t\t0", "\n\t\t\t0");
    let mut previous = "";
    let mut theirs = theirs.lines();
    let mut expected = String::new();
    for line in ours.lines() {
        let their_line = theirs.next().unwrap_or("(nothing)");
        expected.extend([if is_misread_by_llvm(previous, line) { line } else { their_line }, "\n"]);
        // A relocation's line comes between the extender and its instruction.
        previous = if line.contains("R_HEX") { previous } else { line };
    }
    expected.extend(theirs.flat_map(|line| [line, "\n"]));
    reference.same_lines(name, &ours, &expected)
}
