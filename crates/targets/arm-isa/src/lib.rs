//! The 32-bit ARM instruction set: A32 of ARMv7-A, with VFPv3, VFPv4, NEON and division.
//!
//! One table, [`opcode`], states each instruction once. The encoder, the decoder, the printer and
//! the parser all follow it. A [`Variant`] chooses the processor.
//!
//! ```
//! use tombolo_arm_isa::operand::{Condition, Shift};
//! use tombolo_arm_isa::{Variant, opcode, reg};
//! use tombolo_mc::{Encoder, Inst};
//!
//! let v7 = Variant::default();
//! let add = Inst::new(opcode::ADD_SHIFT).with(Condition::Ne);
//! let add = add.with(reg::R0).with(reg::R1).with(reg::R2).with(Shift::Lsl.by(3));
//! assert_eq!(v7.encode(&add), Ok(0x1081_0182));
//! assert_eq!(v7.decode_word(0x1081_0182), Some(add.clone()));
//! assert_eq!(add.display(&v7, 0).to_string(), "addne\tr0, r1, r2, lsl #3");
//! assert!(add.reads(&v7).contains(reg::units(reg::NZCV) | reg::units(reg::R0)));
//! ```
//!
//! A variant also drives the assembler and the ELF writer:
//!
//! ```
//! use tombolo_arm_isa::Variant;
//! use tombolo_mc::asm::Assembler;
//!
//! let v7 = Variant::default();
//! let assembly = Assembler::new(&v7).assemble(b"answer: mov r0, #42")?;
//! assert_eq!(assembly.object().sections()[0].data(), 0xe3a0_002a_u32.to_le_bytes());
//! let file: Vec<u8> = tombolo_elf::write(assembly.object(), &v7)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![no_std]
// The table is read at compile time.
#![allow(long_running_const_eval)]

extern crate alloc;

mod attributes;
pub mod class;
mod codec;
mod coding;
mod cpu;
mod elf;
pub mod fixup;
mod form;
mod kind;
pub mod modifier;
mod notation;
pub mod opcode;
pub mod operand;
mod print;
pub mod reg;
mod style;
mod syntax;
pub mod timing;
mod unwind;
mod variant;

pub use cpu::feature;
pub use variant::{Variant, VariantError};
