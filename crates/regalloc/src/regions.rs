//! Splits a piece into regions around its uses, each of which fits in a register that is still free.
//!
//! Every use starts as a region of its own, reloaded just ahead of it. Then, from the costliest use
//! down, a search runs backward through the graph, along the costliest path first. A path ends well
//! at an earlier use, and badly where no one register would be free for all that was found. The
//! region takes in as much of the search as left the reloads on its border cheapest. So a reload
//! moves out of a loop, or vanishes if an earlier use can pass the value on.
//!
//! Each search takes a bounded number of steps: the time goes with the uses, not with the length.

use std::ops::Range;

use smallvec::SmallVec;
use tombolo_mir::Block;

use crate::assign::{Allocator, LONGEST_IDLE};
use crate::liveness::{Segment, Use, segment_at};
use crate::matrix::Members;
use crate::piece::{PieceId, Stage};
use crate::points::{PER_INST, Point};

const MOST_STEPS: usize = 64;
/// After this many splits, what still does not fit keeps nothing but its operands.
const MOST_SPLITS: u8 = 3;

/// Uses that overlap, and the region that they belong to.
#[derive(Clone)]
struct Anchor {
    range: Range<Point>,
    uses: Range<usize>,
    cost: f32,
    is_def: bool,
    is_required: bool,
    /// Another anchor of the same region, or this one if it stands for the region.
    parent: usize,
    /// The registers that are free throughout the region that this anchor stands for.
    free: Members,
}

/// One step of a search: the points that it covers, and the anchor whose region it reaches.
struct Step {
    range: Range<Point>,
    reaches: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Scratch {
    uses: Vec<Use>,
    anchors: Vec<Anchor>,
    /// What the regions cover besides their anchors.
    spans: Vec<(Range<Point>, usize)>,
    /// For each block: the piece that last covered its end, and with which anchor.
    tails: Vec<(PieceId, usize)>,
    steps: Vec<Step>,
    /// The ends of the spans that a search may take next, with the cost of reloading there instead.
    frontier: Vec<(f32, Point)>,
    /// Those of the piece that is being made.
    own_segments: Vec<Segment>,
    own_uses: Vec<Use>,
}

impl Scratch {
    fn region(&mut self, mut anchor: usize) -> usize {
        while self.anchors[anchor].parent != anchor {
            self.anchors[anchor].parent = self.anchors[self.anchors[anchor].parent].parent;
            anchor = self.anchors[anchor].parent;
        }
        anchor
    }
}

impl Allocator<'_> {
    pub(crate) fn split_into_regions(&mut self, id: PieceId, splits: u8) {
        let mut scratch = std::mem::take(&mut self.scratch);
        scratch.tails.resize(self.points.cfg.len(), (PieceId::MAX, 0));
        self.find_anchors(id, splits, &mut scratch);
        if splits < MOST_SPLITS {
            let mut order: SmallVec<[usize; 16]> = (0..scratch.anchors.len()).collect();
            order.sort_by(|&a, &b| scratch.anchors[b].cost.total_cmp(&scratch.anchors[a].cost));
            order.into_iter().for_each(|anchor| self.grow(id, anchor, &mut scratch));
            self.join_neighbours(id, &mut scratch);
        }
        self.make_pieces(id, splits, &mut scratch);
        self.scratch = scratch;
    }

    fn find_anchors(&self, id: PieceId, splits: u8, scratch: &mut Scratch) {
        let piece = self.pieces.get(id);
        // A constant is made again wherever it is needed, so its definition may go.
        let matters = |found: &&Use| match piece.is_constant {
            true => !found.is_def && found.is_required,
            false => found.is_required || splits < MOST_SPLITS,
        };
        scratch.uses.clear();
        scratch.uses.extend(self.pieces.uses(id).iter().filter(matters));
        scratch.anchors.clear();
        scratch.spans.clear();
        for (index, found) in scratch.uses.iter().enumerate() {
            let cost = found.cost * if found.is_required { 1.0 } else { 0.5 };
            match scratch.anchors.last_mut() {
                Some(last) if found.start < last.range.end => {
                    (last.range.end, last.uses.end) = (last.range.end.max(found.end), index + 1);
                    last.cost = last.cost.max(cost);
                    last.is_required |= found.is_required;
                    last.is_def |= found.is_def && found.start == last.range.start;
                }
                _ => scratch.anchors.push(Anchor {
                    range: found.start..found.end,
                    uses: index..index + 1,
                    cost,
                    is_def: found.is_def,
                    is_required: found.is_required,
                    parent: scratch.anchors.len(),
                    free: 0,
                }),
            }
        }
        let class = self.matrix.class(piece.class);
        for anchor in &mut scratch.anchors {
            anchor.free =
                self.matrix.free(piece.class, anchor.range.clone(), class.all & !class.unsaved);
        }
    }

    /// Searches backward from one anchor, and adds the best part of the search to its region.
    fn grow(&self, id: PieceId, anchor: usize, scratch: &mut Scratch) {
        let (region, Anchor { range, is_def, .. }) =
            (scratch.region(anchor), scratch.anchors[anchor].clone());
        // Only a tied output has anything to gain from what is before it.
        if is_def
            && anchor
                .checked_sub(1)
                .is_none_or(|before| scratch.anchors[before].range.end != range.start)
        {
            return;
        }
        let mut free = scratch.anchors[region].free;
        let mut border = self.points.cost(self.points.block_at(range.start));
        let (mut best_border, mut best_length, mut best_free) = (0.99 * border, 0, free);
        scratch.steps.clear();
        scratch.frontier.clear();
        let mut next = Some((border, self.points.block_at(range.start), range.start));
        // The reloads where paths have ended badly, which no later step takes off the border.
        let mut lasting = 0.0;
        for _ in 0..MOST_STEPS {
            let Some((cost, block, end)) = next else { break };
            if let Some(narrowed) = self.step(id, block, end, free, scratch, &mut border) {
                (free, border) = (narrowed, border - cost);
                if border < best_border {
                    (best_border, best_length, best_free) = (border, scratch.steps.len(), free);
                }
            } else {
                lasting += cost;
            }
            if lasting > 1.001 * best_border {
                break;
            }
            // Costs are positive, so their bits are in the same order.
            let costliest = scratch.frontier.iter().enumerate().max_by_key(|it| it.1.0.to_bits());
            next = (costliest.map(|it| it.0))
                .map(|index| scratch.frontier.swap_remove(index))
                .map(|(cost, end)| (cost, self.points.block_at(end - 1), end));
        }
        for index in 0..best_length {
            let (range, reaches) =
                (scratch.steps[index].range.clone(), scratch.steps[index].reaches);
            if let Some(other) = reaches {
                let other = scratch.region(other);
                scratch.anchors[other].parent = region;
            }
            if !range.is_empty() {
                let block = self.points.block_at(range.start);
                if range.end == self.points.of(block).end {
                    scratch.tails[block.index()] = (id, anchor);
                }
                scratch.spans.push((range, anchor));
            }
        }
        scratch.anchors[region].free = best_free;
    }

    /// Tries to cover `block` backward from `end`. Gives the registers that are still free then, and
    /// adds to `border` the edges into the block if the step gets that far.
    fn step(
        &self,
        id: PieceId,
        block: Block,
        end: Point,
        free: Members,
        scratch: &mut Scratch,
        border: &mut f32,
    ) -> Option<Members> {
        let (segments, whole) = (self.pieces.segments(id), self.points.of(block));
        let is_tail = end == whole.end;
        if is_tail
            && scratch.steps.iter().any(|step| step.range.end == end && !step.range.is_empty())
        {
            return Some(free);
        }
        let before =
            scratch.anchors.partition_point(|anchor| anchor.range.end <= end).checked_sub(1);
        let step = match (scratch.tails[block.index()], before) {
            ((piece, anchor), _) if is_tail && piece == id => {
                Step { range: end..end, reaches: Some(anchor) }
            }
            (_, Some(anchor)) if scratch.anchors[anchor].range.end > whole.start => {
                Step { range: scratch.anchors[anchor].range.end..end, reaches: Some(anchor) }
            }
            _ => Step { range: whole.start..end, reaches: None },
        };
        if step.range.len() > LONGEST_IDLE as usize {
            return None;
        }
        let mut free = free;
        if let Some(anchor) = step.reaches {
            let region = scratch.region(anchor);
            free &= scratch.anchors[region].free;
        }
        free = self.matrix.free(self.pieces.get(id).class, step.range.clone(), free);
        if free == 0 || !covers(segments, step.range.clone()) {
            return None;
        }
        if step.reaches.is_none() {
            let incoming = self.points.incoming(block);
            if incoming.len() > MOST_STEPS {
                return None;
            }
            // Along any other edge, the value comes from another piece.
            for &edge in incoming
                .iter()
                .filter(|edge| segment_at(segments, self.points.last_of(edge.0)).is_some())
            {
                let cost = self.points.edge_cost(self.function, edge);
                scratch.frontier.push((cost, self.points.of(edge.0).end));
                *border += cost;
            }
        }
        scratch.steps.push(step);
        Some(free)
    }

    /// Joins uses in neighbouring instructions that found no free register. Together they are heavy
    /// enough to take one, and apart they would each take one anyway.
    fn join_neighbours(&self, id: PieceId, scratch: &mut Scratch) {
        for anchor in 1..scratch.anchors.len() {
            let (before, after) = (&scratch.anchors[anchor - 1], &scratch.anchors[anchor]);
            let gap = before.range.end..after.range.start;
            let is_alone = |anchor: &Anchor| anchor.free == 0 && anchor.is_required;
            if is_alone(before)
                && is_alone(after)
                && gap.len() < 2 * PER_INST as usize
                && self.points.block_at(before.range.start)
                    == self.points.block_at(after.range.start)
                && covers(self.pieces.segments(id), gap.clone())
            {
                scratch.anchors[anchor].parent = scratch.region(anchor - 1);
                scratch.spans.push((gap, anchor));
            }
        }
    }

    fn make_pieces(&mut self, id: PieceId, splits: u8, scratch: &mut Scratch) {
        // Each part is its region, its points, and its anchor if it is one.
        let mut parts =
            SmallVec::<[_; 16]>::with_capacity(scratch.anchors.len() + scratch.spans.len());
        for anchor in 0..scratch.anchors.len() {
            parts.push((
                scratch.region(anchor),
                scratch.anchors[anchor].range.clone(),
                Some(anchor),
            ));
        }
        while let Some((range, anchor)) = scratch.spans.pop() {
            parts.push((scratch.region(anchor), range, None));
        }
        parts.sort_unstable_by_key(|(region, range, _)| (*region, range.start, range.end));
        let (segments, uses) = (&mut scratch.own_segments, &mut scratch.own_uses);
        for run in parts.chunk_by(|a, b| a.0 == b.0) {
            segments.clear();
            uses.clear();
            for (_, range, anchor) in run {
                clip(self.pieces.segments(id), range.clone(), segments);
                uses.extend(
                    anchor
                        .iter()
                        .flat_map(|&anchor| &scratch.uses[scratch.anchors[anchor].uses.clone()]),
                );
            }
            let Anchor { free, is_required, .. } = scratch.anchors[run[0].0];
            let is_single = run.len() == 1;
            if is_single && !is_required {
                continue;
            }
            let stage = if is_single { Stage::Minimal } else { Stage::Regions(splits + 1) };
            let piece = self.pieces.add(id, segments, uses, stage);
            if free == 0 || is_single {
                self.enqueue(piece);
            } else {
                self.give_best(piece, free);
            }
        }
    }
}

/// The sorted `segments` that have a point in `range`.
fn overlapping(segments: &[Segment], range: Range<Point>) -> impl Iterator<Item = Segment> {
    let rest = &segments[segments.partition_point(|segment| segment.end <= range.start)..];
    let clipped = rest.iter().map(move |segment| Segment {
        start: segment.start.max(range.start),
        end: segment.end.min(range.end),
        vreg: segment.vreg,
    });
    clipped.take_while(|segment| segment.start < segment.end)
}

fn covers(segments: &[Segment], range: Range<Point>) -> bool {
    overlapping(segments, range.clone()).map(|segment| segment.range().len()).sum::<usize>()
        == range.len()
}

/// Appends what `segments` have in `range` to `output`.
fn clip(segments: &[Segment], range: Range<Point>, output: &mut Vec<Segment>) {
    for segment in overlapping(segments, range) {
        match output.last_mut() {
            Some(last) if last.end == segment.start && last.vreg == segment.vreg => {
                last.end = segment.end
            }
            _ => output.push(segment),
        }
    }
}
