//! The target that rustc is told it compiles for.
//!
//! ARM under its old APCS is the only LLVM target that lays out data as SuperH does in both byte
//! orders. Its hard-float rules for `extern "C"` lose the least: every scalar stays a scalar, a
//! struct of one float becomes that float, and a larger struct becomes an array or an `sret`.

use crate::machine::Machine;

/// rustc looks for the library in a folder of this name.
pub(super) const NAME: &str = "superh";

/// The description for `rustc --target`. It differs only by byte order, so one build of `core`
/// serves every processor.
pub(super) fn description(machine: &Machine) -> String {
    let (architecture, endian, letter) =
        if machine.is_little_endian() { ("arm", "little", 'e') } else { ("armeb", "big", 'E') };
    format!(
        r#"{{
  "llvm-target": "{architecture}-none-eabihf",
  "llvm-abiname": "apcs-gnu",
  "llvm-floatabi": "hard",
  "arch": "arm",
  "abi": "eabihf",
  "vendor": "tombolo",
  "features": "+vfp2,+strict-align",
  "target-endian": "{endian}",
  "target-pointer-width": 32,
  "data-layout": "{letter}-m:e-p:32:32-Fi8-f64:32:64-v64:32:64-v128:32:128-a:0:32-n32-S32",
  "max-atomic-width": 32,
  "panic-strategy": "abort",
  "relocation-model": "static",
  "obj-is-bitcode": true,
  "emit-debug-gdb-scripts": false
}}
"#
    )
}

/// The flags that tell a crate what it really runs on.
pub(super) fn cfg_flags(machine: &Machine) -> Vec<String> {
    // "SH-4A without an FPU" becomes "sh4a".
    let cpu = machine.variant.cpu().name().split(' ').next().unwrap_or_default();
    let cpu = cpu.replace('-', "").to_lowercase();
    let mut flags = vec![
        "--check-cfg=cfg(tombolo_cpu, values(any()))".into(),
        "--check-cfg=cfg(tombolo_fpu)".into(),
        format!("--cfg=tombolo_cpu=\"{cpu}\""),
    ];
    if machine.has_fpu() {
        flags.push("--cfg=tombolo_fpu".into());
    }
    flags
}
