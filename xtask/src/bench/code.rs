//! How fast and how small our code is, beside GCC's on SuperH and clang's elsewhere.

use std::path::PathBuf;

use anyhow::{Context, Result};
use rayon::prelude::*;

use crate::harness::{Build, Cache, Program, Target, Tombolo};
use crate::libraries::Library;
use crate::process::Run;

/// Prints what the libraries' programs take to run, and gives the mean ratio to the rival's.
pub(super) fn running(libraries: &[&Library], ours: &Build, tombolo: &Tombolo) -> Result<f64> {
    if ours.target.is_linux() {
        return compare(libraries, ours, ["executed"], instructions);
    }
    let measure = |library: &_, build: &_| cycles(library, build, tombolo);
    compare(libraries, ours, ["cycles", "J2 cycles"], measure)
}

/// Prints the libraries' sizes, and gives the mean ratio to the rival's.
pub(super) fn size(libraries: &[&Library], ours: &Build) -> Result<f64> {
    compare(libraries, ours, ["bytes"], bytes)
}

/// Prints a table with ours, the rival's and their ratio for each of the quantities that `measure`
/// gives. The result is the geometric mean for the first.
fn compare<const N: usize>(
    libraries: &[&Library],
    ours: &Build,
    titles: [&str; N],
    measure: impl Fn(&Library, &Build) -> Result<[u64; N]> + Sync,
) -> Result<f64> {
    let Build { target, level, .. } = ours;
    let rival = &Build::clang(target, *level)?.map_or_else(|| Build::gcc(target, *level), Ok)?;
    let rows = libraries.par_iter().with_max_len(1).map(|library| {
        let (ours, theirs) = rayon::join(|| measure(library, ours), || measure(library, rival));
        Ok((library.name, ours.context(library.name)?, theirs?))
    });
    let rows = rows.collect::<Result<Vec<_>>>()?;

    let heads =
        titles.map(|title| format!("{title:>12}{:>12}{:>7}", rival.compiler_name(), "ratio"));
    println!("{ours}\n{:16}{}", "", heads.concat());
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
    let means = logarithms.map(|sum| (sum / rows.len() as f64).exp());
    println!("{:16}{}\n", "geometric mean", means.map(|mean| format!("{mean:31.3}")).concat());
    Ok(means[0])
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

fn instructions(library: &Library, build: &Build) -> Result<[u64; 1]> {
    let (cache, folder) = (Cache::shared()?, build.folder("corpus", library.name)?);
    let objects = build.objects(&cache, &library.program()?, &folder)?;
    let program = Program::new(&build.target, objects, folder.join("program"));
    let (printed, count) = program.count_instructions(&cache)?;
    library.check_output(&printed).map(|()| [count])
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
