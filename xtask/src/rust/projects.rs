//! Small projects, made as a user would make them.

use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Result, ensure};

use crate::driver::{Check, Folder, checks, contains, exits_with};
use crate::process::Run;
use crate::{manual, workspace};

pub(super) const CHECKS: &[Check] = checks![
    first_program,
    panics_and_statuses,
    rebuilding,
    workspace_with_build_script,
    other_linker,
    refusals,
];

const LARGEST_HELLO: u64 = 8000;
const SLOWEST_FIRST_BUILD: Duration = Duration::from_secs(120);

const START: &str = "#![no_std]\n#![no_main]\nuse tombolo_support::*;\nentry!(main);\n";
/// What cargo exits with when a build fails, and a program when it panics.
const FAILURE: i32 = 101;

impl Folder<'_> {
    fn cargo(&self, line: &str) -> Command {
        let mut command = self.command(self.tombolo.path(), &format!("cargo {line}"));
        command.env_remove("CARGO_TARGET_DIR");
        command
    }

    /// Makes this folder a package whose program is `text`, after the usual start.
    fn program(&self, text: &str) -> Result<()> {
        self.write("Cargo.toml", "[package]\nname = \"demo\"\nedition = \"2024\"\n[workspace]\n")?;
        self.write("src/main.rs", &format!("{START}{text}"))
    }
}

/// The manual's first program, from `cargo new` and an empty cache.
fn first_program(folder: &Folder) -> Result<()> {
    // Inside our workspace, `cargo new` would add the package to it.
    let path = env::temp_dir().join(format!("tombolo-hello-{}", std::process::id()));
    workspace::cargo().args(["new", "--name=hello"]).arg(&path).text()?;
    let outside = Folder { path, ..*folder };
    let cargo = |line| {
        let mut cargo = outside.cargo(line);
        cargo.env("TOMBOLO_CACHE", folder.path.join("cache"));
        cargo
    };
    let try_it = || {
        let start = Instant::now();
        exits_with(&mut cargo("build"), FAILURE, "there is no `std` for SuperH")?;
        outside.write("src/main.rs", &manual::first_block("rust.md", "rust")?)?;
        contains(&cargo("run --release").text()?, "Hello, world!\n")?;
        let time = start.elapsed();
        let size = outside.path.join("target/j2/release/hello").metadata()?.len();
        println!("hello: {size} bytes, and {:.0} s from an empty cache", time.as_secs_f64());
        ensure!(size < LARGEST_HELLO && time < SLOWEST_FIRST_BUILD, "that is too much");
        Ok(())
    };
    let result = try_it();
    fs::remove_dir_all(&outside.path)?;
    result
}

fn panics_and_statuses(folder: &Folder) -> Result<()> {
    folder.program(
        r#"fn main() -> Result<i32, &'static str> {
    match args().nth(1).ok_or("no argument")?.to_bytes() {
        b"--index" => Ok([1, 2][args().count()]),
        b"memory" => Ok(core::hint::black_box(alloc::vec![1_u8; 1 << 30])[0].into()),
        other => Ok(other.len() as i32),
    }
}
extern crate alloc;"#,
    )?;
    let message = "panicked at src/main.rs:7:26:\nindex out of bounds: the len is 2 but";
    for run in ["run", "run --release"] {
        let run = |arguments| folder.cargo(&format!("{run} {arguments}"));
        exits_with(&mut run("-- --index"), FAILURE, message)?;
        exits_with(&mut run("memory"), FAILURE, "allocation of 1073741824 bytes failed")?;
        exits_with(&mut run(""), 1, "Error: \"no argument\"")?;
        exits_with(&mut run("seven.."), 7, "Running")?;
    }
    Ok(())
}

/// A second build does nothing, unless the `-m` flags or an assembly file have changed.
fn rebuilding(folder: &Folder) -> Result<()> {
    folder.program(
        r#"assembly!("number.s");
unsafe extern "C" { safe fn number() -> i32; }
fn main() {
    println!("{} {} {}", number(), cfg!(tombolo_cpu = "j2"), cfg!(tombolo_cpu = "sh2"));
}"#,
    )?;
    let assembly =
        |slot| folder.write("src/number.s", &format!(".global _number\n_number: rts\n{slot}\n"));
    assembly("mov #1,r0")?;
    contains(&folder.cargo("run").text()?, "1 true false")?;
    exits_with(&mut folder.cargo("build -v"), 0, "Fresh demo")?;
    contains(&folder.cargo("run -m2").text()?, "1 false true")?;
    assembly("mov #2,r0")?;
    contains(&folder.cargo("run -m2").text()?, "2 false true")?;
    assembly("mvo #2,r0")?;
    exits_with(&mut folder.cargo("build"), FAILURE, "number.s:3:1: error: unknown instruction")?;
    folder.cargo("clippy -- -Dwarnings").text().map(drop)
}

/// A library crate brings assembly, and a C library that its build script names.
fn workspace_with_build_script(folder: &Folder) -> Result<()> {
    folder.program("fn main() { println!(\"{}\", parts::six() * parts::seven()); }")?;
    let dependency = "[dependencies]\nparts.path = \"parts\"\n";
    folder.write("Cargo.toml", &(folder.read("Cargo.toml")? + dependency))?;
    folder.write("parts/Cargo.toml", "[package]\nname = \"parts\"\nedition = \"2024\"\n")?;
    folder.write(
        "parts/build.rs",
        r#"fn main() {
    assert_eq!(std::env::var("CARGO_CFG_TOMBOLO_CPU").unwrap(), "sh2");
    println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-link-lib=static=six");
}"#,
    )?;
    folder.write(
        "parts/src/lib.rs",
        r#"#![no_std]
tombolo_support::assembly!("seven.s");
unsafe extern "C" { pub safe fn six() -> i32; pub safe fn seven() -> i32; }"#,
    )?;
    folder.write("parts/src/seven.s", ".global _seven\n_seven: rts\nmov #7,r0\n")?;
    folder.write("six.c", "int six(void) { return 6; }")?;
    folder.command("sh-elf-gcc", "-m2 -c six.c").text()?;
    folder.command("sh-elf-ar", "rcs parts/libsix.a six.o").text()?;
    for settings in ["", "--release --config profile.release.lto='thin'"] {
        contains(&folder.cargo(&format!("run --target sh2eb-elf {settings}")).text()?, "42")?;
    }
    Ok(())
}

/// With GCC as the linker and a runner of the user's, as on real hardware.
fn other_linker(folder: &Folder) -> Result<()> {
    folder.program("extern crate alloc; fn main() { println!(\"{:?}\", alloc::vec![1.5]); }")?;
    let settings = "[target.sh2eb-elf]\nlinker = 'sh-elf-gcc'\nrunner = 'sh-elf-run'\n";
    folder.write(".cargo/config.toml", settings)?;
    exits_with(&mut folder.cargo("run --target sh2eb-elf"), 0, "Running `sh-elf-run")?;
    contains(&folder.cargo("run --release --target sh2eb-elf").text()?, "[1.5]")
}

fn refusals(folder: &Folder) -> Result<()> {
    let types = "#[repr(C)] struct Three([u8; 3]); #[repr(C)] struct Halves(u16, u16);";
    let defined = |function| format!("#[unsafe(no_mangle)] extern \"C\" fn {function}");
    let declared = |function| format!("unsafe extern \"C\" {{ safe fn {function}; }}");
    for (item, body, cause) in [
        (defined("f(a: Three) -> u8 { a.0[1] }"), "", "`f` passes or takes"),
        (declared("f(a: Three)"), "f(Three([1; 3]))", "`demo::main` passes or takes"),
        (defined("f(a: u16) -> Halves { Halves(a, 2) }"), "", "`f` returns a struct"),
        (declared("f() -> Halves"), "f();", "calls a function that returns"),
        (declared("absent()"), "absent()", "undefined symbol `_absent`"),
        (String::new(), "unsafe { core::arch::asm!(\"mov r0, r1\") }", "has `asm!`"),
        ("core::arch::global_asm!(\"nop\");".into(), "", "`global_asm!`"),
    ] {
        folder.program(&format!("{types} {item} #[inline(never)] fn main() {{ {body} }}"))?;
        for build in ["build", "build --release"] {
            exits_with(&mut folder.cargo(build), FAILURE, cause)?;
        }
    }
    folder.write("src/main.rs", &format!("#![feature(never_type)]\n{START}fn main() {{}}"))?;
    exits_with(&mut folder.cargo("check"), FAILURE, "never_type")?;
    exits_with(folder.cargo("build").env("RUST_SRC_PATH", "nowhere"), 1, "point RUST_SRC_PATH at")
}
