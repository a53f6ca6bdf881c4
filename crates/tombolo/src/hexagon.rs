//! The Hexagon target, put together from its parts.

use tombolo_elf::Relocations;
use tombolo_frame::FrameLowering;
use tombolo_hexagon::{
    Branches, Convention, Forms, Frames, Packetizer, Peepholes, Selection, pseudo,
};
use tombolo_hexagon_isa::Variant;
use tombolo_isel::{CallingConvention, InstructionSelector};
use tombolo_machopt::{BranchInfo, Relaxation, Tuning};
use tombolo_mc::asm::Syntax;
use tombolo_mc::{Encoder, Streamer};
use tombolo_mir::Machine;

use crate::{Backend, OptLevel, Target, TargetError};

/// The target with this name, if it is this one's.
pub(crate) fn target(name: &str, flags: &[String]) -> Option<Result<Target, TargetError>> {
    let named: Variant = name.parse().ok()?;
    let variant = flags.iter().try_fold(named, |it, flag| it.with_flag(flag));
    Some(variant.map_err(|error| TargetError(error.to_string())).map(|variant| {
        let machine = Machine::new(&variant, pseudo::ROWS);
        Target::from_backend(Hexagon { variant, machine, parts: Parts::default() })
    }))
}

struct Hexagon {
    variant: Variant,
    machine: Machine,
    parts: Parts,
}

#[derive(Default)]
struct Parts {
    selection: Selection,
    convention: Convention,
    frames: Frames,
    branches: Branches,
    peepholes: Peepholes,
    forms: Forms,
}

impl Backend for Hexagon {
    fn machine(&self) -> &Machine {
        &self.machine
    }

    fn selector(&self) -> &dyn InstructionSelector {
        &self.parts.selection
    }

    fn convention(&self) -> &dyn CallingConvention {
        &self.parts.convention
    }

    fn frames(&self) -> &dyn FrameLowering {
        &self.parts.frames
    }

    fn branches(&self) -> &dyn BranchInfo {
        &self.parts.branches
    }

    fn tuning(&self) -> &dyn Tuning {
        &self.parts.peepholes
    }

    fn relaxation(&self) -> &dyn Relaxation {
        &self.parts.forms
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

    fn start_object(&self, out: &mut dyn Streamer) {
        for (tag, value) in self.variant.attributes(Default::default()) {
            out.set_attribute(tag, value);
        }
    }

    fn bundle(
        &self,
        level: OptLevel,
        out: &mut dyn Streamer,
        emit: &mut dyn FnMut(&mut dyn Streamer),
    ) {
        let packetizer = Packetizer::new(out);
        emit(&mut if level == OptLevel::None { packetizer.unoptimized() } else { packetizer });
    }

    fn has_stack_note(&self) -> bool {
        true
    }
}
