//! Moves sequences of instructions that small functions repeat into subroutines.
//!
//! ```text
//! f: …; a; b; c; …          f: …; call s; …
//! g: …; a; b; c; …    =>    g: …; call s; …
//!                           s: a; b; c; return
//! ```
//!
//! A sequence that ends with a return is jumped to instead, so functions share their epilogues. One
//! that ends with a call ends with a jump, so many short calls share one long one. A subroutine
//! serves only the code that a short call reaches it from, and may be repeated further on.

mod atoms;
mod rebuild;
mod repeats;

use tombolo_mc::Streamer;

use super::shape::Forms;
use super::{Unit, Values};

pub(super) fn run(
    forms: &Forms<'_>,
    values: &mut Values,
    units: &mut [Unit<'_>],
    out: &mut dyn Streamer,
) {
    let Some(outlining) = units.iter().find_map(|unit| unit.code.outlining) else { return };
    let atoms = atoms::split(forms, values, units, outlining);
    let subroutines = repeats::choose(forms, &atoms, outlining);
    let labels: Vec<u32> = subroutines.iter().map(|_| values.intern(out.label().into())).collect();
    labels.iter().for_each(|&label| values.is_local[label as usize] = true);
    rebuild::apply(forms.machine, units, &atoms, &subroutines, &labels, outlining);
}
