//! Conditional expressions and graphs.

use tombolo_ir::analysis::Dominators;
use tombolo_ir::{Block, Value};

use super::Task::{Compute, Control, Use};
use super::{Lowered, Lowering, Result};
use crate::{Error, ErrorKind, Expr, Graph, Node, Type};

/// A graph that is being lowered.
pub(super) struct Run {
    graph: Graph,
    dominators: Dominators,
    /// The block of the function at which each of the graph's starts.
    starts: Vec<Block>,
    /// The graph's block that is being lowered.
    current: Block,
}

/// Blocks are the function's, but for those of a [`Run`]'s graph in `Block` and `Edge`.
pub(super) enum Task {
    /// Pops a condition, and plans the arms of this `If`.
    Fork { expr: Expr, then: Expr, otherwise: Expr },
    /// Goes on in this block.
    Enter(Block),
    /// Pops so many values, and jumps to this block with them.
    Jump(Block, usize),
    /// Goes on in this block, and pushes its parameter.
    Join(Block),
    /// Plans the instructions of a block.
    Block(Block),
    /// Pops an instruction's value.
    Define(Expr),
    /// Pops a condition, and plans both edges of the present block.
    Branch,
    /// Plans the slots of the present block's edge with this index, and the jump.
    Edge(usize, Block),
    /// Pushes the value of the graph.
    Leave,
}

impl Lowering<'_> {
    pub(super) fn plan_if(&mut self, expr: Expr, condition: Expr, then: Expr, otherwise: Expr) {
        self.tasks.extend([Control(Task::Fork { expr, then, otherwise }), Use(condition)]);
    }

    pub(super) fn plan_graph(&mut self, expr: Expr, graph: Graph) -> Result {
        self.arena.check_graph(graph)?;
        if !self.open.insert(expr) {
            return Err(Error::new(ErrorKind::Malformed, "a graph is part of itself"));
        }
        let (cfg, entry) = (self.arena.cfg(graph), self.arena.entry_block(graph));
        let (mut order, exit) = (cfg.reverse_postorder(), self.arena.exit_block(graph));
        order.retain(|&block| block != exit);
        order.push(exit);

        // What cannot be reached is left out. Any block will do for its start.
        let mut starts = vec![self.frame().block; cfg.len()];
        for &block in order.iter().filter(|&&block| block != entry) {
            starts[block.index()] = self.function().add_block();
            for ty in self.phi_types(graph, block) {
                let held = self.held(ty);
                self.function().add_param(starts[block.index()], held);
            }
        }
        self.runs.push(Run { graph, dominators: Dominators::new(&cfg), starts, current: entry });
        self.tasks.push(Control(Task::Leave));
        self.tasks.extend(order.into_iter().rev().map(|block| Control(Task::Block(block))));
        Ok(())
    }

    /// Whether a block of a run has run on every way to the present node.
    pub(super) fn has_run(&self, (run, block): (usize, Block)) -> bool {
        let Run { dominators, current, .. } = &self.runs[run];
        block == *current || dominators.dominates(block, *current)
    }

    pub(super) fn perform_control(&mut self, task: Task) -> Result {
        match task {
            Task::Fork { expr, then, otherwise } => {
                let [condition] = self.pop_values()?;
                let (held, join) = (self.held(self.arena.known(expr)), self.function().add_block());
                self.function().add_param(join, held);
                self.tasks.push(Control(Task::Join(join)));
                for (arm, value) in self.fork(condition).into_iter().zip([then, otherwise]).rev() {
                    let (enter, leave) = (Task::Enter(arm), Task::Jump(join, 1));
                    self.tasks.extend([Control(leave), Use(value), Control(enter)]);
                }
            }
            Task::Enter(block) => self.frame().block = block,
            Task::Jump(target, count) => {
                let arguments = self.pop_many(count)?;
                self.jump(target, &arguments);
            }
            Task::Join(block) => {
                self.frame().block = block;
                let value = self.function().params(block)[0];
                self.values.push(Lowered::Plain(value));
            }
            Task::Block(block) => self.plan_block(block)?,
            Task::Define(expr) => {
                let value = self.pop();
                self.define(expr, value);
            }
            Task::Branch => {
                let [condition] = self.pop_values()?;
                let Run { graph, current, .. } = *self.run();
                let targets: Vec<_> = self.arena.successors(graph, current).collect();
                for (edge, arm) in self.fork(condition).into_iter().enumerate().rev() {
                    self.tasks
                        .extend([Task::Edge(edge, targets[edge]), Task::Enter(arm)].map(Control));
                }
            }
            Task::Edge(edge, target) => self.plan_edge(edge, target)?,
            Task::Leave => {
                let Run { graph, .. } = *self.run();
                let result = self.arena.phis(graph, self.arena.exit_block(graph)).next();
                self.push_binding(result.expect("the exit has a phi").expr())?;
                for block in self.arena.blocks(graph) {
                    self.arena.owned(graph, block).for_each(|it| drop(self.bindings.remove(&it)));
                }
                self.open.remove(&self.arena.data(graph).node);
                self.runs.pop();
            }
        }
        Ok(())
    }

    fn plan_block(&mut self, block: Block) -> Result {
        let run = self.runs.last_mut().expect("a block is lowered within its graph");
        run.current = block;
        let (graph, start) = (run.graph, run.starts[block.index()]);
        let is_reached = run.dominators.is_reachable(block);
        self.frame().block = start;
        if block != self.arena.entry_block(graph) {
            self.define_phis(graph, block, start)?;
        }
        let Some(terminator) = self.arena.terminator(graph, block).filter(|_| is_reached) else {
            return Ok(());
        };
        let instructions = self.arena.instructions(graph, block).to_vec();
        for &instruction in &instructions {
            self.arena.type_of(instruction)?;
        }
        match self.arena[terminator] {
            Node::Goto { target, .. } => self.tasks.push(Control(Task::Edge(0, target))),
            Node::Branch { condition, .. } => {
                self.arena.expect_type(condition, Type::BOOL, "a condition")?;
                self.tasks.extend([Control(Task::Branch), Use(condition)]);
            }
            _ => {}
        }
        for instruction in instructions.into_iter().rev() {
            self.tasks.extend([Control(Task::Define(instruction)), Compute(instruction)]);
        }
        Ok(())
    }

    /// An aggregate arrives in a copy that the next trip round a loop may fill anew, or that belongs
    /// to another phi of this block. So each phi has its own, filled by way of a third.
    fn define_phis(&mut self, graph: Graph, block: Block, start: Block) -> Result {
        let mut values: Vec<Value> = self.function().params(start).to_vec();
        let types = self.phi_types(graph, block);
        let aggregates = types.iter().filter(|&&ty| self.is_aggregate(ty)).count();
        let copies = if block == self.arena.exit_block(graph) { 0 } else { aggregates.min(2) };
        for _ in 0..copies {
            for (value, &ty) in values.iter_mut().zip(&types) {
                if self.is_aggregate(ty) {
                    *value = self.load(ty, *value)?;
                }
            }
        }
        for (phi, value) in
            self.arena.phis(graph, block).collect::<Vec<_>>().into_iter().zip(values)
        {
            self.arena.type_of(phi)?;
            self.define(phi.expr(), Lowered::Plain(value));
        }
        Ok(())
    }

    fn plan_edge(&mut self, edge: usize, target: Block) -> Result {
        let Run { graph, current, ref starts, .. } = *self.run();
        let (start, types) = (starts[target.index()], self.phi_types(graph, target));
        self.tasks.push(Control(Task::Jump(start, types.len())));
        let slots: Vec<_> = self.arena.edge_values(graph, current, edge).collect();
        for (slot, ty) in slots.into_iter().zip(types).rev() {
            let value = slot.unwrap_or_else(|| self.arena.expr(()));
            let is_result = target == self.arena.exit_block(graph);
            self.arena.expect_type(
                value,
                ty,
                if is_result { "the result" } else { "a phi's value" },
            )?;
            self.tasks.push(Use(value));
        }
        Ok(())
    }

    fn define(&mut self, expr: Expr, value: Lowered) {
        self.bind(expr, value, Some((self.runs.len() - 1, self.run().current)));
    }

    fn phi_types(&self, graph: Graph, block: Block) -> Vec<Type> {
        self.arena.phis(graph, block).map(|phi| self.arena.phi_type(phi)).collect()
    }

    fn run(&self) -> &Run {
        self.runs.last().expect("a block is lowered within its graph")
    }
}
