//! What a target adds to the assembler, and the means that it gets to do so.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use tombolo_target::{ByteOrder, Opcode, OperandRow, Reg};

use super::Operands;
use super::source::Location;
use crate::{Encoder, Inst, Width};

/// A target's assembly language.
pub trait Syntax: Encoder {
    /// The character that starts a comment anywhere on a line. `//`, `/* */` and a `#` at the start
    /// of a statement are comments on every target. The default, a line feed, adds none.
    fn comment_character(&self) -> u8 {
        b'\n'
    }

    /// Reads the operands of `mnemonic`, which is in any letter case, and chooses the row.
    ///
    /// An [`Operand::Imm`](crate::Operand::Imm) is final. The assembler checks the range of an
    /// [`Operand::Expr`](crate::Operand::Expr) once its value is known.
    fn parse_instruction(
        &self,
        mnemonic: &[u8],
        operands: &mut Operands<'_, '_, '_>,
    ) -> Result<Inst, SyntaxError>;

    /// The register that a `.cfi` directive calls `word`, in any letter case.
    fn register_named(&self, word: &[u8]) -> Option<Reg> {
        let mut names = self.registers().iter().map(|row| row.name().as_bytes());
        names.position(|name| name.eq_ignore_ascii_case(word)).map(Reg::at)
    }

    /// What a directive of this target's own means. `name` is in lower case, without its dot.
    fn directive(&self, _name: &[u8]) -> Option<TargetDirective> {
        None
    }

    /// Reads and carries out a directive of this target's own, or gives `None` if there is none
    /// called `name`.
    fn parse_directive(
        &self,
        _name: &[u8],
        _operands: &mut Operands<'_, '_, '_>,
    ) -> Option<Result<(), SyntaxError>> {
        None
    }

    /// Whether a statement is a bundle, though it looks like a label or an assignment, or starts
    /// with no word. `rest` is the text after its first `word`.
    fn starts_bundle(&self, _word: &[u8], _rest: &[u8]) -> bool {
        false
    }

    /// Reads a whole bundle, which may span lines, on a target [that has
    /// them](crate::Conventions::with_bundles). After an error, reading goes on at the next
    /// statement.
    fn parse_bundle(
        &self,
        operands: &mut Operands<'_, '_, '_>,
        _insts: &mut Vec<Inst>,
    ) -> Result<(), SyntaxError> {
        Err(operands.expected("an instruction"))
    }

    /// Gives the instruction at `position` of `bundle` a longer reach if it needs one, and tells
    /// whether it did. Its target lies at `distance`, or else outside the section.
    fn widen(&self, _bundle: &mut Vec<Inst>, _position: usize, _distance: Option<i64>) -> bool {
        false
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
    /// The place for the [literals](Operands::literal) so far.
    Literals,
    /// A build attribute's number and value.
    Attribute,
    /// The name of a function with a [variant convention](crate::Streamer::set_variant_convention).
    VariantConvention,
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
