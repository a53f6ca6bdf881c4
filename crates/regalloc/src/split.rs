//! Splits a piece at the borders of loops.
//!
//! A value that is busy in one loop and idle elsewhere is light as a whole. Its part in that loop is
//! heavy, and can take a register from values that only pass through.

use smallvec::SmallVec;
use tombolo_ir::analysis::{Dominators, Loop, Loops};
use tombolo_mir::{Block, Properties};

use crate::assign::Allocator;
use crate::liveness::{Segment, Use};
use crate::piece::{PieceId, Stage};
use crate::points::Points;

/// Loops that are nested deeper than this are not told apart.
const DEEPEST: u32 = 8;

/// What a piece has in one loop, or outside them all.
#[derive(Default)]
pub(crate) struct Part {
    segments: Vec<Segment>,
    uses: Vec<Use>,
}

impl Allocator<'_> {
    /// Makes a piece of each loop just inside `scope` that uses the value, if that is `wanted`.
    /// The rest moves on to the next stage.
    pub(crate) fn split_into_loops(&mut self, id: PieceId, mut scope: Option<Loop>, wanted: bool) {
        let points = self.points;
        let is_local = self.is_local(id);
        if wanted && !is_local && !self.function.is(Properties::SMALL | Properties::UNOPTIMIZED) {
            let loops = self
                .loops
                .get_or_insert_with(|| Loops::new(&points.cfg, &Dominators::new(&points.cfg)));
            let mut parts = std::mem::take(&mut self.parts);
            while let Some(chosen) = divide(
                self.pieces.segments(id),
                self.pieces.uses(id),
                loops,
                scope,
                points,
                &mut parts,
            ) {
                match chosen[..] {
                    [only] if parts[1].segments.is_empty() => scope = Some(only),
                    _ => {
                        let stages = chosen
                            .into_iter()
                            .map(|id| Stage::Loops(Some(id)))
                            .chain([Stage::Regions(0)]);
                        for (part, stage) in parts.iter().zip(stages) {
                            if !part.uses.is_empty() {
                                let piece = self.pieces.add(id, &part.segments, &part.uses, stage);
                                self.enqueue(piece);
                            }
                        }
                        self.parts = parts;
                        return;
                    }
                }
            }
            self.parts = parts;
        }
        self.pieces.get_mut(id).stage = Stage::Regions(0);
        self.enqueue(id);
    }
}

/// The loops just inside `scope` whose uses cost more than a load on the way in, if there are any.
/// `parts` then starts with one for each of them and one for the rest.
fn divide(
    segments: &[Segment],
    uses: &[Use],
    loops: &Loops,
    scope: Option<Loop>,
    points: &Points,
    parts: &mut Vec<Part>,
) -> Option<SmallVec<[Loop; 4]>> {
    let child_at = |block: Block| {
        let innermost = loops.innermost(block).filter(|_| loops.depth(block) <= DEEPEST);
        std::iter::successors(innermost, |&id| loops.parent(id))
            .find(|&id| loops.parent(id) == scope)
    };
    let mut costs: SmallVec<[(Loop, f32); 32]> = uses
        .iter()
        .filter_map(|found| Some((child_at(points.block_at(found.start))?, found.cost)))
        .collect();
    costs.sort_by_key(|&(id, _)| id.index());
    let pays = |run: &&[(Loop, f32)]| {
        let id = run[0].0;
        let entries = points
            .cfg
            .predecessors(loops.header(id))
            .iter()
            .filter(|&&block| !loops.contains(id, block));
        run.iter().map(|&(_, cost)| cost).sum::<f32>()
            > entries.map(|&block| points.cost(block)).sum()
    };
    let chosen: SmallVec<[Loop; 4]> =
        costs.chunk_by(|a, b| a.0 == b.0).filter(pays).map(|run| run[0].0).collect();
    if chosen.is_empty() {
        return None;
    }
    parts.resize_with(parts.len().max(chosen.len() + 1), Part::default);
    for part in &mut parts[..=chosen.len()] {
        part.segments.clear();
        part.uses.clear();
    }
    let part_of = |block| {
        let position = child_at(block)
            .and_then(|id| chosen.binary_search_by_key(&id.index(), |id| id.index()).ok());
        position.unwrap_or(chosen.len())
    };
    for segment in segments {
        for block in points.blocks_in(segment.range()) {
            let (start, end) =
                (segment.start.max(points.of(block).start), segment.end.min(points.of(block).end));
            let own = &mut parts[part_of(block)].segments;
            match own.last_mut() {
                Some(last) if last.end == start && last.vreg == segment.vreg => last.end = end,
                _ => own.push(Segment { start, end, vreg: segment.vreg }),
            }
        }
    }
    uses.iter().for_each(|found| parts[part_of(points.block_at(found.start))].uses.push(*found));
    Some(chosen)
}
