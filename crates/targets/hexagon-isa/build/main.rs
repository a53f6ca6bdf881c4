//! Turns `src/instructions.txt` into the crate's constants and tables.
//!
//! Its families make thousands of rows, whose names and indexes would take constant evaluation
//! minutes. A mistake in the table, such as two rows with the same bits, fails the build.

mod family;
mod notation;
mod output;
mod syntax;
mod table;

use std::path::PathBuf;
use std::{env, fs};

const TABLE: &str = "src/instructions.txt";

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed={TABLE}");
    let rows = table::read(&fs::read_to_string(TABLE)?);
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo runs this"));
    fs::write(folder.join("opcodes.rs"), output::opcodes(&rows))?;
    fs::write(folder.join("tables.rs"), output::tables(&rows))
}
