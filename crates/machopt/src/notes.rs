//! Works out what a debugger must know at each instruction: its source and the state of the frame.
//!
//! Frame lowering tells what each of its instructions does to the frame. They have moved since, so
//! the states are found here, by following those steps from the entry. Linear.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tombolo_mc::Streamer;
use tombolo_mc::debug::{Directive, FrameRule};
use tombolo_mir::{Block, FrameStep, Function, Inst, Machine, Properties};
use tombolo_target::{Flags, Reg};

use crate::SlotSource;
use crate::delay_slots::Filling;

/// How to find the caller's frame and registers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct FrameState {
    /// How far the stack pointer is below where it was at the call.
    depth: i32,
    /// The same for the frame pointer, while the stack pointer is not to be trusted.
    frame_pointer: Option<i32>,
    /// The registers that do not hold the caller's value, and how far below that place it lies.
    displaced: SmallVec<[(Reg, Option<i32>); 8]>,
}

impl FrameState {
    fn apply(&mut self, steps: &[FrameStep]) {
        for &step in steps {
            match step {
                FrameStep::Grow(bytes) => self.depth += bytes,
                FrameStep::Save(reg, offset) => self.displace(reg, Some(self.depth - offset)),
                FrameStep::Lose(reg) => self.displace(reg, None),
                FrameStep::Restore(reg) => self.displaced.retain(|it| it.0 != reg),
                FrameStep::SetFramePointer(offset) => {
                    self.frame_pointer = Some(self.depth - offset)
                }
                FrameStep::LeaveFramePointer => self.frame_pointer = None,
                _ => unreachable!("{step:?} is newer than this crate"),
            }
        }
    }

    /// What is lost stays lost until it is restored.
    fn displace(&mut self, reg: Reg, depth: Option<i32>) {
        if self.displaced.iter().all(|it| it.0 != reg) {
            self.displaced.push((reg, depth));
        }
    }

    fn base(&self, machine: &Machine) -> (Reg, i32) {
        match self.frame_pointer {
            Some(depth) => (machine.frame_pointer(), depth),
            None => (machine.stack_pointer(), self.depth),
        }
    }

    /// Emits the rules that turn the state `old` into this one.
    pub(crate) fn describe_change(&self, old: &Self, machine: &Machine, out: &mut dyn Streamer) {
        let number = |reg: Reg| machine.registers()[reg.index()].dwarf_number();
        let mut emit = |rule: Option<FrameRule>| {
            rule.into_iter().for_each(|rule| out.debug(Directive::Frame(rule)))
        };
        let (base, depth) = self.base(machine);
        match old.base(machine) {
            (old_base, _) if old_base != base => {
                emit(number(base).map(|base| FrameRule::Cfa(base, depth)))
            }
            (_, old_depth) => emit((old_depth != depth).then_some(FrameRule::CfaOffset(depth))),
        }
        for &(reg, _) in &old.displaced {
            if self.displaced.iter().all(|it| it.0 != reg) {
                emit(number(reg).map(FrameRule::Restore));
            }
        }
        for &(reg, depth) in self.displaced.iter().filter(|it| !old.displaced.contains(it)) {
            emit(number(reg).map(|reg| match depth {
                Some(depth) => FrameRule::SavedAt(reg, -depth),
                None => FrameRule::Undefined(reg),
            }));
        }
    }
}

/// What holds from one instruction on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Note {
    /// Where it came from, or 0 if that is the same as before.
    pub(crate) location: u32,
    /// An index into [`Notes::states`].
    pub(crate) state: u32,
}

/// The notes of one function. Each of its instructions has the number of one for its location,
/// counting from 1. A slot that came from before its branch counts as running first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Notes {
    notes: Vec<Note>,
    /// The first is the state on entry.
    pub(crate) states: Vec<FrameState>,
    pub(crate) describes_frame: bool,
}

impl Notes {
    #[inline]
    pub(crate) fn of(&self, inst: &Inst) -> Option<Note> {
        self.notes.get((inst.location() as usize).wrapping_sub(1)).copied()
    }

    /// The number of a note for code that is shared between frames of different shapes.
    pub(crate) fn add_unknown(&mut self, return_address: Option<Reg>) -> u32 {
        if !self.describes_frame {
            return 0;
        }
        let displaced = return_address.map(|reg| (reg, None)).into_iter().collect();
        self.states.push(FrameState { displaced, ..FrameState::default() });
        self.notes.push(Note { location: 0, state: self.states.len() as u32 - 1 });
        self.notes.len() as u32
    }
}

/// By block: the state of the frame where it starts. Empty if the function needs no notes.
pub(crate) fn block_states(function: &Function) -> Vec<FrameState> {
    if !function.is(Properties::DESCRIBED) {
        return Vec::new();
    }
    let mut states = vec![None; function.blocks().len()];
    let mut work = vec![(Block::new(0), FrameState::default())];
    while let Some((block, mut state)) = work.pop() {
        if states[block.index()].is_none() {
            states[block.index()] = Some(state.clone());
            function[block].insts.iter().for_each(|inst| state.apply(function.frame_steps(inst)));
            work.extend(function[block].edges().iter().map(|edge| (edge.target, state.clone())));
        }
    }
    states.into_iter().map(Option::unwrap_or_default).collect()
}

/// Gives the instructions their notes, once delay slots are filled.
pub(crate) fn attach(
    machine: &Machine,
    function: &mut Function,
    fillings: &mut [Filling],
    block_states: Vec<FrameState>,
) -> Notes {
    if block_states.is_empty() {
        return Notes::default();
    }
    let mut notes =
        Notes { describes_frame: true, states: vec![FrameState::default()], notes: Vec::new() };
    let mut numbers = FxHashMap::from_iter([(FrameState::default(), 0)]);
    let mut add = |location: u32, state: &FrameState| {
        let state = numbers.get(state).copied().unwrap_or_else(|| {
            numbers.insert(state.clone(), notes.states.len() as u32);
            notes.states.push(state.clone());
            notes.states.len() as u32 - 1
        });
        if notes.notes.last() != Some(&Note { location, state }) {
            notes.notes.push(Note { location, state });
        }
        notes.notes.len() as u32
    };
    for ((block, mut state), filling) in function.blocks().zip(block_states).zip(fillings) {
        let mut insts = std::mem::take(&mut function[block].insts);
        // The moves that start a block belong to its first statement, but a prologue is no part of that.
        let first_location = insts.iter().map(Inst::location).find(|&location| location != 0);
        let mut inherited = first_location.filter(|_| block.index() > 0).unwrap_or(0);
        let mut rest = &mut insts[..];
        while let [inst, after @ ..] = rest {
            rest = after;
            let slot = match &mut filling.slot {
                Some((slot, SlotSource::Before)) if rest.is_empty() => Some(slot),
                _ if machine.row(inst.opcode()).has(Flags::DELAYED) => rest.split_off_first_mut(),
                _ => None,
            };
            if let Some(slot) = slot {
                let note = add(0, &state);
                state.apply(function.frame_steps(slot));
                slot.set_location(note);
            }
            inherited = Some(inst.location()).filter(|&own| own != 0).unwrap_or(inherited);
            let note = add(inherited, &state);
            state.apply(function.frame_steps(inst));
            inst.set_location(note);
        }
        function[block].insts = insts;
        if let Some((slot, SlotSource::Destination | SlotSource::Next)) = &mut filling.slot {
            slot.set_location(0);
        }
    }
    notes
}
