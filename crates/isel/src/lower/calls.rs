//! Applies the calling convention to calls, returns and the function's own parameters.
//!
//! Afterwards a call has only the arguments and results that travel in registers, a word or less
//! in each. The rest are ordinary loads and stores of the incoming and outgoing slots. A narrow
//! value that has a register to itself keeps its type and its `Passing`, to be extended later.

use smallvec::{SmallVec, smallvec};
use tombolo_ir::{
    Access, Aggregate, Align, Function, Hints, Linkage, Op, Param, Passing, Sig, Signature, Slot,
    SlotData, SlotKind, Type, Value,
};
use tombolo_target::{ByteOrder, Reg};

use super::{Lowering, Values, int};
use crate::{Error, Location, Piece, Placement, Source};

/// No frame is allowed to be larger, so no offset in one overflows.
const MOST_STACK_BYTES: u32 = 1 << 30;

/// The registers of a function's own parameters and results, and of those of its calls.
#[derive(Default)]
pub(crate) struct Interfaces {
    pub(crate) own: Interface,
    calls: Vec<Interface>,
}

impl Interfaces {
    pub(crate) fn of_call(&self, sig: Sig) -> &Interface {
        &self.calls[sig.index()]
    }
}

/// One register for each argument and each result.
#[derive(Clone, Default)]
pub(crate) struct Interface {
    pub(crate) args: SmallVec<[Reg; 8]>,
    pub(crate) results: SmallVec<[Reg; 8]>,
}

/// Values on their way to or from registers.
#[derive(Default)]
struct Cargo {
    registers: SmallVec<[Reg; 8]>,
    params: SmallVec<[Param; 6]>,
    values: Values,
}

/// What lowering knows of the function's own frame and interface.
pub(super) struct Frame {
    has_alloca: bool,
    incoming: Option<Slot>,
    outgoing: Option<Slot>,
    /// The signature, with a first parameter for the results if they go through memory.
    signature: Signature,
    results_in_memory: bool,
    placement: Placement,
    /// The values of the parameters of `signature`.
    params: Values,
    /// Where the first unnamed argument is, in the incoming slot.
    first_unnamed: i32,
}

impl Frame {
    pub(super) fn new(function: &Function) -> Self {
        let mut insts = function.blocks().flat_map(|block| function.insts(block));
        Self {
            has_alloca: insts.any(|&inst| matches!(function.op(inst), Op::Alloca(_))),
            incoming: None,
            outgoing: None,
            signature: Signature::default(),
            results_in_memory: false,
            placement: Placement::default(),
            params: Values::new(),
            first_unnamed: 0,
        }
    }

    /// The size of the stack arguments that an `alloca` must leave room for, if there is one.
    pub(super) fn outgoing(&self, function: &Function) -> Option<u32> {
        self.has_alloca.then(|| self.outgoing.map_or(0, |slot| function.slot(slot).size))
    }
}

/// The caller's side.
impl Lowering<'_> {
    /// Calls a support routine that reaches no memory through its arguments.
    pub(super) fn call_routine(
        &mut self,
        name: &str,
        args: &[Value],
        result: Type,
    ) -> Result<Value, Error> {
        let signature = Signature::new(args.iter().map(|&arg| self.editor.ty(arg)), [result]);
        let callee = self.editor.function_mut().routine_address(name);
        Ok(self.call(callee, &signature, args, Hints::TAIL)?[0])
    }

    pub(super) fn call(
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
        if placement.stack_bytes == 0 {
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

    fn place(&self, signature: &Signature) -> Result<Placement, Error> {
        let placement = self.context.convention.place(signature);
        if placement.stack_bytes > MOST_STACK_BYTES {
            return Err(Error::unsupported("a call with arguments larger than 1 GiB"));
        }
        Ok(placement)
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

/// The callee's side.
impl Lowering<'_> {
    /// Gives the entry block one parameter for each register, and rebuilds the old ones from them.
    pub(super) fn enter(&mut self) -> Result<(), Error> {
        let declared = self.editor.function().signature().clone();
        let with_place = self.with_results_in_memory(&declared)?;
        let signature = with_place.as_ref().map_or(&declared, |(signature, _)| signature).clone();
        let placement = self.place(&signature)?;
        let entry = self.editor.block();
        let old_params = Values::from_slice(self.editor.function().params(entry));
        self.editor.function_mut().set_params(entry, &[]);

        let mut arrived = Cargo::default();
        let mut params = Values::new();
        for (index, &param) in signature.params().iter().enumerate() {
            let start = placement.args.partition_point(|piece| index_of(piece.source) < index);
            let count = placement.args[start..]
                .iter()
                .take_while(|piece| index_of(piece.source) == index)
                .count();
            params.push(self.receive(
                param,
                &placement.args[start..][..count],
                &signature,
                &mut arrived,
            )?);
        }
        if signature.named_params().is_some() {
            self.save_unnamed(&placement, &mut arrived);
        }
        for (&old, &new) in old_params.iter().rev().zip(params.iter().rev()) {
            self.editor.replace(old, new);
        }
        let results = placement.results.iter().map(|&piece| self.register_param(piece, &signature));
        let lowered = Signature::new(arrived.params, results);
        self.editor.function_mut().set_signature(lowered);
        let results =
            placement.results.iter().filter_map(|piece| register_of(piece.location)).collect();
        self.interfaces.own = Interface { args: arrived.registers, results };
        let frame = &mut self.frame;
        frame.results_in_memory = with_place.is_some();
        (frame.signature, frame.placement, frame.params) = (signature, placement, params);
        Ok(())
    }

    /// The value of a parameter, from its pieces.
    fn receive(
        &mut self,
        param: Param,
        pieces: &[Piece],
        signature: &Signature,
        arrived: &mut Cargo,
    ) -> Result<Value, Error> {
        match (param.passing(), pieces) {
            (Passing::ByValue(aggregate), &[Piece { location: Location::Stack(offset), .. }])
                if aggregate.align() <= self.word_align().at(offset.into()) =>
            {
                Ok(self.incoming(offset as i32))
            }
            (Passing::ByValue(aggregate), _) | (Passing::ResultPlace(aggregate), []) => {
                let address = self.temporary(aggregate);
                for &piece in pieces {
                    if let Location::Stack(offset) = piece.location {
                        let (from, to) = (
                            self.incoming(offset as i32),
                            self.editor.offset(address, piece.offset as i32),
                        );
                        self.copy(
                            to,
                            from,
                            piece.size,
                            self.word_align().at((offset | piece.offset).into()),
                        )?;
                    } else {
                        let word = self.arrive(piece.location, self.word.into(), arrived);
                        self.store_piece(word, piece, address, self.word_align())?;
                    }
                }
                Ok(address)
            }
            _ => {
                // Code from elsewhere may count on the callee to extend, as GCC's callees do.
                let linkage = self.context.symbols[self.editor.function().symbol()].linkage;
                let is_trusted = matches!(linkage, Linkage::Internal | Linkage::Private);
                let mut value = None;
                for &piece in pieces {
                    let word = if let Location::Stack(offset) = piece.location {
                        let address = self.incoming(offset as i32);
                        self.editor.load(self.word, address, 0, Access::new(self.word_align()))
                    } else {
                        let param = self.register_param(piece, signature);
                        self.arrive(
                            piece.location,
                            if is_trusted { param } else { param.ty().into() },
                            arrived,
                        )
                    };
                    value = Some(self.gather(value, word, piece, param.ty()));
                }
                Ok(self.finish_gathering(value, param.ty()))
            }
        }
    }

    fn arrive(&mut self, location: Location, param: Param, arrived: &mut Cargo) -> Value {
        arrived.registers.extend(register_of(location));
        arrived.params.push(param);
        let function = self.editor.function_mut();
        function.add_param(function.entry(), param.ty())
    }

    /// Stores the registers that may hold unnamed arguments just below those on the stack.
    fn save_unnamed(&mut self, placement: &Placement, arrived: &mut Cargo) {
        let (registers, bytes) = (placement.unnamed_registers, self.word_align().bytes() as i32);
        let size = registers.len() as i32 * bytes;
        self.frame.first_unnamed = if size == 0 { placement.stack_bytes as i32 } else { -size };
        for (&register, offset) in registers.iter().zip((-size..).step_by(bytes as usize)) {
            let word = self.arrive(Location::Register(register), self.word.into(), arrived);
            let address = self.incoming(offset);
            self.editor.store(word, address, 0, Access::new(self.word_align()));
        }
        if let Some(slot) = self.frame.incoming {
            self.editor.function_mut().slot_mut(slot).size = size as u32;
        }
    }

    fn incoming(&mut self, offset: i32) -> Value {
        let data = SlotData::new(0, self.word_align()).with_kind(SlotKind::Incoming);
        let function = self.editor.function_mut();
        let slot = *self.frame.incoming.get_or_insert_with(|| function.add_slot(data));
        function.slot_address(slot, offset)
    }

    pub(super) fn leave(&mut self, mut results: &[Value]) -> Result<(), Error> {
        if self.frame.results_in_memory {
            let params: SmallVec<[Param; 4]> =
                results.iter().map(|&value| self.editor.ty(value).into()).collect();
            for (&value, (offset, _)) in results.iter().zip(self.result_fields(&params)) {
                self.editor.store(
                    value,
                    self.frame.params[0],
                    offset,
                    Access::new(self.word_align()),
                );
            }
            results = &[];
        }
        let frame = &self.frame;
        let (pieces, signature, params) =
            (frame.placement.results.clone(), frame.signature.clone(), frame.params.clone());
        let sent = self.load_registers(&pieces, &signature, &params, results)?;
        self.editor.emit_exactly(Op::Return, &sent.values, &[]);
        Ok(())
    }

    pub(super) fn variadic(&mut self, op: Op, args: &[Value], ty: Type) -> Values {
        let (list, access) = (args[0], Access::new(self.word_align()));
        let next = match op {
            Op::VaStart => self.incoming(self.frame.first_unnamed),
            Op::VaCopy => self.editor.load(Type::PTR, args[1], 0, access),
            Op::VaArgAggregate(aggregate) => {
                let param = Param::new(Type::PTR, Passing::ByValue(aggregate));
                return smallvec![self.context.convention.next_unnamed(
                    &mut self.editor,
                    list,
                    param
                )];
            }
            _ => {
                let address =
                    self.context.convention.next_unnamed(&mut self.editor, list, ty.into());
                let words = self.editor.load(self.padded(ty), address, 0, access);
                return smallvec![self.finish_gathering(Some(words), ty)];
            }
        };
        self.editor.store(next, list, 0, access);
        Values::new()
    }
}

/// Cutting values into pieces, and joining them again.
impl Lowering<'_> {
    /// The signature with a place for its results, if registers cannot hold them.
    fn with_results_in_memory(
        &self,
        signature: &Signature,
    ) -> Result<Option<(Signature, Aggregate)>, Error> {
        let bits: u32 =
            signature.results().iter().map(|result| self.padded(result.ty()).bits()).sum();
        let has_place = matches!(
            signature.params().first().map(|param| param.passing()),
            Some(Passing::ResultPlace(_))
        );
        if has_place && bits != 0 {
            return Err(Error::unsupported(
                "a function with both results and a place for its result",
            ));
        }
        if bits <= self.context.convention.result_words() * self.word.bits() {
            return Ok(None);
        }
        let place = Aggregate::new(bits / 8, self.word_align()).irregular();
        let first = Param::new(Type::PTR, Passing::ResultPlace(place));
        let params = std::iter::once(first).chain(signature.params().iter().copied());
        let with_place =
            Signature::new(params, None::<Type>).with_attributes(signature.attributes());
        Ok(Some(match signature.named_params() {
            Some(named) => (with_place.variadic(named + 1), place),
            None => (with_place, place),
        }))
    }

    /// Where each result is, when they go through memory.
    fn result_fields(&self, results: &[Param]) -> Vec<(i32, Type)> {
        let next = |offset: &mut i32, result: &Param| {
            let end = *offset + self.padded(result.ty()).bits() as i32 / 8;
            Some((std::mem::replace(offset, end), result.ty()))
        };
        results.iter().scan(0, next).collect()
    }

    fn temporary(&mut self, aggregate: Aggregate) -> Value {
        let data = SlotData::new(aggregate.size(), aggregate.align().max(self.word_align()));
        let function = self.editor.function_mut();
        let slot = function.add_slot(data);
        function.slot_address(slot, 0)
    }

    /// The type and the extension of what is in a piece's register.
    fn register_param(&self, piece: Piece, signature: &Signature) -> Param {
        let param = match piece.source {
            Source::Param(index) => signature.params()[index],
            Source::Result(index) => signature.results()[index],
            Source::Pointee(_) => return self.word.into(),
        };
        match param.passing() {
            _ if self.bits(param.ty()) > self.word.bits() => self.word.into(),
            Passing::SignExtended | Passing::ZeroExtended => param,
            _ => param.ty().into(),
        }
    }

    fn load_registers(
        &mut self,
        pieces: &[Piece],
        signature: &Signature,
        args: &[Value],
        results: &[Value],
    ) -> Result<Cargo, Error> {
        let mut cargo = Cargo::default();
        for &piece in pieces {
            let Some(register) = register_of(piece.location) else { continue };
            let param = self.register_param(piece, signature);
            let mut scalar = |value, whole| match self.editor.ty(value) == param.ty() {
                true => value,
                false => self.word_of(value, whole, piece),
            };
            let value = match piece.source {
                Source::Param(index) => scalar(args[index], signature.params()[index]),
                Source::Result(index) => scalar(results[index], signature.results()[index]),
                Source::Pointee(index) => {
                    let access = Access::new(aggregate_of(signature, index).align());
                    let bytes = self.editor.load(
                        int(8 * piece.size)?,
                        args[index],
                        piece.offset as i32,
                        access,
                    );
                    self.insert(None, bytes, self.shift_in_register(piece), self.word)
                }
            };
            cargo.registers.push(register);
            cargo.params.push(param);
            cargo.values.push(value);
        }
        Ok(cargo)
    }

    /// Stores a piece that came in a register into the aggregate at `address`.
    fn store_piece(
        &mut self,
        word: Value,
        piece: Piece,
        address: Value,
        align: Align,
    ) -> Result<(), Error> {
        let bytes = self.field(word, self.shift_in_register(piece), int(8 * piece.size)?);
        self.editor.store(bytes, address, piece.offset as i32, Access::new(align));
        Ok(())
    }

    fn shift_in_register(&self, piece: Piece) -> u32 {
        match piece.location {
            Location::RegisterTop(_) => self.word.bits() - 8 * piece.size,
            _ => 0,
        }
    }

    /// How far up a piece of a scalar is in its value.
    fn shift_in_value(&self, piece: Piece, ty: Type) -> u32 {
        match self.context.machine.data_layout().byte_order() {
            ByteOrder::Little => 8 * piece.offset,
            ByteOrder::Big => self.padded(ty).bits() - 8 * (piece.offset + piece.size),
        }
    }

    fn word_of(&mut self, value: Value, param: Param, piece: Piece) -> Value {
        let (ty, padded) = (param.ty(), self.padded(param.ty()));
        let integer = match ty {
            _ if ty.is_pointer() => self.editor.emit(Op::PtrToInt, &[value], padded),
            _ if ty.is_float() => self.editor.emit(Op::Bitcast, &[value], same_width(ty)),
            _ => value,
        };
        let extend = if param.passing() == Passing::SignExtended { Op::SExt } else { Op::ZExt };
        let words = self.editor.resize(extend, integer, padded);
        self.field(words, self.shift_in_value(piece, ty), self.word)
    }

    /// Adds a piece to those of a `ty` that are gathered so far.
    fn gather(&mut self, so_far: Option<Value>, word: Value, piece: Piece, ty: Type) -> Value {
        if self.editor.ty(word) == ty {
            return word;
        }
        self.insert(so_far, word, self.shift_in_value(piece, ty), self.padded(ty))
    }

    fn finish_gathering(&mut self, words: Option<Value>, ty: Type) -> Value {
        let words = words.expect("the convention places every scalar");
        if self.editor.ty(words) == ty {
            words
        } else if ty.is_pointer() {
            self.editor.emit(Op::IntToPtr, &[words], ty)
        } else {
            let integer = self.field(words, 0, same_width(ty));
            if ty.is_float() { self.editor.emit(Op::Bitcast, &[integer], ty) } else { integer }
        }
    }
}

fn same_width(ty: Type) -> Type {
    Type::int(ty.bits()).expect("a number has a width")
}

fn register_of(location: Location) -> Option<Reg> {
    match location {
        Location::Register(register) | Location::RegisterTop(register) => Some(register),
        Location::Stack(_) => None,
    }
}

fn index_of(source: Source) -> usize {
    let (Source::Param(index) | Source::Pointee(index) | Source::Result(index)) = source;
    index
}

fn aggregate_of(signature: &Signature, index: usize) -> Aggregate {
    match signature.params()[index].passing() {
        Passing::ByValue(aggregate) | Passing::ResultPlace(aggregate) => aggregate,
        other => panic!("the convention took the pointee of a parameter passed as {other:?}"),
    }
}
