//! AAPCS64, as Linux has it.
//!
//! An aggregate that travels [by reference](is_by_reference) has become a pointer before this sees it.

mod unnamed;

use tombolo_aarch64_isa::reg::{self, units};
use tombolo_aarch64_isa::{Variant, class, feature};
use tombolo_ir::{Aggregate, Param, Passing, Signature, Type, Value};
use tombolo_isel::{CallingConvention, Location, Piece, Placement, Source, Unnamed};
use tombolo_opt::Editor;
use tombolo_target::{RegSet, TargetDescription};

use crate::types::class_of;

/// How many registers of each kind carry arguments.
const REGISTERS: u32 = 8;

/// The calling convention of one variant.
#[derive(Clone, Copy, Debug)]
pub struct Convention {
    variant: Variant,
}

/// The type and the number of the floats of a homogeneous aggregate.
fn floats(variant: &Variant, aggregate: Aggregate) -> Option<(Type, u32)> {
    let element = aggregate.float_element().filter(|&it| class_of(variant, it).is_some())?;
    let count = 8 * u64::from(aggregate.size()) / u64::from(element.bits());
    (1..=4).contains(&count).then_some((element, count as u32))
}

/// Whether a callee gets the address of a copy of `aggregate`, and returns one through memory.
pub(crate) fn is_by_reference(variant: &Variant, aggregate: Aggregate) -> bool {
    aggregate.size() > 16 && floats(variant, aggregate).is_none()
}

/// The registers and the stack that arguments, or results, have taken so far.
struct Taken<'a> {
    variant: &'a Variant,
    general: u32,
    vector: u32,
    stack: u32,
    pieces: Vec<Piece>,
}

impl<'a> Taken<'a> {
    fn new(variant: &'a Variant) -> Self {
        Self { variant, general: 0, vector: 0, stack: 0, pieces: Vec::new() }
    }

    fn by_arguments(variant: &'a Variant, params: &[Param]) -> Self {
        let (mut taken, mut index) = (Self::new(variant), 0);
        for group in params.chunk_by(|_, next| next.passing() == Passing::Joined) {
            let are_vectors = group.iter().all(|it| it.ty().is_vector());
            if are_vectors && taken.vector + group.len() as u32 > REGISTERS {
                taken.vector = REGISTERS;
            }
            for param in group {
                match param.passing() {
                    Passing::ResultPlace(place) if is_by_reference(variant, place) => {
                        taken.pieces.push(Piece::new(
                            Source::Param(index),
                            0,
                            8,
                            Location::Register(reg::X8),
                        ));
                    }
                    Passing::ResultPlace(_) => {}
                    Passing::ByValue(aggregate) => {
                        taken.aggregate(Source::Pointee(index), aggregate)
                    }
                    _ => taken.scalar(Source::Param(index), param.ty()),
                }
                index += 1;
            }
        }
        taken
    }

    fn scalar(&mut self, source: Source, ty: Type) {
        let size = ty.bits_with(64).div_ceil(8);
        if class_of(self.variant, ty).is_some() {
            return self.in_vectors(source, ty, 1, size);
        }
        self.in_words(source, size.next_multiple_of(8), if size > 8 { 16 } else { 8 });
    }

    fn aggregate(&mut self, source: Source, aggregate: Aggregate) {
        let align = aggregate.align().bytes();
        match floats(self.variant, aggregate) {
            Some((element, count)) => self.in_vectors(source, element, count, align),
            None => self.in_words(source, aggregate.size(), align),
        }
    }

    fn in_vectors(&mut self, source: Source, ty: Type, count: u32, align: u32) {
        let size = ty.bits() / 8;
        if self.vector + count > REGISTERS {
            self.vector = REGISTERS;
            let start = self.on_stack(count * size, align);
            return self.pieces.push(Piece::new(source, 0, count * size, Location::Stack(start)));
        }
        for index in 0..count {
            let number = (self.vector + index) as usize;
            let is_quad = class_of(self.variant, ty) == Some(class::QUAD);
            let register = if is_quad { reg::vector(number) } else { reg::low(number) };
            self.pieces.push(Piece::new(source, index * size, size, Location::Whole(register, ty)));
        }
        self.vector += count;
    }

    fn in_words(&mut self, source: Source, size: u32, align: u32) {
        let first = self.general.next_multiple_of(if align >= 16 { 2 } else { 1 });
        let fits = first + size.div_ceil(8) <= REGISTERS;
        self.general = REGISTERS.min(first + size.div_ceil(8));
        let start = if fits { 0 } else { self.on_stack(size, align) };
        for offset in (0..size).step_by(8) {
            let location = match fits {
                true => Location::Register(reg::general((first + offset / 8) as usize)),
                false => Location::Stack(start + offset),
            };
            self.pieces.push(Piece::new(source, offset, 8.min(size - offset), location));
        }
    }

    fn on_stack(&mut self, size: u32, align: u32) -> u32 {
        let start = self.stack.next_multiple_of(align.clamp(8, 16));
        self.stack = start + size.next_multiple_of(8);
        start
    }
}

impl Convention {
    /// The convention of `variant`.
    pub fn new(variant: Variant) -> Self {
        Self { variant }
    }

    fn has_floats(&self) -> bool {
        self.variant.features().contains(feature::FP)
    }
}

impl CallingConvention for Convention {
    fn place(&self, signature: &Signature) -> Placement {
        let mut placement = Placement::default();
        let arguments = Taken::by_arguments(&self.variant, signature.params());
        arguments.pieces.iter().for_each(|&piece| placement.arg(piece));
        placement.stack_bytes(arguments.stack);
        if signature.named_params().is_some() {
            self.save_unnamed(&arguments, &mut placement);
        }
        let mut results = Taken::new(&self.variant);
        if let Some(Passing::ResultPlace(place)) = signature.params().first().map(|it| it.passing())
            && !is_by_reference(&self.variant, place)
        {
            results.aggregate(Source::Pointee(0), place);
        }
        for (index, result) in signature.results().iter().enumerate() {
            match class_of(&self.variant, result.ty()) {
                Some(_) => results.scalar(Source::Result(index), result.ty()),
                None => results.in_words(
                    Source::Result(index),
                    8 * result.ty().bits_with(64).div_ceil(64),
                    8,
                ),
            }
        }
        results.pieces.iter().for_each(|&piece| placement.result(piece));
        placement.unextended_results();
        placement
    }

    fn result_words(&self) -> u32 {
        REGISTERS
    }

    fn clobbers(&self, _: &Signature) -> RegSet {
        let vectors = (0..32).fold(RegSet::EMPTY, |all, number| all | units(reg::vector(number)));
        let all = RegSet::range(reg::X0.index(), 31) | vectors | units(reg::NZCV);
        all - self.variant.callee_saved() - self.variant.reserved()
    }

    fn list_size(&self, _: &Signature) -> Option<u32> {
        Some(unnamed::LIST_SIZE)
    }

    fn start_unnamed(&self, editor: &mut Editor<'_>, list: Value, unnamed: Unnamed<'_>) {
        self.start_list(editor, list, unnamed);
    }

    fn next_unnamed(
        &self,
        editor: &mut Editor<'_>,
        _: &Signature,
        list: Value,
        param: Param,
    ) -> Value {
        self.step_list(editor, list, param)
    }
}
