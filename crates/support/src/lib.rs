//! What a `no_std` program needs to run on SuperH: an entry point, printing, a heap and a panic
//! handler.
//!
//! `tombolo cargo` gives this crate to every package, as it gives `core` and `alloc`. It calls
//! `write`, `malloc` and a few more functions of C, so it works with Tombolo's built-in runtime and
//! with newlib.
//!
//! ```ignore
//! #![no_std]
//! #![no_main]
//!
//! use tombolo_support::{entry, println};
//!
//! entry!(main);
//!
//! fn main() {
//!     println!("Hello, world!");
//! }
//! ```

#![no_std]

mod assembly;
mod heap;
mod print;
mod process;

pub use heap::Heap;
pub use print::Stream;
pub use process::{Termination, args, exit, report_panic};

/// What the macros and `tombolo cargo` use.
#[doc(hidden)]
pub mod internal {
    pub use crate::assembly::to_array;
    pub use crate::print::print;
    pub use crate::process::keep_arguments;

    /// This crate's files, which `tombolo cargo` compiles for the target. The first is the root.
    #[cfg(not(target_os = "none"))]
    pub const SOURCES: &[(&str, &str)] = &[
        ("lib.rs", include_str!("lib.rs")),
        ("assembly.rs", include_str!("assembly.rs")),
        ("heap.rs", include_str!("heap.rs")),
        ("print.rs", include_str!("print.rs")),
        ("process.rs", include_str!("process.rs")),
    ];
}
