//! What emission asks of the module around the functions, and what it tells it.

use tombolo_mc::{Expr, Streamer, Symbol};
use tombolo_mir::{self as mir, Constant};

/// The module that functions are emitted into. A closure serves where only constants matter.
pub trait Surroundings {
    /// The address that a constant without a modifier stands for. The label of an indirect jump's edge is asked
    /// for as an address with no offset.
    fn resolve(&mut self, constant: &Constant, out: &mut dyn Streamer) -> Expr;

    /// Emits inline assembly, which takes the size that it was measured to have.
    ///
    /// # Panics
    /// Unless it is implemented, as it must be for functions that have any.
    fn assemble(&mut self, text: &str, _out: &mut dyn Streamer) {
        panic!("there is no assembler for `{text}`");
    }

    /// A function starts here.
    fn start(&mut self, _function: mir::Symbol, _out: &mut dyn Streamer) {}

    /// The code from here on has this [location](mir::Inst::location).
    fn location(&mut self, _location: u32, _out: &mut dyn Streamer) {}

    /// The instruction at `label` is a trap with this code.
    fn trap(&mut self, _label: Symbol, _code: u16) {}

    /// The function that started last ends here.
    fn end(&mut self, _out: &mut dyn Streamer) {}
}

impl<F: FnMut(&Constant, &mut dyn Streamer) -> Expr> Surroundings for F {
    fn resolve(&mut self, constant: &Constant, out: &mut dyn Streamer) -> Expr {
        self(constant, out)
    }
}
