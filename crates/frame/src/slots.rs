//! Gives each slot its offset.
//!
//! Short displacements reach only the bottom of the frame, so slots are sorted by how often they
//! are used for each byte that they take. The members of a shared group count as one slot.

use rustc_hash::FxHashMap;
use tombolo_mir::{Function, Operand, Properties, Slot, SlotKind, pseudo};

use crate::FrameError;
use crate::target::checked_size;

/// Taking an address reaches further than a load does, so it gains less from a low offset.
const ADDRESS_WEIGHT: f32 = 0.25;

/// Where the slots lie.
#[derive(Default)]
pub(crate) struct Slots {
    /// By slot: the distance from the bottom of the frame. `Incoming` has none.
    offsets: Vec<u32>,
    /// By slot: whether its address is taken, or that of one that shares its bytes.
    escapes: Vec<bool>,
    /// By slot: whether any instruction names it.
    is_used: Vec<bool>,
    /// The bytes that they take together.
    pub(crate) size: u32,
    /// The bytes that `Incoming` asks for below the stack arguments.
    pub(crate) argument_area_size: u32,
}

impl Slots {
    pub(crate) fn offset(&self, slot: Slot) -> u32 {
        self.offsets[slot.index()]
    }

    /// The distance from the bottom of the frame, if the slot has a place.
    pub(crate) fn place(&self, slot: Slot) -> Option<u32> {
        self.is_used[slot.index()].then(|| self.offset(slot))
    }

    pub(crate) fn escapes(&self, slot: Slot) -> bool {
        self.escapes[slot.index()]
    }
}

/// The bytes of one slot or of one shared group.
#[derive(Clone, Copy, Default)]
struct Area {
    size: u32,
    align: u32,
    weight: f32,
    is_used: bool,
    escapes: bool,
    offset: u32,
}

pub(crate) fn lay_out(function: &Function) -> Result<Slots, FrameError> {
    let mut slots = Slots::default();
    if function.slots().len() == 0 {
        return Ok(slots);
    }

    // A group's area is that of its first member.
    let mut groups = FxHashMap::default();
    let owners: Vec<usize> = (function.slots())
        .map(|(slot, data)| match data.kind {
            SlotKind::Shared(group @ 1..) => *groups.entry(group).or_insert(slot.index()),
            _ => slot.index(),
        })
        .collect();
    let mut areas = measure(function, &owners);

    let mut end = 0;
    let mut order = Vec::new();
    for (slot, data) in function.slots() {
        let area = &mut areas[slot.index()];
        match data.kind {
            SlotKind::Incoming if area.is_used => slots.argument_area_size = data.size,
            SlotKind::Outgoing => (end, area.escapes) = (u64::from(data.size), true),
            _ if area.is_used && function.guard() == Some(slot) => order.push((-1.0, slot.index())),
            _ if area.is_used => order.push((area.weight / area.size.max(1) as f32, slot.index())),
            _ => {}
        }
    }
    order.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, index) in order {
        let offset = end.next_multiple_of(areas[index].align.into());
        areas[index].offset = offset as u32;
        end = offset + u64::from(areas[index].size);
    }
    slots.size = checked_size(end)?;
    (slots.offsets, slots.escapes) =
        owners.iter().map(|&owner| (areas[owner].offset, areas[owner].escapes)).unzip();
    slots.is_used = owners.iter().map(|&owner| areas[owner].is_used).collect();
    Ok(slots)
}

/// Sums up the uses of each area.
fn measure(function: &Function, owners: &[usize]) -> Vec<Area> {
    let mut areas = vec![Area::default(); owners.len()];
    for block in function.blocks() {
        let data = &function[block];
        let weight = if function.is(Properties::SMALL) { 1.0 } else { data.frequency };
        for inst in &data.insts {
            let Some(&Operand::Slot(slot)) = inst.operands().get(1) else { continue };
            let (area, slot) = (&mut areas[owners[slot.index()]], function.slot(slot));
            let is_address = inst.opcode() == pseudo::SLOT_ADDRESS;
            area.size = area.size.max(slot.size);
            area.align = area.align.max(slot.align.bytes());
            area.weight += if is_address { weight * ADDRESS_WEIGHT } else { weight };
            area.is_used = true;
            area.escapes |= is_address;
        }
    }
    areas
}
