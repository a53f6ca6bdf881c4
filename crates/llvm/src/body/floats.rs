//! Expands the intrinsics on floats that the IR has no one operation for.

use smallvec::smallvec;
use tombolo_ir::{Access, FloatCondition, IntCondition, Op, SlotData, Type, Value};

use super::{Body, Parts};
use crate::float::Format;

impl Body<'_, '_> {
    /// The constant with these bits.
    pub(super) fn float_bits(&mut self, ty: Type, bits: u128) -> Value {
        self.function.wide_number(ty, &[bits as u64, (bits >> 64) as u64])
    }

    fn compare_floats_by(&mut self, condition: FloatCondition, a: Value, b: Value) -> Value {
        self.emit(Op::FCmp(condition), &[a, b], Type::I1)
    }

    /// The name of the form of a function for floats of type `ty`.
    fn math_routine(&self, name: &str, ty: Type) -> Option<String> {
        let (suffix, mode) = match ty.bits() {
            _ if !ty.is_float() => return None,
            32 => ("f", "sf"),
            64 => ("", "df"),
            // Only 64-bit targets have a `long double` this wide.
            _ if self.word() == Type::I64 => ("l", "tf"),
            _ => ("f128", "tf"),
        };
        Some(if name == "powi" { format!("__powi{mode}2") } else { format!("{name}{suffix}") })
    }

    pub(super) fn call_math(&mut self, name: &str, args: &[Value], ty: Type) -> Option<Value> {
        // No C library has functions on `half`.
        let widened = |ty| if ty == Type::F16 { Type::F32 } else { ty };
        let args: Parts =
            args.iter().map(|&arg| self.convert_float(arg, widened(self.type_of(arg)))).collect();
        let routine = self.math_routine(name, self.type_of(*args.first()?))?;
        let result = self.call_routine(&routine, &args, &[widened(ty)])[0];
        Some(self.convert_float(result, ty))
    }

    fn convert_float(&mut self, value: Value, to: Type) -> Value {
        if self.type_of(value) == to { value } else { self.emit(Op::FConvert, &[value], to) }
    }

    /// Calls `frexp` or `modf`, which store their second result.
    pub(super) fn split(&mut self, name: &str, number: Value, ty: Type) -> Option<Parts> {
        let stored = if ty == Type::F16 { Type::F32 } else { ty };
        let layout = &self.context.types.layout;
        let (size, align) = (layout.store_size(stored), layout.align(stored));
        let slot = self.function.add_slot(SlotData::new(size as u32, align));
        let place = self.function.slot_address(slot, 0);
        let fraction = self.call_math(name, &[number, place], self.type_of(number))?;
        let other = self.emit(Op::Load(Access::new(align)), &[place], stored);
        Some(smallvec![fraction, self.convert_float(other, ty)])
    }

    /// Equal floats differ at most in the sign of zero, which `or` and `and` of their bits settle.
    pub(super) fn extreme(
        &mut self,
        op: Op,
        passes_nan: bool,
        a: Value,
        b: Value,
    ) -> Option<Value> {
        use FloatCondition::{Oeq, Ogt, Olt, Uno};
        let ty = self.type_of(a);
        let (format, integer) = (Format::of(ty)?, Type::int(ty.bits())?);
        let bits = [a, b].map(|value| self.emit(Op::Bitcast, &[value], integer));
        let joined = self.emit(if op == Op::FMin { Op::Or } else { Op::And }, &bits, integer);
        let if_equal = self.emit(Op::Bitcast, &[joined], ty);
        let nan = self.float_bits(ty, format.quiet_nan());
        let cases = [
            (if op == Op::FMin { Olt } else { Ogt }, a, a),
            (Oeq, a, if_equal),
            if passes_nan { (Uno, a, nan) } else { (Uno, b, a) },
        ];
        Some(cases.into_iter().fold(b, |otherwise, (condition, compared, then)| {
            let flag = self.compare_floats_by(condition, compared, b);
            self.emit_select(flag, then, otherwise)
        }))
    }

    pub(super) fn saturating_conversion(
        &mut self,
        value: Value,
        ty: Type,
        is_signed: bool,
    ) -> Option<Value> {
        let from = self.type_of(value);
        let format = Format::of(from)?;
        let limit = format.power_of_two(ty.bits() - u32::from(is_signed));
        let [floor, ceiling] = [if is_signed { format.sign() | limit } else { 0 }, limit]
            .map(|bits| self.float_bits(from, bits));
        let ([least, greatest], zero) = (self.bounds(ty, is_signed), self.function.number(ty, 0));
        let converted = self.emit(if is_signed { Op::FToS } else { Op::FToU }, &[value], ty);
        let signed = [
            (FloatCondition::Ole, floor, least),
            (FloatCondition::Oge, ceiling, greatest),
            (FloatCondition::Uno, value, zero),
        ];
        let unsigned = [(FloatCondition::Ule, floor, zero), signed[1]];
        let cases = if is_signed { &signed[..] } else { &unsigned };
        Some(cases.iter().fold(converted, |otherwise, &(condition, other, then)| {
            let flag = self.compare_floats_by(condition, value, other);
            self.emit_select(flag, then, otherwise)
        }))
    }

    /// Each class is a range of a float's bits, so neighbouring classes take one comparison.
    pub(super) fn is_float_class(&mut self, value: Value, wanted: i64) -> Option<Value> {
        let float = self.type_of(value);
        let (format, ty) = (Format::of(float)?, Type::int(float.bits())?);
        let (sign, infinity) = (format.sign(), format.infinity());
        // Where each class starts, and LLVM's bits for it with and without a sign.
        let starts =
            [0, 1, format.least_normal(), infinity, infinity + 1, format.quiet_nan(), sign];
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
                (true, true) => {
                    let magnitude = self.float_bits(ty, sign - 1);
                    (self.emit(Op::And, &[bits, magnitude], ty), low)
                }
                (true, false) => (bits, sign + low),
                (false, true) => (bits, low),
            };
            let base = self.float_bits(ty, base);
            let flag = if high - low == 1 {
                self.emit_compare(IntCondition::Eq, tested, base)
            } else {
                let above = self.emit(Op::Sub, &[tested, base], ty);
                let length = self.float_bits(ty, high - low);
                self.emit_compare(IntCondition::Ult, above, length)
            };
            result =
                Some(result.map_or(flag, |earlier| self.emit(Op::Or, &[earlier, flag], Type::I1)));
        }
        Some(result.unwrap_or_else(|| self.function.number(Type::I1, 0)))
    }
}
