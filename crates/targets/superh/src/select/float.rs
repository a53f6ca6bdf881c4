//! The FPU. Which precision it is in at each point is [decided later](crate::precision).

use tombolo_ir::{FloatCondition, Inst, Op, Type, Value};
use tombolo_mir::Operand;
use tombolo_superh_isa::opcode::*;
use tombolo_superh_isa::reg::FR0;
use tombolo_superh_isa::{FpuMode, Variant, class};
use tombolo_target::{ClassId, Opcode};

use super::Rules;
use crate::pseudo::{
    FLOAT_BITS, FLOAT_FROM_BITS, FLOAT_FROM_INTEGER, FLOAT_RESIZE, FLOAT_TO_INTEGER,
};

pub(super) fn class_of(variant: &Variant, ty: Type) -> Option<ClassId> {
    match (ty, variant.fpu_mode()) {
        (_, FpuMode::Soft) => None,
        (Type::F32, _) => Some(class::FLOAT),
        (Type::F64, FpuMode::Single | FpuMode::Double) => Some(class::DOUBLE),
        _ => None,
    }
}

pub(super) fn supports(variant: &Variant, op: Op, ty: Type) -> bool {
    use FloatCondition::*;
    match op {
        Op::FSqrt => variant.cpu().has(FSQRT),
        Op::FMulAdd => ty == Type::F32,
        Op::FCmp(condition) => matches!(condition, Oeq | Une | Ogt | Ule | Olt | Uge),
        _ => arithmetic(op).is_some() || matches!(op, Op::SToF | Op::FToS | Op::FConvert),
    }
}

/// The instructions for singles and for doubles.
fn arithmetic(op: Op) -> Option<[Opcode; 2]> {
    Some(match op {
        Op::FAdd => [FADD, FADD_D],
        Op::FSub => [FSUB, FSUB_D],
        Op::FMul => [FMUL, FMUL_D],
        Op::FDiv => [FDIV, FDIV_D],
        Op::FNeg => [FNEG, FNEG_D],
        Op::FAbs => [FABS, FABS_D],
        Op::FSqrt => [FSQRT, FSQRT_D],
        _ => return None,
    })
}

impl Rules<'_, '_> {
    fn by_precision(&self, value: Value, opcodes: [Opcode; 2]) -> Opcode {
        opcodes[usize::from(self.cx.ir().ty(value) == Type::F64)]
    }

    /// Selects an operation on floats. Returns whether it was one.
    pub(super) fn float(&mut self, inst: Inst) -> bool {
        let ir = self.cx.ir();
        let (op, args) = (ir.op(inst), ir.args(inst));
        let pseudo = match op {
            Op::Join => FLOAT_FROM_BITS,
            Op::SToF => FLOAT_FROM_INTEGER,
            Op::FToS => FLOAT_TO_INTEGER,
            Op::FConvert => FLOAT_RESIZE,
            Op::Split => {
                for (result, index) in ir.results(inst).zip(0..) {
                    if self.cx.is_needed(result) {
                        let (output, float) = (self.cx.reg(result), self.cx.reg(args[0]));
                        self.emit(
                            FLOAT_BITS,
                            &[Operand::output(output), Operand::input(float), Operand::Imm(index)],
                        );
                    }
                }
                return true;
            }
            _ => return self.float_arithmetic(op, args, ir.result(inst)),
        };
        let mut operands = vec![Operand::output(self.cx.reg(ir.result(inst)))];
        operands.extend(args.iter().map(|&arg| Operand::input(self.cx.reg(arg))));
        self.emit(pseudo, &operands);
        true
    }

    fn float_arithmetic(&mut self, op: Op, args: &[Value], result: Value) -> bool {
        let output = self.cx.reg(result);
        match (arithmetic(op), args) {
            (Some(opcodes), &[value]) => {
                self.steps_from(value, &[self.by_precision(value, opcodes)], output)
            }
            (Some(opcodes), &[left, right]) => {
                let (m, n) = (self.cx.reg(right), self.cx.reg(left));
                self.update(self.by_precision(left, opcodes), Operand::input(m), n, output);
            }
            (_, &[a, b, addend]) if op == Op::FMulAdd => {
                // FR0 goes to the factor that is most likely to be made right in it.
                let (a, b) = if self.cx.foldable(a).is_none() && self.cx.foldable(b).is_some() {
                    (b, a)
                } else {
                    (a, b)
                };
                let [m, n, first] = [b, addend, a].map(|value| Operand::input(self.cx.reg(value)));
                self.emit(FMAC, &[m, Operand::output(output), n.tied(1), first.fixed(FR0)]);
            }
            _ => return false,
        }
        true
    }

    /// Makes a comparison of floats. Returns whether T is now `condition`, or its opposite.
    pub(super) fn compare_floats(
        &mut self,
        condition: FloatCondition,
        left: Value,
        right: Value,
    ) -> bool {
        use FloatCondition::*;
        let (opcodes, m, n) = match condition {
            Oeq | Une => ([FCMP_EQ, FCMP_EQ_D], right, left),
            Ogt | Ule => ([FCMP_GT, FCMP_GT_D], right, left),
            Olt | Uge => ([FCMP_GT, FCMP_GT_D], left, right),
            _ => unreachable!("{condition:?} takes two comparisons"),
        };
        let (opcode, m, n) = (self.by_precision(left, opcodes), self.cx.reg(m), self.cx.reg(n));
        self.read_both(opcode, m, n);
        matches!(condition, Oeq | Ogt | Olt)
    }
}
