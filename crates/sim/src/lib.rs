//! A SuperH simulator: SH-1 to SH-4A and J2, in both byte orders.
//!
//! A [`Machine`] loads a linked ELF file and [runs](Machine::run) it, or [calls](Machine::call) one
//! of its functions. It counts J2's cycles, and stops with a [`Fault`] at the mistakes that a real
//! core hides. The program reaches three standard streams and nothing else of the host.
//!
//! ```
//! use tombolo_sim::Machine;
//! use tombolo_superh_isa::Variant;
//!
//! // mov r4,r0; rts; add r5,r0
//! let code = [0x60, 0x43, 0x00, 0x0b, 0x30, 0x5c];
//! let mut machine = Machine::new(Variant::default());
//! machine.memory_mut().write(0x1000, &code)?;
//!
//! let [sum, _] = machine.call_at(0x1000, &[40, 2])?;
//! assert_eq!((sum, machine.stats().cycles()), (42, 4));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod block;
mod call;
mod error;
mod load;
mod machine;
mod memory;
pub mod printf;
mod processor;
mod profile;
mod report;
mod symbols;
mod system;
mod timing;

pub use error::{Error, Fault, FaultKind, LoadError};
pub use machine::Machine;
pub use memory::Memory;
pub use report::Profile;
pub use timing::Stats;
