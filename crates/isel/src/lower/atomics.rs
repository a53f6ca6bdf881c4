//! Atomic accesses: the target's own, loops around its compare-exchange, or calls of libatomic.
//!
//! Those that are left work on words, and their alignment is their size.

use smallvec::smallvec;
use tombolo_ir::{
    Access, Align, AtomicOp, Edge, Hints, IntCondition, Op, Ordering, Signature, SlotData, Type,
    Value,
};
use tombolo_target::ByteOrder;

use super::{Lowering, Values, int};
use crate::Error;

/// What an update makes of the old value.
type Update<'u, 'a> = &'u mut dyn FnMut(&mut Lowering<'a>, Value) -> Result<Value, Error>;

impl<'a> Lowering<'a> {
    /// Lowers an atomic access to a `ty`.
    pub(super) fn atomic(&mut self, op: Op, args: &[Value], ty: Type) -> Result<Values, Error> {
        let (Op::Load(access)
        | Op::Store(access)
        | Op::Atomic(_, access)
        | Op::CompareExchange(access)) = op
        else {
            unreachable!("{op:?} is not atomic");
        };
        let (bits, align) = (self.bits(ty), access.align().bytes());
        if !matches!(bits, 8 | 16 | 32 | 64 | 128) || align < (bits / 8).min(self.word.bits() / 8) {
            return Err(Error::unsupported(format!("an atomic `{ty}` that is aligned to {align}")));
        }
        let (integer, access) = (int(bits)?, access.with_align(Align::of((bits / 8).into())));
        let operands: Values =
            args[1..].iter().map(|&arg| self.reinterpret(arg, integer)).collect();
        let (address, ordering) = (args[0], access.ordering());
        let mut results = match op {
            Op::Load(_) => {
                self.call_atomic("load", ordering, &[address], integer, Some(integer))?
            }
            Op::Store(_) => {
                self.call_atomic("store", ordering, &[address, operands[0]], integer, None)?
            }
            Op::Atomic(update, _) => {
                smallvec![self.update(update, access, address, operands[0], ty)?]
            }
            _ => self.compare_exchange(access, address, operands[0], operands[1])?,
        };
        results.iter_mut().take(1).for_each(|old| *old = self.reinterpret(*old, ty));
        Ok(results)
    }

    fn has(&self, op: Op, access: Access) -> bool {
        access.align() <= self.word_align() && self.context.target.supports(op)
    }

    /// Whether the target can exchange a whole word, and the value lies within one.
    fn has_word_exchange(&self, access: Access) -> bool {
        self.has(Op::CompareExchange(access.with_align(self.word_align())), access)
    }

    fn update(
        &mut self,
        update: AtomicOp,
        access: Access,
        address: Value,
        operand: Value,
        ty: Type,
    ) -> Result<Value, Error> {
        let (op, integer) = (Op::Atomic(update, access), self.editor.ty(operand));
        if self.has(op, access) {
            let word = self.editor.resize(Op::SExt, operand, self.word);
            let old = self.editor.emit_exactly(op, &[address, word], &[self.word]).at(0);
            return Ok(self.field(old, 0, integer));
        }
        let (combine, routine) = match update {
            AtomicOp::Exchange => (None, Some("exchange")),
            AtomicOp::Add => (Some(Op::Add), Some("fetch_add")),
            AtomicOp::Sub => (Some(Op::Sub), Some("fetch_sub")),
            AtomicOp::And => (Some(Op::And), Some("fetch_and")),
            AtomicOp::Or => (Some(Op::Or), Some("fetch_or")),
            AtomicOp::Xor => (Some(Op::Xor), Some("fetch_xor")),
            AtomicOp::Nand => (Some(Op::And), Some("fetch_nand")),
            AtomicOp::SMin => (Some(Op::SMin), None),
            AtomicOp::SMax => (Some(Op::SMax), None),
            AtomicOp::UMin => (Some(Op::UMin), None),
            AtomicOp::UMax => (Some(Op::UMax), None),
            AtomicOp::FAdd => (Some(Op::FAdd), None),
            AtomicOp::FSub => (Some(Op::FSub), None),
            AtomicOp::FMin => (Some(Op::FMin), None),
            AtomicOp::FMax => (Some(Op::FMax), None),
            _ => return Err(Error::unsupported(format!("the atomic operation `{update:?}`"))),
        };
        if let Some(name) = routine.filter(|_| !self.has_word_exchange(access)) {
            let args = [address, operand];
            return Ok(self.call_atomic(name, access.ordering(), &args, integer, Some(integer))?[0]);
        }
        let arithmetic = if ty.is_float() { ty } else { integer };
        self.update_in_loop(access, address, integer, &mut |this, old| {
            let Some(combine) = combine else { return Ok(operand) };
            let operands = [old, operand].map(|value| this.reinterpret(value, arithmetic));
            let new = this.apply(combine, &operands)?;
            let new = this.reinterpret(new, integer);
            Ok(if update == AtomicOp::Nand {
                this.editor.with_number(Op::Xor, new, -1)
            } else {
                new
            })
        })
    }

    fn compare_exchange(
        &mut self,
        access: Access,
        address: Value,
        expected: Value,
        new: Value,
    ) -> Result<Values, Error> {
        let (op, ty) = (Op::CompareExchange(access), self.editor.ty(new));
        let old = if self.has(op, access) {
            let [expected, new] =
                [expected, new].map(|it| self.editor.resize(Op::SExt, it, self.word));
            let old =
                self.editor.emit_exactly(op, &[address, expected, new], &[self.word, Type::I1]);
            self.field(old.at(0), 0, ty)
        } else if self.has_word_exchange(access) {
            self.update_in_loop(access, address, ty, &mut |this, old| {
                let is_expected = this.editor.compare(IntCondition::Eq, old, expected);
                Ok(this.editor.select(is_expected, new, old))
            })?
        } else {
            let cell = Access::new(self.word_align());
            let slot = SlotData::new(self.padded(ty).bits() / 8, cell.align());
            let function = self.editor.function_mut();
            let slot = function.add_slot(slot);
            let place = function.slot_address(slot, 0);
            self.editor.store(expected, place, 0, cell);
            // The routine takes an order for success and one for failure. The strongest is safe.
            let order = self.editor.number(Type::I32, memory_model(None));
            let args = [address, place, new, order];
            let stored = self.call_atomic("compare_exchange", None, &args, ty, Some(Type::I1))?[0];
            return Ok(smallvec![self.editor.load(ty, place, 0, cell), stored]);
        };
        Ok(smallvec![old, self.editor.compare(IntCondition::Eq, old, expected)])
    }

    /// Tries to replace the `ty` at `address` until nothing has changed it meanwhile, and gives the
    /// old value. If the target can only exchange words, the rest of the word is put back as it was.
    fn update_in_loop(
        &mut self,
        mut access: Access,
        mut address: Value,
        ty: Type,
        update: Update<'_, 'a>,
    ) -> Result<Value, Error> {
        let (mut unit, mut shift) = (ty, self.editor.number(ty, 0));
        if !self.has(Op::CompareExchange(access), access) && self.has_word_exchange(access) {
            (address, shift) = self.within_word(address, ty);
            (unit, access) = (self.word, access.with_align(self.word_align()));
        }
        // A torn guess only costs another try.
        let guess = self.editor.load(unit, address, 0, Access::new(access.align()).volatile());
        let (again, done) = (self.editor.function_mut().add_block(), self.rest_of_block());
        self.leave_block(Op::Jump, &[], [Edge::new(again, &[guess])], again);
        let seen = self.editor.function_mut().add_param(again, unit);
        let old = self.editor.binary(Op::LShr, seen, shift);
        let old = self.field(old, 0, ty);
        let mut new = update(self, old)?;
        if unit != ty {
            let change = self.editor.binary(Op::Xor, old, new);
            let change = self.editor.resize(Op::ZExt, change, unit);
            let change = self.editor.binary(Op::Shl, change, shift);
            new = self.editor.binary(Op::Xor, seen, change);
        }
        let outcome = self.compare_exchange(access, address, seen, new)?;
        let edges =
            [Edge::new(done, &[]).with_weight(16), Edge::new(again, &outcome[..1]).with_weight(1)];
        self.leave_block(Op::Branch, &outcome[1..], edges, done);
        Ok(old)
    }

    /// The address of the word that holds the `ty` at `address`, and how many bits up that lies.
    fn within_word(&mut self, address: Value, ty: Type) -> (Value, Value) {
        let bytes = i64::from(self.word.bits() / 8);
        let address = self.reinterpret(address, self.word);
        let mut offset = self.editor.with_number(Op::And, address, bytes - 1);
        let aligned = self.editor.binary(Op::Xor, address, offset);
        if self.context.machine.data_layout().byte_order() == ByteOrder::Big {
            offset = self.editor.with_number(Op::Xor, offset, bytes - i64::from(ty.bits() / 8));
        }
        (self.reinterpret(aligned, Type::PTR), self.editor.with_number(Op::Shl, offset, 3))
    }

    /// Calls one of libatomic's routines for values of type `ty`.
    fn call_atomic(
        &mut self,
        name: &str,
        ordering: Option<Ordering>,
        args: &[Value],
        ty: Type,
        result: Option<Type>,
    ) -> Result<Values, Error> {
        let mut args = Values::from_slice(args);
        args.push(self.editor.number(Type::I32, memory_model(ordering)));
        let signature = Signature::new(args.iter().map(|&arg| self.editor.ty(arg)), result);
        self.call_named(
            &format!("__atomic_{name}_{}", ty.bits() / 8),
            signature,
            &args,
            Hints::empty(),
        )
    }
}

/// The number by which libatomic knows an order, which by default is the strongest.
fn memory_model(ordering: Option<Ordering>) -> i64 {
    match ordering {
        Some(Ordering::Relaxed) => 0,
        Some(Ordering::Acquire) => 2,
        Some(Ordering::Release) => 3,
        Some(Ordering::AcquireRelease) => 4,
        Some(Ordering::Sequential) | None => 5,
    }
}
