//! Reads functions from text. Whether they make sense is for the verifier to say.

use rustc_hash::FxHashMap;
use tombolo_ir::Module;
use tombolo_target::{ClassId, Opcode, Reg, RegSet};

use super::cursor::{Cursor, ParseError, Result};
use super::{even_share, mark_words, modifier_words, property_words};
use crate::{
    Align, Block, Constant, Constraint, Edge, Effect, Function, Inst, Machine, Marks, Operand,
    Properties, Register, Slot, SlotData, SlotKind, VReg,
};

/// Virtual registers keep their numbers, so a stray digit must not ask for gigabytes.
const VREG_LIMIT: usize = 1 << 26;

/// Reads every function of `text`, and declares the symbols that they name in `module`.
pub fn parse(
    text: &str,
    machine: &Machine,
    module: &mut Module,
) -> std::result::Result<Vec<Function>, ParseError> {
    let opcodes = machine.opcodes().map(|opcode| (machine.row(opcode).name(), opcode)).collect();
    let mut lines = Cursor::lines(text);
    let mut functions = Vec::new();
    while let Some(header) = lines.next() {
        let function = parse_header(header, module)?;
        let mut parser = Parser { machine, opcodes: &opcodes, module, function };
        loop {
            let mut line = lines.next().ok_or_else(|| header.error("the function has no `}`"))?;
            if line.eat("}") {
                break line.end()?;
            }
            parser.line(&mut line)?;
        }
        functions.push(parser.function);
    }
    Ok(functions)
}

fn parse_header(mut line: Cursor<'_>, module: &mut Module) -> Result<Function> {
    line.expect("func")?;
    line.expect("@")?;
    let symbol = module.declare(&line.name()?);
    let properties = line.until("{", |line| {
        let property = line.word(|word| named(property_words(Properties::all()), word));
        property.ok_or_else(|| line.expected("a property or `{`"))
    })?;
    line.end()?;
    Ok(Function::new(symbol, properties.into_iter().collect()))
}

fn named<T>(mut words: impl Iterator<Item = (String, T)>, wanted: &str) -> Option<T> {
    words.find(|(word, _)| word == wanted).map(|(_, meaning)| meaning)
}

struct Parser<'a> {
    machine: &'a Machine,
    opcodes: &'a FxHashMap<&'static str, Opcode>,
    module: &'a mut Module,
    function: Function,
}

impl Parser<'_> {
    fn line(&mut self, line: &mut Cursor<'_>) -> Result<()> {
        let start = *line;
        if let Some(number) = line.numbered("slot") {
            if number != self.function.slots().len() {
                return Err(start.expected(&format!("`slot{}`", self.function.slots().len())));
            }
            self.function.add_slot(slot_data(line)?);
            return line.end();
        }
        let label = line.numbered("block");
        let next = self.function.blocks().len();
        if label == Some(next) {
            self.block_header(line)?;
        } else if label.is_some() || next == 0 {
            return Err(start.expected(&format!("`block{next}`")));
        }
        let block = Block::new(self.function.blocks().len() - 1);
        if label.is_none() {
            if !self.function[block].edges().is_empty() {
                return Err(start.error(format!("{block} has already ended with its edges")));
            }
            let inst = self.inst(line)?;
            self.function[block].insts.push(inst);
        }
        if line.eat("->") {
            let edges = line.list(|line| self.edge(line))?;
            let share = even_share(edges.len());
            self.function[block].set_edges(edges.into_iter().map(|(mut edge, probability)| {
                edge.probability = probability.unwrap_or(share);
                edge
            }));
        }
        line.end()
    }

    fn block_header(&mut self, line: &mut Cursor<'_>) -> Result<()> {
        let params = self.vregs(line)?;
        let frequency = if line.keyword("frequency") { line.number("a frequency")? } else { 1.0 };
        let block = self.function.add_block(frequency);
        self.function[block].params = params;
        line.expect(":")
    }

    fn edge(&mut self, line: &mut Cursor<'_>) -> Result<(Edge, Option<f32>)> {
        let target = line.numbered("block").ok_or_else(|| line.expected("a block"))?;
        let mut edge = Edge::new(Block::new(target), 0.0);
        edge.set_args(self.vregs(line)?);
        let probability = line.is_at_number().then(|| line.number("a probability")).transpose()?;
        if line.eat("@") {
            edge.label = Some(self.module.declare(&line.name()?));
        }
        Ok((edge, probability))
    }

    fn inst(&mut self, line: &mut Cursor<'_>) -> Result<Inst> {
        let opcode = line.word(|word| self.opcodes.get(word).copied());
        let opcode = opcode.ok_or_else(|| line.expected("an opcode of this target"))?;
        let bare = line.is_at_end() || line.is_at("->") || line.is_at("{");
        let operands = if bare { Vec::new() } else { line.list(|line| self.operand(line))? };
        let mut inst = Inst::new(opcode, &operands);
        if line.eat("{") {
            let marks = line.until("}", |line| {
                let mark = line.word(|word| named(mark_words(Marks::all()), word));
                mark.ok_or_else(|| line.expected("a mark or `}`"))
            })?;
            inst.set_marks(marks.into_iter().collect());
        }
        Ok(inst)
    }

    fn operand(&mut self, line: &mut Cursor<'_>) -> Result<Operand> {
        Ok(if line.is_at_number() {
            Operand::Imm(line.number("a signed number of 32 bits")?)
        } else if let Some(constant) = self.constant(line)? {
            Operand::Constant(self.function.add_constant(constant))
        } else if let Some(number) = line.numbered("slot") {
            Operand::Slot(Slot::new(number))
        } else if let Some(number) = line.numbered("block") {
            Operand::Block(Block::new(number))
        } else if line.keyword("taken") {
            Operand::Taken
        } else if line.eat("table(") {
            let edges = line.until(")", |line| line.number("the number of an edge"))?;
            Operand::Table(self.function.add_table(edges.into()))
        } else if line.eat("clobbers(") {
            let runs = line.until(")", |line| self.unit_run(line))?;
            let units = runs.into_iter().fold(RegSet::EMPTY, RegSet::union);
            Operand::Clobbers(self.function.add_clobbers(units))
        } else {
            self.reg_operand(line)?
        })
    }

    fn constant(&mut self, line: &mut Cursor<'_>) -> Result<Option<Constant>> {
        if line.eat("@") {
            let symbol = self.module.declare(&line.name()?);
            let offset = if line.is_at_number() { line.number("an offset")? } else { 0 };
            return Ok(Some(Constant::Address(symbol, offset)));
        }
        let constant = if line.eat("const(") {
            Constant::Number(line.number("a signed number of 64 bits")?)
        } else if line.eat("bits(") {
            Constant::Bits(line.number("an unsigned number of 128 bits")?)
        } else if line.eat("modified(") {
            let modifier = line.word(|word| named(modifier_words(), word));
            let modifier = modifier.ok_or_else(|| line.expected("a modifier"))?;
            let inner = self.constant(line)?.ok_or_else(|| line.expected("a constant"))?;
            inner.modified(modifier)
        } else if line.eat("routine(") {
            Constant::Routine(line.name()?.into())
        } else {
            return Ok(None);
        };
        line.expect(")").map(|()| Some(constant))
    }

    fn reg_operand(&mut self, line: &mut Cursor<'_>) -> Result<Operand> {
        let effect = if line.eat("=&") {
            Effect::EarlyDef
        } else if line.eat("=") {
            Effect::Def
        } else {
            Effect::Use
        };
        if line.eat("[") {
            let reg = self.reg(line)?;
            return line.expect("]").map(|()| Operand::register(reg, effect).fixed(reg));
        }
        let register: Register =
            if line.is_at("%") { self.vreg(line)?.into() } else { self.reg(line)?.into() };
        let operand = Operand::register(register, effect);
        if !line.eat("[") {
            return Ok(operand);
        }
        let constraint = if line.eat("=") {
            Constraint::Tied(line.number("the number of an operand")?)
        } else if line.eat("+") {
            Constraint::Part(line.number("a number of units")?)
        } else {
            let reg = self.reg(line)?;
            if line.eat("?") { Constraint::Prefers(reg) } else { Constraint::Fixed(reg) }
        };
        line.expect("]").map(|()| operand.constrained(constraint))
    }

    /// A list in parentheses, or none at all.
    fn vregs(&mut self, line: &mut Cursor<'_>) -> Result<Vec<VReg>> {
        if !line.eat("(") || line.eat(")") {
            return Ok(Vec::new());
        }
        let vregs = line.list(|line| self.vreg(line))?;
        line.expect(")").map(|()| vregs)
    }

    fn vreg(&mut self, line: &mut Cursor<'_>) -> Result<VReg> {
        line.expect("%")?;
        let number = line.word(|word| word.parse().ok().filter(|&number| number < VREG_LIMIT));
        let number =
            number.ok_or_else(|| line.expected(&format!("a number below {VREG_LIMIT}")))?;
        while self.function.vreg_count() <= number {
            self.function.add_vreg(ClassId::new(0));
        }
        let vreg = VReg::new(number);
        if line.eat(":") {
            let classes = self.machine.classes();
            let index = line.word(|word| classes.iter().position(|class| class.name() == word));
            let index = index.ok_or_else(|| line.expected("a register class of this target"))?;
            self.function.set_class(vreg, ClassId::new(index as u8));
        }
        Ok(vreg)
    }

    fn reg(&self, line: &mut Cursor<'_>) -> Result<Reg> {
        let registers = self.machine.registers();
        let index = line.word(|word| registers.iter().position(|row| row.name() == word));
        Ok(Reg::at(index.ok_or_else(|| line.expected("a register of this target"))?))
    }

    /// `r4`, or `r0..r7` for all units from the first of one register to the last of another.
    fn unit_run(&self, line: &mut Cursor<'_>) -> Result<RegSet> {
        let first = self.units(line)?;
        if !line.eat("..") {
            return Ok(first);
        }
        let ends = first | self.units(line)?;
        let (lowest, highest) = (ends.iter().min().unwrap_or(0), ends.iter().max().unwrap_or(0));
        Ok(RegSet::range(lowest, highest + 1 - lowest))
    }

    fn units(&self, line: &mut Cursor<'_>) -> Result<RegSet> {
        let start = *line;
        match line.numbered("unit") {
            Some(unit @ ..RegSet::CAPACITY) => Ok(RegSet::unit(unit)),
            Some(_) => Err(start.expected(&format!("a unit below {}", RegSet::CAPACITY))),
            None => Ok(self.machine.units(self.reg(line)?)),
        }
    }
}

fn slot_data(line: &mut Cursor<'_>) -> Result<SlotData> {
    line.expect(":")?;
    let size = line.number("a size")?;
    line.expect("align")?;
    let align = line.word(|word| Align::new(word.parse().ok()?));
    let align = align.ok_or_else(|| line.expected("a power of two"))?;
    let kind = if line.keyword("shared") {
        SlotKind::Shared(line.number("the number of a group")?)
    } else if line.keyword("incoming") {
        SlotKind::Incoming
    } else if line.keyword("outgoing") {
        SlotKind::Outgoing
    } else {
        SlotKind::Local
    };
    Ok(SlotData::new(size, align).with_kind(kind))
}
