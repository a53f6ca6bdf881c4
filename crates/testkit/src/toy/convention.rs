//! The toy's calling convention: words fill the argument registers and then the stack, in memory
//! order, and aggregates are returned through a pointer that comes first.

use tombolo_ir::{Access, Align, Param, Passing, Signature, Type, Value};
use tombolo_isel::{CallingConvention, Location, Piece, Placement, Source};
use tombolo_opt::Editor;
use tombolo_target::RegSet;

use super::Toy;
use super::reg::{ARGUMENTS, CLOBBERED, RESULTS};

impl CallingConvention for Toy {
    fn place(&self, signature: &Signature) -> Placement {
        let mut placement = Placement::default();
        let (mut free, mut stack_bytes) = (&ARGUMENTS[..], 0);
        for (index, &param) in signature.params().iter().enumerate() {
            let is_aggregate = matches!(param.passing(), Passing::ByValue(_));
            let source = if is_aggregate { Source::Pointee(index) } else { Source::Param(index) };
            let (size, mut offset) = (size_of(param), 0);
            while offset < size {
                let rest = size - offset;
                let (bytes, location) = match free.split_off_first() {
                    Some(&reg) => (rest.min(4), Location::Register(reg)),
                    None => {
                        let (bytes, start) = (if is_aggregate { rest } else { 4 }, stack_bytes);
                        stack_bytes = bytes.next_multiple_of(4).saturating_add(start);
                        (bytes, Location::Stack(start))
                    }
                };
                placement.arg(Piece::new(source, offset, bytes, location));
                offset += bytes;
            }
        }
        let words = signature.results().iter().enumerate().flat_map(|(index, &result)| {
            (0..size_of(result)).step_by(4).map(move |offset| (Source::Result(index), offset))
        });
        for ((source, offset), reg) in words.zip(RESULTS) {
            placement.result(Piece::new(source, offset, 4, Location::Register(reg)));
        }
        placement.stack_bytes(stack_bytes);
        placement.unnamed_registers(free);
        placement
    }

    fn result_words(&self) -> u32 {
        RESULTS.len() as u32
    }

    fn clobbers(&self, _: &Signature) -> RegSet {
        CLOBBERED
    }

    fn next_unnamed(
        &self,
        editor: &mut Editor<'_>,
        _: &Signature,
        list: Value,
        param: Param,
    ) -> Value {
        let access = Access::new(Align::of(4));
        let address = editor.load(Type::PTR, list, 0, access);
        let next = editor.offset(address, size_of(param).next_multiple_of(4) as i32);
        editor.store(next, list, 0, access);
        address
    }
}

/// The bytes of an aggregate, or of the whole words that a scalar takes.
fn size_of(param: Param) -> u32 {
    match param.passing() {
        Passing::ByValue(aggregate) => aggregate.size(),
        _ => param.ty().bits_with(32).div_ceil(32) * 4,
    }
}
