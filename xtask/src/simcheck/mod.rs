//! `cargo xtask simcheck`: runs random instruction sequences in our simulator and in two others.
//!
//! QEMU checks the unprivileged instructions of SH-4A with its FPU. GDB's simulator checks those of
//! SH-2, and the count that it calls cycles. Neither has J2's `cas.l`.

mod generate;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tombolo_sim::Machine;
use tombolo_superh_isa::{Cpu, Variant};
use tombolo_target::ByteOrder;

use self::generate::{Case, RECORD_WORDS, RECORDS};
use crate::process::Run;
use crate::{tools, workspace};

const CASES_IN_A_PROGRAM: u64 = 5000;
const SHOWN_DIFFERENCES: usize = 8;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// How many programs of 5,000 sequences each simulator runs in each byte order
    #[arg(long, default_value_t = 4)]
    programs: u64,

    /// The seed of the first sequence
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Reference {
    Gdb,
    Qemu,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let folder = workspace::scratch("simcheck")?;
    for (reference, cpu) in [(Reference::Gdb, Cpu::Sh2), (Reference::Qemu, Cpu::Sh4a)] {
        for byte_order in [ByteOrder::Big, ByteOrder::Little] {
            let variant = Variant::default().with_cpu(cpu).with_byte_order(byte_order);
            for program in 0..arguments.programs {
                let first_seed = arguments.seed + program * CASES_IN_A_PROGRAM;
                let cases = (0..CASES_IN_A_PROGRAM)
                    .map(|index| Case::new(reference, variant, index as u32, first_seed + index));
                compare(reference, variant, &cases.collect::<Vec<_>>(), &folder)?;
            }
            let count = arguments.programs * CASES_IN_A_PROGRAM;
            println!("{reference:?}, {cpu}, {byte_order:?}-endian: {count} sequences agree");
        }
    }
    Ok(())
}

fn compare(reference: Reference, variant: Variant, cases: &[Case], folder: &Path) -> Result<()> {
    let big = variant.byte_order() == ByteOrder::Big;
    fs::write(folder.join("cases.s"), generate::program(reference, cases))?;
    tools::command("sh-elf-gcc")
        .args([if big { "-mb" } else { "-ml" }, "-nostdlib", "-Wl,-Ttext=0x10000"])
        .arg(format!("-Wl,-Tdata={RECORDS:#x},-z,max-page-size=4096"))
        .args(["cases.s", "-o", "cases"])
        .current_dir(folder)
        .text()?;

    let command: &[_] = match reference {
        Reference::Gdb => &["sh-elf-run", "-v"],
        Reference::Qemu => &[if big { "qemu-sh4eb" } else { "qemu-sh4" }, "-cpu", "sh7785"],
    };
    let mut runner = tools::command("timeout");
    let theirs = runner.arg("60").args(command).arg("cases").current_dir(folder).capture()?;
    let size = 4 * RECORD_WORDS * cases.len();
    // The records go to standard error, since GDB prints its own report on standard output.
    ensure!(theirs.stderr.len() == size, "{reference:?} did not finish: {}", theirs.status);

    let mut machine = Machine::load_as(&fs::read(folder.join("cases"))?, variant)?;
    let mut ours = vec![0; size];
    match reference {
        Reference::Gdb => _ = machine.run()?,
        Reference::Qemu => machine.call("cases", &[]).map(drop)?,
    }
    machine.memory().read(RECORDS, &mut ours)?;

    let words = |bytes: &[u8]| -> Vec<_> {
        bytes.chunks(4).map(|word| variant.byte_order().read(word) as u32).collect()
    };
    let (ours, records) = (words(&ours), words(&theirs.stderr));
    let pairs = ours.chunks(RECORD_WORDS).zip(records.chunks(RECORD_WORDS));
    let mut reports: Vec<_> =
        cases.iter().zip(pairs).filter_map(|(case, (a, b))| case.differ(a, b)).collect();
    reports.sort_by_key(String::len);
    let (count, shortest) = (reports.len(), &reports[..reports.len().min(SHOWN_DIFFERENCES)]);
    ensure!(count == 0, "{count} sequences differ from {reference:?}:\n{}", shortest.join("\n"));

    if reference == Reference::Gdb {
        let report = String::from_utf8_lossy(&theirs.stdout);
        let cycles = report.lines().find_map(|line| line.strip_prefix("# cycles"));
        let theirs: u64 = cycles.context("GDB reports no cycles")?.trim().parse()?;
        let ours = machine.stats().gdb_cycles();
        ensure!(ours == theirs, "we count {ours} cycles and GDB {theirs}");
    }
    Ok(())
}
