//! `cargo xtask fuzz`: random programs from csmith must print what GCC's `-O0` build prints.
//!
//! Each seed takes one of the targets and levels in turn. A program that GCC's build does not
//! finish promptly is replaced by the next seed's, since csmith writes endless loops too.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;

use crate::harness::{
    Build, Cache, Family, Level, Program, Report, Runner, Selection, Tombolo, Unit,
};
use crate::process::Run;
use crate::{tools, workspace};

/// Pointers into packed structs are misaligned, which C forbids and SuperH traps.
const CSMITH_FLAGS: [&str; 2] = ["--no-packed-struct", "--no-argc"];
const REFERENCE_SECONDS: u32 = 2;
/// So many unfinished programs in a row mean that the reference tools are broken.
const MOST_REPLACEMENTS: usize = 20;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// How many programs to compare
    #[arg(short = 'n', long, default_value_t = 100)]
    count: usize,

    /// The first seed [default: a fresh one]
    #[arg(long)]
    seed: Option<u32>,

    #[command(flatten)]
    selection: Selection,

    /// Which simulators run our programs
    #[arg(long, default_value = "reference")]
    run: Runner,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let tombolo = arguments.selection.binary.tombolo("quick")?;
    let builds = arguments.selection.builds(&tombolo, &["j2", "j2el", "sh4-linux-gnu"])?;
    let first_seed = arguments.seed.unwrap_or_else(|| fastrand::u32(..1 << 31));
    println!("seeds from {first_seed}");
    let next_seed = AtomicU64::new(first_seed.into());
    let report = Report::new(arguments.count)?;
    (0..arguments.count).into_par_iter().try_for_each(|_| {
        for _ in 0..MOST_REPLACEMENTS {
            let seed = next_seed.fetch_add(1, Ordering::Relaxed);
            let build = &builds[seed as usize % builds.len()];
            if let Some(result) = try_seed(seed, build, &tombolo, arguments)? {
                let again = format!("-n 1 --seed {seed} -t '{}' {}", build.target, build.level);
                report.record(format_args!("fuzz {again}"), result);
                return Ok(());
            }
        }
        bail!("GCC's builds of {MOST_REPLACEMENTS} programs in a row did not finish")
    })?;
    report.finish()
}

/// Gives `None` if there is no reference output. The files stay only if our build fails.
fn try_seed(
    seed: u64,
    build: &Build,
    tombolo: &Tombolo,
    arguments: &Arguments,
) -> Result<Option<Result<()>>> {
    let folder = workspace::scratch(format!("fuzz/{seed}"))?;
    let cache = if arguments.seed.is_some() { Cache::shared()? } else { Cache::inside(&folder) };
    let unit = generate(seed, &cache, &folder)?;
    let result = reference_output(&unit, build, &cache, &folder)?.map(|expected| {
        let object = build.object(&cache, &unit, &folder)?;
        let program = Program::new(&build.target, vec![object], folder.join("program"));
        program.run(&cache, tombolo, arguments.run, |printed| {
            ensure!(printed == expected, "printed {printed:?}, but GCC's build {expected:?}");
            Ok(())
        })
    });
    if let Some(Err(error)) = result {
        return Ok(Some(Err(anyhow::anyhow!("{error:#}\nkept in {}", folder.display()))));
    }
    fs::remove_dir_all(folder)?;
    Ok(result)
}

fn generate(seed: u64, cache: &Cache, folder: &Path) -> Result<Unit> {
    let source = folder.join("program.c");
    let text = cache.text(("csmith", CSMITH_FLAGS, seed), || {
        let mut csmith = tools::command("csmith");
        csmith.current_dir(folder).args(CSMITH_FLAGS).arg("--seed").arg(seed.to_string()).text()
    })?;
    fs::write(&source, text)?;
    Ok(Unit::new(source, ["-I/usr/include/csmith"]))
}

fn reference_output(
    unit: &Unit,
    ours: &Build,
    cache: &Cache,
    folder: &Path,
) -> Result<Option<String>> {
    let unit = Unit { name: "gcc".into(), ..unit.clone() };
    // Clang's Hexagon code is not to be trusted, and ARM has the same types.
    let target = match ours.target.family {
        Family::Hexagon => "armv7-linux-gnueabihf".parse()?,
        _ => ours.target.clone(),
    };
    let object = Build::gcc(&target, Level::O0)?.object(cache, &unit, folder)?;
    let program = Program::new(&target, vec![object], folder.join("gcc"));
    Ok(program.with_time_limit(REFERENCE_SECONDS).on_reference(cache).ok())
}
