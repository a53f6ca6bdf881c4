//! What Tombolo's crates test themselves with: a [toy target](toy), a runner for
//! [filetests](filetest), and [random machine functions](random_function).

pub mod filetest;
mod random;
pub mod toy;

pub use random::random_function;
