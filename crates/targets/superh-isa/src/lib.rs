//! The SuperH instruction set: SH-1 to SH-4A, and J2.
//!
//! One table, [`opcode`], states each instruction once. The encoder, the decoder, the printer and
//! the parser all follow it. A [`Variant`] chooses the processor, the byte order and the ABI.
//!
//! ```
//! use tombolo_mc::{Encoder, Inst};
//! use tombolo_superh_isa::{Variant, opcode, reg};
//!
//! let j2 = Variant::default();
//! let load = Inst::new(opcode::LOAD_L_DISP).with(8).with(reg::R4).with(reg::R0);
//! assert_eq!(j2.encode(&load), Ok(0x5042));
//! assert_eq!(j2.decode_word(0x5042), Some(load.clone()));
//! assert_eq!(load.display(&j2, 0).to_string(), "mov.l\t@(8,r4),r0");
//! assert_eq!(load.writes(&j2), reg::units(reg::R0));
//! ```
//!
//! A variant also drives the assembler and the ELF writer:
//!
//! ```
//! use tombolo_mc::asm::Assembler;
//! use tombolo_superh_isa::Variant;
//!
//! let j2 = Variant::default();
//! let assembly = Assembler::new(&j2).assemble(b"answer: rts; mov #42,r0")?;
//! assert_eq!(assembly.object().sections()[0].data(), [0x00, 0x0b, 0xe0, 0x2a]);
//! let file: Vec<u8> = tombolo_elf::write(assembly.object(), &j2)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![no_std]

extern crate alloc;

mod atomic;
pub mod class;
mod codec;
mod cpu;
mod elf;
pub mod fixup;
mod form;
mod notation;
pub mod opcode;
pub mod reg;
mod syntax;
pub mod timing;
mod variant;

pub use atomic::AtomicModel;
pub use codec::FpscrMode;
pub use cpu::Cpu;
pub use variant::{FpuMode, Os, Variant, VariantError};
