//! Reading inputs and writing outputs. In both directions `-` is the standard stream.

use std::fmt::Display;
use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result};

use crate::diagnostic::SourceError;

/// A text input with the name that messages give it.
pub(crate) struct Source {
    pub(crate) name: String,
    pub(crate) text: String,
}

impl Source {
    pub(crate) fn new(name: &str, bytes: Vec<u8>) -> Result<Self> {
        let text = String::from_utf8(bytes).with_context(|| format!("{name} is not UTF-8 text"))?;
        Ok(Self { name: name.into(), text })
    }

    pub(crate) fn read(path: &Path) -> Result<Self> {
        let name = if is_stream(path) { "<stdin>".into() } else { path.to_string_lossy() };
        Self::new(&name, read_input(path)?)
    }

    /// An error that shows its line. Lines and columns count from 1, columns in bytes.
    pub(crate) fn error_at(&self, line: usize, column: usize, cause: impl Display) -> SourceError {
        let line_text = self.text.lines().nth(line.saturating_sub(1)).unwrap_or_default().into();
        SourceError { file: self.name.clone(), line, column, cause: cause.to_string(), line_text }
    }
}

fn is_stream(path: &Path) -> bool {
    path == Path::new("-")
}

pub(crate) fn read_input(path: &Path) -> Result<Vec<u8>> {
    if is_stream(path) {
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes).context("cannot read standard input")?;
        return Ok(bytes);
    }
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Writes to standard output. A reader that has seen enough, such as `head`, is no error.
pub(crate) fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut stream = io::stdout().lock();
    match stream.write_all(bytes.as_ref()).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Replaces the file at `path` in one step, so that a failure leaves the old one whole.
pub(crate) fn write_output(path: &Path, bytes: &[u8]) -> Result<()> {
    if is_stream(path) {
        return print(bytes);
    }
    replace(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A rename would put a plain file where the device or pipe was.
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return fs::write(path, bytes);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    // `tempfile` would make the file private; an output has the usual permissions.
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(bytes)?;
    file.persist(&path)?;
    Ok(())
}
