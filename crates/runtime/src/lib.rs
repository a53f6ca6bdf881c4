//! The SuperH runtime that lets Tombolo link and run programs with no other toolchain.
//!
//! It has start-up code, the routines that compiled code calls, and a small C library. It is kept as
//! source: assembly for what has rules about registers or must be fast, and Tombolo IR for the rest.
//! A link builds only the files that it needs, and a program's own definitions replace the
//! runtime's. This crate has no code generator, so its caller supplies one.
//!
//! ```
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! use tombolo_link::{LinkError, Linker};
//! use tombolo_runtime::Runtime;
//! use tombolo_sim::Machine;
//! use tombolo_superh_isa::Variant;
//!
//! let variant = Variant::default();
//! let mut linker = Linker::new(&variant);
//! linker.require("___udivsi3");
//! let no_compiler = |_: &str, _: &str| unreachable!("division is written in assembly");
//! let program = Runtime::new(variant).link::<LinkError>(linker, no_compiler)?;
//!
//! let [quotient, _] = Machine::load(&program.elf()?)?.call("__udivsi3", &[1000, 7])?;
//! assert_eq!(quotient, 142);
//! # Ok(())
//! # }
//! ```

use std::collections::HashMap;

use tombolo_link::{LinkError, Linker, Member, Program};
use tombolo_mc::asm::Assembler;
use tombolo_mc::{Binding, Definition};
use tombolo_superh_isa::{FpuMode, Variant};
use tombolo_target::{ByteOrder, TargetDescription};

/// A file's name and text.
type File = (&'static str, &'static str);

macro_rules! files {
    ($folder:literal: $($name:literal)*) => {
        &[$(($name, include_str!(concat!("../", $folder, "/", $name)))),*]
    };
}

const PRELUDE: &str = include_str!("../asm/prelude.s");
/// Their symbols are known only once they are assembled, so the most used come first.
const ASSEMBLY: &[File] = files!("asm":
    "start.s" "format.s" "memory.s" "divide.s" "shift.s" "jump.s" "character.s" "atomic.s"
);
const IR: &[File] = files!("tir":
    "bits.tir" "wide.tir" "single.tir" "double.tir" "compare.tir" "convert.tir"
    "math.tir" "math_single.tir" "fused.tir"
    "string.tir" "heap.tir" "stream.tir" "process.tir" "utility.tir"
);

const FPSCR_DOUBLE_PRECISION: i64 = 1 << 19;

/// The runtime of one variant. It keeps the objects that it has built, for later links.
pub struct Runtime {
    variant: Variant,
    /// The file that defines each symbol: all of the IR's, and those of the assembly read so far.
    definers: HashMap<String, File>,
    unread_assembly: &'static [File],
    objects: HashMap<&'static str, Vec<u8>>,
}

impl Runtime {
    /// The runtime for `variant`, which is an SH-2 or later.
    pub fn new(variant: Variant) -> Self {
        let prefix = variant.data_layout().symbol_prefix();
        let definers = IR.iter().flat_map(|&file @ (_, text)| {
            exported_names(text).map(move |name| ([prefix, name].concat(), file))
        });
        let definers = definers.collect();
        Self { variant, definers, unread_assembly: ASSEMBLY, objects: HashMap::new() }
    }

    /// The symbol of the start-up code, for [`Linker::set_entry`]. It runs the constructors and
    /// `main`, and exits. No C name has this symbol.
    pub fn entry(&self) -> &'static str {
        if self.variant.data_layout().symbol_prefix().is_empty() { "_start" } else { "start" }
    }

    /// Links the inputs of `linker` with as much of the runtime as they use.
    ///
    /// `compile` gets the name and the text of a `.tir` file, and gives its ELF object. With a
    /// section for each function and variable, only those that are used are linked.
    pub fn link<E: From<LinkError>>(
        &mut self,
        linker: Linker<'_>,
        mut compile: impl FnMut(&str, &str) -> Result<Vec<u8>, E>,
    ) -> Result<Program, E> {
        linker.link_with(|symbol| {
            let Some((name, text)) = self.definer(symbol)? else { return Ok(None) };
            if !self.objects.contains_key(name) {
                self.objects.insert(name, compile(&shown_name(name), text)?);
            }
            Ok(Some(Member::new(shown_name(name), self.objects[name].clone())))
        })
    }

    fn definer(&mut self, symbol: &str) -> Result<Option<File>, LinkError> {
        while !self.definers.contains_key(symbol)
            && let [file @ (name, _), rest @ ..] = self.unread_assembly
        {
            self.assemble(*file).map_err(|cause| LinkError::BadInput {
                file: shown_name(name),
                cause: cause.to_string(),
            })?;
            self.unread_assembly = rest;
        }
        Ok(self.definers.get(symbol).copied())
    }

    fn assemble(&mut self, file @ (name, text): File) -> Result<(), Box<dyn std::error::Error>> {
        let variant = &self.variant;
        let (fpu, fpscr) = match variant.fpu_mode() {
            FpuMode::Double => (1, FPSCR_DOUBLE_PRECISION),
            FpuMode::Single => (1, 0),
            FpuMode::SingleOnly => (2, 0),
            _ => (0, 0),
        };
        let assembly = Assembler::new(variant)
            .with_file_name(name)
            .with_definition("UNDERSCORES", variant.data_layout().symbol_prefix().len() as i64)
            .with_definition("BIG_ENDIAN", (variant.byte_order() == ByteOrder::Big).into())
            .with_definition("FPU", fpu)
            .with_definition("FPSCR_AT_CALLS", fpscr)
            .with_loader(|_| Ok(PRELUDE.into()))
            .assemble(text.as_bytes())?;
        let object = assembly.object();
        for symbol in object.symbols() {
            if symbol.binding != Binding::Local && symbol.definition != Definition::Undefined {
                self.definers.insert(object.name(symbol.id).into(), file);
            }
        }
        self.objects.insert(name, tombolo_elf::write(object, variant)?);
        Ok(())
    }
}

fn shown_name(file: &str) -> String {
    format!("runtime/{file}")
}

/// What a `.tir` file of ours defines for others. Each definition starts a line.
fn exported_names(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.contains(" internal ")).filter_map(|line| {
        let (keyword, rest) = line.split_once(" @")?;
        rest.split(['(', ' ']).next().filter(|_| matches!(keyword, "func" | "data" | "alias"))
    })
}
