//! Phis, their slots, and finding those that have only one value.

use tombolo_ir::{Block, Value};

use super::{GraphData, STAND_IN};
use crate::arena::Home;
use crate::{Arena, Expr, Graph, IntoExpr, Node, Type, VariableKind};

/// A node that is a [`Node::Phi`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Phi(pub(crate) Expr);

impl Phi {
    /// The node, which stands for the phi's value.
    pub fn expr(self) -> Expr {
        self.0
    }
}

/// What is known of a phi's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PhiStatus {
    /// It has not been [completed](Arena::complete_phi) since a slot of its graph changed, or one of
    /// its own is empty.
    Incomplete,
    /// It is this, whichever edge is taken.
    SingleValued(Expr),
    /// It may depend on the edge.
    MultiValued,
}

/// Phis.
impl Arena {
    /// Adds a phi to a block other than the entry and the exit, with an empty slot for each
    /// predecessor.
    pub fn phi(&mut self, graph: Graph, block: Block, ty: Type) -> Phi {
        if [self.entry_block(graph), self.exit_block(graph)].contains(&block) {
            self.refuse(graph, "the entry or the exit is given a phi".into());
        }
        self.add_phi(graph, block, ty)
    }

    pub(super) fn add_phi(&mut self, graph: Graph, block: Block, ty: Type) -> Phi {
        let index = self.phis(graph, block).len();
        let phi = Phi(self.add(Node::Phi { ty, index }));
        self.entry_mut(phi.0).home = Home::Block { graph, block, number: 0 };
        let GraphData { shape, phis, blocks, .. } = self.edit(graph);
        phis.insert(shape.add_param(block, STAND_IN), phi);
        let empty = shape.undefined(STAND_IN);
        for &(source, edge) in &blocks[block.index()].predecessors {
            shape.edges_mut(source)[edge].push_arg(empty);
        }
        phi
    }

    /// A block's phis, in order.
    pub fn phis(&self, graph: Graph, block: Block) -> impl ExactSizeIterator<Item = Phi> {
        let data = self.data(graph);
        data.shape.params(block).iter().map(|param| data.phis[param])
    }

    /// Sets a phi's value for the predecessor with this index. It is evaluated on that edge.
    pub fn set_slot(&mut self, phi: Phi, index: usize, value: impl IntoExpr) {
        let Some((graph, block)) = self.owner(phi.0) else { return };
        let (value, position) = (value.into_expr(self), self.phi_parts(phi).1);
        let data = &mut self.graphs[graph.0 as usize];
        match data.blocks[block.index()].predecessors.get(index) {
            Some(&(source, edge)) => data.fill(source, edge, position, value),
            None => self.refuse(graph, format!("{block} has no predecessor with index {index}")),
        }
    }

    /// A phi's value for each predecessor of its block, unless that slot is empty.
    pub fn slots(&self, phi: Phi) -> impl Iterator<Item = Option<Expr>> {
        let position = self.phi_parts(phi).1;
        self.owner(phi.0).into_iter().flat_map(move |(graph, block)| {
            let data = self.data(graph);
            let edges = data.blocks[block.index()].predecessors.iter();
            edges.map(move |&(source, edge)| {
                data.node(data.shape.edges(source)[edge].args()[position])
            })
        })
    }

    /// What [`complete_phi`](Self::complete_phi) has found.
    pub fn phi_status(&self, phi: Phi) -> PhiStatus {
        let known = self.owner(phi.0).and_then(|(graph, _)| self.data(graph).statuses.get(&phi));
        known.copied().unwrap_or(PhiStatus::Incomplete)
    }

    /// Finds out whether a phi has one value, leaving aside the slots that hold the phi itself.
    /// The phis in its slots are completed first.
    pub fn complete_phi(&mut self, start: Phi) -> PhiStatus {
        let mut pending = vec![(start, false)];
        while let Some((phi, has_waited)) = pending.pop() {
            let Some((graph, _)) = self.owner(phi.0) else { continue };
            let status = if has_waited {
                self.judge(phi)
            } else if self.data(graph).statuses.contains_key(&phi) {
                continue;
            } else {
                pending.push((phi, true));
                let values = self.slots(phi).flatten().map(|value| self.same_value(value));
                let phis = values.filter(|&value| matches!(self[value], Node::Phi { .. }));
                pending.extend(phis.map(|value| (Phi(value), false)));
                // Meanwhile a cycle of phis finds it taken care of.
                PhiStatus::Incomplete
            };
            self.graphs[graph.0 as usize].statuses.insert(phi, status);
        }
        self.phi_status(start)
    }

    /// What a node is when the variables of lets and the phis with one value are looked through.
    /// Phis on the way are completed.
    pub fn canonical(&mut self, mut expr: Expr) -> Expr {
        loop {
            expr = match self[expr] {
                Node::Variable { kind: VariableKind::Let, definition, .. } => definition,
                Node::Phi { .. } => match self.complete_phi(Phi(expr)) {
                    PhiStatus::SingleValued(value) => value,
                    _ => return expr,
                },
                _ => return expr,
            };
        }
    }

    fn judge(&self, phi: Phi) -> PhiStatus {
        let Some(slots) = self.slots(phi).collect::<Option<Vec<_>>>() else {
            return PhiStatus::Incomplete;
        };
        let mut values = slots.into_iter().map(|it| self.same_value(it)).filter(|&it| it != phi.0);
        // A tree in two slots runs on each edge, and need not give the same on both.
        let agree = |first: Expr, other: Expr| match (&self[first], &self[other]) {
            (Node::Literal(left), Node::Literal(right)) => left == right,
            (Node::Address(left), Node::Address(right)) => left == right,
            _ => first == other && self.is_computed(first),
        };
        match values.next() {
            Some(first) if values.all(|other| agree(first, other)) => {
                PhiStatus::SingleValued(first)
            }
            _ => PhiStatus::MultiValued,
        }
    }

    /// As [`Self::canonical`], but it completes nothing and stops before anything that would run.
    fn same_value(&self, mut expr: Expr) -> Expr {
        loop {
            expr = match self[expr] {
                Node::Phi { .. } => match self.phi_status(Phi(expr)) {
                    PhiStatus::SingleValued(value) if self.is_computed(value) => value,
                    _ => return expr,
                },
                _ if let Some(value) = self.aliased(expr) => value,
                _ => return expr,
            };
        }
    }

    pub(crate) fn phi_type(&self, phi: Phi) -> Type {
        self.phi_parts(phi).0
    }

    fn phi_parts(&self, phi: Phi) -> (Type, usize) {
        match self[phi.0] {
            Node::Phi { ty, index } => (ty, index),
            _ => panic!("the phi belongs to another arena"),
        }
    }

    /// What one of a block's edges gives to each phi of its target.
    pub(crate) fn edge_values(
        &self,
        graph: Graph,
        block: Block,
        edge: usize,
    ) -> impl DoubleEndedIterator<Item = Option<Expr>> {
        let data = self.data(graph);
        data.shape.edges(block)[edge].args().iter().map(|&arg| data.node(arg))
    }
}

impl GraphData {
    /// An edge's argument is the id of the node in that slot.
    pub(super) fn fill(&mut self, source: Block, edge: usize, phi: usize, value: Expr) {
        let stand_in = self.shape.number(STAND_IN, value.0.into());
        self.shape.edges_mut(source)[edge].args_mut()[phi] = stand_in;
        self.forget_statuses();
    }

    fn node(&self, stand_in: Value) -> Option<Expr> {
        self.shape.as_number(stand_in).map(|id| Expr(id as u32))
    }

    pub(super) fn forget_statuses(&mut self) {
        self.statuses = Default::default();
    }
}
