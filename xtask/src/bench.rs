//! `cargo xtask bench`: our code beside GCC's, and our speed beside LLVM's.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use wait4::Wait4;

use crate::harness::{Build, Cache, Level, Program, Selection, Target, Tombolo};
use crate::libraries::{self, Library};
use crate::process::{Run, spelling};
use crate::tools;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Only these libraries, for cycles and bytes
    libraries: Vec<String>,

    /// What to measure
    #[arg(long, value_delimiter = ',', default_value = "cycles,bytes,as,compile,llc")]
    parts: Vec<Part>,

    #[command(flatten)]
    selection: Selection,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    /// Cycles of each whole program at -O2, by sh-elf-run and by J2's timing
    Cycles,
    /// Code and data of each library at -Os
    Bytes,
    /// The CPU time of `as` and `dis` on SQLite, beside that of binutils
    As,
    /// Our CPU time and peak memory on SQLite's IR
    Compile,
    /// The same for llc-19
    Llc,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { selection, parts, .. } = arguments;
    let libraries = libraries::select(&arguments.libraries)?;
    let timed = parts.contains(&Part::Compile);
    let tombolo = selection.binary.tombolo(if timed || parts.contains(&Part::As) {
        "release"
    } else {
        "quick"
    })?;
    for target in selection.targets(&["sh2eb-elf"])? {
        let pair = |default_level| {
            let level = selection.level_or(default_level);
            anyhow::Ok([selection.build(&tombolo, &target, level)?, Build::gcc(&target, level)?])
        };
        if parts.contains(&Part::Cycles) {
            ensure!(!target.is_linux(), "cycles are counted only on bare metal");
            let measure = |library: &_, build: &_| cycles(library, build, &tombolo);
            compare(&libraries, &pair(Level::O2)?, ["cycles", "J2 cycles"], measure)?;
        }
        if parts.contains(&Part::Bytes) {
            compare(&libraries, &pair(Level::Os)?, ["bytes"], bytes)?;
        }
        if parts.contains(&Part::As) {
            crate::assembler::speed::measure(&tombolo, &target)?;
        }
        if timed || parts.contains(&Part::Llc) {
            compile_time(
                &selection.build(&tombolo, &target, selection.level_or(Level::O2))?,
                parts,
            )?;
        }
    }
    Ok(())
}

/// Prints a table with ours, GCC's and their ratio for each of the quantities that `measure` gives.
fn compare<const N: usize>(
    libraries: &[&Library],
    [ours, gcc]: &[Build; 2],
    titles: [&str; N],
    measure: impl Fn(&Library, &Build) -> Result<[u64; N]> + Sync,
) -> Result<()> {
    let rows = libraries.par_iter().with_max_len(1).map(|library| {
        let (ours, theirs) = rayon::join(|| measure(library, ours), || measure(library, gcc));
        Ok((library.name, ours.context(library.name)?, theirs?))
    });
    let rows = rows.collect::<Result<Vec<_>>>()?;

    let heads = titles.map(|title| format!("{title:>12}{:>12}{:>7}", "GCC", "ratio"));
    println!("{:16}{}", ours.to_string(), heads.concat());
    let mut logarithms = [0.0; N];
    for (name, ours, theirs) in &rows {
        print!("{name:16}");
        for column in 0..N {
            let ratio = ours[column] as f64 / theirs[column] as f64;
            logarithms[column] += ratio.ln();
            print!("{:12}{:12}{ratio:7.3}", ours[column], theirs[column]);
        }
        println!();
    }
    let means = logarithms.map(|sum| format!("{:31.3}", (sum / rows.len() as f64).exp()));
    println!("{:16}{}\n", "geometric mean", means.concat());
    Ok(())
}

fn cycles(library: &Library, build: &Build, tombolo: &Tombolo) -> Result<[u64; 2]> {
    let (cache, folder) = (Cache::shared()?, build.folder("corpus", library.name)?);
    let objects = build.objects(&cache, &library.program()?, &folder)?;
    let program = Program::new(&build.target, objects, folder.join("program"));
    let reference = program.on_reference_with(&cache, &["-v"], &[])?;
    let simulated = program.on_tombolo(tombolo, &["--stats"])?.capture()?;
    library.check_output(&String::from_utf8_lossy(&simulated.stdout))?;
    let statistics = String::from_utf8_lossy(&simulated.stderr);
    Ok([number_after("# cycles", &reference)?, number_after("cycles:", &statistics)?])
}

fn number_after(label: &str, text: &str) -> Result<u64> {
    let number = text.lines().find_map(|line| line.strip_prefix(label)?.trim().parse().ok());
    number.with_context(|| format!("no `{label}` in {text:?}"))
}

fn bytes(library: &Library, build: &Build) -> Result<[u64; 1]> {
    let folder = build.folder("corpus", library.name)?;
    let objects = build.objects(&Cache::shared()?, &library.units()?, &folder)?;
    Ok([loaded_bytes(&build.target, &objects)?])
}

/// The code and initialised data of `objects`, without unwind tables.
fn loaded_bytes(target: &Target, objects: &[PathBuf]) -> Result<u64> {
    let table = target.gnu("size").arg("-A").args(objects).text()?;
    let counted = |line: &&str| [".text", ".rodata", ".data"].iter().any(|it| line.starts_with(it));
    let size =
        |line: &str| Ok(line.split_whitespace().nth(1).unwrap_or_default().parse::<u64>()?);
    table.lines().filter(counted).map(size).sum()
}

fn compile_time(build: &Build, parts: &[Part]) -> Result<()> {
    let sqlite = &libraries::select(&["sqlite".into()])?[0].units()?[0];
    let folder = build.folder("corpus", "sqlite")?;
    let ir = build.ir(&Cache::shared()?, sqlite, &folder)?;
    println!("{:32}{:>12}{:>10}", format!("SQLite's IR, {build}"), "CPU seconds", "peak MB");
    let mut times = Vec::new();
    if parts.contains(&Part::Compile) {
        times.push(time("tombolo compile -j1", build.back_end(&ir, &ir.with_extension("o"))?)?);
    }
    if parts.contains(&Part::Llc) {
        // LLVM has no SuperH back end, and SPARC is the nearest that takes the same IR.
        let mut llc = tools::command("llc-19");
        llc.args(["-O2", "-mtriple=sparc", "-filetype=obj", "-o", "/dev/null"]).arg(&ir);
        times.push(time("llc-19 -O2 -mtriple=sparc", llc)?);
    }
    if let [ours, llc] = times[..] {
        println!("{:32}{:12.1}", "times as fast as llc", llc / ours);
    }
    Ok(())
}

/// Prints what `command` takes, and gives its user and system time in seconds.
fn time(name: &str, mut command: Command) -> Result<f64> {
    let used = command.spawn().with_context(|| spelling(&command))?.wait4()?;
    ensure!(used.status.success(), "{}: {}", used.status, spelling(&command));
    let seconds = (used.rusage.utime + used.rusage.stime).as_secs_f64();
    println!("{name:32}{seconds:12.2}{:10}", used.rusage.maxrss / 1_000_000);
    Ok(seconds)
}
