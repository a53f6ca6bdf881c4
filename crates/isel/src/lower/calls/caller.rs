//! The caller's side: sends a call's arguments, and collects its results.

use smallvec::{SmallVec, smallvec};
use tombolo_ir::{Access, Hints, Op, Param, Signature, SlotData, SlotKind, Type, Value};

use super::Interface;
use super::pieces::{aggregate_of, register_of};
use crate::lower::{Lowering, Values};
use crate::{Error, Location, Piece, Source};

impl Lowering<'_> {
    /// Calls a support routine that reaches no memory through its arguments.
    pub(in crate::lower) fn call_routine(
        &mut self,
        name: &str,
        args: &[Value],
        result: Type,
    ) -> Result<Value, Error> {
        let signature = Signature::new(args.iter().map(|&arg| self.editor.ty(arg)), [result]);
        let callee = self.editor.function_mut().routine_address(name);
        Ok(self.call(callee, &signature, args, Hints::TAIL)?[0])
    }

    pub(in crate::lower) fn call(
        &mut self,
        callee: Value,
        signature: &Signature,
        args: &[Value],
        hints: Hints,
    ) -> Result<Values, Error> {
        if let Some((signature_with_place, place)) = self.with_results_in_memory(signature)? {
            let address = self.temporary(place);
            let args: Values = std::iter::once(address).chain(args.iter().copied()).collect();
            self.call(callee, &signature_with_place, &args, Hints::empty())?;
            let access = Access::new(self.word_align());
            let fields = self.result_fields(signature.results());
            return Ok(fields
                .into_iter()
                .map(|(offset, ty)| self.editor.load(ty, address, offset, access))
                .collect());
        }
        let placement = self.place(signature)?;
        // The stack comes first, since a copy to it may be a call of its own.
        for piece in &placement.args {
            if let Location::Stack(offset) = piece.location {
                let address = self.outgoing(placement.stack_bytes, offset);
                self.put_on_stack(*piece, signature, args, address, offset)?;
            }
        }
        let sent = self.load_registers(&placement.args, signature, args, &[])?;
        let mut pieces = placement.results;
        pieces.retain(|piece| !matches!(piece.source, Source::Param(_)));
        let received: SmallVec<[Param; 4]> =
            pieces.iter().map(|&piece| self.register_param(piece, signature)).collect();

        let types: SmallVec<[Type; 4]> = received.iter().map(|param| param.ty()).collect();
        let lowered = Signature::new(sent.params, received).with_attributes(signature.attributes());
        let sig = self.editor.function_mut().add_sig(lowered);
        let results = pieces.iter().filter_map(|piece| register_of(piece.location)).collect();
        self.interfaces.calls.resize(sig.index(), Interface::default());
        self.interfaces.calls.push(Interface { args: sent.registers, results });
        let operands: SmallVec<[Value; 8]> = std::iter::once(callee).chain(sent.values).collect();
        let words = self.editor.emit_exactly(Op::Call(sig), &operands, &types);
        let block = self.editor.block();
        let function = self.editor.function_mut();
        // A `va_list` may point into this frame from a global, and LLVM marks such a call `tail` too.
        if placement.stack_bytes == 0 && self.frame.signature.named_params().is_none() {
            function.set_hints(function.terminator(block), hints & Hints::TAIL);
        }

        let mut results: SmallVec<[Option<Value>; 4]> = smallvec![None; signature.results().len()];
        for (&piece, word) in pieces.iter().zip(words) {
            match piece.source {
                Source::Result(index) => {
                    results[index] = Some(self.gather(
                        results[index],
                        word,
                        piece,
                        signature.results()[index].ty(),
                    ));
                }
                _ => self.store_piece(word, piece, args[0], aggregate_of(signature, 0).align())?,
            }
        }
        let finish =
            |(value, param): (Option<Value>, &Param)| self.finish_gathering(value, param.ty());
        Ok(results.into_iter().zip(signature.results()).map(finish).collect())
    }

    /// The address of a byte of a call's `size` bytes of stack arguments.
    fn outgoing(&mut self, size: u32, offset: u32) -> Value {
        let data = SlotData::new(0, self.word_align()).with_kind(SlotKind::Outgoing);
        let function = self.editor.function_mut();
        let slot = *self.frame.outgoing.get_or_insert_with(|| function.add_slot(data));
        function.slot_mut(slot).size = size.max(function.slot(slot).size);
        if self.frame.has_alloca {
            // The slot moves with the stack pointer, so its address is no constant.
            let stack = self.editor.emit(Op::StackSave, &[], Type::PTR);
            self.editor.offset(stack, offset as i32)
        } else {
            function.slot_address(slot, offset as i32)
        }
    }

    fn put_on_stack(
        &mut self,
        piece: Piece,
        signature: &Signature,
        args: &[Value],
        address: Value,
        offset: u32,
    ) -> Result<(), Error> {
        let align = self.word_align().at(offset.into());
        match piece.source {
            Source::Pointee(index) => {
                let from = self.editor.offset(args[index], piece.offset as i32);
                let align =
                    align.min(aggregate_of(signature, index).align().at(piece.offset.into()));
                self.copy(address, from, piece.size, align)?;
            }
            Source::Param(index) | Source::Result(index) => {
                let word = self.word_of(args[index], signature.params()[index], piece);
                self.editor.store(word, address, 0, Access::new(align));
            }
        }
        Ok(())
    }
}
