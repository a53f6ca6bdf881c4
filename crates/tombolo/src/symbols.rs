//! Gives a module's symbols their names and properties in the object.

use tombolo_ir::{Linkage, Symbol, SymbolKind, Symbols, Visibility};
use tombolo_mc::{self as mc, Binding, Expr, Streamer};

/// The object's symbol for each of the module's. One that nothing mentions never gets one.
pub(crate) struct SymbolMap<'a> {
    symbols: &'a Symbols,
    prefix: &'static str,
    made: Vec<Option<mc::Symbol>>,
    names_all: bool,
}

impl<'a> SymbolMap<'a> {
    pub(crate) fn new(symbols: &'a Symbols, prefix: &'static str) -> Self {
        Self { symbols, prefix, made: vec![None; symbols.iter().len()], names_all: false }
    }

    /// The same map, in which private data and functions keep their names too.
    pub(crate) fn naming_all(self) -> Self {
        Self { names_all: true, ..self }
    }

    /// Makes sure that assembly can reach a symbol by its [`written_name`]. It comes before any other use.
    pub(crate) fn name(&mut self, symbol: Symbol, out: &mut dyn Streamer) {
        if self.symbols[symbol].linkage == Linkage::Private {
            self.made[symbol.index()] =
                Some(out.symbol(&written_name(self.symbols, symbol, self.prefix)));
        }
        self.get(symbol, out);
    }

    pub(crate) fn get(&mut self, symbol: Symbol, out: &mut dyn Streamer) -> mc::Symbol {
        if let Some(made) = self.made[symbol.index()] {
            return made;
        }
        let data = &self.symbols[symbol];
        let is_label = matches!(data.kind(), SymbolKind::Label(_));
        let made = if data.linkage == Linkage::Private && (is_label || !self.names_all) {
            out.label()
        } else {
            self.named(data.name(), out)
        };
        match data.linkage {
            Linkage::External => out.set_binding(made, Binding::Global),
            Linkage::Weak => out.set_binding(made, Binding::Weak),
            _ => {}
        }
        match data.visibility {
            _ if data.linkage == Linkage::Private => {}
            Visibility::Default => {}
            Visibility::Hidden => out.set_visibility(made, mc::Visibility::Hidden),
            Visibility::Protected => out.set_visibility(made, mc::Visibility::Protected),
        }
        if data.thread_local.is_some() {
            out.set_kind(made, mc::SymbolKind::ThreadLocal);
        }
        *self.made[symbol.index()].insert(made)
    }

    pub(crate) fn address(&mut self, symbol: Symbol, offset: i64, out: &mut dyn Streamer) -> Expr {
        Expr::address(self.get(symbol, out)).plus(offset)
    }

    /// The symbol of a support routine. The module's own declaration of it, if it has one, counts.
    pub(crate) fn routine(&mut self, name: &str, out: &mut dyn Streamer) -> mc::Symbol {
        match self.symbols.find(name) {
            Some(symbol) if self.symbols[symbol].linkage != Linkage::Private => {
                self.get(symbol, out)
            }
            _ => self.named(name, out),
        }
    }

    fn named(&self, name: &str, out: &mut dyn Streamer) -> mc::Symbol {
        out.symbol(&external_name(name, self.prefix))
    }
}

/// What the object calls whatever has this name in C.
pub(crate) fn external_name(name: &str, prefix: &str) -> String {
    name.strip_prefix('\u{1}').map_or_else(|| [prefix, name].concat(), String::from)
}

/// What inline assembly calls a symbol.
pub(crate) fn written_name(symbols: &Symbols, symbol: Symbol, prefix: &str) -> String {
    match symbols[symbol].linkage {
        Linkage::Private => format!("__private.{}", symbol.index()),
        _ => external_name(symbols[symbol].name(), prefix),
    }
}

/// The name of a section for one symbol alone.
pub(crate) fn own_section(kind: &str, name: &str) -> String {
    format!("{kind}.{}", name.trim_start_matches('\u{1}'))
}
