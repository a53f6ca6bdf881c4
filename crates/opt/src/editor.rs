//! Rewrites a function block by block, simplifying and sharing what it emits.

use smallvec::SmallVec;
use tombolo_ir::analysis::Dominators;
use tombolo_ir::{
    Access, Block, Def, Function, Inst, IntCondition, Op, Position, Results, Type, Value,
};

use crate::Facts;

/// How many recent instructions are remembered for reuse. A small table is quick, and keeps values
/// from being reused so far away that holding them costs more than computing them again.
const REMEMBERED: usize = 256;

/// Appends instructions to a block. Whatever it can work out from constants, from known bits or
/// from an instruction that it has already emitted, it does not emit.
pub struct Editor<'f> {
    function: &'f mut Function,
    block: Block,
    position: Position,
    dominators: Option<&'f Dominators>,
    replacements: Vec<Option<Value>>,
    facts: Vec<Option<Facts>>,
    recent: [Option<Inst>; REMEMBERED],
}

/// What became of an instruction in [`Editor::rewrite`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rewrite {
    /// It stays, after whatever was emitted.
    Keep,
    /// It goes. Any of its results that are used have been replaced.
    Remove,
}

impl<'f> Editor<'f> {
    /// An editor at the end of the entry block.
    pub fn new(function: &'f mut Function) -> Self {
        Self {
            block: function.entry(),
            function,
            position: Position::NONE,
            dominators: None,
            replacements: Vec::new(),
            facts: Vec::new(),
            recent: [None; REMEMBERED],
        }
    }

    /// The same editor, which now reuses values from dominating blocks too.
    pub fn with_dominators(self, dominators: &'f Dominators) -> Self {
        Self { dominators: Some(dominators), ..self }
    }

    /// The function.
    #[inline]
    pub fn function(&self) -> &Function {
        self.function
    }

    /// The function, for edits that need no simplifying.
    #[inline]
    pub fn function_mut(&mut self) -> &mut Function {
        self.function
    }

    /// The block that instructions go to.
    pub fn block(&self) -> Block {
        self.block
    }

    /// Sends instructions to the end of `block`.
    pub fn switch_to(&mut self, block: Block) {
        self.block = block;
    }

    /// Takes the instructions out of `block` and into `list`, and switches to it.
    pub fn open(&mut self, block: Block, list: &mut Vec<Inst>) {
        list.clear();
        self.function.drain_insts(block, list);
        self.block = block;
    }

    /// Gives what is emitted from now on the position of `inst`.
    #[inline]
    pub fn stand_for(&mut self, inst: Inst) {
        self.position = self.function.position(inst);
    }

    /// Has the rest of a [rewrite](Self::rewrite) use `new` in place of `old`.
    pub fn replace(&mut self, old: Value, new: Value) {
        if self.replacements.len() <= old.index() {
            self.replacements.resize(self.function.value_count(), None);
        }
        self.replacements[old.index()] = Some(new);
    }

    /// Shows each instruction of `block` to `visit`, with replacements made in its operands.
    ///
    /// `visit` may switch to a new block, which then gets the rest and the edges.
    pub fn rewrite<E>(
        &mut self,
        block: Block,
        list: &mut Vec<Inst>,
        mut visit: impl FnMut(&mut Self, Inst) -> Result<Rewrite, E>,
    ) -> Result<(), E> {
        self.open(block, list);
        for &inst in list.iter() {
            self.stand_for(inst);
            self.apply_replacements(inst);
            if visit(self, inst)? == Rewrite::Keep {
                self.function.push_inst(self.block, inst);
            }
        }
        Ok(())
    }

    /// Makes the replacements so far in an instruction's operands, and a terminator's edges.
    #[inline]
    pub fn apply_replacements(&mut self, inst: Inst) {
        if self.replacements.is_empty() {
            return;
        }
        let replace = |values: &mut [Value]| {
            for value in values {
                *value = self.replacements.get(value.index()).copied().flatten().unwrap_or(*value);
            }
        };
        replace(self.function.args_mut(inst));
        if self.function.op(inst).is_terminator() {
            self.function
                .edges_mut(self.block)
                .iter_mut()
                .for_each(|edge| replace(edge.args_mut()));
        }
    }

    /// What is known about the bits of a value.
    #[inline]
    pub fn facts(&self, value: Value) -> Facts {
        let ty = self.function.ty(value);
        match self.function.def(value) {
            Def::Number(number) => Facts::of_number(ty, number),
            _ => self.facts.get(value.index()).copied().flatten().unwrap_or(Facts::unknown(ty)),
        }
    }

    /// Records what the caller knows about a parameter or a result.
    #[inline]
    pub fn assume(&mut self, value: Value, facts: Facts) {
        if self.facts.len() <= value.index() {
            self.facts.resize(self.function.value_count() * 3 / 2, None);
        }
        self.facts[value.index()] = Some(facts);
    }

    /// Emits an instruction with one result, or finds a value that is as good.
    #[inline]
    pub fn emit(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        match *args {
            [only] => self.emit_simplified(op, &mut [only], ty),
            [left, right] => self.emit_simplified(op, &mut [left, right], ty),
            _ => self.emit_simplified(op, &mut SmallVec::<[Value; 4]>::from_slice(args), ty),
        }
    }

    fn emit_simplified(&mut self, mut op: Op, args: &mut [Value], ty: Type) -> Value {
        if let Some(value) = self.simplify(&mut op, args, ty) {
            return value;
        }
        let value = self.emit_exactly(op, args, &[ty]).at(0);
        let operand = |index: usize| (self.facts(args[index]), self.as_number(args[index]));
        let facts = Facts::of_result(op, ty, operand);
        if facts != Facts::unknown(ty) {
            self.assume(value, facts);
        }
        value
    }

    /// Emits an instruction as it is, or finds an earlier one just like it.
    pub fn emit_exactly(&mut self, op: Op, args: &[Value], results: &[Type]) -> Results {
        let place = op.is_pure().then(|| Self::place_of(op, args));
        if let Some(earlier) = place.and_then(|place| self.recent[place])
            && self.function.op(earlier) == op
            && self.function.args(earlier) == args
            && self
                .function
                .results(earlier)
                .map(|result| self.ty(result))
                .eq(results.iter().copied())
            && self.is_available(self.function.block_of(earlier))
        {
            return self.function.results(earlier);
        }
        let inst = self.function.append(self.block, op, args, results);
        self.function.set_position(inst, self.position);
        if let Some(place) = place {
            self.recent[place] = Some(inst);
        }
        self.function.results(inst)
    }

    fn place_of(op: Op, args: &[Value]) -> usize {
        use std::hash::BuildHasher;
        rustc_hash::FxBuildHasher.hash_one((op, args)) as usize % REMEMBERED
    }

    fn is_available(&self, home: Block) -> bool {
        home == self.block || self.dominators.is_some_and(|tree| tree.dominates(home, self.block))
    }
}

/// Shorthands.
impl Editor<'_> {
    /// A value's type.
    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    /// The bits of a constant.
    #[inline]
    pub fn as_number(&self, value: Value) -> Option<i64> {
        self.function.as_number(value)
    }

    /// The operation and the operands that define a value.
    #[inline]
    pub fn producer(&self, value: Value) -> Option<(Op, &[Value])> {
        let inst = self.function.producer(value)?;
        Some((self.function.op(inst), self.function.args(inst)))
    }

    /// A constant.
    #[inline]
    pub fn number(&mut self, ty: Type, bits: i64) -> Value {
        self.function.number(ty, bits)
    }

    /// An operation on two values whose result has the type of the first.
    #[inline]
    pub fn binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        self.emit(op, &[left, right], self.ty(left))
    }

    /// An operation on a value and a constant of its type.
    #[inline]
    pub fn with_number(&mut self, op: Op, left: Value, right: i64) -> Value {
        let right = self.number(self.ty(left), right);
        self.binary(op, left, right)
    }

    /// `0 - value`.
    pub fn negate(&mut self, value: Value) -> Value {
        let zero = self.number(self.ty(value), 0);
        self.binary(Op::Sub, zero, value)
    }

    /// Compares two values.
    pub fn compare(&mut self, condition: IntCondition, left: Value, right: Value) -> Value {
        self.emit(Op::ICmp(condition), &[left, right], Type::I1)
    }

    /// Compares a value with a constant.
    pub fn compare_with(&mut self, condition: IntCondition, left: Value, right: i64) -> Value {
        let right = self.number(self.ty(left), right);
        self.compare(condition, left, right)
    }

    /// Chooses between two values.
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(Op::Select, &[condition, if_true, if_false], self.ty(if_true))
    }

    /// An integer at another width: truncated, or widened by `extend`.
    pub fn resize(&mut self, extend: Op, value: Value, ty: Type) -> Value {
        match self.ty(value).bits().cmp(&ty.bits()) {
            std::cmp::Ordering::Less => self.emit(extend, &[value], ty),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.emit(Op::Trunc, &[value], ty),
        }
    }

    /// The address `bytes` past `address`, which is a pointer or a legalised one.
    pub fn offset(&mut self, address: Value, bytes: i32) -> Value {
        if self.ty(address).is_pointer() {
            let bytes = self.number(Type::I32, bytes.into());
            self.binary(Op::Offset, address, bytes)
        } else {
            self.with_number(Op::Add, address, bytes.into())
        }
    }

    /// Loads from `bytes` past `address`. The alignment of `access` is that of `address`.
    pub fn load(&mut self, ty: Type, address: Value, bytes: i32, access: Access) -> Value {
        let address = self.offset(address, bytes);
        self.emit(Op::Load(access.with_align(access.align().at(bytes.into()))), &[address], ty)
    }

    /// Stores at `bytes` past `address`. The alignment of `access` is that of `address`.
    pub fn store(&mut self, value: Value, address: Value, bytes: i32, access: Access) {
        let address = self.offset(address, bytes);
        let access = access.with_align(access.align().at(bytes.into()));
        self.emit_exactly(Op::Store(access), &[address, value], &[]);
    }
}
