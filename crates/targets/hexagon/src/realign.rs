//! Aligns the stack pointer for a call that passes a struct which is aligned more than the stack.
//!
//! Such a struct keeps its alignment among the arguments, and `va_arg` finds it by rounding its
//! address up. So the arguments themselves must start at a multiple of that alignment.

use std::convert::Infallible;

use tombolo_ir::{Align, Function, Inst, Op, Passing, Type};
use tombolo_opt::{Editor, Rewrite};

const STACK_ALIGNMENT: u32 = 8;

pub(crate) fn around_calls(function: &mut Function) {
    let mut insts = Vec::new();
    for block in function.blocks() {
        if function.insts(block).iter().all(|&inst| alignment_for(function, inst).is_none()) {
            continue;
        }
        let Ok(()) =
            Editor::new(function).rewrite::<Infallible>(block, &mut insts, |editor, inst| {
                let Some(alignment) = alignment_for(editor.function(), inst) else {
                    return Ok(Rewrite::Keep);
                };
                // With this, a call's arguments go wherever the stack pointer is at the time.
                let nothing = editor.number(Type::I32, 0);
                editor.emit(Op::Alloca(Align::of(1)), &[nothing], Type::PTR);
                let stack = editor.emit(Op::StackSave, &[], Type::PTR);
                let address = editor.emit(Op::PtrToInt, &[stack], Type::I32);
                let aligned = editor.with_number(Op::And, address, -i64::from(alignment));
                let aligned = editor.emit(Op::IntToPtr, &[aligned], Type::PTR);
                editor.emit_exactly(Op::StackRestore, &[aligned], &[]);
                editor.function_mut().push_inst(block, inst);
                editor.emit_exactly(Op::StackRestore, &[stack], &[]);
                Ok(Rewrite::Remove)
            });
    }
}

/// The alignment that the arguments of a call need, if the stack's is too little.
fn alignment_for(function: &Function, inst: Inst) -> Option<u32> {
    let Op::Call(sig) = function.op(inst) else { return None };
    let alignments = function.sig(sig).params().iter().filter_map(|param| match param.passing() {
        Passing::ByValue(aggregate) => Some(aggregate.align().bytes()),
        _ => None,
    });
    alignments.max().filter(|&alignment| alignment > STACK_ALIGNMENT)
}
