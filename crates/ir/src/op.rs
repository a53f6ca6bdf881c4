//! The operations. Their meaning is defined by the interpreter.
//!
//! Nothing here is poison. A shift by the width or more and a float that does not fit its integer
//! give an unspecified value; division by zero or with overflow is undefined.

use crate::{
    Access, Aggregate, Align, AsmId, AtomicOp, Effects, FloatCondition, IntCondition, Name,
    Ordering, Prefetch, Sig, Symbol,
};

/// What an instruction does. Unless stated, operands and result share one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Op {
    /// Wrapping addition.
    Add,
    /// Wrapping subtraction.
    Sub,
    /// Wrapping multiplication.
    Mul,
    /// The upper half of the signed product.
    SMulHigh,
    /// The upper half of the unsigned product.
    UMulHigh,
    /// Signed division, rounding toward zero.
    SDiv,
    /// Unsigned division.
    UDiv,
    /// The remainder of [`Op::SDiv`].
    SRem,
    /// The remainder of [`Op::UDiv`].
    URem,
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Xor,
    /// Shift left.
    Shl,
    /// Shift right, bringing in zeros.
    LShr,
    /// Shift right, bringing in the sign.
    AShr,
    /// `(high, low, count)`: the upper half of `high:low` shifted left by `count` modulo the width.
    FunnelLeft,
    /// `(high, low, count)`: the lower half of `high:low` shifted right by `count` modulo the width.
    FunnelRight,
    /// The signed minimum.
    SMin,
    /// The signed maximum.
    SMax,
    /// The unsigned minimum.
    UMin,
    /// The unsigned maximum.
    UMax,
    /// The magnitude. The most negative number gives itself.
    Abs,
    /// Signed addition that stops at the type's bounds.
    SAddSat,
    /// Unsigned addition that stops at the type's bound.
    UAddSat,
    /// Signed subtraction that stops at the type's bounds.
    SSubSat,
    /// Unsigned subtraction that stops at zero.
    USubSat,
    /// The wrapped sum, and an `i1` that tells of signed overflow.
    SAddOverflow,
    /// The wrapped sum, and an `i1` that tells of a carry.
    UAddOverflow,
    /// The wrapped difference, and an `i1` that tells of signed overflow.
    SSubOverflow,
    /// The wrapped difference, and an `i1` that tells of a borrow.
    USubOverflow,
    /// The wrapped product, and an `i1` that tells of signed overflow.
    SMulOverflow,
    /// The wrapped product, and an `i1` that tells of unsigned overflow.
    UMulOverflow,
    /// The number of leading zeros; the width for zero.
    LeadingZeros,
    /// The number of trailing zeros; the width for zero.
    TrailingZeros,
    /// The number of bits that are set.
    CountOnes,
    /// The bytes in reverse order. The width is a multiple of 16.
    ByteSwap,
    /// The bits in reverse order.
    BitReverse,
    /// Compares two integers or pointers, giving an `i1`.
    ICmp(IntCondition),
    /// `(condition, if_true, if_false)`, where the condition is an `i1`.
    Select,

    /// Adds two numbers of N words each, least significant first, giving N words.
    WideAdd,
    /// Subtracts the second of two numbers of N words from the first, giving N words.
    WideSub,
    /// The lower and the upper word of the signed product of two words.
    WideSMul,
    /// The lower and the upper word of the unsigned product of two words.
    WideUMul,
    /// Compares two numbers of N words each, giving an `i1`.
    WideCmp(IntCondition),
    /// The words that hold the bits of a float or a vector, least significant first.
    Split,
    /// The float or the vector with the bits of these words, least significant first.
    Join,

    /// Floating-point addition.
    FAdd,
    /// Floating-point subtraction.
    FSub,
    /// Floating-point multiplication.
    FMul,
    /// Floating-point division.
    FDiv,
    /// C's `fmod`.
    FRem,
    /// C's `fmin`: the other operand if one is a NaN.
    FMin,
    /// C's `fmax`: the other operand if one is a NaN.
    FMax,
    /// The first operand with the sign of the second.
    FCopySign,
    /// `a * b + c`, rounded once or twice as suits the target.
    FMulAdd,
    /// `a * b + c`, rounded once.
    Fma,
    /// Flips the sign bit.
    FNeg,
    /// Clears the sign bit.
    FAbs,
    /// The square root.
    FSqrt,
    /// Rounds down to an integer.
    FFloor,
    /// Rounds up to an integer.
    FCeil,
    /// Rounds toward zero to an integer.
    FRoundToZero,
    /// Rounds to the nearest integer, ties away from zero.
    FRound,
    /// Rounds to the nearest integer, ties to even.
    FRoundEven,
    /// Compares two floats, giving an `i1`.
    FCmp(FloatCondition),

    /// To a wider integer, with zeros.
    ZExt,
    /// To a wider integer, with copies of the sign.
    SExt,
    /// Fills all but this many low bits, fewer than the width, with copies of the highest of them.
    SExtLow(u8),
    /// To a narrower integer.
    Trunc,
    /// To a float of another width.
    FConvert,
    /// From a signed integer to the nearest float.
    SToF,
    /// From an unsigned integer to the nearest float.
    UToF,
    /// From a float to a signed integer, toward zero.
    FToS,
    /// From a float to an unsigned integer, toward zero.
    FToU,
    /// Between two types of the same width that hold no pointers, as a store and a load would.
    Bitcast,
    /// From a pointer to an integer, truncated or extended with zeros.
    PtrToInt,
    /// From an integer to a pointer, truncated or extended with zeros.
    IntToPtr,

    /// `(lanes…)`: the vector of its operands.
    Vector,
    /// The vector with the operand in every lane.
    Splat,
    /// `(vector, index)`: one lane. With an index out of range, the result is unspecified.
    ExtractLane,
    /// `(vector, lane, index)`: the vector with one lane changed, or with an index out of range, an
    /// unspecified one.
    InsertLane,
    /// `(first, second, mask)`: for each `i32` of a constant vector, that lane of the two vectors
    /// taken one after the other.
    Shuffle,
    /// `(vector)` or `(vector, start)`: combines the start and the lanes, in order.
    Reduce(Reduction),

    /// `(pointer, bytes)`: adds an integer of any width, taken as signed, to a pointer.
    Offset,
    /// `(address)`: reads as many whole bytes as the result needs.
    Load(Access),
    /// `(address, value)`: writes as many whole bytes as the value needs, padded with zero bits.
    Store(Access),
    /// `(address)`: reads an integer of this many bytes, narrower than the result, and extends its sign.
    LoadSigned(Access, u8),
    /// `(address)`: the same, extended with zeros.
    LoadUnsigned(Access, u8),
    /// `(address, value)`: writes this many low bytes of an integer that has more.
    StoreLow(Access, u8),
    /// `(address, operand)`: updates memory in one step, and gives the old value.
    Atomic(AtomicOp, Access),
    /// `(address, expected, new)`: gives the old value, and an `i1` that tells if `new` was stored.
    CompareExchange(Access),
    /// Orders the accesses before it against those after it.
    Fence(Ordering),
    /// `(to, from, bytes)`: copies memory that is the same or does not overlap.
    /// The alignment holds for both addresses.
    MemCopy(Access),
    /// `(to, from, bytes)`: copies memory that may overlap.
    MemMove(Access),
    /// `(to, byte, bytes)`: fills memory with an `i8`.
    MemSet(Access),
    /// `(bytes)`: takes stack space until the function returns or restores the stack.
    Alloca(Align),
    /// The stack pointer, for [`Op::StackRestore`].
    StackSave,
    /// `(saved)`: frees what [`Op::Alloca`] has taken since [`Op::StackSave`].
    StackRestore,
    /// The address that this function returns to.
    ReturnAddress,
    /// An address in this function's frame.
    FrameAddress,
    /// `(value)`: an `i1` that tells whether the mid-end has found the value to be a number.
    IsConstant,
    /// Gives its operands back, hidden from the optimiser. No memory access moves across it.
    Barrier,
    /// `(address)`: asks for memory to be brought into the cache. Any address will do.
    Prefetch(Prefetch),
    /// The address of this thread's copy of a thread-local variable.
    ThreadLocal(Symbol),
    /// The address that the target's ABI finds thread-local variables from.
    ThreadPointer,

    /// Inline assembly. [`Function::add_asm`](crate::Function::add_asm) makes one.
    Asm(AsmId, Effects),
    /// The target's own operation of this name, with whatever operands and results that has.
    Intrinsic(Name, Effects),
    /// The contents of the register with this name.
    ReadRegister(Name),
    /// `(value)`: changes the register with this name.
    WriteRegister(Name),

    /// `(callee, arguments…)`.
    Call(Sig),
    /// `(list)`: points the target's `va_list` at this function's first unnamed argument.
    VaStart,
    /// `(list)`: the next unnamed argument.
    VaArg,
    /// `(list)`: the address of the next unnamed argument, an aggregate passed by value.
    VaArgAggregate(Aggregate),
    /// `(to, from)`: copies a `va_list`.
    VaCopy,

    /// Takes the block's only edge.
    Jump,
    /// `(condition)`: takes the first edge if the `i1` is true, else the second.
    Branch,
    /// `(integer)`: takes the edge whose case it equals, else the first, which has no case.
    Switch,
    /// `(index)`: takes the edge with this index, which is in range.
    JumpTable,
    /// `(address)`: takes the edge whose case, the address of a label symbol, it equals.
    IndirectJump,
    /// `(results…)`: returns from the function.
    Return,
    /// `(callee, arguments…)`: frees this function's frame, then calls one that returns in its
    /// place. A target that cannot do so gives an error.
    TailCall(Sig),
    /// Stops the program.
    Trap,
    /// Stops the program, with a code that the address of the trap can be looked up to find.
    TrapWith(u16),
    /// Is never reached.
    Unreachable,
}

impl Op {
    /// Whether this ends a block.
    #[inline]
    pub fn is_terminator(self) -> bool {
        use Op::*;
        matches!(self, Jump | Branch | Switch | JumpTable | IndirectJump | Return | TailCall(_))
            || matches!(self, Trap | TrapWith(_) | Unreachable)
    }

    /// What this may do besides computing its results.
    #[inline]
    pub fn effects(self) -> Effects {
        use Op::*;
        let unless_special =
            |access: Access, plain| if access.is_plain() { plain } else { Effects::all() };
        match self {
            Load(access) | LoadSigned(access, _) | LoadUnsigned(access, _) => {
                unless_special(access, Effects::READS)
            }
            Store(access) | StoreLow(access, _) | MemSet(access) => {
                unless_special(access, Effects::WRITES)
            }
            MemCopy(access) | MemMove(access) => {
                unless_special(access, Effects::READS | Effects::WRITES)
            }
            VaStart | VaArg | VaArgAggregate(_) | VaCopy => Effects::READS | Effects::WRITES,
            Atomic(..) | CompareExchange(_) | Fence(_) | StackRestore | Barrier => Effects::all(),
            Call(_) | TailCall(_) | WriteRegister(_) => Effects::all(),
            Asm(_, effects) | Intrinsic(_, effects) => effects,
            Prefetch(_) | ReadRegister(_) => Effects::VOLATILE,
            _ if self.is_terminator() => Effects::VOLATILE,
            _ => Effects::empty(),
        }
    }

    /// Whether this must run even when nothing uses its results.
    #[inline]
    pub fn has_side_effects(self) -> bool {
        self.effects().intersects(Effects::WRITES | Effects::VOLATILE)
    }

    /// Whether the results depend on the operands alone, and nothing else happens.
    ///
    /// Assembly never counts: it may fault, so it must not run where the program would not run it.
    #[inline]
    pub fn is_pure(self) -> bool {
        self.effects().is_empty() && !matches!(self, Op::Alloca(_) | Op::StackSave | Op::Asm(..))
    }

    /// The signature, if this is a call of either kind.
    #[inline]
    pub fn signature(self) -> Option<Sig> {
        match self {
            Op::Call(sig) | Op::TailCall(sig) => Some(sig),
            _ => None,
        }
    }

    /// Whether a constant operand may have to be one, so that no pass may put a variable there.
    #[inline]
    pub fn keeps_constants(self) -> bool {
        matches!(self, Op::Asm(..) | Op::Intrinsic(..) | Op::Shuffle)
    }

    /// Whether this also works on vectors of equally many lanes, a lane at a time.
    pub fn is_lanewise(self) -> bool {
        use Op::*;
        matches!(self, Add | Sub | Mul | SMulHigh | UMulHigh | SDiv | UDiv | SRem | URem)
            || matches!(self, And | Or | Xor | Shl | LShr | AShr | FunnelLeft | FunnelRight)
            || matches!(self, SMin | SMax | UMin | UMax | SAddSat | UAddSat | SSubSat | USubSat)
            || matches!(self, SAddOverflow | UAddOverflow | SSubOverflow | USubOverflow)
            || matches!(self, SMulOverflow | UMulOverflow | Abs | ICmp(_) | Select | Offset)
            || matches!(self, LeadingZeros | TrailingZeros | CountOnes | ByteSwap | BitReverse)
            || matches!(self, FAdd | FSub | FMul | FDiv | FRem | FMin | FMax | FCopySign | FCmp(_))
            || matches!(self, FMulAdd | Fma | FNeg | FAbs | FSqrt | FFloor | FCeil | FRoundToZero)
            || matches!(self, FRound | FRoundEven | ZExt | SExt | Trunc | FConvert)
            || matches!(self, SToF | UToF | FToS | FToU | PtrToInt | IntToPtr)
    }

    /// Whether this makes a vector from lanes, or takes lanes from one.
    pub fn moves_lanes(self) -> bool {
        use Op::*;
        matches!(self, Vector | Splat | ExtractLane | InsertLane | Shuffle | Reduce(_))
    }

    /// Whether this is a load or a store, whose first operand is its address.
    #[inline]
    pub fn is_access(self) -> bool {
        use Op::*;
        matches!(self, Load(_) | LoadSigned(..) | LoadUnsigned(..) | Store(_) | StoreLow(..))
    }

    /// Whether the two operands may be exchanged.
    #[inline]
    pub fn commutes(self) -> bool {
        use Op::*;
        matches!(self, Add | Mul | SMulHigh | UMulHigh | WideSMul | WideUMul | And | Or | Xor)
            || matches!(self, SMin | SMax | UMin | UMax | SAddSat | UAddSat)
            || matches!(self, SAddOverflow | UAddOverflow | SMulOverflow | UMulOverflow)
    }
}

macro_rules! reductions {
    ($($name:ident)*) => {
        /// The operation that an [`Op::Reduce`] combines lanes with.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Reduction {
            $(#[doc = concat!("[`Op::", stringify!($name), "`].")] $name,)*
        }

        impl Reduction {
            /// The operation on two lanes.
            pub fn op(self) -> Op {
                match self {
                    $(Self::$name => Op::$name,)*
                }
            }

            /// Whether it works on floats rather than integers.
            pub fn is_float(self) -> bool {
                matches!(self, Self::FAdd | Self::FMul | Self::FMin | Self::FMax)
            }
        }
    };
}

reductions!(Add Mul And Or Xor SMin SMax UMin UMax FAdd FMul FMin FMax);

bitflags::bitflags! {
    /// What a front end knows about an instruction. Any hint may be dropped; one that is false
    /// makes the result unspecified.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Hints: u8 {
        /// The signed result fits.
        const NO_SIGNED_WRAP = 1;
        /// The unsigned result fits.
        const NO_UNSIGNED_WRAP = 1 << 1;
        /// A division or right shift loses no bits.
        const EXACT = 1 << 2;
        /// The operands of an `or` have no bit in common, so it is also an `add`.
        const DISJOINT = 1 << 3;
        /// The operand of a `zext` is not negative, so it is also a `sext`.
        const NOT_NEGATIVE = 1 << 4;
        /// The operand of a count of zeros is not zero.
        const NOT_ZERO = 1 << 5;
        /// The callee touches nothing in the caller's frame, so the call may become a jump.
        const TAIL = 1 << 6;
    }
}
