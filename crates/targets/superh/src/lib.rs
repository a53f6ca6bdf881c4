//! Code generation for SuperH and J2.
