//! `tombolo targets`: the names that `--target` takes, and the flags that choose a processor.

use std::process::ExitCode;

use anyhow::Result;
use tombolo::Target;

use crate::files;

/// Each target's name and meaning, and the flags that choose its family's other processors.
const TARGETS: [(&str, &str, &str); 8] = [
    ("j2", "J2, big-endian (the default)", ""),
    ("j2el", "J2, little-endian", ""),
    ("sh2eb-elf", "SH-2: Saturn, 32X", "-m2 -m2e -m3 -m3e -mb -ml"),
    (
        "sh4-elf",
        "SH-4 on bare metal: Dreamcast",
        "-m4 -m4-single -m4-single-only -m4-nofpu -m4a -m4a-single -m4a-single-only -m4a-nofpu",
    ),
    ("sh4-linux-gnu", "SH-4 Linux", ""),
    ("armv7-linux-gnueabihf", "ARMv7-A Linux", "-mcpu=cortex-a9 -mcpu=cortex-a15 -mfpu=neon-vfpv4"),
    ("aarch64-linux-gnu", "AArch64 Linux", "-mcpu=cortex-a53 -march=armv8.2-a+crypto"),
    ("hexagon", "Hexagon V67", ""),
];

pub(crate) fn run() -> Result<ExitCode> {
    let mut text = String::new();
    let is_built = |name| Target::names().any(|built| built == name);
    for (name, meaning, flags) in TARGETS.into_iter().filter(|target| is_built(target.0)) {
        text += &format!("{name:24}{meaning}\n");
        if !flags.is_empty() {
            text += &format!("{:24}with flags such as {flags}\n", "");
        }
    }
    files::print(text).map(|()| ExitCode::SUCCESS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_target_is_listed_and_takes_its_flags() {
        for name in Target::names() {
            let (.., flags) = TARGETS.iter().find(|target| target.0 == name).expect(name);
            for flag in flags.split_whitespace() {
                assert_eq!(Target::with_flags(name, [flag]).err(), None, "{name} {flag}");
            }
        }
    }
}
