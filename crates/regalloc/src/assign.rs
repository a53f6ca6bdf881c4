//! The main loop: gives each piece a register, takes one from lighter pieces, or splits it.

use std::collections::BinaryHeap;

use smallvec::SmallVec;
use tombolo_ir::analysis::Loops;
use tombolo_mir::{Function, Properties, VReg};
use tombolo_target::{Reg, RegSet};

use crate::Error;
use crate::liveness::{Hint, Use, Values, segment_at};
use crate::matrix::{Matrix, Members, each};
use crate::piece::{PieceId, Pieces, Stage};
use crate::points::{PER_INST, Point, Points};
use crate::regions::Scratch;
use crate::split::Part;

/// What saving and restoring a register costs, against one instruction in the entry block.
const SAVE_COST: f32 = 2.0;
/// A value that lives through calls this rare is stored around them rather than in a saved register.
const RARE_CALLS: f32 = 0.2;

/// A piece evicts only those that weigh less than this share of it. With no margin, thousands of
/// pieces of nearly the same weight would each evict the one before.
const EVICTION_MARGIN: f32 = 0.97;

/// A piece that spans more than this for each use evicts nothing, and gets one chance of a register,
/// or none if it is within a block. Finding and taking one costs time by the span, so this keeps
/// allocation linear.
pub(crate) const LONGEST_IDLE: u32 = 1024 * PER_INST;

pub(crate) struct Allocator<'a> {
    pub(crate) function: &'a Function,
    pub(crate) points: &'a Points,
    pub(crate) values: &'a Values,
    pub(crate) pieces: &'a mut Pieces,
    pub(crate) matrix: &'a mut Matrix,
    /// Found when the first piece is split.
    pub(crate) loops: Option<Loops>,
    /// Buffers that the two ways of splitting use again and again.
    pub(crate) scratch: Scratch,
    pub(crate) parts: Vec<Part>,
    queue: BinaryHeap<u64>,
    /// For each value, the register that a piece of it got last.
    latest: Vec<Option<Reg>>,
}

/// The order in which pieces are handled, last first.
#[derive(Clone, Copy)]
enum Turn {
    /// Those that will be split around their uses, heaviest first, once the rest have settled.
    Leftover,
    /// Constants that cross blocks, heaviest first. They take what is spare.
    Constant,
    /// Those within a block, in order, which colours intervals perfectly.
    Local,
    /// Those within a block that a certain register would suit.
    Hinted,
    /// Those that cross blocks, longest first, as they are the hardest to fit.
    Global,
    Minimal,
}

pub(crate) fn assign(
    function: &Function,
    points: &Points,
    values: &Values,
    pieces: &mut Pieces,
    matrix: &mut Matrix,
) -> Result<(), Error> {
    let latest = vec![None; values.infos.len()];
    let (queue, scratch) = (BinaryHeap::new(), Scratch::default());
    let mut allocator = Allocator {
        function,
        points,
        values,
        pieces,
        matrix,
        loops: None,
        scratch,
        parts: Vec::new(),
        queue,
        latest,
    };
    // Most pieces are handled once, and a sorted list is quicker for those than the heap.
    let mut groups: Vec<u64> =
        (0..allocator.pieces.group_count as PieceId).map(|id| allocator.key(id)).collect();
    groups.sort_unstable();
    while let Some(key) =
        if groups.last() > allocator.queue.peek() { groups.pop() } else { allocator.queue.pop() }
    {
        allocator.handle(key as PieceId)?;
    }
    Ok(())
}

impl Allocator<'_> {
    /// A piece's turn in the top bits, its rank within that, and its id in the low half.
    fn key(&self, id: PieceId) -> u64 {
        const RANK_BITS: u32 = 29;
        let (piece, start) = (self.pieces.get(id), self.pieces.segments(id)[0].start);
        let (by_weight, in_order) = (piece.weight.to_bits() >> 2, !start);
        let is_hinted = || {
            self.pieces.uses(id).iter().any(|found| match found.hint {
                // Its parts can only aim at a register that it has.
                Hint::Fixed(_) | Hint::Prefers(_) | Hint::Whole(..) => true,
                Hint::None | Hint::Partner(_) | Hint::Part(..) => false,
            })
        };
        let (turn, rank) = match piece.stage {
            Stage::Minimal => (Turn::Minimal, in_order),
            Stage::Regions(_) => (Turn::Leftover, by_weight),
            _ if self.is_local(id) => {
                (if is_hinted() { Turn::Hinted } else { Turn::Local }, in_order)
            }
            _ if piece.is_constant => (Turn::Constant, by_weight),
            _ => (Turn::Global, piece.size),
        };
        u64::from((turn as u32) << RANK_BITS | rank & ((1 << RANK_BITS) - 1)) << 32 | u64::from(id)
    }

    /// Whether the piece lies within one block.
    pub(crate) fn is_local(&self, id: PieceId) -> bool {
        let segments = self.pieces.segments(id);
        let block = self.points.block_at(segments[0].start);
        segments[segments.len() - 1].end <= self.points.of(block).end
    }

    pub(crate) fn enqueue(&mut self, id: PieceId) {
        if self.pieces.get(id).stage == Stage::Minimal {
            // Heavier than all else, and among these the harder to fit are the heavier.
            let class = self.matrix.class(self.pieces.get(id).class);
            let units = class.members.first().map_or(1, |member| member.1.len());
            let piece = self.pieces.get_mut(id);
            piece.weight = 1e30 * (8 * units as u32 + piece.size) as f32;
        }
        self.queue.push(self.key(id));
    }

    fn handle(&mut self, id: PieceId) -> Result<(), Error> {
        let is_needed = |found: &Use| found.is_required && !found.is_def;
        if self.pieces.get(id).is_constant && !self.pieces.uses(id).iter().any(is_needed) {
            return Ok(());
        }
        // A value may stay in the register that an operand fixes it in.
        let own = self.own_reservations(id);
        own.iter().for_each(|&(units, point)| self.matrix.set_reserved(units, point, false));
        let outcome = self.place(id);
        own.iter().for_each(|&(units, point)| self.matrix.set_reserved(units, point, true));
        outcome
    }

    /// The reservations for fixed inputs that the piece's value lives through.
    fn own_reservations(&self, id: PieceId) -> SmallVec<[(RegSet, Point); 4]> {
        let class = self.matrix.class(self.pieces.get(id).class);
        let mut reservations = SmallVec::new();
        for found in self.pieces.uses(id) {
            if let (Hint::Fixed(reg), false) = (found.hint, found.is_def)
                && segment_at(self.pieces.segments(id), found.end)
                    .is_some_and(|segment| segment.vreg == found.vreg)
                && let Some(member) = class.position(reg)
            {
                reservations.push((class.members[member].1, found.end));
            }
        }
        reservations
    }

    fn place(&mut self, id: PieceId) -> Result<(), Error> {
        let piece = self.pieces.get(id);
        let is_busy = piece.size / LONGEST_IDLE < self.pieces.uses(id).len() as u32;
        if !is_busy && (self.is_local(id) || matches!(piece.stage, Stage::Regions(_))) {
            let splits = if let Stage::Regions(splits) = piece.stage { splits } else { 0 };
            self.split_into_regions(id, splits);
            return Ok(());
        }
        let class = self.matrix.class(piece.class);
        let segments = self.pieces.segments(id).iter();
        // One call rules out many registers, which a long piece would otherwise be scanned for.
        let call = segments.clone().find_map(|&segment| self.values.first_call_in(segment));
        let possible = call.map_or(class.all, |point| self.matrix.unreserved(piece.class, point));
        let free = segments
            .fold(possible, |free, segment| self.matrix.free(piece.class, segment.range(), free));
        let saved = free & !class.unsaved;
        let candidates =
            if saved != 0 || free != 0 && !self.is_worth_saving(id) { saved } else { free };
        if candidates != 0 {
            self.give_best(id, candidates);
            return Ok(());
        }
        let stage = piece.stage;
        // One that could have had a register and declined takes nobody else's.
        if free == 0 && is_busy && self.evict_for(id, possible) {
            return Ok(());
        }
        match stage {
            Stage::Loops(scope) => self.split_into_loops(id, scope, free == 0),
            Stage::Regions(splits) => self.split_into_regions(id, splits),
            Stage::Minimal => {
                return Err(Error::OutOfRegisters(
                    self.matrix.class(self.pieces.get(id).class).name,
                ));
            }
        }
        Ok(())
    }

    /// Whether a register that the prologue must save would repay that.
    fn is_worth_saving(&self, id: PieceId) -> bool {
        let (piece, segments) = (self.pieces.get(id), self.pieces.segments(id));
        if piece.stage == Stage::Minimal {
            return true;
        }
        if piece.is_constant {
            return piece.spill_cost > SAVE_COST + 1.25;
        }
        let calls: f32 = segments.iter().map(|&segment| self.values.calls_in(segment)).sum();
        self.function.is(Properties::SMALL | Properties::UNOPTIMIZED)
            || calls == 0.0
            || calls > RARE_CALLS
    }

    /// Gives the piece the one of `candidates`, which are free, that saves the most moves.
    pub(crate) fn give_best(&mut self, id: PieceId, candidates: Members) {
        let savings = self.savings(id, candidates);
        let best = savings.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|&(member, _)| member);
        self.give(id, best.unwrap_or(candidates.trailing_zeros() as usize));
    }

    /// What each of `candidates` that some use hints at would save.
    fn savings(&self, id: PieceId, candidates: Members) -> SmallVec<[(usize, f32); 4]> {
        let class = self.matrix.class(self.pieces.get(id).class);
        let mut savings = SmallVec::<[(usize, f32); 4]>::new();
        let mut credit = |reg: Option<Reg>, saving: f32| {
            if let Some(member) = reg
                .and_then(|reg| class.position(reg))
                .filter(|member| candidates >> member & 1 != 0)
            {
                match savings.iter_mut().find(|known| known.0 == member) {
                    Some(known) => known.1 += saving,
                    None => savings.push((member, saving)),
                }
            }
        };
        let beside = |other: VReg, offset: isize| {
            let reg = self.latest[other.index()]?;
            let others = self.matrix.class(self.function.class(other));
            let start = others.members[others.position(reg)?].1.iter().next()?;
            let start = start.checked_add_signed(offset);
            Some(class.members.iter().find(|member| member.1.iter().next() == start)?.0)
        };
        for found in self.pieces.uses(id) {
            match found.hint {
                Hint::Fixed(reg) | Hint::Prefers(reg) => credit(Some(reg), found.cost),
                Hint::Partner(partner) => credit(self.latest[partner.index()], found.cost),
                Hint::Part(whole, offset) => credit(beside(whole, offset.into()), found.cost),
                Hint::Whole(part, offset) => credit(beside(part, -isize::from(offset)), found.cost),
                Hint::None => {}
            }
        }
        if id as usize >= self.pieces.group_count {
            // Another piece of the same value may be next to this one.
            credit(self.latest[self.pieces.segments(id)[0].vreg.index()], f32::MIN_POSITIVE);
        }
        savings
    }

    fn give(&mut self, id: PieceId, member: usize) {
        let class = self.matrix.class(self.pieces.get(id).class);
        let (reg, units) = class.members[member];
        if class.unsaved >> member & 1 != 0 {
            self.matrix.mark_saved(units);
        }
        for segment in self.pieces.segments(id) {
            self.matrix.occupy(units, segment.range(), id);
            self.latest[segment.vreg.index()] = Some(reg);
        }
        self.pieces.get_mut(id).reg = Some(reg);
    }

    /// Takes the register whose heaviest tenant is lightest, if that is lighter than this piece.
    fn evict_for(&mut self, id: PieceId, possible: Members) -> bool {
        let (piece, segments) = (self.pieces.get(id), self.pieces.segments(id));
        let class = self.matrix.class(piece.class);
        let (mut best, mut bound) = (None, piece.weight * EVICTION_MARGIN);
        for member in each(possible) {
            let mut heaviest = 0.0_f32;
            let mut is_lighter = |tenant| {
                heaviest = heaviest.max(self.pieces.get(tenant).weight);
                heaviest < bound
            };
            let units = class.members[member].1;
            if segments
                .iter()
                .all(|segment| self.matrix.visit_tenants(units, segment.range(), &mut is_lighter))
            {
                (best, bound) = (Some(member), heaviest);
            }
        }
        let Some(member) = best else { return false };
        let mut tenants = SmallVec::<[PieceId; 32]>::new();
        for segment in segments {
            self.matrix.visit_tenants(class.members[member].1, segment.range(), |tenant| {
                tenants.push(tenant);
                true
            });
        }
        tenants.into_iter().for_each(|tenant| self.evict(tenant));
        self.give(id, member);
        true
    }

    fn evict(&mut self, id: PieceId) {
        let Some(reg) = self.pieces.get_mut(id).reg.take() else { return };
        let class = self.matrix.class(self.pieces.get(id).class);
        let units =
            class.members[class.position(reg).expect("a piece has a register of its class")].1;
        for segment in self.pieces.segments(id) {
            self.matrix.vacate(units, segment.range(), id);
        }
        self.enqueue(id);
    }
}
