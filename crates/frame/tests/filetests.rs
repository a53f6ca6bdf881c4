//! Frame lowering alone, on the toy target.

use tombolo_mir::Stage;
use tombolo_testkit::filetest;
use tombolo_testkit::toy::{self, Toy};

#[test]
fn lower() {
    filetest::run("tests/lower", |case| {
        toy::transform(case, [Stage::Allocated, Stage::FrameLowered], |machine, function| {
            tombolo_frame::lower(machine, &Toy, function)?;
            Ok(())
        })
    });
}
