//! A compiler back end for J2, SuperH, ARM32, AArch64 and Hexagon: typed SSA or LLVM IR in, ELF objects out.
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
//! | To get | Use | Feature |
//! |---|---|---|
//! | A module from expression trees | `expr` | `expr` |
//! | An object, or assembly | [`Compiler::object`], [`Compiler::assembly`] | |
//! | One function's bytes, for a JIT or a cache | [`Compiler::function`] | |
//! | An executable or a ROM image | `Compiler::executable`, `Compiler::linker` | `link` |
//! | A function's result, in the simulator or the interpreter | `instance` | `simulator` |
//!
//! Each family of targets is a feature too: `superh`, `arm`, `aarch64` and `hexagon`. All the
//! features are on by default.
//!
//! Each stage is a crate of its own, and a [`Backend`] is one answer to each stage's trait.

mod assembly;
mod batch;
mod built_in;
mod compiler;
mod data;
mod error;
mod function;
#[cfg(feature = "simulator")]
pub mod instance;
#[cfg(feature = "link")]
mod linking;
mod object;
mod pipeline;
mod symbols;
mod target;
mod text;
mod trace;
mod traps;

pub use compiler::{Compiler, OptLevel};
pub use error::{Error, TargetError};
pub use function::{MachineCode, Relocation};
pub use target::{Backend, InitializerSections, Target, UnwindTables};
#[cfg(feature = "expr")]
pub use tombolo_expr as expr;
pub use tombolo_ir as ir;
pub use tombolo_isel::Addressing;
#[cfg(feature = "link")]
pub use tombolo_link as link;
pub use tombolo_llvm as llvm;
#[cfg(feature = "simulator")]
pub use tombolo_sim as sim;
pub use tombolo_target::{ByteOrder, DataLayout};
pub use trace::{Snapshot, Trace, UnknownPass};
pub use traps::{Trap, TrapTable};

/// Runs the snippets of the manual's pages.
#[cfg(all(doctest, feature = "expr", feature = "simulator"))]
#[doc = include_str!("../../../docs/assembler.md")]
#[doc = include_str!("../../../docs/embedding.md")]
#[doc = include_str!("../../../docs/expr.md")]
#[doc = include_str!("../../../docs/late-passes.md")]
#[doc = include_str!("../../../docs/simulator.md")]
#[doc = include_str!("../../../docs/tutorial.md")]
struct Manual;
