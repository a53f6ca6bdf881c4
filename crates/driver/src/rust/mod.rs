//! `tombolo cargo`: Rust for SuperH, with the stable rustc.
//!
//! rustc does not know SuperH, so it compiles for a [stand-in](stand_in) with the same data layout,
//! and stops at LLVM IR. Cargo is told the real target's name and is none the wiser, because the
//! `tombolo` program stands between it and rustc:
//!
//! ```text
//! Cargo::run ─► cargo ─► wrapper ─► rustc ─► link::record
//!     │                     ├─► objects: the IR, compiled
//!     └─► library           └─► link: an executable or a static library
//! ```

mod archive;
mod command_line;
mod inspect;
mod library;
mod link;
mod objects;
mod settings;
mod stand_in;
mod toolchain;
mod wrapper;

pub use command_line::Cargo;
pub use link::record_link;
pub use settings::is_under_cargo;
pub(crate) use toolchain::Toolchain;
pub use wrapper::wrap_rustc;
