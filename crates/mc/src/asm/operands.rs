//! The means that a target gets to read a statement.

use alloc::string::ToString;
use alloc::vec::Vec;

use tombolo_target::Features;

use super::cursor::Cursor;
use super::program::{ItemKind, Program};
use super::source::Location;
use super::syntax::{Result, SyntaxError};
use crate::{Attribute, Expr, Inst, Width};

/// The text of a statement after its first word. Every method first skips white space.
pub struct Operands<'r, 't, 'a> {
    cursor: &'r mut Cursor<'t>,
    program: &'r mut Program<'a>,
    mnemonic: Location,
    start: Location,
}

/// A place in the text, to return to or to point an error at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark(Location);

impl<'r, 't, 'a> Operands<'r, 't, 'a> {
    /// The rest of the statement that starts at `mnemonic`.
    #[inline]
    pub(super) fn new(
        cursor: &'r mut Cursor<'t>,
        program: &'r mut Program<'a>,
        mnemonic: Location,
    ) -> Self {
        Self { start: cursor.location(), cursor, program, mnemonic }
    }

    /// Whether the statement ends here.
    #[inline]
    pub fn at_end(&mut self) -> bool {
        self.cursor.at_end()
    }

    /// The next byte, or a line feed at the end of the text.
    #[inline]
    pub fn peek(&mut self) -> u8 {
        self.cursor.peek()
    }

    /// All the text from here on, later lines included.
    #[inline]
    pub fn rest(&mut self) -> &'t [u8] {
        self.cursor.skip_space();
        self.cursor.rest()
    }

    /// Takes the first `count` bytes of the [`rest`](Self::rest).
    #[inline]
    pub fn advance(&mut self, count: usize) {
        self.cursor.position += count.min(self.rest().len());
    }

    /// The place of the next token.
    #[inline]
    pub fn mark(&mut self) -> Mark {
        Mark(self.cursor.location())
    }

    /// Goes on from a mark of this statement.
    #[inline]
    pub fn rewind(&mut self, mark: Mark) {
        self.cursor.position = mark.0.offset as usize;
    }

    /// Takes the rest of the statement, and gives its text.
    pub fn skip_statement(&mut self) -> &'t [u8] {
        self.cursor.skip_statement()
    }

    /// Skips any ends of statements and comments. Gives `false` if the text ends first.
    pub fn next_statement(&mut self) -> bool {
        self.cursor.next_statement()
    }

    /// Takes `character` if it is next.
    #[inline]
    pub fn eat(&mut self, character: u8) -> bool {
        self.cursor.eat(character)
    }

    /// Takes `character`, which must be next.
    #[inline]
    pub fn expect(&mut self, character: u8) -> Result<()> {
        self.cursor.expect(character)
    }

    /// Takes the next word if `recognize` makes something of it. A name that `.req` has defined
    /// stands for its register, up to its first dot.
    #[inline]
    pub fn word<T>(&mut self, recognize: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        let aliases = &self.program.register_aliases;
        if aliases.is_empty() {
            return self.cursor.word_if(recognize);
        }
        self.cursor.word_if(|word| {
            let (stem, suffix) = word.split_at(memchr::memchr(b'.', word).unwrap_or(word.len()));
            match aliases.get(&stem.to_ascii_lowercase()) {
                Some(register) => recognize(&[register, suffix].concat()),
                None => recognize(word),
            }
        })
    }

    /// Takes a string in double quotes.
    pub fn string(&mut self) -> Result<Vec<u8>> {
        self.cursor.string()
    }

    /// Takes an expression, with the modifier that may come before it. It ends before an operator
    /// that a `#` follows.
    pub fn expression(&mut self) -> Result<Expr> {
        self.program.operand(self.cursor)
    }

    /// Takes a number, a symbol or an expression in parentheses, with any sign before it.
    pub fn term(&mut self) -> Result<Expr> {
        self.program.term(self.cursor, 0)
    }

    /// Takes an expression whose value must be known by now.
    pub fn constant(&mut self) -> Result<i64> {
        self.program.constant(self.cursor)
    }

    /// The number that `value` is, by all that has been defined so far.
    pub fn constant_now(&mut self, value: Expr) -> Option<i64> {
        self.program.symbols.constant_now(value)
    }

    /// The address of the instruction.
    pub fn here(&mut self) -> Expr {
        self.program.here().into()
    }

    /// The address of a copy of `value` in the next pool of literals.
    pub fn literal(&mut self, value: Expr, width: Width) -> Expr {
        self.program.literal(value, width, self.start).into()
    }

    /// What instructions may use here.
    #[inline]
    pub fn features(&self) -> Features {
        self.program.features
    }

    /// Sets what instructions may use from here on.
    pub fn set_features(&mut self, features: Features) {
        self.program.features = features;
    }

    /// Sets a build attribute.
    pub fn set_attribute(&mut self, tag: u32, value: Attribute) {
        self.program.attributes.insert(tag, value);
    }

    /// Adds an instruction, as a directive may.
    pub fn emit(&mut self, inst: &Inst) {
        let first = self.program.store(inst.operands());
        self.program.push(ItemKind::Instruction(inst.opcode(), first), self.start);
    }

    /// Pads to a multiple of `alignment` bytes, a power of two.
    pub fn align(&mut self, alignment: u64) {
        self.program.pad(alignment, alignment, None, self.mnemonic);
    }

    /// An error that says what should have come next, and what came instead.
    pub fn expected(&mut self, what: &str) -> SyntaxError {
        self.cursor.expected(what)
    }

    /// An error that points at `mark`.
    pub fn error_at(&self, mark: Mark, message: impl ToString) -> SyntaxError {
        mark.0.error(message)
    }

    /// An error that points at the mnemonic.
    pub fn error_at_mnemonic(&self, message: impl ToString) -> SyntaxError {
        self.mnemonic.error(message)
    }

    /// An error that points at the first operand.
    pub fn error_at_operands(&self, message: impl ToString) -> SyntaxError {
        self.start.error(message)
    }
}
