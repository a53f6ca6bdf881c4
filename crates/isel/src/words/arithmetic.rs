//! Arithmetic, shifts and comparisons of any width, a word at a time.

use smallvec::smallvec;
use tombolo_ir::{Hints, IntCondition, Op, Type, Value};

use super::{Splitter, Words};
use crate::Error;

impl Splitter<'_> {
    pub(super) fn arithmetic(
        &mut self,
        op: Op,
        args: &[Value],
        ty: Type,
        hints: Hints,
    ) -> Result<Words, Error> {
        Ok(match op {
            Op::Shl | Op::LShr | Op::AShr => self.shift(op, args[0], args[1]),
            Op::FunnelLeft => {
                let count =
                    self.editor.as_number(args[2]).expect("lowering leaves a constant count");
                let mut words = self.words(args[1]);
                words.extend(self.words(args[0]));
                self.window(&words, ty.bits() - count as u32, words.len() / 2)
            }
            Op::Or
                if hints.contains(Hints::DISJOINT)
                    && ty == self.word
                    && self.editor.as_number(args[1]).is_some() =>
            {
                self.arithmetic(Op::Add, args, ty, hints)?
            }
            Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor => {
                let (left, right) = (self.words(args[0]), self.words(args[1]));
                match op {
                    Op::Add | Op::Sub if left.len() > 1 => self.add(op, &left, &right),
                    Op::Mul if left.len() > 1 => self.multiply(&left, &right),
                    _ => left
                        .into_iter()
                        .zip(right)
                        .map(|(a, b)| self.editor.binary(op, a, b))
                        .collect(),
                }
            }
            _ if ty == self.word && self.context.target.supports(op) => {
                let words: Words = args.iter().map(|&arg| self.low_word(arg)).collect();
                smallvec![self.editor.emit(op, &words, ty)]
            }
            _ => return Err(Error::unsupported(format!("the operation `{op:?}` on `{ty}`"))),
        })
    }

    fn is_zero(&self, word: Value) -> bool {
        self.editor.as_number(word) == Some(0)
    }

    /// The sum or the difference of two numbers of as many words.
    fn add(&mut self, op: Op, left: &[Value], right: &[Value]) -> Words {
        // No carry leaves the low words for as long as one of each pair is zero.
        let mut result = Words::new();
        for (&a, &b) in left.iter().zip(right) {
            if !(self.is_zero(b)
                || op == Op::Add && self.is_zero(a)
                || result.len() == left.len() - 1)
            {
                break;
            }
            result.push(self.editor.binary(op, a, b));
        }
        let (left, right) = (&left[result.len()..], &right[result.len()..]);
        let wide = if op == Op::Add { Op::WideAdd } else { Op::WideSub };
        if !left.is_empty() && self.context.target.supports(wide) {
            let args: Words = left.iter().chain(right).copied().collect();
            result.extend(self.emit_words(wide, &args, left.len()));
            return result;
        }
        let mut carry = self.number(0);
        for (&a, &b) in left.iter().zip(right) {
            let (partial, first_carry) = self.step(op, a, b);
            let (word, second_carry) = self.step(op, partial, carry);
            carry = self.editor.binary(Op::Or, first_carry, second_carry);
            result.push(word);
        }
        result
    }

    /// The sum or difference of two words, and its carry or borrow as a word.
    fn step(&mut self, op: Op, a: Value, b: Value) -> (Value, Value) {
        if self.is_zero(b) {
            return (a, b);
        }
        let result = self.editor.binary(op, a, b);
        let wrapped =
            self.editor.compare(IntCondition::Ult, if op == Op::Add { result } else { a }, b);
        (result, self.editor.emit(Op::ZExt, &[wrapped], self.word))
    }

    fn multiply(&mut self, left: &[Value], right: &[Value]) -> Words {
        let zero = self.number(0);
        let both_unsigned = left.len() == 2 && self.is_zero(left[1]) && self.is_zero(right[1]);
        if !both_unsigned && self.is_one_signed_word(left) && self.is_one_signed_word(right) {
            return self.emit_words(Op::WideSMul, &[left[0], right[0]], 2);
        }
        let mut product: Words = smallvec![zero; left.len()];
        for (row, &a) in left.iter().enumerate() {
            for (place, &b) in (row..left.len()).zip(right) {
                if self.is_zero(a) || self.is_zero(b) {
                    continue;
                }
                let mut term = match left.len() - place {
                    1 => smallvec![self.editor.binary(Op::Mul, a, b)],
                    _ => self.emit_words(Op::WideUMul, &[a, b], 2),
                };
                term.resize(left.len() - place, zero);
                let sum = self.add(Op::Add, &product[place..], &term);
                product[place..].copy_from_slice(&sum);
            }
        }
        product
    }

    /// Whether two words are the sign extension of the lower.
    fn is_one_signed_word(&self, words: &[Value]) -> bool {
        let (&[low, high], bits) = (words, self.word.bits()) else { return false };
        let shifted = |word| match self.editor.producer(word)? {
            (Op::AShr, &[value, count]) => Some((value, self.editor.as_number(count)?)),
            _ => None,
        };
        match (self.editor.as_number(high), shifted(high)) {
            (Some(0), _) => self.editor.facts(low).unsigned_bits() < bits,
            (Some(-1), _) => self.editor.as_number(low).is_some_and(|number| number < 0),
            (_, Some((value, count))) if count == i64::from(bits) - 1 => {
                value == low || shifted(low).is_some_and(|(source, _)| source == value)
            }
            _ => false,
        }
    }

    fn shift(&mut self, op: Op, old: Value, old_count: Value) -> Words {
        let extend = if op == Op::AShr { Op::SExt } else { Op::ZExt };
        let mut words = if op == Op::Shl { self.words(old) } else { self.extended(extend, old) };
        let count = self.extended(Op::ZExt, old_count)[0];
        let (length, word_bits) = (words.len(), self.word.bits());
        if length == 1 {
            return smallvec![self.editor.binary(op, words[0], count)];
        }
        let count = self.editor.as_number(count).expect("lowering leaves a constant count") as u32;
        let count = count % (length as u32 * word_bits);
        if op == Op::Shl {
            let zero = self.number(0);
            words.insert_many(0, std::iter::repeat_n(zero, length));
            return self.window(&words, length as u32 * word_bits - count, length);
        }
        // The top word is shifted alone, and what lies above it is fill.
        let (top, fill) = (words[length - 1], self.fill(extend, words[length - 1]));
        let mut result = self.window(&words, count, length - 1 - (count / word_bits) as usize);
        result.push(self.editor.with_number(op, top, (count % word_bits).into()));
        result.resize(length, fill);
        result
    }

    /// The `count` words that start at bit `start` of `words`.
    fn window(&mut self, words: &[Value], start: u32, count: usize) -> Words {
        let (words, right) =
            (&words[(start / self.word.bits()) as usize..], start % self.word.bits());
        let left = i64::from(self.word.bits() - right);
        let funnel = |index: usize| {
            if right == 0 {
                return words[index];
            }
            let (high, low) = (words[index + 1], words[index]);
            let is_constant = |word| self.editor.as_number(word).is_some();
            if self.context.target.supports(Op::FunnelLeft)
                && !is_constant(high)
                && !is_constant(low)
            {
                let left = self.number(left);
                return self.editor.emit(Op::FunnelLeft, &[high, low, left], self.word);
            }
            let high = self.editor.with_number(Op::Shl, high, left);
            let low = self.editor.with_number(Op::LShr, low, right.into());
            self.editor.binary(Op::Or, high, low)
        };
        (0..count).map(funnel).collect()
    }

    pub(super) fn compare(
        &mut self,
        condition: IntCondition,
        old_left: Value,
        old_right: Value,
    ) -> Value {
        let extend = self.cheapest_extension(condition, old_left, old_right);
        let (left, right) = (self.extended(extend, old_left), self.extended(extend, old_right));
        if let ([left], [right]) = (&left[..], &right[..]) {
            return self.editor.compare(condition, *left, *right);
        }
        if condition.is_equality() {
            let mut differences = self.number(0);
            for (a, b) in left.into_iter().zip(right) {
                let difference = self.editor.binary(Op::Xor, a, b);
                differences = self.editor.binary(Op::Or, differences, difference);
            }
            return self.editor.compare_with(condition, differences, 0);
        }
        if self.is_zero(left[left.len() - 1])
            && self.is_zero(right[right.len() - 1])
            && left.len() == 2
        {
            return self.editor.compare(condition.unsigned(), left[0], right[0]);
        }
        let args: Words = left.into_iter().chain(right).collect();
        self.editor.emit_exactly(Op::WideCmp(condition), &args, &[Type::I1]).at(0)
    }

    /// Either extension keeps equality and the unsigned order, so take the one that costs less.
    pub(super) fn cheapest_extension(
        &mut self,
        condition: IntCondition,
        left: Value,
        right: Value,
    ) -> Op {
        let ty = self.editor.ty(left);
        let bits = self.top_bits(ty);
        if condition.is_signed() || bits == self.word.bits() {
            return Op::SExt;
        }
        if self.word_count(ty) > 1 || !matches!(bits, 8 | 16) {
            return Op::ZExt;
        }
        let words = [left, right].map(|old| self.low_word(old));
        let cost = |extend| {
            let needs_work = |&&word: &&Value| {
                self.editor.as_number(word).is_none() && !self.is_extended(extend, word, bits)
            };
            words.iter().filter(needs_work).count()
        };
        // On a tie, a small negative constant is cheaper than a large positive one.
        let has_negative = self.editor.as_number(words[1]).is_some_and(|number| number < 0);
        if cost(Op::SExt) < cost(Op::ZExt) + usize::from(has_negative) {
            Op::SExt
        } else {
            Op::ZExt
        }
    }
}
