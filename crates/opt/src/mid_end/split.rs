//! Splits the copies and fills of slots that could be promoted into loads and stores of fields.
//!
//! ```text
//! mem_copy pair, p, 8           a = load.i32 p;   b = load.f32 p+4
//! x = load.f32 pair+4     =>    store pair, a;    store pair+4, b
//!                               x = load.f32 pair+4
//! ```
//!
//! The pieces follow the slot's own loads and stores, and words fill the gaps. O(n log n).

use std::convert::Infallible;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use tombolo_ir::{Def, Function, Inst, Op, Slot, Type, Value};

use super::fields::{SlotAccess, byte_count, plain_accesses};
use super::program::{Program, is_small};
use crate::{Editor, Rewrite};

/// How many aligned accesses a copy may take, for speed and for size.
const MOST_ACCESSES: (u32, u32) = (16, 4);
/// A fill leaves no code behind, so only the time to compile bounds it.
const LARGEST_FILL: u32 = 256;

pub(super) fn split_copies(function: &mut Function, program: &Program<'_>) -> bool {
    let mut accesses = plain_accesses(function, program);
    if accesses.iter().all(|access| access.ty.is_some()) {
        return false;
    }
    let limit = if is_small(function) { MOST_ACCESSES.1 } else { MOST_ACCESSES.0 };
    let is_too_long = |access: &&SlotAccess| match function.op(access.inst) {
        Op::MemCopy(kind) | Op::MemMove(kind) => {
            let unit = kind.align().bytes().min(program.layout.pointer_size());
            access.end - access.start > unit * limit
        }
        _ => access.ty.is_none() && access.end - access.start > LARGEST_FILL,
    };
    let staying: FxHashSet<Slot> = accesses.iter().filter(is_too_long).map(|it| it.slot).collect();
    accesses.retain(|access| !staying.contains(&access.slot));
    let chosen: FxHashSet<Inst> =
        accesses.iter().filter(|it| it.ty.is_none()).map(|it| it.inst).collect();
    accesses.retain(|it| it.ty.is_some_and(|ty| program.bits(ty) == 8 * (it.end - it.start)));
    // Of the fields that start at one byte, the longest is found first.
    accesses.sort_by_key(|it| (it.slot, it.start, std::cmp::Reverse(it.end)));

    let (mut editor, mut insts) = (Editor::new(function), Vec::new());
    for block in editor.function().blocks().filter(|_| !chosen.is_empty()) {
        let Ok(()) = editor.rewrite::<Infallible>(block, &mut insts, |editor, inst| {
            if !chosen.contains(&inst) {
                return Ok(Rewrite::Keep);
            }
            split(editor, program, &accesses, inst);
            Ok(Rewrite::Remove)
        });
    }
    !chosen.is_empty()
}

fn split(editor: &mut Editor<'_>, program: &Program<'_>, fields: &[SlotAccess], inst: Inst) {
    let function = editor.function();
    let (op, &[to, source, size]) = (function.op(inst), function.args(inst)) else { return };
    let (Op::MemCopy(access) | Op::MemMove(access) | Op::MemSet(access)) = op else { return };
    let size = byte_count(function, size).expect("a plain access has a size");
    // The first field of either side that starts at or after a byte, and how far in it starts.
    let next_field = |address: Value, at: u32| {
        let Def::Slot(slot, base @ 0..) = function.def(address) else { return None };
        let index = fields.partition_point(|it| (it.slot, it.start) < (slot, base as u32 + at));
        fields.get(index).filter(|it| it.slot == slot).map(|it| (it.start - base as u32, it))
    };
    let (mut pieces, mut at) = (SmallVec::<[(i32, Type); 16]>::new(), 0);
    while at < size {
        let next =
            [to, source].into_iter().filter_map(|it| next_field(it, at)).min_by_key(|it| it.0);
        let ty = match next {
            Some((start, field)) if start == at && at + field.end - field.start <= size => field.ty,
            _ => None,
        };
        let ty =
            ty.filter(|ty| !matches!(op, Op::MemSet(_)) || (!ty.is_vector() && ty.bits() <= 64));
        let ty = ty.unwrap_or_else(|| {
            let room = next.map(|it| it.0).filter(|&it| it > at).unwrap_or(size).min(size) - at;
            let aligned = 1 << (at | program.layout.pointer_size()).trailing_zeros();
            Type::int(8 * (1 << room.ilog2()).min(aligned)).expect("a word has a width")
        });
        pieces.push((at as i32, ty));
        at += program.bytes(ty);
    }
    // Everything is read before anything is overwritten, as a move needs.
    let mut values = SmallVec::<[Value; 16]>::new();
    for &(offset, ty) in &pieces {
        values.push(match op {
            Op::MemSet(_) => repeat_byte(editor, program, source, ty),
            _ => editor.load(ty, source, offset, access),
        });
    }
    for (value, (offset, _)) in values.into_iter().zip(pieces) {
        editor.store(value, to, offset, access);
    }
}

fn repeat_byte(editor: &mut Editor<'_>, program: &Program<'_>, byte: Value, ty: Type) -> Value {
    let byte = editor.resize(Op::ZExt, byte, super::promote::integer_like(program, ty));
    let pattern = editor.with_number(Op::Mul, byte, 0x0101_0101_0101_0101);
    super::promote::from_integer(editor, pattern, ty)
}
