//! Instructions to 16-bit words and back.

use tombolo_elf::Relocations;
use tombolo_mc::{Decoder, Encoder, Inst, Operand, RelocationKind};
use tombolo_target::{ClassId, Flags, Opcode, Reg};

use crate::opcode::{self, ROWS};
use crate::{Variant, class, reg};

/// The two bits of FPSCR that change what an FPU instruction's word means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FpscrMode {
    double_precision: bool,
    pair_moves: bool,
}

impl FpscrMode {
    /// The mode that a value of FPSCR selects with its PR and SZ bits.
    pub const fn of(fpscr: u32) -> Self {
        Self { double_precision: fpscr >> 19 & 1 != 0, pair_moves: fpscr >> 20 & 1 != 0 }
    }
}

/// The entry of [`ROW_OF_WORD`] for a word that no processor knows.
const NO_ROW: u8 = u8::MAX;

/// The row of each word, aliases aside.
static ROW_OF_WORD: [u8; 1 << 16] = {
    assert!(ROWS.len() <= NO_ROW as usize);
    let mut table = [NO_ROW; 1 << 16];
    let mut index = 0;
    while index < ROWS.len() {
        if !ROWS[index].has(Flags::ALIAS) {
            let (bits, free) = (ROWS[index].bits() as usize, ROWS[index].operand_bits() as usize);
            // Counts down through every value of the operands' bits.
            let mut operands = free;
            loop {
                assert!(table[bits | operands] == NO_ROW, "two rows overlap");
                table[bits | operands] = index as u8;
                if operands == 0 {
                    break;
                }
                operands = (operands - 1) & free;
            }
        }
        index += 1;
    }
    table
};

impl Variant {
    /// The opcode of `word` if this processor has it. An FPU word reads as single precision.
    #[inline]
    pub fn opcode_of(&self, word: u16) -> Option<Opcode> {
        let index = ROW_OF_WORD[usize::from(word)];
        (index != NO_ROW).then_some(Opcode::new(index.into())).filter(|&op| self.cpu().has(op))
    }

    /// The instruction `word` if this processor has it. An FPU word reads as single precision.
    #[inline]
    pub fn decode_word(&self, word: u16) -> Option<Inst> {
        Some(self.with_operands(self.opcode_of(word)?, word))
    }

    /// The instruction `word` as the FPU reads it in `mode`. A word that has no meaning of its own
    /// in that mode reads as single precision.
    pub fn decode_word_in(&self, word: u16, mode: FpscrMode) -> Option<Inst> {
        let single = self.opcode_of(word)?;
        let is_move = opcode::row(single).mnemonic() == "fmov";
        let wide = if is_move { mode.pair_moves } else { mode.double_precision };
        let alias = opcode::all().filter(|&op| wide && self.cpu().has(op)).find(|&op| {
            let row = opcode::row(op);
            row.has(Flags::ALIAS) && u32::from(word) & !row.operand_bits() == row.bits()
        });
        Some(self.with_operands(alias.unwrap_or(single), word))
    }

    #[inline]
    fn with_operands(&self, opcode: Opcode, word: u16) -> Inst {
        let mut inst = Inst::new(opcode);
        for operand in opcode::row(opcode).operands() {
            inst.push(match operand.class() {
                Some(class) => Operand::Reg(member(class, operand.extract(word.into()))),
                None => Operand::Imm(self.decode_number(operand, word.into())),
            });
        }
        inst
    }
}

/// The register of `class` that has `encoding`.
#[inline]
fn member(class: ClassId, encoding: u32) -> Reg {
    let first = match class {
        class::FLOAT => reg::FR0,
        class::DOUBLE => reg::DR0,
        class::EXTENDED => reg::XD0,
        class::VECTOR => reg::FV0,
        class::BANKED => reg::R0_BANK,
        _ => reg::R0,
    };
    Reg::new(first.index() as u8 + encoding as u8)
}

impl Encoder for Variant {
    fn nop(&self) -> Opcode {
        opcode::NOP
    }

    fn can_relocate(&self, kind: RelocationKind, addend: i64) -> bool {
        self.relocation(kind, addend, "").is_some()
    }
}

impl Decoder for Variant {
    #[inline]
    fn decode(&self, bytes: &[u8]) -> Option<Inst> {
        self.decode_word(self.byte_order().read(bytes.get(..2)?) as u16)
    }

    fn literal_size(&self, inst: &Inst) -> Option<usize> {
        match inst.opcode() {
            opcode::LOAD_W_PC => Some(2),
            opcode::LOAD_L_PC => Some(4),
            _ => None,
        }
    }
}
