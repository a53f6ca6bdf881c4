//! What Tombolo's crates test themselves with: a [toy target](toy), a runner for
//! [filetests](filetest), and [random machine functions](random_function).

pub mod filetest;
mod random;
mod runs;
pub mod toy;

pub use random::{random_function, random_function_with_runs};

/// The seeds for a property test: the first `usual`, or the range in `TOMBOLO_SEEDS`, as `0..50000`.
///
/// # Panics
/// If that variable holds anything else.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    let Ok(text) = std::env::var("TOMBOLO_SEEDS") else { return 0..usual };
    let range = text.split_once("..").and_then(|(a, b)| Some(a.parse().ok()?..b.parse().ok()?));
    range.expect("TOMBOLO_SEEDS must be a range such as 0..50000")
}
