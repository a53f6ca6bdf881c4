//! A quick estimate of what fits a packet, for the scheduler.

use std::ops::Range;

use tombolo_hexagon_isa::{form, opcode, reg};
use tombolo_machopt::Bundling;
use tombolo_mir::Inst;
use tombolo_target::{Flags, Reg, RegSet};

use super::member::{self, Member};
use crate::{Peepholes, access};

const WIDTH: usize = 4;

/// For each slot, a bit for every set of slots that leaves it free.
const WITHOUT_SLOT: [u16; WIDTH] = [0x5555, 0x3333, 0x0f0f, 0x00ff];

impl Bundling for Peepholes {
    fn width(&self) -> usize {
        WIDTH
    }

    fn can_forward(&self, earlier: &Inst, later: &Inst, units: RegSet) -> bool {
        member::link(earlier, later, units).is_some()
    }

    fn fits(&self, bundle: &[(&Inst, RegSet)]) -> bool {
        // A bit for every set of slots that those so far could fill.
        let (mut fillings, mut size) = (1_u16, 0);
        let (mut has_store, mut bars_stores) = (false, false);
        for &(inst, forwarded) in bundle {
            let is_new = |position| inst.register(position).is_some_and(|it| is_in(it, forwarded));
            let opcode = match form::new_value(inst.opcode()) {
                Some(new) if form::new_value_operand(new).is_some_and(is_new) => new,
                _ => inst.opcode(),
            };
            let (row, slots) = (opcode::row(opcode), form::slots(opcode));
            let stores = row.has(Flags::STORES);
            let is_only_store = stores && slots == 1;
            if has_store && (row.has(Flags::LOADS) || is_only_store) || stores && bars_stores {
                return false;
            }
            (has_store, bars_stores) = (has_store || stores, bars_stores || is_only_store);
            let free = (0..WIDTH).filter(|slot| slots >> slot & 1 != 0);
            fillings = free.fold(0, |all, it| all | (fillings & WITHOUT_SLOT[it]) << (1 << it));
            size += row.size() as usize;
        }
        fillings != 0 && size <= 4 * WIDTH
    }

    fn bytes(&self, inst: &Inst) -> Option<(Reg, Range<i32>)> {
        let access = access::with_offset(inst)?;
        Some((access.base, access.offset..access.offset.checked_add(access.size)?))
    }
}

fn is_in(register: Reg, units: RegSet) -> bool {
    reg::units(register).intersects(units)
}
