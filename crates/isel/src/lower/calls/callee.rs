//! The callee's side: receives the function's parameters, named or not, and returns its results.

use smallvec::{SmallVec, smallvec};
use tombolo_ir::{Access, Linkage, Op, Param, Passing, Signature, SlotData, SlotKind, Type, Value};

use super::pieces::{index_of, register_of};
use super::{Cargo, Interface};
use crate::lower::{Lowering, Values};
use crate::{Error, Location, Piece, Placement, Unnamed};

impl Lowering<'_> {
    /// Gives the entry block one parameter for each register, and rebuilds the old ones from them.
    pub(in crate::lower) fn enter(&mut self) -> Result<(), Error> {
        let declared = self.editor.function().signature().clone();
        let with_place = self.with_results_in_memory(&declared)?;
        let signature = with_place.as_ref().map_or(&declared, |(signature, _)| signature).clone();
        let placement = self.place(&signature)?;
        let units = self.context.convention.preserves(self.editor.function())?;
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
            let pieces = &placement.args[start..][..count];
            params.push(self.receive(param, pieces, &signature, &mut arrived)?);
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
        self.interfaces.own = Interface { args: arrived.registers, results, units };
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
                        let word = self.arrive(
                            piece.location,
                            self.register_param(piece, signature),
                            arrived,
                        );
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
                        let ty =
                            if self.is_entire(piece, param.ty()) { param.ty() } else { self.word };
                        self.editor.load(ty, address, 0, Access::new(self.word_align()))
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

    /// Stores the registers that may hold unnamed arguments.
    fn save_unnamed(&mut self, placement: &Placement, arrived: &mut Cargo) {
        if let Some((size, align)) = placement.save_area {
            let slot = self.editor.function_mut().add_slot(SlotData::new(size, align));
            self.frame.save_area = Some(slot);
            let area = self.editor.function_mut().slot_address(slot, 0);
            for &(register, ty, offset) in &placement.saved {
                let value = self.arrive(Location::Register(register), ty.into(), arrived);
                self.editor.store(value, area, offset as i32, Access::new(align));
            }
        }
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

    pub(super) fn incoming(&mut self, offset: i32) -> Value {
        let data = SlotData::new(0, self.word_align()).with_kind(SlotKind::Incoming);
        let function = self.editor.function_mut();
        let slot = *self.frame.incoming.get_or_insert_with(|| function.add_slot(data));
        function.slot_address(slot, offset)
    }

    pub(in crate::lower) fn leave(&mut self, mut results: &[Value]) -> Result<(), Error> {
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

    pub(in crate::lower) fn variadic(
        &mut self,
        op: Op,
        args: &[Value],
        ty: Type,
    ) -> Result<Values, Error> {
        let (convention, list, align) = (self.context.convention, args[0], self.word_align());
        let own = self.frame.signature.clone();
        match op {
            Op::VaStart => {
                let on_stack = self.incoming(self.frame.first_unnamed);
                let saved = self
                    .frame
                    .save_area
                    .map(|slot| self.editor.function_mut().slot_address(slot, 0));
                let unnamed = Unnamed { signature: &own, on_stack, saved, align };
                convention.start_unnamed(&mut self.editor, list, unnamed);
            }
            Op::VaCopy => self.copy(
                list,
                args[1],
                convention.list_size(&own).unwrap_or(align.bytes()),
                align,
            )?,
            Op::VaArgAggregate(aggregate) => {
                let param = Param::new(Type::PTR, Passing::ByValue(aggregate));
                return Ok(smallvec![convention.next_unnamed(&mut self.editor, &own, list, param)]);
            }
            _ => {
                let address = convention.next_unnamed(&mut self.editor, &own, list, ty.into());
                let stored =
                    if self.bits(ty) == self.padded(ty).bits() { ty } else { self.padded(ty) };
                let value = self.editor.load(stored, address, 0, Access::new(align));
                return Ok(smallvec![self.reinterpret(value, ty)]);
            }
        }
        Ok(Values::new())
    }
}
