//! How the printer and the parser read a row's syntax.

use tombolo_target::{Opcode, OperandRow, Row};

use crate::names::Names;
use crate::notation::{MNEMONICS, SPELLINGS};
use crate::system::Access;

/// The part of a register that an operand shows: the `w` of `w3`, or the `v` and `4s` of `v3.4s`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct View {
    pub(crate) prefix: u8,
    /// Padded with zeros.
    pub(crate) suffix: [u8; 3],
}

impl View {
    /// `letters` are at most three.
    pub(crate) const fn new(prefix: u8, letters: &[u8]) -> Self {
        let mut suffix = [0; 3];
        suffix.split_at_mut(letters.len()).0.copy_from_slice(letters);
        suffix.make_ascii_lowercase();
        Self { prefix, suffix }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Radix {
    /// Hexadecimal in a listing, and decimal in source.
    Any,
    Decimal,
    Hexadecimal,
}

/// How an operand is written.
#[derive(Clone, Copy)]
pub(crate) enum Spelling {
    Register(View),
    /// A run of vector registers in braces.
    List(View),
    /// Two general registers.
    Pair(View),
    Number(Radix),
    /// The constant of a logical instruction.
    Mask,
    /// The constant of `mov`.
    Moved,
    Float,
    /// A constant whose bytes are each 0 or 255.
    Bytes,
    /// The lowest bit of a field that is inserted.
    Position,
    /// The width of a field that is inserted into a register of so many bits.
    Inserted(u8),
    /// The width of a field that is taken from a register of so many bits.
    Extracted(u8),
    /// Whether an index is shifted by this much.
    Scale(u8),
    Name(&'static Names),
    System(Access),
    Label,
}

impl Spelling {
    #[inline]
    pub(crate) fn of(operand: &OperandRow) -> Self {
        SPELLINGS[usize::from(operand.style())]
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Piece {
    /// Punctuation or a space.
    Mark(u8),
    /// A register, a number or a name that is always there.
    Word(&'static str),
    Operand(&'static OperandRow),
    /// The start of what may be left out. It goes on up to `Close`.
    Open,
    Close,
}

/// The pieces of a row's syntax after its mnemonic.
#[derive(Clone)]
pub(crate) struct Pieces {
    text: &'static str,
    operands: &'static [OperandRow],
}

impl Pieces {
    /// The row's mnemonic, which is `b.` for a conditional branch, and its other pieces.
    #[inline]
    pub(crate) fn of(row: &Row) -> (&'static str, Self) {
        let (mnemonic, text) = split_word(row.syntax());
        (mnemonic, Self { text, operands: row.operands() })
    }

    /// Passes the rest of an optional part, and tells how many operands it has.
    pub(crate) fn skip_optional(&mut self) -> usize {
        let inside = self.take_while(|piece| !matches!(piece, Piece::Close));
        inside.filter(|piece| matches!(piece, Piece::Operand(_))).count()
    }
}

impl Iterator for Pieces {
    type Item = Piece;

    #[inline]
    fn next(&mut self) -> Option<Piece> {
        let (word, rest) = split_word(self.text);
        if !word.is_empty() {
            self.text = rest;
            return Some(Piece::Word(word));
        }
        let (piece, length) = match *rest.as_bytes().first()? {
            b'{' => {
                let end = rest.bytes().position(|byte| byte == b'}')?;
                (Piece::Operand(self.operands.split_off_first()?), end + 1)
            }
            b'(' => (Piece::Open, 1),
            b')' => (Piece::Close, 1),
            mark => (Piece::Mark(mark), 1),
        };
        self.text = &rest[length..];
        Some(piece)
    }
}

#[inline]
fn split_word(text: &str) -> (&str, &str) {
    let is_letter = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'.' || byte == b'_';
    text.split_at(text.bytes().position(|byte| !is_letter(byte)).unwrap_or(text.len()))
}

/// The rows that `mnemonic`, in lower case, may stand for, in the order in which to try them.
#[inline]
pub(crate) fn with_mnemonic(
    mnemonic: &[u8],
) -> impl ExactSizeIterator<Item = Opcode> + Clone + use<> {
    let found = MNEMONICS.binary_search_by_key(&mnemonic, |entry| entry.0.as_bytes());
    found.map_or(&[][..], |index| MNEMONICS[index].1).iter().map(|&index| Opcode::new(index))
}
