//! The compiler's options, and its ways from a module to output.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, PoisonError};

use tombolo_ir::{Function, FunctionAttributes, Module, Symbols, Verifier};
use tombolo_isel::Addressing;
use tombolo_mc::{ObjectStreamer, Streamer, TextStreamer};
use tombolo_opt::{MidEnd, Observer};

use crate::batch::{self, Batch};
use crate::pipeline::{self, Compiled, Stages};
use crate::{Error, Target, Trace, object};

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
    pub(crate) addressing: Addressing,
    pub(crate) unwind_tables: bool,
    pub(crate) self_checks: bool,
    loader: Option<Loader>,
    pub(crate) trace: Option<Trace>,
    threads: NonZeroUsize,
}

type Loaded = Result<Vec<u8>, String>;

#[derive(Clone)]
struct Loader {
    read: Arc<dyn Fn(&str) -> Loaded + Send + Sync>,
    read_so_far: Arc<Mutex<BTreeMap<String, Loaded>>>,
}

impl std::fmt::Debug for Loader {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Loader")
    }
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
            addressing: Addressing::Fixed,
            unwind_tables: false,
            self_checks: false,
            loader: None,
            trace: None,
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

    /// Sets where the code must be able to run. By default, only where the linker puts it.
    pub fn addressing(self, addressing: Addressing) -> Self {
        Self { addressing, ..self }
    }

    /// Describes every frame in `.eh_frame`, so that the running program can unwind its stack.
    pub fn unwind_tables(self, unwind_tables: bool) -> Self {
        Self { unwind_tables, ..self }
    }

    /// Sets how `.include` and `.incbin` in a module's assembly get a file's contents, or the reason
    /// why they cannot. It is asked once for each name. By default they reach no file.
    pub fn assembly_loader(
        self,
        loader: impl Fn(&str) -> Result<Vec<u8>, String> + Send + Sync + 'static,
    ) -> Self {
        Self {
            loader: Some(Loader { read: Arc::new(loader), read_so_far: Arc::default() }),
            ..self
        }
    }

    /// A file's contents, which are the same when the assembly is emitted as when it was measured.
    pub(crate) fn load(&self, name: &str) -> Result<Vec<u8>, String> {
        let loader = self.loader.as_ref().ok_or("this compiler has no access to files")?;
        let mut files = loader.read_so_far.lock().unwrap_or_else(PoisonError::into_inner);
        files.entry(name.into()).or_insert_with(|| (loader.read)(name)).clone()
    }

    /// Verifies each stage's output and checks the register allocation, which takes several times
    /// as long. The input is always verified.
    pub fn self_checks(self, self_checks: bool) -> Self {
        Self { self_checks, ..self }
    }

    /// Records in `trace` what each pass takes and leaves.
    pub fn trace(self, trace: Trace) -> Self {
        Self { trace: Some(trace), ..self }
    }

    /// The target.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// Compiles a module to a relocatable ELF object.
    pub fn object(&self, module: Module) -> Result<Vec<u8>, Error> {
        self.write_elf(|streamer| self.stream(module, streamer))
    }

    /// Gives the same object as [`llvm::read`](crate::llvm::read) and [`Self::object`] would. With
    /// the mid-end off it is quicker and takes less memory, as it holds few functions at a time.
    pub fn object_from_llvm(&self, text: impl AsRef<[u8]>) -> Result<Vec<u8>, Error> {
        let (text, layout) = (text.as_ref(), self.target.data_layout());
        if self.optimizer().is_some() {
            return self.object(tombolo_llvm::read(text, &layout)?);
        }
        let (mut module, bodies) = tombolo_llvm::read_lazily(text, &layout)?;
        self.verifier().globals(&module)?;
        let code = self.on_threads(&mut module, |module, parallel| {
            let (functions, symbols) = (module.take_functions(), module.symbols());
            let read = |function| {
                let mut function = bodies.fill(function)?;
                self.admit(&mut function, symbols).map_err(|error| in_source(error, module))?;
                Ok(function)
            };
            batch::run(functions, parallel, read, |batch| pipeline::finish(self, batch, symbols))
        })?;
        self.write_elf(|streamer| self.emit(&module, &code, streamer))
    }

    fn write_elf(
        &self,
        contents: impl FnOnce(&mut dyn Streamer) -> Result<(), Error>,
    ) -> Result<Vec<u8>, Error> {
        let backend = self.target.backend();
        let mut streamer = ObjectStreamer::new(backend.encoder());
        contents(&mut streamer)?;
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
        let code = self
            .each_function(&mut module, |batch, symbols| pipeline::finish(self, batch, symbols))?;
        self.emit(&module, &code, streamer)
    }

    fn emit(
        &self,
        module: &Module,
        code: &[Compiled],
        streamer: &mut dyn Streamer,
    ) -> Result<(), Error> {
        let mut stages = Stages::new(self, module.symbols());
        object::emit(self, module, code, streamer)?;
        stages.after("emit");
        Ok(())
    }

    /// Verifies a module, and gives it as the back end would get it: after the mid-end, if that is on.
    pub fn optimize(&self, mut module: Module) -> Result<Module, Error> {
        self.on_threads(&mut module, |module, parallel| self.prepare(module, parallel))?;
        Ok(module)
    }

    /// The machine IR of each function, as it is before delay slots are filled. It is for reading:
    /// its form is not kept from release to release.
    pub fn machine_ir(&self, mut module: Module) -> Result<String, Error> {
        let functions = self.each_function(&mut module, |batch, symbols| {
            pipeline::compile(self, batch, symbols).then(|(function, ..)| Ok(function))
        })?;
        let mut text = String::new();
        for function in functions {
            let shown = function.display(self.target.backend().machine(), Some(module.symbols()));
            writeln!(text, "{shown}").expect("a string takes any text");
        }
        Ok(text)
    }

    /// Verifies and compiles one function, with no regard to what else `module` defines.
    pub(crate) fn compile_one(
        &self,
        mut function: Function,
        module: &Module,
    ) -> Result<Compiled, Error> {
        self.admit(&mut function, module.symbols()).map_err(|error| in_source(error, module))?;
        if let Some(mid_end) = self.optimizer() {
            mid_end.function(&mut function, module.symbols()).map_err(internal)?;
        }
        Ok(pipeline::finish(self, function.into(), module.symbols()).finish()?.remove(0))
    }

    /// Prepares the module, and takes each function out of it and through `stages`.
    fn each_function<T: Send>(
        &self,
        module: &mut Module,
        stages: impl Fn(Batch<Function>, &Symbols) -> Batch<T> + Sync,
    ) -> Result<Vec<T>, Error> {
        self.on_threads(module, |module, parallel| {
            self.prepare(module, parallel)?;
            batch::run(module.take_functions(), parallel, Ok, |batch| {
                stages(batch, module.symbols())
            })
        })
    }

    /// Verifies the module and runs the mid-end.
    fn prepare(&self, module: &mut Module, parallel: bool) -> Result<(), Error> {
        self.verifier().globals(module)?;
        let (functions, symbols) = module.functions_mut();
        batch::for_each(functions, parallel, |function| self.admit(function, symbols))
            .map_err(|error| in_source(error, module))?;
        self.optimizer().map_or(Ok(()), |it| it.parallel(parallel).module(module).map_err(internal))
    }

    /// Verifies a function, and tells it what to strive for.
    fn admit(&self, function: &mut Function, symbols: &Symbols) -> Result<(), Error> {
        let mut stages = Stages::new(self, symbols);
        self.verifier().function(function, symbols)?;
        if self.level == OptLevel::Size {
            function.set_attributes(function.attributes() | FunctionAttributes::SMALL);
        }
        stages.after_ir(pipeline::VERIFY, function);
        Ok(())
    }

    pub(crate) fn verifier(&self) -> Verifier {
        Verifier::new(self.target.data_layout().pointer_size())
    }

    fn optimizer(&self) -> Option<MidEnd<'_>> {
        let observer = self.trace.as_ref().map(|trace| trace as &dyn Observer);
        let mid_end = MidEnd::new(self.target.data_layout())
            .interposition(self.addressing == Addressing::Pic);
        (self.mid_end && self.level != OptLevel::None)
            .then(|| mid_end.self_checks(self.self_checks).observer(observer))
    }

    /// Runs `work`, and tells it whether it is in a pool of threads.
    fn on_threads<T: Send>(
        &self,
        module: &mut Module,
        work: impl FnOnce(&mut Module, bool) -> T + Send,
    ) -> T {
        let wants_threads =
            self.threads.get() > 1 && module.functions().len() >= FEWEST_FOR_THREADS;
        let pool = wants_threads
            .then(|| rayon::ThreadPoolBuilder::new().num_threads(self.threads.get()).build());
        match pool {
            Some(Ok(pool)) => pool.install(|| work(module, true)),
            _ => work(module, false),
        }
    }
}

/// Has a verifier's error name its file and line, if the module knows them.
fn in_source(error: Error, module: &Module) -> Error {
    match error {
        Error::Invalid(error) => error.with_source(module.debug()).into(),
        other => other,
    }
}

fn internal(error: impl std::fmt::Display) -> Error {
    Error::Internal(error.to_string())
}
