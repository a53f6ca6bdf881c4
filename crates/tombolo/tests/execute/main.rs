//! Compiled code, run in the simulator, against the interpreter.
//!
//! Most small cases run on just one of the pairs of a target and a level, taken in turn. With
//! `TOMBOLO_EXHAUSTIVE=1` each runs on all, and `TOMBOLO_SEEDS=0..5000` chooses the random ones.

mod body;
mod calls;
#[path = "../common/mod.rs"]
mod common;
mod loops;
mod memory;
mod operations;
mod probe;
mod programs;
mod system;
mod values;

/// Whether the case with this number runs on a setup. It does on `count` of them, or on all if so asked.
fn is_due(case: usize, setup: usize, count: usize) -> bool {
    static EXHAUSTIVE: std::sync::LazyLock<bool> =
        std::sync::LazyLock::new(|| std::env::var_os("TOMBOLO_EXHAUSTIVE").is_some());
    // At random, since any regular stride would fall in step with some list of cases.
    let setups = common::Setup::all().count();
    let first = fastrand::Rng::with_seed(case as u64).usize(..setups);
    *EXHAUSTIVE || (0..count).any(|turn| (first + 4 * turn) % setups == setup)
}

/// Fails if there are any failures, and shows the shortest few.
fn report(mut failures: Vec<String>) {
    let count = failures.len();
    failures.sort_by_key(String::len);
    failures.truncate(4);
    assert!(count == 0, "{count} failures, such as:\n\n{}", failures.join("\n\n"));
}
