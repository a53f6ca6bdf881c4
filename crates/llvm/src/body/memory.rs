//! Reads the instructions that make addresses and that access memory.

use tombolo_ir::{
    Access, Align, AtomicOp, Buffer, Edge, FunctionAttributes, Op, Ordering, SlotData, Type, Value,
};

use super::{Body, Outcome, Parts};
use crate::constant::{short_integer, skip_address_flags};
use crate::error::{Result, too_large, unsupported};
use crate::types::{Ty, address_space};

const PROTECTED: FunctionAttributes = FunctionAttributes::PROTECT_STACK
    .union(FunctionAttributes::PROTECT_STACK_STRONG)
    .union(FunctionAttributes::PROTECT_STACK_ALL);

impl Body<'_, '_> {
    pub(super) fn element_address(&mut self) -> Result<Outcome> {
        skip_address_flags(&mut self.input);
        let mut ty = self.ty()?;
        self.input.expect(b',')?;
        let (at, (pointer, mut address)) = (self.input.at(), self.typed_scalar()?);
        if pointer != Type::PTR {
            self.context.types.expect_same(
                Ty::Scalar(pointer.lane()),
                Ty::Scalar(Type::PTR),
                at,
            )?;
            return self.lane_addresses(ty, true, address, pointer);
        }
        let (mut bytes, mut is_first) = (0_i64, true);
        loop {
            let before = self.input.at();
            if !self.input.eat_operand_comma() {
                break;
            }
            let (at, index_type) = (self.input.at(), self.scalar_type()?);
            if index_type.is_vector() {
                self.input = self.input.moved_to(before);
                let address = self.offset_by(address, bytes);
                return self.lane_addresses(ty, is_first, address, index_type.with_lane(Type::PTR));
            }
            // A literal index never becomes a value.
            let (known, index) = match short_integer(&mut self.input) {
                Some(number) => (Some(self.context.types.layout.wrap(index_type, number)), None),
                None => {
                    self.scalar(index_type).map(|index| (self.as_number(index), Some(index)))?
                }
            };
            let (factor, addend) =
                self.context.types.step(&mut ty, std::mem::take(&mut is_first), known, at)?;
            bytes =
                bytes.wrapping_add(known.unwrap_or(0).wrapping_mul(factor)).wrapping_add(addend);
            if let (None, Some(index), true) = (known, index, factor != 0) {
                let index = self.resize(index, self.word(), Op::SExt);
                let distance = self.scale(index, factor);
                address = self.emit(Op::Offset, &[address, distance], Type::PTR);
            }
        }
        Ok(Outcome::Scalar(Type::PTR, self.offset_by(address, bytes)))
    }

    pub(super) fn alloca(&mut self) -> Result<Outcome> {
        let (at, ty) = (self.input.at(), self.ty()?);
        let (size, mut align) = (self.context.types.size(ty, at)?, self.context.types.align(ty));
        let mut count = None;
        while self.input.eat_operand_comma() {
            if self.input.eat_word("align") {
                align = self.input.alignment()?;
            } else if self.input.is_at_word("addrspace") {
                address_space(&mut self.input)?;
            } else {
                count = Some(self.typed_scalar()?);
            }
        }
        let unsigned =
            |ty: Type, count: i64| count as u64 & u64::MAX >> (64 - ty.bits_with(64).min(64));
        let known = count.map_or(Some(1), |(ty, count)| Some(unsigned(ty, self.as_number(count)?)));
        let total = size.saturating_mul(known.unwrap_or(1));
        let Ok(total) = i32::try_from(total) else {
            return too_large(self.start, "this stack variable, at 2 GiB or more,");
        };
        let bytes = match count.filter(|_| known.is_none()) {
            None if self.block == self.function.entry() => {
                let mut data = SlotData::new(total as u32, align);
                if self.function.attributes().intersects(PROTECTED) {
                    data.buffer = match (self.context.types.buffer(ty), count) {
                        // C's `alloca`, of a size that is known.
                        (_, Some(_)) if ty == Ty::Scalar(Type::I8) => Buffer::Characters,
                        (buffer, Some(_)) => buffer.max(Buffer::Array),
                        (buffer, None) => buffer,
                    };
                }
                let slot = self.function.add_slot(data);
                return Ok(Outcome::Scalar(Type::PTR, self.function.slot_address(slot, 0)));
            }
            None => self.function.number(self.word(), total.into()),
            Some((_, count)) => {
                let count = self.resize(count, self.word(), Op::ZExt);
                self.scale(count, total.into())
            }
        };
        Ok(Outcome::Scalar(Type::PTR, self.emit(Op::Alloca(align), &[bytes], Type::PTR)))
    }

    /// Reads `atomic volatile`.
    #[inline(always)]
    fn access_prefix(&mut self) -> (bool, bool) {
        (self.input.eat_word("atomic"), self.input.eat_word("volatile"))
    }

    /// Reads what follows the operands of an access to a value of type `ty`.
    #[inline]
    fn access_suffix(&mut self, (is_atomic, is_volatile): (bool, bool), ty: Ty) -> Result<Access> {
        let mut access = Access::new(Align::BYTE);
        if is_volatile {
            access = access.volatile();
        }
        if is_atomic {
            access = access.atomic(self.ordering()?);
        }
        Ok(access.with_align(if self.input.eat_operand_comma() {
            self.input.expect_word("align")?;
            self.input.promised_alignment()?
        } else {
            self.context.types.align(ty)
        }))
    }

    /// Reads a scope and a memory order, or the two orders of a `cmpxchg` as the one that covers both.
    fn ordering(&mut self) -> Result<Ordering> {
        if self.input.eat_word("syncscope") {
            self.input.skip()?;
        }
        let Some(first) = self.input.eat_with(ordering) else {
            return self.input.expected("a memory order");
        };
        Ok(match (first, self.input.eat_with(ordering)) {
            (_, Some(Ordering::Sequential)) => Ordering::Sequential,
            (Ordering::Relaxed, Some(second)) => second,
            (Ordering::Release, Some(Ordering::Acquire)) => Ordering::AcquireRelease,
            _ => first,
        })
    }

    pub(super) fn load(&mut self) -> Result<Outcome> {
        let prefix = self.access_prefix();
        let (at, ty) = (self.input.at(), self.ty()?);
        self.input.expect(b',')?;
        let address = self.operand_of(Type::PTR)?;
        let access = self.access_suffix(prefix, ty)?;
        if let Ty::Scalar(ty) = ty {
            return Ok(Outcome::Scalar(ty, self.emit(Op::Load(access), &[address], ty)));
        }
        self.context.types.leaves(ty, at)?;
        self.load_parts(ty, address, access).map(|parts| Outcome::new(ty, parts))
    }

    pub(super) fn load_parts(&mut self, ty: Ty, address: Value, access: Access) -> Result<Parts> {
        let mut parts = Parts::new();
        for (offset, leaf) in self.context.types.leaves(ty, self.start)? {
            let (address, access) = self.part_at(address, access, offset);
            parts.push(self.emit(Op::Load(access), &[address], leaf));
        }
        Ok(parts)
    }

    pub(super) fn store(&mut self) -> Result<Outcome> {
        let prefix = self.access_prefix();
        let ty = self.ty()?;
        let parts = self.parts(ty)?;
        self.input.expect(b',')?;
        let address = self.operand_of(Type::PTR)?;
        let access = self.access_suffix(prefix, ty)?;
        if let Ty::Scalar(_) = ty {
            self.append(Op::Store(access), &[address, parts[0]], &[]);
            return Ok(Outcome::Nothing);
        }
        self.store_parts(ty, &parts, address, access).map(|()| Outcome::Nothing)
    }

    pub(super) fn store_parts(
        &mut self,
        ty: Ty,
        parts: &[Value],
        address: Value,
        access: Access,
    ) -> Result {
        for (&(offset, _), &part) in self.context.types.leaves(ty, self.start)?.iter().zip(parts) {
            let (address, access) = self.part_at(address, access, offset);
            self.append(Op::Store(access), &[address, part], &[]);
        }
        Ok(())
    }

    fn part_at(&mut self, address: Value, access: Access, offset: u64) -> (Value, Access) {
        let offset = offset as i64;
        (self.offset_by(address, offset), access.with_align(access.align().at(offset)))
    }

    pub(super) fn va_arg(&mut self) -> Result<Outcome> {
        let list = self.operand_of(Type::PTR)?;
        self.input.expect(b',')?;
        let ty = self.scalar_type()?;
        Ok(Outcome::Scalar(ty, self.emit(Op::VaArg, &[list], ty)))
    }

    pub(super) fn fence(&mut self) -> Result<Outcome> {
        let mut scope = self.input;
        let is_for_signals = scope.eat_word("syncscope")
            && scope.eat(b'(')
            && scope.raw_string()? == b"singlethread";
        let ordering = self.ordering()?;
        self.append(if is_for_signals { Op::Barrier } else { Op::Fence(ordering) }, &[], &[]);
        Ok(Outcome::Nothing)
    }

    pub(super) fn compare_exchange(&mut self) -> Result<Outcome> {
        self.input.eat_word("weak");
        let is_volatile = self.input.eat_word("volatile");
        let (address, ty, expected) = self.atomic_operands()?;
        self.input.expect(b',')?;
        let new = self.operand_of(ty)?;
        let op = Op::CompareExchange(self.access_suffix((true, is_volatile), Ty::Scalar(ty))?);
        let parts = self.emit_many(op, &[address, expected, new], &[ty, Type::I1]);
        Ok(Outcome::Aggregate(self.context.types.with_flag(ty, self.start)?, parts))
    }

    fn atomic_operands(&mut self) -> Result<(Value, Type, Value)> {
        let address = self.operand_of(Type::PTR)?;
        self.input.expect(b',')?;
        self.typed_scalar().map(|(ty, operand)| (address, ty, operand))
    }

    pub(super) fn read_modify_write(&mut self) -> Result<Outcome> {
        let is_volatile = self.input.eat_word("volatile");
        let (start, word) = (self.input, self.input.take_word());
        let (address, ty, operand) = self.atomic_operands()?;
        let access = self.access_suffix((true, is_volatile), Ty::Scalar(ty))?;
        let old = if let Some(kind) = atomic_op(word) {
            self.emit(Op::Atomic(kind, access), &[address, operand], ty)
        } else if let Some(op) = looped_op(word) {
            self.update_in_a_loop(op, access, address, operand)
        } else {
            return unsupported(start.at(), format_args!("`atomicrmw {}`", start.spelling()));
        };
        Ok(Outcome::Scalar(ty, old))
    }

    /// Repeats a compare-and-exchange until nothing comes between, and gives the old value.
    fn update_in_a_loop(
        &mut self,
        op: Op,
        access: Access,
        address: Value,
        operand: Value,
    ) -> Value {
        let ty = self.type_of(operand);
        let bits = Type::int(ty.bits()).unwrap_or(ty);
        let cast = |body: &mut Self, value, to| {
            if ty == bits { value } else { body.emit(Op::Bitcast, &[value], to) }
        };
        let (again, done) = (self.function.add_block(), self.function.add_block());
        let first = self.emit(Op::Load(access.atomic(Ordering::Relaxed)), &[address], bits);
        self.append(Op::Jump, &[], &[]);
        self.function.set_edges(self.block, [Edge::new(again, &[first])]);

        self.block = again;
        let guess = self.function.add_param(again, bits);
        let old = cast(self, guess, ty);
        let new = self.emit(op, &[old, operand], ty);
        let new = cast(self, new, bits);
        let found =
            self.emit_many(Op::CompareExchange(access), &[address, guess, new], &[bits, Type::I1]);
        self.append(Op::Branch, &[found[1]], &[]);
        self.function.set_edges(again, [Edge::new(done, &[]), Edge::new(again, &[found[0]])]);
        self.block = done;
        old
    }
}

fn ordering(word: &[u8]) -> Option<Ordering> {
    Some(match word {
        b"unordered" | b"monotonic" => Ordering::Relaxed,
        b"acquire" => Ordering::Acquire,
        b"release" => Ordering::Release,
        b"acq_rel" => Ordering::AcquireRelease,
        b"seq_cst" => Ordering::Sequential,
        _ => return None,
    })
}

fn atomic_op(word: &[u8]) -> Option<AtomicOp> {
    Some(match word {
        b"xchg" => AtomicOp::Exchange,
        b"add" => AtomicOp::Add,
        b"sub" => AtomicOp::Sub,
        b"and" => AtomicOp::And,
        b"or" => AtomicOp::Or,
        b"xor" => AtomicOp::Xor,
        b"nand" => AtomicOp::Nand,
        _ => return None,
    })
}

fn looped_op(word: &[u8]) -> Option<Op> {
    Some(match word {
        b"min" => Op::SMin,
        b"max" => Op::SMax,
        b"umin" => Op::UMin,
        b"umax" => Op::UMax,
        b"fadd" => Op::FAdd,
        b"fsub" => Op::FSub,
        b"fmin" => Op::FMin,
        b"fmax" => Op::FMax,
        b"usub_sat" => Op::USubSat,
        _ => return None,
    })
}
