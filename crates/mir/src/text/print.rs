//! Prints functions, valid or not: an id that names nothing is shown by its number.

use std::fmt::{self, Display, Formatter, from_fn};

use tombolo_ir::Symbols;
use tombolo_target::{Reg, RegSet};

use super::{even_share, is_plain, mark_words, property_words};
use crate::{
    Block, Constant, Constraint, Edge, Effect, Function, Inst, Machine, Operand, RegOperand,
    Register, SlotKind, Symbol, VReg,
};

/// Displays a function, and gives the text of its parts for messages.
#[derive(Clone, Copy, Debug)]
pub struct Printer<'a> {
    machine: &'a Machine,
    function: &'a Function,
    symbols: Option<&'a Symbols>,
}

impl Function {
    /// The function's [text](crate::text). Without `symbols`, a symbol is shown by its number.
    pub fn display<'a>(
        &'a self,
        machine: &'a Machine,
        symbols: Option<&'a Symbols>,
    ) -> Printer<'a> {
        Printer { machine, function: self, symbols }
    }
}

impl Display for Printer<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "func {}", self.symbol(self.function.symbol()))?;
        for (word, _) in property_words(self.function.properties()) {
            write!(f, " {word}")?;
        }
        writeln!(f, " {{")?;
        for (slot, data) in self.function.slots() {
            write!(f, "    {slot}: {} align {}", data.size, data.align.bytes())?;
            match data.kind {
                SlotKind::Local => writeln!(f)?,
                SlotKind::Shared(group) => writeln!(f, " shared {group}")?,
                kind => writeln!(f, " {}", format!("{kind:?}").to_ascii_lowercase())?,
            }
        }
        self.function.blocks().try_for_each(|block| self.write_block(f, block))?;
        writeln!(f, "}}")
    }
}

impl Printer<'_> {
    /// The text of one instruction, without its block's edges.
    pub fn inst(self, inst: &Inst) -> impl Display {
        from_fn(move |f| {
            match self.machine.get_row(inst.opcode()) {
                Some(row) => f.write_str(row.name())?,
                None => write!(f, "opcode{}", inst.opcode().index())?,
            }
            let operands = inst.operands().iter().map(|&operand| self.operand(operand));
            write_list(f, [" ", ", ", ""], operands)?;
            write_list(f, [" {", " ", "}"], mark_words(inst.marks()).map(|(word, _)| word))
        })
    }

    /// The text of one operand.
    pub fn operand(self, operand: Operand) -> impl Display {
        from_fn(move |f| match operand {
            Operand::Reg(operand) => self.write_reg_operand(f, operand),
            Operand::Imm(value) => write!(f, "{value}"),
            Operand::Constant(id) => match self.function.get_constant(id) {
                Some(constant) => self.write_constant(f, constant),
                None => write!(f, "{id}"),
            },
            Operand::Slot(slot) => write!(f, "{slot}"),
            Operand::Taken => f.write_str("taken"),
            Operand::Block(block) => write!(f, "{block}"),
            Operand::Table(id) => match self.function.get_table(id) {
                Some(table) => {
                    write!(f, "table({})", from_fn(|f| write_list(f, ["", " ", ""], table)))
                }
                None => write!(f, "{id}"),
            },
            Operand::Clobbers(id) => match self.function.get_clobbers(id) {
                Some(units) => write!(f, "clobbers({})", self.units(units)),
                None => write!(f, "{id}"),
            },
        })
    }

    /// The name of a virtual or physical register.
    pub fn register(self, register: impl Into<Register>) -> impl Display {
        let register = register.into();
        from_fn(move |f| {
            if let Some(vreg) = register.as_virtual() {
                return write!(f, "%{}", vreg.index());
            }
            let index = register.as_physical().map_or(0, Reg::index);
            match self.machine.registers().get(index) {
                Some(row) => f.write_str(row.name()),
                None => write!(f, "register{index}"),
            }
        })
    }

    /// The names of register units, with runs of three or more as `first..last`.
    pub fn units(self, units: RegSet) -> impl Display {
        from_fn(move |f| {
            let mut runs: Vec<(usize, usize)> = Vec::new();
            for unit in units {
                match runs.last_mut() {
                    Some((_, last)) if *last + 1 == unit => *last = unit,
                    _ => runs.push((unit, unit)),
                }
            }
            let texts = runs.into_iter().map(|(first, last)| match last - first {
                0 => self.unit(first),
                1 => format!("{} {}", self.unit(first), self.unit(last)),
                _ => format!("{}..{}", self.unit(first), self.unit(last)),
            });
            write_list(f, ["", " ", ""], texts)
        })
    }

    fn unit(self, unit: usize) -> String {
        let named = self.machine.registers().iter().find(|row| row.units() == RegSet::unit(unit));
        named.map_or_else(|| format!("unit{unit}"), |row| row.name().to_owned())
    }

    fn symbol(self, symbol: Symbol) -> impl Display {
        from_fn(move |f| match self.symbols {
            Some(symbols) if symbol.index() < symbols.iter().len() => {
                write!(f, "@{}", escaped(symbols[symbol].name()))
            }
            _ => write!(f, "@{symbol}"),
        })
    }

    /// A virtual register with its class.
    fn definition(self, vreg: VReg) -> impl Display {
        from_fn(move |f| {
            self.register(vreg).fmt(f)?;
            match self.function.get_class(vreg).map(|class| class.index()) {
                None | Some(0) => Ok(()),
                Some(index) => match self.machine.classes().get(index) {
                    Some(class) => write!(f, ":{}", class.name()),
                    None => write!(f, ":class{index}"),
                },
            }
        })
    }

    fn write_constant(self, f: &mut Formatter<'_>, constant: &Constant) -> fmt::Result {
        match *constant {
            Constant::Number(value) => write!(f, "const({value})"),
            Constant::Address(symbol, 0) => self.symbol(symbol).fmt(f),
            Constant::Address(symbol, offset) => write!(f, "{}{offset:+}", self.symbol(symbol)),
            Constant::Routine(ref name) => write!(f, "routine({})", escaped(name)),
            Constant::Bits(bits) => write!(f, "bits({bits})"),
            Constant::Modified(modifier, ref inner) => {
                write!(f, "modified({} ", super::modifier_word(modifier))?;
                self.write_constant(f, inner)?;
                f.write_str(")")
            }
        }
    }

    fn write_reg_operand(self, f: &mut Formatter<'_>, operand: RegOperand) -> fmt::Result {
        f.write_str(match operand.effect {
            Effect::Use => "",
            Effect::Def => "=",
            Effect::EarlyDef => "=&",
        })?;
        match (operand.reg.as_virtual(), operand.constraint) {
            (Some(vreg), _) if operand.effect != Effect::Use => self.definition(vreg).fmt(f)?,
            (_, Constraint::Fixed(reg)) if operand.reg == reg.into() => {}
            _ => self.register(operand.reg).fmt(f)?,
        }
        match operand.constraint {
            Constraint::Any => Ok(()),
            Constraint::Prefers(reg) => write!(f, "[{}?]", self.register(reg)),
            Constraint::Fixed(reg) => write!(f, "[{}]", self.register(reg)),
            Constraint::Tied(output) => write!(f, "[={output}]"),
            Constraint::Part(offset) => write!(f, "[+{offset}]"),
        }
    }

    fn write_block(self, f: &mut Formatter<'_>, block: Block) -> fmt::Result {
        let data = &self.function[block];
        write!(f, "{block}")?;
        write_list(f, ["(", ", ", ")"], data.params.iter().map(|&param| self.definition(param)))?;
        if data.frequency != 1.0 {
            write!(f, " frequency {}", data.frequency)?;
        }
        f.write_str(":")?;
        for inst in &data.insts {
            write!(f, "\n    {}", self.inst(inst))?;
        }
        let share = even_share(data.edges().len());
        let uneven = data.edges().iter().any(|edge| edge.probability != share);
        let edges =
            data.edges().iter().map(|edge| self.edge(edge, uneven.then_some(edge.probability)));
        write_list(f, [" -> ", ", ", ""], edges)?;
        writeln!(f)
    }

    fn edge(self, edge: &Edge, probability: Option<f32>) -> impl Display {
        from_fn(move |f| {
            write!(f, "{}", edge.target)?;
            write_list(f, ["(", ", ", ")"], edge.args().iter().map(|&arg| self.register(arg)))?;
            probability.iter().try_for_each(|probability| write!(f, " {probability}"))?;
            edge.label.iter().try_for_each(|&label| write!(f, " {}", self.symbol(label)))
        })
    }
}

/// Writes nothing at all if there are no items.
fn write_list(
    f: &mut Formatter<'_>,
    [open, separator, close]: [&str; 3],
    items: impl IntoIterator<Item: Display>,
) -> fmt::Result {
    let mut items = items.into_iter();
    let Some(first) = items.next() else { return Ok(()) };
    write!(f, "{open}{first}")?;
    items.try_for_each(|item| write!(f, "{separator}{item}"))?;
    f.write_str(close)
}

fn escaped(name: &str) -> impl Display {
    from_fn(move |f| {
        name.bytes().try_for_each(|byte| match byte {
            _ if is_plain(byte) => write!(f, "{}", char::from(byte)),
            _ => write!(f, "\\{byte:02x}"),
        })
    })
}
