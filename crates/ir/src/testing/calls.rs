//! Random signatures, the two ends of a function, and calls. A function calls only earlier ones.

use fastrand::Rng;

use super::memory::{LEAST_SIZE, Region};
use super::writer::{Plan, Writer};
use super::{ENTRY, Features};
use crate::{
    Access, Aggregate, Align, Builder, Linkage, Module, Param, Passing, Signature, Symbol, Type,
    Value,
};

/// A function makes no call that would let it run more statements than this.
const MAX_COST: u64 = 3000;

/// Room for any target's `va_list`.
const VA_LIST_SIZE: u32 = 32;

pub(super) struct Callee {
    symbol: Symbol,
    /// With the unnamed parameters, which are the same in every call.
    signature: Signature,
    cost: u64,
}

impl Plan<'_> {
    /// Writes a function with this name, or else the entry.
    pub(super) fn write(
        &self,
        module: &mut Module,
        random: &mut Rng,
        name: Option<&str>,
    ) -> Callee {
        let signature = match name {
            Some(_) => self.signature(random),
            None => Signature::new([Type::I32], [Type::I32]),
        };
        let named = signature.named_params();
        let (params, unnamed) =
            signature.params().split_at(named.unwrap_or(signature.params().len()));
        let own = Signature::new(params.iter().copied(), signature.results().iter().copied());
        let own = named.into_iter().fold(own, Signature::variadic);

        let mut writer =
            Writer::new(self, Builder::new(module, name.unwrap_or(ENTRY), own), random);
        for (index, &param) in params.iter().enumerate() {
            writer.receive(param, writer.f.param(index));
        }
        if named.is_some() {
            writer.receive_unnamed(unnamed);
        }
        writer.add_regions();
        writer.statements(self.size);
        if name.is_none() {
            self.callees.iter().for_each(|callee| writer.call_to(callee));
            writer
                .regions
                .clone()
                .into_iter()
                .for_each(|region| writer.absorb_memory(region.address, LEAST_SIZE));
        }
        let values = writer.values.clone();
        writer.end_scope(0);
        writer.values = values;
        writer.ret();

        let (cost, symbol) = (writer.cost, writer.f.finish());
        if name.is_some() && random.bool() {
            module.symbols_mut()[symbol].linkage = Linkage::Internal;
        }
        Callee { symbol, signature, cost }
    }

    fn signature(&self, random: &mut Rng) -> Signature {
        let has = |feature| self.generator.features.contains(feature);
        let most = [3, 6, 14][random.usize(..3)];
        let mut params: Vec<Param> =
            (0..random.usize(1..=most)).map(|_| self.param(random)).collect();
        let mut results = vec![Param::from(Type::I32)];
        match random.u32(..8) {
            0 | 1 => results[0] = self.scalar(random),
            2 if has(Features::MANY_RESULTS) => {
                results.extend((0..random.usize(1..4)).map(|_| self.scalar(random)))
            }
            3 if has(Features::AGGREGATES) => {
                params.insert(0, Param::new(Type::PTR, Passing::ResultPlace(aggregate(random))));
                results.clear();
            }
            4 => results.clear(),
            _ => {}
        }
        if !has(Features::VARIADICS) || random.u32(..4) > 0 {
            return Signature::new(params, results);
        }
        // As in C, unnamed arguments are promoted.
        let named = params.len().min(random.usize(2..5));
        for param in &mut params[named..] {
            match param.ty() {
                Type::F32 => *param = Type::F64.into(),
                ty if ty.is_int() && ty != Type::I64 => *param = Type::I32.into(),
                _ => {}
            }
        }
        Signature::new(params, results).variadic(named)
    }

    fn param(&self, random: &mut Rng) -> Param {
        match random.u32(..8) {
            0 => Type::PTR.into(),
            1 if self.generator.features.contains(Features::AGGREGATES) => {
                Param::new(Type::PTR, Passing::ByValue(aggregate(random)))
            }
            _ => self.scalar(random),
        }
    }

    fn scalar(&self, random: &mut Rng) -> Param {
        let ty = self.types[random.usize(..self.types.len())];
        let passings = [Passing::Plain, Passing::SignExtended, Passing::ZeroExtended];
        Param::new(ty, passings[if ty.is_int() && ty.bits() < 32 { random.usize(..3) } else { 0 }])
    }
}

fn aggregate(random: &mut Rng) -> Aggregate {
    let (align, most) = ([1, 2, 4, 4][random.usize(..4)], [2, 4, 10][random.usize(..3)]);
    Aggregate::new(align * random.u32(1..=most), Align::of(align.into()))
}

impl Writer<'_> {
    fn receive(&mut self, param: Param, value: Value) {
        match param.passing() {
            Passing::ResultPlace(_) => {}
            Passing::ByValue(aggregate) => {
                self.absorb_memory(value, aggregate.size());
                // The caller must not see this.
                self.f.store(value, 0x5a_u8);
            }
            _ if param.ty().is_pointer() => {
                self.regions.push(Region { address: value, size: LEAST_SIZE })
            }
            _ => self.values.push(value),
        }
    }

    fn receive_unnamed(&mut self, params: &[Param]) {
        let mut list = self.f.slot(VA_LIST_SIZE, Align::of((self.word().bits() / 8).into()));
        self.f.va_start(list);
        for &param in params {
            if self.one_in(6) {
                let copy = self.f.slot(VA_LIST_SIZE, Align::of((self.word().bits() / 8).into()));
                self.f.va_copy(copy, std::mem::replace(&mut list, copy));
            }
            let value = match param.passing() {
                Passing::ByValue(aggregate) => self.f.va_arg_aggregate(aggregate, list),
                _ => self.f.va_arg(param.ty(), list),
            };
            self.receive(param, value);
        }
    }

    /// Folds memory into the checksum, in a loop.
    fn absorb_memory(&mut self, address: Value, size: u32) {
        let (head, [index, checksum]) = self.f.block([Type::I32; 2]);
        let (exit, []) = self.f.block([]);
        self.f.jump((head, (0, self.checksum)));
        self.f.switch_to(head);
        self.checksum = checksum;
        let place = self.f.offset(address, index);
        let byte = self.f.load(Type::I8, place);
        self.absorb(byte);
        let next = self.f.add(index, 1);
        let goes_on = self.f.icmp(crate::IntCondition::Ult, next, size);
        self.f.branch(goes_on, (head, (next, self.checksum)), exit);
        self.f.switch_to(exit);
        self.cost += self.repeats * u64::from(size) / 2;
    }

    /// Returns. The checksum goes to memory too, as the results may have no room for it.
    pub(super) fn ret(&mut self) {
        let signature = self.f.function().signature().clone();
        let global = self.regions.iter().find(|it| self.f.function().def(it.address).is_constant());
        let global = global.expect("the variables come before the slots").address;
        let old = self.f.load(Type::I32, global);
        let new = self.f.add(old, self.checksum);
        self.f.store(global, new);
        if let Some(Passing::ResultPlace(aggregate)) =
            signature.params().first().map(|it| it.passing())
        {
            let (access, place) = (Access::new(aggregate.align()), self.f.param(0));
            self.f.mem_copy(access, place, global, aggregate.size());
        }
        let mut results: Vec<Value> =
            signature.results().iter().map(|it| self.operand(it.ty())).collect();
        if let Some(first) = results.first_mut().filter(|first| self.ty(**first) == Type::I32) {
            *first = self.checksum;
        }
        self.f.ret(results);
    }

    pub(super) fn call(&mut self) {
        let callee = self.random.choice(self.plan.callees);
        match callee.filter(|callee| self.cost + self.repeats * callee.cost <= MAX_COST) {
            Some(callee) => self.call_to(callee),
            None => self.arithmetic(),
        }
    }

    fn call_to(&mut self, callee: &Callee) {
        self.cost += self.repeats * callee.cost;
        let (mut args, mut result_place) = (Vec::new(), None);
        for param in callee.signature.params() {
            args.push(match param.passing() {
                Passing::ByValue(aggregate) => self.place(aggregate.size(), aggregate.align()),
                Passing::ResultPlace(it) => {
                    result_place.insert((self.f.slot(it.size(), it.align()), it.size())).0
                }
                _ if param.ty().is_pointer() => self.region().address,
                _ => self.operand(param.ty()),
            });
        }
        let mut address = self.f.function_mut().symbol_address(callee.symbol, 0);
        if self.one_in(5) {
            address = self.f.barrier(address).at(0);
        }
        self.values.extend(self.f.call_with(callee.signature.clone(), address, args));
        if let Some((address, size)) = result_place {
            self.absorb_memory(address, size);
        }
    }
}
