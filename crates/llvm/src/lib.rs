//! Reads LLVM IR text into Tombolo's IR, linking no LLVM.
//!
//! ```
//! use tombolo_target::{ByteOrder, DataLayout};
//!
//! let text = "define i32 @twice(i32 %x) {
//!     %y = shl nsw i32 %x, 1
//!     ret i32 %y
//! }";
//! let module = tombolo_llvm::read(text, &DataLayout::new(ByteOrder::Big, 4, 4))?;
//! assert!(module.to_string().contains("v1 = shl nsw v0, 1"));
//! # Ok::<(), tombolo_llvm::ReadError>(())
//! ```
//!
//! A quick first pass outlines the file, stepping over every body and initializer. All that a body
//! can refer to is then known, so each is read on its own, once, straight into a function.

mod attributes;
mod body;
mod constant;
mod context;
mod error;
mod head;
mod intrinsic;
mod layout;
mod lexer;
mod outline;
mod types;
mod variable;

pub use error::{ErrorKind, ReadError};
use tombolo_ir::Module;
use tombolo_target::DataLayout;

use context::Context;
use outline::Outline;

/// How deep types and constants may nest, which bounds the reader's recursion.
const MAX_DEPTH: u32 = 256;

/// Reads a module that was written for a target with this byte order and pointer size.
///
/// Text that states no data layout aligns each type to its size, up to the stack's alignment.
/// The rules that Tombolo's IR shares with LLVM's, such as dominance, are left to
/// [`tombolo_ir::Verifier`]; the positions in its errors are offsets into `text`.
pub fn read(text: impl AsRef<[u8]>, target: &DataLayout) -> Result<Module, ReadError> {
    let outline = Outline::of(text.as_ref())?;
    let mut context = Context::new(&outline, target)?;
    let heads = outline.functions.iter().map(|function| context.function_head(function));
    let definitions = heads.filter_map(Result::transpose).collect::<Result<Vec<_>, _>>()?;
    for variable in &outline.variables {
        context.variable(variable)?;
    }
    for definition in definitions {
        let function = body::read(&mut context, definition)?;
        context.module.add_function(function);
    }
    Ok(context.module)
}
