//! Sorts out the accesses that need lowering, and expands block copies and fills.

use smallvec::{SmallVec, smallvec};
use tombolo_ir::{Access, Align, Hints, Op, Signature, Type, Value};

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
            Op::LoadSigned(access, bytes) | Op::LoadUnsigned(access, bytes) => {
                let narrow = self.emit(Op::Load(access), args, int(8 * u32::from(bytes))?)?;
                let extend = if matches!(op, Op::LoadSigned(..)) { Op::SExt } else { Op::ZExt };
                smallvec![self.editor.emit(extend, &[narrow], ty)]
            }
            Op::StoreLow(access, bytes) => {
                let args = [args[0], self.field(args[1], 0, int(8 * u32::from(bytes))?)];
                if self.access(Op::Store(access), &args, ty)?.is_none() {
                    self.editor.emit_exactly(Op::Store(access), &args, &[]);
                }
                Values::new()
            }
            Op::Store(_) => self.atomic(op, args, self.editor.ty(args[1]))?,
            _ => self.atomic(op, args, ty)?,
        }))
    }

    fn is_native(&self, access: Access, ty: Type) -> bool {
        access.ordering().is_none() || {
            let bytes = self.bits(ty).div_ceil(8);
            bytes.is_power_of_two() && bytes <= access.align().min(self.word_align()).bytes()
        }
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
            return self.call_named(name, signature, &[to, source, size], hints).map(drop);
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
        let align = if self.context.target.allows_unaligned() { self.word_align() } else { align };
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
