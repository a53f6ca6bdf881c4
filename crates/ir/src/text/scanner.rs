//! The lexical level of the text form: words, names, numbers and strings.
//!
//! The scanner always stands on a token or a line's end, never on a blank or a comment.

use super::words::{Words, meaning, type_named};
use super::{Result, fail};
use crate::{Align, Type};

#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    text: &'a str,
    pub(super) at: usize,
}

pub(super) fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '$')
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let mut scanner = Self { text, at: 0 };
        scanner.advance(0);
        scanner.eat("\u{feff}");
        scanner.skip_lines();
        scanner
    }

    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Takes the next `length` bytes, and skips the blanks and the comment after them.
    pub(super) fn advance(&mut self, length: usize) -> &'a str {
        let (token, rest) = self.rest().split_at(length);
        let mut rest = rest.trim_start_matches([' ', '\t']);
        if rest.starts_with(';') {
            rest = rest.trim_start_matches(|c| c != '\n' && c != '\r');
        }
        self.at = self.text.len() - rest.len();
        token
    }

    pub(super) fn skip_lines(&mut self) {
        while self.eat("\n") || self.eat("\r") {}
    }

    pub(super) fn at_line_end(&self) -> bool {
        self.rest().is_empty() || self.rest().starts_with(['\n', '\r', '}'])
    }

    pub(super) fn end_line(&mut self) -> Result<()> {
        if !self.at_line_end() {
            return self.expected("the end of the line");
        }
        self.skip_lines();
        Ok(())
    }

    pub(super) fn expected<T>(&self, what: &str) -> Result<T> {
        let found = match self.rest().chars().next() {
            None => "the end of the file".into(),
            Some('\n' | '\r') => "the end of the line".into(),
            Some(c) if is_name_char(c) => format!("`{}`", self.word()),
            Some(c) => format!("`{}`", c.escape_debug()),
        };
        fail(self.at, format!("expected {what}, found {found}"))
    }

    /// Takes this punctuation if it is next. A line may break after a comma or an opening bracket.
    pub(super) fn eat(&mut self, mark: &str) -> bool {
        let found = self.rest().starts_with(mark);
        if found {
            self.advance(mark.len());
            if matches!(mark, "," | "(" | "{") {
                self.skip_lines();
            }
        }
        found
    }

    pub(super) fn expect(&mut self, mark: &str) -> Result<()> {
        if self.eat(mark) { Ok(()) } else { self.expected(&format!("`{mark}`")) }
    }

    /// Reads items with commas between them, up to and including `close`.
    pub(super) fn list(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        while !self.eat(close) {
            item(self)?;
            self.skip_lines();
            if !self.eat(",") && !self.rest().starts_with(close) {
                return self.expected(&format!("`,` or `{close}`"));
            }
        }
        Ok(())
    }

    /// The word that comes next, or nothing.
    pub(super) fn word(&self) -> &'a str {
        let rest = self.rest();
        &rest[..rest.find(|c| !is_name_char(c)).unwrap_or(rest.len())]
    }

    pub(super) fn take_word(&mut self, what: &str) -> Result<&'a str> {
        match self.word() {
            "" => self.expected(what),
            word => Ok(self.advance(word.len())),
        }
    }

    /// Takes the next word if it means something.
    pub(super) fn eat_with<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let word = self.word();
        read(word).inspect(|_| _ = self.advance(word.len()))
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.eat_with(|found| (found == word).then_some(())).is_some()
    }

    pub(super) fn eat_keyword<T: Copy>(&mut self, words: Words<T>) -> Option<T> {
        self.eat_with(|word| meaning(words, word))
    }

    pub(super) fn keyword<T: Copy>(&mut self, words: Words<T>) -> Result<T> {
        self.eat_keyword(words).map(Ok).unwrap_or_else(|| {
            let all: Vec<_> = words.iter().map(|entry| entry.0).collect();
            self.expected(&format!("one of {}", all.join(", ")))
        })
    }

    /// Takes a comma and this word, if both come next.
    pub(super) fn eat_option(&mut self, word: &str) -> bool {
        let mut ahead = *self;
        let found = ahead.eat(",") && ahead.eat_word(word);
        if found {
            *self = ahead;
        }
        found
    }

    pub(super) fn ty(&mut self) -> Result<Type> {
        self.eat_with(type_named).map_or_else(|| self.expected("a type"), Ok)
    }

    /// Takes `%name`, or `v` or `slot` with a number.
    pub(super) fn eat_local(&mut self) -> Option<&'a str> {
        if let Some(name) = self.rest().strip_prefix('%') {
            let end = name.find(|c: char| !is_name_char(c) && !c.is_alphanumeric());
            return (end != Some(0)).then(|| self.advance(1 + end.unwrap_or(name.len())));
        }
        self.eat_with(|word| {
            let number = word.strip_prefix('v').or(word.strip_prefix("slot"))?;
            number.parse::<u32>().ok().map(|_| word)
        })
    }

    pub(super) fn local(&mut self) -> Result<&'a str> {
        self.eat_local().map_or_else(|| self.expected("a name such as `v1` or `%count`"), Ok)
    }

    /// Reads `@name` or `@"name"`.
    pub(super) fn global(&mut self) -> Result<String> {
        if !self.eat("@") {
            return self.expected("a name such as `@main`");
        }
        if self.rest().starts_with('"') {
            self.string()
        } else {
            self.take_word("a name").map(Into::into)
        }
    }

    pub(super) fn string(&mut self) -> Result<String> {
        let start = self.at;
        String::from_utf8(self.bytes()?).or_else(|_| fail(start, "this string must be UTF-8"))
    }

    pub(super) fn bytes(&mut self) -> Result<Vec<u8>> {
        let Some(mut rest) = self.rest().strip_prefix('"').map(str::as_bytes) else {
            return self.expected("a string");
        };
        let digit = |byte: u8| char::from(byte).to_digit(16).map(|digit| digit as u8);
        let mut bytes = Vec::new();
        loop {
            let here = self.text.len() - rest.len();
            let (byte, length) = match *rest {
                [] | [b'\n' | b'\r', ..] => return fail(self.at, "this string is not closed"),
                [b'"', ..] => {
                    self.advance(here + 1 - self.at);
                    return Ok(bytes);
                }
                [b'\\', b'n', ..] => (b'\n', 2),
                [b'\\', b't', ..] => (b'\t', 2),
                [b'\\', byte @ (b'\\' | b'"'), ..] => (byte, 2),
                [b'\\', high, low, ..] if let Some((high, low)) = digit(high).zip(digit(low)) => {
                    (high << 4 | low, 3)
                }
                [b'\\', ..] => {
                    return fail(
                        here,
                        "expected n, t, \\, \" or two hexadecimal digits after `\\`",
                    );
                }
                [byte, ..] => (byte, 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
    }

    /// Reads a number without a sign.
    pub(super) fn number<T: TryFrom<u64>>(&mut self) -> Result<T> {
        let start = self.at;
        let read = |word: &str| match word.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok(),
            None => word.parse().ok(),
        };
        let Some(number) = self.eat_with(read) else { return self.expected("a number") };
        T::try_from(number).or_else(|_| fail(start, format!("{number} is too large here")))
    }

    /// Reads the `+4` or `-4` that may follow an address.
    pub(super) fn offset<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let start = self.at;
        let offset = if self.eat("+") {
            self.number()?
        } else if self.eat("-") {
            -self.number::<i128>()?
        } else {
            0
        };
        T::try_from(offset).or_else(|_| fail(start, format!("the offset {offset} is too large")))
    }

    pub(super) fn align(&mut self) -> Result<Align> {
        let start = self.at;
        let message = "an alignment is a power of two, up to 256 MiB";
        Align::new(self.number()?).map_or_else(|| fail(start, message), Ok)
    }
}
