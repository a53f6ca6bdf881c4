//! `cargo xtask readers`: feeds our readers with input that libFuzzer steers by their coverage.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::harness::Report;
use crate::process::Run;
use crate::{tools, workspace};

/// Has LLVM count edges and report comparisons, with the options that stable rustc passes on.
const COVERAGE: &str = "-Cpasses=sancov-module \
    -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters \
    -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";

const LARGEST_SEED: u64 = 16 << 10;
const MOST_SEEDS: usize = 400;
const MOST_PIECES: usize = 2000;

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Reader {
    /// LLVM IR text, which is compiled if it is valid
    Llvm,
    /// Tombolo IR text, which is also printed and read again
    Tir,
    /// Assembly for each instruction set
    Assembly,
    /// Bare code for each instruction set
    Decoders,
    /// ELF files, which are listed, linked and run
    Elf,
}

impl Reader {
    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Inputs are no longer than this, or too few would be tried.
    fn most_bytes(self) -> usize {
        match self {
            Self::Llvm | Self::Tir | Self::Elf => 6000,
            Self::Assembly => 200,
            Self::Decoders => 40,
        }
    }

    /// Whether a piece of a file is as good an input as the whole.
    fn takes_pieces(self) -> bool {
        matches!(self, Self::Assembly | Self::Decoders)
    }

    /// The extension of the files that it starts from.
    fn seeds(self) -> &'static str {
        match self {
            Self::Llvm => "ll",
            Self::Tir => "tir",
            Self::Assembly => "s",
            Self::Decoders | Self::Elf => "o",
        }
    }
}

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// [default: all]
    readers: Vec<Reader>,

    /// How long to feed each
    #[arg(long, default_value_t = 600)]
    seconds: u32,
}

pub(crate) fn run(Arguments { readers, seconds }: &Arguments) -> Result<()> {
    let readers = if readers.is_empty() { Reader::value_variants() } else { readers };
    let fuzzer = build()?;
    let report = Report::new(readers.len())?;
    let each = readers.par_iter().with_max_len(1);
    each.for_each(|&reader| report.record(reader.name(), feed(&fuzzer, reader, *seconds)));
    report.finish()
}

fn build() -> Result<PathBuf> {
    // With a target named, build scripts and macros are built without the flags.
    let host = tools::command("rustc").arg("--print=host-tuple").text()?;
    let host = host.trim();
    workspace::cargo()
        .args(["build", "--package=xtask", "--bin=fuzzer", "--profile=quick", "--target", host])
        .arg("--features=fuzzer,libfuzzer-sys/link_libfuzzer")
        .env("RUSTFLAGS", COVERAGE)
        .show()?;
    Ok(workspace::target_folder().join(host).join("quick/fuzzer"))
}

fn feed(fuzzer: &Path, reader: Reader, seconds: u32) -> Result<()> {
    let folder = workspace::scratch(Path::new("readers").join(reader.name()))?;
    let (inputs, log) = (folder.join("inputs"), folder.join("log"));
    fs::create_dir_all(&inputs)?;
    let mut pieces = Vec::new();
    for path in seeds(reader.seeds()) {
        let bytes = fs::read(path)?;
        if reader.takes_pieces() || bytes.len() <= reader.most_bytes() {
            pieces.extend(bytes.chunks(reader.most_bytes()).map(Vec::from));
        }
    }
    for (number, piece) in evenly(pieces, MOST_PIECES).enumerate() {
        fs::write(inputs.join(format!("seed-{number}")), piece)?;
    }
    tools::command(fuzzer)
        .arg(&inputs)
        .args([format!("-max_total_time={seconds}"), format!("-max_len={}", reader.most_bytes())])
        .args(["-timeout=60", "-rss_limit_mb=4096"])
        .env("READER", reader.name())
        .current_dir(&folder)
        .stderr(fs::File::create(&log)?)
        .show()
        .with_context(|| format!("{} tells what happened, and names the input", log.display()))
}

/// Small files from the tests and from what other tasks have left.
fn seeds(extension: &str) -> Vec<PathBuf> {
    let folders = [workspace::root().join("crates"), workspace::target_folder().join("xtask")];
    let found = folders.map(|folder| {
        let files = WalkDir::new(folder).sort_by_file_name().into_iter().flatten().filter(|file| {
            file.path().extension().is_some_and(|it| it == extension)
                && file.metadata().is_ok_and(|metadata| metadata.len() <= LARGEST_SEED)
        });
        evenly(files.map(walkdir::DirEntry::into_path).collect(), MOST_SEEDS)
    });
    found.into_iter().flatten().collect()
}

fn evenly<T>(items: Vec<T>, most: usize) -> impl Iterator<Item = T> {
    let step = items.len().div_ceil(most).max(1);
    items.into_iter().step_by(step)
}
