//! Expands the calls of intrinsics into operations.

use smallvec::smallvec;
use tombolo_ir::{Access, Align, Def, Hints, IntCondition, Op, Passing, Prefetch, Type, Value};

use super::call::Argument;
use super::{Body, Parts};
use crate::float::Format;
use crate::intrinsic::Intrinsic;

impl Body<'_, '_> {
    /// Gives the results, or nothing if the arguments do not suit the intrinsic.
    pub(super) fn expand(
        &mut self,
        intrinsic: Intrinsic,
        arguments: &[Argument],
        results: &[Type],
    ) -> Option<Parts> {
        let args: Parts = arguments.iter().map(|argument| argument.value).collect();
        match (intrinsic, &args[..], results) {
            (Intrinsic::Operation(op), ..) => Some(self.emit_many(op, &args, results)),
            (Intrinsic::Reduce(kind), &[vector], &[_]) => {
                Some(self.emit_many(Op::Reduce(kind), &[vector], results))
            }
            (Intrinsic::Reduce(kind), &[start, vector], &[_]) => {
                Some(self.emit_many(Op::Reduce(kind), &[vector, start], results))
            }
            (Intrinsic::ReduceToExtreme(op), &[vector], _) => {
                let (lanes, first) = (self.type_of(vector).lanes(), self.lane(vector, 0));
                let extreme = (1..lanes).try_fold(first, |best, index| {
                    let lane = self.lane(vector, index);
                    self.extreme(op, true, best, lane)
                });
                Some(smallvec![extreme?])
            }
            (_, _, [first, ..]) if first.is_vector() && !intrinsic.takes_vectors() => {
                self.lane_by_lane(intrinsic, arguments, results)
            }
            (Intrinsic::ClearCache, ..) => Some(self.call_routine("__clear_cache", &args, results)),
            (Intrinsic::SineAndCosine, _, &[ty, _]) => Some(smallvec![
                self.call_math("sin", &args, ty)?,
                self.call_math("cos", &args, ty)?
            ]),
            (Intrinsic::Split(name), &[number], &[_, other]) => self.split(name, number, other),
            (Intrinsic::VaArgAggregate, &[list, _], _) => {
                let Passing::ByValue(aggregate) = arguments[1].param.passing() else { return None };
                Some(self.emit_many(Op::VaArgAggregate(aggregate), &[list], results))
            }
            (_, _, []) => self.expand_effect(intrinsic, arguments, &args).map(|()| Parts::new()),
            (_, _, &[ty]) => self.expand_value(intrinsic, &args, ty).map(|value| smallvec![value]),
            _ => None,
        }
    }

    fn expand_effect(
        &mut self,
        intrinsic: Intrinsic,
        arguments: &[Argument],
        args: &[Value],
    ) -> Option<()> {
        match (intrinsic, args) {
            (Intrinsic::Lifetime { starts }, &[.., address]) => match self.def(address) {
                Some(Def::Slot(slot, 0)) => self.lifetimes.mark(self.block, slot, starts),
                Some(Def::Undefined) => {}
                _ => self.lifetimes.is_untrusted = true,
            },
            (Intrinsic::Prefetch, &[address, writes, locality, is_data]) => {
                let mut prefetch = Prefetch::new(self.as_number(locality)?.try_into().ok()?);
                if self.as_number(writes)? != 0 {
                    prefetch = prefetch.for_writing();
                }
                if self.as_number(is_data)? == 0 {
                    prefetch = prefetch.of_instructions();
                }
                self.append(Op::Prefetch(prefetch), &[address], &[]);
            }
            (Intrinsic::Trap, _) => {
                self.append(Op::Trap, &[], &[]);
                self.block = self.function.add_block();
            }
            (
                Intrinsic::MemCopy | Intrinsic::MemMove | Intrinsic::MemSet,
                &[to, source, bytes, is_volatile],
            ) => {
                let plain = Access::new(arguments[0].align);
                let to_access =
                    if self.as_number(is_volatile)? == 0 { plain } else { plain.volatile() };
                let both = to_access.with_align(arguments[0].align.min(arguments[1].align));
                let op = match intrinsic {
                    Intrinsic::MemCopy => Op::MemCopy(both),
                    Intrinsic::MemMove => Op::MemMove(both),
                    _ => Op::MemSet(to_access),
                };
                let bytes = match self.as_number(bytes) {
                    Some(count @ 0..) => self.function.number(self.word(), count),
                    _ => self.resize(bytes, self.word(), Op::ZExt),
                };
                self.append(op, &[to, source, bytes], &[]);
            }
            _ => return None,
        }
        Some(())
    }

    fn expand_value(&mut self, intrinsic: Intrinsic, args: &[Value], ty: Type) -> Option<Value> {
        Some(match (intrinsic, args) {
            (Intrinsic::Identity, &[first, ..]) => first,
            (Intrinsic::Number(number), _) => self.function.number(ty, number.into()),
            (Intrinsic::Opaque, &[value]) => self.emit_barrier(&[value])[0],
            (Intrinsic::Math(name), _) => self.call_math(name, args, ty)?,
            (Intrinsic::Abs, &[value, _]) => self.emit(Op::Abs, &[value], ty),
            (Intrinsic::CountZeros(op), &[value, is_not_zero]) => {
                let hints = if self.as_number(is_not_zero)? == 0 {
                    Hints::empty()
                } else {
                    Hints::NOT_ZERO
                };
                self.emit_with(hints, op, &[value], ty)
            }
            (Intrinsic::HalfConversion, &[value]) => {
                let (first, second) = if ty.is_float() {
                    (Op::Bitcast, Op::FConvert)
                } else {
                    (Op::FConvert, Op::Bitcast)
                };
                let half = self.emit(first, &[value], Type::F16);
                self.emit(second, &[half], ty)
            }
            (Intrinsic::Canonicalize, &[value]) => {
                let one = self.float_bits(ty, Format::of(ty.lane())?.power_of_two(0));
                self.emit(Op::FMul, &[value, one], ty)
            }
            (Intrinsic::FrameQuery(op), &[level]) => match self.as_number(level)? {
                0 => self.emit(op, &[], ty),
                _ => self.function.number(ty, 0),
            },
            (Intrinsic::ObjectSize, &[_, wants_least, ..]) => {
                self.function.number(ty, if self.as_number(wants_least)? == 0 { -1 } else { 0 })
            }
            (Intrinsic::PointerMask, &[address, mask]) => {
                let bits = self.emit(Op::PtrToInt, &[address], self.word());
                let masked = self.emit(Op::And, &[bits, mask], self.word());
                self.emit(Op::IntToPtr, &[masked], ty)
            }
            (Intrinsic::LoadRelative, &[table, offset]) => {
                let entry = self.emit(Op::Offset, &[table, offset], Type::PTR);
                let distance = self.emit(Op::Load(Access::new(Align::of(4))), &[entry], Type::I32);
                self.emit(Op::Offset, &[table, distance], ty)
            }
            (Intrinsic::ThreeWayCompare { is_signed }, &[a, b]) => {
                let greater = if is_signed { IntCondition::Sgt } else { IntCondition::Ugt };
                let flags = [(a, b), (b, a)].map(|(a, b)| self.emit_compare(greater, a, b));
                let numbers = flags.map(|flag| self.emit(Op::ZExt, &[flag], ty));
                self.emit(Op::Sub, &numbers, ty)
            }
            (Intrinsic::Extreme { op, passes_nan }, &[a, b]) => {
                self.extreme(op, passes_nan, a, b)?
            }
            (Intrinsic::SaturatingShift { is_signed }, &[value, count]) => {
                self.saturating_shift(value, count, is_signed)
            }
            (Intrinsic::SaturatingConversion { is_signed }, &[value]) if ty.is_int() => {
                self.saturating_conversion(value, ty, is_signed)?
            }
            (Intrinsic::IsFloatClass, &[value, classes]) => {
                self.is_float_class(value, self.as_number(classes)?)?
            }
            _ => return None,
        })
    }

    /// The least and the greatest integer of a type.
    pub(super) fn bounds(&mut self, ty: Type, is_signed: bool) -> [Value; 2] {
        if !is_signed {
            return [0, -1].map(|number| self.function.number(ty, number));
        }
        let sign = ty.bits_with(64) - 1;
        let mut limbs = vec![0; sign as usize / 64];
        limbs.push(1 << (sign % 64));
        let inverse: Vec<u64> = limbs.iter().map(|limb| !limb).collect();
        [limbs, inverse].map(|limbs| self.function.wide_number(ty, &limbs))
    }

    fn saturating_shift(&mut self, value: Value, count: Value, is_signed: bool) -> Value {
        let ty = self.type_of(value);
        let [least, mut bound] = self.bounds(ty, is_signed);
        if is_signed {
            let zero = self.function.number(ty, 0);
            let is_negative = self.emit_compare(IntCondition::Slt, value, zero);
            bound = self.emit_select(is_negative, least, bound);
        }
        let shifted = self.emit(Op::Shl, &[value, count], ty);
        let back = self.emit(if is_signed { Op::AShr } else { Op::LShr }, &[shifted, count], ty);
        let fits = self.emit_compare(IntCondition::Eq, back, value);
        self.emit_select(fits, shifted, bound)
    }
}
