//! Fits tokens to rows.

use alloc::format;
use alloc::string::{String, ToString};

use smallvec::SmallVec;
use tombolo_mc::{EncodeError, Encoder, Inst, Operand, RelocationKind};
use tombolo_target::{Opcode, OperandRow, Reg};

use super::token::{self, Token};
use crate::form::{Piece, Pieces, Spelling};
use crate::system::Access;
use crate::{SystemRegister, Variant, class, elf, opcode, reg};

/// Why no row fits.
#[derive(Default)]
pub(super) struct Failure {
    /// What is wrong with the values, for the first row whose syntax they follow.
    pub(super) reason: Option<String>,
    /// The rows that took the most tokens.
    pub(super) nearest: SmallVec<[Opcode; 32]>,
    taken: usize,
}

/// The instruction that `tokens` make with the first of `rows` that they fit.
pub(super) fn choose(
    mut rows: impl Iterator<Item = Opcode>,
    tokens: &[Token],
    failure: &mut Failure,
) -> Option<Inst> {
    rows.find_map(|opcode| {
        let mut matcher = Matcher { rest: tokens, inst: Inst::new(opcode), objection: None };
        if matcher.row().is_none() {
            let taken = tokens.len() - matcher.rest.len();
            if taken > failure.taken {
                (failure.taken, failure.nearest) = (taken, SmallVec::new());
            }
            failure.nearest.extend((taken == failure.taken).then_some(opcode));
            return None;
        }
        let error =
            || Variant::COMPLETE.encode_operands(&matcher.inst).err().map(Objection::Encoding);
        let Some(objection) = matcher.objection.or_else(error) else { return Some(matcher.inst) };
        failure.reason.get_or_insert_with(|| objection.explain(tokens));
        None
    })
}

/// What is wrong with operands that follow a row's syntax.
#[derive(Clone, Copy)]
enum Objection {
    Encoding(EncodeError),
    Rule(&'static str),
}

impl Objection {
    fn explain(self, tokens: &[Token]) -> String {
        match (self, tokens.last()) {
            (Self::Encoding(EncodeError::NotEncodable { what, .. }), Some(Token::Float(value))) => {
                format!("{value} cannot be encoded here: it must be {what}")
            }
            (Self::Encoding(EncodeError::NotEncodable { what, .. }), _) if what.contains('`') => {
                format!("this instruction takes {what}")
            }
            (Self::Encoding(error), _) => error.to_string(),
            (Self::Rule(rule), _) => rule.into(),
        }
    }
}

struct Matcher<'a> {
    rest: &'a [Token],
    inst: Inst,
    objection: Option<Objection>,
}

impl Matcher<'_> {
    /// Takes all the tokens, if they follow the row's syntax.
    #[inline]
    fn row(&mut self) -> Option<()> {
        let (_, mut pieces) = Pieces::of(opcode::row(self.inst.opcode()));
        while let Some(piece) = pieces.next() {
            match piece {
                Piece::Mark(b' ' | b'#') | Piece::Close => {}
                Piece::Open if matches!(self.rest, [] | [Token::Mark(b']'), ..]) => {
                    (0..pieces.skip_optional()).for_each(|_| self.inst.push(0));
                }
                Piece::Open => {}
                Piece::Mark(mark) => self.take(|token| token == Token::Mark(mark))?,
                Piece::Word(word) => self.take(|token| is_word(token, word))?,
                Piece::Operand(operand) => {
                    let (value, length) = self.operand(operand)?;
                    self.inst.push(value);
                    self.rest = &self.rest[length..];
                }
            }
        }
        self.rest.is_empty().then_some(())
    }

    #[inline]
    fn take(&mut self, test: impl FnOnce(Token) -> bool) -> Option<()> {
        self.rest = self.rest.split_first().filter(|(next, _)| test(**next))?.1;
        Some(())
    }

    fn object(&mut self, rule: &'static str) {
        self.objection.get_or_insert(Objection::Rule(rule));
    }

    /// The value of `operand` at the start of the tokens, and how many of them it is.
    #[inline]
    fn operand(&mut self, operand: &OperandRow) -> Option<(Operand, usize)> {
        let is_member =
            |reg: Reg| operand.class().is_some_and(|it| class::ROWS[it.index()].contains(reg));
        let value = match (Spelling::of(operand), self.rest) {
            (Spelling::Register(wanted), &[Token::Register(view, reg), ..])
            | (Spelling::List(wanted), &[Token::List(view, reg), ..]) => {
                if view != wanted || !is_member(reg) && operand.class() != Some(class::VECTOR_LOW) {
                    return None;
                }
                if !is_member(reg) {
                    self.object("a lane of 16 bits must be in v0 to v15 here");
                }
                reg.into()
            }
            (
                Spelling::Pair(wanted),
                &[Token::Register(view, first), Token::COMMA, Token::Register(other, second), ..],
            ) if view == wanted && other == wanted => {
                let pair = reg::pair(first.index() & 30);
                if !reg::members(pair).eq([first, second]) {
                    self.object("a pair is a register with an even number, and the next");
                }
                return Some((pair.into(), 3));
            }
            (Spelling::Register(_) | Spelling::List(_) | Spelling::Pair(_), _) => return None,
            (spelling, rest) => self.value(operand, spelling, *rest.first()?)?,
        };
        Some((value, 1))
    }

    fn value(&mut self, operand: &OperandRow, spelling: Spelling, token: Token) -> Option<Operand> {
        Some(Operand::Imm(match (spelling, token) {
            (Spelling::Name(names), Token::Name(name)) => names.value(name.bytes())?,
            (Spelling::Name(names), Token::Number(number)) if names.takes_numbers => number,
            (Spelling::System(access), Token::Name(name)) => {
                self.system_register(name.bytes(), access)
            }
            (Spelling::Float, Token::Float(number)) => number.to_bits() as i64,
            (Spelling::Scale(shift), Token::Number(number)) if number == shift.into() => 1,
            (Spelling::Scale(_), Token::Number(0)) => 0,
            (Spelling::Name(_) | Spelling::System(_) | Spelling::Float | Spelling::Scale(_), _) => {
                return None;
            }
            (_, Token::Number(number)) => number,
            (_, Token::Value(value)) => {
                let kind = value.modifier().map(|modifier| {
                    operand
                        .relocation()
                        .map(|fixup| RelocationKind::ModifiedOperand(modifier, fixup))
                });
                if kind.is_some_and(|kind| kind.and_then(elf::relocation_type).is_none()) {
                    self.object("this operand cannot have this modifier");
                }
                return Some(value.into());
            }
            _ => return None,
        }))
    }

    fn system_register(&mut self, name: &[u8], access: Access) -> i64 {
        let name = str::from_utf8(name).unwrap_or_default();
        let found = SystemRegister::find(name, Some(access));
        match (found, SystemRegister::find(name, None).filter(|_| found.is_none()), access) {
            (Some(register), ..) => return register.value().into(),
            (_, Some(_), Access::Read) => self.object("this system register cannot be read"),
            (_, Some(_), Access::Write) => self.object("this system register cannot be written"),
            _ => self.object("unknown system register: give its fields, as in `S3_3_C4_C4_0`"),
        }
        0
    }
}

/// Whether `token` is the fixed `word` of a row's syntax.
fn is_word(token: Token, word: &str) -> bool {
    match token {
        Token::Register(..) => token::register(word.as_bytes()) == Some(token),
        Token::Name(name) => word.as_bytes().eq_ignore_ascii_case(name.bytes()),
        Token::Number(number) => word.parse() == Ok(number),
        Token::Float(number) => word == "0.0" && number.to_bits() == 0,
        _ => false,
    }
}
