//! Pieces: the parts of groups that each get one register or none.

use std::ops::Range;

use tombolo_ir::analysis::Loop;
use tombolo_mir::VReg;
use tombolo_target::{ClassId, Reg};

use crate::liveness::{Segment, Use};
use crate::points::PER_INST;

pub(crate) type PieceId = u32;

/// What is tried next when a piece can neither find nor take a register. It only ever moves down
/// this list or into a deeper loop, and a piece only evicts lighter ones, so allocation ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stage {
    /// Split it into the loops just inside this one, or inside the function.
    Loops(Option<Loop>),
    /// Once the earlier stage is over for all, split it around its uses. Counts the splits so far.
    Regions(u8),
    /// Nothing: it covers a single instruction's operand.
    Minimal,
}

#[derive(Clone)]
pub(crate) struct Piece {
    segments: Range<u32>,
    uses: Range<u32>,
    pub(crate) class: ClassId,
    pub(crate) stage: Stage,
    /// Whether its value is rematerialised where it has no register.
    pub(crate) is_constant: bool,
    /// What it costs to leave it without a register.
    pub(crate) spill_cost: f32,
    /// That cost for each instruction that it spans. The heavier of two pieces keeps a register.
    pub(crate) weight: f32,
    pub(crate) size: u32,
    pub(crate) reg: Option<Reg>,
}

/// All pieces. The first ones are the whole groups, and stay as they are when they are split.
#[derive(Default)]
pub(crate) struct Pieces {
    pub(crate) list: Vec<Piece>,
    pub(crate) group_count: usize,
    /// The group of each value.
    pub(crate) groups: Vec<PieceId>,
    segments: Vec<Segment>,
    uses: Vec<Use>,
}

impl Pieces {
    /// A store whose first uses are `uses`, for [`Self::add_group`].
    pub(crate) fn with_uses(uses: Vec<Use>, groups: Vec<PieceId>) -> Self {
        Self { segments: Vec::with_capacity(2 * groups.len()), uses, groups, ..Self::default() }
    }

    #[inline]
    pub(crate) fn get(&self, id: PieceId) -> &Piece {
        &self.list[id as usize]
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, id: PieceId) -> &mut Piece {
        &mut self.list[id as usize]
    }

    /// Sorted, and disjoint.
    #[inline]
    pub(crate) fn segments(&self, id: PieceId) -> &[Segment] {
        let range = &self.get(id).segments;
        &self.segments[range.start as usize..range.end as usize]
    }

    /// Sorted by their starts.
    #[inline]
    pub(crate) fn uses(&self, id: PieceId) -> &[Use] {
        let range = &self.get(id).uses;
        &self.uses[range.start as usize..range.end as usize]
    }

    pub(crate) fn group_of(&self, vreg: VReg) -> PieceId {
        self.groups[vreg.index()]
    }

    pub(crate) fn add_group(
        &mut self,
        segments: &[Segment],
        uses: Range<u32>,
        class: ClassId,
        is_constant: bool,
    ) {
        self.uses[uses.start as usize..uses.end as usize].sort_by_key(|found| found.start);
        self.push(segments, uses, class, Stage::Loops(None), is_constant);
        self.group_count += 1;
    }

    /// Adds a part of `parent`.
    pub(crate) fn add(
        &mut self,
        parent: PieceId,
        segments: &[Segment],
        uses: &[Use],
        stage: Stage,
    ) -> PieceId {
        let start = self.uses.len() as u32;
        self.uses.extend_from_slice(uses);
        let &Piece { class, is_constant, .. } = self.get(parent);
        self.push(segments, start..self.uses.len() as u32, class, stage, is_constant)
    }

    fn push(
        &mut self,
        segments: &[Segment],
        uses: Range<u32>,
        class: ClassId,
        stage: Stage,
        is_constant: bool,
    ) -> PieceId {
        /// Added to every size, so that among short pieces the number of uses decides.
        const SIZE_BIAS: u32 = 20 * PER_INST;
        let start = self.segments.len() as u32;
        self.segments.extend_from_slice(segments);
        let size = segments.iter().map(|segment| segment.end - segment.start).sum();
        let share = |found: &Use| match (found.is_def && is_constant, found.is_required) {
            (true, _) => 0.0,
            (false, true) => 1.0,
            // A move becomes a load or a store, which is no longer.
            (false, false) => 0.4,
        };
        let spill_cost = self.uses[uses.start as usize..uses.end as usize]
            .iter()
            .map(|found| found.cost * share(found))
            .sum();
        let weight = spill_cost / (size + SIZE_BIAS) as f32 * if is_constant { 0.6 } else { 1.0 };
        let segments = start..self.segments.len() as u32;
        self.list.push(Piece {
            segments,
            uses,
            class,
            stage,
            is_constant,
            spill_cost,
            weight,
            size,
            reg: None,
        });
        self.list.len() as PieceId - 1
    }
}
