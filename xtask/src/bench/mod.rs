//! `cargo xtask bench`: our code and our speed, each as a ratio to a peer's in the same run.

mod assembler;
mod chart;
mod code;
mod speed;
mod suite;

use anyhow::Result;

use self::chart::Figure;
use self::suite::{Case, Part};
use crate::harness::{Build, Level, Selection, Target, Tombolo};
use crate::{libraries, stress, workspace};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Only these libraries. With these, a target or --mid-end, the usual suite does not run
    libraries: Vec<String>,

    /// What to measure [default: all]
    #[arg(long, value_delimiter = ',')]
    parts: Vec<Part>,

    #[command(flatten)]
    selection: Selection,
}

pub(crate) fn run(Arguments { libraries, parts, selection }: &Arguments) -> Result<()> {
    let mut cases = suite::cases(selection, libraries)?;
    for case in &mut cases {
        case.parts.retain(|(part, _)| parts.is_empty() || parts.contains(part));
    }
    let is_timed = cases.iter().flat_map(|case| &case.parts).any(|(part, _)| part.is_timed());
    let tombolo = selection.binary.tombolo(if is_timed { "release" } else { "quick" })?;
    let mut figures = Vec::new();
    for case in &cases {
        for &(part, goal) in &case.parts {
            let ratio = measure(case, part, selection, &tombolo)?;
            figures.push(Figure { group: part.title(), name: case.name(), ratio, goal });
        }
    }
    figures.sort_by_key(|figure| Part::ALL.iter().position(|part| part.title() == figure.group));
    chart::print(&figures);
    let path = workspace::scratch("bench")?.join("benchmarks.svg");
    chart::draw(&figures, &path)?;
    println!("The chart is {}", path.display());
    Ok(())
}

/// Prints one part's table, and gives its ratio.
fn measure(case: &Case, part: Part, selection: &Selection, tombolo: &Tombolo) -> Result<f64> {
    let build = |level| -> Result<Build> {
        Ok(selection.build(tombolo, &case.target, level)?.with_mid_end(case.mid_end))
    };
    let usual = |level| build(selection.level_or(level));
    let libraries = |target: &Target| -> Result<Vec<_>> {
        let all = libraries::select(&case.libraries)?;
        Ok(all.into_iter().filter(|library| target.can_run(library.name)).collect())
    };
    match part {
        Part::Cycles => code::running(&libraries(&case.target)?, &usual(Level::O2)?, tombolo),
        Part::Bytes => code::size(&libraries(&case.target)?, &usual(Level::Os)?),
        Part::Speed => speed::against_llvm(&usual(Level::O2)?),
        Part::Unoptimized => speed::against_llvm(&build(Level::O0)?),
        Part::Threads => speed::two_threads(&usual(Level::O2)?),
        Part::Stress => stress::worst_growth(tombolo, &usual(Level::O2)?),
        Part::As => assembler::against_binutils(tombolo, &case.target),
    }
}
