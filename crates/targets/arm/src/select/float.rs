//! Floating point in VFP registers.

use tombolo_arm_isa::class;
use tombolo_arm_isa::opcode::*;
use tombolo_arm_isa::operand::Condition;
use tombolo_ir::{FloatCondition, Op, Type, Value};
use tombolo_isel::Error;
use tombolo_mir::VReg;
use tombolo_target::Opcode;

use super::{Rules, unsupported};

pub(super) fn supports(op: Op, has_fused: bool) -> bool {
    use Op::*;
    match op {
        FCmp(condition) => after_vcmp(condition).is_some(),
        Fma => has_fused,
        FAdd | FSub | FMul | FDiv | FMulAdd | FNeg | FAbs | FSqrt => true,
        _ => matches!(op, FConvert | SToF | UToF | FToS | FToU),
    }
}

/// The other two conditions take two tests.
fn after_vcmp(condition: FloatCondition) -> Option<Condition> {
    use FloatCondition::*;
    Some(match condition {
        Oeq => Condition::Eq,
        Une => Condition::Ne,
        Ogt => Condition::Gt,
        Ule => Condition::Le,
        Oge => Condition::Ge,
        Ult => Condition::Lt,
        Olt => Condition::Mi,
        Uge => Condition::Pl,
        Ole => Condition::Ls,
        Ugt => Condition::Hi,
        Ord => Condition::Vc,
        Uno => Condition::Vs,
        One | Ueq => return None,
    })
}

impl Rules<'_, '_> {
    /// The first opcode if `value` is an `f32`, and the second if it is an `f64`.
    fn by_precision(&self, value: Value, opcodes: [Opcode; 2]) -> Opcode {
        opcodes[usize::from(self.cx.ir().ty(value) == Type::F64)]
    }

    pub(super) fn float(&mut self, op: Op, args: &[Value], result: Value) -> Result<(), Error> {
        let output = self.cx.reg(result);
        let opcodes = match op {
            Op::FMulAdd | Op::Fma => {
                self.multiply_add(op == Op::Fma, args, result);
                return Ok(());
            }
            Op::SToF | Op::UToF => {
                let opcodes = if op == Op::SToF {
                    [VCVT_F32_S32, VCVT_F64_S32]
                } else {
                    [VCVT_F32_U32, VCVT_F64_U32]
                };
                let integer = self.fresh(class::SINGLE);
                emit!(self, VMOV_TO_S, integer, self.cx.reg(args[0]));
                emit!(self, self.by_precision(result, opcodes), output, integer);
                return Ok(());
            }
            Op::FToS | Op::FToU => {
                let opcodes = if op == Op::FToS {
                    [VCVT_S32_F32, VCVT_S32_F64]
                } else {
                    [VCVT_U32_F32, VCVT_U32_F64]
                };
                let integer = self.fresh(class::SINGLE);
                emit!(self, self.by_precision(args[0], opcodes), integer, self.cx.reg(args[0]));
                emit!(self, VMOV_FROM_S, output, integer);
                return Ok(());
            }
            Op::FAdd => [VADD_F32, VADD_F64],
            Op::FSub => [VSUB_F32, VSUB_F64],
            Op::FMul => [VMUL_F32, VMUL_F64],
            Op::FDiv => [VDIV_F32, VDIV_F64],
            Op::FNeg => [VNEG_F32, VNEG_F64],
            Op::FAbs => [VABS_F32, VABS_F64],
            Op::FSqrt => [VSQRT_F32, VSQRT_F64],
            Op::FConvert => [VCVT_F32_F64, VCVT_F64_F32],
            _ => return Err(unsupported(op)),
        };
        // An instruction with one input passes over the second.
        let [first, last] = [args[0], args[args.len() - 1]].map(|arg| self.cx.reg(arg));
        emit!(self, self.by_precision(result, opcodes), output, first, last);
        Ok(())
    }

    /// The register of a value, or of what it is the negation of, and which of the two it is.
    fn without_sign(&mut self, value: Value) -> (VReg, bool) {
        match self.cx.foldable(value) {
            Some((Op::FNeg, &[negated])) => (self.cx.reg(negated), true),
            _ => (self.cx.reg(value), false),
        }
    }

    fn multiply_add(&mut self, is_fused: bool, args: &[Value], result: Value) {
        let [left, right, addend] = [0, 1, 2].map(|at| self.without_sign(args[at]));
        let opcodes = match (is_fused, left.1 != right.1, addend.1) {
            (false, false, false) => [VMLA_F32, VMLA_F64],
            (false, true, false) => [VMLS_F32, VMLS_F64],
            (false, false, true) => [VNMLS_F32, VNMLS_F64],
            (false, true, true) => [VNMLA_F32, VNMLA_F64],
            (true, false, false) => [VFMA_F32, VFMA_F64],
            (true, true, false) => [VFMS_F32, VFMS_F64],
            (true, false, true) => [VFNMS_F32, VFNMS_F64],
            (true, true, true) => [VFNMA_F32, VFNMA_F64],
        };
        emit!(
            self,
            self.by_precision(result, opcodes),
            self.cx.reg(result),
            left.0,
            right.0,
            addend.0
        );
    }

    pub(super) fn compare_floats(
        &mut self,
        condition: FloatCondition,
        left: Value,
        right: Value,
    ) -> Condition {
        let input = self.cx.reg(left);
        if self.cx.ir().as_number(right) == Some(0) {
            emit!(self, self.by_precision(left, [VCMP_ZERO_F32, VCMP_ZERO_F64]), input);
        } else {
            emit!(self, self.by_precision(left, [VCMP_F32, VCMP_F64]), input, self.cx.reg(right));
        }
        emit!(self, VMRS_FLAGS);
        after_vcmp(condition).expect("a supported condition")
    }
}
