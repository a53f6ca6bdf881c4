//! Which values the registers and the slots hold as the walk goes on, and the moves between them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use tombolo_mir::{Function, Machine, Properties, Slot, VReg};
use tombolo_target::{ClassId, Reg, RegSet};

use super::survey::{self, Value};
use super::{Moment, Plan};
use crate::moves::{copy, load, store};
use crate::resolve::spill_slot;

/// A method that gives `None` has met a dead end.
pub(super) struct Registers<'a> {
    pub(super) machine: &'a Machine,
    pub(super) function: &'a Function,
    pub(super) values: Vec<Value>,
    pub(super) plan: Plan,
    pub(super) now: Moment,
    reserved: RegSet,
    /// The values that are in registers, with their units, and all of those units.
    held: Vec<(VReg, RegSet)>,
    occupied: RegSet,
    /// By class: the slots that are not for global values, and until when each is in use.
    local_slots: Vec<BinaryHeap<Reverse<(Moment, Slot)>>>,
}

impl<'a> Registers<'a> {
    pub(super) fn new(machine: &'a Machine, function: &'a Function) -> Self {
        let values = survey::values(function);
        let registers = Vec::with_capacity(6 * values.len());
        Self {
            machine,
            function,
            values,
            plan: Plan { registers, ..Plan::default() },
            now: 0,
            reserved: machine.reserved(function),
            held: Vec::new(),
            occupied: RegSet::EMPTY,
            local_slots: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn hold(&mut self, vreg: VReg, reg: Reg) {
        let units = self.machine.units(reg);
        self.values[vreg.index()].reg = Some(reg);
        self.held.push((vreg, units));
        self.occupied |= units;
    }

    /// Frees the registers of the values that nothing uses after `moment`.
    #[inline]
    pub(super) fn release_after(&mut self, moment: Moment) {
        let mut index = 0;
        while let Some(&(vreg, _)) = self.held.get(index) {
            if self.values[vreg.index()].last_use <= moment {
                self.release(index);
            } else {
                index += 1;
            }
        }
    }

    #[inline]
    fn release(&mut self, index: usize) {
        let (vreg, units) = self.held.swap_remove(index);
        self.values[vreg.index()].reg = None;
        self.occupied = self.occupied - units;
    }

    /// Frees `units`, and stores what they hold if that is still needed.
    #[inline]
    pub(super) fn vacate(&mut self, units: RegSet) -> Option<()> {
        while self.occupied.intersects(units) {
            let index = self.held.iter().position(|held| held.1.intersects(units))?;
            let vreg = self.held[index].0;
            let value = self.values[vreg.index()];
            if value.slot.is_none() && value.last_use >= self.now {
                self.store(vreg)?;
            }
            self.release(index);
        }
        Some(())
    }

    /// A member of `class` that holds nothing and lies outside `avoided`.
    #[inline]
    pub(super) fn idle(&self, class: ClassId, avoided: RegSet) -> Option<Reg> {
        self.first_outside(class, avoided | self.occupied)
    }

    #[inline]
    fn first_outside(&self, class: ClassId, avoided: RegSet) -> Option<Reg> {
        let mut members = self.machine.class(class).members().iter().copied();
        members.find(|&reg| !self.machine.units(reg).intersects(avoided | self.reserved))
    }

    /// A register for `vreg` outside `avoided`, which is vacated if none is idle.
    #[inline]
    pub(super) fn choose(&mut self, vreg: VReg, avoided: RegSet) -> Option<Reg> {
        let class = self.function.class(vreg);
        let wish = self.values[vreg.index()].wish.filter(|&reg| {
            !self.machine.units(reg).intersects(avoided | self.occupied | self.reserved)
                && self.machine.class(class).contains(reg)
        });
        wish.or_else(|| self.idle(class, avoided)).or_else(|| {
            let reg = self.first_outside(class, avoided)?;
            self.vacate(self.machine.units(reg)).map(|()| reg)
        })
    }

    /// Puts a copy of `vreg` into `to`, which holds nothing.
    pub(super) fn fetch(&mut self, vreg: VReg, to: Reg) -> Option<()> {
        let inst = match self.values[vreg.index()].reg {
            Some(from) => copy(to, from),
            None => load(to, self.slot_of(vreg)?),
        };
        self.plan.moves.push((self.now, inst));
        Some(())
    }

    /// Stores a value that is in a register.
    pub(super) fn store(&mut self, vreg: VReg) -> Option<()> {
        let inst = store(self.values[vreg.index()].reg?, self.slot_of(vreg)?);
        self.plan.moves.push((self.now, inst));
        Some(())
    }

    pub(super) fn slot_of(&mut self, vreg: VReg) -> Option<Slot> {
        let (value, class) = (self.values[vreg.index()], self.function.class(vreg));
        let slot = match value.slot {
            Some(slot) => slot,
            None if value.is_global => self.add_slot(class)?,
            None => self.borrow_slot(class, value.last_use)?,
        };
        Some(*self.values[vreg.index()].slot.insert(slot))
    }

    /// A slot that nothing else uses from now to `until`.
    pub(super) fn borrow_slot(&mut self, class: ClassId, until: Moment) -> Option<Slot> {
        // After `longjmp`, a value that seemed dead is needed again.
        if self.function.is(Properties::CALLS_RETURNS_TWICE) {
            return self.add_slot(class);
        }
        self.local_slots.resize_with(self.machine.classes().len(), BinaryHeap::new);
        let slots = &mut self.local_slots[class.index()];
        let is_idle = slots.peek().is_some_and(|first| first.0.0 < self.now);
        let slot = if is_idle { slots.pop()?.0.1 } else { self.add_slot(class)? };
        self.local_slots[class.index()].push(Reverse((until, slot)));
        Some(slot)
    }

    fn add_slot(&mut self, class: ClassId) -> Option<Slot> {
        let size = Some(self.machine.class(class).spill_size()).filter(|&size| size > 0)?;
        self.plan.slots.push(spill_slot(self.machine, size));
        Some(Slot::new(self.function.slots().len() + self.plan.slots.len() - 1))
    }
}
