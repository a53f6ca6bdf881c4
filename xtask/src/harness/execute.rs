//! Links objects with the target's GCC and runs the result.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::{Cache, Target, Tombolo};
use crate::process::{Run, with_time_limit};
use crate::tools;

const RUN_SECONDS: u32 = 120;

/// Which simulators run a program. One for Linux always runs under qemu-sh4 alone.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Runner {
    /// sh-elf-run
    Reference,
    /// `tombolo run`
    Tombolo,
    Both,
}

/// Objects that are linked when first needed, since the cache may know how they run.
pub(crate) struct Program<'a> {
    target: &'a Target,
    objects: Vec<PathBuf>,
    path: PathBuf,
    linked: OnceCell<()>,
    seconds: u32,
}

impl<'a> Program<'a> {
    /// `path` is where the executable will go.
    pub(crate) fn new(target: &'a Target, objects: Vec<PathBuf>, path: PathBuf) -> Self {
        Self { target, objects, path, linked: OnceCell::new(), seconds: RUN_SECONDS }
    }

    pub(crate) fn with_time_limit(self, seconds: u32) -> Self {
        Self { seconds, ..self }
    }

    pub(crate) fn executable(&self) -> Result<&Path> {
        if self.linked.get().is_none() {
            let mut gcc = self.target.gcc();
            gcc.args(self.target.is_linux().then_some("-static")).args(&self.objects);
            gcc.args(["-lm", "-o"]).arg(&self.path).text()?;
            self.linked.get_or_init(|| ());
        }
        Ok(&self.path)
    }

    /// What the program prints under the reference emulator. It is an error if it does not exit
    /// with 0.
    pub(crate) fn on_reference(&self, cache: &Cache) -> Result<String> {
        self.on_reference_with(cache, &[], &[])
    }

    /// The same, with `flags` for the emulator and `arguments` for the program.
    pub(crate) fn on_reference_with(
        &self,
        cache: &Cache,
        flags: &[&str],
        arguments: &[&str],
    ) -> Result<String> {
        let contents = self.objects.iter().map(fs::read).collect::<Result<Vec<_>, _>>()?;
        cache.text((self.target.to_string(), flags, arguments, contents), || {
            let mut emulator =
                tools::command(if self.target.is_linux() { "qemu-sh4" } else { "sh-elf-run" });
            emulator.args(flags).arg(self.executable()?).args(arguments);
            self.confined(&emulator).text()
        })
    }

    /// The command that runs the program in our simulator.
    pub(crate) fn on_tombolo(&self, tombolo: &Tombolo, flags: &[&str]) -> Result<Command> {
        let mut simulator = tombolo.command("run", self.target);
        Ok(self.confined(simulator.args(flags).arg(self.executable()?)))
    }

    /// Runs the program, and gives `check` what it printed each time.
    pub(crate) fn run(
        &self,
        cache: &Cache,
        tombolo: &Tombolo,
        runner: Runner,
        check: impl Fn(&str) -> Result<()>,
    ) -> Result<()> {
        let mut runner = if self.target.is_linux() { Runner::Reference } else { runner };
        if runner != Runner::Tombolo {
            match self.on_reference(cache) {
                Err(_) if self.needs_real_j2(tombolo)? => runner = Runner::Tombolo,
                printed => check(&printed?)?,
            }
        }
        if runner != Runner::Reference {
            check(&self.on_tombolo(tombolo, &[])?.text()?)?;
        }
        Ok(())
    }

    /// Whether it holds the one J2 instruction that `sh-elf-run` lacks.
    fn needs_real_j2(&self, tombolo: &Tombolo) -> Result<bool> {
        for object in self.objects.iter().filter(|_| self.target.is_j2()) {
            let listing = tombolo.command("dis", self.target).arg(object).text()?;
            if listing.lines().any(|line| line.contains("cas.l") && line.contains("@r0")) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// With a time limit, and in the program's own folder in case it writes files.
    fn confined(&self, command: &Command) -> Command {
        let mut command = with_time_limit(command, self.seconds);
        command.current_dir(self.path.parent().unwrap_or(&self.path));
        command
    }
}
