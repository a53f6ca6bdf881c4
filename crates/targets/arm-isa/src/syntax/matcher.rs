//! Tries one row on the text of a statement.

use tombolo_mc::asm::{Mark, Operands, SyntaxError};
use tombolo_mc::{EncodeError, Inst};
use tombolo_target::{Features, Opcode, Row};

use super::types;
use crate::operand::Condition;
use crate::{form, opcode, reg};

/// What a mnemonic has besides its stem.
#[derive(Clone, Copy)]
pub(super) struct Head<'m> {
    pub(super) condition: Option<i64>,
    /// From the first dot on.
    pub(super) types: &'m [u8],
}

/// Where and why a row does not fit.
pub(super) struct Miss {
    pub(super) at: Mark,
    pub(super) reason: Reason,
}

pub(super) enum Reason {
    Types,
    Condition,
    Expected(&'static str),
    Syntax(SyntaxError),
    Encoding(EncodeError),
    Features(Features),
}

impl Miss {
    /// The higher, the likelier it is that the row was meant.
    pub(super) fn rank(&self) -> (Mark, u8) {
        let weight = match self.reason {
            Reason::Types => 0,
            Reason::Expected(_) => 1,
            Reason::Syntax(_) => 2,
            Reason::Condition => 3,
            Reason::Encoding(_) => 4,
            Reason::Features(_) => 5,
        };
        (self.at, weight)
    }
}

pub(super) type Result<T = ()> = core::result::Result<T, Miss>;

pub(super) struct Matcher<'m, 'r, 't, 'a> {
    pub(super) row: &'static Row,
    pub(super) text: &'m mut Operands<'r, 't, 'a>,
    pub(super) inst: Inst,
    /// Whether the destination is to stand for the first source too, and has not yet.
    is_short: bool,
    /// The lane that the registers of a list have named.
    pub(super) lane: Option<i64>,
}

impl<'m, 'r, 't, 'a> Matcher<'m, 'r, 't, 'a> {
    pub(super) fn new(opcode: Opcode, text: &'m mut Operands<'r, 't, 'a>, is_short: bool) -> Self {
        Self { row: opcode::row(opcode), text, inst: Inst::new(opcode), is_short, lane: None }
    }

    pub(super) fn run(mut self, head: Head<'_>) -> Result<Inst> {
        let syntax = &self.row.syntax()[form::stem(self.row.syntax()).len()..];
        let (suffix, operands) = syntax.split_once(' ').unwrap_or((syntax, ""));
        let always = Condition::Always as i64;
        let condition = head.condition.unwrap_or(always);
        let after_condition = suffix.strip_prefix("{c}");
        if after_condition.is_some() {
            self.inst.push(condition);
        }
        types::take(after_condition.unwrap_or(suffix), head.types, &mut self.inst)
            .ok_or_else(|| self.miss(Reason::Types))?;
        self.operands(operands)?;
        if !self.text.at_end() {
            return Err(self.expected("the end of the statement"));
        }
        if after_condition.is_none() && condition != always {
            return Err(self.miss(Reason::Condition));
        }
        Ok(self.inst)
    }

    fn operands(&mut self, mut syntax: &'static str) -> Result {
        while let Some(&first) = syntax.as_bytes().first() {
            let length = match first {
                b' ' => 1,
                b'{' => {
                    let operand = &self.row.operands()[self.inst.operands().len()];
                    let length = syntax.find('}').expect("braces pair up") + 1;
                    let earlier =
                        || self.inst.operands().iter().find_map(|operand| operand.as_reg());
                    if self.is_short
                        && operand.class().is_some()
                        && syntax[length..].starts_with(',')
                        && let Some(destination) = earlier()
                    {
                        self.inst.push(destination);
                        self.is_short = false;
                        length + ",".len()
                    } else {
                        let value = self.operand(operand)?;
                        self.inst.push(value);
                        length
                    }
                }
                b'#' => self.hash().map(|()| 1)?,
                b',' | b'[' | b']' | b'!' | b'^' => self.punctuation(first).map(|()| 1)?,
                _ => {
                    let word = syntax.split([' ', ',', '!']).next().unwrap_or_default();
                    self.word(word).map(|()| word.len())?
                }
            };
            syntax = &syntax[length..];
        }
        Ok(())
    }

    /// Takes a word that the syntax spells out, or another spelling of that register or number.
    fn word(&mut self, wanted: &'static str) -> Result {
        let (register, number) = (reg::by_name(wanted.as_bytes()), wanted.parse::<i64>().ok());
        let fits = |word: &[u8]| {
            let digits =
                str::from_utf8(word.strip_suffix(b".0").unwrap_or(word)).unwrap_or_default();
            word.eq_ignore_ascii_case(wanted.as_bytes())
                || register.is_some() && reg::by_name(word) == register
                || number.is_some() && tombolo_mc::asm::integer(digits) == number
        };
        self.text.word(|word| fits(word).then_some(())).ok_or_else(|| self.expected(wanted))
    }

    #[inline]
    pub(super) fn punctuation(&mut self, character: u8) -> Result {
        if self.text.eat(character) {
            return Ok(());
        }
        Err(self.expected(match character {
            b',' => "`,`",
            b'[' => "`[`",
            b']' => "`]`",
            b'{' => "`{`",
            b'}' => "`}`",
            b'!' => "`!`",
            _ => "`^`",
        }))
    }

    /// Takes the `#` before a number, which may be left out unless a register would follow.
    #[inline]
    pub(super) fn hash(&mut self) -> Result {
        if self.text.eat(b'#') || self.text.eat(b'$') {
            return Ok(());
        }
        let start = self.text.mark();
        let _sign = self.text.eat(b'-') || self.text.eat(b'+');
        let is_other = matches!(self.text.peek(), b'[' | b'{' | b'=')
            || self.text.at_end()
            || self.text.word(reg::by_name).is_some();
        self.text.rewind(start);
        if is_other { Err(self.expected("an immediate")) } else { Ok(()) }
    }

    pub(super) fn miss(&mut self, reason: Reason) -> Miss {
        Miss { at: self.text.mark(), reason }
    }

    pub(super) fn expected(&mut self, what: &'static str) -> Miss {
        self.miss(Reason::Expected(what))
    }

    /// A fault in something that is surely meant as this row's operand.
    pub(super) fn fault(&mut self, at: Mark, message: &str) -> Miss {
        let error = self.text.error_at(at, message);
        self.miss(Reason::Syntax(error))
    }
}
