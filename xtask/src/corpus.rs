//! `cargo xtask corpus`: real libraries compile, link with GCC's C library and print the right
//! output, and GNU as makes the same program of our assembly as we do.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rayon::prelude::*;

use crate::harness::{Build, Cache, Family, Program, Report, Runner, Selection, Tombolo};
use crate::libraries::{self, Library};
use crate::process::Run;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Only these libraries
    libraries: Vec<String>,

    #[command(flatten)]
    selection: Selection,

    /// Which simulators run the programs
    #[arg(long, default_value = "both")]
    run: Runner,

    /// Leave out the comparison with GNU as, which is made for every target but J2
    #[arg(long)]
    no_asm: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let libraries = libraries::select(&arguments.libraries)?;
    let tombolo = arguments.selection.binary.tombolo("quick")?;
    let builds = arguments
        .selection
        .builds(&tombolo, &["j2", "j2el", "sh2eb-elf", "sh4-elf", "sh4-linux-gnu"])?;
    let jobs = libraries.iter().flat_map(|it| builds.iter().map(move |build| (it, build)));
    let jobs: Vec<_> = jobs.filter(|(library, build)| build.target.can_run(library.name)).collect();
    let report = Report::new(jobs.len())?;
    jobs.into_iter().par_bridge().for_each(|(library, build)| {
        let result = check(library, build, &tombolo, arguments);
        report.record(format_args!("{} ({build})", library.name), result);
    });
    report.finish()
}

fn check(library: &Library, build: &Build, tombolo: &Tombolo, arguments: &Arguments) -> Result<()> {
    let (cache, folder) = (Cache::shared()?, build.folder("corpus", library.name)?);
    let objects = build.objects(&cache, &library.program()?, &folder)?;
    let program = Program::new(&build.target, objects.clone(), folder.join("program"));
    program.run(&cache, tombolo, arguments.run, |printed| library.check_output(printed))?;
    if arguments.no_asm || build.target.is_j2() {
        return Ok(());
    }

    // Objects can spell the same relocation in several ways, so the linked programs are compared.
    let assembled = objects.iter().map(|it| through_gnu_as(build, it)).collect::<Result<_>>()?;
    let assembled = Program::new(&build.target, assembled, folder.join("program-as"));
    if build.target.family == Family::Hexagon {
        // LLVM's assembler rearranges packets, so only the output can be the same.
        return library.check_output(&assembled.on_reference(&cache)?);
    }
    compare(build, program.executable()?, assembled.executable()?)
}

/// Compiles the IR beside `object` again, to assembly, and gives the object that GNU as makes.
fn through_gnu_as(build: &Build, object: &Path) -> Result<PathBuf> {
    let [ir, assembly, assembled] = ["ll", "s", "as.o"].map(|it| object.with_extension(it));
    build.back_end(&ir, &assembly)?.args(["--emit", "asm"]).text()?;
    build.target.gcc().arg("-c").arg(assembly).arg("-o").arg(&assembled).text()?;
    Ok(assembled)
}

fn compare(build: &Build, ours: &Path, assembled: &Path) -> Result<()> {
    let dump = |path: &Path| {
        let mut objdump = build.target.gnu("objdump");
        let text = objdump.args(["-s", "-j.text", "-j.rodata", "-j.data"]).arg(path).text()?;
        let contents = text.find("Contents of").context("the program has no code")?;
        anyhow::Ok(text[contents..].to_owned() + "(the end)")
    };
    let (our_dump, their_dump) = (dump(ours)?, dump(assembled)?);
    match our_dump.lines().zip(their_dump.lines()).find(|(ours, theirs)| ours != theirs) {
        Some((our_line, their_line)) => bail!(
            "GNU as gives other bytes\n{}: {our_line}\n{}: {their_line}",
            ours.display(),
            assembled.display()
        ),
        None => Ok(()),
    }
}
