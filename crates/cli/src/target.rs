//! `--target` and GCC's `-m` flags, which every subcommand takes.

use anyhow::Result;
use tombolo_superh_isa::Variant;

const DEFAULT_TARGET: &str = "j2";

#[derive(Clone, Debug, Default, clap::Args)]
pub(crate) struct TargetArguments {
    /// j2 (the default), j2el, sh2eb-elf, sh4-elf or sh4-linux-gnu
    #[arg(long, value_name = "TARGET")]
    target: Option<String>,

    /// GCC's machine flags, such as -ml or -m4-single-only
    #[arg(short = 'm', value_name = "FLAG")]
    machine: Vec<String>,
}

impl TargetArguments {
    /// Each of `flags` starts with its `-m`.
    pub(crate) fn new(target: &str, flags: &[String]) -> Self {
        let machine = flags.iter().map(|flag| flag.replacen("-m", "", 1)).collect();
        Self { target: Some(target.into()), machine }
    }

    pub(crate) fn name(&self) -> &str {
        self.target.as_deref().unwrap_or(DEFAULT_TARGET)
    }

    /// Whether the command line says nothing about the target.
    pub(crate) fn is_default(&self) -> bool {
        self.target.is_none() && self.machine.is_empty()
    }

    /// The machine flags in order, each with its `-m`, less those that only tune GCC.
    pub(crate) fn flags(&self) -> impl Iterator<Item = String> {
        self.machine
            .iter()
            .map(|flag| format!("-m{flag}"))
            .filter(|flag| !tombolo_driver::is_ignored(flag))
    }

    /// The processor and the byte order, for the subcommands that generate no code.
    pub(crate) fn variant(&self) -> Result<Variant> {
        Ok(tombolo_driver::variant(self.name(), self.flags())?)
    }
}
