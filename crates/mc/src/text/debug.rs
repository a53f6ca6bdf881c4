//! Debug directives as text.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;

use super::{TextStreamer, emit, spell, string};
use crate::debug::{Directive, FrameRule, Line};

impl TextStreamer<'_> {
    pub(super) fn print_debug(&mut self, directive: &Directive) {
        match directive {
            Directive::File(file) => {
                let directory = file.directory.as_ref().map(|name| format!("{} ", string(name)));
                let directory = directory.unwrap_or_default();
                emit!(self, "\t.file\t{} {directory}{}", file.number, string(&file.path));
            }
            Directive::Line(line) => self.print_line(line),
            &Directive::FrameSections { unwind, debug } => {
                let names = [unwind.then_some(".eh_frame"), debug.then_some(".debug_frame")];
                let names: Vec<_> = names.into_iter().flatten().collect();
                emit!(self, "\t.cfi_sections\t{}", names.join(","));
            }
            Directive::StartFrame { bare: false } => emit!(self, "\t.cfi_startproc"),
            Directive::StartFrame { bare: true } => emit!(self, "\t.cfi_startproc\tsimple"),
            Directive::Frame(rule) => {
                let rule = self.frame_rule(rule);
                emit!(self, "\t.cfi_{rule}");
            }
            Directive::EndFrame => emit!(self, "\t.cfi_endproc"),
        }
    }

    fn print_line(&mut self, line: &Line) {
        let changes_statement =
            core::mem::replace(&mut self.is_statement, line.is_statement) != line.is_statement;
        let options = [
            (changes_statement, if line.is_statement { " is_stmt 1" } else { " is_stmt 0" }),
            (line.basic_block, " basic_block"),
            (line.prologue_end, " prologue_end"),
            (line.epilogue_begin, " epilogue_begin"),
            (line.discriminator != 0, &format!(" discriminator {}", line.discriminator)),
        ];
        let options: String =
            options.iter().filter(|(set, _)| *set).map(|(_, text)| *text).collect();
        emit!(self, "\t.loc\t{} {} {}{options}", line.file, line.line, line.column);
    }

    fn frame_rule(&self, rule: &FrameRule) -> String {
        match rule {
            FrameRule::Cfa(register, offset) => format!("def_cfa\t{register},{offset}"),
            FrameRule::CfaRegister(register) => format!("def_cfa_register\t{register}"),
            FrameRule::CfaOffset(offset) => format!("def_cfa_offset\t{offset}"),
            FrameRule::SavedAt(register, offset) => format!("offset\t{register},{offset}"),
            FrameRule::ValueIs(register, offset) => format!("val_offset\t{register},{offset}"),
            FrameRule::SavedIn(register, holder) => format!("register\t{register},{holder}"),
            FrameRule::Restore(register) => format!("restore\t{register}"),
            FrameRule::Undefined(register) => format!("undefined\t{register}"),
            FrameRule::SameValue(register) => format!("same_value\t{register}"),
            FrameRule::RememberState => "remember_state".into(),
            FrameRule::RestoreState => "restore_state".into(),
            FrameRule::Escape(bytes) => {
                let bytes: Vec<_> = bytes.iter().map(|byte| format!("{byte:#x}")).collect();
                format!("escape\t{}", bytes.join(","))
            }
            FrameRule::ReturnColumn(register) => format!("return_column\t{register}"),
            FrameRule::NegateSigning => "negate_ra_state".into(),
            FrameRule::SignalFrame => "signal_frame".into(),
            FrameRule::Personality(encoding, symbol) => {
                format!("personality\t{encoding:#x},{}", spell(&self.names, *symbol))
            }
            FrameRule::LanguageData(encoding, symbol) => {
                format!("lsda\t{encoding:#x},{}", spell(&self.names, *symbol))
            }
        }
    }
}
