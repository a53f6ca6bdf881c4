use tombolo::instance::Engine;
use tombolo::{Compiler, OptLevel, Target};

use crate::{command, run, translate};

const PROGRAMS: [&str; 4] = ["primes", "orbit", "tree", "words"];

fn path(program: &str, extension: &str) -> String {
    format!("{}/examples/pebble/programs/{program}.{extension}", env!("CARGO_MANIFEST_DIR"))
}

/// What a program prints, or else its error.
fn outcome(source: &str, compiler: &Compiler, engine: Engine) -> String {
    let mut output = Vec::new();
    match translate("test.pebble", source, compiler.target()) {
        Ok(module) if let Err(error) = run(compiler, &module, engine, &mut output) => {
            error.to_string()
        }
        Ok(_) => String::from_utf8(output).unwrap(),
        Err(message) => message,
    }
}

fn compiler(target: &str) -> Compiler {
    Compiler::new(Target::from_name(target).unwrap()).self_checks(true)
}

#[test]
fn programs_print_the_same_in_the_interpreter_and_the_simulator() {
    for program in PROGRAMS {
        let [source, expected] =
            ["pebble", "out"].map(|it| std::fs::read_to_string(path(program, it)).unwrap());
        for (compiler, engine) in [
            (compiler("j2"), Engine::Interpreter),
            (compiler("j2"), Engine::Simulator),
            (compiler("j2").opt_level(OptLevel::None), Engine::Simulator),
            (compiler("sh4-elf"), Engine::Simulator),
        ] {
            assert_eq!(outcome(&source, &compiler, engine), expected, "{program}, {compiler:?}");
        }
    }
}

#[test]
fn an_object_is_written_for_a_target_by_name() {
    let object = std::env::temp_dir().join(format!("pebble-{}.o", std::process::id()));
    let words = ["build", &path("tree", "pebble"), "sh4-linux-gnu", object.to_str().unwrap()];
    assert_eq!(command(&words, &mut Vec::new()).unwrap(), 0);
    assert!(std::fs::read(&object).unwrap().starts_with(b"\x7fELF\x01\x01"));
    std::fs::remove_file(object).unwrap();
}

#[test]
fn faults_at_run_time_are_named() {
    for (statement, message) in [
        ("return [1, 2][zero - 1];", "an index is out of bounds"),
        ("return 1 % zero;", "a division has no result"),
        ("return (zero - 2147483647 - 1) / -1;", "a division has no result"),
    ] {
        let source =
            format!("\u{feff}fn main() -> int {{\r\n let zero = 0; // none\r\n {statement} }}");
        for engine in Engine::BOTH {
            assert_eq!(outcome(&source, &compiler("j2"), engine), message);
        }
    }
}

#[test]
fn a_mistake_is_shown_in_its_line() {
    let source = "fn main() {\n\tlet x = 1 + 2.0;\n}";
    let expected =
        "test.pebble:2:12: error: `+` does not take i32 and f64\n\tlet x = 1 + 2.0;\n\t          ^";
    assert_eq!(outcome(source, &compiler("j2"), Engine::Interpreter), expected);
}

#[test]
fn mistakes_name_their_cause_and_column() {
    let deep = format!("fn f() {{ {}1; }}", "(".repeat(500));
    for (source, expected) in [
        ("fn f() { g(); }", "10: error: there is no function or struct `g`"),
        ("fn f() { x = 1; }", "10: error: there is no variable `x`"),
        ("fn f(x: int) { f(true); }", "18: error: the argument must be i32, not bool"),
        ("fn f(x: int) { f(); }", "16: error: an argument of type i32 is missing"),
        ("fn f() { f(1); }", "10: error: there are too many arguments"),
        (
            "fn f() -> int { if true { return 1; } }",
            "15: error: this function may end without a `return`",
        ),
        ("fn f() { break; }", "10: error: this is not in a loop"),
        ("fn f() { if 1 { } }", "13: error: a condition must be bool, not i32"),
        ("fn f() { let x = 1 }", "20: error: expected `;`, not `}`"),
        ("fn f() { \"open; }", "10: error: this quote is not closed on its line"),
        ("fn f() { ", "8: error: this `{` is never closed"),
        ("struct P { x: int } fn f(p: P) { p.y = 1; }", "36: error: P has no `y`"),
        ("struct P { p: P } fn f(p: P) { }", "22: error: P contains itself"),
        (&deep, "109: error: this is nested too deeply"),
    ] {
        let message = outcome(source, &compiler("j2"), Engine::Interpreter);
        assert_eq!(message.lines().next(), Some(&*format!("test.pebble:1:{expected}")));
    }
}
