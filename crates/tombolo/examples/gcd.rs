//! Builds a function and writes it to `gcd.o`, as the README shows.

use tombolo::ir::{Builder, IntCondition, Module, Signature, Type};
use tombolo::{Compiler, Target};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // unsigned gcd(unsigned a, unsigned b)
    let mut module = Module::new();
    let mut f = Builder::new(&mut module, "gcd", Signature::new([Type::I32; 2], [Type::I32]));
    let (test, [a, b]) = f.block([Type::I32; 2]);
    let (step, []) = f.block([]);
    let (done, []) = f.block([]);
    f.jump((test, (f.param(0), f.param(1))));

    f.switch_to(test);
    let is_zero = f.icmp(IntCondition::Eq, b, 0);
    f.branch(is_zero, done, step);

    f.switch_to(step);
    let remainder = f.urem(a, b);
    f.jump((test, (b, remainder)));

    f.switch_to(done);
    f.ret(a);
    f.finish();

    let object = Compiler::new(Target::from_name("j2")?).object(module)?;
    std::fs::write("gcd.o", object)?;
    Ok(())
}
