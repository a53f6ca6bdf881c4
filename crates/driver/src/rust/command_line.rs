//! Reads the command line of `tombolo cargo`, and starts cargo.

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use tombolo_superh_isa::Cpu;

use super::settings::Settings;
use super::{Toolchain, library};
use crate::machine::Machine;
use crate::{Error, Host, is_ignored, tool};

const HELP: &str = "\
Build and run no_std Rust with cargo

Usage: tombolo cargo [+TOOLCHAIN] COMMAND [--target TARGET] [-m...] [CARGO'S FLAGS] [-- ARGUMENT...]

  COMMAND          build, run, check, clippy or rustc; `run` uses the simulator
  --target TARGET  j2 (the default), j2el, sh2eb-elf or sh4-elf
  -m...            The processor and the byte order, as for GCC: -m4-nofpu -mb, ...

All other flags go to cargo. The output is in target/TARGET/debug or target/TARGET/release.
`tombolo doctor` says whether rustc and the source of its library were found.
";

/// Cargo's commands that reach rustc through its wrapper, and need no test harness.
const COMMANDS: [&str; 8] = ["build", "b", "run", "r", "check", "c", "clippy", "rustc"];
const CHECKING_COMMANDS: [&str; 3] = ["check", "c", "clippy"];
/// Cargo's flags that may come before the command and take the next word.
const GLOBAL_FLAGS_WITH_VALUE: [&str; 4] = ["--color", "--config", "-C", "-Z"];

/// One command line of `tombolo cargo`, read and checked.
#[derive(Debug, Default)]
pub struct Cargo {
    toolchain: Option<String>,
    command: Option<String>,
    target: String,
    machine_flags: Vec<String>,
    machine: Machine,
    /// How many of `words` there are up to the command and with it.
    command_end: usize,
    /// What cargo is given, up to `--`.
    words: Vec<OsString>,
    /// `--` and what follows.
    rest: Vec<OsString>,
}

impl Cargo {
    /// Reads the words after `cargo`.
    pub fn parse(words: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Self, Error> {
        let mut cargo = Self::default();
        let mut targets = Vec::new();
        let mut words = words.into_iter().map(Into::into);
        while let Some(word) = words.next() {
            match &*word.to_string_lossy() {
                "--" => cargo.rest = std::iter::once(word.clone()).chain(&mut words).collect(),
                "--target" => {
                    let missing = || Error::Usage("`--target` needs a value".into());
                    targets.push(words.next().ok_or_else(missing)?.to_string_lossy().into_owned());
                }
                text if let Some(name) = text.strip_prefix("--target=") => {
                    targets.push(name.into())
                }
                text if text.starts_with('+') && cargo.words.is_empty() => {
                    cargo.toolchain = Some(text[1..].into());
                }
                text if text.starts_with("-m") && text.len() > 2 => {
                    cargo.machine_flags.extend((!is_ignored(text)).then(|| text.into()));
                }
                text if GLOBAL_FLAGS_WITH_VALUE.contains(&text) => {
                    cargo.words.extend(std::iter::once(word.clone()).chain(words.next()));
                }
                text => {
                    if cargo.command.is_none() && !text.starts_with('-') {
                        cargo.command = Some(text.into());
                        cargo.command_end = cargo.words.len() + 1;
                    }
                    cargo.words.push(word.clone());
                }
            }
        }
        targets.dedup();
        if targets.len() > 1 {
            return Err(Error::Usage("`tombolo cargo` builds for one target at a time".into()));
        }
        cargo.target = targets.pop().unwrap_or("j2".into());
        cargo.machine = Machine::new(&cargo.target, &cargo.machine_flags)?;
        cargo.check()?;
        cargo.choose_atomic_model();
        Ok(cargo)
    }

    fn check(&self) -> Result<(), Error> {
        let complaint = match self.command.as_deref() {
            _ if self.wants_help() => return Ok(()),
            None => "give a command: build, run, check, clippy or rustc".into(),
            Some(command) if !COMMANDS.contains(&command) => format!(
                "`tombolo cargo` has build, run, check, clippy and rustc: for `{command}`, use \
                 cargo itself"
            ),
            _ if self.machine.is_linux() => "Rust is compiled only for bare metal".into(),
            _ if self.machine.variant.is_renesas() => {
                "Rust cannot use Renesas's calling convention".into()
            }
            _ if self.machine.variant.has_short_double() => {
                "Rust needs a C `double` of 64 bits: use -m4-single, or a processor with no FPU"
                    .into()
            }
            _ => return Ok(()),
        };
        Err(Error::Usage(complaint))
    }

    /// Without a model, atomics would call routines that libgcc lacks.
    fn choose_atomic_model(&mut self) {
        let is_chosen = self.machine_flags.iter().any(|flag| flag.starts_with("-matomic-model="));
        if !is_chosen && self.machine.variant.cpu() != Cpu::J2 {
            self.machine_flags.push("-matomic-model=soft-imask".into());
        }
    }

    fn has_flag(&self, flags: [&str; 2]) -> bool {
        self.words.iter().any(|word| flags.iter().any(|flag| word == flag))
    }

    fn wants_help(&self) -> bool {
        self.has_flag(["-h", "--help"]) || self.command.as_deref() == Some("help")
    }

    /// Builds Rust's library if the cache lacks it, runs cargo, and gives cargo's status.
    ///
    /// Cargo and rustc start this program again, which must then call [`wrap_rustc`] and
    /// [`record_link`] as they describe. To run a program, cargo starts it with `cargo-helper run`,
    /// the target's flags, `--`, the executable and its arguments.
    ///
    /// [`wrap_rustc`]: crate::wrap_rustc
    /// [`record_link`]: crate::record_link
    pub fn run<H: Host>(&self, host: &H) -> Result<ExitCode, H::Error> {
        if self.wants_help() {
            host.write(Path::new("-"), HELP.as_bytes())?;
            return Ok(ExitCode::SUCCESS);
        }
        let toolchain = Toolchain::find(self.toolchain.clone())?;
        if let Some(warning) = toolchain.warning() {
            tool::warn(&format!("tombolo: warning: {warning}"));
        }
        let (source, this_program) = (toolchain.library_source()?, tool::this_program()?);
        let sysroot = library::sysroot(&toolchain, &source, &self.machine)?;
        let objects = library::objects_name(&this_program, &self.target, &self.machine_flags)?;
        let settings = Settings {
            target: self.target.clone(),
            machine_flags: self.machine_flags.clone(),
            machine: self.machine,
            library_objects: sysroot.join(objects),
            is_stable: toolchain.is_stable(),
            users_wrapper: env::var_os("RUSTC_WRAPPER").filter(|it| *it != this_program),
        };

        let builder =
            library::Builder { settings: &settings, quiet: self.has_flag(["-q", "--quiet"]) };
        builder.build_crates(&toolchain, &source)?;
        if !self.command.as_deref().is_some_and(|it| CHECKING_COMMANDS.contains(&it)) {
            builder.build_objects(host)?;
        }

        let mut cargo = toolchain.cargo()?;
        // Ours come early, since `run` gives the program all that follows its first argument.
        let (start, flags) = self.words.split_at(self.command_end);
        cargo.args(start).args(["--target", &self.target]);
        cargo.arg("--config").arg(runner(&this_program, &settings)).args(flags).args(&self.rest);
        // Cargo would remember one variant's `cfg` for all the variants of a target.
        cargo.env("RUSTC_WRAPPER", &this_program).env("CARGO_CACHE_RUSTC_INFO", "0");
        settings.export(&mut cargo);
        Ok(tool::exit_code(tool::hand_over(&mut cargo)?))
    }
}

/// The setting that has `cargo run` use the simulator. The user's `target.NAME.runner` beats it.
fn runner(this_program: &Path, settings: &Settings) -> String {
    let program = this_program.to_string_lossy();
    let words = [&program, "cargo-helper", "run"].into_iter().chain(settings.target_words());
    let quote = |word: &str| format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\""));
    let words: Vec<_> = words.chain(["--"]).map(quote).collect();
    format!("target.'cfg(target_vendor = \"tombolo\")'.runner = [{}]", words.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Cargo, Error> {
        Cargo::parse(line.split(' '))
    }

    #[test]
    fn our_flags_are_taken_out_up_to_the_programs_own() {
        let line = "+1.95 --color never run -mb --target=sh4-elf -m4-nofpu -r -- -ml --target x";
        let cargo = parse(line).unwrap();
        assert_eq!(
            (cargo.toolchain.unwrap(), cargo.command.unwrap()),
            ("1.95".into(), "run".into())
        );
        assert_eq!(cargo.machine_flags, ["-mb", "-m4-nofpu", "-matomic-model=soft-imask"]);
        assert_eq!(cargo.words, ["--color", "never", "run", "-r"]);
        assert_eq!(cargo.rest, ["--", "-ml", "--target", "x"]);
    }

    #[test]
    fn what_cannot_work_is_named() {
        for (line, cause) in [
            ("test", "for `test`, use cargo itself"),
            ("build --target j2 --target j2el", "one target at a time"),
            ("build --target sh4-linux-gnu", "bare metal"),
            ("build --target sh4-elf -m4-single-only", "-m4-single"),
            ("build --target x86_64-unknown-linux-gnu", "unknown target"),
        ] {
            assert!(parse(line).unwrap_err().to_string().contains(cause), "{line}");
        }
    }
}
