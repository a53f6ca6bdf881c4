//! Which registers hold the IR's types, and in what shape.

use tombolo_aarch64_isa::{Shape, Variant, class, feature};
use tombolo_ir::Type;
use tombolo_target::{ClassId, TargetDescription};

/// The class of the vector registers that hold `ty`, if they do.
pub(crate) fn class_of(variant: &Variant, ty: Type) -> Option<ClassId> {
    let needed = match ty.lane().bits() {
        _ if ty.is_float() => feature::FP,
        8 | 16 | 32 | 64 if ty.is_vector() && matches!(ty.bits(), 64 | 128) => feature::SIMD,
        _ => return None,
    };
    variant.features().contains(needed).then_some(match ty.bits() {
        128 => class::QUAD,
        64 => class::DOUBLE,
        _ => class::SINGLE,
    })
}

/// The shape of `ty` in a vector register.
pub(crate) fn shape_of(ty: Type) -> Option<Shape> {
    Shape::of(ty.lanes(), ty.lane().bits())
}

/// The shape of one lane of `ty`.
pub(crate) fn element_of(ty: Type) -> Shape {
    shape_of(ty.lane()).expect("a lane of a vector register")
}

/// The shape of the bytes of the register that holds `ty`.
pub(crate) fn bytes_of(ty: Type) -> Shape {
    if ty.bits() > 64 { Shape::V16B } else { Shape::V8B }
}

/// The shape of the general register that holds an integer.
pub(crate) fn general_of(ty: Type) -> Shape {
    if ty.bits_with(64) > 32 { Shape::X } else { Shape::W }
}

/// The integers that are as wide as the lanes of `ty`, and as many.
pub(crate) fn as_integers(ty: Type) -> Type {
    ty.with_lane(Type::int(ty.lane().bits_with(64)).expect("a lane has a width"))
}
