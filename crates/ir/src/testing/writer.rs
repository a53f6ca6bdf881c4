//! The state of one random function, and its values.
//!
//! Each value is folded into a running checksum when its scope ends, so many stay live for long.

use fastrand::Rng;

use super::calls::Callee;
use super::memory::Region;
use super::{Features, Generator};
use crate::{Builder, FloatCondition, Module, Op, Symbol, Type, Value};

/// What a function is made from.
pub(super) struct Plan<'a> {
    pub(super) generator: Generator,
    /// A few types, so that values often meet others of theirs.
    pub(super) types: Vec<Type>,
    /// Each variable, with its size.
    pub(super) globals: &'a [(Symbol, u32)],
    pub(super) callees: &'a [Callee],
    pub(super) size: usize,
}

pub(super) struct Writer<'a> {
    pub(super) plan: &'a Plan<'a>,
    pub(super) f: Builder<'a>,
    pub(super) random: &'a mut Rng,
    /// The integers, floats and vectors whose definitions dominate this point.
    pub(super) values: Vec<Value>,
    /// The memory that may be used here. All of it is initialised.
    pub(super) regions: Vec<Region>,
    pub(super) checksum: Value,
    /// How many more statements to write.
    pub(super) budget: usize,
    pub(super) depth: u32,
    /// How often this point may run in one call.
    pub(super) repeats: u64,
    /// How many statements one call may run.
    pub(super) cost: u64,
}

pub(super) fn choose_types(features: Features, random: &mut Rng) -> Vec<Type> {
    let mut types = vec![Type::I32, Type::I32];
    for _ in 0..random.usize(1..5) {
        let odd = [random.u32(2..32), random.u32(33..64), 24, 48, 96, 128, random.u32(65..=200)];
        types.push(match random.u32(..10) {
            0 | 1 if features.contains(Features::I64) => Type::I64,
            2 | 3 if features.contains(Features::ODD_WIDTHS) => {
                integer(odd[random.usize(..odd.len())])
            }
            4 if features.contains(Features::FLOATS) => Type::F32,
            5 if features.contains(Features::FLOATS) => Type::F64,
            _ => [Type::I1, Type::I8, Type::I8, Type::I16, Type::I16, Type::I32][random.usize(..6)],
        });
    }
    if features.contains(Features::VECTORS) {
        for _ in 0..random.usize(..3) {
            let lane = types[random.usize(..types.len())].lane();
            let lanes = [1, 2, 3, 4, 4, 8, 16][random.usize(..7)].min(256 / lane.bits());
            types.extend(Type::vector(lane, lanes));
        }
    }
    types
}

pub(super) fn integer(bits: u32) -> Type {
    Type::int(bits).expect("the generator's widths are in range")
}

impl<'a> Writer<'a> {
    pub(super) fn new(plan: &'a Plan<'a>, mut f: Builder<'a>, random: &'a mut Rng) -> Self {
        let checksum = f.constant(Type::I32, random.i32(..));
        let (values, regions) = (Vec::new(), Vec::new());
        Self {
            plan,
            f,
            random,
            values,
            regions,
            checksum,
            budget: plan.size,
            depth: 0,
            repeats: 1,
            cost: 1,
        }
    }

    pub(super) fn module(&mut self) -> &mut Module {
        self.f.module()
    }

    pub(super) fn has(&self, feature: Features) -> bool {
        self.plan.generator.features.contains(feature)
    }

    pub(super) fn word(&self) -> Type {
        self.plan.generator.word
    }

    pub(super) fn one_in(&mut self, chances: u32) -> bool {
        self.random.u32(..chances) == 0
    }

    pub(super) fn choose<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    pub(super) fn any_type(&mut self) -> Type {
        self.choose(&self.plan.types)
    }

    pub(super) fn integer_type(&mut self) -> Type {
        Some(self.any_type()).filter(|ty| ty.is_int()).unwrap_or(Type::I32)
    }

    pub(super) fn ty(&self, value: Value) -> Type {
        self.f.function().ty(value)
    }

    /// Appends an operation, and gives its first result.
    pub(super) fn apply(&mut self, op: Op, args: &[Value], results: &[Type]) -> Value {
        let inst = self.f.emit(op, args, results);
        self.f.function().result(inst)
    }

    /// A constant, most often at one of the boundaries where instruction sets change their ways.
    pub(super) fn constant(&mut self, ty: Type) -> Value {
        if ty.is_vector() {
            let lanes = Vec::from_iter((0..ty.lanes()).map(|_| self.constant(ty.lane())));
            return self.f.function_mut().vector_constant(ty, &lanes);
        }
        if ty.is_float() {
            let (tiny, whole) = (f64::from(f32::from_bits(3)), f64::from(self.random.i32(..)));
            let fraction = f64::from(self.random.i32(-40..40)) / 4.0;
            let scaled = whole * 2_f64.powi(self.random.i32(-60..60));
            let special = self.choose(&[0.0, -0.0, 1.0, f64::INFINITY, f64::MIN, tiny, f64::NAN]);
            let number = self.choose(&[special, fraction, fraction, whole, scaled]);
            return self.f.constant(ty, number);
        }
        let bit = self.random.u32(..ty.bits().min(128));
        let bit = self.choose(&[bit, bit, 7, 8, 15, 16, 31, 32, (ty.bits() - 1).min(127)]);
        let near = (1_i128 << bit).wrapping_add(self.random.i128(-1..=1));
        let (small, any) = (self.random.i128(-130..=260), self.random.i128(..));
        let number = self.choose(&[
            0,
            1,
            -1,
            small,
            small,
            small & 15,
            near,
            near,
            near.wrapping_neg(),
            any,
        ]);
        self.f.constant(ty, number)
    }

    /// A value that is not a constant if that can be helped. Recent ones are likelier.
    pub(super) fn variable(&mut self, ty: Type) -> Value {
        let suitable: Vec<Value> =
            self.values.iter().copied().filter(|&it| self.ty(it) == ty).collect();
        if suitable.is_empty() && ty.is_vector() {
            return self.new_vector(ty);
        }
        if suitable.is_empty() {
            let integers: Vec<Value> =
                self.values.iter().copied().filter(|&it| self.ty(it).is_int()).collect();
            let source = if integers.is_empty() { self.checksum } else { self.choose(&integers) };
            let source = self.resize(source, if ty.is_int() { ty } else { Type::I32 });
            return if ty.is_int() { source } else { self.f.s_to_f(ty, source) };
        }
        let first = if self.one_in(2) { suitable.len().saturating_sub(2) } else { 0 };
        self.choose(&suitable[first..])
    }

    pub(super) fn operand(&mut self, ty: Type) -> Value {
        if self.one_in(3) { self.constant(ty) } else { self.variable(ty) }
    }

    pub(super) fn operands(&mut self, types: &[Type]) -> Vec<Value> {
        types.iter().map(|&ty| self.operand(ty)).collect()
    }

    /// An integer at another width, extended in either way.
    pub(super) fn resize(&mut self, value: Value, to: Type) -> Value {
        match self.ty(value).bits().cmp(&to.bits()) {
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.f.trunc(to, value),
            std::cmp::Ordering::Less if self.one_in(2) => self.f.zext(to, value),
            std::cmp::Ordering::Less => self.f.sext(to, value),
        }
    }

    /// A value of type `ty` that is at most `mask`.
    pub(super) fn masked(&mut self, ty: Type, mask: u32) -> Value {
        let value = self.variable(ty);
        self.f.and(value, mask)
    }

    /// Makes a value available, with one fixed NaN in place of any other.
    pub(super) fn keep(&mut self, mut value: Value) {
        if self.ty(value).lane().is_float() {
            let is_nan = self.f.fcmp(FloatCondition::Uno, value, value);
            let fixed = self.choose(&[f64::NAN, 1.5]);
            value = self.f.select(is_nan, fixed, value);
        }
        self.values.push(value);
    }

    /// Folds every bit of a value into the checksum.
    pub(super) fn absorb(&mut self, mut value: Value) {
        let bits = self.ty(value).bits();
        if !self.ty(value).is_int() {
            value = self.f.bitcast(integer(bits), value);
        }
        for shift in (0..bits).step_by(32) {
            let part = if shift == 0 { value } else { self.f.lshr(value, shift) };
            let part = self.resize(part, Type::I32);
            let spread = match self.one_in(2) {
                true => self.f.mul(self.checksum, 33),
                false => self.f.funnel_left(self.checksum, self.checksum, 1),
            };
            self.checksum = self.f.add(spread, part);
        }
    }

    /// Folds in and forgets the values from this index on.
    pub(super) fn end_scope(&mut self, first: usize) {
        for value in self.values.split_off(first) {
            // A few are left out, so that some results have a single use, or none.
            if !self.one_in(6) {
                self.absorb(value);
            }
        }
    }
}
