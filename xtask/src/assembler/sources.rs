//! Handwritten assembly to check: our own filetests, and three runtimes from Debian's packages.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::harness::{Target, Unit};
use crate::process::Run;
use crate::{tools, workspace};

const NEWLIB_SOURCE: &str = "/usr/src/newlib/newlib-3.3.0.tar.xz";

/// The processors that libgcc and newlib are assembled for.
const BARE_TARGETS: [&str; 4] =
    ["sh2eb-elf", "sh2eb-elf -m3 -ml", "sh4-elf -m4", "sh4-elf -m4a -mb"];

/// `lib1funcs.S` is empty unless `-DL_name` chooses its routines. These sets are assembled as well
/// as each routine alone.
const LIBGCC_SETS: [(&str, &str); 2] = [
    ("sh2eb-elf", "ashiftrt ashiftlt lshiftrt movmem udivsi3 sdivsi3"),
    ("sh4-elf -m4", "div_table sdivsi3_i4 udivsi3_i4 movmem_i4"),
];

pub(super) fn filetests() -> Result<Vec<(Target, Unit)>> {
    let folder = workspace::root().join("crates/targets/superh-isa/tests/gnu");
    for_targets(&["sh4-elf -mb", "sh4-elf -ml"], &units(workspace::files_in(&folder, "s")?))
}

pub(super) fn runtimes() -> Result<Vec<(Target, Unit)>> {
    let newlib = unpack("newlib", || Ok(NEWLIB_SOURCE.into()), "*/machine/sh/*")?;
    let mut sources = for_targets(&BARE_TARGETS, &units(assembly_under(&newlib)?))?;

    let musl = unpack("musl", crate::musl::fetch, "*/sh/*")?;
    sources.extend(for_targets(&["sh4-elf -m4", "sh4-linux-gnu"], &units(assembly_under(&musl)?))?);

    let libgcc = unpack("libgcc", || Ok(crate::selfcheck::gcc_source()), "*/libgcc/config/sh/*")?;
    let (routines, others): (Vec<_>, _) =
        assembly_under(&libgcc)?.into_iter().partition(|path| path.ends_with("lib1funcs.S"));
    sources.extend(for_targets(&BARE_TARGETS, &units(others))?);
    let routines = routines.first().context("libgcc has no lib1funcs.S")?;
    let choice = |names: &str| Unit {
        name: format!("lib1funcs-{}", names.replace(' ', "-")),
        ..Unit::new(routines.clone(), names.split(' ').map(|name| format!("-DL_{name}")))
    };
    let text = fs::read_to_string(routines)?;
    let mut names: Vec<_> =
        text.lines().filter_map(|line| line.trim_end().strip_prefix("#ifdef L_")).collect();
    names.sort_unstable();
    names.dedup();
    sources.extend(for_targets(&BARE_TARGETS, &Vec::from_iter(names.into_iter().map(choice)))?);
    for (target, names) in LIBGCC_SETS {
        sources.push((target.parse()?, choice(names)));
    }
    Ok(sources)
}

fn units(paths: Vec<PathBuf>) -> Vec<Unit> {
    let unit = |path: PathBuf| {
        // Several folders have files of the same name.
        let parts = Vec::from_iter(path.iter().map(|part| part.to_string_lossy()));
        let name = parts[parts.len().saturating_sub(3)..].join("-").replace('.', "-");
        Unit { name, ..Unit::new(path.clone(), None::<String>) }
    };
    paths.into_iter().map(unit).collect()
}

fn for_targets(targets: &[&str], units: &[Unit]) -> Result<Vec<(Target, Unit)>> {
    ensure!(!units.is_empty(), "no sources were found");
    let pairs = targets.iter().flat_map(|target| units.iter().map(move |unit| (target, unit)));
    pairs.map(|(target, unit)| Ok((target.parse()?, unit.clone()))).collect()
}

fn assembly_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let found = tools::command("find").arg(folder).args(["-name", "*.[sS]"]).text()?;
    let mut paths: Vec<_> = found.lines().map(PathBuf::from).collect();
    paths.sort();
    Ok(paths)
}

/// The folder that holds the `members` of an archive, which is unpacked on first use.
fn unpack(name: &str, archive: fn() -> Result<PathBuf>, members: &str) -> Result<PathBuf> {
    let folder = workspace::scratch("assembler/sources")?.join(name);
    if !folder.exists() {
        let unfinished = folder.with_extension("unfinished");
        workspace::empty(&unfinished)?;
        tools::command("tar")
            .arg("-C")
            .arg(&unfinished)
            .arg("-xf")
            .arg(archive()?)
            .args(["--wildcards", members])
            .text()?;
        fs::rename(unfinished, &folder)?;
    }
    Ok(folder)
}
