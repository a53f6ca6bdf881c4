//! The mid-end: optimisation for IR that no other optimiser has seen.
//!
//! [`MidEnd::module`] lists the stages, and [`pipeline`] the passes of each on one function.

mod algebra;
mod alias;
mod arguments;
mod conditions;
mod constants;
mod contents;
mod control;
mod copies;
mod cost;
mod exits;
mod fields;
mod fold;
mod graph;
mod guards;
mod hoist;
mod inline;
mod inline_cost;
mod loads;
mod nest;
mod numbering;
mod order;
mod pipeline;
mod program;
mod promote;
mod queries;
mod range;
mod rotate;
mod selects;
mod split;
mod ssa;
mod stores;
mod summary;
mod survey;
mod symbols;
mod tail_calls;
mod thread;
mod unroll;

use std::sync::Mutex;
use std::time::Duration;

use rayon::prelude::*;
use tombolo_ir::debug::DebugInfo;
use tombolo_ir::{Function, Module, Symbols, VerifyError};
use tombolo_target::DataLayout;

use contents::Contents;
use pipeline::Run;
use program::Program;
use summary::Summary;
use survey::Survey;

/// The one pass that works on no function.
const DEAD_SYMBOLS: &str = "dead_symbols";

/// Sees each function after each pass.
pub trait Observer: Sync {
    /// `pass` has taken `time` to make `function` what it now is.
    fn after_pass(
        &self,
        pass: &'static str,
        function: &Function,
        symbols: &Symbols,
        time: Duration,
    );
}

/// A pass left a function that does not verify, which is a bug in the pass.
#[derive(Debug, thiserror::Error)]
#[error("after {pass}: {error}")]
pub struct BrokenPass {
    pass: &'static str,
    error: VerifyError,
}

/// The optimiser for IR as a front end writes it.
#[derive(Clone, Copy)]
pub struct MidEnd<'a> {
    layout: DataLayout,
    parallel: bool,
    self_checks: bool,
    interposition: bool,
    observer: Option<&'a dyn Observer>,
    only: Option<&'a [&'a str]>,
}

impl<'a> MidEnd<'a> {
    /// An optimiser that works on the calling thread.
    pub fn new(layout: DataLayout) -> Self {
        Self {
            layout,
            parallel: false,
            self_checks: false,
            interposition: false,
            observer: None,
            only: None,
        }
    }

    /// Whether to use the current rayon pool. The result is the same either way.
    pub fn parallel(self, parallel: bool) -> Self {
        Self { parallel, ..self }
    }

    /// Whether to verify what each pass leaves.
    pub fn self_checks(self, self_checks: bool) -> Self {
        Self { self_checks, ..self }
    }

    /// Whether another shared object may replace the symbols that this one exports.
    pub fn interposition(self, interposition: bool) -> Self {
        Self { interposition, ..self }
    }

    /// Shows each pass's result to `observer`.
    pub fn observer(self, observer: Option<&'a dyn Observer>) -> Self {
        Self { observer, ..self }
    }

    /// Skips all passes but these.
    pub fn only(self, passes: &'a [&'a str]) -> Self {
        Self { only: Some(passes), ..self }
    }

    /// The names of the passes.
    pub fn passes() -> impl Iterator<Item = &'static str> {
        pipeline::PASSES.iter().map(|pass| pass.name).chain([DEAD_SYMBOLS])
    }

    /// Optimises a verified module.
    pub fn module(&self, module: &mut Module) -> Result<(), BrokenPass> {
        self.with_functions(module, |functions, module| {
            self.each(functions, &self.program(module), |run| run.tidy())
        })?;
        self.remove_dead_symbols(module);
        let (mut summaries, debug) = (Vec::new(), Mutex::new(std::mem::take(module.debug_mut())));
        self.with_functions(module, |functions, module| {
            summaries = self.simplify(functions, module, &debug)?;
            Ok(())
        })?;
        *module.debug_mut() = debug.into_inner().expect("no pass panicked");
        self.remove_dead_symbols(module);
        self.with_functions(module, |functions, module| {
            let mut program = self.program(module);
            (program.survey, program.summaries) = (Survey::new(module, functions), summaries);
            self.each(functions, &program, |run| run.finish())
        })?;
        self.remove_dead_symbols(module);
        Ok(())
    }

    /// Optimises a verified function, with no knowledge of what other symbols hold.
    pub fn function(&self, function: &mut Function, symbols: &Symbols) -> Result<(), BrokenPass> {
        let program = Program::new(self.layout, symbols, self.interposition);
        let stages: [Stage; 3] = [|run| run.tidy(), |run| run.simplify(), |run| run.finish()];
        stages.into_iter().try_for_each(|stage| Run::stage(stage, self, &program, function))
    }

    /// Simplifies callees before their callers, and gives what is then known of each symbol.
    fn simplify(
        &self,
        functions: &mut Vec<Function>,
        module: &Module,
        debug: &Mutex<DebugInfo>,
    ) -> Result<Vec<Option<Summary>>, BrokenPass> {
        let (mut program, count) = (self.program(module), module.symbols().iter().len());
        program.survey = Survey::new(module, functions);
        program.debug = Some(debug).filter(|it| it.lock().is_ok_and(|debug| !debug.is_empty()));
        program.arguments = arguments::common_arguments(functions, &program);
        program.summaries.resize_with(count, || None);
        program.bodies.resize_with(count, || None);
        let waves = order::waves(functions, module.symbols());
        let symbols: Vec<_> = functions.iter().map(Function::symbol).collect();
        let mut waiting: Vec<_> = functions.drain(..).map(Some).collect();
        for wave in waves {
            let mut wave: Vec<Function> =
                wave.into_iter().filter_map(|index| waiting[index].take()).collect();
            self.each(&mut wave, &program, |run| run.simplify())?;
            let summaries: Vec<_> =
                wave.iter().map(|function| Summary::new(function, &program)).collect();
            for (function, summary) in wave.into_iter().zip(summaries) {
                let index = function.symbol().index();
                (program.bodies[index], program.summaries[index]) = (Some(function), summary);
            }
        }
        functions
            .extend(symbols.into_iter().filter_map(|symbol| program.bodies[symbol.index()].take()));
        Ok(program.summaries)
    }

    fn runs(&self, pass: &str) -> bool {
        self.only.is_none_or(|passes| passes.contains(&pass))
    }

    fn remove_dead_symbols(&self, module: &mut Module) {
        if self.runs(DEAD_SYMBOLS) {
            symbols::remove_dead_symbols(module);
        }
    }

    fn program<'m>(&self, module: &'m Module) -> Program<'m> {
        let mut program = Program::new(self.layout, module.symbols(), self.interposition);
        program.contents.resize_with(module.symbols().iter().len(), || None);
        for data in module.data() {
            if program.is_final(data.symbol()) {
                program.contents[data.symbol().index()] = Some(Contents::new(data, self.layout));
            }
        }
        program
    }

    /// Lends `work` the functions to change, and the rest of the module to read.
    fn with_functions(
        &self,
        module: &mut Module,
        work: impl FnOnce(&mut Vec<Function>, &Module) -> Result<(), BrokenPass>,
    ) -> Result<(), BrokenPass> {
        let mut functions = module.take_functions();
        let outcome = work(&mut functions, module);
        functions.into_iter().for_each(|function| module.add_function(function));
        outcome
    }

    fn each(
        &self,
        functions: &mut [Function],
        program: &Program<'_>,
        stage: Stage,
    ) -> Result<(), BrokenPass> {
        let run = |function: &mut Function| Run::stage(stage, self, program, function).err();
        // Locations must be numbered in the same order every time.
        let broken = if self.parallel && program.debug.is_none() {
            functions.par_iter_mut().find_map_first(run)
        } else {
            functions.iter_mut().find_map(run)
        };
        broken.map_or(Ok(()), Err)
    }
}

type Stage = fn(&mut Run<'_>);
