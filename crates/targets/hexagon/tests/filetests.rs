//! The packets of small functions, at `-O2` and with every self-check on.
//!
//! `cargo xtask cases -t hexagon` and `corpus` run what is generated.

use tombolo::{Compiler, Target};
use tombolo_testkit::filetest;

#[test]
fn code() {
    filetest::run("tests/code", |case| {
        let compiler = Compiler::new(Target::from_name("hexagon")?);
        let assembly = compiler.mid_end(false).self_checks(true).assembly(case.module()?)?;
        let lines = assembly.lines().filter(|line| !line.starts_with("\t."));
        Ok(lines.map(|line| line.replacen('\t', "    ", 1) + "\n").collect())
    });
}

#[test]
fn hvx_is_refused() {
    let error = Target::with_flags("hexagon", ["-mhvx"]).expect_err("there is no HVX");
    assert!(error.to_string().contains("HVX"), "{error}");
}
