//! A processor, a byte order and an ABI, chosen by a target name and GCC's `-m` flags.

use alloc::string::String;
use core::str::FromStr;

use tombolo_target::{
    ByteOrder, DataLayout, Features, FixupRow, Reg, RegSet, RegisterClass, RegisterRow, Row,
    TargetDescription,
};

use crate::{AtomicModel, Cpu, class, fixup, opcode, reg};

/// What the code runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Os {
    /// No operating system, as with `sh-elf-gcc`. C names get a leading underscore.
    BareMetal,
    /// Linux.
    Linux,
}

/// How compiled code uses the FPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FpuMode {
    /// Not at all: library routines do the arithmetic.
    Soft,
    /// In double-precision mode at calls and returns: `-m4`.
    Double,
    /// In single-precision mode at calls and returns: `-m4-single`.
    Single,
    /// Only in single precision: `-m4-single-only`, `-m2e`, `-m3e`.
    SingleOnly,
}

/// Why a name or a flag chooses no [`Variant`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum VariantError {
    /// The name is not one of [`Variant::TARGET_NAMES`].
    #[error("unknown target `{0}`: the SuperH targets are {names}", names = Variant::TARGET_NAMES.join(", "))]
    UnknownTarget(String),
    /// The flag chooses neither a processor nor a byte order.
    #[error(
        "unknown flag `{0}`: expected a processor, such as -m2, -mj2 or -m4-single, or -mb or -ml"
    )]
    UnknownFlag(String),
    /// GCC has the flag, but it needs a processor or an ABI that is not implemented.
    #[error("`{0}` is not supported")]
    UnsupportedFlag(String),
}

/// One member of the SuperH family with its ABI. The default is big-endian J2.
///
/// ```
/// use tombolo_superh_isa::{Cpu, Variant};
/// use tombolo_target::ByteOrder;
///
/// let casio = Variant::new("sh4-elf", ["-m4-nofpu", "-mb"])?;
/// assert_eq!((casio.cpu(), casio.byte_order()), (Cpu::Sh4NoFpu, ByteOrder::Big));
/// # Ok::<(), tombolo_superh_isa::VariantError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    cpu: Cpu,
    byte_order: ByteOrder,
    os: Os,
    fpu_mode: FpuMode,
    is_renesas: bool,
    saves_mac: bool,
    atomic_model: Option<AtomicModel>,
    /// The callee-saved registers that compiled code leaves alone, as bits of their ids.
    fixed: u32,
}

impl Variant {
    /// The target names that [`new`](Self::new) knows.
    pub const TARGET_NAMES: &[&str] = &["j2", "j2el", "sh2eb-elf", "sh4-elf", "sh4-linux-gnu"];

    /// The variant that `target` names, changed by each of GCC's `-m` `flags` in turn.
    pub fn new(
        target: &str,
        flags: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, VariantError> {
        flags
            .into_iter()
            .try_fold(target.parse()?, |variant: Self, flag| variant.with_flag(flag.as_ref()))
    }

    /// This variant changed by one of GCC's flags, such as `-m4-single` or `-ml`.
    pub fn with_flag(self, flag: &str) -> Result<Self, VariantError> {
        let (cpu, fpu_mode) = match flag {
            "-mb" => return Ok(self.with_byte_order(ByteOrder::Big)),
            "-ml" => return Ok(self.with_byte_order(ByteOrder::Little)),
            "-mrenesas" | "-mhitachi" => return Ok(Self { is_renesas: true, ..self }),
            "-mno-renesas" | "-mno-hitachi" => return Ok(Self { is_renesas: false, ..self }),
            "-mnomacsave" => return Ok(Self { saves_mac: false, ..self }),
            _ if let Some(model) = flag.strip_prefix("-matomic-model=") => {
                let unsupported = || VariantError::UnsupportedFlag(flag.into());
                return Ok(Self {
                    atomic_model: Some(AtomicModel::parse(model).ok_or_else(unsupported)?),
                    ..self
                });
            }
            _ if let Some(name) = flag.strip_prefix("-ffixed-") => {
                // The others have a part in the calling convention or in some instruction.
                let can_be_spared = |reg: &Reg| {
                    (reg::R8..=reg::R13).contains(reg) || (reg::FR12..=reg::FR15).contains(reg)
                };
                let reg = reg::by_name(name.as_bytes()).filter(can_be_spared);
                let reg = reg.ok_or_else(|| VariantError::UnsupportedFlag(flag.into()))?;
                return Ok(Self { fixed: self.fixed | 1 << reg.index(), ..self });
            }
            "-m1" => (Cpu::Sh1, FpuMode::Soft),
            "-m2" => (Cpu::Sh2, FpuMode::Soft),
            "-m2e" => (Cpu::Sh2e, FpuMode::SingleOnly),
            "-mj2" => (Cpu::J2, FpuMode::Soft),
            "-m3" => (Cpu::Sh3, FpuMode::Soft),
            "-m3e" => (Cpu::Sh3e, FpuMode::SingleOnly),
            "-m4-340" | "-m4-400" | "-m4-500" => (Cpu::Sh4NoFpu, FpuMode::Soft),
            "-m4al" => (Cpu::Sh4aNoFpu, FpuMode::Soft),
            "-m2a" | "-m2a-nofpu" | "-m2a-single" | "-m2a-single-only" | "-mdalign" | "-mfdpic"
            | "-mfmovd" | "-mpadstruct" | "-mrelax" => {
                return Err(VariantError::UnsupportedFlag(flag.into()));
            }
            _ => sh4_flag(flag).ok_or_else(|| VariantError::UnknownFlag(flag.into()))?,
        };
        Ok(Self { cpu, fpu_mode, ..self })
    }

    /// This variant on another processor, which uses its FPU as GCC does by default.
    pub const fn with_cpu(self, cpu: Cpu) -> Self {
        let fpu_mode = match cpu {
            Cpu::Sh4 | Cpu::Sh4a => FpuMode::Double,
            Cpu::Sh2e | Cpu::Sh3e => FpuMode::SingleOnly,
            _ => FpuMode::Soft,
        };
        Self { cpu, fpu_mode, ..self }
    }

    /// This variant in another byte order.
    pub const fn with_byte_order(self, byte_order: ByteOrder) -> Self {
        Self { byte_order, ..self }
    }

    /// The processor.
    #[inline]
    pub const fn cpu(&self) -> Cpu {
        self.cpu
    }

    /// The order of bytes in data and instructions.
    #[inline]
    pub const fn byte_order(&self) -> ByteOrder {
        self.byte_order
    }

    /// What the code runs on.
    pub const fn os(&self) -> Os {
        self.os
    }

    /// How compiled code uses the FPU.
    pub const fn fpu_mode(&self) -> FpuMode {
        self.fpu_mode
    }

    /// Whether C's `double` has 32 bits, as with `-m4-single-only`. On SH-2E and SH-3E it has 64.
    pub const fn has_short_double(&self) -> bool {
        matches!((self.cpu, self.fpu_mode), (Cpu::Sh4 | Cpu::Sh4a, FpuMode::SingleOnly))
    }

    /// Whether functions follow Renesas's calling convention unless they say otherwise.
    pub const fn is_renesas(&self) -> bool {
        self.is_renesas
    }

    /// Whether functions in that convention preserve MACH and MACL, as they do without `-mnomacsave`.
    pub const fn saves_mac(&self) -> bool {
        self.saves_mac
    }

    /// How atomic operations are made: by default with `cas.l` on J2, with gUSA on Linux, and
    /// otherwise by calls.
    pub fn atomic_model(&self) -> AtomicModel {
        self.atomic_model.unwrap_or(match (self.cpu, self.os) {
            (Cpu::J2, _) => AtomicModel::HardCas,
            (Cpu::Sh1 | Cpu::Sh2 | Cpu::Sh2e, _) | (_, Os::BareMetal) => AtomicModel::None,
            (_, Os::Linux) => AtomicModel::SoftGusa,
        })
    }

    fn fixed(&self) -> RegSet {
        let ids = (0..32).filter(|id| self.fixed >> id & 1 == 1);
        ids.fold(RegSet::EMPTY, |all, id| all | RegSet::unit(id))
    }

    /// The flag that chooses this processor and FPU mode. Stock GCC knows all but `-mj2`.
    pub const fn cpu_flag(&self) -> &'static str {
        match (self.cpu, self.fpu_mode) {
            (Cpu::Sh1, _) => "-m1",
            (Cpu::Sh2, _) => "-m2",
            (Cpu::Sh2e, _) => "-m2e",
            (Cpu::J2, _) => "-mj2",
            (Cpu::Sh3, _) => "-m3",
            (Cpu::Sh3e, _) => "-m3e",
            (Cpu::Sh4NoFpu, _) => "-m4-nofpu",
            (Cpu::Sh4, FpuMode::Single) => "-m4-single",
            (Cpu::Sh4, FpuMode::SingleOnly) => "-m4-single-only",
            (Cpu::Sh4, _) => "-m4",
            (Cpu::Sh4aNoFpu, _) => "-m4a-nofpu",
            (Cpu::Sh4a, FpuMode::Single) => "-m4a-single",
            (Cpu::Sh4a, FpuMode::SingleOnly) => "-m4a-single-only",
            (Cpu::Sh4a, _) => "-m4a",
        }
    }
}

/// Reads a flag made of an SH-4 core and an optional FPU mode, such as `-m4-200-single`.
fn sh4_flag(flag: &str) -> Option<(Cpu, FpuMode)> {
    let (core, fpu_mode) = [
        ("-nofpu", FpuMode::Soft),
        ("-single", FpuMode::Single),
        ("-single-only", FpuMode::SingleOnly),
        ("", FpuMode::Double),
    ]
    .into_iter()
    .find_map(|(suffix, mode)| Some((flag.strip_suffix(suffix)?, mode)))?;
    let (with_fpu, without_fpu) = match core {
        "-m4" | "-m4-100" | "-m4-200" | "-m4-300" => (Cpu::Sh4, Cpu::Sh4NoFpu),
        "-m4a" => (Cpu::Sh4a, Cpu::Sh4aNoFpu),
        _ => return None,
    };
    Some((if fpu_mode == FpuMode::Soft { without_fpu } else { with_fpu }, fpu_mode))
}

impl Default for Variant {
    fn default() -> Self {
        Self {
            cpu: Cpu::J2,
            byte_order: ByteOrder::Big,
            os: Os::BareMetal,
            fpu_mode: FpuMode::Soft,
            is_renesas: false,
            saves_mac: true,
            atomic_model: None,
            fixed: 0,
        }
    }
}

impl FromStr for Variant {
    type Err = VariantError;

    fn from_str(target: &str) -> Result<Self, VariantError> {
        let j2 = Self::default();
        let sh4 = j2.with_cpu(Cpu::Sh4).with_byte_order(ByteOrder::Little);
        match target {
            "j2" => Ok(j2),
            "j2el" => Ok(j2.with_byte_order(ByteOrder::Little)),
            "sh2eb-elf" => Ok(j2.with_cpu(Cpu::Sh2)),
            "sh4-elf" => Ok(Self { fpu_mode: FpuMode::Single, ..sh4 }),
            "sh4-linux-gnu" => Ok(Self { os: Os::Linux, ..sh4 }),
            _ => Err(VariantError::UnknownTarget(target.into())),
        }
    }
}

impl TargetDescription for Variant {
    fn name(&self) -> &'static str {
        self.cpu.name()
    }

    #[inline]
    fn data_layout(&self) -> DataLayout {
        let prefix = if self.os == Os::BareMetal { "_" } else { "" };
        DataLayout::new(self.byte_order, 4, 4).with_symbol_prefix(prefix)
    }

    #[inline]
    fn registers(&self) -> &'static [RegisterRow] {
        reg::ROWS
    }

    #[inline]
    fn classes(&self) -> &'static [RegisterClass] {
        class::ROWS
    }

    #[inline]
    fn rows(&self) -> &'static [Row] {
        opcode::ROWS
    }

    #[inline]
    fn fixups(&self) -> &'static [FixupRow] {
        fixup::ROWS
    }

    #[inline]
    fn features(&self) -> Features {
        self.cpu.features()
    }

    /// The stack pointer, the control registers and the other banks. T, PR, MACH, MACL and FPUL
    /// are not reserved: instructions name them as fixed registers.
    fn reserved(&self) -> RegSet {
        let control = RegSet::range(reg::S.index(), reg::XF15.index() - reg::S.index() + 1);
        [reg::R15, reg::GBR, reg::VBR, reg::FPSCR]
            .into_iter()
            .map(reg::units)
            .fold(control | self.fixed(), RegSet::union)
    }

    /// R8 to R14, and FR12 to FR15 where the FPU is used. PR is not among them: a call writes it.
    fn callee_saved(&self) -> RegSet {
        let general = RegSet::range(reg::R8.index(), 7);
        let float =
            if self.fpu_mode == FpuMode::Soft { RegSet::EMPTY } else { reg::units(reg::FV12) };
        (general | float) - self.fixed()
    }

    fn stack_pointer(&self) -> Reg {
        reg::R15
    }

    fn frame_pointer(&self) -> Reg {
        reg::R14
    }
}
