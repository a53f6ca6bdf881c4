//! Which values each register and spill slot surely holds at one point.
//!
//! A value is followed in *parts*, one for each unit of its register. So a pair survives when one of
//! its halves is stored and reloaded, and two words survive when they are moved as a pair.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;
use tombolo_mir::{Slot, VReg};
use tombolo_target::RegSet;

use super::values::Value;

/// What a move reads or writes.
#[derive(Clone, Copy)]
pub(super) enum Location {
    Register(RegSet),
    /// A slot, as a register of this many units sees it. How one of another size would see the same
    /// bytes depends on the target.
    Slot(Slot, usize),
}

impl Location {
    fn cells(self) -> Vec<Cell> {
        match self {
            Self::Register(units) => units.iter().map(Cell::Unit).collect(),
            Self::Slot(slot, count) => (0..count).map(|at| Cell::Slot(slot, count, at)).collect(),
        }
    }
}

/// Where one part can be.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cell {
    Unit(usize),
    Slot(Slot, usize, usize),
    /// The value is undefined here, so any bits will do for it.
    Anywhere,
}

/// A cell holds the part with this index of a value.
type Fact = (Cell, Value, usize);

#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct State {
    facts: BTreeSet<Fact>,
}

impl State {
    /// Whether the register with these units holds all of a value.
    pub(super) fn holds(&self, units: RegSet, value: Value) -> bool {
        units.iter().enumerate().all(|(part, unit)| self.is_true((Cell::Unit(unit), value, part)))
    }

    pub(super) fn values_in(&self, units: RegSet) -> impl Iterator<Item = Value> {
        let candidates = units.iter().take(1).flat_map(|unit| self.facts_of(Cell::Unit(unit)));
        candidates.map(|(_, value, _)| value).filter(move |&value| self.holds(units, value))
    }

    pub(super) fn add(&mut self, units: RegSet, value: Value) {
        let parts = units.iter().enumerate();
        self.facts.extend(parts.map(|(part, unit)| (Cell::Unit(unit), value, part)));
    }

    pub(super) fn add_undefined(&mut self, value: Value) {
        self.facts.insert((Cell::Anywhere, value, 0));
    }

    pub(super) fn destroy(&mut self, location: Location) {
        match location {
            Location::Register(units) => {
                units.iter().for_each(|unit| self.forget(Cell::Unit(unit)..=Cell::Unit(unit)));
            }
            Location::Slot(slot, _) => {
                self.forget(Cell::Slot(slot, 0, 0)..=Cell::Slot(slot, usize::MAX, 0));
            }
        }
    }

    /// Moves the values that `survive`, unless the locations differ in size.
    pub(super) fn copy(&mut self, to: Location, from: Location, survives: impl Fn(Value) -> bool) {
        let (targets, sources) = (to.cells(), from.cells());
        let mut moved = Vec::new();
        if targets.len() == sources.len() {
            for (target, source) in targets.into_iter().zip(sources) {
                let facts = self.facts_of(source).filter(|&(_, value, _)| survives(value));
                moved.extend(facts.map(|(_, value, part)| (target, value, part)));
            }
        }
        self.destroy(to);
        self.facts.extend(moved);
    }

    /// Takes an edge: all at once, each parameter comes to be just where its argument is.
    pub(super) fn bind(&mut self, params_and_args: &[(Value, Value)]) {
        if params_and_args.is_empty() {
            return;
        }
        let params: BTreeSet<Value> = params_and_args.iter().map(|&(param, _)| param).collect();
        let mut params_of: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
        for &(param, arg) in params_and_args {
            params_of.entry(arg).or_default().push(param);
        }
        let mut bound = Vec::new();
        self.facts.retain(|&(cell, value, part)| {
            bound.extend(params_of.get(&value).into_iter().flatten().map(|&it| (cell, it, part)));
            !params.contains(&value)
        });
        self.facts.extend(bound);
    }

    /// What is true on both paths.
    pub(super) fn meet(&self, other: &Self) -> Self {
        let either = self.facts.union(&other.facts).copied();
        Self { facts: either.filter(|&fact| self.is_true(fact) && other.is_true(fact)).collect() }
    }

    fn is_true(&self, fact: Fact) -> bool {
        self.facts.contains(&fact) || self.facts.contains(&(Cell::Anywhere, fact.1, 0))
    }

    fn facts_of(&self, cell: Cell) -> impl Iterator<Item = Fact> {
        self.facts.range(about(cell..=cell)).copied()
    }

    fn forget(&mut self, cells: RangeInclusive<Cell>) {
        self.facts.extract_if(about(cells), |_| true).for_each(drop);
    }
}

/// Every possible fact about some cells.
fn about(cells: RangeInclusive<Cell>) -> RangeInclusive<Fact> {
    let (lowest, highest) = (Value(VReg::new(0)), Value(VReg::new(u32::MAX as usize - 1)));
    (*cells.start(), lowest, 0)..=(*cells.end(), highest, usize::MAX)
}
