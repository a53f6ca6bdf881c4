//! Words to bundles.

use alloc::vec::Vec;

use tombolo_mc::{Decoder, Inst, Operand, Printer};
use tombolo_target::OperandRow;

use super::*;
use crate::packet::{DUPLEXES, WIDTH, has_load_after_store, rules, slots};
use crate::table::{self, Details, Group, Kind, SIGNED};
use crate::{Rule, Variant, class, meaning, opcode, print};

/// Why bytes do not start with a packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// None of the first four words ends a packet.
    #[error("the packet does not end")]
    Unended,
    /// A word is no instruction that a user's program can run.
    #[error("unknown instruction")]
    Unknown,
    /// A word is of the vector extension.
    #[error("HVX is not supported")]
    Hvx,
    /// An extender comes before something that has no number to extend.
    #[error("nothing takes the constant extender")]
    StrayExtender,
    /// The instructions cannot run together.
    #[error(transparent)]
    Rule(#[from] Rule),
}

type Result<T> = core::result::Result<T, DecodeError>;

pub(crate) fn word_at(bytes: &[u8], index: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(4 * index..)?.first_chunk()?))
}

/// The number of words in the packet that `bytes` start with, whatever those hold.
fn packet_words(bytes: &[u8]) -> Option<usize> {
    let mut words = (0..WIDTH).map_while(|index| word_at(bytes, index));
    Some(1 + words.position(|word| matches!(word & parse::MASK, parse::DUPLEX | parse::LAST))?)
}

impl Variant {
    /// The bundle of the packet that `bytes` start with. The sizes of its rows add up to the size
    /// of the packet.
    pub fn decode_packet(&self, bytes: &[u8]) -> Result<Vec<Inst>> {
        let count = packet_words(bytes).ok_or(DecodeError::Unended)?;
        let words = (0..count).map_while(|index| word_at(bytes, index));
        let (mut insts, mut extender) = (Vec::with_capacity(WIDTH), None);
        for word in words.clone() {
            if word & parse::MASK == parse::DUPLEX {
                let class = DUPLEX_CLASS.extract(word) as usize;
                let &[high, low] = DUPLEXES.get(class).ok_or(DecodeError::Unknown)?;
                let high_bits = word >> HIGH_HALF_SHIFT & HALF_MASK;
                insts.push(self.one(high_bits, Some(high), extender.take(), &[])?);
                insts.push(self.one(word & HALF_MASK, Some(low), None, &[])?);
            } else if word & !(EXTENDER_FIELD | parse::MASK) != 0 {
                insts.push(self.one(word, None, extender.take(), &insts)?);
            } else if extender.replace(EXTENDER.extract(word) << LOW_BITS).is_some() {
                return Err(DecodeError::StrayExtender);
            }
        }
        if extender.is_some() {
            return Err(DecodeError::StrayExtender);
        }
        for (word, mark) in words.zip([opcode::ENDLOOP0, opcode::ENDLOOP1]) {
            insts.extend((word & parse::MASK == parse::LOOP_END).then(|| Inst::new(mark)));
        }
        rules::check(&insts).map_err(|fault| fault.rule)?;
        slots::assign(&insts, slots::Order::Decoded).ok_or_else(|| slots::shortage(&insts))?;
        if has_load_after_store(&insts) {
            insts.push(Inst::new(opcode::MEM_NOSHUF));
        }
        Ok(insts)
    }

    /// The instruction in a word or a half, which comes after `earlier` in its packet.
    fn one(
        &self,
        bits: u32,
        group: Option<Group>,
        extender: Option<u32>,
        earlier: &[Inst],
    ) -> Result<Inst> {
        let Some(opcode) = table::find(bits, group, extender.is_some()) else {
            return Err(match bits >> 27 {
                0b00011 | 0b00101 => DecodeError::Hvx,
                _ if table::find(bits, group, false).is_some() => DecodeError::StrayExtender,
                _ => DecodeError::Unknown,
            });
        };
        let (details, mut inst) = (Details::of(opcode), Inst::new(opcode));
        for (position, operand) in opcode::row(opcode).operands().iter().enumerate() {
            let code = operand.extract(bits);
            inst.push(match (operand.class(), extender) {
                _ if details.new_value == Some(position as u8) => new_value(code, earlier)?,
                (Some(class), _) => class::member(class, code).ok_or(DecodeError::Unknown)?.into(),
                (None, Some(upper)) if details.extends(position) => extended(operand, upper, code),
                (None, _) => self.decode_number(operand, bits).into(),
            });
        }
        Ok(if details.kind == Kind::Word { meaning::canonical(inst) } else { inst })
    }
}

fn extended(operand: &OperandRow, upper: u32, code: u32) -> Operand {
    let value = upper | code & LOW_MASK;
    let is_signed = operand.style() == SIGNED || operand.fixup().is_some();
    Operand::Imm(if is_signed { value.cast_signed().into() } else { value.into() })
}

/// The field of a new value holds twice the number of instructions back to its producer.
fn new_value(code: u32, earlier: &[Inst]) -> Result<Operand> {
    let position = earlier.len().checked_sub(code as usize / 2).filter(|_| code & 1 == 0);
    let producer = position.and_then(|position| earlier.get(position)).ok_or(Rule::NewValue)?;
    let result = Details::of(producer.opcode()).result.ok_or(Rule::NewValue)?;
    Ok(producer.operands()[usize::from(result)])
}

impl Decoder for Variant {
    /// Reads a packet of one instruction. [`Variant::decode_packet`] reads any.
    fn decode(&self, bytes: &[u8]) -> Option<Inst> {
        let [inst] = self.decode_packet(bytes).ok()?.try_into().ok()?;
        Some(inst)
    }

    fn list_bundle(&self, bytes: &[u8], out: &mut Printer<'_>) -> Option<usize> {
        let size = 4 * packet_words(bytes).unwrap_or(1);
        match self.decode_packet(bytes) {
            Ok(insts) => print::listing(&insts, out),
            Err(error) => print::data(bytes.get(..size)?, error, out),
        }
        .ok()?;
        Some(size)
    }
}
