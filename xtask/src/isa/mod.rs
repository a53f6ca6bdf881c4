//! Compares the assemblers and disassemblers of ARM, AArch64 and Hexagon with LLVM's.
//!
//! Each instruction set's module describes its [`Reference`] and chooses among the checks.

mod aarch64;
mod arm;
mod compiled;
mod hexagon;
mod objects;
mod reference;
mod words;

use std::path::PathBuf;

use anyhow::Result;
use reference::Reference;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The instruction sets [default: all]
    sets: Vec<Set>,

    /// Only these checks [default: all]
    #[arg(long, value_delimiter = ',')]
    only: Vec<Check>,

    /// Check a sample: fewer operands and words, and two small libraries at -O2
    #[arg(long)]
    quick: bool,

    /// What the random operands and words start from
    #[arg(long, default_value_t = 1)]
    seed: u64,

    /// Compile these C files or assemble these .s files, in place of the corpus
    #[arg(long = "file", value_name = "FILE")]
    files: Vec<PathBuf>,

    /// More flags for clang: --cflags='-fPIC -g'
    #[arg(long, default_value = "", hide_default_value = true, allow_hyphen_values = true)]
    cflags: String,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Set {
    Arm,
    Aarch64,
    Hexagon,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Check {
    /// Each row's bytes and text, with random operands
    Rows,
    /// Random words, against LLVM's disassembler
    Words,
    /// clang's assembly: the object that it makes, and that object's listing
    Compiled,
}

impl Arguments {
    fn wants(&self, check: Check) -> bool {
        self.only.is_empty() || self.only.contains(&check)
    }

    fn random(&self) -> fastrand::Rng {
        fastrand::Rng::with_seed(self.seed)
    }
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let wants = |set| arguments.sets.is_empty() || arguments.sets.contains(&set);
    if wants(Set::Arm) {
        arm::run(arguments)?;
    }
    if wants(Set::Aarch64) {
        aarch64::run(arguments)?;
    }
    if wants(Set::Hexagon) {
        hexagon::run(arguments)?;
    }
    Ok(())
}
