//! Filetests that both run and show their code, so that blessing cannot approve wrong code.
//!
//! The `; run:` lines must hold in the interpreter, and in the simulator for every target at every
//! level. The checks are the assembly for the `; target:`, or for `j2`, optimised for speed.

mod common;

use common::{Program, Setup};
use tombolo::OptLevel;
use tombolo_testkit::filetest;

#[test]
fn code() {
    filetest::run("tests/code", |case| {
        let module = case.module()?;
        if case.directives("run").chain(case.directives("expect")).next().is_none() {
            return Err("the case has no `; run:` line".into());
        }
        let target = case.setting("target").unwrap_or("j2");
        let shown =
            Setup::all().find(|it| it.target.starts_with(target) && it.level == OptLevel::Speed);
        let shown = Setup { mid_end: false, ..shown.ok_or("no such target")? };
        let assembly = shown.compiler().assembly(module.clone())?;
        for setup in Setup::all() {
            case.interpret(&module, setup.layout())?;
            let outcome = Program::new(setup, &module)
                .and_then(|mut it| case.check_runs(&module, |name, args| it.call(name, args)));
            outcome.map_err(|error| format!("on {setup}, {error}"))?;
        }
        Ok(assembly.lines().filter(|line| is_code(line)).map(|it| indented(it) + "\n").collect())
    });
}

/// ARM has no simulator, so these only show their code, for the `; flags:` that they may have. It
/// must also make an object at every level.
#[test]
#[cfg(feature = "arm")]
fn arm() {
    use tombolo::{Addressing, Compiler, Target};
    filetest::run("tests/arm", |case| {
        let (module, flags) = (case.module()?, case.setting("flags").unwrap_or(""));
        let machine = flags.split_whitespace().filter(|flag| flag.starts_with("-m"));
        let compiler = |level| {
            let target = Target::with_flags("armv7-linux-gnueabihf", machine.clone())?;
            let addressing =
                if flags.contains("-fPIC") { Addressing::Pic } else { Addressing::Fixed };
            let compiler = Compiler::new(target).addressing(addressing).opt_level(level);
            let compiler = compiler.unwind_tables(flags.contains("-funwind-tables"));
            Ok::<_, tombolo::TargetError>(compiler.mid_end(false).self_checks(true))
        };
        for level in [OptLevel::None, OptLevel::Size, OptLevel::Speed] {
            compiler(level)?.object(module.clone())?;
        }
        let assembly = compiler(OptLevel::Speed)?.assembly(module)?;
        let hidden = [".eabi", ".syntax", ".arch", ".fpu", ".arm", ".cfi_"];
        let is_shown = |line: &&str| is_code(line) && !hidden.iter().any(|it| line.contains(it));
        let lines = assembly.lines().filter(is_shown);
        Ok(lines.map(|it| indented(it) + "\n").collect())
    });
}

/// Whether a line is a label, an instruction or data, rather than a word to the linker.
fn is_code(line: &str) -> bool {
    let hidden = [".text", ".section", ".global", ".type", ".size", ".balign", ".file", ".ident"];
    !line.split_whitespace().next().is_some_and(|word| hidden.contains(&word))
}

fn indented(line: &str) -> String {
    line.strip_prefix('\t').map_or_else(|| line.into(), |rest| format!("    {rest}"))
}
