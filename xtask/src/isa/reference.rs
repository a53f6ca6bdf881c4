//! One instruction set, as we and as LLVM's tools see it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail, ensure};
use tombolo_elf::{Code, Relocations};
use tombolo_mc::Decoder;
use tombolo_mc::asm::{Assembler, Syntax};

use crate::process::{Run, first_lines};
use crate::{tools, workspace};

/// How many differences a failure shows.
const SHOWN: usize = 25;

/// All that an instruction set's `Variant` is.
pub(super) trait Isa: Syntax + Decoder + Relocations {}

impl<T: Syntax + Decoder + Relocations> Isa for T {}

pub(super) struct Reference<T> {
    /// The name in messages, and of the folder under `target/xtask/isa`.
    pub(super) name: &'static str,
    /// A processor with every instruction of our table.
    pub(super) target: T,
    /// The flags that make each tool choose that processor, separated by spaces.
    pub(super) mc_flags: &'static str,
    pub(super) objdump_flags: &'static str,
    pub(super) clang_flags: &'static str,
}

impl<T: Isa> Reference<T> {
    /// A path for a file of the checks, which stays for whoever looks into a failure.
    pub(super) fn path(&self, file: &str) -> Result<PathBuf> {
        Ok(workspace::scratch(Path::new("isa").join(self.name))?.join(file))
    }

    pub(super) fn llvm_mc(&self) -> Command {
        let mut command = tools::command("llvm-mc-19");
        command.args(self.mc_flags.split_whitespace());
        command
    }

    /// Writes `source` as `NAME.s`, and gives llvm-mc's object, or its errors by line from 1.
    pub(super) fn their_object(
        &self,
        name: &str,
        source: &str,
    ) -> Result<Result<PathBuf, BTreeMap<usize, String>>> {
        let (input, object) = (self.path(&format!("{name}.s"))?, self.path(&format!("{name}.o"))?);
        fs::write(&input, source)?;
        let output =
            self.llvm_mc().arg("-filetype=obj").arg(&input).arg("-o").arg(&object).capture()?;
        if output.status.success() {
            return Ok(Ok(object));
        }
        let messages = String::from_utf8_lossy(&output.stderr);
        let errors = BTreeMap::from_iter(messages.lines().filter_map(|line| {
            let (place, message) = line.split_once(": error: ")?;
            Some((place.rsplit(':').nth(1)?.parse().ok()?, message.to_owned()))
        }));
        ensure!(!errors.is_empty(), "llvm-mc failed: {}", first_lines(&output.stderr));
        Ok(Err(errors))
    }

    /// As [`their_object`](Self::their_object), for a source that must be accepted.
    pub(super) fn accepted_object(&self, name: &str, source: &str) -> Result<PathBuf> {
        let errors = match self.their_object(name, source)? {
            Ok(object) => return Ok(object),
            Err(errors) => errors,
        };
        let lines = Vec::from_iter(source.lines());
        let line = |number: usize| lines.get(number - 1).copied().unwrap_or_default();
        let errors = errors.iter().map(|(&number, error)| format!("{}: {error}", line(number)));
        self.none_of(&format!("{name}-refused"), "lines that llvm-mc refuses", errors.collect())?;
        bail!("llvm-mc failed")
    }

    /// Our ELF object for `source`.
    pub(super) fn our_object(&self, source: &str) -> Result<Vec<u8>> {
        match Assembler::new(&self.target).assemble(source.as_bytes()) {
            Ok(assembly) => Ok(tombolo_elf::write(assembly.object(), &self.target)?),
            Err(error) => {
                let shown = error.diagnostics().iter().take(SHOWN);
                let shown = shown.map(|it| format!("{}: {}", it.line_text().trim(), it.message()));
                bail!(
                    "{} errors of ours:\n{}",
                    error.diagnostics().len(),
                    shown.collect::<Vec<_>>().join("\n")
                )
            }
        }
    }

    /// llvm-objdump's listing with relocations, from its first section on.
    pub(super) fn their_listing(&self, object: &Path) -> Result<String> {
        let mut objdump = tools::command("llvm-objdump-19");
        let text =
            objdump.arg("-drz").args(self.objdump_flags.split_whitespace()).arg(object).text()?;
        Ok(text.find("\nDisassembly of").map_or("", |start| &text[start..]).into())
    }

    pub(super) fn our_listing(&self, object: &Path) -> Result<String> {
        let bytes = fs::read(object)?;
        Ok(Code::read(&bytes, &self.target)?.image().listing(&self.target).to_string())
    }

    /// Fails if the texts differ in any line.
    pub(super) fn same_lines(&self, name: &str, ours: &str, theirs: &str) -> Result<()> {
        let end = || std::iter::repeat("(nothing)");
        let pairs = ours.lines().chain(end()).zip(theirs.lines().chain(end()));
        let pairs = pairs.take(ours.lines().count().max(theirs.lines().count()));
        let differences = pairs.filter(|pair| pair.0 != pair.1);
        let differences = differences.map(|(ours, theirs)| format!("ours: {ours}\nLLVM: {theirs}"));
        self.none_of(name, "lines that differ", differences.collect())
    }

    /// Fails if there are `faults`. It shows the first few, and leaves all in `NAME.txt`.
    pub(super) fn none_of(&self, name: &str, what: &str, faults: Vec<String>) -> Result<()> {
        if faults.is_empty() {
            return Ok(());
        }
        let (path, shown) =
            (self.path(&format!("{name}.txt"))?, &faults[..faults.len().min(SHOWN)]);
        fs::write(&path, faults.join("\n") + "\n")?;
        bail!("{} {what}, all in {}:\n{}", faults.len(), path.display(), shown.join("\n"))
    }
}
