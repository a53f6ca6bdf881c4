//! What a caller and a callee agree on.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::{Align, Type};

/// The parameters and results of a function or of one call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    params: SmallVec<[Param; 4]>,
    results: SmallVec<[Param; 1]>,
    named: Option<u32>,
    attributes: CallAttributes,
    convention: Option<Arc<str>>,
}

impl Signature {
    /// A signature from types or [`Param`]s.
    pub fn new(
        params: impl IntoIterator<Item = impl Into<Param>>,
        results: impl IntoIterator<Item = impl Into<Param>>,
    ) -> Self {
        Self {
            params: params.into_iter().map(Into::into).collect(),
            results: results.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }

    /// A signature with no results.
    pub fn taking(params: impl IntoIterator<Item = impl Into<Param>>) -> Self {
        Self::new(params, None::<Param>)
    }

    /// A signature with no parameters.
    pub fn returning(results: impl IntoIterator<Item = impl Into<Param>>) -> Self {
        Self::new(None::<Param>, results)
    }

    /// Makes the signature variadic after `named` parameters. A call lists the rest too.
    pub fn variadic(self, named: usize) -> Self {
        Self { named: Some(named as u32), ..self }
    }

    /// The same signature with these attributes.
    pub fn with_attributes(self, attributes: CallAttributes) -> Self {
        Self { attributes, ..self }
    }

    /// The same signature in the target's calling convention of this name, such as `renesas`.
    pub fn with_convention<'a>(self, name: impl Into<Option<&'a str>>) -> Self {
        Self { convention: name.into().map(Into::into), ..self }
    }

    /// The same kind of signature with other parameters and results, of which `named` are named if
    /// it is variadic.
    pub fn reshaped(
        &self,
        params: impl IntoIterator<Item = impl Into<Param>>,
        results: impl IntoIterator<Item = impl Into<Param>>,
        named: usize,
    ) -> Self {
        Self {
            named: self.named.map(|_| named as u32),
            attributes: self.attributes,
            convention: self.convention.clone(),
            ..Self::new(params, results)
        }
    }

    /// The name of the calling convention, unless it is the target's usual one.
    pub fn convention(&self) -> Option<&str> {
        self.convention.as_deref()
    }

    /// The parameters, in order.
    pub fn params(&self) -> &[Param] {
        &self.params
    }

    /// The results, in order.
    pub fn results(&self) -> &[Param] {
        &self.results
    }

    /// How many parameters are named, if the signature is variadic.
    pub fn named_params(&self) -> Option<usize> {
        self.named.map(|named| named as usize)
    }

    /// What is known of the callee.
    pub fn attributes(&self) -> CallAttributes {
        self.attributes
    }
}

bitflags::bitflags! {
    /// What a caller must or may know of its callee.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct CallAttributes: u16 {
        /// It may return a second time, as `setjmp` does.
        const RETURNS_TWICE = 1;
        /// It is seldom called.
        const COLD = 1 << 1;
        /// It may not be the C library's function of its name.
        const NO_BUILTIN = 1 << 2;
    }
}

/// A parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Param {
    ty: Type,
    passing: Passing,
}

impl Param {
    /// A value of type `ty`, passed in this way.
    pub const fn new(ty: Type, passing: Passing) -> Self {
        Self { ty, passing }
    }

    /// The type of the value.
    pub const fn ty(self) -> Type {
        self.ty
    }

    /// How it is passed.
    pub const fn passing(self) -> Passing {
        self.passing
    }
}

impl From<Type> for Param {
    fn from(ty: Type) -> Self {
        Self::new(ty, Passing::Plain)
    }
}

/// What the C convention needs to know beyond a value's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Passing {
    /// Nothing more.
    Plain,
    /// A narrow signed integer.
    SignExtended,
    /// A narrow unsigned integer.
    ZeroExtended,
    /// A further member of one argument or result with the one before it. Some conventions put
    /// either all members in registers or none.
    Joined,
    /// A pointer to an aggregate, of which the callee gets a copy.
    ByValue(Aggregate),
    /// A pointer to the place for the aggregate that the function returns in C's terms.
    ResultPlace(Aggregate),
}

/// A C struct, union or complex number, as far as calling conventions look at it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Aggregate {
    // Seven bytes with no alignment, so that an `Op` that carries one takes eight.
    size: [u8; 4],
    align: Align,
    float_bits: u8,
    flags: u8,
}

impl Aggregate {
    const IRREGULAR: u8 = 1;
    const COMPLEX: u8 = 2;

    /// An aggregate of this size in bytes.
    pub const fn new(size: u32, align: Align) -> Self {
        Self { size: size.to_le_bytes(), align, float_bits: 0, flags: 0 }
    }

    /// Notes that some member, at any depth, is a flexible array or is not 1, 2, 4 or 8 bytes long.
    /// GCC keeps such an aggregate in memory where it would return another in registers.
    pub const fn irregular(self) -> Self {
        Self { flags: self.flags | Self::IRREGULAR, ..self }
    }

    /// Notes that it holds floats of type `element` and nothing else, with no padding.
    pub const fn of_floats(self, element: Type) -> Self {
        Self { float_bits: element.bits() as u8, ..self }
    }

    /// Notes that it is a `_Complex` number rather than a struct of two members.
    pub const fn complex(self) -> Self {
        Self { flags: self.flags | Self::COMPLEX, ..self }
    }

    /// The size in bytes.
    pub const fn size(self) -> u32 {
        u32::from_le_bytes(self.size)
    }

    /// The alignment.
    pub const fn align(self) -> Align {
        self.align
    }

    /// See [`Self::irregular`].
    pub const fn is_irregular(self) -> bool {
        self.flags & Self::IRREGULAR != 0
    }

    /// See [`Self::of_floats`].
    pub const fn float_element(self) -> Option<Type> {
        Type::float(self.float_bits as u32)
    }

    /// See [`Self::complex`].
    pub const fn is_complex(self) -> bool {
        self.flags & Self::COMPLEX != 0
    }
}
