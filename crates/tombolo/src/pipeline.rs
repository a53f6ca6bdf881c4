//! The way of a function from IR to finished machine IR.

use std::fmt::Display;
use std::time::{Duration, Instant};

use tombolo_frame::Frame;
use tombolo_ir::debug::{Binding, Node};
use tombolo_ir::{Align, Function, Slot, Symbol, Symbols};
use tombolo_machopt::Code;
use tombolo_mir::{self as mir, Stage};
use tombolo_opt::Observer;
use {
    tombolo_frame as frame, tombolo_isel as isel, tombolo_machopt as machopt,
    tombolo_regalloc as regalloc,
};

use crate::batch::Batch;
use crate::{Compiler, Error, OptLevel, assembly};

/// The stage before the mid-end, which leaves the function as it came.
pub(crate) const VERIFY: &str = "verify";

/// The stages after the mid-end. The last two leave no machine IR to show.
pub(crate) const STAGES: [&str; 8] =
    ["legalize", "select", "allocate", "tidy", "frame", "arrange", "delay_slots", "emit"];

/// A function that lacks only its place in a section.
pub(crate) struct Compiled {
    pub(crate) code: Code,
    pub(crate) frame: Frame,
    /// The symbols that its inline assembly names.
    pub(crate) named: Vec<Symbol>,
    pub(crate) variables: Variables,
}

/// What a debugger is told of a function, which machine IR does not carry.
pub(crate) struct Variables {
    pub(crate) debug_entry: Option<Node>,
    pub(crate) bindings: Vec<Binding>,
    /// The slots whose address is rounded up, and to what.
    pub(crate) alignments: Vec<(Slot, Align)>,
}

impl Variables {
    fn of(function: &Function, stack_alignment: u32) -> Self {
        let slots = function.slots().map(|(slot, data)| (slot, data.align));
        Self {
            debug_entry: function.debug_entry(),
            bindings: function.bindings().to_vec(),
            alignments: slots.filter(|(_, align)| align.bytes() > stack_alignment).collect(),
        }
    }
}

fn context<'a>(
    compiler: &'a Compiler,
    variables: &Variables,
    symbols: &'a Symbols,
) -> isel::Context<'a> {
    let backend = compiler.target.backend();
    let mut context =
        isel::Context::new(backend.machine(), backend.selector(), backend.convention(), symbols)
            .with_addressing(compiler.addressing);
    if compiler.level == OptLevel::None {
        context = context.unoptimized();
    }
    if compiler.unwind_tables || variables.debug_entry.is_some() {
        context = context.described();
    }
    context
}

pub(crate) fn compile(
    compiler: &Compiler,
    batch: Batch<Function>,
    symbols: &Symbols,
) -> Batch<(mir::Function, Frame, Variables)> {
    let backend = compiler.target.backend();
    let machine = backend.machine();
    let mut stages = Stages::new(compiler, symbols);
    let unsupported = |symbol, error: isel::Error| {
        Error::in_symbol(&symbols[symbol], &error, error.position().offset())
    };

    batch
        .then(|function| {
            let variables = Variables::of(&function, machine.data_layout().stack_alignment());
            let (symbol, context) = (function.symbol(), context(compiler, &variables, symbols));
            let legal = isel::legalize(context, function).map_err(|it| unsupported(symbol, it))?;
            stages.after_ir("legalize", legal.function());
            stages.check("legalize", symbol, || {
                compiler.verifier().legalized().function(legal.function(), symbols)
            })?;
            Ok((legal, variables))
        })
        .then(|(legal, variables)| {
            let function = isel::select(context(compiler, &variables, symbols), &legal)
                .map_err(|error| unsupported(legal.function().symbol(), error))?;
            stages.after_mir("select", &function, Stage::Ssa)?;
            Ok((function, variables))
        })
        .then(|(mut function, variables)| {
            let selected = compiler.self_checks.then(|| function.clone());
            regalloc::allocate(machine, &mut function)
                .map_err(|error| Error::in_symbol(&symbols[function.symbol()], error, None))?;
            stages.after_mir("allocate", &function, Stage::Allocated)?;
            stages.check("allocate", function.symbol(), || {
                selected.map_or(Ok(()), |selected| regalloc::check(machine, &selected, &function))
            })?;
            Ok((function, variables))
        })
        .then(|(mut function, variables)| {
            machopt::tidy(machine, backend.tuning(), &mut function);
            stages.after_mir("tidy", &function, Stage::Allocated)?;
            Ok((function, variables))
        })
        .then(|(mut function, variables)| {
            let frame = frame::lower(machine, backend.frames(), &mut function)
                .map_err(|error| Error::in_symbol(&symbols[function.symbol()], error, None))?;
            stages.after_mir("frame", &function, Stage::FrameLowered)?;
            Ok((function, frame, variables))
        })
        .then(|(mut function, frame, variables)| {
            machopt::arrange(machine, backend.branches(), backend.tuning(), &mut function);
            stages.after_mir("arrange", &function, Stage::FrameLowered)?;
            Ok((function, frame, variables))
        })
}

/// Compiles functions until all that they lack is their place in a section.
pub(crate) fn finish(
    compiler: &Compiler,
    batch: Batch<Function>,
    symbols: &Symbols,
) -> Batch<Compiled> {
    compile(compiler, batch, symbols).then(|(mut function, frame, variables)| {
        let context = context(compiler, &variables, symbols);
        let named = assembly::prepare(compiler, context, &mut function, symbols)?;
        let (backend, mut stages) = (compiler.target.backend(), Stages::new(compiler, symbols));
        let code = Code::new(backend.machine(), backend.branches(), function);
        stages.after("delay_slots");
        Ok(Compiled { code, frame, named, variables })
    })
}

/// The tracing and the checks between stages, which do nothing unless the compiler asks for them.
pub(crate) struct Stages<'a> {
    compiler: &'a Compiler,
    symbols: &'a Symbols,
    /// When the stage that is running began, if there is a trace.
    start: Option<Instant>,
}

impl<'a> Stages<'a> {
    pub(crate) fn new(compiler: &'a Compiler, symbols: &'a Symbols) -> Self {
        Self { compiler, symbols, start: compiler.trace.as_ref().map(|_| Instant::now()) }
    }

    fn elapsed(&self) -> Duration {
        self.start.map_or(Duration::ZERO, |start| start.elapsed())
    }

    fn restart(&mut self) {
        self.start = self.start.map(|_| Instant::now());
    }

    pub(crate) fn after(&mut self, stage: &'static str) {
        self.compiler.trace.iter().for_each(|trace| trace.add_time(stage, self.elapsed()));
        self.restart();
    }

    pub(crate) fn after_ir(&mut self, stage: &'static str, function: &Function) {
        if let Some(trace) = &self.compiler.trace {
            trace.after_pass(stage, function, self.symbols, self.elapsed());
        }
        self.restart();
    }

    fn after_mir(
        &mut self,
        stage: &'static str,
        function: &mir::Function,
        form: Stage,
    ) -> Result<(), Error> {
        let machine = self.compiler.target.backend().machine();
        self.after(stage);
        if let Some(trace) = &self.compiler.trace {
            trace.add_code(stage, function.symbol(), self.symbols, || {
                (function.display(machine, Some(self.symbols)).to_string(), function.cfg())
            });
        }
        self.check(stage, function.symbol(), || mir::verify(machine, function, form))
    }

    fn check<E: Display>(
        &mut self,
        stage: &str,
        symbol: Symbol,
        check: impl FnOnce() -> Result<(), E>,
    ) -> Result<(), Error> {
        let outcome = if self.compiler.self_checks { check() } else { Ok(()) };
        self.restart();
        let name = self.symbols[symbol].name();
        outcome.map_err(|error| Error::Internal(format!("in @{name}, after {stage}: {error}")))
    }
}
