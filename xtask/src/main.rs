//! The checks and measurements that need more than Rust: `cargo xtask --help` lists them.

mod bless;
mod process;
mod simcheck;
mod tools;
mod workspace;

use anyhow::Result;
use clap::Parser;

/// Checks Tombolo against the reference tools
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Rewrite the `; check:` lines of the filetests to what the compiler now gives
    Bless {
        /// Only this crate's filetests
        #[arg(short, long)]
        package: Option<String>,
    },
    /// Install the reference compilers and emulators, and print the folder to put on PATH
    Tools,
    /// Compare the simulator with QEMU and GDB's on random instruction sequences
    Simcheck(simcheck::Arguments),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Simcheck(arguments) => simcheck::run(&arguments),
        Task::Bless { package } => bless::bless(package.as_deref()),
        Task::Tools => tools::install(),
    }
}
