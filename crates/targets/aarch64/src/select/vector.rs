//! The IR's own operations on vectors of 64 and 128 bits.

use tombolo_aarch64_isa::family::*;
use tombolo_aarch64_isa::opcode::*;
use tombolo_aarch64_isa::{Shape, class};
use tombolo_ir::{Def, Op, Reduction, Type, Value};
use tombolo_isel::VectorUnit;
use tombolo_mir::{Operand, VReg};
use tombolo_target::Opcode;

use super::emit::at;
use super::{Rules, Selection, float};
use crate::types::{bytes_of, class_of, element_of, shape_of};

/// The row that does `op` to the operands in their order, of which the first is a `from`.
fn direct(op: Op, from: Type, to: Type) -> Option<Opcode> {
    let (bits, to_bits) = (from.lane().bits(), to.lane().bits());
    let family = match op {
        Op::And => return AND.at(bytes_of(to)),
        Op::Or => return ORR.at(bytes_of(to)),
        Op::Xor => return EOR.at(bytes_of(to)),
        Op::ByteSwap if bits > 8 => {
            return [REV16, REV32, REV64][bits.ilog2() as usize - 4].at(bytes_of(to));
        }
        Op::Trunc if bits == 2 * to_bits => return XTN.at(shape_of(to)?),
        Op::FConvert if bits == 2 * to_bits => return FCVTN.at(shape_of(to)?),
        Op::ZExt if 2 * bits == to_bits => UXTL,
        Op::SExt if 2 * bits == to_bits => SXTL,
        Op::FConvert if 2 * bits == to_bits => FCVTL,
        Op::Reduce(Reduction::Add) => ADDV,
        Op::Reduce(Reduction::SMin) => SMINV,
        Op::Reduce(Reduction::SMax) => SMAXV,
        Op::Reduce(Reduction::UMin) => UMINV,
        Op::Reduce(Reduction::UMax) => UMAXV,
        _ if bits != to_bits => return None,
        Op::Add => ADD,
        Op::Sub => SUB,
        Op::Mul => MUL,
        Op::SMin => SMIN,
        Op::SMax => SMAX,
        Op::UMin => UMIN,
        Op::UMax => UMAX,
        Op::Abs => ABS,
        Op::SAddSat => SQADD,
        Op::UAddSat => UQADD,
        Op::SSubSat => SQSUB,
        Op::USubSat => UQSUB,
        Op::LeadingZeros => CLZ,
        Op::CountOnes => CNT,
        Op::BitReverse => RBIT,
        Op::SToF => SCVTF,
        Op::UToF => UCVTF,
        Op::FToS => FCVTZS,
        Op::FToU => FCVTZU,
        _ => float::family(op)?,
    };
    family.at(shape_of(from)?)
}

impl VectorUnit for Selection {
    fn holds(&self, ty: Type) -> bool {
        class_of(&self.variant, ty).is_some()
    }

    fn supports(&self, op: Op, takes: &[Type], gives: &[Type]) -> bool {
        let row = match op {
            Op::Bitcast | Op::Split | Op::Join | Op::Splat | Op::InsertLane | Op::Shuffle => {
                return true;
            }
            Op::Shl | Op::LShr | Op::AShr => return true,
            Op::Select => return takes[0] == Type::I1,
            Op::Reduce(_) if takes.len() > 1 => None,
            Op::Fma | Op::FMulAdd => direct(Op::FMul, takes[0], gives[0]),
            _ => direct(op, takes[0], gives[0]),
        };
        row.is_some_and(|row| self.variant.has(row))
    }
}

impl Rules<'_, '_> {
    pub(super) fn vector(&mut self, op: Op, args: &[Value], ty: Type, output: VReg) -> Option<()> {
        let from = self.cx.ir().ty(args[0]);
        match op {
            Op::Splat => self.splat(args[0], ty, output),
            Op::Vector => self.gather(args, ty, output),
            Op::Shuffle => self.shuffle(args, ty, output),
            Op::ExtractLane => {
                let family = if ty.is_float() { DUP_LANE } else { UMOV };
                self.apply(
                    at(family, element_of(from)),
                    output,
                    &args[..1],
                    &[self.number(args[1])?],
                );
            }
            Op::InsertLane => match self.number(args[2]) {
                Some(index) => {
                    let vector = self.input(args[0]);
                    self.insert(vector, args[1], index & i64::from(ty.lanes() - 1), ty, output);
                }
                None => self.insert_anywhere(args, ty, output),
            },
            Op::Shl | Op::LShr | Op::AShr => self.shift_lanes(op, args, ty, output),
            Op::Fma | Op::FMulAdd if ty.lanes() == 1 => self.multiply_add(Shape::D, args, output),
            Op::Fma | Op::FMulAdd => {
                let negated = [args[0], args[1]].map(|arg| self.negated(arg));
                let family = if negated[0].is_some() == negated[1].is_some() { FMLA } else { FMLS };
                let inputs =
                    [args[2], negated[0].unwrap_or(args[0]), negated[1].unwrap_or(args[1])];
                self.apply(family.at(shape_of(ty)?)?, output, &inputs, &[]);
            }
            _ => self.row(direct(op, from, ty)?, args, [output].into_iter().collect()),
        }
        Some(())
    }

    /// The vector and the index that `lane` is taken from.
    fn extracted(&self, lane: Value, ty: Type) -> Option<(Value, i64)> {
        match self.cx.producer(lane).filter(|_| self.cx.is_local(lane))? {
            (Op::ExtractLane, &[vector, index]) if self.cx.ir().ty(vector).lane() == ty.lane() => {
                Some((vector, self.number(index)?))
            }
            _ => None,
        }
    }

    /// The vector register and the index where `lane` is, if it is in one.
    fn in_vector(&self, lane: Value, ty: Type) -> Option<(Value, i64)> {
        self.extracted(lane, ty).or_else(|| ty.lane().is_float().then_some((lane, 0)))
    }

    fn splat(&mut self, lane: Value, ty: Type, output: VReg) {
        let shape = shape_of(ty).expect("a vector that is held");
        match self.in_vector(lane, ty) {
            Some((vector, index)) => self.apply(at(DUP_LANE, shape), output, &[vector], &[index]),
            None => self.apply(DUP.at(shape).unwrap_or(FMOV_FROM_X_D), output, &[lane], &[]),
        }
    }

    fn insert(&mut self, vector: Operand, lane: Value, index: i64, ty: Type, output: VReg) {
        let index = (index as i32).into();
        match self.in_vector(lane, ty) {
            Some((source, position)) => {
                let inputs = [vector, index, self.input(source), (position as i32).into()];
                self.put(at(INS_LANE, element_of(ty)), output, &inputs);
            }
            None => {
                let inputs = [vector, index, self.input_or_zero(lane)];
                self.put(at(INS, element_of(ty)), output, &inputs);
            }
        }
    }

    /// Fills a vector with its first lane that matters, and inserts those that differ.
    fn gather(&mut self, lanes: &[Value], ty: Type, output: VReg) {
        let (ir, class) = (self.cx.ir(), self.class(output));
        let mut defined =
            lanes.iter().copied().zip(0..).filter(|it| ir.def(it.0) != Def::Undefined);
        let first = defined.next().map_or(lanes[0], |it| it.0);
        let others = Vec::from_iter(defined.filter(|it| it.0 != first));
        let mut vector = if others.is_empty() { output } else { self.cx.output().add_vreg(class) };
        self.splat(first, ty, vector);
        for (position, &(lane, index)) in others.iter().enumerate() {
            let next = if position + 1 == others.len() {
                output
            } else {
                self.cx.output().add_vreg(class)
            };
            self.insert(Operand::input(vector), lane, index, ty, next);
            vector = next;
        }
    }

    /// Changes the lane whose number is in a register.
    fn insert_anywhere(&mut self, args: &[Value], ty: Type, output: VReg) {
        let (class, shape) = (self.class(output), shape_of(ty).expect("a vector that is held"));
        if ty.lanes() == 1 {
            return self.splat(args[1], ty, output);
        }
        let numbers =
            (0..ty.lanes()).map(|index| u128::from(index) << (index * ty.lane().bits())).sum();
        let (numbers, index) = (Operand::input(self.cx.bits(numbers, class)), self.input(args[2]));
        let index = self.make(at(DUP, shape), class, &[index]);
        let (mask, lanes) = (
            self.make(at(CMEQ, shape), class, &[numbers, index]),
            self.cx.output().add_vreg(class),
        );
        self.splat(args[1], ty, lanes);
        let old = self.input(args[0]);
        self.put(at(BSL, bytes_of(ty)), output, &[mask, Operand::input(lanes), old]);
    }

    fn shift_lanes(&mut self, op: Op, args: &[Value], ty: Type, output: VReg) {
        let (shape, width) = (shape_of(ty).expect("a vector that is held"), ty.lane().bits());
        let [constant, variable] = match op {
            Op::Shl => [SHL, USHL],
            Op::LShr => [USHR, USHL],
            _ => [SSHR, SSHL],
        };
        let lane =
            |bits: u128, index: u32| (bits >> (index * width)) as u64 & (u64::MAX >> (64 - width));
        let count = self
            .cx
            .wide_bits(args[1])
            .filter(|&it| (1..ty.lanes()).all(|index| lane(it, index) == lane(it, 0)));
        if let Some(count) =
            count.map(|bits| lane(bits, 0)).filter(|count| (1..width.into()).contains(count))
        {
            return self.apply(at(constant, shape), output, &args[..1], &[count as i64]);
        }
        let [value, mut counts] = [args[0], args[1]].map(|arg| self.input(arg));
        if op != Op::Shl {
            counts = self.make(
                at(NEG, shape),
                if ty.bits() > 64 { class::QUAD } else { class::DOUBLE },
                &[counts],
            );
        }
        self.put(at(variable, shape), output, &[value, counts]);
    }
}
