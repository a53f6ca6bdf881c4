//! Finding and starting other programs.

use std::env;
use std::path::PathBuf;
use std::process::{Command, ExitCode, ExitStatus, Output};

use crate::Error;

/// A program that the user installs.
#[derive(Debug)]
pub(crate) struct Tool {
    /// The environment variable that names it outright.
    pub(crate) variable: &'static str,
    /// Its usual names, the commonest first.
    pub(crate) names: &'static [&'static str],
    /// The Debian packages that bring it.
    pub(crate) packages: &'static str,
}

impl Tool {
    pub(crate) fn find(&self) -> Result<PathBuf, Error> {
        let Self { variable, names, packages } = self;
        if let Some(chosen) = env::var_os(variable) {
            return which::which(&chosen).map_err(|_| Error::MissingTool {
                program: chosen.display().to_string(),
                remedy: format!("correct or unset {variable}"),
            });
        }
        names.iter().find_map(|name| which::which(name).ok()).ok_or_else(|| Error::MissingTool {
            program: names[0].into(),
            remedy: format!("install it (on Debian, `apt install {packages}`) or set {variable}"),
        })
    }
}

/// Runs `command` to its end. Streams that it has not redirected are captured.
pub(crate) fn run(command: &mut Command, verbose: bool) -> Result<Output, Error> {
    if verbose {
        let words = std::iter::once(command.get_program()).chain(command.get_args());
        let words: Vec<_> = words.map(|word| word.to_string_lossy()).collect();
        warn(&shlex::try_join(words.iter().map(AsRef::as_ref)).unwrap_or_default());
    }
    command.output().map_err(Error::io("start", command.get_program().as_ref()))
}

/// Runs a command that must succeed, and puts what it said into the error if it does not.
pub(crate) fn succeed(command: &mut Command, verbose: bool) -> Result<Output, Error> {
    let output = run(command, verbose)?;
    if output.status.success() {
        return Ok(output);
    }
    let program = command.get_program().display();
    let messages = String::from_utf8_lossy(&output.stderr);
    let report = format!("{program} failed ({})\n{messages}", output.status);
    Err(Error::ToolFailed(report.trim_end().into()))
}

/// Runs `command` to its end, with this process's streams.
pub(crate) fn hand_over(command: &mut Command) -> Result<ExitStatus, Error> {
    command.status().map_err(Error::io("start", command.get_program().as_ref()))
}

/// The code that passes on how another program ended.
pub(crate) fn exit_code(status: ExitStatus) -> ExitCode {
    status.code().map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8))
}

pub(crate) fn this_program() -> Result<PathBuf, Error> {
    env::current_exe().map_err(Error::io("find", "this program".as_ref()))
}

/// Writes a line to standard error, and carries on if nobody is reading it.
pub(crate) fn warn(line: &str) {
    use std::io::Write;
    writeln!(std::io::stderr(), "{line}").ok();
}
