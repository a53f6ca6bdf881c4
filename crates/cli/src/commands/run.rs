//! `tombolo run`: runs a program in the simulator.

use std::ffi::OsString;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use tombolo::TrapTable;
use tombolo_runtime::Runtime;
use tombolo_sim::{FaultKind, LoadError, Machine};

use crate::files;
use crate::program::{ELF_MAGIC, Inputs};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,

    /// Print cycles and instructions on standard error
    #[arg(long)]
    stats: bool,

    /// Print the cycles of each function on standard error
    #[arg(long)]
    profile: bool,

    /// Write the cycles of each chain of calls, as flame graph tools read them
    #[arg(long, value_name = "FILE")]
    folded: Option<PathBuf>,

    /// Write the instructions that ran with their counts, the costliest function first
    #[arg(long, value_name = "FILE")]
    listing: Option<PathBuf>,

    /// Stop after this many instructions
    #[arg(long, value_name = "N", default_value_t = 10_000_000_000)]
    max_steps: u64,

    /// Stop when the program has touched this many MiB
    #[arg(long, value_name = "MIB", default_value_t = 256)]
    max_memory: usize,

    /// The program's arguments
    #[arg(last = true, value_name = "ARGUMENT")]
    arguments: Vec<OsString>,
}

pub(crate) fn run(mut arguments: Arguments) -> Result<ExitCode> {
    let (mut machine, elf) = load(&mut arguments.inputs)?;
    let words = std::iter::once(arguments.inputs.paths[0].as_os_str());
    let words = words.chain(arguments.arguments.iter().map(OsString::as_os_str));
    machine.set_arguments(words.map(|word| word.as_encoded_bytes()));
    machine.set_step_limit(arguments.max_steps);
    machine.set_memory_limit(arguments.max_memory.saturating_mul(1 << 20));
    // Standard output is flushed at each line by itself, which only a terminal needs.
    let buffer = if io::stdout().is_terminal() { 0 } else { 1 << 16 };
    machine.connect(io::stdin(), BufWriter::with_capacity(buffer, io::stdout()), io::stderr());
    if arguments.profile || arguments.folded.is_some() || arguments.listing.is_some() {
        machine.start_profile();
    }

    let outcome = machine.run();
    report(&machine, &arguments)?;
    Ok(ExitCode::from(match outcome {
        Ok(status) => status as u8,
        Err(fault) if fault.kind() == FaultKind::Stream(io::ErrorKind::BrokenPipe) => {
            SIGNALLED + 13
        }
        Err(fault) => {
            let (status, advice) = treatment(fault.kind());
            let code = TrapTable::read(&elf).ok().and_then(|it| it.code_at(fault.address().into()));
            let code = code.map(|code| format!(", with code {code}")).unwrap_or_default();
            writeln!(io::stderr(), "tombolo: error: {fault}{code}{advice}")?;
            status
        }
    }))
}

/// What a shell adds to the number of the signal that ended a program.
const SIGNALLED: u8 = 128;

/// The status for a fault, which is that of the same fault on Linux, and what to try.
fn treatment(kind: FaultKind) -> (u8, &'static str) {
    use FaultKind::*;
    let (signal, advice) = match kind {
        IllegalInstruction(_) => (4, "; --target chooses the processor"),
        IllegalSlot(_) | Sleep => (4, ""),
        Trap | UnhandledTrap(_) => (5, ""),
        Abort => (6, ""),
        Misaligned { .. } => (7, ""),
        FloatException => (8, ""),
        NullAccess(_) | WildJump(_) => (11, ""),
        MemoryLimit(_) => (11, "; --max-memory raises the limit"),
        StepLimit => (24, "; --max-steps raises the limit"),
        _ => return (1, ""),
    };
    (SIGNALLED + signal, advice)
}

/// One file that is linked already runs as it is. Anything else is linked with the runtime.
fn load(inputs: &mut Inputs) -> Result<(Machine, Vec<u8>)> {
    let binaries = inputs.read_binaries()?;
    if let [Some(elf)] = &binaries[..]
        && elf.starts_with(ELF_MAGIC)
    {
        let machine = if inputs.target.is_default() {
            Machine::load(elf)
        } else {
            Machine::load_as(elf, inputs.target.variant()?)
        };
        if !matches!(machine, Err(LoadError::NotLinked)) {
            let path = inputs.paths[0].display();
            return Ok((machine.with_context(|| format!("cannot load {path}"))?, elf.clone()));
        }
    }
    let variant = inputs.choose_variant(&binaries)?;
    let (mut linker, mut runtime) = (inputs.linker(&variant, binaries)?, Runtime::new(variant));
    linker.set_entry(Runtime::entry(variant));
    let elf = inputs.link(linker, &mut runtime)?.elf()?;
    Ok((Machine::load_as(&elf, variant)?, elf))
}

fn report(machine: &Machine, arguments: &Arguments) -> Result<()> {
    if let Some(profile) = machine.profile() {
        if arguments.profile {
            io::stderr().write_all(profile.table().to_string().as_bytes())?;
        }
        if let Some(path) = &arguments.folded {
            files::write_output(path, profile.folded_stacks().to_string().as_bytes())?;
        }
        if let Some(path) = &arguments.listing {
            files::write_output(path, profile.listing().to_string().as_bytes())?;
        }
    }
    if arguments.stats {
        let (stats, mut errors) = (machine.stats(), io::stderr());
        writeln!(errors, "cycles: {}", stats.cycles())?;
        writeln!(errors, "instructions: {}", stats.instructions())?;
        writeln!(errors, "gdb cycles: {}", stats.gdb_cycles())?;
    }
    Ok(())
}
