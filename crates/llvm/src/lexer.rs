//! A cursor over the text. There are no tokens: the grammar asks for what it expects next.
//!
//! The cursor always stands at the start of something, never on a blank or a comment. Line ends
//! mean nothing, as in LLVM.

use std::borrow::Cow;
use std::str::FromStr;

use memchr::{memchr, memchr2, memchr3};
use tombolo_ir::Align;

use crate::error::{Result, malformed, too_large, unsupported};

#[derive(Clone, Copy)]
pub(crate) struct Lexer<'a> {
    text: &'a [u8],
    at: usize,
}

/// A name without its sigil.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Name<'a> {
    Number(u32),
    Text(Cow<'a, [u8]>),
}

static IS_WORD_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0_u8;
    while byte < 128 {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
        byte += 1;
    }
    table
};

#[inline(always)]
fn is_word_byte(byte: u8) -> bool {
    IS_WORD_BYTE[usize::from(byte)]
}

#[inline(always)]
fn starts_token(byte: u8) -> bool {
    byte > b' ' && byte != b';'
}

pub(crate) fn show(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(text: &'a [u8]) -> Self {
        let mut lexer = Self { text, at: 0 };
        lexer.advance(if text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 });
        lexer
    }

    /// A cursor at an offset that [`Self::at`] gave.
    pub(crate) fn moved_to(&self, at: usize) -> Self {
        Self { text: self.text, at }
    }

    #[inline(always)]
    pub(crate) fn at(&self) -> usize {
        self.at
    }

    pub(crate) fn is_at_end(&self) -> bool {
        self.at >= self.text.len()
    }

    #[inline(always)]
    fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    /// The byte this far ahead, or 0 past the end.
    #[inline(always)]
    pub(crate) fn ahead(&self, distance: usize) -> u8 {
        self.text.get(self.at + distance).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub(crate) fn peek(&self) -> u8 {
        self.ahead(0)
    }

    /// The eight bytes this far ahead, with zeros past the end, for one check of bounds.
    #[inline(always)]
    pub(crate) fn window(&self, distance: usize) -> [u8; 8] {
        let start = self.at + distance;
        match self.text.get(start..start + 8) {
            Some(bytes) => bytes.try_into().expect("the range is eight long"),
            None => self.last_window(distance),
        }
    }

    #[cold]
    fn last_window(self, distance: usize) -> [u8; 8] {
        std::array::from_fn(|index| self.ahead(distance + index))
    }

    /// Steps over `length` bytes and the blanks after them.
    #[inline(always)]
    pub(crate) fn advance(&mut self, length: usize) {
        self.at += length;
        match self.text.get(self.at..self.at + 2) {
            Some(&[next, _]) if starts_token(next) => {}
            Some(&[b' ', next]) if starts_token(next) => self.at += 1,
            _ => self.at = self.after_blanks(),
        }
    }

    fn after_blanks(mut self) -> usize {
        const SPACES: u64 = u64::from_le_bytes([b' '; 8]);
        loop {
            self.at += match self.window(0) {
                [b'\n', b' ', b' ', next, ..] if starts_token(next) => return self.at + 3,
                [b'\n' | b'\t' | b'\r', ..] => 1,
                window @ [b' ', ..] => {
                    (u64::from_le_bytes(window) ^ SPACES).trailing_zeros() as usize / 8
                }
                [b';', ..] => memchr2(b'\n', b'\r', self.rest()).unwrap_or(self.rest().len()),
                _ => return self.at,
            };
        }
    }

    #[cold]
    pub(crate) fn expected<T>(&self, what: &str) -> Result<T> {
        let found = match (self.rest().first(), self.spelling()) {
            (None, _) => "the end of the file".into(),
            (Some(byte), _) if !byte.is_ascii_graphic() => format!("the byte {byte:#04x}"),
            (_, spelling) => format!("`{spelling}`"),
        };
        malformed(self.at, format_args!("expected {what}, found {found}"))
    }

    /// The next word, name or mark as it is written, for a message.
    pub(crate) fn spelling(&self) -> Cow<'a, str> {
        let sigil = usize::from(matches!(self.peek(), b'%' | b'@' | b'#' | b'!'));
        let name = self.moved_to(self.at + sigil);
        let length = match name.rest() {
            [b'"', rest @ ..] => memchr(b'"', rest).map_or(1, |length| length + 2),
            _ => name.word().len(),
        };
        show(&self.rest()[..(sigil + length).clamp(1, 200).min(self.rest().len())])
    }

    #[inline(always)]
    pub(crate) fn eat(&mut self, mark: u8) -> bool {
        let found = self.peek() == mark;
        if found {
            self.advance(1);
        }
        found
    }

    #[inline(always)]
    pub(crate) fn expect(&mut self, mark: u8) -> Result {
        if self.eat(mark) { Ok(()) } else { self.expected_exactly(&[mark]) }
    }

    #[cold]
    fn expected_exactly(&self, text: &[u8]) -> Result {
        self.expected(&format!("`{}`", show(text)))
    }

    /// Takes a comma, unless it is the one before an instruction's metadata.
    #[inline(always)]
    pub(crate) fn eat_operand_comma(&mut self) -> bool {
        let mut ahead = *self;
        let found = ahead.eat(b',') && ahead.peek() != b'!';
        if found {
            *self = ahead;
        }
        found
    }

    /// Steps to the next item of a list, or past its end. `index` counts the items so far.
    #[inline(always)]
    pub(crate) fn next_item(&mut self, index: usize, close: u8) -> Result<bool> {
        if self.eat(close) {
            return Ok(false);
        }
        if index > 0 {
            self.expect(b',')?;
        }
        Ok(true)
    }

    /// The keyword, number or bare name that comes next, or nothing.
    #[inline(always)]
    pub(crate) fn word(&self) -> &'a [u8] {
        let rest = self.rest();
        &rest[..rest.iter().position(|&byte| !is_word_byte(byte)).unwrap_or(rest.len())]
    }

    #[inline(always)]
    pub(crate) fn take_word(&mut self) -> &'a [u8] {
        let word = self.word();
        self.advance(word.len());
        word
    }

    #[inline(always)]
    pub(crate) fn is_at_word(&self, word: &str) -> bool {
        let bytes = self.text.get(self.at..self.at + word.len());
        bytes == Some(word.as_bytes()) && !is_word_byte(self.ahead(word.len()))
    }

    #[inline(always)]
    pub(crate) fn eat_word(&mut self, word: &str) -> bool {
        let found = self.is_at_word(word);
        if found {
            self.advance(word.len());
        }
        found
    }

    #[inline(always)]
    pub(crate) fn expect_word(&mut self, word: &str) -> Result {
        if self.eat_word(word) { Ok(()) } else { self.expected_exactly(word.as_bytes()) }
    }

    /// Takes the next word if it means something.
    #[inline(always)]
    pub(crate) fn eat_with<T>(&mut self, meaning: impl FnOnce(&'a [u8]) -> Option<T>) -> Option<T> {
        let word = self.word();
        meaning(word).inspect(|_| self.advance(word.len()))
    }

    /// Takes a word that is `prefix` bytes and then a decimal number of up to seven digits.
    /// It works on all digits at once, since no processor can predict where a number ends.
    #[inline(always)]
    pub(crate) fn eat_short_number(&mut self, prefix: usize) -> Option<u64> {
        const EACH: u64 = u64::from_le_bytes([1; 8]);
        let window = u64::from_le_bytes(self.window(prefix));
        let digits = window ^ (0x30 * EACH);
        let others = (digits | digits.wrapping_add(0x76 * EACH)) & (0x80 * EACH);
        let bits = others.trailing_zeros() & 0x38;
        if bits == 0 || is_word_byte((window >> bits) as u8) {
            return None;
        }
        self.advance(prefix + bits as usize / 8);
        let pairs = (digits << (64 - bits)).wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
        let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
        Some(fours.wrapping_mul(10_000 << 32 | 1) >> 32)
    }

    /// Takes the next word if it is a decimal number of this type.
    pub(crate) fn eat_long_number<T: FromStr>(&mut self) -> Option<T> {
        self.eat_with(|word| std::str::from_utf8(word).ok()?.parse().ok())
    }

    #[inline(always)]
    pub(crate) fn number(&mut self) -> Result<u64> {
        let number = self.eat_short_number(0).or_else(|| self.eat_long_number());
        number.map_or_else(|| self.expected("a number"), Ok)
    }

    #[inline(always)]
    pub(crate) fn alignment(&mut self) -> Result<Align> {
        let at = self.at;
        let bytes = self.number()?;
        match Align::new(bytes) {
            Some(align) => Ok(align),
            None if bytes.is_power_of_two() => too_large(at, format_args!("the alignment {bytes}")),
            None => malformed(at, format_args!("the alignment {bytes} is not a power of two")),
        }
    }

    /// Reads the alignment that an address is said to have, which is still true if it is lowered.
    /// LLVM gives a null pointer the largest that it has.
    #[inline(always)]
    pub(crate) fn promised_alignment(&mut self) -> Result<Align> {
        let at = self.at;
        match Align::new(self.number()?.min(Align::MAX.bytes().into())) {
            Some(align) => Ok(align),
            None => self.moved_to(at).alignment(),
        }
    }

    /// Reads a name that follows `sigil_length` bytes.
    #[inline(always)]
    pub(crate) fn name(&mut self, sigil_length: usize) -> Result<Name<'a>> {
        if let Some(number) = self.eat_short_number(sigil_length) {
            return Ok(Name::Number(number as u32));
        }
        self.at += sigil_length;
        match self.word() {
            [] if self.peek() == b'"' => self.string().map(Name::Text),
            [] => self.expected("a name"),
            [b'0'..=b'9', ..] if let Some(number) = self.eat_long_number() => {
                Ok(Name::Number(number))
            }
            word => {
                self.advance(word.len());
                Ok(Name::Text(word.into()))
            }
        }
    }

    /// Takes a string, leaving its escapes as they are.
    pub(crate) fn raw_string(&mut self) -> Result<&'a [u8]> {
        let [b'"', rest @ ..] = self.rest() else { return self.expected("a string") };
        let Some(length) = memchr(b'"', rest) else {
            return malformed(self.at, "this string is still open at the end of the file");
        };
        self.advance(length + 2);
        Ok(&rest[..length])
    }

    pub(crate) fn string(&mut self) -> Result<Cow<'a, [u8]>> {
        let mut raw = self.raw_string()?;
        if memchr(b'\\', raw).is_none() {
            return Ok(raw.into());
        }
        let digit = |byte: u8| char::from(byte).to_digit(16).map(|digit| digit as u8);
        let mut bytes = Vec::with_capacity(raw.len());
        loop {
            let (byte, length) = match *raw {
                [] => return Ok(bytes.into()),
                [b'\\', b'\\', ..] => (b'\\', 2),
                [b'\\', high, low, ..] if let Some((high, low)) = digit(high).zip(digit(low)) => {
                    (high << 4 | low, 3)
                }
                [byte, ..] => (byte, 1),
            };
            bytes.push(byte);
            raw = &raw[length..];
        }
    }

    /// Takes a string that must be UTF-8.
    pub(crate) fn text(&mut self) -> Result<String> {
        let at = self.at;
        String::from_utf8(self.string()?.into())
            .or_else(|_| unsupported(at, "text that is not UTF-8"))
    }

    /// Takes a floating-point literal, whose exponent may hold a `+`.
    pub(crate) fn take_float(&mut self) -> &'a [u8] {
        let rest = self.rest();
        let end = rest.iter().position(|&byte| !is_word_byte(byte) && byte != b'+');
        let literal = &rest[..end.unwrap_or(rest.len())];
        self.advance(literal.len());
        literal
    }

    /// Steps over a word, a string, a mark, or a bracket with all that it holds.
    pub(crate) fn skip(&mut self) -> Result {
        match self.peek() {
            b'(' => self.skip_group(b'(', b')'),
            b'[' => self.skip_group(b'[', b']'),
            b'{' => self.skip_group(b'{', b'}'),
            b'"' => self.raw_string().map(drop),
            b'@' | b'%' | b'$' => self.name(1).map(drop),
            byte if byte.is_ascii_graphic() => {
                self.advance(self.word().len().max(1));
                Ok(())
            }
            _ => self.expected("more LLVM IR text"),
        }
    }

    fn skip_group(&mut self, open: u8, close: u8) -> Result {
        let (start, text, mut depth) = (self.at, self.text, 0);
        let open_from =
            |at: usize| memchr(open, &text[at..]).map_or(text.len(), |length| at + length);
        let mut next_open = start;
        while let Some(length) = memchr3(close, b'"', b';', self.rest()) {
            while next_open < self.at + length {
                // Those before the cursor were in a string or a comment.
                depth += usize::from(next_open >= self.at);
                next_open = open_from(next_open + 1);
            }
            self.at += length;
            match self.peek() {
                b'"' => _ = self.raw_string()?,
                b';' => self.at = self.after_blanks(),
                _ => {
                    self.advance(1);
                    depth -= 1;
                    if depth == 0 {
                        return Ok(());
                    }
                }
            }
        }
        let close = char::from(close);
        malformed(start, format_args!("expected a `{close}` for this before the end of the file"))
    }

    /// Steps over `!12`, `!"text"`, `!{…}` or `!DIThing(…)`.
    #[inline(always)]
    pub(crate) fn skip_metadata(&mut self) -> Result {
        if self.peek() != b'!' {
            return self.expected("metadata");
        }
        if self.eat_short_number(1).is_some() {
            return Ok(());
        }
        self.advance(1);
        self.take_word();
        self.skip()
    }

    /// Steps over `!name !12`.
    pub(crate) fn skip_attachment(&mut self) -> Result {
        self.expect(b'!')?;
        self.take_word();
        self.skip_metadata()
    }
}
