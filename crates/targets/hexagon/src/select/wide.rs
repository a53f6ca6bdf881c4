//! Operations on pairs: those that [`pairs`] has made, and those that stand for routines.

use tombolo_hexagon_isa::class;
use tombolo_hexagon_isa::opcode::{self, *};
use tombolo_ir::{Inst, Op, Results, Value};
use tombolo_isel::Error;
use tombolo_mir::{self as mir, Operand, VReg};
use tombolo_target::Opcode;

use super::Rules;
use super::emit::Operands;
use crate::pseudo::{COUNT_TRIP, HALF_OF, PAIR_OF};
use crate::{loops, pairs};

/// The instruction that does the work of a routine of libgcc.
pub(super) fn for_routine(routine: &str) -> Option<Opcode> {
    Some(match routine {
        "__ashldi3" => ASL_64,
        "__lshrdi3" => LSR_64,
        "__ashrdi3" => ASR_64,
        "__floatdisf" => CONVERT_D2SF,
        "__floatdidf" => CONVERT_D2DF,
        "__floatundisf" => CONVERT_UD2SF,
        "__floatundidf" => CONVERT_UD2DF,
        "__fixsfdi" => CONVERT_SF2D_CHOP,
        "__fixdfdi" => CONVERT_DF2D_CHOP,
        "__fixunssfdi" => CONVERT_SF2UD_CHOP,
        "__fixunsdfdi" => CONVERT_DF2UD_CHOP,
        _ => return None,
    })
}

/// The instruction that does `term`, and combines the result with its output by `opcode`.
fn accumulating(opcode: Opcode, term: Opcode) -> Option<Opcode> {
    const TERMS: [Opcode; 6] = [ASL_IMM_64, LSR_IMM_64, ROL_IMM_64, ASR_IMM_64, MPY_64, MPYU_64];
    let opcodes: &[Opcode] = match opcode {
        ADD_64 => &[
            ADD_ASL_IMM_64,
            ADD_LSR_IMM_64,
            ADD_ROL_IMM_64,
            ADD_ASR_IMM_64,
            ADD_MPY_64,
            ADD_MPYU_64,
        ],
        SUB_64 => &[
            SUB_ASL_IMM_64,
            SUB_LSR_IMM_64,
            SUB_ROL_IMM_64,
            SUB_ASR_IMM_64,
            SUB_MPY_64,
            SUB_MPYU_64,
        ],
        AND_64 => &[AND_ASL_IMM_64, AND_LSR_IMM_64, AND_ROL_IMM_64, AND_ASR_IMM_64],
        OR_64 => &[OR_ASL_IMM_64, OR_LSR_IMM_64, OR_ROL_IMM_64, OR_ASR_IMM_64],
        XOR_64 => &[XOR_ASL_IMM_64, XOR_LSR_IMM_64, XOR_ROL_IMM_64],
        _ => return None,
    };
    opcodes.get(TERMS.iter().position(|&it| it == term)?).copied()
}

impl<'a> Rules<'_, 'a> {
    pub(super) fn intrinsic(&mut self, name: &str, inst: Inst) -> Result<(), Error> {
        let (args, results) = (self.cx.ir().args(inst), self.cx.ir().results(inst));
        let selected = match pairs::instruction_named(name).or_else(|| for_routine(name)) {
            Some(opcode) => self.instruction(opcode, args, results),
            None if name == loops::COUNT => self.count_trip(args, results),
            None => None,
        };
        selected.ok_or_else(|| Error::unsupported(format!("on Hexagon, the intrinsic `{name}`")))
    }

    fn count_trip(&mut self, args: &[Value], mut results: Results) -> Option<()> {
        let (&[left], Some(result), None) = (args, results.next(), results.next()) else {
            return None;
        };
        let operands = [Operand::output(self.cx.reg(result)), self.input(left)];
        (self.size_of(left) == 4 && self.size_of(result) == 4)
            .then(|| self.pseudo(COUNT_TRIP, &operands))
    }

    /// Gives `None` if the operands or the results are not those of `opcode`.
    fn instruction(&mut self, opcode: Opcode, args: &[Value], results: Results) -> Option<()> {
        let first = results.clone().next()?;
        let class = opcode::row(opcode).operands()[0].class()?;
        match (class, results.len(), self.size_of(first)) {
            (class::PAIR, 2, 4) => {
                let (pair, inputs) = (self.new_pair(), self.inputs(opcode, args)?);
                self.compute(opcode, pair, &inputs);
                self.split(pair, results);
            }
            (class::PREDICATE, 1, 4) => {
                let (predicate, output) = (self.cx.output().add_vreg(class), self.cx.reg(first));
                let inputs = self.inputs(opcode, args)?;
                self.compute(opcode, predicate, &inputs);
                self.compute(MUX_IMM_IMM, output, &[Operand::input(predicate), 1.into(), 0.into()]);
            }
            (class::PAIR, 1, 8) | (class::GENERAL, 1, 4) => {
                let output = self.cx.reg(first);
                if let &[left, right] = args
                    && (self.absorb_pair(opcode, left, right, output).is_some()
                        || opcode != SUB_64
                            && self.absorb_pair(opcode, right, left, output).is_some())
                {
                    return Some(());
                }
                let inputs = self.inputs(opcode, args)?;
                self.compute(opcode, output, &inputs);
            }
            _ => return None,
        }
        Some(())
    }

    /// The inputs of `opcode`. Two words may stand for a pair.
    fn inputs(&mut self, opcode: Opcode, mut args: &[Value]) -> Option<Operands> {
        let mut inputs = Operands::new();
        for field in &opcode::row(opcode).operands()[1..] {
            let first = *args.split_off_first()?;
            inputs.push(match (field.class(), self.size_of(first)) {
                (None, _) => self.number(first).filter(|&it| field.accepts(it.into()))?.into(),
                (Some(class::PAIR), 4) => {
                    let high = *args.split_off_first().filter(|&&it| self.size_of(it) == 4)?;
                    let pair = self.new_pair();
                    self.join(&[first, high], pair);
                    Operand::input(pair)
                }
                (Some(class::GENERAL), 8) => return None,
                _ => self.input(first),
            });
        }
        args.is_empty().then_some(inputs)
    }

    /// The instruction on pairs that makes `value`, and its operands.
    fn pair_producer(&self, value: Value) -> Option<(Opcode, &'a [Value])> {
        let (Op::Intrinsic(name, _), args) = self.cx.producer(value)? else { return None };
        Some((pairs::instruction_named(self.cx.ir().name(name))?, args))
    }

    /// Makes `output = opcode(old, term)` one instruction, if `term` is a shift or a product.
    fn absorb_pair(&mut self, opcode: Opcode, old: Value, term: Value, output: VReg) -> Option<()> {
        self.cx.foldable(term).filter(|_| self.size_of(old) == 8 && self.size_of(term) == 8)?;
        let (inner, args) = self.pair_producer(term)?;
        let opcode = accumulating(opcode, inner)?;
        let (inputs, old) = (self.inputs(inner, args)?, self.cx.own_reg(old));
        self.accumulate(opcode, output, old, &inputs);
        Some(())
    }

    /// The comparison of two pairs whose outcome is `word`.
    pub(super) fn comparison_of_pairs(&self, word: Value) -> Option<(Opcode, [Value; 2])> {
        let (opcode @ (CMP_EQ_64 | CMP_GT_64 | CMP_GTU_64), &[left, right]) =
            self.pair_producer(word)?
        else {
            return None;
        };
        (self.size_of(left) == 8 && self.size_of(right) == 8).then_some((opcode, [left, right]))
    }

    /// Puts one or two words, the least significant first, into `output`.
    pub(super) fn join(&mut self, words: &[Value], output: VReg) {
        let &[low, high] = words else {
            let word = self.input(words[0]);
            return self.pseudo(mir::pseudo::COPY, &[Operand::output(output), word]);
        };
        let (opcode, inputs) =
            match (self.immediate(COMBINE_IMM_REG, high), self.immediate(COMBINE_REG_IMM, low)) {
                (Some(high), _) => (COMBINE_IMM_REG, [high, self.input(low)]),
                (_, Some(low)) => (COMBINE_REG_IMM, [self.input(high), low]),
                _ => {
                    let operands = [Operand::output(output), self.input(high), self.input(low)];
                    return self.pseudo(PAIR_OF, &operands);
                }
            };
        self.compute(opcode, output, &inputs);
    }

    /// The reverse of [`join`](Self::join).
    pub(super) fn split(&mut self, whole: VReg, words: Results) {
        let (is_pair, whole) = (words.len() == 2, Operand::input(whole));
        for (word, index) in words.zip(0..) {
            if self.cx.is_needed(word) {
                let word = self.cx.reg(word);
                match is_pair {
                    true => self.half_of(whole, index, word),
                    false => self.pseudo(mir::pseudo::COPY, &[Operand::output(word), whole]),
                }
            }
        }
    }

    pub(super) fn half_of(&mut self, pair: Operand, index: u8, output: VReg) {
        self.pseudo(HALF_OF, &[pair, Operand::output(output), i32::from(index).into()]);
    }

    /// Each word of a product has an instruction, and the two fit one packet.
    pub(super) fn multiply_wide(&mut self, op: Op, factors: &[Value], words: Results) {
        for (word, opcode) in words.zip([MPYI, if op == Op::WideSMul { MPY } else { MPYU }]) {
            if self.cx.is_needed(word) {
                let output = self.cx.reg(word);
                self.apply(opcode, output, factors);
            }
        }
    }
}
