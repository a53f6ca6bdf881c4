//! The AArch64 instruction set, with floating point, Advanced SIMD and cryptography.
//!
//! One table states each encoding once, and gives the rows of [`opcode`]. The encoder, the decoder,
//! the printer and the parser all follow it. A [`Variant`] chooses the features.
//!
//! A register has one id whatever its width, and the row decides how it is written. Rows that
//! differ only in width or arrangement form a [`Family`].
//!
//! ```
//! use tombolo_aarch64_isa::{Shape, Variant, family, opcode, reg};
//! use tombolo_mc::{Encoder, Inst};
//!
//! let target = Variant::default();
//! let load = Inst::new(opcode::LDR_W).with(reg::X0).with(reg::SP).with(8);
//! assert_eq!(target.encode(&load), Ok(0xb940_0be0));
//! assert_eq!(target.decode_word(0xb940_0be0), Some(load.clone()));
//! assert_eq!(load.display(&target, 0).to_string(), "ldr\tw0, [sp, #8]");
//!
//! assert_eq!(family::SQADD.at(Shape::V8H), Some(opcode::SQADD_8H));
//! assert!(opcode::accepts(opcode::AND_IMM_X, 2, 0xff00) && !opcode::accepts(opcode::AND_IMM_X, 2, 5));
//! ```
//!
//! A variant also drives the assembler and the ELF writer:
//!
//! ```
//! use tombolo_aarch64_isa::Variant;
//! use tombolo_mc::asm::Assembler;
//!
//! let target = Variant::default().with_flag("-march=armv8.1-a")?;
//! let assembly = Assembler::new(&target).assemble(b"bump: stadd w1, [x0]; ret")?;
//! assert_eq!(assembly.object().sections()[0].data()[..4], 0xb821_001f_u32.to_le_bytes());
//! let file: Vec<u8> = tombolo_elf::write(assembly.object(), &target)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![no_std]

extern crate alloc;

pub mod class;
mod codec;
mod coding;
mod cpu;
mod elf;
pub mod family;
pub mod feature;
pub mod fixup;
mod form;
pub mod modifier;
mod names;
mod notation;
pub mod opcode;
mod print;
pub mod reg;
mod shape;
mod syntax;
mod system;
pub mod timing;
mod variant;

pub use family::Family;
pub use names::{Condition, Extend, Shift};
pub use shape::Shape;
pub use system::SystemRegister;
pub use variant::{Variant, VariantError};
