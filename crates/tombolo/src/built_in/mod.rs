//! The built-in targets, each put together from the parts in its crate.

/// The methods of [`Backend`](crate::Backend) that only hand out a field.
#[cfg(any(feature = "superh", feature = "arm", feature = "aarch64", feature = "hexagon"))]
macro_rules! parts {
    () => {
        fn machine(&self) -> &tombolo_mir::Machine {
            &self.machine
        }

        fn selector(&self) -> &dyn tombolo_isel::InstructionSelector {
            &self.selection
        }

        fn convention(&self) -> &dyn tombolo_isel::CallingConvention {
            &self.convention
        }

        fn frames(&self) -> &dyn tombolo_frame::FrameLowering {
            &self.frames
        }

        fn branches(&self) -> &dyn tombolo_machopt::BranchInfo {
            &self.branches
        }

        fn tuning(&self) -> &dyn tombolo_machopt::Tuning {
            &self.peepholes
        }

        fn relaxation(&self) -> &dyn tombolo_machopt::Relaxation {
            &self.forms
        }

        fn encoder(&self) -> &dyn tombolo_mc::Encoder {
            &self.variant
        }

        fn relocations(&self) -> &dyn tombolo_elf::Relocations {
            &self.variant
        }

        fn syntax(&self) -> Option<&dyn tombolo_mc::asm::Syntax> {
            Some(&self.variant)
        }
    };
}

#[cfg(feature = "aarch64")]
mod aarch64;
#[cfg(feature = "arm")]
mod arm;
#[cfg(feature = "hexagon")]
mod hexagon;
#[cfg(feature = "superh")]
mod superh;

use crate::{Target, TargetError};

/// Gives the target with a name and flags, if the name is one of a family's.
type Finder = fn(&str, &[String]) -> Option<Result<Target, TargetError>>;

/// The usual names of each family's targets, and what finds them by those and others.
pub(crate) const FAMILIES: &[(&[&str], Finder)] = &[
    #[cfg(feature = "superh")]
    (tombolo_superh_isa::Variant::TARGET_NAMES, superh::target),
    #[cfg(feature = "arm")]
    (&["armv7-linux-gnueabihf"], arm::target),
    #[cfg(feature = "aarch64")]
    (&["aarch64-linux-gnu"], aarch64::target),
    #[cfg(feature = "hexagon")]
    (&["hexagon"], hexagon::target),
];
