//! Fills in a `printf` template. Its parts are bytes, and `fish_printf` spells the numbers.

use fish_printf::Arg;

use crate::FaultKind;

/// The arguments that follow a template, one after another.
pub trait Source {
    /// Why one cannot be had.
    type Error: From<FaultKind>;

    /// The width of a pointer and of a `long`.
    fn pointer_bits(&self) -> u32;

    /// The next, an integer of which this many bits are wanted.
    fn integer(&mut self, bits: u32) -> Result<u64, Self::Error>;

    /// The next, a `double`.
    fn double(&mut self) -> Result<f64, Self::Error>;

    /// The bytes of the next, a string, up to its zero or to `limit`.
    fn string(&mut self, limit: usize) -> Result<Vec<u8>, Self::Error>;
}

/// One `%…` of a template.
struct Conversion {
    flags: String,
    width: usize,
    precision: Option<usize>,
    /// The size of an integer argument.
    bits: u32,
    letter: u8,
}

/// The text that `printf` makes, or `None` if its widths and precisions would take it past `limit`
/// bytes.
pub fn format<S: Source>(
    mut template: &[u8],
    arguments: &mut S,
    limit: usize,
) -> Result<Option<Vec<u8>>, S::Error> {
    let mut text = Vec::new();
    loop {
        text.extend_from_slice(take_while(&mut template, |byte| byte != b'%'));
        if template.split_off_first().is_none() {
            return Ok(Some(text));
        }
        let conversion = Conversion::parse(&mut template, arguments)?;
        let precision = conversion.precision.filter(|_| conversion.letter != b's');
        if text.len() + conversion.width.max(precision.unwrap_or(0)) > limit {
            return Ok(None);
        }
        text.append(&mut conversion.apply(arguments)?);
    }
}

impl Conversion {
    fn parse<S: Source>(template: &mut &[u8], arguments: &mut S) -> Result<Self, S::Error> {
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
            ([_, ..], b'c' | b's') => {
                return Err(FaultKind::UnsupportedFormat(size[0].into()).into());
            }
            (b"hh", _) => 8,
            (b"h", _) => 16,
            (b"ll" | b"j", _) => 64,
            (b"l" | b"z" | b"t", _) | (_, b'p') => arguments.pointer_bits(),
            _ => 32,
        };
        Ok(Self { flags, width: width.unsigned_abs() as usize, precision, bits, letter })
    }

    fn apply<S: Source>(mut self, arguments: &mut S) -> Result<Vec<u8>, S::Error> {
        let unused = 64 - self.bits;
        let mut integer = || arguments.integer(self.bits);
        let number = match self.letter {
            b'%' => return Ok(vec![b'%']),
            b'c' => return Ok(self.padded(vec![integer()? as u8])),
            b's' => {
                let limit = self.precision.unwrap_or(usize::MAX);
                return Ok(self.padded(arguments.string(limit)?));
            }
            b'p' => return Ok(self.padded(format!("{:#x}", integer()?).into())),
            b'd' | b'i' => Arg::SInt((integer()? << unused) as i64 >> unused, 64),
            b'u' | b'o' | b'x' | b'X' => Arg::UInt(integer()? << unused >> unused),
            letter if b"aefg".contains(&letter.to_ascii_lowercase()) => {
                Arg::Float(arguments.double()?)
            }
            letter => return Err(FaultKind::UnsupportedFormat(letter.into()).into()),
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
fn take_count<S: Source>(template: &mut &[u8], arguments: &mut S) -> Result<i32, S::Error> {
    if let Some(rest) = template.strip_prefix(b"*") {
        *template = rest;
        return Ok(arguments.integer(32)? as i32);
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
