//! The parser's index of the instruction table and the registers, built at compile time.

use tombolo_target::{ClassId, Opcode, Reg};

use crate::opcode::ROWS;
use crate::reg;

/// The most registers and values that one instruction's text has.
pub(crate) const MAX_ATOMS: usize = 3;

/// A word of up to eight letters, in lower case, as one number. Longer words are all alike.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Word(u64);

impl Word {
    #[inline]
    pub(crate) const fn new(mut letters: &[u8]) -> Self {
        if letters.len() > 8 {
            return Self(u64::MAX);
        }
        let mut packed = 0;
        while let [letter, rest @ ..] = letters {
            packed = packed << 8 | letter.to_ascii_lowercase() as u64;
            letters = rest;
        }
        Self(packed)
    }
}

/// The punctuation of an instruction's operands, with a blank for each atom, at four bits each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Shape(u64);

impl Shape {
    pub(crate) const EMPTY: Self = Self(0);

    #[inline]
    pub(crate) const fn then(self, punctuation: u8) -> Self {
        let code = match punctuation {
            b'#' => 2,
            b'@' => 3,
            b'(' => 4,
            b')' => 5,
            b'+' => 6,
            b'-' => 7,
            b',' => 8,
            _ => panic!("not punctuation"),
        };
        Self(self.0 << 4 | code)
    }

    #[inline]
    pub(crate) const fn then_atom(self) -> Self {
        Self(self.0 << 4 | 1)
    }
}

/// What may fill one blank of a shape.
#[derive(Clone, Copy)]
pub(crate) enum Atom {
    /// Only this register, which is not an operand.
    Fixed(Reg),
    Register(ClassId),
    Value,
}

/// One row, as the parser sees it.
#[derive(Clone, Copy)]
pub(crate) struct Form {
    mnemonic: Word,
    pub(crate) opcode: Opcode,
    pub(crate) shape: Shape,
    pub(crate) atoms: [Atom; MAX_ATOMS],
}

impl Form {
    const fn of_row(index: usize) -> Self {
        let (mnemonic, mut rest) = split_word(ROWS[index].syntax().as_bytes(), b" ");
        let mut form = Self {
            mnemonic: Word::new(mnemonic),
            opcode: Opcode::new(index as u16),
            shape: Shape::EMPTY,
            atoms: [Atom::Value; MAX_ATOMS],
        };
        let (mut atoms, mut operands) = (0, 0);
        while let [first, tail @ ..] = rest {
            let (word, after) = split_word(rest, b" #@()+-,");
            if word.is_empty() {
                if *first != b' ' {
                    form.shape = form.shape.then(*first);
                }
                rest = tail;
                continue;
            }
            if *first == b'{' {
                if let Some(class) = ROWS[index].operands()[operands].class() {
                    form.atoms[atoms] = Atom::Register(class);
                }
                operands += 1;
            } else {
                form.atoms[atoms] = Atom::Fixed(reg::by_name(word).expect("unknown register"));
            }
            (form.shape, atoms, rest) = (form.shape.then_atom(), atoms + 1, after);
        }
        form
    }
}

/// Splits `text` before the first of `separators`.
const fn split_word<'a>(text: &'a [u8], separators: &[u8]) -> (&'a [u8], &'a [u8]) {
    let mut length = 0;
    while length < text.len() {
        let mut rest = separators;
        while let [separator, tail @ ..] = rest {
            if *separator == text[length] {
                return text.split_at(length);
            }
            rest = tail;
        }
        length += 1;
    }
    text.split_at(length)
}

/// Every row, sorted by mnemonic.
static FORMS: [Form; ROWS.len()] = {
    let mut forms = [Form::of_row(0); ROWS.len()];
    let mut count = 1;
    while count < forms.len() {
        let (form, mut place) = (Form::of_row(count), count);
        while place > 0 && forms[place - 1].mnemonic.0 > form.mnemonic.0 {
            forms[place] = forms[place - 1];
            place -= 1;
        }
        forms[place] = form;
        count += 1;
    }
    forms
};

/// The rows that have `mnemonic`, in the order of the table.
#[inline]
pub(crate) fn with_mnemonic(mnemonic: Word) -> &'static [Form] {
    let from_first = &FORMS[FORMS.partition_point(|form| form.mnemonic.0 < mnemonic.0)..];
    &from_first[..from_first.iter().take_while(|form| form.mnemonic == mnemonic).count()]
}

/// The register that an operand calls `name`.
#[inline]
pub(crate) fn register(name: &[u8]) -> Option<Reg> {
    match *name {
        [b'r' | b'R', digit @ b'0'..=b'9'] => Some(Reg::new(digit - b'0')),
        [b'r' | b'R', b'1', digit @ b'0'..=b'5'] => Some(Reg::new(10 + digit - b'0')),
        [b's' | b'S', b'p' | b'P'] => Some(reg::R15),
        // No operand names a bit of SR, so `t` and the like are free for symbols.
        [b'a'..=b'z' | b'A'..=b'Z', _, ..] => reg::by_name(name),
        _ => None,
    }
}
