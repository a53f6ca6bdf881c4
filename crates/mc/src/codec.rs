//! Instructions to bits and back, steered by the target's rows.

use tombolo_target::{ImmediateRange, Opcode, OperandKind, OperandRow, TargetDescription};

use crate::{Inst, Operand, RelocationKind};

/// Why an instruction has no encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EncodeError {
    /// The processor lacks the instruction.
    #[error("{processor} has no such form of `{mnemonic}`")]
    Unavailable {
        /// The instruction's mnemonic.
        mnemonic: &'static str,
        /// The processor's name.
        processor: &'static str,
    },
    /// The operands are not of the number, kinds or classes that the row lists.
    #[error("the operands do not fit `{syntax}`")]
    WrongOperands {
        /// The row's syntax.
        syntax: &'static str,
    },
    /// A number does not fit its field.
    #[error("{value} is out of range: it must be {range}")]
    OutOfRange {
        /// The number.
        value: i64,
        /// What the field can hold.
        range: ImmediateRange,
    },
}

/// Turns instructions into bits. The provided methods serve any target whose fields hold a
/// register's encoding or a scaled number; a target with stranger fields overrides
/// [`encode_number`](Self::encode_number).
pub trait Encoder: TargetDescription {
    /// The instruction that pads code. It has no operands.
    fn nop(&self) -> Opcode;

    /// Whether the object format can leave a field of this kind, with this addend, to the linker.
    fn can_relocate(&self, kind: RelocationKind, addend: i64) -> bool;

    /// The bits that put `value` into a numeric or PC-relative operand.
    #[inline]
    fn encode_number(&self, operand: &OperandRow, value: i64) -> Result<u32, EncodeError> {
        let range = number_range(self, operand);
        if !range.accepts(value) {
            return Err(EncodeError::OutOfRange { value, range });
        }
        Ok(operand.deposit((value >> range.scale().trailing_zeros()) as u32))
    }

    /// The instruction's bits. The field of an [`Operand::Expr`] is left 0, for a fixup to fill.
    fn encode(&self, inst: &Inst) -> Result<u32, EncodeError> {
        let row = inst.row(self);
        if !self.features().contains(row.features()) {
            let (mnemonic, processor) = (row.mnemonic(), self.name());
            return Err(EncodeError::Unavailable { mnemonic, processor });
        }
        let wrong_operands = || EncodeError::WrongOperands { syntax: row.syntax() };
        if inst.operands().len() != row.operands().len() {
            return Err(wrong_operands());
        }
        let mut bits = row.bits();
        for (operand, value) in row.operands().iter().zip(inst.operands()) {
            bits |= match (operand.class(), value) {
                (Some(class), &Operand::Reg(reg))
                    if self.classes()[class.index()].contains(reg) =>
                {
                    operand.deposit(self.registers()[reg.index()].encoding().into())
                }
                (None, &Operand::Imm(value)) => self.encode_number(operand, value)?,
                (None, Operand::Expr(_)) => 0,
                _ => return Err(wrong_operands()),
            };
        }
        Ok(bits)
    }
}

/// Turns bits into instructions.
pub trait Decoder: TargetDescription {
    /// The instruction that `bytes` start with, or `None` if they are too few or mean nothing to
    /// this processor.
    fn decode(&self, bytes: &[u8]) -> Option<Inst>;

    /// How many bytes `inst` loads from the address that it refers to, if it loads a literal.
    fn literal_size(&self, _inst: &Inst) -> Option<usize> {
        None
    }

    /// The number that the instruction `bits` hold in a numeric or PC-relative operand.
    #[inline]
    fn decode_number(&self, operand: &OperandRow, bits: u32) -> i64 {
        let range = number_range(self, operand);
        let value = i64::from(operand.extract(bits)) * i64::from(range.scale());
        // Only a signed field can read as more than its maximum.
        if value > range.max() { value + 2 * range.min() } else { value }
    }
}

/// The numbers that `operand` can hold.
#[inline]
fn number_range(
    target: &(impl TargetDescription + ?Sized),
    operand: &OperandRow,
) -> ImmediateRange {
    match operand.kind() {
        OperandKind::Immediate(range) => range,
        OperandKind::PcRelative(fixup) => target.fixups()[fixup.index()].reach(),
        _ => ImmediateRange::unsigned(operand.field().count_ones()),
    }
}
