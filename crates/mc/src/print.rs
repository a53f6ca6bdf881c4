//! Instructions as text.

use alloc::string::String;
use core::fmt::{self, Write};

use tombolo_target::{OperandRow, TargetDescription};

use crate::{Encoder, Expr, Inst, Operand};

/// Where llvm-objdump starts a comment.
const COMMENT_COLUMN: usize = 56;

/// Where a target writes an instruction. It knows what the target cannot: the names of symbols.
pub struct Printer<'a> {
    pub(crate) text: &'a mut String,
    pub(crate) target: &'a dyn TargetDescription,
    pub(crate) address: u64,
    pub(crate) purpose: Purpose<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    /// A message, with no symbols at hand.
    Plain,
    /// A listing, and how it shows an address.
    Listing(&'a dyn Fn(&mut String, u64) -> fmt::Result),
    /// Input for an assembler, and how it spells a value.
    Source(&'a dyn Fn(&mut String, Expr) -> fmt::Result),
}

impl Printer<'_> {
    /// Whether the text is for a disassembler's listing.
    #[inline]
    pub fn is_listing(&self) -> bool {
        matches!(self.purpose, Purpose::Listing(_))
    }

    /// The address of the instruction, or of its bundle.
    #[inline]
    pub fn address(&self) -> u64 {
        self.address
    }

    /// Writes an operand in the usual way: a register by name, a number in decimal, and a
    /// PC-relative one as the [`target`](Self::target) that it refers to.
    #[inline]
    pub fn value(&mut self, row: &OperandRow, operand: &Operand) -> fmt::Result {
        match (*operand, row.fixup(), self.purpose) {
            (Operand::Reg(reg), ..) => self.write_str(self.target.registers()[reg.index()].name()),
            (Operand::Imm(value), None, _) => write!(self.text, "{value}"),
            (Operand::Imm(distance), Some(kind), _) => {
                let base = self.target.fixups()[kind.index()].base(self.address);
                self.target(base.wrapping_add_signed(distance))
            }
            (Operand::Expr(value), _, Purpose::Source(spell)) => spell(self.text, value),
            (Operand::Expr(_), ..) => self.write_char('?'),
        }
    }

    /// Writes an address that the instruction refers to: with its symbol in a listing, and as a
    /// distance from `.` for an assembler.
    pub fn target(&mut self, address: u64) -> fmt::Result {
        match self.purpose {
            Purpose::Plain => write!(self.text, "{:#x}", wrap_address(self.target, address)),
            Purpose::Listing(show) => show(self.text, wrap_address(self.target, address)),
            Purpose::Source(_) => {
                write!(self.text, ".{:+}", address.wrapping_sub(self.address) as i64)
            }
        }
    }

    /// Pads the line to where a comment starts.
    pub fn start_comment(&mut self) {
        let line = self.text.rsplit('\n').next().unwrap_or_default();
        // As LLVM counts, a tab that is at a stop does not move.
        let column = line.chars().fold(0, |column, next| {
            if next == '\t' { usize::next_multiple_of(column, 8) } else { column + 1 }
        });
        self.text.extend(core::iter::repeat_n(' ', COMMENT_COLUMN.saturating_sub(column).max(1)));
    }

    /// Fills in the row's syntax.
    pub(crate) fn syntax(&mut self, inst: &Inst) -> fmt::Result {
        let row = inst.row(self.target);
        let mut operands = row.operands().iter().zip(inst.operands());
        let mut syntax = row.syntax().chars();
        while let Some(character) = syntax.next() {
            match character {
                ' ' => self.text.push('\t'),
                '{' => {
                    syntax.find(|&character| character == '}');
                    match operands.next() {
                        Some((row, operand)) => self.value(row, operand)?,
                        None => self.text.push('?'),
                    }
                }
                _ => self.text.push(character),
            }
        }
        Ok(())
    }
}

impl Write for Printer<'_> {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.text.write_str(text)
    }
}

impl Inst {
    /// The instruction as a disassembler shows it at `address`: the mnemonic, a tab and the
    /// operands, with a PC-relative one as the address that it refers to.
    pub fn display<'a>(&'a self, target: &'a dyn Encoder, address: u64) -> impl fmt::Display + 'a {
        plain(target, address, move |out| target.write_instruction(self, out))
    }
}

/// A bundle at `address`, as [`Inst::display`] shows one instruction.
pub fn display_bundle<'a>(
    target: &'a dyn Encoder,
    insts: &'a [Inst],
    address: u64,
) -> impl fmt::Display + 'a {
    plain(target, address, move |out| target.write_bundle(insts, out))
}

fn plain(
    target: &dyn TargetDescription,
    address: u64,
    write: impl Fn(&mut Printer<'_>) -> fmt::Result,
) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        let mut text = String::new();
        write(&mut Printer { text: &mut text, target, address, purpose: Purpose::Plain })?;
        f.write_str(&text)
    })
}

/// Drops the bits of `address` that the target's pointers lack.
pub(crate) fn wrap_address(target: &dyn TargetDescription, address: u64) -> u64 {
    address & u64::MAX >> (64 - 8 * target.data_layout().pointer_size())
}
