//! The unwind tables of ARM's exception handling ABI, made from `.fnstart`, `.save` and the rest.
//!
//! Each function gets two words in `.ARM.exidx`: its address, and how to undo its prologue. That is
//! a short program, which stands in the word itself if it has at most three bytes, and otherwise
//! in `.ARM.extab`.

use alloc::format;
use alloc::vec;
use alloc::vec::Vec;

use tombolo_mc::asm::uleb128;
use tombolo_mc::{
    Expr, Inst, Note, NoteError, Operand, Section, SectionFlags, SectionKind, Streamer, Width,
};
use tombolo_target::Reg;

use crate::{modifier, opcode, reg};

const SHT_ARM_EXIDX: u32 = 0x7000_0001;
const EXIDX_CANTUNWIND: i64 = 1;

/// The operation that ends a program, and pads it to whole words.
const FINISH: u8 = 0xb0;

pub(crate) fn write_tables(notes: &[Note], out: &mut dyn Streamer) -> Result<(), NoteError> {
    let mut open: Option<Function<'_>> = None;
    for note in notes {
        match (note.inst.opcode(), &mut open) {
            (opcode::DEPEND | opcode::IT, _) => {}
            (opcode::FNSTART, None) => open = Some(Function::new(note)),
            (opcode::FNSTART, Some(_)) => {
                return Err(note.error("the function before this one has no `.fnend`"));
            }
            (_, None) => return Err(note.error("this has no `.fnstart` before it")),
            (opcode::FNEND, Some(function)) => {
                function.write(out).map_err(|reason| note.error(reason))?;
                open = None;
            }
            (_, Some(function)) => function.add(&note.inst).map_err(|reason| note.error(reason))?,
        }
    }
    open.map_or(Ok(()), |function| Err(function.start.error("this function has no `.fnend`")))
}

#[derive(Clone, Copy)]
enum Personality {
    /// The first of the ABI's routines whose program is long enough.
    Automatic,
    Numbered(u8),
    Named(Expr),
    CannotUnwind,
}

struct Function<'a> {
    start: &'a Note,
    personality: Personality,
    /// The operations, in the order of the prologue. They run in the opposite one.
    operations: Vec<Vec<u8>>,
    /// How far the stack pointer has moved, and how much of that no operation undoes yet.
    depth: i64,
    pending: i64,
    /// The frame pointer, and its depth.
    frame: Option<(Reg, i64)>,
}

impl<'a> Function<'a> {
    fn new(start: &'a Note) -> Self {
        let personality = Personality::Automatic;
        Self { start, personality, operations: Vec::new(), depth: 0, pending: 0, frame: None }
    }

    fn add(&mut self, inst: &Inst) -> Result<(), &'static str> {
        use Operand::{Imm, Reg};
        match (inst.opcode(), inst.operands()) {
            (opcode::CANTUNWIND, _) => self.choose(Personality::CannotUnwind)?,
            (opcode::PERSONALITY, &[Operand::Expr(routine)]) => {
                self.choose(Personality::Named(routine))?
            }
            (opcode::PERSONALITY_INDEX, &[Imm(index)]) => {
                self.choose(Personality::Numbered(index as u8))?
            }
            (opcode::PAD, &[Imm(bytes)]) => {
                (self.depth, self.pending) = (self.depth + bytes, self.pending + bytes)
            }
            (opcode::SAVE, &[Imm(list)]) => self.save(list as u16),
            (opcode::VSAVE, &[Imm(list)]) => self.save_doubles(list as u32),
            (opcode::SETFP, &[Reg(new), Reg(base), Imm(offset)]) => {
                let known = [self.frame, Some((reg::SP, self.depth))].into_iter().flatten();
                let (_, depth) = known
                    .rev()
                    .find(|known| known.0 == base)
                    .ok_or("the base must be `sp` or the frame pointer")?;
                self.frame = Some((new, depth - offset));
            }
            (opcode::MOVSP, &[Reg(copy), Imm(offset)])
                if copy != reg::SP && self.frame.is_none() =>
            {
                self.flush();
                self.adjust(-offset);
                self.operations.push(vec![0x90 | copy.index() as u8]);
            }
            (opcode::MOVSP, _) => {
                return Err("`.movsp` needs a register other than `sp`, and no `.setfp` before it");
            }
            _ => return Err("this needs a symbol for a routine, and a number for anything else"),
        }
        Ok(())
    }

    fn choose(&mut self, personality: Personality) -> Result<(), &'static str> {
        match core::mem::replace(&mut self.personality, personality) {
            Personality::Automatic => Ok(()),
            _ => Err(
                "a function has only one of `.cantunwind`, `.personality` and `.personalityindex`",
            ),
        }
    }

    /// Undoes the padding so far.
    fn flush(&mut self) {
        let pending = core::mem::take(&mut self.pending);
        self.adjust(pending);
    }

    /// Adds the operations that add `bytes` to the stack pointer.
    fn adjust(&mut self, mut bytes: i64) {
        if bytes > 0x200 {
            let words = (bytes - 0x204) as u64 / 4;
            return self.operations.push([0xb2].into_iter().chain(uleb128(words)).collect());
        }
        while bytes != 0 {
            let step = bytes.clamp(-0x100, 0x100);
            self.operations
                .push(vec![if step < 0 { 0x40 } else { 0 } | (step.abs() / 4 - 1) as u8]);
            bytes -= step;
        }
    }

    fn save(&mut self, list: u16) {
        self.flush();
        self.depth += 4 * i64::from(list.count_ones());
        // The short form takes R4 up to some register, with or without LR.
        let (high, link) = (list >> 4, 1 << (reg::LR.index() - 4));
        match high & !link {
            run @ 1..=0xff if (run + 1).is_power_of_two() => {
                self.operations
                    .push(vec![if run == high { 0xa0 } else { 0xa8 } | run.ilog2() as u8]);
            }
            _ if high != 0 => self.operations.push((0x8000 | high).to_be_bytes().into()),
            _ => {}
        }
        if list & 15 != 0 {
            self.operations.push(vec![0xb1, list as u8 & 15]);
        }
    }

    /// `list` has no gaps.
    fn save_doubles(&mut self, list: u32) {
        self.flush();
        self.depth += 8 * i64::from(list.count_ones());
        for (operation, bank) in [(0xc8, list >> 16), (0xc9, list & 0xffff)] {
            if bank != 0 {
                self.operations.push(vec![
                    operation,
                    (bank.trailing_zeros() << 4 | (bank.count_ones() - 1)) as u8,
                ]);
            }
        }
    }

    /// The program's words, with the header that its routine expects, and that routine.
    fn program(&mut self) -> Result<(Vec<u32>, Personality), &'static str> {
        match self.frame {
            Some((reg, depth)) => {
                self.adjust(depth - (self.depth - self.pending));
                self.operations.push(vec![0x90 | reg.index() as u8]);
            }
            None => self.flush(),
        }
        let operations = Vec::from_iter(self.operations.iter().rev().flatten().copied());
        let personality = match self.personality {
            Personality::Automatic => Personality::Numbered((operations.len() > 3).into()),
            chosen => chosen,
        };
        let more_words =
            |header: usize| u8::try_from((header + operations.len() - 1) / 4).map_err(|_| TOO_LONG);
        let mut bytes = match personality {
            Personality::Numbered(0) if operations.len() > 3 => return Err(TOO_LONG),
            Personality::Numbered(0) => vec![0x80],
            Personality::Numbered(index) => vec![0x80 | index, more_words(2)?],
            _ => vec![more_words(1)?],
        };
        bytes.extend(&operations);
        bytes.resize(bytes.len().next_multiple_of(4), FINISH);
        Ok((
            bytes.as_chunks().0.iter().map(|&word| u32::from_be_bytes(word)).collect(),
            personality,
        ))
    }

    fn write(&mut self, out: &mut dyn Streamer) -> Result<(), &'static str> {
        let (words, personality) = self.program()?;
        let code = &self.start.section;
        let enter = |out: &mut dyn Streamer, table: Section| {
            out.switch_section(&code.group().into_iter().fold(table, Section::with_group));
            out.align(4);
        };
        let table = |prefix: &str, kind| {
            let suffix = if code.name() == ".text" { "" } else { code.name() };
            Section::new(format!("{prefix}{suffix}"), kind, SectionFlags::ALLOCATE)
        };
        let relative = |address: Expr| address.with_modifier(modifier::RELATIVE_31);
        let entry = match personality {
            Personality::CannotUnwind => Expr::constant(EXIDX_CANTUNWIND),
            Personality::Numbered(0) => Expr::constant(words[0].into()),
            _ => {
                enter(out, table(".ARM.extab", SectionKind::Bytes));
                let label = out.label();
                out.place(label);
                // The ABI's routines read a list of handlers after the program, which 0 ends.
                let (routine, end) = match personality {
                    Personality::Named(routine) => (Some(relative(routine)), None),
                    _ => (None, Some(0)),
                };
                let words = words.into_iter().chain(end).map(|word| Expr::constant(word.into()));
                routine.into_iter().chain(words).for_each(|word| out.value(word, Width::Bits32));
                relative(label.into())
            }
        };
        enter(
            out,
            table(".ARM.exidx", SectionKind::Processor(SHT_ARM_EXIDX)).with_link(code.name()),
        );
        if let Personality::Numbered(index) = personality {
            let routine = out.symbol(&format!("__aeabi_unwind_cpp_pr{index}"));
            out.instruction(&Inst::new(opcode::DEPEND).with(routine));
        }
        out.value(relative(self.start.label.into()), Width::Bits32);
        out.value(entry, Width::Bits32);
        Ok(())
    }
}

const TOO_LONG: &str = "the prologue takes more steps than its personality routine can hold";
