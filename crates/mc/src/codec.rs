//! Instructions to bits and back, steered by the target's rows.

use alloc::vec::Vec;
use core::fmt::{self, Write};

use tombolo_target::{
    Features, ImmediateRange, Opcode, OperandKind, OperandRow, Row, TargetDescription,
};

use crate::{
    Attribute, Bundle, Conventions, Inst, Note, NoteError, Operand, Printer, RelocationKind,
    Streamer,
};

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
    /// A number has no code in its field's [`Coding`](tombolo_target::Coding).
    #[error("{value} cannot be encoded here: it must be {what}")]
    NotEncodable {
        /// The number.
        value: i64,
        /// Which numbers have a code.
        what: &'static str,
    },
    /// The operands, or the instructions of a bundle, break this rule of the architecture.
    #[error("{0}")]
    Rule(&'static str),
}

/// Turns instructions into bits. The provided methods serve any target whose fields hold a
/// register's encoding, a scaled number or a code; a target with stranger fields overrides
/// [`encode_number`](Self::encode_number) or [`encode_operands`](Self::encode_operands).
pub trait Encoder: TargetDescription {
    /// The instruction that pads code. It has no operands.
    fn nop(&self) -> Opcode;

    /// Whether the object format can leave a field of this kind, with this addend, to the linker.
    fn can_relocate(&self, kind: RelocationKind, addend: i64) -> bool;

    /// Whether a relocation of this kind must name its symbol, even a local one, and not an offset
    /// in the symbol's section.
    fn needs_symbol(&self, _kind: RelocationKind) -> bool {
        false
    }

    /// How the target's assembly, objects and listings look.
    fn conventions(&self) -> &'static Conventions {
        &Conventions::GNU
    }

    /// The bits of the next [`nop`](Self::nop) when `remaining` bytes of code are to be padded.
    fn padding(&self, _remaining: u64) -> u32 {
        self.rows()[self.nop().index()].bits()
    }

    /// The bits that put `value` into a numeric or PC-relative operand.
    #[inline]
    fn encode_number(&self, operand: &OperandRow, value: i64) -> Result<u32, EncodeError> {
        self.encode_number_field(operand, value)
    }

    /// Checks `value` against the operand's range, and puts it or its code in the field. An
    /// override of [`encode_number`](Self::encode_number) builds on this.
    #[inline]
    fn encode_number_field(&self, operand: &OperandRow, value: i64) -> Result<u32, EncodeError> {
        let range = number_range(self, operand);
        if !range.accepts(value) {
            return Err(EncodeError::OutOfRange { value, range });
        }
        match operand.coding() {
            None => Ok(operand.deposit((value >> range.scale().trailing_zeros()) as u32)),
            Some(coding) => (coding.encode(value).map(|code| operand.deposit(code)))
                .ok_or(EncodeError::NotEncodable { value, what: coding.description() }),
        }
    }

    /// The instruction's bits. The field of an [`Operand::Expr`] is left 0, for a fixup to fill.
    fn encode(&self, inst: &Inst) -> Result<u32, EncodeError> {
        check_features(self, self.features(), inst.row(self))?;
        self.encode_operands(inst)
    }

    /// As [`encode`](Self::encode), whether this processor has the instruction or not.
    fn encode_operands(&self, inst: &Inst) -> Result<u32, EncodeError> {
        self.encode_fields(inst)
    }

    /// The row's bits with each operand in its field. An override of
    /// [`encode_operands`](Self::encode_operands) builds on this.
    #[inline]
    fn encode_fields(&self, inst: &Inst) -> Result<u32, EncodeError> {
        let row = inst.row(self);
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
                    let encoding = self.registers()[reg.index()].encoding();
                    operand.deposit(match operand.coding() {
                        None => encoding.into(),
                        Some(coding) => {
                            coding.encode(encoding.into()).ok_or_else(wrong_operands)?
                        }
                    })
                }
                (None, &Operand::Imm(value)) => self.encode_number(operand, value)?,
                (None, Operand::Expr(_)) => 0,
                _ => return Err(wrong_operands()),
            };
        }
        Ok(bits)
    }

    /// Encodes instructions that run together, for a target [that has
    /// bundles](Conventions::with_bundles). The size may depend on numbers, and on whether an
    /// operand is an [`Operand::Expr`], but not on the value of one.
    fn encode_bundle(&self, _insts: &[Inst], _out: &mut Bundle) -> Result<(), EncodeError> {
        Err(EncodeError::Rule("this target has no bundles"))
    }

    /// Writes an instruction as assembly. The provided method fills in the row's syntax.
    fn write_instruction(&self, inst: &Inst, out: &mut Printer<'_>) -> fmt::Result {
        out.syntax(inst)
    }

    /// Writes a bundle as assembly, without a line break at its end.
    fn write_bundle(&self, insts: &[Inst], out: &mut Printer<'_>) -> fmt::Result {
        insts.iter().enumerate().try_for_each(|(position, inst)| {
            out.write_str(if position == 0 { "" } else { "; " })?;
            self.write_instruction(inst, out)
        })
    }

    /// Writes the lines that make an assembler accept the instructions of `features`.
    fn announce(&self, _features: Features, _out: &mut dyn Write) -> fmt::Result {
        Ok(())
    }

    /// The tags and values of the build attributes of code that may use `features`.
    fn attributes(&self, _features: Features) -> Vec<(u32, Attribute)> {
        Vec::new()
    }

    /// Adds to a finished object the tables that its rows of size 0 ask for.
    fn write_tables(&self, _notes: &[Note], _out: &mut dyn Streamer) -> Result<(), NoteError> {
        Ok(())
    }
}

/// Whether `features` suffice for `row`.
#[inline]
pub(crate) fn check_features(
    target: &(impl TargetDescription + ?Sized),
    features: Features,
    row: &Row,
) -> Result<(), EncodeError> {
    if features.contains(row.features()) {
        return Ok(());
    }
    Err(EncodeError::Unavailable { mnemonic: row.mnemonic(), processor: target.name() })
}

/// Encodes a bundle whose instructions may use `features`.
pub(crate) fn bundle_of(
    target: &dyn Encoder,
    features: Features,
    insts: &[Inst],
) -> Result<Bundle, EncodeError> {
    insts.iter().try_for_each(|inst| check_features(target, features, inst.row(target)))?;
    let mut bundle = Bundle::default();
    target.encode_bundle(insts, &mut bundle).map(|()| bundle)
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

    /// Lists the bundle that `bytes` start with, a line for each word, and gives its size. If they
    /// start with none, it gives `None`, and what it has written is dropped.
    fn list_bundle(&self, _bytes: &[u8], _out: &mut Printer<'_>) -> Option<usize> {
        None
    }

    /// The instruction of `opcode` with the operands that `bits` hold, if each field has a meaning.
    fn decode_operands(&self, opcode: Opcode, bits: u32) -> Option<Inst> {
        self.decode_fields(opcode, bits)
    }

    /// Reads each operand from its field alone. An override of
    /// [`decode_operands`](Self::decode_operands) builds on this.
    fn decode_fields(&self, opcode: Opcode, bits: u32) -> Option<Inst> {
        let (registers, mut inst) = (self.registers(), Inst::new(opcode));
        for operand in self.rows()[opcode.index()].operands() {
            let number = match (operand.coding(), operand.class()) {
                (Some(coding), _) => coding.decode(operand.extract(bits))?,
                (None, Some(_)) => operand.extract(bits).into(),
                (None, None) => self.decode_number(operand, bits),
            };
            inst.push(match operand.class() {
                None => Operand::Imm(number),
                Some(class) => Operand::Reg(
                    *(self.classes()[class.index()].members().iter())
                        .find(|reg| i64::from(registers[reg.index()].encoding()) == number)?,
                ),
            });
        }
        Some(inst)
    }

    /// The number that the instruction `bits` hold in a numeric or PC-relative operand that has no
    /// coding.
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
