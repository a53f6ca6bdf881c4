//! Reads the manual's way of writing an instruction.

/// A register or a number in an instruction's text.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Atom {
    /// A register that is spelled out, by the name of its constant.
    FixedRegister(String),
    FixedNumber(i64),
    Register(Register),
    Number(Number),
}

/// An operand such as `Rs`, `Rxx`, `Pu` or `Nt`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Register {
    /// The capital that starts it.
    pub(crate) file: char,
    /// The letter of its field.
    pub(crate) letter: char,
    pub(crate) is_pair: bool,
    /// The 1 of `Rss[1]`.
    pub(crate) half: Option<u32>,
}

/// An operand such as `#s11:2*`, or in a meaning `#p8-1` or `#-m8`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Number {
    /// `s`, `u`, `r`, `n`, `m` or `p`.
    pub(crate) kind: char,
    /// The letter of its field.
    pub(crate) letter: char,
    pub(crate) width: u32,
    pub(crate) shift: u32,
    pub(crate) is_extendable: bool,
    pub(crate) is_extended: bool,
    pub(crate) is_negated: bool,
    pub(crate) addend: i64,
}

impl Atom {
    /// The letter of an operand's field.
    pub(crate) fn letter(&self) -> Option<char> {
        match self {
            Self::Register(register) => Some(register.letter),
            Self::Number(number) => Some(number.letter),
            _ => None,
        }
    }

    pub(crate) fn is_extended(&self) -> bool {
        matches!(self, Self::Number(number) if number.is_extended)
    }

    /// What stands for it in a shape. The crate's lexer makes the same of the real thing.
    fn blank(&self) -> char {
        match self {
            Self::FixedRegister(name) if name.contains('_') => 'D',
            Self::FixedRegister(name) if !name.ends_with(char::is_numeric) => 'C',
            Self::FixedRegister(name) => name.chars().next().unwrap_or_default(),
            Self::Register(register) => match (register.file, register.is_pair, register.half) {
                ('R', true, None) => 'D',
                ('C', true, _) => 'E',
                ('N', ..) => 'R',
                ('M', ..) => 'C',
                (file, ..) => file,
            },
            Self::Number(Number { kind: 'r', .. }) => 'T',
            Self::Number(_) | Self::FixedNumber(_) => '#',
        }
    }

    /// As a row's syntax has it.
    fn template(&self) -> String {
        match self {
            Self::FixedRegister(name) => name.to_lowercase().replace('_', ":"),
            Self::FixedNumber(value) => format!("#{value}"),
            Self::Register(Register { letter, .. })
            | Self::Number(Number { kind: 'r', letter, .. }) => format!("{{{letter}}}"),
            Self::Number(Number { is_extended: true, letter, .. }) => format!("##{{{letter}}}"),
            Self::Number(Number { letter, .. }) => format!("#{{{letter}}}"),
        }
    }
}

/// An instruction's atoms, and the text before, between and after them.
#[derive(Clone)]
pub(crate) struct Syntax {
    pub(crate) atoms: Vec<Atom>,
    gaps: Vec<String>,
}

impl Syntax {
    pub(crate) fn new(mut text: &str) -> Self {
        let (mut atoms, mut gaps, mut gap) = (Vec::new(), Vec::new(), String::new());
        while !text.is_empty() {
            let atom = if eat(&mut text, "#") {
                number(&mut text)
            } else {
                let word = take(&mut text, |it| it.is_alphanumeric() || it == '_');
                let Some(atom) = register(word, &mut text) else {
                    let (punctuation, rest) = text.split_at(word.is_empty().into());
                    gap.extend([word, punctuation]);
                    text = rest;
                    continue;
                };
                atom
            };
            atoms.push(atom);
            gaps.push(std::mem::take(&mut gap));
        }
        gaps.push(gap);
        Self { atoms, gaps }
    }

    pub(crate) fn operands(&self) -> impl Iterator<Item = &Atom> {
        self.atoms.iter().filter(|atom| atom.letter().is_some())
    }

    /// The text in lower case without spaces, with a capital or `#` for each atom.
    pub(crate) fn shape(&self) -> String {
        let gaps = self.gaps.iter().map(|gap| gap.to_lowercase().replace(' ', ""));
        self.join(gaps, |atom| atom.blank().into())
    }

    /// The text with a pair of braces for each operand.
    pub(crate) fn template(&self) -> String {
        self.join(self.gaps.iter().cloned(), Atom::template)
    }

    fn join(&self, gaps: impl Iterator<Item = String>, write: fn(&Atom) -> String) -> String {
        let atoms = self.atoms.iter().map(write).chain([String::new()]);
        gaps.zip(atoms).map(|(gap, atom)| gap + &atom).collect()
    }
}

fn register(word: &str, rest: &mut &str) -> Option<Atom> {
    match *word.as_bytes() {
        [file @ (b'R' | b'P' | b'N' | b'M' | b'C'), letter, ..] => {
            let half = [0, 1].into_iter().find(|half| eat(rest, &format!("[{half}]")));
            let (file, letter, is_pair) = (file.into(), letter.into(), word.len() == 3);
            Some(Atom::Register(Register { file, letter, is_pair, half }))
        }
        [b'r' | b'p', b'0'..=b'9', ..] | [b'g', b'p'] | [b'p', b'c'] => {
            let low = if eat(rest, ":") { format!("_{}", digits(rest)) } else { String::new() };
            Some(Atom::FixedRegister(word.to_uppercase() + &low))
        }
        _ => None,
    }
}

/// What follows a `#`.
fn number(rest: &mut &str) -> Atom {
    let (is_extended, is_negated) = (eat(rest, "#"), eat(rest, "-"));
    let Some(kind) = take(rest, char::is_alphabetic).chars().next() else {
        return Atom::FixedNumber(i64::from(digits(rest)) * if is_negated { -1 } else { 1 });
    };
    let width = digits(rest);
    let shift = digits_after(rest, ':');
    Atom::Number(Number {
        kind: kind.to_ascii_lowercase(),
        letter: if kind.is_lowercase() { 'i' } else { 'I' },
        width,
        shift,
        is_extendable: eat(rest, "*"),
        is_extended,
        is_negated,
        addend: i64::from(digits_after(rest, '+')) - i64::from(digits_after(rest, '-')),
    })
}

/// The number after `sign`, or 0 if `rest` does not start with both.
fn digits_after(rest: &mut &str, sign: char) -> u32 {
    match rest.strip_prefix(sign) {
        Some(after) if after.starts_with(char::is_numeric) => {
            *rest = after;
            digits(rest)
        }
        _ => 0,
    }
}

fn digits(rest: &mut &str) -> u32 {
    take(rest, char::is_numeric).parse().expect("a number")
}

fn take<'t>(rest: &mut &'t str, test: fn(char) -> bool) -> &'t str {
    let taken;
    (taken, *rest) = rest.split_at(rest.find(|it| !test(it)).unwrap_or(rest.len()));
    taken
}

fn eat(rest: &mut &str, prefix: &str) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}
