//! The numbers that a field does not hold as they are.
//!
//! A constant of a 32-bit operation may be given signed or unsigned.

use tombolo_target::Coding;

/// Declares codings from pairs of functions that have a width as their parameter.
macro_rules! sized {
    ($($name:ident = $encode:ident $decode:ident $width:literal $what:literal;)*) => {$(
        pub(crate) static $name: Coding = Coding::new($what, $encode::<$width>, $decode::<$width>);
    )*};
}

sized! {
    MASK_W = mask_field mask 32 "a repeated, rotated run of ones in 32 bits";
    MASK_X = mask_field mask 64 "a repeated, rotated run of ones";
    MOVEMASK_W = mask_field moved_mask 32 "a constant that one instruction can make";
    MOVEMASK_X = mask_field moved_mask 64 "a constant that one instruction can make";
    WIDE_W = wide_field wide 32 "a constant that one instruction can make";
    WIDE_X = wide_field wide 64 "a constant that one instruction can make";
    INVERSE_W = inverse_field inverse 32 "a constant that one instruction can make";
    INVERSE_X = inverse_field inverse 64 "a constant that one instruction can make";
    LEFT_W = left_field left 32 "a shift from 0 to 31";
    LEFT_X = left_field left 64 "a shift from 0 to 63";
    POSITION_W = position_field position 32 "a bit from 0 to 31";
    POSITION_X = position_field position 64 "a bit from 0 to 63";
    WIDTH_W = width_field width 32 "a width from 1 to 32";
    WIDTH_X = width_field width 64 "a width from 1 to 64";
    DOWN_8 = down_field down 8 "a number from 1 to 8";
    DOWN_16 = down_field down 16 "a number from 1 to 16";
    DOWN_32 = down_field down 32 "a number from 1 to 32";
    DOWN_64 = down_field down 64 "a number from 1 to 64";
}

/// Declares codings whose field counts through a list of values.
macro_rules! listed {
    ($($name:ident = $values:tt $what:literal;)*) => {$(
        pub(crate) static $name: Coding = Coding::new(
            $what,
            |value| $values.iter().position(|&listed| listed == Some(value)).map(|index| index as u32),
            |field| *$values.get(field as usize)?,
        );
    )*};
}

listed! {
    ROTATION = ([0, 90, 180, 270].map(Some)) "0, 90, 180 or 270";
    ODD_ROTATION = ([90, 270].map(Some)) "90 or 270";
    ONES = ([8, 16].map(Some)) "8 or 16";
    UNROTATED = ([0, 1, 2].map(Some)) "`lsl`, `lsr` or `asr`";
    NARROW = [Some(0), Some(1), Some(2), None, Some(4), Some(5), Some(6)] "an extension of a `w` register";
}

/// A register that is two operands of the instruction that an alias stands for.
pub(crate) static TWICE: Coding = Coding::new(
    "a register",
    |number| Some((number << 5 | number) as u32),
    |field| (field >> 5 == field & 31).then_some((field & 31).into()),
);

pub(crate) static OPPOSITE: Coding = Coding::new(
    "a condition other than `al` and `nv`",
    |value| (0..14).contains(&value).then_some(value as u32 ^ 1),
    |field| (field < 14).then_some((field ^ 1).into()),
);

pub(crate) static SYSTEM: Coding = Coding::new(
    "a system register",
    |value| (0x8000..=0xffff).contains(&value).then_some(value as u32 & 0x7fff),
    |field| Some((field | 0x8000).into()),
);

pub(crate) static FLOAT: Coding = Coding::new(
    "n/16 times 2^e, with n from 16 to 31, e from -3 to 4, and either sign",
    |bits| {
        let field = (bits >> 56 & 0x80 | bits >> 48 & 0x7f) as u32;
        (float(field) == bits).then_some(field)
    },
    |field| Some(float(field)),
);

pub(crate) static BYTES: Coding = Coding::new(
    "a constant whose bytes are each 0 or 0xff",
    |value| {
        let field = (0..8).fold(0, |field, byte| field | (value >> (8 * byte) & 1) << byte) as u32;
        (bytes(field) == value).then_some(field)
    },
    |field| Some(bytes(field)),
);

/// The `f64` that has a sign, three bits of exponent and four of fraction.
fn float(field: u32) -> i64 {
    let exponent = if field & 0x40 == 0 { 0x4000 } else { 0x3fc0 };
    i64::from((field & 0x80) << 8 | exponent | field & 0x3f) << 48
}

fn bytes(field: u32) -> i64 {
    i64::from_le_bytes(core::array::from_fn(|byte| 0xff * (field >> byte & 1) as u8))
}

/// The low `bits` bits, 1 to 64.
const fn ones(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

/// The bits of `value`, if it fits a register of `WIDTH` bits.
fn truncate<const WIDTH: u32>(value: i64) -> Option<u64> {
    (WIDTH == 64 || matches!(value >> 32, 0 | -1)).then_some(value as u64 & ones(WIDTH))
}

fn signed<const WIDTH: u32>(bits: u64) -> i64 {
    (bits as i64) << (64 - WIDTH) >> (64 - WIDTH)
}

/// N:immr:imms. The top of N:imms gives the period, the rest the number of ones, immr the rotation.
fn mask_field<const WIDTH: u32>(value: i64) -> Option<u32> {
    let bits = truncate::<WIDTH>(value)? * (u64::MAX / ones(WIDTH));
    let starts = bits & !bits.rotate_left(1);
    let period = 64u32.checked_div(starts.count_ones())?;
    if !period.is_power_of_two() || bits.rotate_left(period) != bits {
        return None;
    }
    let length = (bits & ones(period)).count_ones();
    let rotation = (period - starts.trailing_zeros()) % period;
    Some((period & 64) << 6 | rotation << 6 | (!(2 * period - 1) | (length - 1)) & 63)
}

fn mask<const WIDTH: u32>(field: u32) -> Option<i64> {
    let period = 1 << (field >> 6 & 64 | !field & 63).checked_ilog2()?;
    let (length, rotation) = (field % period + 1, (field >> 6) % period);
    let bits = (ones(length) * (u64::MAX / ones(period))).rotate_right(rotation);
    (length != period).then_some((bits & ones(WIDTH)) as i64)
}

/// `mov` only stands for a mask that `movz` and `movn` cannot make.
fn moved_mask<const WIDTH: u32>(field: u32) -> Option<i64> {
    let value = signed::<WIDTH>(mask::<WIDTH>(field)? as u64);
    wide_field::<WIDTH>(value).or(inverse_field::<WIDTH>(value)).is_none().then_some(value)
}

/// hw:imm16.
fn wide_field<const WIDTH: u32>(value: i64) -> Option<u32> {
    let bits = truncate::<WIDTH>(value)?;
    let part = bits.trailing_zeros() / 16 % 4;
    u16::try_from(bits >> (16 * part)).ok().map(|bits| part << 16 | u32::from(bits))
}

fn wide<const WIDTH: u32>(field: u32) -> Option<i64> {
    let value = signed::<WIDTH>(u64::from(field & 0xffff) << (16 * (field >> 16)));
    (wide_field::<WIDTH>(value) == Some(field)).then_some(value)
}

fn inverse_field<const WIDTH: u32>(value: i64) -> Option<u32> {
    wide_field::<WIDTH>(!value)
}

fn inverse<const WIDTH: u32>(field: u32) -> Option<i64> {
    Some(!wide::<WIDTH>(field)?).filter(|&value| wide_field::<WIDTH>(value).is_none())
}

/// immr:imms.
fn left_field<const WIDTH: u32>(value: i64) -> Option<u32> {
    Some(position_field::<WIDTH>(value)? * WIDTH + (WIDTH - 1 - value as u32))
}

fn left<const WIDTH: u32>(field: u32) -> Option<i64> {
    position::<WIDTH>(field / WIDTH).filter(|&value| left_field::<WIDTH>(value) == Some(field))
}

/// The rotation to the right that takes bit 0 to bit `value`.
fn position_field<const WIDTH: u32>(value: i64) -> Option<u32> {
    (0..WIDTH.into()).contains(&value).then(|| (WIDTH - value as u32) % WIDTH)
}

fn position<const WIDTH: u32>(field: u32) -> Option<i64> {
    position_field::<WIDTH>(field.into()).map(i64::from)
}

fn width_field<const WIDTH: u32>(value: i64) -> Option<u32> {
    (1..=WIDTH.into()).contains(&value).then(|| value as u32 - 1)
}

fn width<const WIDTH: u32>(field: u32) -> Option<i64> {
    (field < WIDTH).then(|| i64::from(field) + 1)
}

fn down_field<const MAX: u32>(value: i64) -> Option<u32> {
    (1..=MAX.into()).contains(&value).then(|| MAX - value as u32)
}

fn down<const MAX: u32>(field: u32) -> Option<i64> {
    MAX.checked_sub(field).map(i64::from)
}
