//! What `tombolo compile` shows of its own work.

use std::process::{Command, Output};

const PROGRAM: &str = "
    func @twice(%x: i32) -> i32 internal {
        %sum = add %x, %x
        return %sum
    }
    func @main(%x: i32) -> i32 {
        %is_zero = icmp eq %x, 0
        branch %is_zero, zero, other
    zero:
        trap
    other:
        %result = call @twice(%x) -> i32
        return %result
    }
";

fn compile(flags: &[&str]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("program.tir");
    std::fs::write(&input, PROGRAM).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_tombolo"));
    command.args(["compile", "--target", "j2", "-o", "-"]).arg(input).args(flags).output().unwrap()
}

fn shown(flags: &[&str]) -> String {
    let output = compile(flags);
    assert_eq!(output.stdout, compile(&[]).stdout, "looking changes the object");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn prints_the_chosen_functions_after_the_chosen_passes() {
    let text = shown(&["--print-after", "allocate,verify", "--print-only", "main"]);
    let (before, after) = text.split_once("; after allocate\nfunc @main").unwrap();
    assert!(before.starts_with("; after verify\nfunc @main") && before.contains("call @twice"));
    assert!(!after.contains("twice") && after.contains("r4"), "{after}");
}

#[test]
fn draws_graphs_of_both_irs() {
    for pass in ["verify", "select"] {
        let text = shown(&["--print-after", pass, "--print-only", "main", "--graphviz"]);
        assert!(text.starts_with(&format!("digraph \"main after {pass}\" {{")), "{text}");
        assert_eq!(text.matches("    block0 -> block").count(), 2, "{text}");
        assert!(text.contains("block2 [label=\"block2"), "{text}");
    }
}

#[test]
fn times_the_passes_that_ran() {
    let text = shown(&["--time-passes"]);
    let has = |pass| text.lines().any(|line| line.split_whitespace().last() == Some(pass));
    assert!(has("inline") && has("allocate") && has("emit") && !has("exits"), "{text}");
}

#[test]
fn writes_the_optimised_ir_only_when_asked() {
    let has_call =
        |flags: &[&str]| String::from_utf8(compile(flags).stdout).unwrap().contains("call");
    assert!(has_call(&["--emit", "ir"]));
    assert!(!has_call(&["--emit", "ir", "--mid-end", "on"]));
}

#[test]
fn an_unknown_pass_is_a_usage_error_that_lists_the_passes() {
    let output = compile(&["--print-after", "inlining"]);
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(message.contains("no pass is called `inlining`") && message.contains("inline,"));
}
