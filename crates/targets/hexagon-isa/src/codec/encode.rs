//! Bundles to words.

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::fmt;

use tombolo_elf::Relocations;
use tombolo_mc::{
    Attribute, Bundle, Conventions, EncodeError, Encoder, Expr, Inst, Modifier, Operand, Printer,
    RelocationKind,
};
use tombolo_target::{Coding, Features, FixupKind, Opcode};

use super::*;
use crate::meaning::{self, check_operands};
use crate::packet::{self, WIDTH, rules, slots};
use crate::table::{Details, Kind};
use crate::{Rule, Variant, class, fixup, modifier, opcode, print};

type Result<T = ()> = core::result::Result<T, EncodeError>;

const CONVENTIONS: Conventions = Conventions::LLVM
    .with_modifiers(modifier::ROWS)
    .with_attributes(".hexagon.attributes", "hexagon", ".attribute")
    .with_bundles();

const UPPER: Coding = Coding::new("32 bits", |it| Some(it as u32 >> LOW_BITS), |_| None);
const LOWER: Coding = Coding::new("32 bits", |it| Some(it as u32 & LOW_MASK), |_| None);

impl From<Rule> for EncodeError {
    fn from(rule: Rule) -> Self {
        Self::Rule(rule.message())
    }
}

impl Encoder for Variant {
    fn nop(&self) -> Opcode {
        opcode::NOP
    }

    fn can_relocate(&self, kind: RelocationKind, addend: i64) -> bool {
        self.relocation(kind, addend, "").is_some()
    }

    fn conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    /// The architecture, which clang records too.
    fn attributes(&self, _: Features) -> Vec<(u32, Attribute)> {
        const TAG_ARCHITECTURE: u32 = 4;
        alloc::vec![(TAG_ARCHITECTURE, Attribute::Number(67))]
    }

    /// Pads with whole packets, which are fewer to run through.
    fn padding(&self, remaining: u64) -> u32 {
        let is_last = (remaining / 4) % WIDTH as u64 == 1;
        let nop = opcode::row(opcode::NOP).bits() & !parse::MASK;
        nop | if is_last { parse::LAST } else { parse::MORE }
    }

    /// The word of a packet that holds only `inst`.
    fn encode_operands(&self, inst: &Inst) -> Result<u32> {
        let mut bundle = Bundle::default();
        self.encode_bundle(core::slice::from_ref(inst), &mut bundle)?;
        match *bundle.words() {
            [word] => Ok(word),
            _ => Err(EncodeError::Rule("an instruction with an extender has two words")),
        }
    }

    /// Encodes `insts` in their order, as [`Packet::arrange`](crate::Packet::arrange) gives it.
    fn encode_bundle(&self, insts: &[Inst], out: &mut Bundle) -> Result {
        let insts = &*with_own_bits(insts)?;
        check_bundle(insts)?;
        let mut body = insts.iter().enumerate().filter(|it| !packet::is_mark(it.1));
        let mut last = parse::LAST;
        while let Some((position, inst)) = body.next() {
            let mut word = self.bits(inst, position, insts)?;
            let mut shift = 0;
            if matches!(Details::of(inst.opcode()).kind, Kind::Half(_)) {
                let (position, low) = body.next().ok_or(Rule::Duplex)?;
                let class = packet::duplex_class(inst, low).ok_or(Rule::Duplex)?;
                (shift, last) = (HIGH_HALF_SHIFT, parse::DUPLEX);
                word = word << shift
                    | DUPLEX_CLASS.deposit(class as u32)
                    | self.bits(low, position, insts)?;
            }
            self.append(inst, word, shift, out)?;
        }
        let ends = [opcode::ENDLOOP0, opcode::ENDLOOP1].map(|mark| packet::has(insts, mark));
        let count = out.words().len();
        for (index, word) in out.words_mut().iter_mut().enumerate() {
            *word = *word & !parse::MASK
                | match ends.get(index) {
                    _ if index + 1 == count => last,
                    Some(true) => parse::LOOP_END,
                    _ => parse::MORE,
                };
        }
        Ok(())
    }

    fn write_instruction(&self, inst: &Inst, out: &mut Printer<'_>) -> fmt::Result {
        print::instruction(inst, out)
    }

    fn write_bundle(&self, insts: &[Inst], out: &mut Printer<'_>) -> fmt::Result {
        print::source(insts, out)
    }
}

/// `insts`, with each row that has no bits replaced by the one that it stands for.
fn with_own_bits(insts: &[Inst]) -> Result<Cow<'_, [Inst]>> {
    let mut encodable = Cow::Borrowed(insts);
    for (position, inst) in insts.iter().enumerate() {
        check_operands(inst)?;
        if matches!(Details::of(inst.opcode()).kind, Kind::Usual | Kind::Spelling) {
            let syntax = opcode::row(inst.opcode()).syntax();
            let part = meaning::part(inst, 0).ok_or(EncodeError::WrongOperands { syntax })?;
            check_operands(&part)?;
            encodable.to_mut()[position] = part;
        }
    }
    Ok(encodable)
}

fn check_bundle(insts: &[Inst]) -> Result {
    rules::check(insts).map_err(|fault| fault.rule)?;
    let words = packet::words(insts);
    if words > WIDTH || slots::assign(insts, slots::Order::Any).is_none() {
        return Err(slots::shortage(insts).into());
    }
    if slots::assign(insts, slots::Order::AsGiven).is_none() || words < packet::least_words(insts) {
        return Err(EncodeError::Rule("the instructions of this packet have not been arranged"));
    }
    Ok(())
}

impl Variant {
    /// The bits of `inst`, which has this `position` in `insts`, with 0 for an expression and for
    /// an extended number.
    fn bits(&self, inst: &Inst, position: usize, insts: &[Inst]) -> Result<u32> {
        let (row, details) = (opcode::row(inst.opcode()), Details::of(inst.opcode()));
        let mut bits = row.bits();
        for (index, (field, operand)) in row.operands().iter().zip(inst.operands()).enumerate() {
            bits |= match (field.class(), *operand) {
                _ if details.new_value == Some(index as u8) => {
                    let from_producer = &insts[rules::producer(insts, inst)?..position];
                    let distance = from_producer.iter().filter(|it| !packet::is_mark(it)).count();
                    field.deposit(2 * distance as u32)
                }
                (Some(class), Operand::Reg(reg)) => field.deposit(class::code(class, reg)),
                (_, Operand::Imm(value)) if !details.extends(index) => {
                    self.encode_number(field, value)?
                }
                _ => 0,
            };
        }
        Ok(bits)
    }

    /// Appends `word` with the extender and the expressions of `inst`, whose fields lie `shift`
    /// bits up.
    fn append(&self, inst: &Inst, mut word: u32, shift: u32, out: &mut Bundle) -> Result {
        let (row, details) = (opcode::row(inst.opcode()), Details::of(inst.opcode()));
        let mut rest = None;
        if let Some(position) = details.extended.map(usize::from) {
            let field = row.operands()[position];
            let field = field.with_field(field.field() << shift);
            match inst.operands()[position] {
                Operand::Expr(value) => {
                    let (upper, lower, value) = extended_fields(field, shift != 0, value);
                    out.push(0);
                    out.defer(upper.with_field(EXTENDER_FIELD).with_coding(&UPPER), value);
                    rest = Some((lower.with_field(field.field()).with_coding(&LOWER), value));
                }
                number => {
                    let value = number.as_imm().unwrap_or_default() as u32;
                    out.push(EXTENDER.deposit(value >> LOW_BITS));
                    word |= field.deposit(value & LOW_MASK);
                }
            }
        }
        out.push(word);
        for (index, (&field, operand)) in row.operands().iter().zip(inst.operands()).enumerate() {
            let &Operand::Expr(value) = operand else { continue };
            let (field, value) = match (inst.opcode(), rest) {
                (_, Some(rest)) if details.extends(index) => rest,
                (opcode::MOV_LOW, _) => (field.with_relocation(fixup::LOW_16), value),
                (opcode::MOV_HIGH, _) => (field.with_relocation(fixup::HIGH_16), value),
                _ => (field, value),
            };
            out.defer(field, value);
        }
        Ok(())
    }
}

/// What the extender and the extended `field` hold of `value`, and the value that they wait for.
fn extended_fields(
    field: OperandRow,
    is_half: bool,
    value: Expr,
) -> (OperandRow, OperandRow, Expr) {
    let relative = OperandRow::pc_relative(fixup::RELATIVE_EXTENDER);
    let width = if is_half { LOW_BITS } else { field.field().count_ones() };
    match (value.symbol(), value.subtrahend(), value.modifier()) {
        _ if field.fixup().is_some() => (relative, field, value),
        (Some(symbol), None, Some(Modifier::PcRelative)) if width == LOW_BITS => {
            let address = Expr::address(symbol).plus(value.addend());
            (relative, OperandRow::pc_relative(fixup::RELATIVE_6), address)
        }
        _ => {
            let lower = field.with_relocation(absolute_kind(&field, width, value));
            (field.with_relocation(fixup::EXTENDER), lower, value)
        }
    }
}

/// A relocation's type tells the linker where the six bits go, by the width of their field.
fn absolute_kind(field: &OperandRow, width: u32, value: Expr) -> FixupKind {
    const AS_IN_A_LOAD: u32 = 0x7e0;
    match width {
        6 => fixup::EXTENDED_6,
        16 => fixup::EXTENDED_16,
        // Modifiers have types for few widths.
        _ if value.modifier().is_some() && field.deposit(LOW_MASK) == AS_IN_A_LOAD => {
            fixup::EXTENDED_11
        }
        8 => fixup::EXTENDED_8,
        9 => fixup::EXTENDED_9,
        10 => fixup::EXTENDED_10,
        11 => fixup::EXTENDED_11,
        // lld lacks the type for 7 bits, whose lowest six lie where those of 12 do.
        _ => fixup::EXTENDED_12,
    }
}
