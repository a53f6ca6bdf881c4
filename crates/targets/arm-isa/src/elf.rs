//! ARM's ELF conventions. Relocations have no room for an addend, so it goes in the field itself.

use tombolo_elf::{ElfRelocation, Relocations};
use tombolo_mc::{Modifier, RelocationKind, Width};
use tombolo_target::{FixupKind, ImmediateRange, Reg};

use crate::{Variant, fixup, modifier, reg};

const EM_ARM: u16 = 40;
const EF_ARM_EABI_VER5: u32 = 0x0500_0000;

tombolo_elf::relocation_types! {
    R_ARM_NONE = 0,
    R_ARM_PC24 = 1,
    R_ARM_ABS32 = 2,
    R_ARM_REL32 = 3,
    R_ARM_LDR_PC_G0 = 4,
    R_ARM_ABS16 = 5,
    R_ARM_ABS8 = 8,
    R_ARM_THM_CALL = 10,
    R_ARM_GOTOFF32 = 24,
    R_ARM_BASE_PREL = 25,
    R_ARM_GOT_BREL = 26,
    R_ARM_PLT32 = 27,
    R_ARM_CALL = 28,
    R_ARM_JUMP24 = 29,
    R_ARM_THM_JUMP24 = 30,
    R_ARM_TARGET1 = 38,
    R_ARM_V4BX = 40,
    R_ARM_TARGET2 = 41,
    R_ARM_PREL31 = 42,
    R_ARM_MOVW_ABS_NC = 43,
    R_ARM_MOVT_ABS = 44,
    R_ARM_MOVW_PREL_NC = 45,
    R_ARM_MOVT_PREL = 46,
    R_ARM_GOT_PREL = 96,
    R_ARM_TLS_GD32 = 104,
    R_ARM_TLS_LDM32 = 105,
    R_ARM_TLS_LDO32 = 106,
    R_ARM_TLS_IE32 = 107,
    R_ARM_TLS_LE32 = 108,
}

impl Relocations for Variant {
    fn machine(&self) -> u16 {
        EM_ARM
    }

    fn header_flags(&self) -> u32 {
        EF_ARM_EABI_VER5
    }

    fn has_addends(&self) -> bool {
        false
    }

    fn relocation(&self, kind: RelocationKind, addend: i64, symbol: &str) -> Option<ElfRelocation> {
        use RelocationKind::*;
        use modifier::{LOWER_16, UPPER_16};
        let (number, field) = match kind {
            Absolute(Width::Bits32) => (R_ARM_ABS32, addend),
            Absolute(Width::Bits16) => (R_ARM_ABS16, addend),
            Absolute(Width::Bits8) => (R_ARM_ABS8, addend),
            Relative(Width::Bits32) if symbol == "_GLOBAL_OFFSET_TABLE_" => {
                (R_ARM_BASE_PREL, addend)
            }
            Relative(Width::Bits32) => (R_ARM_REL32, addend),
            Modified(modifier::RELATIVE_31, Width::Bits32) => (R_ARM_PREL31, addend & 0x7fff_ffff),
            Modified(modifier, Width::Bits32) => (in_data(modifier)?, addend),
            Operand(fixup::DEPENDENCY) if addend == 0 => (R_ARM_NONE, 0),
            Operand(field) | ModifiedOperand(Modifier::Plt, field) => branch(field, addend)?,
            ModifiedOperand(LOWER_16, fixup::LOW_HALF) => (R_ARM_MOVW_ABS_NC, half(addend)?),
            ModifiedOperand(UPPER_16, fixup::HIGH_HALF) => (R_ARM_MOVT_ABS, half(addend)?),
            RelativeOperand(LOWER_16, fixup::LOW_HALF) => (R_ARM_MOVW_PREL_NC, half(addend)?),
            RelativeOperand(UPPER_16, fixup::HIGH_HALF) => (R_ARM_MOVT_PREL, half(addend)?),
            _ => return None,
        };
        Some(ElfRelocation::in_place(number, field))
    }

    fn relocation_name(&self, number: u32) -> Option<&'static str> {
        relocation_name(number)
    }

    fn return_address(&self) -> Reg {
        reg::LR
    }
}

fn in_data(modifier: Modifier) -> Option<u32> {
    Some(match modifier {
        Modifier::Got => R_ARM_GOT_BREL,
        Modifier::GotOffset => R_ARM_GOTOFF32,
        Modifier::TlsGeneralDynamic => R_ARM_TLS_GD32,
        Modifier::TlsLocalDynamic => R_ARM_TLS_LDM32,
        Modifier::TlsModuleOffset => R_ARM_TLS_LDO32,
        Modifier::TlsInitialExec => R_ARM_TLS_IE32,
        Modifier::TlsLocalExec => R_ARM_TLS_LE32,
        modifier::GOT_RELATIVE => R_ARM_GOT_PREL,
        modifier::TARGET_1 => R_ARM_TARGET1,
        modifier::TARGET_2 => R_ARM_TARGET2,
        _ => return None,
    })
}

/// The linker measures from the instruction, and the processor from 8 bytes on.
fn branch(field: FixupKind, addend: i64) -> Option<(u32, i64)> {
    let number = match field {
        fixup::CALL | fixup::CALL_THUMB => R_ARM_CALL,
        fixup::BRANCH | fixup::CALL_IF => R_ARM_JUMP24,
        _ => return None,
    };
    let distance = addend.wrapping_sub(8);
    let reach = fixup::row(fixup::BRANCH).reach();
    reach.accepts(distance).then_some((number, distance >> 2 & 0xff_ffff))
}

/// Both `movw` and `movt` hold the whole addend, in 16 bits with a sign.
fn half(addend: i64) -> Option<i64> {
    ImmediateRange::signed(16).accepts(addend).then_some((addend & 0xf000) << 4 | addend & 0xfff)
}
