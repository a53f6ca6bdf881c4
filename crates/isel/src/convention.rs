//! How a target says where arguments and results travel.

use std::borrow::Cow;

use smallvec::SmallVec;
use tombolo_ir::{Access, Align, Function, Param, Signature, Type, Value};
use tombolo_opt::Editor;
use tombolo_target::{Reg, RegSet};

use crate::Error;

/// A target's C calling convention.
pub trait CallingConvention: Sync {
    /// Where the arguments and results of `signature` travel.
    ///
    /// The results take at most [`Self::result_words`] words, or are such as
    /// [`Self::returns_in_registers`] allows.
    fn place(&self, signature: &Signature) -> Placement;

    /// Refuses a signature that [`Self::place`] has no answer for.
    fn admit(&self, _signature: &Signature) -> Result<(), Error> {
        Ok(())
    }

    /// Whether the target has another convention with this name.
    fn knows(&self, _name: &str) -> bool {
        false
    }

    /// How many words of results come back in registers. A function with more returns them as C
    /// returns a large struct.
    fn result_words(&self) -> u32;

    /// Whether results of more [words](Self::result_words) than that come back in registers all
    /// the same, as a struct of four doubles may.
    fn returns_in_registers(&self, _signature: &Signature) -> bool {
        false
    }

    /// The units that a call destroys.
    fn clobbers(&self, signature: &Signature) -> RegSet;

    /// The units that `function` must preserve beyond the target's usual ones. This is also where
    /// attributes that the target does not know are refused.
    fn preserves(&self, function: &Function) -> Result<RegSet, Error> {
        match function.target_attributes().next() {
            Some((key, _)) => Err(Error::unsupported(format!("the attribute `{key}`"))),
            None => Ok(RegSet::EMPTY),
        }
    }

    /// What the target calls a routine of libgcc or the C library, and how it is called.
    fn routine<'n>(&self, name: &'n str, signature: Signature) -> (Cow<'n, str>, Signature) {
        (name.into(), signature)
    }

    /// The bytes of a `va_list` in a function with the signature `own`, if it is no mere pointer.
    fn list_size(&self, _own: &Signature) -> Option<u32> {
        None
    }

    /// Points the `va_list` at `list` to the first unnamed argument.
    fn start_unnamed(&self, editor: &mut Editor<'_>, list: Value, unnamed: Unnamed<'_>) {
        editor.store(unnamed.on_stack, list, 0, Access::new(unnamed.align));
    }

    /// Steps the `va_list` at `list` past one argument, and gives the address of its value.
    fn next_unnamed(
        &self,
        editor: &mut Editor<'_>,
        own: &Signature,
        list: Value,
        param: Param,
    ) -> Value;
}

/// Where a variadic function finds its unnamed arguments.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Unnamed<'a> {
    /// The function's signature.
    pub signature: &'a Signature,
    /// The first on the stack, counting the [registers](Placement::unnamed_registers) stored there.
    pub on_stack: Value,
    /// The [save area](Placement::save_area), if there is one.
    pub saved: Option<Value>,
    /// The alignment of a pointer.
    pub align: Align,
}

/// Where every byte of a call's arguments and results travels.
#[derive(Clone, Debug, Default)]
pub struct Placement {
    pub(crate) args: SmallVec<[Piece; 6]>,
    pub(crate) results: SmallVec<[Piece; 2]>,
    pub(crate) stack_bytes: u32,
    pub(crate) unnamed_registers: &'static [Reg],
    pub(crate) save_area: Option<(u32, Align)>,
    pub(crate) saved: Vec<(Reg, Type, u32)>,
    pub(crate) is_unextended: bool,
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

    /// Has a variadic function store these registers just below its stack arguments.
    pub fn unnamed_registers(&mut self, registers: &'static [Reg]) {
        self.unnamed_registers = registers;
    }

    /// Gives a variadic function an area of its own for registers that may hold unnamed arguments.
    pub fn save_area(&mut self, size: u32, align: Align) {
        self.save_area = Some((size, align));
    }

    /// Has a variadic function store the `ty` in `register` at `offset` in that area.
    pub fn save(&mut self, register: Reg, ty: Type, offset: u32) {
        self.saved.push((register, ty, offset));
    }

    /// Says that other compilers' callees leave narrow results as they are.
    pub fn unextended_results(&mut self) {
        self.is_unextended = true;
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
    /// A scalar is first extended to whole words. Each of those is a piece, unless one piece is
    /// all of it, on the stack or in a register of its own kind.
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
    /// In a register that holds this type [whole](crate::InstructionSelector::class_of). A scalar
    /// of another type travels as its bits.
    Whole(Reg, Type),
    /// This far above the stack pointer at the call.
    Stack(u32),
}
