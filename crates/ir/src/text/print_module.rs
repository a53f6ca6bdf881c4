//! Prints the top level of the text form, and the pieces that functions share with it.

use std::fmt::{self, Display, Formatter, Write, from_fn};

use super::VERSION;
use super::scanner::is_name_char;
use super::words::{LINKAGES, TLS_MODELS, VISIBILITIES, spelling};
use crate::{
    Align, Data, DataItem, Initializer, Linkage, Module, Symbol, SymbolData, SymbolKind, Symbols,
    Visibility,
};

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let symbols = self.symbols();
        writeln!(f, "tir {VERSION}")?;
        if let Some(name) = self.source_name() {
            writeln!(f, "source {}", quoted(name))?;
        }
        for text in self.assembly() {
            writeln!(f, "asm {}", quoted(text))?;
        }

        // By name, since the order of symbols is not kept in the text.
        let has_body = |kind| matches!(kind, SymbolKind::Function | SymbolKind::Data);
        let mut bodiless: Vec<_> = symbols.iter().filter(|(_, it)| !has_body(it.kind())).collect();
        bodiless.sort_by_key(|(_, data)| (data.kind() != SymbolKind::Undefined, data.name()));
        if !(bodiless.is_empty() && self.data().is_empty() && self.initializers().is_empty()) {
            writeln!(f)?;
        }
        for (_, data) in bodiless {
            let (own, properties) = (global(data.name()), properties(data));
            match data.kind() {
                SymbolKind::Alias(target, by) => {
                    writeln!(f, "alias {own}{properties} = {}{}", name(symbols, target), offset(by))
                }
                SymbolKind::Label(function) => {
                    writeln!(f, "label {own} in {}{properties}", name(symbols, function))
                }
                _ => writeln!(f, "declare {own}{properties}"),
            }?;
        }
        for data in self.data() {
            print_data(f, data, symbols)?;
        }
        for initializer in self.initializers() {
            let (word, symbol, priority) = match *initializer {
                Initializer::Constructor(symbol, priority) => ("constructor", symbol, priority),
                Initializer::Destructor(symbol, priority) => ("destructor", symbol, priority),
            };
            writeln!(f, "{word} {} priority {priority}", name(symbols, symbol))?;
        }
        for function in self.functions() {
            writeln!(f)?;
            function.display(symbols).fmt(f)?;
        }
        if !self.debug().is_empty() {
            writeln!(f)?;
        }
        super::debug::print(f, self.debug(), symbols)
    }
}

fn print_data(f: &mut Formatter<'_>, data: &Data, symbols: &Symbols) -> fmt::Result {
    const ITEMS_PER_LINE: usize = 8;

    let own = &symbols[data.symbol()];
    let read_only = if data.is_read_only() { " read_only" } else { "" };
    write!(f, "data {}{}{read_only} {{", global(own.name()), properties(own))?;
    let is_long = data.items().len() > ITEMS_PER_LINE;
    for (index, item) in data.items().iter().enumerate() {
        f.write_str(if index > 0 { "," } else { "" })?;
        f.write_str(if is_long && index % ITEMS_PER_LINE == 0 { "\n    " } else { " " })?;
        match *item {
            DataItem::Bytes(ref bytes) => write!(f, "{}", quoted(bytes)),
            DataItem::Zeros(count) => write!(f, "zeros {count}"),
            DataItem::Number { bytes, value } => {
                let unused = 64 - 8 * bytes.clamp(1, 8);
                write!(f, "i{} {}", 8 * u32::from(bytes), (value as i64) << unused >> unused)
            }
            DataItem::Address(symbol, by) => {
                write!(f, "ptr {}{}", name(symbols, symbol), offset(by))
            }
            DataItem::Distance { bytes, to, from, addend } => {
                let (to, from) = (name(symbols, to), name(symbols, from));
                write!(f, "i{} {to} - {from}{}", 8 * u32::from(bytes), offset(addend.into()))
            }
        }?;
    }
    f.write_str(if is_long { "\n}\n" } else { " }\n" })
}

/// What sets a symbol apart from a newly declared one, with a space before each part.
pub(super) fn properties(data: &SymbolData) -> impl Display {
    from_fn(move |f| {
        let is_label = matches!(data.kind(), SymbolKind::Label(_));
        if data.linkage != if is_label { Linkage::Private } else { Linkage::External } {
            write!(f, " {}", spelling(LINKAGES, data.linkage))?;
        }
        if data.visibility != Visibility::Default {
            write!(f, " {}", spelling(VISIBILITIES, data.visibility))?;
        }
        if data.mergeable {
            f.write_str(" mergeable")?;
        }
        if data.used {
            f.write_str(" used")?;
        }
        if data.dso_local {
            f.write_str(" dso_local")?;
        }
        if let Some(model) = data.thread_local {
            write!(f, " thread_local {}", spelling(TLS_MODELS, model))?;
        }
        if data.align != Align::BYTE {
            write!(f, " align {}", data.align.bytes())?;
        }
        data.section.iter().try_for_each(|it| write!(f, " section {}", quoted(it)))
    })
}

pub(super) fn name(symbols: &Symbols, symbol: Symbol) -> impl Display {
    from_fn(move |f| match symbols.get(symbol) {
        Some(data) => global(data.name()).fmt(f),
        None => write!(f, "@{symbol}"),
    })
}

pub(super) fn global(name: &str) -> impl Display {
    from_fn(move |f| match !name.is_empty() && name.chars().all(is_name_char) {
        true => write!(f, "@{name}"),
        false => write!(f, "@{}", quoted(name)),
    })
}

pub(super) fn offset(offset: i64) -> impl Display {
    from_fn(move |f| if offset == 0 { Ok(()) } else { write!(f, "{offset:+}") })
}

pub(super) fn quoted(bytes: impl AsRef<[u8]>) -> impl Display {
    from_fn(move |f| {
        f.write_char('"')?;
        for &byte in bytes.as_ref() {
            match byte {
                b'"' | b'\\' => write!(f, "\\{}", char::from(byte)),
                b'\n' => f.write_str("\\n"),
                b' '..=b'~' => f.write_char(byte.into()),
                _ => write!(f, "\\{byte:02x}"),
            }?;
        }
        f.write_char('"')
    })
}
