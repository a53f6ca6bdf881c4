//! Gives neighbouring accesses that are beyond a displacement's reach a nearer base to share.
//!
//! ```text
//! load p + 200          q = p + 200
//! load p + 204    =>    load q
//! load p + 212          load q + 4; load q + 12
//! ```
//!
//! Each far access costs an instruction more than a near one, and a base costs two. Bases are shared
//! between the calls of one block, so they need no saved register. O(n log n).

use tombolo_ir::{Function, Inst, Op, Value};

/// The fewest accesses that repay a base.
const FEWEST_SHARING: usize = 3;

/// A far access to a word, and its place in the block.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Far {
    calls_before: u32,
    base: Value,
    offset: i64,
    position: usize,
}

/// Shares bases among the loads and stores of words, whose displacements go from 0 to `reach`.
pub fn share_bases(function: &mut Function, reach: i64) {
    let (mut far, mut insts) = (Vec::new(), Vec::new());
    for block in function.blocks() {
        far.clear();
        let mut calls_before = 0;
        for (position, &inst) in function.insts(block).iter().enumerate() {
            calls_before += u32::from(matches!(function.op(inst), Op::Call(_)));
            let terms =
                terms_of(function, inst).filter(|(_, offset)| !(0..=reach).contains(offset));
            far.extend(terms.map(|(base, offset)| Far { calls_before, base, offset, position }));
        }
        far.sort_unstable();
        let members = choose(&far, reach);
        if members.is_empty() {
            continue;
        }
        function.drain_insts(block, &mut insts);
        let mut bases = vec![None; far.len()];
        let mut members = members.into_iter().peekable();
        for (position, inst) in insts.drain(..).enumerate() {
            if let Some((access, lowest)) =
                members.next_if(|(access, _)| access.position == position)
            {
                let mut add = |value: Value, offset: i64| {
                    let (ty, number) =
                        (function.ty(value), function.number(function.ty(value), offset));
                    let sum = function.append(block, Op::Add, &[value, number], &[ty]);
                    function.result(sum)
                };
                let base =
                    *bases[lowest].get_or_insert_with(|| add(access.base, far[lowest].offset));
                // Even a displacement of 0 is an addition, so that the base is no mere address.
                let address = add(base, access.offset - far[lowest].offset);
                function.args_mut(inst)[0] = address;
            }
            function.push_inst(block, inst);
        }
    }
}

/// The base and the offset of a load or a store of a word.
fn terms_of(function: &Function, inst: Inst) -> Option<(Value, i64)> {
    let value = match function.op(inst) {
        Op::Load(_) => function.result(inst),
        Op::Store(_) => function.args(inst)[1],
        _ => return None,
    };
    if !function.ty(value).is_int() {
        return None;
    }
    let sum =
        function.producer(function.args(inst)[0]).filter(|&sum| function.op(sum) == Op::Add)?;
    Some((function.args(sum)[0], function.as_number(function.args(sum)[1])?))
}

/// The accesses that get a base, in the block's order, each with the index of the lowest that shares it.
fn choose(far: &[Far], reach: i64) -> Vec<(Far, usize)> {
    let (mut members, mut lowest) = (Vec::new(), 0);
    while let Some(first) = far.get(lowest) {
        let is_near = |other: &&Far| {
            (other.calls_before, other.base) == (first.calls_before, first.base)
                && other.offset - first.offset <= reach
        };
        let count = far[lowest..].iter().take_while(is_near).count();
        if count >= FEWEST_SHARING {
            members.extend(far[lowest..][..count].iter().map(|&access| (access, lowest)));
        }
        lowest += if count >= FEWEST_SHARING { count } else { 1 };
    }
    members.sort_unstable_by_key(|(access, _)| access.position);
    members
}
