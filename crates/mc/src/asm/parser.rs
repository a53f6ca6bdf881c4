//! Reads statements from a stack of inputs: files, macro expansions and repeated blocks.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use tombolo_target::Flags;

use super::cursor::{Cursor, lossy, lower_case};
use super::directive::{Condition, DebugState, Macros, SectionStack};
use super::expression::digits_value;
use super::program::{ItemKind, Program, Tail};
use super::source::{BufferId, Line, Location};
use super::syntax::Result;
use super::{Loader, Operands};
use crate::names::is_name_byte;
use crate::object::displacement;
use crate::{Inst, Operand};

/// How deep macros, repeats and includes may nest.
const MAX_NESTING: usize = 1000;

/// How much text macros and repeats may make in all. With [`MAX_NESTING`], this ends every source.
const MAX_EXPANSION: u64 = 64 << 20;

/// What each expansion counts as at least, so that empty ones are bounded too.
const MIN_EXPANSION: u64 = 16;

/// How much text and data may be read in all, so that positions fit 32 bits.
const MAX_INPUT: u64 = 1 << 30;

pub(super) struct Parser<'a> {
    pub(super) program: Program<'a>,
    pub(super) loader: Loader<'a>,
    pub(super) inputs: Vec<Input>,
    /// Set by a statement that changes `inputs`.
    input_changed: bool,
    expanded: u64,
    read: u64,
    pub(super) conditions: Vec<Condition>,
    pub(super) macros: Macros,
    pub(super) section_stack: SectionStack,
    pub(super) debug: DebugState,
}

/// A stretch of text that is being read.
pub(super) struct Input {
    pub(super) kind: InputKind,
    start: Location,
    end: usize,
    next: Location,
    /// How many more times it is read after this one.
    repeats: u64,
    /// How many conditionals were open when it started.
    pub(super) outer_conditions: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum InputKind {
    File,
    /// What a macro or a repeat makes, which `.exitm` leaves.
    Expansion,
}

impl<'a> Parser<'a> {
    pub(super) fn new(program: Program<'a>, loader: Loader<'a>, buffer: BufferId) -> Self {
        let mut parser = Self {
            program,
            loader,
            inputs: Vec::new(),
            input_changed: false,
            expanded: 0,
            read: 0,
            conditions: Vec::new(),
            macros: Macros::default(),
            section_stack: SectionStack::default(),
            debug: DebugState::default(),
        };
        if let Err(error) = parser.enter_file(buffer, Location::default()) {
            parser.program.report(error);
        }
        parser
    }

    pub(super) fn run(mut self) -> Program<'a> {
        while let Some(input) = self.inputs.last() {
            let (depth, text) =
                (self.inputs.len() - 1, self.program.sources.text(input.next.buffer));
            let mut cursor = Cursor::new(
                &text[..input.end],
                input.next,
                self.program.target.comment_character(),
            );
            self.input_changed = false;
            while !self.input_changed && cursor.next_statement() {
                if let Err(error) = self.statement(&mut cursor) {
                    self.program.report(error);
                    cursor.skip_statement();
                }
            }
            match self.inputs.get_mut(depth) {
                Some(input) if self.input_changed => input.next = cursor.location(),
                Some(input) if input.repeats != 0 => {
                    (input.next, input.repeats) = (input.start, input.repeats - 1)
                }
                _ => self.inputs.truncate(depth),
            }
        }
        self.check_conditions_are_closed();
        self.check_frames_are_closed();
        self.program.place_all_literals();
        self.program.used_features = self.program.used_features.union(self.program.features);
        self.program
    }

    pub(super) fn enter_file(&mut self, buffer: BufferId, caller: Location) -> Result<()> {
        let text = self.program.sources.text(buffer);
        self.count_input(text.len(), caller)?;
        let start = Location { buffer, offset: 0 };
        if text.iter().take(4).any(|&byte| byte == 0) {
            return Err(start.error("this file starts with zero bytes: it is binary, or UTF-16 that must be saved as UTF-8"));
        }
        self.enter(InputKind::File, start, text.len(), 1, caller)
    }

    pub(super) fn count_input(&mut self, size: usize, caller: Location) -> Result<()> {
        self.read += size as u64;
        if self.read > MAX_INPUT {
            return self.give_up(
                caller,
                format!("the files read exceed the limit of {} MiB", MAX_INPUT >> 20),
            );
        }
        Ok(())
    }

    /// Accounts for `count` copies of a text of `size` bytes, before they are made.
    pub(super) fn count_expansion(
        &mut self,
        size: usize,
        count: u64,
        caller: Location,
    ) -> Result<()> {
        self.expanded =
            self.expanded.saturating_add(count.saturating_mul(MIN_EXPANSION.max(size as u64)));
        if self.expanded > MAX_EXPANSION {
            return self.give_up(
                caller,
                format!(
                    "macros and repeats exceed the limit of {} MiB of text",
                    MAX_EXPANSION >> 20
                ),
            );
        }
        Ok(())
    }

    /// Reads the text from `start` to `end`, `count` times, after the current statement.
    pub(super) fn enter(
        &mut self,
        kind: InputKind,
        start: Location,
        end: usize,
        count: u64,
        caller: Location,
    ) -> Result<()> {
        if self.inputs.len() > MAX_NESTING {
            return self.give_up(
                caller,
                format!("macros, repeats and includes exceed the limit of {MAX_NESTING} levels"),
            );
        }
        if let Some(repeats) = count.checked_sub(1) {
            let outer_conditions = self.conditions.len();
            self.inputs.push(Input { kind, start, end, next: start, repeats, outer_conditions });
            self.input_changed = true;
        }
        Ok(())
    }

    /// Stops reading all but the first `depth` inputs, and forgets the conditionals opened in them.
    pub(super) fn leave(&mut self, depth: usize) {
        if let Some(input) = self.inputs.get(depth) {
            self.conditions.truncate(input.outer_conditions);
        }
        self.inputs.truncate(depth);
        self.input_changed = true;
    }

    /// Abandons the source, since going on would meet the same limit again.
    fn give_up(&mut self, location: Location, message: String) -> Result<()> {
        self.leave(0);
        Err(location.error(message))
    }

    /// Reads one label or one whole statement.
    #[inline]
    fn statement(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        let location = cursor.location();
        if cursor.eat(b'#') {
            self.line_marker(*cursor, location);
            cursor.skip_line();
            return Ok(());
        }
        if self.is_skipping() {
            return self.skipped_statement(cursor);
        }
        let (word, has_bundles) = (cursor.word(), self.program.conventions.has_bundles);
        if has_bundles && self.starts_bundle(word, *cursor) {
            return self.bundle(cursor, location);
        }
        if word.is_empty() {
            if cursor.peek() != b'"' {
                return Err(cursor.expected("a label, an instruction or a directive"));
            }
            cursor.skip_token();
        }
        let after_word = cursor.position;
        if matches!(cursor.peek(), b':' | b'=') || word.is_empty() {
            cursor.position = location.offset as usize;
            return self.definition(cursor);
        }
        if cursor.rest().starts_with(b".req")
            && cursor.word_if(|word| (word == b".req").then_some(())).is_some()
        {
            return self.name_register(word, cursor);
        }
        cursor.position = after_word;
        if let Some(definition) = self.macros.find(word) {
            return self.expand_macro(&definition, cursor, location);
        }
        match word {
            [b'.', name @ ..] => self.directive(&lower_case(name), cursor, location)?,
            _ if has_bundles => return self.bundle(cursor, location),
            _ => self.instruction(cursor, location)?,
        }
        cursor.expect_end()
    }

    /// Whether the target claims a statement that would otherwise be a definition or an error.
    fn starts_bundle(&self, word: &[u8], mut cursor: Cursor<'_>) -> bool {
        (matches!(cursor.peek(), b':' | b'=') || word.is_empty())
            && self.program.target.starts_bundle(word, cursor.rest())
    }

    /// Reads `name:`, `1:` or `name = value`.
    fn definition(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        let location = cursor.location();
        if let Some(number) = cursor.word_if(|word| digits_value(word, 10)) {
            cursor.expect(b':')?;
            let label = self.program.symbols.define_numbered(number);
            return self.program.place(label, location);
        }
        let name = cursor.name()?;
        if cursor.eat(b'=') {
            self.assign(&name, cursor, location)?;
            return cursor.expect_end();
        }
        cursor.expect(b':')?;
        let label = self.program.symbols.named(&name);
        // What follows on the line is still good, so this is not the statement's failure.
        self.program.place(label, location).unwrap_or_else(|error| self.program.report(error));
        Ok(())
    }

    /// Takes note of a comment of the form `# 12 "file"`, which the C preprocessor leaves.
    fn line_marker(&mut self, mut cursor: Cursor<'_>, location: Location) {
        if let Some(number) =
            digits_value(cursor.word(), 10).and_then(|number| u32::try_from(number).ok())
            && let Ok(file) = cursor.string()
            && !file.is_empty()
        {
            self.program
                .sources
                .mark(location, Line { file: lossy(&file).into(), number: number as usize });
        }
    }

    /// Reads an instruction whose first word starts at `location` and ends at `cursor`.
    #[inline]
    fn parse_instruction(&mut self, cursor: &mut Cursor<'_>, location: Location) -> Result<Inst> {
        if let [b'/', b'a'..=b'z' | b'A'..=b'Z', ..] = cursor.rest() {
            cursor.take_while(|byte| byte == b'/' || is_name_byte(byte));
        }
        let (target, mnemonic, start) =
            (self.program.target, cursor.since(location), cursor.location());
        let mut operands = Operands::new(cursor, &mut self.program, location);
        let mut inst = target.parse_instruction(mnemonic, &mut operands)?;
        self.program.fold_immediates(&mut inst);
        if inst.operands().iter().any(|operand| operand.as_imm().is_some()) {
            target.encode_operands(&inst).map_err(|error| start.error(error))?;
        }
        Ok(inst)
    }

    #[inline]
    fn instruction(&mut self, cursor: &mut Cursor<'_>, location: Location) -> Result<()> {
        self.flush_line();
        // A stand-in keeps the addresses right, so that one error does not cause others.
        let inst = self.parse_instruction(cursor, location).unwrap_or_else(|error| {
            self.program.report(error);
            cursor.skip_statement();
            Inst::new(self.program.target.nop())
        });
        let program = &mut self.program;
        program.used_features = program.used_features.union(program.features);
        let (opcode, row) = (inst.opcode(), &program.rows[inst.opcode().index()]);
        if let Some(branch) = program.subsections[program.current].delayed
            && let Some(objection) = program.target.slot_objection(opcode)
        {
            let (slot, branch) = (row.mnemonic(), program.rows[branch.index()].mnemonic());
            program.report(
                location.error(format!(
                    "`{slot}` cannot be in the delay slot of `{branch}`: {objection}"
                )),
            );
        }
        let operands = program.store(inst.operands());
        if row.flags().contains(Flags::CONDITIONAL | Flags::PC_RELATIVE) {
            program.push_tail(
                Tail::Branch { opcode, operands, long: false },
                row.size().into(),
                location,
            );
        } else {
            program.push(ItemKind::Instruction(opcode, operands), location);
        }
        program.subsections[program.current].delayed = row.has(Flags::DELAYED).then_some(opcode);
        Ok(())
    }

    /// Reads the whole input as one instruction or bundle at `address`, or reports why it is none.
    pub(super) fn lone_statement(&mut self, address: u64) -> Option<Vec<Inst>> {
        let start = self.inputs.first()?.start;
        let text = self.program.sources.text(start.buffer);
        let cursor = &mut Cursor::new(&text, start, self.program.target.comment_character());
        self.statement_at(cursor, address).map_err(|error| self.program.report(error)).ok()
    }

    fn statement_at(&mut self, cursor: &mut Cursor<'_>, address: u64) -> Result<Vec<Inst>> {
        let location = cursor.location();
        let mut insts = if self.program.conventions.has_bundles {
            self.parse_bundle(cursor, location)?.0
        } else if cursor.word().is_empty() {
            return Err(cursor.expected("an instruction"));
        } else {
            alloc::vec![self.parse_instruction(cursor, location)?]
        };
        cursor.expect_end()?;
        if cursor.next_statement() {
            return Err(cursor.expected("only one instruction"));
        }
        insts.iter_mut().try_for_each(|inst| self.locate(inst, address, location)).map(|()| insts)
    }

    /// Turns the addresses that `inst` refers to into distances from `address`.
    fn locate(&self, inst: &mut Inst, address: u64, location: Location) -> Result<()> {
        let target = self.program.target;
        let spare_bits = 64 - 8 * target.data_layout().pointer_size();
        for (row, operand) in inst.row(target).operands().iter().zip(inst.operands_mut()) {
            let Operand::Expr(value) = *operand else { continue };
            let distance = match (value.as_constant(), self.program.symbols.address(value)) {
                // Addresses wrap around.
                (Some(referred), _) => {
                    Some(referred.wrapping_sub(address as i64) << spare_bits >> spare_bits)
                }
                (None, here) => here.map(|(_, offset)| offset as i64),
            };
            let (kind, distance) = (row.fixup().zip(distance))
                .ok_or_else(|| location.error("a lone instruction cannot refer to symbols"))?;
            let number = displacement(
                &target.fixups()[kind.index()],
                address,
                address.wrapping_add_signed(distance),
            );
            *operand = Operand::Imm(number.map_err(|error| location.error(error))?);
        }
        Ok(())
    }
}
