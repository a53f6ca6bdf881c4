//! The kinds of node.

use std::rc::Rc;

use tombolo_ir::Block;

use crate::{Binary, Cast, Declaration, Expr, Graph, Member, Type, Unary, Variable};

/// Defines [`Node`], and an [`Opcode`] for each of its variants.
macro_rules! nodes {
    ($($(#[$doc:meta])* $name:ident $(($payload:ty))? $({ $($field:ident: $ty:ty),* })?,)*) => {
        /// What a node is, with its operands. They run in the order in which they are listed.
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        #[expect(missing_docs, reason = "each variant's text explains its fields")]
        pub enum Node {
            $($(#[$doc])* $name $(($payload))? $({ $($field: $ty),* })?,)*
        }

        /// What a node is, without its operands.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Opcode {
            $(#[doc = concat!("[`Node::", stringify!($name), "`].")] $name,)*
        }

        impl Node {
            /// The kind of node.
            pub fn opcode(&self) -> Opcode {
                match self {
                    $(Self::$name { .. } => Opcode::$name,)*
                }
            }
        }
    };
}

nodes! {
    /// A constant.
    Literal(Literal),
    /// A declared function, or a pointer to a declared variable.
    Address(Declaration),
    /// A name for a value. The `definition` of a let's variable is its value, and else its type.
    Variable { kind: VariableKind, name: Rc<str>, definition: Expr },
    /// A name that has not been looked up.
    Identifier(Rc<str>),
    /// Unspecified bits of this type.
    Undefined(Type),
    /// In a pattern, anything.
    Wildcard,
    /// A type, where a node asks for one.
    Type(Type),
    /// A node that is made when it is first [needed](crate::Arena::force).
    Future,

    /// A function of one `parameter`. Applying it evaluates `body`.
    Function { parameter: Variable, body: Expr },
    /// An object whose `body` sees the object itself as `variable`.
    SelfFunction { variable: Variable, body: Expr },
    /// A `body` that runs only when it is called, and gives a value of the type `result`.
    Code { result: Expr, body: Expr },
    /// A `value` of the type `ty`. As the type of an allocation, it is the first contents.
    Field { ty: Expr, value: Expr },
    /// Evaluates the definition of `variable` once, and then `body`.
    Let { variable: Variable, body: Expr },
    /// Evaluates `then` if the `condition` holds, and else `otherwise`.
    If { condition: Expr, then: Expr, otherwise: Expr },
    /// A struct, an array or a vector of type `ty`, made of these `values`.
    Record { ty: Type, values: Rc<[Expr]> },

    /// Gives a `function` one `argument`. It runs no code.
    Apply { function: Expr, argument: Expr },
    /// Gives a self-`function` itself, or a `delegator` on whose behalf it acts.
    SelfApply { function: Expr, delegator: Option<Expr> },
    /// A `member` of an `object`.
    Project { object: Expr, member: Member, projection: Projection },
    /// Runs `code`.
    Call { code: Expr },

    /// A pointer to new memory in a `region`, for a type `ty` or a field.
    Alloc { region: Region, ty: Expr },
    /// The value at a `place`, which is a pointer.
    Load { place: Expr },
    /// Writes a `value` to a `place`.
    Store { place: Expr, value: Expr },
    /// The place of the element of an `array` that has this `index`.
    ArrayIndex { array: Expr, index: Expr },
    /// A `pointer` plus `index` times the size of what it points to.
    ArrayAdd { pointer: Expr, index: Expr },

    /// An `operator` on one `operand`.
    Unary { operator: Unary, operand: Expr },
    /// An `operator` on `left` and `right`, of which both are always evaluated.
    Binary { operator: Binary, left: Expr, right: Expr },
    /// An `operand`, converted `to` another type.
    Cast { cast: Cast, to: Type, operand: Expr },
    /// Stops the program with this code.
    Trap(u16),

    /// A value of type `ty` that depends on the edge taken into its block, of whose phis it has this
    /// `index`.
    Phi { ty: Type, index: usize },
    /// Goes on at `target`, whose phis take the values in their slots with this `index`.
    Goto { target: Block, index: usize },
    /// Goes on at `then` if the `condition` holds, and else at `otherwise`.
    Branch { condition: Expr, then: Block, otherwise: Block },
    /// Ends the exit block, and gives its graph a `value`.
    Return { value: Expr },
    /// Runs a control-flow graph from its entry to its exit.
    Graph(Graph),
}

impl Node {
    /// Whether it is an operand that needs no instruction: a variable, a literal or an address.
    pub fn is_trivial(&self) -> bool {
        matches!(self, Self::Variable { .. } | Self::Literal(_) | Self::Address(_))
    }

    /// The operands that are nodes, but for what binders bind and graphs hold.
    pub(crate) fn operands(&self) -> impl DoubleEndedIterator<Item = Expr> {
        use Node::*;
        let few = match *self {
            Function { body: a, .. }
            | SelfFunction { body: a, .. }
            | Let { body: a, .. }
            | Project { object: a, .. }
            | Call { code: a }
            | Alloc { ty: a, .. }
            | Load { place: a }
            | Unary { operand: a, .. }
            | Cast { operand: a, .. }
            | Branch { condition: a, .. }
            | Return { value: a } => [Some(a), None, None],
            Code { result: a, body: b }
            | Field { ty: a, value: b }
            | Apply { function: a, argument: b }
            | Store { place: a, value: b }
            | ArrayIndex { array: a, index: b }
            | ArrayAdd { pointer: a, index: b }
            | Binary { left: a, right: b, .. } => [Some(a), Some(b), None],
            SelfApply { function, delegator } => [Some(function), delegator, None],
            If { condition, then, otherwise } => [condition, then, otherwise].map(Some),
            _ => [None; 3],
        };
        let many: &[Expr] = if let Record { values, .. } = self { values } else { &[] };
        few.into_iter().flatten().chain(many.iter().copied())
    }

    /// The variable that it binds in its body.
    pub(crate) fn bound(&self) -> Option<Variable> {
        match *self {
            Self::Function { parameter: variable, .. }
            | Self::SelfFunction { variable, .. }
            | Self::Let { variable, .. } => Some(variable),
            _ => None,
        }
    }
}

/// What binds a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum VariableKind {
    /// A [`Node::Let`].
    Let,
    /// A [`Node::Function`].
    Parameter,
    /// A [`Node::SelfFunction`].
    SelfObject,
}

/// How a member is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Projection {
    /// From a struct to the member's value.
    Dot,
    /// From a pointer to a struct to the member's place.
    Arrow,
}

/// Where memory is allocated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Region {
    /// In the frame of the running code. Like a local variable of C, it is the same memory each
    /// time around a loop.
    Stack,
    /// With `malloc`. The pointer is null if that fails.
    Heap,
}

/// A constant with its type. Two are equal if they have the same type and the same bits.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the numbers are named after their types")]
pub enum Literal {
    /// The only value of [`Type::VOID`].
    Void,
    Bool(bool),
    I8(i8),
    I16(i16),
    I32(i32),
    I64(i64),
    U8(u8),
    U16(u16),
    U32(u32),
    U64(u64),
    F32(f32),
    F64(f64),
    /// Read-only bytes, to which a zero is added.
    String(Rc<[u8]>),
    /// A fixed address, such as 0 for null, with the type of the pointer.
    Pointer(Type, u64),
}

impl Literal {
    /// The type.
    pub fn ty(&self) -> Type {
        self.parts().0
    }

    /// The type and the bits, with the sign extended. A string has none.
    pub(crate) fn parts(&self) -> (Type, i64) {
        match *self {
            Self::Void => (Type::VOID, 0),
            Self::Bool(flag) => (Type::BOOL, flag.into()),
            Self::I8(number) => (Type::I8, number.into()),
            Self::I16(number) => (Type::I16, number.into()),
            Self::I32(number) => (Type::I32, number.into()),
            Self::I64(number) => (Type::I64, number),
            Self::U8(number) => (Type::U8, number.into()),
            Self::U16(number) => (Type::U16, number.into()),
            Self::U32(number) => (Type::U32, number.into()),
            Self::U64(number) => (Type::U64, number.cast_signed()),
            Self::F32(number) => (Type::F32, number.to_bits().into()),
            Self::F64(number) => (Type::F64, number.to_bits().cast_signed()),
            Self::String(_) => (Type::STRING, 0),
            Self::Pointer(ty, address) => (ty, address.cast_signed()),
        }
    }
}

impl PartialEq for Literal {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::String(left), Self::String(right)) => left == right,
            _ => self.parts() == other.parts(),
        }
    }
}

impl Eq for Literal {}
