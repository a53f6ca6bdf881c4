//! SuperH's ELF conventions.
//!
//! The sections of relocations have room for addends, but GNU ld reads the addend of data from the
//! relocated bytes. Only `R_SH_IND12W` takes it from the entry.

mod relocate;

use tombolo_elf::{ElfRelocation, Relocations};
use tombolo_mc::{Modifier, RelocationKind, Width};
use tombolo_target::Reg;

use crate::{Cpu, Variant, fixup, reg};

const EM_SH: u16 = 42;

tombolo_elf::relocation_types! {
    R_SH_NONE = 0,
    R_SH_DIR32 = 1,
    R_SH_REL32 = 2,
    R_SH_DIR8WPN = 3,
    R_SH_IND12W = 4,
    R_SH_DIR8WPL = 5,
    R_SH_DIR8WPZ = 6,
    R_SH_DIR16 = 33,
    R_SH_DIR8 = 34,
    R_SH_TLS_GD_32 = 144,
    R_SH_TLS_LD_32 = 145,
    R_SH_TLS_LDO_32 = 146,
    R_SH_TLS_IE_32 = 147,
    R_SH_TLS_LE_32 = 148,
    R_SH_GOT32 = 160,
    R_SH_PLT32 = 161,
    R_SH_GOTOFF = 166,
    R_SH_GOTPC = 167,
    R_SH_GOTPLT32 = 168,
    R_SH_GOTFUNCDESC = 203,
    R_SH_GOTOFFFUNCDESC = 205,
    R_SH_FUNCDESC = 207,
}

/// Any plain use of this symbol means its distance from the field.
const GLOBAL_OFFSET_TABLE: &str = "_GLOBAL_OFFSET_TABLE_";

impl Cpu {
    /// A processor that has every instruction of an ELF file with these `e_flags`. SH-2 files get
    /// J2, since the two share a number, and files for several processors at once get SH-4A.
    pub fn for_elf_flags(flags: u32) -> Self {
        const PROCESSOR_BITS: u32 = 0x1f;
        let found = Self::ALL.iter().rfind(|cpu| cpu.elf_number() == flags & PROCESSOR_BITS);
        found.copied().unwrap_or(Self::Sh4a)
    }

    /// The processor's number in `e_flags`. J2 passes for SH-2, since stock GNU ld rejects the
    /// numbers that the patched one gives it.
    const fn elf_number(self) -> u32 {
        match self {
            Self::Sh1 => 1,
            Self::Sh2 | Self::J2 => 2,
            Self::Sh3 => 3,
            Self::Sh3e => 8,
            Self::Sh4 => 9,
            Self::Sh2e => 11,
            Self::Sh4a => 12,
            Self::Sh4NoFpu => 16,
            Self::Sh4aNoFpu => 17,
        }
    }
}

impl Relocations for Variant {
    fn machine(&self) -> u16 {
        EM_SH
    }

    fn header_flags(&self) -> u32 {
        self.cpu().elf_number()
    }

    fn relocation(&self, kind: RelocationKind, addend: i64, symbol: &str) -> Option<ElfRelocation> {
        use RelocationKind::{Absolute, Modified, Operand, Relative};
        use Width::{Bits8, Bits16, Bits32};
        let number = match kind {
            Absolute(Bits32) | Relative(Bits32) if symbol == GLOBAL_OFFSET_TABLE => R_SH_GOTPC,
            Absolute(Bits32) => R_SH_DIR32,
            Absolute(Bits16) => R_SH_DIR16,
            Absolute(Bits8) => R_SH_DIR8,
            Relative(Bits32) => R_SH_REL32,
            Modified(modifier, Bits32) => match (modifier, addend) {
                (Modifier::Plt, _) => R_SH_PLT32,
                (Modifier::GotOffset, _) => R_SH_GOTOFF,
                (Modifier::TlsModuleOffset, _) => R_SH_TLS_LDO_32,
                (Modifier::TlsLocalExec, _) => R_SH_TLS_LE_32,
                // These choose an entry of the global offset table, which an addend would miss.
                (Modifier::Got, 0) => R_SH_GOT32,
                (Modifier::GotPlt, 0) => R_SH_GOTPLT32,
                (Modifier::TlsGeneralDynamic, 0) => R_SH_TLS_GD_32,
                (Modifier::TlsLocalDynamic, 0) => R_SH_TLS_LD_32,
                (Modifier::TlsInitialExec, 0) => R_SH_TLS_IE_32,
                _ => return None,
            },
            // The linker measures from the instruction, and the processor from 4 bytes on.
            Operand(fixup::BRANCH_12) => {
                return Some(ElfRelocation::new(R_SH_IND12W, addend.wrapping_sub(4)));
            }
            // GNU ld leaves the 8-bit PC-relative fields untouched.
            _ => return None,
        };
        Some(ElfRelocation::in_place(number, addend))
    }

    fn relocation_name(&self, number: u32) -> Option<&'static str> {
        relocation_name(number)
    }

    fn return_address(&self) -> Reg {
        reg::PR
    }
}
