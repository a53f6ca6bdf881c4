//! Turns the fields of stack slots into SSA values.
//!
//! A slot qualifies if its address is only ever loaded from and stored to. Accesses that overlap
//! share a field. Where they differ, as in a union, the field is an integer that holds them all,
//! and each takes or replaces some of its bits.

use std::convert::Infallible;

use rustc_hash::FxHashSet;
use tombolo_ir::debug::Home;
use tombolo_ir::{Function, Op, Type, Value};
use tombolo_target::ByteOrder;

use super::fields::{SlotAccess, plain_accesses};
use super::program::{Program, is_simple};
use super::ssa::Variables;
use crate::facts::mask;
use crate::{Editor, Rewrite};

/// Where an access lies in its field.
#[derive(Clone, Copy)]
struct Part {
    field: usize,
    /// How many bits of the field are below it.
    shift: u32,
    is_whole: bool,
}

pub(super) fn promote_slots(function: &mut Function, program: &Program<'_>) -> bool {
    let accesses = plain_accesses(function, program);
    if accesses.is_empty() {
        return false;
    }
    let (mut variables, mut parts) = (Variables::default(), vec![None; function.inst_count()]);
    let mut sorted = accesses.clone();
    sorted.sort_unstable_by_key(|access| (access.slot, access.start));
    for of_slot in sorted.chunk_by(|a, b| a.slot == b.slot) {
        for (ty, members) in fields(of_slot).unwrap_or_default() {
            let field = variables.add(ty);
            let (start, end) = (members[0].start, members[0].start + program.bytes(ty));
            for access in members {
                let shift = match program.layout.byte_order() {
                    ByteOrder::Little => 8 * (access.start - start),
                    ByteOrder::Big => 8 * (end - access.end),
                };
                let is_whole = (access.start, access.end) == (start, end);
                parts[access.inst.index()] = Some(Part { field, shift, is_whole });
            }
        }
    }
    let mut promoted = FxHashSet::default();
    for access in &accesses {
        let Some(part) = parts[access.inst.index()] else { continue };
        let (block, stores) =
            (function.block_of(access.inst), function.results(access.inst).len() == 0);
        if !(stores && part.is_whole) {
            variables.note_read(part.field, block);
        }
        if stores {
            variables.note_write(part.field, block);
        }
        promoted.insert(access.slot);
    }
    if promoted.is_empty() {
        return false;
    }
    function.bindings_mut().retain(|binding| match binding.home {
        Home::Slot(slot, _) | Home::BehindSlot(slot, _) => !promoted.contains(&slot),
        _ => true,
    });
    rename(function, program, variables, &parts);
    true
}

/// The type and the accesses of each field of a slot, if all can be values.
fn fields(mut accesses: &[SlotAccess]) -> Option<Vec<(Type, &[SlotAccess])>> {
    let mut fields = Vec::new();
    while let Some(first) = accesses.first() {
        let (mut end, mut count) = (first.end, 1);
        while let Some(next) = accesses.get(count).filter(|next| next.start < end) {
            (end, count) = (end.max(next.end), count + 1);
        }
        let members;
        (members, accesses) = accesses.split_at(count);
        let is_uniform = members.iter().all(|it| (it.start, it.ty) == (first.start, first.ty));
        let fits = end - first.start <= 8 && members.iter().all(|it| it.ty.is_some_and(is_simple));
        let ty = if is_uniform {
            first.ty
        } else {
            Type::int(8 * (end - first.start).min(8)).filter(|_| fits)
        };
        fields.push((ty?, members));
    }
    Some(fields)
}

fn rename(
    function: &mut Function,
    program: &Program<'_>,
    variables: Variables,
    parts: &[Option<Part>],
) {
    let mut renamer = variables.into_renamer(function);
    let (mut editor, mut insts) = (Editor::new(function), Vec::new());
    for block in renamer.order() {
        renamer.enter(editor.function_mut(), block);
        let Ok(()) = editor.rewrite::<Infallible>(block, &mut insts, |editor, inst| {
            let Some(part) = parts[inst.index()] else { return Ok(Rewrite::Keep) };
            let whole = renamer.read(part.field);
            if let &[_, value] = editor.function().args(inst) {
                renamer.write(part.field, block, insert(editor, program, whole, part, value));
            } else {
                let result = editor.function().result(inst);
                let value = extract(editor, program, whole, part.shift, editor.ty(result));
                editor.replace(result, value);
            }
            Ok(Rewrite::Remove)
        });
        renamer.leave(editor.function_mut(), block);
    }
}

/// The integer that is as wide as `ty`.
pub(super) fn integer_like(program: &Program<'_>, ty: Type) -> Type {
    Type::int(program.bits(ty)).expect("a simple type has a width")
}

/// An integer's bits as a value of another type of that width.
pub(super) fn from_integer(editor: &mut Editor<'_>, bits: Value, ty: Type) -> Value {
    match ty {
        _ if ty.is_int() => bits,
        Type::PTR => editor.emit(Op::IntToPtr, &[bits], ty),
        _ => editor.emit(Op::Bitcast, &[bits], ty),
    }
}

fn to_integer(editor: &mut Editor<'_>, program: &Program<'_>, value: Value) -> Value {
    match editor.ty(value) {
        ty if ty.is_int() => value,
        Type::PTR => editor.emit(Op::PtrToInt, &[value], program.word()),
        ty => editor.emit(Op::Bitcast, &[value], integer_like(program, ty)),
    }
}

/// The `ty` that starts `shift` bits up in `whole`.
pub(super) fn extract(
    editor: &mut Editor<'_>,
    program: &Program<'_>,
    whole: Value,
    shift: u32,
    ty: Type,
) -> Value {
    if editor.ty(whole) == ty {
        return whole;
    }
    let whole = to_integer(editor, program, whole);
    let shifted = editor.with_number(Op::LShr, whole, shift.into());
    let bits = editor.resize(Op::ZExt, shifted, integer_like(program, ty));
    from_integer(editor, bits, ty)
}

fn insert(
    editor: &mut Editor<'_>,
    program: &Program<'_>,
    whole: Value,
    part: Part,
    value: Value,
) -> Value {
    let (whole_type, ty) = (editor.ty(whole), editor.ty(value));
    if whole_type == ty {
        return value;
    }
    let bits = to_integer(editor, program, value);
    let bits = editor.resize(Op::ZExt, bits, whole_type);
    if part.is_whole {
        return bits;
    }
    let shifted = editor.with_number(Op::Shl, bits, part.shift.into());
    let rest =
        editor.with_number(Op::And, whole, !(mask(8 * program.bytes(ty)) << part.shift) as i64);
    editor.binary(Op::Or, rest, shifted)
}
