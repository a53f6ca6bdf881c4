//! Builds the C front end from its embedded source on first use, and keeps it in the user's cache.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::tool::{self, Tool};
use crate::{Error, cache, files};

macro_rules! embedded {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../frontend/", $name)))),*] };
}

const FILES: &[(&str, &str)] = embedded![
    "main.cpp",
    "attributes.h",
    "layout.h",
    "marks.h",
    "shapes.h",
    "target.h",
    "include/stdatomic.h",
    "include/stdint.h",
    "libc/assert.h",
    "libc/ctype.h",
    "libc/errno.h",
    "libc/inttypes.h",
    "libc/math.h",
    "libc/setjmp.h",
    "libc/stdio.h",
    "libc/stdlib.h",
    "libc/string.h",
    "libc/unistd.h"
];
const PROGRAM: &str = "tombolo-clang";

/// The front end uses clang's C++ interface, which changes with every major version.
const LLVM_VERSION: &str = "19";
const LLVM_PACKAGES: &str = "clang-19 libclang-19-dev llvm-19-dev";

pub(crate) const LLVM_CONFIG: Tool = Tool {
    variable: "TOMBOLO_LLVM_CONFIG",
    names: &["llvm-config-19", "llvm-config19", "llvm-config"],
    packages: LLVM_PACKAGES,
};
/// `CXX` is not consulted, because in a cross build it names a compiler for the target.
pub(crate) const HOST_COMPILER: Tool =
    Tool { variable: "TOMBOLO_CXX", names: &["g++", "clang++-19", "c++"], packages: "g++" };

pub(crate) struct FrontEnd {
    folder: PathBuf,
}

impl FrontEnd {
    /// The front end, built now if the cache does not hold it.
    pub(crate) fn get() -> Result<Self, Error> {
        let front_end = Self { folder: cache::root()?.join(cache::name("front-end", FILES)) };
        cache::fill_once(&front_end.folder, || front_end.build())?;
        Ok(front_end)
    }

    pub(crate) fn program(&self) -> PathBuf {
        self.folder.join(PROGRAM)
    }

    /// Headers that correct clang's own.
    pub(crate) fn headers(&self) -> PathBuf {
        self.folder.join("include")
    }

    /// The headers of the built-in runtime, for when there is no C library.
    pub(crate) fn runtime_headers(&self) -> PathBuf {
        self.folder.join("libc")
    }

    fn build(&self) -> Result<(), Error> {
        let llvm = Llvm::find()?;
        let mut compiler = Command::new(HOST_COMPILER.find()?);
        // Configure scripts take anything on standard error for a failure.
        if std::io::IsTerminal::is_terminal(&std::io::stderr()) {
            tool::warn("tombolo: building the C front end, which takes half a minute, once");
        }
        for (name, text) in FILES {
            files::write(&self.folder.join(name), text)?;
        }
        compiler.args(["-std=c++17", "-fno-rtti", "-w", "-s"]).arg(self.folder.join("main.cpp"));
        tool::succeed(compiler.args(llvm.flags()).arg("-o").arg(self.program()), false).map(drop)
    }
}

/// An installation of LLVM with clang's headers and library.
pub(crate) struct Llvm {
    pub(crate) prefix: PathBuf,
    libraries: PathBuf,
}

impl Llvm {
    pub(crate) fn find() -> Result<Self, Error> {
        let mut command = Command::new(LLVM_CONFIG.find()?);
        let answer = tool::succeed(command.args(["--version", "--prefix", "--libdir"]), false)?;
        let answer = String::from_utf8_lossy(&answer.stdout);
        let missing = |what: String| Error::MissingTool {
            program: what,
            remedy: format!("install it (on Debian, `apt install {LLVM_PACKAGES}`)"),
        };
        let llvm = match answer.lines().collect::<Vec<_>>()[..] {
            [version, prefix, libraries] if version.split('.').next() == Some(LLVM_VERSION) => {
                Self { prefix: prefix.into(), libraries: libraries.into() }
            }
            _ => return Err(missing(format!("version {LLVM_VERSION} of LLVM"))),
        };
        let parts =
            [llvm.prefix.join("include/clang/Basic/TargetInfo.h"), llvm.library("clang-cpp")];
        match parts.iter().find(|part| !part.exists()) {
            Some(part) => Err(missing(part.display().to_string())),
            None => Ok(llvm),
        }
    }

    fn library(&self, name: &str) -> PathBuf {
        self.libraries.join(format!("lib{name}.so.{LLVM_VERSION}.1"))
    }

    fn flags(&self) -> [String; 5] {
        let show = |path: &Path| path.display().to_string();
        [
            format!("-I{}", show(&self.prefix.join("include"))),
            format!("-DCLANG_PATH=\"{}\"", show(&self.prefix.join("bin/clang"))),
            show(&self.library("clang-cpp")),
            show(&self.library("LLVM")),
            format!("-Wl,-rpath,{}", show(&self.libraries)),
        ]
    }
}
