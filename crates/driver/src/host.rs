//! What the driver asks of the program that embeds it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::Error;

/// What code is optimised for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Level {
    /// `-O0`, the default.
    #[default]
    None,
    /// `-O1`, `-O2`, `-O3`, `-Og` and `-Ofast`.
    Speed,
    /// `-Os` and `-Oz`.
    Size,
}

/// Where code may be loaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Addressing {
    /// Only where it was linked to be: the default.
    #[default]
    Fixed,
    /// Anywhere, as an executable: `-fPIE` and `-fpie`.
    Pie,
    /// Anywhere, as a shared library: `-fPIC` and `-fpic`.
    Pic,
}

/// The flags that concern the code generator and the assembler. All others have left their mark
/// on the IR.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CodeOptions {
    /// The name given to `--target`.
    pub target: String,
    /// The `-m` and `-ffixed-` flags that choose a processor or an ABI, in order. The host must refuse any that
    /// it does not implement.
    pub machine_flags: Vec<String>,
    /// What to optimise for.
    pub level: Level,
    /// `-S`: give assembly text instead of an object.
    pub assembly: bool,
    /// `-ffunction-sections`.
    pub function_sections: bool,
    /// `-fdata-sections`.
    pub data_sections: bool,
    /// Where the code may be loaded.
    pub addressing: Addressing,
    /// `-funwind-tables`, `-fasynchronous-unwind-tables` or `-fexceptions`.
    pub unwind_tables: bool,
    /// Where the assembler looks for `.include` and `.incbin` files: `-I` and `-Wa,-I`.
    pub include_folders: Vec<PathBuf>,
    /// The `NAME=VALUE` of each `-Wa,--defsym`.
    pub assembler_symbols: Vec<String>,
}

/// A code generator, an assembler, a linker and a way to write files.
pub trait Host {
    /// The host's errors, which include the driver's.
    type Error: From<Error>;

    /// Turns the LLVM IR made from the source file `name` into an object, or into assembly if
    /// `options` says so.
    fn compile(
        &self,
        name: &str,
        ir: Vec<u8>,
        options: &CodeOptions,
    ) -> Result<Vec<u8>, Self::Error>;

    /// Turns the assembly text of the source file `name` into an object.
    fn assemble(
        &self,
        name: &str,
        text: Vec<u8>,
        options: &CodeOptions,
    ) -> Result<Vec<u8>, Self::Error>;

    /// Links an executable with the built-in runtime. `words` are a command line of `tombolo link`.
    fn link(&self, words: Vec<OsString>) -> Result<(), Self::Error>;

    /// Reads an input file. The path `-` means standard input.
    fn read(&self, path: &Path) -> Result<Vec<u8>, Self::Error>;

    /// Writes an output file. The path `-` means standard output.
    fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), Self::Error>;
}
