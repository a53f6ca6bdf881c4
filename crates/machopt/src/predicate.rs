//! Replaces a branch around a few instructions by a condition on each of them.
//!
//! ```text
//!     compare a, b                      compare a, b
//!     branch if not equal, out          compare c, d if equal
//!     compare c, d                =>    store x if equal
//!     branch if not equal, out      out:
//!     store x
//! out:
//! ```
//!
//! Expects a lowered frame. The target says what can have a condition. Linear: each step takes in
//! a short block that has no other way in, or else is the last for its branch.

use smallvec::SmallVec;
use tombolo_mir::{Block, Edge, Function, Inst, Machine, Properties};
use tombolo_target::{Flags, RegSet};

use crate::{BranchInfo, flow};

/// The most instructions that get a condition on one side of a branch.
const LONGEST_ARM: usize = 6;
/// For speed: how many instructions that do nothing are as bad as a branch, which may be mispredicted.
const BRANCH_COST: f32 = 1.5;
/// For speed: the first of two tests stays if it settles the matter more often than this.
const MOST_SETTLED: f32 = 0.6;
/// For speed: a return that is taken less often than this, as from a loop, keeps its branch. That
/// branch may then close the loop, where a conditional return would need a jump after it.
const RAREST_RETURN: f32 = 0.25;
/// How many instructions are searched for a reader of the flags.
const HORIZON: usize = 24;

struct Predicator<'a> {
    machine: &'a Machine,
    branches: &'a dyn BranchInfo,
    function: &'a mut Function,
    /// By block. Counted when a target first offers a condition.
    entries: Vec<u32>,
}

/// What runs on one side of a branch, with its condition.
struct Arm {
    insts: SmallVec<[Inst; LONGEST_ARM]>,
    /// Where it leads, unless it returns.
    next: Option<Block>,
    changes_flags: bool,
}

pub(crate) fn run(machine: &Machine, branches: &dyn BranchInfo, function: &mut Function) {
    let mut predicator = Predicator { machine, branches, function, entries: Vec::new() };
    let mut has_changed = false;
    for block in predicator.function.blocks() {
        if flow::is_conditional(machine, &predicator.function[block]) {
            while (0..2).any(|side| predicator.chain(block, side).is_some()) {
                has_changed = true;
            }
            has_changed |= predicator.convert(block).is_some();
        }
    }
    if has_changed {
        flow::simplify(machine, function);
    }
}

impl Predicator<'_> {
    fn entries(&mut self, block: Block) -> &mut u32 {
        if self.entries.is_empty() {
            self.entries = flow::count_entries(self.function);
        }
        &mut self.entries[block.index()]
    }

    /// The branch that is taken exactly when `block` leaves by the edge `side`.
    fn branch_to(&self, block: Block, side: usize) -> Inst {
        let branch = self.function[block].terminator();
        if side == 0 { branch.clone() } else { self.branches.invert(branch) }
    }

    /// Takes in the block on `side`, if it only tests, and may lead to where the other side does.
    fn chain(&mut self, block: Block, side: usize) -> Option<()> {
        let edges = self.function[block].edges();
        let (inner, shared) = (edges[side].target, edges[1 - side].target);
        let (settled, data) = (edges[1 - side].probability, &self.function[inner]);
        let [comparison, _] = &data.insts[..] else { return None };
        if !flow::is_conditional(self.machine, data)
            || inner == block
            || inner == shared
            || settled > MOST_SETTLED && !self.function.is(Properties::SMALL)
        {
            return None;
        }
        let to_shared = data.edges().iter().position(|edge| edge.target == shared)?;
        let onward = &data.edges()[1 - to_shared];
        let onward = Edge::new(onward.target, onward.probability * (1.0 - settled));
        let second = self.branch_to(inner, to_shared);
        let chained =
            self.branches.chained(&self.branch_to(block, 1 - side), comparison, &second)?;
        let flags = self.machine.reads_and_writes(self.function, &chained).1;
        if self.may_read(shared, flags, HORIZON)
            || *self.entries(inner) != 1
            || *self.entries(block) == 0
        {
            return None;
        }
        *self.entries(inner) = 0;
        *self.entries(shared) -= 1;
        let data = &mut self.function[block];
        data.insts.pop();
        data.insts.extend([chained, second]);
        data.set_edges([Edge::new(shared, 1.0 - onward.probability), onward]);
        Some(())
    }

    /// Whether `units` are read from `block` on before they are written, or the search is too long.
    fn may_read(&self, block: Block, units: RegSet, mut budget: usize) -> bool {
        let data = &self.function[block];
        for inst in &data.insts {
            let (reads, writes) = self.machine.reads_and_writes(self.function, inst);
            if budget == 0 || reads.intersects(units) {
                return true;
            }
            if writes.contains(units) {
                return false;
            }
            budget -= 1;
        }
        data.edges()
            .iter()
            .any(|edge| self.may_read(edge.target, units, budget / data.edges().len()))
    }

    /// Takes in one side of a branch or both, so that a jump is left.
    fn convert(&mut self, block: Block) -> Option<()> {
        let arms = [0, 1].map(|side| self.arm(block, side));
        let edges = self.function[block].edges();
        let targets = [0, 1].map(|side| edges[side].target);
        let shares = [0, 1].map(|side| edges[side].probability);
        let cost = self.branches.idle_cost();
        let idle = |side: usize, arm: &Arm| (1.0 - shares[side]) * cost * arm.insts.len() as f32;
        let pays = |idle: f32, saved: f32| idle <= saved || self.function.is(Properties::SMALL);
        let is_alone = |&side: &usize| {
            arms[side].as_ref().is_some_and(|arm| {
                arm.next.is_none_or(|next| next == targets[1 - side])
                    && pays(idle(side, arm), BRANCH_COST)
            })
        };
        let (sides, next): (&[usize], _) = match ((0..2).find(is_alone), &arms) {
            (Some(0), _) => (&[0], targets[1]),
            (Some(_), _) => (&[1], targets[0]),
            // One of the two would also have to jump over the other.
            (None, [Some(a), Some(b)])
                if a.next == b.next && pays(idle(0, a) + idle(1, b), BRANCH_COST + 0.5) =>
            {
                match (a.changes_flags, b.changes_flags) {
                    (false, _) => (&[0, 1], a.next?),
                    (_, false) => (&[1, 0], a.next?),
                    _ => return None,
                }
            }
            _ => return None,
        };
        self.function[block].insts.pop();
        for &side in sides {
            let arm = arms[side].as_ref().expect("an arm that was chosen");
            *self.entries(targets[side]) -= 1;
            self.function[block].insts.extend(arm.insts.iter().cloned());
        }
        flow::end_with_jump(&mut self.function[block], next);
        Some(())
    }

    /// The block on `side`, if it is short and all of it can have the condition for getting there.
    fn arm(&mut self, block: Block, side: usize) -> Option<Arm> {
        let target = self.function[block].edges()[side].target;
        let data = &self.function[target];
        let (next, returns) = (
            flow::jump_target(data),
            self.machine.row(data.terminator().opcode()).has(Flags::RETURN),
        );
        let body = &data.insts[..data.insts.len() - usize::from(!returns)];
        let is_usual = self.function[block].edges()[side].probability >= RAREST_RETURN
            || self.function.is(Properties::SMALL);
        if next.is_none() && !(returns && is_usual) || body.len() > LONGEST_ARM {
            return None;
        }
        let (branch, mut insts) = (self.branch_to(block, side), SmallVec::new());
        let mut changes_flags = false;
        for inst in body {
            insts.push(self.branches.predicated(&branch, inst).filter(|_| !changes_flags)?);
            let writes = self.machine.reads_and_writes(self.function, inst).1;
            // An unwinder could not tell whether the frame has changed.
            if writes.intersects(self.machine.units(self.machine.stack_pointer()))
                && !self.machine.row(inst.opcode()).has(Flags::RETURN)
            {
                return None;
            }
            changes_flags =
                writes.intersects(self.machine.reads_and_writes(self.function, &branch).0);
        }
        // A lone return is no longer than the branch to it, so it may be copied.
        let is_lone_return = returns && body.len() == 1;
        let is_own = *self.entries(target) == 1 || is_lone_return;
        (is_own && *self.entries(block) > 0).then_some(Arm { insts, next, changes_flags })
    }
}
