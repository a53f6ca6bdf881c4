//! Calls a module's functions from Rust, in the simulator or in the interpreter.
//!
//! ```
//! use tombolo::instance::{Engine, Loader};
//! use tombolo::ir::{Signature, Type, text};
//! use tombolo::{Compiler, Target};
//!
//! let module = text::parse(r#"
//!     data @greeting read_only { "hello\00" }
//!     func @twice(%x: f64) -> f64 {
//!         call @log(@greeting)
//!         %sum = fadd %x, %x
//!         return %sum
//!     }
//! "#)?;
//! let compiler = Compiler::new(Target::from_name("j2")?);
//! for engine in Engine::BOTH {
//!     let mut instance = Loader::new(&compiler, &module)
//!         .host("log", Signature::new([Type::PTR], [Type::PTR; 0]), |memory, arguments| {
//!             assert_eq!(memory.read_string(arguments[0].address())?, b"hello");
//!             Ok(vec![])
//!         })
//!         .load(engine)?;
//!     assert_eq!(instance.call::<f64>("twice", (1.25,))?, 2.5);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod interpreted;
mod library;
mod memory;
mod simulated;
mod value;

use rustc_hash::FxHashMap;
use tombolo_ir::{Initializer, Linkage, Module, Param, Signature, Symbol};

use self::interpreted::Interpreted;
pub use self::memory::Memory;
use self::simulated::Simulated;
pub use self::value::{Arguments, Results, Value};
use crate::{Compiler, Error};

/// How many instructions one call may run, unless it is told otherwise.
const USUAL_STEP_LIMIT: u64 = 100_000_000;

/// What runs a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// The IR's interpreter, for any target. It is slow, and stops at all that is undefined.
    ///
    /// Of the C library it has `printf`, `puts`, `putchar`, `malloc`, `calloc`, `free`, `exit`,
    /// `abort`, `strlen`, `strcmp`, `memcpy`, `memmove`, `memset`, `memcmp`, `sqrt`, `fabs`, `floor`,
    /// `ceil` and `fmod`.
    Interpreter,
    /// The SuperH simulator, on compiled code that is linked with the built-in runtime.
    Simulator,
}

impl Engine {
    /// The interpreter and the simulator.
    pub const BOTH: [Self; 2] = [Self::Interpreter, Self::Simulator];
}

/// Why a module cannot be loaded, or a call gives no result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// The module cannot be compiled or linked.
    #[error(transparent)]
    Compile(#[from] Error),
    /// There is no such function, or the values do not suit its signature.
    #[error("{0}")]
    Mismatch(String),
    /// The program ran a trap, which may have a code.
    #[error("the program trapped{}", .0.map(|code| format!(" with code {code}")).unwrap_or_default())]
    Trap(Option<u16>),
    /// The program called `exit`.
    #[error("the program exited with status {0}")]
    Exit(i32),
    /// The program did something wrong, or reached a limit.
    #[error("{0}")]
    Fault(String),
    /// A host function failed in a way of its own.
    #[error(transparent)]
    Host(Box<dyn std::error::Error + Send + Sync>),
}

type Result<T> = std::result::Result<T, RunError>;
type HostBody<'a> = dyn FnMut(&mut Memory<'_>, &[Value]) -> Result<Vec<Value>> + 'a;

struct Host<'a> {
    name: String,
    signature: Signature,
    body: Box<HostBody<'a>>,
}

impl Host<'_> {
    /// Takes and gives each value as its bits.
    fn run(
        &mut self,
        memory: &mut Memory<'_>,
        arguments: &[i128],
        pointer_bits: u32,
    ) -> Result<Vec<i128>> {
        if arguments.len() < self.signature.params().len() {
            return Err(RunError::Mismatch(format!("`{}` is given too few arguments", self.name)));
        }
        let results =
            (self.body)(memory, &value::decode(arguments, self.signature.params(), pointer_bits))?;
        value::encode(&results, self.signature.results(), || {
            format!("the results of `{}`", self.name)
        })
    }
}

/// Gathers a module and the host functions that it may call.
#[must_use]
pub struct Loader<'a> {
    compiler: &'a Compiler,
    module: &'a Module,
    hosts: Vec<Host<'a>>,
    step_limit: u64,
}

impl<'a> Loader<'a> {
    /// A loader with no host functions.
    pub fn new(compiler: &'a Compiler, module: &'a Module) -> Self {
        Self { compiler, module, hosts: Vec::new(), step_limit: USUAL_STEP_LIMIT }
    }

    /// Has `body` stand for a function that the module calls and does not define, even one of the C
    /// library. It gets the program's memory and the named arguments, and gives the results.
    pub fn host(
        mut self,
        name: &str,
        signature: Signature,
        body: impl FnMut(&mut Memory<'_>, &[Value]) -> Result<Vec<Value>> + 'a,
    ) -> Self {
        self.hosts.retain(|host| host.name != name);
        self.hosts.push(Host { name: name.into(), signature, body: Box::new(body) });
        self
    }

    /// Sets how many instructions one call may run. It is a hundred million at first.
    pub fn step_limit(self, step_limit: u64) -> Self {
        Self { step_limit, ..self }
    }

    /// Gets the module ready to be called, and runs its constructors.
    pub fn load(self, engine: Engine) -> Result<Instance<'a>> {
        let (module, pointer_bits) =
            (self.module, 8 * self.compiler.target.data_layout().pointer_size());
        self.compiler.verifier().module(module).map_err(Error::from)?;
        for host in &self.hosts {
            let symbol = module.symbols().find(&host.name).map(|symbol| &module.symbols()[symbol]);
            if symbol.is_some_and(|symbol| symbol.kind() != tombolo_ir::SymbolKind::Undefined) {
                return Err(RunError::Mismatch(format!(
                    "the module defines `{}` itself",
                    host.name
                )));
            }
            check_signature(&host.name, &host.signature, pointer_bits)?;
        }
        let functions = module.functions().iter().filter_map(|function| {
            let symbol = &module.symbols()[function.symbol()];
            is_visible(symbol.linkage).then(|| (symbol.name(), function.signature()))
        });
        let signatures = functions.collect();
        let runner: Box<dyn Runner> = match engine {
            Engine::Interpreter => Box::new(Interpreted::new(self)?),
            Engine::Simulator => Box::new(Simulated::new(self)?),
        };
        Ok(Instance { runner, signatures, pointer_bits })
    }
}

/// A loaded module. Its memory lasts from one call to the next.
pub struct Instance<'a> {
    runner: Box<dyn Runner + 'a>,
    signatures: FxHashMap<&'a str, &'a Signature>,
    pointer_bits: u32,
}

impl Instance<'_> {
    /// Calls a function that other objects could call too.
    ///
    /// The arguments are a tuple of Rust's numbers, or a slice of [`Value`]s. An aggregate is passed
    /// as its address, and so is the place for one that is returned.
    pub fn call<R: Results>(&mut self, name: &str, arguments: impl Arguments) -> Result<R> {
        let signature = self.signature(name)?;
        check_signature(name, &signature, self.pointer_bits)?;
        let what = || format!("the arguments of `{name}`");
        let arguments = value::encode(&arguments.into_values(), signature.params(), what)?;
        let results = self.runner.call(name, &signature, &arguments)?;
        let results = value::decode(&results, signature.results(), self.pointer_bits);
        R::from_values(&results).ok_or_else(|| {
            let wanted = std::any::type_name::<R>();
            RunError::Mismatch(format!("`{name}` gives {results:?}, which is no {wanted}"))
        })
    }

    /// Runs `main` with no arguments, and then the destructors. Gives the exit status.
    pub fn run(&mut self) -> Result<i32> {
        let (params, null) = (self.signature("main")?.params().len(), [0; 8]);
        let empty_list = Value::from(self.memory().allocate(&null)?);
        let arguments = [Value::Int(0), empty_list, empty_list];
        let outcome = self.call("main", &arguments[..params.min(arguments.len())]);
        let outcome = outcome.and_then(|results: Vec<Value>| {
            self.runner.exit(results.first().map_or(0, |status| status.int() as i32))
        });
        match outcome {
            Err(RunError::Exit(status)) | Ok(status) => Ok(status),
            Err(error) => Err(error),
        }
    }

    /// The program's memory.
    pub fn memory(&mut self) -> Memory<'_> {
        self.runner.memory()
    }

    /// The address of a function or a variable that other objects could see too.
    pub fn address_of(&self, name: &str) -> Option<u64> {
        self.runner.address_of(name)
    }

    /// What the program has printed since this was last asked.
    pub fn take_output(&mut self) -> Vec<u8> {
        self.runner.take_output()
    }

    /// The simulator, if that is the engine, for its counts of cycles and its profile. They include
    /// the few instructions that pass each call's arguments.
    pub fn machine(&mut self) -> Option<&mut tombolo_sim::Machine> {
        self.runner.machine()
    }

    fn signature(&self, name: &str) -> Result<Signature> {
        let missing = || RunError::Mismatch(format!("the module exports no function `{name}`"));
        self.signatures.get(name).map(|&signature| signature.clone()).ok_or_else(missing)
    }
}

/// An engine with a module in it. Values are their bits.
trait Runner {
    fn call(&mut self, name: &str, signature: &Signature, arguments: &[i128]) -> Result<Vec<i128>>;

    /// Does what C's `exit` does.
    fn exit(&mut self, status: i32) -> Result<i32>;

    fn memory(&mut self) -> Memory<'_>;

    fn address_of(&self, name: &str) -> Option<u64>;

    fn take_output(&mut self) -> Vec<u8>;

    fn machine(&mut self) -> Option<&mut tombolo_sim::Machine> {
        None
    }
}

fn is_visible(linkage: Linkage) -> bool {
    !matches!(linkage, Linkage::Private | Linkage::Internal)
}

/// Whether a [`Value`] can hold it.
fn can_cross(param: &Param, pointer_bits: u32) -> bool {
    !param.ty().is_vector() && param.ty().bits_with(pointer_bits) <= 128
}

fn check_signature(name: &str, signature: &Signature, pointer_bits: u32) -> Result<()> {
    let mut all = signature.params().iter().chain(signature.results());
    match all.find(|param| !can_cross(param, pointer_bits)) {
        Some(param) => Err(RunError::Mismatch(format!(
            "`{name}` has a {}, which the host cannot pass",
            param.ty()
        ))),
        None => Ok(()),
    }
}

/// The constructors and the destructors, each in the order in which they run.
fn initializers(module: &Module) -> [Vec<Symbol>; 2] {
    let (mut constructors, mut destructors) = (Vec::new(), Vec::new());
    for initializer in module.initializers() {
        match *initializer {
            Initializer::Constructor(symbol, priority) => constructors.push((priority, symbol)),
            Initializer::Destructor(symbol, priority) => destructors.push((priority, symbol)),
            _ => unreachable!("{initializer:?} is newer than this crate"),
        }
    }
    let [constructors, mut destructors] = [constructors, destructors].map(|mut list| {
        list.sort_by_key(|&(priority, _)| priority);
        list.into_iter().map(|(_, symbol)| symbol).collect::<Vec<_>>()
    });
    destructors.reverse();
    [constructors, destructors]
}
