//! A client of release 0.1.

use std::num::NonZeroUsize;

use tombolo::expr::{self, Arena, Binary};
use tombolo::instance::{Engine, Loader, RunError};
use tombolo::ir::{Builder, IntCondition, Module, Signature, Type, text};
use tombolo::sim::Machine;
use tombolo::{Addressing, Compiler, Error, OptLevel, Target, TargetError, Trace, llvm};
use tombolo_elf::Code;
use tombolo_mc::asm::Assembler;
use tombolo_superh_isa::Variant;

type Outcome = Result<(), Box<dyn std::error::Error>>;

const TARGETS: [&str; 8] = [
    "j2",
    "j2el",
    "sh2eb-elf",
    "sh4-elf",
    "sh4-linux-gnu",
    "armv7-linux-gnueabihf",
    "aarch64-linux-gnu",
    "hexagon",
];

fn j2() -> Result<Compiler, TargetError> {
    Target::from_name("j2").map(Compiler::new)
}

/// The sum of the numbers from 1 to the argument.
fn triangle() -> Module {
    let mut module = Module::new();
    let mut f = Builder::new(&mut module, "triangle", Signature::new([Type::I32], [Type::I32]));
    let (step, [left, sum]) = f.block([Type::I32; 2]);
    let (done, []) = f.block([]);
    f.jump((step, (f.param(0), 0)));
    f.switch_to(step);
    let (larger, fewer) = (f.add(sum, left), f.sub(left, 1));
    let goes_on = f.icmp(IntCondition::Sgt, fewer, 0);
    f.branch(goes_on, (step, (fewer, larger)), done);
    f.switch_to(done);
    f.ret(larger);
    f.finish();
    module
}

#[test]
fn compiles_for_every_target_from_any_thread() -> Outcome {
    for name in TARGETS {
        for level in [OptLevel::None, OptLevel::Speed, OptLevel::Size] {
            let compiler = Compiler::new(Target::from_name(name)?)
                .opt_level(level)
                .addressing(Addressing::Fixed)
                .function_sections(true)
                .threads(NonZeroUsize::MIN);
            let object = std::thread::scope(|it| it.spawn(|| compiler.object(triangle())).join());
            assert!(object.unwrap()?.starts_with(b"\x7fELF"));
            assert!(compiler.assembly(triangle())?.contains("triangle:"));
        }
    }
    Ok(())
}

#[test]
fn calls_built_code_in_both_engines() -> Outcome {
    let (compiler, module) = (j2()?, triangle());
    for engine in Engine::BOTH {
        let mut instance = Loader::new(&compiler, &module).step_limit(1000).load(engine)?;
        assert_eq!(instance.call::<i32>("triangle", (10,))?, 55);
        assert!(matches!(instance.call::<i32>("triangle", ()), Err(RunError::Mismatch(_))));
    }
    Ok(())
}

#[test]
fn lowers_trees() -> Outcome {
    let mut arena = Arena::new();
    let side = arena.parameter("side", expr::Type::I32);
    let area = arena.binary(Binary::Multiply, side, side);
    let procedure = arena.procedure([side], expr::Type::I32, area);
    let square = arena.declare_function("square", [expr::Type::I32], expr::Type::I32);
    arena.define(square, procedure);
    let compiler = j2()?;
    let module = arena.lower(&compiler.target().data_layout())?;
    let mut instance = Loader::new(&compiler, &module).load(Engine::Simulator)?;
    assert_eq!(instance.call::<i32>("square", (12,))?, 144);
    Ok(())
}

#[test]
fn runs_llvm_ir_as_an_executable() -> Outcome {
    let compiler = Compiler::new(Target::with_flags("sh4-elf", ["-m4-nofpu", "-mb"])?);
    let module = llvm::read("define i32 @main() { ret i32 9 }", &compiler.target().data_layout())?;
    assert_eq!(Machine::load(&compiler.executable(module)?)?.run()?, 9);
    Ok(())
}

#[test]
fn places_one_function_and_sees_its_passes() -> Outcome {
    let trace = Trace::new();
    let (compiler, mut module) = (j2()?.trace(trace.clone()), triangle());
    let function = module.take_functions().remove(0);
    let bytes = compiler.function(&module, function)?.place(compiler.target(), 0x4000, |_| None)?;
    let mut machine = Machine::new(Variant::default());
    machine.memory_mut().write(0x4000, &bytes)?;
    assert_eq!(machine.call_at(0x4000, &[4])?[0], 10);
    assert!(!trace.times().is_empty());
    Ok(())
}

#[test]
fn assembles_lists_and_links() -> Outcome {
    let variant: Variant = "sh2eb-elf".parse()?;
    let assembly = Assembler::new(&variant).assemble(b".global go\ngo: rts\nmov #5,r0")?;
    let object = tombolo_elf::write(assembly.object(), &variant)?;
    assert!(Code::read(&object, &variant)?.image().listing(&variant).to_string().contains("rts"));
    let mut linker = tombolo::link::Linker::new(&variant);
    linker.add("go.o", &object)?;
    linker.set_entry("go");
    assert_eq!(linker.link()?.flat_image(), [0x00, 0x0b, 0xe0, 0x05]);
    Ok(())
}

#[test]
fn tells_errors_apart() -> Outcome {
    let compiler = j2()?;
    assert!(Target::from_name("vax").is_err());
    assert!(matches!(compiler.object_from_llvm("define"), Err(Error::Read(_))));
    let invalid = compiler.object(text::parse("func @f() -> i32 { return }")?).unwrap_err();
    assert!(matches!(invalid, Error::Invalid(_)) && invalid.offset().is_some());
    Ok(())
}
