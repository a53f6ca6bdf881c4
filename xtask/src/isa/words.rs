//! Checks single instructions, of an instruction set whose every one is a 32-bit word.

use std::fmt::Write;

use anyhow::{Context, Result};
use object::{Object, ObjectSection};
use tombolo_mc::{Inst, Streamer, TextStreamer};
use tombolo_target::{FixupKind, Opcode, Resolution};

use super::Arguments;
use super::reference::{Isa, Reference};

/// How many random words are tried for one instruction of a row.
const ATTEMPTS: usize = 100_000;

impl<T: Isa> Reference<T> {
    /// Instructions of every row with random operands: llvm-mc makes our bytes of our text, so does
    /// our assembler, and the two listings agree.
    pub(super) fn check_rows(
        &self,
        arguments: &Arguments,
        is_fair: impl Fn(&Inst) -> bool,
    ) -> Result<()> {
        let (mut random, mut insts) = (arguments.random(), Vec::new());
        let rows = (0..)
            .zip(self.target.rows())
            .filter(|(_, row)| !row.syntax().starts_with('.') && row.size() != 0);
        for (index, row) in rows {
            for _ in 0..if arguments.quick { 4 } else { 50 } {
                let inst = (0..ATTEMPTS).find_map(|_| {
                    let word = row.bits() | random.u32(..) & row.operand_bits();
                    let inst = self.target.decode_operands(Opcode::new(index), word)?;
                    (self.target.encode(&inst).is_ok() && is_fair(&inst)).then_some(inst)
                });
                insts.push(inst.with_context(|| format!("no operands fit {}", row.name()))?);
            }
        }
        self.check_instructions(&insts)?;
        println!(
            "{}: {} instructions of {} rows agree",
            self.name,
            insts.len(),
            self.target.rows().len()
        );
        Ok(())
    }

    /// As [`check_rows`](Self::check_rows), for these instructions.
    pub(super) fn check_instructions(&self, insts: &[Inst]) -> Result<()> {
        let mut text = TextStreamer::new(&self.target);
        insts.iter().for_each(|inst| text.instruction(inst));
        let source = text.finish()?;
        let theirs = self.accepted_object("rows", &source)?;
        let lines = source.lines().skip(source.lines().count() - insts.len());
        let words =
            code(&std::fs::read(&theirs)?)?.into_iter().zip(code(&self.our_object(&source)?)?);
        let mut faults = Vec::new();
        for ((inst, line), (theirs, ours)) in insts.iter().zip(lines).zip(words) {
            let (word, name) = (self.target.encode(inst)?, inst.row(&self.target).name());
            // A field that always waits for the linker holds only an addend so far.
            let waits = |kind: FixupKind| {
                self.target.fixups()[kind.index()].resolution() == Resolution::Never
            };
            let linked =
                inst.row(&self.target).operands().iter().find(|it| it.fixup().is_some_and(waits));
            if theirs != ours || (ours ^ word) & !linked.map_or(0, |it| it.field()) != 0 {
                faults
                    .push(format!("{name} {word:08x}{line}: LLVM {theirs:08x}, reread {ours:08x}"));
            }
        }
        self.none_of("rows-bytes", "instructions whose bytes differ", faults)?;
        self.same_lines("rows-listing", &self.our_listing(&theirs)?, &self.their_listing(&theirs)?)
    }

    /// Random words, half of them close to our rows: each that we decode has LLVM's text, and each
    /// that only LLVM decodes passes `is_left_out`, which gets the word and LLVM's text.
    pub(super) fn check_words(
        &self,
        arguments: &Arguments,
        is_left_out: impl Fn(u32, &str, &str) -> bool,
    ) -> Result<()> {
        let (mut random, rows) = (arguments.random(), self.target.rows());
        let words = Vec::from_iter((0..if arguments.quick { 20_000 } else { 400_000 }).map(|_| {
            let (row, noise) = (&rows[random.usize(..rows.len())], random.u32(..));
            let close = (row.bits() | noise & row.operand_bits()) ^ 1 << random.u32(..32);
            if random.bool() { noise } else { close }
        }));
        let mut source = String::new();
        words.iter().try_for_each(|word| writeln!(source, ".inst {word:#x}"))?;
        let object = self.accepted_object("words", &source)?;
        let (ours, theirs) = (self.our_listing(&object)?, self.their_listing(&object)?);
        let (mut agreed, mut left_out, mut faults) = (0, 0, Vec::new());
        for ((&word, ours), theirs) in words.iter().zip(texts(&ours)).zip(texts(&theirs)) {
            match (ours, theirs) {
                ("<unknown>", "<unknown>") => {}
                _ if ours == theirs => agreed += 1,
                _ if is_left_out(word, ours, theirs) => left_out += 1,
                _ => faults.push(format!("{word:08x} ours: {ours:50} LLVM: {theirs}")),
            }
        }
        self.none_of("words", "words that differ", faults)?;
        anyhow::ensure!(agreed > words.len() / 10, "only {agreed} words were decoded");
        let count = words.len();
        println!(
            "{}: of {count} words, {agreed} agree, and only LLVM decodes {left_out}",
            self.name
        );
        Ok(())
    }
}

/// The text of each instruction of a listing.
fn texts(listing: &str) -> impl Iterator<Item = &str> {
    let is_instruction = |line: &&str| line.as_bytes().get(8) == Some(&b':');
    listing.lines().filter(is_instruction).filter_map(|line| Some(line.split_once('\t')?.1))
}

/// The words of an object's `.text`.
fn code(object: &[u8]) -> Result<Vec<u32>> {
    let file = object::File::parse(object)?;
    let bytes = file.section_by_name(".text").context("there is no code")?.data()?;
    Ok(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
}
