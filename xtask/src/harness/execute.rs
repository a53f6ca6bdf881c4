//! Links objects with the target's GCC, or lld for Hexagon, and runs the result.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::{Cache, Family, Target, Tombolo};
use crate::process::{Run, spelling, with_time_limit};
use crate::{tools, workspace};

const RUN_SECONDS: u32 = 120;

/// Which simulators run a program. One for Linux always runs under QEMU alone.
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
            self.link()?;
            self.linked.get_or_init(|| ());
        }
        Ok(&self.path)
    }

    fn link(&self) -> Result<()> {
        if self.target.family != Family::Hexagon {
            let mut gcc = self.target.gcc();
            gcc.args(self.target.is_linux().then_some("-static")).args(&self.objects);
            return gcc.args(["-lm", "-o"]).arg(&self.path).text().map(drop);
        }
        let mut lld = tools::command("ld.lld-19");
        for name in ["start.s", "libc.c"] {
            let (source, mut clang) = (workspace::data("hexagon").join(name), self.target.gcc());
            let object = self.path.with_added_extension(format!("{name}.o"));
            clang.args(["-O2", "-w", "-ffreestanding", "-c"]).arg(&source);
            let key = (spelling(&clang), fs::read(&source)?);
            Cache::shared()?
                .file(key, &object, |path| clang.arg("-o").arg(path).text().map(drop))?;
            lld.arg(object);
        }
        lld.args(&self.objects).arg("-o").arg(&self.path).text().map(drop)
    }

    /// The command that runs the program under the reference emulator, with `flags` for that.
    pub(crate) fn emulated(&self, flags: &[&str]) -> Result<Command> {
        Ok(self.confined(self.target.emulator().args(flags).arg(self.executable()?)))
    }

    /// What the program prints under QEMU, and how many instructions it runs: packets on Hexagon.
    pub(crate) fn count_instructions(&self, cache: &Cache) -> Result<(String, u64)> {
        let (source, plugin) = (workspace::data("icount.c"), self.path.with_file_name("icount.so"));
        cache.file(("icount", fs::read(&source)?), &plugin, |path| {
            let mut cc = tools::command("cc");
            cc.args(["-O2", "-shared", "-fPIC"]).arg(&source).arg("-o").arg(path).text().map(drop)
        })?;
        // The start-up code's work depends on the environment and on the program's name.
        let (emulator, mut command) = (self.target.emulator(), tools::command("env"));
        command.arg("-i").arg(emulator.get_program()).args(emulator.get_args());
        command.args(["-plugin", "./icount.so", "-0", "program"]).arg(self.executable()?);
        let output = self.confined(&command).capture()?;
        let messages = String::from_utf8_lossy(&output.stderr);
        let count = messages.lines().find_map(|line| line.strip_prefix("icount ")?.parse().ok());
        let count = count.filter(|_| output.status.success());
        let count = count
            .with_context(|| format!("{messages}{}: {}", output.status, spelling(&command)))?;
        Ok((String::from_utf8_lossy(&output.stdout).into(), count))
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
            self.emulated(flags)?.args(arguments).text()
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
