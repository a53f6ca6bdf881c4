//! A module: what becomes one object file.

use std::ops::{Index, IndexMut};

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use crate::debug::DebugInfo;
use crate::{Align, Data, DataItem, Function, Position, Symbol};

/// Symbols and their definitions. A symbol with no definition comes from another object.
#[derive(Clone, Debug, Default)]
pub struct Module {
    source_name: Option<String>,
    symbols: Symbols,
    functions: Vec<Function>,
    data: Vec<Data>,
    initializers: Vec<Initializer>,
    assembly: Vec<String>,
    debug: DebugInfo,
}

impl Module {
    /// An empty module.
    pub fn new() -> Self {
        Self::default()
    }

    /// The name of the source file, for the object's symbol table.
    pub fn source_name(&self) -> Option<&str> {
        self.source_name.as_deref()
    }

    /// Sets [`Self::source_name`].
    pub fn set_source_name(&mut self, name: impl Into<String>) {
        self.source_name = Some(name.into());
    }

    /// The symbol with this name, declared as external if it is new.
    pub fn declare(&mut self, name: &str) -> Symbol {
        self.symbols.find(name).unwrap_or_else(|| {
            let symbol = self.symbols.table.push(SymbolData::new(name));
            self.symbols.by_name.insert(name.into(), symbol);
            symbol
        })
    }

    /// Defines the function's symbol.
    pub fn add_function(&mut self, function: Function) {
        self.symbols[function.symbol()].kind = SymbolKind::Function;
        self.functions.push(function);
    }

    /// Defines the data's symbol.
    pub fn add_data(&mut self, data: Data) {
        self.symbols[data.symbol()].kind = SymbolKind::Data;
        self.data.push(data);
    }

    /// Defines a private constant with these bytes and then a zero, as C's string literals have.
    pub fn add_string(&mut self, text: impl AsRef<[u8]>) -> Symbol {
        let mut names = (self.symbols.table.len()..).map(|number| format!(".str.{number}"));
        let name = names.find(|name| self.symbols.find(name).is_none());
        let symbol = self.declare(&name.expect("some number is free"));
        let data = &mut self.symbols[symbol];
        (data.linkage, data.mergeable) = (Linkage::Private, true);
        let bytes = [text.as_ref(), &[0]].concat();
        self.add_data(Data::new(symbol, vec![DataItem::Bytes(bytes.into())]).read_only());
        symbol
    }

    /// Defines `alias` as the address `offset` bytes past `target`, which this module defines.
    pub fn add_alias(&mut self, alias: Symbol, target: Symbol, offset: i64) {
        self.symbols[alias].kind = SymbolKind::Alias(target, offset);
    }

    /// Defines `label` as a private address in `function`.
    ///
    /// It may be the case of one edge of one [`Op::IndirectJump`](crate::Op::IndirectJump) there.
    pub fn add_label(&mut self, label: Symbol, function: Symbol) {
        self.symbols[label].kind = SymbolKind::Label(function);
        self.symbols[label].linkage = Linkage::Private;
    }

    /// Has a function run before or after `main`.
    pub fn add_initializer(&mut self, initializer: Initializer) {
        self.initializers.push(initializer);
    }

    /// Adds assembly that stands outside any function. A symbol that only it refers to must be
    /// [`used`](SymbolData::used).
    pub fn add_assembly(&mut self, text: impl Into<String>) {
        self.assembly.push(text.into());
    }

    /// The pieces of assembly outside any function, in order.
    pub fn assembly(&self) -> &[String] {
        &self.assembly
    }

    /// All symbols.
    pub fn symbols(&self) -> &Symbols {
        &self.symbols
    }

    /// All symbols, to change their properties.
    pub fn symbols_mut(&mut self) -> &mut Symbols {
        &mut self.symbols
    }

    /// The functions, in the order of their definition.
    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    /// The functions to change, and the symbols to read meanwhile.
    pub fn functions_mut(&mut self) -> (&mut [Function], &Symbols) {
        (&mut self.functions, &self.symbols)
    }

    /// The debug information.
    pub fn debug(&self) -> &DebugInfo {
        &self.debug
    }

    /// The debug information, to add to it.
    pub fn debug_mut(&mut self) -> &mut DebugInfo {
        &mut self.debug
    }

    /// Drops the functions, data and aliases whose symbols `keep` refuses, and the labels of those
    /// functions. Their symbols stay, as external ones with no definition.
    pub fn retain_definitions(&mut self, keep: impl Fn(Symbol) -> bool) {
        let mut dropped = vec![false; self.symbols.table.len()];
        for (symbol, data) in &mut self.symbols.table {
            dropped[symbol.index()] = match data.kind {
                SymbolKind::Undefined => false,
                SymbolKind::Label(function) => !keep(function),
                _ => !keep(symbol),
            };
            if dropped[symbol.index()] {
                *data =
                    SymbolData { thread_local: data.thread_local, ..SymbolData::new(&data.name) };
            }
        }
        self.functions.retain(|function| !dropped[function.symbol().index()]);
        self.data.retain(|data| !dropped[data.symbol().index()]);
        self.debug.forget_symbols(|symbol| dropped[symbol.index()]);
    }

    /// Moves the functions out. Their symbols still count as defined.
    pub fn take_functions(&mut self) -> Vec<Function> {
        std::mem::take(&mut self.functions)
    }

    /// The data, in the order of its definition.
    pub fn data(&self) -> &[Data] {
        &self.data
    }

    /// The constructors and destructors.
    pub fn initializers(&self) -> &[Initializer] {
        &self.initializers
    }
}

/// The symbols of a module, indexed by [`Symbol`].
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    table: PrimaryMap<Symbol, SymbolData>,
    by_name: FxHashMap<Box<str>, Symbol>,
}

impl Symbols {
    /// The symbol with this name.
    pub fn find(&self, name: &str) -> Option<Symbol> {
        self.by_name.get(name).copied()
    }

    /// A symbol's properties, unless it belongs to another module.
    pub fn get(&self, symbol: Symbol) -> Option<&SymbolData> {
        self.table.get(symbol)
    }

    /// Every symbol, in the order of declaration.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Symbol, &SymbolData)> {
        self.table.iter()
    }
}

impl Index<Symbol> for Symbols {
    type Output = SymbolData;

    fn index(&self, symbol: Symbol) -> &SymbolData {
        &self.table[symbol]
    }
}

impl IndexMut<Symbol> for Symbols {
    fn index_mut(&mut self, symbol: Symbol) -> &mut SymbolData {
        &mut self.table[symbol]
    }
}

/// The properties of a symbol.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SymbolData {
    name: Box<str>,
    kind: SymbolKind,
    /// Who else sees the symbol.
    pub linkage: Linkage,
    /// Whether other shared objects see it.
    pub visibility: Visibility,
    /// The least alignment of its address.
    pub align: Align,
    /// The section to define it in, if not the usual one.
    pub section: Option<String>,
    /// Whether only the contents matter, so that it may share its address with equal data.
    pub mergeable: bool,
    /// Whether it must be kept even if nothing refers to it.
    pub used: bool,
    /// Whether it is known to be defined in the executable or shared object that this module
    /// becomes part of. See [`Self::binds_locally`].
    pub dso_local: bool,
    /// How it is found, if each thread has its own copy. Only
    /// [`Op::ThreadLocal`](crate::Op::ThreadLocal) takes the address of such a variable.
    pub thread_local: Option<TlsModel>,
    /// Where it was declared.
    pub position: Position,
}

impl SymbolData {
    fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            kind: SymbolKind::Undefined,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            align: Align::BYTE,
            section: None,
            mergeable: false,
            used: false,
            dso_local: false,
            thread_local: None,
            position: Position::NONE,
        }
    }

    /// The name as C spells it. The target adds its prefix, such as `_`, unless the name starts
    /// with U+0001, which is dropped.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What defines the symbol.
    pub fn kind(&self) -> SymbolKind {
        self.kind
    }

    /// Whether no other shared object can supply the definition, for whatever reason.
    pub fn binds_locally(&self) -> bool {
        self.dso_local
            || self.visibility != Visibility::Default
            || matches!(self.linkage, Linkage::Private | Linkage::Internal)
    }
}

/// ELF's ways to find a thread-local variable, from the most general to the quickest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TlsModel {
    /// It may be in any shared object.
    GeneralDynamic,
    /// It is in the same shared object as the code.
    LocalDynamic,
    /// It is in the executable, or in a shared object that is loaded with it.
    InitialExec,
    /// It is in the executable, as the code is.
    LocalExec,
}

/// What defines a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SymbolKind {
    /// Another object.
    Undefined,
    /// A function of this module.
    Function,
    /// Data of this module.
    Data,
    /// Another symbol, plus an offset.
    Alias(Symbol, i64),
    /// A place inside this function.
    Label(Symbol),
}

/// Who sees a symbol, and what happens when several objects define it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Linkage {
    /// This module alone; it is left out of the symbol table.
    Private,
    /// This module alone, as with C's `static`.
    Internal,
    /// Every object.
    External,
    /// Every object, and another definition wins. With no definition at all, it is null.
    Weak,
    /// Zeroed data that the linker merges with others of the same name.
    Common,
}

/// ELF's symbol visibility.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    /// Other shared objects see it, and may replace it.
    Default,
    /// They do not see it.
    Hidden,
    /// They see it, but cannot replace it.
    Protected,
}

/// A function that the C run-time calls. Lower priorities are set up first and torn down last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Initializer {
    /// Called before `main`; 65535 is the usual priority.
    Constructor(Symbol, u16),
    /// Called at exit.
    Destructor(Symbol, u16),
}
