//! The verifier: the gate between whatever made the IR and the stages that trust it.

mod asm;
mod debug;
mod error;
mod flow;
mod globals;
mod types;
mod vectors;

pub(crate) use error::Misuse;
pub use error::{Fault, VerifyError};

use crate::{Function, Module, Symbols, Type};

/// The most bytes that one variable, one frame or one call's arguments may take.
const MAX_SIZE: u64 = i32::MAX as u64;

/// Checks that IR keeps every rule, in time close to linear.
///
/// ```
/// use tombolo_ir::{Verifier, text};
///
/// let module = text::parse("func @f(v0: i8) -> i32 { return v0 }")?;
/// let error = Verifier::new(4).module(&module).unwrap_err();
/// assert_eq!(error.to_string(), "in @f: `return`: operand 1 is i8, but must be i32");
/// # Ok::<(), text::ParseError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Verifier {
    /// The integer as wide as a pointer.
    word: Type,
    legalized: bool,
}

impl Verifier {
    /// A verifier for a target whose pointers take this many bytes.
    ///
    /// # Panics
    /// If that is not from 1 to 8.
    pub fn new(pointer_size: u32) -> Self {
        let word = Type::int(8 * pointer_size).filter(|word| word.bits() <= 64);
        Self { word: word.expect("a pointer takes from 1 to 8 bytes"), legalized: false }
    }

    /// Also accepts what only the back end's own passes may write: an integer as wide as a
    /// pointer in place of one, word operations of any width, and slots for stack arguments.
    pub fn legalized(self) -> Self {
        Self { legalized: true, ..self }
    }

    /// Checks a whole module.
    pub fn module(&self, module: &Module) -> Result<(), VerifyError> {
        self.globals(module)?;
        let checked =
            module.functions().iter().try_for_each(|it| self.function(it, module.symbols()));
        checked.map_err(|error| error.with_source(module.debug()))
    }

    /// Checks all of a module but its functions' bodies, which can then be checked in parallel.
    pub fn globals(&self, module: &Module) -> Result<(), VerifyError> {
        globals::check(module, self.word.bits() / 8)?;
        debug::check(module)
    }

    /// Checks one function of the module that has these symbols.
    pub fn function(&self, function: &Function, symbols: &Symbols) -> Result<(), VerifyError> {
        if let Some(misuse) = &function.misuse {
            return Err(VerifyError::of_misuse(symbols, function.symbol(), misuse));
        }
        flow::check(types::Rules::new(*self, function), symbols)
    }
}
