//! The registers.
//!
//! R0 to R15 have the ids and the units 0 to 15. S0 to S31 have a unit each, which D0 to D15 and Q0
//! to Q7 share; D16 to D31 have two each, which Q8 to Q15 share. A *tuple* is a register made of several
//! of one kind, such as the pair of `ldrd` or the list of `vld3`.

use tombolo_target::{Reg, RegSet, RegisterRow};

macro_rules! general_registers {
    ($($name:ident $number:literal)*) => {
        $(#[doc = concat!("`r", $number, "`")] pub const $name: Reg = Reg::new($number);)*
    };
}

general_registers! {
    R0 0 R1 1 R2 2 R3 3 R4 4 R5 5 R6 6 R7 7 R8 8 R9 9 R10 10 R11 11 R12 12
}

/// The stack pointer, R13.
pub const SP: Reg = Reg::new(13);
/// The link register, R14.
pub const LR: Reg = Reg::new(14);
/// The program counter, R15, which reads as the instruction's address plus 8.
pub const PC: Reg = Reg::new(15);

/// The condition flags.
pub const NZCV: Reg = STATUS.member(0);
/// The flag that saturation sets.
pub const Q: Reg = STATUS.member(1);
/// The flags that parallel arithmetic sets for `sel`.
pub const GE: Reg = STATUS.member(2);
/// The condition flags in FPSCR.
pub const FP_NZCV: Reg = STATUS.member(3);
/// All of the floating-point status and control register.
pub const FPSCR: Reg = STATUS.member(4);

/// `r0` to `r15`.
pub const fn r(number: usize) -> Reg {
    GENERAL.member(number)
}

/// `s0` to `s31`.
pub const fn s(number: usize) -> Reg {
    SINGLE.member(number)
}

/// `d0` to `d31`.
pub const fn d(number: usize) -> Reg {
    DOUBLE.member(number)
}

/// `q0` to `q15`.
pub const fn q(number: usize) -> Reg {
    QUAD.member(number)
}

/// The pair of `r(2 * number)` and the register after it, for a `number` up to 6.
pub const fn pair(number: usize) -> Reg {
    PAIR.member(number)
}

/// The units that `reg` occupies.
#[inline]
pub const fn units(reg: Reg) -> RegSet {
    ROWS[reg.index()].units()
}

/// The registers that a Q register or a tuple is made of, or else `reg` alone.
pub fn parts(reg: Reg) -> impl ExactSizeIterator<Item = Reg> + Clone {
    let family = FAMILIES.iter().rfind(|family| family.first <= reg.index());
    let family = family.expect("the first family starts at 0");
    (0..family.length).map(move |part| family.part(reg.index() - family.first, part))
}

/// Registers of one kind, with consecutive ids.
#[derive(Clone, Copy)]
pub(crate) struct Family {
    first: usize,
    pub(crate) count: usize,
    /// The id of the first member's first part.
    base: usize,
    /// How many parts a member has, and how far apart their ids are.
    length: usize,
    stride: usize,
    /// How far apart the first parts of two neighbouring members are.
    step: usize,
}

impl Family {
    const fn then_plain(self, count: usize) -> Self {
        let first = self.first + self.count;
        Self { first, count, base: first, length: 1, stride: 1, step: 1 }
    }

    const fn then_tuples(self, parts: Self, length: usize, stride: usize, step: usize) -> Self {
        let count = (parts.count - 1 - (length - 1) * stride) / step + 1;
        Self { first: self.first + self.count, count, base: parts.first, length, stride, step }
    }

    pub(crate) const fn member(&self, number: usize) -> Reg {
        assert!(number < self.count, "there is no register of this number");
        Reg::at(self.first + number)
    }

    const fn part(&self, number: usize, part: usize) -> Reg {
        Reg::at(self.base + number * self.step + part * self.stride)
    }
}

pub(crate) const GENERAL: Family =
    Family { first: 0, count: 16, base: 0, length: 1, stride: 1, step: 1 };
pub(crate) const SINGLE: Family = GENERAL.then_plain(32);
pub(crate) const DOUBLE: Family = SINGLE.then_plain(32);
const STATUS: Family = DOUBLE.then_plain(5);
pub(crate) const QUAD: Family = STATUS.then_tuples(DOUBLE, 2, 1, 2);
/// There is no pair of LR and PC.
pub(crate) const PAIR: Family = Family { count: 7, ..QUAD.then_tuples(GENERAL, 2, 1, 2) };
pub(crate) const RUN_2: Family = PAIR.then_tuples(DOUBLE, 2, 1, 1);
pub(crate) const RUN_3: Family = RUN_2.then_tuples(DOUBLE, 3, 1, 1);
pub(crate) const RUN_4: Family = RUN_3.then_tuples(DOUBLE, 4, 1, 1);
pub(crate) const SPACED_2: Family = RUN_4.then_tuples(DOUBLE, 2, 2, 1);
pub(crate) const SPACED_3: Family = SPACED_2.then_tuples(DOUBLE, 3, 2, 1);
pub(crate) const SPACED_4: Family = SPACED_3.then_tuples(DOUBLE, 4, 2, 1);
pub(crate) const SINGLE_2: Family = SPACED_4.then_tuples(SINGLE, 2, 1, 1);

const FAMILIES: &[Family] = &[
    GENERAL, SINGLE, DOUBLE, STATUS, QUAD, PAIR, RUN_2, RUN_3, RUN_4, SPACED_2, SPACED_3, SPACED_4,
    SINGLE_2,
];

const COUNT: usize = SINGLE_2.first + SINGLE_2.count;

/// A name that is put together at compile time.
#[derive(Clone, Copy)]
struct Name {
    bytes: [u8; 15],
    length: usize,
}

impl Name {
    const EMPTY: Self = Self { bytes: [0; _], length: 0 };

    const fn then(mut self, mut text: &[u8]) -> Self {
        while let [byte, rest @ ..] = text {
            self.bytes[self.length] = *byte;
            (self.length, text) = (self.length + 1, rest);
        }
        self
    }

    const fn numbered(letter: u8, number: usize) -> Self {
        let (tens, ones) = (b'0' + number as u8 / 10, b'0' + number as u8 % 10);
        if number < 10 {
            Self::EMPTY.then(&[letter, ones])
        } else {
            Self::EMPTY.then(&[letter, tens, ones])
        }
    }

    const fn text(&self) -> &str {
        let Ok(text) = str::from_utf8(self.bytes.split_at(self.length).0) else { unreachable!() };
        text
    }
}

/// The family of the register `id`, and its number there.
const fn family_of(id: usize) -> (Family, usize) {
    let mut index = FAMILIES.len() - 1;
    while FAMILIES[index].first > id {
        index -= 1;
    }
    (FAMILIES[index], id - FAMILIES[index].first)
}

const fn name(id: usize) -> Name {
    const OTHERS: [&str; 8] = ["sp", "lr", "pc", "nzcv", "q", "ge", "fp_nzcv", "fpscr"];
    let (family, number) = family_of(id);
    match family.first {
        0 if number < 13 => Name::numbered(b'r', number),
        0 => Name::EMPTY.then(OTHERS[number - 13].as_bytes()),
        first if first == SINGLE.first => Name::numbered(b's', number),
        first if first == DOUBLE.first => Name::numbered(b'd', number),
        first if first == STATUS.first => Name::EMPTY.then(OTHERS[3 + number].as_bytes()),
        first if first == QUAD.first => Name::numbered(b'q', number),
        _ => {
            let (mut joined, mut part) = (name(family.part(number, 0).index()), 1);
            while part < family.length {
                let next = name(family.part(number, part).index());
                (joined, part) = (joined.then(b"_").then(next.text().as_bytes()), part + 1);
            }
            joined
        }
    }
}

const fn row(id: usize, name: &'static str) -> RegisterRow {
    let (family, number) = family_of(id);
    let (units, dwarf_number) = match family.first {
        0 => (RegSet::unit(number), number),
        first if first == SINGLE.first => (RegSet::unit(16 + number), 64 + number),
        first if first == DOUBLE.first => (RegSet::range(16 + 2 * number, 2), 256 + number),
        _ if id == FPSCR.index() => return RegisterRow::new(name, RegSet::range(83, 2), 0),
        first if first == STATUS.first => {
            return RegisterRow::new(name, RegSet::unit(80 + number), 0);
        }
        _ => {
            let (mut units, mut part) = (RegSet::EMPTY, 0);
            while part < family.length {
                units = units.union(row(family.part(number, part).index(), "").units());
                part += 1;
            }
            return RegisterRow::new(name, units, number as u8);
        }
    };
    RegisterRow::new(name, units, number as u8).with_dwarf_number(dwarf_number as u16)
}

const NAMES: &[Name; COUNT] = &{
    let (mut names, mut id) = ([Name::EMPTY; COUNT], 0);
    while id < COUNT {
        (names[id], id) = (name(id), id + 1);
    }
    names
};

pub(crate) const ROWS: &[RegisterRow] = &{
    let (mut rows, mut id) = ([RegisterRow::new("", RegSet::EMPTY, 0); COUNT], 0);
    while id < COUNT {
        (rows[id], id) = (row(id, NAMES[id].text()), id + 1);
    }
    rows
};

/// The R, S, D or Q register that assembly calls `name`, in any letter case.
#[inline]
pub fn by_name(name: &[u8]) -> Option<Reg> {
    let (letter, number) = match *name {
        [letter, ones @ b'0'..=b'9'] => (letter, ones - b'0'),
        [letter, tens @ b'1'..=b'3', ones @ b'0'..=b'9'] => {
            (letter, 10 * (tens - b'0') + ones - b'0')
        }
        [first, second] => {
            const NICKNAMES: [&[u8; 2]; 7] = [b"sb", b"sl", b"fp", b"ip", b"sp", b"lr", b"pc"];
            let name = [first.to_ascii_lowercase(), second.to_ascii_lowercase()];
            return NICKNAMES.iter().position(|known| **known == name).map(|index| r(9 + index));
        }
        _ => return None,
    };
    let (family, number) = match (letter.to_ascii_lowercase(), usize::from(number)) {
        (b'r', number) => (GENERAL, number),
        (b's', number) => (SINGLE, number),
        (b'd', number) => (DOUBLE, number),
        (b'q', number) => (QUAD, number),
        // The calling convention's names, for arguments and for variables.
        (b'a', number @ 1..=4) => (GENERAL, number - 1),
        (b'v', number @ 1..=8) => (GENERAL, number + 3),
        _ => return None,
    };
    (number < family.count).then(|| family.member(number))
}
