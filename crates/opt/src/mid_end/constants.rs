//! Propagates constants and copies along the edges that can be taken, and drops the other edges.
//!
//! As in Wegman and Zadeck's algorithm, a loop's parameter is supposed to keep its first value
//! until a backward edge gives it another. The walk then starts again at the header. That happens
//! at most once for each parameter, and a walk that takes too long is replaced by one that supposes
//! nothing, so the pass is linear.

use std::cell::OnceCell;

use tombolo_ir::analysis::{Cfg, Dominators, normalize};
use tombolo_ir::{Block, Def, Function, Value};

use super::fold::{constant, evaluate, taken_edge};
use super::graph::{EdgeId, Inflow, Substitution, keep_only_edge};
use super::program::Program;

/// How often the average block may be visited.
const MOST_VISITS: usize = 10;

/// The edges that a block may leave by.
#[derive(Clone, Copy, PartialEq)]
enum Leaves {
    /// It is never reached.
    Never,
    By(usize),
    Anyhow,
}

pub(super) fn propagate_constants(function: &mut Function, program: &Program<'_>) -> bool {
    let count = function.blocks().len();
    let mut solver = Solver {
        inflow: Inflow::new(function),
        dominators: OnceCell::new(),
        values: Substitution::new(function),
        varies: vec![false; function.value_count()],
        leaves: vec![Leaves::Never; count],
        is_opaque: vec![false; count],
        function,
        program,
    };
    let (mut next, mut visits) = (0, 0);
    while next < count {
        next = solver.visit(Block::new(next)).map_or(next + 1, Block::index);
        visits += 1;
        if visits == MOST_VISITS * count {
            solver
                .function
                .blocks()
                .for_each(|it| solver.is_opaque[it.index()] = solver.inflow.is_header(it));
            next = 0;
        }
    }
    solver.finish()
}

struct Solver<'a> {
    function: &'a mut Function,
    program: &'a Program<'a>,
    inflow: Inflow,
    dominators: OnceCell<Dominators>,
    values: Substitution,
    /// The parameters that have been seen to change in their loop.
    varies: Vec<bool>,
    leaves: Vec<Leaves>,
    /// The blocks that count as reached with any arguments.
    is_opaque: Vec<bool>,
}

impl Solver<'_> {
    fn is_taken(&self, edge: EdgeId) -> bool {
        let leaves = self.leaves[edge.from.index()];
        leaves == Leaves::Anyhow || leaves == Leaves::By(edge.index())
    }

    /// Gives the header to go back to, if what was supposed of it is wrong.
    fn visit(&mut self, block: Block) -> Option<Block> {
        let is_reached = block == self.function.entry()
            || self.is_opaque[block.index()]
            || self.inflow.entering(block).iter().any(|&edge| self.is_taken(edge));
        self.leaves[block.index()] = Leaves::Never;
        if !is_reached {
            return None;
        }
        for (index, &param) in self.function.params(block).iter().enumerate() {
            let taken = self.inflow.entering(block).iter().filter(|&&edge| self.is_taken(edge));
            let mut args = taken.map(|edge| self.values.get(edge.of(self.function).args()[index]));
            let first = args
                .next()
                .filter(|_| !self.varies[param.index()] && !self.is_opaque[block.index()]);
            let value = first.and_then(|first| args.try_fold(first, |a, b| self.meet(block, a, b)));
            self.values.set(param, value.unwrap_or(param));
        }
        for index in 0..self.function.insts(block).len() {
            let inst = self.function.insts(block)[index];
            let Some(result) = self.function.results(inst).next() else { continue };
            let def = evaluate(self.program, self.function, inst, |it| self.known(it));
            let value = def.map(|def| self.function.constant(self.function.ty(result), def));
            self.values.set(result, value.unwrap_or(result));
        }
        let taken = taken_edge(self.function, block, |it| self.known(it));
        self.leaves[block.index()] = taken.map_or(Leaves::Anyhow, Leaves::By);
        let edges = (0..self.function.edges(block).len()).map(|index| EdgeId::new(block, index));
        edges.filter_map(|edge| self.check_backward(edge)).min()
    }

    fn known(&self, value: Value) -> Option<Def> {
        constant(self.function, self.values.get(value))
    }

    /// The one value that will do in `block` for both of these.
    fn meet(&self, block: Block, a: Value, b: Value) -> Option<Value> {
        let is_available = |value| {
            self.function.home(value).is_none_or(|home| {
                let tree = self.dominators.get_or_init(|| Dominators::new(&Cfg::of(self.function)));
                home != block && tree.dominates(home, block)
            })
        };
        match (self.function.def(a), self.function.def(b)) {
            _ if a == b => Some(a),
            (Def::Undefined, _) => is_available(b).then_some(b),
            (_, Def::Undefined) => is_available(a).then_some(a),
            _ => None,
        }
    }

    fn check_backward(&mut self, id: EdgeId) -> Option<Block> {
        let edge = id.of(self.function);
        if edge.target > id.from || !self.is_taken(id) {
            return None;
        }
        // A cycle with several entries may be entered only from later blocks.
        let mut is_wrong = self.leaves[edge.target.index()] == Leaves::Never;
        self.is_opaque[edge.target.index()] |= is_wrong;
        for (&param, &arg) in self.function.params(edge.target).iter().zip(edge.args()) {
            let supposed = self.values.get(param);
            if supposed != param
                && self.meet(edge.target, supposed, self.values.get(arg)) != Some(supposed)
            {
                self.varies[param.index()] = true;
                is_wrong = true;
            }
        }
        is_wrong.then_some(edge.target)
    }

    fn finish(self) -> bool {
        let Self { function, values, leaves, .. } = self;
        let (mut values_change, mut edges_go, mut insts) = (false, false, Vec::new());
        for block in function.blocks().filter(|it| leaves[it.index()] != Leaves::Never) {
            let is_replaced = |value| values.get(value) != value;
            values_change |= function.params(block).iter().copied().any(is_replaced);
            function.drain_insts(block, &mut insts);
            for inst in insts.drain(..) {
                if function.results(inst).any(is_replaced) {
                    values_change = true;
                } else {
                    function.push_inst(block, inst);
                }
            }
            if let Leaves::By(index) = leaves[block.index()] {
                keep_only_edge(function, block, index);
                edges_go = true;
            }
        }
        if edges_go {
            normalize(function);
        }
        if values_change {
            values.apply(function);
        }
        values_change || edges_go
    }
}
