//! The caller's side: sends a call's arguments, and collects its results.

use smallvec::{SmallVec, smallvec};
use tombolo_ir::{
    Access, Def, Hints, Op, Param, Passing, Sig, Signature, SlotData, SlotKind, Type, Value,
};

use super::pieces::{aggregate_of, register_of};
use super::{Cargo, Interface};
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
        Ok(self.call_named(name, signature, args, Hints::TAIL)?[0])
    }

    /// Calls a routine of libgcc or the C library.
    pub(in crate::lower) fn call_named(
        &mut self,
        name: &str,
        signature: Signature,
        args: &[Value],
        hints: Hints,
    ) -> Result<Values, Error> {
        if let Some(effects) = self.context.target.inlined_routine(name) {
            let op = Op::Intrinsic(self.editor.function_mut().add_name(name), effects);
            let types: SmallVec<[Type; 1]> = signature.results().iter().map(|it| it.ty()).collect();
            return Ok(self.editor.emit_exactly(op, args, &types).collect());
        }
        let (name, signature) = self.context.convention.routine(name, signature);
        let callee = self.editor.function_mut().routine_address(&name);
        self.call(callee, &signature, args, hints)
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
        let received = pieces.iter().map(|&piece| self.register_param(piece, signature));
        let as_trusted =
            |param: Param| if placement.is_unextended { param.ty().into() } else { param };
        let received: SmallVec<[Param; 4]> = received.map(as_trusted).collect();

        let types: SmallVec<[Type; 4]> = received.iter().map(|param| param.ty()).collect();
        let (sig, operands) = self.lowered_call(callee, signature, sent, &received, &pieces);
        let words = self.editor.emit_exactly(Op::Call(sig), &operands, &types);
        let block = self.editor.block();
        let function = self.editor.function_mut();
        // A `va_list` may point into this frame from a global, and LLVM marks such a call `tail` too.
        if placement.stack_bytes == 0
            && self.frame.signature.named_params().is_none()
            && self.interfaces.guard.is_none()
        {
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
                // An optimiser passes no place to a callee that it knows to write nothing there.
                _ if self.editor.function().def(args[0]) == Def::Undefined => {}
                _ => self.store_piece(word, piece, args[0], aggregate_of(signature, 0).align())?,
            }
        }
        let finish =
            |(value, param): (Option<Value>, &Param)| self.finish_gathering(value, param.ty());
        Ok(results.into_iter().zip(signature.results()).map(finish).collect())
    }

    /// The signature and the operands of a call whose arguments are in their registers.
    fn lowered_call(
        &mut self,
        callee: Value,
        signature: &Signature,
        sent: Cargo,
        received: &[Param],
        pieces: &[Piece],
    ) -> (Sig, SmallVec<[Value; 8]>) {
        let lowered = Signature::new(sent.params, received.iter().copied());
        let sig =
            self.editor.function_mut().add_sig(lowered.with_attributes(signature.attributes()));
        let results = pieces.iter().filter_map(|piece| register_of(piece.location)).collect();
        let units = self.context.convention.clobbers(signature);
        self.interfaces.calls.resize(sig.index(), Interface::default());
        self.interfaces.calls.push(Interface { args: sent.registers, results, units });
        (sig, std::iter::once(callee).chain(sent.values).collect())
    }

    /// Leaves the function with a jump to `callee`, whose stack arguments replace this one's.
    pub(in crate::lower) fn tail_call(
        &mut self,
        callee: Value,
        signature: &Signature,
        args: &[Value],
    ) -> Result<(), Error> {
        let mut args = Values::from_slice(args);
        let with_place = self.with_results_in_memory(signature)?;
        args.insert_many(0, with_place.as_ref().map(|_| self.frame.params[0]));
        let signature = with_place.as_ref().map_or(signature, |(signature, _)| signature);
        let placement = self.place(signature)?;
        let refusal = if placement.stack_bytes > self.frame.placement.stack_bytes {
            Some("more arguments on the stack than its caller has")
        } else {
            (placement.results != self.frame.placement.results).then_some("results in other places")
        };
        if let Some(refusal) = refusal {
            return Err(Error::unsupported(format!("a guaranteed tail call with {refusal}")));
        }
        // An aggregate may lie among the arguments that are about to be overwritten.
        for (arg, param) in args.iter_mut().zip(signature.params()) {
            if let Passing::ByValue(aggregate) = param.passing()
                && placement.stack_bytes > 0
            {
                let copy = self.temporary(aggregate);
                self.copy(copy, std::mem::replace(arg, copy), aggregate.size(), aggregate.align())?;
            }
        }
        for piece in &placement.args {
            if let Location::Stack(offset) = piece.location {
                let address = self.incoming(offset as i32);
                self.put_on_stack(*piece, signature, &args, address, offset)?;
            }
        }
        let sent = self.load_registers(&placement.args, signature, &args, &[])?;
        let results = self.editor.function().signature().results().to_vec();
        let (sig, operands) = self.lowered_call(callee, signature, sent, &results, &[]);
        self.editor.emit_exactly(Op::TailCall(sig), &operands, &[]);
        Ok(())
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
                let (value, param) = (args[index], signature.params()[index]);
                let is_entire = self.is_entire(piece, param.ty());
                let word = if is_entire { value } else { self.word_of(value, param, piece) };
                self.editor.store(word, address, 0, Access::new(align));
            }
        }
        Ok(())
    }
}
