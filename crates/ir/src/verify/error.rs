//! What the verifier finds, and where.

use std::fmt;

use crate::text::op_name;
use crate::{Block, Function, Inst, Position, Symbol, Symbols, Type, Value};

/// A broken rule, with the symbol and the instruction that break it.
///
/// With `{:#}` it also shows the ids of the block and the instruction.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct VerifyError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    symbol_name: String,
    inst: Option<(Block, Inst, &'static str)>,
    position: Position,
    fault: Fault,
}

impl VerifyError {
    #[cold]
    pub(super) fn in_symbol(symbols: &Symbols, symbol: Symbol, fault: Fault) -> Self {
        let data = symbols.get(symbol);
        Self(Box::new(Details {
            symbol_name: data.map_or_else(|| symbol.to_string(), |data| data.name().into()),
            inst: None,
            position: data.map_or(Position::NONE, |data| data.position),
            fault,
        }))
    }

    #[cold]
    pub(super) fn at(mut self, function: &Function, inst: Inst) -> Self {
        self.0.inst = Some((function.block_of(inst), inst, op_name(function.op(inst))));
        if function.position(inst) != Position::NONE {
            self.0.position = function.position(inst);
        }
        self
    }

    /// The name of the function or other symbol at fault.
    pub fn symbol_name(&self) -> &str {
        &self.0.symbol_name
    }

    /// The instruction at fault, if there is one.
    pub fn inst(&self) -> Option<Inst> {
        self.0.inst.map(|(_, inst, _)| inst)
    }

    /// Where the instruction, or else the symbol, came from.
    pub fn position(&self) -> Position {
        self.0.position
    }

    /// The rule that is broken.
    pub fn fault(&self) -> &Fault {
        &self.0.fault
    }
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "in @{}: ", self.0.symbol_name)?;
        match self.0.inst {
            Some((block, inst, name)) if f.alternate() => write!(f, "{block}, {inst} `{name}`: ")?,
            Some((.., name)) => write!(f, "`{name}`: ")?,
            None => {}
        }
        self.0.fault.fmt(f)
    }
}

/// A rule of the IR that is broken. Indices count from 0, but messages count from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// An id is not one of this function or module.
    #[error("it refers to a {0} that does not exist")]
    Unknown(&'static str),
    /// An operand is the result of an instruction that is in no block.
    #[error("it uses {0}, which nothing defines")]
    Undefined(Value),
    /// Some path reaches a use without passing the definition.
    #[error("it uses a value whose definition does not dominate it")]
    NotDominated(Value),
    /// A symbol, value or instruction is defined twice.
    #[error("the {0} is defined twice")]
    Redefined(&'static str),
    /// A block's last instruction is not a terminator.
    #[error("{0} does not end with a terminator")]
    NoTerminator(Block),
    /// There are too many or too few operands, results, edges or arguments.
    #[error("the number of {what} is {found}, but must be {expected}")]
    Count {
        /// What was counted.
        what: &'static str,
        /// How many there are.
        found: usize,
        /// How many there must be.
        expected: usize,
    },
    /// An operand, result or argument does not have the one type that it may have.
    #[error("{what} {} is {found}, but must be {expected}", index + 1)]
    Mismatch {
        /// What has the type.
        what: &'static str,
        /// Which of those it is.
        index: usize,
        /// Its type.
        found: Type,
        /// The type that it must have.
        expected: Type,
    },
    /// A type is not of the kind that an operation works on.
    #[error("expected {expected}, found {found}")]
    Unsuitable {
        /// The type.
        found: Type,
        /// The types that would do.
        expected: &'static str,
    },
    /// Two edges have the same case.
    #[error("duplicate case")]
    DuplicateCase(Value),
    /// Something takes 2 GiB or more.
    #[error("{0} is too large: the limit is 2 GiB")]
    TooLarge(&'static str),
    /// Any other rule, stated in words.
    #[error("{0}")]
    Rule(&'static str),
}

#[inline]
pub(super) fn require(holds: bool, rule: &'static str) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault::Rule(rule)) }
}

#[inline]
pub(super) fn count(what: &'static str, found: usize, expected: usize) -> Result<(), Fault> {
    if found == expected { Ok(()) } else { Err(Fault::Count { what, found, expected }) }
}
