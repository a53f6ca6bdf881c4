//! Puts together the front end's command line.

use std::process::Command;

use tombolo_superh_isa::FpuMode;

use crate::front_end::FrontEnd;
use crate::gcc::Library;
use crate::{Invocation, macros, optimiser};

/// Projects written for GCC name warnings that clang lacks, and pass every flag to every step.
const QUIET: [&str; 2] = ["-Qunused-arguments", "-Wno-unknown-warning-option"];

/// Old C that GCC 13 warns about and clang refuses.
const OLD_C: [&str; 5] = [
    "-Wno-error=implicit-function-declaration",
    "-Wno-error=implicit-int",
    "-Wno-error=int-conversion",
    "-Wno-error=incompatible-function-pointer-types",
    "-Wno-error=return-mismatch",
];

impl Invocation {
    /// The front end with every flag but the action and the files.
    pub(crate) fn clang(&self, front_end: &FrontEnd, library: &Library) -> Command {
        let mut command = Command::new(front_end.program());
        command.args(self.traits()).args(QUIET);
        if !self.has_clang_flag("-Werror") && !self.has_clang_flag("-pedantic-errors") {
            command.args(OLD_C);
        }
        if !self.has_clang_flag("-undef") {
            command.args(macros::flags(&self.machine, self.asks_for_iso_c())).args(&library.macros);
        }
        command.args(self.clang_level).args(optimiser::flags(self.code.level));
        if self.verbose {
            command.args(["-Xclang", "-v"]);
        }
        command.args(self.clang_flags.iter().flat_map(|flag| match flag.as_str() {
            "-fsingle-precision-constant" => vec!["-Xclang", "-cl-single-precision-constant"],
            "-fstrict-volatile-bitfields" => vec!["--sh-strict-volatile-bitfields"],
            "-fno-strict-volatile-bitfields" => vec![],
            other => vec![other],
        }));

        // After the user's own `-isystem` folders, and in GCC's order.
        command.arg("-nostdinc");
        if !self.no_compiler_headers {
            command.arg("-isystem").arg(front_end.headers()).arg("--sh-clang-headers");
        }
        for folder in &library.header_folders {
            command.arg("-isystem").arg(folder);
        }
        command
    }

    fn traits(&self) -> impl Iterator<Item = &'static str> {
        let machine = &self.machine;
        let traits = [
            ("--sh-little-endian", machine.is_little_endian()),
            ("--sh-linux", machine.is_linux()),
            ("--sh-fpu", machine.has_fpu()),
            ("--sh-short-double", machine.variant.fpu_mode() == FpuMode::SingleOnly),
            ("--sh-renesas", machine.renesas),
            ("-mms-bitfields", machine.renesas),
        ];
        traits.into_iter().filter_map(|(flag, holds)| holds.then_some(flag))
    }

    fn asks_for_iso_c(&self) -> bool {
        let standards = self.clang_flags.iter().filter_map(|flag| match flag.as_str() {
            "-ansi" => Some("c90"),
            other => other.strip_prefix("-std="),
        });
        standards.rev().take(1).any(|standard| !standard.starts_with("gnu"))
    }
}
