//! The user's rustc, and the source of its library.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use crate::Error;
use crate::tool;

/// The minor version of Rust 1 that has been tested. The IR, and the way to build the library,
/// change from one version to the next.
const TESTED: u32 = 95;

#[derive(Debug)]
pub(crate) struct Toolchain {
    pub(crate) rustc: PathBuf,
    /// The name after `+` on the command line.
    name: Option<String>,
    /// All that `rustc -vV` says.
    pub(super) identity: String,
}

impl Toolchain {
    pub(crate) fn find(name: Option<String>) -> Result<Self, Error> {
        let mut toolchain = Self { rustc: find("RUSTC", "rustc")?, name, identity: String::new() };
        toolchain.identity = toolchain.ask("-vV")?;
        match toolchain.minor_version() {
            Some(minor) if minor >= TESTED => Ok(toolchain),
            _ => Err(Error::MissingTool {
                program: format!("rustc 1.{TESTED} (this is {})", toolchain.release()),
                remedy: advice(),
            }),
        }
    }

    pub(super) fn rustc(&self) -> Command {
        self.command(self.rustc.clone())
    }

    pub(super) fn cargo(&self) -> Result<Command, Error> {
        Ok(self.command(find("CARGO", "cargo")?))
    }

    fn command(&self, program: PathBuf) -> Command {
        let mut command = Command::new(program);
        command.envs(self.name.iter().map(|name| ("RUSTUP_TOOLCHAIN", name)));
        command
    }

    fn ask(&self, question: &str) -> Result<String, Error> {
        let answer = tool::succeed(self.rustc().arg(question), false)?;
        Ok(String::from_utf8_lossy(&answer.stdout).trim_end().into())
    }

    fn release(&self) -> &str {
        self.identity.lines().find_map(|line| line.strip_prefix("release: ")).unwrap_or("unknown")
    }

    fn minor_version(&self) -> Option<u32> {
        self.release().strip_prefix("1.")?.split('.').next()?.parse().ok()
    }

    /// Whether rustc, left to itself, would refuse unstable features.
    pub(super) fn is_stable(&self) -> bool {
        !self.release().ends_with("-nightly") && env::var_os("RUSTC_BOOTSTRAP").is_none()
    }

    /// What to tell the user of a later version, which may well work.
    pub(super) fn warning(&self) -> Option<String> {
        (self.minor_version() != Some(TESTED)).then(|| {
            let release = self.release();
            format!("Tombolo is not tested with rustc {release}. If the build fails, {}", advice())
        })
    }

    /// The folder that holds `core` and `alloc`.
    pub(crate) fn library_source(&self) -> Result<PathBuf, Error> {
        let (folder, remedy) = match env::var_os("RUST_SRC_PATH").filter(|it| !it.is_empty()) {
            Some(folder) => {
                (folder.into(), "point RUST_SRC_PATH at rust-src's `library`, or unset it")
            }
            None => (
                PathBuf::from(self.ask("--print=sysroot")?).join("lib/rustlib/src/rust/library"),
                "run `rustup component add rust-src`, or set RUST_SRC_PATH",
            ),
        };
        let mut candidates = [folder.join("library"), folder.clone()].into_iter();
        let found = candidates.find(|it| it.join("core/src/lib.rs").exists());
        found.and_then(|it| it.canonicalize().ok()).ok_or_else(|| Error::MissingTool {
            program: format!("the source of Rust's library in {}", folder.display()),
            remedy: remedy.into(),
        })
    }
}

fn advice() -> String {
    format!(
        "run `rustup toolchain install 1.{TESTED} -c rust-src`, and then \
         `tombolo cargo +1.{TESTED} ...`"
    )
}

/// The program that `variable` names, or else the one called `name`.
fn find(variable: &str, name: &str) -> Result<PathBuf, Error> {
    let program = env::var_os(variable).unwrap_or(name.into());
    which::which(&program).map_err(|_| Error::MissingTool {
        program: program.display().to_string(),
        remedy: format!("install Rust with rustup, or set {variable}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_another_version_gets_a_warning() {
        let warning = |release: &str| {
            let identity = format!("rustc\nrelease: {release}\nLLVM version: 22");
            Toolchain { rustc: PathBuf::new(), name: None, identity }.warning()
        };
        assert_eq!(warning("1.95.1"), None);
        assert!(warning("1.100.0-nightly").unwrap().contains("`tombolo cargo +1.95 ...`"));
    }
}
