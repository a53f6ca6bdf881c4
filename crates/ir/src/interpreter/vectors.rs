//! The meaning of the operations on vectors.
//!
//! A vector's bits are those of the integer that it would be cast to, so that casts, accesses and
//! calls need know nothing of lanes. Lane 0 is at the end that comes first in memory.

use num_bigint::BigInt;
use tombolo_target::ByteOrder;

use super::bits::Bits;
use super::integer::Results;
use super::{Step, scalar};
use crate::{Hints, Op, Type};

/// Applies an operation whose operands have the types `takes`, and whose results have these widths.
pub(super) fn evaluate(
    order: ByteOrder,
    (op, hints): (Op, Hints),
    args: &[Bits],
    takes: &[Type],
    widths: &[u32],
) -> Step<Results> {
    let mut lanes: Vec<Vec<Bits>> =
        args.iter().zip(takes).map(|(arg, ty)| split(order, arg, ty.lanes())).collect();
    let count = takes[0].lanes();
    let index = |bits: &Bits| bits.to_u64().ok().and_then(|it| usize::try_from(it).ok());
    let lane_at = |lanes: &[Bits], at: &Bits| {
        let found = index(at).and_then(|index| lanes.get(index));
        found.cloned().unwrap_or_else(|| Bits::unspecified(lanes[0].width))
    };
    let result = match op {
        Op::Vector => join(order, args),
        Op::Splat => join(order, &vec![args[0].clone(); (widths[0] / args[0].width) as usize]),
        Op::ExtractLane => lane_at(&lanes[0], &args[1]),
        Op::InsertLane => match index(&args[2]).and_then(|index| lanes[0].get_mut(index)) {
            Some(lane) => {
                *lane = args[1].clone();
                join(order, &lanes[0])
            }
            None => Bits::unspecified(widths[0]),
        },
        Op::Shuffle => {
            let both = lanes[..2].concat();
            join(order, &Vec::from_iter(lanes[2].iter().map(|at| lane_at(&both, at))))
        }
        Op::Reduce(kind) => {
            let mut all = args.get(1).into_iter().chain(&lanes[0]).cloned();
            let first = all.next().expect("a vector has a lane");
            all.try_fold(first, |so_far, lane| {
                Ok(scalar(kind.op(), Hints::empty(), &[so_far, lane], widths)?.remove(0))
            })?
        }
        _ => {
            let widths: Vec<u32> = widths.iter().map(|width| width / count).collect();
            let mut results = vec![Vec::new(); widths.len()];
            for index in 0..count as usize {
                let args: Vec<Bits> = lanes.iter().map(|arg| arg[index].clone()).collect();
                for (result, lane) in results.iter_mut().zip(scalar(op, hints, &args, &widths)?) {
                    result.push(lane);
                }
            }
            return Ok(results.iter().map(|lanes| join(order, lanes)).collect());
        }
    };
    Ok([result].into_iter().collect())
}

fn split(order: ByteOrder, vector: &Bits, count: u32) -> Vec<Bits> {
    let width = vector.width / count;
    let lane = |index| {
        let place = if order == ByteOrder::Big { count - 1 - index } else { index };
        Bits::moved(width, std::slice::from_ref(vector), |bits| bits[0] >> (place * width))
    };
    (0..count).map(lane).collect()
}

pub(super) fn join(order: ByteOrder, lanes: &[Bits]) -> Bits {
    let width = lanes[0].width;
    Bits::moved(width * lanes.len() as u32, lanes, |bits| {
        let append = |high: BigInt, &lane: &&BigInt| high << width | lane;
        match order {
            ByteOrder::Big => bits.iter().fold(BigInt::ZERO, append),
            ByteOrder::Little => bits.iter().rev().fold(BigInt::ZERO, append),
        }
    })
}
