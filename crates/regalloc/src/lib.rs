//! Tombolo's register allocator and its checker.

mod check;

pub use check::{CheckError, check};
