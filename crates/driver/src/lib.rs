//! The drivers behind `tombolo cc` and `tombolo cargo`, and the only part of Tombolo that starts
//! other programs.
//!
//! An [`Invocation`] is a command line in GCC's form. Running it sends C through clang's front end
//! and links through the target's GCC. A [`Cargo`] is a command line of cargo. Code generation and
//! assembly are left to a [`Host`], so this crate depends on neither.
//!
//! This crate is a private part of the command. It offers no API, and any release may change it.

#![doc(hidden)]

mod arguments;
mod cache;
mod clang_flags;
mod doctor;
mod error;
mod files;
mod flag_tables;
mod front_end;
mod gcc;
mod host;
mod machine;
mod macros;
mod optimiser;
mod platform;
mod queries;
mod rust;
mod steps;
mod tool;

pub use arguments::Invocation;
pub use doctor::{Finding, check_tools};
pub use error::Error;
pub use flag_tables::is_ignored;
pub use host::{Addressing, CodeOptions, Host, Level};
pub use machine::variant;
pub use rust::{Cargo, is_under_cargo, record_link, wrap_rustc};
