//! Control-flow graphs.
//!
//! A graph's shape is a function of the IR that has no instructions. A block is that function's
//! block, a phi is a block's parameter, and a phi's slots are the arguments of the edges into it.
//! So the IR's analyses serve as they are, and an edge out of a branch needs no splitting.

mod normal_form;
mod phi;

pub use phi::{Phi, PhiStatus};
use rustc_hash::FxHashMap;
use tombolo_ir::analysis::{Cfg, Dominators, PostDominators};
use tombolo_ir::{self as ir, Block, Edge, Function, Signature, Symbol, Value};

use crate::arena::Home;
use crate::{Arena, Error, ErrorKind, Expr, IntoExpr, Node, Type};

/// A control-flow graph with one entry and one exit. As a node, its value is the exit's phi.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Graph(u32);

/// The type of every value of a shape. Those values only stand for nodes.
const STAND_IN: ir::Type = ir::Type::I64;

#[derive(Clone)]
pub(crate) struct GraphData {
    pub(crate) node: Expr,
    shape: Function,
    /// The phi that each parameter is.
    phis: FxHashMap<Value, Phi>,
    blocks: Vec<Contents>,
    exit: Block,
    /// The first wrong edit.
    fault: Option<String>,
    /// Those that are not incomplete. Any edit of a slot forgets them.
    statuses: FxHashMap<Phi, PhiStatus>,
    /// There until an edit ends the normal form.
    trees: Option<(Dominators, PostDominators)>,
}

#[derive(Clone, Default)]
struct Contents {
    instructions: Vec<Expr>,
    terminator: Option<Expr>,
    /// The edges into the block, each as its source and its place among the edges from there.
    predecessors: Vec<(Block, usize)>,
    /// For each edge out of the block, its place among the edges into its target.
    slots: Vec<usize>,
}

/// Building graphs. A wrong edit is left undone, and makes the graph [invalid](Self::check_graph).
impl Arena {
    /// A graph of an empty entry, and of an exit that returns its one phi, of type `result`.
    pub fn graph(&mut self, result: Type) -> Graph {
        let graph = Graph(self.graphs.len() as u32);
        let mut shape = Function::new(Symbol::new(0), Signature::default());
        let exit = shape.add_block();
        let node = self.add(Node::Graph(graph));
        let (phis, statuses) = Default::default();
        let blocks = vec![Contents::default(); 2];
        self.graphs.push(GraphData {
            node,
            shape,
            phis,
            blocks,
            exit,
            fault: None,
            statuses,
            trees: None,
        });
        let value = self.add_phi(graph, exit, result).expr();
        self.set_terminator(graph, exit, Node::Return { value });
        graph
    }

    /// Adds an empty block.
    pub fn block(&mut self, graph: Graph) -> Block {
        let data = self.edit(graph);
        data.blocks.push(Contents::default());
        data.shape.add_block()
    }

    /// Makes a node the last instruction of a block, and gives it back. It runs there, and wherever
    /// else it is used it stands for that value. What is trivial or in a block already stays as it is.
    pub fn append(&mut self, graph: Graph, block: Block, instruction: impl IntoExpr) -> Expr {
        let expr = instruction.into_expr(self);
        if !self.is_computed(expr) {
            self.edit(graph).blocks[block.index()].instructions.push(expr);
            self.entry_mut(expr).home = Home::Block { graph, block, number: 0 };
        }
        expr
    }

    /// Ends `from` with a goto. That makes it a predecessor of `target`, and so adds an empty slot
    /// to every phi there. It gives the index of those slots.
    pub fn goto(&mut self, graph: Graph, from: Block, target: Block) -> usize {
        let index = self.predecessors(graph, target).len();
        self.terminate(graph, from, Node::Goto { target, index }, &[target]);
        index
    }

    /// Ends `from` with a goto, and fills the new slots of the target's phis in their order.
    pub fn goto_with(
        &mut self,
        graph: Graph,
        from: Block,
        target: Block,
        values: impl IntoIterator<Item = impl IntoExpr>,
    ) {
        let index = self.goto(graph, from, target);
        let mut phis = self.phis(graph, target).collect::<Vec<_>>().into_iter();
        for value in values {
            match phis.next() {
                Some(phi) => self.set_slot(phi, index, value),
                None => {
                    self.refuse(graph, format!("{target} is given more values than it has phis"))
                }
            }
        }
    }

    /// Ends `from` with a goto to the exit, so that `value` is the graph's.
    pub fn leave(&mut self, graph: Graph, from: Block, value: impl IntoExpr) {
        self.goto_with(graph, from, self.exit_block(graph), [value]);
    }

    /// Ends `from` with a branch, and gives the index of the new slots in each successor.
    pub fn branch(
        &mut self,
        graph: Graph,
        from: Block,
        condition: impl IntoExpr,
        then: Block,
        otherwise: Block,
    ) -> [usize; 2] {
        let [first, second] = [then, otherwise].map(|it| self.predecessors(graph, it).len());
        let condition = condition.into_expr(self);
        self.terminate(
            graph,
            from,
            Node::Branch { condition, then, otherwise },
            &[then, otherwise],
        );
        [first, second + usize::from(then == otherwise)]
    }

    fn terminate(&mut self, graph: Graph, from: Block, terminator: Node, targets: &[Block]) {
        if self.terminator(graph, from).is_some() {
            return self.refuse(graph, format!("{from} is given a second terminator"));
        }
        if targets.contains(&self.entry_block(graph)) {
            return self.refuse(graph, format!("{from} leads back to the entry"));
        }
        self.set_terminator(graph, from, terminator);
        let data = self.edit(graph);
        data.forget_statuses();
        let empty = data.shape.undefined(STAND_IN);
        let mut edges = Vec::new();
        for (edge, &target) in targets.iter().enumerate() {
            edges.push(Edge::new(target, &vec![empty; data.shape.params(target).len()]));
            let slot = data.blocks[target.index()].predecessors.len();
            data.blocks[target.index()].predecessors.push((from, edge));
            data.blocks[from.index()].slots.push(slot);
        }
        data.shape.set_edges(from, edges);
    }

    fn set_terminator(&mut self, graph: Graph, block: Block, terminator: Node) {
        let expr = self.add(terminator);
        self.entry_mut(expr).home = Home::Block { graph, block, number: 0 };
        self.edit(graph).blocks[block.index()].terminator = Some(expr);
    }

    /// A graph with the blocks, edges and phis of another, but with no instructions and empty slots.
    pub(crate) fn copy_shape(&mut self, original: Graph) -> Graph {
        let graph = Graph(self.graphs.len() as u32);
        let node = self.add(Node::Graph(graph));
        let (phis, statuses) = Default::default();
        let mut data =
            GraphData { node, phis, statuses, trees: None, ..self.data(original).clone() };
        let empty = data.shape.undefined(STAND_IN);
        for block in data.shape.blocks() {
            for (phi, &param) in
                self.phis(original, block).collect::<Vec<_>>().iter().zip(data.shape.params(block))
            {
                self.set_position(self.position(phi.expr()));
                let copy = self.add(self[phi.expr()].clone());
                self.entry_mut(copy).home = Home::Block { graph, block, number: 0 };
                data.phis.insert(param, Phi(copy));
            }
            data.shape.edges_mut(block).iter_mut().for_each(|edge| edge.args_mut().fill(empty));
            data.blocks[block.index()].instructions.clear();
            data.blocks[block.index()].terminator = None;
        }
        self.graphs.push(data);
        graph
    }

    /// Ends a block of a [copied shape](Self::copy_shape), and fills the slots of its edges.
    pub(crate) fn complete_block(
        &mut self,
        graph: Graph,
        block: Block,
        terminator: impl FnOnce(&[usize]) -> Node,
        values: Vec<Vec<Option<Expr>>>,
    ) -> Expr {
        let terminator = terminator(&self.data(graph).blocks[block.index()].slots);
        self.set_terminator(graph, block, terminator);
        for (edge, values) in values.into_iter().enumerate() {
            for (phi, value) in values.into_iter().enumerate() {
                value.into_iter().for_each(|value| self.edit(graph).fill(block, edge, phi, value));
            }
        }
        self.terminator(graph, block).expect("it has just been set")
    }

    fn refuse(&mut self, graph: Graph, fault: String) {
        self.edit(graph).fault.get_or_insert(fault);
    }

    fn edit(&mut self, graph: Graph) -> &mut GraphData {
        let data = &mut self.graphs[graph.0 as usize];
        data.trees = None;
        data
    }

    pub(crate) fn data(&self, graph: Graph) -> &GraphData {
        &self.graphs[graph.0 as usize]
    }
}

/// Reading graphs.
impl Arena {
    /// The block at which a graph starts. No edge may lead to it.
    pub fn entry_block(&self, graph: Graph) -> Block {
        self.data(graph).shape.entry()
    }

    /// The block at which a graph ends.
    pub fn exit_block(&self, graph: Graph) -> Block {
        self.data(graph).exit
    }

    /// Every block, in order.
    pub fn blocks(&self, graph: Graph) -> impl ExactSizeIterator<Item = Block> + use<> {
        self.data(graph).shape.blocks()
    }

    /// How many blocks a graph has.
    pub fn block_count(&self, graph: Graph) -> usize {
        self.blocks(graph).len()
    }

    /// How many phis, instructions and terminators a graph has.
    pub fn instruction_count(&self, graph: Graph) -> usize {
        self.blocks(graph).map(|block| self.owned(graph, block).count()).sum()
    }

    /// A block's instructions, without its phis and its terminator.
    pub fn instructions(&self, graph: Graph, block: Block) -> &[Expr] {
        &self.data(graph).blocks[block.index()].instructions
    }

    /// The goto, branch or return that ends a block.
    pub fn terminator(&self, graph: Graph, block: Block) -> Option<Expr> {
        self.data(graph).blocks[block.index()].terminator
    }

    /// Where a block's edges lead.
    pub fn successors(&self, graph: Graph, block: Block) -> impl ExactSizeIterator<Item = Block> {
        self.data(graph).shape.edges(block).iter().map(|edge| edge.target)
    }

    /// Where the edges into a block come from, in the order of its phis' slots.
    pub fn predecessors(&self, graph: Graph, block: Block) -> impl ExactSizeIterator<Item = Block> {
        self.data(graph).blocks[block.index()].predecessors.iter().map(|&(source, _)| source)
    }

    /// The index of the slots that belong to the first edge from `predecessor` to `block`.
    pub fn predecessor_index(
        &self,
        graph: Graph,
        block: Block,
        predecessor: Block,
    ) -> Option<usize> {
        let edge = self.successors(graph, predecessor).position(|target| target == block)?;
        Some(self.data(graph).blocks[predecessor.index()].slots[edge])
    }

    /// The edges of a graph, for the analyses of the IR.
    pub fn cfg(&self, graph: Graph) -> Cfg {
        Cfg::of(&self.data(graph).shape)
    }

    /// Whether [`check_graph`](Self::check_graph) finds no fault.
    pub fn is_valid(&self, graph: Graph) -> bool {
        self.check_graph(graph).is_ok()
    }

    /// Checks that no edit was wrong, and that each block that can be reached has a terminator and
    /// fills its successors' slots, but for those of type `void`. A block need not lead to the exit.
    pub fn check_graph(&self, graph: Graph) -> Result<(), Error> {
        let data = self.data(graph);
        let unfinished = |block: Block| {
            if self.terminator(graph, block).is_none() {
                return Some(format!("{block} has no terminator"));
            }
            self.successors(graph, block).enumerate().find_map(|(edge, target)| {
                let mut slots = self.phis(graph, target).zip(self.edge_values(graph, block, edge));
                let is_missing = |(phi, value): (Phi, Option<Expr>)| {
                    value.is_none() && self.phi_type(phi) != Type::VOID
                };
                slots.any(is_missing).then(|| format!("a phi of {target} has no value for {block}"))
            })
        };
        let fault = (data.fault.clone())
            .or_else(|| self.cfg(graph).reverse_postorder().into_iter().find_map(unfinished));
        fault.map_or(Ok(()), |it| Err(Error::new(ErrorKind::Malformed, it).at(self, data.node)))
    }

    /// The type of the exit's phi.
    pub(crate) fn graph_type(&self, graph: Graph) -> Type {
        let mut phis = self.phis(graph, self.exit_block(graph));
        self.phi_type(phis.next().expect("the exit has a phi"))
    }

    /// A block's phis, instructions and terminator.
    pub(crate) fn owned(&self, graph: Graph, block: Block) -> impl Iterator<Item = Expr> {
        let instructions = self.instructions(graph, block).iter().copied();
        self.phis(graph, block)
            .map(Phi::expr)
            .chain(instructions)
            .chain(self.terminator(graph, block))
    }
}
