//! Checks the listing of random words.

use std::fmt::Write;
use std::fs;

use anyhow::{Result, ensure};

use super::{Arguments, Reference, is_misread_by_llvm};

const BATCH: usize = 20_000;

/// The words that LLVM prints for the supervisor's and the guest's instructions.
const PRIVILEGED: &str = "swi cswi iassignw iassignr ciad siad wait resume stop start nmi setimask \
    getimask setprio crswap tlbw ctlbw tlbr tlbp tlboc tlbinvasid tlblock tlbunlock k0lock k0unlock \
    rte icdatar icdataw ictagr ictagw icinvidx ickill memw_phys dckill dccleanidx dcinvidx \
    dccleaninvidx dctagr dctagw l2tagr l2tagw l2cleanidx l2invidx l2cleaninvidx l2locka l2unlocka \
    l2gclean l2gcleaninv l2gunlock l2kill";

/// Of the words that LLVM decodes as a user's scalar instructions, we must list 99% as it does and
/// the others as data. What it does not decode, we must not either.
pub(super) fn check(reference: &Reference, arguments: &Arguments) -> Result<()> {
    let (mut random, goal) = (arguments.random(), if arguments.quick { 5000 } else { 100_000 });
    let (mut agreed, mut misses, mut faults) = (0, Vec::new(), Vec::new());
    while agreed + misses.len() + faults.len() < goal {
        // Both listings start afresh at a symbol.
        let mut source = String::new();
        for index in 0..BATCH {
            let words = Vec::from_iter(packet(&mut random).iter().map(|it| format!("{it:#x}")));
            writeln!(source, "packet{index}: .word {}", words.join(","))?;
        }
        let object = reference.path("words.o")?;
        fs::write(&object, reference.our_object(&source)?)?;
        let (ours, theirs) = (reference.our_listing(&object)?, reference.their_listing(&object)?);
        ensure!(packets(&ours).count() == BATCH && packets(&theirs).count() == BATCH, "lost words");
        for (ours, theirs) in packets(&ours).zip(packets(&theirs)) {
            let mut words = theirs.split(|it: char| !it.is_alphanumeric() && it != '_');
            let is_ours = !theirs.contains("<unknown>")
                && !words.any(|word| PRIVILEGED.split(' ').any(|it| it == word));
            match ours.contains(".word") {
                true if is_ours => misses.push(format!("{ours}\n{theirs}")),
                true => {}
                false if ours == theirs => agreed += 1,
                false if is_ours && is_misread_by_llvm(ours, ours) => {}
                false => faults.push(format!("ours:\n{ours}\nLLVM:\n{theirs}")),
            }
        }
    }
    reference.none_of("words", "words that we decode as something else", faults)?;
    let (count, missed) = (agreed + misses.len(), misses.len());
    fs::write(reference.path("words-missed.txt")?, misses.join("\n"))?;
    if 100 * missed > count {
        return reference.none_of("words-missed", "words that we show as data", misses);
    }
    println!(
        "hexagon: of {count} random words that LLVM decodes, {agreed} agree and {missed} are data"
    );
    Ok(())
}

/// A random word that ends a packet, often after what some instructions need before them.
fn packet(random: &mut fastrand::Rng) -> Vec<u32> {
    const PARSE_BITS: u32 = 0xc000;
    const MORE: u32 = 0x4000;
    let compare = 0xf200_0000 | random.u32(..4);
    let move_to_r27 = 0x7800_001b;
    let extender = random.u32(..) >> 4;
    let before = [compare, move_to_r27, extender].into_iter().filter(|_| random.u8(..3) == 0);
    let mut words = Vec::from_iter(before.map(|word| word & !PARSE_BITS | MORE));
    let mut lasts = std::iter::repeat_with(|| match random.u8(..16) {
        0 => random.u32(..) & !PARSE_BITS,
        // Unused fields must be 0, so even bits would seldom hit an instruction that has some.
        1..8 => {
            random.u32(..) & !0x20e0 & !(random.u32(..2) * 0x1f00)
                | random.u32(..8) << 5
                | PARSE_BITS
        }
        _ => random.u32(..) | PARSE_BITS,
    });
    words.extend(lasts.find(|&word| word & PARSE_BITS == 0 || is_for_users(word)));
    words
}

/// Leaves out moves of the supervisor's and the guest's registers, some of which crash LLVM, and
/// an extender that ends its packet.
fn is_for_users(word: u32) -> bool {
    let is_guest = matches!(word >> 21, 0x310 | 0x318 | 0x341 | 0x351);
    !is_guest && !matches!(word >> 24, 0x00..=0x0f | 0x67 | 0x6d..=0x6f)
}

/// The lines after each symbol of a listing.
fn packets(listing: &str) -> impl Iterator<Item = &str> {
    listing.split(">:\n").skip(1).map(|text| text.split("\n\n").next().unwrap_or(text).trim_end())
}
