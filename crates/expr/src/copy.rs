//! Copying a tree, with or without changes.

use rustc_hash::FxHashMap;
use tombolo_ir::Block;

use crate::{
    Arena, Binary, Cast, Declaration, Exit, Expr, Graph, Literal, Member, Node, Phi, Projection,
    Region, Type, Unary, Variable, Visitor, visit,
};

/// Copying.
impl Arena {
    /// A copy of a tree, with new variables for its binders and new graphs. Its futures are forced.
    /// What it uses from outside itself stays shared.
    pub fn copy(&mut self, root: Expr) -> Expr {
        self.rewrite(root, |_, _| None)
    }

    /// A [copy](Self::copy) in which `replace` may give another node for each, from the root down.
    ///
    /// A replacement is copied in turn but not offered again, so it may use the variables that are
    /// in scope in the original. That is the way to resolve identifiers.
    pub fn rewrite(
        &mut self,
        root: Expr,
        mut replace: impl FnMut(&mut Arena, Expr) -> Option<Expr>,
    ) -> Expr {
        let position = self.current_position();
        let mut copier = Copier {
            arena: self,
            replace: Some(&mut replace),
            copies: FxHashMap::default(),
            shadowed: Vec::new(),
            graphs: Vec::new(),
        };
        let copy = visit(&mut copier, root);
        self.set_position(position);
        copy
    }
}

type Replace<'a> = &'a mut dyn FnMut(&mut Arena, Expr) -> Option<Expr>;

struct Copier<'a> {
    arena: &'a mut Arena,
    /// Taken away while a replacement is copied.
    replace: Option<Replace<'a>>,
    /// Of the variables in scope, the phis and the instructions.
    copies: FxHashMap<Expr, Expr>,
    /// For each scope, what its variable stood for outside it.
    shadowed: Vec<Option<Expr>>,
    /// The new graphs that are being filled, each with its present block.
    graphs: Vec<(Graph, Block)>,
}

impl Copier<'_> {
    fn bound(&self, variable: Variable) -> Variable {
        Variable(self.copies[&variable.expr()])
    }

    /// A terminator that is copied without its graph belongs to no block.
    fn terminate(&mut self, node: impl FnOnce(&[usize]) -> Node, exits: Vec<Exit<Expr>>) -> Expr {
        let values = exits.into_iter().map(|(_, values)| values).collect();
        match self.graphs.last() {
            Some(&(graph, block)) => self.arena.complete_block(graph, block, node, values),
            None => self.arena.add(node(&[0])),
        }
    }
}

impl Visitor for Copier<'_> {
    type Output = Expr;

    fn arena(&self) -> &Arena {
        self.arena
    }

    fn enter(&mut self, expr: Expr) -> Option<Expr> {
        use Node::{Branch, Goto, Phi, Return};
        if matches!(self.arena[expr], Phi { .. } | Goto { .. } | Branch { .. } | Return { .. }) {
            return None;
        }
        self.arrive(expr);
        let replacement = self.replace.as_mut()?(self.arena, expr)?;
        if self.arena.is_owned(replacement) && replacement != expr {
            return Some(self.reference(replacement));
        }
        let replace = self.replace.take();
        let copy = visit(self, replacement);
        self.replace = replace;
        Some(copy)
    }

    fn arrive(&mut self, expr: Expr) {
        self.arena.set_position(self.arena.position(expr));
    }

    fn force(&mut self, future: Expr) -> Option<Expr> {
        self.arena.force(future)
    }

    fn enter_scope(&mut self, variable: Variable, &definition: &Expr) {
        self.arrive(variable.expr());
        let name = self.arena.variable_name(variable).to_owned();
        let copy = self.arena.new_variable(self.arena.variable_kind(variable), &name, definition);
        self.shadowed.push(self.copies.insert(variable.expr(), copy.expr()));
    }

    fn leave_scope(&mut self, variable: Variable) {
        match self.shadowed.pop().flatten() {
            Some(outer) => self.copies.insert(variable.expr(), outer),
            None => self.copies.remove(&variable.expr()),
        };
    }

    fn enter_graph(&mut self, graph: Graph) {
        let copy = self.arena.copy_shape(graph);
        for block in self.arena.blocks(graph) {
            let phis = |graph| self.arena.phis(graph, block).map(Phi::expr);
            self.copies.extend(phis(graph).zip(phis(copy)));
        }
        self.graphs.push((copy, self.arena.entry_block(copy)));
    }

    fn enter_block(&mut self, block: Block) {
        self.graphs.last_mut().expect("a block is visited within its graph").1 = block;
    }

    fn void(&mut self) -> Expr {
        self.arena.expr(())
    }

    fn boolean(&mut self, value: bool) -> Expr {
        self.arena.expr(value)
    }

    fn signed(&mut self, ty: Type, value: i64) -> Expr {
        self.arena.expr(match ty {
            Type::I8 => Literal::I8(value as i8),
            Type::I16 => Literal::I16(value as i16),
            Type::I32 => Literal::I32(value as i32),
            _ => Literal::I64(value),
        })
    }

    fn unsigned(&mut self, ty: Type, value: u64) -> Expr {
        self.arena.expr(match ty {
            Type::U8 => Literal::U8(value as u8),
            Type::U16 => Literal::U16(value as u16),
            Type::U32 => Literal::U32(value as u32),
            _ => Literal::U64(value),
        })
    }

    fn single(&mut self, value: f32) -> Expr {
        self.arena.expr(value)
    }

    fn double(&mut self, value: f64) -> Expr {
        self.arena.expr(value)
    }

    fn string(&mut self, bytes: &[u8]) -> Expr {
        self.arena.expr(Literal::String(bytes.into()))
    }

    fn pointer(&mut self, ty: Type, address: u64) -> Expr {
        self.arena.expr(Literal::Pointer(ty, address))
    }

    fn address(&mut self, declaration: Declaration) -> Expr {
        self.arena.expr(declaration)
    }

    /// A variable that no let binds may be another name for something that has been copied.
    fn variable(&mut self, variable: Variable) -> Expr {
        let mut meanings =
            std::iter::successors(Some(variable.expr()), |&it| self.arena.aliased(it));
        match meanings.find_map(|it| Some((it, *self.copies.get(&it)?))) {
            Some((original, copy)) if original == variable.expr() => copy,
            Some((_, copy)) => {
                let name = self.arena.variable_name(variable).to_owned();
                self.arena.variable(&name, copy).expr()
            }
            None => variable.expr(),
        }
    }

    fn identifier(&mut self, name: &str) -> Expr {
        self.arena.identifier(name)
    }

    fn undefined(&mut self, ty: Type) -> Expr {
        self.arena.undefined(ty)
    }

    fn wildcard(&mut self) -> Expr {
        self.arena.wildcard()
    }

    fn ty(&mut self, ty: Type) -> Expr {
        self.arena.expr(ty)
    }

    fn future(&mut self, future: Expr, result: Option<Expr>) -> Expr {
        result.unwrap_or(future)
    }

    fn function(&mut self, parameter: Variable, [_, body]: [Expr; 2]) -> Expr {
        self.arena.function(self.bound(parameter), body)
    }

    fn self_function(&mut self, variable: Variable, [_, body]: [Expr; 2]) -> Expr {
        self.arena.self_function(self.bound(variable), body)
    }

    fn let_in(&mut self, variable: Variable, [_, body]: [Expr; 2]) -> Expr {
        self.arena.let_in(self.bound(variable), body)
    }

    fn code(&mut self, [result, body]: [Expr; 2]) -> Expr {
        self.arena.code(result, body)
    }

    fn field(&mut self, [ty, value]: [Expr; 2]) -> Expr {
        self.arena.field(ty, value)
    }

    fn if_then_else(&mut self, [condition, then, otherwise]: [Expr; 3]) -> Expr {
        self.arena.if_then_else(condition, then, otherwise)
    }

    fn record(&mut self, ty: Type, values: Vec<Expr>) -> Expr {
        self.arena.record(ty, values)
    }

    fn apply(&mut self, [function, argument]: [Expr; 2]) -> Expr {
        self.arena.apply(function, argument)
    }

    fn self_apply(&mut self, function: Expr, delegator: Option<Expr>) -> Expr {
        self.arena.add(Node::SelfApply { function, delegator })
    }

    fn project(&mut self, object: Expr, member: Member, projection: Projection) -> Expr {
        self.arena.add(Node::Project { object, member, projection })
    }

    fn call(&mut self, code: Expr) -> Expr {
        self.arena.call(code)
    }

    fn alloc(&mut self, region: Region, ty: Expr) -> Expr {
        self.arena.alloc(region, ty)
    }

    fn load(&mut self, place: Expr) -> Expr {
        self.arena.load(place)
    }

    fn store(&mut self, [place, value]: [Expr; 2]) -> Expr {
        self.arena.store(place, value)
    }

    fn array_index(&mut self, [array, index]: [Expr; 2]) -> Expr {
        self.arena.array_index(array, index)
    }

    fn array_add(&mut self, [pointer, index]: [Expr; 2]) -> Expr {
        self.arena.array_add(pointer, index)
    }

    fn unary(&mut self, operator: Unary, operand: Expr) -> Expr {
        self.arena.unary(operator, operand)
    }

    fn binary(&mut self, operator: Binary, [left, right]: [Expr; 2]) -> Expr {
        self.arena.binary(operator, left, right)
    }

    fn cast(&mut self, cast: Cast, to: Type, operand: Expr) -> Expr {
        self.arena.cast(cast, to, operand)
    }

    fn trap(&mut self, code: u16) -> Expr {
        self.arena.trap(code)
    }

    fn reference(&mut self, expr: Expr) -> Expr {
        self.copies.get(&expr).copied().unwrap_or(expr)
    }

    fn phi(&mut self, phi: Phi, _: Type) -> Expr {
        self.reference(phi.expr())
    }

    fn instruction(&mut self, expr: Expr, copy: Expr) -> Expr {
        let &(graph, block) = self.graphs.last().expect("a block is visited within its graph");
        self.copies.insert(expr, copy);
        self.arena.append(graph, block, copy)
    }

    fn goto(&mut self, exit @ (target, _): Exit<Expr>) -> Expr {
        self.terminate(|slots| Node::Goto { target, index: slots[0] }, vec![exit])
    }

    fn branch(&mut self, condition: Expr, exits: [Exit<Expr>; 2]) -> Expr {
        let (then, otherwise) = (exits[0].0, exits[1].0);
        self.terminate(|_| Node::Branch { condition, then, otherwise }, exits.into())
    }

    fn ret(&mut self, value: Expr) -> Expr {
        self.terminate(|_| Node::Return { value }, Vec::new())
    }

    fn block(&mut self, _: Block, _: Vec<Expr>) -> Expr {
        let &(graph, _) = self.graphs.last().expect("a block is visited within its graph");
        self.arena.expr(graph)
    }

    fn graph(&mut self, _: Graph, _: Vec<Expr>) -> Expr {
        let (copy, _) = self.graphs.pop().expect("the graph has been entered");
        self.arena.expr(copy)
    }
}
