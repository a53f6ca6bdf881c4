//! The Hexagon instruction set: all of V67 that a user's program can run, HVX aside.
//!
//! One table states each instruction once. The encoder, the decoder, the printer and the parser
//! all follow it. [`opcode`] names its rows, and [`form`] leads from one form of an instruction to
//! another.
//!
//! Instructions run in packets. A [`Packet`] knows which may go together, and arranges them as a
//! *bundle*: in the order of their words, with duplexes formed.
//!
//! ```
//! use tombolo_hexagon_isa::{Packet, Rule, Variant, opcode, reg};
//! use tombolo_mc::{Inst, ObjectStreamer, display_bundle};
//!
//! let v67 = Variant::default();
//! let answer = Inst::new(opcode::MOV_IMM).with(reg::R0).with(42);
//! let mut packet = Packet::new();
//! packet.try_push(Inst::new(opcode::RETURN))?;
//! packet.try_push(answer.clone())?;
//! assert_eq!(packet.try_push(answer), Err(Rule::WrittenTwice));
//!
//! let bundle = packet.arrange()?;
//! assert_eq!(display_bundle(&v67, &bundle, 0).to_string(), "{ r0 = #42; jumpr r31 }");
//!
//! let mut streamer = ObjectStreamer::new(&v67);
//! packet.emit(&mut streamer)?;
//! let object = streamer.finish()?;
//! assert_eq!(object.sections()[0].data(), 0x4aa0_3fc0_u32.to_le_bytes());
//! assert_eq!(v67.decode_packet(object.sections()[0].data()), Ok(bundle));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Variant`] also drives the assembler and the ELF writer:
//!
//! ```
//! use tombolo_hexagon_isa::Variant;
//! use tombolo_mc::asm::Assembler;
//!
//! let v67 = Variant::default();
//! let assembly = Assembler::new(&v67).assemble(b"answer: { r0 = #42; jumpr r31 }")?;
//! let file: Vec<u8> = tombolo_elf::write(assembly.object(), &v67)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![no_std]

extern crate alloc;

pub mod class;
mod codec;
mod elf;
pub mod fixup;
pub mod form;
mod meaning;
pub mod modifier;
pub mod opcode;
mod packet;
mod print;
pub mod reg;
mod syntax;
mod table;
pub mod timing;
mod variant;

pub use codec::DecodeError;
pub use packet::{Packet, Rule};
pub use variant::{Variant, VariantError};
