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
    "thread.s"
);
/// The routines of libgcc, which follow GCC's own convention even with `-mrenesas`.
const ARITHMETIC: &[File] = files!("tir":
    "bits.tir" "wide.tir" "single.tir" "double.tir" "compare.tir" "convert.tir"
    "half.tir" "formats.tir" "quad.tir" "convert_wide.tir"
);
const LIBRARY: &[File] = files!("tir":
    "math.tir" "math_single.tir" "fused.tir"
    "string.tir" "heap.tir" "stream.tir" "process.tir" "utility.tir"
);

/// The functions of `<math.h>` that take a `double`. The files define each with the suffixes `f`
/// and `l`, and the plain name is another for the one of the right size.
const OF_DOUBLES: &[&str] = &[
    "fabs",
    "copysign",
    "fmin",
    "fmax",
    "rint",
    "nearbyint",
    "floor",
    "ceil",
    "trunc",
    "round",
    "sqrt",
    "fmod",
    "fma",
];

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
    /// The C name of a function that points GBR at the thread-local variables. The start-up code
    /// does that itself, so this is for a program that is entered some other way.
    pub const THREAD_SET_UP: &str = "__set_up_thread";

    /// The runtime for `variant`, which is an SH-2 or later.
    pub fn new(variant: Variant) -> Self {
        let prefix = variant.data_layout().symbol_prefix();
        let definers = ARITHMETIC.iter().chain(LIBRARY).flat_map(|&file @ (_, text)| {
            let plain = plain_names(variant, text).map(|(plain, _)| plain);
            exported_names(text).chain(plain).map(move |name| ([prefix, name].concat(), file))
        });
        let definers = definers.collect();
        Self { variant, definers, unread_assembly: ASSEMBLY, objects: HashMap::new() }
    }

    /// The symbol of the start-up code, for [`Linker::set_entry`]. It runs the constructors and
    /// `main`, and exits. No C name has this symbol.
    pub fn entry(variant: Variant) -> &'static str {
        if variant.data_layout().symbol_prefix().is_empty() { "_start" } else { "start" }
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
            let Some(file @ (name, _)) = self.definer(symbol)? else { return Ok(None) };
            if !self.objects.contains_key(name) {
                let text = text_for(self.variant, file);
                self.objects.insert(name, compile(&shown_name(name), &text)?);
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
            FpuMode::SingleOnly if variant.has_short_double() => (2, 0),
            FpuMode::SingleOnly => (3, 0),
            _ => (0, 0),
        };
        let assembly = Assembler::new(variant)
            .with_file_name(name)
            .with_definition("UNDERSCORES", variant.data_layout().symbol_prefix().len() as i64)
            .with_definition("BIG_ENDIAN", (variant.byte_order() == ByteOrder::Big).into())
            .with_definition("FPU", fpu)
            .with_definition("RENESAS", variant.is_renesas().into())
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

/// A `.tir` file as one variant needs it.
fn text_for(variant: Variant, (name, text): File) -> String {
    let is_arithmetic = ARITHMETIC.iter().any(|&(other, _)| other == name);
    let lines = text.lines().map(|line| {
        // Each heading and each call of an arithmetic routine ends with its results.
        let is_gnu = line.contains(") -> ") && (is_arithmetic || line.contains("@__double_"));
        match line.strip_suffix(" {") {
            _ if !is_gnu || !variant.is_renesas() => format!("{line}\n"),
            Some(heading) => format!("{heading} convention \"gnu\" {{\n"),
            None => format!("{line} convention \"gnu\"\n"),
        }
    });
    let aliases =
        plain_names(variant, text).map(|(plain, sized)| format!("alias @{plain} = @{sized}\n"));
    lines.chain(aliases).collect()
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

/// Each of [`OF_DOUBLES`] that a file defines, with its name there.
fn plain_names(variant: Variant, text: &str) -> impl Iterator<Item = (&str, &str)> {
    let suffix = if variant.has_short_double() { 'f' } else { 'l' };
    exported_names(text).filter_map(move |sized| {
        sized.strip_suffix(suffix).filter(|plain| OF_DOUBLES.contains(plain)).zip(Some(sized))
    })
}
