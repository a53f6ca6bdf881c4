//! What calling conventions and the stack protector ask of a C type, as far as its LLVM type tells.

use rustc_hash::FxHashSet;
use tombolo_ir::{Aggregate, Align, Buffer, Type};

use crate::error::{Result, too_large, unsupported};
use crate::types::{Shape, Ty, Types};

impl Types<'_> {
    pub(crate) fn aggregate(&self, ty: Ty, align: Option<Align>, at: usize) -> Result<Aggregate> {
        let Ok(size) = self.size(ty, at)?.try_into() else {
            return too_large(at, format_args!("an argument of type {}", self.spelling(ty)));
        };
        let mut aggregate = Aggregate::new(size, align.unwrap_or(self.align(ty)));
        // Clang names the type of every struct and union.
        if let Some(Shape::Struct { name: None, fields, .. }) = self.shape(ty)
            && matches!(fields[..], [real @ Ty::Scalar(_), imaginary] if real == imaginary)
        {
            aggregate = aggregate.complex();
        }
        Ok(aggregate)
    }

    /// An array that is a parameter or a result stands for a C struct that holds it.
    #[inline]
    pub(crate) fn struct_for_array(&self, ty: Ty) -> Option<Aggregate> {
        let &Shape::Array(1.., Ty::Scalar(element)) = self.shape(ty)? else { return None };
        let aggregate = self.aggregate(ty, None, 0).ok().filter(|_| !element.is_vector())?;
        Some(self.only_floats(ty).into_iter().fold(aggregate, Aggregate::of_floats))
    }

    /// As [`Self::struct_for_array`], for an argument that may have `alignstack`.
    #[inline]
    pub(crate) fn array_argument(
        &self,
        ty: Ty,
        stack_align: Option<Align>,
        at: usize,
    ) -> Result<Option<Aggregate>> {
        // Every argument on the stack is aligned to a word anyway.
        let is_needed =
            |&align: &Align| align > self.align(ty) && align.bytes() > self.layout.word.bits() / 8;
        match (self.struct_for_array(ty), stack_align.filter(is_needed)) {
            (aggregate, None) => Ok(aggregate),
            (Some(aggregate), Some(align)) => {
                let aligned = Aggregate::new(aggregate.size(), align);
                Ok(Some(aggregate.float_element().into_iter().fold(aligned, Aggregate::of_floats)))
            }
            (None, Some(_)) => unsupported(at, "`alignstack` on this type"),
        }
    }

    /// The type of the floats that a type holds, if it holds up to four and nothing else.
    pub(crate) fn only_floats(&self, ty: Ty) -> Option<Type> {
        let leaves = (self.leaf_count(ty) <= 4).then(|| self.leaves(ty, 0).ok())??;
        let first = leaves.first()?.1;
        let is_full = self.known_size(ty)? * 8 == leaves.len() as u64 * u64::from(first.bits());
        let is_union = |shape: &Shape| matches!(shape, Shape::Struct { name: Some(name), .. } if name.starts_with("%union."));
        let is_even = leaves.iter().all(|leaf| leaf.1 == first);
        (first.is_float() && is_full && is_even && !self.holds(ty, &is_union)).then_some(first)
    }

    /// What the stack protector makes of a variable of this type.
    pub(crate) fn buffer(&self, ty: Ty) -> Buffer {
        if self.holds(ty, &|shape| matches!(shape, Shape::Array(_, Ty::Scalar(Type::I8)))) {
            Buffer::Characters
        } else if self.holds(ty, &|shape| matches!(shape, Shape::Array(..))) {
            Buffer::Array
        } else {
            Buffer::None
        }
    }

    /// Whether a type, or one inside it, has a shape that is `wanted`.
    fn holds(&self, ty: Ty, wanted: &dyn Fn(&Shape) -> bool) -> bool {
        let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
        while let Some(ty) = pending.pop() {
            match self.shape(ty).filter(|_| seen.insert(ty)) {
                Some(shape) if wanted(shape) => return true,
                Some(&Shape::Array(_, element)) => pending.push(element),
                Some(Shape::Struct { fields, .. }) => pending.extend(fields),
                _ => {}
            }
        }
        false
    }

    /// See [`Aggregate::irregular`]. A union shows only one of its members.
    pub(crate) fn is_irregular(&self, ty: Ty) -> bool {
        match (self.shape(ty), self.known_size(ty)) {
            (Some(Shape::Array(0, _)), _) => true,
            (None, _) | (_, Some(0)) => false,
            (Some(&Shape::Array(_, element)), Some(1 | 2 | 4 | 8)) => self.is_irregular(element),
            (Some(Shape::Struct { fields, .. }), Some(1 | 2 | 4 | 8)) => {
                // Beside a word, no padding needs to be spelled out as an array of bytes.
                let is_word =
                    |&it: &Ty| matches!(it, Ty::Scalar(_)) && self.known_size(it) >= Some(4);
                let may_be_padded = !fields.iter().any(is_word);
                fields.iter().any(|&field| {
                    let is_bytes =
                        matches!(self.shape(field), Some(Shape::Array(1.., Ty::Scalar(Type::I8))));
                    !(may_be_padded && is_bytes && self.align(ty).bytes() < 4)
                        && self.is_irregular(field)
                })
            }
            (_, size) => !matches!(size, Some(1 | 2 | 4 | 8)),
        }
    }
}
