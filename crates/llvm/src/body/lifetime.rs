//! Lets slots share their bytes where `llvm.lifetime` shows that they are never live together.
//!
//! A slot with a start marker is dead until then. Two slots are live together only if, on some
//! path, one starts while the other is live, which a forward flow of "may be live" finds.

use tombolo_ir::{Block, Function, Slot, SlotKind};

/// A set of candidates. Only this many of the largest slots take part, which keeps the cost linear.
type Set = u128;

/// Slots up to this size do not join larger ones, which would put them out of short offsets' reach.
const SMALL: u32 = 16;

#[derive(Default)]
pub(super) struct Lifetimes {
    /// In the order of the blocks, and of the instructions in each.
    markers: Vec<Marker>,
    /// Whether some marker's slot is not known, or control may flow where no edge shows it.
    pub(super) is_untrusted: bool,
}

#[derive(Clone, Copy)]
struct Marker {
    block: Block,
    slot: Slot,
    starts: bool,
}

impl Lifetimes {
    pub(super) fn mark(&mut self, block: Block, slot: Slot, starts: bool) {
        self.markers.push(Marker { block, slot, starts });
    }

    pub(super) fn share_slots(&self, function: &mut Function) {
        let starts = self.markers.iter().filter(|marker| marker.starts);
        let mut candidates: Vec<Slot> = starts.map(|marker| marker.slot).collect();
        candidates
            .sort_unstable_by_key(|&slot| (std::cmp::Reverse(function.slot(slot).size), slot));
        candidates.dedup();
        candidates.truncate(Set::BITS as usize);
        if self.is_untrusted || candidates.len() < 2 {
            return;
        }
        let mut bits: Vec<Set> = vec![0; function.slots().len()];
        for (index, slot) in candidates.iter().enumerate() {
            bits[slot.index()] = 1 << index;
        }
        let live_at_starts = self.live_at_starts(function, &bits);

        // Each group is its largest slot, its members, and what is live when any of them starts.
        let mut groups: Vec<(Slot, Set, Set)> = Vec::new();
        for slot in candidates {
            let (bit, live) = (bits[slot.index()], live_at_starts[slot.index()]);
            let is_small = |slot| function.slot(slot).size <= SMALL;
            let suits = |&(first, members, around): &(Slot, Set, Set)| {
                members & live == 0 && around & bit == 0 && is_small(first) == is_small(slot)
            };
            let Some(index) = groups.iter().position(suits) else {
                groups.push((slot, bit, live));
                continue;
            };
            let (first, members, around) = groups[index];
            groups[index] = (first, members | bit, around | live);
            for member in [first, slot] {
                function.slot_mut(member).kind = SlotKind::Shared(index as u32 + 1);
            }
        }
    }

    /// For each slot, the candidates that may be live when it starts.
    fn live_at_starts(&self, function: &Function, bits: &[Set]) -> Vec<Set> {
        let mut markers: Vec<&[Marker]> = vec![&[]; function.blocks().len()];
        let mut pending = std::collections::VecDeque::new();
        for run in self.markers.chunk_by(|a, b| a.block == b.block) {
            markers[run[0].block.index()] = run;
            pending.push_back(run[0].block);
        }
        let mut is_pending: Vec<bool> = markers.iter().map(|run| !run.is_empty()).collect();
        let mut live_in: Vec<Set> = vec![0; markers.len()];
        let mut live_at_starts = vec![0; bits.len()];
        while let Some(block) = pending.pop_front() {
            is_pending[block.index()] = false;
            let mut live = live_in[block.index()];
            for &Marker { slot, starts, .. } in markers[block.index()] {
                live &= !bits[slot.index()];
                if starts {
                    live_at_starts[slot.index()] |= live;
                    live |= bits[slot.index()];
                }
            }
            for target in function.edges(block).iter().map(|edge| edge.target) {
                let grows = live & !live_in[target.index()] != 0;
                live_in[target.index()] |= live;
                if grows && !std::mem::replace(&mut is_pending[target.index()], true) {
                    pending.push_back(target);
                }
            }
        }
        live_at_starts
    }
}
