//! What both sides of a call do: cut values into the convention's pieces, and join them again.

use tombolo_ir::{Access, Aggregate, Align, Op, Param, Passing, Signature, SlotData, Type, Value};
use tombolo_target::{ByteOrder, Reg};

use super::Cargo;
use crate::lower::{Lowering, int};
use crate::{Error, Location, Piece, Placement, Source};

/// No frame is allowed to be larger, so no offset in one overflows.
const MOST_STACK_BYTES: u32 = 1 << 30;

impl Lowering<'_> {
    pub(super) fn place(&self, signature: &Signature) -> Result<Placement, Error> {
        let convention = self.context.convention;
        if let Some(name) = signature.convention().filter(|name| !convention.knows(name)) {
            return Err(Error::unsupported(format!("the calling convention `{name}`")));
        }
        convention.admit(signature)?;
        let placement = convention.place(signature);
        if placement.stack_bytes > MOST_STACK_BYTES {
            return Err(Error::unsupported("a call with arguments larger than 1 GiB"));
        }
        Ok(placement)
    }

    /// The signature with a place for its results, if registers cannot hold them.
    pub(super) fn with_results_in_memory(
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
        let convention = self.context.convention;
        if bits <= convention.result_words() * self.word.bits()
            || convention.returns_in_registers(signature)
        {
            return Ok(None);
        }
        let place = Aggregate::new(bits / 8, self.word_align()).irregular();
        let first = Param::new(Type::PTR, Passing::ResultPlace(place));
        let params = std::iter::once(first).chain(signature.params().iter().copied());
        let named = signature.named_params().map_or(0, |named| named + 1);
        Ok(Some((signature.reshaped(params, None::<Type>, named), place)))
    }

    /// Where each result is, when they go through memory.
    pub(super) fn result_fields(&self, results: &[Param]) -> Vec<(i32, Type)> {
        let next = |offset: &mut i32, result: &Param| {
            let end = *offset + self.padded(result.ty()).bits() as i32 / 8;
            Some((std::mem::replace(offset, end), result.ty()))
        };
        results.iter().scan(0, next).collect()
    }

    pub(super) fn temporary(&mut self, aggregate: Aggregate) -> Value {
        let data = SlotData::new(aggregate.size(), aggregate.align().max(self.word_align()));
        let function = self.editor.function_mut();
        let slot = function.add_slot(data);
        function.slot_address(slot, 0)
    }

    /// The type and the extension of what is in a piece's register.
    pub(super) fn register_param(&self, piece: Piece, signature: &Signature) -> Param {
        let param = match piece.source {
            _ if let Location::Whole(_, ty) = piece.location => return ty.into(),
            Source::Param(index) => signature.params()[index],
            Source::Result(index) => signature.results()[index],
            Source::Pointee(_) => return self.word.into(),
        };
        match param.passing() {
            _ if self.bits(param.ty()) > self.word.bits() => self.word.into(),
            _ if self.context.is_whole(param.ty()) => self.word.into(),
            Passing::SignExtended | Passing::ZeroExtended => param,
            _ => param.ty().into(),
        }
    }

    pub(super) fn load_registers(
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
            let mut scalar = |value, whole: Param| match self.editor.ty(value) == param.ty() {
                true => value,
                false if self.is_in_one_register(piece, whole.ty()) => {
                    self.reinterpret(value, param.ty())
                }
                false => self.word_of(value, whole, piece),
            };
            let value = match piece.source {
                Source::Param(index) => scalar(args[index], signature.params()[index]),
                Source::Result(index) => scalar(results[index], signature.results()[index]),
                Source::Pointee(index) if let Location::Whole(_, ty) = piece.location => {
                    let access = Access::new(aggregate_of(signature, index).align());
                    self.editor.load(ty, args[index], piece.offset as i32, access)
                }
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
    pub(super) fn store_piece(
        &mut self,
        word: Value,
        piece: Piece,
        address: Value,
        align: Align,
    ) -> Result<(), Error> {
        let bytes = match piece.location {
            Location::Whole(..) => word,
            _ => self.field(word, self.shift_in_register(piece), int(8 * piece.size)?),
        };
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

    pub(super) fn word_of(&mut self, value: Value, param: Param, piece: Piece) -> Value {
        let (ty, padded) = (param.ty(), self.padded(param.ty()));
        let words = match param.passing() {
            Passing::SignExtended => self.editor.resize(Op::SExt, value, padded),
            _ => self.reinterpret(value, padded),
        };
        self.field(words, self.shift_in_value(piece, ty), self.word)
    }

    /// Adds a piece to those of a `ty` that are gathered so far.
    pub(super) fn gather(
        &mut self,
        so_far: Option<Value>,
        word: Value,
        piece: Piece,
        ty: Type,
    ) -> Value {
        if self.editor.ty(word) == ty || self.is_in_one_register(piece, ty) {
            return word;
        }
        self.insert(so_far, word, self.shift_in_value(piece, ty), self.padded(ty))
    }

    pub(super) fn finish_gathering(&mut self, words: Option<Value>, ty: Type) -> Value {
        let words = words.expect("the convention places every scalar");
        self.reinterpret(words, ty)
    }

    /// Whether a piece is all of a scalar, and fills a register of another type.
    fn is_in_one_register(&self, piece: Piece, ty: Type) -> bool {
        matches!(piece.location, Location::Whole(_, own) if self.bits(own) == self.bits(ty))
    }

    /// Whether a piece on the stack is all of a scalar, as that would lie in memory.
    pub(super) fn is_entire(&self, piece: Piece, ty: Type) -> bool {
        8 * piece.size == self.bits(ty)
    }
}

pub(super) fn register_of(location: Location) -> Option<Reg> {
    match location {
        Location::Register(register)
        | Location::RegisterTop(register)
        | Location::Whole(register, _) => Some(register),
        Location::Stack(_) => None,
    }
}

pub(super) fn index_of(source: Source) -> usize {
    let (Source::Param(index) | Source::Pointee(index) | Source::Result(index)) = source;
    index
}

pub(super) fn aggregate_of(signature: &Signature, index: usize) -> Aggregate {
    match signature.params()[index].passing() {
        Passing::ByValue(aggregate) | Passing::ResultPlace(aggregate) => aggregate,
        other => panic!("the convention took the pointee of a parameter passed as {other:?}"),
    }
}
