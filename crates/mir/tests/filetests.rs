//! The text form and the verifier, on the toy target.

use tombolo_ir::Module;
use tombolo_mir::{Stage, text};
use tombolo_testkit::{filetest, toy};

#[test]
fn text() {
    filetest::run("tests/text", |case| {
        let (machine, mut module) = (toy::machine(), Module::new());
        let functions = text::parse(case.text(), &machine, &mut module)?;
        let symbols = Some(module.symbols());
        Ok(functions.iter().map(|it| it.display(&machine, symbols).to_string()).collect())
    });
}

#[test]
fn verify() {
    filetest::run("tests/verify", |case| {
        let stage = match case.setting("stage") {
            Some("ssa") => Stage::Ssa,
            Some("allocated") => Stage::Allocated,
            Some("frame lowered") => Stage::FrameLowered,
            other => panic!("no such stage: {other:?}"),
        };
        toy::parse(case, stage).map(|_| "valid".into())
    });
}
