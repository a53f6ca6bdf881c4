//! The interface between whatever produces machine code and whatever stores it.

use tombolo_target::Features;

use crate::debug::Directive;
use crate::{Attribute, Expr, Inst, Section, Symbol};

/// Which objects can see a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Binding {
    /// Only this one.
    Local,
    /// All.
    Global,
    /// All, but another definition wins, and a missing one is 0.
    Weak,
}

/// How far a global symbol is seen outside its executable or shared library.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Visibility {
    /// It is exported, and another module may replace it.
    #[default]
    Default,
    /// It is exported, but references from within always reach this definition.
    Protected,
    /// It is not exported.
    Hidden,
    /// It is not exported, and its address never leaves the module.
    Internal,
}

/// What a symbol names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SymbolKind {
    /// Nothing in particular.
    #[default]
    Unknown,
    /// A function.
    Function,
    /// A variable or a constant.
    Data,
    /// A thread-local variable.
    ThreadLocal,
}

/// The size of a value in data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    /// One byte.
    Bits8 = 1,
    /// Two bytes.
    Bits16 = 2,
    /// Four bytes.
    Bits32 = 4,
    /// Eight bytes.
    Bits64 = 8,
}

impl Width {
    /// The width of `bytes` bytes, if there is one.
    pub const fn of(bytes: u32) -> Option<Self> {
        match bytes {
            1 => Some(Self::Bits8),
            2 => Some(Self::Bits16),
            4 => Some(Self::Bits32),
            8 => Some(Self::Bits64),
            _ => None,
        }
    }

    /// The size in bytes.
    pub const fn bytes(self) -> usize {
        self as usize
    }

    /// The numbers that fit, read as either signed or unsigned.
    pub(crate) const fn range(self) -> tombolo_target::ImmediateRange {
        let bits = 8 * self as u32;
        let max = if bits == 64 { i64::MAX } else { (1 << bits) - 1 };
        tombolo_target::ImmediateRange::new(i64::MIN >> (64 - bits), max)
    }
}

/// A sink for the contents of one object file. It starts in `.text`.
///
/// Nothing is ever resized or moved: each instruction takes its row's size. No call fails. A fault,
/// such as a branch that does not reach, is reported when the streamer is finished.
pub trait Streamer {
    /// The symbol called `name`, the same one each time. It is local once it is defined and global
    /// until then, unless it is given a binding. A local one whose name starts with `.L` stays out
    /// of the symbol table.
    fn symbol(&mut self, name: &str) -> Symbol;

    /// A new nameless local label.
    fn label(&mut self) -> Symbol;

    /// Sets which objects can see a named symbol.
    fn set_binding(&mut self, symbol: Symbol, binding: Binding);

    /// Sets how far a named symbol is seen outside its module.
    fn set_visibility(&mut self, symbol: Symbol, visibility: Visibility);

    /// Says that a function keeps more registers than the usual convention does, so that lazy
    /// binding must not come between it and its callers. Only AArch64 has such functions.
    fn set_variant_convention(&mut self, symbol: Symbol);

    /// Sets what a symbol names.
    fn set_kind(&mut self, symbol: Symbol, kind: SymbolKind);

    /// Sets a symbol's size to a number or to a difference of labels in one section.
    fn set_size(&mut self, symbol: Symbol, size: Expr);

    /// Defines `symbol` as the current position.
    fn place(&mut self, symbol: Symbol);

    /// Defines `symbol` as a number, or as another symbol plus a number.
    fn alias(&mut self, symbol: Symbol, value: Expr);

    /// Defines `symbol` as a global block of zeros that the linker allocates, and shares with other
    /// objects' blocks of that name. `alignment` is in bytes, a power of two.
    fn common(&mut self, symbol: Symbol, size: u64, alignment: u64);

    /// Continues at the end of `section`, which is made on first use.
    fn switch_section(&mut self, section: &Section);

    /// Pads to a multiple of `alignment` bytes, a power of two: with `nop`s in code and with zeros
    /// elsewhere. The section becomes at least that aligned.
    fn align(&mut self, alignment: u64);

    /// Appends an instruction.
    fn instruction(&mut self, inst: &Inst);

    /// Appends instructions that run together, on a target that has bundles. There, a lone
    /// [`instruction`](Self::instruction) is a bundle of one.
    fn bundle(&mut self, insts: &[Inst]);

    /// Sets what the instructions from here on may use, in place of the target's features.
    fn set_features(&mut self, features: Features);

    /// Sets a build attribute, in place of what the features imply.
    fn set_attribute(&mut self, tag: u32, value: Attribute);

    /// Appends bytes.
    fn bytes(&mut self, bytes: &[u8]);

    /// Appends `count` zero bytes.
    fn zeros(&mut self, count: u64);

    /// Appends a value in the target's byte order. It need not be aligned.
    fn value(&mut self, value: Expr, width: Width);

    /// Names the source file in the symbol table.
    fn source_file(&mut self, name: &[u8]);

    /// Adds to the line table or the frame table, at the current position.
    fn debug(&mut self, directive: Directive);
}
