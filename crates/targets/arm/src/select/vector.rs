//! Operations on the lanes of vectors of 64 and 128 bits, in NEON's registers.
//!
//! A *mask*, a vector of `i1`, fills a Q register with lanes that are all ones or all zeros.

use tombolo_arm_isa::class;
use tombolo_arm_isa::opcode::{self, *};
use tombolo_arm_isa::operand::{SIGNED, UNSIGNED};
use tombolo_ir::{FloatCondition, IntCondition, Op, Reduction, Results, Type, Value};
use tombolo_isel::{Error, VectorUnit};
use tombolo_mir::{Operand, VReg};
use tombolo_target::{ClassId, Opcode};

use super::{Rules, unsupported};
use crate::inst::{ToOperand, build};

/// One operation's opcodes for D and for Q registers.
pub(super) type Both = [Opcode; 2];

const SHIFT_BY: Both = [VSHL_D, VSHL_Q];
const SHIFT_LEFT: Both = [VSHL_IMM_D, VSHL_IMM_Q];
const SHIFT_RIGHT: Both = [VSHR_D, VSHR_Q];
const INVERT: Both = [VMVN_D, VMVN_Q];
const EITHER: Both = [VORR_D, VORR_Q];
pub(super) const BLEND: Both = [VBSL_D, VBSL_Q];

/// How a vector lies in its register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Shape {
    pub(super) lane_bits: u32,
    pub(super) is_quad: bool,
    pub(super) is_signed: bool,
}

impl Shape {
    pub(super) fn of(ty: Type) -> Self {
        let bits = if is_mask(ty) { 128 } else { ty.bits_with(32) };
        Self { lane_bits: bits / ty.lanes(), is_quad: bits == 128, is_signed: false }
    }

    pub(super) fn signed(self, is_signed: bool) -> Self {
        Self { is_signed, ..self }
    }

    pub(super) fn with_lanes_of(self, lane_bits: u32) -> Self {
        Self { lane_bits, ..self }
    }

    pub(super) fn class(self) -> ClassId {
        if self.is_quad { class::QUAD } else { class::DOUBLE }
    }

    /// How many lanes a D register has.
    pub(super) fn lanes_in_half(self) -> u32 {
        64 / self.lane_bits
    }
}

pub(super) fn is_mask(ty: Type) -> bool {
    ty.is_vector() && ty.lane() == Type::I1
}

pub(super) fn class_of(ty: Type) -> Option<ClassId> {
    let is_held = match ty.lane().bits_with(32) {
        1 => matches!(ty.lanes(), 2 | 4 | 8 | 16),
        8 | 16 | 32 | 64 => matches!(ty.bits_with(32), 64 | 128),
        _ => false,
    };
    is_held.then(|| Shape::of(ty).class())
}

/// The opcodes of an operation that is one instruction, whether it takes lanes as signed, and the
/// widest lanes that it has.
fn direct(op: Op) -> Option<(Both, bool, u32)> {
    use Op::*;
    Some(match op {
        Add => ([VADD_D, VADD_Q], false, 64),
        Sub => ([VSUB_D, VSUB_Q], false, 64),
        Mul => ([VMUL_D, VMUL_Q], false, 32),
        And => ([VAND_D, VAND_Q], false, 64),
        Or => (EITHER, false, 64),
        Xor => ([VEOR_D, VEOR_Q], false, 64),
        SMin | UMin => ([VMIN_D, VMIN_Q], op == SMin, 32),
        SMax | UMax => ([VMAX_D, VMAX_Q], op == SMax, 32),
        SAddSat | UAddSat => ([VQADD_D, VQADD_Q], op == SAddSat, 64),
        SSubSat | USubSat => ([VQSUB_D, VQSUB_Q], op == SSubSat, 64),
        Abs => ([VABS_D, VABS_Q], true, 32),
        LeadingZeros => ([VCLZ_D, VCLZ_Q], false, 32),
        FAdd => ([VADD_F32_D, VADD_F32_Q], false, 32),
        FSub => ([VSUB_F32_D, VSUB_F32_Q], false, 32),
        FMul => ([VMUL_F32_D, VMUL_F32_Q], false, 32),
        FNeg => ([VNEG_F32_D, VNEG_F32_Q], false, 32),
        FAbs => ([VABS_F32_D, VABS_F32_Q], false, 32),
        _ => return None,
    })
}

pub(super) struct Neon;

impl VectorUnit for Neon {
    fn holds(&self, ty: Type) -> bool {
        class_of(ty).is_some()
    }

    fn mask_lane_bits(&self, ty: Type) -> u32 {
        Shape::of(ty).lane_bits
    }

    fn supports(&self, op: Op, takes: &[Type], gives: &[Type]) -> bool {
        use Op::*;
        let (from, to) = (takes[0], gives[0]);
        let bits = |ty: Type| ty.lane().bits_with(32);
        match op {
            Select | Splat => !is_mask(to) || op == Select,
            And | Or | Xor => true,
            Shuffle => !is_mask(to) || from == to,
            InsertLane => !is_mask(to) && takes[2].bits() >= 32,
            ZExt | SExt => is_mask(from) && !is_mask(to) || bits(to) == 2 * bits(from),
            Trunc => is_mask(to) && bits(from) <= 32 || bits(from) == 2 * bits(to),
            Bitcast if is_mask(from) && to.is_int() || from.is_int() && is_mask(to) => true,
            _ if is_mask(from) || from.lane() == Type::F16 => false,
            Bitcast | Split | Join => !is_mask(to),
            ICmp(_) | FCmp(_) | FMulAdd => bits(from) <= 32,
            SToF | UToF | FToS | FToU => bits(from) == 32 && bits(to) == 32,
            Shl | LShr | AShr | FunnelLeft | FunnelRight | CountOnes | ByteSwap => true,
            Reduce(kind) => {
                takes.len() == 1 && bits(from) <= 32 && !kind.is_float() && kind != Reduction::Mul
            }
            _ => direct(op).is_some_and(|(.., widest)| bits(from) <= widest),
        }
    }
}

impl Rules<'_, '_> {
    /// Emits an instruction whose row may start with a sign and a size, which `shape` gives.
    pub(super) fn neon(&mut self, opcodes: Both, shape: Shape, operands: &[Operand]) {
        let opcode = opcodes[usize::from(shape.is_quad)];
        let numbers = opcode::row(opcode).operands().iter().take_while(|it| it.class().is_none());
        let sign = if shape.is_signed { SIGNED } else { UNSIGNED };
        let leading = [sign.operand(), shape.lane_bits.operand()];
        let all = leading[2 - numbers.count()..].iter().chain(operands).copied();
        self.emit(build(opcode, &all.collect::<smallvec::SmallVec<[Operand; 8]>>()));
    }

    /// Like [`Self::neon`], with an output and inputs.
    pub(super) fn lanewise(&mut self, opcodes: Both, shape: Shape, output: VReg, inputs: &[VReg]) {
        let operands = [output].into_iter().chain(inputs.iter().copied()).map(Operand::input);
        self.neon(opcodes, shape, &operands.collect::<smallvec::SmallVec<[Operand; 4]>>());
    }

    /// Like [`Self::lanewise`], into a new register.
    pub(super) fn step(&mut self, opcodes: Both, shape: Shape, inputs: &[VReg]) -> VReg {
        let output = self.fresh(shape.class());
        self.lanewise(opcodes, shape, output, inputs);
        output
    }

    /// A register with `number` in each lane.
    pub(super) fn repeated(&mut self, shape: Shape, number: u32) -> VReg {
        let ones = u128::MAX / (u128::MAX >> (128 - shape.lane_bits));
        self.cx.bits(ones * u128::from(number), shape.class())
    }

    /// The number in all lanes of a constant.
    fn uniform(&self, value: Value) -> Option<u64> {
        let (bits, ty) = (self.cx.wide_bits(value)?, self.cx.ir().ty(value));
        let width = Shape::of(ty).lane_bits;
        let lane = |index| (bits >> (index * width)) as u64 & u64::MAX >> (64 - width);
        (1..ty.lanes()).all(|index| lane(index) == lane(0)).then(|| lane(0))
    }

    pub(super) fn vector(&mut self, op: Op, args: &[Value], results: Results) -> Result<(), Error> {
        if op.moves_lanes() {
            return self.move_lanes(op, args, results);
        }
        let (from, to) = (self.cx.ir().ty(args[0]), self.cx.ir().ty(results.at(0)));
        let (shape, output) = (Shape::of(to), self.cx.reg(results.at(0)));
        match op {
            Op::ICmp(_) | Op::FCmp(_) => {
                let mask = self.compare_lanes(op, args);
                self.widen_mask(Shape::of(from), mask, output);
            }
            Op::Select => {
                let mask = self.mask_for(args[0], shape);
                let [if_true, if_false] = [1, 2].map(|at| self.cx.reg(args[at]));
                self.lanewise(BLEND, shape, output, &[if_true, if_false, mask]);
            }
            Op::ZExt | Op::SExt if is_mask(from) => {
                let mask = self.mask_for(args[0], shape);
                match op {
                    Op::ZExt => {
                        self.shift_lanes(SHIFT_RIGHT, shape, output, mask, shape.lane_bits - 1)
                    }
                    _ => self.copy(output, mask),
                }
            }
            Op::Trunc if is_mask(to) => {
                let (input, one) = (self.cx.reg(args[0]), self.repeated(Shape::of(from), 1));
                let mask = self.step([VTST_D, VTST_Q], Shape::of(from), &[input, one]);
                self.widen_mask(Shape::of(from), mask, output);
            }
            Op::Trunc
                if let Some((Op::LShr | Op::AShr, &[wide, count])) = self.cx.foldable(args[0])
                    && let Some(count) = self.uniform(count)
                    && (1..=shape.lane_bits.into()).contains(&count) =>
            {
                let wide = self.cx.reg(wide);
                self.shift_lanes([VSHRN; 2], Shape::of(from), output, wide, count as u32);
            }
            Op::ZExt | Op::SExt | Op::Trunc => {
                let (opcode, input) =
                    (if op == Op::Trunc { VMOVN } else { VMOVL }, self.cx.reg(args[0]));
                self.lanewise(
                    [opcode; 2],
                    Shape::of(from).signed(op == Op::SExt),
                    output,
                    &[input],
                );
            }
            Op::SToF | Op::UToF | Op::FToS | Op::FToU => {
                let to_float = to.lane().is_float();
                let opcodes = if to_float {
                    [VCVT_TO_F32_D, VCVT_TO_F32_Q]
                } else {
                    [VCVT_FROM_F32_D, VCVT_FROM_F32_Q]
                };
                let sign = if matches!(op, Op::SToF | Op::FToS) { SIGNED } else { UNSIGNED };
                emit!(
                    self,
                    opcodes[usize::from(shape.is_quad)],
                    sign,
                    output,
                    self.cx.reg(args[0])
                );
            }
            Op::Shl | Op::LShr | Op::AShr => self.shift_vector(op, args, shape, output),
            Op::FunnelLeft | Op::FunnelRight => self.funnel_vector(op, args, shape, output),
            Op::CountOnes => {
                let input = self.cx.reg(args[0]);
                let mut count = self.step([VCNT_D, VCNT_Q], shape, &[input]);
                for width in [8, 16, 32].into_iter().filter(|&width| width < shape.lane_bits) {
                    count = self.step([VPADDL_D, VPADDL_Q], shape.with_lanes_of(width), &[count]);
                }
                self.copy(output, count);
            }
            Op::ByteSwap => {
                let input = self.cx.reg(args[0]);
                self.lanewise(
                    super::shuffle::reversal(shape.lane_bits),
                    shape.with_lanes_of(8),
                    output,
                    &[input],
                );
            }
            Op::FMulAdd => {
                let inputs = [0, 1, 2].map(|at| self.cx.reg(args[at]));
                self.lanewise([VMLA_F32_D, VMLA_F32_Q], shape, output, &inputs);
            }
            _ if self.fold_vector(op, args, shape, output) => {}
            _ => {
                let (opcodes, is_signed, _) = direct(op).ok_or_else(|| unsupported(op))?;
                let inputs = [args[0], args[args.len() - 1]].map(|arg| self.cx.reg(arg));
                self.lanewise(opcodes, shape.signed(is_signed), output, &inputs);
            }
        }
        Ok(())
    }

    /// The narrower vector that `value` extends, and whether with the sign.
    fn extended(&self, value: Value) -> Option<(Value, bool)> {
        match self.cx.producer(value).filter(|_| self.cx.is_local(value))? {
            (op @ (Op::ZExt | Op::SExt), &[from]) if !is_mask(self.cx.ir().ty(from)) => {
                Some((from, op == Op::SExt))
            }
            _ => None,
        }
    }

    /// Selects an operation together with one that makes an operand. Returns whether it can.
    fn fold_vector(&mut self, op: Op, args: &[Value], shape: Shape, output: VReg) -> bool {
        let &[left, right] = args else { return false };
        let narrow = shape.with_lanes_of(shape.lane_bits / 2);
        let is_ones =
            |this: &Self, value| this.uniform(value) == Some(u64::MAX >> (64 - shape.lane_bits));
        for (plain, other) in
            [(left, right), (right, left)].into_iter().take(1 + usize::from(op.commutes()))
        {
            let (opcodes, shape, inputs): (_, _, &[Value]) = match (op, self.cx.foldable(other)) {
                (Op::Xor, _) if is_ones(self, other) => (INVERT, shape, &[plain]),
                (Op::And, Some((Op::Xor, &[inverted, ones]))) if is_ones(self, ones) => {
                    ([VBIC_D, VBIC_Q], shape, &[plain, inverted])
                }
                (Op::Add, Some((Op::Mul, &[a, b]))) => ([VMLA_D, VMLA_Q], shape, &[a, b, plain]),
                (Op::Sub, Some((Op::Mul, &[a, b]))) => ([VMLS_D, VMLS_Q], shape, &[a, b, plain]),
                (Op::Add | Op::Sub | Op::Mul, _)
                    if let Some((b, is_signed)) = self.extended(other) =>
                {
                    let by_op = |opcodes: [Opcode; 3]| {
                        [opcodes[usize::from(op != Op::Add) + usize::from(op == Op::Mul)]; 2]
                    };
                    match self.extended(plain).filter(|it| it.1 == is_signed) {
                        Some((a, _)) => {
                            (by_op([VADDL, VSUBL, VMULL]), narrow.signed(is_signed), &[a, b])
                        }
                        None if op == Op::Mul => continue,
                        None => {
                            (by_op([VADDW, VSUBW, VMULL]), narrow.signed(is_signed), &[plain, b])
                        }
                    }
                }
                _ => continue,
            };
            let inputs: smallvec::SmallVec<[VReg; 3]> =
                inputs.iter().map(|&it| self.cx.reg(it)).collect();
            self.lanewise(opcodes, shape, output, &inputs);
            return true;
        }
        false
    }

    pub(super) fn shift_lanes(
        &mut self,
        opcodes: Both,
        shape: Shape,
        output: VReg,
        input: VReg,
        count: u32,
    ) {
        self.neon(opcodes, shape, &[output.operand(), input.operand(), count.operand()]);
    }

    /// A shift by a register looks at the low byte of each lane, and goes right if that is negative.
    fn shift_vector(&mut self, op: Op, args: &[Value], shape: Shape, output: VReg) {
        let (shape, input) = (shape.signed(op == Op::AShr), self.cx.reg(args[0]));
        match self.uniform(args[1]).map(|count| count as u32 % shape.lane_bits) {
            Some(0) => self.copy(output, input),
            Some(count) => self.shift_lanes(
                if op == Op::Shl { SHIFT_LEFT } else { SHIFT_RIGHT },
                shape,
                output,
                input,
                count,
            ),
            None => {
                let mut counts = self.cx.reg(args[1]);
                if op != Op::Shl {
                    counts = self.step([VNEG_D, VNEG_Q], shape.with_lanes_of(8), &[counts]);
                }
                self.lanewise(SHIFT_BY, shape, output, &[input, counts]);
            }
        }
    }

    fn funnel_vector(&mut self, op: Op, args: &[Value], shape: Shape, output: VReg) {
        let ([high, low], width) = ([0, 1].map(|at| self.cx.reg(args[at])), shape.lane_bits);
        let subtract = [VSUB_D, VSUB_Q];
        match self.uniform(args[2]).map(|count| count as u32 % width) {
            Some(0) => self.copy(output, if op == Op::FunnelLeft { high } else { low }),
            Some(count) => {
                let (up, raised) = (
                    if op == Op::FunnelLeft { count } else { width - count },
                    self.fresh(shape.class()),
                );
                self.shift_lanes(SHIFT_LEFT, shape, raised, high, up);
                let operands =
                    [output.operand(), low.operand(), (width - up).operand(), raised.operand()];
                self.neon([VSRI_D, VSRI_Q], shape, &operands);
            }
            None => {
                let (counts, most, all) = (
                    self.cx.reg(args[2]),
                    self.repeated(shape, width - 1),
                    self.repeated(shape, width),
                );
                let mut up = self.step([VAND_D, VAND_Q], shape, &[counts, most]);
                if op == Op::FunnelRight {
                    up = self.step(subtract, shape, &[all, up]);
                }
                let down = self.step(subtract, shape, &[up, all]);
                let parts =
                    [[high, up], [low, down]].map(|inputs| self.step(SHIFT_BY, shape, &inputs));
                self.lanewise(EITHER, shape, output, &parts);
            }
        }
    }

    /// Compares two vectors, and gives lanes of all ones or zeros that are as wide as theirs.
    fn compare_lanes(&mut self, op: Op, args: &[Value]) -> VReg {
        use FloatCondition::*;
        let shape = Shape::of(self.cx.ir().ty(args[0]));
        let [a, b] = [0, 1].map(|at| self.cx.reg(args[at]));
        let (above, not_below) = ([VCGT_F32_D, VCGT_F32_Q], [VCGE_F32_D, VCGE_F32_Q]);
        let (opcodes, inputs, is_inverted) = match op {
            Op::ICmp(it) if it.is_equality() => ([VCEQ_D, VCEQ_Q], [a, b], it == IntCondition::Ne),
            Op::ICmp(condition) => {
                let opcodes = match condition.unsigned() {
                    IntCondition::Ugt | IntCondition::Ult => [VCGT_D, VCGT_Q],
                    _ => [VCGE_D, VCGE_Q],
                };
                let is_less = matches!(condition.unsigned(), IntCondition::Ult | IntCondition::Ule);
                return self.step(
                    opcodes,
                    shape.signed(condition.is_signed()),
                    &if is_less { [b, a] } else { [a, b] },
                );
            }
            Op::FCmp(it @ (Oeq | Une)) => ([VCEQ_F32_D, VCEQ_F32_Q], [a, b], it == Une),
            Op::FCmp(it @ (Ogt | Ule)) => (above, [a, b], it == Ule),
            Op::FCmp(it @ (Olt | Uge)) => (above, [b, a], it == Uge),
            Op::FCmp(it @ (Oge | Ult)) => (not_below, [a, b], it == Ult),
            Op::FCmp(it @ (Ole | Ugt)) => (not_below, [b, a], it == Ugt),
            _ => {
                let first = if matches!(op, Op::FCmp(One | Ueq)) { above } else { not_below };
                let parts = [self.step(first, shape, &[a, b]), self.step(above, shape, &[b, a])];
                (EITHER, parts, matches!(op, Op::FCmp(Ueq | Uno)))
            }
        };
        let mask = self.step(opcodes, shape, &inputs);
        if is_inverted { self.step(INVERT, shape, &[mask]) } else { mask }
    }

    /// Makes a mask of lanes that are all ones or zeros.
    fn widen_mask(&mut self, shape: Shape, lanes: VReg, output: VReg) {
        match shape.is_quad {
            true => self.copy(output, lanes),
            false => self.lanewise([VMOVL; 2], shape.signed(true), output, &[lanes]),
        }
    }

    /// A mask, or the flag for a whole vector, as lanes of `shape` that are all ones or zeros.
    fn mask_for(&mut self, mask: Value, shape: Shape) -> VReg {
        let ir = self.cx.ir();
        if !ir.ty(mask).is_vector() {
            let (word, output) = (self.cx.temporary(), self.fresh(shape.class()));
            self.extend_flag(Op::SExt, mask, word);
            self.duplicate(shape.with_lanes_of(32), word, output);
            return output;
        }
        match self.cx.foldable(mask) {
            _ if shape.is_quad => self.cx.reg(mask),
            Some((op @ (Op::ICmp(_) | Op::FCmp(_)), args))
                if Shape::of(ir.ty(args[0])) == shape =>
            {
                self.compare_lanes(op, args)
            }
            _ => {
                let wide = self.cx.reg(mask);
                self.step([VMOVN; 2], shape.with_lanes_of(2 * shape.lane_bits), &[wide])
            }
        }
    }
}
