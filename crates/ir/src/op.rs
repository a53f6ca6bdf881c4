//! The operations. Their meaning is defined by the interpreter.
//!
//! Nothing here is poison. A shift by the width or more and a float that does not fit its integer
//! give an unspecified value; division by zero or with overflow is undefined.

use crate::{Aggregate, Align, Sig};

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
    /// Between an integer and a float of the same width, keeping the bits.
    Bitcast,
    /// From a pointer to an integer, truncated or extended with zeros.
    PtrToInt,
    /// From an integer to a pointer, truncated or extended with zeros.
    IntToPtr,

    /// `(pointer, bytes)`: adds an integer of any width, taken as signed, to a pointer.
    Offset,
    /// `(address)`: reads as many whole bytes as the result needs.
    Load(Access),
    /// `(address, value)`: writes as many whole bytes as the value needs, padded with zero bits.
    Store(Access),
    /// `(address)`: reads an integer of this many bytes, narrower than the result, and extends its sign.
    LoadSigned(Access, u8),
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
    /// Gives its operands back, hidden from the optimiser. No memory access moves across it.
    Barrier,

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
    /// Stops the program.
    Trap,
    /// Is never reached.
    Unreachable,
}

impl Op {
    /// Whether this ends a block.
    #[inline]
    pub fn is_terminator(self) -> bool {
        use Op::*;
        matches!(
            self,
            Jump | Branch | Switch | JumpTable | IndirectJump | Return | Trap | Unreachable
        )
    }

    /// Whether this must run even when nothing uses its results.
    #[inline]
    pub fn has_side_effects(self) -> bool {
        use Op::*;
        match self {
            Load(access) | LoadSigned(access, _) => !access.is_plain(),
            Store(_) | StoreLow(..) | Atomic(..) | CompareExchange(_) | Fence(_) => true,
            MemCopy(_) | MemMove(_) | MemSet(_) | StackRestore | Barrier | Call(_) => true,
            VaStart | VaArg | VaArgAggregate(_) | VaCopy => true,
            _ => self.is_terminator(),
        }
    }

    /// Whether the results depend on the operands alone, and nothing else happens.
    #[inline]
    pub fn is_pure(self) -> bool {
        !matches!(self, Op::Load(_) | Op::LoadSigned(..) | Op::Alloca(_) | Op::StackSave)
            && !self.has_side_effects()
    }

    /// Whether this is a load or a store, whose first operand is its address.
    #[inline]
    pub fn is_access(self) -> bool {
        matches!(self, Op::Load(_) | Op::LoadSigned(..) | Op::Store(_) | Op::StoreLow(..))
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

/// How two integers are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntCondition {
    /// Equal.
    Eq,
    /// Not equal.
    Ne,
    /// Signed less than.
    Slt,
    /// Signed less than or equal.
    Sle,
    /// Signed greater than.
    Sgt,
    /// Signed greater than or equal.
    Sge,
    /// Unsigned less than.
    Ult,
    /// Unsigned less than or equal.
    Ule,
    /// Unsigned greater than.
    Ugt,
    /// Unsigned greater than or equal.
    Uge,
}

impl IntCondition {
    /// The condition that holds exactly when this one does not.
    pub fn inverse(self) -> Self {
        use IntCondition::*;
        match self {
            Eq => Ne,
            Ne => Eq,
            Slt => Sge,
            Sle => Sgt,
            Sgt => Sle,
            Sge => Slt,
            Ult => Uge,
            Ule => Ugt,
            Ugt => Ule,
            Uge => Ult,
        }
    }

    /// The same test with the operands exchanged.
    pub fn swapped(self) -> Self {
        use IntCondition::*;
        match self {
            Eq | Ne => self,
            Slt => Sgt,
            Sle => Sge,
            Sgt => Slt,
            Sge => Sle,
            Ult => Ugt,
            Ule => Uge,
            Ugt => Ult,
            Uge => Ule,
        }
    }

    /// The same order on unsigned numbers.
    pub fn unsigned(self) -> Self {
        use IntCondition::*;
        match self {
            Slt => Ult,
            Sle => Ule,
            Sgt => Ugt,
            Sge => Uge,
            _ => self,
        }
    }

    /// Whether the operands are taken as signed.
    pub fn is_signed(self) -> bool {
        self != self.unsigned()
    }

    /// Whether this is [`Self::Eq`] or [`Self::Ne`].
    pub fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }

    /// Whether the condition holds for two operands that are in this order.
    pub fn accepts(self, order: std::cmp::Ordering) -> bool {
        use IntCondition::*;
        match self {
            Eq => order.is_eq(),
            Ne => order.is_ne(),
            Slt | Ult => order.is_lt(),
            Sle | Ule => order.is_le(),
            Sgt | Ugt => order.is_gt(),
            Sge | Uge => order.is_ge(),
        }
    }
}

/// How two floats are compared. With a NaN, the `O` conditions fail and the `U` conditions hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatCondition {
    /// Ordered and equal.
    Oeq,
    /// Ordered and not equal.
    One,
    /// Ordered and less than.
    Olt,
    /// Ordered and less than or equal.
    Ole,
    /// Ordered and greater than.
    Ogt,
    /// Ordered and greater than or equal.
    Oge,
    /// Neither is a NaN.
    Ord,
    /// Unordered or equal.
    Ueq,
    /// Unordered or not equal.
    Une,
    /// Unordered or less than.
    Ult,
    /// Unordered or less than or equal.
    Ule,
    /// Unordered or greater than.
    Ugt,
    /// Unordered or greater than or equal.
    Uge,
    /// Either is a NaN.
    Uno,
}

/// How an [`Op::Atomic`] combines memory with its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AtomicOp {
    /// Stores the operand.
    Exchange,
    /// Adds it.
    Add,
    /// Subtracts it.
    Sub,
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Xor,
    /// The complement of the bitwise and.
    Nand,
}

/// The memory orders of C11.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ordering {
    /// Atomic, and no more.
    Relaxed,
    /// Later accesses stay after it.
    Acquire,
    /// Earlier accesses stay before it.
    Release,
    /// Both acquire and release.
    AcquireRelease,
    /// Also in one order that all threads agree on.
    Sequential,
}

/// How memory is accessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    align: Align,
    volatile: bool,
    ordering: Option<Ordering>,
}

impl Access {
    /// An ordinary access to an address with this alignment.
    pub const fn new(align: Align) -> Self {
        Self { align, volatile: false, ordering: None }
    }

    /// The same access, which may not be removed, repeated or reordered with others like it.
    pub const fn volatile(self) -> Self {
        Self { volatile: true, ..self }
    }

    /// The same access, made in one step.
    pub const fn atomic(self, ordering: Ordering) -> Self {
        Self { ordering: Some(ordering), ..self }
    }

    /// The same kind of access with another alignment.
    pub const fn with_align(self, align: Align) -> Self {
        Self { align, ..self }
    }

    /// The alignment of the address.
    pub const fn align(self) -> Align {
        self.align
    }

    /// Whether the access is volatile.
    pub const fn is_volatile(self) -> bool {
        self.volatile
    }

    /// The memory order, if the access is atomic.
    pub const fn ordering(self) -> Option<Ordering> {
        self.ordering
    }

    /// Whether the access is neither volatile nor atomic.
    pub const fn is_plain(self) -> bool {
        !self.volatile && self.ordering.is_none()
    }
}
