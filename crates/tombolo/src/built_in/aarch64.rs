//! The AArch64 target.

use tombolo_aarch64::{Branches, Convention, Forms, Frames, Peepholes, Selection, pseudo};
use tombolo_aarch64_isa::Variant;
use tombolo_mir::Machine;

use crate::{Backend, Target, TargetError};

/// The target with this name, if it is this one's.
pub(super) fn target(name: &str, flags: &[String]) -> Option<Result<Target, TargetError>> {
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
    parts!();

    fn has_stack_note(&self) -> bool {
        true
    }
}
