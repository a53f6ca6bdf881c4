//! Runs the runtime's routines in the simulator, and compares them with Rust's own arithmetic, with
//! `rustc_apfloat` and with what C promises.

mod assembly;
mod float;
mod integer;
mod library;
mod wide;

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use fastrand::Rng;
use tombolo::{Compiler, Target};
use tombolo_link::{LinkError, Linker};
use tombolo_runtime::Runtime;
use tombolo_sim::Machine;
use tombolo_superh_isa::Variant;
use tombolo_target::{ByteOrder, TargetDescription};

/// Shared by the tests, so that each file is compiled once.
static RUNTIMES: LazyLock<Mutex<HashMap<Variant, Runtime>>> = LazyLock::new(Mutex::default);

/// Both byte orders, with and without dynamic shifts.
fn soft_variants() -> [Variant; 2] {
    ["sh2eb-elf", "j2el"].map(|name| name.parse().unwrap())
}

fn compile(variant: &Variant, name: &str, text: &str) -> Vec<u8> {
    let order = if variant.byte_order() == ByteOrder::Big { "-mb" } else { "-ml" };
    let target = Target::with_flags("j2", [variant.cpu_flag(), order]).unwrap();
    let compiler =
        Compiler::new(target).function_sections(true).data_sections(true).self_checks(true);
    let module =
        tombolo::ir::text::parse(text.as_bytes()).unwrap_or_else(|it| panic!("{name}: {it}"));
    compiler.object(module).unwrap_or_else(|error| panic!("{name}: {error}"))
}

fn finish(variant: Variant, linker: Linker<'_>) -> Machine {
    let compile = |name: &str, text: &str| Ok(compile(&variant, name, text));
    let mut runtimes = RUNTIMES.lock().unwrap_or_else(PoisonError::into_inner);
    let runtime = runtimes.entry(variant).or_insert_with(|| Runtime::new(variant));
    let program = runtime.link::<LinkError>(linker, compile).unwrap();
    let mut machine = Machine::load_as(&program.elf().unwrap(), variant).unwrap();
    machine.set_step_limit(10_000_000);
    machine
}

/// A machine that has the routines `names`.
fn machine_with(variant: Variant, names: impl IntoIterator<Item = impl AsRef<str>>) -> Machine {
    let mut linker = Linker::new(&variant);
    for name in names {
        linker.require(&[variant.data_layout().symbol_prefix(), name.as_ref()].concat());
    }
    finish(variant, linker)
}

/// A number of at most `bits` bits, often at or beside a power of two, or with long runs of ones.
fn awkward_number(random: &mut Rng, bits: u32) -> u64 {
    let mut run = || u64::MAX >> random.u32(64 - bits..64);
    let (first, second) = (run(), run());
    let number = match random.u8(0..4) {
        0 => first.wrapping_add(random.u64(0..4)).wrapping_sub(1),
        1 => first ^ second,
        _ => random.u64(..) & first.max(second),
    };
    (if random.u8(0..4) == 0 { !number } else { number }) & u64::MAX >> (64 - bits)
}
