//! What ties a function to its source.

use super::Function;
use crate::debug::{Binding, LocationId, Node};
use crate::{Inst, Position};

/// Positions and debug information.
impl Function {
    /// Where an instruction came from.
    #[inline]
    pub fn position(&self, inst: Inst) -> Position {
        let location = self.locations.get(inst.index()).and_then(|it| it.expand());
        Position::from_parts(self.insts[inst].offset, location)
    }

    /// Sets [`Self::position`].
    #[inline]
    pub fn set_position(&mut self, inst: Inst, position: Position) {
        self.insts[inst].offset = position.raw_offset();
        if position.location().is_some() || !self.locations.is_empty() {
            self.set_location(inst, position.location());
        }
    }

    fn set_location(&mut self, inst: Inst, location: Option<LocationId>) {
        self.locations.resize(self.insts.len(), None.into());
        self.locations[inst.index()] = location.into();
    }

    /// Whether any instruction has ever had a debug location.
    pub(crate) fn has_locations(&self) -> bool {
        !self.locations.is_empty()
    }

    /// The entry of the module's debug information that describes this function.
    pub fn debug_entry(&self) -> Option<Node> {
        self.debug_entry
    }

    /// Sets [`Self::debug_entry`].
    pub fn set_debug_entry(&mut self, entry: impl Into<Option<Node>>) {
        self.debug_entry = entry.into();
    }

    /// Where its variables are.
    pub fn bindings(&self) -> &[Binding] {
        &self.bindings
    }

    /// The bindings, to add one, or to drop those of a slot that no longer holds its variable.
    pub fn bindings_mut(&mut self) -> &mut Vec<Binding> {
        &mut self.bindings
    }
}
