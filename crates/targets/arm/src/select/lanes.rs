//! Moves between whole registers and their words or lanes.
//!
//! Only half of the vector registers have S registers, so a lane of `f32` travels through a
//! general register.

use tombolo_arm_isa::class;
use tombolo_arm_isa::opcode::*;
use tombolo_arm_isa::operand::{SIGNED, UNSIGNED};
use tombolo_ir::{Def, Op, Reduction, Results, Type, Value};
use tombolo_isel::Error;
use tombolo_mir::{self as mir, Operand, VReg, pseudo};

use super::vector::{BLEND, Shape, is_mask};
use super::{PAIR_TYPE, Rules, unsupported};

/// Bytes for a mask: each `step`th has the bit that stands for its lane among eight.
fn lane_weights(ty: Type, step: u32) -> u128 {
    let weight = |byte: u32| 1 << (byte * ty.lanes() / 16 % 8) << (8 * byte);
    (0..16).step_by(step as usize).map(weight).sum()
}

impl Rules<'_, '_> {
    /// Emits `inst`, which reads one half of `whole` if that is a Q register or a pair.
    pub(super) fn read_half(&mut self, inst: mir::Inst, whole: VReg, index: u32) {
        match self.cx.output().class(whole) {
            class::DOUBLE => self.emit(inst),
            _ => self.on_halves(inst, &[whole][..index as usize], None),
        }
    }

    /// Fills a Q register or a pair with the instructions that `part` gives for its halves.
    pub(super) fn write_halves(
        &mut self,
        output: VReg,
        mut part: impl FnMut(&mut Self, VReg, usize) -> (mir::Inst, Option<VReg>),
    ) {
        let class = self.cx.output().class(output);
        let lower = self.fresh(class);
        let (inst, upper) = part(self, lower, 0);
        self.on_halves(inst, upper.as_slice(), None);
        let (inst, upper) = part(self, output, 1);
        self.on_halves(inst, &[output, upper.unwrap_or(output)], Some(lower));
    }

    pub(super) fn split(&mut self, value: Value, results: Results) -> Result<(), Error> {
        let (ty, input) = (self.cx.ir().ty(value), self.cx.reg(value));
        for index in 0..results.len() {
            let (result, is_pair) = (results.at(index), ty == PAIR_TYPE);
            match results.len() {
                _ if is_pair => {
                    let inst = inst!(MOV, self.cx.reg(result), input);
                    self.read_half(inst, input, index as u32);
                }
                _ if is_mask(ty) => {
                    let output = self.cx.reg(result);
                    self.bits_from_mask(ty, input, output)
                }
                1 => emit!(self, VMOV_FROM_S, self.cx.reg(result), input),
                _ if index % 2 == 0 => {
                    let inst = inst!(
                        VMOV_FROM_D,
                        self.cx.reg(result),
                        self.cx.reg(results.at(index + 1)),
                        input
                    );
                    self.read_half(inst, input, index as u32 / 2);
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn join(&mut self, words: &[Value], result: Value) -> Result<(), Error> {
        let (ty, output) = (self.cx.ir().ty(result), self.cx.reg(result));
        let words: smallvec::SmallVec<[VReg; 4]> =
            words.iter().map(|&word| self.cx.reg(word)).collect();
        match words[..] {
            _ if ty == PAIR_TYPE => {
                self.write_halves(output, |_, to, at| (inst!(MOV, to, words[at]), None))
            }
            [bits] if is_mask(ty) => self.mask_from_bits(ty, bits, output),
            [word] => emit!(self, VMOV_TO_S, output, word),
            [low, high] => emit!(self, VMOV_TO_D, output, low, high),
            _ => self.write_halves(output, |_, to, at| {
                (inst!(VMOV_TO_D, to, words[2 * at], words[2 * at + 1]), None)
            }),
        }
        Ok(())
    }

    pub(super) fn move_lanes(
        &mut self,
        op: Op,
        args: &[Value],
        results: Results,
    ) -> Result<(), Error> {
        let ir = self.cx.ir();
        let (ty, output) = (ir.ty(results.at(0)), self.cx.reg(results.at(0)));
        match op {
            Op::Vector => self.gather(ty, args, output),
            Op::Splat => self.splat(Shape::of(ty), args, output),
            Op::ExtractLane => {
                let index = self.number(args[1]).expect("a constant index") as u32;
                self.extract_lane(args[0], index, results);
            }
            Op::InsertLane => self.insert_lane(ty, args, output),
            Op::Shuffle => self.shuffle(args, ty, output),
            Op::Reduce(kind) => self.reduce(kind, args[0], output),
            _ => return Err(unsupported(op)),
        }
        Ok(())
    }

    /// A general register with the bits of a lane that is no wider.
    fn word_of(&mut self, lane: Value) -> VReg {
        let reg = self.cx.reg(lane);
        if !self.cx.ir().ty(lane).is_float() {
            return reg;
        }
        let word = self.cx.temporary();
        emit!(self, VMOV_FROM_S, word, reg);
        word
    }

    /// The instruction that writes a lane of 64 bits, which is a double or two words.
    fn write_double(&mut self, to: VReg, lane: &[Value]) -> mir::Inst {
        match *lane {
            [low, high] => inst!(VMOV_TO_D, to, self.cx.reg(low), self.cx.reg(high)),
            _ => inst!(VMOV_F64, to, self.cx.reg(lane[0])),
        }
    }

    pub(super) fn duplicate(&mut self, shape: Shape, word: VReg, output: VReg) {
        emit!(self, if shape.is_quad { VDUP_Q } else { VDUP_D }, shape.lane_bits, output, word);
    }

    fn splat(&mut self, shape: Shape, lane: &[Value], output: VReg) {
        if shape.lane_bits < 64 {
            let word = self.word_of(lane[0]);
            self.duplicate(shape, word, output);
        } else if shape.is_quad {
            self.write_halves(output, |it, to, _| (it.write_double(to, lane), None));
        } else {
            let inst = self.write_double(output, lane);
            self.emit(inst);
        }
    }

    /// Sets `output` to `old` with `word` in one lane of at most 32 bits.
    fn set_lane(&mut self, shape: Shape, [output, old]: [VReg; 2], index: u32, word: VReg) {
        let opcode = [VMOV_TO_LANE_8, VMOV_TO_LANE_16, VMOV_TO_LANE_32]
            [shape.lane_bits.ilog2() as usize - 3];
        let inst = inst!(opcode, output, index % shape.lanes_in_half(), word, old);
        self.read_half(inst, output, index / shape.lanes_in_half());
    }

    /// Reads one lane of at most 32 bits.
    fn get_lane(&mut self, shape: Shape, vector: VReg, index: u32, output: VReg) {
        let (half, index) = (index / shape.lanes_in_half(), index % shape.lanes_in_half());
        let sign = if shape.is_signed { SIGNED } else { UNSIGNED };
        let inst = match shape.lane_bits {
            8 => inst!(VMOV_FROM_LANE_8, sign, output, vector, index),
            16 => inst!(VMOV_FROM_LANE_16, sign, output, vector, index),
            _ => inst!(VMOV_FROM_LANE_32, output, vector, index),
        };
        self.read_half(inst, vector, half);
    }

    /// Makes a vector from some of its lanes, each in a word. Of a lane of 64 bits, that is the lower.
    fn gather_words(&mut self, shape: Shape, lanes: impl IntoIterator<Item = (u32, VReg)>) -> VReg {
        let (step, shape) =
            (shape.lane_bits.div_ceil(32), shape.with_lanes_of(shape.lane_bits.min(32)));
        let mut vector = self.fresh(shape.class());
        self.pseudo(pseudo::UNDEFINED, &[Operand::output(vector)]);
        for (index, word) in lanes {
            let old = std::mem::replace(&mut vector, self.fresh(shape.class()));
            self.set_lane(shape, [vector, old], step * index, word);
        }
        vector
    }

    /// Fills each lane with its lowest bit.
    fn spread_low_bits(&mut self, shape: Shape, lanes: VReg, output: VReg) {
        let raised = self.fresh(class::QUAD);
        self.shift_lanes([VSHL_IMM_Q; 2], shape, raised, lanes, shape.lane_bits - 1);
        self.shift_lanes([VSHR_Q; 2], shape.signed(true), output, raised, shape.lane_bits - 1);
    }

    fn gather(&mut self, ty: Type, args: &[Value], output: VReg) {
        let (shape, each) = (Shape::of(ty), args.len() / ty.lanes() as usize);
        if shape.lane_bits >= 32 && !is_mask(ty) && ty.lane() != Type::F32 {
            let halves: Vec<_> = args.chunks(each * shape.lanes_in_half() as usize).collect();
            return match halves[..] {
                [only] => self.splat(shape.with_lanes_of(64), only, output),
                _ => {
                    self.write_halves(output, |it, to, at| (it.write_double(to, halves[at]), None))
                }
            };
        }
        let ir = self.cx.ir();
        let defined = (0..).zip(args).filter(|&(_, &lane)| ir.def(lane) != Def::Undefined);
        let words: Vec<_> = defined.map(|(index, &lane)| (index, self.word_of(lane))).collect();
        let lanes = self.gather_words(shape, words);
        if is_mask(ty) {
            self.spread_low_bits(shape, lanes, output)
        } else {
            self.copy(output, lanes)
        }
    }

    /// Gives each byte the bits that its lane's is among, and has it test that one.
    pub(super) fn mask_from_bits(&mut self, ty: Type, bits: VReg, output: VReg) {
        let (bytes, spread) = (Shape::of(ty).with_lanes_of(8), self.fresh(class::QUAD));
        if ty.lanes() <= 8 {
            self.duplicate(bytes, bits, spread);
        } else {
            let upper = self.cx.temporary();
            emit!(self, LSR_IMM, upper, bits, 8);
            self.write_halves(spread, |_, to, at| (inst!(VDUP_D, 8, to, [bits, upper][at]), None));
        }
        let weights = self.cx.bits(lane_weights(ty, 1), class::QUAD);
        self.lanewise([VTST_Q; 2], bytes, output, &[spread, weights]);
    }

    /// Leaves each lane its own bit, and adds up the bytes of each eight lanes.
    pub(super) fn bits_from_mask(&mut self, ty: Type, mask: VReg, output: VReg) {
        let weights = self.cx.bits(lane_weights(ty, 16 / ty.lanes()), class::QUAD);
        let bits = self.step([VAND_Q; 2], Shape::of(ty), &[mask, weights]);
        let bytes = Shape { lane_bits: 8, is_quad: false, is_signed: false };
        let mut sums = [0, 1].map(|index| self.half_of(bits, index));
        for _ in 0..if ty.lanes() > 8 { 3 } else { 4 } {
            sums = [self.step([VPADD; 2], bytes, &sums); 2];
        }
        self.get_lane(bytes.with_lanes_of(ty.lanes().max(8)), sums[0], 0, output);
    }

    /// The instruction that stores `value`, if that is a lane of a vector and `size` bytes wide.
    pub(super) fn store_lane(
        &mut self,
        size: u32,
        address: Value,
        value: Value,
    ) -> Option<mir::Inst> {
        let (Op::ExtractLane, &[vector, index]) = self.cx.foldable(value)? else { return None };
        let (ty, index) = (self.cx.ir().ty(vector), self.number(index)? as u32);
        let shape = Some(Shape::of(ty)).filter(|it| it.lane_bits == 8 * size && !is_mask(ty))?;
        let opcode = *[VST1_LANE_8, VST1_LANE_16, VST1_LANE_32].get(size.ilog2() as usize)?;
        let (input, each) = (self.cx.reg(vector), shape.lanes_in_half());
        let half = if shape.is_quad { self.half_of(input, index / each) } else { input };
        Some(inst!(opcode, half, index % each, self.cx.reg(address), 0))
    }

    fn extract_lane(&mut self, vector: Value, index: u32, results: Results) {
        let ty = self.cx.ir().ty(vector);
        let (shape, input, output) =
            (Shape::of(ty), self.cx.reg(vector), self.cx.reg(results.at(0)));
        match ty.lane() {
            Type::I1 => {
                self.get_lane(shape.with_lanes_of(8), input, index * 16 / ty.lanes(), output)
            }
            Type::F64 => self.read_half(inst!(VMOV_F64, output, input), input, index),
            Type::I64 => {
                let inst = inst!(VMOV_FROM_D, output, self.cx.reg(results.at(1)), input);
                self.read_half(inst, input, index);
            }
            Type::F16 | Type::F32 => {
                let word = self.cx.temporary();
                self.get_lane(shape, input, index, word);
                emit!(self, VMOV_TO_S, output, word);
            }
            _ => self.get_lane(shape, input, index, output),
        }
    }

    fn insert_lane(&mut self, ty: Type, args: &[Value], output: VReg) {
        let (shape, old) = (Shape::of(ty), self.cx.reg(args[0]));
        let (lane, index) = args[1..].split_at(1 + usize::from(ty.lane() == Type::I64));
        match self.number(index[0]).map(|index| index as u32 % ty.lanes()) {
            _ if ty.lanes() == 1 => self.splat(shape, lane, output),
            Some(index) if shape.lane_bits == 64 => {
                let inst = self.write_double(output, lane);
                self.on_halves(inst, &[output][..index as usize], Some(old));
            }
            Some(index) => {
                let word = self.word_of(lane[0]);
                self.set_lane(shape, [output, old], index, word);
            }
            None => {
                // Each lane compares the index with its own.
                let narrow = shape.with_lanes_of(shape.lane_bits.min(32));
                let places = (0..128).step_by(narrow.lane_bits as usize);
                let own = places.map(|at| u128::from(at / shape.lane_bits) << at).sum();
                let [wanted, new] = [(); 2].map(|()| self.fresh(shape.class()));
                let (index, own) = (self.cx.reg(index[0]), self.cx.bits(own, shape.class()));
                self.duplicate(narrow, index, wanted);
                self.splat(shape, lane, new);
                let mask = self.step([VCEQ_D, VCEQ_Q], narrow, &[wanted, own]);
                self.lanewise(BLEND, shape, output, &[new, old, mask]);
            }
        }
    }

    /// Combines the upper half of the lanes with the lower, until one is left.
    fn reduce(&mut self, kind: Reduction, vector: Value, output: VReg) {
        let whole = Shape::of(self.cx.ir().ty(vector));
        let shape = Shape { is_quad: false, ..whole }
            .signed(matches!(kind, Reduction::SMin | Reduction::SMax));
        let (opcode, on_pairs) = match kind {
            Reduction::Add => (VADD_D, Some(VPADD)),
            Reduction::SMin | Reduction::UMin => (VMIN_D, Some(VPMIN)),
            Reduction::SMax | Reduction::UMax => (VMAX_D, Some(VPMAX)),
            Reduction::And => (VAND_D, None),
            Reduction::Or => (VORR_D, None),
            _ => (VEOR_D, None),
        };
        let mut rest = self.cx.reg(vector);
        if whole.is_quad {
            let halves = [0, 1].map(|index| self.half_of(rest, index));
            rest = self.step([opcode; 2], shape, &halves);
        }
        for width in [32, 16, 8].into_iter().filter(|&width| width >= shape.lane_bits) {
            let mut other = rest;
            if on_pairs.is_none() {
                other = self.fresh(class::DOUBLE);
                self.shift_lanes([VSHR_D; 2], shape.with_lanes_of(64), other, rest, width);
            }
            rest = self.step([on_pairs.unwrap_or(opcode); 2], shape, &[rest, other]);
        }
        self.get_lane(shape, rest, 0, output);
    }

    /// A D register with one half of `vector`, or with all of it.
    pub(super) fn half_of(&mut self, vector: VReg, index: u32) -> VReg {
        let half = self.fresh(class::DOUBLE);
        self.read_half(inst!(VMOV_F64, half, vector), vector, index);
        half
    }
}
