//! The way of one function from IR to finished machine IR.

use std::fmt::Display;

use tombolo_ir::{Function, FunctionAttributes, Symbols, Verifier};
use tombolo_mir::{self as mir, Stage};
use tombolo_opt as opt;
use {
    tombolo_frame as frame, tombolo_isel as isel, tombolo_machopt as machopt,
    tombolo_regalloc as regalloc,
};

use crate::{Compiler, Error, OptLevel};

pub(crate) fn compile(
    compiler: &Compiler,
    mut function: Function,
    symbols: &Symbols,
) -> Result<mir::Function, Error> {
    let (backend, symbol) = (compiler.target.backend(), &symbols[function.symbol()]);
    let machine = backend.machine();
    let checks = Checks { compiler, symbols, name: symbol.name() };
    let unsupported =
        |error: isel::Error| Error::in_symbol(symbol, &error, error.position().offset());

    let mut context =
        isel::Context::new(machine, backend.selector(), backend.convention(), symbols);
    match compiler.level {
        OptLevel::None => context = context.unoptimized(),
        OptLevel::Speed => {}
        OptLevel::Size => {
            function.set_attributes(function.attributes() | FunctionAttributes::SMALL)
        }
    }

    if compiler.mid_end && compiler.level != OptLevel::None {
        opt::optimize(&mut function, 8 * machine.data_layout().pointer_size());
    }

    let legal = isel::legalize(context, function).map_err(unsupported)?;
    checks.legal(legal.function())?;

    let mut function = isel::select(context, &legal).map_err(unsupported)?;
    checks.machine(&function, Stage::Ssa, "selection")?;

    let selected = compiler.self_checks.then(|| function.clone());
    regalloc::allocate(machine, &mut function)
        .map_err(|error| Error::in_symbol(symbol, error, None))?;
    checks.allocation(selected, &function)?;

    machopt::tidy(machine, backend.tuning(), &mut function);
    checks.machine(&function, Stage::Allocated, "tidying")?;

    frame::lower(machine, backend.frames(), &mut function)
        .map_err(|error| Error::in_symbol(symbol, error, None))?;
    checks.machine(&function, Stage::FrameLowered, "frame lowering")?;

    machopt::arrange(machine, backend.branches(), backend.tuning(), &mut function);
    checks.machine(&function, Stage::FrameLowered, "arranging")?;
    Ok(function)
}

/// The checks between stages, which do nothing unless the compiler asks for them.
struct Checks<'a> {
    compiler: &'a Compiler,
    symbols: &'a Symbols,
    name: &'a str,
}

impl Checks<'_> {
    fn run<E: Display>(
        &self,
        after: &str,
        check: impl FnOnce() -> Result<(), E>,
    ) -> Result<(), Error> {
        let outcome = if self.compiler.self_checks { check() } else { Ok(()) };
        outcome
            .map_err(|error| Error::Internal(format!("in @{}, after {after}: {error}", self.name)))
    }

    fn legal(&self, function: &Function) -> Result<(), Error> {
        let verifier = Verifier::new(self.compiler.target.data_layout().pointer_size()).legalized();
        self.run("legalisation", || verifier.function(function, self.symbols))
    }

    fn machine(&self, function: &mir::Function, stage: Stage, after: &str) -> Result<(), Error> {
        self.run(after, || mir::verify(self.compiler.target.backend().machine(), function, stage))
    }

    fn allocation(
        &self,
        selected: Option<mir::Function>,
        allocated: &mir::Function,
    ) -> Result<(), Error> {
        let machine = self.compiler.target.backend().machine();
        self.machine(allocated, Stage::Allocated, "allocation")?;
        self.run("allocation", || {
            selected.map_or(Ok(()), |selected| regalloc::check(machine, &selected, allocated))
        })
    }
}
