//! Random accesses to memory, all within initialised objects.

use fastrand::Rng;

use super::Features;
use super::writer::Writer;
use crate::{
    Access, Align, AtomicOp, Data, DataItem, Def, IntCondition, Linkage, Module, Op, Ordering,
    Symbol, Type, Value,
};

/// The least size of a region, which any type and any aggregate fit into.
pub(super) const LEAST_SIZE: u32 = 64;

/// Memory that may be read and written. Its address is a multiple of 4.
#[derive(Clone, Copy)]
pub(super) struct Region {
    pub(super) address: Value,
    pub(super) size: u32,
}

/// Adds variables, and gives each with its size.
pub(super) fn add_globals(module: &mut Module, random: &mut Rng) -> Vec<(Symbol, u32)> {
    let mut globals = Vec::new();
    for (name, zeros) in [("numbers", 0), ("mostly_zeros", random.u32(..300) * 4)] {
        let symbol = module.declare(name);
        let bytes = DataItem::Bytes((0..LEAST_SIZE - 16).map(|_| random.u8(..)).collect());
        let numbers =
            [8, 4, 2, 1, 1].map(|bytes| DataItem::Number { bytes, value: random.u64(..) });
        let items = numbers.into_iter().chain([bytes, DataItem::Zeros(zeros.into())]).collect();
        module.add_data(Data::new(symbol, items));
        module.symbols_mut()[symbol].align = Align::of(4);
        module.symbols_mut()[symbol].linkage = Linkage::Internal;
        globals.push((symbol, LEAST_SIZE + zeros));
    }
    globals
}

impl Writer<'_> {
    pub(super) fn add_regions(&mut self) {
        for &(symbol, size) in self.plan.globals {
            let address = self.f.function_mut().symbol_address(symbol, 0);
            self.regions.push(Region { address, size });
        }
        for _ in 0..self.random.usize(..3) {
            let size = self.choose(&[LEAST_SIZE, LEAST_SIZE, LEAST_SIZE + 4, 200, 1500]);
            let is_over_aligned = self.has(Features::DYNAMIC_STACK) && self.one_in(8);
            let address = self.f.slot(size, Align::of(if is_over_aligned { 32 } else { 4 }));
            self.add_region(Region { address, size });
        }
    }

    /// Initialises new memory, and makes it available.
    pub(super) fn add_region(&mut self, region: Region) {
        let (access, source) = (Access::new(Align::of(4)), self.region());
        if region.size > LEAST_SIZE {
            let byte = self.operand(Type::I8);
            self.f.mem_set(access, region.address, byte, region.size);
        }
        self.f.mem_copy(access, region.address, source.address, LEAST_SIZE);
        self.regions.push(region);
    }

    pub(super) fn region(&mut self) -> Region {
        self.regions[self.random.usize(..self.regions.len())]
    }

    /// An address in a region with `size` bytes after it.
    fn place_in(
        &mut self,
        Region { mut address, size: room }: Region,
        size: u32,
        align: Align,
    ) -> Value {
        let mut room = room - size;
        if room >= 8 && self.one_in(3) {
            let mask = ((1 << room.ilog2()) - 1) & !(align.bytes() - 1);
            let index = self.masked(self.word(), mask);
            address = self.f.offset(address, index);
            room -= mask;
        }
        let most = if self.one_in(2) { room.min(70) } else { room };
        let bytes = (self.random.u32(..=most) & !(align.bytes() - 1)) as i32;
        match self.f.function().def(address) {
            Def::Slot(slot, 0) if self.one_in(2) => self.f.function_mut().slot_address(slot, bytes),
            Def::Symbol(symbol, 0) if self.one_in(2) => {
                self.f.function_mut().symbol_address(symbol, bytes)
            }
            _ => self.f.offset(address, bytes),
        }
    }

    pub(super) fn place(&mut self, size: u32, align: Align) -> Value {
        let region = self.region();
        self.place_in(region, size, align)
    }

    pub(super) fn memory(&mut self) {
        match self.random.u32(..12) {
            0 => self.block_operation(),
            1 => self.pointer_operation(),
            2 if self.has(Features::ATOMICS) => self.atomic(),
            3 if self.has(Features::WORD_OPERATIONS) => self.narrow_access(),
            _ => self.access(),
        }
    }

    fn access(&mut self) {
        let ty = self.any_type();
        let size = ty.bits().div_ceil(8);
        let natural = Align::of((size | 4).into());
        let align =
            self.choose(&[natural, natural, natural, natural.min(Align::of(2)), Align::BYTE]);
        let access =
            if self.one_in(6) { Access::new(align).volatile() } else { Access::new(align) };
        let address = self.place(size, align);
        // What is not whole bytes can be loaded only from where it was stored.
        let is_padded = ty.bits() != 8 * size;
        let stores = is_padded || self.one_in(2);
        if stores {
            let value = self.operand(ty);
            self.f.store_with(access, address, value);
        }
        if !stores || self.one_in(3) {
            let value = self.f.load_with(access, ty, address);
            self.keep(value);
        }
    }

    fn narrow_access(&mut self) {
        let (bytes, word) = (self.choose(&[1_u8, 2]), self.word());
        let access = Access::new(Align::of(bytes.into()));
        let address = self.place(bytes.into(), access.align());
        if self.one_in(2) {
            let value = self.operand(word);
            self.f.emit(Op::StoreLow(access, bytes), [address, value], &[]);
        } else {
            let value = self.apply(Op::LoadSigned(access, bytes), &[address], &[word]);
            self.keep(value);
        }
    }

    fn block_operation(&mut self) {
        let access = Access::new(Align::of(self.choose(&[1, 2, 4, 4])));
        let (size, bytes) = match self.random.u32(..=40) {
            size @ 0..=31 => (size, self.f.constant(Type::I32, size)),
            _ => (31, self.masked(Type::I32, 31)),
        };
        let to = self.place(size, access.align());
        match self.random.u32(..3) {
            0 => {
                let byte = self.operand(Type::I8);
                self.f.mem_set(access, to, byte, bytes);
            }
            1 => {
                let from = self.place(size, access.align());
                self.f.mem_move(access, to, from, bytes);
            }
            _ => {
                let low = self.place(LEAST_SIZE, access.align());
                let high = self.f.offset(low, LEAST_SIZE / 2);
                let (to, from) = self.choose(&[(low, high), (high, low)]);
                self.f.mem_copy(access, to, from, bytes);
            }
        }
    }

    fn pointer_operation(&mut self) {
        let (region, other, word) = (self.region(), self.region(), self.word());
        let [a, b] = [(); 2].map(|()| self.place_in(region, 1, Align::BYTE));
        match self.random.u32(..4) {
            0 => {
                let test = self.choose(&[IntCondition::Eq, IntCondition::Ult, IntCondition::Uge]);
                let flag = self.f.icmp(test, a, b);
                self.keep(flag);
            }
            1 => {
                let (a, b) = (self.f.ptr_to_int(word, a), self.f.ptr_to_int(word, b));
                let distance = self.f.sub(a, b);
                self.keep(distance);
            }
            2 => {
                let number = self.f.ptr_to_int(word, region.address);
                self.regions.push(Region { address: self.f.int_to_ptr(number), ..region });
            }
            _ => {
                let flag = self.condition();
                let address = self.f.select(flag, region.address, other.address);
                self.regions.push(Region { address, size: region.size.min(other.size) });
            }
        }
    }

    fn atomic(&mut self) {
        use AtomicOp::*;
        let ty = self.choose(&[Type::I8, Type::I16, Type::I32, Type::I32]);
        let order = self.choose(&[Ordering::Relaxed, Ordering::Sequential]);
        let access = Access::new(Align::of((ty.bits() / 8).into())).atomic(order);
        let (address, operand) = (self.place(ty.bits() / 8, access.align()), self.operand(ty));
        let old = match self.random.u32(..6) {
            0 => return self.f.store_with(access, address, operand),
            1 => return self.f.fence(Ordering::Sequential),
            2 => {
                let found = self.f.load_with(access, ty, address);
                let expected = self.choose(&[found, operand]);
                let [old, is_stored] = self.f.compare_exchange(access, address, expected, operand);
                self.keep(is_stored);
                old
            }
            _ => {
                let kind = self.choose(&[Exchange, Add, Sub, And, Or, Xor, Nand]);
                self.f.atomic(kind, access, address, operand)
            }
        };
        self.keep(old);
    }
}
