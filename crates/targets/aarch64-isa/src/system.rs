//! The system registers.

use core::fmt::{self, Write};

use tombolo_mc::{Operand, Printer};

/// A register that `mrs` reads or `msr` writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SystemRegister(u16);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
}

/// The number of bits in op0, op1, CRn, CRm and op2.
const WIDTHS: [u32; 5] = [2, 3, 4, 4, 3];

impl SystemRegister {
    /// The register that is called `name`, in any letter case: `fpcr`, `S3_3_C4_C4_0`, or
    /// `3:3:4:4:0` as in C's intrinsics.
    pub fn named(name: &str) -> Option<Self> {
        Self::find(name, None).or_else(|| Self::from_fields(name.split(':').map(Some)))
    }

    /// The number that stands for it in an operand: op0, op1, CRn, CRm and op2 side by side.
    pub const fn value(self) -> i32 {
        self.0 as i32
    }

    /// The register that assembly calls `name`, if it allows `access`.
    pub(crate) fn find(name: &str, access: Option<Access>) -> Option<Self> {
        let known = series(access)
            .find_map(|series| Some(Self(series.first + series.position(name)? * series.step)));
        let prefixes = ["s", "", "c", "c", "", ""];
        let fields =
            name.split('_').zip(prefixes).map(|(field, start)| without_prefix(field, start));
        known.or_else(|| Self::from_fields(fields))
    }

    fn from_fields<'a>(mut fields: impl Iterator<Item = Option<&'a str>>) -> Option<Self> {
        let value = WIDTHS.into_iter().try_fold(0, |value: u16, width| {
            let field = fields.next()??.parse::<u16>().ok().filter(|field| field >> width == 0)?;
            Some(value << width | field)
        })?;
        (fields.next().is_none() && value >= 0x8000).then_some(Self(value))
    }
}

impl From<SystemRegister> for Operand {
    fn from(register: SystemRegister) -> Self {
        Self::Imm(register.0.into())
    }
}

fn without_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// Writes the name of the register `value`, or its fields if it has none that allows `access`.
/// Source gets only the names that every assembler takes without an extension.
pub(crate) fn write_name(out: &mut Printer<'_>, value: u16, access: Access) -> fmt::Result {
    let found = series(Some(access)).find_map(|series| series.name(value));
    if let Some((name, index)) = found.filter(|it| out.is_listing() || !it.0.ends_with('*')) {
        let name = name.trim_end_matches('*');
        return match name.split_once('#') {
            Some((start, end)) => write!(out, "{start}{index}{end}"),
            None => out.write_str(name),
        };
    }
    let [op0, op1, n, m, op2] =
        [value >> 14, value >> 11 & 7, value >> 7 & 15, value >> 3 & 15, value & 7];
    write!(out, "S{op0}_{op1}_C{n}_C{m}_{op2}")
}

/// Registers at equal distances: a list of names with `-` for a gap, or `count` with a number for `#`.
/// A `*` marks a name that came with an extension.
struct Series {
    first: u16,
    names: &'static str,
    count: u16,
    step: u16,
}

impl Series {
    /// The name of the register `value` as the table has it, and its position.
    fn name(&self, value: u16) -> Option<(&'static str, u16)> {
        let distance = value.checked_sub(self.first).filter(|it| it.is_multiple_of(self.step))?;
        let index = distance / self.step;
        let name = match self.count {
            0 => self.names.split(' ').nth(index.into()).filter(|&name| name != "-"),
            count => (index < count).then_some(self.names),
        };
        Some((name?, index))
    }

    /// The position of the register that is called `name`.
    fn position(&self, name: &str) -> Option<u16> {
        let Some((start, end)) = self.names.trim_end_matches('*').split_once('#') else {
            let is_it = |known: &str| {
                known != "-" && known.trim_end_matches('*').eq_ignore_ascii_case(name)
            };
            return self.names.split(' ').position(is_it).map(|index| index as u16);
        };
        let rest = without_prefix(name, start)?;
        let (number, rest) = rest.split_at_checked(rest.len().checked_sub(end.len())?)?;
        number.parse().ok().filter(|&index| index < self.count && rest.eq_ignore_ascii_case(end))
    }
}

fn series(access: Option<Access>) -> impl Iterator<Item = &'static Series> {
    let unless = |other, series| if access == Some(other) { &[][..] } else { series };
    BOTH.iter().chain(unless(Access::Write, READ_ONLY)).chain(unless(Access::Read, WRITE_ONLY))
}

/// Each line has op0, op1, CRn, CRm and op2 of the first register, the names, and a count and a step.
macro_rules! registers {
    ($($op0:literal $op1:literal $n:literal $m:literal $op2:literal $names:literal $($count:literal $step:literal)?;)*) => {
        &[$({
            let (count, step) = [$(($count, $step),)? (0, 1)][0];
            Series { first: $op0 << 14 | $op1 << 11 | $n << 7 | $m << 3 | $op2, names: $names, count, step }
        }),*]
    };
}

static READ_ONLY: &[Series] = registers! {
    2 0 1 0 0 "MDRAR_EL1";
    2 0 1 1 4 "OSLSR_EL1";
    2 0 7 14 6 "DBGAUTHSTATUS_EL1";
    2 3 0 1 0 "MDCCSR_EL0";
    2 3 0 5 0 "DBGDTRRX_EL0";
    3 0 0 0 0 "MIDR_EL1 - - - - MPIDR_EL1 REVIDR_EL1";
    3 0 0 1 0 "ID_PFR0_EL1 ID_PFR1_EL1 ID_DFR0_EL1 ID_AFR0_EL1 ID_MMFR0_EL1 ID_MMFR1_EL1 ID_MMFR2_EL1 ID_MMFR3_EL1";
    3 0 0 2 0 "ID_ISAR#_EL1" 6 1;
    3 0 0 2 6 "ID_MMFR4_EL1 ID_ISAR6_EL1* MVFR0_EL1 MVFR1_EL1 MVFR2_EL1 - ID_PFR2_EL1* ID_DFR1_EL1 ID_MMFR5_EL1";
    3 0 0 4 0 "ID_AA64PFR0_EL1 ID_AA64PFR1_EL1 ID_AA64PFR2_EL1* - ID_AA64ZFR0_EL1* ID_AA64SMFR0_EL1*";
    3 0 0 5 0 "ID_AA64DFR0_EL1 ID_AA64DFR1_EL1 - - ID_AA64AFR0_EL1 ID_AA64AFR1_EL1";
    3 0 0 6 0 "ID_AA64ISAR#_EL1" 3 1;
    3 0 0 7 0 "ID_AA64MMFR#_EL1*" 5 1;
    3 0 4 2 2 "CurrentEL";
    3 0 5 3 0 "ERRIDR_EL1*";
    3 0 5 4 0 "ERXFR_EL1*";
    3 0 9 14 6 "PMMIR_EL1*";
    3 0 10 4 7 "LORID_EL1*";
    3 0 12 0 1 "RVBAR_EL1";
    3 0 12 1 0 "ISR_EL1";
    3 0 12 8 0 "ICC_IAR0_EL1 - ICC_HPPIR0_EL1";
    3 0 12 11 3 "ICC_RPR_EL1";
    3 0 12 12 0 "ICC_IAR1_EL1 - ICC_HPPIR1_EL1";
    3 1 0 0 0 "CCSIDR_EL1 CLIDR_EL1 CCSIDR2_EL1* - GMID_EL1* - - AIDR_EL1";
    3 3 0 0 1 "CTR_EL0 - - - - - DCZID_EL0";
    3 3 2 4 0 "RNDR* RNDRRS*";
    3 3 9 12 6 "PMCEID0_EL0 PMCEID1_EL0";
    3 3 13 2 1 "AMCFGR_EL0* AMCGCR_EL0*";
    3 3 14 0 1 "CNTPCT_EL0 CNTVCT_EL0 - - CNTPCTSS_EL0* CNTVCTSS_EL0*";
    3 4 12 0 1 "RVBAR_EL2";
    3 4 12 11 1 "ICH_VTR_EL2 ICH_MISR_EL2 ICH_EISR_EL2 - ICH_ELRSR_EL2";
    3 6 12 0 1 "RVBAR_EL3";
};

static WRITE_ONLY: &[Series] = registers! {
    2 0 1 0 4 "OSLAR_EL1";
    2 3 0 5 0 "DBGDTRTX_EL0";
    3 0 12 8 1 "ICC_EOIR0_EL1";
    3 0 12 11 1 "ICC_DIR_EL1 - - - ICC_SGI1R_EL1 ICC_ASGI1R_EL1 ICC_SGI0R_EL1 - ICC_EOIR1_EL1";
    3 3 9 12 4 "PMSWINC_EL0";
};

static BOTH: &[Series] = registers! {
    // Debugging.
    2 0 0 0 2 "OSDTRRX_EL1";
    2 0 0 0 4 "DBGBVR#_EL1" 16 8;
    2 0 0 0 5 "DBGBCR#_EL1" 16 8;
    2 0 0 0 6 "DBGWVR#_EL1" 16 8;
    2 0 0 0 7 "DBGWCR#_EL1" 16 8;
    2 0 0 2 0 "MDCCINT_EL1 - MDSCR_EL1";
    2 0 0 3 2 "OSDTRTX_EL1";
    2 0 0 6 2 "OSECCR_EL1";
    2 0 1 3 4 "OSDLR_EL1";
    2 0 1 4 4 "DBGPRCR_EL1";
    2 0 7 8 6 "DBGCLAIMSET_EL1";
    2 0 7 9 6 "DBGCLAIMCLR_EL1";
    2 3 0 4 0 "DBGDTR_EL0";
    2 4 0 7 0 "DBGVCR32_EL2";
    // The kernel's.
    3 0 1 0 0 "SCTLR_EL1 ACTLR_EL1 CPACR_EL1 - - RGSR_EL1* GCR_EL1*";
    3 0 2 0 0 "TTBR0_EL1 TTBR1_EL1 TCR_EL1 TCR2_EL1*";
    3 0 2 1 0 "APIAKeyLo_EL1* APIAKeyHi_EL1* APIBKeyLo_EL1* APIBKeyHi_EL1*";
    3 0 2 2 0 "APDAKeyLo_EL1* APDAKeyHi_EL1* APDBKeyLo_EL1* APDBKeyHi_EL1*";
    3 0 2 3 0 "APGAKeyLo_EL1* APGAKeyHi_EL1*";
    3 0 4 0 0 "SPSR_EL1 ELR_EL1";
    3 0 4 1 0 "SP_EL0";
    3 0 4 2 0 "SPSel - - PAN* UAO*";
    3 0 4 6 0 "ICC_PMR_EL1";
    3 0 5 1 0 "AFSR0_EL1 AFSR1_EL1";
    3 0 5 2 0 "ESR_EL1";
    3 0 5 3 1 "ERRSELR_EL1*";
    3 0 5 4 1 "ERXCTLR_EL1* ERXSTATUS_EL1* ERXADDR_EL1*";
    3 0 5 5 0 "ERXMISC#_EL1*" 4 1;
    3 0 5 6 0 "TFSR_EL1* TFSRE0_EL1*";
    3 0 6 0 0 "FAR_EL1";
    3 0 7 4 0 "PAR_EL1";
    3 0 9 14 1 "PMINTENSET_EL1 PMINTENCLR_EL1";
    3 0 10 2 0 "MAIR_EL1";
    3 0 10 3 0 "AMAIR_EL1";
    3 0 10 4 0 "LORSA_EL1* LOREA_EL1* LORN_EL1* LORC_EL1*";
    3 0 12 0 0 "VBAR_EL1 - RMR_EL1";
    3 0 12 1 1 "DISR_EL1*";
    3 0 12 8 3 "ICC_BPR0_EL1";
    3 0 12 8 4 "ICC_AP0R#_EL1" 4 1;
    3 0 12 9 0 "ICC_AP1R#_EL1" 4 1;
    3 0 12 12 3 "ICC_BPR1_EL1 ICC_CTLR_EL1 ICC_SRE_EL1 ICC_IGRPEN0_EL1 ICC_IGRPEN1_EL1";
    3 0 13 0 1 "CONTEXTIDR_EL1 - - TPIDR_EL1 - - SCXTNUM_EL1*";
    3 0 14 1 0 "CNTKCTL_EL1";
    3 2 0 0 0 "CSSELR_EL1";
    // A program's.
    3 3 4 2 0 "NZCV DAIF - - - DIT* SSBS* TCO*";
    3 3 4 4 0 "FPCR FPSR";
    3 3 4 5 0 "DSPSR_EL0 DLR_EL0";
    3 3 9 12 0 "PMCR_EL0 PMCNTENSET_EL0 PMCNTENCLR_EL0 PMOVSCLR_EL0 - PMSELR_EL0";
    3 3 9 13 0 "PMCCNTR_EL0 PMXEVTYPER_EL0 PMXEVCNTR_EL0";
    3 3 9 14 0 "PMUSERENR_EL0 - - PMOVSSET_EL0";
    3 3 13 0 2 "TPIDR_EL0 TPIDRRO_EL0 - TPIDR2_EL0* - SCXTNUM_EL0*";
    3 3 13 2 0 "AMCR_EL0* - - AMUSERENR_EL0* AMCNTENCLR0_EL0* AMCNTENSET0_EL0*";
    3 3 13 3 0 "AMCNTENCLR1_EL0* AMCNTENSET1_EL0*";
    3 3 14 0 0 "CNTFRQ_EL0";
    3 3 14 2 0 "CNTP_TVAL_EL0 CNTP_CTL_EL0 CNTP_CVAL_EL0";
    3 3 14 3 0 "CNTV_TVAL_EL0 CNTV_CTL_EL0 CNTV_CVAL_EL0";
    3 3 14 8 0 "PMEVCNTR#_EL0" 31 1;
    3 3 14 12 0 "PMEVTYPER#_EL0" 31 1;
    3 3 14 15 7 "PMCCFILTR_EL0";
    // The hypervisor's.
    3 4 0 0 0 "VPIDR_EL2 - - - - VMPIDR_EL2";
    3 4 1 0 0 "SCTLR_EL2 ACTLR_EL2";
    3 4 1 1 0 "HCR_EL2 MDCR_EL2 CPTR_EL2 HSTR_EL2 HFGRTR_EL2* HFGWTR_EL2* HFGITR_EL2* HACR_EL2";
    3 4 1 2 2 "HCRX_EL2*";
    3 4 2 0 0 "TTBR0_EL2 TTBR1_EL2* TCR_EL2";
    3 4 2 1 0 "VTTBR_EL2 - VTCR_EL2";
    3 4 2 2 0 "VNCR_EL2*";
    3 4 3 0 0 "DACR32_EL2";
    3 4 4 0 0 "SPSR_EL2 ELR_EL2";
    3 4 4 1 0 "SP_EL1";
    3 4 4 3 0 "SPSR_irq SPSR_abt SPSR_und SPSR_fiq";
    3 4 5 0 1 "IFSR32_EL2";
    3 4 5 1 0 "AFSR0_EL2 AFSR1_EL2";
    3 4 5 2 0 "ESR_EL2 - - VSESR_EL2*";
    3 4 5 3 0 "FPEXC32_EL2";
    3 4 5 6 0 "TFSR_EL2*";
    3 4 6 0 0 "FAR_EL2 - - - HPFAR_EL2";
    3 4 10 2 0 "MAIR_EL2";
    3 4 10 3 0 "AMAIR_EL2";
    3 4 12 0 0 "VBAR_EL2 - RMR_EL2";
    3 4 12 1 1 "VDISR_EL2*";
    3 4 12 8 0 "ICH_AP0R#_EL2" 4 1;
    3 4 12 9 0 "ICH_AP1R#_EL2" 4 1;
    3 4 12 9 5 "ICC_SRE_EL2";
    3 4 12 11 0 "ICH_HCR_EL2 - - - - - - ICH_VMCR_EL2";
    3 4 12 12 0 "ICH_LR#_EL2" 16 1;
    3 4 13 0 1 "CONTEXTIDR_EL2* TPIDR_EL2 - - - - SCXTNUM_EL2*";
    3 4 14 0 3 "CNTVOFF_EL2";
    3 4 14 1 0 "CNTHCTL_EL2";
    3 4 14 2 0 "CNTHP_TVAL_EL2 CNTHP_CTL_EL2 CNTHP_CVAL_EL2";
    3 4 14 3 0 "CNTHV_TVAL_EL2* CNTHV_CTL_EL2* CNTHV_CVAL_EL2*";
    // The kernel's, as a hypervisor reaches them.
    3 5 1 0 0 "SCTLR_EL12* - CPACR_EL12*";
    3 5 2 0 0 "TTBR0_EL12* TTBR1_EL12* TCR_EL12*";
    3 5 4 0 0 "SPSR_EL12* ELR_EL12*";
    3 5 5 1 0 "AFSR0_EL12* AFSR1_EL12*";
    3 5 5 2 0 "ESR_EL12*";
    3 5 5 6 0 "TFSR_EL12*";
    3 5 6 0 0 "FAR_EL12*";
    3 5 10 2 0 "MAIR_EL12*";
    3 5 10 3 0 "AMAIR_EL12*";
    3 5 12 0 0 "VBAR_EL12*";
    3 5 13 0 1 "CONTEXTIDR_EL12*";
    3 5 14 1 0 "CNTKCTL_EL12*";
    3 5 14 2 0 "CNTP_TVAL_EL02* CNTP_CTL_EL02* CNTP_CVAL_EL02*";
    3 5 14 3 0 "CNTV_TVAL_EL02* CNTV_CTL_EL02* CNTV_CVAL_EL02*";
    // The monitor's.
    3 6 1 0 0 "SCTLR_EL3 ACTLR_EL3";
    3 6 1 1 0 "SCR_EL3 SDER32_EL3 CPTR_EL3";
    3 6 1 3 1 "MDCR_EL3";
    3 6 2 0 0 "TTBR0_EL3 - TCR_EL3";
    3 6 4 0 0 "SPSR_EL3 ELR_EL3";
    3 6 4 1 0 "SP_EL2";
    3 6 5 1 0 "AFSR0_EL3 AFSR1_EL3";
    3 6 5 2 0 "ESR_EL3";
    3 6 5 6 0 "TFSR_EL3*";
    3 6 6 0 0 "FAR_EL3";
    3 6 10 2 0 "MAIR_EL3";
    3 6 10 3 0 "AMAIR_EL3";
    3 6 12 0 0 "VBAR_EL3 - RMR_EL3";
    3 6 12 12 4 "ICC_CTLR_EL3 ICC_SRE_EL3 - ICC_IGRPEN1_EL3";
    3 6 13 0 2 "TPIDR_EL3";
    3 7 14 2 0 "CNTPS_TVAL_EL1 CNTPS_CTL_EL1 CNTPS_CVAL_EL1";
};
