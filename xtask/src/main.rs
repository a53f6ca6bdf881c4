//! The checks and measurements that need more than Rust: `cargo xtask --help` lists them.

mod abi;
mod api;
mod assembler;
mod bench;
mod bless;
mod corpus;
mod debugger;
mod driver;
mod features;
mod fuzz;
mod harness;
mod isa;
mod libraries;
mod linkcheck;
mod manual;
mod midend;
mod musl;
mod neon;
mod outside;
mod pebble;
mod process;
mod readers;
mod rust;
mod selfcheck;
mod simcheck;
mod stress;
mod tools;
mod workspace;

use std::process::ExitCode;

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
    /// Hold each crate to the listing of its public items
    Api(api::Arguments),
    /// Feed our readers of IR, assembly, code and ELF with libFuzzer
    Readers(readers::Arguments),
    /// Run the commands that the README and the manual show
    Manual(manual::Arguments),
    /// Install the reference compilers and emulators, and print the folder to put on PATH
    Tools,
    /// Compile, link and run six real C libraries
    Corpus(corpus::Arguments),
    /// Measure our code against GCC's, and our speed against LLVM's
    Bench(bench::Arguments),
    /// Compare our dominators and post-dominators with LLVM's, on the same libraries
    Dominators(midend::Arguments),
    /// Measure how compile time grows with the size of the input
    Stress(stress::Arguments),
    /// Run real libraries on the example target, RV32IM
    Outside(outside::Arguments),
    /// Run the example language's programs under QEMU
    Pebble(pebble::Arguments),
    /// Run our own self-checking C programs
    Cases(selfcheck::Arguments),
    /// Run our programs for assembly, atomics, interrupts, linkage and thread-locals
    Features(features::Arguments),
    /// Run GCC's torture tests
    Torture(selfcheck::Arguments),
    /// Compare csmith's random programs with GCC's builds of them
    Fuzz(fuzz::Arguments),
    /// Call between our objects and GCC's with random signatures
    Abi(abi::Arguments),
    /// Check that `tombolo cc` behaves as build systems expect GCC to
    Driver(driver::Arguments),
    /// Build musl with its own configure and make, and run Lua on it
    Musl(musl::Arguments),
    /// Build Rust programs with `tombolo cargo`, and compare their output with the host's
    Rust(rust::Arguments),
    /// Compare the assembler and the disassembler with binutils
    Assembler(assembler::Arguments),
    /// Compare the ARM, AArch64 and Hexagon assemblers and disassemblers with LLVM's
    Isa(isa::Arguments),
    /// Call all of arm_neon.h on AArch64, and compare the results with those of clang
    Neon(neon::Arguments),
    /// Check our debug information with gdb and llvm-dwarfdump
    Debugger(debugger::Arguments),
    /// Compare the simulator with QEMU and GDB's on random instruction sequences
    Simcheck(simcheck::Arguments),
    /// Compare the linker and the built-in runtime with GNU ld and newlib
    Linkcheck(harness::Binary),
}

fn main() -> ExitCode {
    let Err(error) = run(Task::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn run(task: Task) -> Result<()> {
    match task {
        Task::Linkcheck(binary) => linkcheck::run(&binary),
        Task::Simcheck(arguments) => simcheck::run(&arguments),
        Task::Bless { package } => bless::bless(package.as_deref()),
        Task::Assembler(arguments) => assembler::run(&arguments),
        Task::Isa(arguments) => isa::run(&arguments),
        Task::Neon(arguments) => neon::run(&arguments),
        Task::Debugger(arguments) => debugger::run(&arguments),
        Task::Api(arguments) => api::run(&arguments),
        Task::Readers(arguments) => readers::run(&arguments),
        Task::Manual(arguments) => manual::run(&arguments),
        Task::Tools => tools::install(),
        Task::Corpus(arguments) => corpus::run(&arguments),
        Task::Bench(arguments) => bench::run(&arguments),
        Task::Dominators(arguments) => midend::run(&arguments),
        Task::Stress(arguments) => stress::run(&arguments),
        Task::Outside(arguments) => outside::run(&arguments),
        Task::Pebble(arguments) => pebble::run(&arguments),
        Task::Cases(arguments) => selfcheck::cases(&arguments),
        Task::Features(arguments) => features::run(&arguments),
        Task::Torture(arguments) => selfcheck::torture(&arguments),
        Task::Fuzz(arguments) => fuzz::run(&arguments),
        Task::Abi(arguments) => abi::run(&arguments),
        Task::Driver(arguments) => driver::run(&arguments),
        Task::Musl(arguments) => musl::run(&arguments),
        Task::Rust(arguments) => rust::run(&arguments),
    }
}
