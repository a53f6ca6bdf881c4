//! Arithmetic, logic and shifts on words.
//!
//! A rule that is given the shape `W` makes the low 32 bits, and clears the rest.

use smallvec::SmallVec;
use tombolo_aarch64_isa::family::*;
use tombolo_aarch64_isa::opcode::{self, *};
use tombolo_aarch64_isa::{Extend, Family, Shape, Shift, class};
use tombolo_ir::{Op, Results, Value};
use tombolo_mir::{Operand, VReg};
use tombolo_target::Opcode;

use super::Rules;
use super::emit::at;
use super::fields::{LOW_WORD, low_ones};

/// The families of a sum or a difference: of a register, a shifted one and an extended one.
pub(super) type Forms = [Family; 3];
const SUM: Forms = [ADD, ADD_SHIFTED, ADD_EXTENDED];
const DIFFERENCE: Forms = [SUB, SUB_SHIFTED, SUB_EXTENDED];

/// The row and the last operands of an instruction.
pub(super) type Last = (Opcode, SmallVec<[Operand; 3]>);

/// The number as an operation of `shape` sees it.
pub(super) fn signed(shape: Shape, number: i64) -> i64 {
    if shape == Shape::W { (number as i32).into() } else { number }
}

/// The row and the constant that add `number`, among those for 12 bits and for the next 12, each to
/// add and to subtract.
pub(super) fn by_constant(
    families: [[Family; 2]; 2],
    shape: Shape,
    number: i64,
) -> Option<(Opcode, i32)> {
    let (size, [low, high]) = (number.checked_abs()?, families[usize::from(number < 0)]);
    match size {
        ..0x1000 => Some((at(low, shape), size as i32)),
        _ => (size & !0xfff000 == 0).then(|| (at(high, shape), (size >> 12) as i32)),
    }
}

impl Rules<'_, '_> {
    pub(super) fn integer(
        &mut self,
        shape: Shape,
        op: Op,
        args: &[Value],
        output: VReg,
    ) -> Option<()> {
        let last = || args[args.len() - 1];
        match op {
            Op::Add => {
                self.add(shape, self.within(shape, args[0]), self.within(shape, last()), output)
            }
            Op::Sub => self.subtract(
                shape,
                self.within(shape, args[0]),
                self.within(shape, last()),
                output,
            ),
            Op::Mul => self.multiply(shape, args, None, output),
            _ if let Some(holds) = self.test_joined(op, args) => {
                self.put(CSET_X, output, &[holds.value().into()])
            }
            Op::And if shape == Shape::X && self.mask(args[0], last(), output).is_some() => {}
            Op::And | Op::Or | Op::Xor => self.logic(shape, op, args, output),
            Op::Select => self.choose(shape, args, output),
            _ if shape == Shape::W => return None,
            Op::Shl | Op::LShr | Op::AShr => self.shift(op, args[0], args[1], output),
            Op::FunnelLeft => self.apply(EXTR_X, output, &args[..2], &[64 - self.number(args[2])?]),
            Op::ZExt | Op::SExt => {
                let condition = self.test(args[0]).value().into();
                self.put(if op == Op::ZExt { CSET_X } else { CSETM_X }, output, &[condition]);
            }
            Op::SExtLow(bits) => match self.with_number(args[0]) {
                Some((Op::LShr | Op::AShr, source, count @ 0..))
                    if count + i64::from(bits) <= 64 =>
                {
                    self.apply(SBFX_X, output, &[source], &[count, bits.into()]);
                }
                _ => self.apply(SBFX_X, output, args, &[0, bits.into()]),
            },
            Op::SDiv => self.apply(SDIV_X, output, args, &[]),
            Op::UDiv => self.apply(UDIV_X, output, args, &[]),
            Op::ByteSwap => self.apply(REV_X, output, args, &[]),
            Op::LeadingZeros => self.apply(CLZ_X, output, args, &[]),
            Op::TrailingZeros => self.through(args[0], &[RBIT_X], class::WORD, CLZ_X, output),
            Op::CountOnes => {
                self.through(
                    args[0],
                    &[FMOV_FROM_X_D, CNT_8B, ADDV_8B],
                    class::DOUBLE,
                    FMOV_TO_X_D,
                    output,
                );
            }
            _ => return None,
        }
        Some(())
    }

    /// Runs `value` through `steps`, whose results are of `class`, and then through `last`.
    fn through(
        &mut self,
        value: Value,
        steps: &[Opcode],
        class: tombolo_target::ClassId,
        last: Opcode,
        output: VReg,
    ) {
        let input = self.input(value);
        let input = steps.iter().fold(input, |input, &step| self.make(step, class, &[input]));
        self.put(last, output, &[input]);
    }

    /// Whether an instruction of `forms` could take `value` in with a shift or an extension.
    pub(super) fn is_absorbed(&self, shape: Shape, value: Value) -> bool {
        self.extended(value).is_some()
            || self.shifted(shape, value).is_some_and(|it| it.1 != Shift::Ror)
    }

    /// The form that has `value` as its last operand.
    pub(super) fn last(
        &mut self,
        [plain, shifted, extended]: Forms,
        shape: Shape,
        value: Value,
    ) -> Last {
        let shift = self.shifted(shape, value).filter(|it| it.1 != Shift::Ror);
        let (family, source, how) = match (self.extended(value), shift) {
            (Some((source, extend, count)), _) => (extended, source, Some((extend.value(), count))),
            (_, Some((source, shift, count))) => (shifted, source, Some((shift.value(), count))),
            _ => (plain, value, None),
        };
        let how = how.into_iter().flat_map(|(kind, count)| [kind.into(), (count as i32).into()]);
        (at(family, shape), [self.input(source)].into_iter().chain(how).collect())
    }

    fn with_last(&mut self, first: Operand, (op, mut operands): Last, output: VReg) {
        operands.insert(0, first);
        self.put(op, output, &operands);
    }

    fn add(&mut self, shape: Shape, left: Value, right: Value, output: VReg) {
        for (one, other) in [(left, right), (right, left)] {
            match self.cx.foldable(one) {
                Some((Op::Mul, factors)) if self.number(other).is_none() || self.cx.is_hot() => {
                    return self.multiply(shape, factors, Some((Op::Add, other)), output);
                }
                Some((Op::ZExt, &[flag])) => {
                    let (other, condition) = (self.input(other), self.test(flag).value().into());
                    return self.put(at(CINC, shape), output, &[other, condition]);
                }
                _ => {}
            }
        }
        if let Some(number) = self.number(right) {
            let left = self.input(left);
            return self.add_number(shape, left, signed(shape, number), output);
        }
        let swaps = self.is_absorbed(shape, left) && !self.is_absorbed(shape, right);
        let (left, right) = if swaps { (right, left) } else { (left, right) };
        let (first, last) = (self.input(left), self.last(SUM, shape, right));
        self.with_last(first, last, output);
    }

    pub(super) fn add_number(&mut self, shape: Shape, input: Operand, number: i64, output: VReg) {
        let form = |number| by_constant([[ADD_IMM, ADD_HIGH], [SUB_IMM, SUB_HIGH]], shape, number);
        let low = number % 0x1000;
        match (form(number), form(number - low).zip(form(low)).filter(|_| !self.cx.is_hot())) {
            (Some((op, constant)), _) => self.put(op, output, &[input, constant.into()]),
            (_, Some(((first, high), (second, low)))) => {
                let partial = self.make(first, class::WORD, &[input, high.into()]);
                self.put(second, output, &[partial, low.into()]);
            }
            _ => {
                let number = self.in_register(number);
                self.put(at(ADD, shape), output, &[input, number]);
            }
        }
    }

    fn subtract(&mut self, shape: Shape, left: Value, right: Value, output: VReg) {
        if let Some((Op::Mul, factors)) = self.cx.foldable(right) {
            return self.multiply(shape, factors, Some((Op::Sub, left)), output);
        }
        if let Some(number) = self.number(right) {
            let left = self.input(left);
            return self.add_number(shape, left, signed(shape, number.wrapping_neg()), output);
        }
        // Beside an extension, number 31 is the stack pointer.
        let first = if self.extended(right).is_some() {
            self.input(left)
        } else {
            self.input_or_zero(left)
        };
        let last = self.last(DIFFERENCE, shape, right);
        self.with_last(first, last, output);
    }

    /// A product, which may be added to a value or taken from it.
    fn multiply(
        &mut self,
        shape: Shape,
        factors: &[Value],
        sum: Option<(Op, Value)>,
        output: VReg,
    ) {
        let factors = [factors[0], factors[1]].map(|it| self.within(shape, it));
        if let (Some(number @ 3..), None) =
            (self.number(factors[1]).map(|it| signed(shape, it)), sum)
            && (number - 1).count_ones() == 1
        {
            let shift = [Shift::Lsl.value().into(), (number - 1).ilog2().into()];
            return self.apply(at(ADD_SHIFTED, shape), output, &[factors[0]; 2], &shift);
        }
        let [first, second] = factors.map(|it| self.upper(it));
        let (families, narrow) = match shape {
            Shape::X if first.is_sign && second.is_sign => ([SMULL, SMADDL, SMSUBL], Shape::W),
            Shape::X if first.is_zero && second.is_zero => ([UMULL, UMADDL, UMSUBL], Shape::W),
            _ => ([MUL, MADD, MSUB], shape),
        };
        let [first, second] = factors.map(|it| self.within(narrow, it)).map(|it| self.input(it));
        match sum {
            None => self.put(at(families[0], shape), output, &[first, second]),
            Some((op, addend)) => {
                let (family, addend) =
                    (families[if op == Op::Add { 1 } else { 2 }], self.input_or_zero(addend));
                self.put(at(family, shape), output, &[first, second, addend]);
            }
        }
    }

    /// The `and` with a constant that is a bit field, or that makes an operation a 32-bit one.
    fn mask(&mut self, value: Value, mask: Value, output: VReg) -> Option<()> {
        let mask = self.number(mask)?;
        if mask == LOW_WORD {
            match self.cx.foldable(value) {
                Some((Op::Intrinsic(..), args)) if self.upper(value).is_zero => {
                    self.row(self.prepared_row(args), &args[1..], [output].into_iter().collect());
                    return Some(());
                }
                Some((op, args)) if self.integer(Shape::W, op, args, output).is_some() => {
                    return Some(());
                }
                _ => {}
            }
        }
        match self.with_number(value) {
            Some((Op::LShr | Op::AShr, source, count @ 0..64)) => {
                let width = low_ones(mask).filter(|width| count + width <= 64)?;
                let source =
                    if count + width <= 32 { self.within(Shape::W, source) } else { source };
                self.apply(UBFX_X, output, &[source], &[count, width]);
            }
            Some((Op::Shl, source, count @ 0..64)) => {
                self.apply(UBFIZ_X, output, &[source], &[count, low_ones(mask >> count)?]);
            }
            _ => (mask == LOW_WORD).then(|| self.apply(MOV_W, output, &[value], &[]))?,
        }
        Some(())
    }

    fn logic(&mut self, mut shape: Shape, op: Op, args: &[Value], output: VReg) {
        if op == Op::And && self.number(args[1]).is_some_and(|mask| u32::try_from(mask).is_ok()) {
            shape = Shape::W;
        }
        let [mut left, mut right] = [args[0], args[1]].map(|it| self.within(shape, it));
        let [by_number, plain, shifted, inverted, both] = match op {
            Op::And => [AND_IMM, AND, AND_SHIFTED, BIC, BIC_SHIFTED],
            Op::Or => [ORR_IMM, ORR, ORR_SHIFTED, ORN, ORN_SHIFTED],
            _ => [EOR_IMM, EOR, EOR_SHIFTED, EON, EON_SHIFTED],
        };
        match self.number(right).map(|it| signed(shape, it)) {
            Some(-1) if op == Op::Xor => return self.apply(at(MVN, shape), output, &[left], &[]),
            Some(mask) if opcode::accepts(at(by_number, shape), 2, mask) => {
                return self.apply(at(by_number, shape), output, &[left], &[mask]);
            }
            _ => {}
        }
        let complemented =
            |it| self.with_number(it).filter(|it| (it.0, it.2) == (Op::Xor, -1)).map(|it| it.1);
        let folds = |it| complemented(it).is_some() || self.shifted(shape, it).is_some();
        if folds(left) && !folds(right) {
            (left, right) = (right, left);
        }
        let (right, plain, shifted) =
            complemented(right).map_or((right, plain, shifted), |it| (it, inverted, both));
        match self.shifted(shape, right) {
            Some((right, shift, count)) => {
                self.apply(
                    at(shifted, shape),
                    output,
                    &[left, right],
                    &[shift.value().into(), count],
                );
            }
            None => self.apply(at(plain, shape), output, &[left, right], &[]),
        }
    }

    fn shift(&mut self, op: Op, value: Value, count: Value, output: VReg) {
        let [variable, constant] = match op {
            Op::Shl => [LSL_X, LSL_IMM_X],
            Op::LShr => [LSR_X, LSR_IMM_X],
            _ => [ASR_X, ASR_IMM_X],
        };
        let Some(count) = self.number(count).map(|count| count & 63) else {
            // The instruction looks at six bits.
            let count = match (self.extension(count), self.with_number(count)) {
                (Some((source, _)), _) => source,
                (_, Some((Op::And, source, mask))) if mask & 63 == 63 => source,
                _ => count,
            };
            return self.apply(variable, output, &[value, count], &[]);
        };
        let field = match (self.extension(value), self.with_number(value)) {
            (Some((source, extend)), _) => {
                Some((source, extend.value() >= Extend::Sxtb.value(), 8 << (extend.value() & 3)))
            }
            (_, Some((Op::And, source, mask))) if op != Op::Shl => {
                low_ones(mask | !(-1 << count)).map(|width| (source, false, width))
            }
            (_, Some((Op::And, source, mask))) => {
                low_ones(mask).map(|width| (source, false, width))
            }
            (_, Some((Op::Shl, source, left @ 0..))) if op != Op::Shl && left <= count => {
                let extract = if op == Op::AShr { SBFX_X } else { UBFX_X };
                return self.apply(extract, output, &[source], &[count - left, 64 - count]);
            }
            _ => None,
        };
        match (op, field) {
            (Op::Shl, Some((source, is_signed, width))) => {
                let insert = if is_signed { SBFIZ_X } else { UBFIZ_X };
                self.apply(insert, output, &[source], &[count, width.min(64 - count)]);
            }
            (_, Some((source, is_signed, width)))
                if count < width && (op == Op::AShr || !is_signed) =>
            {
                self.apply(
                    if is_signed { SBFX_X } else { UBFX_X },
                    output,
                    &[source],
                    &[count, width - count],
                );
            }
            _ => self.apply(constant, output, &[value], &[count]),
        }
    }

    pub(super) fn add_wide(&mut self, op: Op, args: &[Value], results: Results) {
        let [first, later] = if op == Op::WideAdd { [ADDS_X, ADCS_X] } else { [SUBS_X, SBCS_X] };
        let inputs: SmallVec<[Operand; 4]> =
            args.iter().map(|&arg| self.input_or_zero(arg)).collect();
        let (left, right) = inputs.split_at(results.len());
        for (index, result) in results.enumerate() {
            let output = self.cx.reg(result);
            self.put(if index == 0 { first } else { later }, output, &[left[index], right[index]]);
        }
    }

    pub(super) fn multiply_wide(&mut self, op: Op, args: &[Value], results: Results) {
        let high = if op == Op::WideSMul { SMULH_X } else { UMULH_X };
        let inputs = [args[0], args[1]].map(|arg| self.input(arg));
        for (result, op) in results.zip([MUL_X, high]) {
            if self.cx.is_needed(result) {
                let output = self.cx.reg(result);
                self.put(op, output, &inputs);
            }
        }
    }
}
