//! The target's GCC, which knows where the C library is and how to link with it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::tool::{self, Tool};
use crate::{Error, Invocation};

pub(crate) const BARE_METAL: Tool = Tool {
    variable: "TOMBOLO_GCC",
    names: &["sh-elf-gcc", "sh2eb-elf-gcc", "sh3eb-elf-gcc", "sh4-elf-gcc"],
    packages: "gcc-sh-elf libnewlib-sh-elf-dev",
};
pub(crate) const LINUX: Tool = Tool {
    variable: "TOMBOLO_LINUX_GCC",
    names: &["sh4-linux-gnu-gcc", "sh4-unknown-linux-gnu-gcc"],
    packages: "gcc-sh4-linux-gnu libc6-dev-sh4-cross",
};

/// Macros that some distributions build into GCC, and that change the C library's types.
const LIBRARY_MACROS: [&str; 2] = ["_FILE_OFFSET_BITS", "_TIME_BITS"];

/// How to compile against the C library.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Library {
    pub(crate) header_folders: Vec<PathBuf>,
    /// `-D` flags.
    pub(crate) macros: Vec<String>,
}

impl Invocation {
    /// The target's GCC, set to the same variant.
    pub(crate) fn gcc(&self) -> Result<Command, Error> {
        let tool = if self.machine.is_linux() { LINUX } else { BARE_METAL };
        let mut command = Command::new(tool.find()?);
        command.args(self.machine.gcc_flags()).args(&self.gcc_flags);
        Ok(command)
    }

    pub(crate) fn library(&self) -> Result<Library, Error> {
        if self.no_library_headers {
            return Ok(Library::default());
        }
        if let Some(sysroot) = &self.sysroot {
            let folders = ["usr/include", "include"].map(|folder| sysroot.join(folder));
            return Ok(Library { header_folders: folders.into(), macros: Vec::new() });
        }
        let mut gcc = self.gcc()?;
        gcc.args(["-E", "-dM", "-v", "-xc", "-"]).stdin(Stdio::null()).env("LC_ALL", "C");
        // clang reads these itself, and must not be told that they hold system headers.
        gcc.env_remove("CPATH").env_remove("DEPENDENCIES_OUTPUT");
        let answer = tool::succeed(&mut gcc, false)?;
        let [macros, log] = [&answer.stdout, &answer.stderr].map(|it| String::from_utf8_lossy(it));
        Ok(Library::from_gcc(&macros, &log))
    }
}

impl Library {
    /// Reads what `gcc -E -dM -v` wrote to its two streams.
    fn from_gcc(macros: &str, log: &str) -> Self {
        let header_folders = log
            .lines()
            .skip_while(|line| !line.starts_with("#include <...>"))
            .skip(1)
            .map_while(|line| line.strip_prefix(' '))
            .map(Path::new)
            .filter(|folder| !holds_compiler_headers(folder))
            .map(|folder| folder.canonicalize().unwrap_or_else(|_| folder.into()))
            .collect();
        let macros = macros
            .lines()
            .filter_map(|line| line.strip_prefix("#define ")?.split_once(' '))
            .filter(|(name, _)| LIBRARY_MACROS.contains(name))
            .map(|(name, value)| format!("-D{name}={value}"))
            .collect();
        Self { header_folders, macros }
    }
}

/// GCC's own `<stddef.h>` and its like are written for GCC, and lie in `gcc/TARGET/VERSION/include`.
fn holds_compiler_headers(folder: &Path) -> bool {
    folder.ancestors().nth(3).is_some_and(|it| it.ends_with("gcc") || it.ends_with("gcc-cross"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_library_is_taken_from_gcc() {
        let log = "#include \"...\" search starts here:\n#include <...> search starts here:\n \
            /x/lib/gcc/sh-elf/13/include\n /x/lib/gcc/sh-elf/13/include-fixed\n \
            /x/lib/gcc/sh-elf/13/../../../../sh-elf/include\nEnd of search list.\n /other\n";
        let library = Library::from_gcc("#define __GNUC__ 13\n#define _TIME_BITS 64\n", log);
        assert_eq!(library.macros, ["-D_TIME_BITS=64"]);
        let newlib = Path::new("/x/lib/gcc/sh-elf/13/../../../../sh-elf/include");
        assert_eq!(library.header_folders, [newlib]);
    }
}
