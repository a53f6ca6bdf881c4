//! Reads the instructions that only compute: arithmetic, comparisons, conversions, aggregates.

use tombolo_ir::{Def, FloatCondition, Hints, IntCondition, Op, Type, Value};

use super::{Body, Outcome, Parts};
use crate::error::{Result, malformed};
use crate::types::{Shape, Ty};

/// How many instructions deep `freeze` looks for proof that it has nothing to do.
const FREEZE_DEPTH: u32 = 4;

impl Body<'_, '_> {
    /// Reads flags such as `nsw`. Those of fast math only permit, so they can be dropped.
    #[inline]
    pub(super) fn flags(&mut self) -> Hints {
        let mut hints = Hints::empty();
        while !matches!(self.input.peek(), b'i' | b'p')
            && let Some(hint) = self.input.eat_with(flag)
        {
            hints |= hint;
        }
        hints
    }

    #[inline]
    fn operand_pair(&mut self) -> Result<(Type, [Value; 2])> {
        let (ty, left) = self.typed_scalar()?;
        self.input.expect(b',')?;
        Ok((ty, [left, self.scalar(ty)?]))
    }

    pub(super) fn binary(&mut self, op: Op) -> Result<Outcome> {
        let hints = self.flags();
        let (ty, args) = self.operand_pair()?;
        Ok(Outcome::Scalar(ty, self.emit_with(hints, op, &args, ty)))
    }

    pub(super) fn float_binary(&mut self, op: Op) -> Result<Outcome> {
        let (mut ahead, mut may_fuse) = (self.input, false);
        while let Some(word) = ahead.eat_with(|word| flag(word).map(|_| word)) {
            may_fuse |= matches!(word, b"fast" | b"contract");
        }
        let outcome = self.binary(op)?;
        if may_fuse && let Outcome::Scalar(_, value) = outcome {
            self.contractible.extend(self.function.producer(value));
        }
        Ok(outcome)
    }

    pub(super) fn negate(&mut self) -> Result<Outcome> {
        self.flags();
        let (ty, value) = self.typed_scalar()?;
        Ok(Outcome::Scalar(ty, self.emit(Op::FNeg, &[value], ty)))
    }

    pub(super) fn compare_integers(&mut self) -> Result<Outcome> {
        self.input.eat_word("samesign");
        let Some(condition) = self.input.eat_with(int_condition) else {
            return self.input.expected("a comparison such as `eq`");
        };
        let (ty, args) = self.operand_pair()?;
        let flags = ty.with_lane(Type::I1);
        Ok(Outcome::Scalar(flags, self.emit(Op::ICmp(condition), &args, flags)))
    }

    pub(super) fn compare_floats(&mut self) -> Result<Outcome> {
        self.flags();
        let (start, word) = (self.input, self.input.take_word());
        let condition = float_condition(word);
        if condition.is_none() && !matches!(word, b"true" | b"false") {
            return start.expected("a comparison such as `oeq`");
        }
        let (ty, args) = self.operand_pair()?;
        let flags = ty.with_lane(Type::I1);
        let result = match condition {
            Some(condition) => self.emit(Op::FCmp(condition), &args, flags),
            None => self.function.number(flags, (word == b"true").into()),
        };
        Ok(Outcome::Scalar(flags, result))
    }

    pub(super) fn convert(&mut self, op: Op) -> Result<Outcome> {
        let hints = self.flags();
        let (from, value) = self.typed_scalar()?;
        self.input.expect_word("to")?;
        let to = self.scalar_type()?;
        let is_needless = op == Op::Bitcast && from == to;
        Ok(Outcome::Scalar(
            to,
            if is_needless { value } else { self.emit_with(hints, op, &[value], to) },
        ))
    }

    pub(super) fn select(&mut self) -> Result<Outcome> {
        self.flags();
        let (_, flag) = self.typed_scalar()?;
        self.input.expect(b',')?;
        let ty = self.ty()?;
        let mut parts = self.parts(ty)?;
        self.input.expect(b',')?;
        self.expect_type(ty)?;
        for (part, if_false) in parts.iter_mut().zip(self.parts(ty)?) {
            *part = self.emit_select(flag, *part, if_false);
        }
        Ok(Outcome::new(ty, parts))
    }

    /// A barrier pins unspecified bits down, and hides the hints behind them from later passes.
    pub(super) fn freeze(&mut self) -> Result<Outcome> {
        let ty = self.ty()?;
        let mut parts = self.parts(ty)?;
        for part in &mut parts {
            if self.def(*part) == Some(Def::Undefined) {
                *part = self.function.number(self.type_of(*part), 0);
            } else if !self.is_settled(*part, FREEZE_DEPTH) {
                *part = self.emit_barrier(&[*part])[0];
            }
        }
        Ok(Outcome::new(ty, parts))
    }

    /// Whether all uses of a value see the same bits, with nothing false assumed of them.
    /// That is so of whatever comes from memory or from another function.
    fn is_settled(&self, value: Value, depth: u32) -> bool {
        use Op::*;
        let inst = match self.def(value) {
            None | Some(Def::Undefined | Def::Vector(_)) => return false,
            Some(Def::Param(block)) => return block == self.function.entry(),
            Some(Def::Result(inst)) => inst,
            Some(_) => return true,
        };
        let args = self.function.args(inst);
        match self.function.op(inst) {
            // A slot's load may be replaced by what was stored, or by nothing.
            Load(_) => !matches!(self.def(args[0]), None | Some(Def::Slot(..))),
            Call(_) | Barrier | VaArg | Atomic(..) | CompareExchange(_) => true,
            FToS | FToU | ExtractLane | InsertLane => false,
            Shl | LShr | AShr
                if self
                    .as_number(args[1])
                    .is_none_or(|count| count as u64 >= self.type_of(value).bits().into()) =>
            {
                false
            }
            _ => {
                depth > 0
                    && self.function.hints(inst).is_empty()
                    && args.iter().all(|&arg| self.is_settled(arg, depth - 1))
            }
        }
    }

    pub(super) fn extract_value(&mut self) -> Result<Outcome> {
        let ty = self.ty()?;
        let parts = self.parts(ty)?;
        let (member, range) = self.member_path(ty)?;
        Ok(Outcome::new(member, Parts::from_slice(&parts[range])))
    }

    pub(super) fn insert_value(&mut self) -> Result<Outcome> {
        let ty = self.ty()?;
        let mut parts = self.parts(ty)?;
        self.input.expect(b',')?;
        let (at, inserted) = (self.input.at(), self.ty()?);
        let new = self.parts(inserted)?;
        let (member, range) = self.member_path(ty)?;
        self.context.types.expect_same(inserted, member, at)?;
        parts[range].copy_from_slice(&new);
        Ok(Outcome::new(ty, parts))
    }

    /// Reads indices into an aggregate, and gives the member's type and its range of scalars.
    fn member_path(&mut self, mut ty: Ty) -> Result<(Ty, std::ops::Range<usize>)> {
        let (types, mut first) = (&self.context.types, 0);
        self.input.expect(b',')?;
        loop {
            let (at, index) = (self.input.at(), self.input.number()?);
            let Some((_, member)) = types.member(ty, index) else {
                return malformed(at, format_args!("{} has no member {index}", types.spelling(ty)));
            };
            first += match types.shape(ty) {
                Some(Shape::Struct { fields, .. }) => {
                    fields[..index as usize].iter().map(|&field| types.leaf_count(field)).sum()
                }
                _ => index * types.leaf_count(member),
            };
            ty = member;
            if !self.input.eat_operand_comma() {
                return Ok((ty, first as usize..(first + types.leaf_count(ty)) as usize));
            }
        }
    }
}

fn flag(word: &[u8]) -> Option<Hints> {
    Some(match word {
        b"nsw" => Hints::NO_SIGNED_WRAP,
        b"nuw" => Hints::NO_UNSIGNED_WRAP,
        b"exact" => Hints::EXACT,
        b"disjoint" => Hints::DISJOINT,
        b"nneg" => Hints::NOT_NEGATIVE,
        b"fast" | b"nnan" | b"ninf" | b"nsz" | b"arcp" | b"contract" | b"afn" | b"reassoc" => {
            Hints::empty()
        }
        _ => return None,
    })
}

#[inline]
fn int_condition(word: &[u8]) -> Option<IntCondition> {
    Some(match word {
        b"eq" => IntCondition::Eq,
        b"ne" => IntCondition::Ne,
        b"slt" => IntCondition::Slt,
        b"sle" => IntCondition::Sle,
        b"sgt" => IntCondition::Sgt,
        b"sge" => IntCondition::Sge,
        b"ult" => IntCondition::Ult,
        b"ule" => IntCondition::Ule,
        b"ugt" => IntCondition::Ugt,
        b"uge" => IntCondition::Uge,
        _ => return None,
    })
}

pub(super) fn float_operation(word: &[u8]) -> Option<Op> {
    Some(match word {
        b"fadd" => Op::FAdd,
        b"fsub" => Op::FSub,
        b"fmul" => Op::FMul,
        b"fdiv" => Op::FDiv,
        b"frem" => Op::FRem,
        _ => return None,
    })
}

pub(super) fn float_condition(word: &[u8]) -> Option<FloatCondition> {
    Some(match word {
        b"oeq" => FloatCondition::Oeq,
        b"one" => FloatCondition::One,
        b"olt" => FloatCondition::Olt,
        b"ole" => FloatCondition::Ole,
        b"ogt" => FloatCondition::Ogt,
        b"oge" => FloatCondition::Oge,
        b"ord" => FloatCondition::Ord,
        b"ueq" => FloatCondition::Ueq,
        b"une" => FloatCondition::Une,
        b"ult" => FloatCondition::Ult,
        b"ule" => FloatCondition::Ule,
        b"ugt" => FloatCondition::Ugt,
        b"uge" => FloatCondition::Uge,
        b"uno" => FloatCondition::Uno,
        _ => return None,
    })
}
