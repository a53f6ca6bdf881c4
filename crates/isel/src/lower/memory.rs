//! Expands block copies and fills, and the atomic accesses that one instruction cannot make.

use smallvec::{SmallVec, smallvec};
use tombolo_ir::{Access, Align, AtomicOp, Hints, Op, Ordering, Signature, SlotData, Type, Value};

use super::{Lowering, Values, int};
use crate::Error;

impl Lowering<'_> {
    pub(super) fn access(
        &mut self,
        op: Op,
        args: &[Value],
        ty: Type,
    ) -> Result<Option<Values>, Error> {
        Ok(Some(match op {
            Op::Fence(_) if self.context.target.supports(op) => return Ok(None),
            Op::Fence(_) => self.editor.emit_exactly(Op::Barrier, &[], &[]).collect(),
            Op::Load(access) if self.is_native(access, ty) => return Ok(None),
            Op::Store(access) if self.is_native(access, self.editor.ty(args[1])) => {
                return Ok(None);
            }
            Op::LoadSigned(access, bytes) => {
                let narrow = self.emit(Op::Load(access), args, int(8 * u32::from(bytes))?)?;
                smallvec![self.editor.emit(Op::SExt, &[narrow], ty)]
            }
            Op::StoreLow(access, bytes) => {
                let args = [args[0], self.field(args[1], 0, int(8 * u32::from(bytes))?)];
                if self.access(Op::Store(access), &args, ty)?.is_none() {
                    self.editor.emit_exactly(Op::Store(access), &args, &[]);
                }
                Values::new()
            }
            Op::Load(access) => smallvec![self.call_atomic("load", access, args, ty, Some(ty))?[0]],
            Op::Store(access) => {
                self.call_atomic("store", access, args, self.editor.ty(args[1]), None)?
            }
            Op::Atomic(update, access) => {
                let name = match update {
                    AtomicOp::Exchange => "exchange",
                    AtomicOp::Add => "fetch_add",
                    AtomicOp::Sub => "fetch_sub",
                    AtomicOp::And => "fetch_and",
                    AtomicOp::Or => "fetch_or",
                    AtomicOp::Xor => "fetch_xor",
                    AtomicOp::Nand => "fetch_nand",
                    _ => {
                        return Err(Error::unsupported(format!(
                            "the atomic operation `{update:?}`"
                        )));
                    }
                };
                self.call_atomic(name, access, args, ty, Some(ty))?
            }
            Op::CompareExchange(access) => {
                let cell = Access::new(self.word_align());
                let slot = SlotData::new(self.padded(ty).bits() / 8, cell.align());
                let function = self.editor.function_mut();
                let slot = function.add_slot(slot);
                let expected = function.slot_address(slot, 0);
                self.editor.store(args[1], expected, 0, cell);
                // The routine takes an order for success and one for failure. The strongest is safe.
                let order = self.editor.number(Type::I32, memory_model(Ordering::Sequential));
                let args = [args[0], expected, args[2], order];
                let access = access.atomic(Ordering::Sequential);
                let stored =
                    self.call_atomic("compare_exchange", access, &args, ty, Some(Type::I1))?[0];
                smallvec![self.editor.load(ty, expected, 0, cell), stored]
            }
            _ => unreachable!("{op:?} is not an access"),
        }))
    }

    fn is_native(&self, access: Access, ty: Type) -> bool {
        access.ordering().is_none() || {
            let bytes = self.bits(ty).div_ceil(8);
            bytes.is_power_of_two() && bytes <= access.align().min(self.word_align()).bytes()
        }
    }

    /// Calls one of libatomic's routines for values of type `ty`.
    fn call_atomic(
        &mut self,
        name: &str,
        access: Access,
        args: &[Value],
        ty: Type,
        result: Option<Type>,
    ) -> Result<Values, Error> {
        let bits = self.bits(ty);
        if !matches!(bits, 8 | 16 | 32 | 64)
            || access.align().bytes() < (bits / 8).min(self.word_align().bytes())
        {
            let align = access.align().bytes();
            return Err(Error::unsupported(format!("an atomic `{ty}` that is aligned to {align}")));
        }
        let mut args = Values::from_slice(args);
        args.push(
            self.editor
                .number(Type::I32, memory_model(access.ordering().unwrap_or(Ordering::Sequential))),
        );
        let signature = Signature::new(args.iter().map(|&arg| self.editor.ty(arg)), result);
        let callee =
            self.editor.function_mut().routine_address(&format!("__atomic_{name}_{}", bits / 8));
        self.call(callee, &signature, &args, Hints::empty())
    }

    pub(super) fn word_align(&self) -> Align {
        Align::of((self.word.bits() / 8).into())
    }

    /// Copies `size` bytes between addresses that both have the alignment `align`.
    pub(super) fn copy(
        &mut self,
        to: Value,
        from: Value,
        size: u32,
        align: Align,
    ) -> Result<(), Error> {
        let size = self.editor.number(self.word, size.into());
        self.block_operation(Op::MemCopy(Access::new(align)), [to, from, size], Hints::empty())
    }

    /// A copy, move or fill: in line when it is short, else by the C library.
    pub(super) fn block_operation(
        &mut self,
        op: Op,
        [to, source, size]: [Value; 3],
        hints: Hints,
    ) -> Result<(), Error> {
        // How many accesses are as good as a call, for size and for speed.
        let (name, access, limits) = match op {
            Op::MemCopy(access) => ("memcpy", access, (3, 16)),
            Op::MemMove(access) => ("memmove", access, (3, 4)),
            Op::MemSet(access) => ("memset", access, (5, 16)),
            _ => unreachable!("{op:?} is not a block operation"),
        };
        let size = self.editor.resize(Op::ZExt, size, self.word);
        let limit = if self.small { limits.0 } else { limits.1 };
        let Some(pieces) =
            self.editor.as_number(size).and_then(|size| self.pieces(size, access.align(), limit))
        else {
            let source = if name == "memset" {
                self.editor.resize(Op::ZExt, source, Type::I32)
            } else {
                source
            };
            let signature =
                Signature::new([Type::PTR, self.editor.ty(source), self.word], None::<Type>);
            let callee = self.editor.function_mut().routine_address(name);
            return self.call(callee, &signature, &[to, source, size], hints).map(drop);
        };
        let mut loaded = Values::new();
        for &(offset, ty) in &pieces {
            let value = match op {
                Op::MemSet(_) => self.repeat_byte(source, ty),
                _ => self.editor.load(ty, source, offset, access),
            };
            match op {
                // Everything is read before anything is overwritten.
                Op::MemMove(_) => loaded.push(value),
                _ => self.editor.store(value, to, offset, access),
            }
        }
        for (value, (offset, _)) in loaded.into_iter().zip(pieces) {
            self.editor.store(value, to, offset, access);
        }
        Ok(())
    }

    /// The offsets and types of aligned accesses that cover `size` bytes, if `limit` are enough.
    fn pieces(&self, size: i64, align: Align, limit: usize) -> Option<SmallVec<[(i32, Type); 16]>> {
        let (size, widest) = (u32::try_from(size).ok()?, align.min(self.word_align()).bytes());
        let (mut pieces, mut offset) = (SmallVec::new(), 0);
        while offset < size && pieces.len() < limit {
            let bytes = widest.min(1 << (size - offset).ilog2());
            pieces.push((offset as i32, Type::int(8 * bytes)?));
            offset += bytes;
        }
        (offset == size).then_some(pieces)
    }

    fn repeat_byte(&mut self, byte: Value, ty: Type) -> Value {
        let mut pattern = self.editor.resize(Op::ZExt, byte, ty);
        for filled in [8, 16, 32].into_iter().take_while(|&filled| filled < ty.bits()) {
            pattern = self.insert(Some(pattern), pattern, filled, ty);
        }
        pattern
    }
}

/// The number by which libatomic knows an order.
fn memory_model(ordering: Ordering) -> i64 {
    match ordering {
        Ordering::Relaxed => 0,
        Ordering::Acquire => 2,
        Ordering::Release => 3,
        Ordering::AcquireRelease => 4,
        Ordering::Sequential => 5,
    }
}
