//! `.file`, `.loc` and `.cfi_*`.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::vec::Vec;

use crate::Expr;
use crate::asm::cursor::{Cursor, lossy};
use crate::asm::parser::Parser;
use crate::asm::program::ItemKind;
use crate::asm::source::Location;
use crate::asm::symbols::Position;
use crate::asm::syntax::Result;
use crate::debug::{Directive, FrameRule, Line, SourceFile};

/// The pointer encoding that stands for no pointer.
const DW_EH_PE_OMIT: u8 = 0xff;

#[derive(Default)]
pub(in crate::asm) struct DebugState {
    files: BTreeMap<u32, SourceFile>,
    /// The last `.loc`, which waits for its instruction.
    pending_line: Option<(Line, Location)>,
    /// Whether `is_stmt 0` is in force.
    between_statements: bool,
    /// Where the last row lies, and how many rows before it lie there too.
    last_row: Option<(Position, i64)>,
    /// The open frame of each section.
    frames: BTreeMap<usize, OpenFrame>,
}

/// What the directives that are relative to the CFA's offset need to know.
struct OpenFrame {
    location: Location,
    cfa_offset: i32,
    remembered: Vec<i32>,
}

impl Parser<'_> {
    fn push_debug(&mut self, directive: Directive, location: Location) {
        self.program.push(ItemKind::Debug(Box::new(directive)), location);
    }

    pub(super) fn unsigned(&mut self, what: &str, cursor: &mut Cursor<'_>) -> Result<u32> {
        Ok(self.program.constant_in(cursor, what, 0, u32::MAX.into())? as u32)
    }

    /// `.file "name"` or `.file number "directory" "path" md5 sum`
    pub(super) fn file(&mut self, cursor: &mut Cursor<'_>, at: Location) -> Result<()> {
        if cursor.peek() == b'"' {
            let name = cursor.string()?;
            self.program.source_file.get_or_insert(name);
            return Ok(());
        }
        let mut file = SourceFile::new(self.unsigned("the number", cursor)?, cursor.string()?);
        if cursor.peek() == b'"' {
            file.directory = Some(core::mem::replace(&mut file.path, cursor.string()?));
        }
        // The checksum is optional in DWARF, and is left out.
        if cursor.word_if(|word| (word == b"md5").then_some(())).is_some() {
            cursor.word();
        }
        match self.debug.files.insert(file.number, file.clone()) {
            None => self.push_debug(Directive::File(Box::new(file)), at),
            Some(earlier) if earlier == file => {}
            Some(_) => {
                return Err(at.error(format!("file {} already has another name", file.number)));
            }
        }
        Ok(())
    }

    /// `.loc file line column options`
    pub(super) fn line(&mut self, cursor: &mut Cursor<'_>, at: Location) -> Result<()> {
        self.flush_line();
        let (location, file) = (cursor.location(), self.unsigned("the file", cursor)?);
        if !self.debug.files.contains_key(&file) {
            return Err(location.error(format!("no `.file` before this gives the number {file}")));
        }
        let mut line = Line::new(file, self.unsigned("the line", cursor)?, 0);
        if cursor.peek().is_ascii_digit() {
            line.column = self.unsigned("the column", cursor)?;
        }
        let mut view = None;
        while !cursor.at_end() {
            let location = cursor.location();
            match cursor.word() {
                b"basic_block" => line.basic_block = true,
                b"prologue_end" => line.prologue_end = true,
                b"epilogue_begin" => line.epilogue_begin = true,
                b"is_stmt" => self.debug.between_statements = self.program.constant_in(cursor, "`is_stmt`", 0, 1)? == 0,
                b"discriminator" => line.discriminator = self.unsigned("the discriminator", cursor)?,
                b"view" if matches!(cursor.peek(), b'0' | b'-') => {
                    self.program.constant_in(cursor, "the view", 0, 0)?;
                    (self.debug.last_row, view) = (None, Some(None));
                }
                b"view" => view = Some(Some(cursor.name()?)),
                _ => return Err(location.error("expected is_stmt, discriminator, view, basic_block, prologue_end or epilogue_begin")),
            }
        }
        line.is_statement = !self.debug.between_statements;
        self.debug.pending_line = Some((line, at));
        // A view is the row's rank among those at its address, so the row cannot wait.
        if view.is_some() {
            self.flush_line();
        }
        if let (Some(Some(name)), Some((_, rank))) = (view, self.debug.last_row) {
            self.program
                .symbols
                .assign(&name, Expr::constant(rank), at)
                .map_err(|error| at.error(error))?;
        }
        Ok(())
    }

    /// Gives the waiting `.loc` the current position.
    #[inline]
    pub(in crate::asm) fn flush_line(&mut self) {
        if let Some((line, location)) = self.debug.pending_line.take() {
            let position = self.program.position();
            let same_place = self.debug.last_row.filter(|last| last.0 == position);
            self.debug.last_row = Some((position, same_place.map_or(0, |last| last.1 + 1)));
            self.push_debug(Directive::Line(line), location);
        }
    }

    /// Carries out `.cfi_` followed by `name`.
    pub(super) fn frame_directive(
        &mut self,
        name: &[u8],
        cursor: &mut Cursor<'_>,
        at: Location,
    ) -> Result<()> {
        let section = self.program.current_section();
        let directive = match (name, self.debug.frames.remove(&section)) {
            (b"sections", frame) => {
                self.debug.frames.extend(frame.map(|frame| (section, frame)));
                self.frame_sections(cursor)?
            }
            (b"startproc", frame) => {
                self.debug.frames.insert(
                    section,
                    OpenFrame { location: at, cfa_offset: 0, remembered: Vec::new() },
                );
                if frame.is_some() {
                    return Err(at.error("the frame before this one has no `.cfi_endproc`"));
                }
                Directive::StartFrame {
                    bare: cursor.word_if(|word| (word == b"simple").then_some(())).is_some(),
                }
            }
            (_, None) => {
                return Err(at.error("this has no `.cfi_startproc` before it in this section"));
            }
            (b"endproc", Some(_)) => Directive::EndFrame,
            (_, Some(mut frame)) => {
                let rule = self.frame_rule(name, &mut frame, cursor, at);
                self.debug.frames.insert(section, frame);
                let Some(rule) = rule? else { return Ok(()) };
                Directive::Frame(rule)
            }
        };
        self.push_debug(directive, at);
        Ok(())
    }

    fn frame_sections(&mut self, cursor: &mut Cursor<'_>) -> Result<Directive> {
        let (mut unwind, mut debug) = (false, false);
        self.list(cursor, |_, cursor| {
            let choice = cursor.word_if(|word| match word {
                b".eh_frame" => Some(&mut unwind),
                b".debug_frame" => Some(&mut debug),
                _ => None,
            });
            choice
                .map(|chosen| *chosen = true)
                .ok_or_else(|| cursor.expected("`.eh_frame` or `.debug_frame`"))
        })?;
        Ok(Directive::FrameSections { unwind, debug })
    }

    fn frame_rule(
        &mut self,
        name: &[u8],
        frame: &mut OpenFrame,
        cursor: &mut Cursor<'_>,
        at: Location,
    ) -> Result<Option<FrameRule>> {
        let rule = match name {
            b"def_cfa" => FrameRule::Cfa(self.first_register(cursor)?, self.frame_offset(cursor)?),
            b"def_cfa_register" => FrameRule::CfaRegister(self.register(cursor)?),
            b"def_cfa_offset" => FrameRule::CfaOffset(self.frame_offset(cursor)?),
            b"adjust_cfa_offset" => {
                FrameRule::CfaOffset(frame.cfa_offset.wrapping_add(self.frame_offset(cursor)?))
            }
            b"offset" => {
                FrameRule::SavedAt(self.first_register(cursor)?, self.frame_offset(cursor)?)
            }
            b"rel_offset" => FrameRule::SavedAt(
                self.first_register(cursor)?,
                self.frame_offset(cursor)?.wrapping_sub(frame.cfa_offset),
            ),
            b"val_offset" => {
                FrameRule::ValueIs(self.first_register(cursor)?, self.frame_offset(cursor)?)
            }
            b"register" => FrameRule::SavedIn(self.first_register(cursor)?, self.register(cursor)?),
            b"restore" => FrameRule::Restore(self.register(cursor)?),
            b"undefined" => FrameRule::Undefined(self.register(cursor)?),
            b"same_value" => FrameRule::SameValue(self.register(cursor)?),
            b"return_column" => FrameRule::ReturnColumn(self.register(cursor)?),
            b"negate_ra_state" | b"window_save" => FrameRule::NegateSigning,
            b"signal_frame" => FrameRule::SignalFrame,
            b"remember_state" => {
                frame.remembered.push(frame.cfa_offset);
                FrameRule::RememberState
            }
            b"restore_state" => {
                frame.cfa_offset = frame
                    .remembered
                    .pop()
                    .ok_or_else(|| at.error("this has no `.cfi_remember_state` before it"))?;
                FrameRule::RestoreState
            }
            b"escape" => {
                let mut bytes = Vec::new();
                self.list(cursor, |parser, cursor| {
                    parser.byte(cursor).map(|byte| bytes.push(byte))
                })?;
                FrameRule::Escape(bytes.into())
            }
            b"personality" | b"lsda" => {
                let encoding = self.byte(cursor)?;
                if encoding == DW_EH_PE_OMIT {
                    return Ok(None);
                }
                cursor.expect(b',')?;
                let rule =
                    if name == b"lsda" { FrameRule::LanguageData } else { FrameRule::Personality };
                rule(encoding, self.program.symbols.named(&cursor.name()?))
            }
            _ => return Err(at.error(format!("unknown directive `.cfi_{}`", lossy(name)))),
        };
        if let FrameRule::Cfa(_, offset) | FrameRule::CfaOffset(offset) = rule {
            frame.cfa_offset = offset;
        }
        Ok(Some(rule))
    }

    fn byte(&mut self, cursor: &mut Cursor<'_>) -> Result<u8> {
        Ok(self.program.constant_in(cursor, "a byte", i8::MIN.into(), u8::MAX.into())? as u8)
    }

    fn frame_offset(&mut self, cursor: &mut Cursor<'_>) -> Result<i32> {
        Ok(self.program.constant_in(cursor, "the offset", (-i32::MAX).into(), i32::MAX.into())?
            as i32)
    }

    /// A register's name or its DWARF number.
    fn register(&mut self, cursor: &mut Cursor<'_>) -> Result<u16> {
        let target = self.program.target;
        let by_name = cursor.word_if(|word| {
            target.registers()[target.register_named(word)?.index()].dwarf_number()
        });
        by_name.map_or_else(
            || Ok(self.program.constant_in(cursor, "the register", 0, u16::MAX.into())? as u16),
            Ok,
        )
    }

    /// A register and the comma after it.
    fn first_register(&mut self, cursor: &mut Cursor<'_>) -> Result<u16> {
        let register = self.register(cursor)?;
        cursor.expect(b',').map(|()| register)
    }

    pub(in crate::asm) fn check_frames_are_closed(&mut self) {
        for frame in core::mem::take(&mut self.debug.frames).into_values() {
            self.program.report(frame.location.error("this frame has no `.cfi_endproc`"));
        }
    }
}
