//! How errors reach the user: the place, the cause and the offending line on standard error,
//! then exit status 1, or 2 for wrong usage.

use std::io::Write;
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use clap::builder::styling::AnsiColor;
use tombolo_driver::Error as DriverError;

/// A command line that cannot be carried out, whatever the files hold.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct UsageError(pub(crate) String);

/// An error at a place in a text file. Lines and columns count from 1, columns in bytes.
#[derive(Debug, thiserror::Error)]
#[error("{file}:{line}:{column}: error: {cause}")]
pub(crate) struct SourceError {
    pub(crate) file: String,
    pub(crate) line: usize,
    pub(crate) column: usize,
    pub(crate) cause: String,
    pub(crate) line_text: String,
}

impl SourceError {
    /// The offending line with a caret under the column.
    fn excerpt(&self) -> String {
        let text = &self.line_text;
        let start = text.floor_char_boundary(self.column.saturating_sub(1));
        let snippet = Snippet::source(text)
            .line_start(self.line)
            .annotation(AnnotationKind::Primary.span(start..text.ceil_char_boundary(start + 1)));
        let group = annotate_snippets::Group::with_level(Level::ERROR).element(snippet);
        Renderer::styled().render(&[group])
    }
}

/// Prints `error` and gives the exit status for it.
pub(crate) fn report(error: &anyhow::Error) -> ExitCode {
    let from_driver = error.downcast_ref::<DriverError>();
    let message = match error.downcast_ref::<SourceError>() {
        Some(error) => format!("{error}\n{}", error.excerpt()),
        None if error.is::<tombolo_mc::asm::AssembleError>() => error.to_string(),
        // clang has already given the place and the cause.
        None if matches!(from_driver, Some(DriverError::Rejected)) => return ExitCode::FAILURE,
        None => format!("tombolo: error: {error:#}"),
    };
    let red = AnsiColor::Red.on_default().bold();
    let message = message.replacen("error:", &format!("{red}error:{red:#}"), 1);
    // The colours stay only on a terminal. If the stream is closed, the status is all that is left.
    writeln!(anstream::stderr(), "{message}").ok();
    let wrong_usage =
        error.is::<UsageError>() || matches!(from_driver, Some(DriverError::Usage(_)));
    ExitCode::from(if wrong_usage { 2 } else { 1 })
}
