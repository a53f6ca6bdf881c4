//! Instructions as text, spelled as LLVM spells them.

use core::fmt::{self, Write};

use tombolo_mc::{Inst, Operand, Printer};
use tombolo_target::{OperandRow, Reg};

use crate::form::{Piece, Pieces, Radix, Spelling, View};
use crate::names::PREFETCHES;
use crate::{Variant, fixup, opcode, reg, system, timing};

pub(crate) fn instruction(target: &Variant, inst: &Inst, out: &mut Printer<'_>) -> fmt::Result {
    let preferred = if out.is_listing() { None } else { preferred_alias(target, inst) };
    let inst = preferred.as_ref().unwrap_or(inst);
    let (mnemonic, mut pieces) = Pieces::of(opcode::row(inst.opcode()));
    out.write_str(mnemonic)?;
    // A modifier of `movz` or `movk` implies its shift, and assemblers refuse to be told twice.
    let implies_shift =
        matches!(inst.operands(), [_, Operand::Expr(value), _] if value.modifier().is_some());
    let (mut values, mut space) = (inst.operands(), '\t');
    while let Some(piece) = pieces.next() {
        match piece {
            Piece::Mark(b' ') => out.write_char(core::mem::replace(&mut space, ' '))?,
            Piece::Mark(b'#') if is_modified(pieces.clone(), values) => {}
            Piece::Mark(mark) => out.write_char(mark.into())?,
            Piece::Word(word) => out.write_str(word)?,
            Piece::Operand(operand) => match values.split_off_first() {
                Some(value) => write_operand(out, operand, value)?,
                None => out.write_char('?')?,
            },
            Piece::Open => {
                let mut after = pieces.clone();
                let (inside, rest) = values.split_at(after.skip_optional().min(values.len()));
                if implies_shift || inside.iter().all(|value| *value == Operand::Imm(0)) {
                    (pieces, values) = (after, rest);
                }
            }
            Piece::Close => {}
        }
    }
    if out.is_listing() { comment(inst, out) } else { Ok(()) }
}

/// Writes what llvm-objdump remarks on `inst`.
fn comment(inst: &Inst, out: &mut Printer<'_>) -> fmt::Result {
    /// The bits of `swp`, `ldadd` and their relatives that acquire.
    const ACQUIRES: u32 = 0x3880_0000;
    let row = opcode::row(inst.opcode());
    let is_move = matches!(row.operands().last().map(Spelling::of), Some(Spelling::Moved));
    let is_acquiring = row.timing() == timing::ATOMIC && row.bits() & ACQUIRES == ACQUIRES;
    let mut remark = |text: fmt::Arguments<'_>| {
        out.start_comment();
        write!(out, "// {text}")
    };
    match *inst.operands() {
        [_, Operand::Imm(value)] if is_move => remark(format_args!("={value}")),
        [.., Operand::Imm(value)] if row.syntax().ends_with("lsl #12") => {
            remark(format_args!("={:#x}", value << 12))
        }
        [_, Operand::Reg(reg::ZR), _] if is_acquiring => {
            remark(format_args!("acquire semantics dropped since destination is zero"))
        }
        _ => Ok(()),
    }
}

/// What the decoder makes of the bits of `inst`, if those are known.
fn preferred_alias(target: &Variant, inst: &Inst) -> Option<Inst> {
    let is_known = !inst.operands().iter().any(|value| matches!(value, Operand::Expr(_)));
    // An older assembler knows a hint by its number, and not by its name.
    if !is_known || matches!(inst.opcode(), opcode::HINT | opcode::INST | opcode::TLSDESC_CALL) {
        return None;
    }
    target.decode_word(target.word(inst).ok()?)
}

/// Whether the next piece is an operand with a modifier, which takes no `#` except in a move.
fn is_modified(mut pieces: Pieces, values: &[Operand]) -> bool {
    matches!(
        (values.first(), pieces.next()),
        (Some(Operand::Expr(value)), Some(Piece::Operand(operand)))
            if value.modifier().is_some() && !matches!(operand.relocation(), Some(fixup::MOVE | fixup::KEEP))
    )
}

fn write_operand(out: &mut Printer<'_>, operand: &OperandRow, value: &Operand) -> fmt::Result {
    match (Spelling::of(operand), *value) {
        (Spelling::Register(view) | Spelling::Pair(view), Operand::Reg(reg)) => {
            write_registers(out, view, reg)
        }
        (Spelling::List(view), Operand::Reg(reg)) => {
            out.write_str("{ ")?;
            write_registers(out, view, reg)?;
            out.write_str(" }")
        }
        (Spelling::Label, Operand::Imm(_)) if out.is_listing() => out.value(operand, value),
        (spelling, Operand::Imm(number)) => write_number(out, spelling, number),
        _ => out.value(operand, value),
    }
}

fn write_registers(out: &mut Printer<'_>, view: View, run: Reg) -> fmt::Result {
    for (position, reg) in reg::members(run).enumerate() {
        out.write_str(if position == 0 { "" } else { ", " })?;
        match (reg, char::from(view.prefix)) {
            (reg::SP, 'x') => out.write_str("sp")?,
            (reg::SP, _) => out.write_str("wsp")?,
            (reg::ZR, prefix) => write!(out, "{prefix}zr")?,
            (_, prefix) => write!(out, "{prefix}{}", reg::ROWS[reg.index()].encoding())?,
        }
        if view.suffix[0] != 0 {
            let mut letters = b".".iter().chain(&view.suffix).take_while(|&&letter| letter != 0);
            letters.try_for_each(|&letter| out.write_char(letter.into()))?;
        }
    }
    Ok(())
}

fn write_number(out: &mut Printer<'_>, spelling: Spelling, number: i64) -> fmt::Result {
    match spelling {
        Spelling::Number(Radix::Any) | Spelling::Moved if out.is_listing() => {
            write!(out, "{}{:#x}", if number < 0 { "-" } else { "" }, number.unsigned_abs())
        }
        Spelling::Number(Radix::Hexadecimal) | Spelling::Mask if number != 0 => {
            write!(out, "{number:#x}")
        }
        Spelling::Bytes if number == 0 => write!(out, "{number:016}"),
        Spelling::Bytes => write!(out, "{number:#016x}"),
        Spelling::Float => write!(out, "{:.8}", f64::from_bits(number as u64)),
        Spelling::Scale(shift) => write!(out, "{shift}"),
        Spelling::System(access) => system::write_name(out, number as u16, access),
        Spelling::Name(names) => match names.name(number) {
            Some(name) => out.write_str(name),
            None if out.is_listing() && core::ptr::eq(names, &PREFETCHES) => {
                write!(out, "#{number:#x}")
            }
            None => write!(out, "#{number}"),
        },
        Spelling::Label => write!(out, "#{number}"),
        _ => write!(out, "{number}"),
    }
}
