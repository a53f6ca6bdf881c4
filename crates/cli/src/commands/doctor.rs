//! `tombolo doctor`: says which tools were found and what to install.

use std::process::ExitCode;

use anyhow::Result;

use crate::files;

/// Fails if C cannot be compiled at all.
pub(crate) fn run() -> Result<ExitCode> {
    let mut status = ExitCode::SUCCESS;
    for finding in tombolo_driver::check_tools() {
        if finding.essential && finding.location.is_err() {
            status = ExitCode::FAILURE;
        }
        let (verdict, detail) = match finding.location {
            Ok(path) => ("found", path.display().to_string()),
            Err(error) => ("missing", format!("{:#}", anyhow::Error::from(error))),
        };
        files::print(format!("{verdict:8} {:21} {detail}\n", finding.name))?;
    }
    files::print(
        "\nOnly `cc` and `cargo` need these. GCC gives `cc` its C library and links for it;\n\
         freestanding C compiles without.\n",
    )?;
    Ok(status)
}
