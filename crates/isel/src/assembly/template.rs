//! Reads templates in GCC's syntax, and fills them in.

use smallvec::SmallVec;
use tombolo_mir::{self as mir, Assembly, AssemblyOperand, Constant, Effect, pseudo};
use tombolo_target::Reg;

use super::{InlineAssembly, Spelling};
use crate::{Context, Error};

enum Part<'a> {
    Text(&'a str),
    Operand(usize, Option<char>),
    /// A percent sign, and what follows it.
    Punctuation(char),
}

fn parts(mut rest: &str) -> impl Iterator<Item = Result<Part<'_>, Error>> {
    std::iter::from_fn(move || {
        let Some(escape) = rest.strip_prefix('%') else {
            let text;
            (text, rest) = rest.split_at(rest.find('%').unwrap_or(rest.len()));
            return (!text.is_empty()).then_some(Ok(Part::Text(text)));
        };
        let modifier = escape.chars().next().filter(char::is_ascii_alphabetic);
        let number = &escape[usize::from(modifier.is_some())..];
        let digits;
        (digits, rest) = number.split_at(number.bytes().take_while(u8::is_ascii_digit).count());
        Some(match (digits.parse(), modifier, rest.chars().next()) {
            (Ok(index), ..) => Ok(Part::Operand(index, modifier)),
            (_, None, Some(mark)) if digits.is_empty() => {
                rest = &rest[mark.len_utf8()..];
                Ok(Part::Punctuation(mark))
            }
            _ => Err(Error::unsupported("in inline assembly, a `%` with no operand after it")),
        })
    })
}

/// For each of `count` operands, whether the template names it.
pub(super) fn mentioned(template: &str, count: usize) -> Result<Vec<bool>, Error> {
    let mut mentioned = vec![false; count];
    for part in parts(template) {
        if let Part::Operand(index, _) = part? {
            let missing = || Error::unsupported(format!("`%{index}` among {count} operands"));
            *mentioned.get_mut(index).ok_or_else(missing)? = true;
        }
    }
    Ok(mentioned)
}

/// Turns the templates of a function whose registers are final into plain assembly.
///
/// `name` gives the assembler's name for an address. What no instruction runs is left empty.
pub fn spell(
    context: Context<'_>,
    function: &mut mir::Function,
    name: &dyn Fn(&Constant) -> String,
) -> Result<(), Error> {
    if function.assemblies().is_empty() {
        return Ok(());
    }
    let target = context.inline_assembly()?;
    let mut texts = vec![String::new(); function.assemblies().len()];
    let insts = function.blocks().flat_map(|block| &function[block].insts);
    for inst in insts.filter(|inst| inst.opcode() == pseudo::ASSEMBLY) {
        let index = inst.operands()[0].as_imm().expect("an index") as usize;
        let assembly = &function.assemblies()[index];
        // The number of digits keeps two pairs of numbers from giving the same one.
        let symbol = function.symbol().index().to_string();
        let unique = format!("{}{symbol}{index}", symbol.len());
        let speller = Speller { target, inst, assembly, name };
        texts[index] =
            speller.text(&unique).map_err(|error| error.at_position(assembly.position))?;
    }
    function.assemblies_mut().iter_mut().zip(texts).for_each(|(it, text)| it.text = text);
    Ok(())
}

struct Speller<'a> {
    target: &'a dyn InlineAssembly,
    inst: &'a mir::Inst,
    assembly: &'a Assembly,
    name: &'a dyn Fn(&Constant) -> String,
}

impl Speller<'_> {
    fn text(&self, unique: &str) -> Result<String, Error> {
        let (mut text, mut after) = (String::new(), String::new());
        for operand in &self.assembly.operands {
            if let &AssemblyOperand::Carried { reg, carrier } = operand {
                let effect =
                    self.inst.operands()[usize::from(carrier)].as_reg().map(|it| it.effect);
                match effect {
                    Some(Effect::Use) => {
                        text += &(self.target.transfer(reg, self.reg(carrier)) + "\n")
                    }
                    _ => after += &(self.target.transfer(self.reg(carrier), reg) + "\n"),
                }
            }
        }
        for part in parts(&self.assembly.text) {
            match part? {
                Part::Text(plain) => text += plain,
                Part::Punctuation('=') => text += unique,
                Part::Punctuation(mark @ ('%' | '{' | '|' | '}')) => text.push(mark),
                Part::Punctuation(mark) => {
                    let unknown = || Error::unsupported(format!("in inline assembly, `%{mark}`"));
                    text += self.target.punctuation(mark).ok_or_else(unknown)?;
                }
                Part::Operand(index, modifier) => {
                    text += &self.operand(index, modifier).ok_or_else(|| {
                        let modifier = String::from_iter(modifier);
                        Error::unsupported(format!("for this operand, `%{modifier}{index}`"))
                    })?;
                }
            }
        }
        Ok(text + "\n" + &after)
    }

    fn reg(&self, index: u8) -> Reg {
        self.inst.operands()[usize::from(index)].as_physical().expect("a physical register")
    }

    fn operand(&self, index: usize, modifier: Option<char>) -> Option<String> {
        let spell = |spelling: Spelling<'_>| self.target.operand(spelling, modifier);
        match &self.assembly.operands[index] {
            AssemblyOperand::Registers(indices) => {
                let registers: SmallVec<[Reg; 2]> =
                    indices.iter().map(|&it| self.reg(it)).collect();
                spell(Spelling::Registers(&registers))
            }
            &AssemblyOperand::Carried { reg, .. } => spell(Spelling::Registers(&[reg])),
            &AssemblyOperand::Memory(address) => spell(Spelling::Memory(self.reg(address))),
            // GCC has these modifiers on every target.
            &AssemblyOperand::Constant(Constant::Number(number)) => match modifier {
                Some('c') => Some(number.to_string()),
                Some('n') => Some(number.wrapping_neg().to_string()),
                _ => spell(Spelling::Number(number)),
            },
            AssemblyOperand::Constant(address) if modifier == Some('c') => {
                Some((self.name)(address))
            }
            AssemblyOperand::Constant(address) => spell(Spelling::Address(&(self.name)(address))),
            _ => None,
        }
    }
}
