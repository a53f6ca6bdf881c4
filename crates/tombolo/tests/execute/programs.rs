//! Random programs, from a few statements to enough to exhaust registers and ranges.

use tombolo::ir::testing::{ENTRY, Features, Generator};
use tombolo::ir::{Builder, Interpreter, Module, Signature, Type};

use crate::common::{Program, Result, Setup};
use crate::{is_due, report};

#[test]
fn random_programs() {
    let mut failures = Vec::new();
    for seed in tombolo_testkit::seeds(150) {
        let module = program(seed);
        for (_, setup) in Setup::all().enumerate().filter(|it| is_due(seed as usize, it.0, 3)) {
            if let Err(error) = compare(setup, &module) {
                failures.push(format!("seed {seed} on {setup}: {error}\n{module}"));
            }
        }
    }
    report(failures);
}

fn program(seed: u64) -> Module {
    let mut rng = fastrand::Rng::with_seed(seed);
    // With fewer features, each of those that are left is met more often.
    let features = Features::from_bits_truncate(rng.u32(..) | rng.u32(..));
    let size = [2, 4, 8, 8, 16, 30, 60, 200][rng.usize(..8)];
    Generator::new(4).with_features(features).with_size(size).generate(seed)
}

fn compare(setup: Setup, module: &Module) -> Result<()> {
    let mut interpreter = Interpreter::new(module, &setup.layout())?;
    let mut program = Program::new(setup, module)?;
    for argument in [0, -1, 0x1234_5678] {
        let expected = interpreter.call(ENTRY, &[argument])?[0].ok_or("it is unspecified")?;
        let (expected, actual) = (expected as u32, program.call(ENTRY, &[argument])?[0] as u32);
        if actual != expected {
            return Err(format!("{argument:#x} gives {actual:#x}, not {expected:#x}").into());
        }
    }
    Ok(())
}

/// Values that are idle for thousands of instructions take their own way through the allocator.
#[test]
fn thousands_of_values_that_are_live_at_once() {
    const COUNT: usize = 1500;
    let mut module = Module::new();
    let mut f = Builder::new(&mut module, ENTRY, Signature::new([Type::I32], [Type::I32]));
    let mut values = vec![f.param(0)];
    for index in 0..COUNT {
        let rotated = f.mul(values[index], 0x0100_0193);
        values.push(f.xor(rotated, 0x1234_5678 + index as i32));
    }
    let sum = values.into_iter().rev().reduce(|sum, value| f.sub(value, sum));
    f.ret(sum.expect("there are values"));
    f.finish();
    let setups = Setup::all().filter(|setup| setup.target == "j2el");
    report(setups.filter_map(|it| Some(compare(it, &module).err()?.to_string())).collect());
}
