//! The assembly for small functions, at `-O2` and with every self-check on. A `; target:` line
//! gives a flag. `cargo xtask cases -t aarch64-linux-gnu` runs code.

use tombolo::{Compiler, Target};
use tombolo_testkit::filetest;

#[test]
fn code() {
    filetest::run("tests/code", |case| {
        let target = Target::with_flags("aarch64-linux-gnu", case.setting("target"))?;
        let assembly =
            Compiler::new(target).mid_end(false).self_checks(true).assembly(case.module()?)?;
        let is_code = |line: &&str| !line.starts_with("\t.") || line.starts_with("\t.tlsdesccall");
        Ok(assembly
            .lines()
            .filter(is_code)
            .map(|line| line.replacen('\t', "    ", 1).replace('\t', " ") + "\n")
            .collect())
    });
}
