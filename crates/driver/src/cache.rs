//! The user's cache, which holds what is built once: the C front end and Rust's library.
//!
//! A folder is named by a hash of all that goes into it, so versions never share one by mistake.
//! Under `make -j` one process fills it while the others wait on a lock.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::Error;

pub(crate) fn root() -> Result<PathBuf, Error> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let folder = variable("TOMBOLO_CACHE")
        .or_else(|| Some(variable("XDG_CACHE_HOME")?.join("tombolo")))
        .or_else(|| Some(env::home_dir()?.join(".cache/tombolo")))
        .ok_or_else(|| Error::Usage("there is no home folder: set TOMBOLO_CACHE".into()))?;
    std::path::absolute(&folder).map_err(Error::io("find", &folder))
}

/// The name of the folder that holds a `kind` of thing made from `inputs`.
pub(crate) fn name(kind: &str, inputs: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    inputs.hash(&mut hasher);
    format!("{kind}-{:016x}", hasher.finish())
}

/// Calls `fill`, unless some process has called it for `folder` with success.
pub(crate) fn fill_once<E: From<Error>>(
    folder: &Path,
    fill: impl FnOnce() -> Result<(), E>,
) -> Result<(), E> {
    let stamp = folder.join("complete");
    if stamp.exists() {
        return Ok(());
    }
    let cannot_write = || Error::io("write to the cache folder", folder);
    fs::create_dir_all(folder).map_err(cannot_write())?;
    let lock = fs::File::create(folder.join("lock")).map_err(cannot_write())?;
    lock.lock().map_err(cannot_write())?;
    if !stamp.exists() {
        fill()?;
        fs::write(stamp, "").map_err(cannot_write())?;
    }
    Ok(())
}
