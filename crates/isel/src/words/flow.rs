//! Values that cross edges and calls, and what is known of their upper bits on the other side.

use smallvec::{SmallVec, smallvec};
use tombolo_ir::{Block, Inst, Op, Param, Passing, Sig, Signature, Type, Value};
use tombolo_opt::Facts;

use super::{Splitter, Words, narrow};

impl Splitter<'_> {
    /// Replaces every block's parameters, and notes what can be told of the arguments of backward
    /// edges before their blocks have been seen.
    pub(super) fn split_params(&mut self) {
        let function = self.editor.function();
        let blocks = function.blocks();
        let backward =
            |block| function.edges(block).iter().filter(move |edge| edge.target <= block);
        let looping: Vec<Value> = function
            .blocks()
            .flat_map(backward)
            .flat_map(|edge| function.params(edge.target))
            .copied()
            .collect();
        let extended = narrow::extended_params(function, self.signed_loads.as_ref());
        let entry_params = Words::from_slice(function.params(function.entry()));
        for block in blocks {
            let old_params = Words::from_slice(self.editor.function().params(block));
            self.editor.function_mut().set_params(block, &[]);
            for old in old_params {
                let ty = self.editor.ty(old);
                let (count, part) = (self.word_count(ty), self.context.part_type(ty));
                let words: Words =
                    (0..count).map(|_| self.editor.function_mut().add_param(block, part)).collect();
                self.define(old, &words);
            }
        }
        self.param_facts = vec![None; self.editor.function().value_count() - self.first_param];
        for (index, old) in entry_params.into_iter().enumerate() {
            let (word, param) =
                (self.low_word(old), self.editor.function().signature().params()[index]);
            self.note_argument(word, self.facts_of_param(param));
        }
        for param in looping {
            let facts = match self.editor.ty(param) {
                // Edges clear the upper bits of a truth value.
                Type::I1 => Facts::zero_extended(self.word, 1),
                ty if extended.contains(&param) && self.signed_loads.is_some() => {
                    Facts::zero_extended(self.word, ty.bits())
                }
                ty if extended.contains(&param) => Facts::sign_extended(self.word, ty.bits()),
                _ => Facts::unknown(self.word),
            };
            self.words(param).into_iter().for_each(|word| self.note_argument(word, facts));
        }
    }

    fn note_argument(&mut self, param: Value, facts: Facts) {
        let known = &mut self.param_facts[param.index() - self.first_param];
        *known = Some(known.map_or(facts, |known| known.either(facts)));
    }

    pub(super) fn assume_param_facts(&mut self, block: Block) {
        for index in 0..self.editor.function().params(block).len() {
            let param = self.editor.function().params(block)[index];
            if let Some(facts) = self.param_facts[param.index() - self.first_param] {
                self.editor.assume(param, facts);
            }
        }
    }

    pub(super) fn split_edges(&mut self) {
        let block = self.editor.block();
        for index in 0..self.editor.function().edges(block).len() {
            let edge = &self.editor.function().edges(block)[index];
            let (target, old_args) = (edge.target, Words::from_slice(edge.args()));
            if old_args.is_empty() {
                continue;
            }
            let mut args = Words::new();
            for old in old_args {
                args.extend(if self.editor.ty(old) == Type::I1 {
                    self.extended(Op::ZExt, old)
                } else {
                    self.words(old)
                });
            }
            for (position, &arg) in args.iter().enumerate() {
                self.note_argument(
                    self.editor.function().params(target)[position],
                    self.editor.facts(arg),
                );
            }
            self.editor.function_mut().edges_mut(block)[index].set_args(&args);
        }
    }

    fn facts_of_param(&self, param: Param) -> Facts {
        match param.passing() {
            Passing::SignExtended => Facts::sign_extended(self.word, self.bits(param.ty())),
            Passing::ZeroExtended => Facts::zero_extended(self.word, self.bits(param.ty())),
            _ => Facts::unknown(self.word),
        }
    }

    /// The word in which `old` is passed or returned.
    pub(super) fn passed(&mut self, old: Value, param: Param) -> Value {
        match param.passing() {
            Passing::SignExtended => self.extended(Op::SExt, old)[0],
            Passing::ZeroExtended => self.extended(Op::ZExt, old)[0],
            _ => self.low_word(old),
        }
    }

    pub(super) fn signature_of_words(&self, signature: &Signature) -> Signature {
        let part = |param: &Param| self.context.part_type(param.ty());
        Signature::new(signature.params().iter().map(part), signature.results().iter().map(part))
            .with_attributes(signature.attributes())
    }

    pub(super) fn call(&mut self, inst: Inst, sig: Sig, args: &[Value]) -> Words {
        let signature = self.editor.function().sig(sig).clone();
        let mut words: SmallVec<[Value; 8]> = smallvec![self.low_word(args[0])];
        words.extend(
            args[1..].iter().zip(signature.params()).map(|(&arg, &param)| self.passed(arg, param)),
        );
        let (op, lowered) = (self.editor.function().op(inst), self.signature_of_words(&signature));
        let types = lowered.results().iter().filter(|_| !op.is_terminator()).map(|it| it.ty());
        let types: SmallVec<[Type; 4]> = types.collect();
        let results: Words = self.editor.emit_exactly(op, &words, &types).collect();
        for (&result, &param) in results.iter().zip(signature.results()) {
            self.editor.assume(result, self.facts_of_param(param));
        }
        let block = self.editor.block();
        let function = self.editor.function_mut();
        function.set_sig(sig, lowered);
        function.set_hints(function.terminator(block), function.hints(inst));
        results
    }

    /// Emits an instruction, as it is, that has `count` words for results.
    pub(super) fn emit_words(&mut self, op: Op, args: &[Value], count: usize) -> Words {
        let types: SmallVec<[Type; 4]> = smallvec![self.word; count];
        self.editor.emit_exactly(op, args, &types).collect()
    }
}
