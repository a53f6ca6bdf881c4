//! Where results come back.

use tombolo_ir::{Param, Passing, Signature, Type};
use tombolo_isel::{Placement, Source};
use tombolo_superh_isa::reg::{R0, R1, R2, R3};

use super::{Convention, Floats, WORD, size_of};

impl Convention {
    /// Whether GCC can treat the aggregate that `param` has a place for as a scalar.
    pub(super) fn comes_back_in_registers(&self, param: Param) -> bool {
        let Passing::ResultPlace(aggregate) = param.passing() else { return false };
        let size = aggregate.size();
        let is_scalar = matches!(size, 1 | 2 | 4 | 8) || aggregate.is_complex() && size <= 4 * WORD;
        let alignment = if aggregate.is_complex() { size / 2 } else { size };
        is_scalar && aggregate.align().bytes() >= alignment.min(WORD) && !aggregate.is_irregular()
    }

    pub(super) fn place_results(&self, signature: &Signature, placement: &mut Placement) {
        let place = signature.params().first().and_then(|&param| match param.passing() {
            Passing::ResultPlace(aggregate) if self.comes_back_in_registers(param) => {
                Some((Source::Pointee(0), param, aggregate.size()))
            }
            Passing::ResultPlace(_) => Some((Source::Param(0), Type::PTR.into(), WORD)),
            _ => None,
        });
        let results = signature.results().iter().enumerate();
        let results =
            results.map(|(index, &result)| (Source::Result(index), result, size_of(result)));
        let (mut general, mut float) = ([R0, R1, R2, R3].into_iter(), 0_u32);
        for (source, param, size) in place.into_iter().chain(results) {
            let is_in_fpu =
                |it: &Floats| self.has_double() || self.has_fpu() && it.element == Type::F32;
            if let Some(floats) = Floats::of(param).filter(is_in_fpu) {
                for index in 0..floats.count {
                    float = float.next_multiple_of(floats.width());
                    placement.result(floats.piece(source, index, float));
                    float += floats.width();
                }
            } else {
                for (offset, register) in (0..size).step_by(WORD as usize).zip(&mut general) {
                    placement.result(self.in_register(source, offset, size, register));
                }
            }
        }
        if self.is_renesas(signature) {
            placement.unextended_results();
        }
    }
}
