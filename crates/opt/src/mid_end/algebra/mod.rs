//! Algebraic simplification: rewrites each instruction in the light of those that make its operands.
//!
//! The rules here come before the [`Editor`]'s, which the back end shares. Each looks a fixed
//! number of instructions deep and gives no more than it makes dead, so one walk is linear.

mod arithmetic;
mod casts;
mod compare;
mod floats;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use tombolo_ir::{Block, Def, Effects, Function, Hints, Inst, Op, Type, Value};

use super::fields::byte_count;
use super::fold::{constant, evaluate};
use super::graph::Inflow;
use super::program::{Program, all_insts, applied, is_simple};
use crate::{Editor, Facts, Rewrite, Uses};

/// How many rules may be at work at once, each on what the one before emits.
const DEEPEST: u32 = 6;

pub(super) fn simplify_algebra(function: &mut Function, program: &Program<'_>) -> bool {
    let is_division = |&inst: &Inst| matches!(function.op(inst), Op::SDiv | Op::UDiv);
    let key = |inst| (function.op(inst), function.args(inst)[0], function.args(inst)[1]);
    let inflow = Inflow::new(function);
    let mut algebra = Algebra {
        divisions: all_insts(function).filter(is_division).map(key).collect(),
        uses: Uses::new(function),
        editor: Editor::new(function),
        program,
        inverted: Vec::new(),
        depth: 0,
        has_changed: false,
    };
    let mut insts = Vec::new();
    for block in algebra.editor.function().blocks() {
        algebra.learn_params(&inflow, block);
        algebra.editor.open(block, &mut insts);
        for &inst in &insts {
            algebra.editor.stand_for(inst);
            algebra.editor.apply_replacements(inst);
            match algebra.visit(inst) {
                Rewrite::Keep => algebra.editor.function_mut().push_inst(block, inst),
                Rewrite::Remove => algebra.has_changed = true,
            }
        }
    }
    for &block in &algebra.inverted {
        algebra.editor.function_mut().edges_mut(block).swap(0, 1);
    }
    algebra.has_changed || !algebra.inverted.is_empty()
}

struct Algebra<'a> {
    editor: Editor<'a>,
    program: &'a Program<'a>,
    uses: Uses,
    divisions: FxHashSet<(Op, Value, Value)>,
    /// The blocks whose edges are to be exchanged, once the walk no longer needs their indices.
    inverted: Vec<Block>,
    depth: u32,
    has_changed: bool,
}

impl Algebra<'_> {
    fn learn_params(&mut self, inflow: &Inflow, block: Block) {
        let function = self.editor.function();
        for index in (0..function.params(block).len()).filter(|_| !inflow.is_header(block)) {
            let function = self.editor.function();
            let args = inflow.to(block).iter().map(|edge| edge.of(function).args()[index]);
            let param = function.params(block)[index];
            if let Some(facts) = args.map(|arg| self.editor.facts(arg)).reduce(Facts::either)
                && self.ty(param).is_int()
            {
                self.editor.assume(param, facts);
            }
        }
    }

    fn visit(&mut self, inst: Inst) -> Rewrite {
        let function = self.editor.function();
        let (op, mut results) = (function.op(inst), function.results(inst));
        let (1, true) = (results.len(), op.is_pure() || matches!(op, Op::Load(_))) else {
            return self.statement(inst);
        };
        let result = results.next().expect("there is one");
        match self.expression(inst, self.ty(result)) {
            Some(value) => {
                self.editor.replace(result, value);
                Rewrite::Remove
            }
            None => Rewrite::Keep,
        }
    }

    /// A value that stands for an instruction's only result. Else the instruction may have changed.
    fn expression(&mut self, inst: Inst, ty: Type) -> Option<Value> {
        let function = self.editor.function();
        if let Some(def) = evaluate(self.program, function, inst, |it| constant(function, it)) {
            return Some(self.editor.function_mut().constant(ty, def));
        }
        let (mut op, mut hints) = (function.op(inst), function.hints(inst));
        let mut args = SmallVec::<[Value; 4]>::from_slice(function.args(inst));
        let is_plain = is_simple(ty) && args.iter().all(|&arg| is_simple(function.ty(arg)));
        if !is_plain || !op.is_pure() || op.keeps_constants() {
            return None;
        }
        self.order_operands(&mut op, &mut args);
        if op == Op::Sub
            && let Some(number) = self.editor.as_number(args[1])
        {
            // Done here, the sum keeps its hint.
            let negated = self.editor.number(ty, number.wrapping_neg());
            hints &= if negated == args[1] { Hints::empty() } else { Hints::NO_SIGNED_WRAP };
            (op, args[1]) = (Op::Add, negated);
        }
        let before = (op, args.clone());
        let value =
            self.rule(op, &args, ty).or_else(|| self.editor.simplify(&mut op, &mut args, ty));
        if value.is_some() {
            return value;
        }
        let operand =
            |index: usize| (self.editor.facts(args[index]), self.editor.as_number(args[index]));
        let facts = Facts::of_result(op, ty, operand);
        if facts.possible_ones() == 0 {
            return Some(self.editor.number(ty, 0));
        }
        let function = self.editor.function_mut();
        self.has_changed |= function.op(inst) != op || function.args(inst) != &args[..];
        function.set_op(inst, op);
        function.set_args(inst, &args);
        function.set_hints(inst, if (op, args) == before { hints } else { Hints::empty() });
        let result = function.result(inst);
        self.editor.assume(result, facts);
        None
    }

    /// Puts a constant on the right, and a number in place of what is unspecified.
    fn order_operands(&mut self, op: &mut Op, args: &mut [Value]) {
        for arg in args.iter_mut().filter(|_| *op != Op::Select) {
            if self.editor.function().def(*arg) == Def::Undefined {
                *arg = self.editor.number(self.ty(*arg), 0);
            }
        }
        let is_constant = |value| self.editor.function().def(value).is_constant();
        if let [left, right] = args
            && is_constant(*left)
            && !is_constant(*right)
            && (op.commutes() || matches!(op, Op::ICmp(_)))
        {
            std::mem::swap(left, right);
            if let Op::ICmp(test) = op {
                *test = test.swapped();
            }
        }
    }

    fn rule(&mut self, op: Op, args: &[Value], ty: Type) -> Option<Value> {
        if self.depth == DEEPEST {
            return None;
        }
        self.depth += 1;
        let value = match (op, args) {
            (Op::ICmp(test), &[left, right]) => self.compare(test, left, right),
            (Op::FCmp(test), &[left, right]) => self.compare_floats(test, left, right),
            _ if ty.is_float() && op != Op::Select && op != Op::Bitcast => self.float(op, args, ty),
            (Op::Select, &[flag, yes, no]) => self.select(flag, yes, no),
            (Op::Offset, &[base, bytes]) => self.offset(base, bytes),
            (_, &[value]) => self.cast(op, value, ty),
            (_, &[left, right]) if ty.is_int() => match self.editor.as_number(right) {
                Some(number) => self.with_number(op, left, number),
                None => self.binary(op, left, right),
            },
            _ => None,
        };
        self.depth -= 1;
        value
    }

    /// An instruction that has effects, or not exactly one result.
    fn statement(&mut self, inst: Inst) -> Rewrite {
        let function = self.editor.function();
        match (function.op(inst), function.args(inst)) {
            (Op::Branch, &[flag]) if let Some(opposite) = self.negated(flag) => {
                self.editor.function_mut().set_args(inst, &[opposite]);
                self.inverted.push(self.editor.block());
                Rewrite::Keep
            }
            (Op::MemCopy(access) | Op::MemMove(access), &[to, from, size]) if access.is_plain() => {
                let word = self.program.layout.pointer_size();
                match byte_count(function, size) {
                    Some(0) => Rewrite::Remove,
                    Some(size @ (1 | 2 | 4 | 8)) if access.align().bytes() >= size.min(word) => {
                        let ty = Type::int(8 * size).expect("a byte has bits");
                        let value = self.editor.load(ty, from, 0, access);
                        self.editor.store(value, to, 0, access);
                        Rewrite::Remove
                    }
                    _ => Rewrite::Keep,
                }
            }
            (Op::Call(_), _) => self.call(inst),
            (op, &[left, right]) if function.results(inst).len() == 2 && self.ty(left).is_int() => {
                let [wrapped, overflows] = [0, 1].map(|index| function.results(inst).at(index));
                let Some(values) = self.checked(op, left, right, self.uses.of(overflows) > 0)
                else {
                    return Rewrite::Keep;
                };
                self.editor.replace(wrapped, values.0);
                self.editor.replace(overflows, values.1);
                Rewrite::Remove
            }
            _ => Rewrite::Keep,
        }
    }

    /// Drops a call that does nothing, and the arguments that the callee ignores.
    fn call(&mut self, inst: Inst) -> Rewrite {
        let function = self.editor.function_mut();
        let Some((_, summary)) = self.program.callee(function, inst) else { return Rewrite::Keep };
        let is_used = function.results(inst).any(|result| self.uses.of(result) > 0);
        if !is_used && Effects::READS.contains(summary.effects) {
            return Rewrite::Remove;
        }
        for &index in &summary.unused_params {
            let nothing = function.undefined(function.ty(function.args(inst)[1 + index]));
            self.has_changed |=
                std::mem::replace(&mut function.args_mut(inst)[1 + index], nothing) != nothing;
        }
        Rewrite::Keep
    }
}

/// Shorthands.
impl Algebra<'_> {
    /// Emits an instruction, or what the rules make of it.
    fn emit(&mut self, mut op: Op, args: &[Value], ty: Type) -> Value {
        let mut args = SmallVec::<[Value; 4]>::from_slice(args);
        self.order_operands(&mut op, &mut args);
        self.rule(op, &args, ty).unwrap_or_else(|| self.editor.emit(op, &args, ty))
    }

    fn emit_binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        self.emit(op, &[left, right], self.ty(left))
    }

    fn emit_with_number(&mut self, op: Op, left: Value, right: i64) -> Value {
        let right = self.editor.number(self.ty(left), right);
        self.emit_binary(op, left, right)
    }

    fn ty(&self, value: Value) -> Type {
        self.editor.ty(value)
    }

    /// Whether a value dies with the instruction that is being simplified.
    fn is_sole(&self, value: Value) -> bool {
        self.uses.of(value) <= 1
    }

    fn applied(&self, op: Op, value: Value) -> Option<(Value, i64)> {
        applied(self.editor.function(), op, value)
    }

    fn operands(&self, op: Op, value: Value) -> Option<(Value, Value)> {
        match self.editor.producer(value)? {
            (found, &[left, right]) if found == op => Some((left, right)),
            _ => None,
        }
    }

    /// The operand of a value that `op` makes from one of a simple type.
    fn operand(&self, op: Op, value: Value) -> Option<Value> {
        match self.editor.producer(value)? {
            (found, &[operand]) if found == op && is_simple(self.ty(operand)) => Some(operand),
            _ => None,
        }
    }

    /// The flag that this one is the opposite of.
    fn negated(&self, flag: Value) -> Option<Value> {
        self.applied(Op::Xor, flag).filter(|it| it.1 == -1).map(|it| it.0)
    }

    fn is_not_negative(&self, value: Value) -> bool {
        self.editor.facts(value).unsigned_bits() < self.ty(value).bits()
    }
}
