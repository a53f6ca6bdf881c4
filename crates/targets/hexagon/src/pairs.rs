//! Keeps 64-bit integers in pairs of registers.
//!
//! ```text
//! v3 = add v1, v2     =>    v3' = intrinsic "ADD_64" v1', v2'
//! v4 = trunc v3             v3 = bitcast v3'
//!                           v4 = trunc v3
//! ```
//!
//! Legalisation splits every integer into words, but leaves a double whole. So each `i64` gets a
//! double as its *twin*, and an operation that a pair can do becomes an intrinsic on twins, named
//! after its instruction. What is as cheap on words stays too. Whichever form nothing needs dies
//! later. One walk.

use std::convert::Infallible;

use tombolo_hexagon_isa::opcode::{self, *};
use tombolo_ir::{Block, Def, Effects, Function, Hints, Inst, IntCondition, Op, Type, Value};
use tombolo_opt::{Editor, Rewrite};
use tombolo_target::Opcode;

const PAIR: Type = Type::F64;

/// The instructions that become intrinsics, the most frequent first.
#[rustfmt::skip]
const INSTRUCTIONS: [Opcode; 30] = [
    ADD_64, MPY_64, MPYU_64, XOR_64, ROL_IMM_64, SUB_64, ASR_IMM_64, LSR_IMM_64, ASL_IMM_64,
    AND_64, OR_64, SXTW_64, EXTRACTU_IMM_64, CMP_EQ_64, CMP_GT_64, CMP_GTU_64, ASL_64, LSR_64,
    ASR_64, NOT_64, NEG_64, ABS_64, MIN_64, MAX_64, MINU_64, MAXU_64, CL0_64, CT0_64, POPCOUNT_64,
    BREV_64,
];

/// The instruction of one of this pass's intrinsics.
pub(crate) fn instruction_named(name: &str) -> Option<Opcode> {
    INSTRUCTIONS.into_iter().find(|&it| opcode::row(it).name() == name)
}

#[derive(Clone, Copy)]
struct Twin {
    value: Value,
    /// Whether it is made as a pair, and not put together from words.
    is_native: bool,
}

struct Twins(Vec<Option<Twin>>);

pub(crate) fn keep_whole(function: &mut Function) {
    if (0..function.value_count()).all(|index| function.ty(Value::new(index)) != Type::I64) {
        return;
    }
    let (blocks, mut twins) = (function.blocks(), Twins(Vec::new()));
    let (mut editor, mut insts) = (Editor::new(function), Vec::new());
    for block in blocks {
        let mut is_first = true;
        let Ok(()) = editor.rewrite::<Infallible>(block, &mut insts, |editor, inst| {
            let mut pairing = Pairing { editor, twins: &mut twins };
            if std::mem::take(&mut is_first) {
                pairing.params(block);
                pairing.editor.apply_replacements(inst);
            }
            Ok(pairing.visit(inst))
        });
    }
}

struct Pairing<'a, 'f> {
    editor: &'a mut Editor<'f>,
    twins: &'a mut Twins,
}

impl Pairing<'_, '_> {
    fn known(&self, value: Value) -> Option<Twin> {
        *self.twins.0.get(value.index())?
    }

    fn is_native(&self, value: Value) -> bool {
        self.known(value).is_some_and(|twin| twin.is_native)
    }

    fn set_twin(&mut self, value: Value, twin: Value, is_native: bool) {
        if self.twins.0.len() <= value.index() {
            self.twins.0.resize(2 * self.editor.function().value_count(), None);
        }
        self.twins.0[value.index()] = Some(Twin { value: twin, is_native });
    }

    fn cast(&mut self, value: Value, ty: Type) -> Value {
        self.editor.emit_exactly(Op::Bitcast, &[value], &[ty]).at(0)
    }

    fn twin(&mut self, value: Value) -> Value {
        match (self.known(value), self.editor.function().def(value)) {
            (Some(twin), _) => twin.value,
            (_, def @ (Def::Number(_) | Def::Undefined)) => {
                self.editor.function_mut().constant(PAIR, def)
            }
            _ => self.cast(value, PAIR),
        }
    }

    /// Has the bits of `pair` take the place of `old`.
    fn replace(&mut self, old: Value, pair: Value) {
        let integer = self.cast(pair, Type::I64);
        self.set_twin(integer, pair, true);
        self.editor.replace(old, integer);
    }

    fn params(&mut self, block: Block) {
        let function = self.editor.function();
        if function.params(block).iter().all(|&param| function.ty(param) != Type::I64) {
            return;
        }
        let (mut params, is_entry) = (function.params(block).to_vec(), block == function.entry());
        for param in &mut params {
            match self.editor.ty(*param) {
                Type::I64 if is_entry => {
                    let twin = self.cast(*param, PAIR);
                    self.set_twin(*param, twin, true);
                }
                Type::I64 => {
                    let pair = self.editor.function_mut().add_param(block, PAIR);
                    self.replace(std::mem::replace(param, pair), pair);
                }
                _ => {}
            }
        }
        self.editor.function_mut().set_params(block, &params);
    }

    fn edges(&mut self) {
        let block = self.editor.block();
        for index in 0..self.editor.function().edges(block).len() {
            for position in 0..self.editor.function().edges(block)[index].args().len() {
                let arg = self.editor.function().edges(block)[index].args()[position];
                if self.editor.ty(arg) == Type::I64 {
                    let twin = self.twin(arg);
                    self.editor.function_mut().edges_mut(block)[index].args_mut()[position] = twin;
                }
            }
        }
    }

    fn visit(&mut self, inst: Inst) -> Rewrite {
        let function = self.editor.function();
        let (op, result) = (function.op(inst), function.results(inst).next());
        let is_wide = |value| function.ty(value) == Type::I64;
        match (op, function.args(inst), result) {
            _ if op.is_terminator() => self.edges(),
            (Op::Store(access), &[address, value], _)
                if self.is_native(value)
                    && access.align().bytes() >= 8
                    && access.ordering().is_none() =>
            {
                let twin = self.twin(value);
                self.editor.function_mut().set_args(inst, &[address, twin]);
            }
            (Op::ICmp(condition), &[left, right], Some(result))
                if self.is_native(left) || self.is_native(right) =>
            {
                if let Some(flag) = self.compare(condition, left, right) {
                    self.editor.replace(result, flag);
                    return Rewrite::Remove;
                }
            }
            (_, _, Some(result)) if is_wide(result) => return self.define(inst, result),
            _ => {}
        }
        Rewrite::Keep
    }

    fn define(&mut self, inst: Inst, result: Value) -> Rewrite {
        let twin = self.operation(inst);
        let is_kept = twin.is_none() || self.is_cheap_on_words(inst);
        match twin {
            Some(pair) if !is_kept => self.replace(result, pair),
            _ => {
                let block = self.editor.block();
                self.editor.function_mut().push_inst(block, inst);
                let is_native =
                    twin.is_some() || matches!(self.editor.function().op(inst), Op::Call(_));
                // Here, so that no loop puts the same words together again and again.
                let twin = twin.unwrap_or_else(|| self.cast(result, PAIR));
                self.set_twin(result, twin, is_native);
            }
        }
        Rewrite::Remove
    }

    /// Whether an operation with one word of its operand gives all of the result.
    fn is_cheap_on_words(&self, inst: Inst) -> bool {
        let function = self.editor.function();
        let number = function.args(inst).get(1).and_then(|&it| function.as_number(it));
        match (function.op(inst), number) {
            (Op::Shl | Op::LShr | Op::AShr, Some(count)) => count >= 32,
            (Op::And, Some(mask)) => mask >> 32 == 0,
            (op, _) => op == Op::SExt,
        }
    }

    fn emit(&mut self, opcode: Opcode, args: &[Value], ty: Type) -> Value {
        let name = self.editor.function_mut().add_name(opcode::row(opcode).name());
        self.editor.emit_exactly(Op::Intrinsic(name, Effects::empty()), args, &[ty]).at(0)
    }

    fn on_twins<const N: usize>(&mut self, opcode: Opcode, args: [Value; N]) -> Value {
        let twins = args.map(|arg| self.twin(arg));
        self.emit(opcode, &twins, PAIR)
    }

    fn with_count(&mut self, opcode: Opcode, value: Value, count: i64) -> Value {
        let args = [self.twin(value), self.editor.number(Type::I32, count & 63)];
        self.emit(opcode, &args, PAIR)
    }

    /// The twin of the result of `inst`, if pairs are the better way to it.
    fn operation(&mut self, inst: Inst) -> Option<Value> {
        use Op::*;
        let function = self.editor.function();
        let (op, args) = (function.op(inst), function.args(inst));
        let (first, last) = (*args.first()?, *args.last()?);
        let middle = args[args.len() / 2];
        let number = function.as_number(last);
        let is_native = args.iter().any(|&arg| self.is_native(arg));
        let pick = |ops: [Op; 3], opcodes: [Opcode; 3]| {
            ops.iter().position(|&it| it == op).map(|index| opcodes[index])
        };
        Some(match (op, number) {
            (Load(access), _) if access.align().bytes() >= 8 && access.ordering().is_none() => {
                self.editor.emit_exactly(op, &[first], &[PAIR]).at(0)
            }
            (Bitcast, _) if function.ty(first) == PAIR => first,
            (SExt, _) if function.ty(first).bits() <= 32 => {
                let word = self.editor.resize(SExt, first, Type::I32);
                self.emit(SXTW_64, &[word], PAIR)
            }
            (Add, _) => self.on_twins(ADD_64, [first, last]),
            (Sub, _) if function.as_number(first) == Some(0) => self.on_twins(NEG_64, [last]),
            (Sub, _) => self.on_twins(SUB_64, [first, last]),
            (Mul, _) => self.multiply(first, last)?,
            (Shl | LShr | AShr, None) => {
                let opcode = pick([Shl, LShr, AShr], [ASL_64, LSR_64, ASR_64])?;
                let args = [self.twin(first), self.editor.resize(ZExt, last, Type::I32)];
                self.emit(opcode, &args, PAIR)
            }
            (SMin, _) => self.on_twins(MIN_64, [first, last]),
            (SMax, _) => self.on_twins(MAX_64, [first, last]),
            (UMin, _) => self.on_twins(MINU_64, [first, last]),
            (UMax, _) => self.on_twins(MAXU_64, [first, last]),
            (Abs, _) => self.on_twins(ABS_64, [first]),
            (BitReverse, _) => self.on_twins(BREV_64, [first]),
            (LeadingZeros | TrailingZeros | CountOnes, _) => {
                let opcode =
                    pick([LeadingZeros, TrailingZeros, CountOnes], [CL0_64, CT0_64, POPCOUNT_64])?;
                let twin = self.twin(first);
                let count = self.emit(opcode, &[twin], Type::I32);
                let count = self.editor.resize(ZExt, count, Type::I64);
                self.cast(count, PAIR)
            }
            _ if !is_native => return None,
            (Shl | LShr | AShr, Some(count)) => {
                let opcode = pick([Shl, LShr, AShr], [ASL_IMM_64, LSR_IMM_64, ASR_IMM_64])?;
                self.with_count(opcode, first, count)
            }
            (FunnelLeft, Some(count)) if first == middle => {
                self.with_count(ROL_IMM_64, first, count)
            }
            (FunnelRight, Some(count)) if first == middle => {
                self.with_count(ROL_IMM_64, first, count.wrapping_neg())
            }
            (Xor, Some(-1)) => self.on_twins(NOT_64, [first]),
            (And, Some(mask @ 1..)) if mask & mask.wrapping_add(1) == 0 => {
                let [width, start] =
                    [mask.count_ones(), 0].map(|it| self.editor.number(Type::I32, it.into()));
                let twin = self.twin(first);
                self.emit(EXTRACTU_IMM_64, &[twin, width, start], PAIR)
            }
            (And | Or | Xor, _) => {
                self.on_twins(pick([And, Or, Xor], [AND_64, OR_64, XOR_64])?, [first, last])
            }
            (Select, _) => {
                let args = [first, self.twin(middle), self.twin(last)];
                self.editor.emit_exactly(Select, &args, &[PAIR]).at(0)
            }
            _ => return None,
        })
    }

    /// The product of two factors that each fit a word. Others are multiplied word by word.
    fn multiply(&mut self, left: Value, right: Value) -> Option<Value> {
        let [(left_signed, left_unsigned), (right_signed, right_unsigned)] =
            [left, right].map(|factor| self.fits_word(factor));
        let opcode = match () {
            () if left_signed && right_signed => MPY_64,
            () if left_unsigned && right_unsigned => MPYU_64,
            () => return None,
        };
        let words = [left, right].map(|factor| self.editor.resize(Op::ZExt, factor, Type::I32));
        Some(self.emit(opcode, &words, PAIR))
    }

    /// Whether `value` is its low word with the sign extended, and whether with zeros.
    fn fits_word(&self, value: Value) -> (bool, bool) {
        let function = self.editor.function();
        if let Some(number) = function.as_number(value) {
            return (i32::try_from(number).is_ok(), u32::try_from(number).is_ok());
        }
        let Some(inst) = function.producer(value) else { return (false, false) };
        let args = function.args(inst);
        let number = args.get(1).and_then(|&it| function.as_number(it));
        let unsigned_bits = match (function.op(inst), number) {
            (Op::SExt, _) => return (function.ty(args[0]).bits() <= 32, false),
            (Op::AShr, Some(32..64)) => return (true, false),
            (Op::ZExt, _) => {
                let has_spare_bit = function.hints(inst).contains(Hints::NOT_NEGATIVE);
                function.ty(args[0]).bits() - u32::from(has_spare_bit)
            }
            (Op::LShr, Some(count @ 0..64)) => 64 - count as u32,
            (Op::And, Some(mask)) => 64 - mask.leading_zeros(),
            _ => 64,
        };
        (unsigned_bits < 32, unsigned_bits <= 32)
    }

    fn compare(&mut self, condition: IntCondition, left: Value, right: Value) -> Option<Value> {
        use IntCondition::*;
        // The high word alone tells the sign.
        if let (Slt | Sge, Some(0)) | (Sgt | Sle, Some(-1)) =
            (condition, self.editor.as_number(right))
        {
            return None;
        }
        let opcode = match condition {
            Eq | Ne => CMP_EQ_64,
            _ if condition.is_signed() => CMP_GT_64,
            _ => CMP_GTU_64,
        };
        let values =
            if matches!(condition, Slt | Ult | Sge | Uge) { [right, left] } else { [left, right] };
        let twins = values.map(|value| self.twin(value));
        let outcome = self.emit(opcode, &twins, Type::I32);
        let holds = if matches!(condition, Eq | Sgt | Ugt | Slt | Ult) { Ne } else { Eq };
        Some(self.editor.compare_with(holds, outcome, 0))
    }
}
