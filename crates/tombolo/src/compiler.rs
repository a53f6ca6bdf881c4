//! The compiler's options, and its ways from a module to output.

use std::fmt::Write;
use std::num::NonZeroUsize;

use rayon::prelude::*;
use tombolo_ir::{Function, Module, Symbols, Verifier};
use tombolo_machopt::Code;
use tombolo_mc::{ObjectStreamer, Streamer, TextStreamer};

use crate::{Error, Target, object, pipeline};

/// A module with fewer functions is compiled before threads could have been started.
const FEWEST_FOR_THREADS: usize = 8;

/// What the compiler strives for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OptLevel {
    /// Compiling quickly.
    None,
    /// Fast code, but for the functions that ask to be small.
    #[default]
    Speed,
    /// Small code.
    Size,
}

/// A target and options. It compiles any number of modules, from any thread.
#[derive(Clone, Debug)]
pub struct Compiler {
    pub(crate) target: Target,
    pub(crate) level: OptLevel,
    pub(crate) mid_end: bool,
    pub(crate) function_sections: bool,
    pub(crate) data_sections: bool,
    pub(crate) self_checks: bool,
    threads: NonZeroUsize,
}

impl Compiler {
    /// A compiler that optimises for speed, on the calling thread.
    pub fn new(target: Target) -> Self {
        Self {
            target,
            level: OptLevel::default(),
            mid_end: true,
            function_sections: false,
            data_sections: false,
            self_checks: false,
            threads: NonZeroUsize::MIN,
        }
    }

    /// Sets what to strive for.
    pub fn opt_level(self, level: OptLevel) -> Self {
        Self { level, ..self }
    }

    /// Whether Tombolo's own IR optimiser runs first, at levels other than [`OptLevel::None`]. It
    /// does by default; turn it off for IR that has been optimised already.
    pub fn mid_end(self, mid_end: bool) -> Self {
        Self { mid_end, ..self }
    }

    /// Compiles functions on this many threads. The output is the same for any number.
    pub fn threads(self, threads: NonZeroUsize) -> Self {
        Self { threads, ..self }
    }

    /// Gives each function a section of its own, so that the linker can drop the unused ones.
    pub fn function_sections(self, function_sections: bool) -> Self {
        Self { function_sections, ..self }
    }

    /// Gives each variable a section of its own.
    pub fn data_sections(self, data_sections: bool) -> Self {
        Self { data_sections, ..self }
    }

    /// Verifies each stage's output and checks the register allocation, which takes several times
    /// as long. The input is always verified.
    pub fn self_checks(self, self_checks: bool) -> Self {
        Self { self_checks, ..self }
    }

    /// The target.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// Compiles a module to a relocatable ELF object.
    pub fn object(&self, module: Module) -> Result<Vec<u8>, Error> {
        let backend = self.target.backend();
        let mut streamer = ObjectStreamer::new(backend.encoder());
        self.stream(module, &mut streamer)?;
        let object = streamer.finish().map_err(Error::unsupported)?;
        tombolo_elf::write(&object, backend.relocations()).map_err(Error::unsupported)
    }

    /// Compiles a module to assembly, from which GNU as makes the same code.
    pub fn assembly(&self, module: Module) -> Result<String, Error> {
        let mut streamer = TextStreamer::new(self.target.backend().encoder());
        self.stream(module, &mut streamer)?;
        streamer.finish().map_err(Error::unsupported)
    }

    /// Compiles a module into any streamer, such as one for another object format.
    pub fn stream(&self, mut module: Module, streamer: &mut dyn Streamer) -> Result<(), Error> {
        let backend = self.target.backend();
        let code = self.each_function(&mut module, |function, symbols| {
            let function = pipeline::compile(self, function, symbols)?;
            Ok(Code::new(backend.machine(), backend.branches(), function))
        })?;
        object::emit(self, &module, &code, streamer)
    }

    /// The machine IR of each function, as it is before delay slots are filled. It is for reading:
    /// its form is not kept from release to release.
    pub fn machine_ir(&self, mut module: Module) -> Result<String, Error> {
        let functions = self.each_function(&mut module, |function, symbols| {
            pipeline::compile(self, function, symbols)
        })?;
        let mut text = String::new();
        for function in functions {
            let shown = function.display(self.target.backend().machine(), Some(module.symbols()));
            writeln!(text, "{shown}").expect("a string takes any text");
        }
        Ok(text)
    }

    /// Verifies the module, and takes each function out of it and through `stage`.
    fn each_function<T: Send>(
        &self,
        module: &mut Module,
        stage: impl Fn(Function, &Symbols) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let verifier = Verifier::new(self.target.data_layout().pointer_size());
        verifier.globals(module)?;
        let functions = module.take_functions();
        let run = |function: Function| {
            verifier.function(&function, module.symbols())?;
            stage(function, module.symbols())
        };
        let wants_threads = self.threads.get() > 1 && functions.len() >= FEWEST_FOR_THREADS;
        let pool = wants_threads
            .then(|| rayon::ThreadPoolBuilder::new().num_threads(self.threads.get()).build());
        match pool {
            // Every outcome is kept, so that the error is the first in the module, as on one thread.
            Some(Ok(pool)) => pool
                .install(|| functions.into_par_iter().map(run).collect::<Vec<_>>())
                .into_iter()
                .collect(),
            _ => functions.into_iter().map(run).collect(),
        }
    }
}
