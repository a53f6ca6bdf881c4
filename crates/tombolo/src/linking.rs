//! From modules and objects to a program, with the built-in runtime.

use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use tombolo_ir::{Module, text};
use tombolo_link::{Linker, Program};
use tombolo_runtime::Runtime;
use tombolo_superh_isa::{Os, Variant};

use crate::{Compiler, Error};

/// What each variant's runtime has compiled so far. That depends on nothing but the variant.
static RUNTIMES: LazyLock<Mutex<FxHashMap<Variant, Runtime>>> = LazyLock::new(Mutex::default);

/// Linking, with the feature `link`.
impl Compiler {
    /// Compiles a module that has a `main`, and links it with the built-in runtime. The result is an
    /// ELF executable for the simulator.
    pub fn executable(&self, module: Module) -> Result<Vec<u8>, Error> {
        let mut linker = self.linker()?;
        let name = module.source_name().unwrap_or("the module").to_owned();
        linker.add(&name, &self.object(module)?)?;
        linker.set_entry(self.runtime_entry()?);
        Ok(self.link(linker)?.elf()?)
    }

    /// A linker for the target, to be given objects, archives and addresses, and then to
    /// [`link`](Self::link).
    pub fn linker(&self) -> Result<Linker<'_>, Error> {
        self.target.relocator().map(Linker::new)
    }

    /// Links a program. The built-in runtime, if the target has one, supplies what the inputs lack.
    pub fn link(&self, linker: Linker<'_>) -> Result<Program, Error> {
        let Some(variant) = self.target.superh else { return Ok(linker.link()?) };
        // Always optimised, so that its share of the cycles does not depend on the program's level.
        let compiler = Self::new(self.target.clone()).function_sections(true).data_sections(true);
        let mut runtimes = RUNTIMES.lock().unwrap_or_else(PoisonError::into_inner);
        let runtime = runtimes.entry(variant).or_insert_with(|| Runtime::new(variant));
        let mut program = runtime.link(linker, |name, source| {
            let module =
                text::parse(source).map_err(|it| Error::Internal(format!("{name}: {it}")))?;
            compiler.object(module)
        })?;
        if variant.os() != Os::Linux {
            program.omit_page_padding();
        }
        Ok(program)
    }

    /// The symbol of the runtime's start-up code, for [`Linker::set_entry`]. It needs the simulator.
    pub fn runtime_entry(&self) -> Result<&'static str, Error> {
        self.simulated().map(Runtime::entry)
    }

    /// The variant, if the runtime and the simulator serve the target.
    pub(crate) fn simulated(&self) -> Result<Variant, Error> {
        let name = self.target.backend().relocations().name();
        let refuse = || Error::unsupported(format!("{name} has no built-in runtime or simulator"));
        self.target.superh.ok_or_else(refuse)
    }
}
