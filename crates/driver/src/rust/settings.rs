//! What `tombolo cargo` tells the copies of itself that cargo and rustc start. It goes through
//! their environment.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::stand_in;
use crate::machine::Machine;
use crate::{CodeOptions, Error, Level};

/// The target's name and its `-m` flags.
const TARGET: &str = "TOMBOLO_CARGO_TARGET";
/// [`Settings::library_objects`]. Its name changes whenever the generated code might.
pub(super) const LIBRARY: &str = "TOMBOLO_CARGO_LIBRARY";
/// Set if the user may not use unstable features.
const STABLE: &str = "TOMBOLO_CARGO_STABLE";
/// The `RUSTC_WRAPPER` that ours has displaced.
const WRAPPER: &str = "TOMBOLO_CARGO_WRAPPER";

/// Whether this process was started, at some remove, by [`Cargo::run`](super::Cargo::run).
pub fn is_under_cargo() -> bool {
    env::var_os(TARGET).is_some()
}

#[derive(Debug)]
pub(super) struct Settings {
    pub(super) target: String,
    pub(super) machine_flags: Vec<String>,
    pub(super) machine: Machine,
    /// The folder of the library's objects for this target. Its parent is the sysroot.
    pub(super) library_objects: PathBuf,
    pub(super) is_stable: bool,
    pub(super) users_wrapper: Option<OsString>,
}

impl Settings {
    pub(super) fn export(&self, command: &mut Command) {
        let words = [std::slice::from_ref(&self.target), &self.machine_flags].concat();
        command.env(TARGET, words.join(" ")).env(LIBRARY, &self.library_objects);
        command.env(STABLE, if self.is_stable { "1" } else { "" });
        command.env(WRAPPER, self.users_wrapper.clone().unwrap_or_default());
    }

    pub(super) fn import() -> Result<Self, Error> {
        let optional = |name| env::var_os(name).filter(|value| !value.is_empty());
        let alone = || Error::Usage("this command is for `tombolo cargo` to run".into());
        let words = env::var(TARGET).map_err(|_| alone())?;
        let mut words = words.split(' ').map(String::from);
        let (target, machine_flags) = (words.next().ok_or_else(alone)?, Vec::from_iter(words));
        Ok(Self {
            machine: Machine::new(&target, &machine_flags)?,
            target,
            machine_flags,
            library_objects: optional(LIBRARY).ok_or_else(alone)?.into(),
            is_stable: optional(STABLE).is_some(),
            users_wrapper: optional(WRAPPER),
        })
    }

    pub(super) fn sysroot(&self) -> &Path {
        self.library_objects.parent().unwrap_or(&self.library_objects)
    }

    pub(super) fn description_file(&self) -> PathBuf {
        self.sysroot().join(stand_in::NAME).with_extension("json")
    }

    /// Points `rustc` at the stand-in, which is an unstable thing to do.
    pub(super) fn aim(&self, rustc: &mut Command) {
        rustc.env("RUSTC_BOOTSTRAP", "1").arg("-Zunstable-options");
        rustc.arg("--target").arg(self.description_file()).arg("--sysroot").arg(self.sysroot());
    }

    /// The words that choose this target in any subcommand.
    pub(super) fn target_words(&self) -> impl Iterator<Item = &str> {
        ["--target", &self.target].into_iter().chain(self.machine_flags.iter().map(String::as_str))
    }

    /// A crate is one object, so only a section for each item lets the linker leave any out.
    pub(super) fn code_options(&self, level: Level) -> CodeOptions {
        CodeOptions {
            target: self.target.clone(),
            machine_flags: self.machine_flags.clone(),
            level,
            function_sections: true,
            data_sections: true,
            ..CodeOptions::default()
        }
    }
}
