//! Reads the bytes of a statement. No encoding is assumed: a byte above 127 is a letter in a name,
//! itself in a string and nothing in a comment.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::source::{BufferId, Location};
use super::syntax::{Result, SyntaxError};
use crate::names::{is_name_byte, is_representable};

/// A position in a text. Methods that look for a token first skip white space.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'t> {
    text: &'t [u8],
    pub(super) position: usize,
    buffer: BufferId,
    comment_character: u8,
}

impl<'t> Cursor<'t> {
    pub(super) fn new(text: &'t [u8], start: Location, comment_character: u8) -> Self {
        Self { text, position: start.offset as usize, buffer: start.buffer, comment_character }
    }

    /// The place of the next token.
    #[inline]
    pub(super) fn location(&mut self) -> Location {
        self.skip_space();
        Location { buffer: self.buffer, offset: self.position as u32 }
    }

    #[inline]
    pub(super) fn rest(&self) -> &'t [u8] {
        &self.text[self.position..]
    }

    /// The text from `start` to here.
    pub(super) fn since(&self, start: Location) -> &'t [u8] {
        &self.text[start.offset as usize..self.position]
    }

    /// Skips blanks and closed block comments.
    #[inline]
    pub(super) fn skip_space(&mut self) {
        loop {
            match self.text.get(self.position) {
                Some(b' ' | b'\t' | b'\x0c') => self.position += 1,
                Some(b'/') if self.skip_block_comment() => {}
                _ => return,
            }
        }
    }

    #[cold]
    fn skip_block_comment(&mut self) -> bool {
        let length =
            self.rest().strip_prefix(b"/*").and_then(|rest| memchr::memmem::find(rest, b"*/"));
        length.map(|length| self.position += length + "/**/".len()).is_some()
    }

    /// The next byte, or a line feed at the end of the text.
    #[inline]
    pub(super) fn peek(&mut self) -> u8 {
        self.skip_space();
        self.text.get(self.position).copied().unwrap_or(b'\n')
    }

    #[inline]
    pub(super) fn eat(&mut self, character: u8) -> bool {
        // Keep the branch: rustc 1.95 at `-O` loses an increment by `usize::from(found)` when the
        // caller then branches on `found`.
        if self.peek() != character {
            return false;
        }
        self.position += 1;
        true
    }

    #[inline]
    pub(super) fn expect(&mut self, character: u8) -> Result<()> {
        if self.eat(character) {
            return Ok(());
        }
        Err(self.expected(&format!("`{}`", char::from(character))))
    }

    /// Whether the statement ends here.
    #[inline]
    pub(super) fn at_end(&mut self) -> bool {
        match self.peek() {
            b'\n' | b'\r' | b';' => true,
            b'/' => self.rest().starts_with(b"//"),
            next => next == self.comment_character,
        }
    }

    /// Whether the statement or one item of its list ends here.
    pub(super) fn at_end_of_item(&mut self) -> bool {
        self.at_end() || self.peek() == b','
    }

    #[inline]
    pub(super) fn expect_end(&mut self) -> Result<()> {
        if self.at_end() { Ok(()) } else { Err(self.expected("the end of the statement")) }
    }

    #[cold]
    pub(super) fn expected(&mut self, what: &str) -> SyntaxError {
        let (location, mut ahead) = (self.location(), *self);
        let found = match ahead.word() {
            _ if self.at_end() => "the end of the statement".into(),
            [] if self.rest().starts_with(b"/*") => "a comment that is never closed".into(),
            [] => format!("`{}`", char::from(self.peek()).escape_debug()),
            word => format!("`{}`", lossy(word)),
        };
        location.error(format!("expected {what}, found {found}"))
    }

    /// Takes bytes while they pass `test`, from exactly here.
    #[inline]
    pub(super) fn take_while(&mut self, test: impl Fn(u8) -> bool) -> &'t [u8] {
        let rest = self.rest();
        let length = rest.iter().position(|&byte| !test(byte)).unwrap_or(rest.len());
        self.position += length;
        &rest[..length]
    }

    /// Takes a name or a number, which may be empty.
    #[inline]
    pub(super) fn word(&mut self) -> &'t [u8] {
        self.skip_space();
        self.take_while(is_name_byte)
    }

    #[inline]
    pub(super) fn word_if<T>(&mut self, recognize: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        let start = self.position;
        let meaning = recognize(self.word());
        if meaning.is_none() {
            self.position = start;
        }
        meaning
    }

    /// Takes a symbol's name, which may be in quotes.
    #[inline]
    pub(super) fn name(&mut self) -> Result<Cow<'t, str>> {
        let location = self.location();
        let name = match self.peek() {
            b'"' => String::from_utf8(self.string()?)
                .ok()
                .filter(|name| is_representable(name))
                .map(Cow::from),
            first if is_name_byte(first) && !first.is_ascii_digit() => {
                str::from_utf8(self.take_while(is_name_byte)).ok().map(Cow::from)
            }
            _ => return Err(self.expected("a name")),
        };
        name.ok_or_else(|| location.error("a name must be UTF-8, not empty, and on one line"))
    }

    /// Takes a string in double quotes.
    pub(super) fn string(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.append_string(&mut bytes).map(|()| bytes)
    }

    pub(super) fn append_string(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        let start = self.location();
        if !self.eat(b'"') {
            return Err(self.expected("a string in double quotes"));
        }
        loop {
            bytes.extend(self.take_while(|byte| !matches!(byte, b'"' | b'\\' | b'\n')));
            if self.rest().starts_with(b"\"") {
                self.position += 1;
                return Ok(());
            }
            bytes.push(self.character().ok_or_else(|| start.error("the string is never closed"))?);
        }
    }

    /// Takes one character or escape sequence from exactly here, unless the line ends.
    pub(super) fn character(&mut self) -> Option<u8> {
        let number = |digits: &[u8], radix: u8| {
            let values = digits.iter().map_while(|&digit| char::from(digit).to_digit(radix.into()));
            values.fold((0u8, 0), |(sum, count), value| {
                (sum.wrapping_mul(radix).wrapping_add(value as u8), count + 1)
            })
        };
        let (value, length) = match *self.rest() {
            [] | [b'\n' | b'\r', ..] | [b'\\'] | [b'\\', b'\n' | b'\r', ..] => return None,
            [b'\\', b'0'..=b'7', ..] => {
                let (value, count) = number(&self.rest()[1..self.rest().len().min(4)], 8);
                (value, 1 + count)
            }
            [b'\\', b'x' | b'X', ref digits @ ..] => {
                let (value, count) = number(digits, 16);
                (value, 2 + count)
            }
            [b'\\', b'b', ..] => (0x08, 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b'v', ..] => (0x0b, 2),
            [b'\\', b'f', ..] => (0x0c, 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', other, ..] => (other, 2),
            [plain, ..] => (plain, 1),
        };
        self.position += length;
        Some(value)
    }

    /// Takes a character constant from exactly here. Its closing quote is optional.
    pub(super) fn character_constant(&mut self) -> Option<u8> {
        self.position += 1;
        let value = self.character()?;
        self.position += usize::from(self.rest().starts_with(b"'"));
        Some(value)
    }

    /// Skips one string, character constant, word or other byte, whatever is wrong with it.
    pub(super) fn skip_token(&mut self) {
        match self.peek() {
            b'"' => drop(self.string()),
            b'\'' => drop(self.character_constant()),
            b'/' if self.rest().starts_with(b"/*") => self.position = self.text.len(),
            _ => self.position += usize::from(self.word().is_empty()),
        }
    }

    /// Skips to the end of the statement, and gives the text without the space around it.
    pub(super) fn skip_statement(&mut self) -> &'t [u8] {
        let start = self.location();
        let mut text = &[][..];
        while !self.at_end() {
            self.skip_token();
            text = self.since(start);
        }
        text
    }

    pub(super) fn skip_line(&mut self) {
        self.position += memchr::memchr2(b'\n', b'\r', self.rest()).unwrap_or(self.rest().len());
    }

    /// Moves from the end of a statement to the start of the next. Gives `false` if there is none.
    #[inline]
    pub(super) fn next_statement(&mut self) -> bool {
        while self.at_end() {
            match self.rest().first() {
                None => return false,
                Some(b'\n' | b'\r' | b';') => self.position += 1,
                Some(_) => self.skip_line(),
            }
        }
        true
    }
}

/// Bytes of the source for a message.
pub(super) fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

/// `word` in lower case, which it nearly always is already.
#[inline]
pub(super) fn lower_case(word: &[u8]) -> Cow<'_, [u8]> {
    if word.iter().any(u8::is_ascii_uppercase) {
        word.to_ascii_lowercase().into()
    } else {
        word.into()
    }
}
