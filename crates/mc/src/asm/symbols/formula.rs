//! Arithmetic on symbols.
//!
//! Every value is an [`Expr`]: a symbol, minus a symbol, plus a number. An operation whose result
//! has no such form yet, such as `(end - start) / 4` before `end` is placed, becomes a nameless
//! symbol that is defined by that operation. So there are no expression trees, and one routine
//! evaluates both these and the symbols of `.set`.
//!
//! Two labels cancel when their distance is known: while parsing if they are in one fragment, and
//! after layout if they are in one section.

use super::{Definition, Position, Symbols};
use crate::asm::expression::Operator;
use crate::asm::source::Location;
use crate::{Expr, Symbol};

pub(super) struct Formula {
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
pub(in crate::asm) enum Unknown {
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
    pub(super) fn add_formula(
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
    pub(in crate::asm) fn use_of(&self, symbol: Symbol) -> Expr {
        let value = self.formula(symbol).and_then(|formula| formula.value.ok());
        value.filter(|value| value.as_constant().is_some()).unwrap_or(symbol.into())
    }

    /// `left operator right`, computed now if possible and otherwise once more is known.
    pub(in crate::asm) fn operate(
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
    pub(in crate::asm) fn set_addresses(&mut self, addresses: impl Iterator<Item = (usize, u64)>) {
        self.fragment_addresses.clear();
        self.fragment_addresses.extend(addresses);
        self.epoch += 1;
    }

    /// The number that `value` is, by all that has been defined so far.
    pub(in crate::asm) fn constant_now(&mut self, value: Expr) -> Option<i64> {
        value.as_constant().or_else(|| {
            self.epoch += 1;
            self.evaluate(value).ok()?.as_constant()
        })
    }

    /// `value` in terms of symbols that an object can hold.
    #[inline]
    pub(in crate::asm) fn evaluate(&mut self, value: Expr) -> Result<Expr, Unknown> {
        for symbol in [value.symbol, value.subtrahend].into_iter().flatten() {
            self.refresh(symbol);
        }
        self.substitute(value)
    }

    /// What `.set` gave `symbol`, and where.
    pub(in crate::asm) fn assignment(
        &mut self,
        symbol: Symbol,
    ) -> Option<(Result<Expr, Unknown>, Location)> {
        self.refresh(symbol);
        self.formula(symbol).and_then(|formula| Some((formula.value, formula.location?)))
    }

    /// The section of `value` and its offset there, after layout.
    #[inline]
    pub(in crate::asm) fn address(&self, value: Expr) -> Option<(usize, u64)> {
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
        if let Some(stale) = self.stale_formula(symbol) {
            self.recompute(stale);
        }
    }

    fn recompute(&mut self, formula: usize) {
        let mut pending = alloc::vec![formula];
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

    /// The value of `symbol`'s formula, unless it has none or stands for itself.
    #[inline]
    fn replacement(&self, symbol: Symbol) -> Option<Result<Expr, Unknown>> {
        let formula = self.formula(symbol)?;
        (formula.position.is_none() && !self.is_weak(symbol)).then_some(formula.value)
    }

    /// Replaces the formulas in `value` with what they were last found to be.
    #[inline]
    fn substitute(&self, value: Expr) -> Result<Expr, Unknown> {
        let term = |symbol: Option<Symbol>| {
            let replacement = symbol.and_then(|symbol| self.replacement(symbol));
            replacement.unwrap_or(Ok(Expr { symbol, ..Expr::constant(0) }))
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
        let negated = Expr {
            symbol: subtrahend,
            subtrahend: symbol,
            ..Expr::constant(addend.wrapping_neg())
        };
        self.add(left, negated)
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
