//! A packet that still takes instructions, which come in the order in which they are meant to run.

use smallvec::SmallVec;
use tombolo_hexagon_isa::{Packet, Variant, form, opcode, reg};
use tombolo_mc::Inst;
use tombolo_target::{Flags, RegSet};

use super::member::{self, Link, Member};

#[derive(Default)]
pub(super) struct Open {
    pub(super) packet: Packet,
    /// What each instruction writes, until compounds are formed.
    writes: SmallVec<[RegSet; 4]>,
    flags: Flags,
    written: RegSet,
}

impl Open {
    pub(super) fn is_empty(&self) -> bool {
        self.packet.insts().is_empty()
    }

    /// Whether the last instruction may have left the packet's place in the code.
    pub(super) fn branches(&self) -> bool {
        self.flags.intersects(Flags::CONTROL_FLOW)
    }

    /// Adds `inst` if the packet then does what it did before, followed by `inst`.
    pub(super) fn try_add(&mut self, inst: &Inst) -> bool {
        let (variant, flags) = (Variant::default(), opcode::row(inst.opcode()).flags());
        let writes = inst.writes(&variant);
        if self.is_empty() {
            self.packet.push(inst.clone());
        } else {
            let touched = inst.reads(&variant) | writes;
            let joined = self.beside(inst, flags, touched, writes);
            if joined.is_none_or(|inst| self.packet.try_push(inst).is_err()) {
                return false;
            }
        }
        self.writes.push(writes);
        (self.flags, self.written) = (self.flags | flags, self.written | writes);
        true
    }

    /// `inst` as it must be written to come after the others.
    fn beside(&self, inst: &Inst, flags: Flags, touched: RegSet, writes: RegSet) -> Option<Inst> {
        if self.branches()
            || (self.flags | flags).intersects(Flags::SIDE_EFFECTS)
            || self.flags.intersects(Flags::STORES) && flags.intersects(Flags::LOADS)
            || self.writes.len() == 4 && opcode::row(inst.opcode()).size() > 0
        {
            return None;
        }
        let mut opcode = inst.opcode();
        let has_new_predicate =
            inst.condition().is_some_and(|it| self.written.intersects(reg::units(it.0)));
        for (earlier, &written) in self.packet.insts().iter().zip(&self.writes) {
            if !written.intersects(touched) {
                continue;
            }
            let link = member::link(earlier, inst, written & touched)?;
            let agrees = is_on_new_predicate(earlier) == has_new_predicate;
            opcode = match link {
                Link::Predicate if !written.intersects(writes) => form::new_predicate(opcode)?,
                Link::Value if earlier.condition().is_none() || agrees => form::new_value(opcode)?,
                Link::Alternative if agrees => opcode,
                _ => return None,
            };
        }
        Some(inst.operands().iter().fold(Inst::new(opcode), |inst, &it| inst.with(it)))
    }

    /// Takes over the comparison and the jump that are all of `next`, as a new-value jump.
    pub(super) fn try_jump_on_new_value(&mut self, next: &Self) -> bool {
        let [compare, jump] = next.packet.insts() else { return false };
        let inputs = compare.operands().iter().skip(1).filter_map(|operand| operand.as_reg());
        let mut new = inputs.filter(|&input| self.written.intersects(reg::units(input)));
        // A jump on the predicate's old value does not test this comparison.
        let is_joined = is_on_new_predicate(jump)
            && !self.flags.intersects(Flags::SIDE_EFFECTS | Flags::CONTROL_FLOW)
            && match (new.next(), new.next()) {
                (Some(new), None) => form::new_value_jump(compare, jump, new)
                    .is_some_and(|jump| self.packet.try_push(jump).is_ok()),
                _ => false,
            };
        if is_joined {
            self.flags = self.flags | next.flags;
        }
        is_joined
    }
}

fn is_on_new_predicate(inst: &Inst) -> bool {
    form::new_predicate(inst.opcode()) == Some(inst.opcode())
}
