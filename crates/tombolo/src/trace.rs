//! A record of what the passes made of each function, and of how long they took.

use std::fmt::{self, Display};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tombolo_ir::analysis::Cfg;
use tombolo_ir::{Function, Symbol, Symbols};
use tombolo_opt::{MidEnd, Observer};

use crate::pipeline::{STAGES, VERIFY};

/// Collects the time that each pass takes, and the code after those that it is asked for.
///
/// Clones share one record, so keep one and give one to [`Compiler::trace`](crate::Compiler::trace).
///
/// ```
/// use tombolo::{Compiler, Target, Trace};
///
/// let module = tombolo::ir::text::parse("func @one() -> i32 {\n return 1\n}")?;
/// let trace = Trace::new().after("select")?;
/// Compiler::new(Target::from_name("j2")?).trace(trace.clone()).object(module)?;
/// let snapshots = trace.take_snapshots();
/// assert_eq!((snapshots[0].function(), snapshots[0].pass()), ("one", "select"));
/// assert!(snapshots[0].graphviz().starts_with("digraph"));
/// assert!(trace.times().iter().any(|&(pass, _)| pass == "allocate"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Trace {
    passes: Vec<&'static str>,
    functions: Vec<String>,
    record: Arc<Mutex<Record>>,
}

#[derive(Debug, Default)]
struct Record {
    times: Vec<(&'static str, Duration)>,
    snapshots: Vec<Snapshot>,
}

/// No pass has this name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no pass is called `{0}`: there are {known}", known = Trace::passes().collect::<Vec<_>>().join(", "))]
pub struct UnknownPass(String);

impl Trace {
    /// A trace that only keeps times.
    pub fn new() -> Self {
        Self::default()
    }

    /// The names of the mid-end's passes and the back end's stages. They may change from release
    /// to release.
    pub fn passes() -> impl Iterator<Item = &'static str> {
        [VERIFY].into_iter().chain(MidEnd::passes()).chain(STAGES)
    }

    /// Also keeps the code after each run of this pass, or of every pass for `all`.
    pub fn after(mut self, pass: &str) -> Result<Self, UnknownPass> {
        let count = self.passes.len();
        self.passes.extend(Self::passes().filter(|&known| pass == known || pass == "all"));
        if self.passes.len() > count { Ok(self) } else { Err(UnknownPass(pass.into())) }
    }

    /// Keeps the code of just the functions that are named in this way.
    pub fn only(mut self, function: impl Into<String>) -> Self {
        self.functions.push(function.into());
        self
    }

    /// Takes the code that has been kept, by function and then in the order of the passes.
    pub fn take_snapshots(&self) -> Vec<Snapshot> {
        let mut snapshots = std::mem::take(&mut self.record().snapshots);
        snapshots.sort_by_key(|snapshot| snapshot.symbol);
        snapshots
    }

    /// The time that each pass has taken so far, summed over all functions and threads.
    pub fn times(&self) -> Vec<(&'static str, Duration)> {
        let record = self.record();
        let time_of = |pass| record.times.iter().find(|it| it.0 == pass).copied();
        Self::passes().filter_map(time_of).collect()
    }

    pub(crate) fn add_time(&self, pass: &'static str, time: Duration) {
        let times = &mut self.record().times;
        match times.iter_mut().find(|it| it.0 == pass) {
            Some((_, total)) => *total += time,
            None => times.push((pass, time)),
        }
    }

    /// Keeps the text and the graph that `code` gives, if they are wanted.
    pub(crate) fn add_code(
        &self,
        pass: &'static str,
        symbol: Symbol,
        symbols: &Symbols,
        code: impl FnOnce() -> (String, Cfg),
    ) {
        let name = symbols[symbol].name();
        let is_named = self.functions.is_empty() || self.functions.iter().any(|it| it == name);
        if self.passes.contains(&pass) && is_named {
            let (text, cfg) = code();
            self.record().snapshots.push(Snapshot {
                pass,
                symbol,
                function: name.into(),
                text,
                cfg,
            });
        }
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for Trace {
    fn after_pass(
        &self,
        pass: &'static str,
        function: &Function,
        symbols: &Symbols,
        time: Duration,
    ) {
        self.add_time(pass, time);
        self.add_code(pass, function.symbol(), symbols, || {
            (function.display(symbols).to_string(), Cfg::of(function))
        });
    }
}

/// A function as one pass left it. It displays as its IR or machine IR, under a comment.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pass: &'static str,
    symbol: Symbol,
    function: String,
    text: String,
    cfg: Cfg,
}

impl Snapshot {
    /// The name of the pass.
    pub fn pass(&self) -> &str {
        self.pass
    }

    /// The name of the function.
    pub fn function(&self) -> &str {
        &self.function
    }

    /// The control-flow graph in Graphviz's language, with each block's code in its box.
    pub fn graphviz(&self) -> String {
        let mut blocks = vec![String::new(); self.cfg.len()];
        let mut current = 0;
        for line in self.text.lines().filter(|&line| line != "}") {
            // In both text forms, a block's label is all that starts a line with its name.
            let digits = line
                .strip_prefix("block")
                .and_then(|it| it.split(|c: char| !c.is_ascii_digit()).next());
            current = digits.and_then(|it| it.parse().ok()).unwrap_or(current);
            blocks[current].extend([line.trim_end_matches(" {"), "\n"]);
        }
        let title = format!("{} after {}", self.function, self.pass);
        self.cfg.graphviz(&title, |block| blocks[block.index()].clone()).to_string()
    }
}

impl Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "; after {}\n{}", self.pass, self.text)
    }
}
