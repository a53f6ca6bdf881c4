//! A compiler back end for SuperH and J2: typed SSA or LLVM IR in, ELF objects out.
//!
//! ```
//! use tombolo::{Compiler, Target};
//!
//! let module = tombolo::ir::text::parse(b"
//!     func @twice(%x: i32) -> i32 {
//!         %sum = add %x, %x
//!         return %sum
//!     }
//! ")?;
//! let object = Compiler::new(Target::from_name("j2")?).object(module)?;
//! assert!(object.starts_with(b"\x7fELF"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Each stage is a crate of its own, and a [`Backend`] is one answer to each stage's trait.

mod compiler;
mod data;
mod error;
mod object;
mod pipeline;
mod superh;
mod symbols;
mod target;

pub use compiler::{Compiler, OptLevel};
pub use error::{Error, TargetError};
pub use target::{Backend, InitializerSections, Target};
pub use tombolo_ir as ir;
pub use tombolo_llvm as llvm;
