//! Build attributes, which tell a linker what an object needs and which conventions it keeps.

use alloc::vec::Vec;

use tombolo_mc::{Attribute, Streamer};
use tombolo_target::Features;

use crate::Variant;
use crate::feature::*;

pub(crate) const CPU_NAME: u32 = 5;
const CPU_ARCH: u32 = 6;
const CPU_ARCH_PROFILE: u32 = 7;
const ARM_ISA_USE: u32 = 8;
const THUMB_ISA_USE: u32 = 9;
const FP_ARCH: u32 = 10;
const ADVANCED_SIMD_ARCH: u32 = 12;
const ABI_PCS_WCHAR_T: u32 = 18;
const ABI_FP_DENORMAL: u32 = 20;
const ABI_FP_NUMBER_MODEL: u32 = 23;
const ABI_ALIGN_NEEDED: u32 = 24;
const ABI_ALIGN_PRESERVED: u32 = 25;
const ABI_ENUM_SIZE: u32 = 26;
const ABI_VFP_ARGS: u32 = 28;
const CPU_UNALIGNED_ACCESS: u32 = 34;
const FP_HP_EXTENSION: u32 = 36;
const MP_EXTENSION_USE: u32 = 42;
const DIV_USE: u32 = 44;
const VIRTUALIZATION_USE: u32 = 68;

/// The tags that assembly may name, after `Tag_`.
#[rustfmt::skip]
pub(crate) const NAMES: &[(&str, u32)] = &[
    ("CPU_raw_name", 4), ("CPU_name", CPU_NAME), ("CPU_arch", CPU_ARCH),
    ("CPU_arch_profile", CPU_ARCH_PROFILE), ("ARM_ISA_use", ARM_ISA_USE),
    ("THUMB_ISA_use", THUMB_ISA_USE), ("FP_arch", FP_ARCH), ("VFP_arch", FP_ARCH),
    ("Advanced_SIMD_arch", ADVANCED_SIMD_ARCH), ("ABI_PCS_R9_use", 14), ("ABI_PCS_RW_data", 15),
    ("ABI_PCS_RO_data", 16), ("ABI_PCS_GOT_use", 17), ("ABI_PCS_wchar_t", ABI_PCS_WCHAR_T),
    ("ABI_FP_rounding", 19), ("ABI_FP_denormal", ABI_FP_DENORMAL), ("ABI_FP_exceptions", 21),
    ("ABI_FP_user_exceptions", 22), ("ABI_FP_number_model", ABI_FP_NUMBER_MODEL),
    ("ABI_align_needed", ABI_ALIGN_NEEDED), ("ABI_align8_needed", ABI_ALIGN_NEEDED),
    ("ABI_align_preserved", ABI_ALIGN_PRESERVED), ("ABI_align8_preserved", ABI_ALIGN_PRESERVED),
    ("ABI_enum_size", ABI_ENUM_SIZE), ("ABI_HardFP_use", 27), ("ABI_VFP_args", ABI_VFP_ARGS),
    ("ABI_optimization_goals", 30), ("CPU_unaligned_access", CPU_UNALIGNED_ACCESS),
    ("FP_HP_extension", FP_HP_EXTENSION), ("ABI_FP_16bit_format", 38),
    ("MPextension_use", MP_EXTENSION_USE), ("DIV_use", DIV_USE), ("conformance", 67),
    ("Virtualization_use", VIRTUALIZATION_USE),
];

/// What code that may use `features` needs of the processor.
pub(crate) fn of_processor(features: Features) -> Vec<(u32, Attribute)> {
    let has = |feature| u32::from(features.contains(feature));
    let values = [
        (CPU_ARCH, 10),
        (CPU_ARCH_PROFILE, b'A'.into()),
        (ARM_ISA_USE, 1),
        (THUMB_ISA_USE, 2),
        (FP_ARCH, has(VFP) * (4 + 2 * has(FUSED) - has(D32))),
        (ADVANCED_SIMD_ARCH, has(NEON) + has(NEON_FUSED)),
        // VFPv4 implies it.
        (FP_HP_EXTENSION, has(HALF) - has(FUSED)),
        (MP_EXTENSION_USE, has(MP)),
        (DIV_USE, 2 * has(DIVIDE)),
        (VIRTUALIZATION_USE, has(SECURITY) + 2 * has(VIRTUALIZATION)),
    ];
    // A missing attribute is 0.
    let present = values.into_iter().filter(|value| value.1 != 0);
    present.map(|(tag, value)| (tag, Attribute::Number(value))).collect()
}

impl Variant {
    /// Marks an object as compiled code that keeps the conventions of Linux with hard floats, so
    /// that a linker refuses to mix it with code that keeps others.
    pub fn set_abi_attributes(&self, out: &mut dyn Streamer) {
        let values = [
            (ABI_PCS_WCHAR_T, 4),
            (ABI_FP_DENORMAL, 1),
            (ABI_FP_NUMBER_MODEL, 3),
            (ABI_ALIGN_NEEDED, 1),
            (ABI_ALIGN_PRESERVED, 1),
            (ABI_ENUM_SIZE, 2),
            (ABI_VFP_ARGS, 1),
            (CPU_UNALIGNED_ACCESS, 1),
        ];
        values
            .into_iter()
            .for_each(|(tag, value)| out.set_attribute(tag, Attribute::Number(value)));
    }
}
