//! The two strings of inline assembly, taken back from LLVM's syntax to GCC's.

use tombolo_ir::Constraint;

use crate::error::{Result, malformed, unsupported};

/// Turns `$0`, `${0:R}`, `${:uid}` and `$$` into `%0`, `%R0`, `%=` and `$`. `at` is for errors.
pub(super) fn gcc_template(text: &str, at: usize) -> Result<String> {
    let (mut template, mut rest) = (String::new(), text);
    // Of `$(a$|b$)`, only the first dialect is kept.
    let mut is_other_dialect = false;
    loop {
        let (plain, escape) = rest.split_at(rest.find('$').unwrap_or(rest.len()));
        let digits = escape.bytes().skip(1).take_while(u8::is_ascii_digit).count();
        let (piece, length) = match escape.as_bytes() {
            [] => return Ok(template + &plain.replace('%', "%%")),
            [_, b'$', ..] => ("$".into(), 2),
            [_, b'(' | b'|' | b')', ..] => (String::new(), 2),
            [_, b'0'..=b'9', ..] => (format!("%{}", &escape[1..=digits]), 1 + digits),
            [_, b'{', ..] if let Some(end) = escape.find('}') => {
                let inside = &escape[2..end];
                let piece = match inside.split_once(':').unwrap_or((inside, "")) {
                    ("", "uid") => "%=".into(),
                    (number, modifier)
                        if number.parse::<u8>().is_ok()
                            && modifier.len() <= 1
                            && !escape[end + 1..].starts_with(|it: char| it.is_ascii_digit()) =>
                    {
                        format!("%{modifier}{number}")
                    }
                    _ => return unsupported(at, format_args!("`${{{inside}}}` in assembly")),
                };
                (piece, end + 1)
            }
            _ => return malformed(at, "a `$` in this assembly stands for nothing: write `$$`"),
        };
        if !is_other_dialect {
            template += &plain.replace('%', "%%");
            template += &piece;
        }
        is_other_dialect =
            escape.starts_with("$|") || is_other_dialect && !escape.starts_with("$)");
        rest = &escape[length..];
    }
}

#[derive(Default)]
pub(super) struct Constraints<'a> {
    pub(super) operands: Vec<Operand<'a>>,
    pub(super) clobbers: Vec<&'a str>,
    pub(super) has_labels: bool,
}

pub(super) struct Operand<'a> {
    pub(super) is_output: bool,
    pub(super) is_early: bool,
    /// Whether the argument is the operand's address.
    pub(super) is_indirect: bool,
    /// One for each alternative.
    places: Vec<Place<'a>>,
}

#[derive(PartialEq)]
pub(super) enum Place<'a> {
    /// GCC's constraints, of which one may have several letters.
    Letters(Vec<&'a str>),
    Register(&'a str),
    Tied(u8),
}

impl<'a> Constraints<'a> {
    pub(super) fn parse(text: &'a str) -> Option<Self> {
        let mut constraints = Self::default();
        for part in text.split_terminator(',') {
            if let Some(name) = part.strip_prefix('~') {
                constraints.clobbers.push(name.strip_prefix('{')?.strip_suffix('}')?);
            } else if part.starts_with('!') {
                constraints.has_labels = true;
            } else {
                constraints.operands.push(Operand {
                    is_output: part.starts_with('='),
                    is_early: part.contains('&'),
                    is_indirect: part.trim_start_matches('=').starts_with('*'),
                    places: part.split('|').map(Place::parse).collect::<Option<_>>()?,
                });
            }
        }
        Some(constraints)
    }
}

impl<'a> Operand<'a> {
    pub(super) fn alternatives(&self) -> usize {
        self.places.len()
    }

    pub(super) fn place(&self, alternative: usize) -> &Place<'a> {
        self.places.get(alternative).unwrap_or(&self.places[0])
    }
}

impl<'a> Place<'a> {
    fn parse(mut text: &'a str) -> Option<Self> {
        let mut letters = Vec::new();
        loop {
            let (skipped, length) = match *text.as_bytes() {
                [] => return (!letters.is_empty()).then_some(Self::Letters(letters)),
                [b'{', ..] => return Some(Self::Register(&text[1..text.find('}')?])),
                [b'0'..=b'9', ..] => {
                    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
                    return text[..digits].parse().ok().map(Self::Tied);
                }
                [b'=' | b'*' | b'&' | b'%' | b'?' | b'!', ..] => (1, 0),
                [b'^', ..] => (1, 2),
                [b'@', count @ b'1'..=b'9', ..] => (2, usize::from(count - b'0')),
                _ => (0, 1),
            };
            let (taken, rest) = text.split_at_checked(skipped + length)?;
            letters.extend((length > 0).then(|| &taken[skipped..]));
            text = rest;
        }
    }

    /// Whether only a constant will do. On every target, GCC keeps these letters for constants.
    pub(super) fn is_immediate(&self) -> bool {
        let is_constant =
            |it: &&str| it.starts_with(|c| matches!(c, 'i' | 'n' | 's' | 'E' | 'F' | 'I'..='P'));
        matches!(self, Self::Letters(letters) if letters.iter().all(is_constant))
    }

    pub(super) fn allows_register(&self) -> bool {
        !matches!(self, Self::Letters(letters) if !letters.contains(&"r"))
    }

    pub(super) fn constraint(&self) -> Constraint {
        match self {
            Self::Letters(letters) => letters.concat().as_str().into(),
            Self::Register(name) => Constraint::register(*name),
            Self::Tied(_) => "".into(),
        }
    }
}
