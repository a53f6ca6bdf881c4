//! Reads the words, numbers and punctuation of one line.

use std::str::FromStr;

use super::is_plain;

/// Why a text is not machine IR.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {message}")]
pub struct ParseError {
    line: usize,
    column: usize,
    message: String,
}

impl ParseError {
    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The column in characters, counted from 1.
    pub fn column(&self) -> usize {
        self.column
    }
}

pub(super) type Result<T> = std::result::Result<T, ParseError>;

/// A place in a line, always past any blanks.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    number: usize,
    line: &'a str,
    rest: &'a str,
}

impl<'a> Cursor<'a> {
    /// The start of each line that holds more than a comment.
    pub(super) fn lines(text: &'a str) -> impl Iterator<Item = Self> {
        let lines = text.trim_start_matches('\u{feff}').lines().zip(1..).map(|(line, number)| {
            let line = line.split_once(';').map_or(line, |(code, _)| code);
            Self { number, line, rest: line.trim_start() }
        });
        lines.filter(|cursor| !cursor.is_at_end())
    }

    pub(super) fn error(&self, message: impl Into<String>) -> ParseError {
        let column = self.line[..self.line.len() - self.rest.len()].chars().count() + 1;
        ParseError { line: self.number, column, message: message.into() }
    }

    pub(super) fn expected(&self, what: &str) -> ParseError {
        self.error(match self.rest.split_whitespace().next() {
            Some(found) => format!("expected {what}, found `{found}`"),
            None => format!("expected {what} before the end of the line"),
        })
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    pub(super) fn end(&self) -> Result<()> {
        if self.is_at_end() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    pub(super) fn is_at(&self, text: &str) -> bool {
        self.rest.starts_with(text)
    }

    pub(super) fn is_at_number(&self) -> bool {
        self.rest.trim_start_matches(['-', '+']).starts_with(|c: char| c.is_ascii_digit())
    }

    pub(super) fn eat(&mut self, punctuation: &str) -> bool {
        self.is_at(punctuation) && self.advance(punctuation.len()) == punctuation
    }

    pub(super) fn expect(&mut self, punctuation: &str) -> Result<()> {
        self.eat(punctuation)
            .then_some(())
            .ok_or_else(|| self.expected(&format!("`{punctuation}`")))
    }

    /// Takes the next word if `meaning` knows it.
    pub(super) fn word<T>(&mut self, meaning: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let length = self.length_of(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let value = meaning(&self.rest[..length])?;
        self.advance(length);
        Some(value)
    }

    pub(super) fn keyword(&mut self, keyword: &str) -> bool {
        self.word(|word| (word == keyword).then_some(())).is_some()
    }

    /// Takes a word such as `block7`, and gives its number.
    pub(super) fn numbered(&mut self, prefix: &str) -> Option<usize> {
        self.word(|word| {
            let number: u32 = word.strip_prefix(prefix)?.parse().ok()?;
            (number < u32::MAX).then_some(number as usize)
        })
    }

    pub(super) fn number<T: FromStr>(&mut self, what: &str) -> Result<T> {
        let length = self.length_of(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
        let number = self.rest[..length].parse().map_err(|_| self.expected(what))?;
        self.advance(length);
        Ok(number)
    }

    /// Takes the name of a symbol, and undoes its escapes.
    pub(super) fn name(&mut self) -> Result<String> {
        let length = self.length_of(|byte| is_plain(byte) || byte == b'\\');
        let name = unescape(&self.rest[..length]).ok_or_else(|| self.expected("a name"))?;
        self.advance(length);
        Ok(name)
    }

    /// Reads items with commas between them.
    pub(super) fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Reads items with only blanks between them, and then `close`.
    pub(super) fn until<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn length_of(&self, belongs: impl Fn(u8) -> bool) -> usize {
        self.rest.bytes().take_while(|&byte| belongs(byte)).count()
    }

    fn advance(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }
}

fn unescape(text: &str) -> Option<String> {
    let mut pieces = text.split('\\');
    let mut bytes = Vec::from(pieces.next()?);
    for piece in pieces {
        let (digits, plain) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(plain.bytes());
    }
    String::from_utf8(bytes).ok().filter(|name| !name.is_empty())
}
