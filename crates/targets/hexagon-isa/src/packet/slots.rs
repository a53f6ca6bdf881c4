//! Gives each instruction of a packet one of the four slots.
//!
//! Words go from slot 3 down to slot 0. The search tries at most the 24 ways to fill them, and
//! keeps the order of the instructions where it can.

use smallvec::SmallVec;
use tombolo_mc::Inst;
use tombolo_target::{Flags, Row};

use super::{Rule, WIDTH, duplex_class, has, is_mark, rules};
use crate::table::{Details, Kind, Notes};
use crate::{opcode, timing};

/// The slots of loads and stores, and of a duplex.
const LOW_SLOTS: u8 = 0b11;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    /// Instructions may change places, as long as they mean the same.
    Any,
    /// They are in the order of their words.
    AsGiven,
    /// As `Any`, for words that are already encoded: a duplex stays as it is.
    Decoded,
}

struct Seat<'i> {
    inst: &'i Inst,
    row: &'static Row,
    details: &'static Details,
}

struct Search<'i> {
    seats: SmallVec<[Seat<'i>; WIDTH]>,
    slots: [u8; WIDTH],
    order: Order,
    keeps_memory_order: bool,
}

/// The slot of each instruction that is not a mark.
pub(crate) fn assign(insts: &[Inst], order: Order) -> Option<[u8; WIDTH]> {
    let seats = SmallVec::from_iter(insts.iter().filter(|inst| !is_mark(inst)).map(|inst| Seat {
        inst,
        row: opcode::row(inst.opcode()),
        details: Details::of(inst.opcode()),
    }));
    let keeps_memory_order = has(insts, opcode::MEM_NOSHUF);
    let mut search = Search { seats, slots: [0; WIDTH], order, keeps_memory_order };
    (search.seats.len() <= WIDTH && search.fill(0, 0)).then_some(search.slots)
}

/// Why `insts` cannot be arranged.
pub(crate) fn shortage(insts: &[Inst]) -> Rule {
    let slots = insts.iter().filter(|it| !is_mark(it)).map(|it| Details::of(it.opcode()).slots);
    let needs_more_than = |set: u8| {
        slots.clone().filter(|slots| slots & !set == 0).count() > set.count_ones() as usize
    };
    let sets = [
        (0b1111, Rule::FourSlots),
        (0b0001, Rule::Slot0),
        (0b0100, Rule::Slot2),
        (0b1000, Rule::Slot3),
        (0b0011, Rule::MemorySlots),
        (0b1100, Rule::UpperSlots),
    ];
    match sets.into_iter().find(|&(set, _)| needs_more_than(set)) {
        Some((_, rule)) => rule,
        None if insts.iter().any(|it| matches!(Details::of(it.opcode()).kind, Kind::Half(_))) => {
            Rule::Duplex
        }
        None if assign(insts, Order::Any).is_some() => Rule::FourWords,
        None if insts.iter().any(|it| Details::of(it.opcode()).notes(Notes::ALU_IN_SLOT_1)) => {
            Rule::AluInSlot1
        }
        None => Rule::SlotOrder,
    }
}

impl Search<'_> {
    /// Finds slots outside `taken` for the seats from `next` on.
    fn fill(&mut self, next: usize, taken: u8) -> bool {
        let Some(seat) = self.seats.get(next) else { return self.low_slots_agree() };
        let free = seat.details.slots & !taken;
        (0..WIDTH as u8).rev().filter(|slot| free >> slot & 1 != 0).any(|slot| {
            self.slots[next] = slot;
            (0..next).all(|earlier| self.are_in_order(earlier, next))
                && self.fill(next + 1, taken | 1 << slot)
        })
    }

    fn are_in_order(&self, earlier: usize, later: usize) -> bool {
        let (first, second) = (&self.seats[earlier], &self.seats[later]);
        let is_kept = self.slots[earlier] > self.slots[later];
        let both = |test: fn(&Seat<'_>) -> bool| test(first) && test(second);
        let feeds = |store: &Seat<'_>, load: &Seat<'_>| {
            store.row.has(Flags::STORES) && load.row.has(Flags::LOADS)
        };
        let must_keep = self.order == Order::AsGiven
            || self.order == Order::Decoded && both(|it| matches!(it.details.kind, Kind::Half(_)))
            || both(|it| rules::is_branch(it.row, it.details))
            || self.keeps_memory_order && (feeds(first, second) || feeds(second, first))
            // `allocframe` has no choice, and stores where nothing lives yet.
            || both(|it| it.row.has(Flags::STORES) && it.details.slots == LOW_SLOTS);
        is_kept || !must_keep
    }

    fn in_slot(&self, slot: u8) -> Option<&Seat<'_>> {
        self.seats.iter().zip(self.slots).find(|it| it.1 == slot).map(|it| it.0)
    }

    fn low_slots_agree(&self) -> bool {
        let Some(high) = self.in_slot(1) else { return true };
        let Some(low) = self.in_slot(0) else { return high.details.slots & !LOW_SLOTS != 0 };
        if matches!(high.details.kind, Kind::Half(_)) && self.order != Order::Decoded {
            return duplex_class(high.inst, low.inst).is_some() && self.stores_agree(high, low);
        }
        // One access to memory alone takes slot 0.
        let is_lone_access =
            high.details.slots & !LOW_SLOTS == 0 && low.details.slots & !LOW_SLOTS != 0;
        let wants_alu = low.details.notes(Notes::ALU_IN_SLOT_1) && high.row.timing() != timing::ALU;
        !is_lone_access && !wants_alu && self.stores_agree(high, low)
    }

    /// A store in slot 1 runs before a load in slot 0, which must have been asked for.
    fn stores_agree(&self, high: &Seat<'_>, low: &Seat<'_>) -> bool {
        !high.row.has(Flags::STORES) || low.row.has(Flags::STORES) || self.keeps_memory_order
    }
}
