//! Rewrites the `; check:` lines of the filetests to what the compiler now gives.

use std::process::Command;

use anyhow::Result;

use crate::process::Run;
use crate::workspace;

pub(crate) fn bless(package: Option<&str>) -> Result<()> {
    Command::new(env!("CARGO"))
        .current_dir(workspace::root())
        .env("TOMBOLO_BLESS", "1")
        .args(["test", "--quiet", "--no-fail-fast", "--test", "filetests"])
        .args(package.iter().flat_map(|package| ["--package", package]))
        .show()
}
