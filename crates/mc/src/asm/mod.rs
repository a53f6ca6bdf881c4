//! The assembler, for GNU as syntax. A target adds its instructions through [`Syntax`].
//!
//! It works in three steps. Parsing expands macros and turns each statement into an item of some
//! section. Layout sizes the items that depend on addresses. Emission hands them all, now final,
//! to a [`Streamer`]. An error stops none of the steps, so one run reports all.

mod bundle;
mod cursor;
mod diagnostic;
mod directive;
mod emit;
mod expression;
mod layout;
mod leb128;
mod literal;
mod operands;
mod parser;
mod program;
mod source;
mod symbols;
mod syntax;

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

pub use diagnostic::{AssembleError, Diagnostic, Severity};
pub use leb128::uleb128;
pub use operands::{Mark, Operands};
use parser::Parser;
use program::Program;
pub use syntax::{Syntax, SyntaxError, TargetDirective};

use crate::{Inst, Object, Section, Streamer};

/// Gives the contents of the file that `.include` or `.incbin` names, or the reason why not.
type Loader<'a> = Box<dyn FnMut(&str) -> Result<Vec<u8>, String> + 'a>;

/// Reads an integer as assembly writes it: `-12`, `0x1f`, `0b101` or `017`.
pub fn integer(text: &str) -> Option<i64> {
    match text.as_bytes() {
        [b'-', digits @ ..] => {
            expression::integer(digits).map(|value| (value as i64).wrapping_neg())
        }
        digits => expression::integer(digits).map(|value| value as i64),
    }
}

/// Assembles one source file.
pub struct Assembler<'a> {
    target: &'a dyn Syntax,
    file_name: String,
    loader: Loader<'a>,
    definitions: Vec<(String, i64)>,
}

impl<'a> Assembler<'a> {
    /// An assembler for `target` that can include no file.
    pub fn new(target: &'a dyn Syntax) -> Self {
        Self {
            target,
            file_name: "<input>".into(),
            loader: Box::new(|_| Err("this assembler has no access to files".into())),
            definitions: Vec::new(),
        }
    }

    /// Sets the name that diagnostics give the source.
    pub fn with_file_name(self, file_name: impl Into<String>) -> Self {
        Self { file_name: file_name.into(), ..self }
    }

    /// Sets how `.include` and `.incbin` get a file's contents, or the reason why they cannot.
    pub fn with_loader(self, loader: impl FnMut(&str) -> Result<Vec<u8>, String> + 'a) -> Self {
        Self { loader: Box::new(loader), ..self }
    }

    /// Defines a symbol as a number before the source is read.
    pub fn with_definition(mut self, name: impl Into<String>, value: i64) -> Self {
        self.definitions.push((name.into(), value));
        self
    }

    /// Turns `source` into an object.
    pub fn assemble(self, source: &'a [u8]) -> Result<Assembly, AssembleError> {
        let mut program = self.parser(source, Section::named(".text")).run();
        program.label_sections();
        program.lay_out();
        let object = program.build_object();
        Ok(Assembly { object, warnings: program.conclude()? })
    }

    /// Reads `source`, which starts in `section`, to be measured and later spliced into other code.
    pub fn snippet(
        self,
        source: &'a [u8],
        section: &Section,
    ) -> Result<Snippet<'a>, AssembleError> {
        // The signature of a group is a symbol of the caller's, which means nothing in the trial.
        let mut program = self.parser(source, Section { group: None, ..section.clone() }).run();
        program.lay_out();
        // A trial run finds the errors while they can still be shown in the source.
        program.build_object();
        program.sections[0].header = section.clone();
        program.used_features = program.used_features.union(program.target.features());
        Ok(Snippet { warnings: program.conclude()?, program })
    }

    /// Parses `text` as one instruction at `address`. It reads back what [`Inst::display`] prints:
    /// a number in a PC-relative operand is the address referred to.
    pub fn instruction(self, text: &'a str, address: u64) -> Result<Inst, AssembleError> {
        self.bundle(text, address).map(|mut insts| insts.swap_remove(0))
    }

    /// As [`instruction`](Self::instruction), for all the instructions of one bundle.
    pub fn bundle(self, text: &'a str, address: u64) -> Result<Vec<Inst>, AssembleError> {
        let mut parser = self.parser(text.as_bytes(), Section::named(".text"));
        let insts = parser.lone_statement(address);
        parser.program.conclude()?;
        Ok(insts.expect("a failure leaves an error"))
    }

    fn parser(self, source: &'a [u8], section: Section) -> Parser<'a> {
        let mut program = Program::new(self.target, section);
        let buffer = program.sources.add_file(self.file_name, source.into(), None);
        for (name, value) in &self.definitions {
            program.symbols.predefine(name, *value);
        }
        Parser::new(program, self.loader, buffer)
    }
}

/// What [`Assembler::assemble`] makes.
#[derive(Clone, Debug)]
pub struct Assembly {
    object: Object,
    warnings: Vec<Diagnostic>,
}

impl Assembly {
    /// The object, which `tombolo-elf` can write.
    pub fn object(&self) -> &Object {
        &self.object
    }

    /// What was accepted but looks wrong, in the order of the source.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

/// Assembly of known size that waits to be spliced into other code, as inline assembly is.
pub struct Snippet<'a> {
    program: Program<'a>,
    warnings: Vec<Diagnostic>,
}

impl Snippet<'_> {
    /// The bytes that it adds to the section in which it starts, once that is aligned.
    pub fn size(&self) -> u64 {
        self.program.first_section().size
    }

    /// Whether it ends with literals that it gave no place, and that control would run into.
    pub fn ends_in_literals(&self) -> bool {
        self.program.ends_in_literals
    }

    /// The alignment in bytes to which [`emit`](Self::emit) pads before it starts.
    pub fn alignment(&self) -> u64 {
        self.program.first_section().alignment
    }

    /// What was accepted but looks wrong, in the order of the source.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Hands everything to `streamer`, and leaves it in the section in which the snippet starts.
    /// Local labels are new each time, and other names are the streamer's symbols.
    pub fn emit(&mut self, streamer: &mut dyn Streamer) {
        self.program.emit(streamer);
    }
}
