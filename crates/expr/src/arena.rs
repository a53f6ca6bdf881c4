//! Where nodes live.

use std::fmt;
use std::ops::Index;

use rustc_hash::FxHashMap;
use tombolo_ir::{Block, Position};

use crate::declaration::DeclarationData;
use crate::future::Future;
use crate::graph::GraphData;
use crate::types::Types;
use crate::{Graph, Node, Type, VariableKind};

/// A node of an [`Arena`].
///
/// It stands for a computation, not for a value: one that is used twice runs twice. To share a
/// value, bind it with [`Arena::let_in`] or [append](Arena::append) it to a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Expr(pub(crate) u32);

impl Expr {
    /// The id, for a table of one's own. An arena's nodes are numbered from 0 as they are made.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A node that is a [`Node::Variable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable(pub(crate) Expr);

impl Variable {
    /// The node, which stands for the variable's value.
    pub fn expr(self) -> Expr {
        self.0
    }
}

/// The nodes, types and declarations of one module.
///
/// Building checks nothing: [`type_of`](Self::type_of) and [`lower`](Self::lower) report the
/// mistakes. Only an id from another arena may cause a panic.
#[derive(Default)]
pub struct Arena {
    entries: Vec<Entry>,
    position: Position,
    pub(crate) types: Types,
    pub(crate) declarations: Vec<DeclarationData>,
    pub(crate) futures: FxHashMap<Expr, Future>,
    pub(crate) graphs: Vec<GraphData>,
}

pub(crate) struct Entry {
    pub(crate) node: Node,
    pub(crate) position: Position,
    pub(crate) home: Home,
    /// Known once it has been asked for.
    pub(crate) ty: Option<Type>,
}

/// What a node belongs to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Home {
    /// Nothing but the trees that use it.
    Tree,
    /// A block. The number counts only while the graph is normal.
    Block { graph: Graph, block: Block, number: u32 },
    /// A block that has been dropped.
    Dropped,
}

impl Arena {
    /// An arena with no nodes.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many nodes there are.
    pub fn node_count(&self) -> usize {
        self.entries.len()
    }

    /// Sets where the nodes that follow come from. Errors and instructions carry it on.
    pub fn set_position(&mut self, position: Position) {
        self.position = position;
    }

    /// Where a node came from.
    pub fn position(&self, expr: Expr) -> Position {
        self.entry(expr).position
    }

    /// The block that owns a phi, an instruction or a terminator.
    pub fn owner(&self, expr: Expr) -> Option<(Graph, Block)> {
        match self.entry(expr).home {
            Home::Block { graph, block, .. } => Some((graph, block)),
            Home::Tree | Home::Dropped => None,
        }
    }

    /// A variable's name.
    pub fn variable_name(&self, variable: Variable) -> &str {
        self.parts(variable).1
    }

    /// What binds a variable.
    pub fn variable_kind(&self, variable: Variable) -> VariableKind {
        self.parts(variable).0
    }

    /// The value of a let's variable, or the type of another.
    pub fn definition(&self, variable: Variable) -> Expr {
        self.parts(variable).2
    }

    fn parts(&self, variable: Variable) -> (VariableKind, &str, Expr) {
        match &self[variable.0] {
            Node::Variable { kind, name, definition } => (*kind, name, *definition),
            _ => panic!("the variable belongs to another arena"),
        }
    }

    /// Whether using the node as an operand runs nothing.
    pub(crate) fn is_computed(&self, expr: Expr) -> bool {
        self[expr].is_trivial() || self.is_owned(expr)
    }

    pub(crate) fn is_owned(&self, expr: Expr) -> bool {
        self.entry(expr).home != Home::Tree
    }

    /// What a let's variable is another name for, if its definition needs no computing.
    pub(crate) fn aliased(&self, expr: Expr) -> Option<Expr> {
        match self[expr] {
            Node::Variable { kind: VariableKind::Let, definition, .. } => {
                self.is_computed(definition).then_some(definition)
            }
            _ => None,
        }
    }

    pub(crate) fn add(&mut self, node: Node) -> Expr {
        let id = u32::try_from(self.entries.len()).expect("fewer than 2^32 nodes");
        self.entries.push(Entry { node, position: self.position, home: Home::Tree, ty: None });
        Expr(id)
    }

    pub(crate) fn current_position(&self) -> Position {
        self.position
    }

    pub(crate) fn entry(&self, expr: Expr) -> &Entry {
        &self.entries[expr.index()]
    }

    pub(crate) fn entry_mut(&mut self, expr: Expr) -> &mut Entry {
        &mut self.entries[expr.index()]
    }
}

impl Index<Expr> for Arena {
    type Output = Node;

    fn index(&self, expr: Expr) -> &Node {
        &self.entry(expr).node
    }
}

impl fmt::Debug for Arena {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.entries.iter().map(|entry| &entry.node)).finish()
    }
}
