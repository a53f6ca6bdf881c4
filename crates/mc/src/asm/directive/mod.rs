//! The directives. This file lists them all, and its neighbours carry them out.

mod condition;
mod data;
mod debug;
mod expansion;
mod section;
mod symbol;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

pub(super) use condition::Condition;
use data::Unit;
pub(super) use debug::DebugState;
pub(super) use expansion::Macros;
pub(super) use section::SectionStack;
use tombolo_target::ByteOrder;

use super::Operands;
use super::cursor::{Cursor, lossy};
use super::parser::Parser;
use super::source::Location;
use super::syntax::{Result, TargetDirective};
use crate::{Attribute, Binding, Visibility, Width};

impl Parser<'_> {
    /// Carries out the directive at `at`, whose `name` is in lower case and without its dot.
    pub(super) fn directive(
        &mut self,
        name: &[u8],
        cursor: &mut Cursor<'_>,
        at: Location,
    ) -> Result<()> {
        if let Some(directive) = self.program.target.directive(name) {
            return self.target_directive(directive, cursor, at);
        }
        let target = self.program.target;
        if let Some(result) =
            target.parse_directive(name, &mut Operands::new(cursor, &mut self.program, at))
        {
            return result;
        }
        match name {
            b"text" => self.standard_section(".text", cursor),
            b"data" => self.standard_section(".data", cursor),
            b"bss" => self.standard_section(".bss", cursor),
            b"section" => self.section(cursor),
            b"pushsection" => self.push_section(cursor),
            b"popsection" => self.pop_section(at),
            b"previous" => self.previous_section(at),
            b"subsection" => self.subsection(self.program.current_section(), cursor),
            b"ident" => self.ident(cursor, at),

            b"byte" | b"dc.b" => self.values(Width::Bits8, cursor),
            b"2byte" | b"short" | b"hword" | b"dc.w" => self.values(Width::Bits16, cursor),
            b"4byte" | b"long" | b"int" | b"dc.l" => self.values(Width::Bits32, cursor),
            b"8byte" | b"quad" => self.values(Width::Bits64, cursor),
            b"float" | b"single" => self.floats(Width::Bits32, cursor),
            b"double" => self.floats(Width::Bits64, cursor),
            b"uleb128" | b"sleb128" => self.leb128_values(name[0] == b's', cursor),
            b"ascii" => self.strings(b"", cursor),
            b"asciz" | b"string" => self.strings(b"\0", cursor),
            b"space" | b"skip" | b"zero" => self.space(cursor),
            b"fill" => self.fill(cursor),
            b"org" => self.origin(cursor),
            b"align" | b"p2align" => self.align(Unit::PowerOfTwo, Width::Bits8, cursor, at),
            b"p2alignw" => self.align(Unit::PowerOfTwo, Width::Bits16, cursor, at),
            b"p2alignl" => self.align(Unit::PowerOfTwo, Width::Bits32, cursor, at),
            b"balign" => self.align(Unit::Bytes, Width::Bits8, cursor, at),
            b"balignw" => self.align(Unit::Bytes, Width::Bits16, cursor, at),
            b"balignl" => self.align(Unit::Bytes, Width::Bits32, cursor, at),
            b"incbin" => self.include_bytes(cursor, at),

            b"global" | b"globl" => self.bind(Binding::Global, cursor),
            b"weak" => self.bind(Binding::Weak, cursor),
            b"local" => self.bind(Binding::Local, cursor),
            b"hidden" => self.restrict(Visibility::Hidden, cursor),
            b"protected" => self.restrict(Visibility::Protected, cursor),
            b"internal" => self.restrict(Visibility::Internal, cursor),
            b"type" => self.symbol_type(cursor),
            b"size" => self.symbol_size(cursor),
            b"set" | b"equ" => self.set(cursor),
            b"equiv" => self.set_once(cursor),
            b"weakref" => self.weak_reference(cursor),
            b"unreq" => self.forget_register_name(cursor),
            b"comm" | b"common" => self.common(cursor),
            b"lcomm" => self.local_common(cursor),

            b"macro" => self.define_macro(cursor, at),
            b"purgem" => self.purge_macro(cursor),
            b"exitm" => self.exit_macro(at),
            b"rept" | b"rep" => self.repeat(cursor, at),
            b"irp" | b"irep" => self.repeat_for_arguments(cursor, at),
            b"irpc" | b"irepc" => self.repeat_for_characters(cursor, at),
            b"endm" => Err(at.error("`.endm` has no `.macro` before it")),
            b"endr" => Err(at.error("`.endr` has no `.rept` or `.irp` before it")),
            b"include" => self.include(cursor, at),
            b"end" => {
                self.leave(0);
                Ok(())
            }

            b"file" => self.file(cursor, at),
            b"loc" => self.line(cursor, at),
            [b'c', b'f', b'i', b'_', name @ ..] => self.frame_directive(name, cursor, at),

            b"err" | b"error" => Err(at.error(message(cursor)?)),
            b"warning" | b"print" => message(cursor).map(|message| self.program.warn(at, message)),
            // Every undefined symbol is external, and there is no listing to steer.
            b"extern" | b"list" | b"nolist" | b"title" | b"sbttl" | b"psize" | b"eject" => {
                self.target_directive(TargetDirective::Hint, cursor, at)
            }
            // Without this table, a linker takes the address of every symbol to matter.
            b"addrsig" | b"addrsig_sym" => self.target_directive(TargetDirective::Hint, cursor, at),
            _ if condition::is_conditional(name) => self.conditional(name, cursor, at),
            _ => Err(at.error(format!(
                "unknown directive `{}`",
                lossy(cursor.since(at).trim_ascii_end())
            ))),
        }
    }

    fn target_directive(
        &mut self,
        directive: TargetDirective,
        cursor: &mut Cursor<'_>,
        at: Location,
    ) -> Result<()> {
        match directive {
            TargetDirective::AlignedData(width) => self.aligned_values(width, cursor, at),
            TargetDirective::UnalignedData(width) => self.values(width, cursor),
            TargetDirective::ByteOrder(order) if order == self.program.byte_order => Ok(()),
            TargetDirective::ByteOrder(ByteOrder::Big) => Err(
                at.error("this source is for a big-endian target, and the target is little-endian")
            ),
            TargetDirective::ByteOrder(ByteOrder::Little) => Err(
                at.error("this source is for a little-endian target, and the target is big-endian")
            ),
            TargetDirective::Literals => {
                self.program.place_literals();
                Ok(())
            }
            TargetDirective::Attribute => self.attribute(cursor),
            TargetDirective::VariantConvention => {
                let symbol = self.program.symbols.named(&cursor.name()?);
                self.program.symbols.attributes_mut(symbol).has_variant_convention = true;
                Ok(())
            }
            TargetDirective::Hint => {
                cursor.skip_statement();
                Ok(())
            }
        }
    }

    /// Reads `tag, number` or `tag, "text"`.
    fn attribute(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        let tag = self.unsigned("the tag", cursor)?;
        cursor.expect(b',')?;
        let value = match cursor.peek() {
            b'"' => {
                Attribute::Text(cursor.string()?.into_iter().take_while(|&it| it != 0).collect())
            }
            _ => Attribute::Number(self.unsigned("the value", cursor)?),
        };
        self.program.attributes.insert(tag, value);
        Ok(())
    }

    /// Calls `item` for each item of a list with commas, which may be empty.
    fn list<'t>(
        &mut self,
        cursor: &mut Cursor<'t>,
        mut item: impl FnMut(&mut Self, &mut Cursor<'t>) -> Result<()>,
    ) -> Result<()> {
        let mut more = !cursor.at_end();
        while more {
            item(self, cursor)?;
            more = cursor.eat(b',');
        }
        Ok(())
    }

    /// Reads the name of a file, and gives it with the file's contents.
    fn load(&mut self, cursor: &mut Cursor<'_>) -> Result<(String, Vec<u8>)> {
        let (location, name) = (cursor.location(), lossy(&cursor.string()?).into_owned());
        match (self.loader)(&name) {
            Ok(contents) => Ok((name, contents)),
            Err(reason) => Err(location.error(format!("cannot read `{name}`: {reason}"))),
        }
    }
}

/// Whether a comma and another argument follow. An argument between two commas is left out.
fn has_argument(cursor: &mut Cursor<'_>) -> bool {
    cursor.eat(b',') && !cursor.at_end_of_item()
}

fn message(cursor: &mut Cursor<'_>) -> Result<String> {
    if cursor.at_end() {
        return Ok("the source reached this directive".into());
    }
    Ok(lossy(&cursor.string()?).into())
}
