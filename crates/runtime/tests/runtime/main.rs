//! Runs the runtime's routines in the simulator, and compares them with Rust's own arithmetic, with
//! `rustc_apfloat` and with what C promises.

mod assembly;

use fastrand::Rng;
use tombolo_link::{LinkError, Linker};
use tombolo_runtime::Runtime;
use tombolo_sim::Machine;
use tombolo_superh_isa::Variant;
use tombolo_target::TargetDescription;

/// Both byte orders, with and without dynamic shifts.
fn soft_variants() -> [Variant; 2] {
    ["sh2eb-elf", "j2el"].map(|name| name.parse().unwrap())
}

fn compile(_variant: &Variant, name: &str, _text: &str) -> Vec<u8> {
    panic!("{name}")
}

fn finish(variant: Variant, linker: Linker<'_>) -> Machine {
    let compile = |name: &str, text: &str| Ok(compile(&variant, name, text));
    let program = Runtime::new(variant).link::<LinkError>(linker, compile).unwrap();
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
