//! The modifiers that only ARM has. Of the shared ones it has `(PLT)`, `(GOT)`, `(GOTOFF)`,
//! `(TLSGD)`, `(TLSLDM)`, `(TLSLDO)`, `(GOTTPOFF)` and `(TPOFF)`.

use tombolo_mc::{Modifier, ModifierRow};

/// `:lower16:`, the low half of a value, for `movw`.
pub const LOWER_16: Modifier = Modifier::Target(0);
/// `:upper16:`, the high half of a value, for `movt`.
pub const UPPER_16: Modifier = Modifier::Target(1);
/// `(GOT_PREL)`, the distance from here to the symbol's entry in the global offset table.
pub const GOT_RELATIVE: Modifier = Modifier::Target(2);
/// `(prel31)`, the distance from here to the symbol in 31 bits, for unwind tables.
pub const RELATIVE_31: Modifier = Modifier::Target(3);
/// `(target1)`, the platform's kind of pointer to a constructor.
pub const TARGET_1: Modifier = Modifier::Target(4);
/// `(target2)`, the platform's kind of pointer to type information.
pub const TARGET_2: Modifier = Modifier::Target(5);

pub(crate) const ROWS: &[ModifierRow] = &[
    ModifierRow::prefix(LOWER_16, ":lower16:").with_fold(|value| value & 0xffff),
    ModifierRow::prefix(UPPER_16, ":upper16:").with_fold(|value| value >> 16 & 0xffff),
    ModifierRow::suffix(GOT_RELATIVE, "(GOT_PREL)").by_symbol(),
    ModifierRow::suffix(RELATIVE_31, "(prel31)"),
    ModifierRow::suffix(TARGET_1, "(target1)"),
    ModifierRow::suffix(TARGET_2, "(target2)"),
    ModifierRow::suffix(Modifier::Plt, "(PLT)"),
    ModifierRow::suffix(Modifier::Got, "(GOT)"),
    ModifierRow::suffix(Modifier::GotOffset, "(GOTOFF)"),
    ModifierRow::suffix(Modifier::TlsGeneralDynamic, "(TLSGD)"),
    ModifierRow::suffix(Modifier::TlsLocalDynamic, "(TLSLDM)"),
    ModifierRow::suffix(Modifier::TlsModuleOffset, "(TLSLDO)"),
    ModifierRow::suffix(Modifier::TlsInitialExec, "(GOTTPOFF)"),
    ModifierRow::suffix(Modifier::TlsLocalExec, "(TPOFF)"),
];
