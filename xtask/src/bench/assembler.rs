//! How long `tombolo as` and `tombolo dis` take, beside binutils.

use std::process::Command;

use anyhow::Result;

use crate::assembler::{folder, gcc_assembly};
use crate::harness::{Level, Target, Tombolo};
use crate::libraries;
use crate::process::Run;

/// A run takes a fraction of a second, so the best of several is shown.
const RUNS: usize = 7;

/// Prints the times of both tools, and gives the ratio for the assembler.
pub(super) fn against_binutils(tombolo: &Tombolo, target: &Target) -> Result<f64> {
    let sqlite = &libraries::select(&["sqlite".into()])?[0].units()?[0];
    let source = gcc_assembly(target, Level::O1, sqlite, &folder(target, "sqlite")?)?;
    let [ours, theirs] = ["o", "gnu.o"].map(|extension| source.with_extension(extension));
    let order = if target.is_big_endian() { "-big" } else { "-little" };
    let rows = [
        (
            "as",
            best_time(tombolo.command("as", target).arg(&source).arg("-o").arg(ours))?,
            best_time(target.gnu("as").arg(order).arg(&source).arg("-o").arg(&theirs))?,
        ),
        (
            "dis",
            best_time(tombolo.command("dis", target).arg(&theirs))?,
            best_time(target.gnu("objdump").arg("-drz").arg(&theirs))?,
        ),
    ];
    let title = format!("SQLite by GCC, {target} -O1 -g");
    println!("{title:36}{:>12}{:>10}{:>15}", "CPU seconds", "binutils", "times as fast");
    for (name, ours, theirs) in rows {
        println!("tombolo {name:28}{ours:12.3}{theirs:10.3}{:15.1}", theirs / ours);
    }
    println!();
    Ok(rows[0].1 / rows[0].2)
}

/// The least user and system time that `command` takes, in seconds.
fn best_time(command: &mut Command) -> Result<f64> {
    (0..RUNS).try_fold(f64::INFINITY, |best, _| Ok(best.min(command.usage()?.cpu_seconds)))
}
