//! The processor's tables, and how its instructions get into an ELF object.

use tombolo_elf::{ElfRelocation, Relocations, relocation_types};
use tombolo_mc::{Encoder, RelocationKind, Width};
use tombolo_target::{
    ByteOrder, DataLayout, FixupRow, Opcode, Reg, RegSet, RegisterClass, RegisterRow, Row,
    TargetDescription,
};

use crate::{Rv32, fixup, opcode, reg};

impl TargetDescription for Rv32 {
    fn name(&self) -> &'static str {
        "RV32IM"
    }

    fn data_layout(&self) -> DataLayout {
        DataLayout::new(ByteOrder::Little, 4, 16)
    }

    fn registers(&self) -> &'static [RegisterRow] {
        reg::ROWS
    }

    fn classes(&self) -> &'static [RegisterClass] {
        reg::CLASSES
    }

    fn rows(&self) -> &'static [Row] {
        opcode::ROWS
    }

    fn fixups(&self) -> &'static [FixupRow] {
        fixup::ROWS
    }

    fn reserved(&self) -> RegSet {
        reg::RESERVED
    }

    fn callee_saved(&self) -> RegSet {
        reg::CALLEE_SAVED
    }

    fn stack_pointer(&self) -> Reg {
        reg::SP
    }

    fn frame_pointer(&self) -> Reg {
        reg::FP
    }
}

/// The rows say all that encoding and printing need.
impl Encoder for Rv32 {
    fn nop(&self) -> Opcode {
        opcode::NOP
    }

    fn can_relocate(&self, kind: RelocationKind, addend: i64) -> bool {
        self.relocation(kind, addend, "").is_some()
    }
}

relocation_types! {
    R_RISCV_32 = 1,
    R_RISCV_HI20 = 26,
    R_RISCV_LO12_I = 27,
    R_RISCV_32_PCREL = 57,
}

impl Relocations for Rv32 {
    fn machine(&self) -> u16 {
        243
    }

    fn header_flags(&self) -> u32 {
        0
    }

    fn relocation(&self, kind: RelocationKind, addend: i64, _: &str) -> Option<ElfRelocation> {
        let number = match kind {
            RelocationKind::Absolute(Width::Bits32) => R_RISCV_32,
            RelocationKind::Relative(Width::Bits32) => R_RISCV_32_PCREL,
            RelocationKind::Operand(fixup::UPPER) => R_RISCV_HI20,
            RelocationKind::Operand(fixup::LOWER) => R_RISCV_LO12_I,
            _ => return None,
        };
        Some(ElfRelocation::new(number, addend))
    }

    fn relocation_name(&self, number: u32) -> Option<&'static str> {
        relocation_name(number)
    }

    fn return_address(&self) -> Reg {
        reg::RA
    }
}
