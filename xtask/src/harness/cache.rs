//! Keeps the results of slow steps under a hash of all that they depend on.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::workspace;

pub(crate) struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// The cache that all tasks share.
    pub(crate) fn shared() -> Result<Self> {
        Ok(Self { folder: workspace::scratch("cache")? })
    }

    /// A cache that goes when `folder` does, for inputs that will not come again.
    pub(crate) fn inside(folder: &Path) -> Self {
        Self { folder: folder.into() }
    }

    /// What `make` gave for this key before, or else what it gives now. Failures are not kept.
    pub(crate) fn text(
        &self,
        key: impl Hash,
        make: impl FnOnce() -> Result<String>,
    ) -> Result<String> {
        let entry = self.entry(key, |path| Ok(fs::write(path, make()?)?))?;
        Ok(fs::read_to_string(entry)?)
    }

    /// Puts at `destination` the file that `make` writes, or wrote before for this key.
    pub(crate) fn file(
        &self,
        key: impl Hash,
        destination: &Path,
        make: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<()> {
        // A copy, so that editing it to reduce a failure does not poison the cache.
        fs::copy(self.entry(key, make)?, destination)?;
        Ok(())
    }

    fn entry(&self, key: impl Hash, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let mut hasher = DefaultHasher::new();
        key.hash(&mut hasher);
        let entry = self.folder.join(format!("{:016x}", hasher.finish()));
        if !entry.exists() {
            let unfinished = entry.with_extension(fastrand::u64(..).to_string());
            make(&unfinished)?;
            fs::rename(unfinished, &entry)?;
        }
        Ok(entry)
    }
}
