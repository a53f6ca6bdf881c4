//! Instructions as text, from their rows' syntax.

use core::fmt::{self, Write};

use tombolo_target::{OperandRow, TargetDescription};

use crate::{Inst, Operand};

impl Inst {
    /// The instruction as a disassembler shows it at `address`: the mnemonic, a tab and the
    /// operands, with a PC-relative one as the address that it refers to.
    pub fn display<'a>(
        &'a self,
        target: &'a dyn TargetDescription,
        address: u64,
    ) -> impl fmt::Display + 'a {
        fmt::from_fn(move |f| {
            write_inst(f, target, self, |f, row, operand| {
                match (self.referred_address(target, address), operand) {
                    (Some(referred), _) if row.fixup().is_some() => {
                        write!(f, "{:#x}", wrap_address(target, referred))
                    }
                    (_, Operand::Imm(value)) => write!(f, "{value}"),
                    _ => f.write_char('?'),
                }
            })
        })
    }
}

/// Drops the bits of `address` that the target's pointers lack.
pub(crate) fn wrap_address(target: &dyn TargetDescription, address: u64) -> u64 {
    address & u64::MAX >> (64 - 8 * target.data_layout().pointer_size())
}

/// Fills in the row's syntax. `write_value` writes the operands that are not registers.
pub(crate) fn write_inst<W: Write>(
    out: &mut W,
    target: &dyn TargetDescription,
    inst: &Inst,
    mut write_value: impl FnMut(&mut W, &OperandRow, &Operand) -> fmt::Result,
) -> fmt::Result {
    let row = inst.row(target);
    let mut operands = row.operands().iter().zip(inst.operands());
    let mut syntax = row.syntax().chars();
    while let Some(character) = syntax.next() {
        match character {
            ' ' => out.write_char('\t')?,
            '{' => {
                syntax.find(|&character| character == '}');
                match operands.next() {
                    Some((_, Operand::Reg(reg))) => {
                        out.write_str(target.registers()[reg.index()].name())?;
                    }
                    Some((row, operand)) => write_value(out, row, operand)?,
                    None => out.write_char('?')?,
                }
            }
            _ => out.write_char(character)?,
        }
    }
    Ok(())
}
