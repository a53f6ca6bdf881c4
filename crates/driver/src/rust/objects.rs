//! A crate's real objects.
//!
//! Where rustc would put machine code, in an rlib or for the linker, it puts LLVM bitcode. The code
//! for that lies in a folder beside the rlib, and is found again by the bitcode's name.

use std::fs;
use std::path::{Path, PathBuf};

use super::archive::Member;
use super::inspect;
use crate::{CodeOptions, Error, Host, files};

/// The folder, within `parent`, for the objects of the crate whose files are named `stem`.
pub(super) fn folder(parent: &Path, stem: &str) -> PathBuf {
    parent.join(format!("{stem}.objects"))
}

/// Fills `folder` with the code of the file `ir`, and of the assembly files that it carries.
pub(super) fn compile<H: Host>(
    host: &H,
    ir: &Path,
    folder: &Path,
    options: &CodeOptions,
) -> Result<(), H::Error> {
    let parts = inspect::take_assembly(&files::read_text(ir)?)?;
    let mut objects = vec![host.compile(&ir.to_string_lossy(), parts.ir.into_bytes(), options)?];
    for (name, text) in parts.assembly {
        objects.push(host.assemble(&name, text, options)?);
    }
    if folder.exists() {
        fs::remove_dir_all(folder).map_err(Error::io("replace", folder))?;
    }
    let stem = ir.file_stem().unwrap_or_default().display();
    for (index, object) in objects.iter().enumerate() {
        files::write(&folder.join(format!("{stem}.{index}.o")), object)?;
    }
    Ok(())
}

/// What an archive from rustc holds.
#[derive(Debug, Default)]
pub(super) struct Contents {
    /// The objects, and archives of objects, that stand for its bitcode.
    pub(super) compiled: Vec<PathBuf>,
    /// The objects of native libraries that rustc has bundled.
    pub(super) native: Vec<Member>,
}

/// Sorts the members of an archive. Each crate's folder is looked for in all of `parents`.
pub(super) fn sort(members: Vec<Member>, parents: &[&Path]) -> Result<Contents, Error> {
    let (mut contents, mut stems) = (Contents::default(), Vec::new());
    for member in members {
        if member.name.ends_with(".rcgu.o") {
            stems.push(member.name.split('.').next().unwrap_or_default().to_owned());
        } else if member.bytes.starts_with(&object::elf::ELFMAG)
            && !member.name.starts_with("lib.rmeta")
        {
            contents.native.push(member);
        }
    }
    // A crate's members are neighbours.
    stems.dedup();
    for stem in stems {
        let found = parents.iter().map(|parent| folder(parent, &stem)).find(|it| it.exists());
        let lost =
            || Error::ToolFailed(format!("the code of {stem} is missing: run `cargo clean`"));
        contents.compiled.extend(files::list(&found.ok_or_else(lost)?)?);
    }
    Ok(contents)
}
