//! GCC's calling convention for SuperH with no FPU.
//!
//! Arguments fill r4 to r7 and then the stack, a word at a time in memory order, and one may be split
//! between the two. Results come back in r0 to r3. An aggregate result does so only if GCC can treat
//! it as a scalar; otherwise the caller passes its address in r2, and gets that back in r0.

use tombolo_ir::{Access, Aggregate, Align, Param, Passing, Signature, Type, Value};
use tombolo_isel::{CallingConvention, Location, Piece, Placement, Source};
use tombolo_opt::Editor;
use tombolo_superh_isa::Variant;
use tombolo_superh_isa::reg::*;
use tombolo_target::{ByteOrder, Reg, RegSet};

const WORD: u32 = 4;
const ARGUMENTS: &[Reg] = &[R4, R5, R6, R7];
const RESULTS: [Reg; 4] = [R0, R1, R2, R3];
const RESULT_PLACE: Reg = R2;

/// GCC's calling convention for one variant.
#[derive(Clone, Copy, Debug)]
pub struct Convention {
    variant: Variant,
}

impl Convention {
    /// The convention of `variant`, which uses no FPU.
    pub fn new(variant: Variant) -> Self {
        Self { variant }
    }

    fn is_big_endian(&self) -> bool {
        self.variant.byte_order() == ByteOrder::Big
    }

    /// The bytes that come before a value in its word. One that is smaller than a word is placed as
    /// an integer would be.
    fn padding_before(&self, size: u32) -> u32 {
        if self.is_big_endian() && size != 0 { WORD.saturating_sub(size) } else { 0 }
    }

    /// The word at `offset` of a value of `size` bytes, in a register.
    fn in_register(&self, source: Source, offset: u32, size: u32, register: Reg) -> Piece {
        let is_padded_at_end = self.is_big_endian() && size > WORD;
        let location = if is_padded_at_end {
            Location::RegisterTop(register)
        } else {
            Location::Register(register)
        };
        Piece::new(source, offset, WORD.min(size - offset), location)
    }
}

/// The bytes that an argument takes, before padding.
fn size_of(param: Param) -> u32 {
    match param.passing() {
        Passing::ByValue(aggregate) => aggregate.size(),
        _ => param.ty().bits_with(32).div_ceil(32) * WORD,
    }
}

fn comes_back_in_registers(aggregate: Aggregate) -> bool {
    let size = aggregate.size();
    let is_scalar = matches!(size, 1 | 2 | 4 | 8) && aggregate.align().bytes() >= size.min(WORD);
    if aggregate.is_complex() { size <= 4 * WORD } else { is_scalar && !aggregate.is_irregular() }
}

impl CallingConvention for Convention {
    fn place(&self, signature: &Signature) -> Placement {
        let mut placement = Placement::default();
        let (mut free, mut stack) = (ARGUMENTS, 0_u32);
        for (index, &param) in signature.params().iter().enumerate() {
            let (source, size) = match param.passing() {
                Passing::ResultPlace(aggregate) if comes_back_in_registers(aggregate) => {
                    for (offset, register) in
                        (0..aggregate.size()).step_by(WORD as usize).zip(RESULTS)
                    {
                        placement.result(self.in_register(
                            Source::Pointee(index),
                            offset,
                            aggregate.size(),
                            register,
                        ));
                    }
                    continue;
                }
                Passing::ResultPlace(_) => {
                    placement.arg(self.in_register(Source::Param(index), 0, WORD, RESULT_PLACE));
                    placement.result(self.in_register(Source::Param(index), 0, WORD, RESULTS[0]));
                    continue;
                }
                Passing::ByValue(_) => (Source::Pointee(index), size_of(param)),
                _ => (Source::Param(index), size_of(param)),
            };
            let mut offset = 0;
            while offset < size {
                let length = if let [register, rest @ ..] = free {
                    placement.arg(self.in_register(source, offset, size, *register));
                    free = rest;
                    WORD
                } else {
                    let length = if source == Source::Param(index) { WORD } else { size - offset };
                    let location = Location::Stack(stack.saturating_add(self.padding_before(size)));
                    placement.arg(Piece::new(source, offset, length, location));
                    stack = stack.saturating_add(length.div_ceil(WORD).saturating_mul(WORD));
                    length
                };
                offset += length;
            }
        }
        placement.stack_bytes(stack);
        placement.unnamed_registers(free);
        let mut registers = RESULTS.into_iter();
        for (index, &result) in signature.results().iter().enumerate() {
            for (offset, register) in
                (0..size_of(result)).step_by(WORD as usize).zip(&mut registers)
            {
                placement.result(self.in_register(
                    Source::Result(index),
                    offset,
                    size_of(result),
                    register,
                ));
            }
        }
        placement
    }

    fn result_words(&self) -> u32 {
        RESULTS.len() as u32
    }

    fn clobbers(&self) -> RegSet {
        [T, PR, MACH, MACL, Q, M]
            .into_iter()
            .fold(RegSet::range(R0.index(), 8), |all, reg| all | units(reg))
    }

    fn next_unnamed(&self, editor: &mut Editor<'_>, list: Value, param: Param) -> Value {
        let (size, access) = (size_of(param), Access::new(Align::of(WORD.into())));
        let next = editor.load(Type::PTR, list, 0, access);
        let after = editor.offset(next, size.div_ceil(WORD).wrapping_mul(WORD) as i32);
        editor.store(after, list, 0, access);
        editor.offset(next, self.padding_before(size) as i32)
    }
}
