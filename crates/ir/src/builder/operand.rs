//! What the builder takes for operands, lists of them, and the targets of edges.

use crate::{Block, Function, Symbol, Type, Value};

/// A [`Value`], the address of a [`Symbol`], a `bool` or one of Rust's numbers.
///
/// A number takes the type that its place calls for, wrapping if it must, or else keeps its own.
#[derive(Clone, Copy, Debug)]
pub struct Operand(Kind);

#[derive(Clone, Copy, Debug)]
enum Kind {
    Value(Value),
    Symbol(Symbol),
    Integer(Type, i128),
    Float(Type, f64),
}

macro_rules! operand_from {
    ($($from:ty => |$it:ident| $kind:expr;)*) => {$(
        impl From<$from> for Operand {
            fn from($it: $from) -> Self {
                Self($kind)
            }
        }

        impl Operands for $from {
            fn into_operands(self) -> Vec<Operand> {
                vec![self.into()]
            }
        }
    )*};
}

operand_from! {
    Value => |value| Kind::Value(value);
    Symbol => |symbol| Kind::Symbol(symbol);
    bool => |flag| Kind::Integer(Type::I1, flag.into());
    i8 => |number| Kind::Integer(Type::I8, number.into());
    u8 => |number| Kind::Integer(Type::I8, number.into());
    i16 => |number| Kind::Integer(Type::I16, number.into());
    u16 => |number| Kind::Integer(Type::I16, number.into());
    i32 => |number| Kind::Integer(Type::I32, number.into());
    u32 => |number| Kind::Integer(Type::I32, number.into());
    i64 => |number| Kind::Integer(Type::I64, number.into());
    u64 => |number| Kind::Integer(Type::I64, number.into());
    i128 => |number| Kind::Integer(Type::I128, number);
    f32 => |number| Kind::Float(Type::F32, number.into());
    f64 => |number| Kind::Float(Type::F64, number);
}

impl Operand {
    /// The type that it has in every place.
    pub(super) fn fixed_type(self, function: &Function) -> Option<Type> {
        match self.0 {
            Kind::Value(value) => {
                (value.index() < function.value_count()).then(|| function.ty(value))
            }
            Kind::Symbol(_) => Some(Type::PTR),
            Kind::Integer(..) | Kind::Float(..) => None,
        }
    }

    /// The type that a number has where its place calls for none.
    pub(super) fn own_type(self) -> Option<Type> {
        match self.0 {
            Kind::Integer(ty, _) | Kind::Float(ty, _) => Some(ty),
            Kind::Value(_) | Kind::Symbol(_) => None,
        }
    }

    pub(super) fn resolve(self, function: &mut Function, context: Option<Type>) -> Value {
        let float = context.filter(|ty| ty.is_float());
        let (ty, bits): (Type, i128) = match (self.0, float.or(self.own_type())) {
            (Kind::Value(value), _) => return value,
            (Kind::Symbol(symbol), _) => return function.symbol_address(symbol, 0),
            (Kind::Integer(_, number), Some(Type::F32)) => {
                (Type::F32, (number as f32).to_bits().into())
            }
            (Kind::Integer(_, number), Some(Type::F64)) => {
                (Type::F64, (number as f64).to_bits().into())
            }
            (Kind::Integer(own, number), _) => (context.unwrap_or(own), number),
            (Kind::Float(_, number), Some(Type::F32)) => {
                (Type::F32, (number as f32).to_bits().into())
            }
            (Kind::Float(_, number), _) => (Type::F64, number.to_bits().into()),
        };
        if ty.bits() <= 64 {
            return function.number(ty, bits as i64);
        }
        function.wide_number(ty, &[bits as u64, (bits >> 64) as u64])
    }
}

/// A list of operands: `()`, a single one, a tuple of up to six, an array, a slice or a `Vec`.
pub trait Operands {
    /// The operands, in order.
    fn into_operands(self) -> Vec<Operand>;
}

impl<T: Into<Operand>> Operands for Vec<T> {
    fn into_operands(self) -> Vec<Operand> {
        self.into_iter().map(Into::into).collect()
    }
}

impl<T: Into<Operand> + Copy> Operands for &[T] {
    fn into_operands(self) -> Vec<Operand> {
        self.to_vec().into_operands()
    }
}

impl<T: Into<Operand>, const N: usize> Operands for [T; N] {
    fn into_operands(self) -> Vec<Operand> {
        Vec::from(self).into_operands()
    }
}

macro_rules! operands_from_tuples {
    ($(($($part:ident $index:tt)*))*) => {$(
        impl<$($part: Into<Operand>),*> Operands for ($($part,)*) {
            fn into_operands(self) -> Vec<Operand> {
                vec![$(self.$index.into()),*]
            }
        }
    )*};
}

operands_from_tuples! {
    () (A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4) (A 0 B 1 C 2 D 3 E 4 F 5)
}

/// Where an edge leads: a `Block`, or `(block, arguments)`.
#[derive(Clone, Debug)]
pub struct Target {
    pub(super) block: Block,
    pub(super) args: Vec<Operand>,
    pub(super) weight: u32,
}

impl Target {
    /// The same target, for an edge with this [weight](crate::Edge::weight).
    pub fn with_weight(self, weight: u32) -> Self {
        Self { weight, ..self }
    }
}

impl From<Block> for Target {
    fn from(block: Block) -> Self {
        (block, ()).into()
    }
}

impl<A: Operands> From<(Block, A)> for Target {
    fn from((block, args): (Block, A)) -> Self {
        Self { block, args: args.into_operands(), weight: 0 }
    }
}
