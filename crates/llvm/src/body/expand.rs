//! Expands the calls of intrinsics into operations.

use smallvec::smallvec;
use tombolo_ir::{
    Access, Align, Def, FloatCondition, Hints, IntCondition, Op, Passing, SlotData, Type, Value,
};

use super::call::Argument;
use super::{Body, Parts};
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
        let is_single = arguments.first().is_some_and(|first| first.param.ty() == Type::F32);
        let suffix = if is_single { "f" } else { "" };
        match (intrinsic, &args[..], results) {
            (Intrinsic::Operation(op), ..) => Some(self.emit_many(op, &args, results)),
            (Intrinsic::Math(name), ..) => {
                Some(self.call_routine(&format!("{name}{suffix}"), &args, results))
            }
            (Intrinsic::Powi, ..) => Some(self.call_routine(
                if is_single { "__powisf2" } else { "__powidf2" },
                &args,
                results,
            )),
            (Intrinsic::ClearCache, ..) => Some(self.call_routine("__clear_cache", &args, results)),
            (Intrinsic::Frexp, &[number], &[ty, Type::I32]) => {
                let align = Align::of(4);
                let slot = self.function.add_slot(SlotData::new(4, align));
                let place = self.function.slot_address(slot, 0);
                let fraction =
                    self.call_routine(&format!("frexp{suffix}"), &[number, place], &[ty])[0];
                Some(smallvec![
                    fraction,
                    self.emit(Op::Load(Access::new(align)), &[place], Type::I32)
                ])
            }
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
            (Intrinsic::Zero, _) => self.function.number(ty, 0),
            (Intrinsic::Abs, &[value, _]) => self.emit(Op::Abs, &[value], ty),
            (Intrinsic::CountZeros(op), &[value, is_not_zero]) => {
                let hints = if self.as_number(is_not_zero)? == 0 {
                    Hints::empty()
                } else {
                    Hints::NOT_ZERO
                };
                self.emit_with(hints, op, &[value], ty)
            }
            (Intrinsic::Canonicalize, &[value]) => {
                let one = self.float(ty, 1.0);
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
            (Intrinsic::NanPropagating(op), &[a, b]) => self.extreme(op, a, b, ty)?,
            (Intrinsic::SaturatingShift { is_signed }, &[value, count]) => {
                self.saturating_shift(value, count, is_signed)
            }
            (Intrinsic::SaturatingConversion { is_signed }, &[value]) if ty.is_int() => {
                self.saturating_conversion(value, ty, is_signed)
            }
            (Intrinsic::IsFloatClass, &[value, classes]) if self.type_of(value).is_float() => {
                self.is_float_class(value, self.as_number(classes)?)
            }
            _ => return None,
        })
    }

    fn float(&mut self, ty: Type, number: f64) -> Value {
        let bits =
            if ty == Type::F32 { (number as f32).to_bits().into() } else { number.to_bits() };
        self.function.number(ty, bits as i64)
    }

    fn compare_floats_by(&mut self, condition: FloatCondition, a: Value, b: Value) -> Value {
        self.emit(Op::FCmp(condition), &[a, b], Type::I1)
    }

    /// Equal floats differ at most in the sign of zero, which `or` and `and` of their bits settle.
    fn extreme(&mut self, op: Op, a: Value, b: Value, ty: Type) -> Option<Value> {
        let integer = Type::int(ty.bits())?;
        let bits = [a, b].map(|value| self.emit(Op::Bitcast, &[value], integer));
        let joined = self.emit(if op == Op::FMin { Op::Or } else { Op::And }, &bits, integer);
        let if_equal = self.emit(Op::Bitcast, &[joined], ty);
        let order = if op == Op::FMin { FloatCondition::Olt } else { FloatCondition::Ogt };
        let nan = self.float(ty, f64::NAN);
        let cases = [(order, a), (FloatCondition::Oeq, if_equal), (FloatCondition::Uno, nan)];
        Some(cases.into_iter().fold(b, |otherwise, (condition, then)| {
            let flag = self.compare_floats_by(condition, a, b);
            self.emit_select(flag, then, otherwise)
        }))
    }

    /// The least and the greatest integer of a type.
    fn bounds(&mut self, ty: Type, is_signed: bool) -> [Value; 2] {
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

    fn saturating_conversion(&mut self, value: Value, ty: Type, is_signed: bool) -> Value {
        let from = self.type_of(value);
        let exponent = u64::from(ty.bits() - u32::from(is_signed));
        let limit = f64::from_bits((1023 + exponent).min(2047) << 52);
        let [floor, ceiling] =
            [if is_signed { -limit } else { 0.0 }, limit].map(|it| self.float(from, it));
        let ([least, greatest], zero) = (self.bounds(ty, is_signed), self.function.number(ty, 0));
        let converted = self.emit(if is_signed { Op::FToS } else { Op::FToU }, &[value], ty);
        let cases = [
            (FloatCondition::Ole, floor, least),
            (FloatCondition::Oge, ceiling, greatest),
            (FloatCondition::Uno, value, zero),
        ];
        cases.into_iter().fold(converted, |otherwise, (condition, other, then)| {
            let flag = self.compare_floats_by(condition, value, other);
            self.emit_select(flag, then, otherwise)
        })
    }

    /// Each class is a range of a float's bits, so neighbouring classes take one comparison.
    fn is_float_class(&mut self, value: Value, wanted: i64) -> Value {
        let is_single = self.type_of(value) == Type::F32;
        let (ty, fraction_bits) = if is_single { (Type::I32, 23) } else { (Type::I64, 52) };
        let (sign, normal) = (1_u64 << (ty.bits() - 1), 1_u64 << fraction_bits);
        let infinity = sign - normal;
        // Where each class starts, and LLVM's bits for it with and without a sign.
        let starts = [0, 1, normal, infinity, infinity + 1, infinity + normal / 2, sign];
        let has = |bit: u32| wanted >> bit & 1 == 1;
        let signs = [(5, 6), (4, 7), (3, 8), (2, 9), (0, 0), (1, 1)]
            .map(|(minus, plus)| (has(minus), has(plus)));

        let bits = self.emit(Op::Bitcast, &[value], ty);
        let (mut result, mut class) = (None, 0);
        for run in signs.chunk_by(|a, b| a == b) {
            let (low, high) = (starts[class], starts[class + run.len()]);
            class += run.len();
            let (tested, base) = match run[0] {
                (false, false) => continue,
                (true, true) => (self.emit_with_number(Op::And, bits, (sign - 1) as i64), low),
                (true, false) => (bits, sign + low),
                (false, true) => (bits, low),
            };
            let flag = if high - low == 1 {
                let only = self.function.number(ty, base as i64);
                self.emit_compare(IntCondition::Eq, tested, only)
            } else {
                let above = self.emit_with_number(Op::Sub, tested, base as i64);
                let length = self.function.number(ty, (high - low) as i64);
                self.emit_compare(IntCondition::Ult, above, length)
            };
            result =
                Some(result.map_or(flag, |earlier| self.emit(Op::Or, &[earlier, flag], Type::I1)));
        }
        result.unwrap_or_else(|| self.function.number(Type::I1, 0))
    }
}
