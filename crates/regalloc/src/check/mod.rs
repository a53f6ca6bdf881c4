//! Proves that an allocated function computes what the original did. Shares no code with the
//! allocator.
//!
//! 1. The verifier checks both functions. In the second, that covers all that one instruction
//!    shows by itself: fixed registers, ties, early outputs, and outputs that overlap.
//! 2. [`pairing`] matches the two instruction by instruction, and says what each added one does.
//! 3. [`flow`] runs the result on names instead of numbers, and finds which values each register
//!    and spill slot holds on *every* path. Each input must then be where it is read.
//!
//! It takes time in proportion to the blocks times the spill slots, so it is for tests and for
//! hunting bugs.

mod flow;
mod pairing;
mod state;
mod values;

use tombolo_mir::{Block, Function, Machine, Stage, VerifyError, verify};
use tombolo_target::Reg;

/// Why an allocation cannot be trusted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CheckError {
    /// The allocator was given an invalid function.
    #[error("before allocation, {0}")]
    Before(VerifyError),
    /// The allocator made an invalid function.
    #[error("after allocation, {0}")]
    After(VerifyError),
    /// The allocated function is valid, but it is not the same program.
    #[error("after allocation, {place}: {problem}")]
    #[non_exhaustive]
    Differs {
        /// The block, and the instruction if one is to blame.
        place: String,
        /// What goes wrong there.
        problem: String,
    },
}

/// Checks that `after` is a right allocation of registers for `before`.
///
/// An allocation may do these things and no others:
/// - Give each virtual register operand a member of its class that is not reserved. The two inputs
///   of a commuting instruction may change places, and an undefined value may be anywhere.
/// - Drop block parameters, edge arguments and rematerialisable instructions.
/// - Add copies, loads and stores of new slots, and repeats of rematerialisable instructions, each
///   marked as [inserted](tombolo_mir::Marks::INSERTED).
/// - Lead an edge through a new block that holds only such instructions and a jump.
pub fn check(machine: &Machine, before: &Function, after: &Function) -> Result<(), CheckError> {
    verify(machine, before, Stage::Ssa).map_err(CheckError::Before)?;
    verify(machine, after, Stage::Allocated).map_err(CheckError::After)?;
    let checker = Checker { machine, before, after, values: values::Values::new(machine, before) };
    checker.follow_values(&checker.pair_blocks()?)
}

struct Checker<'a> {
    machine: &'a Machine,
    before: &'a Function,
    after: &'a Function,
    values: values::Values<'a>,
}

impl Checker<'_> {
    fn is_added(&self, block: Block) -> bool {
        block.index() >= self.before.blocks().len()
    }

    /// The bytes that a register holds, or 0 if the allocator may not move it.
    fn width(&self, reg: Reg) -> u32 {
        let classes = self.machine.classes().iter().filter(|class| class.contains(reg));
        classes.map(|class| class.spill_size()).max().unwrap_or(0)
    }

    /// The bytes that a register holds in each of its units.
    fn unit_width(&self, reg: Reg) -> u32 {
        self.width(reg) / self.machine.units(reg).len() as u32
    }

    fn name(&self, reg: Reg) -> &'static str {
        self.machine.registers()[reg.index()].name()
    }

    /// Blames an instruction of the allocated function.
    fn blame(&self, block: Block, index: usize, problem: String) -> CheckError {
        let inst = self.after.display(self.machine, None).inst(&self.after[block].insts[index]);
        CheckError::Differs { place: format!("{block}, instruction {index} `{inst}`"), problem }
    }
}
