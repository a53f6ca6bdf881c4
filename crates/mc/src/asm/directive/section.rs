//! Directives that choose the section.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::asm::cursor::{Cursor, lossy};
use crate::asm::parser::Parser;
use crate::asm::source::Location;
use crate::asm::syntax::Result;
use crate::names::is_name_byte;
use crate::{Section, SectionFlags, SectionKind};

/// The subsections to return to.
#[derive(Default)]
pub(in crate::asm) struct SectionStack {
    previous: Option<usize>,
    /// The current and the previous subsection at each `.pushsection`.
    saved: Vec<(usize, Option<usize>)>,
}

impl Parser<'_> {
    fn switch_to(&mut self, subsection: usize) {
        self.section_stack.previous =
            Some(core::mem::replace(&mut self.program.current, subsection));
    }

    /// Calls `fill` with a subsection of `header`'s section as the current one.
    pub(super) fn within<T>(
        &mut self,
        header: Section,
        number: i64,
        fill: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (outer, section) = (self.program.current, self.program.section(header));
        self.program.current = self.program.subsection(section, number);
        let result = fill(self);
        self.program.current = outer;
        result
    }

    pub(super) fn standard_section(&mut self, name: &str, cursor: &mut Cursor<'_>) -> Result<()> {
        let section = self.program.section(Section::named(name));
        self.subsection(section, cursor)
    }

    /// Switches to the subsection of `section` whose number follows, or to its first.
    pub(super) fn subsection(&mut self, section: usize, cursor: &mut Cursor<'_>) -> Result<()> {
        let number = if cursor.at_end() { 0 } else { self.program.constant(cursor)? };
        let subsection = self.program.subsection(section, number);
        self.switch_to(subsection);
        Ok(())
    }

    /// `.section name, "flags", @type, entry size, group, comdat`
    pub(super) fn section(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        let location = cursor.location();
        let mut header = Section::named(section_name(cursor)?);
        let has_attributes = cursor.eat(b',');
        if has_attributes {
            self.section_attributes(&mut header, cursor)?;
        }
        cursor.expect_end()?;
        if crate::section::INITIAL_SECTIONS.contains(&&*header.name) && header.group.is_none() {
            self.program.section(Section::named(&*header.name));
        }
        let section = self.program.section(header.clone());
        if has_attributes && self.program.sections[section].header != header {
            self.program.warn(
                location,
                format!("`{}` keeps the type and flags that it already has", header.name),
            );
        }
        self.subsection(section, cursor)
    }

    /// Adds to the attributes that `header` has by its name.
    fn section_attributes(&mut self, header: &mut Section, cursor: &mut Cursor<'_>) -> Result<()> {
        let (location, letters) = (cursor.location(), cursor.string()?);
        for letter in letters.iter().filter(|&&letter| !b"Go".contains(&letter)) {
            let Some((flag, _)) = SectionFlags::LETTERS.iter().find(|known| known.1 == *letter)
            else {
                let letter = letter.escape_ascii();
                return Err(location.error(format!(
                    "unknown section flag `{letter}`: the flags are a, w, x, M, S, T, R, e, o and G"
                )));
            };
            header.flags = header.flags | *flag;
        }
        if cursor.eat(b',') {
            header.kind = section_kind(cursor)?;
        }
        if header.flags.contains(SectionFlags::MERGE) {
            cursor.expect(b',')?;
            header.entry_size =
                self.program.constant_in(cursor, "the entry size", 1, u16::MAX.into())? as u32;
        }
        if letters.contains(&b'o') {
            cursor.expect(b',')?;
            let name = section_name(cursor)?;
            let home = self.program.symbols.fragment_of(&name).map(|fragment| {
                let section = self.program.fragments[fragment.index()].section;
                self.program.sections[section].header.name.clone()
            });
            header.link = Some(home.unwrap_or(name));
        }
        if letters.contains(&b'G') {
            cursor.expect(b',')?;
            header.group = Some(self.program.symbols.named(&cursor.name()?));
            cursor.expect(b',')?;
            cursor
                .word_if(|word| (word == b"comdat").then_some(()))
                .ok_or_else(|| cursor.expected("`comdat`"))?;
        }
        Ok(())
    }

    pub(super) fn push_section(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        self.section_stack.saved.push((self.program.current, self.section_stack.previous));
        self.section(cursor)
    }

    pub(super) fn pop_section(&mut self, at: Location) -> Result<()> {
        let saved = self.section_stack.saved.pop();
        (self.program.current, self.section_stack.previous) =
            saved.ok_or_else(|| at.error("`.popsection` has no `.pushsection` before it"))?;
        Ok(())
    }

    pub(super) fn previous_section(&mut self, at: Location) -> Result<()> {
        let previous = self.section_stack.previous;
        self.switch_to(previous.ok_or_else(|| at.error("there is no previous section"))?);
        Ok(())
    }

    /// `.ident` adds a string to `.comment`, which starts with an empty one.
    pub(super) fn ident(&mut self, cursor: &mut Cursor<'_>, at: Location) -> Result<()> {
        self.within(Section::named(".comment").with_mergeable_strings(1), 0, |parser| {
            if parser.program.subsections[parser.program.current].items.is_empty() {
                parser.program.push_bytes(&[0], at);
            }
            parser.strings(b"\0", cursor)
        })
    }
}

/// Unlike a symbol's, a section's name may have a hyphen and the like without quotes.
fn section_name(cursor: &mut Cursor<'_>) -> Result<String> {
    if cursor.peek() == b'"' {
        return Ok(cursor.name()?.into());
    }
    match cursor.take_while(|byte| is_name_byte(byte) || b"-+*@:~".contains(&byte)) {
        [] => Err(cursor.expected("the name of a section")),
        name => Ok(lossy(name).into()),
    }
}

fn section_kind(cursor: &mut Cursor<'_>) -> Result<SectionKind> {
    let location = cursor.location();
    let word = super::symbol::type_word(cursor)?;
    let known = SectionKind::WORDS.iter().find(|known| known.1.as_bytes() == word);
    let number = crate::asm::expression::integer(&word).and_then(|number| number.try_into().ok());
    known.map(|known| known.0).or(number.map(SectionKind::Processor)).ok_or_else(|| {
        location
            .error("expected @progbits, @nobits, @note, @init_array, @fini_array or @preinit_array")
    })
}
