//! The types that are tested, and the values at which operations on them change their ways.

use tombolo::ir::Type;

pub(crate) const WIDTHS: [u32; 8] = [1, 8, 16, 24, 32, 48, 64, 128];
pub(crate) const FLOATS: [Type; 2] = [Type::F32, Type::F64];

/// Bits with no pattern, and no two bytes alike.
pub(crate) const MIXED: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c834;

pub(crate) fn int(bits: u32) -> Type {
    Type::int(bits).expect("a width that the IR has")
}

pub(crate) fn integers() -> impl Iterator<Item = Type> + Clone {
    WIDTHS.into_iter().map(int)
}

pub(crate) fn all_types() -> impl Iterator<Item = Type> + Clone {
    integers().chain(FLOATS).chain([Type::PTR])
}

pub(crate) fn bits(ty: Type) -> u32 {
    ty.bits_with(32)
}

pub(crate) fn mask(ty: Type) -> u128 {
    u128::MAX >> (128 - bits(ty))
}

/// The distinct values that `numbers` have as a `ty`.
pub(crate) fn distinct(ty: Type, numbers: impl IntoIterator<Item = i128>) -> Vec<u128> {
    let mut values: Vec<u128> = numbers.into_iter().map(|it| it as u128 & mask(ty)).collect();
    values.sort_unstable();
    values.dedup();
    values
}

/// The ends of the type's range, of immediate fields, of literals and of words.
pub(crate) fn boundaries(ty: Type) -> Vec<u128> {
    if ty.is_float() {
        return float_boundaries(ty);
    }
    let sign = 1_i128 << (bits(ty) - 1);
    let powers = [7, 8, 15, 16, 31, 32, 64].into_iter().flat_map(|k| [(1 << k) - 1, 1 << k]);
    let others = [0, 1, 2, -1, -2, -128, -129, -32768, -1 << 32, MIXED as i128];
    distinct(ty, powers.chain(others).chain([sign, sign.wrapping_sub(1), sign.wrapping_add(1)]))
}

/// A few values that between them set and clear every bit.
pub(crate) fn samples(ty: Type) -> Vec<u128> {
    distinct(ty, [0, 1, -1, 1 << (bits(ty) - 1), MIXED as i128, !MIXED as i128])
}

fn float_boundaries(ty: Type) -> Vec<u128> {
    let small = [0.0, -0.0, 0.5, 1.0, -1.0, 1.5, -2.5, 0.1, 127.9, -128.5, 255.0, 65535.5];
    let large = [2147483648.0, -2147483648.0, 4294967040.0, 1e14, 9.3e18, f64::INFINITY, f64::NAN];
    let encode = |value: f64| match ty {
        Type::F32 => (value as f32).to_bits().into(),
        _ => value.to_bits().into(),
    };
    let (least, greatest) = (1, encode(f64::INFINITY) - 1);
    small.into_iter().chain(large).map(encode).chain([least, greatest]).collect()
}

/// A constant as an operand, with its type.
pub(crate) fn constant(ty: Type, value: u128) -> String {
    format!("{ty} {value:#x}")
}

/// Every way to take one value from each list.
pub(crate) fn combinations(lists: &[Vec<u128>]) -> Vec<Vec<u128>> {
    lists.iter().fold(vec![Vec::new()], |heads, list| {
        let extended = |head: &Vec<u128>| {
            list.iter().map(|&last| [head, &[last][..]].concat()).collect::<Vec<_>>()
        };
        heads.iter().flat_map(extended).collect()
    })
}
