//! The symbols that the linker defines if no object does. GNU ld has most under the same names.

use crate::input::{Class, THREAD_DATA};
use crate::layout::TABLE;

/// An address that follows from the layout.
#[derive(Clone, Copy)]
pub(crate) enum Landmark<'a> {
    Start(&'a str),
    End(&'a str),
    EndOfAll(Class),
    /// Where the first values of the variables are loaded.
    DataInImage,
    /// That of a thread which uses the first values of its variables in place.
    ThreadPointer,
}

impl<'a> Landmark<'a> {
    /// What `symbol` stands for, with or without the `prefix` that C names get.
    pub(crate) fn of(symbol: &'a str, prefix: &str) -> Option<Self> {
        Self::named(symbol).or_else(|| Self::named(symbol.strip_prefix(prefix)?))
    }

    fn named(name: &'a str) -> Option<Self> {
        Some(match name {
            "_etext" | "etext" => Self::EndOfAll(Class::Code),
            "_edata" | "edata" => Self::EndOfAll(Class::Data),
            "_end" | "end" => Self::EndOfAll(Class::Zeros),
            "__data_load" => Self::DataInImage,
            "__data_start" => Self::Start(".data"),
            "__tdata_start" => Self::Start(THREAD_DATA),
            "__tdata_end" => Self::End(THREAD_DATA),
            "__thread_pointer" => Self::ThreadPointer,
            "__bss_start" => Self::Start(".bss"),
            "__preinit_array_start" => Self::Start(".preinit_array"),
            "__preinit_array_end" => Self::End(".preinit_array"),
            "__init_array_start" => Self::Start(".init_array"),
            "__init_array_end" => Self::End(".init_array"),
            "__fini_array_start" => Self::Start(".fini_array"),
            "__fini_array_end" => Self::End(".fini_array"),
            "__ctors" => Self::Start(".ctors"),
            "__ctors_end" => Self::End(".ctors"),
            "__dtors" => Self::Start(".dtors"),
            "__dtors_end" => Self::End(".dtors"),
            "_GLOBAL_OFFSET_TABLE_" => Self::Start(TABLE),
            _ if let Some(section) = name.strip_prefix("__start_") => Self::Start(section),
            _ => Self::End(name.strip_prefix("__stop_")?),
        })
    }
}
