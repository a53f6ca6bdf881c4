//! The macros that GCC predefines for SuperH and clang does not, or defines otherwise.
//! `cargo xtask macros` compares the result with GCC's.

use tombolo_superh_isa::{Cpu, FpuMode};

use crate::machine::Machine;

/// Macro definitions as flags for clang.
#[derive(Default)]
struct Macros(Vec<String>);

impl Macros {
    fn set(&mut self, name: &str, value: &str) {
        let bare_name = name.split('(').next().unwrap_or(name);
        self.0.extend([format!("-U{bare_name}"), format!("-D{name}={value}")]);
    }

    /// Defines each of `names` as 1.
    fn announce(&mut self, names: &str) {
        self.0.extend(names.split_whitespace().map(|name| format!("-D{name}")));
    }

    /// Makes a pair of `<stdint.h>` types 32 bits wide: `int`, or `long` if `suffix` is `L`.
    fn retype(&mut self, name: &str, suffix: &str) {
        let base = if suffix == "L" { "long int" } else { "int" };
        let unsigned = base.replace("int", "unsigned int");
        self.set(&format!("__INT{name}_TYPE__"), base);
        self.set(&format!("__UINT{name}_TYPE__"), &unsigned);
        self.set(&format!("__INT{name}_MAX__"), &format!("0x7fffffff{suffix}"));
        self.set(&format!("__UINT{name}_MAX__"), &format!("0xffffffffU{suffix}"));
        self.set(&format!("__INT{name}_WIDTH__"), "32");
    }
}

/// `strict` says that an ISO standard was asked for, which leaves names like `linux` to the user.
pub(crate) fn flags(machine: &Machine, strict: bool) -> Vec<String> {
    let mut macros = Macros::default();
    macros.announce("__tombolo__ __sh__");
    macros.announce(processor(machine));
    macros.set("__REGISTER_PREFIX__", "");
    if machine.variant.is_renesas() {
        macros.announce("__HITACHI__");
    }
    if machine.is_linux() {
        macros.announce("__linux__ __linux __gnu_linux__ __unix__ __unix");
        macros.announce(if strict { "" } else { "linux unix" });
    }
    integers(&mut macros, machine);
    floats(&mut macros, machine);
    atomics(&mut macros, machine);
    macros.0
}

fn processor(machine: &Machine) -> &'static str {
    match (machine.variant.cpu(), machine.variant.fpu_mode()) {
        (Cpu::Sh1, _) => "__SH1__ __sh1__",
        (Cpu::Sh2e, _) => "__SH2E__",
        (Cpu::J2, _) => "__SH2__ __sh2__ __J2__",
        (Cpu::Sh3, _) => "__SH3__ __sh3__",
        (Cpu::Sh3e, _) => "__SH3E__",
        (Cpu::Sh4NoFpu, _) => "__SH3__ __sh3__ __SH4_NOFPU__",
        (Cpu::Sh4, FpuMode::Single) => "__SH4_SINGLE__",
        (Cpu::Sh4, FpuMode::SingleOnly) => "__SH4_SINGLE_ONLY__",
        (Cpu::Sh4, _) => "__SH4__",
        (Cpu::Sh4aNoFpu, _) => "__SH4A__ __SH4_NOFPU__",
        (Cpu::Sh4a, FpuMode::Single) => "__SH4A__ __SH4_SINGLE__",
        (Cpu::Sh4a, FpuMode::SingleOnly) => "__SH4A__ __SH4_SINGLE_ONLY__",
        (Cpu::Sh4a, _) => "__SH4A__ __SH4__",
        _ => "__SH2__ __sh2__",
    }
}

fn integers(macros: &mut Macros, machine: &Machine) {
    let suffix = if machine.is_linux() { "" } else { "L" };
    macros.retype("32", suffix);
    macros.retype("_LEAST32", suffix);
    macros.retype("_FAST16", "");
    if !machine.is_linux() {
        macros.retype("_FAST8", "");
    }

    let unsigned_suffix = format!("U{suffix}");
    macros.set("__INT32_C_SUFFIX__", suffix);
    macros.set("__UINT32_C_SUFFIX__", &unsigned_suffix);
    for (name, signed, unsigned) in [
        ("8", "", ""),
        ("16", "", ""),
        ("32", suffix, &unsigned_suffix),
        ("64", "LL", "ULL"),
        ("MAX", "LL", "ULL"),
    ] {
        for (prefix, suffix) in [("__INT", signed), ("__UINT", unsigned)] {
            let body = if suffix.is_empty() { "c".into() } else { format!("c ## {suffix}") };
            macros.set(&format!("{prefix}{name}_C(c)"), &body);
        }
    }

    macros.set("__SCHAR_WIDTH__", "8");
    macros.set("__LONG_LONG_WIDTH__", "64");
    macros.set("__SIG_ATOMIC_TYPE__", "int");
    macros.set("__SIG_ATOMIC_MIN__", "(-__SIG_ATOMIC_MAX__ - 1)");
    macros.set("__WCHAR_MIN__", "(-__WCHAR_MAX__ - 1)");
    macros.set("__WINT_MIN__", "0U");
}

fn floats(macros: &mut Macros, machine: &Machine) {
    macros.set("__FLOAT_WORD_ORDER__", "__BYTE_ORDER__");
    let has_double = matches!(machine.variant.fpu_mode(), FpuMode::Double | FpuMode::Single);
    for name in ["__GCC_IEC_559", "__GCC_IEC_559_COMPLEX"] {
        macros.set(name, if has_double { "2" } else { "0" });
    }
    macros.announce(if machine.has_fpu() { "__SH_FPU_ANY__" } else { "" });
    macros.announce(if has_double { "__SH_FPU_DOUBLE__" } else { "" });
}

fn atomics(macros: &mut Macros, machine: &Machine) {
    let model = machine.variant.atomic_model().name();
    macros.announce(&format!("__SH_ATOMIC_MODEL_{}__", model.to_uppercase().replace('-', "_")));
    if model == "none" {
        // The operations are library calls, which may take a lock.
        for name in "BOOL CHAR CHAR16_T CHAR32_T WCHAR_T SHORT INT LONG POINTER".split(' ') {
            macros.set(&format!("__GCC_ATOMIC_{name}_LOCK_FREE"), "1");
        }
    } else {
        for size in [1, 2, 4] {
            macros.announce(&format!("__GCC_HAVE_SYNC_COMPARE_AND_SWAP_{size}"));
        }
    }
}
