//! What an instruction touches, and so which others it may pass.

use tombolo_mir::{Function, Inst, Machine, Marks};
use tombolo_target::{Flags, RegSet};

/// Every unit.
pub(crate) const ALL_UNITS: RegSet = RegSet::range(0, RegSet::CAPACITY);

/// The memory that any pointer may reach.
const SHARED: u8 = 1;
/// The slots whose address is never taken.
const PRIVATE: u8 = 2;

/// The registers and the kinds of memory that one or more instructions read and write.
#[derive(Clone, Copy, Default)]
pub(crate) struct Effects {
    pub(crate) reads: RegSet,
    pub(crate) writes: RegSet,
    loads: u8,
    stores: u8,
    /// Whether nothing at all may pass.
    pub(crate) is_fence: bool,
}

impl Effects {
    #[inline]
    pub(crate) fn of(machine: &Machine, function: &Function, inst: &Inst) -> Self {
        let row = machine.row(inst.opcode());
        let (reads, writes) = machine.reads_and_writes(function, inst);
        let memory = if inst.marks().contains(Marks::PRIVATE) { PRIVATE } else { SHARED };
        let loads = if row.has(Flags::LOADS) { memory } else { 0 };
        let mut stores = if row.has(Flags::STORES) { memory } else { 0 };
        // An interrupt may overwrite whatever lies below the stack pointer.
        if inst.marks().contains(Marks::ORDERED)
            || writes.intersects(machine.units(machine.stack_pointer()))
        {
            stores = SHARED | PRIVATE;
        }
        let is_fence = row.has(Flags::SIDE_EFFECTS | Flags::CONTROL_FLOW);
        Self { reads, writes, loads, stores, is_fence }
    }

    /// The units that are read or written.
    #[inline]
    pub(crate) fn touches(&self) -> RegSet {
        self.reads | self.writes
    }

    /// Whether the order of the two matters.
    #[inline]
    pub(crate) fn conflicts(&self, other: &Self) -> bool {
        self.is_fence || other.is_fence || self.shares_registers(other) || self.shares_memory(other)
    }

    /// Whether either writes a register that the other touches.
    #[inline]
    pub(crate) fn shares_registers(&self, other: &Self) -> bool {
        self.writes.intersects(other.touches()) || self.reads.intersects(other.writes)
    }

    /// Whether either may store where the other loads or stores.
    #[inline]
    pub(crate) fn shares_memory(&self, other: &Self) -> bool {
        self.stores & (other.loads | other.stores) != 0 || other.feeds(self)
    }

    /// Whether `other` may load what it stores.
    #[inline]
    pub(crate) fn feeds(&self, other: &Self) -> bool {
        self.stores & other.loads != 0
    }

    /// Adds the effects of another instruction.
    #[inline]
    pub(crate) fn add(&mut self, other: &Self) {
        self.reads |= other.reads;
        self.writes |= other.writes;
        self.loads |= other.loads;
        self.stores |= other.stores;
        self.is_fence |= other.is_fence;
    }

    /// Whether writing registers is all that it does.
    #[inline]
    pub(crate) fn only_writes_registers(&self) -> bool {
        !self.is_fence && self.stores == 0
    }

    /// Whether it does no harm on a path that did not ask for it and where `live` is needed.
    #[inline]
    pub(crate) fn is_harmless(&self, live: RegSet) -> bool {
        self.only_writes_registers() && self.loads & SHARED == 0 && !self.writes.intersects(live)
    }

    /// Whether it neither reads nor writes memory, and is no fence.
    #[inline]
    pub(crate) fn is_pure(&self) -> bool {
        self.only_writes_registers() && self.loads == 0
    }
}
