//! Reads one operand, in the style that its row gives it.

use tombolo_mc::asm::{Mark, Operands, SyntaxError};
use tombolo_mc::{Expr, Operand};
use tombolo_target::{ClassId, Meaning, OperandRow, Reg};

use super::matcher::{Matcher, Reason, Result};
use crate::coding::{self, verbatim};
use crate::operand::{self, ADD, SUBTRACT, Shift};
use crate::style::Style;
use crate::{class, reg};

/// The lane of `d0[]`.
const ALL_LANES: i64 = -1;

impl Matcher<'_, '_, '_, '_> {
    #[inline]
    pub(super) fn operand(&mut self, operand: &OperandRow) -> Result<Operand> {
        let style = Style::of(operand);
        if let Some(class) = operand.class() {
            return self.register_operand(class, style).map(Operand::Reg);
        }
        Ok(Operand::Imm(match style {
            Style::Number | Style::Decimal | Style::Hexadecimal => return self.value(),
            Style::Rotated => return self.rotated(),
            Style::Offset if self.text.peek() != b',' => 0,
            Style::Offset | Style::Step => return self.offset(),
            Style::Branch | Style::Label | Style::Symbol => return self.label(style),
            Style::List if let Meaning::List(first) = operand.meaning() => self.list(first)?,
            Style::Lane => self.lane.ok_or_else(|| self.expected("a list of lanes"))?,
            Style::Direction if self.text.eat(b'-') => SUBTRACT.into(),
            Style::Direction => {
                self.text.eat(b'+');
                ADD.into()
            }
            Style::Shift => self.shift()?,
            Style::Float => self.float()?,
            Style::ByteMask => self.byte_mask()?,
            Style::Alignment | Style::WholeAlignment => self.alignment()?,
            Style::Barrier | Style::FullBarrier if self.text.eat(b'#') => self.constant()?,
            Style::StatusFields => {
                self.named("fields of a status register, such as APSR_nzcvq", status_fields)?
            }
            Style::InterruptMasks => {
                self.named("some of the letters `aif`", |word| letters(style, word))?
            }
            Style::Coprocessor => self.named("a coprocessor", |word| numbered(word, b"p"))?,
            Style::CoprocessorRegister => self.named("a coprocessor's register", |word| {
                numbered(word, b"cr").or(numbered(word, b"c"))
            })?,
            Style::CoprocessorOption => {
                self.punctuation(b'{')?;
                let option = self.constant()?;
                self.punctuation(b'}').map(|()| option)?
            }
            Style::Width | Style::Span | Style::LeftCount | Style::RightCount => self.constant()?,
            _ => self.named(description(style), |word| style.value_of(word))?,
        }))
    }

    fn named<T>(
        &mut self,
        what: &'static str,
        recognize: impl FnOnce(&[u8]) -> Option<T>,
    ) -> Result<T> {
        self.text.word(recognize).ok_or_else(|| self.expected(what))
    }

    /// Reads something that can only be an error if it fails.
    fn surely<T>(
        &mut self,
        read: impl FnOnce(&mut Operands<'_, '_, '_>) -> core::result::Result<T, SyntaxError>,
    ) -> Result<T> {
        read(self.text).map_err(|error| self.miss(Reason::Syntax(error)))
    }

    fn constant(&mut self) -> Result<i64> {
        self.surely(|text| text.constant())
    }

    #[inline]
    fn value(&mut self) -> Result<Operand> {
        let (start, value) = (self.text.mark(), self.surely(|text| text.expression())?);
        self.word_value(start, value)
    }

    #[inline]
    fn word_value(&mut self, start: Mark, value: Expr) -> Result<Operand> {
        match value.as_constant() {
            Some(number) if coding::word(number).is_none() => {
                Err(self.fault(start, "this number does not fit 32 bits"))
            }
            number => Ok(number.map_or(value.into(), Operand::Imm)),
        }
    }

    #[inline]
    fn register(&mut self, class: ClassId) -> Result<Reg> {
        let what = match class {
            class::GENERAL => "a general register",
            class::SINGLE => "an S register",
            class::DOUBLE => "a D register",
            class::DOUBLE_LOW_8 => "one of d0 to d7",
            class::DOUBLE_LOW_16 => "one of d0 to d15",
            _ => "a Q register",
        };
        self.named(what, |word| {
            reg::by_name(word).filter(|&reg| class::ROWS[class.index()].contains(reg))
        })
    }

    #[inline]
    fn register_operand(&mut self, class: ClassId, style: Style) -> Result<Reg> {
        match style {
            Style::Twice => {
                let register = self.register(class)?;
                self.punctuation(b',')?;
                self.named("the destination again", |word| {
                    reg::by_name(word).filter(|&again| again == register)
                })
            }
            Style::Parts => self.parts(class),
            Style::Tuple | Style::AllLanes => self.tuple(class, style),
            _ => self.register(class),
        }
    }

    /// `r0, r1`, of which the second may be left out, or `s0, s1`.
    fn parts(&mut self, class: ClassId) -> Result<Reg> {
        let what =
            if class == class::PAIR { "an even register up to r12" } else { "an S register" };
        let members = class::ROWS[class.index()].members();
        let tuple = self.named(what, |word| {
            let first = reg::by_name(word)?;
            members.iter().copied().find(|&tuple| reg::parts(tuple).next() == Some(first))
        })?;
        let after_first = self.text.mark();
        self.punctuation(b',')?;
        if class == class::PAIR && self.text.peek() == b'[' {
            self.text.rewind(after_first);
            return Ok(tuple);
        }
        let second = reg::parts(tuple).nth(1);
        self.named("the next register", |word| (reg::by_name(word) == second).then_some(tuple))
    }

    /// Reads registers in braces, which are all like `first`, and gives a bit for each. A Q
    /// register stands for its halves.
    fn braces(&mut self, first: Reg) -> Result<i64> {
        let class = if first == reg::R0 {
            class::GENERAL
        } else if first == reg::s(0) {
            class::SINGLE
        } else {
            class::DOUBLE
        };
        self.punctuation(b'{')?;
        let mut list = 0;
        loop {
            let (start, mut bits) = (self.text.mark(), self.listed(class)?);
            if self.text.eat(b'-') {
                let last = self.listed(class)?;
                if last < bits {
                    return Err(self.fault(start, "a range of registers must go upwards"));
                }
                bits = (2 << last.ilog2()) - (1 << bits.trailing_zeros());
            }
            let mut lane = None;
            if self.text.eat(b'[') {
                lane = Some(if self.text.peek() == b']' { ALL_LANES } else { self.constant()? });
                self.punctuation(b']')?;
            }
            if list != 0 && lane != self.lane {
                return Err(self.fault(start, "all registers of a list must have the same lane"));
            }
            // General registers go in order of their numbers however they are written.
            if class != class::GENERAL && bits & -bits <= list {
                return Err(self.fault(start, "the registers of a list must go upwards"));
            }
            (list, self.lane) = (list | bits, lane);
            if !self.text.eat(b',') {
                return self.punctuation(b'}').map(|()| list);
            }
        }
    }

    fn listed(&mut self, class: ClassId) -> Result<i64> {
        let quads = &class::ROWS[class::QUAD.index()];
        let is_halved = |reg: &Reg| class == class::DOUBLE && quads.contains(*reg);
        match self.text.word(|word| reg::by_name(word).filter(is_halved)) {
            Some(quad) => Ok(operand::list(reg::parts(quad))),
            None => self.register(class).map(|reg| operand::list([reg])),
        }
    }

    fn list(&mut self, first: Reg) -> Result<i64> {
        let list = self.braces(first)?;
        if self.lane.is_some() { Err(self.expected("a list without lanes")) } else { Ok(list) }
    }

    fn tuple(&mut self, class: ClassId, style: Style) -> Result<Reg> {
        let (start, list) = (self.text.mark(), self.braces(reg::d(0))?);
        let next = self.row.operands().get(self.inst.operands().len() + 1);
        let has_right_lane = match self.lane {
            Some(ALL_LANES) => style == Style::AllLanes,
            lane => {
                style == Style::Tuple
                    && lane.is_some() == next.is_some_and(|it| Style::of(it) == Style::Lane)
            }
        };
        let members = class::ROWS[class.index()].members().iter().copied();
        let mut members = members.filter(|_| has_right_lane);
        let found = members.find(|&tuple| operand::list(reg::parts(tuple)) == list);
        found.ok_or_else(|| self.fault(start, "this instruction takes no such list with this type"))
    }

    /// A number, or 8 bits and their rotation.
    #[inline]
    fn rotated(&mut self) -> Result<Operand> {
        let start = self.text.mark();
        let value = match self.surely(|text| text.expression())? {
            // The complement of a mask has ones above its 32 bits.
            value if let Some(number @ -0x1_0000_0000..0) = value.as_constant() => {
                Operand::Imm((number as i32).into())
            }
            value => self.word_value(start, value)?,
        };
        if !self.text.eat(b',') {
            return Ok(value);
        }
        self.hash()?;
        match (value, self.constant()?) {
            (Operand::Imm(bits @ 0..=255), count @ 0..=30) if count % 2 == 0 => {
                Ok(Operand::Imm(verbatim((count << 7 | bits) as u32)))
            }
            _ => {
                Err(self.fault(start, "expected a number up to 255, and an even rotation up to 30"))
            }
        }
    }

    #[inline]
    fn offset(&mut self) -> Result<Operand> {
        self.punctuation(b',')?;
        self.hash()?;
        // An offset of -0 has its own encoding.
        let is_negative = self.text.peek() == b'-' && self.row.size() != 0;
        self.value().map(|value| {
            if is_negative && value == Operand::Imm(0) { verbatim(0).into() } else { value }
        })
    }

    /// An address, or after `#` a distance from the PC.
    fn label(&mut self, style: Style) -> Result<Operand> {
        if style != Style::Symbol && self.text.eat(b'#') {
            return self.value();
        }
        // Only `blx` takes either a register or a label, so elsewhere `s1` may be a function.
        let start = self.text.mark();
        let is_register = self.inst.opcode() == crate::opcode::BLX_THUMB
            && self.text.word(reg::by_name).is_some();
        self.text.rewind(start);
        if is_register || matches!(self.text.peek(), b'[' | b'=') {
            return Err(self.expected("a label"));
        }
        self.surely(|text| text.expression()).map(Operand::Expr)
    }

    fn shift(&mut self) -> Result<i64> {
        if !self.text.eat(b',') {
            return Ok(Shift::NONE);
        }
        if self.text.word(|word| word.eq_ignore_ascii_case(b"rrx").then_some(())).is_some() {
            return Ok(Shift::RRX);
        }
        let kind =
            self.named(description(Style::ShiftKind), |word| Style::ShiftKind.value_of(word))?;
        self.hash()?;
        match (self.text.mark(), self.constant()?) {
            (_, count @ 0..=32) => {
                Ok([Shift::Lsl, Shift::Lsr, Shift::Asr, Shift::Ror][kind as usize].by(count as u32))
            }
            (start, _) => Err(self.fault(start, "a shift must be by 0 to 32")),
        }
    }

    /// A decimal number. An integer is that number too, and not its code.
    fn float(&mut self) -> Result<i64> {
        let (start, rest) = (self.text.mark(), self.text.rest());
        let length =
            rest.iter().take_while(|byte| byte.is_ascii_digit() || b"+-.eE".contains(byte)).count();
        let number = str::from_utf8(&rest[..length]).ok().and_then(|text| text.parse().ok());
        let number = number.ok_or_else(|| self.expected("a decimal number"))?;
        self.text.advance(length);
        operand::float(number).ok_or_else(|| {
            self.fault(start, "this number has no encoding: it must be n/16 * 2^e, for n from 16 to 31 and e from -3 to 4")
        })
    }

    fn byte_mask(&mut self) -> Result<i64> {
        let (start, bytes) = (self.text.mark(), self.constant()?.to_be_bytes());
        if bytes.iter().any(|&byte| byte != 0 && byte != 0xff) {
            return Err(self.fault(start, "each byte of this number must be 0 or 0xff"));
        }
        Ok(bytes.iter().fold(0, |mask, &byte| mask << 1 | i64::from(byte & 1)))
    }

    /// `:128`, which a comma may come before, or nothing.
    fn alignment(&mut self) -> Result<i64> {
        let start = self.text.mark();
        self.text.eat(b',');
        if self.text.eat(b':') {
            return self.constant();
        }
        self.text.rewind(start);
        Ok(0)
    }
}

fn description(style: Style) -> &'static str {
    match style {
        Style::ShiftKind => "a shift",
        Style::Barrier => "a barrier's domain, such as `ish` or `sy`",
        Style::FullBarrier => "`sy`",
        Style::Endianness => "`le` or `be`",
        Style::StatusRegister => "`apsr`, `cpsr` or `spsr`",
        Style::FloatControl => "a control register, such as `fpscr`",
        _ => "a condition",
    }
}

/// The number from 0 to 15 that follows `prefix`.
fn numbered(word: &[u8], prefix: &[u8]) -> Option<i64> {
    let (start, digits) = word.split_at_checked(prefix.len())?;
    let number = str::from_utf8(digits).ok()?.parse().ok()?;
    (start.eq_ignore_ascii_case(prefix) && number < 16).then_some(number)
}

/// The bits of a word in which no letter comes twice.
fn letters(style: Style, word: &[u8]) -> Option<i64> {
    word.first()?;
    word.iter().try_fold(0, |bits, letter| {
        let (_, bit) = style.letters().iter().find(|known| known.0.eq_ignore_ascii_case(letter))?;
        (bits & bit == 0).then_some(bits | bit)
    })
}

fn status_fields(word: &[u8]) -> Option<i64> {
    Style::StatusFields.value_of(word).or_else(|| {
        let (register, fields) = word.split_at_checked(4)?;
        let fields = match fields {
            b"" | b"_all" => b"fc",
            _ => fields.strip_prefix(b"_")?,
        };
        let is_saved = Style::StatusRegister
            .value_of(register)
            .filter(|_| !register.eq_ignore_ascii_case(b"apsr"))?;
        Some(is_saved << 4 | letters(Style::StatusFields, fields)?)
    })
}
