//! Expands the instruction table into Rust. `table/README.md` describes the notation.
//!
//! Its thousands of rows take a moment here, and would take minutes as `const` evaluation.

mod emit;
mod notation;
mod operand;
mod row;

use std::path::PathBuf;
use std::{env, fs};

const FILES: [&str; 6] = ["variables", "integer", "control", "memory", "float", "vector"];

/// The shapes, in the order of the crate's `Shape`.
const SHAPES: [&str; 15] =
    ["w", "x", "b", "h", "s", "d", "q", "8b", "16b", "4h", "8h", "2s", "4s", "1d", "2d"];

type Result<T> = std::result::Result<T, String>;

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=table");
    let mut table = notation::Table::default();
    for name in FILES {
        let path = format!("table/{name}.txt");
        table.read(&path, &fs::read_to_string(&path)?)?;
    }
    let rows = (table.expand()?.iter().enumerate())
        .map(|(position, line)| {
            row::Row::new(line, position).map_err(|error| format!("{}: {error}", line.place))
        })
        .collect::<Result<Vec<_>>>()?;
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    for (name, text) in emit::files(rows) {
        fs::write(folder.join(name), text)?;
    }
    Ok(())
}
