//! What can go wrong in the driver.

use std::io;

/// Why a command line could not be read or carried out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The command line is wrong, whatever the files hold.
    #[error("{0}")]
    Usage(String),
    /// GCC has this flag, and it changes code or the ABI in a way that Tombolo does not.
    #[error("`{0}` is not supported")]
    UnsupportedFlag(String),
    /// The source asks for something that cannot be compiled rightly.
    #[error("{0}")]
    Unsupported(String),
    /// A program that is needed is not installed.
    #[error("cannot find {program}: {remedy}")]
    MissingTool {
        /// The program's name.
        program: String,
        /// How to get it.
        remedy: String,
    },
    /// A program failed.
    #[error("{0}")]
    ToolFailed(String),
    /// The front end refused a source file, and has said why on standard error.
    #[error("the source has errors")]
    Rejected,
    /// A file or a folder could not be used.
    #[error("cannot {action}")]
    Io {
        /// What was tried, with the path.
        action: String,
        /// Why it failed.
        source: io::Error,
    },
}

impl Error {
    /// For `map_err`: says what was being done to which file.
    pub(crate) fn io(verb: &str, path: &std::path::Path) -> impl FnOnce(io::Error) -> Self + use<> {
        let action = format!("{verb} {}", path.display());
        |source| Self::Io { action, source }
    }
}
