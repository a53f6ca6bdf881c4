//! Turns floating-point arithmetic into calls of libgcc and the C library.

use tombolo_ir::{FloatCondition, IntCondition, Op, Type, Value};

use super::{Lowering, int, mode};
use crate::Error;

impl Lowering<'_> {
    pub(super) fn soften(&mut self, op: Op, args: &[Value], ty: Type) -> Result<Value, Error> {
        let from = self.editor.ty(args[0]);
        let libgcc = |name: &str| format!("__{name}{}3", mode(ty));
        let libm = |name: &str| format!("{name}{}", if ty == Type::F32 { "f" } else { "" });
        let name = match op {
            Op::FNeg | Op::FAbs | Op::FCopySign => return self.change_sign(op, args, ty),
            Op::FCmp(condition) => return self.compare_floats(condition, args),
            Op::SToF | Op::UToF | Op::FToS | Op::FToU => return self.convert(op, args[0], ty),
            Op::FMulAdd => {
                let product = self.apply(Op::FMul, &args[..2])?;
                return self.apply(Op::FAdd, &[product, args[2]]);
            }
            Op::FConvert if from == ty => return Ok(args[0]),
            Op::FConvert => {
                let direction = if from.bits() < ty.bits() { "extend" } else { "trunc" };
                format!("__{direction}{}{}2", mode(from), mode(ty))
            }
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
            // Soft float has no other rounding mode, and few C libraries have `roundeven`.
            _ => libm("rint"),
        };
        self.call_routine(&name, args, ty)
    }

    fn change_sign(&mut self, op: Op, args: &[Value], ty: Type) -> Result<Value, Error> {
        let (integer, sign) = (int(ty.bits())?, -1 << (ty.bits() - 1));
        let bits = self.editor.emit(Op::Bitcast, &[args[0]], integer);
        let mut changed = match op {
            Op::FNeg => self.editor.with_number(Op::Xor, bits, sign),
            _ => self.editor.with_number(Op::And, bits, !sign),
        };
        if op == Op::FCopySign {
            let other = self.editor.emit(Op::Bitcast, &[args[1]], integer);
            let wanted = self.editor.with_number(Op::And, other, sign);
            changed = self.editor.binary(Op::Or, changed, wanted);
        }
        Ok(self.editor.emit(Op::Bitcast, &[changed], ty))
    }

    /// Each routine returns a number whose sign tells the order, and for a NaN one that fails the
    /// routine's own test. So a condition that holds for a NaN asks the opposite routine.
    fn compare_floats(
        &mut self,
        condition: FloatCondition,
        args: &[Value],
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
            One | Ueq => {
                let (op, first, second) =
                    if condition == One { (Op::And, Ord, Une) } else { (Op::Or, Uno, Oeq) };
                let (first, second) =
                    (self.compare_floats(first, args)?, self.compare_floats(second, args)?);
                return Ok(self.editor.binary(op, first, second));
            }
        };
        let order = self.call_routine(
            &format!("__{name}{}2", mode(self.editor.ty(args[0]))),
            args,
            Type::I32,
        )?;
        Ok(self.editor.compare_with(test, order, 0))
    }

    fn convert(&mut self, op: Op, value: Value, ty: Type) -> Result<Value, Error> {
        let from = self.editor.ty(value);
        let (integer, float) = if ty.is_float() { (from, ty) } else { (ty, from) };
        let carrier = int(integer.bits().next_power_of_two().max(32))?;
        if carrier.bits() > 2 * self.word.bits() {
            return Err(Error::unsupported(format!(
                "conversion between `{integer}` and `{float}`"
            )));
        }
        let is_signed = matches!(op, Op::SToF | Op::FToS);
        // The signed routines are quicker, and serve for a narrower unsigned integer too.
        let needs_unsigned = !is_signed && integer == carrier;
        if ty.is_float() {
            let value =
                self.editor.resize(if is_signed { Op::SExt } else { Op::ZExt }, value, carrier);
            let name = format!(
                "__float{}{}{}",
                if needs_unsigned { "un" } else { "" },
                mode(carrier),
                mode(float)
            );
            self.call_routine(&name, &[value], ty)
        } else {
            let name = format!(
                "__fix{}{}{}",
                if needs_unsigned { "uns" } else { "" },
                mode(float),
                mode(carrier)
            );
            let result = self.call_routine(&name, &[value], carrier)?;
            Ok(self.field(result, 0, ty))
        }
    }
}
