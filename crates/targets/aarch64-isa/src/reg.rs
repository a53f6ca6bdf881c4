//! The registers.
//!
//! A register has one id whatever part of it an instruction uses: `w3` is [`X3`], and `s3` and
//! `v3.4s` are [`V3`]. A [run] of vector registers and a [pair] of general ones are registers too,
//! with the units of their members.
//!
//! A call preserves only half of some vector registers, so each has two units. Its [low] half is a
//! register that any instruction takes in its place, for values of up to 64 bits.

use tombolo_target::{Reg, RegSet, RegisterRow};

macro_rules! registers {
    ($($reg:ident = $id:literal,)*) => {$(
        #[doc = concat!("The register ", stringify!($reg), ".")]
        pub const $reg: Reg = Reg::new($id);
    )*};
}

registers! {
    X0 = 0, X1 = 1, X2 = 2, X3 = 3, X4 = 4, X5 = 5, X6 = 6, X7 = 7,
    X8 = 8, X9 = 9, X10 = 10, X11 = 11, X12 = 12, X13 = 13, X14 = 14, X15 = 15,
    X16 = 16, X17 = 17, X18 = 18, X19 = 19, X20 = 20, X21 = 21, X22 = 22, X23 = 23,
    X24 = 24, X25 = 25, X26 = 26, X27 = 27, X28 = 28, X29 = 29, X30 = 30, SP = 31,
    ZR = 32,
    V0 = 33, V1 = 34, V2 = 35, V3 = 36, V4 = 37, V5 = 38, V6 = 39, V7 = 40,
    V8 = 41, V9 = 42, V10 = 43, V11 = 44, V12 = 45, V13 = 46, V14 = 47, V15 = 48,
    V16 = 49, V17 = 50, V18 = 51, V19 = 52, V20 = 53, V21 = 54, V22 = 55, V23 = 56,
    V24 = 57, V25 = 58, V26 = 59, V27 = 60, V28 = 61, V29 = 62, V30 = 63, V31 = 64,
    NZCV = 65, FPCR = 66, TPIDR = 67,
}

/// The frame pointer.
pub const FP: Reg = X29;
/// The link register.
pub const LR: Reg = X30;

const FIRST_RUN: usize = TPIDR.index() + 1;
const FIRST_PAIR: usize = FIRST_RUN + 3 * 32;
const FIRST_LOW: usize = FIRST_PAIR + 16;
const COUNT: usize = FIRST_LOW + 32;

/// The unit of the upper half of V0. The lower halves and the rest have the numbers of their ids.
const FIRST_HIGH_UNIT: usize = FIRST_RUN;

/// The general register `number`, from 0 to 30.
#[inline]
pub const fn general(number: usize) -> Reg {
    assert!(number < 31);
    Reg::new(number as u8)
}

/// The vector register `number`, from 0 to 31.
#[inline]
pub const fn vector(number: usize) -> Reg {
    run(number, 1)
}

/// The low 64 bits of the vector register `number`.
#[inline]
pub const fn low(number: usize) -> Reg {
    assert!(number < 32);
    Reg::new((FIRST_LOW + number) as u8)
}

/// The number of a register in an instruction, or that of a run's first.
#[inline]
pub const fn number(reg: Reg) -> usize {
    ROWS[reg.index()].encoding() as usize
}

/// The `length` vector registers, 1 to 4, that start with number `first`. V0 follows V31.
#[inline]
pub const fn run(first: usize, length: usize) -> Reg {
    assert!(first < 32 && 1 <= length && length <= 4);
    let start = if length == 1 { V0.index() } else { FIRST_RUN + 32 * (length - 2) };
    Reg::new((start + first) as u8)
}

/// The general register with the even number `first`, and the next. ZR follows X30.
#[inline]
pub const fn pair(first: usize) -> Reg {
    assert!(first < 32 && first.is_multiple_of(2));
    Reg::new((FIRST_PAIR + first / 2) as u8)
}

/// The single registers that `reg` is made of, in order.
pub fn members(reg: Reg) -> impl ExactSizeIterator<Item = Reg> {
    let length = match reg.index() {
        id @ FIRST_RUN..FIRST_PAIR => 2 + (id - FIRST_RUN) / 32,
        FIRST_PAIR..FIRST_LOW => 2,
        _ => 1,
    };
    (0..length).map(move |position| member(reg.index(), position))
}

/// The units that `reg` occupies.
#[inline]
pub const fn units(reg: Reg) -> RegSet {
    ROWS[reg.index()].units()
}

const fn member(id: usize, position: usize) -> Reg {
    match id {
        ..FIRST_RUN | FIRST_LOW.. => Reg::new(id as u8),
        FIRST_RUN..FIRST_PAIR => vector((id - FIRST_RUN + position) % 32),
        _ => match 2 * (id - FIRST_PAIR) + position {
            31 => ZR,
            number => general(number),
        },
    }
}

/// A name for each of the 32 numbers.
macro_rules! numbered {
    ($prefix:literal, $suffix:literal) => {
        numbered!($prefix, $suffix:
            0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31)
    };
    ($prefix:literal, $suffix:literal: $($number:literal)*) => {
        [$(concat!($prefix, $number, $suffix)),*]
    };
}

pub(crate) static ROWS: [RegisterRow; COUNT] = {
    const RUNS: [[&str; 32]; 3] =
        [numbered!("v", "x2"), numbered!("v", "x3"), numbered!("v", "x4")];
    let mut rows = [RegisterRow::new("", RegSet::EMPTY, 0); COUNT];
    let mut n = 0;
    while n < 32 {
        let name = if n == SP.index() { "sp" } else { numbered!("x", "")[n] };
        rows[n] = row(name, n, 1, n).with_dwarf_number(n as u16);
        let id = vector(n).index();
        rows[id] = row(numbered!("v", "")[n], id, 1, n).with_dwarf_number(64 + n as u16);
        let half = RegisterRow::new(numbered!("d", "")[n], RegSet::unit(id), n as u8);
        rows[low(n).index()] = half.with_dwarf_number(64 + n as u16);
        let mut length = 2;
        while length <= 4 {
            let id = run(n, length).index();
            rows[id] = row(RUNS[length - 2][n], id, length, n);
            length += 1;
        }
        if n.is_multiple_of(2) {
            rows[pair(n).index()] = row(numbered!("x", "x2")[n], pair(n).index(), 2, n / 2);
        }
        n += 1;
    }
    rows[ZR.index()] = row("xzr", ZR.index(), 1, 31);
    rows[NZCV.index()] = row("nzcv", NZCV.index(), 1, 0);
    rows[FPCR.index()] = row("fpcr", FPCR.index(), 1, 0);
    rows[TPIDR.index()] = row("tpidr_el0", TPIDR.index(), 1, 0);
    rows
};

const fn row(name: &'static str, id: usize, mut length: usize, encoding: usize) -> RegisterRow {
    let mut units = RegSet::EMPTY;
    while length > 0 {
        length -= 1;
        let unit = member(id, length).index();
        units = units.union(RegSet::unit(unit));
        if V0.index() <= unit && unit <= V31.index() {
            units = units.union(RegSet::unit(FIRST_HIGH_UNIT + unit - V0.index()));
        }
    }
    RegisterRow::new(name, units, encoding as u8)
}
