//! The requests for a part of an address, or for an entry of a table, as in `:lo12:name`.
//!
//! `G0` to `G3` are the groups of 16 bits, for `movz` and `movk`, and `NC` means that the linker
//! does not check the bits above. Data may also use [`Modifier::Plt`] and [`Modifier::Got`].

use tombolo_mc::{Modifier, ModifierRow};

/// Declares each modifier with its spelling, the shift of its instruction, and its properties.
macro_rules! modifiers {
    ($($name:ident $text:literal $shift:literal $($property:ident($($argument:expr)?))?;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Id { $($name),* }

        $(
            #[doc = concat!("`", $text, "`")]
            pub const $name: Modifier = Modifier::Target(Id::$name as u8);
        )*

        pub(crate) const ROWS: &[ModifierRow] = &[
            $(ModifierRow::prefix($name, $text)$(.$property($($argument)?))?,)*
            ModifierRow::suffix(Modifier::Plt, "@PLT"),
            ModifierRow::suffix(Modifier::Got, "@GOTPCREL"),
        ];

        static SHIFTS: &[(&str, i64)] = &[$(($text, $shift)),*];
    };
}

modifiers! {
    LO12 ":lo12:" 0 with_fold(|value| value & 0xfff);
    PG_HI21 ":pg_hi21:" 0;
    PG_HI21_NC ":pg_hi21_nc:" 0;
    ABS_G0 ":abs_g0:" 0 with_fold(|value| value);
    ABS_G1 ":abs_g1:" 16 with_fold(|value| value >> 16);
    ABS_G2 ":abs_g2:" 32 with_fold(|value| value >> 32);
    ABS_G3 ":abs_g3:" 48 with_fold(|value| value >> 48 & 0xffff);
    ABS_G0_NC ":abs_g0_nc:" 0 with_fold(|value| value & 0xffff);
    ABS_G1_NC ":abs_g1_nc:" 16 with_fold(|value| value >> 16 & 0xffff);
    ABS_G2_NC ":abs_g2_nc:" 32 with_fold(|value| value >> 32 & 0xffff);
    ABS_G0_S ":abs_g0_s:" 0;
    ABS_G1_S ":abs_g1_s:" 16;
    ABS_G2_S ":abs_g2_s:" 32;
    PREL_G0 ":prel_g0:" 0;
    PREL_G1 ":prel_g1:" 16;
    PREL_G2 ":prel_g2:" 32;
    PREL_G3 ":prel_g3:" 48;
    PREL_G0_NC ":prel_g0_nc:" 0;
    PREL_G1_NC ":prel_g1_nc:" 16;
    PREL_G2_NC ":prel_g2_nc:" 32;
    GOT ":got:" 0 by_symbol();
    GOT_LO12 ":got_lo12:" 0 by_symbol();
    GOTPAGE_LO15 ":gotpage_lo15:" 0 by_symbol();
    TLSGD ":tlsgd:" 0 thread_local();
    TLSGD_LO12 ":tlsgd_lo12:" 0 thread_local();
    TLSLDM ":tlsldm:" 0 thread_local();
    TLSLDM_LO12_NC ":tlsldm_lo12_nc:" 0 thread_local();
    TLSDESC ":tlsdesc:" 0 thread_local();
    TLSDESC_LO12 ":tlsdesc_lo12:" 0 thread_local();
    GOTTPREL ":gottprel:" 0 thread_local();
    GOTTPREL_LO12 ":gottprel_lo12:" 0 thread_local();
    GOTTPREL_G1 ":gottprel_g1:" 16 thread_local();
    GOTTPREL_G0_NC ":gottprel_g0_nc:" 0 thread_local();
    DTPREL_HI12 ":dtprel_hi12:" 12 thread_local();
    DTPREL_LO12 ":dtprel_lo12:" 0 thread_local();
    DTPREL_LO12_NC ":dtprel_lo12_nc:" 0 thread_local();
    DTPREL_G0 ":dtprel_g0:" 0 thread_local();
    DTPREL_G1 ":dtprel_g1:" 16 thread_local();
    DTPREL_G2 ":dtprel_g2:" 32 thread_local();
    DTPREL_G0_NC ":dtprel_g0_nc:" 0 thread_local();
    DTPREL_G1_NC ":dtprel_g1_nc:" 16 thread_local();
    TPREL_HI12 ":tprel_hi12:" 12 thread_local();
    TPREL_LO12 ":tprel_lo12:" 0 thread_local();
    TPREL_LO12_NC ":tprel_lo12_nc:" 0 thread_local();
    TPREL_G0 ":tprel_g0:" 0 thread_local();
    TPREL_G1 ":tprel_g1:" 16 thread_local();
    TPREL_G2 ":tprel_g2:" 32 thread_local();
    TPREL_G0_NC ":tprel_g0_nc:" 0 thread_local();
    TPREL_G1_NC ":tprel_g1_nc:" 16 thread_local();
}

/// The shift that an instruction with `modifier` must have.
pub(crate) fn shift(modifier: Modifier) -> i64 {
    match modifier {
        Modifier::Target(id) => SHIFTS.get(usize::from(id)).map_or(0, |entry| entry.1),
        _ => 0,
    }
}

/// The modifier that `text` starts with.
pub(crate) fn at_start_of(text: &[u8]) -> Option<Modifier> {
    let is_there = |name: &str| {
        text.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name.as_bytes()))
    };
    SHIFTS.iter().position(|entry| is_there(entry.0)).map(|id| Modifier::Target(id as u8))
}
