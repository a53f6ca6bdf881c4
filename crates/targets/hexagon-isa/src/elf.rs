//! Hexagon's ELF conventions. Every addend is in its relocation's entry.

use tombolo_elf::{ElfRelocation, Relocations};
use tombolo_mc::{Modifier, RelocationKind, Width};
use tombolo_target::{FixupKind, Reg};

use crate::{Variant, fixup, modifier, reg};

const EM_HEXAGON: u16 = 164;
const EF_HEXAGON_V67: u32 = 0x67;

tombolo_elf::relocation_types! {
    R_HEX_NONE = 0, R_HEX_B22_PCREL = 1, R_HEX_B15_PCREL = 2, R_HEX_B7_PCREL = 3, R_HEX_LO16 = 4,
    R_HEX_HI16 = 5, R_HEX_32 = 6, R_HEX_16 = 7, R_HEX_8 = 8, R_HEX_GPREL16_0 = 9,
    R_HEX_GPREL16_1 = 10, R_HEX_GPREL16_2 = 11, R_HEX_GPREL16_3 = 12, R_HEX_B13_PCREL = 14,
    R_HEX_B9_PCREL = 15, R_HEX_B32_PCREL_X = 16, R_HEX_32_6_X = 17, R_HEX_B22_PCREL_X = 18,
    R_HEX_B15_PCREL_X = 19, R_HEX_B9_PCREL_X = 21, R_HEX_B7_PCREL_X = 22, R_HEX_16_X = 23,
    R_HEX_12_X = 24, R_HEX_11_X = 25, R_HEX_10_X = 26, R_HEX_9_X = 27, R_HEX_8_X = 28,
    R_HEX_7_X = 29, R_HEX_6_X = 30, R_HEX_32_PCREL = 31, R_HEX_PLT_B22_PCREL = 36,
    R_HEX_GOTREL_32 = 39, R_HEX_GOT_32 = 42, R_HEX_DTPREL_32 = 47, R_HEX_GD_PLT_B22_PCREL = 49,
    R_HEX_TPREL_32 = 63, R_HEX_6_PCREL_X = 65, R_HEX_GOTREL_32_6_X = 66, R_HEX_GOTREL_16_X = 67,
    R_HEX_GOTREL_11_X = 68, R_HEX_GOT_32_6_X = 69, R_HEX_GOT_16_X = 70, R_HEX_GOT_11_X = 71,
    R_HEX_DTPREL_32_6_X = 72, R_HEX_DTPREL_16_X = 73, R_HEX_DTPREL_11_X = 74,
    R_HEX_GD_GOT_32_6_X = 75, R_HEX_GD_GOT_16_X = 76, R_HEX_GD_GOT_11_X = 77, R_HEX_IE_32_6_X = 78,
    R_HEX_IE_16_X = 79, R_HEX_IE_GOT_32_6_X = 80, R_HEX_IE_GOT_16_X = 81, R_HEX_IE_GOT_11_X = 82,
    R_HEX_TPREL_32_6_X = 83, R_HEX_TPREL_16_X = 84, R_HEX_TPREL_11_X = 85,
    R_HEX_LD_PLT_B22_PCREL = 86, R_HEX_LD_GOT_32_6_X = 91, R_HEX_LD_GOT_16_X = 92,
    R_HEX_LD_GOT_11_X = 93, R_HEX_GD_PLT_B22_PCREL_X = 95, R_HEX_GD_PLT_B32_PCREL_X = 96,
    R_HEX_LD_PLT_B22_PCREL_X = 97, R_HEX_LD_PLT_B32_PCREL_X = 98,
}

impl Relocations for Variant {
    fn machine(&self) -> u16 {
        EM_HEXAGON
    }

    fn header_flags(&self) -> u32 {
        EF_HEXAGON_V67
    }

    fn relocation(&self, kind: RelocationKind, addend: i64, _: &str) -> Option<ElfRelocation> {
        use RelocationKind::{Absolute, Modified, ModifiedOperand, Operand, Relative};
        let number = match kind {
            Absolute(Width::Bits32) => R_HEX_32,
            Absolute(Width::Bits16) => R_HEX_16,
            Absolute(Width::Bits8) => R_HEX_8,
            Relative(Width::Bits32) => R_HEX_32_PCREL,
            Modified(Modifier::GotOffset, Width::Bits32) => R_HEX_GOTREL_32,
            Modified(Modifier::Got, Width::Bits32) => R_HEX_GOT_32,
            Modified(Modifier::TlsModuleOffset, Width::Bits32) => R_HEX_DTPREL_32,
            Modified(Modifier::TlsLocalExec, Width::Bits32) => R_HEX_TPREL_32,
            Operand(field) => plain(field)?,
            ModifiedOperand(modifier, field) => modified(modifier, field)?,
            _ => return None,
        };
        Some(ElfRelocation::new(number, addend))
    }

    fn relocation_name(&self, number: u32) -> Option<&'static str> {
        relocation_name(number)
    }

    fn return_address(&self) -> Reg {
        reg::LR
    }
}

fn plain(field: FixupKind) -> Option<u32> {
    Some(match field {
        fixup::BRANCH_22 => R_HEX_B22_PCREL,
        fixup::BRANCH_15 => R_HEX_B15_PCREL,
        fixup::BRANCH_13 => R_HEX_B13_PCREL,
        fixup::BRANCH_9 => R_HEX_B9_PCREL,
        fixup::BRANCH_7 => R_HEX_B7_PCREL,
        fixup::BRANCH_22_EXT => R_HEX_B22_PCREL_X,
        fixup::BRANCH_15_EXT => R_HEX_B15_PCREL_X,
        fixup::BRANCH_9_EXT => R_HEX_B9_PCREL_X,
        fixup::BRANCH_7_EXT => R_HEX_B7_PCREL_X,
        fixup::RELATIVE_EXTENDER => R_HEX_B32_PCREL_X,
        fixup::RELATIVE_6 => R_HEX_6_PCREL_X,
        fixup::EXTENDER => R_HEX_32_6_X,
        fixup::EXTENDED_6 => R_HEX_6_X,
        fixup::EXTENDED_8 => R_HEX_8_X,
        fixup::EXTENDED_9 => R_HEX_9_X,
        fixup::EXTENDED_10 => R_HEX_10_X,
        fixup::EXTENDED_11 => R_HEX_11_X,
        fixup::EXTENDED_12 => R_HEX_12_X,
        fixup::EXTENDED_16 => R_HEX_16_X,
        fixup::LOW_16 => R_HEX_LO16,
        fixup::HIGH_16 => R_HEX_HI16,
        _ => return None,
    })
}

fn modified(modifier: Modifier, field: FixupKind) -> Option<u32> {
    use fixup::{BRANCH_22, BRANCH_22_EXT, HIGH_16, LOW_16, RELATIVE_EXTENDER};
    let call = |[short, extender, rest]: [u32; 3]| match field {
        BRANCH_22 => Some(short),
        RELATIVE_EXTENDER => Some(extender),
        BRANCH_22_EXT => Some(rest),
        _ => None,
    };
    // The linker finds a field of 6 bits by its instruction, as it does one of 16.
    let value = |extender: u32, wide: u32, offset: Option<u32>| match field {
        fixup::EXTENDER => Some(extender),
        fixup::EXTENDED_6 | fixup::EXTENDED_16 => Some(wide),
        fixup::EXTENDED_11 => offset,
        _ => None,
    };
    match modifier {
        modifier::LOW if matches!(field, LOW_16 | HIGH_16) => Some(R_HEX_LO16),
        modifier::HIGH if matches!(field, LOW_16 | HIGH_16) => Some(R_HEX_HI16),
        Modifier::Plt if field == BRANCH_22 => Some(R_HEX_PLT_B22_PCREL),
        // An extended branch goes through the procedure linkage table wherever it must.
        Modifier::Plt => match field {
            RELATIVE_EXTENDER | BRANCH_22_EXT | fixup::BRANCH_15_EXT | fixup::BRANCH_9_EXT => {
                plain(field)
            }
            _ => None,
        },
        modifier::TLS_SYMBOL_CALL => {
            call([R_HEX_GD_PLT_B22_PCREL, R_HEX_GD_PLT_B32_PCREL_X, R_HEX_GD_PLT_B22_PCREL_X])
        }
        modifier::TLS_MODULE_CALL => {
            call([R_HEX_LD_PLT_B22_PCREL, R_HEX_LD_PLT_B32_PCREL_X, R_HEX_LD_PLT_B22_PCREL_X])
        }
        modifier::TLS_ENTRY => value(R_HEX_IE_32_6_X, R_HEX_IE_16_X, None),
        Modifier::Got => value(R_HEX_GOT_32_6_X, R_HEX_GOT_16_X, Some(R_HEX_GOT_11_X)),
        Modifier::GotOffset => {
            value(R_HEX_GOTREL_32_6_X, R_HEX_GOTREL_16_X, Some(R_HEX_GOTREL_11_X))
        }
        Modifier::TlsGeneralDynamic => {
            value(R_HEX_GD_GOT_32_6_X, R_HEX_GD_GOT_16_X, Some(R_HEX_GD_GOT_11_X))
        }
        Modifier::TlsLocalDynamic => {
            value(R_HEX_LD_GOT_32_6_X, R_HEX_LD_GOT_16_X, Some(R_HEX_LD_GOT_11_X))
        }
        Modifier::TlsModuleOffset => {
            value(R_HEX_DTPREL_32_6_X, R_HEX_DTPREL_16_X, Some(R_HEX_DTPREL_11_X))
        }
        Modifier::TlsInitialExec => {
            value(R_HEX_IE_GOT_32_6_X, R_HEX_IE_GOT_16_X, Some(R_HEX_IE_GOT_11_X))
        }
        Modifier::TlsLocalExec => {
            value(R_HEX_TPREL_32_6_X, R_HEX_TPREL_16_X, Some(R_HEX_TPREL_11_X))
        }
        _ => None,
    }
}
