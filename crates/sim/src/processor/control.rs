//! The rarer instructions: atomic updates, system and control registers, caches and exceptions.
//!
//! Code always runs with full privileges, and there are no caches and no MMU.

use tombolo_superh_isa::opcode::*;
use tombolo_superh_isa::reg;
use tombolo_target::{Opcode, Reg};

use super::{Decoded, ILLEGAL, ILLEGAL_IN_SLOT, Processor, Stop};
use super::{SR_BANK, SR_BLOCKED, SR_PRIVILEGED};
use crate::{FaultKind, Memory};

/// Where the handler of general exceptions is from SH-3 on, measured from VBR.
const GENERAL_EXCEPTION: u32 = 0x100;

/// The ways to move a system or control register.
#[derive(Clone, Copy)]
enum Move {
    Set,
    Pop,
    Get,
    Push,
}

impl Processor {
    #[inline(never)]
    pub(super) fn execute_control(
        &mut self,
        memory: &mut Memory,
        inst: &Decoded,
    ) -> Result<(), Stop> {
        let (m, n, value) = (usize::from(inst.m), usize::from(inst.n), inst.value);
        let (rm, rn, r0) = (self.r[m], self.r[n], self.r[0]);
        let global = self.gbr.wrapping_add(r0);
        match inst.opcode {
            TST_B => self.t = memory.load::<1>(global)? & value == 0,
            AND_B => _ = modify_byte(memory, global, |byte| byte & value)?,
            XOR_B => _ = modify_byte(memory, global, |byte| byte ^ value)?,
            OR_B => _ = modify_byte(memory, global, |byte| byte | value)?,
            TAS => self.t = modify_byte(memory, rn, |byte| byte | 0x80)? == 0,
            CAS => {
                let old = memory.load::<4>(r0)?;
                if old == rm {
                    memory.store::<4>(r0, rn)?;
                }
                (self.r[n], self.t) = (old, old == rm);
            }
            MOVLI => (self.r[0], self.linked) = (memory.load::<4>(rm)?, true),
            MOVCO => {
                if self.linked {
                    memory.store::<4>(rn, r0)?;
                }
                self.t = std::mem::take(&mut self.linked);
            }
            MOVUA => self.r[0] = memory.read_word(rm)?,
            MOVUA_INC => (self.r[m], self.r[0]) = (rm.wrapping_add(4), memory.read_word(rm)?),
            MOVCA => memory.store::<4>(rn, r0)?,
            SYNCO | LDTLB | PREF | PREFI | OCBI | OCBP | OCBWB | ICBI => {}

            CLRS => self.s = false,
            SETS => self.s = true,
            CLRMAC => self.set_mac(0),
            LDC_BANK => self.other_bank[n] = rm,
            LDC_BANK_INC => self.other_bank[n] = self.pop::<4>(memory, m)?,
            STC_BANK => self.r[n] = self.other_bank[m],
            STC_BANK_DEC => self.push::<4>(memory, n, self.other_bank[m])?,

            RTE => self.return_from_exception(memory)?,
            TRAPA => return Err(Stop::TrapAlways(value as u8)),
            SLEEP => return Err(FaultKind::Sleep.into()),
            ILLEGAL => return Err(FaultKind::IllegalInstruction(value as u16).into()),
            ILLEGAL_IN_SLOT => return Err(FaultKind::IllegalSlot(value as u16).into()),

            opcode if let Some((register, kind)) = special_move(opcode) => {
                self.move_special(memory, register, kind, n)?;
            }
            _ => self.execute_fpu(memory, inst)?,
        }
        Ok(())
    }

    /// Enters the program's own handler for `trapa #number`, which returns to `pc`.
    pub(crate) fn enter_trap(&mut self, memory: &mut Memory, number: u8) -> Result<(), FaultKind> {
        if self.vbr == 0 {
            return Err(FaultKind::UnhandledTrap(number));
        }
        self.linked = false;
        if self.banked {
            (self.ssr, self.spc, self.sgr) = (self.sr(), self.pc, self.r[15]);
            self.set_sr(self.ssr | SR_PRIVILEGED | SR_BANK | SR_BLOCKED);
            self.pc = self.vbr.wrapping_add(GENERAL_EXCEPTION);
        } else {
            self.r[15] = self.r[15].wrapping_sub(8);
            memory.write_word(self.r[15].wrapping_add(4), self.sr())?;
            memory.write_word(self.r[15], self.pc)?;
            self.pc = memory.load::<4>(self.vbr.wrapping_add(4 * u32::from(number)))?;
        }
        Ok(())
    }

    fn return_from_exception(&mut self, memory: &mut Memory) -> Result<(), Stop> {
        let (pc, sr) = if self.banked {
            (self.spc, self.ssr)
        } else {
            let saved = self.r[15];
            let frame = (memory.load::<4>(saved)?, memory.load::<4>(saved.wrapping_add(4))?);
            self.r[15] = saved.wrapping_add(8);
            frame
        };
        self.set_sr(sr);
        self.jump(pc);
        Ok(())
    }

    fn move_special(
        &mut self,
        memory: &mut Memory,
        special: Reg,
        kind: Move,
        general: usize,
    ) -> Result<(), Stop> {
        let old = self.register(special).expect("special registers have 32 bits");
        match kind {
            Move::Get => self.r[general] = old,
            Move::Push => self.push::<4>(memory, general, old)?,
            Move::Set => _ = self.set_register(special, self.r[general]),
            Move::Pop => {
                let new = self.pop::<4>(memory, general)?;
                self.set_register(special, new);
            }
        }
        Ok(())
    }
}

/// Replaces a byte, and gives its old value.
fn modify_byte(memory: &mut Memory, address: u32, new: impl Fn(u32) -> u32) -> Result<u32, Stop> {
    let old = memory.load::<1>(address)?;
    memory.store::<1>(address, new(old))?;
    Ok(old)
}

/// The register that an `lds`, `sts`, `ldc` or `stc` moves, and how.
fn special_move(opcode: Opcode) -> Option<(Reg, Move)> {
    macro_rules! moves {
        ($($register:ident: $set:ident $pop:ident $get:ident $push:ident,)*) => {
            match opcode {
                $(
                    $set => Some((reg::$register, Move::Set)),
                    $pop => Some((reg::$register, Move::Pop)),
                    $get => Some((reg::$register, Move::Get)),
                    $push => Some((reg::$register, Move::Push)),
                )*
                _ => None,
            }
        };
    }
    moves! {
        MACH:  LDS_MACH  LDS_MACH_INC  STS_MACH  STS_MACH_DEC,
        MACL:  LDS_MACL  LDS_MACL_INC  STS_MACL  STS_MACL_DEC,
        PR:    LDS_PR    LDS_PR_INC    STS_PR    STS_PR_DEC,
        FPUL:  LDS_FPUL  LDS_FPUL_INC  STS_FPUL  STS_FPUL_DEC,
        FPSCR: LDS_FPSCR LDS_FPSCR_INC STS_FPSCR STS_FPSCR_DEC,
        SR:    LDC_SR    LDC_SR_INC    STC_SR    STC_SR_DEC,
        GBR:   LDC_GBR   LDC_GBR_INC   STC_GBR   STC_GBR_DEC,
        VBR:   LDC_VBR   LDC_VBR_INC   STC_VBR   STC_VBR_DEC,
        SSR:   LDC_SSR   LDC_SSR_INC   STC_SSR   STC_SSR_DEC,
        SPC:   LDC_SPC   LDC_SPC_INC   STC_SPC   STC_SPC_DEC,
        SGR:   LDC_SGR   LDC_SGR_INC   STC_SGR   STC_SGR_DEC,
        DBR:   LDC_DBR   LDC_DBR_INC   STC_DBR   STC_DBR_DEC,
    }
}
