//! The FPU's instructions. FPSCR decides at each run whether they work on registers or pairs.
//!
//! A form that the manual leaves undefined in the present mode is an illegal instruction, which
//! catches a missing mode switch. The vector and approximate operations are more exact than the
//! hardware's.

use std::cmp::Ordering;
use std::f64::consts::TAU;

use rustc_apfloat::ieee::{Double, Single};
use rustc_apfloat::{Float, Round, Status};
use tombolo_superh_isa::opcode::*;

use super::float::{Arithmetic, Native, square_root};
use super::{Decoded, Processor, Stop};
use crate::memory::check_alignment;
use crate::{FaultKind, Memory};

const ROUND_TO_ZERO: u32 = 1;
const FLUSH_DENORMALS: u32 = 1 << 18;
pub(crate) const DOUBLE_PRECISION: u32 = 1 << 19;
const PAIR_MOVES: u32 = 1 << 20;
const SECOND_BANK: u32 = 1 << 21;
pub(crate) const MODES: u32 = DOUBLE_PRECISION | PAIR_MOVES | SECOND_BANK;
pub(super) const ALL: u32 = (1 << 22) - 1;

/// The exceptions in the order of their bits, in each of three fields of FPSCR.
const EXCEPTIONS: [Status; 5] =
    [Status::INEXACT, Status::UNDERFLOW, Status::OVERFLOW, Status::DIV_BY_ZERO, Status::INVALID_OP];
const FLAG_FIELD: u32 = 2;
const ENABLE_FIELD: u32 = 7;
const CAUSE_FIELD: u32 = 12;

const SIGN: u32 = 1 << 31;

impl Processor {
    pub(super) fn set_fpscr(&mut self, value: u32) {
        let value = value & self.fpscr_bits;
        if (value ^ self.fpscr) & SECOND_BANK != 0 {
            std::mem::swap(&mut self.fr, &mut self.xf);
        }
        self.fpscr = value;
    }

    pub(super) fn execute_fpu(&mut self, memory: &mut Memory, inst: &Decoded) -> Result<(), Stop> {
        let (m, n) = (usize::from(inst.m), usize::from(inst.n));
        let (rm, rn, r0) = (self.r[m], self.r[n], self.r[0]);
        let double = self.fpscr & DOUBLE_PRECISION != 0;
        let size = if self.fpscr & PAIR_MOVES != 0 { 8 } else { 4 };
        match inst.opcode {
            FMOV => {
                let mut words = [0; 2];
                let source = self.moved(m);
                let words = &mut words[..source.len()];
                words.copy_from_slice(source);
                self.moved(n).copy_from_slice(words);
            }
            FLOAD => self.load_moved(memory, rm, n)?,
            FLOAD_INDEX => self.load_moved(memory, rm.wrapping_add(r0), n)?,
            FLOAD_INC => {
                self.load_moved(memory, rm, n)?;
                self.r[m] = rm.wrapping_add(size);
            }
            FSTORE => self.store_moved(memory, rn, m)?,
            FSTORE_INDEX => self.store_moved(memory, rn.wrapping_add(r0), m)?,
            FSTORE_DEC => {
                self.store_moved(memory, rn.wrapping_sub(size), m)?;
                self.r[n] = rn.wrapping_sub(size);
            }
            FSTS => self.fr[n] = self.fpul,
            FLDS => self.fpul = self.fr[m],
            FPCHG => self.set_fpscr(self.fpscr ^ DOUBLE_PRECISION),
            // GCC uses these four in either precision.
            FSCHG => self.set_fpscr(self.fpscr ^ PAIR_MOVES),
            FRCHG => self.set_fpscr(self.fpscr ^ SECOND_BANK),
            FNEG => self.fr[n] ^= SIGN,
            FABS => self.fr[n] &= !SIGN,
            FLDI0 if !double => self.fr[n] = 0,
            FLDI1 if !double => self.fr[n] = 1f32.to_bits(),
            _ => self.calculate(inst)?,
        }
        Ok(())
    }

    /// The words that `fmov` means by register `index`. An odd pair is one of the other bank.
    fn moved(&mut self, index: usize) -> &mut [u32] {
        match (self.fpscr & PAIR_MOVES != 0, index % 2) {
            (false, _) => &mut self.fr[index..=index],
            (true, 0) => &mut self.fr[index..][..2],
            (true, _) => &mut self.xf[index - 1..][..2],
        }
    }

    fn load_moved(&mut self, memory: &mut Memory, address: u32, n: usize) -> Result<(), Stop> {
        let words = self.moved(n);
        check_alignment(address, size_of_val(words))?;
        for (word, offset) in words.iter_mut().zip([0, 4]) {
            *word = memory.load::<4>(address + offset)?;
        }
        Ok(())
    }

    fn store_moved(&mut self, memory: &mut Memory, address: u32, m: usize) -> Result<(), Stop> {
        let words = self.moved(m);
        check_alignment(address, size_of_val(words))?;
        let mut stores = words.iter().zip([0, 4]);
        stores.try_for_each(|(&word, offset)| memory.store::<4>(address + offset, word))
    }

    /// Carries out an instruction that may raise exceptions.
    fn calculate(&mut self, inst: &Decoded) -> Result<(), FaultKind> {
        let toward_zero = self.fpscr & ROUND_TO_ZERO != 0;
        let mut arithmetic = Arithmetic {
            round: if toward_zero { Round::TowardZero } else { Round::NearestTiesToEven },
            flush: self.fpscr & FLUSH_DENORMALS != 0,
            raised: Status::OK,
        };
        let defined = if self.fpscr & DOUBLE_PRECISION == 0 {
            self.calculate_single(&mut arithmetic, inst)
        } else {
            self.calculate_double(&mut arithmetic, inst)
        };
        defined.ok_or(FaultKind::IllegalInstruction(inst.value as u16))?;

        let raised = EXCEPTIONS.iter().rev().map(|&it| u32::from(arithmetic.raised.contains(it)));
        let raised = raised.fold(0, |bits, bit| bits << 1 | bit);
        self.fpscr &= !(0x3f << CAUSE_FIELD);
        self.fpscr |= raised << CAUSE_FIELD | raised << FLAG_FIELD;
        if self.fpscr >> ENABLE_FIELD & raised == 0 {
            Ok(())
        } else {
            Err(FaultKind::FloatException)
        }
    }

    fn calculate_single(&mut self, arithmetic: &mut Arithmetic, inst: &Decoded) -> Option<()> {
        let (m, n) = (usize::from(inst.m), usize::from(inst.n));
        match inst.opcode {
            FMAC => {
                let operands = [0, m, n].map(|index| self.float::<Single>(index));
                let sum = arithmetic.apply(operands, |[a, b, c], round| a.mul_add_r(b, c, round));
                self.set_float(n, sum);
            }
            FSRRA => {
                let result = arithmetic.apply([self.float::<Single>(n)], |[square], _| {
                    Status::INEXACT.and(Single::from_host(square.to_host().sqrt().recip()))
                });
                self.set_float(n, result);
            }
            FSCA => {
                let (sine, cosine) = (f64::from(self.fpul & 0xffff) * TAU / 65536.0).sin_cos();
                self.set_float(2 * n, Single::from_host(sine));
                self.set_float(2 * n + 1, Single::from_host(cosine));
            }
            FIPR => {
                let [left, right] = [m, n].map(|index| self.fr[4 * index..][..4].iter().copied());
                self.fr[4 * n + 3] = inner_product(arithmetic, left.zip(right));
            }
            FTRV => {
                let products = [0, 1, 2, 3].map(|row| {
                    let (row, vector) = (self.xf[row..].iter().step_by(4), &self.fr[4 * n..]);
                    inner_product(arithmetic, row.copied().zip(vector.iter().copied()))
                });
                self.fr[4 * n..][..4].copy_from_slice(&products);
            }
            _ => self.calculate_either::<Single>(arithmetic, inst)?,
        }
        Some(())
    }

    fn calculate_double(&mut self, arithmetic: &mut Arithmetic, inst: &Decoded) -> Option<()> {
        let (m, n) = (usize::from(inst.m), usize::from(inst.n));
        match inst.opcode {
            FCNVSD => {
                let wide: Double = arithmetic.convert(Single::from_bits(self.fpul.into()));
                self.set_float(2 * n, wide);
            }
            FCNVDS => {
                let narrow: Single = arithmetic.convert(self.float::<Double>(2 * m));
                self.fpul = narrow.to_bits() as u32;
            }
            _ if (m | n) % 2 == 0 => self.calculate_either::<Double>(arithmetic, inst)?,
            _ => return None,
        }
        Some(())
    }

    /// The instructions that both precisions have.
    fn calculate_either<F: Native>(
        &mut self,
        arithmetic: &mut Arithmetic,
        inst: &Decoded,
    ) -> Option<()> {
        let n = usize::from(inst.n);
        let operands @ [left, right] = [n, inst.m.into()].map(|index| self.float::<F>(index));
        match inst.opcode {
            FADD => self.set_float(n, arithmetic.apply(operands, |[a, b], r| a.add_r(b, r))),
            FSUB => self.set_float(n, arithmetic.apply(operands, |[a, b], r| a.sub_r(b, r))),
            FMUL => self.set_float(n, arithmetic.apply(operands, |[a, b], r| a.mul_r(b, r))),
            FDIV => self.set_float(n, arithmetic.apply(operands, |[a, b], r| a.div_r(b, r))),
            FSQRT => self.set_float(n, arithmetic.apply([left], |[a], r| square_root(a, r))),
            FLOAT => self.set_float::<F>(n, arithmetic.float(self.fpul as i32)),
            FTRC => self.fpul = arithmetic.truncate(right) as u32,
            FCMP_EQ => self.t = arithmetic.compare(left, right) == Some(Ordering::Equal),
            FCMP_GT => {
                let order = arithmetic.compare(left, right);
                arithmetic.raised.set(Status::INVALID_OP, order.is_none());
                self.t = order == Some(Ordering::Greater);
            }
            _ => return None,
        }
        Some(())
    }

    /// The number that starts at FR`index`, with its high word first.
    fn float<F: Float>(&self, index: usize) -> F {
        let words = self.fr[index..][..F::BITS / 32].iter();
        F::from_bits(words.fold(0, |bits, &word| bits << 32 | u128::from(word)))
    }

    fn set_float<F: Float>(&mut self, index: usize, value: F) {
        for (word, shift) in self.fr[index..][..F::BITS / 32].iter_mut().rev().zip([0, 32]) {
            *word = (value.to_bits() >> shift) as u32;
        }
    }
}

/// The sum of the products of pairs of single-precision numbers.
fn inner_product(arithmetic: &mut Arithmetic, pairs: impl Iterator<Item = (u32, u32)>) -> u32 {
    let sum = pairs.fold(-Double::ZERO, |sum, (left, right)| {
        let [a, b] = [left, right].map(|bits| arithmetic.convert(Single::from_bits(bits.into())));
        arithmetic.apply([a, b, sum], |[a, b, sum], round| a.mul_add_r(b, sum, round))
    });
    arithmetic.convert::<Double, Single>(sum).to_bits() as u32
}
