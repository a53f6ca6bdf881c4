//! The bounds of an integer of at most 64 bits, taken with and without a sign.

use std::cmp::Ordering::{Equal, Greater, Less};

use tombolo_ir::IntCondition;

use super::fold::wrap;
use crate::Facts;
use crate::facts::mask;

/// The least and the greatest number. The least is the greater if there is none.
type Bounds = (i128, i128);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Range {
    bits: u32,
    signed: Bounds,
    unsigned: Bounds,
}

impl Range {
    pub(super) fn full(bits: u32) -> Self {
        let half = 1 << (bits - 1);
        Self { bits, signed: (-half, half - 1), unsigned: (0, 2 * half - 1) }
    }

    pub(super) fn of_number(bits: u32, number: i64) -> Self {
        let signed = wrap(number, bits).into();
        Self::full(bits).within(true, (signed, signed))
    }

    pub(super) fn of_facts(bits: u32, facts: Facts) -> Self {
        let signed = Self::full(facts.signed_bits().clamp(1, bits)).signed;
        Self::full(bits)
            .within(true, signed)
            .within(false, (0, (facts.possible_ones() & mask(bits)).into()))
    }

    pub(super) fn bounds(&self, is_signed: bool) -> Bounds {
        if is_signed { self.signed } else { self.unsigned }
    }

    pub(super) fn is_not_negative(&self) -> bool {
        self.signed.0 >= 0
    }

    pub(super) fn as_number(&self) -> Option<i64> {
        (self.signed.0 == self.signed.1).then_some(self.signed.0 as i64)
    }

    /// The numbers of this range that are also within these bounds.
    pub(super) fn within(mut self, is_signed: bool, bounds: Bounds) -> Self {
        let both = |a: Bounds, b: Bounds| (a.0.max(b.0), a.1.min(b.1));
        let (half, whole) = (1 << (self.bits - 1), 1 << self.bits);
        // Bounds that stay on one side of the sign tell of the other reading too.
        if is_signed {
            self.signed = both(self.signed, bounds);
            let (low, high) = self.signed;
            let shift = if high < 0 { whole } else { 0 };
            if low >= 0 || high < 0 {
                self.unsigned = both(self.unsigned, (low + shift, high + shift));
            }
        } else {
            self.unsigned = both(self.unsigned, bounds);
            let (low, high) = self.unsigned;
            let shift = if low >= half { whole } else { 0 };
            if high < half || low >= half {
                self.signed = both(self.signed, (low - shift, high - shift));
            }
        }
        self
    }

    /// The numbers of this range that pass `test` against some number of `other`.
    pub(super) fn passing(self, test: IntCondition, other: &Self) -> Self {
        if test.is_equality() {
            let narrow = |range: Self, is_signed| {
                let ((low, high), (least, most)) =
                    (range.bounds(is_signed), other.bounds(is_signed));
                let bounds = match test {
                    IntCondition::Eq => (least, most),
                    _ if least == most && low == least => (low + 1, high),
                    _ if least == most && high == least => (low, high - 1),
                    _ => (low, high),
                };
                range.within(is_signed, bounds)
            };
            return [true, false].into_iter().fold(self, narrow);
        }
        let (least, most) = other.bounds(test.is_signed());
        let margin = if test.accepts(Equal) { 0 } else { 1 };
        let bounds = if test.accepts(Less) {
            (i128::MIN, most - margin)
        } else {
            (least + margin, i128::MAX)
        };
        self.within(test.is_signed(), bounds)
    }

    /// The range after adding a number, as far as nothing wraps.
    pub(super) fn plus(&self, number: i64) -> Self {
        let full = Self::full(self.bits);
        [true, false].into_iter().fold(full, |range, is_signed| {
            let ((low, high), (least, most)) = (self.bounds(is_signed), full.bounds(is_signed));
            let (low, high) = (low + i128::from(number), high + i128::from(number));
            if least <= low && high <= most { range.within(is_signed, (low, high)) } else { range }
        })
    }

    /// The outcome of `test`, if it is the same for all numbers of the two ranges.
    pub(super) fn decide(&self, test: IntCondition, other: &Self) -> Option<bool> {
        let by = |is_signed| {
            let (a, b) = (self.bounds(is_signed), other.bounds(is_signed));
            let possible =
                [(a.0 < b.1, Less), (a.0 <= b.1 && b.0 <= a.1, Equal), (a.1 > b.0, Greater)];
            unanimous(possible.into_iter().filter(|it| it.0).map(|it| test.accepts(it.1)))
        };
        by(test.is_signed()).or_else(|| by(true).filter(|_| test.is_equality()))
    }
}

/// What all the answers are, if they agree.
pub(super) fn unanimous(mut answers: impl Iterator<Item = bool>) -> Option<bool> {
    let first = answers.next()?;
    answers.all(|answer| answer == first).then_some(first)
}

#[cfg(test)]
mod tests {
    use IntCondition::*;

    use super::*;
    use crate::mid_end::fold::compare;

    const TESTS: [IntCondition; 10] = [Eq, Ne, Slt, Sle, Sgt, Sge, Ult, Ule, Ugt, Uge];

    #[test]
    fn what_a_range_decides_holds_for_every_number_in_it() {
        let conditions =
            || TESTS.into_iter().flat_map(|test| (-4..4).map(move |number| (test, number)));
        let mut decided = 0;
        for (first, second) in conditions().flat_map(|a| conditions().map(move |b| (a, b))) {
            let pass =
                |range: Range, (test, number)| range.passing(test, &Range::of_number(3, number));
            let addend = first.1 / 2;
            let range = [first, second].into_iter().fold(Range::full(3), pass).plus(addend);
            let passes = |&x: &i64| compare(first.0, x, first.1) && compare(second.0, x, second.1);
            for (test, number) in conditions() {
                let Some(holds) = range.decide(test, &Range::of_number(3, number)) else {
                    continue;
                };
                let mut members = (-4..4).filter(passes).map(|x| wrap(x + addend, 3));
                assert!(members.all(|x| compare(test, x, number) == holds), "{first:?} {second:?}");
                decided += 1;
            }
        }
        assert!(decided > 100_000, "{decided}");
    }
}
