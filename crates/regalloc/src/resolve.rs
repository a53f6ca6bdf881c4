//! Works out where each value is at each point, and the moves that get it from place to place.
//!
//! A value that is sometimes on the stack is stored either once, where it is defined, or each time
//! that it leaves a register: whichever costs less.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use tombolo_mir::{Align, Block, Function, Machine, Properties, Slot, SlotData, VReg};
use tombolo_target::Reg;

use crate::liveness::{Hint, Segment, Values};
use crate::moves::{Move, Place};
use crate::piece::{PieceId, Pieces};
use crate::points::{EdgeId, PER_INST, Point, Points, READING, WRITING};

/// Where a move is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Site {
    /// On the way into this point.
    Before(Point),
    Edge(EdgeId),
}

/// Where every value is.
pub(crate) struct Locations {
    /// The place of a value wherever it is not in one of its `stays`.
    homes: Vec<Place>,
    /// The stays in registers of the values that were split, sorted by value and point.
    stays: Vec<(Segment, Reg)>,
    /// For each value that has stays, the range of them.
    stay_ranges: Vec<(u32, u32)>,
}

impl Locations {
    #[inline]
    pub(crate) fn at(&self, vreg: VReg, point: Point) -> Place {
        let home = self.homes[vreg.index()];
        if let Place::Reg(_) = home {
            return home;
        }
        let stays = self.stays_of(vreg);
        match stays.get(stays.partition_point(|stay| stay.0.end <= point)) {
            Some(&(segment, reg)) if segment.start <= point => Place::Reg(reg),
            _ => home,
        }
    }

    fn stays_of(&self, vreg: VReg) -> &[(Segment, Reg)] {
        let (start, end) = self.stay_ranges[vreg.index()];
        &self.stays[start as usize..end as usize]
    }
}

pub(crate) struct Plan {
    pub(crate) locations: Locations,
    /// Sorted by site. The moves of one site happen at once.
    pub(crate) moves: Vec<(Site, Move)>,
}

pub(crate) fn resolve(
    machine: &Machine,
    function: &mut Function,
    points: &Points,
    values: &Values,
    pieces: &Pieces,
) -> Plan {
    let locations = locate(machine, function, values, pieces);
    let mut resolver = Resolver {
        function,
        points,
        values,
        locations: &locations,
        moves: Vec::with_capacity(values.infos.len() / 2),
        stores: Vec::new(),
    };
    for &(segment, reg) in &locations.stays {
        resolver.connect(segment, reg);
    }
    resolver.pass_arguments(pieces);
    resolver.reach_fixed_operands();
    resolver.place_stores();
    let mut moves = resolver.moves;
    moves.sort_by_key(|&(site, _)| site);
    Plan { locations, moves }
}

fn locate(
    machine: &Machine,
    function: &mut Function,
    values: &Values,
    pieces: &Pieces,
) -> Locations {
    let slots = share_slots(machine, function, pieces);
    let home = |vreg: VReg| match pieces.list.get(pieces.group_of(vreg) as usize) {
        Some(group) if !group.is_constant || group.reg.is_some() => group
            .reg
            .map(Place::Reg)
            .or(slots[pieces.group_of(vreg) as usize].map(Place::Slot))
            .expect("a slot"),
        _ => Place::Recipe,
    };
    let homes = (0..values.infos.len()).map(VReg::new).map(home).collect();
    let mut stays = Vec::new();
    for id in pieces.group_count as PieceId..pieces.list.len() as PieceId {
        if let Some(reg) = pieces.get(id).reg {
            stays.extend(pieces.segments(id).iter().map(|&segment| (segment, reg)));
        }
    }
    stays.sort_unstable_by_key(|(segment, _)| (segment.vreg, segment.start));
    stays.dedup_by(|(next, next_reg), (stay, reg)| {
        let continues = (stay.vreg, stay.end, reg) == (next.vreg, next.start, next_reg);
        stay.end = if continues { next.end } else { stay.end };
        continues
    });
    let mut stay_ranges = vec![(0, 0); values.infos.len()];
    let mut start = 0;
    for run in stays.chunk_by(|a, b| a.0.vreg == b.0.vreg) {
        stay_ranges[run[0].0.vreg.index()] = (start, start + run.len() as u32);
        start += run.len() as u32;
    }
    Locations { homes, stays, stay_ranges }
}

/// A slot for each group that needs one. Groups share a slot if one ends before the other starts.
fn share_slots(machine: &Machine, function: &mut Function, pieces: &Pieces) -> Vec<Option<Slot>> {
    let mut slots = vec![None; pieces.group_count];
    let is_spilled = |&id: &PieceId| pieces.get(id).reg.is_none() && !pieces.get(id).is_constant;
    let mut spilled: Vec<PieceId> = (0..pieces.group_count as PieceId).filter(is_spilled).collect();
    spilled.sort_by_key(|&id| pieces.segments(id)[0].start);
    // For each class: the slots in use, by when they come free, and the idle ones. Taking the first
    // of those gathers the accesses in a few slots, which frame lowering puts within easy reach.
    let mut pools = vec![(BinaryHeap::new(), BinaryHeap::new()); machine.classes().len()];
    for id in spilled {
        let (segments, class) = (pieces.segments(id), pieces.get(id).class);
        let (in_use, idle) = &mut pools[class.index()];
        while let Some(&Reverse((end, slot))) = in_use.peek()
            && end <= segments[0].start
        {
            in_use.pop();
            idle.push(Reverse(slot));
        }
        let slot = match idle.pop().filter(|_| !function.is(Properties::CALLS_RETURNS_TWICE)) {
            Some(Reverse(slot)) => slot,
            None => function.add_slot(spill_slot(machine, machine.class(class).spill_size())),
        };
        in_use.push(Reverse((segments[segments.len() - 1].end, slot)));
        slots[id as usize] = Some(slot);
    }
    slots
}

pub(crate) fn spill_slot(machine: &Machine, size: u32) -> SlotData {
    SlotData::new(size, Align::of((size | machine.data_layout().stack_alignment()).into()))
}

struct Resolver<'a> {
    function: &'a Function,
    points: &'a Points,
    values: &'a Values,
    locations: &'a Locations,
    moves: Vec<(Site, Move)>,
    /// The stores that are needed unless their value is stored where it is defined.
    stores: Vec<(Site, Move)>,
}

impl Resolver<'_> {
    fn add(&mut self, site: Site, vreg: VReg, from: Place, to: Place) {
        if from != to {
            self.moves.push((site, Move { vreg, from, to }));
        }
    }

    /// Notes a store if the value goes from a register to its slot.
    fn leave(&mut self, site: Site, vreg: VReg, from: Place, to: Place) {
        if let (Place::Reg(_), Place::Slot(_)) = (from, to) {
            self.stores.push((site, Move { vreg, from, to }));
        }
    }

    /// Finds the moves into a stay in a register, and the stores out of it.
    fn connect(&mut self, stay: Segment, reg: Reg) {
        let (points, locations, vreg, here) =
            (self.points, self.locations, stay.vreg, Place::Reg(reg));
        let defined_at = self.values.infos[vreg.index()].start;
        for block in points.blocks_in(stay.range()) {
            let whole = points.of(block);
            // Whether the value in this block can only have come from the slot, which still has it.
            let mut is_reloaded = false;
            if stay.start > whole.start && stay.start != defined_at {
                let from = locations.at(vreg, stay.start - 1);
                self.add(Site::Before(stay.start), vreg, from, here);
                is_reloaded = matches!(from, Place::Slot(_));
            } else if stay.start <= whole.start
                && whole.start != defined_at
                && points.block_at(defined_at) != block
            {
                for &edge in points.incoming(block) {
                    self.add(
                        Site::Edge(edge),
                        vreg,
                        locations.at(vreg, points.last_of(edge.0)),
                        here,
                    );
                }
            }
            if is_reloaded {
                continue;
            }
            if stay.end >= whole.end {
                for (index, edge) in self.function[block].edges().iter().enumerate() {
                    if self.is_live_into(vreg, edge.target) {
                        let to = locations.at(vreg, points.of(edge.target).start);
                        self.leave(Site::Edge((block, index as u32)), vreg, here, to);
                    }
                }
            } else if self.values.is_live_at(vreg, stay.end) {
                // Nothing can come between reading and writing, so that store is made a point earlier.
                let point = stay.end - Point::from(stay.end % PER_INST == WRITING);
                self.leave(
                    Site::Before(point),
                    vreg,
                    locations.at(vreg, point - 1),
                    locations.at(vreg, stay.end),
                );
            }
        }
    }

    fn is_live_into(&self, vreg: VReg, block: Block) -> bool {
        let start = self.points.of(block).start;
        start != self.values.infos[vreg.index()].start && self.values.is_live_at(vreg, start)
    }

    fn pass_arguments(&mut self, pieces: &Pieces) {
        for block in self.function.blocks() {
            for (index, edge) in self.function[block].edges().iter().enumerate() {
                let site = Site::Edge((block, index as u32));
                for (&arg, &param) in edge.args().iter().zip(&self.function[edge.target].params) {
                    let from = self.locations.at(arg, self.points.last_of(block));
                    match self.locations.at(param, self.points.of(edge.target).start) {
                        to @ Place::Slot(_) if pieces.group_of(arg) == pieces.group_of(param) => {
                            self.leave(site, arg, from, to)
                        }
                        to => self.add(site, arg, from, to),
                    }
                }
            }
        }
    }

    fn reach_fixed_operands(&mut self) {
        for found in &self.values.uses {
            let Hint::Fixed(reg) = found.hint else { continue };
            let (fixed, own) = (Place::Reg(reg), self.locations.at(found.vreg, found.start));
            if !found.is_def {
                self.add(Site::Before(found.end), found.vreg, own, fixed);
            } else if self.values.infos[found.vreg.index()].use_count > 0 {
                self.add(Site::Before(found.start), found.vreg, fixed, own);
            }
        }
    }

    fn place_stores(&mut self) {
        let mut stores = std::mem::take(&mut self.stores);
        stores.sort_by_key(|(_, store)| store.vreg);
        for run in stores.chunk_by(|a, b| a.1.vreg == b.1.vreg) {
            let Move { vreg, to, .. } = run[0].1;
            let info = &self.values.infos[vreg.index()];
            let (home, first) =
                (self.points.block_at(info.start), self.locations.at(vreg, info.start));
            if first == to {
                continue;
            }
            // A parameter is stored as its block starts, and an output at the next place for moves.
            let point = match info.start % PER_INST {
                _ if info.is_param => info.start,
                0 => info.start + READING,
                _ => info.start.next_multiple_of(PER_INST),
            };
            let cost = |&(site, _): &(Site, Move)| match site {
                Site::Before(point) => self.points.cost(self.points.block_at(point)),
                Site::Edge(edge) => self.points.edge_cost(self.function, edge),
            };
            if point < self.points.of(home).end
                && self.points.cost(home) <= run.iter().map(cost).sum()
            {
                self.add(Site::Before(point), vreg, first, to);
            } else {
                self.moves.extend_from_slice(run);
            }
        }
    }
}
