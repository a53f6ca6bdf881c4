//! Deals out the argument registers and the stack.

use tombolo_ir::{Param, Passing, Signature, Type};
use tombolo_isel::{Location, Piece, Placement, Source};
use tombolo_superh_isa::reg::{R2, R4, R5, R6, R7};
use tombolo_target::Reg;

use super::{Convention, Floats, WORD, size_of};

pub(super) const GENERAL: &[Reg] = &[R4, R5, R6, R7];

/// The arguments have FR4 to FR11.
pub(super) const FIRST_FLOAT: u32 = 4;
pub(super) const FLOAT_COUNT: u32 = 8;

/// The places of a signature's arguments, and how many of each kind they use up.
pub(super) struct Arguments<'a> {
    convention: &'a Convention,
    signature: &'a Signature,
    is_renesas: bool,
    placement: Placement,
    /// These two may count past the last register.
    pub(super) general: u32,
    pub(super) float: u32,
    /// The register that a double has skipped, which Renesas's convention gives to a later single.
    skipped: Option<u32>,
    stack: u32,
}

impl<'a> Arguments<'a> {
    pub(super) fn of(convention: &'a Convention, signature: &'a Signature) -> Self {
        let (is_renesas, placement) = (convention.is_renesas(signature), Placement::default());
        let mut arguments = Self {
            convention,
            signature,
            is_renesas,
            placement,
            general: 0,
            float: 0,
            skipped: None,
            stack: 0,
        };
        signature
            .params()
            .iter()
            .enumerate()
            .for_each(|(index, &param)| arguments.add(index, param));
        arguments
    }

    pub(super) fn finish(mut self) -> Placement {
        self.placement.stack_bytes(self.stack);
        if self.signature.named_params().is_some() && !self.is_renesas {
            self.convention.save_unnamed(self.general, self.float, &mut self.placement);
        }
        self.placement
    }

    fn add(&mut self, index: usize, param: Param) {
        let source = match param.passing() {
            Passing::ResultPlace(_) => return self.add_result_place(index, param),
            Passing::ByValue(_) => Source::Pointee(index),
            _ => Source::Param(index),
        };
        match self.convention.float_argument(param) {
            _ if self.must_be_on_stack(index, param) => self.on_stack(source, 0, param),
            Some(floats) => self.add_floats(source, param, floats),
            None => self.add_words(source, param),
        }
    }

    fn add_result_place(&mut self, index: usize, param: Param) {
        if self.convention.comes_back_in_registers(param) {
            return;
        }
        if self.is_renesas {
            // It takes up a register as well.
            self.general += 1;
            self.on_stack(Source::Param(index), 0, param);
        } else {
            self.placement.arg(Piece::new(Source::Param(index), 0, WORD, Location::Register(R2)));
        }
    }

    fn must_be_on_stack(&self, index: usize, param: Param) -> bool {
        let is_aggregate = matches!(param.passing(), Passing::ByValue(it) if !it.is_complex());
        let is_soft_double = param.ty() == Type::F64 && !self.convention.has_fpu();
        // The last named argument goes with the unnamed ones.
        let is_unnamed = self.signature.named_params().is_some_and(|named| index + 1 >= named);
        self.is_renesas && (is_aggregate || is_soft_double || is_unnamed)
    }

    fn add_words(&mut self, source: Source, param: Param) {
        let (size, convention) = (size_of(param), self.convention);
        let free = GENERAL.get(self.general as usize..).unwrap_or_default();
        let words = size.div_ceil(WORD);
        // With an FPU, nothing is split between registers and the stack.
        let free = if convention.has_fpu() && words as usize > free.len() { &[] } else { free };
        for (offset, &register) in (0..size).step_by(WORD as usize).zip(free) {
            self.placement.arg(convention.in_register(source, offset, size, register));
        }
        if !free.is_empty() || !(convention.has_double() || self.is_renesas) {
            self.general = self.general.saturating_add(words);
        }
        self.on_stack(source, WORD * free.len() as u32, param);
    }

    fn add_floats(&mut self, source: Source, param: Param, floats: Floats) {
        let first = self.float.next_multiple_of(floats.width());
        let end = first + floats.count * floats.width();
        let is_lone = floats.count == 1;
        let skipped = self.skipped.take_if(|_| is_lone && floats.element == Type::F32);
        if end > FLOAT_COUNT {
            return self.on_stack(source, 0, param);
        }
        if self.is_renesas && is_lone && first != self.float {
            self.skipped = Some(self.float);
        }
        // On little-endian, singles are where they would be if pairs were loaded from memory. GCC
        // forgets that for a complex one that starts a pair. In Renesas's convention it swaps only a
        // complex one that does not, into the register of the argument before: we swap none.
        let is_swapped = self.convention.swaps_singles()
            && floats.element == Type::F32
            && !self.is_renesas
            && (is_lone || first % 2 == 1);
        for index in 0..floats.count {
            let position = skipped.unwrap_or(first + index * floats.width());
            self.placement.arg(floats.piece(
                source,
                index,
                FIRST_FLOAT + (position ^ u32::from(is_swapped)),
            ));
        }
        if skipped.is_none() {
            self.float = end;
        }
    }

    /// Puts what there is of an argument from `start` on onto the stack.
    fn on_stack(&mut self, source: Source, start: u32, param: Param) {
        let size = size_of(param);
        let is_entire = start == 0 && 8 * u64::from(size) == param.ty().bits_with(32).into();
        let step =
            if is_entire || matches!(source, Source::Pointee(_)) { size.max(1) } else { WORD };
        for offset in (start..size).step_by(step as usize) {
            let length = step.min(size - offset);
            let place = self.stack.saturating_add(self.convention.padding_before(size));
            self.placement.arg(Piece::new(source, offset, length, Location::Stack(place)));
            self.stack = self.stack.saturating_add(length.div_ceil(WORD).saturating_mul(WORD));
        }
    }
}

impl Convention {
    pub(super) fn swaps_singles(&self) -> bool {
        self.has_double() && !self.is_big_endian()
    }
}
