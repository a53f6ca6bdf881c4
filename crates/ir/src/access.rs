//! How operations touch memory.

use crate::{Align, Op};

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
    /// The signed minimum.
    SMin,
    /// The signed maximum.
    SMax,
    /// The unsigned minimum.
    UMin,
    /// The unsigned maximum.
    UMax,
    /// Floating-point addition.
    FAdd,
    /// Floating-point subtraction.
    FSub,
    /// C's `fmin`.
    FMin,
    /// C's `fmax`.
    FMax,
}

impl AtomicOp {
    /// The operation that gives the new value from the old one and the operand, if one does.
    pub fn op(self) -> Option<Op> {
        Some(match self {
            Self::Exchange | Self::Nand => return None,
            Self::Add => Op::Add,
            Self::Sub => Op::Sub,
            Self::And => Op::And,
            Self::Or => Op::Or,
            Self::Xor => Op::Xor,
            Self::SMin => Op::SMin,
            Self::SMax => Op::SMax,
            Self::UMin => Op::UMin,
            Self::UMax => Op::UMax,
            Self::FAdd => Op::FAdd,
            Self::FSub => Op::FSub,
            Self::FMin => Op::FMin,
            Self::FMax => Op::FMax,
        })
    }

    /// Whether it works on floats alone.
    pub fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMin | Self::FMax)
    }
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

bitflags::bitflags! {
    /// What an operation may do besides computing its results from its operands.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Effects: u8 {
        /// It reads memory.
        const READS = 1;
        /// It writes memory, or orders the accesses around it.
        const WRITES = 1 << 1;
        /// It does something else that matters, so it runs once, in order with all others that do.
        const VOLATILE = 1 << 2;
    }
}

/// What an [`Op::Prefetch`] expects of the memory that it asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Prefetch {
    /// From 0, for what is used once, to 3, for what should stay in every cache.
    pub locality: u8,
    /// Whether it will be written.
    pub is_write: bool,
    /// Whether it is code.
    pub is_code: bool,
}

impl Prefetch {
    /// A prefetch of data that will be read.
    pub const fn new(locality: u8) -> Self {
        Self { locality, is_write: false, is_code: false }
    }

    /// The same, for memory that will be written.
    pub const fn for_writing(self) -> Self {
        Self { is_write: true, ..self }
    }

    /// The same, for code.
    pub const fn of_instructions(self) -> Self {
        Self { is_code: true, ..self }
    }
}
