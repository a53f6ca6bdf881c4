//! Shuffles: the permutations that NEON has an instruction for, and tables for the rest.

use tombolo_arm_isa::class;
use tombolo_arm_isa::opcode::*;
use tombolo_ir::{Def, Type, Value};
use tombolo_mir::VReg;

use super::Rules;
use super::vector::{Both, Shape};
use crate::inst::ToOperand;

/// The instructions that reverse the lanes within each group of `bits`.
pub(super) fn reversal(bits: u32) -> Both {
    match bits {
        16 => [VREV16_D, VREV16_Q],
        32 => [VREV32_D, VREV32_Q],
        _ => [VREV64_D, VREV64_Q],
    }
}

/// For each lane or byte of a result, its index in the two sources, unless any will do.
struct Choices(Vec<Option<u32>>);

impl Choices {
    fn are(&self, rule: impl Fn(u32) -> u32) -> bool {
        (0..).zip(&self.0).all(|(at, choice)| choice.is_none_or(|choice| choice == rule(at)))
    }

    /// The first choice that is made, and its place.
    fn first(&self) -> (u32, u32) {
        (0..).zip(&self.0).find_map(|(at, &choice)| Some((at, choice?))).unwrap_or((0, 0))
    }
}

impl Rules<'_, '_> {
    pub(super) fn shuffle(&mut self, args: &[Value], ty: Type, output: VReg) {
        let ir = self.cx.ir();
        let (shape, count) = (Shape::of(ty), ir.ty(args[0]).lanes());
        let choice = |at: usize| match ir.def(args[2]) {
            Def::Vector(id) => ir.as_number(ir.vector(id)[at]).map(|it| it as u32),
            _ => ir.as_number(args[2]).map(|it| it as u32),
        };
        let is_defined = |index: &u32| {
            args[..2].get((index / count) as usize).is_some_and(|&it| ir.def(it) != Def::Undefined)
        };
        let lanes =
            Choices((0..ty.lanes() as usize).map(|at| choice(at).filter(is_defined)).collect());
        let uses_second = lanes.0.iter().flatten().any(|&index| index >= count);
        let sources = [args[0], args[usize::from(uses_second)]].map(|it| self.cx.reg(it));

        let (index, each) = (lanes.first().1, shape.lanes_in_half());
        if shape.lane_bits < 64 && lanes.are(|_| index) {
            let opcodes = [
                [VDUP_LANE_8_D, VDUP_LANE_8_Q],
                [VDUP_LANE_16_D, VDUP_LANE_16_Q],
                [VDUP_LANE_32_D, VDUP_LANE_32_Q],
            ];
            let opcode = opcodes[shape.lane_bits.ilog2() as usize - 3][usize::from(shape.is_quad)];
            let source = sources[(index / count) as usize];
            return self.read_half(
                inst!(opcode, output, source, index % each),
                source,
                index % count / each,
            );
        }
        if count == ty.lanes() && self.permute(&lanes, shape, sources, uses_second, output) {
            return;
        }
        let mut halves = lanes.0.chunks(each as usize).map(|half| Choices(half.into()));
        let mut next = |it: &mut Self, to| {
            let (from, index) =
                it.shuffle_half(&halves.next().expect("a half"), shape, count, sources);
            (inst!(VMOV_F64, to, from), from, index)
        };
        if shape.is_quad {
            self.write_halves(output, |it, to, _| {
                let (inst, from, index) = next(it, to);
                (inst, (index == 1).then_some(from))
            });
        } else {
            let (inst, from, index) = next(self, output);
            self.read_half(inst, from, index);
        }
    }

    /// Selects a shuffle that keeps the length as one instruction. Returns whether it can.
    fn permute(
        &mut self,
        lanes: &Choices,
        shape: Shape,
        [a, b]: [VReg; 2],
        uses_second: bool,
        output: VReg,
    ) -> bool {
        let count = lanes.0.len() as u32;
        let modulus = if uses_second { 2 * count } else { count };
        let (at, index) = lanes.first();
        let start = index.wrapping_sub(at) % modulus;
        if lanes.are(|at| (start + at) % modulus) {
            let (first, second) = if start < count { (a, b) } else { (b, a) };
            let bytes = start % count * shape.lane_bits / 8;
            self.neon(
                [VEXT_8_D, VEXT_8_Q],
                shape,
                &[output.operand(), first.operand(), second.operand(), bytes.operand()],
            );
            return true;
        }
        let reverses = |&bits: &u32| {
            bits > shape.lane_bits && lanes.are(|at| at ^ (bits / shape.lane_bits - 1))
        };
        if let Some(bits) = [16, 32, 64].into_iter().find(reverses) {
            self.lanewise(reversal(bits), shape, output, &[a]);
            return true;
        }
        // These change both of their registers. The rule is for the two, one after the other.
        let pairs: [(Both, &dyn Fn(u32) -> u32); 3] = [
            ([VTRN_D, VTRN_Q], &|at| ((at % count) & !1) + at / count + at % 2 * count),
            ([VZIP_D, VZIP_Q], &|at| at / 2 + at % 2 * count),
            ([VUZP_D, VUZP_Q], &|at| at % count * 2 + at / count),
        ];
        for (opcodes, rule) in pairs.into_iter().filter(|_| shape.lane_bits < 64) {
            if let Some(which) =
                (0..2).find(|which| lanes.are(|at| rule(which * count + at) % modulus))
            {
                let mut outputs = [self.fresh(shape.class()); 2];
                outputs[which as usize] = output;
                self.lanewise(opcodes, shape, outputs[0], &[outputs[1], a, b]);
                return true;
            }
        }
        false
    }

    /// Makes 64 bits of a shuffle, and gives the register and the half of it that has them.
    fn shuffle_half(
        &mut self,
        lanes: &Choices,
        shape: Shape,
        count: u32,
        sources: [VReg; 2],
    ) -> (VReg, u32) {
        let (each, size) = (shape.lanes_in_half(), shape.lane_bits / 8);
        let start = lanes.first().1 / each * each;
        if lanes.are(|at| start + at) {
            return (sources[(start / count) as usize], start % count / each);
        }
        let mut result = None;
        for (source, first) in sources.into_iter().zip([0, count]) {
            // An index that is out of range gives 0.
            let byte = |at: u32| match lanes.0[(at / size) as usize] {
                Some(index) if (first..first + count).contains(&index) => {
                    (index - first) * size + at % size
                }
                _ => 0xff,
            };
            if (0..8).all(|at| byte(at) == 0xff) {
                continue;
            }
            let indices = self
                .cx
                .bits((0..8).map(|at| u128::from(byte(at)) << (8 * at)).sum(), class::DOUBLE);
            let (opcode, half) =
                (if count > each { VTBL_Q } else { VTBL_1 }, Shape { is_quad: false, ..shape });
            let part = self.step([opcode; 2], half, &[source, indices]);
            result =
                Some(result.map_or(part, |other| self.step([VORR_D; 2], half, &[other, part])));
        }
        (result.expect("a lane that is chosen"), 0)
    }
}
