//! Chooses the row for an instruction's text.

use alloc::format;
use alloc::string::{String, ToString};

use tombolo_mc::asm::{Mark, Operands, SyntaxError};
use tombolo_mc::{EncodeError, Inst, Operand};
use tombolo_target::{Opcode, OperandRow};

use super::lexer::{Atom, Statement};
use crate::meaning::{self, canonical, check_operands};
use crate::opcode;
use crate::table::{self, Details, Kind, PATTERNS, Pattern, SIGNED};

/// Why a row of the right shape does not do. Of several reasons, the greatest is shown.
#[derive(Clone, Copy)]
enum Mismatch {
    OtherRegister(Mark),
    NotExtendable(Mark),
    NotKnown(Mark),
    Operands(Option<Mark>, EncodeError),
}

/// What a number may be whose value is not known yet.
#[derive(Clone, Copy, PartialEq)]
enum Unknown {
    /// Anything, so it needs an extender.
    Address,
    /// Something that will fit its field.
    Small,
}

/// The first row that takes the operands, with an extender only if one is written or needed.
pub(super) fn choose(
    statement: &Statement<'_>,
    start: Mark,
    text: &Operands<'_, '_, '_>,
) -> Result<Inst, SyntaxError> {
    let mut best: Option<Mismatch> = None;
    for unknown in [Unknown::Address, Unknown::Small] {
        for pattern in table::with_shape(&statement.shape) {
            match instantiate(pattern, &statement.atoms, unknown) {
                Ok(inst) => return Ok(inst),
                Err(mismatch) if best.is_some_and(|it| it.rank() > mismatch.rank()) => {}
                Err(mismatch) => best = Some(mismatch),
            }
        }
    }
    let (mark, message) = match best {
        None => no_such_shape(statement, start),
        Some(Mismatch::OtherRegister(mark)) => (mark, "this operand cannot be used here".into()),
        Some(Mismatch::NotExtendable(mark)) => {
            (mark, "this operand cannot have a constant extender here".into())
        }
        Some(Mismatch::NotKnown(mark)) => (mark, "this must be a number that is known here".into()),
        Some(Mismatch::Operands(mark, error)) => (mark.unwrap_or(start), error.to_string()),
    };
    Err(text.error_at(mark, message))
}

impl Mismatch {
    fn rank(self) -> u8 {
        match self {
            Self::OtherRegister(_) => 0,
            Self::NotExtendable(_) => 1,
            Self::NotKnown(_) => 2,
            Self::Operands(..) => 3,
        }
    }
}

fn instantiate(pattern: &Pattern, atoms: &[Atom], unknown: Unknown) -> Result<Inst, Mismatch> {
    let opcode = Opcode::new(pattern.row);
    let (details, fields) = (Details::of(opcode), opcode::row(opcode).operands());
    let mut inst = Inst::new(opcode);
    for (index, &Atom { operand, is_extended, mark }) in atoms.iter().enumerate() {
        if let Some(&(_, fixed)) = pattern.fixed.iter().find(|it| usize::from(it.0) == index) {
            match meaning::is_fixed_as(fixed, operand) && !is_extended {
                true => continue,
                false => return Err(Mismatch::OtherRegister(mark)),
            }
        }
        let position = inst.operands().len();
        let (field, has_extender) = (&fields[position], details.extends(position));
        inst.push(match operand {
            _ if is_extended && !has_extender => return Err(Mismatch::NotExtendable(mark)),
            Operand::Imm(value) => {
                let is_any_word = has_extender && details.kind != Kind::Spelling;
                let (value, range) =
                    (as_field_reads(field, value, is_any_word), meaning::range(field));
                if !range.accepts(value) {
                    let error = EncodeError::OutOfRange { value, range };
                    return Err(Mismatch::Operands(Some(mark), error));
                }
                Operand::Imm(value)
            }
            Operand::Expr(_) if field.fixup().is_none() => {
                if details.kind == Kind::Spelling || unknown == Unknown::Address && !has_extender {
                    return Err(Mismatch::NotKnown(mark));
                }
                operand
            }
            _ => operand,
        });
    }
    let inst = canonical(inst);
    check_operands(&inst).map_err(|error| Mismatch::Operands(None, error))?;
    Ok(inst)
}

/// The same 32 bits as `value`, with the sign that `field` gives them.
fn as_field_reads(field: &OperandRow, value: i64, is_any_word: bool) -> i64 {
    match (u32::try_from(value), i32::try_from(value)) {
        (Ok(bits), _) if field.style() == SIGNED => bits.cast_signed().into(),
        (_, Ok(bits)) if field.style() != SIGNED && is_any_word => bits.cast_unsigned().into(),
        _ => value,
    }
}

fn no_such_shape(statement: &Statement<'_>, start: Mark) -> (Mark, String) {
    let is_known = |word: &[u8]| {
        let is_apart = |it: char| !it.is_ascii_lowercase() && !it.is_ascii_digit() && it != '_';
        let mut known = PATTERNS.iter().flat_map(|pattern| pattern.shape.split(is_apart));
        known.any(|known| known.as_bytes().eq_ignore_ascii_case(word))
    };
    let show = |word| String::from_utf8_lossy(word);
    let is_mnemonic = |word: &[u8]| {
        word.len() > 1 && !word.eq_ignore_ascii_case(b"if") && !word.eq_ignore_ascii_case(b"new")
    };
    if let Some(&(word, mark)) = statement.words.iter().find(|it| !is_known(it.0)) {
        return (mark, format!("`{}` is no instruction or register", show(word)));
    }
    match statement.words.iter().find(|it| is_mnemonic(it.0)) {
        Some(&(word, _)) => (start, format!("`{}` has no form with these operands", show(word))),
        None => (start, "no instruction has this form".into()),
    }
}
