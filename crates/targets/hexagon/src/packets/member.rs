//! What an instruction can take from another of its packet.

use tombolo_hexagon_isa::{form, reg};
use tombolo_target::{Opcode, Reg, RegSet};

/// An instruction of either kind, as far as its registers go.
pub(super) trait Member {
    fn opcode(&self) -> Opcode;

    /// The explicit operand at `position`, if it is a register.
    fn register(&self, position: usize) -> Option<Reg>;

    /// How many explicit operands there are.
    fn len(&self) -> usize;

    /// The predicate that it runs on, if that can be `.new`, and whether it must be true.
    fn condition(&self) -> Option<(Reg, bool)> {
        form::new_predicate(self.opcode())?;
        Some((self.register(0)?, !form::is_inverted(self.opcode())))
    }

    fn result(&self) -> Option<Reg> {
        self.register(form::result_operand(self.opcode())?)
    }

    /// How many explicit operands hold any of `units`.
    fn mentions(&self, units: RegSet) -> usize {
        let registers = (0..self.len()).filter_map(|position| self.register(position));
        registers.filter(|&it| reg::units(it).intersects(units)).count()
    }
}

impl Member for tombolo_mc::Inst {
    fn opcode(&self) -> Opcode {
        self.opcode()
    }

    fn register(&self, position: usize) -> Option<Reg> {
        self.operands()[position].as_reg()
    }

    fn len(&self) -> usize {
        self.operands().len()
    }
}

impl Member for tombolo_mir::Inst {
    fn opcode(&self) -> Opcode {
        self.opcode()
    }

    fn register(&self, position: usize) -> Option<Reg> {
        self.operands()[position].as_physical()
    }

    fn len(&self) -> usize {
        tombolo_hexagon_isa::opcode::row(self.opcode()).operands().len()
    }
}

/// A way for two instructions to share a packet though the later touches what the earlier writes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Link {
    /// The later tests the predicate as `.new`.
    Predicate,
    /// The later stores the result as `.new`.
    Value,
    /// Both write one register, and only one of them runs.
    Alternative,
}

/// The link between two instructions that have `units` in common. One that rests on their conditions
/// holds only if both test the same value of the predicate.
pub(super) fn link<M: Member>(earlier: &M, later: &M, units: RegSet) -> Option<Link> {
    let is = |register: Option<Reg>| register.map(reg::units) == Some(units);
    let condition = later.condition();
    if is(condition.map(|it| it.0)) {
        return Some(Link::Predicate);
    }
    if !is(earlier.result()) || later.mentions(units) != 1 {
        return None;
    }
    let stored = form::new_value_operand(later.opcode()).and_then(|it| later.register(it));
    match earlier.condition() {
        own if is(stored) && (own.is_none() || own == condition) => Some(Link::Value),
        Some((predicate, sense))
            if condition == Some((predicate, !sense)) && is(later.result()) =>
        {
            Some(Link::Alternative)
        }
        _ => None,
    }
}
