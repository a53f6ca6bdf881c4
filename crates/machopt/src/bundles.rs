//! Orders each block for a processor that runs several instructions at once.
//!
//! ```text
//! r1 = load [r0]          r1 = load [r0];     r2 = load [r0, 4]
//! r1 = r1 + 1       =>    r1 = r1 + 1;        r2 = r2 + 1
//! r2 = load [r0, 4]
//! r2 = r2 + 1
//! ```
//!
//! Bundle after bundle takes the ready instructions that have the longest chains behind them. The
//! result is only an order, which means the same when it runs one instruction at a time: the target
//! closes the bundles as it emits them. Linear: nothing leaves its run of `LONGEST_RUN`.

use std::cmp::Reverse;
use std::ops::Range;

use tombolo_mir::{Function, Inst, Machine, Marks};
use tombolo_target::{Reg, RegSet};

use crate::effects::Effects;

/// What the scheduler asks of a target whose instructions run in bundles. All of a bundle read their
/// inputs before any writes. A wrong answer about bundles costs only speed.
pub trait Bundling {
    /// The most instructions in a bundle.
    fn width(&self) -> usize;

    /// Whether `later` can be in the bundle of `earlier`, though it touches `units`, which that writes.
    fn can_forward(&self, earlier: &Inst, later: &Inst, units: RegSet) -> bool;

    /// Whether there is room for these together. Each comes with the units that are forwarded to it.
    fn fits(&self, bundle: &[(&Inst, RegSet)]) -> bool;

    /// The base of an access, and the offsets of the bytes that it touches.
    fn bytes(&self, inst: &Inst) -> Option<(Reg, Range<i32>)>;
}

/// A set of a run's instructions, with a bit for each.
type Set = u128;

const LONGEST_RUN: usize = Set::BITS as usize;

struct Node {
    effects: Effects,
    bytes: Option<(Reg, Range<i32>)>,
    /// Those that must be in earlier bundles.
    after: Set,
    /// Those that must not be in later ones.
    not_before: Set,
    /// How many bundles must follow its own.
    height: u8,
}

impl Node {
    /// If the base changes between the two, that alone keeps them in order.
    fn is_apart_from(&self, other: &Self) -> bool {
        let (Some((base, own)), Some((other_base, other))) = (&self.bytes, &other.bytes) else {
            return false;
        };
        base == other_base && (own.end <= other.start || other.end <= own.start)
    }
}

struct Scheduler<'a> {
    bundling: &'a dyn Bundling,
    nodes: Vec<Node>,
    waiting: Vec<usize>,
    order: Vec<usize>,
}

pub(crate) fn run(machine: &Machine, bundling: &dyn Bundling, function: &mut Function) {
    let (nodes, waiting, order) = Default::default();
    let mut scheduler = Scheduler { bundling, nodes, waiting, order };
    for block in function.blocks() {
        let mut insts = std::mem::take(&mut function[block].insts);
        for index in 0..insts.len() {
            let effects = Effects::of(machine, function, &insts[index]);
            let start = index - scheduler.nodes.len();
            if effects.is_fence || scheduler.nodes.len() == LONGEST_RUN {
                scheduler.schedule(&mut insts[start..index]);
            }
            if !effects.is_fence {
                scheduler.add(&insts[index - scheduler.nodes.len()..=index], effects);
            }
        }
        function[block].insts = insts;
    }
}

fn members(mut set: Set) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = set.trailing_zeros() as usize;
        set &= set.checked_sub(1)?;
        Some(index)
    })
}

impl Scheduler<'_> {
    /// Adds the node of the last instruction of `run`.
    fn add(&mut self, run: &[Inst], effects: Effects) {
        let inst = &run[self.nodes.len()];
        let is_plain = !effects.is_pure() && !inst.marks().contains(Marks::ORDERED);
        let bytes = if is_plain { self.bundling.bytes(inst) } else { None };
        let mut node = Node { effects, bytes, after: 0, not_before: 0, height: 0 };
        // Only the nearest writer of a unit matters, since it waits for the earlier ones itself.
        let (mut unwritten, mut unread) = (effects.touches(), effects.writes);
        for (index, other) in self.nodes.iter().enumerate().rev() {
            let shared = other.effects.writes & unwritten;
            let is_in_order = other.effects.shares_memory(&effects) && !node.is_apart_from(other);
            if is_in_order && other.effects.feeds(&effects)
                || !shared.is_empty() && !self.bundling.can_forward(&run[index], inst, shared)
            {
                node.after |= 1 << index;
            } else if is_in_order || !shared.is_empty() || other.effects.reads.intersects(unread) {
                node.not_before |= 1 << index;
            }
            (unwritten, unread) = (unwritten - shared, unread - shared);
        }
        self.nodes.push(node);
    }

    /// Reorders the instructions that the nodes stand for, and drops the nodes.
    fn schedule(&mut self, run: &mut [Inst]) {
        if run.len() > 2 {
            self.rank();
            self.fill_bundles(run);
            for place in 0..run.len() {
                // What was at an earlier place has been swapped away.
                let mut found = self.order[place];
                while found < place {
                    found = self.order[found];
                }
                self.order[place] = found;
                run.swap(place, found);
            }
        }
        self.nodes.clear();
    }

    /// Lists the nodes by height, which puts each after all that it waits for.
    fn rank(&mut self) {
        let nodes = &mut self.nodes;
        for index in (0..nodes.len()).rev() {
            let Node { after, not_before, height, .. } = nodes[index];
            for earlier in members(after | not_before) {
                let distance = (after >> earlier & 1) as u8;
                nodes[earlier].height = nodes[earlier].height.max(height + distance);
            }
        }
        self.waiting.extend(0..nodes.len());
        self.waiting.sort_unstable_by_key(|&index| (Reverse(nodes[index].height), index));
    }

    fn fill_bundles(&mut self, run: &[Inst]) {
        let Self { bundling, nodes, waiting, order } = self;
        let (width, mut done) = (bundling.width(), 0);
        let mut bundle = smallvec::SmallVec::<[_; 8]>::new();
        order.clear();
        while !waiting.is_empty() {
            let (mut company, mut written): (Set, _) = (0, RegSet::EMPTY);
            bundle.clear();
            waiting.retain(|&index| {
                let node = &nodes[index];
                if bundle.len() == width
                    || node.after & !done != 0
                    || node.not_before & !(done | company) != 0
                {
                    return true;
                }
                bundle.push((&run[index], written & node.effects.reads));
                if bundle.len() > 1 && !bundling.fits(&bundle) {
                    return bundle.pop().is_some();
                }
                company |= 1 << index;
                written |= node.effects.writes;
                order.push(index);
                false
            });
            done |= company;
        }
    }
}
