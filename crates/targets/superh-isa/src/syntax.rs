//! SuperH assembly, as GNU as spells it.
//!
//! An instruction's text is read once, into its *shape* (the punctuation, with a blank for each
//! register or value) and its *atoms* (what fills the blanks). The rows' syntax is read the same
//! way at compile time, so choosing a row is a search by mnemonic and shape and a look at a few
//! registers.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use tombolo_mc::asm::{Operands, Syntax, SyntaxError, TargetDirective};
use tombolo_mc::{Inst, Operand, Width};
use tombolo_target::{ByteOrder, Flags, Opcode, OperandRow, Reg, Row};

use crate::cpu::feature;
use crate::form::{self, Atom, Form, Shape, Word};
use crate::{Cpu, Variant, class, opcode};

impl Syntax for Variant {
    fn comment_character(&self) -> u8 {
        b'!'
    }

    fn parse_instruction(
        &self,
        mnemonic: &[u8],
        operands: &mut Operands<'_, '_, '_>,
    ) -> Result<Inst, SyntaxError> {
        let name = || String::from_utf8_lossy(mnemonic);
        let forms = form::with_mnemonic(canonical(Word::new(mnemonic)));
        if forms.is_empty() {
            return Err(operands.error_at_mnemonic(format!("unknown instruction `{}`", name())));
        }
        let written = Written::read(operands)?;
        let Some(inst) = forms.iter().find_map(|form| written.instruction(form)) else {
            return Err(operands.error_at_operands(format!(
                "`{}` has no such operands: {}",
                name(),
                self.list_forms(forms)
            )));
        };
        if !self.cpu().has(inst.opcode()) {
            let users = Cpu::ALL.iter().filter(|cpu| cpu.has(inst.opcode())).map(|cpu| cpu.name());
            return Err(operands.error_at_mnemonic(format!(
                "{} does not have `{}`: it needs {}",
                self.cpu(),
                manual_syntax(opcode::row(inst.opcode())),
                one_of(users.collect()),
            )));
        }
        Ok(inst)
    }

    #[inline]
    fn directive(&self, name: &[u8]) -> Option<TargetDirective> {
        use TargetDirective::{AlignedData, UnalignedData};
        Some(match name {
            b"word" | b"short" | b"hword" => AlignedData(Width::Bits16),
            b"long" | b"int" => AlignedData(Width::Bits32),
            b"quad" => AlignedData(Width::Bits64),
            b"uaword" => UnalignedData(Width::Bits16),
            b"ualong" => UnalignedData(Width::Bits32),
            b"uaquad" => UnalignedData(Width::Bits64),
            b"big" => TargetDirective::ByteOrder(ByteOrder::Big),
            b"little" => TargetDirective::ByteOrder(ByteOrder::Little),
            // `.uses` helps a linker that shortens calls.
            b"uses" | b"import" | b"form" | b"heading" | b"page" | b"program" => {
                TargetDirective::Hint
            }
            _ => return None,
        })
    }

    /// The 8 bits after a `#` may be written signed or unsigned, or as the 32-bit word that they
    /// extend to. An unsigned mask may also be the complement of one, as in `and #~0x80,r0`.
    fn immediate(&self, opcode: Opcode, operand: &OperandRow, value: i64) -> i64 {
        if operand.accepts(value) || !opcode::row(opcode).syntax().contains('#') {
            return value;
        }
        let word = u32::try_from(value).map_or(value, |word| i64::from(word as i32));
        match (operand.accepts(-1), word) {
            (true, -128..=255) => (word as i8).into(),
            (false, -256..=255) => (word as u8).into(),
            _ => value,
        }
    }

    /// The opposite branch skips a `bra`, whose slot is that of the original or else a `nop`.
    fn long_branch(&self, branch: &Inst) -> Option<Vec<Inst>> {
        let opposite = Inst::new(match branch.opcode() {
            opcode::BT | opcode::BT_S => opcode::BF,
            opcode::BF | opcode::BF_S => opcode::BT,
            _ => return None,
        });
        let jump = Inst::new(opcode::BRA).with(*branch.operands().first()?);
        Some(match branch.row(self).has(Flags::DELAYED) {
            true => [opposite.with(0), jump].into(),
            false => [opposite.with(2), jump, Inst::new(opcode::NOP)].into(),
        })
    }

    fn slot_objection(&self, opcode: Opcode) -> Option<&'static str> {
        let row = opcode::row(opcode);
        match opcode {
            _ if !row.has(Flags::NOT_IN_SLOT) => None,
            opcode::LDC_SR | opcode::LDC_SR_INC
                if !self.cpu().features().contains(feature::SH4) =>
            {
                None
            }
            opcode::MOVA | opcode::LOAD_W_PC | opcode::LOAD_L_PC => Some(
                "the PC is not its own address there; put it before the branch, and fill the slot with `nop` or an instruction that does not read the PC",
            ),
            _ if row.has(Flags::CONTROL_FLOW) || opcode == opcode::TRAPA => Some(
                "a slot takes `nop`, or any instruction that neither branches, traps nor reads the PC",
            ),
            _ => Some(
                "this processor traps on it there; put it before the branch, and fill the slot with `nop` or an ordinary instruction",
            ),
        }
    }
}

/// The mnemonic that the table has for another spelling.
#[inline]
fn canonical(mnemonic: Word) -> Word {
    const SPELLINGS: [(Word, Word); 6] = [
        (Word::new(b"bt/s"), Word::new(b"bt.s")),
        (Word::new(b"bf/s"), Word::new(b"bf.s")),
        (Word::new(b"muls"), Word::new(b"muls.w")),
        (Word::new(b"mulu"), Word::new(b"mulu.w")),
        (Word::new(b"fmov.s"), Word::new(b"fmov")),
        (Word::new(b"fmov.d"), Word::new(b"fmov")),
    ];
    SPELLINGS.iter().find(|spelling| spelling.0 == mnemonic).map_or(mnemonic, |spelling| spelling.1)
}

/// The operands of one instruction, as they are written.
struct Written {
    shape: Shape,
    atoms: [Operand; form::MAX_ATOMS],
    count: usize,
}

impl Written {
    #[inline]
    fn read(operands: &mut Operands<'_, '_, '_>) -> Result<Self, SyntaxError> {
        let mut written =
            Self { shape: Shape::EMPTY, atoms: [Operand::Imm(0); form::MAX_ATOMS], count: 0 };
        let mut more = !operands.at_end();
        while more {
            written.operand(operands)?;
            more = written.mark(operands, b',');
        }
        if operands.at_end() {
            Ok(written)
        } else {
            Err(operands.expected("`,` or the end of the statement"))
        }
    }

    #[inline]
    fn operand(&mut self, operands: &mut Operands<'_, '_, '_>) -> Result<(), SyntaxError> {
        if self.mark(operands, b'#') {
            self.push(operands.expression()?.into());
        } else if operands.eat(b'@') {
            self.address(operands)?;
        } else {
            self.push(atom(operands)?);
        }
        Ok(())
    }

    /// Reads what follows an `@`.
    fn address(&mut self, operands: &mut Operands<'_, '_, '_>) -> Result<(), SyntaxError> {
        if !operands.eat(b'(') {
            self.shape = self.shape.then(b'@');
            self.mark(operands, b'-');
            self.push(register(operands)?.into());
            self.mark(operands, b'+');
            return Ok(());
        }
        let offset = atom(operands)?;
        operands.expect(b',')?;
        if let Operand::Expr(offset) = offset
            && operands.word(|word| word.eq_ignore_ascii_case(b"pc").then_some(())).is_some()
        {
            // `@(8,pc)` is `.+8`, while `@(label,pc)` is an old way to write `label`.
            self.push(
                offset.as_constant().map_or(offset, |bytes| operands.here().plus(bytes)).into(),
            );
            return operands.expect(b')');
        }
        self.shape = self.shape.then(b'@').then(b'(');
        self.push(offset);
        self.shape = self.shape.then(b',');
        self.push(register(operands)?.into());
        self.shape = self.shape.then(b')');
        operands.expect(b')')
    }

    /// Takes `punctuation` if it is next.
    #[inline]
    fn mark(&mut self, operands: &mut Operands<'_, '_, '_>, punctuation: u8) -> bool {
        let found = operands.eat(punctuation);
        if found {
            self.shape = self.shape.then(punctuation);
        }
        found
    }

    #[inline]
    fn push(&mut self, atom: Operand) {
        if let Some(slot) = self.atoms.get_mut(self.count) {
            *slot = atom;
        }
        self.count += 1;
        self.shape = self.shape.then_atom();
    }

    /// The instruction that these operands make with `form`, if they fit it.
    #[inline]
    fn instruction(&self, form: &Form) -> Option<Inst> {
        if form.shape != self.shape || self.count > form::MAX_ATOMS {
            return None;
        }
        let mut inst = Inst::new(form.opcode);
        for (expected, &atom) in form.atoms.iter().zip(&self.atoms[..self.count]) {
            match (*expected, atom) {
                (Atom::Fixed(fixed), Operand::Reg(reg)) if reg == fixed => {}
                (Atom::Register(class), Operand::Reg(reg))
                    if class::ROWS[class.index()].contains(reg) =>
                {
                    inst.push(reg)
                }
                (Atom::Value, Operand::Expr(value)) => inst.push(value),
                _ => return None,
            }
        }
        Some(inst)
    }
}

#[inline]
fn atom(operands: &mut Operands<'_, '_, '_>) -> Result<Operand, SyntaxError> {
    match operands.word(form::register) {
        Some(reg) => Ok(reg.into()),
        None => operands.expression().map(Operand::from),
    }
}

#[inline]
fn register(operands: &mut Operands<'_, '_, '_>) -> Result<Reg, SyntaxError> {
    operands.word(form::register).ok_or_else(|| operands.expected("a register"))
}

impl Variant {
    /// Tells what a mnemonic takes: on this processor, or on any if this one lacks it.
    fn list_forms(&self, forms: &[Form]) -> String {
        let lacks_all = !forms.iter().any(|form| self.cpu().has(form.opcode));
        let texts: Vec<_> = (forms.iter().filter(|form| lacks_all || self.cpu().has(form.opcode)))
            .map(|form| format!("`{}`", manual_syntax(opcode::row(form.opcode))))
            .collect();
        format!("write {}", one_of(texts.iter().map(String::as_str).collect()))
    }
}

/// A row's syntax as the manual writes it, such as `mov.l @(disp,Rm),Rn`.
fn manual_syntax(row: &Row) -> String {
    let mut text = String::new();
    for (index, part) in row.syntax().split(['{', '}']).enumerate() {
        text += &match (index % 2, part.split_once(':')) {
            (0, _) => part.into(),
            (_, None) => format!("R{part}"),
            (_, Some((letter, "bank"))) => format!("R{letter}_BANK"),
            (_, Some((_, "pc" | "pool2" | "pool4"))) => "label".into(),
            (_, Some(("i", _))) => "imm".into(),
            (_, Some(("d", _))) => "disp".into(),
            (_, Some((letter, kind))) => kind.to_uppercase() + letter,
        };
    }
    text
}

/// `a`, `a or b`, `a, b or c`.
fn one_of(mut choices: Vec<&str>) -> String {
    let last = choices.pop().unwrap_or_default();
    if choices.is_empty() { last.into() } else { format!("{} or {last}", choices.join(", ")) }
}
