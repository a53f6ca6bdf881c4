//! Tombolo's own tooling.
