//! Tombolo's typed SSA: builder, verifier, text form, analyses and interpreter.
