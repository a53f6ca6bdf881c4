//! An RV32IM target with the ILP32 convention, made of Tombolo's public items alone.
//!
//! `docs/adding-a-target.md` goes through it, file by file.
//!
//! ```
//! let module = tombolo::ir::text::parse("
//!     func @next(%x: i32) -> i32 {
//!         %sum = add %x, 1
//!         return %sum
//!     }
//! ")?;
//! let assembly = tombolo::Compiler::new(tombolo_riscv::target()).assembly(module)?;
//! assert!(assembly.contains("addi\ta0,a0,1"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod convention;
mod description;
mod fixup;
mod frame;
mod opcode;
mod pseudo;
mod reg;
mod relax;
mod select;

use tombolo::{Backend, Target};
use tombolo_elf::Relocations;
use tombolo_frame::FrameLowering;
use tombolo_isel::{CallingConvention, InstructionSelector};
use tombolo_machopt::{BranchInfo, Relaxation};
use tombolo_mc::Encoder;
use tombolo_mir::Machine;

/// The target, for [`tombolo::Compiler::new`].
pub fn target() -> Target {
    Target::from_backend(Parts { machine: Machine::new(&Rv32, pseudo::ROWS) })
}

/// The processor has no options, so one empty type answers every stage.
struct Rv32;

struct Parts {
    machine: Machine,
}

impl Backend for Parts {
    fn machine(&self) -> &Machine {
        &self.machine
    }

    fn selector(&self) -> &dyn InstructionSelector {
        &Rv32
    }

    fn convention(&self) -> &dyn CallingConvention {
        &Rv32
    }

    fn frames(&self) -> &dyn FrameLowering {
        &Rv32
    }

    fn branches(&self) -> &dyn BranchInfo {
        &Rv32
    }

    fn relaxation(&self) -> &dyn Relaxation {
        &Rv32
    }

    fn encoder(&self) -> &dyn Encoder {
        &Rv32
    }

    fn relocations(&self) -> &dyn Relocations {
        &Rv32
    }
}
