//! Orders a section's functions so that more calls reach their callee directly.
//!
//! A window slides along the functions that are placed. The next is always the one with the most
//! calls to and from the window for each of its bytes, or if none has any, the next in the source.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use tombolo_target::Flags;

use super::shape::Forms;
use super::{Unit, Values};
use crate::code::{Content, Goal};

/// Added to a function's size, so that the tiniest do not always win.
const SIZE_BIAS: i64 = 128;

pub(super) fn by_calls<'a>(
    forms: &Forms<'_>,
    values: &Values,
    units: Vec<Unit<'a>>,
) -> Vec<Unit<'a>> {
    let sizes: Vec<i64> = units.iter().map(|unit| rough_size(forms, unit)).collect();
    if sizes.iter().sum::<i64>() <= forms.jump_reach {
        return units;
    }
    let neighbours = neighbours(forms, values, &units);
    let mut calls = vec![0_i64; units.len()];
    let score = |calls: &[i64], index: usize| (calls[index] << 20) / (sizes[index] + SIZE_BIAS);
    let mut best = BinaryHeap::new();
    let mut units: Vec<_> = units.into_iter().map(Some).collect();
    let (mut order, mut placed) =
        (Vec::with_capacity(units.len()), Vec::with_capacity(units.len()));
    let (mut in_source, mut window_start, mut window_size) = (0..units.len(), 0, 0);
    loop {
        let next = match best.pop() {
            Some((_, Reverse::<usize>(index))) if units[index].is_none() || calls[index] == 0 => {
                continue;
            }
            Some((old, Reverse(index))) if old > score(&calls, index) => {
                best.push((score(&calls, index), Reverse(index)));
                continue;
            }
            Some((_, Reverse(index))) => Some(index),
            None => in_source.find(|&index| units[index].is_some()),
        };
        let Some(next) = next else { return placed };
        placed.extend(units[next].take());
        order.push(next);
        window_size += sizes[next];
        for &other in neighbours[next].iter().filter(|&&other| units[other].is_some()) {
            calls[other] += 1;
            best.push((score(&calls, other), Reverse(other)));
        }
        while window_size > forms.jump_reach * 7 / 8 && window_start + 1 < order.len() {
            window_size -= sizes[order[window_start]];
            neighbours[order[window_start]].iter().for_each(|&other| calls[other] -= 1);
            window_start += 1;
        }
    }
}

/// By function: the other end of each call that it makes or gets.
fn neighbours(forms: &Forms<'_>, values: &Values, units: &[Unit<'_>]) -> Vec<Vec<usize>> {
    let mut functions = vec![None; values.exprs.len()];
    for (index, unit) in units.iter().enumerate() {
        functions[unit.value as usize] =
            Some(index).filter(|_| values.is_local[unit.value as usize]);
    }
    let mut neighbours = vec![Vec::new(); units.len()];
    for (caller, unit) in units.iter().enumerate() {
        for site in &unit.code.sites {
            if let Goal::Constant(id) = site.goal
                && let Some(callee) = functions[unit.constants[id.index()] as usize]
                && forms.machine.row(forms.inst(&unit.code, site).opcode()).has(Flags::CONTROL_FLOW)
            {
                neighbours[caller].push(callee);
                neighbours[callee].push(caller);
            }
        }
    }
    neighbours
}

fn rough_size(forms: &Forms<'_>, unit: &Unit<'_>) -> i64 {
    let sizes = unit.code.items.iter().map(|item| match item.content {
        Content::Plain { size, .. } => i64::from(size),
        Content::Site(_) => forms.jump_size,
    });
    sizes.sum()
}
