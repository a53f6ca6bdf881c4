//! Expressions, with the operators and the precedence of GNU as.

use alloc::format;

use super::cursor::{Cursor, lossy};
use super::program::Program;
use super::source::Location;
use super::syntax::Result;
use crate::names::is_name_byte;
use crate::{Expr, ModifierRow, Symbol};

/// How deep parentheses and prefix operators may nest, which bounds the parser's recursion.
const MAX_DEPTH: u32 = 100;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operator {
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    Or,
    And,
    Xor,
    Add,
    Subtract,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    LogicalAnd,
    LogicalOr,
}

impl Operator {
    /// The operator that `text` starts with, and its length.
    #[inline]
    fn starting(text: &[u8]) -> Option<(Self, usize)> {
        Some(match text {
            [b'<', b'<', ..] => (Self::ShiftLeft, 2),
            [b'>', b'>', ..] => (Self::ShiftRight, 2),
            [b'=', b'=', ..] => (Self::Equal, 2),
            [b'!', b'=', ..] | [b'<', b'>', ..] => (Self::NotEqual, 2),
            [b'<', b'=', ..] => (Self::LessOrEqual, 2),
            [b'>', b'=', ..] => (Self::GreaterOrEqual, 2),
            [b'&', b'&', ..] => (Self::LogicalAnd, 2),
            [b'|', b'|', ..] => (Self::LogicalOr, 2),
            [b'/', b'*', ..] => return None,
            [b'*', ..] => (Self::Multiply, 1),
            [b'/', ..] => (Self::Divide, 1),
            [b'%', ..] => (Self::Remainder, 1),
            [b'|', ..] => (Self::Or, 1),
            [b'&', ..] => (Self::And, 1),
            [b'^', ..] => (Self::Xor, 1),
            [b'+', ..] => (Self::Add, 1),
            [b'-', ..] => (Self::Subtract, 1),
            [b'<', ..] => (Self::Less, 1),
            [b'>', ..] => (Self::Greater, 1),
            _ => return None,
        })
    }

    /// Unlike in C, shifts bind as tightly as products, and bit operations tighter than sums.
    fn precedence(self) -> u8 {
        match self {
            Self::Multiply
            | Self::Divide
            | Self::Remainder
            | Self::ShiftLeft
            | Self::ShiftRight => 6,
            Self::Or | Self::And | Self::Xor => 5,
            Self::Add | Self::Subtract => 4,
            Self::Equal
            | Self::NotEqual
            | Self::Less
            | Self::LessOrEqual
            | Self::Greater
            | Self::GreaterOrEqual => 3,
            Self::LogicalAnd => 2,
            Self::LogicalOr => 1,
        }
    }

    pub(super) fn compares(self) -> bool {
        self.precedence() == Self::Equal.precedence()
    }

    /// The result in 64 bits, or `None` for a division by zero. A true comparison is -1.
    pub(super) fn apply(self, left: i64, right: i64) -> Option<i64> {
        let count = u32::try_from(right).unwrap_or(u32::MAX);
        Some(match self {
            Self::Divide | Self::Remainder if right == 0 => return None,
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide => left.wrapping_div(right),
            Self::Remainder => left.wrapping_rem(right),
            Self::ShiftLeft => left.unbounded_shl(count),
            Self::ShiftRight => (left as u64).unbounded_shr(count) as i64,
            Self::Or => left | right,
            Self::And => left & right,
            Self::Xor => left ^ right,
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Equal => -i64::from(left == right),
            Self::NotEqual => -i64::from(left != right),
            Self::Less => -i64::from(left < right),
            Self::LessOrEqual => -i64::from(left <= right),
            Self::Greater => -i64::from(left > right),
            Self::GreaterOrEqual => -i64::from(left >= right),
            Self::LogicalAnd => i64::from(left != 0 && right != 0),
            Self::LogicalOr => i64::from(left != 0 || right != 0),
        })
    }
}

impl Program<'_> {
    #[inline]
    pub(super) fn expression(&mut self, cursor: &mut Cursor<'_>) -> Result<Expr> {
        // Most values are a lone number, which needs none of the machinery.
        let start = cursor.position;
        if cursor.peek().is_ascii_digit()
            && let Some(value) = integer(cursor.word())
            && matches!(cursor.peek(), b'\n' | b',' | b'0'..=b'9')
        {
            return Ok(Expr::constant(value as i64));
        }
        cursor.position = start;
        self.operation(cursor, 0, 0)
    }

    /// An expression, with the modifier that may come before it in an instruction.
    #[inline]
    pub(super) fn operand(&mut self, cursor: &mut Cursor<'_>) -> Result<Expr> {
        // Most operands are numbers or local labels.
        if matches!(cursor.peek(), b'0'..=b'9' | b'-' | b'.') {
            return self.expression(cursor);
        }
        let location = cursor.location();
        let Some(row) = self.modifier(cursor, |row| row.is_prefix) else {
            return self.expression(cursor);
        };
        let value =
            if row.ends_in_word() { self.term(cursor, 0)? } else { self.expression(cursor)? };
        match (value.as_constant(), row.fold) {
            (Some(number), Some(fold)) => Ok(Expr::constant(fold(number))),
            (None, _) if value.modifier.is_none() => Ok(value.with_modifier(row.modifier)),
            _ => Err(location.error(format!("`{}` needs a plain symbol", row.text))),
        }
    }

    /// Takes a modifier that passes `test`, from exactly here.
    #[inline]
    fn modifier(
        &self,
        cursor: &mut Cursor<'_>,
        test: impl Fn(&ModifierRow) -> bool,
    ) -> Option<&'static ModifierRow> {
        let mut rows = self.conventions.modifiers.iter();
        let row = rows.find(|row| test(row) && row.starts(cursor.rest()))?;
        cursor.position += row.text.len();
        Some(row)
    }

    /// An expression whose value must be known by now.
    #[inline]
    pub(super) fn constant(&mut self, cursor: &mut Cursor<'_>) -> Result<i64> {
        let (location, value) = (cursor.location(), self.expression(cursor)?);
        self.symbols.constant_now(value).ok_or_else(|| {
            location.error("this must be a number that is known here, so it cannot depend on a later or undefined symbol, nor on a distance across an alignment or a conditional branch")
        })
    }

    /// A constant from `min` to `max`, which a message calls `what`.
    pub(super) fn constant_in(
        &mut self,
        cursor: &mut Cursor<'_>,
        what: &str,
        min: i64,
        max: i64,
    ) -> Result<i64> {
        let (location, value) = (cursor.location(), self.constant(cursor)?);
        if (min..=max).contains(&value) {
            return Ok(value);
        }
        Err(location.error(format!("{what} must be from {min} to {max}, not {value}")))
    }

    /// A term, and what follows it for as long as the operators bind tighter than `floor`.
    fn operation(&mut self, cursor: &mut Cursor<'_>, floor: u8, depth: u32) -> Result<Expr> {
        let mut left = self.term(cursor, depth)?;
        while !cursor.at_end()
            && let Some((operator, length)) = Operator::starting(cursor.rest())
            && operator.precedence() > floor
            && !cursor.rest()[length..].trim_ascii_start().starts_with(b"#")
        {
            let location = cursor.location();
            cursor.position += length;
            let right = self.operation(cursor, operator.precedence(), depth)?;
            left = self.operate(operator, left, right, location)?;
        }
        Ok(left)
    }

    fn operate(
        &mut self,
        operator: Operator,
        left: Expr,
        right: Expr,
        location: Location,
    ) -> Result<Expr> {
        self.symbols.operate(operator, left, right).map_err(|error| location.error(error))
    }

    pub(super) fn term(&mut self, cursor: &mut Cursor<'_>, depth: u32) -> Result<Expr> {
        let location = cursor.location();
        if depth > MAX_DEPTH {
            return Err(location.error(format!("an expression may nest at most {MAX_DEPTH} deep")));
        }
        let (operator, left) = match cursor.peek() {
            _ if cursor.at_end() => return Err(cursor.expected("a value")),
            b'0'..=b'9' => return self.number_or_label(cursor),
            b'(' => {
                cursor.position += 1;
                let inner = self.operation(cursor, 0, depth + 1)?;
                return cursor.expect(b')').map(|()| inner);
            }
            b'\'' => {
                let value = cursor.character_constant().map(|value| Expr::constant(value.into()));
                return value.ok_or_else(|| location.error("a character must follow this quote"));
            }
            b'+' => (Operator::Add, 0),
            b'-' => (Operator::Subtract, 0),
            b'~' => (Operator::Xor, -1),
            first if first == b'"' || is_name_byte(first) => {
                let symbol = match &*cursor.name()? {
                    "." => self.here(),
                    name => self.symbols.named(name),
                };
                return self.suffixed(cursor, symbol);
            }
            _ => return Err(cursor.expected("a value")),
        };
        cursor.position += 1;
        let right = self.term(cursor, depth + 1)?;
        self.operate(operator, Expr::constant(left), right, location)
    }

    /// `symbol`, with the modifier that may follow it.
    fn suffixed(&mut self, cursor: &mut Cursor<'_>, symbol: Symbol) -> Result<Expr> {
        if !matches!(cursor.peek(), b'@' | b'(') || cursor.at_end() {
            return Ok(self.symbols.use_of(symbol));
        }
        match self.modifier(cursor, |row| !row.is_prefix) {
            Some(row) => Ok(Expr::address(symbol).with_modifier(row.modifier)),
            None if cursor.eat(b'@') => Err(cursor.expected("a suffix such as PLT, GOT or GOTOFF")),
            None => Ok(self.symbols.use_of(symbol)),
        }
    }

    fn number_or_label(&mut self, cursor: &mut Cursor<'_>) -> Result<Expr> {
        let (location, word) = (cursor.location(), cursor.word());
        if let [digits @ .., direction @ (b'b' | b'f')] = word
            && let Some(number) = digits_value(digits, 10)
        {
            let label = match direction {
                b'f' => self.symbols.next_numbered(number),
                _ => (self.symbols.previous_numbered(number)).ok_or_else(|| {
                    location.error(format!("no label `{number}:` comes before this"))
                })?,
            };
            return self.suffixed(cursor, label);
        }
        integer(word).map(|value| Expr::constant(value as i64)).ok_or_else(|| {
            location.error(format!("`{}` is not an integer of at most 64 bits", lossy(word)))
        })
    }
}

/// An integer as C writes it, or in binary after `0b`.
#[inline]
pub(super) fn integer(mut word: &[u8]) -> Option<u64> {
    while let [rest @ .., b'u' | b'U' | b'l' | b'L'] = word {
        word = rest;
    }
    match word {
        [b'0', b'x' | b'X', digits @ ..] => digits_value(digits, 16),
        [b'0', b'b' | b'B', digits @ ..] => digits_value(digits, 2),
        [b'0', ..] => digits_value(word, 8),
        _ => digits_value(word, 10),
    }
}

#[inline]
pub(super) fn digits_value(digits: &[u8], radix: u32) -> Option<u64> {
    digits.first()?;
    digits.iter().try_fold(0u64, |value, &digit| {
        value.checked_mul(radix.into())?.checked_add(char::from(digit).to_digit(radix)?.into())
    })
}
