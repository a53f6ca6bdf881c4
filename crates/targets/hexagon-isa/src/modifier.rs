//! The modifiers of symbols that only Hexagon has.

use tombolo_mc::{Modifier, ModifierRow};

/// `LO(x)`: the low 16 bits.
pub const LOW: Modifier = Modifier::Target(0);
/// `HI(x)`: the high 16 bits.
pub const HIGH: Modifier = Modifier::Target(1);
/// `x@IE`: the address of the table entry that holds a thread-local symbol's offset.
pub const TLS_ENTRY: Modifier = Modifier::Target(2);
/// `x@GDPLT`: the function that finds a thread-local symbol.
pub const TLS_SYMBOL_CALL: Modifier = Modifier::Target(3);
/// `x@LDPLT`: the function that finds the block of this module's thread-local symbols.
pub const TLS_MODULE_CALL: Modifier = Modifier::Target(4);

pub(crate) const ROWS: &[ModifierRow] = &[
    ModifierRow::prefix(LOW, "LO").with_fold(|value| value & 0xffff),
    ModifierRow::prefix(HIGH, "HI").with_fold(|value| value >> 16 & 0xffff),
    ModifierRow::suffix(Modifier::Plt, "@PLT"),
    ModifierRow::suffix(Modifier::Got, "@GOT"),
    ModifierRow::suffix(Modifier::GotOffset, "@GOTREL"),
    ModifierRow::suffix(Modifier::PcRelative, "@PCREL"),
    ModifierRow::suffix(Modifier::TlsGeneralDynamic, "@GDGOT"),
    ModifierRow::suffix(Modifier::TlsLocalDynamic, "@LDGOT"),
    ModifierRow::suffix(Modifier::TlsModuleOffset, "@DTPREL"),
    ModifierRow::suffix(Modifier::TlsInitialExec, "@IEGOT"),
    ModifierRow::suffix(Modifier::TlsLocalExec, "@TPREL"),
    ModifierRow::suffix(TLS_ENTRY, "@IE").thread_local(),
    ModifierRow::suffix(TLS_SYMBOL_CALL, "@GDPLT").thread_local(),
    ModifierRow::suffix(TLS_MODULE_CALL, "@LDPLT").thread_local(),
];
