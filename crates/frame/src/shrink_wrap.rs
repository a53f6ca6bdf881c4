//! Keeps the frame off the paths that leave early without needing it.
//!
//! A block *needs* the frame if it calls, names a slot or touches a saved register. The blocks
//! that no such block leads to, and from which a return is reached without meeting one, run with no
//! frame. Each edge from them towards a need gets a prologue, and a short way out that they share
//! with the framed blocks is copied.

use tombolo_mir::{Block, Edge, Function, Inst, Machine, Operand, Properties, pseudo};
use tombolo_target::Flags;

use crate::saves::{leaves, spread};
use crate::{Frame, FrameLowering};

/// The most copies of the prologue.
const MAX_PROLOGUES: usize = 4;

/// The most instructions that are copied to give the early exits their own way out.
const MAX_COPIED: usize = 24;

/// Whether the frame stands while a block runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Framing {
    Absent,
    /// The block starts with the prologue.
    Built,
    Present,
}

/// By block: whether it has the frame. May add blocks.
pub(crate) fn frame_extent(
    machine: &Machine,
    target: &dyn FrameLowering,
    function: &mut Function,
    frame: &Frame,
    returning: &[bool],
) -> Vec<Framing> {
    let unwrapped = Properties::UNOPTIMIZED | Properties::SMALL | Properties::CALLS_RETURNS_TWICE;
    if !function.is(unwrapped | Properties::INTERRUPT)
        && function.stack_limit().is_none()
        && !frame.has_frame_pointer
        && frame.size() > 0
        && let Some(plan) = Plan::new(machine, target, function, frame, returning)
    {
        return plan.apply(function);
    }
    let mut extent = vec![Framing::Present; function.blocks().len()];
    extent[0] = Framing::Built;
    extent
}

struct Plan {
    /// By block: whether it runs with no frame.
    frameless: Vec<bool>,
    /// The blocks that a prologue leads to.
    entrances: Vec<Block>,
    /// The blocks that run both with the frame and without it.
    shared: Vec<Block>,
}

impl Plan {
    fn new(
        machine: &Machine,
        target: &dyn FrameLowering,
        function: &Function,
        frame: &Frame,
        returning: &[bool],
    ) -> Option<Self> {
        let guarded = frame.saved | machine.units(machine.stack_pointer());
        let needs_frame = |block: Block| {
            function[block].insts.iter().any(|inst| {
                let (mut reads, writes) = machine.reads_and_writes(function, inst);
                let row = machine.row(inst.opcode());
                if row.has(Flags::RETURN) {
                    reads = reads - target.return_address();
                }
                let touches = row.has(Flags::CALL) || (reads | writes).intersects(guarded);
                matches!(inst.operands(), [_, Operand::Slot(_), ..])
                    || touches && returning[block.index()]
                    || reads.intersects(function.dedicated())
                    // It may use the stack, and may not be copied.
                    || inst.opcode() == pseudo::ASSEMBLY
            })
        };
        if needs_frame(Block::new(0)) {
            return None;
        }
        let cfg = function.cfg();
        let needs: Vec<bool> = function.blocks().map(needs_frame).collect();
        let before_need = spread(needs.clone(), |block| cfg.predecessors(block));
        let after_need = spread(needs, |block| cfg.successors(block));

        let is_exit = |block: Block| returning[block.index()] && !before_need[block.index()];
        let exits_early = |block: Block| {
            !after_need[block.index()]
                && (leaves(machine, function, block)
                    || cfg.successors(block).iter().any(|&next| is_exit(next)))
        };
        let mut frameless =
            spread(function.blocks().map(exits_early).collect(), |block| cfg.predecessors(block));
        if !frameless[0] {
            return None;
        }

        // A block that only ends in `abort` may be entered both ways, since it has no epilogue.
        let (mut entrances, mut shared, mut copied) = (Vec::new(), Vec::new(), 0);
        let mut work: Vec<_> = function.blocks().filter(|block| frameless[block.index()]).collect();
        while let Some(block) = work.pop() {
            for edge in function[block].edges() {
                let next = edge.target;
                if edge.label.is_some() {
                    return None;
                } else if frameless[next.index()] || entrances.contains(&next) {
                    continue;
                } else if before_need[next.index()] {
                    entrances.push(next);
                } else if returning[next.index()] && !shared.contains(&next) {
                    copied += function[next].insts.len();
                    shared.push(next);
                    work.push(next);
                }
                if entrances.len() > MAX_PROLOGUES || copied > MAX_COPIED {
                    return None;
                }
            }
        }
        frameless.resize(frameless.len() + shared.len(), true);
        Some(Self { frameless, entrances, shared })
    }

    fn apply(self, function: &mut Function) -> Vec<Framing> {
        let mut detours = Vec::new();
        for &block in &self.shared {
            let copy = function.add_block(0.0);
            function[copy] = function[block].clone();
            function[copy].frequency = 0.0;
            detours.push((block, copy));
        }
        for &block in &self.entrances {
            let prologue = function.add_block(0.0);
            function[prologue].insts.push(Inst::new(pseudo::JUMP, &[]));
            function[prologue].set_edges([Edge::new(block, 1.0)]);
            detours.push((block, prologue));
        }
        for block in function.blocks().take(self.frameless.len()) {
            if !self.frameless[block.index()] {
                continue;
            }
            for index in 0..function[block].edges().len() {
                let frequency = function[block].frequency;
                let edge = &mut function[block].edges_mut()[index];
                if let Some(&(_, detour)) = detours.iter().find(|&&(old, _)| old == edge.target) {
                    edge.target = detour;
                    let flow = frequency * edge.probability;
                    function[detour].frequency += flow;
                }
            }
        }
        let framing = |block: Block| match self.frameless.get(block.index()) {
            Some(true) => Framing::Absent,
            Some(false) => Framing::Present,
            None => Framing::Built,
        };
        function.blocks().map(framing).collect()
    }
}
