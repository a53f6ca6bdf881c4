//! Turns `alloca` and over-aligned slots into arithmetic on addresses, so that frame lowering never
//! needs to realign the stack.

use std::convert::Infallible;

use rustc_hash::FxHashMap;
use tombolo_ir::analysis::normalize;
use tombolo_ir::{
    Access, Align, Def, Edge, Function, Inst, IntCondition, Op, Slot, SlotKind, StackLimit, Type,
    Value,
};
use tombolo_opt::{Editor, Rewrite};

use crate::Context;

/// `outgoing` is the size of the stack arguments of a function with an `alloca`, and otherwise `None`.
pub(super) fn finish(context: Context<'_>, function: &mut Function, outgoing: Option<u32>) {
    let stack_align = Align::of(context.machine.data_layout().stack_alignment().into());
    let over_aligned: Vec<Slot> = function
        .slots()
        .filter(|(_, data)| data.align > stack_align)
        .map(|(slot, _)| slot)
        .collect();
    if outgoing.is_none() && over_aligned.is_empty() {
        return;
    }
    // An `alloca` takes over all that is reserved for arguments, so no slot may lie in the padding.
    let reserved = outgoing.unwrap_or(0).next_multiple_of(stack_align.bytes());
    let arguments = function.slots().find(|(_, data)| data.kind == SlotKind::Outgoing);
    if let Some((slot, _)) = arguments.filter(|_| outgoing.is_some()) {
        function.slot_mut(slot).size = reserved;
    }
    normalize(function);
    let (blocks, word) = (function.blocks(), context.word());
    let mut editor = Editor::new(function);
    let mut insts = Vec::new();
    let mut bases = FxHashMap::default();
    for block in blocks {
        let Ok(()) = editor.rewrite::<Infallible>(block, &mut insts, |editor, inst| {
            if bases.len() < over_aligned.len() {
                bases.extend(
                    over_aligned
                        .iter()
                        .map(|&slot| (slot, realign(editor, slot, stack_align, word))),
                );
            }
            rebase_operands(editor, inst, &bases);
            let Op::Alloca(align) = editor.function().op(inst) else { return Ok(Rewrite::Keep) };
            let size = editor.resize(Op::ZExt, editor.function().args(inst)[0], word);
            let address = allocate(editor, size, align.max(stack_align), reserved);
            editor.replace(editor.function().result(inst), address);
            Ok(Rewrite::Remove)
        });
    }
}

/// Makes a slot larger in place of aligned, and gives the first aligned address in it.
fn realign(editor: &mut Editor<'_>, slot: Slot, stack_align: Align, word: Type) -> Value {
    let data = editor.function_mut().slot_mut(slot);
    let align = std::mem::replace(&mut data.align, stack_align);
    let slack = align.bytes() - stack_align.bytes();
    (data.size, data.kind) = (data.size.saturating_add(slack), SlotKind::Local);
    let last_start = editor.function_mut().slot_address(slot, slack as i32);
    let last_start = editor.emit(Op::PtrToInt, &[last_start], word);
    round_down(editor, last_start, align)
}

fn rebase_operands(editor: &mut Editor<'_>, inst: Inst, bases: &FxHashMap<Slot, Value>) {
    let rebased = |editor: &mut Editor<'_>, value: Value| match editor.function().def(value) {
        Def::Slot(slot, offset) => {
            bases.get(&slot).map_or(value, |&base| editor.offset(base, offset))
        }
        _ => value,
    };
    for index in 0..editor.function().args(inst).len() {
        let value = rebased(editor, editor.function().args(inst)[index]);
        editor.function_mut().args_mut(inst)[index] = value;
    }
    let block = editor.block();
    let edge_count = if editor.function().op(inst).is_terminator() {
        editor.function().edges(block).len()
    } else {
        0
    };
    for edge in 0..edge_count {
        for index in 0..editor.function().edges(block)[edge].args().len() {
            let value = rebased(editor, editor.function().edges(block)[edge].args()[index]);
            editor.function_mut().edges_mut(block)[edge].args_mut()[index] = value;
        }
    }
}

/// Takes `size` bytes from above the `reserved` ones at the stack pointer, which move down.
fn allocate(editor: &mut Editor<'_>, size: Value, align: Align, reserved: u32) -> Value {
    let stack = editor.emit(Op::StackSave, &[], Type::PTR);
    let end = editor.offset(stack, reserved as i32);
    let end = editor.emit(Op::PtrToInt, &[end], editor.ty(size));
    let start = editor.binary(Op::Sub, end, size);
    if let Some(limit) = editor.function().stack_limit() {
        check_limit(editor, limit, end, size, align.bytes() - 1 + reserved);
    }
    let start = round_down(editor, start, align);
    let stack = editor.offset(start, -(reserved as i32));
    editor.emit_exactly(Op::StackRestore, &[stack], &[]);
    start
}

/// Traps unless `size` bytes and `extra` more fit between the limit and `end`.
fn check_limit(editor: &mut Editor<'_>, limit: StackLimit, end: Value, size: Value, extra: u32) {
    let word = editor.ty(size);
    let address = editor.function_mut().symbol_address(limit.symbol, 0);
    let lowest = if limit.is_stored {
        editor.load(word, address, 0, Access::new(Align::of((word.bits() / 8).into())))
    } else {
        editor.emit(Op::PtrToInt, &[address], word)
    };
    let lowest = editor.with_number(Op::Add, lowest, extra.into());
    let room = editor.binary(Op::Sub, end, lowest);
    let has_room = editor.compare(IntCondition::Uge, end, lowest);
    let is_enough = editor.compare(IntCondition::Uge, room, size);
    let fits = editor.binary(Op::And, has_room, is_enough);
    editor.emit_exactly(Op::Branch, &[fits], &[]);
    let block = editor.block();
    let function = editor.function_mut();
    let (rest, trap) = (function.add_block(), function.add_block());
    function.move_edges(block, rest);
    function.set_edges(block, [Edge::new(rest, &[]), Edge::new(trap, &[])]);
    function.append(trap, Op::TrapWith(limit.code), &[], &[]);
    editor.switch_to(rest);
}

fn round_down(editor: &mut Editor<'_>, address: Value, align: Align) -> Value {
    let aligned = editor.with_number(Op::And, address, -i64::from(align.bytes()));
    editor.emit(Op::IntToPtr, &[aligned], Type::PTR)
}
