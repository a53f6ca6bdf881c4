//! `cargo xtask rust`: Rust programs, built by `tombolo cargo`, do on SuperH what they should.

mod projects;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::driver::{Folder, is_selected};
use crate::harness::{Binary, Report, Target, Tombolo};
use crate::process::{Run, with_time_limit};
use crate::{tools, workspace};

const TARGETS: &str = "j2,j2el,sh2eb-elf,sh4-elf";

/// The packages in `data/rust`.
const PROGRAMS: [&str; 3] = ["language", STATIC_LIBRARY, "published"];
const STATIC_LIBRARY: &str = "exchange";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Only the checks whose names contain one of these
    filters: Vec<String>,

    /// Targets, separated by commas; each may have flags: 'j2,sh4-elf -m4-nofpu -mb'
    #[arg(short, long = "target", value_delimiter = ',', default_value = TARGETS)]
    targets: Vec<Target>,

    /// Cargo's profiles for the programs: dev, release and lto
    #[arg(long, value_delimiter = ',', default_value = "dev,release")]
    builds: Vec<String>,

    #[command(flatten)]
    binary: Binary,
}

/// Cargo uses every core by itself, so the checks run in turn.
pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { filters, targets, builds, binary } = arguments;
    let tombolo = binary.tombolo("quick")?;
    let (mut checks, mut programs) = (projects::CHECKS.to_vec(), PROGRAMS.to_vec());
    checks.retain(|(name, _)| is_selected(name, filters));
    programs.retain(|name| is_selected(name, filters));
    let report = Report::new(checks.len() + programs.len() * targets.len() * builds.len())?;

    for (name, check) in checks {
        report.record(name, Folder::new("rust", name, &tombolo).and_then(|folder| check(&folder)));
    }
    for package in programs {
        let expected = on_host(package)?;
        for target in targets {
            for profile in builds {
                let printed = Build { tombolo: &tombolo, package, target, profile }.run();
                let result = printed.and_then(|printed| compare(&printed, &expected));
                report.record(format_args!("{package} ({target}, {profile})"), result);
            }
        }
    }
    report.finish()
}

fn compare(printed: &str, expected: &str) -> Result<()> {
    let [ours, theirs] = [printed, expected].map(|text| text.lines().chain(["(the end)"]));
    for (ours, theirs) in ours.zip(theirs) {
        ensure!(ours == theirs, "printed  {ours}\nexpected {theirs}");
    }
    Ok(())
}

/// All builds share one folder, and so one build of each procedural macro.
fn target_folder() -> Result<PathBuf> {
    workspace::scratch("rust/target")
}

/// Has `cargo` do `action` to one of the programs.
fn for_package(cargo: &Command, action: &str, package: &str) -> Result<Command> {
    let mut cargo = with_time_limit(cargo, 1800);
    cargo.args([action, "--locked", "--quiet", "--package", package, "--target-dir"]);
    cargo.arg(target_folder()?).current_dir(workspace::data("rust"));
    Ok(cargo)
}

/// What the program prints when it is built for this machine.
fn on_host(package: &str) -> Result<String> {
    if package != STATIC_LIBRARY {
        return for_package(&workspace::cargo(), "run", package)?.text();
    }
    for_package(&workspace::cargo(), "build", package)?.text()?;
    tools::command(link_with_c(tools::command("gcc"), &target_folder()?.join("debug"))?).text()
}

/// Links the static library in `folder` with its C program, and gives the executable.
fn link_with_c(mut gcc: Command, folder: &Path) -> Result<PathBuf> {
    let program = folder.join(STATIC_LIBRARY);
    gcc.arg("-O2").arg(workspace::data("rust/exchange/main.c")).arg(folder.join("libexchange.a"));
    gcc.arg("-o").arg(&program).text()?;
    Ok(program)
}

struct Build<'a> {
    tombolo: &'a Tombolo,
    package: &'a str,
    target: &'a Target,
    profile: &'a str,
}

impl Build<'_> {
    fn cargo(&self, action: &str) -> Result<Command> {
        let mut cargo = tools::command(self.tombolo.path());
        let mut cargo = for_package(cargo.arg("cargo"), action, self.package)?;
        cargo.args(self.target.arguments()).args(["--profile", self.profile]);
        Ok(cargo)
    }

    /// What the program prints.
    fn run(&self) -> Result<String> {
        if self.package != STATIC_LIBRARY {
            return self.cargo("run")?.text();
        }
        self.cargo("build")?.text()?;
        let name = self.target.arguments().nth(1).unwrap_or_default();
        let folder = target_folder()?.join(name).join(self.profile.replace("dev", "debug"));
        self.displaces_nothing(&folder.join("libexchange.a"))?;
        let program = link_with_c(self.target.gcc(), &folder)?;
        // GDB's simulator lacks J2's `cas.l`.
        let mut simulator = match self.target.is_j2() {
            true => self.tombolo.command("run", self.target),
            false => tools::command("sh-elf-run"),
        };
        with_time_limit(simulator.arg(program), 120).text()
    }

    /// The library defines none of the routines that GCC's code expects of libgcc or libm.
    fn displaces_nothing(&self, library: &Path) -> Result<()> {
        let symbols = self.target.gnu("nm").args(["--defined-only", "-gj"]).arg(library).text()?;
        let is_libgcc = |name: &str| name.starts_with("___") && name.ends_with("si3");
        let found = symbols.lines().find(|&name| is_libgcc(name) || name == "_sin");
        ensure!(found.is_none(), "the static library defines {found:?}");
        Ok(())
    }
}
