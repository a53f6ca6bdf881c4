//! The target's GCC, which knows where the C library is and how to link with it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::platform::{CLANG, LLD, Platform};
use crate::tool::{self, Tool};
use crate::{Error, Invocation};

const BARE_METAL: Tool = Tool {
    variable: "TOMBOLO_GCC",
    names: &["sh-elf-gcc", "sh2eb-elf-gcc", "sh3eb-elf-gcc", "sh4-elf-gcc"],
    packages: "gcc-sh-elf libnewlib-sh-elf-dev",
};
const LINUX: Tool = Tool {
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
    pub(crate) fn gcc_tool(&self) -> Option<&'static Tool> {
        match self.platform {
            Platform::SuperH(machine) if machine.is_linux() => Some(&LINUX),
            Platform::SuperH(_) => Some(&BARE_METAL),
            Platform::Known(known) => known.gcc.as_ref(),
        }
    }

    /// The target's GCC, set to the same variant and with the user's flags for finding its parts.
    pub(crate) fn gcc(&self) -> Result<Command, Error> {
        let mut command = self.plain_gcc()?;
        command.args(&self.gcc_flags);
        Ok(command)
    }

    fn plain_gcc(&self) -> Result<Command, Error> {
        let mut command = Command::new(self.gcc_tool().unwrap_or(&CLANG).find()?);
        match self.platform {
            Platform::SuperH(machine) => _ = command.args(machine.gcc_flags()),
            Platform::Known(known) if known.gcc.is_some() => {}
            // clang takes GCC's place. It has a C library only if it is given one.
            Platform::Known(known) => {
                command.args([&format!("--target={}", known.triple), "-Qunused-arguments"]);
                // It knows LLVM's linker only by the name without a version.
                let lld = LLD.find()?;
                let lld = lld.canonicalize().unwrap_or(lld).with_file_name("ld.lld");
                command.arg(format!("--ld-path={}", lld.display()));
                if self.sysroot.is_none() {
                    command.args(["-nostdlib", "-static"]);
                }
            }
        }
        Ok(command)
    }

    /// This command line with the flags that its `-specs` files give GCC's compiler, if it has any.
    /// They may define macros or change the ABI. Their header folders are found with the library's.
    pub(crate) fn with_specs(&self) -> Result<Option<Self>, Error> {
        let has_specs =
            self.gcc_flags.iter().any(|it| it.trim_start_matches('-').starts_with("specs"));
        if !has_specs || self.sources().next().is_none() {
            return Ok(None);
        }
        let compiler_flags = |mut gcc: Command| {
            let answer = tool::succeed(gcc.args(["-###", "-S", "-xc", "-"]), false)?;
            Ok(compiler_flags(&String::from_utf8_lossy(&answer.stderr)))
        };
        let (usual, mut flags) = (compiler_flags(self.plain_gcc()?)?, compiler_flags(self.gcc()?)?);
        flags.retain(|flag| !usual.contains(flag));
        Self::parse(flags.iter().chain(&self.words)).map(Some)
    }

    pub(crate) fn library(&self) -> Result<Library, Error> {
        if self.no_library_headers {
            return Ok(Library::default());
        }
        if let Some(sysroot) = &self.sysroot {
            let folders = ["usr/include", "include"].map(|folder| sysroot.join(folder));
            return Ok(Library { header_folders: folders.into(), macros: Vec::new() });
        }
        if self.gcc_tool().is_none() {
            return Ok(Library::default());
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

/// The flags that bear on code in the line for `cc1` that `gcc -###` shows, each as one word.
fn compiler_flags(log: &str) -> Vec<String> {
    let line = log.lines().find(|line| line.starts_with(' ')).unwrap_or_default();
    let mut words = shlex::split(line).unwrap_or_default().into_iter();
    let mut flags = Vec::new();
    while let Some(word) = words.next() {
        if ["-D", "-U", "-include"].contains(&word.as_str()) {
            flags.push(word + &words.next().unwrap_or_default());
        } else if ["-D", "-U", "-O", "-f", "-m", "-std="].iter().any(|it| word.starts_with(it)) {
            flags.push(word);
        }
    }
    flags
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
