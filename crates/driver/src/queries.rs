//! The flags that ask the compiler about itself.

use crate::platform::Platform;
use crate::{Error, Invocation, tool};

const HELP: &str = "\
Compile C and assembly, taking GCC's flags

Usage: tombolo cc [--target TARGET] [FLAG]... FILE...

  --target TARGET   j2 (the default), j2el, sh2eb-elf, sh4-elf, sh4-linux-gnu,
                    armv7-linux-gnueabihf, aarch64-linux-gnu or hexagon
  -m...             The processor, byte order and ABI, as for GCC: -ml, -m4-single-only, ...
  -E, -S, -c        Stop after preprocessing, at assembly or at an object; otherwise link
  -S -emit-llvm     Write the IR that `tombolo compile` would be given
  -O0, -O2, -Os     What to optimise for (the default is -O0)
  -o FILE           Where to write; `-` is standard output
  --sysroot FOLDER  Take the C library from here instead of asking the target's GCC
  -nostdlibinc      Search no C library for headers
  -v                Show the commands that run

Linker flags go to the target's GCC and all others to clang.
`tombolo doctor` says which tools were found.
";

impl Invocation {
    /// Build systems learn which flags they may pass from the word "clang" and the first version.
    pub(crate) fn banner(&self) -> String {
        let version = env!("CARGO_PKG_VERSION");
        format!("tombolo cc (C by clang version 19.1) {version}\nTarget: {}", self.triple())
    }

    /// The target under a name that GNU configure scripts know.
    fn triple(&self) -> &str {
        match (self.platform, self.code.target.as_str()) {
            (Platform::Known(known), _) => known.triple,
            (_, "j2") => "sh2eb-elf",
            (_, "j2el") => "sh2-elf",
            (_, other) => other,
        }
    }
}

pub(crate) fn answer(invocation: &Invocation, query: &str) -> Result<Vec<u8>, Error> {
    let front_end = || invocation.clang_program();
    let (mut command, query) = match query.trim_start_matches('-') {
        "help" => return Ok(HELP.into()),
        "version" => return Ok(format!("{}\n", invocation.banner()).into()),
        "dumpmachine" => return Ok(format!("{}\n", invocation.triple()).into()),
        // Scripts ask this to learn which C they may write.
        "dumpversion" | "dumpfullversion" => (front_end()?, "-dumpversion"),
        "print-file-name=include" | "print-resource-dir" => (front_end()?, query),
        _ => (invocation.gcc()?, query),
    };
    Ok(tool::succeed(command.arg(query), invocation.verbose)?.stdout)
}
