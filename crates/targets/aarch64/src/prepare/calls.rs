//! Makes plain what AAPCS64 asks beyond placing values: a large aggregate travels as the address of
//! a copy, and a truth value fills its byte.

use tombolo_aarch64_isa::Variant;
use tombolo_ir::{Access, Hints, Inst, Op, Param, Passing, Sig, Signature, SlotData, Type};
use tombolo_isel::Error;

use super::Preparer;
use crate::convention::is_by_reference;

fn plain(variant: &Variant, param: Param) -> Param {
    match param.passing() {
        Passing::ByValue(aggregate) if is_by_reference(variant, aggregate) => Type::PTR.into(),
        Passing::Plain if param.ty() == Type::I1 => Param::new(Type::I1, Passing::ZeroExtended),
        _ => param,
    }
}

pub(super) fn own_signature(variant: &Variant, signature: &Signature) -> Signature {
    let [params, results] =
        [signature.params(), signature.results()].map(|it| it.iter().map(|&it| plain(variant, it)));
    signature.reshaped(params, results, signature.named_params().unwrap_or(0))
}

impl Preparer<'_, '_> {
    pub(super) fn call(&mut self, inst: Inst, sig: Sig) -> Result<(), Error> {
        let old = self.editor.function().sig(sig);
        if old.params().iter().chain(old.results()).all(|&it| plain(self.variant, it) == it) {
            return Ok(());
        }
        let (old, is_tail_call) = (old.clone(), self.editor.function().op(inst).is_terminator());
        for (index, param) in old.params().iter().enumerate() {
            let Passing::ByValue(aggregate) = param.passing() else { continue };
            if !is_by_reference(self.variant, aggregate) {
                continue;
            }
            if is_tail_call {
                return Err(Error::unsupported(
                    "a guaranteed tail call with an aggregate of more than 16 bytes",
                ));
            }
            let (size, function) =
                (self.number(aggregate.size().into()), self.editor.function_mut());
            let slot = function.add_slot(SlotData::new(aggregate.size(), aggregate.align()));
            let copy = function.slot_address(slot, 0);
            let original = std::mem::replace(&mut function.args_mut(inst)[1 + index], copy);
            function.set_hints(inst, function.hints(inst) - Hints::TAIL);
            self.editor.emit_exactly(
                Op::MemCopy(Access::new(aggregate.align())),
                &[copy, original, size],
                &[],
            );
        }
        let function = self.editor.function_mut();
        let sig = function.add_sig(own_signature(self.variant, &old));
        function.set_op(inst, if is_tail_call { Op::TailCall(sig) } else { Op::Call(sig) });
        Ok(())
    }
}
