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
    pub(crate) bytes: Vec<u8>,
}

impl Source {
    pub(crate) fn new(name: &str, bytes: Vec<u8>) -> Self {
        Self { name: name.into(), bytes }
    }

    pub(crate) fn read(path: &Path) -> Result<Self> {
        let name = if is_stream(path) { "<stdin>".into() } else { path.to_string_lossy() };
        Ok(Self::new(&name, read_input(path)?))
    }

    /// An error that shows the line of the byte at `offset`.
    pub(crate) fn error_at(&self, offset: usize, cause: impl Display) -> SourceError {
        let (before, after) = self.bytes.split_at(offset.min(self.bytes.len()));
        let is_newline = |&byte: &u8| byte == b'\n';
        let [start, rest] = [before.rsplit(is_newline).next(), after.split(is_newline).next()]
            .map(|part| String::from_utf8_lossy(part.unwrap_or_default()));
        let start = start.trim_start_matches('\u{feff}');
        SourceError {
            file: self.name.clone(),
            line: before.iter().filter(|byte| is_newline(byte)).count() + 1,
            column: start.len() + 1,
            cause: cause.to_string(),
            line_text: [start, rest.trim_end()].concat(),
        }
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
