//! Hexagon's assembly language, as LLVM reads and writes it.

mod choose;
mod lexer;

use alloc::vec::Vec;

use lexer::Statement;
use smallvec::SmallVec;
use tombolo_mc::asm::{Mark, Operands, Syntax, SyntaxError, TargetDirective};
use tombolo_mc::{Inst, Width};

use crate::packet::{self, WIDTH, rules};
use crate::{Packet, Variant, fixup, form, opcode, reg};

type Result<T = ()> = core::result::Result<T, SyntaxError>;

impl Syntax for Variant {
    /// Every instruction is in a packet, which [`parse_bundle`](Self::parse_bundle) reads.
    fn parse_instruction(&self, _: &[u8], text: &mut Operands<'_, '_, '_>) -> Result<Inst> {
        Err(text.error_at_mnemonic("an instruction of Hexagon must be read as a packet"))
    }

    fn directive(&self, name: &[u8]) -> Option<TargetDirective> {
        Some(match name {
            b"word" => TargetDirective::UnalignedData(Width::Bits32),
            b"half" | b"hword" => TargetDirective::UnalignedData(Width::Bits16),
            b"attribute" => TargetDirective::Attribute,
            b"falign" => TargetDirective::Hint,
            _ => return None,
        })
    }

    fn starts_bundle(&self, word: &[u8], rest: &[u8]) -> bool {
        let name = lexer::word(word);
        match rest {
            [b'{' | b'}', ..] => word.is_empty(),
            // A label may have the name of a register, but not of a pair.
            [b':', low @ ..] => {
                reg::by_name(&[word, b":", lexer::word(low)].concat()).is_some()
                    || lexer::is_hvx(word) && low.first().is_some_and(u8::is_ascii_digit)
            }
            _ => reg::by_name(name).is_some() || lexer::is_hvx(name),
        }
    }

    fn parse_bundle(&self, text: &mut Operands<'_, '_, '_>, insts: &mut Vec<Inst>) -> Result {
        let mut reader =
            Reader { start: text.mark(), packet: Packet::new(), marks: SmallVec::new() };
        if text.eat(b'{') {
            reader.body(text).inspect_err(|_| skip_packet(text))?;
            reader.suffixes(text)?;
        } else if text.peek() == b'}' {
            return Err(text.error_at(reader.start, "no packet is open"));
        } else {
            reader.instruction(text)?;
            if !text.at_end() {
                return Err(text.expected("the end of the statement"));
            }
        }
        let Reader { start, mut packet, marks } = reader;
        rules::check(packet.insts()).map_err(|it| text.error_at(marks[it.position], it.rule))?;
        packet.form_compounds();
        insts.extend(packet.arrange().map_err(|rule| text.error_at(start, rule))?);
        Ok(())
    }

    fn widen(&self, bundle: &mut Vec<Inst>, position: usize, distance: Option<i64>) -> bool {
        let inst = &bundle[position];
        let fields = opcode::row(inst.opcode()).operands();
        let Some(kind) = fields.iter().find_map(|field| field.fixup()) else { return false };
        let reach = fixup::row(kind).reach();
        // The linker can bridge what the longest branches miss.
        let reaches = distance
            .map_or(kind == fixup::BRANCH_22, |it| (reach.min()..=reach.max()).contains(&it));
        let Some(wider) = form::extend(inst).filter(|it| !reaches && it.opcode() != inst.opcode())
        else {
            return false;
        };
        if packet::words(bundle) < WIDTH {
            bundle[position] = wider;
            return true;
        }
        // The parts of a compound reach further, and one of them may fit a duplex instead.
        let parts = Vec::from_iter(form::parts(inst));
        let is_compound = parts.len() == 2;
        let mut apart = bundle.clone();
        apart.splice(position..=position, parts);
        match Packet::from_iter(apart).arrange() {
            Ok(apart) if is_compound => *bundle = apart,
            _ => return false,
        }
        true
    }
}

struct Reader {
    start: Mark,
    packet: Packet,
    /// Where each of the packet's instructions is written.
    marks: SmallVec<[Mark; WIDTH]>,
}

impl Reader {
    /// Reads up to the closing brace, and takes that.
    fn body(&mut self, text: &mut Operands<'_, '_, '_>) -> Result {
        loop {
            if !text.next_statement() || text.peek() == b'{' {
                return Err(text.error_at(self.start, "this packet is never closed"));
            }
            let (mark, rest) = (text.mark(), text.rest());
            let is_label = lexer::register(rest).is_none()
                && rest[lexer::word(rest).len()..].starts_with(b":");
            match text.peek() {
                b'}' => return text.expect(b'}'),
                b'#' => text.advance(rest.iter().take_while(|it| !b"\r\n".contains(it)).count()),
                next if next == b'.' || is_label => {
                    return Err(text.error_at(mark, "a packet cannot hold a label or a directive"));
                }
                _ => self.instruction(text)?,
            }
        }
    }

    fn instruction(&mut self, text: &mut Operands<'_, '_, '_>) -> Result {
        let (start, mut statement) = (text.mark(), Statement::read(text)?);
        // A listing shows extenders, whose bits the next instruction has too.
        let has_extender = &*statement.shape == b"immext(#)";
        let mut mark = start;
        if has_extender {
            text.next_statement();
            (mark, statement) = (text.mark(), Statement::read(text)?);
        }
        let mut inst = choose::choose(&statement, mark, text)?;
        if has_extender {
            let stray = || text.error_at(start, "the next instruction cannot take this extender");
            inst = form::extend(&inst).ok_or_else(stray)?;
        }
        self.packet.push(inst);
        self.marks.push(mark);
        Ok(())
    }

    fn suffixes(&mut self, text: &mut Operands<'_, '_, '_>) -> Result {
        while text.eat(b':') {
            let mark = text.mark();
            let opcodes = text.word(|word| match &*word.to_ascii_lowercase() {
                b"endloop0" => Some(&[opcode::ENDLOOP0][..]),
                b"endloop1" => Some(&[opcode::ENDLOOP1][..]),
                b"endloop01" => Some(&[opcode::ENDLOOP0, opcode::ENDLOOP1][..]),
                b"mem_noshuf" => Some(&[opcode::MEM_NOSHUF][..]),
                _ => None,
            });
            for &opcode in
                opcodes.ok_or_else(|| text.expected("endloop0, endloop1 or mem_noshuf"))?
            {
                if !packet::has(self.packet.insts(), opcode) {
                    self.packet.push(Inst::new(opcode));
                    self.marks.push(mark);
                }
            }
        }
        Ok(())
    }
}

/// Moves to the closing brace of a packet that has an error, or to the start of the next.
fn skip_packet(text: &mut Operands<'_, '_, '_>) {
    while text.next_statement() && !matches!(text.peek(), b'{' | b'}') {
        text.advance(1);
    }
}
