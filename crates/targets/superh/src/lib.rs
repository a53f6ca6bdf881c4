//! Code generation for SuperH and J2.

pub mod pseudo;
