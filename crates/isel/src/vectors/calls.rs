//! Passes the vectors that fit no register as GCC does.
//!
//! An argument travels as a struct of its size. A sole result of integer lanes comes back as an
//! integer if registers hold that, and any other comes back in memory. Sizes are powers of two.

use tombolo_ir::debug::Home;
use tombolo_ir::{
    Access, Aggregate, Hints, Inst, Op, Param, Passing, Sig, Signature, SlotData, Type, Value,
};

use super::{Scalarizer, Values};
use crate::Error;

/// How a function's results travel.
#[derive(Clone, Copy)]
pub(super) enum Return {
    /// Each piece is a result. C has no function with several, so no convention applies.
    Pieces,
    /// The vector is the low end of this integer.
    Integer(Type),
    /// The vector is stored at the first parameter.
    Memory(Aggregate),
}

impl Scalarizer<'_> {
    fn aggregate(&self, ty: Type) -> Aggregate {
        let size = self.target.bits(ty).div_ceil(8).next_power_of_two();
        Aggregate::new(size, self.stack_align().at(size.into())).irregular()
    }

    fn returning(&self, signature: &Signature) -> Return {
        let ty = match signature.results() {
            [result] if self.target.splits(result.ty()) => result.ty(),
            _ => return Return::Pieces,
        };
        let aggregate = self.aggregate(ty);
        let fits = !ty.lane().is_float() && aggregate.size() <= self.target.result_bytes;
        let integer = Type::int(8 * aggregate.size()).filter(|_| fits);
        integer.map_or(Return::Memory(aggregate), Return::Integer)
    }

    fn lowered(&self, signature: &Signature) -> Signature {
        let (mut params, mut results) = (Vec::new(), Vec::new());
        match self.returning(signature) {
            Return::Memory(it) => params.push(Param::new(Type::PTR, Passing::ResultPlace(it))),
            Return::Integer(ty) => results.push(ty.into()),
            Return::Pieces => results.extend(signature.results().iter().flat_map(|result| {
                self.target.piece_types(result.ty()).map(|ty| Param::new(ty, result.passing()))
            })),
        }
        let named = params.len() + signature.named_params().unwrap_or(0);
        params.extend(signature.params().iter().map(
            |&param| match self.target.splits(param.ty()) {
                true => Param::new(Type::PTR, Passing::ByValue(self.aggregate(param.ty()))),
                false => param,
            },
        ));
        signature.reshaped(params, results, named)
    }

    /// Changes the function's own signature, and loads the vectors among its parameters.
    pub(super) fn enter(&mut self) -> Result<(), Error> {
        let (signature, entry) = (self.editor.function().signature(), self.editor.block());
        let (lowered, mut params) = (self.lowered(signature), Values::new());
        self.result = self.returning(signature);
        let function = self.editor.function_mut();
        let old = Values::from_slice(function.params(entry));
        function.set_signature(lowered);
        if let Return::Memory(_) = self.result {
            params.push(function.add_param(entry, Type::PTR));
            for binding in function.bindings_mut() {
                if let Home::BehindParam(index) = &mut binding.home {
                    *index += 1;
                }
            }
        }
        for mut param in old {
            let ty = self.editor.ty(param);
            if self.target.splits(ty) {
                let address = self.editor.function_mut().add_param(entry, Type::PTR);
                self.load(param, address, Access::new(self.aggregate(ty).align()))?;
                param = address;
            }
            params.push(param);
        }
        self.editor.function_mut().set_params(entry, &params);
        Ok(())
    }

    pub(super) fn leave(&mut self, values: &[Value]) -> Result<(), Error> {
        let results = match self.result {
            Return::Pieces => self.all_pieces(values),
            Return::Integer(ty) => Values::from_slice(&[self.packed(values[0], ty)]),
            Return::Memory(aggregate) => {
                self.store(values[0], self.own_result_place(), Access::new(aggregate.align()))?;
                Values::new()
            }
        };
        self.editor.emit_exactly(Op::Return, &results, &[]);
        Ok(())
    }

    fn own_result_place(&self) -> Value {
        let function = self.editor.function();
        function.params(function.entry())[0]
    }

    /// Either kind of call.
    pub(super) fn call(
        &mut self,
        inst: Inst,
        sig: Sig,
        args: &[Value],
        results: &[Value],
    ) -> Result<(), Error> {
        let function = self.editor.function();
        let (is_tail_call, slots) = (function.op(inst).is_terminator(), function.slots().len());
        let (lowered, result) =
            (self.lowered(function.sig(sig)), self.returning(function.sig(sig)));
        let mut operands = Values::from_slice(&args[..1]);
        if let Return::Memory(aggregate) = result {
            operands.push(match is_tail_call {
                true => self.own_result_place(),
                false => self.temporary(aggregate),
            });
        }
        for &(mut arg) in &args[1..] {
            if self.target.splits(self.editor.ty(arg)) {
                let aggregate = self.aggregate(self.editor.ty(arg));
                let address = self.temporary(aggregate);
                self.store(arg, address, Access::new(aggregate.align()))?;
                arg = address;
            }
            operands.push(arg);
        }

        let gives: Vec<Type> = lowered.results().iter().map(|result| result.ty()).collect();
        let sig = self.editor.function_mut().add_sig(lowered);
        if is_tail_call {
            self.editor.emit_exactly(Op::TailCall(sig), &operands, &[]);
            return Ok(());
        }
        let received = self.emit_many(Op::Call(sig), &operands, &gives)?;
        let (block, function) = (self.editor.block(), self.editor.function_mut());
        if function.slots().len() == slots {
            function.set_hints(function.terminator(block), function.hints(inst) & Hints::TAIL);
        }
        match result {
            Return::Pieces => self.define_all(results, received),
            Return::Integer(_) => self.define_bits(results[0], &[received.at(0)]),
            Return::Memory(it) => self.load(results[0], operands[1], Access::new(it.align()))?,
        }
        Ok(())
    }

    pub(super) fn next_unnamed(&mut self, list: Value, vector: Value) -> Result<(), Error> {
        let aggregate = self.aggregate(self.editor.ty(vector));
        let address = self.editor.emit(Op::VaArgAggregate(aggregate), &[list], Type::PTR);
        self.load(vector, address, Access::new(aggregate.align()))
    }

    fn temporary(&mut self, aggregate: Aggregate) -> Value {
        let (data, function) =
            (SlotData::new(aggregate.size(), self.stack_align()), self.editor.function_mut());
        let slot = function.add_slot(data);
        function.slot_address(slot, 0)
    }
}
