//! The meaning of the operations on memory and on the frame.
//!
//! A `va_list` is one pointer here, whatever the target's is: the end of the last argument taken.

use smallvec::smallvec;

use super::bits::{Bits, signed};
use super::integer::Results;
use super::memory::{Memory, split};
use super::run::Frame;
use super::{Cause, Step, scalar};
use crate::{Access, Align, AtomicOp, Hints, Op, Param, Passing};

/// Applies an operation, if it is one of these. `widths` are those of its results.
pub(super) fn perform(
    op: Op,
    args: &[Bits],
    widths: &[u32],
    frame: &Frame<'_>,
    memory: &mut Memory,
) -> Step<Option<Results>> {
    let address = |access| aligned(&args[0], access);
    let nothing = |()| Results::new();
    Ok(Some(match op {
        Op::Load(access) => smallvec![memory.load(address(access)?, widths[0])?],
        Op::LoadSigned(access, bytes) => {
            let part = memory.load(address(access)?, 8 * u32::from(bytes))?;
            smallvec![Bits::moved(widths[0], &[part], |bits| signed(bits[0], 8 * u32::from(bytes)))]
        }
        Op::LoadUnsigned(access, bytes) => {
            let part = memory.load(address(access)?, 8 * u32::from(bytes))?;
            smallvec![Bits::moved(widths[0], &[part], |bits| bits[0].clone())]
        }
        Op::Store(access) => nothing(memory.store(address(access)?, &args[1])?),
        Op::StoreLow(access, bytes) => {
            let part = Bits::moved(8 * u32::from(bytes), args, |bits| bits[1].clone());
            nothing(memory.store(address(access)?, &part)?)
        }
        Op::Atomic(kind, access) => {
            let old = memory.load(address(access)?, widths[0])?;
            memory.store(address(access)?, &updated(kind, &old, &args[1])?)?;
            smallvec![old]
        }
        Op::CompareExchange(access) => {
            let old = memory.load(address(access)?, widths[0])?;
            let is_expected = old.definite()? == args[1].definite()?;
            memory.store(address(access)?, if is_expected { &args[2] } else { &old })?;
            smallvec![old, Bits::flag(is_expected)]
        }
        Op::Fence(_) | Op::Prefetch(_) => Results::new(),
        Op::MemCopy(_) | Op::MemMove(_) | Op::MemSet(_) if args[2].to_u64()? == 0 => Results::new(),
        Op::MemCopy(access) | Op::MemMove(access) => {
            let (to, from, size) =
                (address(access)?, aligned(&args[1], access)?, args[2].to_u64()?);
            if matches!(op, Op::MemCopy(_)) && (1..size).contains(&to.abs_diff(from)) {
                return Err(Cause::Overlap);
            }
            nothing(memory.copy(to, from, size)?)
        }
        Op::MemSet(access) => {
            let byte = split(&args[1]).next().expect("the bytes of a value never end");
            memory.bytes_mut(address(access)?, args[2].to_u64()?)?.fill(byte);
            Results::new()
        }
        Op::Alloca(align) => {
            smallvec![Bits::new(widths[0], memory.push(args[0].to_u64()?, align)?)]
        }
        Op::StackSave => smallvec![Bits::new(widths[0], memory.push(0, Align::BYTE)?)],
        Op::StackRestore => {
            memory.release(args[0].to_u64()?.max(frame.fixed_end));
            Results::new()
        }
        Op::FrameAddress => smallvec![memory.pointer(frame.base)],
        Op::IsConstant => smallvec![Bits::new(1, 0_u8)],
        Op::ReturnAddress | Op::ThreadPointer => smallvec![Bits::unspecified(widths[0])],
        // Whatever was unspecified has some value from here on.
        Op::Barrier => args.iter().map(|arg| Bits::new(arg.width, arg.value.clone())).collect(),
        Op::VaStart => nothing(memory.store(args[0].to_u64()?, &memory.pointer(frame.unnamed))?),
        Op::VaCopy => {
            let size = (memory.pointer_bits() / 8).into();
            nothing(memory.copy(args[0].to_u64()?, args[1].to_u64()?, size)?)
        }
        Op::VaArg => {
            let place = next_unnamed(memory, &args[0], widths[0].div_ceil(8), Align::BYTE)?;
            smallvec![memory.load(place, widths[0])?]
        }
        Op::VaArgAggregate(aggregate) => {
            let place = next_unnamed(memory, &args[0], aggregate.size(), aggregate.align())?;
            smallvec![memory.pointer(place)]
        }
        _ => return Ok(None),
    }))
}

fn aligned(address: &Bits, access: Access) -> Step<u64> {
    let address = address.to_u64()?;
    let is_aligned = address.is_multiple_of(access.align().bytes().into());
    if is_aligned { Ok(address) } else { Err(Cause::Misaligned(address)) }
}

fn updated(kind: AtomicOp, old: &Bits, operand: &Bits) -> Step<Bits> {
    let apply = |op, a: &Bits, b: &Bits| {
        Ok(scalar(op, Hints::empty(), &[a.clone(), b.clone()], &[old.width])?.remove(0))
    };
    match kind.op() {
        Some(op) => apply(op, old, operand),
        None if kind == AtomicOp::Exchange => Ok(operand.clone()),
        None => apply(Op::Xor, &apply(Op::And, old, operand)?, &Bits::new(old.width, -1)),
    }
}

fn next_unnamed(memory: &mut Memory, list: &Bits, size: u32, align: Align) -> Step<u64> {
    let end = memory.load(list.to_u64()?, memory.pointer_bits())?.to_u64()?;
    let place =
        end.checked_next_multiple_of(align.bytes().into()).ok_or(Cause::OutOfBounds(end))?;
    memory.store(list.to_u64()?, &memory.pointer(place.wrapping_add(size.into())))?;
    Ok(place)
}

/// Puts unnamed arguments in a new object on the stack, as [`next_unnamed`] expects them.
pub(super) fn push_unnamed(memory: &mut Memory, args: &[Bits], params: &[Param]) -> Step<u64> {
    let (mut offsets, mut end, mut most_align) = (Vec::new(), 0_u64, Align::BYTE);
    for (arg, param) in args.iter().zip(params) {
        let (size, align) = match param.passing() {
            Passing::ByValue(aggregate) => (aggregate.size(), aggregate.align()),
            _ => (arg.width.div_ceil(8), Align::BYTE),
        };
        let offset = end.next_multiple_of(align.bytes().into());
        offsets.push(offset);
        (end, most_align) = (offset + u64::from(size), most_align.max(align));
    }
    let area = memory.push(end, most_align)?;
    for ((arg, param), offset) in args.iter().zip(params).zip(offsets) {
        match param.passing() {
            Passing::ByValue(it) => memory.copy(area + offset, arg.to_u64()?, it.size().into())?,
            _ => memory.store(area + offset, arg)?,
        }
    }
    Ok(area)
}
