//! Which values each register and spill slot surely holds at one point.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use tombolo_mir::{Machine, Slot, VReg};
use tombolo_target::{Reg, RegSet};

use super::values::Value;

/// Where a value can be. Registers sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Location {
    Reg(Reg),
    Slot(Slot),
    /// The value is undefined here, so any bits will do for it.
    Anywhere,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct State {
    facts: BTreeSet<(Location, Value)>,
}

impl State {
    pub(super) fn holds(&self, location: Location, value: Value) -> bool {
        self.facts.contains(&(location, value)) || self.facts.contains(&(Location::Anywhere, value))
    }

    pub(super) fn values_in(&self, location: Location) -> impl Iterator<Item = Value> {
        let from_here = self.facts.range((location, Value(VReg::new(0)))..);
        from_here.take_while(move |fact| fact.0 == location).map(|fact| fact.1)
    }

    pub(super) fn add(&mut self, location: Location, value: Value) {
        self.facts.insert((location, value));
    }

    /// Forgets what is in every register that has one of `units`.
    pub(super) fn destroy(&mut self, machine: &Machine, units: RegSet) {
        let end = (Location::Slot(Slot::new(0)), Value(VReg::new(0)));
        let is_hit = |fact: &(Location, Value)| matches!(fact.0, Location::Reg(reg) if machine.units(reg).intersects(units));
        self.facts.extract_if(..end, is_hit).for_each(drop);
    }

    /// Leaves `values` and nothing else in a location.
    pub(super) fn overwrite(&mut self, machine: &Machine, location: Location, values: &[Value]) {
        if let Location::Reg(reg) = location {
            self.destroy(machine, machine.units(reg));
        }
        for old in self.values_in(location).collect::<Vec<_>>() {
            self.facts.remove(&(location, old));
        }
        self.facts.extend(values.iter().map(|&value| (location, value)));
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
        self.facts.retain(|&(location, value)| {
            bound.extend(params_of.get(&value).into_iter().flatten().map(|&it| (location, it)));
            !params.contains(&value)
        });
        self.facts.extend(bound);
    }

    /// What is true on both paths.
    pub(super) fn meet(&self, other: &Self) -> Self {
        let either = self.facts.union(&other.facts).copied();
        let both = either.filter(|&(at, value)| self.holds(at, value) && other.holds(at, value));
        Self { facts: both.collect() }
    }
}
