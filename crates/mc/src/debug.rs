//! What becomes DWARF's line table and frame table: `.file`, `.loc` and `.cfi_*`, as data.

use alloc::boxed::Box;
use alloc::vec::Vec;

use crate::{SectionId, Symbol};

/// One addition to the debug tables.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Directive {
    /// Gives a source file its number. Numbers count from 1, or from 0 to ask for DWARF 5.
    File(Box<SourceFile>),
    /// Tells where the code that follows comes from.
    Line(Line),
    /// Chooses where frames are described. The default is `.eh_frame` alone.
    FrameSections {
        /// In `.eh_frame`, for unwinding at run time.
        unwind: bool,
        /// In `.debug_frame`, for debuggers.
        debug: bool,
    },
    /// Starts the description of a function's frame.
    StartFrame {
        /// Whether to leave out the rules that hold on entry to any function.
        bare: bool,
    },
    /// Changes the current frame's description from here on.
    Frame(FrameRule),
    /// Ends the description of a function's frame.
    EndFrame,
}

/// An entry of the line table's list of files.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceFile {
    /// The number that [`Line`]s use.
    pub number: u32,
    /// The directory that `path` is relative to, if one is given.
    pub directory: Option<Vec<u8>>,
    /// The path.
    pub path: Vec<u8>,
}

impl SourceFile {
    /// A file without a directory of its own.
    pub fn new(number: u32, path: impl Into<Vec<u8>>) -> Self {
        Self { number, directory: None, path: path.into() }
    }
}

/// A row of the line table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// The number of a [`SourceFile`].
    pub file: u32,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1, or 0 for the whole line.
    pub column: u32,
    /// Tells apart several blocks that come from one place.
    pub discriminator: u32,
    /// Whether this is a good place for a breakpoint.
    pub is_statement: bool,
    /// Whether a basic block starts here.
    pub basic_block: bool,
    /// Whether the function's prologue ends here.
    pub prologue_end: bool,
    /// Whether an epilogue begins here.
    pub epilogue_begin: bool,
}

impl Line {
    /// The start of a statement.
    pub const fn new(file: u32, line: u32, column: u32) -> Self {
        Self {
            file,
            line,
            column,
            discriminator: 0,
            is_statement: true,
            basic_block: false,
            prologue_end: false,
            epilogue_begin: false,
        }
    }
}

/// A fact about a frame. Registers are DWARF numbers, and the CFA is the value that the stack
/// pointer had at the call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FrameRule {
    /// The CFA is this register plus this offset.
    Cfa(u16, i32),
    /// The CFA is now relative to this register.
    CfaRegister(u16),
    /// The CFA is now at this offset from its register.
    CfaOffset(i32),
    /// The register is saved at this offset from the CFA.
    SavedAt(u16, i32),
    /// The register's old value is the CFA plus this offset.
    ValueIs(u16, i32),
    /// The first register is saved in the second.
    SavedIn(u16, u16),
    /// The register is as it was on entry.
    Restore(u16),
    /// The register's old value is lost.
    Undefined(u16),
    /// The register still has its old value.
    SameValue(u16),
    /// Pushes all rules on a stack.
    RememberState,
    /// Pops them.
    RestoreState,
    /// DWARF call frame instructions, already encoded.
    Escape(Box<[u8]>),
    /// The return address is in this register.
    ReturnColumn(u16),
    /// The frame belongs to a signal handler.
    SignalFrame,
    /// The return address is now signed if it was not, and no longer if it was.
    NegateSigning,
    /// The personality routine, with the `DW_EH_PE` encoding of its address.
    Personality(u8, Symbol),
    /// The language-specific data, with the `DW_EH_PE` encoding of its address.
    LanguageData(u8, Symbol),
}

/// A [`Directive`] and where it was given.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlacedDirective {
    /// The section that was current.
    pub section: SectionId,
    /// The position in that section.
    pub offset: u64,
    /// The directive.
    pub directive: Directive,
}
