//! The checks and measurements that need more than Rust: `cargo xtask --help` lists them.

mod process;
mod tools;
mod workspace;

use anyhow::Result;
use clap::Parser;

/// Checks Tombolo against the reference tools
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Install the reference compilers and emulators, and print the folder to put on PATH
    Tools,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Tools => tools::install(),
    }
}
