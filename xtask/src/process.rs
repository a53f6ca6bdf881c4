//! Running other programs, with failures that say what ran.

use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};

/// How many lines of a failed program's messages are shown.
const SHOWN_LINES: usize = 8;

pub(crate) trait Run {
    /// Runs the command to its end, whatever its status.
    fn capture(&mut self) -> Result<Output>;

    /// Runs a command that must succeed, and gives its standard output.
    fn text(&mut self) -> Result<String>;

    /// Runs a command that must succeed, with its output shown on standard error.
    fn show(&mut self) -> Result<()>;
}

impl Run for Command {
    fn capture(&mut self) -> Result<Output> {
        self.output().with_context(|| cannot_start(self))
    }

    fn text(&mut self) -> Result<String> {
        let output = self.capture()?;
        ensure!(
            output.status.success(),
            "{}\n{}: {}",
            first_lines(&output.stderr),
            output.status,
            spelling(self)
        );
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn show(&mut self) -> Result<()> {
        let status = self.stdout(std::io::stderr()).status().with_context(|| cannot_start(self))?;
        ensure!(status.success(), "{status}: {}", spelling(self));
        Ok(())
    }
}

/// The same command, ended with status 124 if it runs longer than this.
pub(crate) fn with_time_limit(command: &Command, seconds: u32) -> Command {
    let mut limited = Command::new("timeout");
    // In the foreground, it hears an interrupt from the terminal.
    limited.args(["--foreground", "--kill-after=1", &seconds.to_string()]);
    limited.arg(command.get_program()).args(command.get_args());
    limited.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    limited
}

fn cannot_start(command: &Command) -> String {
    let program = command.get_program().display();
    format!("cannot start {program}; `cargo xtask tools` installs the reference tools")
}

/// The command as one would type it into a shell.
pub(crate) fn spelling(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args()).map(|word| {
        let word = word.to_string_lossy();
        if word.contains([' ', '(', '*', '"']) { format!("'{word}'") } else { word.into_owned() }
    });
    words.collect::<Vec<_>>().join(" ")
}

pub(crate) fn first_lines(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).lines().take(SHOWN_LINES).collect::<Vec<_>>().join("\n")
}
