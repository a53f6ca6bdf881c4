//! The edges into each block, and small edits of the graph that several passes make.

use smallvec::SmallVec;
use tombolo_ir::{Block, Edge, Function, Inst, Op, Value};

/// An edge, as the block that it leaves and its index there.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct EdgeId {
    pub(super) from: Block,
    index: u32,
}

impl EdgeId {
    pub(super) fn new(from: Block, index: usize) -> Self {
        Self { from, index: index as u32 }
    }

    pub(super) fn index(self) -> usize {
        self.index as usize
    }

    #[inline]
    pub(super) fn of(self, function: &Function) -> &Edge {
        &function.edges(self.from)[self.index()]
    }

    pub(super) fn of_mut(self, function: &mut Function) -> &mut Edge {
        &mut function.edges_mut(self.from)[self.index()]
    }
}

/// The edges into each block, from the lowest block first.
pub(super) struct Inflow {
    starts: Vec<u32>,
    edges: Vec<EdgeId>,
}

impl Inflow {
    pub(super) fn new(function: &Function) -> Self {
        let mut starts = vec![0; function.blocks().len() + 1];
        for edge in function.blocks().flat_map(|block| function.edges(block)) {
            starts[edge.target.index()] += 1;
        }
        // Each start begins as its list's end, and the list is filled from the back.
        let mut end = 0;
        for start in &mut starts {
            end += *start;
            *start = end;
        }
        let mut edges = vec![EdgeId::new(function.entry(), 0); end as usize];
        for block in function.blocks().rev() {
            for (index, edge) in function.edges(block).iter().enumerate().rev() {
                starts[edge.target.index()] -= 1;
                edges[starts[edge.target.index()] as usize] = EdgeId::new(block, index);
            }
        }
        Self { starts, edges }
    }

    #[inline]
    pub(super) fn to(&self, block: Block) -> &[EdgeId] {
        &self.edges[self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize]
    }

    /// The edges into a block from earlier ones.
    pub(super) fn entering(&self, block: Block) -> &[EdgeId] {
        &self.to(block)[..self.to(block).partition_point(|edge| edge.from < block)]
    }

    /// Whether an edge leads back to this block, closing a cycle.
    #[inline]
    pub(super) fn is_header(&self, block: Block) -> bool {
        self.to(block).last().is_some_and(|edge| edge.from >= block)
    }
}

/// Has a block take one of its edges, whatever its terminator would have chosen.
pub(super) fn keep_only_edge(function: &mut Function, block: Block, index: usize) {
    let (terminator, edge) = (function.terminator(block), function.edges(block)[index].clone());
    function.set_op(terminator, Op::Jump);
    function.set_args(terminator, &[]);
    function.set_edges(block, [edge.with_case(None).with_weight(0)]);
}

/// Sends these edges, which lead to one block, through a new block that only jumps there.
pub(super) fn interpose(function: &mut Function, edges: &[EdgeId]) -> Block {
    let (target, middle) = (edges[0].of(function).target, function.add_block());
    let args: SmallVec<[Value; 8]> = if let [only] = edges {
        let args = only.of(function).args().into();
        only.of_mut(function).set_args(&[]);
        args
    } else {
        let params = SmallVec::<[Value; 8]>::from_slice(function.params(target));
        params.iter().map(|&param| function.add_param(middle, function.ty(param))).collect()
    };
    let jump = function.append(middle, Op::Jump, &[], &[]);
    function.set_position(jump, function.position(function.terminator(edges[0].from)));
    function.set_edges(middle, [Edge::new(target, &args)]);
    edges.iter().for_each(|edge| edge.of_mut(function).target = middle);
    middle
}

/// Puts an instruction that is in no block just before the terminator of `block`.
pub(super) fn push_before_end(function: &mut Function, block: Block, inst: Inst) {
    let terminator = function.pop_inst(block).expect("a block has a terminator");
    function.push_inst(block, inst);
    function.push_inst(block, terminator);
}

/// Emits an instruction with one result just before the terminator of `block`.
pub(super) fn emit_before_end(
    function: &mut Function,
    block: Block,
    op: Op,
    args: &[Value],
    ty: tombolo_ir::Type,
) -> Value {
    let terminator = function.pop_inst(block).expect("a block has a terminator");
    let inst = function.append(block, op, args, &[ty]);
    function.set_position(inst, function.position(terminator));
    function.push_inst(block, terminator);
    function.result(inst)
}

/// Replaces each operand in a block, its edges' arguments included, by what `map` gives for it.
#[inline]
pub(super) fn map_operands(function: &mut Function, block: Block, map: impl Fn(Value) -> Value) {
    for index in 0..function.insts(block).len() {
        let inst = function.insts(block)[index];
        function.args_mut(inst).iter_mut().for_each(|arg| *arg = map(*arg));
    }
    let args = function.edges_mut(block).iter_mut().flat_map(Edge::args_mut);
    args.for_each(|arg| *arg = map(*arg));
}

/// What stands for each value. A value that is newer than the table stands for itself.
pub(super) struct Substitution(Vec<Value>);

impl Substitution {
    pub(super) fn new(function: &Function) -> Self {
        Self((0..function.value_count()).map(Value::new).collect())
    }

    #[inline]
    pub(super) fn get(&self, value: Value) -> Value {
        self.0.get(value.index()).copied().unwrap_or(value)
    }

    #[inline]
    pub(super) fn set(&mut self, old: Value, new: Value) {
        self.0[old.index()] = new;
    }

    pub(super) fn apply(&self, function: &mut Function) {
        function.blocks().for_each(|block| map_operands(function, block, |value| self.get(value)));
    }
}
