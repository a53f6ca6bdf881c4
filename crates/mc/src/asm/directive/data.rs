//! Directives that add data or padding.

use alloc::boxed::Box;
use alloc::format;

use tombolo_target::ByteOrder;

use super::has_argument;
use crate::asm::cursor::Cursor;
use crate::asm::emit::truncate;
use crate::asm::leb128;
use crate::asm::parser::Parser;
use crate::asm::program::{Fill, ItemKind, Pattern, Tail};
use crate::asm::source::Location;
use crate::asm::syntax::Result;
use crate::{Expr, Width};

/// The largest alignment is 2 to this power.
const MAX_ALIGNMENT_POWER: i64 = 24;

/// How an alignment is written.
#[derive(Clone, Copy)]
pub(super) enum Unit {
    Bytes,
    PowerOfTwo,
}

impl Parser<'_> {
    pub(super) fn aligned_values(
        &mut self,
        width: Width,
        cursor: &mut Cursor<'_>,
        at: Location,
    ) -> Result<()> {
        self.program.require_alignment(width.bytes() as u64);
        self.program.push(ItemKind::Aligned(width), at);
        self.values(width, cursor)
    }

    pub(super) fn values(&mut self, width: Width, cursor: &mut Cursor<'_>) -> Result<()> {
        self.list(cursor, |parser, cursor| {
            let location = cursor.location();
            // A zero stands in for a bad value, so that what follows stays aligned.
            let value = parser
                .program
                .expression(cursor)
                .inspect_err(|_| parser.number(0, width, location))?;
            if let Some(number) = value.as_constant() {
                let number = truncate(number, width)
                    .map_err(|error| parser.program.report(location.error(error)));
                parser.number(number.unwrap_or(0) as u64, width, location);
            } else {
                let index = parser.program.store(&[value.into()]);
                parser.program.push(ItemKind::Value(index, width), location);
            }
            Ok(())
        })
    }

    fn number(&mut self, value: u64, width: Width, location: Location) {
        let bytes = &mut [0; 8][..width.bytes()];
        self.program.byte_order.write(value, bytes);
        self.program.push_bytes(bytes, location);
    }

    pub(super) fn floats(&mut self, width: Width, cursor: &mut Cursor<'_>) -> Result<()> {
        self.list(cursor, |parser, cursor| {
            let location = cursor.location();
            let text = match cursor
                .take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
            {
                [b'0', b'f' | b'F' | b'd' | b'D' | b'r' | b'R', text @ ..] | text => text,
            };
            let text = str::from_utf8(text).unwrap_or_default();
            let bits = match width {
                Width::Bits32 => text.parse().map(|value: f32| value.to_bits().into()),
                _ => text.parse().map(f64::to_bits),
            };
            let bits =
                bits.map_err(|_| location.error("expected a decimal floating-point number"))?;
            parser.number(bits, width, location);
            Ok(())
        })
    }

    pub(super) fn leb128_values(&mut self, signed: bool, cursor: &mut Cursor<'_>) -> Result<()> {
        self.list(cursor, |Self { program, .. }, cursor| {
            let (location, value) = (cursor.location(), program.expression(cursor)?);
            match value.as_constant() {
                Some(value) => program.push_bytes(
                    leb128::encode(value, signed, leb128::size(value, signed), &mut [0; _]),
                    location,
                ),
                None => program.push_tail(Tail::Leb128 { value, signed }, 1, location),
            }
            Ok(())
        })
    }

    /// Strings with only space between them are joined, and share one `terminator`.
    pub(super) fn strings(&mut self, terminator: &[u8], cursor: &mut Cursor<'_>) -> Result<()> {
        self.list(cursor, |parser, cursor| {
            let (location, mut bytes) = (cursor.location(), cursor.string()?);
            while cursor.peek() == b'"' {
                cursor.append_string(&mut bytes)?;
            }
            bytes.extend(terminator);
            parser.program.push_bytes(&bytes, location);
            Ok(())
        })
    }

    /// The optional argument that gives a pattern of `width`.
    fn pattern(&mut self, width: Width, cursor: &mut Cursor<'_>) -> Result<Option<Pattern>> {
        if !has_argument(cursor) {
            return Ok(None);
        }
        let (location, value) = (cursor.location(), self.program.constant(cursor)?);
        let value = truncate(value, width).map_err(|error| location.error(error))?;
        Ok(Some(Pattern { value: value as u64, size: width.bytes() as u8 }))
    }

    /// `.space count, byte`
    pub(super) fn space(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        let (location, count) = (cursor.location(), self.program.expression(cursor)?);
        let pattern = self.pattern(Width::Bits8, cursor)?.unwrap_or(Pattern::ZERO);
        self.repeat_pattern(count, pattern, location);
        Ok(())
    }

    /// `.fill count, size, value`
    pub(super) fn fill(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        let (location, count) = (cursor.location(), self.program.expression(cursor)?);
        let size = if has_argument(cursor) {
            self.program.constant_in(cursor, "the size", 0, 8)?
        } else {
            1
        };
        let mut value =
            if has_argument(cursor) { self.program.constant(cursor)? as u32 as u64 } else { 0 };
        // GNU as puts a value of at most four bytes first, and zeros after it, in either byte order.
        if size > 4 && self.program.byte_order == ByteOrder::Big {
            value <<= 8 * (size - 4);
        }
        if size != 0 {
            self.repeat_pattern(count, Pattern { value, size: size as u8 }, location);
        }
        Ok(())
    }

    pub(super) fn repeat_pattern(&mut self, count: Expr, pattern: Pattern, location: Location) {
        match count.as_constant().and_then(|count| u64::try_from(count).ok()) {
            Some(count) => {
                let size = count.saturating_mul(pattern.size.into());
                self.program.push(ItemKind::Fill(Box::new(Fill { pattern, size })), location);
            }
            None => self.program.push_tail(Tail::Fill { count, pattern }, 0, location),
        }
    }

    /// `.org offset, byte`
    pub(super) fn origin(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        let (location, target) = (cursor.location(), self.program.expression(cursor)?);
        let pattern = self.pattern(Width::Bits8, cursor)?.unwrap_or(Pattern::ZERO);
        self.program.push_tail(Tail::Origin { target, offset: 0, pattern }, 0, location);
        Ok(())
    }

    /// An alignment in bytes.
    pub(super) fn alignment(&mut self, unit: Unit, cursor: &mut Cursor<'_>) -> Result<u64> {
        let location = cursor.location();
        let alignment = match unit {
            Unit::PowerOfTwo => {
                1 << self.program.constant_in(cursor, "the power of two", 0, MAX_ALIGNMENT_POWER)?
            }
            Unit::Bytes => self
                .program
                .constant_in(cursor, "the alignment", 0, 1 << MAX_ALIGNMENT_POWER)?
                .max(1) as u64,
        };
        if !alignment.is_power_of_two() {
            return Err(
                location.error(format!("the alignment must be a power of two, not {alignment}"))
            );
        }
        Ok(alignment)
    }

    /// `.balign alignment, pattern, limit` and its relatives, whose patterns have `width`.
    pub(super) fn align(
        &mut self,
        unit: Unit,
        width: Width,
        cursor: &mut Cursor<'_>,
        at: Location,
    ) -> Result<()> {
        let alignment = if cursor.at_end() { 1 } else { self.alignment(unit, cursor)? };
        let pattern = self.pattern(width, cursor)?;
        let limit = if has_argument(cursor) {
            self.program.constant_in(cursor, "the limit", 0, i64::MAX)?
        } else {
            0
        };
        self.program.pad(alignment, if limit == 0 { alignment } else { limit as u64 }, pattern, at);
        Ok(())
    }

    /// `.incbin "file", skip, count`
    pub(super) fn include_bytes(&mut self, cursor: &mut Cursor<'_>, at: Location) -> Result<()> {
        let contents = self.load(cursor)?.1;
        let mut bytes = &contents[..];
        if has_argument(cursor) {
            bytes = &bytes
                [self.program.constant_in(cursor, "the start", 0, bytes.len() as i64)? as usize..];
        }
        if has_argument(cursor) {
            bytes = &bytes
                [..self.program.constant_in(cursor, "the count", 0, bytes.len() as i64)? as usize];
        }
        self.count_input(bytes.len(), at)?;
        self.program.push_bytes(bytes, at);
        Ok(())
    }
}
