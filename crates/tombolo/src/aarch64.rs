//! The AArch64 target, put together from its parts.

use tombolo_aarch64::{Branches, Convention, Forms, Frames, Peepholes, Selection, pseudo};
use tombolo_aarch64_isa::Variant;
use tombolo_elf::Relocations;
use tombolo_frame::FrameLowering;
use tombolo_isel::{CallingConvention, InstructionSelector};
use tombolo_machopt::{BranchInfo, Relaxation, Tuning};
use tombolo_mc::Encoder;
use tombolo_mc::asm::Syntax;
use tombolo_mir::Machine;

use crate::{Backend, Target, TargetError};

/// The target with this name, if it is this one's.
pub(crate) fn target(name: &str, flags: &[String]) -> Option<Result<Target, TargetError>> {
    let named: Variant = name.parse().ok()?;
    let variant = flags.iter().try_fold(named, |variant, flag| variant.with_flag(flag));
    Some(variant.map_err(|error| TargetError(error.to_string())).map(|variant| {
        Target::from_backend(AArch64 {
            variant,
            machine: Machine::new(&variant, pseudo::ROWS),
            selection: Selection::new(variant),
            convention: Convention::new(variant),
            frames: Frames::default(),
            branches: Branches::default(),
            peepholes: Peepholes::default(),
            forms: Forms::default(),
        })
    }))
}

struct AArch64 {
    variant: Variant,
    machine: Machine,
    selection: Selection,
    convention: Convention,
    frames: Frames,
    branches: Branches,
    peepholes: Peepholes,
    forms: Forms,
}

impl Backend for AArch64 {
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

    fn syntax(&self) -> Option<&dyn Syntax> {
        Some(&self.variant)
    }

    fn has_stack_note(&self) -> bool {
        true
    }
}
