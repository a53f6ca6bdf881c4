//! How a target says where arguments and results travel.

use smallvec::SmallVec;
use tombolo_ir::{Param, Signature, Value};
use tombolo_opt::Editor;
use tombolo_target::{Reg, RegSet};

/// A target's C calling convention.
pub trait CallingConvention: Sync {
    /// Where the arguments and results of `signature` travel.
    ///
    /// The results take at most [`Self::result_words`] words.
    fn place(&self, signature: &Signature) -> Placement;

    /// How many words of results come back in registers. A function with more returns them as C
    /// returns a large struct.
    fn result_words(&self) -> u32;

    /// The units that a call destroys.
    fn clobbers(&self) -> RegSet;

    /// Steps the `va_list` at `list` past one argument, and gives the address of its value.
    ///
    /// A `va_list` is a pointer. It starts at the first unnamed argument, and the
    /// [unnamed registers](Placement::unnamed_registers) are stored just below the stack's.
    fn next_unnamed(&self, editor: &mut Editor<'_>, list: Value, param: Param) -> Value;
}

/// Where every byte of a call's arguments and results travels.
#[derive(Clone, Debug, Default)]
pub struct Placement {
    pub(crate) args: SmallVec<[Piece; 6]>,
    pub(crate) results: SmallVec<[Piece; 2]>,
    pub(crate) stack_bytes: u32,
    pub(crate) unnamed_registers: &'static [Reg],
}

impl Placement {
    /// Adds a piece of the arguments. They come in the order of the parameters.
    pub fn arg(&mut self, piece: Piece) {
        self.args.push(piece);
    }

    /// Adds a piece of the results, which is in a register. The pieces of one come one after another.
    pub fn result(&mut self, piece: Piece) {
        self.results.push(piece);
    }

    /// Sets how much of the stack the arguments take.
    pub fn stack_bytes(&mut self, bytes: u32) {
        self.stack_bytes = bytes;
    }

    /// Sets the argument registers that are still free, where more arguments would go.
    pub fn unnamed_registers(&mut self, registers: &'static [Reg]) {
        self.unnamed_registers = registers;
    }
}

/// Some bytes of an argument or a result, and where they travel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub(crate) source: Source,
    pub(crate) offset: u32,
    pub(crate) size: u32,
    pub(crate) location: Location,
}

impl Piece {
    /// The `size` bytes at `offset` of `source` as it would lie in memory.
    ///
    /// A scalar is first extended to whole words, and each of those is a piece.
    pub fn new(source: Source, offset: u32, size: u32, location: Location) -> Self {
        Self { source, offset, size, location }
    }
}

/// What a [`Piece`] is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// The value of the parameter with this index.
    Param(usize),
    /// The aggregate that the parameter with this index points to.
    Pointee(usize),
    /// The result with this index.
    Result(usize),
}

/// Where a [`Piece`] travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Location {
    /// At the low end of a register.
    Register(Reg),
    /// At the high end of a register, which differs only for a piece smaller than a word.
    RegisterTop(Reg),
    /// This far above the stack pointer at the call.
    Stack(u32),
}
