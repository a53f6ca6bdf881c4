//! How numbers get into registers.

use smallvec::SmallVec;
use tombolo_aarch64_isa::opcode::{self, *};
use tombolo_target::Opcode;

/// The instructions that put a constant in a general register alone. The 32-bit ones clear the rest.
const MOVES: [(Opcode, bool); 6] = [
    (MOV_WIDE_X, false),
    (MOV_INVERSE_X, false),
    (MOV_MASK_X, false),
    (MOV_INVERSE_W, true),
    (MOV_MASK_W, true),
    (MOV_WIDE_W, true),
];

/// The one instruction that makes `number`, and its operand.
pub(crate) fn single_move(number: i64) -> Option<(Opcode, i64)> {
    MOVES.into_iter().find_map(|(op, is_narrow)| {
        let value = if is_narrow { (u32::try_from(number).ok()? as i32).into() } else { number };
        opcode::accepts(op, 1, value).then_some((op, value))
    })
}

/// The number that a [single move](single_move) with this operand makes.
pub(crate) fn moved(op: Opcode, operand: i64) -> Option<i64> {
    let (_, is_narrow) = MOVES.into_iter().find(|it| it.0 == op)?;
    Some(if is_narrow { (operand as u32).into() } else { operand })
}

/// The fewest moves that make `number`: each an opcode, 16 bits and their shift.
pub(crate) fn moves(number: i64) -> SmallVec<[(Opcode, i32, i32); 4]> {
    let parts = [0, 16, 32, 48].map(|shift| ((number >> shift) as u16, shift));
    let count = |filler| parts.iter().filter(|part| part.0 == filler).count();
    let (first, filler) = if count(0xffff) > count(0) { (MOVN_X, 0xffff) } else { (MOVZ_X, 0) };
    let mut needed = parts.into_iter().filter(|part| part.0 != filler);
    let (bits, shift) = needed.next().unwrap_or((filler, 0));
    let rest = needed.map(|(bits, shift)| (MOVK_X, bits.into(), shift));
    [(first, (bits ^ filler).into(), shift)].into_iter().chain(rest).collect()
}

/// The one instruction that fills both halves of a vector register with `bits`, and its operands.
pub(crate) fn vector_move(bits: u64) -> Option<(Opcode, SmallVec<[i64; 2]>)> {
    let with = |op, operands: &[i64]| Some((op, SmallVec::from_slice(operands)));
    if opcode::accepts(MOVI_2D, 1, bits as i64) {
        return with(MOVI_2D, &[bits as i64]);
    }
    if opcode::accepts(FMOV_IMM_2D, 1, bits as i64) {
        return with(FMOV_IMM_2D, &[bits as i64]);
    }
    let repeats = |width: u32| bits.rotate_left(width) == bits;
    if repeats(8) {
        return with(MOVI_16B, &[bits as i64 & 0xff]);
    }
    for (width, plain, inverted) in [(16, MOVI_8H, MVNI_8H), (32, MOVI_4S, MVNI_4S)] {
        for (op, lane) in [(plain, bits), (inverted, !bits)] {
            let lane = (lane & ((1 << width) - 1)) as i64;
            let shift = i64::from(lane.trailing_zeros() & 24);
            if repeats(width) && lane >> shift <= 0xff {
                return with(op, &[lane >> shift, shift]);
            }
        }
    }
    let single = f64::from(f32::from_bits(bits as u32)).to_bits() as i64;
    (repeats(32) && opcode::accepts(FMOV_IMM_4S, 1, single))
        .then(|| with(FMOV_IMM_4S, &[single]))?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moves_make_their_number() {
        let parts = [0, 1, 0x8000, 0xfffe, 0xffff];
        for index in 0..625usize {
            let part = |place: u32| parts[index / 5usize.pow(place) % 5] << (16 * place);
            let number: i64 = (0..4).map(part).fold(0, |all, part| all | part);
            let made = moves(number).into_iter().fold(0, |old: i64, (op, bits, shift)| {
                let bits = i64::from(bits) << shift;
                match op {
                    MOVZ_X => bits,
                    MOVN_X => !bits,
                    _ => old & !(0xffff << shift) | bits,
                }
            });
            assert_eq!(made, number);
            assert!(single_move(number).is_none_or(|(op, it)| moved(op, it) == Some(number)));
        }
    }
}
