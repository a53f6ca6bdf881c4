//! A static linker: ELF objects and archives to an executable or a flat image.
//!
//! It names no target. Byte order and pointer size come from the target's description, and the
//! arithmetic of relocations from its [`Relocate`](tombolo_elf::Relocate).
//!
//! ```no_run
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! use tombolo_link::Linker;
//! use tombolo_superh_isa::Variant;
//!
//! let target = Variant::default();
//! let mut linker = Linker::new(&target);
//! linker.add("game.o", &std::fs::read("game.o")?)?;
//! linker.set_address(0x0600_4000);
//! let program = linker.link()?;
//! std::fs::write("game.bin", program.flat_image())?;
//! std::fs::write("game.map", program.map().to_string())?;
//! # Ok(())
//! # }
//! ```

mod archive;
mod error;
mod executable;
mod input;
mod landmark;
mod layout;
mod linker;
mod program;
mod relocate;
mod resolve;

pub use error::{LinkError, Reference};
pub use linker::{Linker, Member};
pub use program::Program;
