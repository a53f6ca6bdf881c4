//! The README shows what really happens.

use std::fs;
use std::path::Path;
use std::process::Command;

fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}

/// The README's first code block in `language`.
fn first_block(language: &str) -> String {
    let readme = fs::read_to_string(root().join("README.md")).unwrap();
    let (_, rest) = readme.split_once(&format!("```{language}\n")).unwrap();
    rest.split_once("```").unwrap().0.into()
}

#[test]
fn the_first_command_prints_the_picture_with_no_other_tool() {
    let line = first_block("sh");
    let (_, arguments) = line.split_once(" -- ").unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_tombolo"));
    command.args(arguments.split_whitespace()).current_dir(root()).env_clear();
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(String::from_utf8(output.stdout).unwrap(), first_block("text"));
}

#[test]
fn the_rust_program_is_the_example_that_cargo_builds() {
    let example = fs::read_to_string(root().join("crates/tombolo/examples/gcd.rs")).unwrap();
    assert!(example.ends_with(&first_block("rust")));
}
