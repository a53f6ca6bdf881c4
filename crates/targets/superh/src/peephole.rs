//! The short forms that depend on which registers were allocated, and J2's latencies.

use tombolo_machopt::{Tuning, Window};
use tombolo_mir::{Constant, Function, Inst, Operand, pseudo::COPY};
use tombolo_superh_isa::opcode::*;
use tombolo_superh_isa::reg::{R0, R15, units};
use tombolo_superh_isa::{Cpu, Variant, timing};
use tombolo_target::{Opcode, Reg, Row};

use crate::frame::is_general;
use crate::pseudo::LOAD_CONSTANT;

/// SuperH's [`Tuning`].
#[derive(Clone, Copy, Debug)]
pub struct Peepholes {
    cpu: Cpu,
}

impl Tuning for Peepholes {
    fn number(&self, function: &Function, inst: &Inst) -> Option<i64> {
        match (inst.opcode(), inst.operands()) {
            (MOV_IMM, &[Operand::Imm(value), _]) => Some(value.into()),
            (LOAD_CONSTANT, &[_, Operand::Constant(id)]) => match *function.constant(id) {
                Constant::Number(value) => Some((value as i32).into()),
                _ => None,
            },
            _ => None,
        }
    }

    fn fold_number(&self, inst: &Inst, known: Reg, value: i64) -> Option<Inst> {
        let (first, second) = two_registers(inst).filter(|(first, second)| first != second)?;
        let other = if known == first { second } else { first };
        let (opcode, value) = match inst.opcode() {
            COPY if is_general(first) => (MOV_IMM, value),
            CMP_EQ if value == 0 => return Some(build(TST, &[other.into(), other.into()])),
            CMP_EQ | TST if other == R0 => (with_immediate(inst.opcode()), value),
            AND | OR | XOR if known == first && other == R0 => {
                (with_immediate(inst.opcode()), value)
            }
            ADD if known == first => (ADD_IMM, value),
            SUB if known == first => (ADD_IMM, -value),
            _ => return None,
        };
        let expected = row(opcode).operands();
        let operands = [Operand::Imm(value as i32), other.into()];
        expected[0].accepts(value).then(|| build(opcode, &operands[..expected.len()]))
    }

    fn peephole(&self, window: &mut Window<'_>) {
        match window.get(0).opcode() {
            TST => self.count_down(window).or_else(|| self.test_high_bits(window)),
            AND | OR | XOR => self.combine_high_bits(window),
            ADD_IMM => fold_addition(window),
            STORE_B => pre_decrement(window, 1, STORE_B_DEC),
            STORE_W => pre_decrement(window, 2, STORE_W_DEC),
            STORE_L => pre_decrement(window, 4, STORE_L_DEC),
            FSTORE => pre_decrement(window, 4, FSTORE_DEC),
            _ => None,
        };
    }

    fn latency(&self, row: &Row) -> u32 {
        match row.timing() {
            timing::LOAD | timing::POP => 2,
            timing::MUL_16 | timing::FP_SINGLE => 3,
            timing::MUL_32 | timing::MUL_64 | timing::FP_DOUBLE | timing::FP_DIVIDE => 4,
            _ => 1,
        }
    }
}

impl Peepholes {
    /// The peepholes of a variant.
    pub fn new(variant: Variant) -> Self {
        Self { cpu: variant.cpu() }
    }

    /// `add #-1,n … tst n,n` becomes `dt n`.
    fn count_down(&self, window: &mut Window<'_>) -> Option<()> {
        let (counter, _) =
            two_registers(window.get(0)).filter(|(first, second)| first == second)?;
        let back = addition(window, counter, -1).filter(|_| self.cpu.has(DT))?;
        window.replace(0, build(DT, &[counter.into()]));
        window.remove(back);
        Some(())
    }

    /// `mov.w 128…255,c … tst c,x` becomes `mov x,r0; tst #imm,r0`, which needs no literal.
    fn test_high_bits(&self, window: &mut Window<'_>) -> Option<()> {
        let (first, second) =
            two_registers(window.get(0)).filter(|(first, second)| first != second)?;
        [(first, second), (second, first)].into_iter().find_map(|(mask, tested)| {
            let is_free = window.is_dead(units(R0) | units(mask));
            let value = self.high_byte(window, mask).filter(|_| is_free)?;
            through_r0(window, tested, value);
            Some(())
        })
    }

    /// `mov.w 128…255,r0 … and x,r0` becomes `mov x,r0; and #imm,r0`.
    fn combine_high_bits(&self, window: &mut Window<'_>) -> Option<()> {
        let (source, _) = two_registers(window.get(0)).filter(|&(m, n)| m != R0 && n == R0)?;
        let value = self.high_byte(window, R0)?;
        through_r0(window, source, value);
        Some(())
    }

    /// The number from 128 to 255 that was loaded into `reg` just for the last instruction.
    fn high_byte(&self, window: &Window<'_>, reg: Reg) -> Option<i32> {
        let load = window.get(window.last_to_touch(units(reg))?);
        let value = self.number(window.function(), load)?;
        (128..256).contains(&value).then_some(value as i32)
    }
}

fn build(opcode: Opcode, operands: &[Operand]) -> Inst {
    Inst::from_row(opcode, row(opcode), operands)
}

fn two_registers(inst: &Inst) -> Option<(Reg, Reg)> {
    let [first, second, ..] = inst.operands() else { return None };
    first.as_physical().zip(second.as_physical())
}

/// The `#imm,r0` form of a comparison or a logical operation.
fn with_immediate(opcode: Opcode) -> Opcode {
    match opcode {
        CMP_EQ => CMP_EQ_IMM,
        TST => TST_IMM,
        AND => AND_IMM,
        OR => OR_IMM,
        _ => XOR_IMM,
    }
}

/// Replaces the last instruction with its `#imm,r0` form, on a copy of `source`.
fn through_r0(window: &mut Window<'_>, source: Reg, value: i32) {
    window.replace(0, build(with_immediate(window.get(0).opcode()), &[value.into()]));
    window.insert(0, Inst::new(COPY, &[Operand::output(R0), source.into()]));
}

/// Where `add #amount,reg` stands, if it is the last to touch `reg`.
fn addition(window: &Window<'_>, reg: Reg, amount: i32) -> Option<usize> {
    window.last_to_touch(units(reg)).filter(|&back| {
        reg != R15
            && window.get(back).opcode() == ADD_IMM
            && window.get(back).operands()[0] == amount.into()
    })
}

/// Folds `add #imm,n` into an earlier addition to `n`, or into a load through it.
fn fold_addition(window: &mut Window<'_>) -> Option<()> {
    let [amount, reg, ..] = window.get(0).operands() else { return None };
    let (amount, reg) = (amount.as_imm()?, reg.as_physical().filter(|&reg| reg != R15)?);
    let back = window.last_to_touch(units(reg))?;
    let earlier = window.get(back);
    let post_increment = |opcode| {
        let (base, to) = two_registers(earlier).filter(|&(base, to)| base == reg && to != reg)?;
        Some(build(opcode, &[base.into(), to.into()]).marked(earlier.marks()))
    };
    let folded = match (earlier.opcode(), amount) {
        (LOAD_B, 1) => post_increment(LOAD_B_INC)?,
        (LOAD_W, 2) => post_increment(LOAD_W_INC)?,
        (LOAD_L, 4) => post_increment(LOAD_L_INC)?,
        (FLOAD, 4) => post_increment(FLOAD_INC)?,
        (ADD_IMM | MOV_IMM, _) => {
            let sum = i8::try_from(earlier.operands()[0].as_imm()? + amount).ok()?;
            build(earlier.opcode(), &[i32::from(sum).into(), reg.into()])
        }
        _ => return None,
    };
    window.replace(back, folded);
    window.remove(0);
    Some(())
}

/// `add #-size,n … mov m,@n` becomes `mov m,@-n`.
fn pre_decrement(window: &mut Window<'_>, size: i32, opcode: Opcode) -> Option<()> {
    let (value, base) = two_registers(window.get(0)).filter(|(value, base)| value != base)?;
    let back = addition(window, base, -size)?;
    window.replace(0, build(opcode, &[value.into(), base.into()]).marked(window.get(0).marks()));
    window.remove(back);
    Some(())
}
