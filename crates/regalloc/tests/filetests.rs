//! What the allocator makes of small functions for the toy target. The checker sees each too.

use tombolo_mir::Stage;
use tombolo_regalloc::{allocate, check};
use tombolo_testkit::{filetest, toy};

#[test]
fn allocation() {
    filetest::run("tests/allocate", |case| {
        toy::transform(case, [Stage::Ssa, Stage::Allocated], |machine, function| {
            let before = function.clone();
            allocate(machine, function)?;
            Ok(check(machine, &before, function)?)
        })
    });
}
