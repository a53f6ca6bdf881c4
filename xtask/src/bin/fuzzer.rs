//! The program that `cargo xtask readers` builds with libFuzzer. `READER` names what it feeds.
//!
//! Any input may be refused. None may cause a panic, an internal error or a hang.

#![no_main]

use std::sync::LazyLock;

use tombolo::ir::{Module, text};
use tombolo::sim::Machine;
use tombolo::{Compiler, Error, OptLevel, Target, TrapTable, llvm};
use tombolo_elf::{Code, Relocations};
use tombolo_mc::Decoder;
use tombolo_mc::asm::{Assembler, Syntax};
use tombolo_mc::dis::{Image, Region};
use tombolo_superh_isa::{Cpu, Variant};

static READER: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("READER").as_deref() {
    Ok("llvm") => llvm_text,
    Ok("tir") => tombolo_text,
    Ok("assembly") => |source| for_each_set(|set| set.assemble(source)),
    Ok("decoders") => |bytes| for_each_set(|set| set.list(&Image::new([Region::new(0, bytes)]))),
    Ok("elf") => elf,
    other => panic!("READER names no reader: {other:?}"),
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| READER(input));

/// Each target at each level.
static COMPILERS: LazyLock<Vec<Compiler>> = LazyLock::new(|| {
    let each = Target::names().flat_map(|name| {
        let compiler = Compiler::new(Target::from_name(name).unwrap()).self_checks(true);
        [OptLevel::None, OptLevel::Speed, OptLevel::Size].map(|it| compiler.clone().opt_level(it))
    });
    each.collect()
});

/// The length chooses, so that an input stays a file that the command would take.
fn compiler_for(input: &[u8]) -> &'static Compiler {
    &COMPILERS[input.len() % COMPILERS.len()]
}

fn llvm_text(input: &[u8]) {
    let compiler = compiler_for(input);
    if let Ok(module) = llvm::read(input, &compiler.target().data_layout()) {
        compile(compiler, module);
    }
}

fn tombolo_text(input: &[u8]) {
    let Ok(module) = text::parse(input) else { return };
    let compiler = compiler_for(input);
    if let Ok(module) = compiler.clone().mid_end(false).optimize(module) {
        text::parse(module.to_string()).expect("what is printed can be read");
        compile(compiler, module);
    }
}

fn compile(compiler: &Compiler, module: Module) {
    if let Err(Error::Internal(message)) = compiler.object(module) {
        panic!("{message}");
    }
}

fn elf(input: &[u8]) {
    for_each_set(|set| set.read(input));
    TrapTable::read(input).ok();
    if let Ok(mut machine) = Machine::load(input) {
        machine.set_step_limit(10_000);
        machine.run().ok();
    }
    for name in ["j2", "sh4-linux-gnu"] {
        let variant: Variant = name.parse().unwrap();
        let mut linker = tombolo::link::Linker::new(&variant);
        if let Ok(program) = linker.add("input", input).and_then(|()| linker.link()) {
            program.elf().ok();
        }
    }
}

trait InstructionSet {
    fn assemble(&self, source: &[u8]);
    fn list(&self, image: &Image<'_>);
    fn read(&self, elf: &[u8]);
}

impl<T: Syntax + Relocations + Decoder> InstructionSet for T {
    fn assemble(&self, source: &[u8]) {
        match Assembler::new(self).assemble(source) {
            Ok(assembly) => drop(tombolo_elf::write(assembly.object(), self)),
            Err(error) => drop(error.to_string()),
        }
    }

    fn list(&self, image: &Image<'_>) {
        drop(image.listing(self).to_string());
    }

    fn read(&self, elf: &[u8]) {
        if let Ok(code) = Code::read(elf, self) {
            self.list(code.image());
        }
    }
}

fn for_each_set(work: impl Fn(&dyn InstructionSet)) {
    work(&Variant::default());
    work(&Variant::default().with_cpu(Cpu::Sh4a));
    work(&tombolo_arm_isa::Variant::COMPLETE);
    work(&tombolo_aarch64_isa::Variant::COMPLETE);
    work(&tombolo_hexagon_isa::Variant::default());
}
