//! What instructions cost on J2, and what GDB's simulator counts for them.
//!
//! Within a block the stalls are the same at each run, so they are added up when it is decoded.
//! Only the waits for a load or a multiplication in an earlier block are found while running.

use std::ops::AddAssign;

use tombolo_superh_isa::{opcode, reg, timing};
use tombolo_target::{Flags, Opcode, RegSet};

/// What a run has cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    pub(crate) instructions: u64,
    pub(crate) cycles: u64,
    /// The cycles that taken branches have cost beyond their own and their slots'.
    pub(crate) branch_cycles: u64,
}

impl Stats {
    /// The instructions run, with those in delay slots.
    pub fn instructions(&self) -> u64 {
        self.instructions
    }

    /// The cycles that J2 takes with memory that answers at once.
    pub fn cycles(&self) -> u64 {
        self.cycles
    }

    /// What GDB's simulator, `sh-elf-run -v`, calls cycles. It prices branches as J2 does, and every
    /// other instruction at one.
    pub fn gdb_cycles(&self) -> u64 {
        self.instructions + self.branch_cycles
    }
}

impl AddAssign for Stats {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.instructions += other.instructions;
        self.cycles += other.cycles;
        self.branch_cycles += other.branch_cycles;
    }
}

/// The cost of a block, and how it meets its neighbours. Times count from its start.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Timing {
    instructions: u16,
    cycles: u16,
    /// What the block's branch adds if it is taken.
    branch_cycles: u16,
    /// When the block first needs the multiplier.
    needs_multiplier: Option<u16>,
    /// When the block's last multiplication is done.
    frees_multiplier: u16,
    /// Whether that is in the delay slot, and so starts after the cycle that a taken branch adds.
    multiplies_in_slot: bool,
    /// The registers that the first instruction reads or writes.
    first_uses: u64,
    /// The registers that the last instruction loads.
    last_loads: u64,
}

impl Timing {
    /// Appends an instruction, and gives its cycles with its stalls.
    pub(crate) fn push(&mut self, opcode: Opcode, uses: RegSet, loads: RegSet) -> u8 {
        let (row, start) = (opcode::row(opcode), self.cycles);
        if self.instructions == 0 {
            self.first_uses = bits(uses);
        }
        self.cycles += u16::from(self.last_loads & bits(uses) != 0);
        if uses.intersects(reg::units(reg::MACH) | reg::units(reg::MACL)) {
            self.needs_multiplier.get_or_insert(self.cycles);
            self.cycles = self.cycles.max(self.frees_multiplier);
        }
        self.cycles += match (opcode, row.timing()) {
            (opcode::CAS, _) => 5,
            (opcode::TAS, _) => 4,
            (_, timing::MODIFY) => 3,
            (_, timing::POP | timing::MAC) => 2,
            _ => 1,
        };
        let multiplier_busy = match row.timing() {
            timing::MUL_16 => 2,
            timing::MUL_32 | timing::MUL_64 | timing::MAC => 3,
            _ => 0,
        };
        if multiplier_busy > 0 {
            self.frees_multiplier = self.cycles + multiplier_busy;
            self.multiplies_in_slot = self.branch_cycles > 0;
        }
        if row.has(Flags::CONTROL_FLOW) {
            self.branch_cycles = if row.has(Flags::DELAYED) { 1 } else { 2 };
        }
        self.last_loads = bits(loads);
        self.instructions += 1;
        (self.cycles - start) as u8
    }

    /// The timing of a block that is left after the instructions that have these `costs`.
    pub(crate) fn cut_short(self, costs: &[u8]) -> Self {
        if costs.len() >= self.instructions.into() {
            return self;
        }
        let cycles = costs.iter().map(|&cost| u16::from(cost)).sum();
        Self { instructions: costs.len() as u16, cycles, ..Self::default() }
    }
}

/// Every register that a load can write has one of the first 64 units, but for the second FPU bank.
fn bits(registers: RegSet) -> u64 {
    (registers & RegSet::range(0, 64)).iter().fold(0, |bits, unit| bits | 1 << unit)
}

/// The time, and what the pipeline is still busy with.
#[derive(Clone, Copy, Default)]
pub(crate) struct Clock {
    pub(crate) total: Stats,
    loading: u64,
    multiplier_free: u64,
}

impl Clock {
    /// Adds one run of a block, and gives its cost.
    #[inline(always)]
    pub(crate) fn advance(&mut self, block: &Timing, branched: bool) -> Stats {
        let now = self.total.cycles;
        let mut start = now + u64::from(self.loading & block.first_uses != 0);
        if let Some(needed) = block.needs_multiplier {
            let delay = u64::from(block.multiplies_in_slot && branched);
            start = start.max(self.multiplier_free.saturating_sub(needed.into()));
            self.multiplier_free = start + u64::from(block.frees_multiplier) + delay;
        }
        self.loading = block.last_loads;
        let branch_cycles = u64::from(block.branch_cycles) * u64::from(branched);
        let cycles = start - now + u64::from(block.cycles) + branch_cycles;
        let cost = Stats { instructions: block.instructions.into(), cycles, branch_cycles };
        self.total += cost;
        cost
    }
}
