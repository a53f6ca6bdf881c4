//! Errors and warnings with their place in the source.

use alloc::collections::BTreeSet;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use super::cursor::lossy;
use super::program::Program;
use super::source::{Location, Sources};
use super::syntax::SyntaxError;

/// How many of the macro uses and includes that led to an error are shown.
const MAX_NOTES: usize = 4;

/// How much of a very long line is kept on each side of an error.
const MAX_CONTEXT: usize = 1000;

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// No object is made.
    Error,
    /// The object is made all the same.
    Warning,
    /// It tells how the source reached the error or warning before it.
    Note,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        })
    }
}

/// A message about one place. It prints as `file:line:column: severity: message`, followed by the
/// line with a caret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    severity: Severity,
    file: String,
    line: usize,
    column: usize,
    message: String,
    line_text: String,
}

impl Diagnostic {
    fn new(sources: &Sources<'_>, location: Location, severity: Severity, message: String) -> Self {
        let (line, (before, after)) = (sources.line(location), sources.split_line(location));
        let before = lossy(&before[before.len().saturating_sub(MAX_CONTEXT)..]);
        let column = before.len() + 1;
        let line_text = before.into_owned() + &lossy(&after[..after.len().min(MAX_CONTEXT)]);
        Self { severity, file: line.file, line: line.number, column, message, line_text }
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The file's name, as the C preprocessor's line markers give it if there are any.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The position in [`line_text`](Self::line_text), in bytes from 1.
    pub fn column(&self) -> usize {
        self.column
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The line, with a macro's arguments filled in.
    pub fn line_text(&self) -> &str {
        &self.line_text
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
        let Self { severity, file, line, column, message, line_text } = self;
        let span = column - 1..line_text.ceil_char_boundary(*column);
        let snippet = Snippet::source(line_text)
            .line_start(*line)
            .annotation(AnnotationKind::Primary.span(span));
        let excerpt = Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]);
        write!(f, "{file}:{line}:{column}: {severity}: {message}\n{excerpt}")
    }
}

/// Everything that is wrong with a source. It prints all of its diagnostics.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct AssembleError {
    diagnostics: Vec<Diagnostic>,
}

impl AssembleError {
    /// The errors, with any warnings and notes, in the order of the source.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl fmt::Display for AssembleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let texts: Vec<_> = self.diagnostics.iter().map(ToString::to_string).collect();
        f.write_str(&texts.join("\n"))
    }
}

/// The diagnostics so far. A line that is repeated reports each of its faults once.
pub(super) type Reports = BTreeSet<(Location, Severity, String)>;

impl Program<'_> {
    #[cold]
    pub(super) fn report(&mut self, error: SyntaxError) {
        let (location, message) = *error.0;
        self.reports.insert((location, Severity::Error, message));
    }

    #[cold]
    pub(super) fn warn(&mut self, location: Location, message: impl ToString) {
        self.reports.insert((location, Severity::Warning, message.to_string()));
    }

    /// The warnings, or all diagnostics if any is an error.
    pub(super) fn conclude(&mut self) -> Result<Vec<Diagnostic>, AssembleError> {
        let sources = &self.sources;
        let mut reports = Vec::from_iter(core::mem::take(&mut self.reports));
        reports.sort_by_cached_key(|report| sources.trail(report.0).last());
        // A macro that uses itself would otherwise report its fault once for each level.
        let mut seen = BTreeSet::new();
        reports.retain(|(location, _, message)| {
            let outermost = sources.trail(*location).last();
            seen.insert((outermost, sources.line(*location).number, message.clone()))
        });
        let failed = reports.iter().any(|report| report.1 == Severity::Error);
        let mut diagnostics = Vec::new();
        for (location, severity, message) in reports {
            diagnostics.push(Diagnostic::new(sources, location, severity, message));
            let mut callers: Vec<_> = sources.trail(location).skip(1).collect();
            // The outermost caller is the one that the reader is most likely to have written.
            if callers.len() > MAX_NOTES {
                callers.drain(MAX_NOTES - 1..callers.len() - 1);
            }
            let note = |caller| {
                Diagnostic::new(sources, caller, Severity::Note, "reached from here".into())
            };
            diagnostics.extend(callers.into_iter().map(note));
        }
        if failed { Err(AssembleError { diagnostics }) } else { Ok(diagnostics) }
    }
}
