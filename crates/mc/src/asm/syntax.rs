//! What a target adds to the assembler, and the means that it gets to do so.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use tombolo_target::{ByteOrder, Opcode, OperandRow};

use super::cursor::Cursor;
use super::program::Program;
use super::source::Location;
use crate::{Encoder, Expr, Inst, Width};

/// A target's assembly language.
pub trait Syntax: Encoder {
    /// The character that starts a comment anywhere on a line. `//`, `/* */` and a `#` at the start
    /// of a statement are comments on every target.
    fn comment_character(&self) -> u8;

    /// Reads the operands of `mnemonic`, which is in any letter case, and chooses the row.
    ///
    /// Every operand that is not a register is to be an [`Operand::Expr`](crate::Operand::Expr).
    /// The assembler checks its range once its value is known.
    fn parse_instruction(
        &self,
        mnemonic: &[u8],
        operands: &mut Operands<'_, '_, '_>,
    ) -> Result<Inst, SyntaxError>;

    /// What a directive of this target's own means. `name` is in lower case, without its dot.
    fn directive(&self, _name: &[u8]) -> Option<TargetDirective> {
        None
    }

    /// The number to encode when `value` is written for an immediate `operand` of `opcode`. This is
    /// where a target accepts other spellings of the same bits, such as 255 for -1.
    fn immediate(&self, _opcode: Opcode, _operand: &OperandRow, value: i64) -> i64 {
        value
    }

    /// The instructions that replace a conditional `branch` whose target is out of its reach.
    fn long_branch(&self, _branch: &Inst) -> Option<Vec<Inst>> {
        None
    }

    /// Why `opcode` may not be in a delay slot and what may, or `None` if it is allowed there.
    fn slot_objection(&self, _opcode: Opcode) -> Option<&'static str> {
        None
    }
}

/// The meaning of a directive that belongs to one target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TargetDirective {
    /// A list of values that must be aligned to their width.
    AlignedData(Width),
    /// A list of values at any address.
    UnalignedData(Width),
    /// A check that the target has this byte order.
    ByteOrder(ByteOrder),
    /// A hint that changes nothing.
    Hint,
}

/// Why a statement cannot be read.
#[derive(Debug)]
pub struct SyntaxError(pub(super) Box<(Location, String)>);

pub(super) type Result<T, E = SyntaxError> = core::result::Result<T, E>;

impl Location {
    #[cold]
    pub(super) fn error(self, message: impl ToString) -> SyntaxError {
        SyntaxError(Box::new((self, message.to_string())))
    }
}

/// The text of an instruction after its mnemonic. Every method first skips white space.
pub struct Operands<'r, 't, 'a> {
    pub(super) cursor: &'r mut Cursor<'t>,
    pub(super) program: &'r mut Program<'a>,
    pub(super) mnemonic: Location,
    pub(super) start: Location,
}

impl Operands<'_, '_, '_> {
    /// Whether the statement ends here.
    #[inline]
    pub fn at_end(&mut self) -> bool {
        self.cursor.at_end()
    }

    /// Takes `character` if it is next.
    #[inline]
    pub fn eat(&mut self, character: u8) -> bool {
        self.cursor.eat(character)
    }

    /// Takes `character`, which must be next.
    #[inline]
    pub fn expect(&mut self, character: u8) -> Result<()> {
        self.cursor.expect(character)
    }

    /// Takes the next word if `recognize` makes something of it.
    #[inline]
    pub fn word<T>(&mut self, recognize: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        self.cursor.word_if(recognize)
    }

    /// Takes an expression.
    pub fn expression(&mut self) -> Result<Expr> {
        self.program.expression(self.cursor)
    }

    /// The address of the instruction.
    pub fn here(&mut self) -> Expr {
        self.program.here().into()
    }

    /// An error that says what should have come next, and what came instead.
    pub fn expected(&mut self, what: &str) -> SyntaxError {
        self.cursor.expected(what)
    }

    /// An error that points at the mnemonic.
    pub fn error_at_mnemonic(&self, message: impl ToString) -> SyntaxError {
        self.mnemonic.error(message)
    }

    /// An error that points at the first operand.
    pub fn error_at_operands(&self, message: impl ToString) -> SyntaxError {
        self.start.error(message)
    }
}
