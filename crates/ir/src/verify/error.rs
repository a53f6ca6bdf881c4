//! What the verifier finds, and where.

use std::fmt;

use crate::debug::DebugInfo;
use crate::text::op_name;
use crate::{Block, Function, Inst, Position, Symbol, Symbols, Type, Value};

/// A broken rule, with the symbol and the instruction that break it.
///
/// With `{:#}` it also shows the ids of the block and the instruction.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct VerifyError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    /// The file, the line and the column.
    source: Option<String>,
    /// `@` and a symbol's name, or a part of the debug information.
    place: String,
    /// The name of the operation, or of the builder's method.
    operation: Option<&'static str>,
    inst: Option<(Block, Inst)>,
    position: Position,
    fault: Fault,
}

/// A mistake in the use of the builder that leaves no instruction to find it in.
#[derive(Clone, Debug)]
pub(crate) struct Misuse {
    pub(crate) method: &'static str,
    pub(crate) position: Position,
    pub(crate) fault: Fault,
}

impl VerifyError {
    fn new(place: String, position: Position, fault: Fault) -> Self {
        Self(Box::new(Details {
            source: None,
            place,
            operation: None,
            inst: None,
            position,
            fault,
        }))
    }

    #[cold]
    pub(super) fn in_symbol(symbols: &Symbols, symbol: Symbol, fault: Fault) -> Self {
        match symbols.get(symbol) {
            Some(data) => Self::new(format!("@{}", data.name()), data.position, fault),
            None => Self::new(format!("@{symbol}"), Position::NONE, fault),
        }
    }

    /// A fault in the part of the debug information with this id.
    #[cold]
    pub(super) fn in_debug(id: impl fmt::Display, fault: Fault) -> Self {
        Self::new(format!("debug {id}"), Position::NONE, fault)
    }

    #[cold]
    pub(super) fn of_misuse(symbols: &Symbols, function: Symbol, misuse: &Misuse) -> Self {
        Self::in_symbol(symbols, function, misuse.fault.clone())
            .during(misuse.method, misuse.position)
    }

    #[cold]
    pub(super) fn at(mut self, function: &Function, inst: Inst) -> Self {
        self.0.inst = Some((function.block_of(inst), inst));
        self.during(op_name(function.op(inst)), function.position(inst))
    }

    fn during(mut self, operation: &'static str, position: Position) -> Self {
        let nearest = if position.offset().is_some() { position } else { self.0.position };
        (self.0.operation, self.0.position) =
            (Some(operation), nearest.with_location(position.location()));
        self
    }

    /// The same error, whose message starts with its place in the source if `debug` knows that and
    /// it has no offset in an input. [`Verifier::module`](super::Verifier::module) does this itself.
    pub fn with_source(mut self, debug: &DebugInfo) -> Self {
        let id = self.0.position.location().filter(|_| self.0.position.offset().is_none());
        self.0.source = id.and_then(|id| debug.try_location(id)).and_then(|at| {
            let (_, file) = debug.files().nth(at.file.index())?;
            Some(format!("{}:{}:{}", file.name, at.line, at.column))
        });
        self
    }

    /// The name of the function or other symbol at fault, or an empty string if none is.
    pub fn symbol_name(&self) -> &str {
        self.0.place.strip_prefix('@').unwrap_or_default()
    }

    /// The instruction at fault, if there is one.
    pub fn inst(&self) -> Option<Inst> {
        self.0.inst.map(|(_, inst)| inst)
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
        self.0.source.iter().try_for_each(|source| write!(f, "{source}: "))?;
        write!(f, "in {}: ", self.0.place)?;
        if let Some((block, inst)) = self.0.inst.filter(|_| f.alternate()) {
            write!(f, "{block}, {inst} ")?;
        }
        self.0.operation.iter().try_for_each(|name| write!(f, "`{name}`: "))?;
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
    #[non_exhaustive]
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
    #[non_exhaustive]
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
    #[non_exhaustive]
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
