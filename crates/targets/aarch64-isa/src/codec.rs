//! Instructions to 32-bit words and back.

use core::fmt;

use tombolo_elf::Relocations;
use tombolo_mc::{
    Conventions, Decoder, EncodeError, Encoder, Expr, Inst, Operand, Printer, RelocationKind,
};
use tombolo_target::{Features, Opcode, OperandKind, OperandRow, Role, Row, TargetDescription};

use crate::form::Spelling;
use crate::notation::{CANDIDATES, FIXED_BITS, KEY_SHIFT, STARTS};
use crate::{Variant, class, cpu, feature, fixup, modifier, opcode, print, reg};

const CONVENTIONS: Conventions =
    Conventions::LLVM.with_modifiers(modifier::ROWS).with_mapping_symbols("$x", "$d");

impl Variant {
    /// The instruction `word` if this processor has it, as the alias that LLVM would show.
    pub fn decode_word(&self, word: u32) -> Option<Inst> {
        let key = (word >> KEY_SHIFT) as usize;
        let candidates = &CANDIDATES[usize::from(STARTS[key])..usize::from(STARTS[key + 1])];
        (candidates.iter().map(|&index| Opcode::new(index)))
            .filter(|&op| word & FIXED_BITS[op.index()] == opcode::row(op).bits() && self.has(op))
            .find_map(|op| self.decode_operands(op, word))
            // Elsewhere an overlap is only unpredictable, but in a copy or a fill it is undefined.
            .filter(|inst| {
                let row = opcode::row(inst.opcode());
                !row.features().contains(feature::MOPS)
                    || check_overlap(row, inst.operands()).is_ok()
            })
    }

    /// The word of `inst`, even if the architecture does not say what it does.
    pub(crate) fn word(&self, inst: &Inst) -> Result<u32, EncodeError> {
        let row = opcode::row(inst.opcode());
        let wrong_operands = EncodeError::WrongOperands { syntax: row.syntax() };
        if inst.operands().len() != row.operands().len() {
            return Err(wrong_operands);
        }
        let (mut word, mut previous) = (row.bits(), 0);
        for (operand, &value) in row.operands().iter().zip(inst.operands()) {
            word |= match (operand.class(), value) {
                (Some(class), Operand::Reg(reg)) if class::ROWS[class.index()].contains(reg) => {
                    let number = reg::ROWS[reg.index()].encoding();
                    let code = operand.coding().and_then(|coding| coding.encode(number.into()));
                    operand.deposit(code.unwrap_or(number.into()))
                }
                (None, Operand::Imm(value)) => {
                    let number = stored_number(operand, previous, value)?;
                    previous = value;
                    self.encode_number(operand, number)?
                }
                (None, Operand::Expr(value)) => check_deferred(inst, operand, value).map(|()| 0)?,
                _ => return Err(wrong_operands),
            };
        }
        Ok(word)
    }
}

/// What to encode for `value`. Only the width of a bit field depends on the operand before it.
#[inline]
fn stored_number(operand: &OperandRow, previous: i64, value: i64) -> Result<i64, EncodeError> {
    match Spelling::of(operand) {
        Spelling::Inserted(size) | Spelling::Extracted(size)
            if !(1..=i64::from(size) - previous).contains(&value) =>
        {
            Err(EncodeError::Rule("a bit field must have a bit, and lie within its register"))
        }
        Spelling::Extracted(_) => Ok(previous + value),
        _ => Ok(value),
    }
}

/// Whether the field of `operand` can be filled in later, with `value`.
fn check_deferred(inst: &Inst, operand: &OperandRow, value: Expr) -> Result<(), EncodeError> {
    let operands = opcode::row(inst.opcode()).operands();
    let is_width = |it| matches!(Spelling::of(it), Spelling::Inserted(_) | Spelling::Extracted(_));
    if operands.last().is_some_and(is_width) {
        return Err(EncodeError::Rule("a bit field's position and width must be known by now"));
    }
    let shift = match (operand.relocation(), inst.operands()) {
        (Some(fixup::MOVE | fixup::KEEP), [_, _, shift]) => shift.as_imm(),
        (Some(fixup::ADD_HIGH), _) => Some(12),
        _ => Some(0),
    };
    match value.modifier() {
        Some(modifier) if shift != Some(modifier::shift(modifier)) => {
            Err(EncodeError::Rule("the shift is not that of the bits which the modifier picks"))
        }
        _ => Ok(()),
    }
}

/// Refuses the uses of one register in two operands that the architecture leaves unpredictable.
fn check_overlap(row: &Row, values: &[Operand]) -> Result<(), EncodeError> {
    let operands = || row.operands().iter().zip(values).enumerate();
    for (index, (written, value)) in operands().filter(|(_, (it, _))| it.role().writes()) {
        for (_, (other, _)) in operands().filter(|it| it.0 != index && it.1.1 == value) {
            let rule = match (written.role(), written.is_early_write(), other.role()) {
                (Role::Both, true, _) => "a base that is updated cannot be another operand too",
                (_, true, _) => "the status of an exclusive store needs a register of its own",
                (Role::Write, _, Role::Write) => "a pair cannot be loaded into one register",
                _ => continue,
            };
            return Err(EncodeError::Rule(rule));
        }
    }
    Ok(())
}

impl Encoder for Variant {
    fn nop(&self) -> Opcode {
        opcode::NOP
    }

    fn can_relocate(&self, kind: RelocationKind, addend: i64) -> bool {
        self.relocation(kind, addend, "").is_some()
    }

    fn needs_symbol(&self, kind: RelocationKind) -> bool {
        kind == RelocationKind::Operand(fixup::DESCRIPTOR)
    }

    fn conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    fn encode_operands(&self, inst: &Inst) -> Result<u32, EncodeError> {
        let word = self.word(inst)?;
        check_overlap(opcode::row(inst.opcode()), inst.operands()).map(|()| word)
    }

    fn write_instruction(&self, inst: &Inst, out: &mut Printer<'_>) -> fmt::Result {
        print::instruction(self, inst, out)
    }

    /// Names the newest version that `features` hold all of, and the extensions beyond it.
    fn announce(&self, features: Features, out: &mut dyn fmt::Write) -> fmt::Result {
        let mut versions = cpu::ARCHITECTURES.iter();
        let found = versions.rfind(|version| features.union(cpu::V8_0).contains(version.1));
        let (name, implied) = found.unwrap_or(&cpu::ARCHITECTURES[0]);
        write!(out, "\t.arch\t{name}")?;
        feature::names(features.difference(*implied))
            .try_for_each(|name| write!(out, "+{name}"))?;
        writeln!(out)
    }
}

impl Decoder for Variant {
    #[inline]
    fn decode(&self, bytes: &[u8]) -> Option<Inst> {
        self.decode_word(u32::from_le_bytes(*bytes.first_chunk()?))
    }

    fn decode_operands(&self, opcode: Opcode, word: u32) -> Option<Inst> {
        let (mut inst, mut previous) = (Inst::new(opcode), 0);
        for operand in self.rows()[opcode.index()].operands() {
            let field = operand.extract(word);
            let number = match (operand.coding(), operand.kind()) {
                (Some(coding), _) => coding.decode(field)?,
                (None, OperandKind::Immediate(range)) if range.min() == 0 => {
                    Some(i64::from(field) * i64::from(range.scale()))
                        .filter(|&it| it <= range.max())?
                }
                (None, OperandKind::Register(_)) => field.into(),
                (None, _) => self.decode_number(operand, word),
            };
            if let Some(class) = operand.class() {
                inst.push(class::member(class, number as usize)?);
                continue;
            }
            let is_end = matches!(Spelling::of(operand), Spelling::Extracted(_));
            let value = if is_end { number - previous } else { number };
            stored_number(operand, previous, value).ok()?;
            inst.push(value);
            previous = value;
        }
        Some(inst)
    }
}
