//! `cargo xtask outside`: the example target of `crates/riscv` runs real libraries under QEMU.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use rayon::prelude::*;

use crate::harness::{Report, Unit};
use crate::libraries::{self, Library};
use crate::process::{Run, with_time_limit};
use crate::{tools, workspace};

/// Those that need no more than the small C library.
const LIBRARIES: [&str; 4] = ["zlib", "bzip2", "lz4", "monocypher"];

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Only these libraries
    #[arg(default_values = LIBRARIES)]
    libraries: Vec<String>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let libraries = libraries::select(&arguments.libraries)?;
    workspace::cargo().args(["build", "-p", "tombolo-riscv", "--example", "rv32"]).text()?;
    let report = Report::new(libraries.len())?;
    libraries.par_iter().for_each(|library| report.record(library.name, check(library)));
    report.finish()
}

fn check(library: &Library) -> Result<()> {
    let folder = workspace::scratch(Path::new("outside").join(library.name))?;
    let (start, program) = (folder.join("start.o"), folder.join("program"));
    clang().arg("-c").arg(workspace::data("riscv-start.s")).arg("-o").arg(&start).text()?;
    let mut units = library.program()?;
    units.push(Unit::new(workspace::data("hexagon/libc.c"), ["-ffreestanding"]));
    let objects = units.iter().map(|unit| compile(unit, &folder)).collect::<Result<Vec<_>>>()?;
    tools::command("ld.lld-19").arg(start).args(objects).arg("-o").arg(&program).text()?;
    library.check_output(&with_time_limit(tools::command("qemu-riscv32").arg(program), 120).text()?)
}

fn compile(unit: &Unit, folder: &Path) -> Result<PathBuf> {
    let [ir, object] = ["ll", "o"].map(|it| folder.join(&unit.name).with_added_extension(it));
    let mut clang = clang();
    clang.args(["-O2", "-w", "-S", "-emit-llvm", "-nostdlibinc", "-isystem"]);
    clang.arg(workspace::data("hexagon/include")).args(&unit.flags);
    clang.arg(&unit.source).arg("-o").arg(&ir).text()?;
    let compiler = workspace::target_folder().join("debug/examples/rv32");
    Command::new(compiler).arg(ir).arg(&object).text()?;
    Ok(object)
}

fn clang() -> Command {
    let mut clang = tools::command("clang-19");
    clang.args(["--target=riscv32", "-march=rv32im", "-mno-relax"]);
    clang
}
