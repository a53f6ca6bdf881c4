//! AArch64's ELF conventions.

use tombolo_elf::{ElfRelocation, Relocations};
use tombolo_mc::Modifier::{Got, Plt};
use tombolo_mc::RelocationKind::{
    self, Absolute, Modified, ModifiedOperand as Part, ModifiedRelative, Operand, Relative,
};
use tombolo_mc::Width::{Bits16, Bits32, Bits64};
use tombolo_target::Reg;

use crate::fixup::*;
use crate::modifier::*;
use crate::{Variant, reg};

const EM_AARCH64: u16 = 183;

/// Declares the relocation types, each with the fields that ask for it.
macro_rules! relocation_types {
    ($($number:literal $name:ident $(= $kind:pat)?,)*) => {
        pub(crate) fn relocation_type(kind: RelocationKind) -> Option<u32> {
            match kind {
                $($($kind => Some($number),)?)*
                _ => None,
            }
        }

        fn relocation_name(number: u32) -> Option<&'static str> {
            match number {
                $($number => Some(concat!("R_AARCH64_", stringify!($name))),)*
                _ => None,
            }
        }
    };
}

relocation_types! {
    0 NONE,
    257 ABS64 = Absolute(Bits64),
    258 ABS32 = Absolute(Bits32),
    259 ABS16 = Absolute(Bits16),
    260 PREL64 = Relative(Bits64),
    261 PREL32 = Relative(Bits32),
    262 PREL16 = Relative(Bits16),
    263 MOVW_UABS_G0 = Part(ABS_G0, MOVE | KEEP),
    264 MOVW_UABS_G0_NC = Part(ABS_G0_NC, MOVE | KEEP),
    265 MOVW_UABS_G1 = Part(ABS_G1, MOVE | KEEP),
    266 MOVW_UABS_G1_NC = Part(ABS_G1_NC, MOVE | KEEP),
    267 MOVW_UABS_G2 = Part(ABS_G2, MOVE | KEEP),
    268 MOVW_UABS_G2_NC = Part(ABS_G2_NC, MOVE | KEEP),
    269 MOVW_UABS_G3 = Part(ABS_G3, MOVE | KEEP),
    270 MOVW_SABS_G0 = Part(ABS_G0_S, MOVE),
    271 MOVW_SABS_G1 = Part(ABS_G1_S, MOVE),
    272 MOVW_SABS_G2 = Part(ABS_G2_S, MOVE),
    273 LD_PREL_LO19 = Operand(LITERAL),
    274 ADR_PREL_LO21 = Operand(ADDRESS),
    275 ADR_PREL_PG_HI21 = Operand(PAGE) | Part(PG_HI21, PAGE),
    276 ADR_PREL_PG_HI21_NC = Part(PG_HI21_NC, PAGE),
    277 ADD_ABS_LO12_NC = Part(LO12, ADD_LOW),
    278 LDST8_ABS_LO12_NC = Part(LO12, OFFSET_1),
    279 TSTBR14 = Operand(BRANCH_14),
    280 CONDBR19 = Operand(BRANCH_19),
    282 JUMP26 = Operand(JUMP) | Part(Plt, JUMP),
    283 CALL26 = Operand(CALL) | Part(Plt, CALL),
    284 LDST16_ABS_LO12_NC = Part(LO12, OFFSET_2),
    285 LDST32_ABS_LO12_NC = Part(LO12, OFFSET_4),
    286 LDST64_ABS_LO12_NC = Part(LO12, OFFSET_8),
    287 MOVW_PREL_G0 = Part(PREL_G0, MOVE),
    288 MOVW_PREL_G0_NC = Part(PREL_G0_NC, MOVE | KEEP),
    289 MOVW_PREL_G1 = Part(PREL_G1, MOVE),
    290 MOVW_PREL_G1_NC = Part(PREL_G1_NC, MOVE | KEEP),
    291 MOVW_PREL_G2 = Part(PREL_G2, MOVE),
    292 MOVW_PREL_G2_NC = Part(PREL_G2_NC, MOVE | KEEP),
    293 MOVW_PREL_G3 = Part(PREL_G3, MOVE | KEEP),
    299 LDST128_ABS_LO12_NC = Part(LO12, OFFSET_16),
    309 GOT_LD_PREL19 = Part(GOT, LITERAL),
    311 ADR_GOT_PAGE = Part(GOT, PAGE),
    312 LD64_GOT_LO12_NC = Part(GOT_LO12, OFFSET_8),
    313 LD64_GOTPAGE_LO15 = Part(GOTPAGE_LO15, OFFSET_8),
    314 PLT32 = ModifiedRelative(Plt, Bits32),
    315 GOTPCREL32 = Modified(Got, Bits32),
    512 TLSGD_ADR_PREL21 = Part(TLSGD, ADDRESS),
    513 TLSGD_ADR_PAGE21 = Part(TLSGD, PAGE),
    514 TLSGD_ADD_LO12_NC = Part(TLSGD_LO12, ADD_LOW),
    517 TLSLD_ADR_PREL21 = Part(TLSLDM, ADDRESS),
    518 TLSLD_ADR_PAGE21 = Part(TLSLDM, PAGE),
    519 TLSLD_ADD_LO12_NC = Part(TLSLDM_LO12_NC, ADD_LOW),
    523 TLSLD_MOVW_DTPREL_G2 = Part(DTPREL_G2, MOVE),
    524 TLSLD_MOVW_DTPREL_G1 = Part(DTPREL_G1, MOVE),
    525 TLSLD_MOVW_DTPREL_G1_NC = Part(DTPREL_G1_NC, KEEP),
    526 TLSLD_MOVW_DTPREL_G0 = Part(DTPREL_G0, MOVE),
    527 TLSLD_MOVW_DTPREL_G0_NC = Part(DTPREL_G0_NC, KEEP),
    528 TLSLD_ADD_DTPREL_HI12 = Part(DTPREL_HI12, ADD_HIGH),
    529 TLSLD_ADD_DTPREL_LO12 = Part(DTPREL_LO12, ADD_LOW),
    530 TLSLD_ADD_DTPREL_LO12_NC = Part(DTPREL_LO12_NC, ADD_LOW),
    531 TLSLD_LDST8_DTPREL_LO12 = Part(DTPREL_LO12, OFFSET_1),
    532 TLSLD_LDST8_DTPREL_LO12_NC = Part(DTPREL_LO12_NC, OFFSET_1),
    533 TLSLD_LDST16_DTPREL_LO12 = Part(DTPREL_LO12, OFFSET_2),
    534 TLSLD_LDST16_DTPREL_LO12_NC = Part(DTPREL_LO12_NC, OFFSET_2),
    535 TLSLD_LDST32_DTPREL_LO12 = Part(DTPREL_LO12, OFFSET_4),
    536 TLSLD_LDST32_DTPREL_LO12_NC = Part(DTPREL_LO12_NC, OFFSET_4),
    537 TLSLD_LDST64_DTPREL_LO12 = Part(DTPREL_LO12, OFFSET_8),
    538 TLSLD_LDST64_DTPREL_LO12_NC = Part(DTPREL_LO12_NC, OFFSET_8),
    539 TLSIE_MOVW_GOTTPREL_G1 = Part(GOTTPREL_G1, MOVE),
    540 TLSIE_MOVW_GOTTPREL_G0_NC = Part(GOTTPREL_G0_NC, KEEP),
    541 TLSIE_ADR_GOTTPREL_PAGE21 = Part(GOTTPREL, PAGE),
    542 TLSIE_LD64_GOTTPREL_LO12_NC = Part(GOTTPREL_LO12, OFFSET_8),
    543 TLSIE_LD_GOTTPREL_PREL19 = Part(GOTTPREL, LITERAL),
    544 TLSLE_MOVW_TPREL_G2 = Part(TPREL_G2, MOVE),
    545 TLSLE_MOVW_TPREL_G1 = Part(TPREL_G1, MOVE),
    546 TLSLE_MOVW_TPREL_G1_NC = Part(TPREL_G1_NC, KEEP),
    547 TLSLE_MOVW_TPREL_G0 = Part(TPREL_G0, MOVE),
    548 TLSLE_MOVW_TPREL_G0_NC = Part(TPREL_G0_NC, KEEP),
    549 TLSLE_ADD_TPREL_HI12 = Part(TPREL_HI12, ADD_HIGH),
    550 TLSLE_ADD_TPREL_LO12 = Part(TPREL_LO12, ADD_LOW),
    551 TLSLE_ADD_TPREL_LO12_NC = Part(TPREL_LO12_NC, ADD_LOW),
    552 TLSLE_LDST8_TPREL_LO12 = Part(TPREL_LO12, OFFSET_1),
    553 TLSLE_LDST8_TPREL_LO12_NC = Part(TPREL_LO12_NC, OFFSET_1),
    554 TLSLE_LDST16_TPREL_LO12 = Part(TPREL_LO12, OFFSET_2),
    555 TLSLE_LDST16_TPREL_LO12_NC = Part(TPREL_LO12_NC, OFFSET_2),
    556 TLSLE_LDST32_TPREL_LO12 = Part(TPREL_LO12, OFFSET_4),
    557 TLSLE_LDST32_TPREL_LO12_NC = Part(TPREL_LO12_NC, OFFSET_4),
    558 TLSLE_LDST64_TPREL_LO12 = Part(TPREL_LO12, OFFSET_8),
    559 TLSLE_LDST64_TPREL_LO12_NC = Part(TPREL_LO12_NC, OFFSET_8),
    560 TLSDESC_LD_PREL19 = Part(TLSDESC, LITERAL),
    561 TLSDESC_ADR_PREL21 = Part(TLSDESC, ADDRESS),
    562 TLSDESC_ADR_PAGE21 = Part(TLSDESC, PAGE),
    563 TLSDESC_LD64_LO12 = Part(TLSDESC_LO12, OFFSET_8),
    564 TLSDESC_ADD_LO12 = Part(TLSDESC_LO12, ADD_LOW),
    569 TLSDESC_CALL = Operand(DESCRIPTOR),
    570 TLSLE_LDST128_TPREL_LO12 = Part(TPREL_LO12, OFFSET_16),
    571 TLSLE_LDST128_TPREL_LO12_NC = Part(TPREL_LO12_NC, OFFSET_16),
    572 TLSLD_LDST128_DTPREL_LO12 = Part(DTPREL_LO12, OFFSET_16),
    573 TLSLD_LDST128_DTPREL_LO12_NC = Part(DTPREL_LO12_NC, OFFSET_16),
    1024 COPY,
    1025 GLOB_DAT,
    1026 JUMP_SLOT,
    1027 RELATIVE,
    1028 TLS_DTPMOD64,
    1029 TLS_DTPREL64,
    1030 TLS_TPREL64,
    1031 TLSDESC,
    1032 IRELATIVE,
}

impl Relocations for Variant {
    fn machine(&self) -> u16 {
        EM_AARCH64
    }

    fn header_flags(&self) -> u32 {
        0
    }

    fn relocation(&self, kind: RelocationKind, addend: i64, _: &str) -> Option<ElfRelocation> {
        // Linkers disagree on what an addend does to an entry of the global offset table.
        let is_entry = matches!(kind, Part(GOT | GOT_LO12 | GOTPAGE_LO15, _));
        let number = relocation_type(kind).filter(|_| !is_entry || addend == 0)?;
        Some(ElfRelocation::new(number, addend))
    }

    fn relocation_name(&self, number: u32) -> Option<&'static str> {
        relocation_name(number)
    }

    fn return_address(&self) -> Reg {
        reg::LR
    }
}
