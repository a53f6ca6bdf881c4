//! Variables that can be set again, and their way into SSA.
//!
//! A block's first read of a variable that it has not set gives a stand-in. Once the graph is
//! whole, each stand-in becomes the nearest definition that dominates it: a `set`, or a parameter
//! at the iterated dominance frontier of those. Only parameters that some read reaches are made.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Builder, Operand, no_value};
use crate::analysis::{Cfg, Dominators};
use crate::{Block, Fault, Function, Op, Symbol, Type, Value};

/// A variable of the function that is being built. As an [`Operand`] it is its current value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    function: Symbol,
    index: u32,
    pub(super) ty: Type,
}

#[derive(Default)]
pub(super) struct Variables {
    list: Vec<Accesses>,
    /// What a variable holds at the end of a block so far, and whether the block has set it.
    latest: FxHashMap<(u32, Block), (Value, bool)>,
}

struct Accesses {
    ty: Type,
    setters: Vec<Block>,
    stand_ins: Vec<(Block, Value)>,
}

/// Variables.
impl Builder<'_> {
    /// A new variable, set to a first value. It has no address, and takes no memory.
    pub fn variable(&mut self, ty: Type, first: impl Into<Operand>) -> Variable {
        let (function, index) = (self.function.symbol(), self.variables.list.len() as u32);
        self.variables.list.push(Accesses { ty, setters: Vec::new(), stand_ins: Vec::new() });
        let variable = Variable { function, index, ty };
        self.set(variable, first);
        variable
    }

    /// The value that a variable has here. On a path that has not set it, that is unspecified.
    pub fn get(&mut self, variable: Variable) -> Value {
        if !self.owns(variable, "get") {
            return no_value();
        }
        let (block, Variables { list, latest }) = (self.current_block(), &mut self.variables);
        let stand_in = || {
            let inst = self.function.append(block, Op::Barrier, &[], &[variable.ty]);
            self.function.pop_inst(block);
            list[variable.index as usize].stand_ins.push((block, self.function.result(inst)));
            (self.function.result(inst), false)
        };
        latest.entry((variable.index, block)).or_insert_with(stand_in).0
    }

    /// Gives a variable a new value.
    pub fn set(&mut self, variable: Variable, value: impl Into<Operand>) {
        let (value, expected) = (self.constant(variable.ty, value), variable.ty);
        match Operand::from(value).fixed_type(&self.function) {
            None => self.misuse("set", Fault::Unknown("value")),
            Some(found) if found != expected => {
                self.misuse("set", Fault::Mismatch { what: "operand", index: 1, found, expected });
            }
            Some(_) if self.owns(variable, "set") => {
                let (block, Variables { list, latest }) =
                    (self.current_block(), &mut self.variables);
                if !latest.insert((variable.index, block), (value, true)).is_some_and(|it| it.1) {
                    list[variable.index as usize].setters.push(block);
                }
            }
            Some(_) => {}
        }
    }

    fn owns(&mut self, variable: Variable, method: &'static str) -> bool {
        let known = self.variables.list.get(variable.index as usize);
        let owns = variable.function == self.function.symbol()
            && known.is_some_and(|known| known.ty == variable.ty);
        if !owns {
            self.misuse(method, Fault::Rule("the variable belongs to another function"));
        }
        owns
    }
}

impl Variables {
    /// Replaces every stand-in.
    pub(super) fn resolve(&self, function: &mut Function, cfg: &Cfg, dominators: &Dominators) {
        if self.list.iter().all(|variable| variable.stand_ins.is_empty()) {
            return;
        }
        let graph = Graph::new(function, cfg, dominators);
        let mut found = Vec::new();
        for (index, variable) in (0..).zip(&self.list).filter(|it| !it.1.stand_ins.is_empty()) {
            let set_in = |block| self.latest.get(&(index, block)).filter(|it| it.1).map(|it| it.0);
            let mut search = Search::new(function, &graph, variable, &set_in);
            for &(block, stand_in) in &variable.stand_ins {
                found.push((graph.spans[block.index()].0, stand_in, search.at_start(block)));
            }
            search.pass_arguments();
        }

        // A variable may be set to a stand-in, but only to one from a dominator.
        found.sort_unstable();
        let mut meanings: Vec<Value> = (0..function.value_count()).map(Value::new).collect();
        for (_, stand_in, value) in found {
            meanings[stand_in.index()] = meanings[value.index()];
        }
        let replace = |values: &mut [Value]| {
            for value in values {
                *value = meanings.get(value.index()).copied().unwrap_or(*value);
            }
        };
        for block in function.blocks() {
            for index in 0..function.insts(block).len() {
                replace(function.args_mut(function.insts(block)[index]));
            }
            function.edges_mut(block).iter_mut().for_each(|edge| replace(edge.args_mut()));
        }
    }
}

/// What the searches for all variables share. Each table is by block.
struct Graph<'a> {
    dominators: &'a Dominators,
    /// The range that the blocks which it dominates take in preorder.
    spans: Vec<(u32, u32)>,
    frontiers: Vec<Vec<Block>>,
    /// Each edge into it, as a block and an index among that block's edges.
    incoming: Vec<Vec<(Block, usize)>>,
}

impl<'a> Graph<'a> {
    fn new(function: &Function, cfg: &Cfg, dominators: &'a Dominators) -> Self {
        let mut spans = vec![(0, 0); cfg.len()];
        for (number, &block) in dominators.preorder().iter().enumerate().rev() {
            let end = spans[block.index()].1.max(number as u32 + 1);
            spans[block.index()] = (number as u32, end);
            if let Some(parent) = dominators.parent(block) {
                spans[parent.index()].1 = spans[parent.index()].1.max(end);
            }
        }
        let mut incoming = vec![Vec::new(); cfg.len()];
        for block in function.blocks() {
            for (index, edge) in function.edges(block).iter().enumerate() {
                incoming[edge.target.index()].push((block, index));
            }
        }
        let mut frontiers = vec![Vec::new(); cfg.len()];
        for &join in dominators.preorder() {
            for &from in cfg.predecessors(join).iter().filter(|&&it| dominators.is_reachable(it)) {
                for block in std::iter::successors(Some(from), |&it| dominators.parent(it)) {
                    let frontier = &mut frontiers[block.index()];
                    if Some(block) == dominators.parent(join) || frontier.last() == Some(&join) {
                        break;
                    }
                    frontier.push(join);
                }
            }
        }
        Self { dominators, spans, frontiers, incoming }
    }

    /// The blocks where different values may meet, of a variable that these blocks set.
    fn joins(&self, setters: &[Block]) -> FxHashSet<Block> {
        let (mut joins, mut pending) = (FxHashSet::default(), setters.to_vec());
        while let Some(block) = pending.pop() {
            pending.extend(self.frontiers[block.index()].iter().filter(|&&it| joins.insert(it)));
        }
        joins
    }

    /// Cuts the preorder into runs that have the same nearest dominator among `blocks`, and gives
    /// the start of each with that dominator.
    fn runs(&self, mut blocks: Vec<Block>) -> Vec<(u32, Option<Block>)> {
        let span = |block: Block| self.spans[block.index()];
        blocks.retain(|&block| self.dominators.is_reachable(block));
        blocks.sort_unstable_by_key(|&block| span(block));
        let (mut runs, mut open) = (vec![(0, None)], Vec::new());
        for block in blocks.into_iter().map(Some).chain([None]) {
            let start = block.map_or(u32::MAX, |block| span(block).0);
            while let Some(closed) = open.pop_if(|last| span(*last).1 <= start) {
                runs.push((span(closed).1, open.last().copied()));
            }
            open.extend(block);
            runs.push((start, block));
        }
        runs
    }
}

/// Finds the values of one variable.
struct Search<'a> {
    function: &'a mut Function,
    graph: &'a Graph<'a>,
    ty: Type,
    /// The last value that a block sets it to.
    set_in: &'a dyn Fn(Block) -> Option<Value>,
    /// The blocks where its values meet, each with its parameter once that is needed.
    joins: FxHashMap<Block, Option<Value>>,
    /// See [`Graph::runs`], of the blocks that set it and the joins.
    runs: Vec<(u32, Option<Block>)>,
    /// The joins that have a parameter, but whose edges have no argument for it yet.
    pending: Vec<Block>,
}

impl<'a> Search<'a> {
    fn new(
        function: &'a mut Function,
        graph: &'a Graph<'a>,
        variable: &Accesses,
        set_in: &'a dyn Fn(Block) -> Option<Value>,
    ) -> Self {
        let joins = graph.joins(&variable.setters);
        let runs = graph.runs(variable.setters.iter().chain(&joins).copied().collect());
        let joins = joins.into_iter().map(|block| (block, None)).collect();
        Self { function, graph, ty: variable.ty, set_in, joins, runs, pending: Vec::new() }
    }

    fn at_start(&mut self, block: Block) -> Value {
        match (self.joins.get_mut(&block), self.graph.dominators.parent(block)) {
            (Some(param), _) => *param.get_or_insert_with(|| {
                self.pending.push(block);
                self.function.add_param(block, self.ty)
            }),
            (None, Some(parent)) => self.at_end(parent),
            (None, None) => self.function.undefined(self.ty),
        }
    }

    fn at_end(&mut self, block: Block) -> Value {
        let number = self.graph.spans[block.index()].0;
        let nearest = self.runs[self.runs.partition_point(|run| run.0 <= number) - 1].1;
        match nearest.filter(|_| self.graph.dominators.is_reachable(block)) {
            // If it does not set the variable it is a join, so this goes no deeper.
            Some(nearest) => (self.set_in)(nearest).unwrap_or_else(|| self.at_start(nearest)),
            None => self.function.undefined(self.ty),
        }
    }

    fn pass_arguments(mut self) {
        while let Some(join) = self.pending.pop() {
            for &(from, index) in &self.graph.incoming[join.index()] {
                let value = self.at_end(from);
                self.function.edges_mut(from)[index].push_arg(value);
            }
        }
    }
}
