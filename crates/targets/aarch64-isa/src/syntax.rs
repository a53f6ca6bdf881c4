//! AArch64 assembly, as GNU as and LLVM spell it.
//!
//! An instruction's text is read once, into [tokens](token). The rows of its mnemonic are then
//! [matched](matching) against those in turn. If none fits, the text may be [another
//! spelling](respell) of something that does.

mod matching;
mod respell;
mod token;

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use smallvec::SmallVec;
use tombolo_mc::asm::{Operands, Syntax, SyntaxError, TargetDirective};
use tombolo_mc::{Inst, Width};
use tombolo_target::{Features, Opcode, Reg, Row};

use self::matching::Failure;
use self::token::{Token, Tokens};
use crate::form::{self, Piece, Pieces, Spelling};
use crate::{Variant, VariantError, cpu, feature, names, opcode};

type Result<T> = core::result::Result<T, SyntaxError>;

/// How many forms a message lists.
const MAX_SUGGESTIONS: usize = 6;

const SCALABLE: &str = "SVE and SME are not supported";

/// The instructions of SVE and SME that name none of their registers.
const SCALABLE_MNEMONICS: &str = "addpl addspl addsvl addvl cntb cntd cnth cntw ctermeq ctermne \
    decb decd dech decw incb incd inch incw rdsvl rdvl setffr smstart smstop sqdecb sqdecd sqdech \
    sqdecw sqincb sqincd sqinch sqincw uqdecb uqdecd uqdech uqdecw uqincb uqincd uqinch uqincw zero";

impl Syntax for Variant {
    fn parse_instruction(
        &self,
        written: &[u8],
        operands: &mut Operands<'_, '_, '_>,
    ) -> Result<Inst> {
        let lower = SmallVec::<[u8; 16]>::from_iter(written.iter().map(u8::to_ascii_lowercase));
        let mut tokens = Tokens::new();
        let mnemonic = split_condition(&lower, &mut tokens);
        let rows = form::with_mnemonic(mnemonic);
        if rows.len() == 0 && !respell::is_mnemonic(mnemonic) {
            return Err(unknown(&String::from_utf8_lossy(written), operands));
        }
        token::read(mnemonic, operands, &mut tokens)?;
        let features = operands.features();
        let mut failure = Failure::default();
        let found = matching::choose(rows, &tokens, &mut failure).or_else(|| {
            let (mnemonic, tokens) = respell::alternative(mnemonic, &tokens)?;
            matching::choose(form::with_mnemonic(&mnemonic), &tokens, &mut failure)
        });
        let Some(inst) = found else {
            return Err(
                operands.error_at_operands(explain(&failure, &String::from_utf8_lossy(written)))
            );
        };
        match lack(inst.opcode(), features) {
            None => Ok(inst),
            Some(message) => Err(operands.error_at_mnemonic(message)),
        }
    }

    fn register_named(&self, word: &[u8]) -> Option<Reg> {
        if let Token::Register(_, reg) = token::register(word)? { Some(reg) } else { None }
    }

    fn directive(&self, name: &[u8]) -> Option<TargetDirective> {
        Some(match name {
            b"hword" => TargetDirective::UnalignedData(Width::Bits16),
            b"word" => TargetDirective::UnalignedData(Width::Bits32),
            b"xword" | b"dword" => TargetDirective::UnalignedData(Width::Bits64),
            b"variant_pcs" => TargetDirective::VariantConvention,
            b"ltorg" | b"pool" => TargetDirective::Literals,
            _ => return None,
        })
    }

    fn parse_directive(
        &self,
        name: &[u8],
        operands: &mut Operands<'_, '_, '_>,
    ) -> Option<Result<()>> {
        Some(match name {
            b"arch" => change_features(operands, |_, text| cpu::architecture(text)),
            b"cpu" => change_features(operands, |_, text| cpu::processor(text)),
            b"arch_extension" => change_features(operands, cpu::extend),
            b"inst" => emit_each(opcode::INST, operands),
            b"tlsdesccall" => emit_each(opcode::TLSDESC_CALL, operands),
            _ => return None,
        })
    }
}

/// Takes the condition off `b.eq`, `beq` or `bc.eq`, and makes it the first token.
fn split_condition<'a>(mnemonic: &'a [u8], tokens: &mut Tokens) -> &'a [u8] {
    let (stem, condition): (&[u8], _) = match mnemonic {
        [b'b', b'c', b'.', condition @ ..] => (b"bc.", condition),
        [b'b', b'.', condition @ ..] | [b'b', condition @ ..] => (b"b.", condition),
        _ => return mnemonic,
    };
    match names::CONDITIONS.value(condition).and(Token::name(condition)) {
        Some(token) => tokens.push(token),
        None => return mnemonic,
    }
    stem
}

fn unknown(mnemonic: &str, operands: &mut Operands<'_, '_, '_>) -> SyntaxError {
    let mut words = operands.skip_statement().split(|byte| b" \t,{}[]/".contains(byte));
    let is_scalable = SCALABLE_MNEMONICS.split(' ').any(|it| it.eq_ignore_ascii_case(mnemonic))
        || words.any(token::is_scalable_register);
    operands.error_at_mnemonic(match is_scalable {
        true => format!("cannot assemble `{mnemonic}`: {SCALABLE}"),
        false => format!("unknown instruction `{mnemonic}`"),
    })
}

/// Why a processor with `features` does not have `opcode`.
fn lack(opcode: Opcode, features: Features) -> Option<String> {
    let row = opcode::row(opcode);
    if features.contains(row.features()) {
        return None;
    }
    let names = feature::missing(row.features(), features);
    Some(format!(
        "`{}` needs the extension {}: add +{} to -march, or to `.arch`",
        manual_syntax(row),
        names.join(" and "),
        names.join("+")
    ))
}

fn explain(failure: &Failure, mnemonic: &str) -> String {
    if let Some(reason) = &failure.reason {
        return reason.clone();
    }
    let mut forms = Vec::new();
    for &opcode in &failure.nearest {
        let text = format!("`{}`", manual_syntax(opcode::row(opcode)));
        forms.extend((!forms.contains(&text)).then_some(text));
    }
    let more = forms.len().saturating_sub(MAX_SUGGESTIONS);
    forms.truncate(MAX_SUGGESTIONS);
    let last = if more == 0 { forms.pop() } else { Some(format!("one of {more} more forms")) };
    let advice = match (forms.is_empty(), last) {
        (_, None) => String::new(),
        (true, Some(last)) => format!(": write {last}"),
        (false, Some(last)) => format!(": write {} or {last}", forms.join(", ")),
    };
    format!("`{mnemonic}` has no such operands{advice}")
}

/// A row's syntax as the manual writes it, such as `ldr Xt, [Xn|SP{, #imm}]`.
fn manual_syntax(row: &Row) -> String {
    let mut labels = row.syntax().split(['{', '}']).skip(1).step_by(2);
    let (mnemonic, pieces) = Pieces::of(row);
    let mut text = String::from(mnemonic);
    for piece in pieces {
        match piece {
            Piece::Mark(mark) => text.push(mark.into()),
            Piece::Word(word) => text += word,
            Piece::Open => text.push('{'),
            Piece::Close => text.push('}'),
            Piece::Operand(operand) => {
                let is_list = matches!(Spelling::of(operand), Spelling::List(_));
                let (open, close) = if is_list { ("{ ", " }") } else { ("", "") };
                text.extend([open, labels.next().unwrap_or_default(), close]);
            }
        }
    }
    text
}

fn change_features(
    operands: &mut Operands<'_, '_, '_>,
    change: impl Fn(Features, &str) -> core::result::Result<Features, VariantError>,
) -> Result<()> {
    let rest = operands.rest();
    let length =
        rest.iter().take_while(|&&it| it.is_ascii_alphanumeric() || b".+-".contains(&it)).count();
    let name = String::from_utf8_lossy(&rest[..length]).to_ascii_lowercase();
    let features = change(operands.features(), &name);
    operands.set_features(features.map_err(|error| operands.error_at_operands(error.to_string()))?);
    operands.advance(length);
    Ok(())
}

/// Adds the row `opcode` for each value of a list.
fn emit_each(opcode: Opcode, operands: &mut Operands<'_, '_, '_>) -> Result<()> {
    loop {
        let value = operands.expression()?;
        operands.emit(&Inst::new(opcode).with(value));
        if !operands.eat(b',') {
            return Ok(());
        }
    }
}
