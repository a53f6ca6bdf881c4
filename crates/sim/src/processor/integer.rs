//! The instructions that compiled integer code is made of.

use std::slice::Iter;

use tombolo_superh_isa::opcode::*;

use super::{Decoded, Processor, Stop};
use crate::Memory;

impl Processor {
    /// Carries out a block's instructions, up to and with the first that stops. `pc` is the address
    /// after the block.
    ///
    /// The loop is here and not in the caller so that an instruction that goes well has no result
    /// to build and test.
    #[inline(always)]
    pub(crate) fn execute(
        &mut self,
        memory: &mut Memory,
        instructions: &mut Iter<'_, Decoded>,
    ) -> Result<(), Stop> {
        for inst in instructions {
            let (m, n, value) = (usize::from(inst.m & 15), usize::from(inst.n & 15), inst.value);
            let (rm, rn) = (self.r[m], self.r[n]);
            match inst.opcode {
                MOV => self.r[n] = rm,
                MOV_IMM => self.r[n] = value,
                MOVA => self.r[0] = value,
                MOVT => self.r[n] = self.t.into(),
                SWAP_B => self.r[n] = rm & 0xffff_0000 | u32::from((rm as u16).swap_bytes()),
                SWAP_W => self.r[n] = rm.rotate_left(16),
                XTRCT => self.r[n] = rm << 16 | rn >> 16,
                EXTU_B => self.r[n] = rm & 0xff,
                EXTU_W => self.r[n] = rm & 0xffff,
                EXTS_B => self.r[n] = rm as i8 as u32,
                EXTS_W => self.r[n] = rm as i16 as u32,

                LOAD_B => self.r[n] = memory.load::<1>(rm)?,
                LOAD_W => self.r[n] = memory.load::<2>(rm)?,
                LOAD_L => self.r[n] = memory.load::<4>(rm)?,
                LOAD_B_INC => self.r[n] = self.pop::<1>(memory, m)?,
                LOAD_W_INC => self.r[n] = self.pop::<2>(memory, m)?,
                LOAD_L_INC => self.r[n] = self.pop::<4>(memory, m)?,
                LOAD_B_DISP => self.r[0] = memory.load::<1>(rm.wrapping_add(value))?,
                LOAD_W_DISP => self.r[0] = memory.load::<2>(rm.wrapping_add(value))?,
                LOAD_L_DISP => self.r[n] = memory.load::<4>(rm.wrapping_add(value))?,
                LOAD_B_INDEX => self.r[n] = memory.load::<1>(rm.wrapping_add(self.r[0]))?,
                LOAD_W_INDEX => self.r[n] = memory.load::<2>(rm.wrapping_add(self.r[0]))?,
                LOAD_L_INDEX => self.r[n] = memory.load::<4>(rm.wrapping_add(self.r[0]))?,
                LOAD_B_GBR => self.r[0] = memory.load::<1>(self.gbr.wrapping_add(value))?,
                LOAD_W_GBR => self.r[0] = memory.load::<2>(self.gbr.wrapping_add(value))?,
                LOAD_L_GBR => self.r[0] = memory.load::<4>(self.gbr.wrapping_add(value))?,
                LOAD_W_PC => self.r[n] = memory.load::<2>(value)?,
                LOAD_L_PC => self.r[n] = memory.load::<4>(value)?,

                STORE_B => memory.store::<1>(rn, rm)?,
                STORE_W => memory.store::<2>(rn, rm)?,
                STORE_L => memory.store::<4>(rn, rm)?,
                STORE_B_DEC => self.push::<1>(memory, n, rm)?,
                STORE_W_DEC => self.push::<2>(memory, n, rm)?,
                STORE_L_DEC => self.push::<4>(memory, n, rm)?,
                STORE_B_DISP => memory.store::<1>(rn.wrapping_add(value), self.r[0])?,
                STORE_W_DISP => memory.store::<2>(rn.wrapping_add(value), self.r[0])?,
                STORE_L_DISP => memory.store::<4>(rn.wrapping_add(value), rm)?,
                STORE_B_INDEX => memory.store::<1>(rn.wrapping_add(self.r[0]), rm)?,
                STORE_W_INDEX => memory.store::<2>(rn.wrapping_add(self.r[0]), rm)?,
                STORE_L_INDEX => memory.store::<4>(rn.wrapping_add(self.r[0]), rm)?,
                STORE_B_GBR => memory.store::<1>(self.gbr.wrapping_add(value), self.r[0])?,
                STORE_W_GBR => memory.store::<2>(self.gbr.wrapping_add(value), self.r[0])?,
                STORE_L_GBR => memory.store::<4>(self.gbr.wrapping_add(value), self.r[0])?,

                ADD => self.r[n] = rn.wrapping_add(rm),
                ADD_IMM => self.r[n] = rn.wrapping_add(value),
                ADDC => (self.r[n], self.t) = rn.carrying_add(rm, self.t),
                ADDV => (self.r[n], self.t) = unsigned((rn as i32).overflowing_add(rm as i32)),
                SUB => self.r[n] = rn.wrapping_sub(rm),
                SUBC => (self.r[n], self.t) = rn.borrowing_sub(rm, self.t),
                SUBV => (self.r[n], self.t) = unsigned((rn as i32).overflowing_sub(rm as i32)),
                NEG => self.r[n] = rm.wrapping_neg(),
                NEGC => (self.r[n], self.t) = 0u32.borrowing_sub(rm, self.t),
                DT => (self.r[n], self.t) = (rn.wrapping_sub(1), rn == 1),
                DIV0S => (self.q, self.m, self.t) = (top(rn), top(rm), top(rn ^ rm)),
                DIV0U => (self.q, self.m, self.t) = (false, false, false),
                DIV1 => self.divide_step(m, n),
                MULU_W => self.macl = (rn & 0xffff) * (rm & 0xffff),
                MULS_W => self.macl = (i32::from(rn as i16) * i32::from(rm as i16)) as u32,
                MUL_L => self.macl = rn.wrapping_mul(rm),
                DMULU_L => self.set_mac((u64::from(rn) * u64::from(rm)) as i64),
                DMULS_L => self.set_mac(signed_product(rn, rm)),
                MAC_W => self.multiply_accumulate::<2>(memory, m, n)?,
                MAC_L => self.multiply_accumulate::<4>(memory, m, n)?,

                CMP_EQ => self.t = rn == rm,
                CMP_EQ_IMM => self.t = self.r[0] == value,
                CMP_HS => self.t = rn >= rm,
                CMP_GE => self.t = rn as i32 >= rm as i32,
                CMP_HI => self.t = rn > rm,
                CMP_GT => self.t = rn as i32 > rm as i32,
                CMP_PZ => self.t = rn as i32 >= 0,
                CMP_PL => self.t = rn as i32 > 0,
                CMP_STR => self.t = (rn ^ rm).to_le_bytes().contains(&0),
                TST => self.t = rn & rm == 0,
                TST_IMM => self.t = self.r[0] & value == 0,

                AND => self.r[n] = rn & rm,
                AND_IMM => self.r[0] &= value,
                XOR => self.r[n] = rn ^ rm,
                XOR_IMM => self.r[0] ^= value,
                OR => self.r[n] = rn | rm,
                OR_IMM => self.r[0] |= value,
                NOT => self.r[n] = !rm,

                SHLL | SHAL => (self.r[n], self.t) = (rn << 1, top(rn)),
                SHLR => (self.r[n], self.t) = (rn >> 1, bottom(rn)),
                SHAR => (self.r[n], self.t) = ((rn as i32 >> 1) as u32, bottom(rn)),
                ROTL => (self.r[n], self.t) = (rn.rotate_left(1), top(rn)),
                ROTR => (self.r[n], self.t) = (rn.rotate_right(1), bottom(rn)),
                ROTCL => (self.r[n], self.t) = (rn << 1 | u32::from(self.t), top(rn)),
                ROTCR => (self.r[n], self.t) = (rn >> 1 | u32::from(self.t) << 31, bottom(rn)),
                SHLL2 => self.r[n] = rn << 2,
                SHLR2 => self.r[n] = rn >> 2,
                SHLL8 => self.r[n] = rn << 8,
                SHLR8 => self.r[n] = rn >> 8,
                SHLL16 => self.r[n] = rn << 16,
                SHLR16 => self.r[n] = rn >> 16,
                SHAD => self.r[n] = shift_either_way((rn as i32).into(), rm),
                SHLD => self.r[n] = shift_either_way(rn.into(), rm),

                BT | BT_S if self.t => self.jump(value),
                BF | BF_S if !self.t => self.jump(value),
                BT | BT_S | BF | BF_S | NOP => {}
                BRA => self.jump(value),
                BRAF => self.jump(self.pc.wrapping_add(rm)),
                JMP => self.jump(rm),
                BSR => self.call(value),
                BSRF => self.call(self.pc.wrapping_add(rm)),
                JSR => self.call(rm),
                RTS => self.jump(self.pr),

                CLRT => self.t = false,
                SETT => self.t = true,
                STS_MACH => self.r[n] = self.mach,
                STS_MACL => self.r[n] = self.macl,
                STS_PR_DEC => self.push::<4>(memory, n, self.pr)?,
                LDS_PR_INC => self.pr = self.pop::<4>(memory, m)?,

                _ => self.execute_control(memory, inst)?,
            }
        }
        Ok(())
    }

    /// Reads at `@Rm+`.
    #[inline(always)]
    pub(super) fn pop<const SIZE: usize>(
        &mut self,
        memory: &mut Memory,
        m: usize,
    ) -> Result<u32, Stop> {
        let value = memory.load::<SIZE>(self.r[m])?;
        self.r[m] = self.r[m].wrapping_add(SIZE as u32);
        Ok(value)
    }

    /// Writes at `@-Rn`.
    #[inline(always)]
    pub(super) fn push<const SIZE: usize>(
        &mut self,
        memory: &mut Memory,
        n: usize,
        value: u32,
    ) -> Result<(), Stop> {
        let address = self.r[n].wrapping_sub(SIZE as u32);
        memory.store::<SIZE>(address, value)?;
        self.r[n] = address;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn jump(&mut self, target: u32) {
        (self.pc, self.branched) = (target, true);
    }

    #[inline(always)]
    fn call(&mut self, target: u32) {
        self.pr = self.pc;
        self.jump(target);
    }

    /// One step of non-restoring division. Q is the sign of the 33-bit remainder.
    #[inline(always)]
    fn divide_step(&mut self, m: usize, n: usize) {
        let remainder = self.r[n];
        self.r[n] = remainder << 1 | u32::from(self.t);
        let (shifted, divisor) = (self.r[n], self.r[m]);
        let (result, carry) = if self.q == self.m {
            shifted.overflowing_sub(divisor)
        } else {
            shifted.overflowing_add(divisor)
        };
        self.q = top(remainder) ^ carry ^ self.m;
        self.t = self.q == self.m;
        self.r[n] = result;
    }

    #[inline(always)]
    pub(super) fn set_mac(&mut self, value: i64) {
        (self.mach, self.macl) = ((value >> 32) as u32, value as u32);
    }

    /// With S set, `mac.w` saturates at 32 bits and `mac.l` at 48.
    #[inline(never)]
    fn multiply_accumulate<const SIZE: usize>(
        &mut self,
        memory: &mut Memory,
        m: usize,
        n: usize,
    ) -> Result<(), Stop> {
        let step = SIZE as u32;
        let first = memory.load::<SIZE>(self.r[n])?;
        let second = memory.load::<SIZE>(self.r[m].wrapping_add(if m == n { step } else { 0 }))?;
        self.r[n] = self.r[n].wrapping_add(step);
        self.r[m] = self.r[m].wrapping_add(step);

        let product = signed_product(first, second);
        let mac = i64::from(self.mach) << 32 | i64::from(self.macl);
        match (self.s, SIZE) {
            (false, _) => self.set_mac(mac.wrapping_add(product)),
            (true, 2) => {
                let (sum, product) = (self.macl as i32, product as i32);
                self.macl = sum.saturating_add(product) as u32;
                self.mach |= u32::from(sum.checked_add(product).is_none());
            }
            (true, _) => self.set_mac(mac.saturating_add(product).clamp(-1 << 47, (1 << 47) - 1)),
        }
        Ok(())
    }
}

/// `shad` and `shld`. A negative count shifts right, by 1 to 32 bits.
#[inline(always)]
fn shift_either_way(extended: i64, count: u32) -> u32 {
    (if top(count) { extended >> (32 - count % 32) } else { extended << (count % 32) }) as u32
}

#[inline(always)]
fn signed_product(left: u32, right: u32) -> i64 {
    i64::from(left as i32) * i64::from(right as i32)
}

#[inline(always)]
fn unsigned((result, overflow): (i32, bool)) -> (u32, bool) {
    (result as u32, overflow)
}

#[inline(always)]
fn top(value: u32) -> bool {
    value >> 31 != 0
}

#[inline(always)]
fn bottom(value: u32) -> bool {
    value & 1 != 0
}
