//! Lowers each switch to a search tree of compares, with a jump table for each dense run of cases.
//!
//! Adds blocks at the end: normalise afterwards. A switch of n cases takes O(n log n).

use rustc_hash::FxHashMap;
use tombolo_ir::{Block, Edge, Function, FunctionAttributes, IntCondition, Op, Type, Value};

use crate::Editor;

/// The fewest ranges that are worth a table.
const FEWEST_IN_TABLE: usize = 5;

/// Replaces every [`Op::Switch`]. Jump tables take an index of type `word`.
pub fn lower_switches(function: &mut Function, word: Type) {
    for block in function.blocks() {
        let switch = function.terminator(block);
        if function.op(switch) == Op::Switch {
            function.pop_inst(block);
            let small = function.attributes().contains(FunctionAttributes::SMALL);
            let mut editor = Editor::new(function);
            editor.switch_to(block);
            editor.stand_for(switch);
            let value = editor.function().args(switch)[0];
            let edges = editor.function().edges(block).to_vec();
            Lowering { editor, word, small, value, edges }.run();
        }
    }
}

/// Consecutive cases that take one edge.
#[derive(Clone, Copy)]
struct Range {
    low: i64,
    high: i64,
    edge: usize,
    weight: u32,
}

/// What one leaf of the tree tests for: one range, or several through a table.
type Cluster<'a> = &'a [Range];

struct Lowering<'f> {
    editor: Editor<'f>,
    word: Type,
    small: bool,
    value: Value,
    /// The switch's edges. The first is the default.
    edges: Vec<Edge>,
}

impl Lowering<'_> {
    fn run(mut self) {
        if self.editor.ty(self.value).bits() > 64 {
            return self.compare_each();
        }
        let (ranges, bounds) = self.ranges();
        let clusters = self.clusters(&ranges);
        let mut work = vec![(self.editor.block(), &clusters[..], bounds)];
        while let Some((block, clusters, (low, high))) = work.pop() {
            self.editor.switch_to(block);
            if clusters.len() <= if self.small { 8 } else { 3 } {
                self.test_in_turn(clusters, (low, high));
                continue;
            }
            let (below, above) = clusters.split_at(clusters.len() / 2);
            let pivot = above[0][0].low;
            let is_below = self.editor.compare_with(IntCondition::Slt, self.value, pivot);
            let halves = [(below, (low, pivot - 1)), (above, (pivot, high))];
            let edges = halves.map(|(half, bounds)| {
                let block = self.editor.function_mut().add_block();
                work.push((block, half, bounds));
                Edge::new(block, &[]).with_weight(weight_of(half))
            });
            self.end(Op::Branch, &[is_below], edges);
        }
    }

    /// The plain way, for integers too wide to sort as `i64`.
    fn compare_each(mut self) {
        for index in 1..self.edges.len() {
            let case = self.edges[index].case().expect("a case on all but the default");
            let is_equal = self.editor.compare(IntCondition::Eq, self.value, case);
            let next = self.editor.function_mut().add_block();
            self.end(Op::Branch, &[is_equal], [self.edge(index, 0), Edge::new(next, &[])]);
            self.editor.switch_to(next);
        }
        self.end(Op::Jump, &[], [self.edge(0, 0)]);
    }

    /// Widens the value to at least a word, and gives the sorted ranges and the value's bounds.
    fn ranges(&mut self) -> (Vec<Range>, (i64, i64)) {
        let bits = self.editor.ty(self.value).bits();
        let mut first_like = FxHashMap::default();
        let mut cases = Vec::with_capacity(self.edges.len());
        for (index, edge) in self.edges.iter().enumerate() {
            let first = *first_like.entry((edge.target, edge.args())).or_insert(index);
            if let Some(case) =
                edge.case().and_then(|case| self.editor.as_number(case)).filter(|_| first != 0)
            {
                cases.push(Range {
                    low: case,
                    high: case,
                    edge: first,
                    weight: edge.weight.max(1),
                });
            }
        }
        let mut bounds = (i64::MIN >> (64 - bits), i64::MAX >> (64 - bits));
        if bits < self.word.bits() {
            // Cases from 128 up are more likely large bytes than negative ones.
            let is_unsigned = cases.iter().any(|case| case.low < bounds.0 / 2);
            let extend = if is_unsigned { Op::ZExt } else { Op::SExt };
            self.value = self.editor.emit(extend, &[self.value], self.word);
            if is_unsigned {
                bounds = (0, (1 << bits) - 1);
                cases.iter_mut().for_each(|case| {
                    (case.low, case.high) = (case.low & bounds.1, case.low & bounds.1)
                });
            }
        }
        cases.sort_unstable_by_key(|case| case.low);
        cases.dedup_by(|next, range| {
            let continues = next.edge == range.edge && next.low - 1 == range.high;
            if continues {
                (range.high, range.weight) = (next.high, range.weight.saturating_add(next.weight));
            }
            continues
        });
        (cases, bounds)
    }

    fn clusters<'a>(&self, ranges: &'a [Range]) -> Vec<Cluster<'a>> {
        let (entries_per_range, widest_gap) = if self.small { (4, 8) } else { (10, 24) };
        let is_dense = |run: &[Range]| {
            run.len() >= FEWEST_IN_TABLE
                && run[run.len() - 1].high.abs_diff(run[0].low)
                    < entries_per_range * run.len() as u64
        };
        if is_dense(ranges) {
            return vec![ranges];
        }
        let runs = ranges.chunk_by(|range, next| next.low.abs_diff(range.high) <= widest_gap);
        runs.flat_map(|run| run.chunks(if is_dense(run) { run.len() } else { 1 })).collect()
    }

    /// Tests the clusters one after another, given that the value is within `bounds`.
    fn test_in_turn(&mut self, clusters: &[Cluster<'_>], mut bounds: (i64, i64)) {
        let function = self.editor.function();
        let has_default = !matches!(function.insts(self.edges[0].target), &[only] if function.op(only) == Op::Unreachable);
        for (index, &cluster) in clusters.iter().enumerate() {
            let (low, high) = (cluster[0].low, cluster[cluster.len() - 1].high);
            let later = &clusters[index + 1..];
            if later.is_empty() && (!has_default || (low, high) == bounds) {
                let offset = self.offset_in(cluster);
                return self.dispatch(cluster, offset);
            }
            let offset = self.offset_in(cluster);
            let is_inside = match offset {
                None => self.editor.compare_with(IntCondition::Eq, self.value, low),
                Some(offset) => {
                    self.editor.compare_with(IntCondition::Ule, offset, high.wrapping_sub(low))
                }
            };
            let (here, next) = (self.editor.block(), self.editor.function_mut().add_block());
            let inside = if let [range] = cluster {
                self.edge(range.edge, range.weight)
            } else {
                let table = self.editor.function_mut().add_block();
                self.editor.switch_to(table);
                self.dispatch(cluster, offset);
                self.editor.switch_to(here);
                Edge::new(table, &[]).with_weight(weight_of(&[cluster]))
            };
            let onward = weight_of(later).saturating_add(self.edges[0].weight.max(1));
            self.end(Op::Branch, &[is_inside], [inside, Edge::new(next, &[]).with_weight(onward)]);
            self.editor.switch_to(next);
            if low == bounds.0 {
                bounds.0 = high.saturating_add(1);
            }
        }
        self.end(Op::Jump, &[], [self.edge(0, 0)]);
    }

    /// How far the value is past the start of a cluster that has more than one case.
    fn offset_in(&mut self, cluster: Cluster<'_>) -> Option<Value> {
        let low = cluster[0].low;
        (low != cluster[cluster.len() - 1].high)
            .then(|| self.editor.with_number(Op::Sub, self.value, low))
    }

    /// Ends the block, given that the value is `offset` into the cluster.
    fn dispatch(&mut self, cluster: Cluster<'_>, offset: Option<Value>) {
        let (Some(offset), [first, .., last]) = (offset, cluster) else {
            return self.end(Op::Jump, &[], [self.edge(cluster[0].edge, 0)]);
        };
        let mut landings = FxHashMap::default();
        let mut table = Vec::with_capacity(last.high.abs_diff(first.low) as usize + 1);
        for range in cluster {
            let before = range.low.abs_diff(first.low) as usize;
            for (edge, end) in
                [(0, before), (range.edge, range.high.abs_diff(first.low) as usize + 1)]
            {
                if table.len() < end {
                    let target = *landings.entry(edge).or_insert_with(|| self.landing(edge));
                    table.resize(end, Edge::new(target, &[]).with_weight(self.edges[edge].weight));
                }
            }
        }
        let index = self.editor.resize(Op::ZExt, offset, self.word);
        self.end(Op::JumpTable, &[index], table);
    }

    /// A block with no parameters that does what taking the edge does.
    fn landing(&mut self, edge: usize) -> Block {
        let edge = self.edge(edge, 0);
        if edge.args().is_empty() {
            return edge.target;
        }
        let function = self.editor.function_mut();
        let block = function.add_block();
        function.append(block, Op::Jump, &[], &[]);
        function.set_edges(block, [edge]);
        block
    }

    fn edge(&self, index: usize, weight: u32) -> Edge {
        self.edges[index].clone().with_case(None).with_weight(weight)
    }

    fn end(&mut self, op: Op, args: &[Value], edges: impl IntoIterator<Item = Edge>) {
        self.editor.emit_exactly(op, args, &[]);
        let block = self.editor.block();
        self.editor.function_mut().set_edges(block, edges);
    }
}

fn weight_of(clusters: &[Cluster<'_>]) -> u32 {
    clusters.iter().copied().flatten().fold(0, |sum: u32, range| sum.saturating_add(range.weight))
}
