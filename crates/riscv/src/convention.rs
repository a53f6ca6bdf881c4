//! The ILP32 calling convention, for scalars of up to two words and pointers.

use tombolo_ir::{Access, Align, Op, Param, Passing, Signature, Type, Value};
use tombolo_isel::{CallingConvention, Error, Location, Piece, Placement, Source};
use tombolo_opt::Editor;
use tombolo_target::RegSet;

use crate::Rv32;
use crate::reg::{ARGUMENTS, CLOBBERED};

impl CallingConvention for Rv32 {
    fn admit(&self, signature: &Signature) -> Result<(), Error> {
        let is_simple = |&param: &Param| match param.passing() {
            Passing::ByValue(_) => false,
            Passing::ResultPlace(aggregate) => aggregate.size() > 8,
            _ => size_of(param) <= 8,
        };
        if signature.params().iter().all(is_simple) {
            return Ok(());
        }
        Err(Error::unsupported("passing a struct, or a scalar of more than 64 bits,"))
    }

    fn place(&self, signature: &Signature) -> Placement {
        let (mut placement, mut words) = (Placement::default(), 0);
        for (index, &param) in signature.params().iter().enumerate() {
            let is_unnamed = signature.named_params().is_some_and(|named| index >= named);
            if size_of(param) == 8 && (is_unnamed || words >= ARGUMENTS.len()) {
                words = words.next_multiple_of(2);
            }
            for offset in (0..size_of(param)).step_by(4) {
                let location = match ARGUMENTS.get(words) {
                    Some(&reg) => Location::Register(reg),
                    None => Location::Stack(4 * (words - ARGUMENTS.len()) as u32),
                };
                placement.arg(Piece::new(Source::Param(index), offset, 4, location));
                words += 1;
            }
        }
        placement.stack_bytes(4 * words.saturating_sub(ARGUMENTS.len()) as u32);
        placement.unnamed_registers(ARGUMENTS.get(words..).unwrap_or_default());

        let mut registers = ARGUMENTS.iter();
        for (index, &result) in signature.results().iter().enumerate() {
            for (offset, &reg) in (0..size_of(result)).step_by(4).zip(&mut registers) {
                let location = Location::Register(reg);
                placement.result(Piece::new(Source::Result(index), offset, 4, location));
            }
        }
        placement
    }

    fn result_words(&self) -> u32 {
        2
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
        let (access, size) = (Access::new(Align::of(4)), i64::from(size_of(param)));
        let last = editor.load(Type::I32, list, 0, access);
        let padded = editor.with_number(Op::Add, last, size - 1);
        let start = editor.with_number(Op::And, padded, -size);
        let next = editor.with_number(Op::Add, start, size);
        editor.store(next, list, 0, access);
        editor.emit(Op::IntToPtr, &[start], Type::PTR)
    }
}

/// The bytes of the whole words that a scalar takes.
fn size_of(param: Param) -> u32 {
    param.ty().bits_with(32).div_ceil(32) * 4
}
