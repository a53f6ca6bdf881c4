//! The stack protector: a secret word above the function's slots, which must be intact when it leaves.

use tombolo_ir::{
    Access, Buffer, Edge, FunctionAttributes, Hints, IntCondition, Op, Signature, SlotData,
    SlotKind, Type, Value,
};

use super::Lowering;
use crate::Error;

/// The smallest array of characters that the basic protector guards, as in GCC.
const SMALLEST_BUFFER: u32 = 8;

impl Lowering<'_> {
    /// Stores the guard, if the function asks for one and has something to overrun.
    pub(super) fn protect_stack(&mut self) {
        let function = self.editor.function();
        let wants = |attribute| function.attributes().contains(attribute);
        let mut slots = function.slots().map(|(_, data)| data);
        let needs_guard = if wants(FunctionAttributes::PROTECT_STACK_ALL) {
            true
        } else if wants(FunctionAttributes::PROTECT_STACK_STRONG) {
            self.frame.has_alloca || slots.any(|data| data.kind != SlotKind::Incoming)
        } else {
            let is_buffer =
                |it: &SlotData| it.buffer == Buffer::Characters && it.size >= SMALLEST_BUFFER;
            wants(FunctionAttributes::PROTECT_STACK)
                && (self.frame.has_alloca || slots.any(is_buffer))
        };
        drop(slots);
        if needs_guard && !wants(FunctionAttributes::NAKED) {
            let data = SlotData::new(self.word.bits() / 8, self.word_align());
            self.interfaces.guard = Some(self.editor.function_mut().add_slot(data));
            let (secret, place) = (self.secret(), self.guard_address().expect("just added"));
            self.editor.store(secret, place, 0, self.guard_access());
        }
    }

    /// Goes on only if the guard is intact.
    pub(super) fn check_guard(&mut self) -> Result<(), Error> {
        let Some(place) = self.guard_address() else { return Ok(()) };
        let (secret, found) =
            (self.secret(), self.editor.load(self.word, place, 0, self.guard_access()));
        let is_intact = self.editor.compare(IntCondition::Eq, found, secret);
        let (failed, intact) = (self.editor.function_mut().add_block(), self.rest_of_block());
        let edges =
            [Edge::new(intact, &[]).with_weight(1 << 16), Edge::new(failed, &[]).with_weight(1)];
        self.leave_block(Op::Branch, &[is_intact], edges, failed);
        let signature = Signature::new(None::<Type>, None::<Type>);
        self.call_named("__stack_chk_fail", signature, &[], Hints::empty())?;
        self.leave_block(Op::Unreachable, &[], [], intact);
        Ok(())
    }

    fn guard_access(&self) -> Access {
        Access::new(self.word_align()).volatile()
    }

    fn guard_address(&mut self) -> Option<Value> {
        Some(self.editor.function_mut().slot_address(self.interfaces.guard?, 0))
    }

    fn secret(&mut self) -> Value {
        let address = self.editor.function_mut().routine_address("__stack_chk_guard");
        self.editor.load(self.word, address, 0, self.guard_access())
    }
}
