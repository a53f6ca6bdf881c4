//! Conditional assembly.

use alloc::format;

use super::expansion::next_directive;
use crate::asm::cursor::{Cursor, lossy};
use crate::asm::parser::Parser;
use crate::asm::source::Location;
use crate::asm::syntax::Result;

/// An `.if` whose `.endif` has not come yet.
pub(in crate::asm) struct Condition {
    state: State,
    has_else: bool,
    location: Location,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// No branch has been chosen yet.
    Waiting,
    /// This branch is the chosen one.
    Taking,
    /// The choice is past, or the whole conditional is being skipped.
    Done,
}

pub(super) fn is_conditional(name: &[u8]) -> bool {
    name.starts_with(b"if") || matches!(name, b"else" | b"elseif" | b"endif")
}

impl Parser<'_> {
    #[inline]
    pub(in crate::asm) fn is_skipping(&self) -> bool {
        self.conditions.last().is_some_and(|condition| condition.state != State::Taking)
    }

    /// Passes over a statement of a branch that is not chosen.
    pub(in crate::asm) fn skipped_statement(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        if let Some((name, location)) = next_directive(cursor)
            && is_conditional(&name)
        {
            self.conditional(&name, cursor, location)?;
        }
        cursor.skip_statement();
        Ok(())
    }

    pub(super) fn conditional(
        &mut self,
        name: &[u8],
        cursor: &mut Cursor<'_>,
        at: Location,
    ) -> Result<()> {
        if let [b'i', b'f', test @ ..] = name {
            let state = if self.is_skipping() { State::Done } else { State::Waiting };
            self.conditions.push(Condition { state, has_else: false, location: at });
            return self.choose(test, cursor, at);
        }
        let Some(condition) = self.conditions.last_mut() else {
            return Err(at.error(format!("`.{}` has no `.if` before it", lossy(name))));
        };
        if name == b"endif" {
            self.conditions.pop();
            return Ok(());
        }
        if condition.has_else {
            return Err(at.error("this conditional already has its `.else`"));
        }
        condition.has_else = name == b"else";
        condition.state = match condition.state {
            State::Waiting if condition.has_else => State::Taking,
            State::Waiting => State::Waiting,
            State::Taking | State::Done => State::Done,
        };
        if condition.has_else { Ok(()) } else { self.choose(b"", cursor, at) }
    }

    /// Takes the branch that starts here, if none has been taken and `.if` with the suffix `test`
    /// holds. After an error in the test, no branch is taken.
    fn choose(&mut self, test: &[u8], cursor: &mut Cursor<'_>, at: Location) -> Result<()> {
        let innermost = self.conditions.len() - 1;
        if core::mem::replace(&mut self.conditions[innermost].state, State::Done) == State::Done {
            cursor.skip_statement();
            return Ok(());
        }
        self.conditions[innermost].state =
            if self.holds(test, cursor, at)? { State::Taking } else { State::Waiting };
        Ok(())
    }

    fn holds(&mut self, test: &[u8], cursor: &mut Cursor<'_>, at: Location) -> Result<bool> {
        let program = &mut self.program;
        Ok(match test {
            b"" | b"ne" => program.constant(cursor)? != 0,
            b"eq" => program.constant(cursor)? == 0,
            b"lt" => program.constant(cursor)? < 0,
            b"le" => program.constant(cursor)? <= 0,
            b"gt" => program.constant(cursor)? > 0,
            b"ge" => program.constant(cursor)? >= 0,
            b"def" => program.symbols.is_defined(&cursor.name()?),
            b"ndef" | b"notdef" => !program.symbols.is_defined(&cursor.name()?),
            b"b" => cursor.skip_statement().is_empty(),
            b"nb" => !cursor.skip_statement().is_empty(),
            b"c" | b"eqs" => texts_are_equal(cursor)?,
            b"nc" | b"nes" => !texts_are_equal(cursor)?,
            _ => return Err(at.error(format!("unknown directive `.if{}`", lossy(test)))),
        })
    }

    pub(in crate::asm) fn check_conditions_are_closed(&mut self) {
        for condition in core::mem::take(&mut self.conditions) {
            self.program.report(condition.location.error("this conditional has no `.endif`"));
        }
    }
}

/// Compares the text before the first comma with the text after it.
fn texts_are_equal(cursor: &mut Cursor<'_>) -> Result<bool> {
    let start = cursor.location();
    while !cursor.at_end_of_item() {
        cursor.skip_token();
    }
    let first = cursor.since(start).trim_ascii_end();
    cursor.expect(b',')?;
    Ok(first == cursor.skip_statement())
}
