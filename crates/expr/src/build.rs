//! A method for each kind of node in a tree.

use crate::{
    Arena, Binary, Cast, Declaration, Expr, Graph, Literal, Member, Node, Phi, Projection, Region,
    Type, Unary, Variable, VariableKind,
};

/// What may stand for a node: a variable, a phi, a graph, a declaration, a type or a literal,
/// including `()`, a `bool`, a `&str` and Rust's numbers.
pub trait IntoExpr {
    /// The node, which is made if it must be.
    fn into_expr(self, arena: &mut Arena) -> Expr;
}

macro_rules! into_expr {
    ($($from:ty => |$it:pat_param, $arena:pat_param| $expr:expr;)*) => {$(
        impl IntoExpr for $from {
            fn into_expr(self, $arena: &mut Arena) -> Expr {
                let $it = self;
                $expr
            }
        }
    )*};
}

into_expr! {
    Expr => |expr, _| expr;
    Variable => |variable, _| variable.expr();
    Phi => |phi, _| phi.expr();
    Graph => |graph, arena| arena.data(graph).node;
    Declaration => |declaration, arena| arena.add(Node::Address(declaration));
    Type => |ty, arena| arena.add(Node::Type(ty));
    Literal => |literal, arena| arena.add(Node::Literal(literal));
    () => |(), arena| arena.expr(Literal::Void);
    bool => |flag, arena| arena.expr(Literal::Bool(flag));
    i8 => |number, arena| arena.expr(Literal::I8(number));
    i16 => |number, arena| arena.expr(Literal::I16(number));
    i32 => |number, arena| arena.expr(Literal::I32(number));
    i64 => |number, arena| arena.expr(Literal::I64(number));
    u8 => |number, arena| arena.expr(Literal::U8(number));
    u16 => |number, arena| arena.expr(Literal::U16(number));
    u32 => |number, arena| arena.expr(Literal::U32(number));
    u64 => |number, arena| arena.expr(Literal::U64(number));
    f32 => |number, arena| arena.expr(Literal::F32(number));
    f64 => |number, arena| arena.expr(Literal::F64(number));
    &str => |text, arena| arena.expr(Literal::String(text.as_bytes().into()));
}

/// Each row is a method, the parameters that are not nodes, those that are, and what it makes.
macro_rules! nodes {
    ($($name:ident [$($plain:ident: $ty:ty),*] ($($operand:ident),*) $node:ident;)*) => {$(
        #[doc = concat!("Makes a [`Node::", stringify!($node), "`].")]
        pub fn $name(&mut self, $($plain: $ty,)* $($operand: impl IntoExpr),*) -> Expr {
            let node = Node::$node { $($plain,)* $($operand: $operand.into_expr(self)),* };
            self.add(node)
        }
    )*};
}

/// Building trees.
impl Arena {
    /// The node for a literal, a declaration or a type.
    pub fn expr(&mut self, from: impl IntoExpr) -> Expr {
        from.into_expr(self)
    }

    /// Makes a [`Node::Identifier`], for [`rewrite`](Self::rewrite) to resolve.
    pub fn identifier(&mut self, name: &str) -> Expr {
        self.add(Node::Identifier(name.into()))
    }

    /// Makes a [`Node::Undefined`].
    pub fn undefined(&mut self, ty: Type) -> Expr {
        self.add(Node::Undefined(ty))
    }

    /// Makes a [`Node::Wildcard`].
    pub fn wildcard(&mut self) -> Expr {
        self.add(Node::Wildcard)
    }

    /// A variable for [`let_in`](Self::let_in).
    ///
    /// It needs no let if `value` is trivial or belongs to a block: then it is another name for it.
    pub fn variable(&mut self, name: &str, value: impl IntoExpr) -> Variable {
        self.new_variable(VariableKind::Let, name, value)
    }

    /// A variable for [`function`](Self::function).
    pub fn parameter(&mut self, name: &str, ty: impl IntoExpr) -> Variable {
        self.new_variable(VariableKind::Parameter, name, ty)
    }

    /// A variable for [`self_function`](Self::self_function), whose body has the type `result`.
    pub fn self_variable(&mut self, name: &str, result: Type) -> Variable {
        let ty = self.self_function_type(result);
        self.new_variable(VariableKind::SelfObject, name, ty)
    }

    nodes! {
        function [parameter: Variable] (body) Function;
        self_function [variable: Variable] (body) SelfFunction;
        code [] (result, body) Code;
        field [] (ty, value) Field;
        let_in [variable: Variable] (body) Let;
        if_then_else [] (condition, then, otherwise) If;
        apply [] (function, argument) Apply;
        call [] (code) Call;
        alloc [region: Region] (ty) Alloc;
        load [] (place) Load;
        store [] (place, value) Store;
        array_index [] (array, index) ArrayIndex;
        array_add [] (pointer, index) ArrayAdd;
        unary [operator: Unary] (operand) Unary;
        binary [operator: Binary] (left, right) Binary;
        cast [cast: Cast, to: Type] (operand) Cast;
    }

    /// Makes a [`Node::Record`].
    pub fn record(&mut self, ty: Type, values: impl IntoIterator<Item = impl IntoExpr>) -> Expr {
        let values = values.into_iter().map(|value| value.into_expr(self)).collect();
        self.add(Node::Record { ty, values })
    }

    /// Applies a self-function to itself.
    pub fn self_apply(&mut self, function: impl IntoExpr) -> Expr {
        let function = function.into_expr(self);
        self.add(Node::SelfApply { function, delegator: None })
    }

    /// Applies a self-function to another object, on whose behalf it then acts.
    pub fn delegate(&mut self, function: impl IntoExpr, delegator: impl IntoExpr) -> Expr {
        let (function, delegator) = (function.into_expr(self), Some(delegator.into_expr(self)));
        self.add(Node::SelfApply { function, delegator })
    }

    /// The value of a member of a struct.
    pub fn dot(&mut self, object: impl IntoExpr, member: Member) -> Expr {
        let object = object.into_expr(self);
        self.add(Node::Project { object, member, projection: Projection::Dot })
    }

    /// The place of a member, from a pointer to its struct.
    pub fn arrow(&mut self, pointer: impl IntoExpr, member: Member) -> Expr {
        let object = pointer.into_expr(self);
        self.add(Node::Project { object, member, projection: Projection::Arrow })
    }

    /// Makes a [`Node::Trap`], whose type is `void`.
    pub fn trap(&mut self, code: u16) -> Expr {
        self.add(Node::Trap(code))
    }

    /// `left > right`, which is `right < left`. If both need computing, a let keeps their order.
    pub fn greater(&mut self, left: impl IntoExpr, right: impl IntoExpr) -> Expr {
        self.swapped(Binary::Less, left, right)
    }

    /// `left >= right`, which is `right <= left` in the same way.
    pub fn greater_or_equal(&mut self, left: impl IntoExpr, right: impl IntoExpr) -> Expr {
        self.swapped(Binary::LessOrEqual, left, right)
    }

    /// What most languages call a function: a [function](Self::function) for each parameter, around
    /// [code](Self::code).
    pub fn procedure(
        &mut self,
        parameters: impl IntoIterator<Item = Variable>,
        result: impl IntoExpr,
        body: impl IntoExpr,
    ) -> Expr {
        let parameters: Vec<_> = parameters.into_iter().collect();
        let code = self.code(result, body);
        parameters.into_iter().rfold(code, |inner, parameter| self.function(parameter, inner))
    }

    /// Applies a procedure to each argument, and calls it.
    pub fn invoke(
        &mut self,
        procedure: impl IntoExpr,
        arguments: impl IntoIterator<Item = impl IntoExpr>,
    ) -> Expr {
        let procedure = procedure.into_expr(self);
        let code = arguments.into_iter().fold(procedure, |applied, it| self.apply(applied, it));
        self.call(code)
    }

    /// Evaluates each of `effects` in turn, and then gives `last`.
    pub fn sequence(
        &mut self,
        effects: impl IntoIterator<Item = Expr>,
        last: impl IntoExpr,
    ) -> Expr {
        let unused: Vec<_> = effects.into_iter().map(|effect| self.variable("_", effect)).collect();
        let last = last.into_expr(self);
        unused.into_iter().rfold(last, |rest, variable| self.let_in(variable, rest))
    }

    fn swapped(&mut self, operator: Binary, left: impl IntoExpr, right: impl IntoExpr) -> Expr {
        let (left, right) = (left.into_expr(self), right.into_expr(self));
        if self.is_computed(left) || self.is_computed(right) {
            return self.binary(operator, right, left);
        }
        let first = self.variable("left", left);
        let comparison = self.binary(operator, right, first);
        self.let_in(first, comparison)
    }

    pub(crate) fn new_variable(
        &mut self,
        kind: VariableKind,
        name: &str,
        definition: impl IntoExpr,
    ) -> Variable {
        let definition = definition.into_expr(self);
        Variable(self.add(Node::Variable { kind, name: name.into(), definition }))
    }
}
