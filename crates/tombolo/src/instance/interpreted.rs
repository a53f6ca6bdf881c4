//! A module in the interpreter.

use std::cell::RefCell;
use std::rc::Rc;

use tombolo_ir::interpreter::{self, Cause};
use tombolo_ir::{Interpreter, Module, Signature, Symbol};

use super::memory::{Backing, fault};
use super::{Loader, Memory, Result, RunError, Runner, initializers, is_visible, library};

pub(super) struct Interpreted<'a> {
    interpreter: Interpreter<'a>,
    module: &'a Module,
    /// Those that have not run yet.
    destructors: Vec<Symbol>,
    output: Rc<RefCell<Vec<u8>>>,
    /// Why a host function has stopped the interpreter, which knows only its own causes.
    failure: Rc<RefCell<Option<RunError>>>,
}

impl<'a> Interpreted<'a> {
    pub(super) fn new(loader: Loader<'a>) -> Result<Self> {
        let (module, layout) = (loader.module, loader.compiler.target.data_layout());
        let mut interpreter = Interpreter::new(module, &layout).map_err(fault)?;
        interpreter.set_step_limit(loader.step_limit);
        let ([constructors, destructors], output, failure) =
            (initializers(module), Rc::default(), Rc::default());
        let mut this = Self { interpreter, module, destructors, output, failure };

        let pointer_bits = 8 * layout.pointer_size();
        for &(name, count, body) in library::FUNCTIONS {
            let output = this.output.clone();
            this.define(name, move |memory, arguments| {
                if arguments.len() < count {
                    return Err(fault(format!("`{name}` is given too few arguments")));
                }
                let output = &mut output.borrow_mut();
                body(library::Call { memory, arguments, output, pointer_bits }).map(|it| vec![it])
            });
        }
        for mut host in loader.hosts {
            this.define(&host.name.clone(), move |memory, arguments| {
                host.run(&mut Memory(Backing::Interpreter(memory)), arguments, pointer_bits)
            });
        }
        this.call_each(constructors).map(|()| this)
    }

    fn define(
        &mut self,
        name: &str,
        mut body: impl FnMut(&mut interpreter::Memory, &[i128]) -> Result<Vec<i128>> + 'a,
    ) {
        let failure = self.failure.clone();
        self.interpreter.define(name, move |memory, arguments| {
            body(memory, arguments).map_err(|error| {
                failure.replace(Some(error));
                Cause::Trap
            })
        });
    }

    fn run(&mut self, name: &str, arguments: &[i128]) -> Result<Vec<Option<i128>>> {
        self.interpreter.call(name, arguments).map_err(|stop| {
            self.failure.take().unwrap_or_else(|| match *stop.cause() {
                Cause::Trap => RunError::Trap(None),
                Cause::TrapWith(code) => RunError::Trap(Some(code)),
                _ => fault(stop),
            })
        })
    }

    fn call_each(&mut self, functions: Vec<Symbol>) -> Result<()> {
        let symbols = self.module.symbols();
        functions.into_iter().try_for_each(|it| self.run(symbols[it].name(), &[]).map(drop))
    }
}

impl Runner for Interpreted<'_> {
    fn call(&mut self, name: &str, signature: &Signature, arguments: &[i128]) -> Result<Vec<i128>> {
        let results = match self.run(name, arguments) {
            Err(RunError::Exit(status)) => return Err(RunError::Exit(self.exit(status)?)),
            outcome => outcome?,
        };
        // A NaN has unspecified bits, and all ones is one in every format.
        let results = results.into_iter().zip(signature.results());
        let results = results.map(|(bits, it)| bits.or(it.ty().is_float().then_some(-1)));
        let unspecified = || fault(format!("a result of `{name}` has unspecified bits"));
        results.collect::<Option<_>>().ok_or_else(unspecified)
    }

    fn exit(&mut self, status: i32) -> Result<i32> {
        let destructors = std::mem::take(&mut self.destructors);
        self.call_each(destructors).map(|()| status)
    }

    fn memory(&mut self) -> Memory<'_> {
        Memory(Backing::Interpreter(self.interpreter.memory()))
    }

    fn address_of(&self, name: &str) -> Option<u64> {
        let symbols = self.module.symbols();
        let is_seen = is_visible(symbols[symbols.find(name)?].linkage);
        self.interpreter.address_of(name).filter(|_| is_seen)
    }

    fn take_output(&mut self) -> Vec<u8> {
        self.output.take()
    }
}
