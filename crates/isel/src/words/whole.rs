//! Values of the types that have registers of their own, and their ways to and from words.

use smallvec::{SmallVec, smallvec};
use tombolo_ir::{Access, Def, Op, Results, Type, Value};

use super::{Splitter, Words};

impl Splitter<'_> {
    /// The integer with as many bits as a `ty`.
    fn as_integer(&self, ty: Type) -> Type {
        Type::int(self.bits(ty)).expect("a register has a width")
    }

    /// The words of the bits of `old`, whatever its type.
    pub(super) fn bits_of(&mut self, old: Value) -> Words {
        let ty = self.editor.ty(old);
        if !self.context.is_whole(ty) {
            return self.words(old);
        }
        let (whole, integer) = (self.low_word(old), self.as_integer(ty));
        match (self.editor.function().def(whole), self.editor.producer(whole)) {
            (def @ (Def::Number(_) | Def::Wide(_) | Def::Undefined), _) if !ty.is_vector() => {
                self.constant_words(def, integer)
            }
            (_, Some((Op::Join, words))) => words.into(),
            _ => self.emit_words(Op::Split, &[whole], self.word_count(integer)),
        }
    }

    /// What stands for the `ty` that has these bits.
    pub(super) fn with_bits(&mut self, words: Words, ty: Type) -> Words {
        if !self.context.is_whole(ty) {
            return words;
        }
        let (function, word_bits) = (self.editor.function(), self.word.bits());
        if let Some(split) =
            function.producer(words[0]).filter(|&inst| function.op(inst) == Op::Split)
            && function.results(split).eq(words.iter().copied())
            && function.ty(function.args(split)[0]) == ty
        {
            return smallvec![function.args(split)[0]];
        }
        let number = words.iter().rev().try_fold(0_i64, |upper, &word| {
            let low =
                function.as_number(word)?.cast_unsigned() << (64 - word_bits) >> (64 - word_bits);
            Some(upper.unbounded_shl(word_bits) | low.cast_signed())
        });
        smallvec![match number.filter(|_| ty.is_float() && ty.bits() <= 64) {
            Some(number) => self.editor.number(ty, number),
            None => self.editor.emit_exactly(Op::Join, &words, &[ty]).at(0),
        }]
    }

    /// Whether an access can move a `ty` to or from its own kind of register.
    fn is_direct(&self, access: Access, ty: Type) -> bool {
        self.context.is_whole(ty)
            && (8 * access.align().bytes() >= self.bits(ty).min(self.word.bits())
                || ty.is_vector() && self.context.target.allows_unaligned())
    }

    pub(super) fn load_any(&mut self, access: Access, old_address: Value, old: Value) -> Words {
        let (address, ty) = (self.low_word(old_address), self.editor.ty(old));
        if self.is_direct(access, ty) {
            return self.editor.emit_exactly(Op::Load(access), &[address], &[ty]).collect();
        }
        let words = self.load(access, address, self.as_integer(ty), self.extends_sign(old));
        self.with_bits(words, ty)
    }

    /// Whether the narrow load that gives `old` extends the sign.
    pub(super) fn extends_sign(&self, old: Value) -> bool {
        self.signed_loads.as_ref().is_none_or(|loads| loads.contains(&old))
    }

    pub(super) fn store_any(&mut self, access: Access, old_address: Value, old: Value) -> Words {
        let (address, ty) = (self.low_word(old_address), self.editor.ty(old));
        if self.is_direct(access, ty) {
            let whole = self.low_word(old);
            let is_words =
                self.editor.function().def(whole).is_constant() && ty.bits() <= 64 && ty.is_float()
                    || matches!(self.editor.producer(whole), Some((Op::Join, _)));
            if !is_words {
                return self.emit_words(Op::Store(access), &[address, whole], 0);
            }
        }
        let words = if self.bits(ty).is_multiple_of(8) {
            self.bits_of(old)
        } else {
            self.extended(Op::ZExt, old)
        };
        self.store(access, address, &words, self.as_integer(ty));
        Words::new()
    }

    /// Emits an instruction as it is, on the parts of its operands and with those of its results.
    pub(super) fn pass_through(&mut self, op: Op, args: &[Value], results: &[Type]) -> Words {
        let args: SmallVec<[Value; 8]> = args.iter().flat_map(|&arg| self.words(arg)).collect();
        let parts =
            |&ty: &Type| std::iter::repeat_n(self.context.part_type(ty), self.word_count(ty));
        let results: SmallVec<[Type; 4]> = results.iter().flat_map(parts).collect();
        self.editor.emit_exactly(op, &args, &results).collect()
    }
}

impl Splitter<'_> {
    /// Emits one of the target's own operations on vectors. A shuffle keeps its mask, and a choice
    /// between whole vectors its comparison. Other scalars are words, with any bits above their width.
    pub(super) fn on_vectors(&mut self, op: Op, args: &[Value], results: Results) -> Words {
        let mut parts = SmallVec::<[Value; 8]>::new();
        for (index, &arg) in args.iter().enumerate() {
            match (op, index) {
                (Op::Shuffle, 2) => parts.push(arg),
                (Op::ExtractLane, 1) | (Op::InsertLane, 2) => parts.push(self.low_word(arg)),
                (Op::Select, 0) if self.editor.ty(arg) == Type::I1 => {
                    parts.push(self.condition(arg))
                }
                _ => parts.extend(self.words(arg)),
            }
        }
        let types = results.map(|result| self.editor.ty(result));
        let types = types
            .flat_map(|ty| std::iter::repeat_n(self.context.part_type(ty), self.word_count(ty)));
        let types: SmallVec<[Type; 4]> = types.collect();
        self.editor.emit_exactly(op, &parts, &types).collect()
    }
}
