//! Instructions as text, in the unified syntax and with the spellings of LLVM.

use core::fmt::{self, Write};

use tombolo_mc::{Inst, Operand, Printer};
use tombolo_target::{Flags, Meaning, OperandRow, Reg, Row};

use crate::coding::as_verbatim;
use crate::operand::{Condition, Shift};
use crate::style::Style;
use crate::{opcode, reg};

pub(crate) fn instruction(inst: &Inst, out: &mut Printer<'_>) -> fmt::Result {
    let row = opcode::row(inst.opcode());
    let (mut rest, mut position, mut has_tab) = (row.syntax(), 0, false);
    loop {
        let (text, after) = rest.split_once('{').unwrap_or((rest, ""));
        match text.split_once(' ').filter(|_| !has_tab) {
            Some((mnemonic, operands)) => {
                has_tab = true;
                write!(out, "{mnemonic}\t{operands}")?;
            }
            None => out.write_str(text)?,
        }
        let Some((_, after)) = after.split_once('}') else { break };
        match inst.operands().get(position) {
            Some(_) => operand(inst, row, position, out)?,
            None => out.write_char('?')?,
        }
        (rest, position) = (after, position + 1);
    }
    if out.is_listing() { comment(inst, row, out) } else { Ok(()) }
}

fn name(reg: Reg) -> &'static str {
    reg::ROWS[reg.index()].name()
}

fn operand(inst: &Inst, row: &Row, position: usize, out: &mut Printer<'_>) -> fmt::Result {
    let (operand, value) = (&row.operands()[position], &inst.operands()[position]);
    match (Style::of(operand), *value) {
        (Style::Twice, Operand::Reg(reg)) => write!(out, "{0}, {0}", name(reg)),
        (Style::Parts, Operand::Reg(reg)) => registers(reg::parts(reg), "", out),
        (Style::AllLanes, Operand::Reg(reg)) => braced(reg::parts(reg), "[]", out),
        (Style::Tuple, Operand::Reg(reg)) => {
            let next = row.operands().iter().zip(inst.operands()).nth(position + 1);
            match next
                .filter(|next| Style::of(next.0) == Style::Lane)
                .and_then(|next| next.1.as_imm())
            {
                Some(lane) => braced(reg::parts(reg), format_args!("[{lane}]"), out),
                None => braced(reg::parts(reg), "", out),
            }
        }
        (Style::Offset | Style::Step, Operand::Expr(_)) => {
            out.write_str(", #")?;
            out.value(operand, value)
        }
        // An address in the PC or a status register reads better without a sign.
        (Style::Rotated, Operand::Imm(value @ -0x8000_0000..0))
            if inst.opcode() == opcode::MSR_IMM
                || matches!(inst.opcode(), opcode::MOV_IMM | opcode::MOVS_IMM)
                    && inst.operands()[1] == reg::PC.into() =>
        {
            write!(out, "{}", value as u32)
        }
        (_, Operand::Imm(value)) if operand.fixup().is_none() => number(row, operand, value, out),
        _ => out.value(operand, value),
    }
}

fn registers(
    registers: impl Iterator<Item = Reg>,
    suffix: impl fmt::Display,
    out: &mut Printer<'_>,
) -> fmt::Result {
    registers.enumerate().try_for_each(|(index, reg)| {
        write!(out, "{}{}{suffix}", if index == 0 { "" } else { ", " }, name(reg))
    })
}

fn braced(
    list: impl Iterator<Item = Reg>,
    suffix: impl fmt::Display,
    out: &mut Printer<'_>,
) -> fmt::Result {
    out.write_char('{')?;
    registers(list, suffix, out)?;
    out.write_char('}')
}

/// Hexadecimal in a listing, and decimal elsewhere.
fn radix(value: i64, out: &mut Printer<'_>) -> fmt::Result {
    match out.is_listing() {
        true => write!(out, "{}{:#x}", if value < 0 { "-" } else { "" }, value.unsigned_abs()),
        false => write!(out, "{value}"),
    }
}

fn number(row: &Row, operand: &OperandRow, value: i64, out: &mut Printer<'_>) -> fmt::Result {
    let style = Style::of(operand);
    match style {
        Style::Condition if value == Condition::Always as i64 => Ok(()),
        Style::Lane => Ok(()),
        Style::Offset | Style::Shift | Style::Alignment | Style::WholeAlignment if value == 0 => {
            Ok(())
        }
        _ if let Some(word) = style.word_for(value) => out.write_str(word),
        Style::List if let Meaning::List(first) = operand.meaning() => {
            let listed = (0..32).filter(|bit| value >> bit & 1 != 0);
            braced(listed.map(|bit| Reg::at(first.index() + bit)), "", out)
        }
        Style::Number | Style::Width | Style::LeftCount | Style::RightCount => radix(value, out),
        Style::Hexadecimal => write!(out, "{:#x}", value as u32),
        Style::Rotated if let Some(code) = as_verbatim(value) => {
            write!(out, "{}, #{}", code & 0xff, 2 * (code >> 8))
        }
        Style::Rotated => write!(out, "{}", value as i32),
        Style::Float => float(f32::from_bits(value as u32), out),
        Style::ByteMask => {
            let bytes = core::array::from_fn(|byte| if value >> byte & 1 == 0 { 0 } else { 0xff });
            write!(out, "{:#x}", u64::from_le_bytes(bytes))
        }
        Style::Offset | Style::Step => {
            let is_negative_zero = as_verbatim(value).is_some();
            out.write_str(if is_negative_zero { ", #-" } else { ", #" })?;
            let value = if is_negative_zero { 0 } else { value };
            // LLVM shows only the offsets of words and bytes in hexadecimal, and only in brackets.
            let is_wide = operand.field().count_ones() == 13;
            if is_wide && row.syntax().ends_with([']', '!']) {
                radix(value, out)
            } else {
                write!(out, "{value}")
            }
        }
        Style::Direction => out.write_str(if value == 0 { "-" } else { "" }),
        Style::Shift if value == Shift::RRX => out.write_str(", rrx"),
        Style::Shift => {
            write!(
                out,
                ", {} #{}",
                Style::ShiftKind.word_for(value & 3).unwrap_or_default(),
                value >> 2
            )
        }
        Style::Alignment | Style::WholeAlignment => write!(out, ":{value}"),
        Style::Barrier | Style::FullBarrier => write!(out, "#{value:#x}"),
        Style::StatusFields | Style::InterruptMasks => {
            if style == Style::StatusFields {
                out.write_str(if value < 16 { "CPSR_" } else { "SPSR_" })?;
            }
            let mut letters = style.letters().iter().filter(|letter| value & letter.1 != 0);
            letters.try_for_each(|letter| out.write_char(letter.0.into()))
        }
        Style::Coprocessor => write!(out, "p{value}"),
        Style::CoprocessorRegister => write!(out, "c{value}"),
        Style::CoprocessorOption => write!(out, "{{{value}}}"),
        _ => write!(out, "{value}"),
    }
}

/// As C's `%e`, whose exponent has a sign and two digits.
fn float(value: f32, out: &mut Printer<'_>) -> fmt::Result {
    let text = alloc::format!("{value:.6e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    write!(out, "{mantissa}e{:+03}", exponent.parse::<i32>().unwrap_or_default())
}

/// Adds a branch's distance, or the address of what is loaded from near the PC.
fn comment(inst: &Inst, row: &Row, out: &mut Printer<'_>) -> fmt::Result {
    let (Some(last), [.., Operand::Imm(value)]) = (row.operands().last(), inst.operands()) else {
        return Ok(());
    };
    match (Style::of(last), inst.operands()) {
        (Style::Branch, _) => {
            out.start_comment();
            out.write_str("@ imm = #")?;
            radix(*value, out)
        }
        (Style::Offset, [.., Operand::Reg(reg::PC), _])
            if !row.has(Flags::STORES) || row.has(Flags::SIDE_EFFECTS) =>
        {
            let offset = if as_verbatim(*value).is_some() { 0 } else { *value };
            out.start_comment();
            out.write_str("@ ")?;
            out.target(out.address().wrapping_add_signed(8 + offset))
        }
        _ => Ok(()),
    }
}
