//! A walk that makes something of each node from what it has made of the operands.

use rustc_hash::FxHashSet;
use tombolo_ir::Block;

use crate::{
    Arena, Binary, Cast, Declaration, Expr, Graph, Literal, Member, Node, Phi, Projection, Region,
    Type, Unary, Variable,
};

/// An edge out of a block: its target, and what has been made of each slot that is not empty.
pub type Exit<T> = (Block, Vec<Option<T>>);

/// What to make of each kind of node. [`visit`] calls these from the leaves up.
///
/// A binder's scope is entered after its variable's definition has been visited, and left after the
/// binder's own callback. A graph's blocks come after those that dominate them.
#[expect(missing_docs, reason = "a callback is named after its node, and takes that node's fields")]
pub trait Visitor {
    /// What is made.
    type Output;

    /// Where the nodes are.
    fn arena(&self) -> &Arena;

    /// Is told of a node before its operands are visited. If it gives an output, they are not.
    fn enter(&mut self, _expr: Expr) -> Option<Self::Output> {
        None
    }

    /// Is told of a node just before its callback.
    fn arrive(&mut self, _expr: Expr) {}

    /// The node to visit for a future. By default that is its result, if it has one already.
    fn force(&mut self, future: Expr) -> Option<Expr> {
        self.arena().forced(future)
    }

    fn enter_scope(&mut self, _variable: Variable, _definition: &Self::Output) {}
    fn leave_scope(&mut self, _variable: Variable) {}
    fn enter_graph(&mut self, _graph: Graph) {}
    fn enter_block(&mut self, _block: Block) {}

    fn void(&mut self) -> Self::Output;
    fn boolean(&mut self, value: bool) -> Self::Output;
    fn signed(&mut self, ty: Type, value: i64) -> Self::Output;
    fn unsigned(&mut self, ty: Type, value: u64) -> Self::Output;
    fn single(&mut self, value: f32) -> Self::Output;
    fn double(&mut self, value: f64) -> Self::Output;
    fn string(&mut self, bytes: &[u8]) -> Self::Output;
    fn pointer(&mut self, ty: Type, address: u64) -> Self::Output;

    fn address(&mut self, declaration: Declaration) -> Self::Output;
    fn variable(&mut self, variable: Variable) -> Self::Output;
    fn identifier(&mut self, name: &str) -> Self::Output;
    fn undefined(&mut self, ty: Type) -> Self::Output;
    fn wildcard(&mut self) -> Self::Output;
    fn ty(&mut self, ty: Type) -> Self::Output;
    /// There is no result for a future that has none yet, or that is met inside its own.
    fn future(&mut self, future: Expr, result: Option<Self::Output>) -> Self::Output;

    fn function(&mut self, parameter: Variable, ty_and_body: [Self::Output; 2]) -> Self::Output;
    fn self_function(&mut self, variable: Variable, ty_and_body: [Self::Output; 2])
    -> Self::Output;
    fn let_in(&mut self, variable: Variable, value_and_body: [Self::Output; 2]) -> Self::Output;
    fn code(&mut self, result_and_body: [Self::Output; 2]) -> Self::Output;
    fn field(&mut self, ty_and_value: [Self::Output; 2]) -> Self::Output;
    fn if_then_else(&mut self, operands: [Self::Output; 3]) -> Self::Output;
    fn record(&mut self, ty: Type, values: Vec<Self::Output>) -> Self::Output;

    fn apply(&mut self, operands: [Self::Output; 2]) -> Self::Output;
    fn self_apply(&mut self, function: Self::Output, by: Option<Self::Output>) -> Self::Output;
    fn project(&mut self, object: Self::Output, member: Member, by: Projection) -> Self::Output;
    fn call(&mut self, code: Self::Output) -> Self::Output;

    fn alloc(&mut self, region: Region, ty: Self::Output) -> Self::Output;
    fn load(&mut self, place: Self::Output) -> Self::Output;
    fn store(&mut self, operands: [Self::Output; 2]) -> Self::Output;
    fn array_index(&mut self, operands: [Self::Output; 2]) -> Self::Output;
    fn array_add(&mut self, operands: [Self::Output; 2]) -> Self::Output;

    fn unary(&mut self, operator: Unary, operand: Self::Output) -> Self::Output;
    fn binary(&mut self, operator: Binary, operands: [Self::Output; 2]) -> Self::Output;
    fn cast(&mut self, cast: Cast, to: Type, operand: Self::Output) -> Self::Output;
    fn trap(&mut self, code: u16) -> Self::Output;

    /// A use of a phi or of an instruction, which is visited where its block has it.
    fn reference(&mut self, expr: Expr) -> Self::Output;
    fn phi(&mut self, phi: Phi, ty: Type) -> Self::Output;
    /// An instruction in its block, after the callback for its kind of node.
    fn instruction(&mut self, expr: Expr, made: Self::Output) -> Self::Output;
    fn goto(&mut self, exit: Exit<Self::Output>) -> Self::Output;
    fn branch(&mut self, condition: Self::Output, exits: [Exit<Self::Output>; 2]) -> Self::Output;
    fn ret(&mut self, value: Self::Output) -> Self::Output;
    /// A block, with its phis, its instructions and its terminator.
    fn block(&mut self, block: Block, contents: Vec<Self::Output>) -> Self::Output;
    fn graph(&mut self, graph: Graph, blocks: Vec<Self::Output>) -> Self::Output;
}

/// Gives what `visitor` makes of `root`. It uses no more of the call stack for a deep tree.
pub fn visit<V: Visitor>(visitor: &mut V, root: Expr) -> V::Output {
    let mut walk = Walk {
        visitor,
        tasks: vec![Task::Open(root)],
        outputs: Vec::new(),
        open: FxHashSet::default(),
    };
    while let Some(task) = walk.tasks.pop() {
        walk.perform(task);
    }
    walk.take_one()
}

enum Task {
    /// Visits an operand.
    Use(Expr),
    /// Plans the visit of a node, even if a block owns it.
    Open(Expr),
    /// Calls a node's callback with the outputs from this index on.
    Close(Expr, usize),
    EnterScope(Variable),
    Instruction(Expr),
    OpenBlock(Graph, Block),
    CloseBlock(Block, usize),
}

struct Walk<'a, V: Visitor> {
    visitor: &'a mut V,
    tasks: Vec<Task>,
    outputs: Vec<V::Output>,
    /// The futures and graphs around the present node. Only through those can a tree hold itself.
    open: FxHashSet<Expr>,
}

impl<V: Visitor> Walk<'_, V> {
    fn perform(&mut self, task: Task) {
        let output = match task {
            Task::Use(expr) if self.visitor.arena().is_owned(expr) => self.visitor.reference(expr),
            Task::Use(expr) | Task::Open(expr) => match self.visitor.enter(expr) {
                Some(output) => output,
                None => return self.open(expr),
            },
            Task::Close(expr, first) => self.close(expr, first),
            Task::EnterScope(variable) => {
                let definition = self.outputs.last().expect("the definition has been visited");
                return self.visitor.enter_scope(variable, definition);
            }
            Task::Instruction(expr) => {
                let made = self.take_one();
                self.visitor.instruction(expr, made)
            }
            Task::OpenBlock(graph, block) => return self.open_block(graph, block),
            Task::CloseBlock(block, first) => {
                self.visitor.block(block, self.outputs.split_off(first))
            }
        };
        self.outputs.push(output);
    }

    fn open(&mut self, expr: Expr) {
        let node = self.visitor.arena()[expr].clone();
        if matches!(node, Node::Future | Node::Graph(_)) && !self.open.insert(expr) {
            let cycle = match node {
                Node::Future => self.visitor.future(expr, None),
                _ => self.visitor.reference(expr),
            };
            return self.outputs.push(cycle);
        }
        self.tasks.push(Task::Close(expr, self.outputs.len()));
        match node {
            Node::Future => self.tasks.extend(self.visitor.force(expr).map(Task::Use)),
            Node::Graph(graph) => {
                self.visitor.arrive(expr);
                self.visitor.enter_graph(graph);
                let order = block_order(self.visitor.arena(), graph).into_iter();
                self.tasks.extend(order.rev().map(|block| Task::OpenBlock(graph, block)));
            }
            Node::Goto { .. } | Node::Branch { .. } => {
                let values = self.exits(expr).into_iter().flat_map(|(_, values)| values).flatten();
                self.tasks.extend(values.rev().map(Task::Use));
            }
            _ => {}
        }
        self.tasks.extend(node.operands().rev().map(Task::Use));
        if let Some(variable) = node.bound() {
            let definition = self.visitor.arena().definition(variable);
            self.tasks.extend([Task::EnterScope(variable), Task::Use(definition)]);
        }
    }

    fn open_block(&mut self, graph: Graph, block: Block) {
        self.visitor.enter_block(block);
        let arena = self.visitor.arena();
        self.tasks.push(Task::CloseBlock(block, self.outputs.len()));
        self.tasks.extend(arena.terminator(graph, block).map(Task::Open));
        for &expr in arena.instructions(graph, block).iter().rev() {
            self.tasks.extend([Task::Instruction(expr), Task::Open(expr)]);
        }
        let phis: Vec<_> = arena.phis(graph, block).collect();
        self.tasks.extend(phis.into_iter().rev().map(|phi| Task::Open(phi.expr())));
    }

    fn exits(&self, terminator: Expr) -> Vec<Exit<Expr>> {
        let arena = self.visitor.arena();
        let Some((graph, block)) = arena.owner(terminator) else { return Vec::new() };
        let edges = arena.successors(graph, block).enumerate();
        edges.map(|(edge, to)| (to, arena.edge_values(graph, block, edge).collect())).collect()
    }

    fn close(&mut self, expr: Expr, first: usize) -> V::Output {
        let node = self.visitor.arena()[expr].clone();
        let is_terminator = matches!(node, Node::Goto { .. } | Node::Branch { .. });
        let mut exits = if is_terminator { self.exits(expr) } else { Vec::new() }.into_iter();
        self.open.remove(&expr);
        let (visitor, mut rest) = (&mut *self.visitor, self.outputs.drain(first..));
        let mut next = || rest.next().expect("each operand has been visited");
        let mut exit = |to: Block, next: &mut dyn FnMut() -> V::Output| {
            let slots = exits.next().map(|(_, slots)| slots).unwrap_or_default();
            (to, slots.into_iter().map(|slot| slot.map(|_| next())).collect())
        };
        visitor.arrive(expr);
        let output = match node {
            Node::Literal(ref value) => literal(visitor, value),
            Node::Address(declaration) => visitor.address(declaration),
            Node::Variable { .. } => visitor.variable(Variable(expr)),
            Node::Identifier(ref name) => visitor.identifier(name),
            Node::Undefined(ty) => visitor.undefined(ty),
            Node::Wildcard => visitor.wildcard(),
            Node::Type(ty) => visitor.ty(ty),
            Node::Future => visitor.future(expr, rest.next()),
            Node::Function { parameter, .. } => visitor.function(parameter, [next(), next()]),
            Node::SelfFunction { variable, .. } => {
                visitor.self_function(variable, [next(), next()])
            }
            Node::Let { variable, .. } => visitor.let_in(variable, [next(), next()]),
            Node::Code { .. } => visitor.code([next(), next()]),
            Node::Field { .. } => visitor.field([next(), next()]),
            Node::If { .. } => visitor.if_then_else([next(), next(), next()]),
            Node::Record { ty, .. } => visitor.record(ty, rest.collect()),
            Node::Apply { .. } => visitor.apply([next(), next()]),
            Node::SelfApply { .. } => visitor.self_apply(next(), rest.next()),
            Node::Project { member, projection, .. } => visitor.project(next(), member, projection),
            Node::Call { .. } => visitor.call(next()),
            Node::Alloc { region, .. } => visitor.alloc(region, next()),
            Node::Load { .. } => visitor.load(next()),
            Node::Store { .. } => visitor.store([next(), next()]),
            Node::ArrayIndex { .. } => visitor.array_index([next(), next()]),
            Node::ArrayAdd { .. } => visitor.array_add([next(), next()]),
            Node::Unary { operator, .. } => visitor.unary(operator, next()),
            Node::Binary { operator, .. } => visitor.binary(operator, [next(), next()]),
            Node::Cast { cast, to, .. } => visitor.cast(cast, to, next()),
            Node::Trap(code) => visitor.trap(code),
            Node::Phi { ty, .. } => visitor.phi(Phi(expr), ty),
            Node::Goto { target, .. } => visitor.goto(exit(target, &mut next)),
            Node::Branch { then, otherwise, .. } => {
                visitor.branch(next(), [exit(then, &mut next), exit(otherwise, &mut next)])
            }
            Node::Return { .. } => visitor.ret(next()),
            Node::Graph(graph) => visitor.graph(graph, rest.collect()),
        };
        node.bound().into_iter().for_each(|variable| visitor.leave_scope(variable));
        output
    }

    fn take_one(&mut self) -> V::Output {
        self.outputs.pop().expect("each visit leaves an output")
    }
}

fn literal<V: Visitor>(visitor: &mut V, literal: &Literal) -> V::Output {
    use Literal::*;
    let (ty, bits) = literal.parts();
    match *literal {
        Void => visitor.void(),
        Bool(flag) => visitor.boolean(flag),
        I8(_) | I16(_) | I32(_) | I64(_) => visitor.signed(ty, bits),
        U8(_) | U16(_) | U32(_) | U64(_) => visitor.unsigned(ty, bits.cast_unsigned()),
        F32(number) => visitor.single(number),
        F64(number) => visitor.double(number),
        String(ref bytes) => visitor.string(bytes),
        Pointer(ty, address) => visitor.pointer(ty, address),
    }
}

/// The blocks that can be reached in reverse postorder, then the others, then the exit.
fn block_order(arena: &Arena, graph: Graph) -> Vec<Block> {
    let mut order = arena.cfg(graph).reverse_postorder();
    let reached: FxHashSet<_> = order.iter().copied().collect();
    order.extend(arena.blocks(graph).filter(|block| !reached.contains(block)));
    order.sort_by_key(|&block| block == arena.exit_block(graph));
    order
}
