//! The SuperH targets, put together from their parts.

use tombolo_elf::Relocations;
use tombolo_frame::FrameLowering;
use tombolo_isel::{CallingConvention, InstructionSelector};
use tombolo_machopt::{BranchInfo, Relaxation, Tuning};
use tombolo_mc::Encoder;
use tombolo_mir::Machine;
use tombolo_superh::{Branches, Convention, Forms, Frames, Peepholes, Selection, pseudo};
use tombolo_superh_isa::{Cpu, Os, Variant};

use crate::{Backend, InitializerSections, TargetError};

pub(crate) struct SuperH {
    variant: Variant,
    machine: Machine,
    selection: Selection,
    convention: Convention,
    frames: Frames,
    branches: Branches,
    peepholes: Peepholes,
    forms: Forms,
}

impl SuperH {
    pub(crate) fn new(
        name: &str,
        flags: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, TargetError> {
        let variant = Variant::new(name, flags).map_err(|error| TargetError(error.to_string()))?;
        if !matches!(variant.cpu(), Cpu::J2 | Cpu::Sh2) || variant.os() == Os::Linux {
            let system = if variant.os() == Os::Linux { " Linux" } else { "" };
            let cpu = variant.cpu();
            return Err(TargetError(format!(
                "code generation for {cpu}{system} is not supported, only for bare J2 and SH-2"
            )));
        }
        Ok(Self {
            variant,
            machine: Machine::new(&variant, pseudo::ROWS),
            selection: Selection::new(variant),
            convention: Convention::new(variant),
            frames: Frames::default(),
            branches: Branches::new(variant),
            peepholes: Peepholes::new(variant),
            forms: Forms::new(variant),
        })
    }
}

impl Backend for SuperH {
    fn machine(&self) -> &Machine {
        &self.machine
    }

    fn selector(&self) -> &dyn InstructionSelector {
        &self.selection
    }

    fn convention(&self) -> &dyn CallingConvention {
        &self.convention
    }

    fn frames(&self) -> &dyn FrameLowering {
        &self.frames
    }

    fn branches(&self) -> &dyn BranchInfo {
        &self.branches
    }

    fn tuning(&self) -> &dyn Tuning {
        &self.peepholes
    }

    fn relaxation(&self) -> &dyn Relaxation {
        &self.forms
    }

    fn encoder(&self) -> &dyn Encoder {
        &self.variant
    }

    fn relocations(&self) -> &dyn Relocations {
        &self.variant
    }

    fn initializer_sections(&self) -> InitializerSections {
        InitializerSections::Ctors
    }
}
