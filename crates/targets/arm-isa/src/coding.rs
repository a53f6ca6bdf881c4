//! How the fields that hold no plain number hold theirs.

use tombolo_target::Coding;

use crate::operand::Shift;

/// The operand that stands for a field's `value` which is not the usual code of any number, such
/// as an offset of -0. Only the decoder and the parser make these.
pub(crate) const fn verbatim(value: u32) -> i64 {
    i64::MIN + value as i64
}

pub(crate) fn as_verbatim(number: i64) -> Option<u32> {
    u32::try_from(number.wrapping_sub(i64::MIN)).ok()
}

/// The 32 bits that `number` is, read as either signed or unsigned.
pub(crate) fn word(number: i64) -> Option<u32> {
    u32::try_from(number).ok().or(i32::try_from(number).ok().map(|number| number as u32))
}

fn signed(word: u32) -> i64 {
    (word as i32).into()
}

/// A field whose values stand for these numbers, in order. A -1 stands for none.
macro_rules! listed {
    ($description:literal, $numbers:expr) => {
        Coding::new(
            $description,
            |number| {
                $numbers.iter().position(|&it| it == number && it >= 0).map(|code| code as u32)
            },
            |code| $numbers.get(code as usize).copied().filter(|&number| number >= 0),
        )
    };
}

/// A field that holds its number as it is, but only one that passes a test.
macro_rules! only {
    ($description:literal, $test:expr) => {
        Coding::new(
            $description,
            |number| u32::try_from(number).ok().filter(|&code| $test(code)),
            |code| $test(code).then_some(code.into()),
        )
    };
}

pub(crate) const CONDITION: Coding = only!("a condition", |code| code < 15);

/// The field for `value`, with the least rotation.
pub(crate) fn rotate(value: u32) -> Option<u32> {
    let halved = (0..16).find(|halved| value.rotate_left(2 * halved) < 256)?;
    Some(halved << 8 | value.rotate_left(2 * halved))
}

fn unrotate(code: u32) -> u32 {
    (code & 0xff).rotate_right(2 * (code >> 8 & 15))
}

pub(crate) const ROTATED: Coding = Coding::new(
    "8 bits rotated by an even count",
    |number| rotate(word(number)?),
    |code| {
        Some(if rotate(unrotate(code)) == Some(code) {
            signed(unrotate(code))
        } else {
            verbatim(code)
        })
    },
);

/// `adr` is `add` or `sub`, which the two bits above the immediate choose.
fn encode_address(number: i64) -> Option<u32> {
    let operation = if number < 0 { 1 } else { 2 };
    Some(operation << 12 | rotate(word(number.checked_abs()?)?)?)
}

pub(crate) const ADDRESS: Coding =
    Coding::new("a distance of 8 bits rotated by an even count", encode_address, |code| {
        let number = i64::from(unrotate(code)) * if code >> 12 == 1 { -1 } else { 1 };
        (encode_address(number) == Some(code)).then_some(number)
    });

/// A magnitude of `BITS` bits in units of `SCALE`, under a bit that is set unless it is negative.
const fn offset<const BITS: u32, const SCALE: i64>() -> Coding {
    Coding::new(
        "an offset",
        |number| {
            Some(
                u32::from(number >= 0) << BITS
                    | u32::try_from((number / SCALE).unsigned_abs()).ok()?,
            )
        },
        |code| {
            let magnitude = i64::from(code & !(1 << BITS)) * SCALE;
            Some(match code >> BITS {
                0 if magnitude == 0 => verbatim(0),
                0 => -magnitude,
                _ => magnitude,
            })
        },
    )
}

pub(crate) const OFFSET_12: Coding = offset::<12, 1>();
pub(crate) const OFFSET_8: Coding = offset::<8, 1>();
pub(crate) const OFFSET_WORDS: Coding = offset::<8, 4>();

pub(crate) const FROM_1: Coding = Coding::new(
    "positive",
    |number| u32::try_from(number - 1).ok(),
    |code| Some(i64::from(code) + 1),
);

/// A count of 32 is held as 0.
pub(crate) const COUNT_TO_32: Coding = Coding::new(
    "from 1 to 32",
    |number| Some(number as u32 & 31),
    |code| Some(if code == 0 { 32 } else { code.into() }),
);

pub(crate) const NOT_ZERO: Coding = only!("other than 0", |code| code != 0);

/// The number of a fixed-point value's bits that are not whole.
const fn fraction<const SIZE: i64>() -> Coding {
    Coding::new(
        "no more than the size",
        |number| u32::try_from(SIZE - number).ok(),
        |code| Some(SIZE - i64::from(code)).filter(|&number| number >= 0),
    )
}

pub(crate) const FRACTION_16: Coding = fraction::<16>();
pub(crate) const FRACTION_32: Coding = fraction::<32>();

fn encode_shift(number: i64) -> Option<u32> {
    let is_right = number & 3 == Shift::Lsr as i64 || number & 3 == Shift::Asr as i64;
    let counts = if is_right { 1..=32 } else { 0..=31 };
    counts.contains(&(number >> 2)).then_some(number as u32 & 0x7f)
}

fn decode_shift(code: u32) -> Option<i64> {
    Some(if matches!(code, 1 | 2) { 32 << 2 | code } else { code }.into())
}

pub(crate) const SHIFT: Coding = Coding::new(
    "`lsl` or `ror` by up to 31, `lsr` or `asr` by up to 32, or `rrx`",
    encode_shift,
    decode_shift,
);
pub(crate) const SHIFT_LEFT_OR_SIGNED: Coding = Coding::new(
    "`lsl` by up to 31, or `asr` by up to 32",
    |number| encode_shift(number).filter(|code| code & 1 == 0).map(|code| code >> 1),
    |code| decode_shift(code << 1),
);
pub(crate) const SHIFT_LEFT: Coding = Coding::new(
    "`lsl` by up to 31",
    |number| encode_shift(number).filter(|code| code & 3 == 0).map(|code| code >> 2),
    |code| decode_shift(code << 2),
);
pub(crate) const ROTATION: Coding = listed!(
    "`ror` by 0, 8, 16 or 24",
    [Shift::NONE, Shift::Ror.by(8), Shift::Ror.by(16), Shift::Ror.by(24)]
);

/// A list of one is not this instruction, but the encoder turns it into the one that it is.
pub(crate) const STACK_LIST: Coding = Coding::new(
    "at least one register",
    |number| NOT_ZERO.encode(number),
    |code| (code.count_ones() > 1).then_some(code.into()),
);
pub(crate) const LIST_WITH_PC: Coding = only!("a list that has `pc`", |code| code >= 0x8000);

/// The first register and the length of a list without gaps.
fn run(number: i64) -> Option<(u32, u32)> {
    let list = word(number).filter(|&list| list != 0)?;
    let (first, length) = (list.trailing_zeros(), list.count_ones());
    (first + length + list.leading_zeros() == 32).then_some((first, length))
}

fn list_of(first: u32, length: u32) -> Option<i64> {
    (length != 0 && first + length <= 32).then(|| ((1 << length) - 1) << first)
}

pub(crate) const SINGLES: Coding = Coding::new(
    "consecutive S registers",
    |number| run(number).map(|(first, length)| (first & 1) << 12 | (first >> 1) << 8 | length),
    |code| list_of((code >> 8 & 15) << 1 | code >> 12, code & 0xff),
);
pub(crate) const DOUBLES: Coding = Coding::new(
    "up to 16 consecutive D registers",
    |number| run(number).filter(|run| run.1 <= 16).map(|(first, length)| first << 8 | length << 1),
    |code| list_of(code >> 8, (code & 0xff) >> 1).filter(|_| code & 1 == 0 && code & 0xff <= 32),
);

/// A Q register goes by its first D register.
pub(crate) const QUAD: Coding = Coding::new(
    "a Q register",
    |number| Some(2 * number as u32),
    |code| (code & 1 == 0).then_some((code / 2).into()),
);

/// A register that stands in the fields of both `m` and `n`, whose bits interleave.
const fn both<const SCALE: u32>() -> Coding {
    fn twice(number: u32) -> u32 {
        number | (number >> 4) << 5 | (number & 15) << 6
    }
    Coding::new(
        "a register",
        |number| Some(twice(number as u32 * SCALE)),
        |code| (twice((code & 31) / SCALE * SCALE) == code).then_some(((code & 31) / SCALE).into()),
    )
}

pub(crate) const BOTH_DOUBLE: Coding = both::<1>();
pub(crate) const BOTH_QUAD: Coding = both::<2>();

/// The other two values say how the base changes.
pub(crate) const STRIDE: Coding =
    only!("a register other than `sp` and `pc`", |code| code != 13 && code != 15);

pub(crate) const SIZE_8_TO_16: Coding = listed!("8 or 16", [8, 16]);
pub(crate) const SIZE_8_TO_32: Coding = listed!("8, 16 or 32", [8, 16, 32]);
pub(crate) const SIZE_8_TO_64: Coding = listed!("8, 16, 32 or 64", [8, 16, 32, 64]);
pub(crate) const SIZE_16_TO_32: Coding = listed!("16 or 32", [-1, 16, 32]);
pub(crate) const SIZE_16_TO_64: Coding = listed!("16, 32 or 64", [16, 32, 64]);
pub(crate) const SIZE_32_TO_8: Coding = listed!("8, 16 or 32", [32, 16, 8]);
pub(crate) const SIZE_ONE_HOT: Coding = listed!("8, 16 or 32", [-1, 8, 16, -1, 32]);

pub(crate) const JUST_8: Coding = listed!("8", [8]);
pub(crate) const JUST_16: Coding = listed!("16", [16]);
pub(crate) const JUST_32: Coding = listed!("32", [32]);

/// A size that is `FACTOR` times the field's highest bit, which is from 8 to `LIMIT`.
const fn top_bit<const FACTOR: i64, const LIMIT: u32>(description: &'static str) -> Coding {
    Coding::new(
        description,
        |number| {
            let code = u32::try_from(number / FACTOR).ok().filter(|_| number % FACTOR == 0)?;
            (code.is_power_of_two() && (8..=LIMIT).contains(&code)).then_some(code)
        },
        |code| (code >= 8).then(|| FACTOR << code.ilog2()),
    )
}

pub(crate) const TOP_BIT_TO_32: Coding = top_bit::<1, 32>("8, 16 or 32");
pub(crate) const TOP_BIT_TO_64: Coding = top_bit::<1, 64>("8, 16, 32 or 64");
pub(crate) const TWICE_TOP_BIT: Coding = top_bit::<2, 32>("16, 32 or 64");

pub(crate) const ALIGNED_16: Coding = listed!("an alignment of 16 bits", [0, 16]);
pub(crate) const ALIGNED_32: Coding = listed!("an alignment of 32 bits", [0, 32]);
pub(crate) const ALIGNED_32_TWICE: Coding = listed!("an alignment of 32 bits", [0, -1, -1, 32]);
pub(crate) const ALIGNED_64: Coding = listed!("an alignment of 64 bits", [0, 64]);
pub(crate) const ALIGNED_128: Coding = listed!("an alignment of 64 or 128 bits", [0, 64, 128]);
pub(crate) const ALIGNED_ALL_32: Coding =
    listed!("an alignment of 64 or 128 bits", [0, 64, -1, 128]);
pub(crate) const ALIGNED_256: Coding =
    listed!("an alignment of 64, 128 or 256 bits", [0, 64, 128, 256]);

fn expand_float(code: u32) -> u32 {
    let exponent = if code & 0x40 == 0 { 0x20 } else { 0x1f };
    (code & 0x80) << 24 | exponent << 25 | (code & 0x3f) << 19
}

pub(crate) const FLOAT: Coding = Coding::new(
    "the bits of a number of the form n/16 * 2^e, for n from 16 to 31 and e from -3 to 4",
    |number| {
        let bits = word(number)?;
        Some(bits >> 24 & 0x80 | bits >> 19 & 0x7f).filter(|&code| expand_float(code) == bits)
    },
    |code| Some(signed(expand_float(code))),
);

/// One byte that is not 0, in any of the `BYTES` of a lane.
fn encode_byte<const BYTES: u32>(number: i64) -> Option<u32> {
    let lane = word(number)?;
    let place = (0..BYTES).find(|place| lane & !(0xff << (8 * place)) == 0)?;
    Some(place << 8 | lane >> (8 * place))
}

fn decode_byte(code: u32) -> Option<i64> {
    (code == 0 || code & 0xff != 0).then(|| signed((code & 0xff) << (8 * (code >> 8))))
}

pub(crate) const LANE_16: Coding =
    Coding::new("one byte of 16 bits", encode_byte::<2>, decode_byte);
pub(crate) const LANE_32: Coding =
    Coding::new("one byte of 32 bits", encode_byte::<4>, decode_byte);

fn encode_byte_or_ones(number: i64) -> Option<u32> {
    match (encode_byte::<4>(number), word(number)?.to_be_bytes().map(u32::from)) {
        (Some(code), _) => Some((code >> 8) << 9 | code & 0xff),
        (None, [0, 0, byte, 0xff]) => Some(0xc00 | byte),
        (None, [0, byte, 0xff, 0xff]) => Some(0xd00 | byte),
        _ => None,
    }
}

pub(crate) const LANE_32_WITH_ONES: Coding = Coding::new(
    "one byte of 32 bits, which one or two bytes of ones may follow",
    encode_byte_or_ones,
    |code| {
        let lane = match code >> 8 {
            0xc => (code & 0xff) << 8 | 0xff,
            0xd => (code & 0xff) << 16 | 0xffff,
            mode => (code & 0xff) << (8 * (mode >> 1 & 3)),
        };
        Some(signed(lane)).filter(|&lane| encode_byte_or_ones(lane) == Some(code))
    },
);

/// The words of coprocessors 10 and 11 are those of VFP and NEON, but old code spells them so.
pub(crate) const COPROCESSOR: Coding = Coding::new(
    "a coprocessor",
    |number| u32::try_from(number).ok(),
    |code| (code >> 1 != 5).then_some(code.into()),
);

pub(crate) const STATUS_FIELDS: Coding = only!("at least one field", |code| code & 15 != 0);
pub(crate) const READABLE: Coding =
    only!("a register that can be read", |code| matches!(code, 0 | 1 | 6..=10));
pub(crate) const WRITABLE: Coding =
    only!("a register that can be written", |code| matches!(code, 0 | 1 | 8..=10));
