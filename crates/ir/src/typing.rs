//! The types that follow from an operation, for those who would rather not spell them out:
//! the text form and the builder. Checking them is the verifier's job.

use smallvec::{SmallVec, smallvec};

use crate::{Op, Type};

pub(crate) type Types = SmallVec<[Type; 2]>;

/// What an operation says about the type of one operand.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// It is that of the operation's other shared operands.
    Shared,
    /// It is this, unless the operand says otherwise.
    Usually(Type),
    /// Nothing.
    Free,
}

pub(crate) fn role(op: Op, index: usize) -> Role {
    use Op::*;
    match (op, index) {
        (Select | Branch, 0) => Role::Usually(Type::I1),
        (
            Offset | Load(_) | LoadSigned(..) | LoadUnsigned(..) | Store(_) | StoreLow(..)
            | Call(_),
            0,
        )
        | (TailCall(_) | Prefetch(_), 0)
        | (Atomic(..) | CompareExchange(_) | MemSet(_) | IndirectJump | PtrToInt, 0)
        | (MemCopy(_) | MemMove(_), 0 | 1)
        | (StackRestore | VaStart | VaArg | VaArgAggregate(_) | VaCopy, _) => {
            Role::Usually(Type::PTR)
        }
        (ExtractLane, 1) | (InsertLane, 2) => Role::Usually(Type::I32),
        (InsertLane | Reduce(_), 1) | (Shuffle, 2) | (Split | Join, _) => Role::Free,
        (MemSet(_), 1) => Role::Usually(Type::I8),
        (Offset | MemCopy(_) | MemMove(_) | MemSet(_) | Alloca(_), _) => Role::Usually(Type::I32),
        (ZExt | SExt | Trunc | FConvert | SToF | UToF | FToS | FToU | Bitcast | IntToPtr, _)
        | (Call(_) | TailCall(_) | Barrier | Return, _)
        | (Asm(..) | Intrinsic(..) | WriteRegister(_), _) => Role::Free,
        _ => Role::Shared,
    }
}

/// The types of the results, where the operands settle them.
pub(crate) fn infer_results(op: Op, operands: &[Type]) -> Option<Types> {
    use Op::*;
    let shared = || (0..operands.len()).find(|&i| role(op, i) == Role::Shared).map(|i| operands[i]);
    Some(match op {
        ZExt | SExt | Trunc | FConvert | SToF | UToF | FToS | FToU | Bitcast | PtrToInt
        | Load(_) | LoadSigned(..) | LoadUnsigned(..) | VaArg | Call(_) | ReadRegister(_)
        | Splat | Split | Join => {
            return None;
        }
        ICmp(_) | FCmp(_) | WideCmp(_) => smallvec![shared()?.with_lane(Type::I1)],
        SAddOverflow | UAddOverflow | SSubOverflow | USubOverflow | SMulOverflow | UMulOverflow
        | CompareExchange(_) => smallvec![shared()?, shared()?.with_lane(Type::I1)],
        WideAdd | WideSub => smallvec![shared()?; operands.len() / 2],
        WideSMul | WideUMul => smallvec![shared()?; 2],
        Vector => smallvec![Type::vector(shared()?, operands.len().try_into().ok()?)?],
        ExtractLane | Reduce(_) => smallvec![shared()?.lane()],
        Shuffle => smallvec![operands.get(2)?.with_lane(shared()?)],
        IntToPtr | Offset => smallvec![operands.first()?.with_lane(Type::PTR)],
        Alloca(_) | StackSave | ReturnAddress | FrameAddress | VaArgAggregate(_)
        | ThreadLocal(_) | ThreadPointer => smallvec![Type::PTR],
        IsConstant => smallvec![Type::I1],
        Barrier => SmallVec::from_slice(operands),
        Store(_) | StoreLow(..) | Fence(_) | MemCopy(_) | MemMove(_) | MemSet(_) | StackRestore
        | VaStart | VaCopy | Prefetch(_) | Asm(..) | Intrinsic(..) | WriteRegister(_) => {
            SmallVec::new()
        }
        _ if op.is_terminator() => SmallVec::new(),
        _ => smallvec![shared()?],
    })
}

/// The alignment taken for an access that names none: every target gives its types this much.
pub(crate) fn usual_align(ty: Type) -> crate::Align {
    crate::Align::of(i64::from(ty.bits_with(32).div_ceil(8) | 4))
}
