//! Variadic functions.
//!
//! With no FPU, and in Renesas's convention, all unnamed arguments lie in a row and a `va_list` is a
//! pointer. Otherwise the registers are stored in an area of their own, floats first, and a `va_list`
//! is five pointers.

use tombolo_ir::{Access, Align, IntCondition, Op, Param, Signature, SlotData, Type, Value};
use tombolo_isel::{Placement, Unnamed};
use tombolo_opt::Editor;
use tombolo_superh_isa::reg::FR0;
use tombolo_target::Reg;

use super::arguments::{Arguments, FIRST_FLOAT, FLOAT_COUNT, GENERAL};
use super::{Convention, Floats, WORD, size_of};

/// The offsets of the members of a `va_list`. Each of the first two has its limit after it.
const NEXT_GENERAL: i32 = 0;
const NEXT_FLOAT: i32 = 8;
const NEXT_ON_STACK: i32 = 16;
pub(super) const LIST_SIZE: u32 = 20;

const FLOAT_AREA: u32 = WORD * FLOAT_COUNT;
const AREA: u32 = FLOAT_AREA + WORD * GENERAL.len() as u32;

fn word_access() -> Access {
    Access::new(Align::of(WORD.into()))
}

impl Convention {
    pub(super) fn has_list_of_areas(&self, own: &Signature) -> bool {
        self.has_fpu() && !self.is_renesas(own)
    }

    /// Has the registers stored that named arguments leave, which take this many of each kind.
    pub(super) fn save_unnamed(&self, general: u32, float: u32, placement: &mut Placement) {
        let free = GENERAL.get(general as usize..).unwrap_or_default();
        if !self.has_fpu() {
            return placement.unnamed_registers(free);
        }
        // Readers find a double by rounding up its address.
        placement.save_area(AREA, Align::of(if self.has_double() { 8 } else { 4 }));
        for position in float..FLOAT_COUNT {
            let number = FIRST_FLOAT + (position ^ u32::from(self.swaps_singles()));
            placement.save(Reg::at(FR0.index() + number as usize), Type::F32, WORD * position);
        }
        for (&register, position) in free.iter().zip(general..) {
            placement.save(register, Type::I32, FLOAT_AREA + WORD * position);
        }
    }

    pub(super) fn start_list(&self, editor: &mut Editor<'_>, list: Value, unnamed: Unnamed<'_>) {
        let Some(area) = unnamed.saved else {
            return editor.store(unnamed.on_stack, list, 0, word_access());
        };
        let named = Arguments::of(self, unnamed.signature);
        let general = FLOAT_AREA + WORD * named.general.min(GENERAL.len() as u32);
        for (member, offset) in
            [general, AREA, WORD * named.float, FLOAT_AREA].into_iter().enumerate()
        {
            let pointer = editor.offset(area, offset as i32);
            editor.store(pointer, list, 4 * member as i32, word_access());
        }
        editor.store(unnamed.on_stack, list, NEXT_ON_STACK, word_access());
    }

    pub(super) fn step_list(
        &self,
        editor: &mut Editor<'_>,
        own: &Signature,
        list: Value,
        param: Param,
    ) -> Value {
        let size = size_of(param);
        let bytes = size.div_ceil(WORD).wrapping_mul(WORD) as i32;
        let address = match self.float_argument(param) {
            _ if !self.has_list_of_areas(own) => step(editor, list, bytes),
            Some(floats) => self.step_floats(editor, list, floats),
            None => {
                let next = editor.load(Type::PTR, list, NEXT_GENERAL, word_access());
                let (address, fits) = step_either(editor, list, NEXT_GENERAL, next, bytes);
                // Without doubles, one argument on the stack sends all later ones there.
                if !self.has_double() && size > WORD {
                    let [next, limit] = [0, 4]
                        .map(|at| editor.load(Type::PTR, list, NEXT_GENERAL + at, word_access()));
                    let next = editor.select(fits, next, limit);
                    editor.store(next, list, NEXT_GENERAL, word_access());
                }
                address
            }
        };
        editor.offset(address, self.padding_before(size) as i32)
    }

    fn step_floats(&self, editor: &mut Editor<'_>, list: Value, floats: Floats) -> Value {
        let next = editor.load(Type::PTR, list, NEXT_FLOAT, word_access());
        let odd = editor.emit(Op::PtrToInt, &[next], Type::I32);
        let odd = editor.with_number(Op::And, odd, WORD.into());
        let start = if floats.width() == 2 { editor.binary(Op::Offset, next, odd) } else { next };
        let bytes = WORD * floats.width() * floats.count;
        let (address, fits) = step_either(editor, list, NEXT_FLOAT, start, bytes as i32);
        if !self.swaps_singles() || floats != (Floats { element: Type::F32, count: 2 }) {
            return address;
        }
        // A complex single that starts a pair of registers has been stored the wrong way round.
        let starts_pair = editor.compare_with(IntCondition::Eq, odd, 0);
        let is_swapped = editor.binary(Op::And, fits, starts_pair);
        let parts = [0, 4].map(|offset| editor.load(Type::I32, address, offset, word_access()));
        let slot = editor.function_mut().add_slot(SlotData::new(bytes, word_access().align()));
        let copy = editor.function_mut().slot_address(slot, 0);
        for index in 0..2 {
            let part = editor.select(is_swapped, parts[1 - index], parts[index]);
            editor.store(part, copy, 4 * index as i32, word_access());
        }
        copy
    }
}

/// Steps the pointer at `member` on by `bytes`, and gives what it was.
fn step(editor: &mut Editor<'_>, member: Value, bytes: i32) -> Value {
    let next = editor.load(Type::PTR, member, 0, word_access());
    let after = editor.offset(next, bytes);
    editor.store(after, member, 0, word_access());
    next
}

/// Takes `bytes` from `start` in the area of the list's member `next` if they fit there, and
/// otherwise from the stack. Gives their address, and whether they did.
fn step_either(
    editor: &mut Editor<'_>,
    list: Value,
    next: i32,
    start: Value,
    bytes: i32,
) -> (Value, Value) {
    let limit = editor.load(Type::PTR, list, next + 4, word_access());
    let on_stack = editor.load(Type::PTR, list, NEXT_ON_STACK, word_access());
    let (end, in_area, past_stack) = (
        editor.offset(start, bytes),
        editor.offset(list, next),
        editor.offset(list, NEXT_ON_STACK),
    );
    let fits = editor.compare(IntCondition::Ule, end, limit);
    let (address, member) =
        (editor.select(fits, start, on_stack), editor.select(fits, in_area, past_stack));
    let after = editor.offset(address, bytes);
    editor.store(after, member, 0, word_access());
    (address, fits)
}
