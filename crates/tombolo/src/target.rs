//! Targets: the built-in ones by name, and anyone's own through [`Backend`].

use std::fmt;
use std::sync::Arc;

use tombolo_elf::Relocations;
use tombolo_frame::FrameLowering;
use tombolo_isel::{CallingConvention, InstructionSelector};
use tombolo_machopt::{BranchInfo, Relaxation, Tuning};
use tombolo_mc::Encoder;
use tombolo_mir::Machine;
use tombolo_target::DataLayout;

use crate::TargetError;
use crate::superh::SuperH;

/// A target's part in each stage.
pub trait Backend: Send + Sync {
    /// The registers and instructions, with the target's pseudo-instructions.
    fn machine(&self) -> &Machine;

    /// The rules that select instructions.
    fn selector(&self) -> &dyn InstructionSelector;

    /// Where arguments and results travel.
    fn convention(&self) -> &dyn CallingConvention;

    /// How frames are made and reached.
    fn frames(&self) -> &dyn FrameLowering;

    /// What branches do and cost.
    fn branches(&self) -> &dyn BranchInfo;

    /// Peepholes and latencies.
    fn tuning(&self) -> &dyn Tuning;

    /// The forms of the instructions whose reach is limited.
    fn relaxation(&self) -> &dyn Relaxation;

    /// How instructions become bytes and text.
    fn encoder(&self) -> &dyn Encoder;

    /// What the target's ELF supplement says.
    fn relocations(&self) -> &dyn Relocations;

    /// Where the C run-time looks for constructors and destructors.
    fn initializer_sections(&self) -> InitializerSections {
        InitializerSections::InitArray
    }
}

/// The sections that list constructors and destructors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InitializerSections {
    /// `.init_array` and `.fini_array`.
    InitArray,
    /// The older `.ctors` and `.dtors`, which run in the opposite order.
    Ctors,
}

/// What code is compiled for. It is cheap to clone.
#[derive(Clone)]
pub struct Target(Arc<dyn Backend>);

impl Target {
    /// The built-in target with this name: `j2`, `j2el` or `sh2eb-elf`.
    pub fn from_name(name: &str) -> Result<Self, TargetError> {
        Self::with_flags(name, None::<&str>)
    }

    /// A built-in target, changed by each of GCC's `-m` flags in turn, such as `-ml`.
    pub fn with_flags(
        name: &str,
        flags: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, TargetError> {
        SuperH::new(name, flags).map(Self::from_backend)
    }

    /// A target of one's own.
    pub fn from_backend(backend: impl Backend + 'static) -> Self {
        Self(Arc::new(backend))
    }

    /// The target's part in each stage, to run a stage alone or to build another target on.
    pub fn backend(&self) -> &dyn Backend {
        &*self.0
    }

    /// The byte order, the size of a pointer and the like.
    pub fn data_layout(&self) -> DataLayout {
        self.0.machine().data_layout()
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Target").field(&self.0.relocations().name()).finish()
    }
}
