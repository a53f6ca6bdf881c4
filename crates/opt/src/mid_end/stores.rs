//! Removes the stores, copies and fills whose bytes nothing can read.
//!
//! One backward walk carries a short list of the places that every path overwrites before it may
//! read them, and the slots that it reads before the function returns. Nothing is carried round a
//! loop. Linear.

use smallvec::SmallVec;
use tombolo_ir::{Block, Def, Effects, Function, Inst, Op, Slot};

use super::alias::{Aliases, Place};
use super::program::{Program, calls_setjmp};

/// How many places, and how many slots, are remembered.
const MOST_KNOWN: usize = 16;

/// What is still to come at some point of the function.
#[derive(Clone, Default)]
struct Future {
    overwritten: SmallVec<[Place; 2]>,
    /// The slots that may yet be read by name, or `None` for all.
    read: Option<SmallVec<[Slot; 4]>>,
    /// Whether slots that escape may yet be read through other pointers.
    reads_unknown: bool,
}

impl Future {
    fn is_dead(&self, place: &Place) -> bool {
        let is_unread =
            place.area().zip(self.read.as_ref()).is_some_and(|(area, read)| !read.contains(&area));
        is_unread && (place.is_private() || !self.reads_unknown)
            || self.overwritten.iter().any(|later| later.position_of(place).is_some())
    }

    fn note_read(&mut self, area: Slot) {
        if let Some(read) = self.read.as_mut().filter(|read| !read.contains(&area)) {
            read.push(area);
        }
        self.read.take_if(|read| read.len() > MOST_KNOWN);
    }

    /// Keeps what also holds on another path.
    fn meet(&mut self, other: &Self) {
        self.overwritten.retain(|place| other.overwritten.contains(place));
        self.reads_unknown |= other.reads_unknown;
        match &other.read {
            Some(read) => read.iter().for_each(|&area| self.note_read(area)),
            None => self.read = None,
        }
    }
}

pub(super) fn remove_dead_stores(function: &mut Function, program: &Program<'_>) -> bool {
    if calls_setjmp(function) {
        return false;
    }
    let aliases = Aliases::new(function, program);
    let mut at_starts = vec![Future::default(); function.blocks().len()];
    let (mut dead, mut has_changed) = (Vec::<Inst>::new(), false);
    for block in function.blocks().rev() {
        let mut future = at_end(function, block, &at_starts);
        let insts = function.insts(block).iter().rev();
        dead.extend(insts.filter(|&&inst| is_dead(function, &aliases, inst, &mut future)));
        at_starts[block.index()] = future;
        if !dead.is_empty() {
            function.retain_insts(block, |inst| dead.pop_if(|last| *last == inst).is_none());
            has_changed = true;
        }
    }
    has_changed
}

fn at_end(function: &Function, block: Block, at_starts: &[Future]) -> Future {
    // The target of a backward edge still has the default, which knows nothing.
    let mut futures = function.edges(block).iter().map(|edge| &at_starts[edge.target.index()]);
    let Some(mut future) = futures.next().cloned() else {
        let returns = function.op(function.terminator(block)) == Op::Return;
        return Future {
            read: Some(SmallVec::new()),
            reads_unknown: !returns,
            ..Future::default()
        };
    };
    futures.for_each(|other| future.meet(other));
    future
}

/// Takes `future` back over an instruction, unless that is dead.
fn is_dead(function: &Function, aliases: &Aliases<'_>, inst: Inst, future: &mut Future) -> bool {
    let op = function.op(inst);
    if op == Op::Return || op.effects().is_empty() {
        return false;
    }
    let touch = aliases.touch(function, inst);
    if let Some(place) = touch.writes {
        let is_idle = function.def(function.args(inst)[1]) == Def::Undefined;
        if is_idle || aliases.is_never_read(&place) || future.is_dead(&place) {
            return true;
        }
        if future.overwritten.len() == MOST_KNOWN {
            future.overwritten.remove(0);
        }
        future.overwritten.push(place);
    }
    if let Some(place) = touch.reads {
        future.overwritten.retain(|later| !later.may_overlap(&place));
        match place.area() {
            Some(area) => future.note_read(area),
            None => future.reads_unknown = true,
        }
    }
    if touch.elsewhere.intersects(Effects::READS | Effects::VOLATILE) {
        future.overwritten.retain(|later| later.is_private());
        future.reads_unknown = true;
    }
    false
}
