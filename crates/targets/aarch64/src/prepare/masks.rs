//! Comparisons and rotations of vectors. No register holds a vector of truth values, so whatever extends one or
//! chooses by one gets a mask, whose lanes are all ones or all zeros.

use tombolo_aarch64_isa::Family;
use tombolo_aarch64_isa::family::*;
use tombolo_ir::{Def, FloatCondition, IntCondition, Op, Type, Value};

use super::Preparer;
use crate::types::{as_integers, bytes_of, class_of, shape_of};

/// How deep logic on comparisons is followed.
const MAX_DEPTH: u32 = 3;

impl Preparer<'_, '_> {
    pub(super) fn with_mask(&mut self, op: Op, args: &[Value], ty: Type) -> Option<Value> {
        let flags = *args.first().filter(|&&it| self.editor.ty(it) == ty.with_lane(Type::I1))?;
        if !matches!(op, Op::SExt | Op::ZExt | Op::Select) || class_of(self.variant, ty).is_none() {
            return None;
        }
        let mask = self.mask(flags, as_integers(ty), MAX_DEPTH)?;
        Some(match op {
            Op::SExt => mask,
            Op::ZExt => self.pure(NEG.at(shape_of(ty)?)?, &[mask], ty),
            _ => self.pure(BSL.at(bytes_of(ty))?, &[mask, args[1], args[2]], ty),
        })
    }

    /// A funnel shift of lanes by constants is two plain ones.
    pub(super) fn funnel(&mut self, op: Op, args: &[Value], ty: Type) -> Option<Value> {
        class_of(self.variant, ty)?;
        let (function, width) = (self.editor.function_mut(), i64::from(ty.lane().bits()));
        let Def::Vector(id) = function.def(args[2]) else { return None };
        let counts =
            function.vector(id).iter().map(|&count| Some(function.as_number(count)? & (width - 1)));
        let counts = counts.collect::<Option<Vec<_>>>().filter(|counts| !counts.contains(&0))?;
        let [up, down] = [Op::FunnelLeft, Op::FunnelRight].map(|direction| {
            let count = |&count: &i64| if op == direction { count } else { width - count };
            let lanes =
                Vec::from_iter(counts.iter().map(|it| function.number(ty.lane(), count(it))));
            function.vector_constant(ty, &lanes)
        });
        let halves = [(Op::Shl, args[0], up), (Op::LShr, args[1], down)]
            .map(|(op, value, count)| self.editor.emit_exactly(op, &[value, count], &[ty]).at(0));
        Some(self.editor.emit_exactly(Op::Or, &halves, &[ty]).at(0))
    }

    /// `flags` as a mask of type `ty`.
    fn mask(&mut self, flags: Value, ty: Type, depth: u32) -> Option<Value> {
        let (op, &[left, right]) = self.editor.producer(flags)? else { return None };
        if matches!(op, Op::And | Op::Or | Op::Xor) {
            let [left, right] = [left, right].map(|it| self.mask(it, ty, depth.checked_sub(1)?));
            return Some(self.editor.emit_exactly(op, &[left?, right?], &[ty]).at(0));
        }
        class_of(self.variant, self.editor.ty(left))?;
        let mask = match op {
            Op::ICmp(condition) => self.compare_integers(condition, left, right)?,
            Op::FCmp(condition) => self.compare_floats(condition, left, right)?,
            _ => return None,
        };
        Some(match self.editor.ty(mask).bits().cmp(&ty.bits()) {
            std::cmp::Ordering::Equal => mask,
            std::cmp::Ordering::Less => self.editor.emit_exactly(Op::SExt, &[mask], &[ty]).at(0),
            std::cmp::Ordering::Greater => {
                self.editor.emit_exactly(Op::Trunc, &[mask], &[ty]).at(0)
            }
        })
    }

    fn compare(&mut self, family: Family, left: Value, right: Value) -> Option<Value> {
        let ty = self.editor.ty(left);
        let op = family.at(shape_of(ty)?).filter(|&op| self.variant.has(op))?;
        Some(self.pure(op, &[left, right], as_integers(ty)))
    }

    fn invert(&mut self, mask: Value) -> Option<Value> {
        let ty = self.editor.ty(mask);
        Some(self.pure(MVN.at(bytes_of(ty))?, &[mask], ty))
    }

    fn compare_integers(
        &mut self,
        condition: IntCondition,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        let family = match condition {
            IntCondition::Eq => CMEQ,
            IntCondition::Sgt => CMGT,
            IntCondition::Sge => CMGE,
            IntCondition::Ugt => CMHI,
            IntCondition::Uge => CMHS,
            IntCondition::Ne => {
                return self.compare(CMEQ, left, right).and_then(|it| self.invert(it));
            }
            _ => return self.compare_integers(condition.swapped(), right, left),
        };
        self.compare(family, left, right)
    }

    fn compare_floats(
        &mut self,
        condition: FloatCondition,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        let family = match condition {
            FloatCondition::Oeq => FCMEQ,
            FloatCondition::Ogt => FCMGT,
            FloatCondition::Oge => FCMGE,
            FloatCondition::Olt | FloatCondition::Ole => {
                return self.compare_floats(condition.swapped(), right, left);
            }
            FloatCondition::One | FloatCondition::Ord => {
                let other = if condition == FloatCondition::One { FCMGT } else { FCMGE };
                let masks = [self.compare(FCMGT, left, right)?, self.compare(other, right, left)?];
                return Some(
                    self.editor.emit_exactly(Op::Or, &masks, &[self.editor.ty(masks[0])]).at(0),
                );
            }
            _ => {
                return self
                    .compare_floats(condition.inverse(), left, right)
                    .and_then(|it| self.invert(it));
            }
        };
        self.compare(family, left, right)
    }
}
