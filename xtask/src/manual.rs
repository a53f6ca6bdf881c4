//! `cargo xtask manual`: runs the commands that the README and the manual show.
//!
//! Each page is one shell script in an empty folder, with a small program for each source file that
//! it names. `cargo test` runs the pages' Rust and IR.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use anyhow::{Context, Result};
use clap::Parser;
use rayon::prelude::*;

use crate::harness::{Binary, Report, Tombolo};
use crate::process::Run;
use crate::{Task, tools, workspace};

/// The contents of a source file, by its extension.
const SOURCES: [(&str, &str); 5] = [
    ("c", "int main(void) { return 0; }\n"),
    ("ll", "define i32 @main() {\n  ret i32 0\n}\n"),
    ("tir", "func @main() -> i32 {\n    return 0\n}\n"),
    ("s", "nop\n"),
    ("S", "nop\n"),
];

/// What the reader is taken to have done before a line that has these words.
const PREPARATIONS: [(&str, &str); 10] = [
    ("1ST_READ.BIN", "printf '\\x09\\x00' > 1ST_READ.BIN"),
    ("libm.a", "echo nop | tombolo as - -o lib.o; sh-elf-ar rc libm.a lib.o"),
    ("boot.s", "echo '.globl start; start: nop' > boot.s"),
    ("game.elf", "tombolo link main.c -o game.elf"),
    ("target remote", "until [ -S gdb.socket ]; do sleep 0.1; done"),
    ("make CC", "echo 'other: hello.c; $(CC) $< -o $@' > Makefile"),
    (
        "cmake -B",
        "cp shown.cmake tombolo.cmake; printf '%s\\n' 'cmake_minimum_required(VERSION 3.16)' \
         'project(hello C)' 'add_executable(hello hello.c)' > CMakeLists.txt",
    ),
    ("$EDITOR", "EDITOR='cp ../hello.rs'"),
    ("run --release --target", "cargo new game; cd game; cp ../hello.rs src/main.rs"),
    (
        "libgame.a",
        "cp ../main.c .; echo '#![no_std] tombolo_support::handlers!();' > src/lib.rs; \
         printf '%s\\n' '[lib]' 'name = \"game\"' 'crate-type = [\"staticlib\"]' >> Cargo.toml; \
         tombolo cargo build --release --lib --target sh2eb-elf",
    ),
];

/// Lines that would change the machine, or start the tests over.
const NOT_RUN: [&str; 5] = ["sudo ", "rustup ", "cargo install ", "cargo test ", ".ci/run"];

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Leave out the pages that build with cargo, which take minutes
    #[arg(long)]
    quick: bool,

    #[command(flatten)]
    binary: Binary,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let tombolo = arguments.binary.tombolo("quick")?;
    let mut paths = workspace::files_in(&workspace::root().join("docs"), "md")?;
    paths.push(workspace::root().join("README.md"));
    let pages = paths.iter().map(|path| Ok((path, fs::read_to_string(path)?)));
    let mut pages = pages.collect::<Result<Vec<_>>>()?;
    let builds = |page: &str| blocks(page, "sh").any(|block| block.contains("cargo run "));
    pages.retain(|(_, page)| blocks(page, "sh").count() > 0 && !(arguments.quick && builds(page)));
    let report = Report::new(pages.len())?;
    pages.par_iter().for_each(|(path, page)| report.record(path.display(), follow(&tombolo, page)));
    report.finish()
}

/// The first block of code in `language` on a page of the manual.
pub(crate) fn first_block(page: &str, language: &str) -> Result<String> {
    let text = fs::read_to_string(workspace::root().join("docs").join(page))?;
    let block = blocks(&text, language).next();
    Ok(block.with_context(|| format!("{page} shows no {language}"))?.into())
}

fn blocks<'a>(page: &'a str, language: &str) -> impl Iterator<Item = &'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

fn follow(tombolo: &Tombolo, page: &str) -> Result<()> {
    // Inside our workspace, `cargo new` would add its package to it.
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    fs::create_dir(folder.join("bin"))?;
    symlink(tombolo.path(), folder.join("bin/tombolo"))?;
    symlink(workspace::root().join("crates"), folder.join("crates"))?;
    fs::write(folder.join("shown.cmake"), blocks(page, "cmake").next().unwrap_or_default())?;
    fs::write(folder.join("hello.rs"), first_block("rust.md", "rust")?)?;
    let mut script = String::from("PATH=$PWD/bin:$PATH\n");
    for line in blocks(page, "sh").flat_map(str::lines) {
        let line = line.split(" #").next().unwrap_or_default();
        if let Some(task) = line.strip_prefix("cargo xtask ") {
            Task::try_parse_from(["xtask"].into_iter().chain(task.split_whitespace()))?;
        } else if !NOT_RUN.iter().any(|words| line.contains(words)) {
            write_sources(line, folder)?;
            let preparations = PREPARATIONS.iter().filter(|(words, _)| line.contains(words));
            script.extend(preparations.flat_map(|(_, commands)| [*commands, "\n"]));
            script += &line
                .replace("~/.local/bin", "bin")
                .replace("cargo run -q", "cargo run --manifest-path \"$MANIFEST\" -q");
            script.push('\n');
        }
    }
    tools::command("timeout")
        .args(["900", "bash", "-e", "-o", "pipefail", "-c", &script])
        .env("MANIFEST", workspace::root().join("Cargo.toml"))
        .current_dir(folder)
        .text()
        .map(drop)
}

fn write_sources(line: &str, folder: &Path) -> Result<()> {
    for name in line.split_whitespace().filter(|word| !word.contains('/')) {
        let extension = name.rsplit_once('.').map(|parts| parts.1);
        if let Some((_, text)) = SOURCES.iter().find(|it| Some(it.0) == extension) {
            fs::write(folder.join(name), text)?;
        }
    }
    Ok(())
}
