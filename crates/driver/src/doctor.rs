//! Looks for the programs that the drivers use.

use std::path::PathBuf;

use crate::front_end::{FrontEnd, HOST_COMPILER, Llvm};
use crate::platform::{AARCH64, ARM, CLANG, LLD};
use crate::rust::Toolchain;
use crate::{Error, Invocation};

/// One tool, and where it is or why it cannot be used.
#[derive(Debug)]
#[non_exhaustive]
pub struct Finding {
    /// What the tool is.
    pub name: &'static str,
    /// Whether no C at all can be compiled for SuperH without it.
    pub essential: bool,
    /// Where it is, or what to do about it.
    pub location: Result<PathBuf, Error>,
}

/// Looks for each tool, and builds the C front end if it can be built and has not been.
pub fn check_tools() -> Vec<Finding> {
    let finding = |name, location| Finding { name, essential: false, location };
    let mut findings = vec![
        finding("LLVM and clang 19", Llvm::find().map(|llvm| llvm.prefix)),
        finding("C++ compiler", HOST_COMPILER.find()),
        Finding {
            essential: true,
            ..finding("C front end", FrontEnd::get().map(|it| it.program()))
        },
        finding("stock clang", CLANG.find()),
    ];
    for (target, gcc, library) in [
        ("j2", "bare-metal GCC", "bare-metal C library"),
        ("sh4-linux-gnu", "SH-4 Linux GCC", "SH-4 Linux C library"),
        (ARM.name(), "ARM GCC", "ARM C library"),
        (AARCH64.name(), "AArch64 GCC", "AArch64 C library"),
    ] {
        let invocation = Invocation::parse(["--target", target, "--version"]);
        let invocation = invocation.expect("the driver knows its own targets");
        findings.push(finding(gcc, invocation.gcc().map(|gcc| gcc.get_program().into())));
        findings.push(finding(library, library_headers(&invocation)));
    }
    findings.extend([
        finding("linker for Hexagon", LLD.find()),
        finding("rustc", Toolchain::find(None).map(|it| it.rustc)),
        finding("Rust's library source", Toolchain::find(None).and_then(|it| it.library_source())),
    ]);
    findings
}

fn library_headers(invocation: &Invocation) -> Result<PathBuf, Error> {
    let folders = invocation.library().unwrap_or_default().header_folders;
    let packages = invocation.gcc_tool().map(|tool| tool.packages).unwrap_or_default();
    folders.into_iter().find(|it| it.join("stdio.h").exists()).ok_or_else(|| Error::MissingTool {
        program: "<stdio.h>".into(),
        remedy: format!("install it (on Debian, `apt install {packages}`)"),
    })
}
