//! What the builder takes for operands, lists of them, and the targets of edges.

use rustc_apfloat::ieee::{Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert};

use super::{Builder, Variable};
use crate::{Block, Function, Layout, Passing, Symbol, Type, Value};

/// A [`Value`], a [`Variable`], the address of a [`Symbol`], a `bool` or one of Rust's numbers.
///
/// A number takes the type that its place calls for, wrapping if it must, or else keeps its own.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    kind: Kind,
    /// How it travels as an argument.
    pub(super) passing: Passing,
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Value(Value),
    Variable(Variable),
    Symbol(Symbol),
    Integer(Type, i128),
    Float(Type, f64),
}

macro_rules! operand_from {
    ($($from:ty => |$it:ident| $kind:expr;)*) => {$(
        impl From<$from> for Operand {
            fn from($it: $from) -> Self {
                Self { kind: $kind, passing: Passing::Plain }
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
    Variable => |variable| Kind::Variable(variable);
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
        match self.kind {
            Kind::Value(value) => {
                (value.index() < function.value_count()).then(|| function.ty(value))
            }
            Kind::Variable(variable) => Some(variable.ty),
            Kind::Symbol(_) => Some(Type::PTR),
            Kind::Integer(..) | Kind::Float(..) => None,
        }
    }

    /// The type that a number has where its place calls for none.
    pub(super) fn own_type(self) -> Option<Type> {
        match self.kind {
            Kind::Integer(ty, _) | Kind::Float(ty, _) => Some(ty),
            Kind::Value(_) | Kind::Variable(_) | Kind::Symbol(_) => None,
        }
    }

    /// The type and the bits of a number, in a place that calls for `context`.
    pub(super) fn bits(self, context: Option<Type>) -> Option<(Type, i128)> {
        Some(match self.kind {
            Kind::Integer(own, number) => match context.unwrap_or(own) {
                ty if ty.lane().is_float() => (ty, float_bits(ty, Quad::from_i128(number).value)),
                ty => (ty, number),
            },
            Kind::Float(own, number) => {
                let ty = context.filter(|ty| ty.lane().is_float()).unwrap_or(own);
                let number = Double::from_bits(number.to_bits().into());
                (ty, float_bits(ty, number.convert(&mut false).value))
            }
            Kind::Value(_) | Kind::Variable(_) | Kind::Symbol(_) => return None,
        })
    }
}

impl Builder<'_> {
    /// The value of an operand, in a place that calls for `context`.
    pub(super) fn resolve(&mut self, operand: Operand, context: Option<Type>) -> Value {
        match operand.kind {
            Kind::Value(value) => value,
            Kind::Variable(variable) => self.get(variable),
            Kind::Symbol(symbol) => self.function.symbol_address(symbol, 0),
            Kind::Integer(..) | Kind::Float(..) => match operand.bits(context).expect("a number") {
                (ty, bits) if ty.bits() <= 64 => self.function.number(ty, bits as i64),
                (ty, bits) => self.function.wide_number(ty, &[bits as u64, (bits >> 64) as u64]),
            },
        }
    }
}

/// An argument that C takes as a signed integer, and so extends with its sign if it is narrow.
pub fn signed(integer: impl Into<Operand>) -> Operand {
    Operand { passing: Passing::SignExtended, ..integer.into() }
}

/// An argument that C takes as an unsigned integer, and so extends with zeros if it is narrow.
pub fn unsigned(integer: impl Into<Operand>) -> Operand {
    Operand { passing: Passing::ZeroExtended, ..integer.into() }
}

/// An argument that is a copy of the struct at this address.
pub fn by_value(address: impl Into<Operand>, layout: Layout) -> Operand {
    Operand { passing: layout.by_value().passing(), ..address.into() }
}

impl Operands for Operand {
    fn into_operands(self) -> Vec<Operand> {
        vec![self]
    }
}

/// The bits of the nearest float of type `ty`.
fn float_bits(ty: Type, number: Quad) -> i128 {
    fn nearest<F: Float>(number: Quad) -> u128
    where
        Quad: FloatConvert<F>,
    {
        number.convert(&mut false).value.to_bits()
    }
    (match ty.lane() {
        Type::F16 => nearest::<Half>(number),
        Type::F32 => nearest::<Single>(number),
        Type::F64 => nearest::<Double>(number),
        _ => number.to_bits(),
    }) as i128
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
