//! Fills in a `printf` template. Its parts are bytes, and `fish_printf` spells the numbers.

use fish_printf::Arg;

use super::arguments::Arguments;
use crate::{FaultKind, Memory};

/// One `%…` of a template.
struct Conversion {
    flags: String,
    width: usize,
    precision: Option<usize>,
    /// The size of an integer argument.
    bits: u32,
    letter: u8,
}

/// The text, or `None` if it would be larger than all the memory that the program may have.
pub(super) fn format(
    mut template: &[u8],
    arguments: &mut Arguments<'_>,
    memory: &Memory,
) -> Result<Option<Vec<u8>>, FaultKind> {
    let mut text = Vec::new();
    loop {
        text.extend_from_slice(take_while(&mut template, |byte| byte != b'%'));
        if template.split_off_first().is_none() {
            return Ok(Some(text));
        }
        let conversion = Conversion::parse(&mut template, arguments)?;
        let precision = conversion.precision.filter(|_| conversion.letter != b's');
        if text.len() + conversion.width.max(precision.unwrap_or(0)) > memory.limit() {
            return Ok(None);
        }
        text.append(&mut conversion.apply(arguments, memory)?);
    }
}

impl Conversion {
    fn parse(template: &mut &[u8], arguments: &mut Arguments<'_>) -> Result<Self, FaultKind> {
        let flags = take_while(template, |byte| b"-+ #0'".contains(&byte));
        let mut flags: String = flags.iter().copied().map(char::from).collect();
        let width = take_count(template, arguments)?;
        flags.extend((width < 0).then_some('-'));
        let precision = match template.strip_prefix(b".") {
            Some(rest) => {
                *template = rest;
                take_count(template, arguments)?.try_into().ok()
            }
            None => None,
        };
        let size = take_while(template, |byte| b"hlLjzt".contains(&byte));
        let letter = template.split_off_first().copied().unwrap_or(0);
        let bits = match (size, letter) {
            ([_, ..], b'c' | b's') => return Err(FaultKind::UnsupportedFormat(size[0].into())),
            (b"hh", _) => 8,
            (b"h", _) => 16,
            (b"ll" | b"j", _) => 64,
            _ => 32,
        };
        Ok(Self { flags, width: width.unsigned_abs() as usize, precision, bits, letter })
    }

    fn apply(
        mut self,
        arguments: &mut Arguments<'_>,
        memory: &Memory,
    ) -> Result<Vec<u8>, FaultKind> {
        let unused = 64 - self.bits;
        let mut integer =
            || if unused == 0 { arguments.wide() } else { arguments.word().map(u64::from) };
        let number = match self.letter {
            b'%' => return Ok(vec![b'%']),
            b'c' => return Ok(self.padded(vec![integer()? as u8])),
            b's' => {
                let limit = self.precision.unwrap_or(usize::MAX);
                return Ok(self.padded(memory.read_bounded_string(integer()? as u32, limit)?));
            }
            b'p' => return Ok(self.padded(format!("{:#x}", integer()?).into())),
            b'd' | b'i' => Arg::SInt((integer()? << unused) as i64 >> unused, 64),
            b'u' | b'o' | b'x' | b'X' => Arg::UInt(integer()? << unused >> unused),
            letter if b"aefg".contains(&letter.to_ascii_lowercase()) => {
                Arg::Float(arguments.double()?)
            }
            letter => return Err(FaultKind::UnsupportedFormat(letter.into())),
        };
        self.flags.extend((self.width > 0).then(|| self.width.to_string()));
        self.flags.extend(self.precision.map(|precision| format!(".{precision}")));
        let (letter, mut text) = (char::from(self.letter), String::new());
        fish_printf::printf_c_locale(
            &mut text,
            format!("%{}{letter}", self.flags).as_str(),
            &mut [number],
        )
        .map_err(|_| FaultKind::UnsupportedFormat(letter))?;
        Ok(text.into())
    }

    fn padded(&self, text: Vec<u8>) -> Vec<u8> {
        let spaces = vec![b' '; self.width.saturating_sub(text.len())];
        if self.flags.contains('-') { [text, spaces] } else { [spaces, text] }.concat()
    }
}

/// A width or a precision, written out or passed for a `*`.
fn take_count(template: &mut &[u8], arguments: &mut Arguments<'_>) -> Result<i32, FaultKind> {
    if let Some(rest) = template.strip_prefix(b"*") {
        *template = rest;
        return Ok(arguments.word()? as i32);
    }
    let digits = take_while(template, |byte| byte.is_ascii_digit()).iter();
    Ok(digits.fold(0, |count: i32, digit| {
        count.saturating_mul(10).saturating_add((digit - b'0').into())
    }))
}

fn take_while<'a>(bytes: &mut &'a [u8], belongs: impl Fn(u8) -> bool) -> &'a [u8] {
    let (taken, rest) = bytes.split_at(bytes.iter().take_while(|&&byte| belongs(byte)).count());
    *bytes = rest;
    taken
}
