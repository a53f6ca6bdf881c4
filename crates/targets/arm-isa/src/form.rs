//! The indexes of the instruction table, by bits and by mnemonic, built at compile time.

use tombolo_target::{Flags, Opcode};

use crate::opcode::{COUNT, ROWS};

/// A bit for each row.
type RowSet = [u64; COUNT.div_ceil(64)];

/// For each value of each of a word's eight digits, the rows that allow it, aliases aside.
static BY_DIGIT: [[RowSet; 16]; 8] = {
    let (mut table, mut index) = ([[[0; _]; 16]; 8], 0);
    while index < COUNT {
        let (row, mut digit) = (&ROWS[index], 0);
        let (bits, free) = (row.bits() as usize, row.operand_bits() as usize);
        while digit < 8 && !row.has(Flags::ALIAS) {
            let (bits, free) = (bits >> (4 * digit) & 15, free >> (4 * digit) & 15);
            // Counts down through every value of the operands' bits.
            let mut operands = free;
            loop {
                table[digit][bits | operands][index / 64] |= 1 << (index % 64);
                if operands == 0 {
                    break;
                }
                operands = (operands - 1) & free;
            }
            digit += 1;
        }
        index += 1;
    }
    table
};

/// The rows whose fixed bits `word` has, in the order of the table.
#[inline]
pub(crate) fn with_bits(word: u32) -> impl Iterator<Item = Opcode> {
    let sets: [&RowSet; 8] =
        core::array::from_fn(|digit| &BY_DIGIT[digit][word as usize >> (4 * digit) & 15]);
    (0..COUNT.div_ceil(64)).flat_map(move |part| {
        let all = sets.iter().fold(u64::MAX, |rows, set| rows & set[part]);
        core::iter::successors(Some(all), |rows| Some(rows & rows.checked_sub(1)?))
            .take_while(|&rows| rows != 0)
            .map(move |rows| Opcode::new((64 * part) as u16 + rows.trailing_zeros() as u16))
    })
}

/// The start of a row's syntax, up to its condition, its type or its operands.
pub(crate) const fn stem(syntax: &str) -> &[u8] {
    let (bytes, mut length) = (syntax.as_bytes(), 1);
    while length < bytes.len() && !matches!(bytes[length], b'{' | b'.' | b' ') {
        length += 1;
    }
    bytes.split_at(length).0
}

const BUCKETS: usize = 1024;
const END: u16 = u16::MAX;

#[inline]
const fn bucket(mut stem: &[u8]) -> usize {
    let mut hash = 0u32;
    while let [byte, rest @ ..] = stem {
        (hash, stem) = ((hash ^ *byte as u32).wrapping_mul(0x9e37_79b1), rest);
    }
    (hash >> (32 - BUCKETS.ilog2())) as usize
}

/// The first row of each bucket of stems, and the next one after each row.
static BY_STEM: ([u16; BUCKETS], [u16; COUNT]) = {
    let (mut first, mut next, mut index) = ([END; BUCKETS], [END; COUNT], COUNT);
    while index > 0 {
        index -= 1;
        let bucket = bucket(stem(ROWS[index].syntax()));
        (next[index], first[bucket]) = (first[bucket], index as u16);
    }
    (first, next)
};

/// The rows that have the stem `wanted`, in the order of the table.
#[inline]
pub(crate) fn with_stem(wanted: &[u8]) -> impl Iterator<Item = Opcode> {
    let link = |index: u16| (index != END).then_some(Opcode::new(index));
    core::iter::successors(link(BY_STEM.0[bucket(wanted)]), move |row| link(BY_STEM.1[row.index()]))
        .filter(move |row| stem(ROWS[row.index()].syntax()) == wanted)
}
