//! ARM assembly, in the unified syntax of GNU as and LLVM.
//!
//! A mnemonic is split into a stem, a condition and types. Each row with that stem is then tried in
//! turn by a [`Matcher`], which walks the row's syntax along the text. If none fits, the error is
//! that of the rows that came furthest.

mod directive;
mod matcher;
mod operands;
mod types;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use matcher::{Head, Matcher, Miss, Reason};
use tombolo_mc::asm::{Operands, Syntax, SyntaxError, TargetDirective};
use tombolo_mc::{Encoder, Inst, Width};
use tombolo_target::{Opcode, Role};

use crate::operand::{self, Condition};
use crate::style::Style;
use crate::{Variant, coding, cpu, form, opcode, reg};

/// The length of the longest mnemonic, with its condition and its types, and some to spare.
const MAX_MNEMONIC: usize = 24;

impl Syntax for Variant {
    fn comment_character(&self) -> u8 {
        b'@'
    }

    fn parse_instruction(
        &self,
        mnemonic: &[u8],
        operands: &mut Operands<'_, '_, '_>,
    ) -> Result<Inst, SyntaxError> {
        let mut buffer = [0; MAX_MNEMONIC];
        let word = &mut buffer[..mnemonic.len().min(MAX_MNEMONIC)];
        word.iter_mut().zip(mnemonic).for_each(|(own, byte)| *own = byte.to_ascii_lowercase());
        let (name, types) =
            word.split_at(word.iter().position(|&byte| byte == b'.').unwrap_or(word.len()));
        let mut search = Search::new(self, operands);
        if let Some(inst) = search.stem(name, Head { condition: None, types }) {
            return Ok(inst);
        }
        // The condition comes last, or in the older syntax after the first three letters.
        let last = name.len().saturating_sub(2);
        for place in [last].into_iter().chain((last > 3).then_some(3)) {
            let Some(condition) =
                Style::Condition.value_of(&name[place..name.len().min(place + 2)])
            else {
                continue;
            };
            let mut stem = [0; MAX_MNEMONIC];
            stem[..place].copy_from_slice(&name[..place]);
            stem[place..last].copy_from_slice(&name[place + 2..]);
            if let Some(inst) =
                search.stem(&stem[..last], Head { condition: Some(condition), types })
            {
                return Ok(inst);
            }
        }
        Err(search.error(&String::from_utf8_lossy(mnemonic)))
    }

    fn register_named(&self, word: &[u8]) -> Option<tombolo_target::Reg> {
        reg::by_name(word)
    }

    #[inline]
    fn directive(&self, name: &[u8]) -> Option<TargetDirective> {
        Some(match name {
            b"word" => TargetDirective::UnalignedData(Width::Bits32),
            b"ltorg" | b"pool" => TargetDirective::Literals,
            b"object_arch" => TargetDirective::Hint,
            _ => return None,
        })
    }

    fn parse_directive(
        &self,
        name: &[u8],
        operands: &mut Operands<'_, '_, '_>,
    ) -> Option<Result<(), SyntaxError>> {
        directive::parse(self, name, operands)
    }
}

/// The stem that the table has for another spelling.
#[inline]
fn canonical(stem: &[u8]) -> &[u8] {
    match stem {
        b"ldmia" | b"ldmfd" => b"ldm",
        b"ldmfa" => b"ldmda",
        b"ldmea" => b"ldmdb",
        b"ldmed" => b"ldmib",
        b"stmia" | b"stmea" => b"stm",
        b"stmed" => b"stmda",
        b"stmfd" => b"stmdb",
        b"stmfa" => b"stmib",
        b"vldm" | b"fldmiad" | b"fldmias" => b"vldmia",
        b"vstm" | b"fstmiad" | b"fstmias" => b"vstmia",
        b"rfe" => b"rfeia",
        b"srs" => b"srsia",
        b"swi" => b"svc",
        b"cpy" => b"mov",
        b"asl" => b"lsl",
        b"fmrx" => b"vmrs",
        b"fmxr" => b"vmsr",
        // Unified code announces its conditions for Thumb's sake, which means nothing here.
        [b'i', b't', rest @ ..] if rest.len() <= 3 && rest.iter().all(|it| b"te".contains(it)) => {
            b"it"
        }
        _ => stem,
    }
}

/// The search for the row of one statement.
struct Search<'s, 'r, 't, 'a> {
    target: &'s Variant,
    operands: &'s mut Operands<'r, 't, 'a>,
    start: tombolo_mc::asm::Mark,
    /// Why the rows that came furthest do not fit.
    best: Option<Miss>,
    /// All that those rows would have taken next.
    expected: Vec<&'static str>,
}

impl<'s, 'r, 't, 'a> Search<'s, 'r, 't, 'a> {
    fn new(target: &'s Variant, operands: &'s mut Operands<'r, 't, 'a>) -> Self {
        Self { target, start: operands.mark(), operands, best: None, expected: Vec::new() }
    }

    /// The instruction that the first fitting row of `stem` makes.
    fn stem(&mut self, stem: &[u8], head: Head<'_>) -> Option<Inst> {
        if stem == b"ldr"
            && head.types.is_empty()
            && let Some(inst) = self.load_constant(head)
        {
            return Some(inst);
        }
        let rows = || form::with_stem(canonical(stem));
        rows().find_map(|opcode| self.row(opcode, head, false)).or_else(|| {
            rows()
                .filter(|&opcode| has_short_form(opcode))
                .find_map(|opcode| self.row(opcode, head, true))
        })
    }

    fn row(&mut self, opcode: Opcode, head: Head<'_>, is_short: bool) -> Option<Inst> {
        self.operands.rewind(self.start);
        let result = Matcher::new(opcode, self.operands, is_short).run(head);
        result.and_then(|inst| self.check(inst)).map_err(|miss| self.record(miss, is_short)).ok()
    }

    /// `inst`, or one that means the same, if it has an encoding here.
    fn check(&mut self, inst: Inst) -> Result<Inst, Miss> {
        let inst = match self.target.encode_operands(&inst) {
            Ok(_) => inst,
            Err(error) => equivalents(&inst)
                .find(|other| self.target.encode_operands(other).is_ok())
                .ok_or(Miss { at: self.operands.mark(), reason: Reason::Encoding(error) })?,
        };
        match cpu::needs(&inst) {
            needs if self.operands.features().contains(needs) => Ok(inst),
            needs => Err(Miss { at: self.operands.mark(), reason: Reason::Features(needs) }),
        }
    }

    fn record(&mut self, miss: Miss, is_short: bool) {
        let order = self.best.as_ref().map(|best| miss.rank().cmp(&best.rank()));
        let expected = if let Reason::Expected(what) = miss.reason { Some(what) } else { None };
        match order {
            // What a short form would have taken is a poor guess at what was meant.
            _ if is_short && expected.is_some() => return,
            Some(core::cmp::Ordering::Less) => return,
            Some(core::cmp::Ordering::Equal) => {}
            _ => {
                self.expected.clear();
                self.best = Some(miss);
            }
        }
        self.expected.extend(expected.filter(|what| !self.expected.contains(what)));
    }

    /// Reads `ldr r0, =value`, which is a move if one can make the value.
    fn load_constant(&mut self, head: Head<'_>) -> Option<Inst> {
        let operands = &mut *self.operands;
        operands.rewind(self.start);
        let register =
            operands.word(reg::by_name).filter(|_| operands.eat(b',') && operands.eat(b'='))?;
        let with = |opcode| {
            Inst::new(opcode)
                .with(head.condition.unwrap_or(Condition::Always as i64))
                .with(register)
        };
        let result = match operands.expression() {
            Ok(value) => {
                let number = value.as_constant().filter(|_| register != reg::PC);
                let by_move =
                    number.and_then(|number| self.check(with(opcode::MOV_IMM).with(number)).ok());
                by_move.map(Ok).unwrap_or_else(|| {
                    let literal = self.operands.literal(value, Width::Bits32);
                    self.check(with(opcode::LDR_LITERAL).with(literal))
                })
            }
            Err(error) => Err(Miss { at: operands.mark(), reason: Reason::Syntax(error) }),
        };
        result.map_err(|miss| self.record(miss, false)).ok()
    }

    fn error(self, mnemonic: &str) -> SyntaxError {
        let Self { operands, best, mut expected, .. } = self;
        let Some(Miss { at, reason }) = best else {
            return operands.error_at_mnemonic(match mnemonic {
                "cbz" | "cbnz" | "tbb" | "tbh" | "orn" | "addw" | "subw" => {
                    format!("`{mnemonic}` is only in Thumb, and {}", crate::variant::NO_THUMB)
                }
                _ => format!("unknown instruction `{mnemonic}`"),
            });
        };
        operands.rewind(at);
        match reason {
            Reason::Condition => {
                operands.error_at_mnemonic(format!("`{mnemonic}` cannot have a condition"))
            }
            Reason::Types => {
                operands.error_at_mnemonic(format!("`{mnemonic}` has no form with this suffix"))
            }
            Reason::Expected(_) => {
                let last = expected.pop().unwrap_or_default();
                let others = expected.join(", ");
                operands.expected(&format!(
                    "{others}{}{last}",
                    if others.is_empty() { "" } else { " or " }
                ))
            }
            Reason::Syntax(error) => error,
            Reason::Encoding(error) => operands.error_at_operands(error),
            Reason::Features(needs) => {
                let advice = cpu::advice(needs, operands.features());
                operands.error_at_mnemonic(format!(
                    "this processor lacks this form of `{mnemonic}`: it needs {advice}"
                ))
            }
        }
    }
}

/// Whether the destination may be left out when it is also the first source, as in `add r0, #1`.
fn has_short_form(opcode: Opcode) -> bool {
    let row = opcode::row(opcode);
    let mut registers = row.operands().iter().filter(|operand| operand.class().is_some());
    let is_ternary = row.syntax().replace(", {k:kind}", "").matches(',').count() == 2;
    is_ternary
        && !row.syntax().contains(", [")
        && !matches!(form::stem(row.syntax()), b"mov" | b"movs" | b"mvn" | b"mvns" | b"vmov")
        && matches!((registers.next(), registers.next()), (Some(first), Some(second))
            if first.role().writes() && second.role() == Role::Read && first.class() == second.class())
}

/// The instructions that do what `inst` does with another immediate.
fn equivalents(inst: &Inst) -> impl Iterator<Item = Inst> {
    use opcode::*;
    let (value, rest) = inst.operands().split_last().unzip();
    let value = value.and_then(|value| coding::word(value.as_imm()?));
    let choices = value.map(|value| {
        let other = match inst.opcode() {
            MOV_IMM => Some((MOVW, value)),
            VMOV_I32_D => Some((VMVN_I32_D, !value)),
            VMOV_I32_Q => Some((VMVN_I32_Q, !value)),
            VMOV_I16_D => Some((VMVN_I16_D, value ^ 0xffff)),
            VMOV_I16_Q => Some((VMVN_I16_Q, value ^ 0xffff)),
            VMVN_I32_D => Some((VMOV_I32_D, !value)),
            VMVN_I32_Q => Some((VMOV_I32_Q, !value)),
            _ => None,
        };
        [operand::opposite(inst.opcode(), value), other]
    });
    choices.into_iter().flatten().flatten().map(move |(opcode, value)| {
        let inst =
            rest.into_iter().flatten().fold(Inst::new(opcode), |inst, &operand| inst.with(operand));
        inst.with(i64::from(value))
    })
}
