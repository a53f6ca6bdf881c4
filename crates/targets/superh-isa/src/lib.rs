//! The SuperH instruction set: registers, encodings and syntax.
