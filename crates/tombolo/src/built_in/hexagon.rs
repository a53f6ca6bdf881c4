//! The Hexagon target.

use tombolo_hexagon::{
    Branches, Convention, Forms, Frames, Packetizer, Peepholes, Selection, pseudo,
};
use tombolo_hexagon_isa::Variant;
use tombolo_mc::{Encoder, Streamer};
use tombolo_mir::Machine;

use crate::{Backend, OptLevel, Target, TargetError};

/// The target with this name, if it is this one's.
pub(super) fn target(name: &str, flags: &[String]) -> Option<Result<Target, TargetError>> {
    let named: Variant = name.parse().ok()?;
    let variant = flags.iter().try_fold(named, |it, flag| it.with_flag(flag));
    Some(variant.map_err(|error| TargetError(error.to_string())).map(|variant| {
        Target::from_backend(Hexagon {
            variant,
            machine: Machine::new(&variant, pseudo::ROWS),
            selection: Selection::default(),
            convention: Convention::default(),
            frames: Frames::default(),
            branches: Branches::default(),
            peepholes: Peepholes::default(),
            forms: Forms::default(),
        })
    }))
}

struct Hexagon {
    variant: Variant,
    machine: Machine,
    selection: Selection,
    convention: Convention,
    frames: Frames,
    branches: Branches,
    peepholes: Peepholes,
    forms: Forms,
}

impl Backend for Hexagon {
    parts!();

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
