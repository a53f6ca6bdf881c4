//! How a module's symbols are used: which refer to which, and what becomes of their addresses.

use tombolo_ir::{
    DataItem, Def, Function, Initializer, Linkage, Module, Op, Symbol, SymbolKind, Symbols, Value,
};

use super::alias::{Usage, each_usage};
use super::program::all_insts;

/// Shows `visit` each operand of an instruction or an edge.
pub(super) fn each_operand(function: &Function, mut visit: impl FnMut(Value)) {
    for block in function.blocks() {
        function
            .insts(block)
            .iter()
            .flat_map(|&inst| function.args(inst))
            .for_each(|&arg| visit(arg));
        for edge in function.edges(block) {
            edge.args().iter().copied().chain(edge.case()).for_each(&mut visit);
        }
    }
}

/// The symbols that a function refers to, each once.
pub(super) fn references(function: &Function, symbols: &Symbols) -> Vec<Symbol> {
    let mut found = Vec::new();
    each_operand(function, |value| {
        if let Def::Symbol(symbol, _) = function.def(value) {
            found.push(symbol);
        }
    });
    found.extend(hidden_references(function, symbols));
    found.sort_unstable();
    found.dedup();
    found
}

/// The symbols that a function refers to without having their addresses as constants.
fn hidden_references<'a>(
    function: &'a Function,
    symbols: &'a Symbols,
) -> impl Iterator<Item = Symbol> + 'a {
    let routines =
        (0..function.value_count()).filter_map(|index| match function.def(Value::new(index)) {
            Def::Routine(id) => symbols.find(function.routine(id)),
            _ => None,
        });
    let thread_locals = all_insts(function).filter_map(|inst| match function.op(inst) {
        Op::ThreadLocal(symbol) => Some(symbol),
        _ => None,
    });
    routines.chain(thread_locals).chain(function.stack_limit().map(|limit| limit.symbol))
}

/// The pairs of a variable, an alias or a label and a symbol that it refers to.
pub(super) fn static_references(module: &Module) -> impl Iterator<Item = (Symbol, Symbol)> {
    let of_data = module.data().iter().flat_map(|data| {
        let targets = data.items().iter().flat_map(|item| match *item {
            DataItem::Address(symbol, _) => [Some(symbol), None],
            DataItem::Distance { to, from, .. } => [Some(to), Some(from)],
            _ => [None, None],
        });
        targets.flatten().map(|target| (data.symbol(), target))
    });
    of_data.chain(module.symbols().iter().filter_map(|(symbol, data)| match data.kind() {
        SymbolKind::Alias(target, _) | SymbolKind::Label(target) => Some((symbol, target)),
        _ => None,
    }))
}

/// The symbols that something outside the module's IR may refer to.
pub(super) fn roots(module: &Module) -> impl Iterator<Item = Symbol> {
    let visible = module.symbols().iter().filter(|(_, data)| {
        // The back end calls these by name.
        let is_routine = matches!(data.name(), "memcpy" | "memmove" | "memset");
        !matches!(data.linkage, Linkage::Private | Linkage::Internal) || data.used || is_routine
    });
    let initializers = module.initializers().iter().filter_map(|it| match *it {
        Initializer::Constructor(symbol, _) | Initializer::Destructor(symbol, _) => Some(symbol),
        _ => None,
    });
    visible.map(|(symbol, _)| symbol).chain(initializers)
}

#[derive(Clone, Copy, Default)]
struct Use {
    calls: u32,
    is_written: bool,
    escapes: bool,
}

/// What the module does with each symbol. By default it may do anything.
#[derive(Default)]
pub(super) struct Survey(Vec<Use>);

impl Survey {
    pub(super) fn new(module: &Module, functions: &[Function]) -> Self {
        let symbols = module.symbols();
        let mut uses = vec![Use::default(); symbols.iter().len()];
        // What lies in a section of its own can be found by the section's bounds.
        let placed =
            module.data().iter().map(|it| it.symbol()).filter(|&it| symbols[it].section.is_some());
        let hidden = functions.iter().flat_map(|function| hidden_references(function, symbols));
        let stored = static_references(module).map(|(_, target)| target);
        roots(module)
            .chain(placed)
            .chain(hidden)
            .chain(stored)
            .for_each(|it| uses[it.index()].escapes = true);
        for function in functions {
            each_usage(function, |base, usage| {
                let Def::Symbol(symbol, offset) = base else { return };
                let of_symbol = &mut uses[symbol.index()];
                match usage {
                    Usage::Call if offset == 0 => of_symbol.calls += 1,
                    _ if symbols[symbol].kind() != SymbolKind::Data => of_symbol.escapes = true,
                    Usage::Write => of_symbol.is_written = true,
                    Usage::Call | Usage::Escape => of_symbol.escapes = true,
                    Usage::Read | Usage::Harmless => {}
                }
            });
        }
        Self(uses)
    }

    fn confined(&self, symbol: Symbol) -> Option<&Use> {
        self.0.get(symbol.index()).filter(|it| !it.escapes)
    }

    /// Whether the symbol is only called, loaded from and stored to, and only by this module.
    pub(super) fn is_confined(&self, symbol: Symbol) -> bool {
        self.confined(symbol).is_some()
    }

    pub(super) fn is_never_written(&self, symbol: Symbol) -> bool {
        self.confined(symbol).is_some_and(|it| !it.is_written)
    }

    /// How many calls of a function there are, if nothing else needs it.
    pub(super) fn only_calls(&self, symbol: Symbol) -> Option<u32> {
        self.confined(symbol).map(|it| it.calls)
    }
}
