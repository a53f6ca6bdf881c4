//! `cargo xtask musl`: a whole C library builds through its own `configure` and `make` with us as
//! the compiler, and Lua runs on it, linked statically and dynamically.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::driver::{Folder, contains};
use crate::harness::{Binary, Report};
use crate::libraries::{self, Library};
use crate::process::{Run, with_time_limit};
use crate::{tools, workspace};

const COMPILER: &str = "sh4-linux-gnu-cc";
const LOADER: &str = "ld-musl-sh.so.1";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// More flags for compiling musl: --cflags=-O0
    #[arg(long, default_value = "", hide_default_value = true, allow_hyphen_values = true)]
    cflags: String,

    #[command(flatten)]
    binary: Binary,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let tombolo = arguments.binary.tombolo("quick")?;
    let folder = Folder::new("musl", "build", &tombolo)?;
    build_musl(&folder, &arguments.cflags)?;

    let lua = libraries::select(&["lua".into()])?[0];
    let report = Report::new(6)?;
    for linking in [Linking::Static, Linking::Dynamic, Linking::PositionIndependent] {
        report.record(format_args!("lua ({linking:?})"), run_lua(&folder, lua, linking));
        report.record(format_args!("threads ({linking:?})"), run_threads(&folder, linking));
    }
    report.finish()
}

/// The archive of musl's source, from Debian's source package.
pub(crate) fn fetch() -> Result<PathBuf> {
    let folder = workspace::scratch("musl/apt")?;
    if workspace::files_in(&folder, "gz")?.is_empty() {
        let options = tools::private_apt(&folder, "deb-src", "bookworm")?;
        let mut apt = tools::command("apt-get");
        apt.current_dir(&folder)
            .args(options)
            .args(["source", "--download-only", "musl"])
            .show()?;
    }
    workspace::files_in(&folder, "gz")?.pop().context("musl's source package has no archive")
}

/// Installs musl under `root`.
fn build_musl(folder: &Folder, cflags: &str) -> Result<()> {
    folder.command("tar", "--strip-components=1 -xf").arg(fetch()?).text()?;
    let mut configure =
        folder.command("./configure", "--target=sh4-linux-gnu --prefix=/ --disable-wrapper");
    configure.env("CC", folder.link(COMPILER)?).env("CFLAGS", cflags).text()?;
    let jobs = format!("-j{}", std::thread::available_parallelism()?);
    let mut make =
        with_time_limit(tools::command("make").args([&jobs, "install", "DESTDIR=root"]), 3600);
    make.current_dir(&folder.path).text()?;
    // The installed link is an absolute one.
    std::fs::copy(folder.path.join("lib/libc.so"), folder.path.join(LOADER))?;
    Ok(())
}

#[derive(Clone, Copy, Debug)]
enum Linking {
    Static,
    Dynamic,
    PositionIndependent,
}

impl Linking {
    fn compiler_flags(self) -> &'static str {
        match self {
            Self::PositionIndependent => "-O2 --sysroot root -fPIE",
            _ => "-O2 --sysroot root",
        }
    }

    /// Links `objects` with musl alone, and gives what the program prints.
    fn run(self, folder: &Folder, objects: &str) -> Result<String> {
        let start = match self {
            Self::Static => "-static root/lib/crt1.o".into(),
            Self::Dynamic => format!("-Wl,-dynamic-linker,./{LOADER} root/lib/crt1.o"),
            Self::PositionIndependent => {
                format!("-pie -Wl,-dynamic-linker,./{LOADER} root/lib/Scrt1.o")
            }
        };
        let end = "-Lroot/lib -lc -lgcc root/lib/crtn.o";
        let line = format!("-nostdlib {start} root/lib/crti.o {objects} {end} -o program");
        folder.command(folder.path.join(COMPILER), &line).text()?;
        folder.command("qemu-sh4", "./program").text()
    }
}

fn run_lua(folder: &Folder, lua: &Library, linking: Linking) -> Result<()> {
    let mut objects = String::new();
    for unit in lua.program()? {
        let line = format!("{} -c -o {}.o", linking.compiler_flags(), unit.name);
        folder
            .command(folder.path.join(COMPILER), &line)
            .args(&unit.flags)
            .arg(&unit.source)
            .text()?;
        objects += &format!("{}.o ", unit.name);
    }
    lua.check_output(&linking.run(folder, &objects)?)
}

/// The parts of musl that Lua leaves alone, and that ask the most of a compiler.
fn run_threads(folder: &Folder, linking: Linking) -> Result<()> {
    let line = format!("{} -c -o threads.o", linking.compiler_flags());
    folder
        .command(folder.path.join(COMPILER), &line)
        .arg(workspace::data("musl/threads.c"))
        .text()?;
    let expected = "total 2000, own 5, signal 10, 1.0000000000000002 0.841471 (-0+2i) 3 a-b-c";
    contains(&linking.run(folder, "threads.o")?, expected)
}
