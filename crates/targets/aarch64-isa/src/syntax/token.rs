//! Reads an instruction's operands into tokens. A `#` only says that a value follows.

use alloc::format;

use smallvec::SmallVec;
use tombolo_mc::asm::Operands;
use tombolo_mc::{Expr, Width};
use tombolo_target::{Reg, Row};

use super::{Result, SCALABLE};
use crate::form::{self, Piece, Pieces, Spelling, View};
use crate::{modifier, names, opcode, reg};

pub(super) type Tokens = SmallVec<[Token; 12]>;

/// The longest name, which is a system register's.
const MAX_NAME: usize = 23;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Token {
    /// One of `,`, `[`, `]` and `!`.
    Mark(u8),
    Register(View, Reg),
    /// A run of vector registers in braces.
    List(View, Reg),
    Name(Name),
    Number(i64),
    Float(f64),
    /// A value that is not known yet.
    Value(Expr),
}

/// A word in lower case.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Name {
    letters: [u8; MAX_NAME],
    length: u8,
}

impl Name {
    pub(super) fn bytes(&self) -> &[u8] {
        &self.letters[..self.length.into()]
    }
}

impl Token {
    pub(super) const COMMA: Self = Self::Mark(b',');

    pub(super) fn name(word: &[u8]) -> Option<Self> {
        let mut letters = [0; MAX_NAME];
        letters.get_mut(..word.len())?.copy_from_slice(word);
        letters.make_ascii_lowercase();
        word.first()?
            .is_ascii_alphabetic()
            .then_some(Self::Name(Name { letters, length: word.len() as u8 }))
    }

    /// `, lsl #amount`.
    pub(super) fn shift(amount: i64) -> impl Iterator<Item = Self> {
        [Some(Self::COMMA), Self::name(b"lsl"), Some(Self::Number(amount))].into_iter().flatten()
    }
}

/// Adds the rest of the statement to `tokens`.
pub(super) fn read(
    mnemonic: &[u8],
    operands: &mut Operands<'_, '_, '_>,
    tokens: &mut Tokens,
) -> Result<()> {
    let rows = form::with_mnemonic(mnemonic).map(opcode::row);
    // Where only a label can stand, `x1` and `eq` are symbols.
    let mut until_label = rows.clone().next().and_then(commas_before_label);
    while !operands.at_end() {
        let (next, is_first) = (operands.peek(), tokens.is_empty());
        if until_label != Some(0) && next.is_ascii_alphabetic() {
            let keyword =
                |word: &[u8]| Token::name(word).filter(|_| is_keyword(rows.clone(), word));
            if let Some(token) = operands.word(|word| register(word).or_else(|| keyword(word))) {
                tokens.push(token);
                continue;
            }
            refuse_scalable(operands, is_first)?;
        }
        match next {
            b',' | b'[' | b']' | b'!' => {
                operands.advance(1);
                tokens.push(Token::Mark(next));
                until_label = until_label.map(|commas| commas.saturating_sub(1));
            }
            b'{' => tokens.push(list(operands)?),
            b'=' if mnemonic.starts_with(b"ldr") => literal(mnemonic, operands, tokens)?,
            _ => value(mnemonic, operands, tokens)?,
        }
    }
    Ok(())
}

fn commas_before_label(row: &Row) -> Option<usize> {
    row.operands().last()?.fixup().map(|_| row.syntax().matches(',').count())
}

/// Whether `word` is a name that one of `rows` takes, and so no symbol.
fn is_keyword(mut rows: impl Iterator<Item = &'static Row>, word: &[u8]) -> bool {
    let Some(Token::Name(name)) = Token::name(word) else { return false };
    let name = name.bytes();
    names::SHIFTS.value(name).or_else(|| names::EXTENDS.value(name)).is_some()
        || rows.any(|row| {
            Pieces::of(row).1.any(|piece| match piece {
                Piece::Word(known) => known.as_bytes().eq_ignore_ascii_case(name),
                Piece::Operand(operand) => match Spelling::of(operand) {
                    Spelling::Name(names) => names.value(name).is_some(),
                    spelling => matches!(spelling, Spelling::System(_)),
                },
                _ => false,
            })
        })
}

/// The register that `word` names.
#[inline]
pub(super) fn register(word: &[u8]) -> Option<Token> {
    let (&prefix, rest) = word.split_first()?;
    let (digits, suffix) = rest.split_at(rest.iter().take_while(|it| it.is_ascii_digit()).count());
    let number = match *digits {
        [digit] => digit - b'0',
        [tens @ b'1'..=b'3', digit] => 10 * (tens - b'0') + digit - b'0',
        _ => return named_register(word),
    };
    let prefix = prefix.to_ascii_lowercase();
    let (reg, suffix) = match (prefix, usize::from(number), suffix) {
        (b'w' | b'x', number @ ..31, []) => (reg::general(number), suffix),
        (b'b' | b'h' | b's' | b'd' | b'q' | b'v', number @ ..32, []) => {
            (reg::vector(number), suffix)
        }
        (b'v', number @ ..32, [b'.', suffix @ ..]) if suffix.len() <= 3 => {
            (reg::vector(number), suffix)
        }
        _ => return None,
    };
    Some(Token::Register(View::new(prefix, suffix), reg))
}

fn named_register(word: &[u8]) -> Option<Token> {
    const NAMED: [(&[u8], u8, Reg); 8] = [
        (b"sp", b'x', reg::SP),
        (b"wzr", b'w', reg::ZR),
        (b"xzr", b'x', reg::ZR),
        (b"wsp", b'w', reg::SP),
        (b"fp", b'x', reg::FP),
        (b"lr", b'x', reg::LR),
        (b"ip0", b'x', reg::X16),
        (b"ip1", b'x', reg::X17),
    ];
    let &(_, prefix, reg) = NAMED.iter().find(|named| named.0.eq_ignore_ascii_case(word))?;
    Some(Token::Register(View::new(prefix, b""), reg))
}

/// Whether `word` is like `z0.s`, `p1` or `za0h.b`.
pub(super) fn is_scalable_register(word: &[u8]) -> bool {
    let word = word.to_ascii_lowercase();
    match word.split(|&byte| byte == b'.').next().unwrap_or_default() {
        [b'z', b'a'] | [b'z', b'a' | b't', b'0'..=b'9', ..] => true,
        [b'p', b'n', digits @ ..] | [b'z' | b'p', digits @ ..] => {
            matches!(digits.len(), 1 | 2) && digits.iter().all(u8::is_ascii_digit)
        }
        _ => false,
    }
}

/// Fails if a register of SVE or SME is next. After the first operand, a bare `p1` is a symbol.
fn refuse_scalable(operands: &mut Operands<'_, '_, '_>, is_first: bool) -> Result<()> {
    let start = operands.mark();
    let is_register =
        |word: &[u8]| is_scalable_register(word) && (is_first || word.contains(&b'.'));
    match operands.word(|word| is_register(word).then_some(())) {
        Some(()) => Err(operands.error_at(start, format!("cannot use this register: {SCALABLE}"))),
        None => Ok(()),
    }
}

/// Reads `{ v0.4s, v1.4s }` or `{ v0.4s - v3.4s }`.
fn list(operands: &mut Operands<'_, '_, '_>) -> Result<Token> {
    let start = operands.mark();
    operands.advance(1);
    let (view, first) = vector(operands)?;
    let (mut length, mut is_run) = (1, true);
    while let separator @ (b',' | b'-') = operands.peek() {
        operands.advance(1);
        let (other, number) = vector(operands)?;
        let position = (32 + number - first) % 32;
        is_run &= other == view && (position == length || separator == b'-' && position > length);
        length = position + 1;
    }
    operands.expect(b'}')?;
    if !is_run || length > 4 {
        let rule = "a list is one to four consecutive registers of one arrangement";
        return Err(operands.error_at(start, rule));
    }
    Ok(Token::List(view, reg::run(first, length)))
}

fn vector(operands: &mut Operands<'_, '_, '_>) -> Result<(View, usize)> {
    refuse_scalable(operands, true)?;
    let found = operands.word(|word| match register(word)? {
        Token::Register(view, reg) if view.prefix == b'v' => {
            Some((view, reg.index() - reg::V0.index()))
        }
        _ => None,
    });
    found.ok_or_else(|| operands.expected("a vector register, such as `v0.4s`"))
}

/// Reads the `=value` of a load, and puts the value in a pool.
fn literal(
    mnemonic: &[u8],
    operands: &mut Operands<'_, '_, '_>,
    tokens: &mut Tokens,
) -> Result<()> {
    let width = match tokens.first() {
        _ if mnemonic == b"ldrsw" => Width::Bits32,
        Some(Token::Register(View { prefix: b'w' | b's', .. }, _)) => Width::Bits32,
        Some(Token::Register(View { prefix: b'x' | b'd', .. }, _)) => Width::Bits64,
        _ => return Err(operands.error_at_operands("`=` loads a register of 32 or 64 bits")),
    };
    operands.advance(1);
    let value = operands.expression()?;
    tokens.push(Token::Value(operands.literal(value, width)));
    Ok(())
}

fn value(mnemonic: &[u8], operands: &mut Operands<'_, '_, '_>, tokens: &mut Tokens) -> Result<()> {
    operands.eat(b'#');
    let is_index = tokens.last() == Some(&Token::Mark(b'['));
    let takes_floats = mnemonic == b"fmov" || mnemonic.starts_with(b"fcm") && mnemonic != b"fcmla";
    if takes_floats
        && !is_index
        && let Some((number, length)) = float(operands.rest())
    {
        operands.advance(length);
        tokens.push(Token::Float(number));
        return Ok(());
    }
    let modifier =
        if operands.peek() == b':' { modifier::at_start_of(operands.rest()) } else { None };
    let value = operands.expression()?;
    let number = value.as_constant().or_else(|| operands.constant_now(value));
    tokens.push(number.map_or(Token::Value(value), Token::Number));
    match modifier.map(modifier::shift) {
        Some(shift @ 1..) if operands.at_end() => tokens.extend(Token::shift(shift)),
        _ => {}
    }
    Ok(())
}

/// The decimal number that `text` starts with, and its length.
fn float(text: &[u8]) -> Option<(f64, usize)> {
    let length =
        text.iter().take_while(|it| it.is_ascii_alphanumeric() || b"+-.".contains(it)).count();
    let number = str::from_utf8(&text[..length]).ok()?.parse::<f64>().ok()?;
    number.is_finite().then_some((number, length))
}
