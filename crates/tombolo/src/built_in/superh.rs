//! The SuperH targets.

use tombolo_elf::Relocate;
use tombolo_mir::Machine;
use tombolo_superh::{Branches, Convention, Forms, Frames, Peepholes, Selection, pseudo};
use tombolo_superh_isa::{Cpu, Os, Variant};

use crate::{Backend, InitializerSections, Target, TargetError};

/// The target with this name, if it is one of these.
pub(super) fn target(name: &str, flags: &[String]) -> Option<Result<Target, TargetError>> {
    let named: Variant = name.parse().ok()?;
    let variant = flags.iter().try_fold(named, |variant, flag| variant.with_flag(flag));
    Some(variant.map_err(|error| TargetError(error.to_string())).and_then(|variant| {
        let target = Target::from_backend(SuperH::new(variant)?);
        #[cfg(feature = "link")]
        let target = target.with_superh(variant);
        Ok(target)
    }))
}

struct SuperH {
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
    fn new(variant: Variant) -> Result<Self, TargetError> {
        let (cpu, model) = (variant.cpu(), variant.atomic_model());
        if cpu == Cpu::Sh1 {
            return Err(TargetError(format!("code generation for {cpu} is not supported")));
        }
        if !model.suits(cpu) {
            return Err(TargetError(format!(
                "the atomic model {} does not work on {cpu}",
                model.name()
            )));
        }
        Ok(Self {
            variant,
            machine: Machine::new(&variant, pseudo::ROWS),
            selection: Selection::new(variant),
            convention: Convention::new(variant),
            frames: Frames::new(variant),
            branches: Branches::new(variant),
            peepholes: Peepholes::new(variant),
            forms: Forms::new(variant),
        })
    }
}

impl Backend for SuperH {
    parts!();

    fn relocate(&self) -> Option<&dyn Relocate> {
        Some(&self.variant)
    }

    fn has_stack_note(&self) -> bool {
        self.variant.os() == Os::Linux
    }

    fn initializer_sections(&self) -> InitializerSections {
        match self.variant.os() {
            Os::Linux => InitializerSections::InitArray,
            _ => InitializerSections::Ctors,
        }
    }
}
