//! The 32-bit ARM target.

use tombolo_arm::{Branches, Convention, Forms, Frames, Peepholes, Selection, pseudo};
use tombolo_arm_isa::{Variant, VariantError, feature};
use tombolo_frame::Frame;
use tombolo_mc::Streamer;
use tombolo_mir::Machine;
use tombolo_target::TargetDescription;

use crate::{Backend, Target, TargetError, UnwindTables};

/// Asks for a trap where `sdiv` or `udiv` would give 0 for a divisor of 0.
const CHECK_DIVISORS: &str = "-mcheck-zero-division";

struct Arm {
    variant: Variant,
    machine: Machine,
    selection: Selection,
    convention: Convention,
    frames: Frames,
    branches: Branches,
    peepholes: Peepholes,
    forms: Forms,
}

/// The target with this name, if it is this one's.
pub(super) fn target(name: &str, flags: &[String]) -> Option<Result<Target, TargetError>> {
    let is_ours =
        name.starts_with("thumb") || name.starts_with("arm") && !name.starts_with("arm64");
    is_ours.then(|| Arm::new(name, flags).map(Target::from_backend))
}

impl Arm {
    fn new(name: &str, flags: &[String]) -> Result<Self, TargetError> {
        let mut others = flags.iter().filter(|&flag| flag != CHECK_DIVISORS);
        let variant = (name.parse())
            .and_then(|variant| others.try_fold(variant, |it: Variant, flag| it.with_flag(flag)))
            .map_err(|error: VariantError| TargetError(error.to_string()))?;
        if !variant.features().contains(feature::VFP) {
            return Err(TargetError("code generation for ARM without VFP is not supported".into()));
        }
        let selection = Selection::new(variant);
        let checks = flags.iter().any(|flag| flag == CHECK_DIVISORS);
        Ok(Self {
            variant,
            machine: Machine::new(&variant, pseudo::ROWS),
            selection: if checks { selection.checking_divisors() } else { selection },
            convention: Convention::default(),
            frames: Frames::default(),
            branches: Branches::default(),
            peepholes: Peepholes::default(),
            forms: Forms::default(),
        })
    }
}

impl Backend for Arm {
    parts!();

    fn start_object(&self, out: &mut dyn Streamer) {
        self.variant.set_abi_attributes(out);
    }

    fn unwind_tables(&self) -> Option<&dyn UnwindTables> {
        Some(self)
    }

    fn has_stack_note(&self) -> bool {
        true
    }
}

impl UnwindTables for Arm {
    fn start(&self, frame: &Frame, out: &mut dyn Streamer) {
        self.frames.start_unwinding(frame, out);
    }

    fn end(&self, out: &mut dyn Streamer) {
        self.frames.end_unwinding(out);
    }
}
