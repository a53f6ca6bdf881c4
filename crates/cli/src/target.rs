//! `--target` and GCC's `-m` flags, which every subcommand takes.

use anyhow::Result;
use tombolo::Target;
use tombolo_elf::Relocations;
use tombolo_mc::asm::Syntax;
use tombolo_superh_isa::Variant;

use crate::diagnostic::UsageError;

const DEFAULT_TARGET: &str = "j2";

#[derive(Clone, Debug, Default, clap::Args)]
pub(crate) struct TargetArguments {
    /// One of those that `tombolo targets` lists [default: j2]
    #[arg(long, value_name = "TARGET")]
    target: Option<String>,

    /// GCC's machine flags, such as -ml or -m4-single-only
    #[arg(short = 'm', value_name = "FLAG")]
    machine: Vec<String>,
}

impl TargetArguments {
    /// Each of `flags` starts with its `-m`, or is a `-ffixed-`.
    pub(crate) fn new(target: &str, flags: &[String]) -> Self {
        let machine =
            flags.iter().map(|flag| flag.strip_prefix("-m").unwrap_or(flag).into()).collect();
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
            .map(|flag| if flag.starts_with("-f") { flag.clone() } else { format!("-m{flag}") })
            .filter(|flag| !tombolo_driver::is_ignored(flag))
    }

    /// The processor, of any instruction set.
    pub(crate) fn processor(&self) -> Result<Processor> {
        use {
            tombolo_aarch64_isa as aarch64, tombolo_arm_isa as arm, tombolo_hexagon_isa as hexagon,
        };
        let name = self.name();
        Ok(if let Ok(named) = name.parse() {
            Processor::AArch64(self.apply(Ok(named), aarch64::Variant::with_flag)?)
        } else if let Ok(named) = name.parse() {
            Processor::Hexagon(self.apply(Ok(named), hexagon::Variant::with_flag)?)
        } else if name.starts_with("arm") || name.starts_with("thumb") {
            Processor::Arm(self.apply(name.parse(), arm::Variant::with_flag)?)
        } else {
            Processor::SuperH(self.variant()?)
        })
    }

    fn apply<V, E: ToString>(
        &self,
        named: Result<V, E>,
        with_flag: fn(V, &str) -> Result<V, E>,
    ) -> Result<V, UsageError> {
        let flagged =
            named.and_then(|named| self.flags().try_fold(named, |it, flag| with_flag(it, &flag)));
        flagged.map_err(|error| UsageError(error.to_string()))
    }

    /// The SuperH processor and byte order, for the subcommands that generate no code.
    pub(crate) fn variant(&self) -> Result<Variant> {
        if self.name().parse::<Variant>().is_err() {
            // Either nothing has this name, or a target of another family has.
            Target::from_name(self.name()).map_err(|error| UsageError(error.to_string()))?;
        }
        Ok(tombolo_driver::variant(self.name(), self.flags())?)
    }
}

/// A processor that the assembler and the disassembler know.
#[derive(Clone, Copy)]
pub(crate) enum Processor {
    SuperH(Variant),
    Arm(tombolo_arm_isa::Variant),
    AArch64(tombolo_aarch64_isa::Variant),
    Hexagon(tombolo_hexagon_isa::Variant),
}

/// What it takes to make an ELF object of assembly.
pub(crate) trait InstructionSet: Syntax + Relocations {}

impl<T: Syntax + Relocations> InstructionSet for T {}

impl Processor {
    /// A processor of the family that ELF gives this number, with all of its instructions.
    pub(crate) fn for_machine(machine: u16) -> Option<Self> {
        let families = [
            Self::SuperH(Variant::default()),
            Self::Arm(tombolo_arm_isa::Variant::COMPLETE),
            Self::AArch64(tombolo_aarch64_isa::Variant::COMPLETE),
            Self::Hexagon(Default::default()),
        ];
        families.into_iter().find(|family| family.instruction_set().machine() == machine)
    }

    pub(crate) fn instruction_set(&self) -> &dyn InstructionSet {
        match self {
            Self::SuperH(variant) => variant,
            Self::Arm(variant) => variant,
            Self::AArch64(variant) => variant,
            Self::Hexagon(variant) => variant,
        }
    }
}
