//! Joins values into groups that share a register and a stack slot: a block parameter with its
//! arguments, and an output with the input that it is tied to.
//!
//! The most frequent copies go first, and two groups join unless they are live at once. A copy that
//! remains becomes a hint on both sides.

use tombolo_mir::{Function, Properties, VReg, pseudo};

use crate::liveness::{Hint, Segment, Use, Values};
use crate::piece::{PieceId, Pieces};
use crate::points::{PER_INST, Point, Points, WRITING};

/// A constant is only made ahead of a branch for an edge that is at least this likely.
const LIKELY_ENOUGH: f32 = 0.3;

/// A copy between two values, with the point at which each meets it.
#[derive(Clone, Copy)]
struct Copy {
    ends: [(VReg, Point); 2],
    cost: f32,
    may_join: bool,
}

pub(crate) fn coalesce(function: &Function, points: &Points, values: &mut Values) -> Pieces {
    let mut copies = edge_copies(function, points, values);
    tie_copies(points, values, &mut copies);
    copies.sort_by(|a, b| b.cost.total_cmp(&a.cost));
    let mut groups = Groups {
        parents: (0..values.infos.len() as u32).collect(),
        merged: vec![Vec::new(); values.infos.len()],
        spare: Vec::new(),
    };
    // After `longjmp`, a value must still be in its slot, though another was made from it since.
    let may_join = !function.is(Properties::CALLS_RETURNS_TWICE);
    for copy in copies {
        let [(a, _), (b, _)] = copy.ends;
        if may_join
            && copy.may_join
            && function.class(a) == function.class(b)
            && groups.join(values, a, b)
        {
            continue;
        }
        for ((vreg, point), partner) in copy.ends.into_iter().zip([b, a]) {
            // A value cannot enter a register between an instruction's reading and its writing.
            let start = point
                - Point::from(
                    point % PER_INST == WRITING && point != values.infos[vreg.index()].start,
                );
            let hint = Hint::Partner(partner);
            values.uses.push(Use {
                start,
                end: point + 1,
                vreg,
                cost: copy.cost,
                is_def: false,
                is_required: false,
                hint,
            });
        }
    }
    groups.into_pieces(function, values)
}

/// Whether joining would cost a value more than it saves, as it could no longer be rematerialised.
fn is_better_remade(points: &Points, values: &Values, vreg: VReg, at: Point) -> bool {
    let info = &values.infos[vreg.index()];
    info.recipe.is_some()
        && (info.use_count > 1 || points.block_at(info.start) != points.block_at(at))
}

fn edge_copies(function: &Function, points: &Points, values: &Values) -> Vec<Copy> {
    let mut copies = Vec::with_capacity(values.ties.len() + points.cfg.len());
    for block in function.blocks() {
        for (index, edge) in
            function[block].edges().iter().enumerate().filter(|(_, edge)| !edge.args().is_empty())
        {
            // Slightly more, so that these go before the ties of the same block.
            let cost = 1.01 * points.edge_cost(function, (block, index as u32));
            let is_unlikely = edge.probability < LIKELY_ENOUGH && !function.is(Properties::SMALL);
            for (&arg, &param) in edge.args().iter().zip(&function[edge.target].params) {
                let ends = [(arg, points.last_of(block)), (param, points.of(edge.target).start)];
                let is_remade = values
                    .recipe(arg)
                    .is_some_and(|recipe| is_unlikely || recipe.opcode() == pseudo::UNDEFINED);
                if !is_remade && !is_better_remade(points, values, arg, ends[0].1) {
                    copies.push(Copy { ends, cost, may_join: true });
                }
            }
        }
    }
    copies
}

fn tie_copies(points: &Points, values: &Values, copies: &mut Vec<Copy>) {
    // The values that a chain of ties leads to from a parameter. Where either input would do, such
    // a one is best: the result probably goes round a loop to that parameter again.
    let mut is_carried: Vec<bool> = values.infos.iter().map(|info| info.is_param).collect();
    for tie in &values.ties {
        let writing = tie.point + WRITING;
        let dying = [tie.alternative, Some(tie.input)]
            .into_iter()
            .flatten()
            .filter(|&input| !values.is_live_at(input, writing));
        let can_join = |input| !is_better_remade(points, values, input, writing);
        // Of equals, this takes the last.
        let Some(input) = dying.max_by_key(|&input| (can_join(input), is_carried[input.index()]))
        else {
            continue;
        };
        is_carried[tie.output.index()] = is_carried[input.index()];
        let ends = [(input, writing - 1), (tie.output, writing)];
        copies.push(Copy {
            ends,
            cost: points.cost(points.block_at(writing)),
            may_join: can_join(input),
        });
    }
}

/// Disjoint sets of values.
struct Groups {
    parents: Vec<u32>,
    /// The sorted segments of each set that has more than one value, kept with its root.
    merged: Vec<Vec<Segment>>,
    /// Empty lists, to be used again.
    spare: Vec<Vec<Segment>>,
}

impl Groups {
    fn root(&mut self, vreg: VReg) -> usize {
        let mut index = vreg.index();
        while self.parents[index] as usize != index {
            self.parents[index] = self.parents[self.parents[index] as usize];
            index = self.parents[index] as usize;
        }
        index
    }

    fn segments<'a>(&'a self, values: &'a Values, root: usize) -> &'a [Segment] {
        if self.merged[root].is_empty() {
            values.segments(VReg::new(root))
        } else {
            &self.merged[root]
        }
    }

    /// Makes one group of two, unless they overlap. Takes time for the smaller one, and for moving
    /// those of the larger one's segments that come after it.
    fn join(&mut self, values: &Values, a: VReg, b: VReg) -> bool {
        let mut roots = [self.root(a), self.root(b)];
        if roots[0] == roots[1] {
            return true;
        }
        roots.sort_by_key(|&root| self.segments(values, root).len());
        let [small, large] = roots;
        let others = self.segments(values, large);
        let overlaps = |segment: &Segment| {
            let next = others.partition_point(|other| other.end <= segment.start);
            others.get(next).is_some_and(|other| other.start < segment.end)
        };
        if self.segments(values, small).iter().any(overlaps) {
            return false;
        }
        let mut all = std::mem::take(&mut self.merged[large]);
        if all.is_empty() {
            let own = values.segments(VReg::new(large));
            all = self.spare.pop().unwrap_or_else(|| Vec::with_capacity(own.len() + 8));
            all.extend_from_slice(own);
        }
        let added = self.segments(values, small);
        let mut kept = all.len();
        all.extend_from_slice(added);
        for (before, segment) in added.iter().enumerate().rev() {
            let place = all[..kept].partition_point(|other| other.start < segment.start);
            all.copy_within(place..kept, place + before + 1);
            all[place + before] = *segment;
            kept = place;
        }
        self.merged[large] = all;
        if !self.merged[small].is_empty() {
            self.merged[small].clear();
            self.spare.push(std::mem::take(&mut self.merged[small]));
        }
        self.parents[small] = large as u32;
        true
    }

    fn into_pieces(mut self, function: &Function, values: &mut Values) -> Pieces {
        let vregs = (0..values.infos.len()).map(VReg::new);
        let mut roots = Vec::with_capacity(self.parents.len());
        roots.extend((0..self.parents.len()).filter(|&index| {
            self.parents[index] as usize == index && !values.segments(VReg::new(index)).is_empty()
        }));
        let mut ids = vec![PieceId::MAX; values.infos.len()];
        roots.iter().zip(0..).for_each(|(&root, id)| ids[root] = id);
        for vreg in vregs {
            let root = self.root(vreg);
            ids[vreg.index()] = ids[root];
            if !self.merged[root].is_empty() {
                values.infos[vreg.index()].recipe = None;
            }
        }
        // A counting sort of the uses by group. `ends` starts as the groups' starts.
        let mut ends = vec![0_u32; roots.len() + 1];
        values.uses.iter().for_each(|found| ends[ids[found.vreg.index()] as usize + 1] += 1);
        (1..ends.len()).for_each(|index| ends[index] += ends[index - 1]);
        // With room for the uses of the pieces that groups are split into.
        let mut sorted = Vec::with_capacity(2 * values.uses.len());
        sorted.extend_from_slice(&values.uses);
        for found in &values.uses {
            let end = &mut ends[ids[found.vreg.index()] as usize];
            sorted[*end as usize] = *found;
            *end += 1;
        }
        let mut pieces = Pieces::with_uses(sorted, ids);
        pieces.list.reserve(2 * roots.len());
        let mut start = 0;
        for (root, end) in roots.into_iter().zip(ends) {
            let is_constant = values.infos[root].recipe.is_some();
            pieces.add_group(
                self.segments(values, root),
                start..end,
                function.class(VReg::new(root)),
                is_constant,
            );
            start = end;
        }
        pieces
    }
}
