//! The processor's registers, and what each instruction does to them.
//!
//! The semantics are written from the manuals and take from the instruction table only the
//! operands, so that tests can hold the table's declared effects against them. An instruction that
//! stops has changed no register, and so can run again.

mod control;
mod float;
mod fpu;
mod integer;

use tombolo_superh_isa::{FpuMode, Variant, opcode, reg};
use tombolo_target::{Opcode, Reg};

use crate::FaultKind;

pub(crate) use fpu::{DOUBLE_PRECISION, MODES as FPSCR_MODES};

/// An instruction with its operands taken out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Decoded {
    pub(crate) opcode: Opcode,
    /// The encoding of the first register operand.
    pub(crate) m: u8,
    /// The encoding of the last register operand, which may be the first as well.
    pub(crate) n: u8,
    /// The number or the address among the operands. Without one, the instruction word.
    pub(crate) value: u32,
}

/// In place of an opcode: a word that the processor lacks.
pub(crate) const ILLEGAL: Opcode = Opcode::new(u16::MAX);
/// In place of an opcode: an instruction that may not be in the delay slot where it is.
pub(crate) const ILLEGAL_IN_SLOT: Opcode = Opcode::new(u16::MAX - 1);

/// Why an instruction cannot finish without the machine's help.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stop {
    Fault(FaultKind),
    /// It would overwrite an instruction that has been decoded.
    CodeWrite,
    /// It is a `trapa` with this number.
    TrapAlways(u8),
}

impl From<FaultKind> for Stop {
    #[inline]
    fn from(kind: FaultKind) -> Self {
        Self::Fault(kind)
    }
}

const SR_BANK: u32 = 1 << 29;
const SR_PRIVILEGED: u32 = 1 << 30;
const SR_BLOCKED: u32 = 1 << 28;
const SR_FPU_DISABLED: u32 = 1 << 15;
const SR_INTERRUPT_MASK: u32 = 0xf0;

#[derive(Default)]
pub(crate) struct Processor {
    pub(crate) r: [u32; 16],
    /// Where the run goes on after the block that is running. A branch changes it.
    pub(crate) pc: u32,
    /// Whether a branch has done so.
    pub(crate) branched: bool,
    pub(crate) pr: u32,
    t: bool,
    q: bool,
    m: bool,
    s: bool,
    /// SR without the four bits above.
    sr_rest: u32,
    mach: u32,
    macl: u32,
    gbr: u32,
    vbr: u32,

    /// Whether this is an SH-3 or later, with two banks and exceptions that use SSR and SPC.
    banked: bool,
    other_bank: [u32; 8],
    ssr: u32,
    spc: u32,
    sgr: u32,
    dbr: u32,
    /// Whether a `movli.l` has been followed by no `movco.l` or exception.
    pub(crate) linked: bool,

    pub(crate) fr: [u32; 16],
    xf: [u32; 16],
    fpul: u32,
    pub(crate) fpscr: u32,
    /// The bits of FPSCR that exist.
    fpscr_bits: u32,
}

impl Processor {
    /// The state after a reset, but with the FPU as the variant's C code expects it.
    pub(crate) fn new(variant: Variant) -> Self {
        let cpu = variant.cpu();
        let banked = cpu.has(opcode::LDC_BANK);
        let privileges = if banked { SR_PRIVILEGED | SR_BANK | SR_BLOCKED } else { 0 };
        Self {
            banked,
            sr_rest: SR_INTERRUPT_MASK | privileges,
            fpscr: if variant.fpu_mode() == FpuMode::Double { DOUBLE_PRECISION } else { 0 },
            fpscr_bits: if cpu.has(opcode::FSCHG) { fpu::ALL } else { fpu::ALL & !fpu::MODES },
            ..Self::default()
        }
    }

    /// The value of a register of at most 32 bits.
    pub(crate) fn register(&self, register: Reg) -> Option<u32> {
        Some(match register {
            reg::T => self.t.into(),
            reg::Q => self.q.into(),
            reg::M => self.m.into(),
            reg::S => self.s.into(),
            reg::SR => self.sr(),
            reg::FPSCR => self.fpscr,
            reg::PR => self.pr,
            reg::MACH => self.mach,
            reg::MACL => self.macl,
            reg::GBR => self.gbr,
            reg::VBR => self.vbr,
            reg::SSR => self.ssr,
            reg::SPC => self.spc,
            reg::SGR => self.sgr,
            reg::DBR => self.dbr,
            reg::FPUL => self.fpul,
            _ if let Some(index) = position(register, reg::R0, 16) => self.r[index],
            _ if let Some(index) = position(register, reg::FR0, 16) => self.fr[index],
            _ if let Some(index) = position(register, reg::XF0, 16) => self.xf[index],
            _ => self.other_bank[position(register, reg::R0_BANK, 8)?],
        })
    }

    pub(crate) fn set_register(&mut self, register: Reg, value: u32) -> Option<()> {
        let bit = value & 1 != 0;
        match register {
            reg::T => self.t = bit,
            reg::Q => self.q = bit,
            reg::M => self.m = bit,
            reg::S => self.s = bit,
            reg::SR => self.set_sr(value),
            reg::FPSCR => self.set_fpscr(value),
            reg::PR => self.pr = value,
            reg::MACH => self.mach = value,
            reg::MACL => self.macl = value,
            reg::GBR => self.gbr = value,
            reg::VBR => self.vbr = value,
            reg::SSR => self.ssr = value,
            reg::SPC => self.spc = value,
            reg::SGR => self.sgr = value,
            reg::DBR => self.dbr = value,
            reg::FPUL => self.fpul = value,
            _ if let Some(index) = position(register, reg::R0, 16) => self.r[index] = value,
            _ if let Some(index) = position(register, reg::FR0, 16) => self.fr[index] = value,
            _ if let Some(index) = position(register, reg::XF0, 16) => self.xf[index] = value,
            _ => self.other_bank[position(register, reg::R0_BANK, 8)?] = value,
        }
        Some(())
    }

    fn sr(&self) -> u32 {
        let [t, s, q, m] = [self.t, self.s, self.q, self.m].map(u32::from);
        self.sr_rest | t | s << 1 | q << 8 | m << 9
    }

    fn set_sr(&mut self, value: u32) {
        let on_second_bank = |sr: u32| sr & SR_PRIVILEGED != 0 && sr & SR_BANK != 0;
        let later_bits = SR_PRIVILEGED | SR_BANK | SR_BLOCKED | SR_FPU_DISABLED;
        let rest = value & (SR_INTERRUPT_MASK | if self.banked { later_bits } else { 0 });
        if on_second_bank(rest) != on_second_bank(self.sr_rest) {
            self.r[..8].swap_with_slice(&mut self.other_bank);
        }
        self.sr_rest = rest;
        [self.t, self.s, self.q, self.m] = [0, 1, 8, 9].map(|bit| value >> bit & 1 != 0);
    }
}

/// Which of the `count` registers from `first` on `register` is.
fn position(register: Reg, first: Reg, count: usize) -> Option<usize> {
    register.index().checked_sub(first.index()).filter(|&index| index < count)
}
