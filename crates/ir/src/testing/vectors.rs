//! Random operations that only vectors have. The rest of their arithmetic is that of scalars.

use super::writer::{Writer, integer};
use crate::{FloatCondition, IntCondition, Op, Reduction, Type, Value};

fn vector_of(lane: Type, lanes: u32) -> Type {
    Type::vector(lane, lanes).expect("the generator's lengths are in range")
}

impl Writer<'_> {
    /// A vector that is made from scalars.
    pub(super) fn new_vector(&mut self, ty: Type) -> Value {
        if self.one_in(4) {
            let lane = self.variable(ty.lane());
            return self.f.splat(ty, lane);
        }
        let lanes = self.operands(&vec![ty.lane(); ty.lanes() as usize]);
        self.f.vector(ty, lanes)
    }

    pub(super) fn vector_operation(&mut self, ty: Type) {
        let vector = self.variable(ty);
        let result = match self.random.u32(..8) {
            0 => {
                let index = self.lane_index(ty);
                self.f.extract_lane(vector, index)
            }
            1 => {
                let (lane, index) = (self.operand(ty.lane()), self.lane_index(ty));
                self.f.insert_lane(vector, lane, index)
            }
            2 => {
                let length = self.choose(&[ty.lanes(), ty.lanes(), 1, 2, 5]);
                let mask = Vec::from_iter((0..length).map(|_| self.random.u32(..2 * ty.lanes())));
                let other = self.operand(ty);
                self.f.shuffle(vector, other, &mask)
            }
            3 => self.reduction(vector),
            4 => self.recast(vector),
            5 => self.converted(vector),
            6 => self.new_vector(ty),
            _ => {
                let [a, b] = [(); 2].map(|()| self.operand(ty));
                let flags = match ty.lane().is_float() {
                    true => self.f.fcmp(FloatCondition::Ult, vector, a),
                    false => self.f.icmp(IntCondition::Slt, vector, a),
                };
                self.keep(flags);
                self.f.select(flags, vector, b)
            }
        };
        self.keep(result);
    }

    fn lane_index(&mut self, ty: Type) -> Value {
        let index_type = self.choose(&[Type::I8, Type::I32]);
        if self.one_in(2) {
            return self.f.constant(index_type, self.random.u32(..ty.lanes()));
        }
        let index = self.masked(index_type, ty.lanes().next_power_of_two() - 1);
        self.f.umin(index, ty.lanes() - 1)
    }

    fn reduction(&mut self, vector: Value) -> Value {
        use Reduction::*;
        let lane = self.ty(vector).lane();
        let integers = [Add, Mul, And, Or, Xor, SMin, SMax, UMin, UMax];
        let kind = self.choose(if lane.is_float() { &[FAdd, FMul] } else { &integers });
        let args = [vector, self.operand(lane)];
        let count = self.random.usize(1..=2);
        self.apply(Op::Reduce(kind), &args[..count], &[])
    }

    /// The same bits, cut into other lanes.
    fn recast(&mut self, vector: Value) -> Value {
        let (from, lane) = (self.ty(vector), self.any_type().lane());
        let whole = self.f.bitcast(integer(from.bits()), vector);
        let lane = if from.bits().is_multiple_of(lane.bits()) { lane } else { Type::I1 };
        let to = vector_of(lane, from.bits() / lane.bits());
        match self.one_in(2) {
            _ if to.lanes() > 32 => whole,
            true if to != from => self.f.bitcast(to, vector),
            _ => self.f.bitcast(to, whole),
        }
    }

    fn converted(&mut self, vector: Value) -> Value {
        let from = self.ty(vector);
        let to = from.with_lane(self.any_type());
        match (from.lane().is_float(), to.lane().is_float()) {
            (false, false) => self.resize(vector, to),
            (false, true) if from.lane().bits() <= 64 => self.f.s_to_f(to, vector),
            (true, true) if from != to => self.f.fconvert(to, vector),
            (true, false) if to.lane().bits() <= 64 => self.float_to_integer(vector, to),
            _ => vector,
        }
    }
}
