//! Packets as text: for an assembler, and as llvm-objdump lists them.

use core::fmt::{self, Write};

use tombolo_mc::{Inst, Operand, Printer};

use crate::codec::{LOW_MASK, word_at};
use crate::packet::{has, is_mark};
use crate::table::{Details, Kind};
use crate::{DecodeError, meaning, opcode};

pub(crate) fn instruction(inst: &Inst, out: &mut Printer<'_>) -> fmt::Result {
    // Other assemblers do not know every spelling.
    let is_spelling = Details::of(inst.opcode()).kind == Kind::Spelling;
    let meant = is_spelling.then(|| meaning::part(inst, 0)).flatten();
    let inst = meant.as_ref().unwrap_or(inst);
    let (row, details) = (opcode::row(inst.opcode()), Details::of(inst.opcode()));
    let mut operands = row.operands().iter().zip(inst.operands()).enumerate();
    let mut syntax = row.syntax();
    while let Some((text, rest)) = syntax.split_once('{') {
        fixed_text(text, out)?;
        match operands.next() {
            Some((_, (field, &Operand::Imm(distance))))
                if field.fixup().is_some() && out.is_listing() =>
            {
                let target = out.address().wrapping_add_signed(distance) as u32;
                write!(out, "{target:#x}")?;
            }
            Some((position, (field, operand))) if field.fixup().is_some() => {
                out.write_str(if details.extends(position) { "##" } else { "" })?;
                out.value(field, operand)?;
            }
            Some((_, (_, &Operand::Imm(value)))) if out.is_listing() => {
                write!(out, "{}{:#x}", if value < 0 { "-" } else { "" }, value.unsigned_abs())?;
            }
            Some((_, (field, operand))) => out.value(field, operand)?,
            None => out.write_char('?')?,
        }
        syntax = &rest["x}".len()..];
    }
    fixed_text(syntax, out)
}

/// llvm-objdump shows -1 in hexadecimal, and the other fixed numbers as they are.
fn fixed_text(text: &str, out: &mut Printer<'_>) -> fmt::Result {
    match text.split_once("#-1") {
        Some((before, after)) if out.is_listing() => write!(out, "{before}#-0x1{after}"),
        _ => out.write_str(text),
    }
}

/// Writes a bundle on one line.
pub(crate) fn source(insts: &[Inst], out: &mut Printer<'_>) -> fmt::Result {
    if let [inst] = insts
        && matches!(Details::of(inst.opcode()).kind, Kind::Word | Kind::Usual | Kind::Spelling)
    {
        return instruction(inst, out);
    }
    out.write_char('{')?;
    for (position, inst) in insts.iter().filter(|inst| !is_mark(inst)).enumerate() {
        out.write_str(if position == 0 { " " } else { "; " })?;
        instruction(inst, out)?;
    }
    out.write_str(" }")?;
    insts.iter().filter(|inst| is_mark(inst)).try_for_each(|mark| instruction(mark, out))
}

/// Writes a line for each word of a decoded bundle.
pub(crate) fn listing(insts: &[Inst], out: &mut Printer<'_>) -> fmt::Result {
    const NEXT_WORD: &str = "\n  \t";
    let mut separator = "{ \t";
    for inst in insts.iter().filter(|inst| !is_mark(inst)) {
        let details = Details::of(inst.opcode());
        out.write_str(separator)?;
        if let Some(value) =
            details.extended.and_then(|it| inst.operands()[usize::from(it)].as_imm())
        {
            write!(out, "immext(#{:#x}){NEXT_WORD}", value as u32 & !LOW_MASK)?;
        }
        instruction(inst, out)?;
        separator = if matches!(details.kind, Kind::Half(_)) { "; \t" } else { NEXT_WORD };
    }
    out.write_str(match (has(insts, opcode::ENDLOOP0), has(insts, opcode::ENDLOOP1)) {
        (false, false) => " } ",
        (true, false) => " }  :endloop0",
        (false, true) => " }  :endloop1",
        (true, true) => " }  :endloop01",
    })
}

/// Writes a line for each word of what is no packet.
pub(crate) fn data(bytes: &[u8], error: DecodeError, out: &mut Printer<'_>) -> fmt::Result {
    for (index, word) in (0..).map_while(|index| word_at(bytes, index)).enumerate() {
        match index {
            0 => write!(out, "  \t.word {word:#010x} // {error}")?,
            _ => write!(out, "\n  \t.word {word:#010x}")?,
        }
    }
    Ok(())
}
