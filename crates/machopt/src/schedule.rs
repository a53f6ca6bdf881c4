//! Hides the latency of loads and multiplications on a processor that issues in order.
//!
//! ```text
//! load r1, [r4]          load r1, [r4]
//! add  r2, r1      =>    add  r4, 4
//! add  r4, 4             add  r2, r1
//! ```
//!
//! Where an instruction would wait, a later one that is ready moves up. Failing that, an earlier
//! one moves down. Nothing else moves. Linear: each search covers `WINDOW` instructions.

use tombolo_mir::{Function, Inst, Machine};

use crate::Tuning;
use crate::effects::Effects;

const WINDOW: usize = 6;

/// The longest latency that is hidden.
const MAX_LATENCY: usize = 4;

#[derive(Clone, Copy)]
struct Node {
    effects: Effects,
    latency: usize,
}

pub(crate) fn run(machine: &Machine, tuning: &dyn Tuning, function: &mut Function) {
    let mut nodes = Vec::new();
    for block in function.blocks() {
        if function[block].insts.len() < 4 {
            continue;
        }
        nodes.clear();
        nodes.extend(function[block].insts.iter().map(|inst| Node {
            effects: Effects::of(machine, function, inst),
            latency: tuning.latency(machine.row(inst.opcode())) as usize,
        }));
        schedule(&mut function[block].insts, &mut nodes);
    }
}

fn schedule(insts: &mut [Inst], nodes: &mut [Node]) {
    let mut last_slow = None;
    for index in 0..nodes.len() {
        let is_near_slow = last_slow.is_some_and(|slow| index - slow < MAX_LATENCY);
        if is_near_slow && !nodes[index].effects.is_fence && waits(&nodes[..index], &nodes[index]) {
            if let Some(later) = ready_later(nodes, index) {
                insts[index..=later].rotate_right(1);
                nodes[index..=later].rotate_right(1);
            } else if let Some(earlier) = movable_earlier(nodes, index) {
                insts[earlier..index].rotate_left(1);
                nodes[earlier..index].rotate_left(1);
            }
        }
        if nodes[index].latency > 1 {
            last_slow = Some(index);
        }
    }
}

/// Whether `node` would wait if it came just after `before`.
fn waits(before: &[Node], node: &Node) -> bool {
    before.iter().rev().zip(1..MAX_LATENCY).any(|(producer, distance)| {
        producer.latency > distance && producer.effects.writes.intersects(node.effects.touches())
    })
}

/// An instruction after `index` that can run in its place without waiting.
fn ready_later(nodes: &[Node], index: usize) -> Option<usize> {
    let mut passed = nodes[index].effects;
    for (later, node) in nodes.iter().enumerate().skip(index + 1).take(WINDOW) {
        if !node.effects.conflicts(&passed) && !waits(&nodes[..index], node) {
            return Some(later);
        }
        passed.add(&node.effects);
    }
    None
}

/// A quick instruction that can move down to just before `index`, past what that waits for, and
/// that does not itself stand between a slow one and its user.
fn movable_earlier(nodes: &[Node], index: usize) -> Option<usize> {
    let mut passed = Effects::default();
    for earlier in (index.saturating_sub(WINDOW)..index).rev() {
        let node = &nodes[earlier];
        if node.latency == 1
            && passed.writes.intersects(nodes[index].effects.touches())
            && !node.effects.conflicts(&passed)
            && !waits(&nodes[..earlier], &nodes[earlier + 1])
        {
            return Some(earlier);
        }
        passed.add(&node.effects);
    }
    None
}
