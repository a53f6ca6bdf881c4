//! Archives: objects that join the program only if it needs them.

use object::read::archive::ArchiveFile;
use object::{Object, ObjectSymbol};
use rustc_hash::FxHashMap;

use crate::{LinkError, Member};

/// The members of all archives. Where several define a symbol, the first one given counts.
#[derive(Default)]
pub(crate) struct Archives {
    /// `None` once taken.
    members: Vec<Option<Member>>,
    definers: FxHashMap<Vec<u8>, usize>,
}

impl Archives {
    pub(crate) fn is_archive(bytes: &[u8]) -> bool {
        bytes.starts_with(&object::archive::MAGIC)
            || bytes.starts_with(&object::archive::THIN_MAGIC)
    }

    /// Reads the members' own symbols, since an archive's index may be missing or stale.
    pub(crate) fn add(&mut self, name: &str, bytes: &[u8]) -> Result<(), LinkError> {
        let bad = |error| LinkError::bad_input(name, error);
        let archive = ArchiveFile::parse(bytes).map_err(bad)?;
        if archive.is_thin() {
            return Err(LinkError::bad_input(name, "thin archives are not supported"));
        }
        for member in archive.members() {
            let member = member.map_err(bad)?;
            let contents = member.data(bytes).map_err(bad)?;
            if !contents.starts_with(&object::elf::ELFMAG) {
                continue;
            }
            let name = format!("{name}({})", String::from_utf8_lossy(member.name()));
            let bad = |error| LinkError::bad_input(&name, error);
            for symbol in object::File::parse(contents).map_err(bad)?.symbols() {
                if symbol.is_global() && !symbol.is_undefined() {
                    let symbol = symbol.name_bytes().map_err(bad)?.to_vec();
                    self.definers.entry(symbol).or_insert(self.members.len());
                }
            }
            self.members.push(Some(Member::new(name, contents.to_vec())));
        }
        Ok(())
    }

    /// The member that defines `symbol`, unless it has been taken already.
    pub(crate) fn take(&mut self, symbol: &str) -> Option<Member> {
        self.members[*self.definers.get(symbol.as_bytes())?].take()
    }
}
