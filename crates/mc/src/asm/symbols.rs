//! The assembler's symbols, and the arithmetic on them.
//!
//! Every value is an [`Expr`]: a symbol, minus a symbol, plus a number. An operation whose result
//! has no such form yet, such as `(end - start) / 4` before `end` is placed, becomes a nameless
//! symbol that is defined by that operation. So there are no expression trees, and one routine
//! evaluates both these and the symbols of `.set`.
//!
//! Two labels cancel when their distance is known: while parsing if they are in one fragment, and
//! after layout if they are in one section.

use alloc::string::String;
use alloc::vec::Vec;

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
    pub(super) attributes: Map<Symbol, Attributes>,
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
    pub(super) kind: SymbolKind,
    pub(super) size: Option<(Expr, Location)>,
    /// The size and alignment of a common block.
    pub(super) common: Option<(u64, u64)>,
}

struct Formula {
    operator: Operator,
    operands: [Expr; 2],
    /// The `.set` that names the formula. A nameless one has none.
    location: Option<Location>,
    value: Result<Expr, Unknown>,
    /// Where a named formula points, if at a label. It then stands for itself in other values,
    /// since its binding may differ from that label's.
    position: Option<Position>,
    epoch: u32,
}

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub(super) enum Unknown {
    #[error(
        "this value depends on addresses that only the linker knows, in a way that it cannot compute"
    )]
    Address,
    #[error("this value is defined in terms of itself")]
    Circular,
    #[error("division by zero")]
    DivisionByZero,
}

impl Symbols {
    /// The symbol that `name` stands for now.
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
        self.attributes.get(&symbol)?.binding
    }

    pub(super) fn attributes_mut(&mut self, symbol: Symbol) -> &mut Attributes {
        self.attributes.entry(symbol).or_default()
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
                self.attributes.insert(symbol, attributes);
            }
        }
        let formula = self.add_formula(Operator::Add, [value, Expr::constant(0)], Some(location));
        self.define(symbol, formula)
    }

    pub(super) fn predefine(&mut self, name: &str, value: i64) {
        self.assign(name, Expr::constant(value), Location::default())
            .expect("no label is defined yet");
    }

    fn add_formula(
        &mut self,
        operator: Operator,
        operands: [Expr; 2],
        location: Option<Location>,
    ) -> Definition {
        let (value, position, epoch) = (Err(Unknown::Address), None, self.epoch);
        self.formulas.push(Formula { operator, operands, location, value, position, epoch });
        self.compute(self.formulas.len() - 1);
        Definition::Formula(self.formulas.len() as u32 - 1)
    }

    /// What a use of `symbol` means now: its number if it has one, and otherwise itself.
    #[inline]
    pub(super) fn use_of(&self, symbol: Symbol) -> Expr {
        let value = self.formula(symbol).and_then(|formula| formula.value.ok());
        value.filter(|value| value.as_constant().is_some()).unwrap_or(symbol.into())
    }

    /// `left operator right`, computed now if possible and otherwise once more is known.
    pub(super) fn operate(
        &mut self,
        operator: Operator,
        left: Expr,
        right: Expr,
    ) -> Result<Expr, Unknown> {
        match self.apply(operator, left, right) {
            Err(Unknown::Address) => {
                let symbol = self.anonymous("");
                self.entries[symbol.index()].definition =
                    self.add_formula(operator, [left, right], None);
                Ok(self.use_of(symbol))
            }
            result => result,
        }
    }

    /// Sets where each fragment lies, which puts every formula out of date.
    pub(super) fn set_addresses(&mut self, addresses: impl Iterator<Item = (usize, u64)>) {
        self.fragment_addresses.clear();
        self.fragment_addresses.extend(addresses);
        self.epoch += 1;
    }

    /// The number that `value` is, by all that has been defined so far.
    pub(super) fn constant_now(&mut self, value: Expr) -> Option<i64> {
        value.as_constant().or_else(|| {
            self.epoch += 1;
            self.evaluate(value).ok()?.as_constant()
        })
    }

    /// `value` in terms of symbols that an object can hold.
    #[inline]
    pub(super) fn evaluate(&mut self, value: Expr) -> Result<Expr, Unknown> {
        for symbol in [value.symbol, value.subtrahend].into_iter().flatten() {
            self.refresh(symbol);
        }
        self.substitute(value)
    }

    /// What `.set` gave `symbol`, and where.
    pub(super) fn assignment(
        &mut self,
        symbol: Symbol,
    ) -> Option<(Result<Expr, Unknown>, Location)> {
        self.refresh(symbol);
        self.formula(symbol).and_then(|formula| Some((formula.value, formula.location?)))
    }

    /// The section of `value` and its offset there, after layout.
    #[inline]
    pub(super) fn address(&self, value: Expr) -> Option<(usize, u64)> {
        let symbol =
            value.symbol.filter(|_| value.subtrahend.is_none() && value.modifier.is_none())?;
        self.locate(symbol)
            .map(|(section, offset)| (section, offset.wrapping_add_signed(value.addend)))
    }

    #[inline]
    fn formula(&self, symbol: Symbol) -> Option<&Formula> {
        match self.definition(symbol) {
            Definition::Formula(index) => Some(&self.formulas[index as usize]),
            _ => None,
        }
    }

    #[inline]
    fn position(&self, symbol: Symbol) -> Option<Position> {
        match self.definition(symbol) {
            Definition::Label(position) => Some(position),
            _ => self.formula(symbol)?.position,
        }
    }

    /// A number for the region within which distances are known, and the symbol's offset in it.
    #[inline]
    fn locate(&self, symbol: Symbol) -> Option<(usize, u64)> {
        let Position { fragment, offset } = self.position(symbol)?;
        let (region, start) =
            self.fragment_addresses.get(fragment.index()).copied().unwrap_or((fragment.index(), 0));
        Some((region, start.wrapping_add(offset)))
    }

    #[inline]
    fn stale_formula(&self, symbol: Symbol) -> Option<usize> {
        let Definition::Formula(index) = self.definition(symbol) else { return None };
        (self.formulas[index as usize].epoch != self.epoch).then_some(index as usize)
    }

    /// Brings `symbol`'s formula up to date, after all that it uses.
    #[inline]
    fn refresh(&mut self, symbol: Symbol) {
        let mut pending = Vec::from_iter(self.stale_formula(symbol));
        while let Some(&index) = pending.last() {
            // This is what a formula that leads back here will find.
            let formula = &mut self.formulas[index];
            (formula.epoch, formula.value, formula.position) =
                (self.epoch, Err(Unknown::Circular), None);
            let used = formula
                .operands
                .into_iter()
                .flat_map(|operand| [operand.symbol, operand.subtrahend]);
            match used.flatten().find_map(|symbol| self.stale_formula(symbol)) {
                Some(stale) => pending.push(stale),
                None => {
                    self.compute(index);
                    pending.pop();
                }
            }
        }
    }

    fn compute(&mut self, index: usize) {
        let Formula { operator, operands: [left, right], location, .. } = self.formulas[index];
        let value = self
            .substitute(left)
            .and_then(|left| self.apply(operator, left, self.substitute(right)?));
        let position = value
            .ok()
            .filter(|value| location.is_some() && self.address(*value).is_some())
            .and_then(|value| {
                let base = self.position(value.symbol?)?;
                Some(Position { offset: base.offset.wrapping_add_signed(value.addend), ..base })
            });
        (self.formulas[index].value, self.formulas[index].position) = (value, position);
    }

    /// Replaces the formulas in `value` with what they were last found to be.
    #[inline]
    fn substitute(&self, value: Expr) -> Result<Expr, Unknown> {
        let term = |symbol: Option<Symbol>| match symbol
            .and_then(|symbol| Some((symbol, self.formula(symbol)?)))
        {
            Some((symbol, formula)) if formula.position.is_none() && !self.is_weak(symbol) => {
                formula.value
            }
            _ => Ok(Expr { symbol, ..Expr::constant(0) }),
        };
        let mut added = term(value.symbol)?.plus(value.addend);
        if let Some(modifier) = value.modifier {
            if added.symbol.is_none() || added.subtrahend.is_some() || added.modifier.is_some() {
                return Err(Unknown::Address);
            }
            added = added.with_modifier(modifier);
        }
        match value.subtrahend {
            None => Ok(added),
            subtrahend => self.subtract(added, term(subtrahend)?),
        }
    }

    fn apply(&self, operator: Operator, left: Expr, right: Expr) -> Result<Expr, Unknown> {
        let (left, right) = match operator {
            Operator::Add => return self.add(left, right),
            Operator::Subtract => return self.subtract(left, right),
            _ if operator.compares() && left.as_constant().is_none() => {
                (self.subtract(left, right)?, Expr::constant(0))
            }
            _ => (left, right),
        };
        let (left, right) = left.as_constant().zip(right.as_constant()).ok_or(Unknown::Address)?;
        operator.apply(left, right).map(Expr::constant).ok_or(Unknown::DivisionByZero)
    }

    fn subtract(&self, left: Expr, right: Expr) -> Result<Expr, Unknown> {
        let Expr { symbol, subtrahend, addend, modifier: None } = right else {
            return Err(Unknown::Address);
        };
        self.add(
            left,
            Expr {
                symbol: subtrahend,
                subtrahend: symbol,
                ..Expr::constant(addend.wrapping_neg())
            },
        )
    }

    fn add(&self, left: Expr, right: Expr) -> Result<Expr, Unknown> {
        let mut addend = left.addend.wrapping_add(right.addend);
        let mut added = [left, right].map(|side| side.symbol.map(|symbol| (symbol, side.modifier)));
        let mut subtracted = [left.subtrahend, right.subtrahend];
        for plus in &mut added {
            for minus in &mut subtracted {
                if let (Some((end, None)), Some(start)) = (*plus, *minus)
                    && let Some(distance) = self.distance(start, end)
                {
                    addend = addend.wrapping_add(distance);
                    (*plus, *minus) = (None, None);
                }
            }
        }
        let ([plus, None] | [None, plus], [subtrahend, None] | [None, subtrahend]) =
            (added, subtracted)
        else {
            return Err(Unknown::Address);
        };
        let (symbol, modifier) = plus.unzip();
        Ok(Expr { symbol, subtrahend, addend, modifier: modifier.flatten() })
    }

    fn distance(&self, start: Symbol, end: Symbol) -> Option<i64> {
        if start == end {
            return Some(0);
        }
        let ((region, start), (other, end)) = self.locate(start).zip(self.locate(end))?;
        (region == other).then_some(end.wrapping_sub(start) as i64)
    }
}
