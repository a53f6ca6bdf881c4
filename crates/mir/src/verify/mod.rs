//! Checks that a function is what the passes of a [`Stage`] may take for granted.
//!
//! Each check relies on those before it: first every instruction and block alone, then the
//! definitions of virtual registers, then those of physical ones. All are close to linear.

mod block;
mod constraints;
mod definitions;
mod inst;

use tombolo_target::RegSet;

use crate::text::Printer;
use crate::{Block, Function, Machine};

/// How far a function has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Stage {
    /// Instructions are selected. Each virtual register has one definition.
    Ssa,
    /// Registers are allocated: all are physical, and blocks have no parameters.
    Allocated,
    /// The frame is laid out as well: no slots, copies or other such pseudo-instructions are left.
    FrameLowered,
}

/// What is wrong with a function, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{block}{place}: {problem}")]
pub struct VerifyError {
    block: Block,
    place: String,
    problem: String,
}

impl VerifyError {
    /// The block that is at fault.
    pub fn block(&self) -> Block {
        self.block
    }
}

/// Finds the first fault in `function`, if it has one. No function makes it panic.
pub fn verify(machine: &Machine, function: &Function, stage: Stage) -> Result<(), VerifyError> {
    let storable = machine.classes().iter().filter(|class| class.spill_size() != 0);
    let members = storable.flat_map(|class| class.members()).map(|&reg| machine.units(reg));
    let reserved = machine.reserved(function);
    let verifier = Verifier {
        machine,
        function,
        stage,
        text: function.display(machine, None),
        reserved,
        allocatable: members.fold(RegSet::EMPTY, RegSet::union) - reserved,
    };
    verifier.blocks()?;
    let cfg = function.cfg();
    if stage == Stage::Ssa {
        verifier.virtual_definitions(&cfg)?;
    }
    verifier.physical_definitions(&cfg)
}

/// The outcome of a check that leaves it to its caller to say where the problem is.
type Check = Result<(), String>;

/// Fails a [`Check`] with a formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}
use require;

struct Verifier<'a> {
    machine: &'a Machine,
    function: &'a Function,
    stage: Stage,
    text: Printer<'a>,
    reserved: RegSet,
    /// The units that the allocator may hand out.
    allocatable: RegSet,
}

impl Verifier<'_> {
    fn in_block(&self, block: Block, check: Check) -> Result<(), VerifyError> {
        check.map_err(|problem| VerifyError { block, place: String::new(), problem })
    }

    fn in_inst(&self, block: Block, index: usize, check: Check) -> Result<(), VerifyError> {
        check.map_err(|problem| {
            let inst = self.text.inst(&self.function[block].insts[index]);
            VerifyError { block, place: format!(", instruction {index} `{inst}`"), problem }
        })
    }
}
