//! Joins the loads, and the stores, of neighbouring bytes.
//!
//! ```text
//! load r0, [r4, 8]
//! add  r3, 1           =>    load r0 and r1, [r4, 8]
//! load r1, [r4, 12]          add  r3, 1
//! ```
//!
//! Expects final frame offsets, so spills and stack arguments are joined too. The later access
//! moves up or the earlier one down, and what they become may be joined again. Linear: each access
//! looks back at most `WINDOW` instructions.

use std::ops::Range;

use tombolo_mir::{Function, Inst, Machine, Marks};
use tombolo_target::{Flags, Reg};

use crate::Tuning;
use crate::effects::Effects;

const WINDOW: usize = 8;

/// An access that may be joined, at `index` in its block.
struct Access {
    index: usize,
    base: Reg,
    bytes: Range<i32>,
}

struct Joiner<'a> {
    machine: &'a Machine,
    tuning: &'a dyn Tuning,
    /// Those of the block so far, in order.
    accesses: Vec<Access>,
    /// The indices of the instructions that have become part of another.
    absorbed: Vec<usize>,
}

pub(crate) fn join(machine: &Machine, tuning: &dyn Tuning, function: &mut Function) {
    let mut joiner = Joiner { machine, tuning, accesses: Vec::new(), absorbed: Vec::new() };
    for block in function.blocks() {
        let mut insts = std::mem::take(&mut function[block].insts);
        for index in 0..insts.len() {
            if let Some(access) = joiner.access(function, &insts[index], index) {
                joiner.add(function, &mut insts, access);
            }
        }
        if !joiner.absorbed.is_empty() {
            joiner.absorbed.sort_unstable();
            let (mut absorbed, mut indices) = (joiner.absorbed.drain(..).peekable(), 0..);
            insts
                .retain(|_| indices.next().and_then(|index| absorbed.next_if_eq(&index)).is_none());
        }
        joiner.accesses.clear();
        function[block].insts = insts;
    }
}

impl Joiner<'_> {
    #[inline]
    fn access(&self, function: &Function, inst: &Inst, index: usize) -> Option<Access> {
        if !self.machine.row(inst.opcode()).has(Flags::LOADS | Flags::STORES) {
            return None;
        }
        let (base, bytes) = self.tuning.joinable_bytes(inst)?;
        let is_plain =
            !inst.marks().contains(Marks::ORDERED) && function.frame_steps(inst).is_empty();
        is_plain.then_some(Access { index, base, bytes })
    }

    fn add(&mut self, function: &Function, insts: &mut [Inst], access: Access) {
        let recent = self.accesses.iter().enumerate().rev();
        let found = recent.take_while(|(_, it)| access.index - it.index <= WINDOW).find_map(
            |(position, earlier)| Some((position, self.joined(function, insts, earlier, &access)?)),
        );
        let Some((position, (index, inst))) = found else { return self.accesses.push(access) };
        let earlier = self.accesses.remove(position);
        self.absorbed.push(earlier.index + access.index - index);
        if let Some(joined) = self.access(function, &inst, index) {
            let position = if index == earlier.index { position } else { self.accesses.len() };
            self.accesses.insert(position, joined);
        }
        insts[index] = inst;
    }

    /// The instruction for both accesses, and the index of the one whose place it can take.
    fn joined(
        &self,
        function: &Function,
        insts: &[Inst],
        earlier: &Access,
        later: &Access,
    ) -> Option<(usize, Inst)> {
        let (first, second) = (&insts[earlier.index], &insts[later.index]);
        let mut inst = match () {
            () if earlier.base != later.base => return None,
            () if (first.marks() ^ second.marks()).contains(Marks::PRIVATE) => return None,
            () if earlier.bytes.end == later.bytes.start => self.tuning.join(first, second)?,
            () if later.bytes.end == earlier.bytes.start => self.tuning.join(second, first)?,
            () => return None,
        };
        let effects_of = |inst| Effects::of(self.machine, function, inst);
        let (base, moving) = (self.machine.units(later.base), [first, second].map(effects_of));
        let mut can_move = [true; 2];
        for index in (earlier.index..later.index).filter(|&it| !self.is_absorbed(it)) {
            let passed = effects_of(&insts[index]);
            if passed.writes.intersects(base) {
                return None;
            }
            let other = self.access(function, &insts[index], index);
            for (side, own) in [earlier, later].into_iter().enumerate() {
                let is_apart = other.as_ref().is_some_and(|it| {
                    it.base == own.base
                        && (it.bytes.end <= own.bytes.start || own.bytes.end <= it.bytes.start)
                });
                let conflicts = match is_apart {
                    true => moving[side].shares_registers(&passed),
                    false => moving[side].conflicts(&passed),
                };
                can_move[side] &= index == earlier.index || !conflicts;
            }
        }
        let index = match can_move {
            [_, true] => earlier.index,
            [true, _] => later.index,
            _ => return None,
        };
        inst.set_marks(first.marks() & second.marks());
        inst.set_location(insts[index].location());
        Some((index, inst))
    }

    /// Each of the last few accesses has absorbed at most one instruction.
    fn is_absorbed(&self, index: usize) -> bool {
        self.absorbed.iter().rev().take(WINDOW).any(|&it| it == index)
    }
}
