//! The reference interpreter, which defines what every operation means.
//!
//! It is written to be plainly right rather than fast: integers are computed exactly and then
//! wrapped. It knows which bits are unspecified, and stops on all that is undefined.
//!
//! ```
//! use tombolo_ir::{Interpreter, text};
//! use tombolo_target::{ByteOrder, DataLayout};
//!
//! let module = text::parse("func @shift(v0: i32) -> i32 {\n v1 = shl -1, v0\n return v1\n}")?;
//! let mut interpreter = Interpreter::new(&module, &DataLayout::new(ByteOrder::Big, 4, 4))?;
//! assert_eq!(interpreter.call("shift", &[4])?, [Some(-16)]);
//! assert_eq!(interpreter.call("shift", &[32])?, [None]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bits;
mod effects;
mod float;
mod image;
mod integer;
mod memory;
mod run;
mod vectors;

pub use memory::Memory;
use rustc_hash::FxHashMap;
use tombolo_target::DataLayout;

use crate::{Hints, Module, Op, Position, Type, Verifier, VerifyError};
use bits::Bits;
use image::Image;
use integer::Results;

/// Runs the functions of a module. Its memory lasts from one call to the next.
///
/// Numbers cross to and from the host as `i128`. A float is its bits. On the way out, an integer of
/// more than one bit has its sign extended, and all else is filled with zeros. A vector is the
/// integer that it would be cast to.
pub struct Interpreter<'m> {
    module: &'m Module,
    image: Image,
    memory: Memory,
    hosts: FxHashMap<String, Box<Host<'m>>>,
    step_limit: u64,
    steps: u64,
}

type Host<'m> = dyn FnMut(&mut Memory, &[i128]) -> Result<Vec<i128>, Cause> + 'm;

impl<'m> Interpreter<'m> {
    /// Verifies a module, legalised or not, and lays out its data. Constructors are not run.
    pub fn new(module: &'m Module, layout: &DataLayout) -> Result<Self, Stop> {
        let verifier = Verifier::new(layout.pointer_size()).legalized();
        verifier.module(module).map_err(Cause::Invalid)?;
        let mut memory = Memory::new(layout);
        let image = Image::load(module, &mut memory)?;
        Ok(Self {
            module,
            image,
            memory,
            hosts: FxHashMap::default(),
            step_limit: 10_000_000,
            steps: 0,
        })
    }

    /// Has `function` stand for the undefined symbol, the routine or the intrinsic of this name.
    pub fn define(
        &mut self,
        name: &str,
        function: impl FnMut(&mut Memory, &[i128]) -> Result<Vec<i128>, Cause> + 'm,
    ) {
        self.hosts.insert(name.into(), Box::new(function));
    }

    /// Sets how many instructions one call may run. It is ten million at first.
    pub fn set_step_limit(&mut self, steps: u64) {
        self.step_limit = steps;
    }

    /// How many instructions the last call ran.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The address of a symbol.
    pub fn address_of(&self, name: &str) -> Option<u64> {
        self.module.symbols().find(name).map(|symbol| self.image.address(symbol))
    }

    /// The memory, to pass data in or to look at what a call has left.
    pub fn memory(&mut self) -> &mut Memory {
        &mut self.memory
    }

    /// Calls a function. A result is `None` if any of its bits is unspecified.
    pub fn call(&mut self, name: &str, args: &[i128]) -> Result<Vec<Option<i128>>, Stop> {
        let index = self.address_of(name).and_then(|address| self.image.function_at(address));
        let function =
            &self.module.functions()[index.ok_or_else(|| Cause::Undefined(name.into()))?];
        let signature = function.signature();
        if args.len() != signature.params().len()
            || signature.results().iter().any(|it| self.width(it.ty()) > 128)
        {
            return Err(Cause::SignatureMismatch.into());
        }
        let args = args.iter().zip(signature.params());
        let args = args.map(|(&arg, param)| Bits::new(self.width(param.ty()), arg)).collect();
        self.steps = 0;
        let results = self.run(function, args);
        self.memory.release(0);
        Ok(results?
            .iter()
            .zip(signature.results())
            .map(|(bits, it)| bits.to_host(it.ty()))
            .collect())
    }

    fn width(&self, ty: Type) -> u32 {
        ty.bits_with(self.memory.pointer_bits())
    }
}

/// Why and where the interpreter stopped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}{cause}")]
pub struct Stop {
    cause: Cause,
    place: String,
    position: Position,
}

impl Stop {
    /// Why it stopped.
    pub fn cause(&self) -> &Cause {
        &self.cause
    }

    /// Where the instruction that was running came from.
    pub fn position(&self) -> Position {
        self.position
    }
}

impl From<Cause> for Stop {
    fn from(cause: Cause) -> Self {
        Self { cause, place: String::new(), position: Position::NONE }
    }
}

/// What keeps a call from returning.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The module breaks a rule of the IR.
    #[error(transparent)]
    Invalid(VerifyError),
    /// A host function ended the program, with this status.
    #[error("the program exited with status {0}")]
    Exit(i32),
    /// It ran [`Op::Trap`].
    #[error("the program trapped")]
    Trap,
    /// It ran [`Op::TrapWith`], or a function with a
    /// [`StackLimit`](crate::StackLimit) found the interpreter's stack full.
    #[error("the program trapped with code {0}")]
    TrapWith(u16),
    /// It reached assembly or a named register, which only the target can give a meaning.
    #[error("only the target can run this")]
    TargetSpecific,
    /// It reached [`Op::Unreachable`], or a jump with no edge to take.
    #[error("control reached a place that it never may")]
    Unreachable,
    /// A division by zero, or with overflow.
    #[error("a division by zero or with overflow")]
    Division,
    /// A branch, an address, a divisor or a host function depends on unspecified bits.
    #[error("what happens depends on unspecified bits")]
    Unspecified,
    /// An access or a call is not within one live object.
    #[error("no live object holds all that is accessed at {0:#x}")]
    OutOfBounds(u64),
    /// An address is not aligned as its access claims.
    #[error("the address {0:#x} is misaligned")]
    Misaligned(u64),
    /// A store to read-only data.
    #[error("a store to read-only data at {0:#x}")]
    ReadOnly(u64),
    /// The ranges of an [`Op::MemCopy`] overlap in part.
    #[error("the ranges of a copy overlap")]
    Overlap,
    /// Neither the module nor the host defines this function.
    #[error("@{0} is not a function of the module or of the host")]
    Undefined(String),
    /// A caller and its callee disagree.
    #[error("the arguments or results do not suit the callee")]
    SignatureMismatch,
    /// The data or the stack has outgrown the interpreter's memory.
    #[error("out of memory")]
    OutOfMemory,
    /// The call has run as many instructions as it may.
    #[error("the step limit is reached")]
    StepLimit,
}

type Step<T = ()> = Result<T, Cause>;

/// Applies an operation on scalars that has no effect. `widths` are those of its results.
fn scalar(op: Op, hints: Hints, args: &[Bits], widths: &[u32]) -> Step<Results> {
    match float::evaluate(op, args, widths[0]) {
        Some(result) => Ok([result].into_iter().collect()),
        None => integer::evaluate(op, hints, args, widths),
    }
}
