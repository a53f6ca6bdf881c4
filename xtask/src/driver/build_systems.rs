//! Other people's build tools take us for a C compiler.

use anyhow::{Context, Result};

use super::{Check, Folder, checks, contains};
use crate::process::Run;
use crate::workspace;

pub(super) const CHECKS: &[Check] = checks![cmake_and_ccache];

const PROJECT: &str = "\
cmake_minimum_required(VERSION 3.16)
project(example C ASM)
add_library(parts STATIC times.c six.S)
add_executable(example main.c)
target_link_libraries(example parts)
";

/// Builds with the toolchain file that the manual shows, twice.
fn cmake_and_ccache(folder: &Folder) -> Result<()> {
    let manual = std::fs::read_to_string(workspace::root().join("docs/c.md"))?;
    let toolchain = manual.split("```cmake\n").nth(1).and_then(|rest| rest.split("```").next());
    folder.write("tombolo.cmake", toolchain.context("docs/c.md shows no toolchain file")?)?;
    folder.write("CMakeLists.txt", PROJECT)?;
    folder.write("times.c", "int times(int a, int b) { return a * b; }")?;
    folder.write("six.S", ".global _six\n_six: rts\nmov #6, r0\n")?;
    let main = "int six(void), times(int, int); int main(void) { return times(six(), 7) - 42; }";
    folder.write("main.c", main)?;
    folder.link("sh2eb-elf-cc")?;

    let run = |program: &str, line: &str| {
        let mut command = folder.command(program, line);
        command
            .env("CMAKE_PROGRAM_PATH", &folder.path)
            .env("CCACHE_DIR", folder.path.join("ccache"));
        command.text()
    };
    let settings = "-DCMAKE_BUILD_TYPE=Release -DCMAKE_C_COMPILER_LAUNCHER=ccache";
    run("cmake", &format!("-B build --toolchain tombolo.cmake {settings}"))?;
    run("cmake", "--build build")?;
    run("cmake", "--build build --clean-first")?;
    contains(&run("ccache", "--print-stats")?, "direct_cache_hit\t2")?;
    run("sh-elf-run", "build/example").map(drop)
}
