//! `cargo xtask assembler`: `tombolo as` and `tombolo dis` give what binutils gives.

mod compare;
mod sources;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::harness::{Cache, Level, Program, Report, Selection, Target, Tombolo, Unit};
use crate::libraries::{self, Library};
use crate::process::{Run, spelling};
use crate::workspace;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Only these libraries, for the corpus
    libraries: Vec<String>,

    /// What to check
    #[arg(long, value_delimiter = ',', default_value = "words,syntax,runtimes,corpus")]
    parts: Vec<Part>,

    #[command(flatten)]
    selection: Selection,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    /// All 65,536 words are listed as objdump lists them, for each processor that it knows
    Words,
    /// The sources of the assembler's filetests give the objects of GNU as
    Syntax,
    /// So does the assembly of libgcc, newlib and musl
    Runtimes,
    /// So does GCC's output for the corpus with -g, which also links to the same program
    Corpus,
}

/// Our target, and objdump's name for its processor.
const MACHINES: [(&str, &str); 10] = [
    ("sh4-linux-gnu", "sh4"),
    ("sh4-elf -mb", "sh4"),
    ("sh4-elf -m4-nofpu", "sh4-nofpu"),
    ("sh4-elf -m4a", "sh4a"),
    ("sh4-elf -m4a-nofpu", "sh4a-nofpu"),
    ("sh2eb-elf -m1", "sh"),
    ("sh2eb-elf", "sh2"),
    ("sh2eb-elf -m2e", "sh2e"),
    ("sh2eb-elf -m3", "sh3"),
    ("sh2eb-elf -m3e", "sh3e"),
];

/// One comparison, with the name that a failure gives it.
type Check<'a> = (String, Box<dyn Fn() -> Result<()> + Sync + 'a>);

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { parts, selection, .. } = arguments;
    let tombolo = &selection.binary.tombolo("quick")?;
    let mut checks: Vec<Check<'_>> = Vec::new();
    if parts.contains(&Part::Corpus) {
        let level = selection.level_or(Level::O1);
        for library in libraries::select(&arguments.libraries)? {
            for target in selection.targets(&["sh2eb-elf", "sh4-linux-gnu"])? {
                let name = format!("{} ({target})", library.name);
                checks.push((name, Box::new(move || corpus(tombolo, library, &target, level))));
            }
        }
    }
    if parts.contains(&Part::Words) {
        for (target, machine) in MACHINES {
            let name = format!("all words ({target})");
            checks.push((name, Box::new(move || words(tombolo, &target.parse()?, machine))));
        }
    }
    let mut sources = Vec::new();
    if parts.contains(&Part::Syntax) {
        sources.extend(sources::filetests()?);
    }
    if parts.contains(&Part::Runtimes) {
        sources.extend(sources::runtimes()?);
    }
    for (target, unit) in sources {
        let name = format!("{} ({target})", unit.name);
        checks.push((name, Box::new(move || handwritten(tombolo, &target, &unit))));
    }

    let report = Report::new(checks.len())?;
    checks.iter().par_bridge().for_each(|(name, check)| report.record(name, check()));
    report.finish()
}

pub(crate) fn folder(target: &Target, name: &str) -> Result<PathBuf> {
    workspace::scratch(Path::new("assembler").join(target.folder_name()).join(name))
}

fn words(tombolo: &Tombolo, target: &Target, machine: &str) -> Result<()> {
    let path = folder(target, "words")?.join("words.bin");
    // Either byte order reads every word from these bytes, only in another sequence.
    fs::write(&path, Vec::from_iter((0..=u16::MAX).flat_map(u16::to_be_bytes)))?;
    let ours = tombolo.command("dis", target).arg("--raw").arg(&path).text()?;
    ensure!(ours.lines().count() == 1 << 16, "some words are not listed");
    let order = if target.is_big_endian() { "-EB" } else { "-EL" };
    let mut objdump = crate::tools::command("sh-elf-objdump");
    let theirs =
        objdump.args(["-D", "-z", "-b", "binary", order, "-m", machine]).arg(path).text()?;
    compare::texts("the listing", &ours, theirs.split_once(">:\n").unwrap_or_default().1)
}

fn handwritten(tombolo: &Tombolo, target: &Target, unit: &Unit) -> Result<()> {
    let source = folder(target, "handwritten")?.join(format!("{}.s", unit.name));
    if unit.source.extension().is_some_and(|extension| extension == "S") {
        target.gcc().arg("-E").args(&unit.flags).arg(&unit.source).arg("-o").arg(&source).text()?;
    } else {
        fs::copy(&unit.source, &source)?;
    }
    assemble_both(tombolo, target, &source).map(drop)
}

/// Gives our object for `source` and that of GNU as, once they are found to agree.
fn assemble_both(tombolo: &Tombolo, target: &Target, source: &Path) -> Result<[PathBuf; 2]> {
    let [ours, theirs] = ["o", "gnu.o"].map(|extension| source.with_extension(extension));
    tombolo.command("as", target).arg(source).arg("-o").arg(&ours).text()?;
    target.gcc().arg("-c").arg(source).arg("-o").arg(&theirs).text()?;
    compare::objects(target, &ours, &theirs)?;
    Ok([ours, theirs])
}

/// Writes GCC's assembly for `unit`, with debug information, into `folder`.
pub(crate) fn gcc_assembly(
    target: &Target,
    level: Level,
    unit: &Unit,
    folder: &Path,
) -> Result<PathBuf> {
    let (path, mut gcc) = (folder.join(format!("{}.s", unit.name)), target.gcc());
    gcc.arg(level.to_string()).args(["-g", "-S", "-w"]).args(&unit.flags).arg(&unit.source);
    let key = (spelling(&gcc), fs::read(&unit.source)?);
    Cache::shared()?.file(key, &path, |output| gcc.arg("-o").arg(output).text().map(drop))?;
    Ok(path)
}

fn corpus(tombolo: &Tombolo, library: &Library, target: &Target, level: Level) -> Result<()> {
    let folder = folder(target, library.name)?;
    let (mut our_objects, mut their_objects) = (Vec::new(), Vec::new());
    for unit in library.program()? {
        let [ours, theirs] =
            assemble_both(tombolo, target, &gcc_assembly(target, level, &unit, &folder)?)?;
        our_objects.push(ours);
        their_objects.push(theirs);
    }
    let ours = Program::new(target, our_objects, folder.join("program"));
    let theirs = Program::new(target, their_objects, folder.join("program.gnu"));
    compare::programs(target, ours.executable()?, theirs.executable()?)
}
