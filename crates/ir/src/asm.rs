//! Inline assembly, described as GCC's extended `asm` describes it.

use crate::{Effects, Function, Inst, Value};

/// What an [`Op::Asm`](crate::Op::Asm) runs, and what that needs and changes.
///
/// The template is in GCC's syntax: `%0` is the first operand, `%R0` the same with a modifier, `%%`
/// a percent sign, and `%=` a number that differs in each copy. Outputs are the instruction's
/// results, and all other operands are its operands, each in order.
///
/// ```
/// use tombolo_ir::{Asm, AsmRole, Effects};
///
/// let swap = Asm::new("swap.w %1, %0").operand(AsmRole::Output, "r").operand(AsmRole::Input, "r");
/// assert_eq!(swap.effects(), Effects::empty());
/// assert_eq!(swap.clobber("memory").effects(), Effects::READS | Effects::WRITES);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Asm {
    template: Box<str>,
    operands: Vec<AsmOperand>,
    clobbers: Vec<Box<str>>,
    volatile: bool,
}

impl Asm {
    /// Assembly with no operands and no clobbers.
    pub fn new(template: impl Into<Box<str>>) -> Self {
        Self { template: template.into(), operands: vec![], clobbers: vec![], volatile: false }
    }

    /// The same, with one more operand. A tied input needs no constraint: give it `""`.
    pub fn operand(mut self, role: AsmRole, constraint: impl Into<Constraint>) -> Self {
        self.operands.push(AsmOperand { role, constraint: constraint.into() });
        self
    }

    /// The same, which also changes a register, the flags (`cc`) or any `memory`.
    pub fn clobber(mut self, name: impl Into<Box<str>>) -> Self {
        self.clobbers.push(name.into());
        self
    }

    /// The same, which runs even if nothing uses its outputs.
    pub fn volatile(self) -> Self {
        Self { volatile: true, ..self }
    }

    /// The text.
    pub fn template(&self) -> &str {
        &self.template
    }

    /// The operands, as the template numbers them.
    pub fn operands(&self) -> &[AsmOperand] {
        &self.operands
    }

    /// The names of what else it changes.
    pub fn clobbers(&self) -> impl ExactSizeIterator<Item = &str> {
        self.clobbers.iter().map(|name| &**name)
    }

    /// Whether it is marked as volatile.
    pub fn is_volatile(&self) -> bool {
        self.volatile
    }

    /// What it does besides giving results. As in GCC, assembly with no output is volatile.
    pub fn effects(&self) -> Effects {
        let has = |wanted: fn(AsmRole) -> bool| self.operands.iter().any(|it| wanted(it.role));
        let any_memory = self.clobbers().any(|name| name == "memory");
        let reads = has(|role| matches!(role, AsmRole::Read | AsmRole::Update));
        let writes = has(|role| matches!(role, AsmRole::Write | AsmRole::Update));
        let mut effects = Effects::empty();
        effects.set(Effects::READS, reads || any_memory);
        effects.set(Effects::WRITES, writes || any_memory);
        effects.set(Effects::VOLATILE, self.volatile || !(writes || has(AsmRole::is_result)));
        effects
    }

    /// Each operand, with the result or the operand of `inst` that stands for it.
    pub fn values<'a>(
        &'a self,
        function: &'a Function,
        inst: Inst,
    ) -> impl Iterator<Item = (&'a AsmOperand, Value)> {
        let (mut results, mut args) = (function.results(inst), function.args(inst).iter().copied());
        self.operands.iter().map_while(move |operand| {
            Some((operand, if operand.role.is_result() { results.next() } else { args.next() }?))
        })
    }
}

/// One operand of inline assembly.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct AsmOperand {
    /// Which way its value goes.
    pub role: AsmRole,
    /// Where it may be.
    pub constraint: Constraint,
}

/// Which way the value of an operand of inline assembly goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AsmRole {
    /// A result, written once every input has been read.
    Output,
    /// A result that may be written before that, and so shares no register with an input.
    EarlyOutput,
    /// A value that is read.
    Input,
    /// A value that is read from the place of the output with this number.
    Tied(u8),
    /// Memory that is read. The value is its address.
    Read,
    /// Memory that is written. The value is its address.
    Write,
    /// Memory that is read and written. The value is its address.
    Update,
}

impl AsmRole {
    /// Whether the operand is a result of the instruction.
    pub fn is_result(self) -> bool {
        matches!(self, Self::Output | Self::EarlyOutput)
    }

    /// Whether the operand is memory.
    pub fn is_memory(self) -> bool {
        matches!(self, Self::Read | Self::Write | Self::Update)
    }
}

/// Where an operand of inline assembly may be. A `&str` converts to letters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Constraint {
    /// Wherever one of GCC's constraint letters allows, as in `rI08`, with no `=`, `+` or `&`.
    Letters(Box<str>),
    /// In the register with this name.
    Register(Box<str>),
}

impl Constraint {
    /// The register with this name.
    pub fn register(name: impl Into<Box<str>>) -> Self {
        Self::Register(name.into())
    }
}

impl From<&str> for Constraint {
    fn from(letters: &str) -> Self {
        Self::Letters(letters.into())
    }
}
