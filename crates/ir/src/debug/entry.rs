//! The scopes, types and variables of the source, much as DWARF describes them.

use super::{File, Node};
use crate::{Align, Symbol};

/// A scope, a type, a part of a type or a variable. Its [`Kind`] says which fields matter.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// What it describes.
    pub kind: Kind,
    /// Its name in the source.
    pub name: Option<Box<str>>,
    /// The name of its symbol, where the language mangles that.
    pub linkage_name: Option<Box<str>>,
    /// The unit, namespace, function, block or type that it is declared in.
    pub scope: Option<Node>,
    /// The file that declares it.
    pub file: Option<File>,
    /// The line that declares it, or 0.
    pub line: u32,
    /// Its type, or the type that it is made from. `None` is `void`.
    pub ty: Option<Node>,
    /// Its size in bits.
    pub bits: Option<u64>,
    /// Its alignment, if the source asks for one.
    pub align: Option<Align>,
    /// How many bits of its struct come before a member.
    pub offset: u64,
    /// The number that it stands for.
    pub value: Option<i128>,
    /// The symbol of a variable that is not on the stack.
    pub symbol: Option<Symbol>,
    /// Its parts, in order.
    pub children: Vec<Node>,
    /// What else is true of it.
    pub flags: Flags,
}

impl Entry {
    /// An entry with nothing but its kind.
    pub const fn new(kind: Kind) -> Self {
        Self {
            kind,
            name: None,
            linkage_name: None,
            scope: None,
            file: None,
            line: 0,
            ty: None,
            bits: None,
            align: None,
            offset: 0,
            value: None,
            symbol: None,
            children: Vec::new(),
            flags: Flags::empty(),
        }
    }

    /// A type that is made from no other.
    pub fn base(name: &str, encoding: Encoding, bits: u64) -> Self {
        Self::new(Kind::Base(encoding)).named(name).with_bits(bits)
    }

    /// A member of a struct or a union, `offset` bits into it.
    pub fn member(name: &str, ty: Node, offset: u64) -> Self {
        Self { offset, ..Self::new(Kind::Member).named(name).of_type(ty) }
    }

    /// The same entry with a name.
    pub fn named(self, name: &str) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// The same entry with a [type](Self::ty).
    pub fn of_type(self, ty: impl Into<Option<Node>>) -> Self {
        Self { ty: ty.into(), ..self }
    }

    /// The same entry with a size.
    pub fn with_bits(self, bits: u64) -> Self {
        Self { bits: Some(bits), ..self }
    }

    /// The same entry, declared in this scope.
    pub fn inside(self, scope: Node) -> Self {
        Self { scope: Some(scope), ..self }
    }

    /// The same entry, declared on this line.
    pub fn at(self, file: File, line: u32) -> Self {
        Self { file: Some(file), line, ..self }
    }
}

/// What an [`Entry`] describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A compilation unit, in the language with this DWARF code. Its `name` is the producer's, and
    /// its `children` are the variables and types to describe even if nothing refers to them.
    Unit(u16),
    /// A namespace or a module.
    Namespace,
    /// A function. Its `ty` is a [`Kind::Signature`], and its `children` are its type parameters
    /// and the variables to describe even if they have no home.
    Function,
    /// A lexical block.
    Block,
    /// A variable: at a `symbol`, a constant `value`, or wherever a function binds it.
    Variable,
    /// The parameter with this number, from 1.
    Parameter(u16),

    /// A type that is made from no other.
    Base(Encoding),
    /// A pointer to `ty`.
    Pointer,
    /// A reference to `ty`.
    Reference,
    /// `ty`, which is never written.
    Const,
    /// `ty`, as C's `volatile` has it.
    Volatile,
    /// `ty`, as C's `restrict` has it.
    Restrict,
    /// `ty`, as C's `_Atomic` has it.
    Atomic,
    /// Another name for `ty`.
    Typedef,
    /// A struct. Its `children` are members, type parameters and variant parts.
    Struct,
    /// A union of its `children`.
    Union,
    /// An enumeration that is stored as `ty`. Its `children` are enumerators.
    Enum,
    /// An array of `ty`. Its `children` are its dimensions, outermost first.
    Array,
    /// The type of a function that returns `ty`. Its `children` are the parameters' types.
    Signature,

    /// A member of type `ty` at `offset`. A bit-field has that flag, and its width in `bits`.
    Member,
    /// A name for a `value`.
    Enumerator,
    /// A dimension of an array, whose `value` is its length if that is a constant.
    Dimension,
    /// The part of a struct that is one of several variants. Its `children` are the member that
    /// chooses, if there is one, and the variants.
    VariantPart,
    /// The members in `children`, which `value` chooses, or else any value that chooses no other.
    Variant,
    /// A parameter of a generic type or function, which stands for `ty`.
    TypeParameter,
}

impl Kind {
    /// Whether it is a type.
    pub fn is_type(self) -> bool {
        use Kind::*;
        matches!(self, Base(_) | Pointer | Reference | Const | Volatile | Restrict | Atomic)
            || matches!(self, Typedef | Struct | Union | Enum | Array | Signature)
    }
}

/// What the bits of a base type mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// False or true.
    Boolean,
    /// A signed integer.
    Signed,
    /// An unsigned integer.
    Unsigned,
    /// A signed character.
    SignedChar,
    /// An unsigned character.
    UnsignedChar,
    /// A Unicode code unit.
    Unicode,
    /// A float.
    Float,
    /// Two floats.
    Complex,
    /// An address.
    Address,
}

bitflags::bitflags! {
    /// What may be true of an [`Entry`].
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u16 {
        /// Other units can name the function or the variable.
        const EXTERNAL = 1;
        /// It is declared here and defined elsewhere, if at all.
        const DECLARATION = 1 << 1;
        /// The compiler made it up.
        const ARTIFICIAL = 1 << 2;
        /// The unit or the function is optimised.
        const OPTIMIZED = 1 << 3;
        /// The function or the signature has a C prototype.
        const PROTOTYPED = 1 << 4;
        /// The signature ends in `...`.
        const VARIADIC = 1 << 5;
        /// The member is a bit-field.
        const BIT_FIELD = 1 << 6;
        /// The array is a vector.
        const VECTOR = 1 << 7;
        /// The enumeration is the scope of its enumerators.
        const SCOPED = 1 << 8;
        /// The function never returns.
        const NO_RETURN = 1 << 9;
        /// The function is where the program starts.
        const MAIN = 1 << 10;
    }
}
