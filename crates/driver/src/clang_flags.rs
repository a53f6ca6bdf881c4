//! Puts together the front end's command line.

use std::path::Path;
use std::process::Command;

use crate::arguments::Stage;
use crate::front_end::FrontEnd;
use crate::gcc::Library;
use crate::machine::Machine;
use crate::platform::{CLANG, Known, Platform};
use crate::{Error, Invocation, macros, optimiser};

/// Projects written for GCC name warnings that clang lacks, and pass every flag to every step.
const QUIET: [&str; 3] =
    ["-Qunused-arguments", "-Wno-unknown-warning-option", "-Wno-overriding-option"];

/// Old C that GCC 13 warns about and clang refuses.
const OLD_C: [&str; 5] = [
    "-Wno-error=implicit-function-declaration",
    "-Wno-error=implicit-int",
    "-Wno-error=int-conversion",
    "-Wno-error=incompatible-function-pointer-types",
    "-Wno-error=return-mismatch",
];

impl Invocation {
    /// The front end with no flags.
    pub(crate) fn clang_program(&self) -> Result<Command, Error> {
        Ok(Command::new(match self.platform {
            Platform::SuperH(_) => FrontEnd::get()?.program(),
            Platform::Known(_) => CLANG.find()?,
        }))
    }

    /// The front end with every flag but the action and the source. It writes to standard output,
    /// and names `output` in dependency files. `library` is `None` if there is no GCC to find one.
    pub(crate) fn clang(&self, library: Option<&Library>, output: &Path) -> Result<Command, Error> {
        let mut command = self.clang_program()?;
        command.args(QUIET).args(self.clang_level);
        if !self.has_clang_flag("-Werror") && !self.has_clang_flag("-pedantic-errors") {
            command.args(OLD_C);
        }
        // GCC fuses a multiplication and an addition unless it is asked for ISO C.
        command.args(self.asks_for_iso_c().then_some("-ffp-contract=off"));
        if self.verbose {
            command.args(["-Xclang", "-v"]);
        }
        if !self.has_clang_flag("-undef") {
            command.args(library.iter().flat_map(|library| &library.macros));
        }
        if self.stage != Stage::Dependencies && output != "-" {
            command.arg("-MF").arg(output.with_extension("d"));
            if !self.clang_flags.iter().any(|it| it.starts_with("-MT") || it.starts_with("-MQ")) {
                command.arg("-MQ").arg(output);
            }
        }
        match self.platform {
            Platform::SuperH(machine) => self.add_superh_flags(&mut command, &machine, library)?,
            Platform::Known(known) => self.add_known_flags(&mut command, known, library),
        }
        command.args(["-o", "-"]);
        Ok(command)
    }

    fn add_superh_flags(
        &self,
        command: &mut Command,
        machine: &Machine,
        library: Option<&Library>,
    ) -> Result<(), Error> {
        let traits = [
            ("--sh-little-endian", machine.is_little_endian()),
            ("--sh-linux", machine.is_linux()),
            ("--sh-fpu", machine.has_fpu()),
            ("--sh-short-double", machine.variant.has_short_double()),
            ("--sh-renesas", machine.variant.is_renesas()),
            ("--sh-test-and-set", self.test_and_set),
            ("--sh-strict-volatile-bitfields", self.enables("strict-volatile-bitfields", false)),
            ("-mms-bitfields", machine.variant.is_renesas()),
        ];
        command.args(traits.into_iter().filter_map(|(flag, holds)| holds.then_some(flag)));
        if !self.has_clang_flag("-undef") {
            command.args(macros::flags(machine, self.asks_for_iso_c()));
        }
        command.args(optimiser::flags(self.code.level)).args(self.users_flags());

        // After the user's own `-isystem` folders, and in GCC's order.
        let front_end = FrontEnd::get()?;
        command.arg("-nostdinc");
        if !self.no_compiler_headers {
            command.arg("-isystem").arg(front_end.headers()).arg("--sh-clang-headers");
        }
        let runtime = vec![front_end.runtime_headers()];
        for folder in library.map_or(&runtime, |library| &library.header_folders) {
            command.arg("-isystem").arg(folder);
        }
        Ok(())
    }

    fn add_known_flags(&self, command: &mut Command, known: &Known, library: Option<&Library>) {
        command.arg(format!("--target={}", known.triple)).args(known.defaults).arg("-D__tombolo__");
        command.args(&self.code.machine_flags);
        command.arg(if self.no_compiler_headers { "-nostdinc" } else { "-nostdlibinc" });
        // After clang's own headers, and before the user's `-idirafter` folders.
        for folder in library.iter().flat_map(|library| &library.header_folders) {
            command.arg("-idirafter").arg(folder);
        }
        command.args(self.users_flags());
    }

    /// The user's flags, as clang spells them.
    fn users_flags(&self) -> impl Iterator<Item = &str> {
        self.clang_flags.iter().flat_map(|flag| match flag.as_str() {
            "-fsingle-precision-constant" => vec!["-Xclang", "-cl-single-precision-constant"],
            "-fstrict-volatile-bitfields" | "-fno-strict-volatile-bitfields" => vec![],
            other => vec![other],
        })
    }

    fn asks_for_iso_c(&self) -> bool {
        let standards = self.clang_flags.iter().filter_map(|flag| match flag.as_str() {
            "-ansi" => Some("c90"),
            other => other.strip_prefix("-std="),
        });
        standards.rev().take(1).any(|standard| !standard.starts_with("gnu"))
    }
}
