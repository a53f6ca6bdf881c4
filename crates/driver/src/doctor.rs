//! Looks for the programs that the driver uses.

use std::path::{Path, PathBuf};

use crate::front_end::{FrontEnd, HOST_COMPILER, Llvm};
use crate::{Error, gcc};

/// One tool, and where it is or why it cannot be used.
#[derive(Debug)]
#[non_exhaustive]
pub struct Finding {
    /// What the tool is.
    pub name: &'static str,
    /// Whether no C at all can be compiled without it.
    pub essential: bool,
    /// Where it is, or what to do about it.
    pub location: Result<PathBuf, Error>,
}

/// Looks for each tool, and builds the C front end if it can be built and has not been.
pub fn check_tools() -> Vec<Finding> {
    let finding = |name, essential, location| Finding { name, essential, location };
    let newlib = library_headers("j2");
    let glibc = library_headers("sh4-linux-gnu");
    vec![
        finding("LLVM and clang 19", false, Llvm::find().map(|llvm| llvm.prefix)),
        finding("C++ compiler", false, HOST_COMPILER.find()),
        finding("C front end", true, FrontEnd::get().map(|it| it.program())),
        finding("bare-metal GCC", false, gcc::BARE_METAL.find()),
        finding("bare-metal C library", false, newlib),
        finding("Linux GCC", false, gcc::LINUX.find()),
        finding("Linux C library", false, glibc),
    ]
}

fn library_headers(target: &str) -> Result<PathBuf, Error> {
    let invocation = crate::Invocation::parse(["--target", target, "--version"])?;
    let tool = if invocation.machine.is_linux() { gcc::LINUX } else { gcc::BARE_METAL };
    let folders = invocation.library().unwrap_or_default().header_folders;
    let holds_library = |folder: &&Path| folder.join("stdio.h").exists();
    let found = folders.iter().map(PathBuf::as_path).find(holds_library);
    found.map(PathBuf::from).ok_or_else(|| Error::MissingTool {
        program: "<stdio.h>".into(),
        remedy: format!("install it (on Debian, `apt install {}`)", tool.packages),
    })
}
