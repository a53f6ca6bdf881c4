//! Running other programs, with failures that say what ran.

use std::fs;
use std::process::{Command, Output, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

/// How many lines of a failed program's messages are shown.
const SHOWN_LINES: usize = 8;

pub(crate) trait Run {
    /// Runs the command to its end, whatever its status.
    fn capture(&mut self) -> Result<Output>;

    /// Runs a command that must succeed, and gives its standard output.
    fn text(&mut self) -> Result<String>;

    /// Runs a command that must succeed, with its output shown on standard error.
    fn show(&mut self) -> Result<()>;

    /// Runs a command that must succeed, drops its output, and gives what it took.
    fn usage(&mut self) -> Result<Usage>;
}

#[derive(Clone, Copy)]
pub(crate) struct Usage {
    /// User and system time.
    pub(crate) cpu_seconds: f64,
    pub(crate) wall_seconds: f64,
    pub(crate) peak_bytes: u64,
}

impl Usage {
    /// The better of each quantity.
    pub(crate) fn least(self, other: Self) -> Self {
        Self {
            cpu_seconds: self.cpu_seconds.min(other.cpu_seconds),
            wall_seconds: self.wall_seconds.min(other.wall_seconds),
            peak_bytes: self.peak_bytes.min(other.peak_bytes),
        }
    }

    /// What two commands take, one after the other.
    pub(crate) fn then(self, next: Self) -> Self {
        Self {
            cpu_seconds: self.cpu_seconds + next.cpu_seconds,
            wall_seconds: self.wall_seconds + next.wall_seconds,
            peak_bytes: self.peak_bytes.max(next.peak_bytes),
        }
    }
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

    fn usage(&mut self) -> Result<Usage> {
        // A child of ours would count our own memory as its peak, so GNU time starts the command.
        let kibibytes = tempfile::NamedTempFile::new()?;
        let mut timed = Command::new("time");
        timed.args(["--format=%M", "--output"]).arg(kibibytes.path());
        let (mut timed, start) = (through(timed, self), Instant::now());
        let used =
            timed.stdout(Stdio::null()).spawn().with_context(|| cannot_start(&timed))?.wait4()?;
        ensure!(used.status.success(), "{}: {}", used.status, spelling(self));
        Ok(Usage {
            cpu_seconds: (used.rusage.utime + used.rusage.stime).as_secs_f64(),
            wall_seconds: start.elapsed().as_secs_f64(),
            peak_bytes: fs::read_to_string(&kibibytes)?.trim().parse::<u64>()? * 1024,
        })
    }
}

/// The same command, ended with status 124 if it runs longer than this.
pub(crate) fn with_time_limit(command: &Command, seconds: u32) -> Command {
    let mut limited = Command::new("timeout");
    // In the foreground, it hears an interrupt from the terminal.
    limited.args(["--foreground", "--kill-after=1", &seconds.to_string()]);
    through(limited, command)
}

/// Has `starter` run `command`, whose words it takes after its own.
pub(crate) fn through(mut starter: Command, command: &Command) -> Command {
    starter.arg(command.get_program()).args(command.get_args());
    starter.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    if let Some(folder) = command.get_current_dir() {
        starter.current_dir(folder);
    }
    starter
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
