//! `tombolo compile`: one IR file in, one object or listing out.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::ValueEnum;
use tombolo::{Addressing, Compiler, Trace};

use crate::backend::{self, Emit, Language, Level, Options};
use crate::diagnostic::UsageError;
use crate::files::{self, Source};
use crate::target::TargetArguments;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Tombolo IR (.tir) or LLVM IR text (.ll); `-` reads LLVM IR from standard input
    input: PathBuf,

    #[command(flatten)]
    target: TargetArguments,

    /// What to optimise for
    #[arg(short = 'O', value_name = "LEVEL", default_value = "2", overrides_with = "level")]
    level: Level,

    /// Run Tombolo's own IR optimiser [default: on for .tir, off for .ll and for --emit ir]
    #[arg(long, value_name = "SWITCH")]
    mid_end: Option<Switch>,

    /// How many threads compile functions [default: one for each core]
    #[arg(short = 'j', long = "jobs", value_name = "N")]
    threads: Option<NonZeroUsize>,

    /// What to write
    #[arg(long, value_name = "KIND", default_value = "obj")]
    emit: Emit,

    /// Code generation flags, spelt as for GCC
    #[arg(short = 'f', value_name = "FLAG")]
    flags: Vec<Flag>,

    /// Where to write; `-` is standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    #[command(flatten, next_help_heading = "Seeing inside, on standard error")]
    inspection: Inspection,
}

#[derive(clap::Args)]
struct Inspection {
    /// Print the code after these passes, or after `all`
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    print_after: Vec<String>,

    /// Print only these functions
    #[arg(long, value_name = "FUNCTION", value_delimiter = ',', requires = "print_after")]
    print_only: Vec<String>,

    /// Print control-flow graphs for Graphviz
    #[arg(long, requires = "print_after")]
    graphviz: bool,

    /// Print the time that each pass takes
    #[arg(long)]
    time_passes: bool,
}

impl Inspection {
    fn trace(&self) -> Result<Option<Trace>, UsageError> {
        let trace = self.print_only.iter().fold(Trace::new(), Trace::only);
        let trace = self.print_after.iter().try_fold(trace, |trace, pass| trace.after(pass));
        let trace = trace.map_err(|error| UsageError(error.to_string()))?;
        Ok((self.time_passes || !self.print_after.is_empty()).then_some(trace))
    }

    fn report(&self, trace: &Trace, elapsed: Duration) -> std::io::Result<()> {
        let mut out = std::io::BufWriter::new(std::io::stderr().lock());
        for snapshot in trace.take_snapshots() {
            let text = if self.graphviz { snapshot.graphviz() } else { snapshot.to_string() };
            writeln!(out, "{text}")?;
        }
        if self.time_passes {
            let times = trace.times();
            let total: Duration = times.iter().map(|it| it.1).sum();
            for (pass, time) in times.into_iter().chain([("all passes", total)]) {
                let share = 100.0 * time.div_duration_f64(total.max(Duration::from_nanos(1)));
                writeln!(out, "{:10.3} ms {share:5.1}%  {pass}", 1e3 * time.as_secs_f64())?;
            }
            writeln!(
                out,
                "{:10.3} ms         on the clock, with parsing",
                1e3 * elapsed.as_secs_f64()
            )?;
        }
        out.flush()
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Switch {
    On,
    Off,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Flag {
    /// Give each function a section of its own
    FunctionSections,
    /// Give each variable a section of its own
    DataSections,
    /// Generate code for a shared library (also -fpic)
    #[value(name = "PIC", alias = "pic")]
    Pic,
    /// Generate code for an executable at any address (also -fpie)
    #[value(name = "PIE", alias = "pie")]
    Pie,
    /// Describe every frame in .eh_frame (also -fasynchronous-unwind-tables)
    #[value(alias = "asynchronous-unwind-tables")]
    UnwindTables,
}

pub(crate) fn run(arguments: Arguments) -> Result<ExitCode> {
    let language = Language::of(&arguments.input)?;
    let by_default = language == Language::Tombolo && arguments.emit != Emit::Ir;
    let options = Options {
        target: arguments.target,
        level: arguments.level,
        mid_end: arguments.mid_end.map_or(by_default, |it| it == Switch::On),
        threads: arguments.threads,
        emit: arguments.emit,
        function_sections: arguments.flags.contains(&Flag::FunctionSections),
        data_sections: arguments.flags.contains(&Flag::DataSections),
        addressing: arguments.flags.iter().fold(Addressing::Fixed, |earlier, flag| match flag {
            Flag::Pic => Addressing::Pic,
            Flag::Pie => Addressing::Pie,
            _ => earlier,
        }),
        unwind_tables: arguments.flags.contains(&Flag::UnwindTables),
    };
    let trace = arguments.inspection.trace()?;
    let compiler = trace.iter().cloned().fold(backend::compiler(&options)?, Compiler::trace);
    let (source, start) = (Source::read(&arguments.input)?, Instant::now());
    let output = backend::compile_with(&compiler, &source, language, options.emit);
    // What led up to a failure is shown too.
    if let Some(trace) = trace {
        arguments.inspection.report(&trace, start.elapsed())?;
    }
    files::write_output(&arguments.output, &output?)?;
    Ok(ExitCode::SUCCESS)
}
