//! Instructions to 32-bit words and back.
//!
//! Most operands have a field to themselves, which the shared code fills. This file adds the few
//! that depend on a neighbour, and the rules against registers that the processor cannot take.

use alloc::vec::Vec;
use core::fmt::{self, Write};

use tombolo_elf::Relocations;
use tombolo_mc::{
    Attribute, Conventions, Decoder, EncodeError, Encoder, Inst, Note, NoteError, Operand, Printer,
    RelocationKind, Streamer, Width,
};
use tombolo_target::{
    Features, ImmediateRange, Meaning, Opcode, OperandKind, OperandRow, RegSet, Role, Row,
    TargetDescription,
};

use crate::style::Style;
use crate::{Variant, attributes, class, coding, cpu, form, modifier, opcode, print, reg, unwind};

const CONVENTIONS: Conventions = Conventions::LLVM
    .with_modifiers(modifier::ROWS)
    .with_mapping_symbols("$a", "$d")
    .with_foreign_code("$t", "Thumb")
    .with_attributes(".ARM.attributes", "aeabi", ".eabi_attribute");

impl Encoder for Variant {
    fn nop(&self) -> Opcode {
        opcode::NOP
    }

    fn can_relocate(&self, kind: RelocationKind, addend: i64) -> bool {
        self.relocation(kind, addend, "").is_some()
    }

    /// The linker must see whether a function is Thumb code, and an instruction has little room
    /// for an addend.
    fn needs_symbol(&self, kind: RelocationKind) -> bool {
        use RelocationKind::{Absolute, Modified};
        !matches!(kind, Absolute(Width::Bits32) | Modified(modifier::RELATIVE_31, _))
    }

    fn conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    #[inline]
    fn encode_number(&self, operand: &OperandRow, value: i64) -> Result<u32, EncodeError> {
        match coding::as_verbatim(value) {
            Some(code)
                if matches!(Style::of(operand), Style::Rotated | Style::Offset | Style::Step) =>
            {
                Ok(operand.deposit(code))
            }
            _ => self.encode_number_field(operand, value),
        }
    }

    fn encode_operands(&self, inst: &Inst) -> Result<u32, EncodeError> {
        let row = opcode::row(inst.opcode());
        let bits = match dependent(row) {
            Some(position) => self.encode_dependent(inst, row, position)?,
            None => self.encode_fields(inst)?,
        };
        check_registers(inst, row).map_err(EncodeError::Rule)?;
        let (condition, list) = (bits & 0xf000_0000, bits & 0xffff);
        Ok(match inst.opcode() {
            // `str r0, [sp, #-4]!` and `ldr r0, [sp], #4`
            opcode::PUSH if list.is_power_of_two() => condition | 0x052d_0004 | list.ilog2() << 12,
            opcode::POP | opcode::POP_RETURN if list.is_power_of_two() => {
                condition | 0x049d_0004 | list.ilog2() << 12
            }
            _ => bits,
        })
    }

    fn write_instruction(&self, inst: &Inst, out: &mut Printer<'_>) -> fmt::Result {
        print::instruction(inst, out)
    }

    fn announce(&self, features: Features, out: &mut dyn Write) -> fmt::Result {
        cpu::announce(features, out)
    }

    fn attributes(&self, features: Features) -> Vec<(u32, Attribute)> {
        attributes::of_processor(features)
    }

    fn write_tables(&self, notes: &[Note], out: &mut dyn Streamer) -> Result<(), NoteError> {
        unwind::write_tables(notes, out)
    }
}

/// The position of the operand whose field depends on another, if the row has one.
#[inline]
fn dependent(row: &Row) -> Option<usize> {
    use Style::*;
    let depends =
        |it| matches!(Style::of(it), Width | Span | LeftCount | RightCount | WholeAlignment);
    row.operands().iter().position(depends)
}

/// The number that the dependent operand at `position` goes by, and the operand that gives it: the
/// lowest bit of a bit field, the bit that marks a size, or the bits in a structure.
fn basis(inst: &Inst, row: &Row, position: usize) -> Option<(i64, &'static OperandRow)> {
    let style = Style::of(&row.operands()[position]);
    let source = match style {
        Style::Width | Style::Span => position - 1,
        _ => row.operands().iter().position(|operand| Style::of(operand) == Style::Size)?,
    };
    let (operand, value) = (&row.operands()[source], inst.operands().get(source)?.as_imm()?);
    let number = match style {
        Style::LeftCount | Style::RightCount => operand.coding()?.encode(value)?.into(),
        // The digit of `vld2`.
        Style::WholeAlignment => value * i64::from(row.syntax().as_bytes()[3] - b'0'),
        _ => value,
    };
    Some((number, operand))
}

impl Variant {
    /// The instruction `word`, if this processor has it.
    pub fn decode_word(&self, word: u32) -> Option<Inst> {
        let inst = form::with_bits(word).find_map(|opcode| self.decode_operands(opcode, word))?;
        self.features().contains(cpu::needs(&inst)).then_some(inst)
    }

    fn encode_dependent(
        &self,
        inst: &Inst,
        row: &Row,
        position: usize,
    ) -> Result<u32, EncodeError> {
        // Each operand alone is checked first.
        let bits = self.encode_fields(inst)?;
        let operand = &row.operands()[position];
        let (Some((basis, source)), Operand::Imm(value), OperandKind::Immediate(range)) =
            (basis(inst, row, position), inst.operands()[position], operand.kind())
        else {
            return Err(EncodeError::Rule("this operand must be a number that is known here"));
        };
        let up_to = |max| match value <= max {
            true => Ok(()),
            false => {
                Err(EncodeError::OutOfRange { value, range: ImmediateRange::new(range.min(), max) })
            }
        };
        let rest = bits & !operand.field();
        match Style::of(operand) {
            Style::Width => up_to(32 - basis).map(|()| bits),
            Style::Span => {
                up_to(32 - basis).map(|()| rest | operand.deposit((basis + value - 1) as u32))
            }
            Style::LeftCount => up_to(basis - 1).map(|()| bits | source.deposit(value as u32)),
            Style::RightCount => {
                up_to(basis).map(|()| bits | source.deposit((basis - value) as u32))
            }
            _ if value == 0 => Ok(rest),
            _ if value == basis && value > 8 => Ok(rest | operand.field()),
            _ => Err(EncodeError::NotEncodable {
                value,
                what: "the size of one structure, from 16 bits",
            }),
        }
    }
}

/// The units of a register or of a list.
fn units(row: &OperandRow, operand: Operand) -> RegSet {
    match (operand, row.meaning()) {
        (Operand::Reg(reg), _) => reg::units(reg),
        // Only lists of general registers can meet another operand.
        (Operand::Imm(list), Meaning::List(reg::R0)) => (0..16)
            .filter(|bit| list >> bit & 1 != 0)
            .fold(RegSet::EMPTY, |all, bit| all | RegSet::unit(bit)),
        _ => RegSet::EMPTY,
    }
}

/// Refuses the registers that would make the result unpredictable.
#[inline]
fn check_registers(inst: &Inst, row: &Row) -> Result<(), &'static str> {
    let operands = || row.operands().iter().zip(inst.operands().iter().copied());
    let (mut written, mut read, mut early) = (row.implicit_writes(), RegSet::EMPTY, RegSet::EMPTY);
    let mut previous = Style::Register;
    for (operand, value) in operands() {
        let (style, units) = (Style::of(operand), units(operand, value));
        if style == Style::Register && value == Operand::Reg(reg::PC) {
            return Err("`pc` cannot be used here");
        }
        if operand.role().writes() && written.intersects(units) {
            return Err("one instruction cannot write a register twice");
        }
        if operand.is_early_write() && read.intersects(units) {
            return Err("a base that is updated cannot also be stored");
        }
        if early.intersects(units) {
            return Err("the status cannot go to the register of the value or of the address");
        }
        let first = || operands().find(|(operand, _)| operand.class().is_some());
        if previous == Style::Direction
            && first().is_some_and(|(pair, value)| {
                pair.class() == Some(class::PAIR)
                    && pair.role().writes()
                    && self::units(pair, value).intersects(units)
            })
        {
            return Err("the index cannot be one of the registers that are loaded");
        }
        match operand.role() {
            Role::Read => read |= units,
            Role::Write if operand.is_early_write() => early |= units,
            _ => written |= units,
        }
        previous = style;
    }
    Ok(())
}

impl Decoder for Variant {
    #[inline]
    fn decode(&self, bytes: &[u8]) -> Option<Inst> {
        self.decode_word(u32::from_le_bytes(*bytes.first_chunk()?))
    }

    fn decode_operands(&self, opcode: Opcode, bits: u32) -> Option<Inst> {
        let (row, mut inst) = (opcode::row(opcode), self.decode_fields(opcode, bits)?);
        let Some(position) = dependent(row) else { return Some(inst) };
        let (basis, source) = basis(&inst, row, position)?;
        let (own, shared) = (inst.operands()[position].as_imm()?, i64::from(source.extract(bits)));
        let value = match Style::of(&row.operands()[position]) {
            Style::Width => Some(own).filter(|width| basis + width <= 32)?,
            Style::Span => own - basis,
            Style::LeftCount => shared - basis,
            Style::RightCount => 2 * basis - shared,
            _ => Some(own * basis).filter(|&alignment| alignment != 8)?,
        };
        inst.operands_mut()[position] = value.into();
        row.operands()[position].accepts(value).then_some(inst)
    }
}
