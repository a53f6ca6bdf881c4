//! Floating-point arithmetic that the target lacks: built from what it has, or left to libgcc and
//! the C library.

use tombolo_ir::{
    CallAttributes, Def, Edge, FloatCondition, Hints, IntCondition, Op, Param, Passing, Signature,
    SymbolKind, Type, Value,
};

use super::{Lowering, int, mode};
use crate::Error;

impl Lowering<'_> {
    /// The result of an operation on floats, or `None` if it is legal.
    pub(super) fn float(
        &mut self,
        op: Op,
        args: &[Value],
        ty: Type,
    ) -> Result<Option<Value>, Error> {
        let from = self.editor.ty(args[0]);
        let is_legal = match op {
            Op::SToF | Op::UToF => from == self.word && self.has_float(op, ty),
            Op::FToS | Op::FToU => ty == self.word && self.has_float(op, from),
            Op::FConvert => from != ty && self.has_float(op, from) && self.has_float(op, ty),
            _ => self.has_float(op, from),
        };
        if is_legal {
            return Ok(None);
        }
        Ok(Some(match op {
            Op::FNeg | Op::FAbs | Op::FCopySign => self.change_sign(op, args, ty)?,
            Op::FConvert => self.resize_float(args[0], ty)?,
            _ if from == Type::F16 || ty == Type::F16 => self.through_wider_float(op, args, ty)?,
            Op::FCmp(condition) => self.compare_floats(condition, args[0], args[1])?,
            Op::SToF | Op::UToF => self.integer_to_float(op, args[0], ty)?,
            Op::FToS | Op::FToU => self.float_to_integer(op, args[0], ty)?,
            Op::FMulAdd => {
                let product = self.apply(Op::FMul, &args[..2])?;
                self.apply(Op::FAdd, &[product, args[2]])?
            }
            _ => self.call_routine(&routine_name(op, ty), args, ty)?,
        }))
    }

    /// Makes a call of C's `sqrt` only when the instruction gives a NaN, since all that it adds is to
    /// set `errno`. Gives nothing for any other call.
    pub(super) fn square_root(
        &mut self,
        callee: Value,
        signature: &Signature,
        args: &[Value],
    ) -> Result<Option<Value>, Error> {
        let (&[value], [result], Def::Symbol(symbol, 0)) =
            (args, signature.results(), self.editor.function().def(callee))
        else {
            return Ok(None);
        };
        let (ty, data) = (self.editor.ty(value), &self.context.symbols[symbol]);
        let is_worthwhile = self.context.optimize && !self.small && self.has_float(Op::FSqrt, ty);
        if !is_worthwhile
            || result.ty() != ty
            || data.kind() != SymbolKind::Undefined
            || data.name() != routine_name(Op::FSqrt, ty)
            || signature.attributes().contains(CallAttributes::NO_BUILTIN)
        {
            return Ok(None);
        }
        let root = self.editor.emit(Op::FSqrt, &[value], ty);
        let is_number = self.emit(Op::FCmp(FloatCondition::Oeq), &[root, root], Type::I1)?;
        let (failed, done) = (self.editor.function_mut().add_block(), self.rest_of_block());
        let edges =
            [Edge::new(done, &[root]).with_weight(1 << 10), Edge::new(failed, &[]).with_weight(1)];
        self.leave_block(Op::Branch, &[is_number], edges, failed);
        let reported = self.call(callee, signature, args, Hints::empty())?;
        self.leave_block(Op::Jump, &[], [Edge::new(done, &reported)], done);
        Ok(Some(self.editor.function_mut().add_param(done, ty)))
    }

    fn has_float(&self, op: Op, ty: Type) -> bool {
        self.context.is_whole(ty) && self.context.target.supports_float(op, ty)
    }

    fn change_sign(&mut self, op: Op, args: &[Value], ty: Type) -> Result<Value, Error> {
        let integer = int(ty.bits())?;
        let ones = self.editor.number(integer, -1);
        let magnitude = self.editor.with_number(Op::LShr, ones, 1);
        let sign = self.editor.binary(Op::Xor, magnitude, ones);
        let bits = self.reinterpret(args[0], integer);
        let mut changed = match op {
            Op::FNeg => self.editor.binary(Op::Xor, bits, sign),
            _ => self.editor.binary(Op::And, bits, magnitude),
        };
        if op == Op::FCopySign {
            let other = self.reinterpret(args[1], integer);
            let wanted = self.editor.binary(Op::And, other, sign);
            changed = self.editor.binary(Op::Or, changed, wanted);
        }
        Ok(self.reinterpret(changed, ty))
    }

    fn resize_float(&mut self, value: Value, ty: Type) -> Result<Value, Error> {
        let from = self.editor.ty(value);
        let direction = if from.bits() < ty.bits() { "extend" } else { "trunc" };
        let name = format!("__{direction}{}{}2", mode(from), mode(ty));
        match (from, ty) {
            _ if from == ty => Ok(value),
            (Type::F16, Type::F32) if !self.context.is_whole(from) => {
                let signature =
                    Signature::new([Param::new(Type::I16, Passing::ZeroExtended)], [ty]);
                let bits = self.reinterpret(value, Type::I16);
                Ok(self.call_named(&name, signature, &[bits], Hints::TAIL)?[0])
            }
            (Type::F16, _) if ty != Type::F32 => {
                let single = self.emit(Op::FConvert, &[value], Type::F32)?;
                self.emit(Op::FConvert, &[single], ty)
            }
            _ => self.call_routine(&name, &[value], ty),
        }
    }

    /// A float with more than twice the precision rounds a half's arithmetic rightly, and holds
    /// every integer that a half does not take for infinite.
    fn through_wider_float(&mut self, op: Op, args: &[Value], ty: Type) -> Result<Value, Error> {
        let wider = if op == Op::Fma { Type::F64 } else { Type::F32 };
        if op == Op::FMulAdd {
            return self.through_wider_float(Op::Fma, args, ty);
        }
        let mut widened = super::Values::new();
        for &arg in args {
            let is_half = self.editor.ty(arg) == Type::F16;
            widened.push(if is_half { self.emit(Op::FConvert, &[arg], wider)? } else { arg });
        }
        if ty != Type::F16 {
            return self.emit(op, &widened, ty);
        }
        let result = self.emit(op, &widened, wider)?;
        self.emit(Op::FConvert, &[result], ty)
    }

    fn compare_floats(
        &mut self,
        condition: FloatCondition,
        a: Value,
        b: Value,
    ) -> Result<Value, Error> {
        use FloatCondition::*;
        let is_in_hardware = self.has_float(Op::FCmp(Oeq), self.editor.ty(a));
        let (op, parts) = match condition {
            Oge if is_in_hardware => (Op::Or, [(Ogt, a, b), (Oeq, a, b)]),
            Ole if is_in_hardware => (Op::Or, [(Olt, a, b), (Oeq, a, b)]),
            Ult if is_in_hardware => (Op::And, [(Ule, a, b), (Une, a, b)]),
            Ugt if is_in_hardware => (Op::And, [(Uge, a, b), (Une, a, b)]),
            One if is_in_hardware => (Op::Or, [(Olt, a, b), (Ogt, a, b)]),
            Ueq if is_in_hardware => (Op::And, [(Uge, a, b), (Ule, a, b)]),
            Ord if is_in_hardware => (Op::And, [(Oeq, a, a), (Oeq, b, b)]),
            Uno if is_in_hardware => (Op::Or, [(Une, a, a), (Une, b, b)]),
            One => (Op::And, [(Ord, a, b), (Une, a, b)]),
            Ueq => (Op::Or, [(Uno, a, b), (Oeq, a, b)]),
            _ => return self.compare_by_routine(condition, a, b),
        };
        let [first, second] =
            parts.map(|(part, a, b)| self.emit(Op::FCmp(part), &[a, b], Type::I1));
        // `isnan(x)` is written as a comparison with zero.
        if matches!(condition, Ord | Uno) && self.editor.as_number(b) == Some(0) {
            return first;
        }
        Ok(self.editor.binary(op, first?, second?))
    }

    /// Each routine returns a number whose sign tells the order, and for a NaN one that fails the
    /// routine's own test. So a condition that holds for a NaN asks the opposite routine.
    fn compare_by_routine(
        &mut self,
        condition: FloatCondition,
        a: Value,
        b: Value,
    ) -> Result<Value, Error> {
        use FloatCondition::*;
        let (name, test) = match condition {
            Oeq => ("eq", IntCondition::Eq),
            Une => ("ne", IntCondition::Ne),
            Olt => ("lt", IntCondition::Slt),
            Uge => ("lt", IntCondition::Sge),
            Ole => ("le", IntCondition::Sle),
            Ugt => ("le", IntCondition::Sgt),
            Ogt => ("gt", IntCondition::Sgt),
            Ule => ("gt", IntCondition::Sle),
            Oge => ("ge", IntCondition::Sge),
            Ult => ("ge", IntCondition::Slt),
            Ord => ("unord", IntCondition::Eq),
            Uno => ("unord", IntCondition::Ne),
            One | Ueq => unreachable!("{condition:?} takes two routines"),
        };
        let name = format!("__{name}{}2", mode(self.editor.ty(a)));
        let order = self.call_routine(&name, &[a, b], Type::I32)?;
        Ok(self.editor.compare_with(test, order, 0))
    }
}

fn routine_name(op: Op, ty: Type) -> String {
    let libgcc = |name: &str| format!("__{name}{}3", mode(ty));
    let libm = |name: &str| match ty {
        Type::F32 => format!("{name}f"),
        Type::F64 => name.into(),
        _ => format!("{name}{ty}"),
    };
    match op {
        Op::FAdd => libgcc("add"),
        Op::FSub => libgcc("sub"),
        Op::FMul => libgcc("mul"),
        Op::FDiv => libgcc("div"),
        Op::FRem => libm("fmod"),
        Op::FMin => libm("fmin"),
        Op::FMax => libm("fmax"),
        Op::Fma => libm("fma"),
        Op::FSqrt => libm("sqrt"),
        Op::FFloor => libm("floor"),
        Op::FCeil => libm("ceil"),
        Op::FRoundToZero => libm("trunc"),
        Op::FRound => libm("round"),
        // That is the default rounding mode, and few C libraries have `roundeven`.
        _ => libm("rint"),
    }
}

/// Conversions between integers and floats.
impl Lowering<'_> {
    fn integer_to_float(&mut self, op: Op, value: Value, ty: Type) -> Result<Value, Error> {
        let from = self.editor.ty(value);
        let (carrier, needs_unsigned) = self.carrier(op, from, ty)?;
        let value =
            self.editor.resize(if op == Op::SToF { Op::SExt } else { Op::ZExt }, value, carrier);
        if carrier != self.word || !self.has_float(Op::SToF, ty) {
            let prefix = if needs_unsigned { "un" } else { "" };
            return self.call_routine(
                &format!("__float{prefix}{}{}", mode(carrier), mode(ty)),
                &[value],
                ty,
            );
        }
        if !needs_unsigned {
            return self.emit(Op::SToF, &[value], ty);
        }
        // Both terms are exact, so the sum is rounded once.
        let (low, high) = if ty == Type::F64 && from == Type::I32 {
            (self.editor.with_number(Op::Xor, value, i32::MIN.into()), self.power_of_two(ty, 31))
        } else if from == Type::I32 {
            let high = self.editor.with_number(Op::LShr, value, 16);
            let factors = [self.emit(Op::SToF, &[high], ty)?, self.power_of_two(ty, 16)];
            (self.editor.with_number(Op::And, value, 0xffff), self.apply(Op::FMul, &factors)?)
        } else {
            return self.call_routine(
                &format!("__floatun{}{}", mode(from), mode(ty)),
                &[value],
                ty,
            );
        };
        let low = self.emit(Op::SToF, &[low], ty)?;
        self.apply(Op::FAdd, &[low, high])
    }

    fn float_to_integer(&mut self, op: Op, value: Value, ty: Type) -> Result<Value, Error> {
        let from = self.editor.ty(value);
        let (carrier, needs_unsigned) = self.carrier(op, ty, from)?;
        let result = if carrier != self.word || !self.has_float(Op::FToS, from) {
            let prefix = if needs_unsigned { "uns" } else { "" };
            self.call_routine(
                &format!("__fix{prefix}{}{}", mode(from), mode(carrier)),
                &[value],
                carrier,
            )?
        } else if needs_unsigned {
            // The upper half of the range is moved down to where the signed conversion reaches.
            let (half, zero) =
                (self.power_of_two(from, ty.bits() - 1), self.editor.number(from, 0));
            let (top_bit, none) =
                (self.editor.number(ty, -1 << (ty.bits() - 1)), self.editor.number(ty, 0));
            let is_low = self.emit(Op::FCmp(FloatCondition::Olt), &[value, half], Type::I1)?;
            let (bias, top) =
                (self.editor.select(is_low, zero, half), self.editor.select(is_low, none, top_bit));
            let lowered = self.apply(Op::FSub, &[value, bias])?;
            let low = self.emit(Op::FToS, &[lowered], ty)?;
            self.editor.binary(Op::Xor, low, top)
        } else {
            self.emit(Op::FToS, &[value], carrier)?
        };
        Ok(self.field(result, 0, ty))
    }

    /// The integer that a conversion goes through, and whether that must be unsigned. The signed
    /// conversions are quicker, and serve for a narrower unsigned integer too.
    fn carrier(&self, op: Op, integer: Type, float: Type) -> Result<(Type, bool), Error> {
        let least = if self.has_float(Op::SToF, float) { self.word.bits() } else { 32 };
        let carrier = int(integer.bits().next_power_of_two().max(least))?;
        if carrier.bits() > 128 {
            return Err(Error::unsupported(format!(
                "conversion between `{integer}` and `{float}`"
            )));
        }
        Ok((carrier, matches!(op, Op::UToF | Op::FToU) && integer == carrier))
    }

    /// 2 to the `exponent`, as an `f32` or an `f64`.
    fn power_of_two(&mut self, ty: Type, exponent: u32) -> Value {
        let value = (1_u64 << exponent) as f64;
        let bits = if ty == Type::F32 { (value as f32).to_bits().into() } else { value.to_bits() };
        self.editor.number(ty, bits.cast_signed())
    }
}
