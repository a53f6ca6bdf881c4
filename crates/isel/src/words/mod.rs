//! The second half of legalisation: gives every value the type of the target's word, unless it has
//! a class of registers to itself.
//!
//! A value becomes as many words as it needs, least significant first. Bits above its width hold
//! anything, so an operation that looks at them extends the value first; the editor drops that
//! extension wherever it knows the bits to be right already. A comparison's `i1` becomes a word too,
//! and whatever tests that word finds the comparison again.
//!
//! One walk, which emits every instruction anew.

mod arithmetic;
mod flow;
mod memory;
mod narrow;
mod single;
mod whole;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use tombolo_ir::analysis::Dominators;
use tombolo_ir::{Def, Function, Hints, Inst, IntCondition, Op, Param, Type, Value};
use tombolo_opt::{Editor, Facts};

use crate::{Context, Error};

type Words = SmallVec<[Value; 4]>;

pub(crate) fn split_into_words(
    context: Context<'_>,
    function: &mut Function,
    dominators: Option<&Dominators>,
) -> Result<(), Error> {
    let blocks = function.blocks();
    function.reserve(function.inst_count());
    let signed_loads = context.target.has_unsigned_loads().then(|| narrow::signed_loads(function));
    let mut splitter = Splitter {
        allows_unaligned: context.target.allows_unaligned(),
        context,
        word: context.word(),
        first_word: vec![None; function.value_count()],
        pool: Vec::with_capacity(function.value_count()),
        param_facts: Vec::new(),
        first_param: function.value_count(),
        assembled: FxHashMap::default(),
        signed_loads,
        editor: dominators.into_iter().fold(Editor::new(function), Editor::with_dominators),
    };
    splitter.split_params();
    let mut insts = Vec::new();
    for block in blocks {
        splitter.editor.open(block, &mut insts);
        splitter.assume_param_facts(block);
        for &inst in &insts {
            splitter.editor.stand_for(inst);
            if splitter.split_single(inst).is_none() {
                splitter.split(inst).map_err(|error| error.at(splitter.editor.function(), inst))?;
            }
        }
    }
    let signature = splitter.signature_of_words(&splitter.editor.function().signature().clone());
    function.set_signature(signature);
    Ok(())
}

struct Splitter<'a> {
    context: Context<'a>,
    editor: Editor<'a>,
    word: Type,
    allows_unaligned: bool,
    /// For each old value, where its words start in `pool`.
    first_word: Vec<Option<u32>>,
    pool: Vec<Value>,
    /// What the edges seen so far have in common, for each new parameter from `first_param` on.
    param_facts: Vec<Option<Facts>>,
    first_param: usize,
    /// The narrow loads that an unaligned word was put together from.
    assembled: FxHashMap<Value, memory::Parts>,
    /// The old results of the narrow loads that extend the sign, unless all do.
    signed_loads: Option<FxHashSet<Value>>,
}

/// Values and their words.
impl Splitter<'_> {
    fn bits(&self, ty: Type) -> u32 {
        ty.bits_with(self.word.bits())
    }

    fn word_count(&self, ty: Type) -> usize {
        if self.context.is_whole(ty) {
            1
        } else {
            self.bits(ty).div_ceil(self.word.bits()) as usize
        }
    }

    /// How many bits of its top word a `ty` has.
    fn top_bits(&self, ty: Type) -> u32 {
        (self.bits(ty) - 1) % self.word.bits() + 1
    }

    fn number(&mut self, number: i64) -> Value {
        self.editor.number(self.word, number)
    }

    fn define(&mut self, old: Value, words: &[Value]) {
        self.first_word[old.index()] = Some(self.pool.len() as u32);
        self.pool.extend_from_slice(words);
    }

    fn words(&mut self, old: Value) -> Words {
        let start = self.start_of(old);
        match self.word_count(self.editor.ty(old)) {
            1 => Words::from_buf_and_len([self.pool[start]; 4], 1),
            count => Words::from_slice(&self.pool[start..][..count]),
        }
    }

    #[inline]
    fn low_word(&mut self, old: Value) -> Value {
        let start = self.start_of(old);
        self.pool[start]
    }

    #[inline]
    fn start_of(&mut self, old: Value) -> usize {
        match self.first_word[old.index()] {
            Some(start) => start as usize,
            None => self.define_constant(old),
        }
    }

    /// Gives where the words start.
    fn define_constant(&mut self, old: Value) -> usize {
        let (def, ty) = (self.editor.function().def(old), self.editor.ty(old));
        let start = self.pool.len();
        self.first_word[old.index()] = Some(start as u32);
        match def {
            _ if ty == self.word || self.context.is_whole(ty) => self.pool.push(old),
            Def::Slot(..) | Def::Symbol(..) => {
                self.pool.push(self.editor.function_mut().constant(self.word, def));
            }
            _ => {
                let words = self.constant_words(def, ty);
                self.pool.extend_from_slice(&words);
            }
        }
        start
    }

    fn constant_words(&mut self, def: Def, ty: Type) -> Words {
        let word = self.word;
        let limbs: SmallVec<[u64; 2]> = match def {
            Def::Number(number) if ty == Type::I1 => smallvec![number as u64 & 1],
            Def::Number(number) => smallvec![number as u64],
            Def::Wide(id) => self.editor.function().wide(id).into(),
            // Once extended, a narrow value must be the same at each use.
            Def::Undefined if self.top_bits(ty) < word.bits() => smallvec![0],
            def => {
                return smallvec![self.editor.function_mut().constant(word, def); self.word_count(ty)];
            }
        };
        let sign = limbs[limbs.len() - 1] as i64 >> 63;
        let starts = (0..self.word_count(ty)).map(|index| index * word.bits() as usize);
        starts
            .map(|bit| {
                self.number(limbs.get(bit / 64).map_or(sign, |&limb| limb as i64 >> (bit % 64)))
            })
            .collect()
    }

    /// The words of `old`, with the bits above its width filled as `extend` would fill them.
    fn extended(&mut self, extend: Op, old: Value) -> Words {
        let mut words = self.words(old);
        let top = words.len() - 1;
        words[top] = self.extend_word(extend, words[top], self.top_bits(self.editor.ty(old)));
        words
    }

    fn extend_word(&mut self, extend: Op, word: Value, bits: u32) -> Value {
        let spare = i64::from(self.word.bits() - bits);
        match (extend, bits) {
            _ if spare == 0 || self.is_extended(extend, word, bits) => word,
            (Op::ZExt, _) => self.editor.with_number(Op::And, word, (1 << bits) - 1),
            (_, 1) => {
                let bit = self.editor.with_number(Op::And, word, 1);
                self.editor.negate(bit)
            }
            // The editor makes one operation of these at the usual widths.
            _ => {
                let raised = self.editor.with_number(Op::Shl, word, spare);
                self.editor.with_number(Op::AShr, raised, spare)
            }
        }
    }

    fn is_extended(&self, extend: Op, word: Value, bits: u32) -> bool {
        let facts = self.editor.facts(word);
        (if extend == Op::ZExt { facts.unsigned_bits() } else { facts.signed_bits() }) <= bits
    }

    /// The words of `old` as a `ty`: cut short, or continued by `extend`.
    fn resized(&mut self, extend: Op, old: Value, ty: Type) -> Words {
        let count = self.word_count(ty);
        let is_widened = self.bits(ty) > self.bits(self.editor.ty(old));
        let mut words = if is_widened { self.extended(extend, old) } else { self.words(old) };
        if words.len() < count {
            let fill = self.fill(extend, words[words.len() - 1]);
            words.resize(count, fill);
        }
        words.truncate(count);
        words
    }

    /// The word that `extend` puts above `top`.
    fn fill(&mut self, extend: Op, top: Value) -> Value {
        match extend {
            Op::ZExt => self.number(0),
            _ => self.editor.with_number(Op::AShr, top, i64::from(self.word.bits()) - 1),
        }
    }

    /// The comparison that an old `i1` stands for.
    fn condition(&mut self, old: Value) -> Value {
        let word = self.low_word(old);
        if let Some((Op::ZExt, &[flag])) = self.editor.producer(word)
            && self.editor.ty(flag) == Type::I1
        {
            return flag;
        }
        let word = self.extend_word(Op::ZExt, word, 1);
        self.editor.compare_with(IntCondition::Ne, word, 0)
    }
}

impl Splitter<'_> {
    fn split(&mut self, inst: Inst) -> Result<(), Error> {
        let function = self.editor.function();
        let (op, hints, results) =
            (function.op(inst), function.hints(inst), function.results(inst));
        let args = SmallVec::<[Value; 6]>::from_slice(function.args(inst));
        let ty = results.clone().next().map_or(self.word, |result| function.ty(result));
        if op.is_terminator() {
            self.split_edges();
        }
        let has_vector = ty.is_vector() || args.iter().any(|&arg| self.editor.ty(arg).is_vector());
        let words = match op {
            _ if has_vector && works_on_lanes(op) => self.on_vectors(op, &args, results.clone()),
            Op::Load(access) => self.load_any(access, args[0], results.at(0)),
            Op::Store(access) => self.store_any(access, args[0], args[1]),
            Op::Offset => {
                let (base, bytes) =
                    (self.low_word(args[0]), self.resized(Op::SExt, args[1], ty)[0]);
                smallvec![self.editor.binary(Op::Add, base, bytes)]
            }
            Op::ZExt if hints.contains(Hints::NOT_NEGATIVE) && self.word_count(ty) == 1 => {
                let (word, bits) = (self.low_word(args[0]), self.editor.ty(args[0]).bits());
                self.resized(
                    if self.is_extended(Op::SExt, word, bits) { Op::SExt } else { Op::ZExt },
                    args[0],
                    ty,
                )
            }
            Op::SExt => self.resized(Op::SExt, args[0], ty),
            Op::ZExt | Op::Trunc | Op::PtrToInt | Op::IntToPtr => {
                self.resized(Op::ZExt, args[0], ty)
            }
            Op::Bitcast
                if self.context.is_whole(ty) && self.context.is_whole(self.editor.ty(args[0])) =>
            {
                self.pass_through(op, &args, &[ty])
            }
            Op::Bitcast => {
                let words = self.bits_of(args[0]);
                self.with_bits(words, ty)
            }
            Op::FCmp(_) => {
                let floats = [args[0], args[1]].map(|arg| self.low_word(arg));
                let flag = self.editor.emit_exactly(op, &floats, &[Type::I1]).at(0);
                smallvec![self.editor.emit(Op::ZExt, &[flag], self.word)]
            }
            Op::CompareExchange(_) => {
                let words: Words = args.iter().map(|&arg| self.low_word(arg)).collect();
                self.editor.emit_exactly(op, &words, &[self.word, Type::I1]).collect()
            }
            Op::ICmp(condition) => {
                let flag = self.compare(condition, args[0], args[1]);
                smallvec![self.editor.emit(Op::ZExt, &[flag], self.word)]
            }
            Op::Select => {
                let (condition, if_true, if_false) =
                    (self.condition(args[0]), self.words(args[1]), self.words(args[2]));
                if_true
                    .into_iter()
                    .zip(if_false)
                    .map(|(a, b)| self.editor.select(condition, a, b))
                    .collect()
            }
            Op::Call(sig) | Op::TailCall(sig) => self.call(inst, sig, &args),
            Op::Return => {
                let params = SmallVec::<[Param; 4]>::from_slice(
                    self.editor.function().signature().results(),
                );
                let words: Words =
                    args.iter().zip(params).map(|(&arg, param)| self.passed(arg, param)).collect();
                self.emit_words(op, &words, 0)
            }
            Op::Branch => {
                let condition = self.condition(args[0]);
                self.editor.emit_exactly(op, &[condition], &[]);
                Words::new()
            }
            Op::JumpTable => {
                let index = self.resized(Op::ZExt, args[0], self.word);
                self.emit_words(op, &index, 0)
            }
            _ if passes_through(op) || self.context.is_whole(ty) => {
                let types: SmallVec<[Type; 4]> =
                    results.clone().map(|it| self.editor.ty(it)).collect();
                self.pass_through(op, &args, &types)
            }
            _ => self.arithmetic(op, &args, ty, hints)?,
        };
        let mut rest = &words[..];
        for result in results {
            let (own, later) = rest.split_at(self.word_count(self.editor.ty(result)));
            self.define(result, own);
            rest = later;
        }
        Ok(())
    }
}

/// Whether an operation does to the words of its operands just what it did to them.
fn passes_through(op: Op) -> bool {
    use Op::*;
    matches!(op, Barrier | Fence(_) | Atomic(..) | Prefetch(_) | FToS | FToU)
        || matches!(op, StackSave | StackRestore | ReturnAddress | FrameAddress)
        || matches!(op, Asm(..) | Intrinsic(..) | ReadRegister(_) | WriteRegister(_))
        || matches!(op, ThreadLocal(_) | ThreadPointer)
        || matches!(op, Jump | IndirectJump | Trap | TrapWith(_) | Unreachable)
}

/// Whether an operation with a vector among its operands or results looks into that.
pub(crate) fn works_on_lanes(op: Op) -> bool {
    use Op::*;
    op.is_lanewise()
        || matches!(op, Vector | Splat | ExtractLane | InsertLane | Shuffle | Reduce(_))
}
