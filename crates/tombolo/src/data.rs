//! Chooses a section for each global variable, and emits its contents.

use rustc_hash::FxHashMap;
use tombolo_ir::{Data, DataItem, Linkage, Module, SymbolData};
use tombolo_isel::Addressing;
use tombolo_mc::{Binding, Expr, Section, SectionFlags, SectionKind, Streamer, SymbolKind, Width};

use crate::Compiler;
use crate::symbols::{SymbolMap, own_section};

pub(crate) fn emit(
    compiler: &Compiler,
    module: &Module,
    symbols: &mut SymbolMap<'_>,
    out: &mut dyn Streamer,
) {
    let pointer_size = compiler.target.data_layout().pointer_size();
    // A section that the source names is writable if anything in it is.
    let mut is_written = FxHashMap::<&str, bool>::default();
    for data in module.data() {
        if let Some(name) = &module.symbols()[data.symbol()].section {
            *is_written.entry(name).or_default() |= is_written_to(compiler, data);
        }
    }
    let mut current = None;
    for data in module.data() {
        let (properties, symbol) =
            (&module.symbols()[data.symbol()], symbols.get(data.symbol(), out));
        let (size, align) = (data.size(pointer_size), properties.align.bytes().into());
        let is_thread_local = properties.thread_local.is_some();
        if properties.linkage == Linkage::Common && !is_thread_local {
            out.common(symbol, size, align);
            continue;
        }
        let section = match &properties.section {
            Some(name) => named_section(name, is_written[&name[..]], is_thread_local),
            None => usual_section(compiler, data, properties),
        };
        if current.as_ref() != Some(&section) {
            out.switch_section(current.insert(section));
        }
        out.align(align);
        if properties.linkage != Linkage::Private {
            out.set_kind(
                symbol,
                if is_thread_local { SymbolKind::ThreadLocal } else { SymbolKind::Data },
            );
            out.set_size(symbol, Expr::constant(size as i64));
        }
        if properties.linkage == Linkage::Common {
            out.set_binding(symbol, Binding::Weak);
        }
        out.place(symbol);
        if is_zero(data) {
            out.zeros(size);
        } else {
            data.items().iter().for_each(|item| emit_item(item, pointer_size, symbols, out));
        }
    }
}

/// Whether the program or its loader writes to the data.
fn is_written_to(compiler: &Compiler, data: &Data) -> bool {
    let is_address = |item: &DataItem| matches!(item, DataItem::Address(..));
    !data.is_read_only()
        || compiler.addressing != Addressing::Fixed && data.items().iter().any(is_address)
}

fn named_section(name: &str, is_written: bool, is_thread_local: bool) -> Section {
    match Section::named(name) {
        known if is_thread_local && !known.flags().contains(SectionFlags::THREAD_LOCAL) => {
            Section::new(name, SectionKind::Bytes, SectionFlags::DATA | SectionFlags::THREAD_LOCAL)
        }
        known if known.flags() != SectionFlags::NONE => known,
        _ => Section::new(
            name,
            SectionKind::Bytes,
            if is_written { SectionFlags::DATA } else { SectionFlags::ALLOCATE },
        ),
    }
}

fn usual_section(compiler: &Compiler, data: &Data, properties: &SymbolData) -> Section {
    if properties.mergeable
        && properties.thread_local.is_none()
        && properties.linkage == Linkage::Private
        && properties.align.bytes() == 1
        && is_c_string(data)
        && !compiler.data_sections
    {
        return Section::named(".rodata.str1.1").with_mergeable_strings(1);
    }
    let kind = match data.is_read_only() {
        _ if properties.thread_local.is_some() => {
            if is_zero(data) {
                ".tbss"
            } else {
                ".tdata"
            }
        }
        true if is_written_to(compiler, data) => ".data.rel.ro",
        true => ".rodata",
        false if is_zero(data) => ".bss",
        false => ".data",
    };
    Section::named(if compiler.data_sections {
        own_section(kind, properties.name())
    } else {
        kind.into()
    })
}

/// Whether the data is constant text with one zero, at its end.
fn is_c_string(data: &Data) -> bool {
    let ends_at_first_zero = |bytes: &[u8]| {
        bytes.iter().position(|&byte| byte == 0).map(|at| at + 1) == Some(bytes.len())
    };
    data.is_read_only()
        && matches!(data.items(), [DataItem::Bytes(bytes)] if ends_at_first_zero(bytes))
}

fn is_zero(data: &Data) -> bool {
    data.items().iter().all(|item| match item {
        DataItem::Bytes(bytes) => bytes.iter().all(|&byte| byte == 0),
        _ => matches!(item, DataItem::Zeros(_) | DataItem::Number { value: 0, .. }),
    })
}

fn emit_item(
    item: &DataItem,
    pointer_size: u32,
    symbols: &mut SymbolMap<'_>,
    out: &mut dyn Streamer,
) {
    let value = match *item {
        DataItem::Bytes(ref bytes) => return out.bytes(bytes),
        DataItem::Zeros(count) => return out.zeros(count),
        DataItem::Number { bytes, value } => {
            let unused = 64 - 8 * u32::from(bytes);
            Expr::constant((value << unused) as i64 >> unused)
        }
        DataItem::Address(symbol, offset) => symbols.address(symbol, offset, out),
        DataItem::Distance { to, from, addend, .. } => {
            Expr::difference(symbols.get(to, out), symbols.get(from, out)).plus(addend.into())
        }
        _ => unreachable!("{item:?} is newer than this crate"),
    };
    out.value(value, Width::of(item.size(pointer_size) as u32).expect("the verifier checks sizes"));
}
