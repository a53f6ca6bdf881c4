//! Targets: the built-in ones by name, and anyone's own through [`Backend`].

use std::fmt;
use std::sync::Arc;

use tombolo_elf::{Relocate, Relocations};
use tombolo_frame::{Frame, FrameLowering};
use tombolo_isel::{CallingConvention, InstructionSelector};
use tombolo_machopt::{BranchInfo, Relaxation, Tuning};
use tombolo_mc::asm::Syntax;
use tombolo_mc::{Encoder, Streamer};
use tombolo_mir::Machine;
use tombolo_target::DataLayout;

use crate::built_in::FAMILIES;
use crate::{OptLevel, TargetError};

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
    fn tuning(&self) -> &dyn Tuning {
        &Untuned
    }

    /// The forms of the instructions whose reach is limited.
    fn relaxation(&self) -> &dyn Relaxation;

    /// How instructions become bytes and text.
    fn encoder(&self) -> &dyn Encoder;

    /// What the target's ELF supplement says.
    fn relocations(&self) -> &dyn Relocations;

    /// How to read assembly, if modules may have any.
    fn syntax(&self) -> Option<&dyn Syntax> {
        None
    }

    /// How to apply relocations, if Tombolo can link for the target.
    fn relocate(&self) -> Option<&dyn Relocate> {
        None
    }

    /// Adds what every object has, such as build attributes.
    fn start_object(&self, _out: &mut dyn Streamer) {}

    /// Runs `emit`, which writes the code of functions one instruction at a time. A target may pass
    /// that through a streamer of its own that forms bundles, and never makes code longer.
    fn bundle(
        &self,
        _level: OptLevel,
        out: &mut dyn Streamer,
        emit: &mut dyn FnMut(&mut dyn Streamer),
    ) {
        emit(out)
    }

    /// The target's own unwind tables, if it has any in place of `.eh_frame`.
    fn unwind_tables(&self) -> Option<&dyn UnwindTables> {
        None
    }

    /// Whether an object must say that it needs no executable stack, as on Linux.
    fn has_stack_note(&self) -> bool {
        false
    }

    /// Where the C run-time looks for constructors and destructors.
    fn initializer_sections(&self) -> InitializerSections {
        InitializerSections::InitArray
    }
}

struct Untuned;

impl Tuning for Untuned {}

/// Describes frames to an unwinder that does not read DWARF.
pub trait UnwindTables {
    /// Starts the description of a function, at its first instruction.
    fn start(&self, frame: &Frame, out: &mut dyn Streamer);

    /// Ends it, after the last.
    fn end(&self, out: &mut dyn Streamer);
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
pub struct Target {
    backend: Arc<dyn Backend>,
    /// The variant, if this is a built-in SuperH target, which has a runtime and a simulator.
    #[cfg(feature = "link")]
    pub(crate) superh: Option<tombolo_superh_isa::Variant>,
}

impl Target {
    /// The names of the built-in targets whose cargo features are on.
    ///
    /// ```
    /// assert!(tombolo::Target::names().any(|name| name == "sh4-elf"));
    /// ```
    pub fn names() -> impl Iterator<Item = &'static str> {
        FAMILIES.iter().flat_map(|(names, _)| names.iter().copied())
    }

    /// The built-in target with one of those [names](Self::names), such as `j2`.
    pub fn from_name(name: &str) -> Result<Self, TargetError> {
        Self::with_flags(name, None::<&str>)
    }

    /// A built-in target, changed by each of GCC's `-m` flags in turn, such as `-ml`.
    pub fn with_flags(
        name: &str,
        flags: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, TargetError> {
        let flags: Vec<String> = flags.into_iter().map(|flag| flag.as_ref().into()).collect();
        let found = FAMILIES.iter().find_map(|(_, find)| find(name, &flags));
        found.unwrap_or_else(|| Err(unknown(name)))
    }

    /// A target of one's own.
    pub fn from_backend(backend: impl Backend + 'static) -> Self {
        Self {
            backend: Arc::new(backend),
            #[cfg(feature = "link")]
            superh: None,
        }
    }

    /// The target's part in each stage, to run a stage alone or to build another target on.
    pub fn backend(&self) -> &dyn Backend {
        &*self.backend
    }

    #[cfg(feature = "link")]
    pub(crate) fn with_superh(self, variant: tombolo_superh_isa::Variant) -> Self {
        Self { superh: Some(variant), ..self }
    }

    /// The byte order, the size of a pointer and the like.
    pub fn data_layout(&self) -> DataLayout {
        self.backend.machine().data_layout()
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Target").field(&self.backend.relocations().name()).finish()
    }
}

fn unknown(name: &str) -> TargetError {
    let likeness = |known: &&str| strsim::jaro_winkler(&name.to_lowercase(), known);
    let nearest = Target::names().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let guess = nearest.filter(|known| likeness(known) > 0.8);
    let guess = guess.map(|known| format!(" (did you mean `{known}`?)")).unwrap_or_default();
    let names = Vec::from_iter(Target::names()).join(", ");
    TargetError(format!("unknown target `{name}`{guess}: the targets are {names}"))
}
