//! Compiles C files, with Tombolo, GCC or clang.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fmt, fs};

use anyhow::{Context, Result, bail};
use rayon::prelude::*;

use super::{Cache, Family, Level, Target};
use crate::process::{Run, spelling, with_time_limit};
use crate::{tools, workspace};

/// Long enough for SQLite in an unoptimised compiler on a busy machine.
const COMPILE_SECONDS: u32 = 600;

/// The binary under test.
#[derive(Clone)]
pub(crate) struct Tombolo(PathBuf);

impl Tombolo {
    pub(crate) fn at(path: &Path) -> Result<Self> {
        Ok(Self(path.canonicalize().with_context(|| format!("cannot find {}", path.display()))?))
    }

    pub(crate) fn build(profile: &str) -> Result<Self> {
        workspace::cargo()
            .args(["build", "--package", "tombolo-cli", "--profile", profile])
            .show()?;
        let folder = if profile == "dev" { "debug" } else { profile };
        Self::at(&workspace::target_folder().join(folder).join("tombolo"))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn command(&self, subcommand: &str, target: &Target) -> Command {
        let mut command = tools::command(&self.0);
        command.arg(subcommand).args(target.arguments());
        command
    }
}

/// A C file and how to compile it.
#[derive(Clone)]
pub(crate) struct Unit {
    /// The stem of the files made from it.
    pub(crate) name: String,
    pub(crate) source: PathBuf,
    pub(crate) flags: Vec<String>,
    /// Those of its headers that may be edited.
    pub(crate) headers: Vec<PathBuf>,
}

impl Unit {
    pub(crate) fn new(source: PathBuf, flags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let name = source.file_stem().unwrap_or_default().display().to_string();
        Self { name, source, flags: flags.into_iter().map(Into::into).collect(), headers: vec![] }
    }

    fn contents(&self) -> Result<Vec<Vec<u8>>> {
        let read =
            |it: &PathBuf| fs::read(it).with_context(|| format!("cannot read {}", it.display()));
        self.headers.iter().chain([&self.source]).map(read).collect()
    }
}

#[derive(Clone)]
enum Compiler {
    Ours(Tombolo),
    /// See [`Target::gcc`].
    Gcc,
    Clang,
}

/// One compiler, set to one target and level.
pub(crate) struct Build {
    pub(crate) target: Target,
    pub(crate) level: Level,
    compiler: Compiler,
    flags: Vec<String>,
    /// Whether our mid-end does the optimising, in place of clang.
    pub(crate) mid_end: bool,
    /// Changes whenever the cached step might give something else.
    fingerprint: String,
}

impl fmt::Display for Build {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.target, self.level)?;
        formatter.write_str(if self.mid_end { " --mid-end" } else { "" })
    }
}

impl Build {
    pub(crate) fn ours(
        tombolo: &Tombolo,
        target: &Target,
        level: Level,
        flags: &str,
    ) -> Result<Self> {
        let mut build = Self {
            target: target.clone(),
            level,
            compiler: Compiler::Ours(tombolo.clone()),
            flags: flags.split_whitespace().map(String::from).collect(),
            mid_end: false,
            fingerprint: String::new(),
        };
        // The log shows the front end, whose path holds a hash of its source, and all its flags.
        let mut probe = build.compiler();
        probe.args(["-fsyntax-only", "-xc", "/dev/null"]).text()?;
        build.fingerprint = String::from_utf8(probe.arg("-v").capture()?.stderr)?;
        Ok(build)
    }

    pub(crate) fn gcc(target: &Target, level: Level) -> Result<Self> {
        Self::other(Compiler::Gcc, target, level)
    }

    /// Stock clang, if it knows the target.
    pub(crate) fn clang(target: &Target, level: Level) -> Result<Option<Self>> {
        target.clang().map(|_| Self::other(Compiler::Clang, target, level)).transpose()
    }

    fn other(compiler: Compiler, target: &Target, level: Level) -> Result<Self> {
        let (target, flags, fingerprint) = (target.clone(), Vec::new(), String::new());
        let mut build = Self { target, level, compiler, flags, mid_end: false, fingerprint };
        let mut command = build.compiler();
        build.fingerprint = command.arg("--version").text()? + &spelling(&command);
        Ok(build)
    }

    /// The same compiler and level for another target.
    pub(crate) fn for_target(&self, target: &Target) -> Result<Self> {
        match &self.compiler {
            Compiler::Ours(tombolo) => {
                Self::ours(tombolo, target, self.level, &self.flags.join(" "))
                    .map(|build| build.with_mid_end(self.mid_end))
            }
            other => Self::other(other.clone(), target, self.level),
        }
    }

    pub(crate) fn compiler_name(&self) -> &'static str {
        match self.compiler {
            Compiler::Ours(_) => "Tombolo",
            Compiler::Gcc if self.target.family != Family::Hexagon => "GCC",
            _ => "clang",
        }
    }

    pub(crate) fn with_mid_end(self, mid_end: bool) -> Self {
        Self { mid_end, ..self }
    }

    /// Where this build keeps the files of `program`: `target/xtask/TASK/TARGET/LEVEL/PROGRAM`.
    pub(crate) fn folder(&self, task: &str, program: &str) -> Result<PathBuf> {
        let suffix = match self.compiler {
            Compiler::Ours(_) if self.mid_end => "-mid-end".into(),
            Compiler::Ours(_) => String::new(),
            _ => format!("-{}", self.compiler_name().to_lowercase()),
        };
        let level = format!("{:?}{suffix}", self.level);
        workspace::scratch(
            Path::new(task).join(self.target.folder_name()).join(level).join(program),
        )
    }

    fn compiler(&self) -> Command {
        let mut command = match &self.compiler {
            Compiler::Ours(tombolo) => {
                let mut cc = tombolo.command("cc", &self.target);
                cc.args(self.target.header_flags());
                cc
            }
            Compiler::Gcc => self.target.gcc(),
            Compiler::Clang => self.target.clang().expect("only a target with a clang has this"),
        };
        command.arg(self.level.to_string()).args(&self.flags);
        command
    }

    /// Runs the C compiler on `unit`, unless the cache knows what it would write.
    fn cached(&self, cache: &Cache, unit: &Unit, action: &[&str], output: &Path) -> Result<()> {
        let key = (&self.fingerprint, action, &unit.source, &unit.flags, unit.contents()?);
        cache.file(key, output, |path| {
            let mut compiler = self.compiler();
            compiler.arg("-w").args(&unit.flags).args(action).arg(&unit.source).arg("-o").arg(path);
            compiler.text().map(drop)
        })
    }

    /// Writes the IR of `unit` into `folder`.
    pub(crate) fn ir(&self, cache: &Cache, unit: &Unit, folder: &Path) -> Result<PathBuf> {
        let ir = folder.join(format!("{}.ll", unit.name));
        let action = ["-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes"];
        self.cached(cache, unit, if self.mid_end { &action } else { &action[..2] }, &ir)?;
        Ok(ir)
    }

    /// The command that compiles `ir` on one thread, as `cc` would.
    pub(crate) fn back_end(&self, ir: &Path, output: &Path) -> Result<Command> {
        self.back_end_on(1, ir, output)
    }

    pub(crate) fn back_end_on(&self, threads: usize, ir: &Path, output: &Path) -> Result<Command> {
        let Compiler::Ours(tombolo) = &self.compiler else { bail!("only we compile IR") };
        let shared_with_cc = ["-ffunction-sections", "-fdata-sections", "-fPIC", "-fpic"];
        let mut command = tombolo.command("compile", &self.target);
        command.args(self.flags.iter().filter(|flag| shared_with_cc.contains(&flag.as_str())));
        command.args(self.mid_end.then_some("--mid-end=on"));
        command
            .arg(self.level.to_string())
            .arg(format!("-j{threads}"))
            .arg(ir)
            .arg("-o")
            .arg(output);
        Ok(command)
    }

    /// Writes the object of `unit` into `folder`.
    pub(crate) fn object(&self, cache: &Cache, unit: &Unit, folder: &Path) -> Result<PathBuf> {
        let object = folder.join(format!("{}.o", unit.name));
        if let Compiler::Ours(_) = self.compiler {
            let back_end = self.back_end(&self.ir(cache, unit, folder)?, &object)?;
            with_time_limit(&back_end, COMPILE_SECONDS).text()?;
        } else {
            self.cached(cache, unit, &["-c"], &object)?;
        }
        Ok(object)
    }

    pub(crate) fn objects(
        &self,
        cache: &Cache,
        units: &[Unit],
        folder: &Path,
    ) -> Result<Vec<PathBuf>> {
        units.par_iter().map(|unit| self.object(cache, unit, folder)).collect()
    }
}
