//! The assembler's symbols: names, numbered labels, definitions and attributes.

mod formula;

use alloc::string::String;
use alloc::vec::Vec;

use formula::Formula;

use super::expression::Operator;
use super::program::FragmentId;
use super::source::Location;
use crate::names::{Map, SymbolNames, is_temporary};
use crate::{Binding, Expr, Symbol, SymbolKind, Visibility};

#[derive(Default)]
pub(super) struct Symbols {
    pub(super) names: SymbolNames,
    entries: Vec<Entry>,
    formulas: Vec<Formula>,
    attributes: Map<Symbol, Attributes>,
    /// For each number used as a label, its last definition and its next.
    numbered: Map<u64, (Option<Symbol>, Option<Symbol>)>,
    /// After layout, each fragment's section and address.
    fragment_addresses: Vec<(usize, u64)>,
    /// A formula's value is up to date if it was computed in this epoch.
    epoch: u32,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    definition: Definition,
    /// Whether its name does not lead to it: it has none, or a later `.set` took it.
    is_anonymous: bool,
    /// Whether only `.weakref` has used its name.
    is_only_weakly_named: bool,
    /// Whether it is in [`Symbols::attributes`], as few are.
    has_attributes: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Definition {
    #[default]
    Undefined,
    Label(Position),
    /// An index into [`Symbols::formulas`].
    Formula(u32),
    Common,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Position {
    pub(super) fragment: FragmentId,
    pub(super) offset: u64,
}

/// What directives have said of a symbol.
#[derive(Clone, Copy, Default)]
pub(super) struct Attributes {
    pub(super) binding: Option<Binding>,
    pub(super) visibility: Visibility,
    pub(super) has_variant_convention: bool,
    pub(super) kind: SymbolKind,
    pub(super) size: Option<(Expr, Location)>,
    /// The size and alignment of a common block.
    pub(super) common: Option<(u64, u64)>,
}

impl Symbols {
    /// The symbol that `name` stands for at this point of the source.
    #[inline]
    pub(super) fn named(&mut self, name: &str) -> Symbol {
        let symbol = self.names.intern(name);
        match self.entries.get_mut(symbol.index()) {
            Some(entry) => entry.is_only_weakly_named = false,
            None => self.entries.push(Entry::default()),
        }
        symbol
    }

    /// The symbol that `name` stands for, which is weak unless something else names it.
    pub(super) fn weakly_named(&mut self, name: &str) -> Symbol {
        self.names.find(name).unwrap_or_else(|| {
            self.entries.push(Entry { is_only_weakly_named: true, ..Entry::default() });
            self.names.intern(name)
        })
    }

    pub(super) fn is_only_weakly_named(&self, symbol: Symbol) -> bool {
        self.entries[symbol.index()].is_only_weakly_named
    }

    /// A new symbol, which messages call `description`.
    pub(super) fn anonymous(&mut self, description: &str) -> Symbol {
        self.entries.push(Entry { is_anonymous: true, ..Entry::default() });
        self.names.add(description)
    }

    /// The label that `number:` defines.
    pub(super) fn define_numbered(&mut self, number: u64) -> Symbol {
        let next = self.numbered.get(&number).and_then(|labels| labels.1);
        let label = next.unwrap_or_else(|| self.anonymous(""));
        self.numbered.insert(number, (Some(label), None));
        label
    }

    pub(super) fn previous_numbered(&self, number: u64) -> Option<Symbol> {
        self.numbered.get(&number)?.0
    }

    pub(super) fn next_numbered(&mut self, number: u64) -> Symbol {
        let (previous, next) = self.numbered.get(&number).copied().unwrap_or_default();
        let label = next.unwrap_or_else(|| self.anonymous(&alloc::format!("{number}f")));
        self.numbered.insert(number, (previous, Some(label)));
        label
    }

    #[inline]
    pub(super) fn definition(&self, symbol: Symbol) -> Definition {
        self.entries[symbol.index()].definition
    }

    pub(super) fn is_defined(&self, name: &str) -> bool {
        self.names.find(name).is_some_and(|symbol| self.definition(symbol) != Definition::Undefined)
    }

    /// The fragment of the label called `name`.
    pub(super) fn fragment_of(&self, name: &str) -> Option<FragmentId> {
        let Definition::Label(position) = self.definition(self.names.find(name)?) else {
            return None;
        };
        Some(position.fragment)
    }

    pub(super) fn is_anonymous(&self, symbol: Symbol) -> bool {
        self.entries[symbol.index()].is_anonymous
    }

    /// Whether only this file can see the symbol or define it.
    pub(super) fn is_private(&self, symbol: Symbol) -> bool {
        self.is_anonymous(symbol)
            || is_temporary(self.names.name(symbol)) && !self.is_exported(symbol)
    }

    pub(super) fn is_exported(&self, symbol: Symbol) -> bool {
        self.binding(symbol).is_some_and(|binding| binding != Binding::Local)
    }

    /// Another object may replace a weak symbol, so its value here settles nothing.
    fn is_weak(&self, symbol: Symbol) -> bool {
        self.binding(symbol) == Some(Binding::Weak)
    }

    fn binding(&self, symbol: Symbol) -> Option<Binding> {
        self.attributes(symbol)?.binding
    }

    #[inline]
    pub(super) fn attributes(&self, symbol: Symbol) -> Option<&Attributes> {
        if self.entries[symbol.index()].has_attributes {
            self.attributes.get(&symbol)
        } else {
            None
        }
    }

    pub(super) fn attributes_mut(&mut self, symbol: Symbol) -> &mut Attributes {
        self.entries[symbol.index()].has_attributes = true;
        self.attributes.entry(symbol).or_default()
    }

    /// The symbol called `name`, if it is used and nothing else is said of it. It becomes nameless.
    pub(super) fn claim(&mut self, name: &str) -> Option<Symbol> {
        let symbol = self.names.find(name)?;
        let entry = &mut self.entries[symbol.index()];
        let is_free = entry.definition == Definition::Undefined && !entry.has_attributes;
        entry.is_anonymous |= is_free;
        is_free.then_some(symbol)
    }

    pub(super) fn define(&mut self, symbol: Symbol, definition: Definition) -> Result<(), String> {
        if self.definition(symbol) != Definition::Undefined {
            return Err(alloc::format!("`{}` is already defined", self.names.name(symbol)));
        }
        self.entries[symbol.index()].definition = definition;
        Ok(())
    }

    /// Carries out `.set`. Earlier uses of a name that is set again keep the earlier value.
    pub(super) fn assign(
        &mut self,
        name: &str,
        value: Expr,
        location: Location,
    ) -> Result<(), String> {
        let mut symbol = self.named(name);
        if let Definition::Formula(_) = self.definition(symbol) {
            let earlier = symbol;
            self.entries[earlier.index()].is_anonymous = true;
            self.entries.push(Entry::default());
            symbol = self.names.rebind(name);
            if let Some(attributes) = self.attributes.remove(&earlier) {
                *self.attributes_mut(symbol) = attributes;
            }
        }
        let formula = self.add_formula(Operator::Add, [value, Expr::constant(0)], Some(location));
        self.define(symbol, formula)
    }

    pub(super) fn predefine(&mut self, name: &str, value: i64) {
        self.assign(name, Expr::constant(value), Location::default())
            .expect("no label is defined yet");
    }
}
