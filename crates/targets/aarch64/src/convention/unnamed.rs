//! Variadic functions. They store the registers that named arguments leave in an area of their
//! own, the general ones first.

use tombolo_aarch64_isa::reg;
use tombolo_ir::{Access, Align, IntCondition, Op, Param, Passing, SlotData, Type, Value};
use tombolo_isel::{Placement, Unnamed};
use tombolo_opt::Editor;

use super::{Convention, REGISTERS, Taken, floats, is_by_reference};
use crate::types::class_of;

/// The members of a `va_list`: the next on the stack, and for each kind of register the end of its
/// area and the next one's distance from there, which is negative while there is one.
const NEXT_ON_STACK: i32 = 0;
const GENERAL: [i32; 2] = [8, 24];
const VECTOR: [i32; 2] = [16, 28];
pub(super) const LIST_SIZE: u32 = 32;

const GENERAL_END: u32 = 8 * REGISTERS;
const VECTOR_END: u32 = GENERAL_END + 16 * REGISTERS;

fn access() -> Access {
    Access::new(Align::of(8))
}

impl Convention {
    pub(super) fn save_unnamed(&self, named: &Taken<'_>, placement: &mut Placement) {
        placement
            .save_area(if self.has_floats() { VECTOR_END } else { GENERAL_END }, Align::of(16));
        for number in named.general..REGISTERS {
            placement.save(reg::general(number as usize), Type::I64, 8 * number);
        }
        for number in (named.vector..REGISTERS).filter(|_| self.has_floats()) {
            placement.save(reg::vector(number as usize), Type::F128, GENERAL_END + 16 * number);
        }
    }

    pub(super) fn start_list(&self, editor: &mut Editor<'_>, list: Value, unnamed: Unnamed<'_>) {
        let named = Taken::by_arguments(&self.variant, unnamed.signature.params());
        let area = unnamed.saved.expect("a variadic function has a save area");
        editor.store(unnamed.on_stack, list, NEXT_ON_STACK, access());
        let vectors = if self.has_floats() { REGISTERS - named.vector } else { 0 };
        let kinds = [
            (GENERAL, GENERAL_END, 8 * (REGISTERS - named.general)),
            (VECTOR, VECTOR_END, 16 * vectors),
        ];
        for ([end_member, next_member], end, left) in kinds {
            let (end, next) =
                (editor.offset(area, end as i32), editor.number(Type::I32, -i64::from(left)));
            editor.store(end, list, end_member, access());
            editor.store(next, list, next_member, access());
        }
    }

    pub(super) fn step_list(&self, editor: &mut Editor<'_>, list: Value, param: Param) -> Value {
        let (size, align, members) = match param.passing() {
            Passing::ByValue(aggregate) if is_by_reference(&self.variant, aggregate) => {
                let place = self.step_list(editor, list, Type::PTR.into());
                return editor.load(Type::PTR, place, 0, access());
            }
            Passing::ByValue(it) => (it.size(), it.align().bytes(), floats(&self.variant, it)),
            _ => {
                let (ty, size) = (param.ty(), param.ty().bits_with(64).div_ceil(8));
                (size, size.next_power_of_two(), class_of(&self.variant, ty).map(|_| (ty, 1)))
            }
        };
        let (padded, align) = (size.next_multiple_of(8), align.clamp(8, 16));
        let ([end_member, next_member], in_area) =
            members.map_or((GENERAL, padded), |it| (VECTOR, 16 * it.1));
        let next = editor.load(Type::I32, list, next_member, access());
        let start = round_up(editor, next, align);
        let after = editor.with_number(Op::Add, start, in_area.into());
        let fits = editor.compare_with(IntCondition::Sle, after, 0);
        let none_left = editor.number(Type::I32, 0);
        let after = editor.select(fits, after, none_left);
        editor.store(after, list, next_member, access());

        let stack = editor.load(Type::I64, list, NEXT_ON_STACK, access());
        let on_stack = round_up(editor, stack, align);
        let past = editor.with_number(Op::Add, on_stack, padded.into());
        let stack = editor.select(fits, stack, past);
        editor.store(stack, list, NEXT_ON_STACK, access());

        let end = editor.load(Type::PTR, list, end_member, access());
        let (saved, on_stack) = (
            editor.binary(Op::Offset, end, start),
            editor.emit(Op::IntToPtr, &[on_stack], Type::PTR),
        );
        let address = editor.select(fits, saved, on_stack);
        match members {
            Some((element, count @ 2..)) => gather(editor, address, fits, element, count),
            _ => address,
        }
    }
}

fn round_up(editor: &mut Editor<'_>, value: Value, align: u32) -> Value {
    if align == 8 {
        return value;
    }
    let raised = editor.with_number(Op::Add, value, (align - 1).into());
    editor.with_number(Op::And, raised, -i64::from(align))
}

/// Copies floats that lie 16 bytes apart if they `were_saved`, and otherwise side by side.
fn gather(
    editor: &mut Editor<'_>,
    mut from: Value,
    were_saved: Value,
    element: Type,
    count: u32,
) -> Value {
    let size = element.bits() / 8;
    let access = Access::new(Align::of(size.into()));
    let slot = editor.function_mut().add_slot(SlotData::new(size * count, access.align()));
    let copy = editor.function_mut().slot_address(slot, 0);
    let [wide, narrow] = [16, size].map(|step| editor.number(Type::I64, step.into()));
    let step = editor.select(were_saved, wide, narrow);
    for index in 0..count {
        let member = editor.load(element, from, 0, access);
        editor.store(member, copy, (index * size) as i32, access);
        from = editor.binary(Op::Offset, from, step);
    }
    copy
}
