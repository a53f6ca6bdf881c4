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
mod bodies;
mod body;
mod classify;
mod constant;
mod context;
mod debug;
mod error;
mod float;
mod head;
mod intrinsic;
mod layout;
mod lexer;
mod metadata;
mod outline;
mod types;
mod variable;

use std::sync::Arc;

pub use bodies::Bodies;
pub use error::{ErrorKind, ReadError};
use tombolo_ir::{Function, Module};
use tombolo_target::DataLayout;

use context::Context;
use head::Definition;
use outline::Outline;

/// How deep types and constants may nest, which bounds the reader's recursion.
const MAX_DEPTH: u32 = 256;

/// Reads a module that was written for a target with this byte order and pointer size.
///
/// Text that states no data layout aligns each type to its size, up to the stack's alignment.
/// The rules that Tombolo's IR shares with LLVM's, such as dominance, are left to
/// [`tombolo_ir::Verifier`]; the positions in its errors are offsets into `text`.
pub fn read(text: impl AsRef<[u8]>, target: &DataLayout) -> Result<Module, ReadError> {
    let (context, heads) = read_globals(text.as_ref(), target)?;
    read_every_body(context, heads)
}

/// As [`read`], but leaves functions empty until [`Bodies::fill`] is asked for each. A function
/// that is filled, compiled and dropped in turn stays in the cache, and threads can share the work.
pub fn read_lazily<'a>(
    text: &'a [u8],
    target: &DataLayout,
) -> Result<(Module, Bodies<'a>), ReadError> {
    let (context, heads) = read_globals(text, target)?;
    // Debug entries and the labels of blocks are added to the module as bodies name them.
    let has = |word: &str| memchr::memmem::find(text, word.as_bytes()).is_some();
    if !context.outline.debug_units.is_empty() || has("indirectbr") || has("blockaddress") {
        return Ok((read_every_body(context, heads)?, Bodies::default()));
    }
    Ok(Bodies::defer(context, heads))
}

/// A function with no instructions yet, and where they are.
type Head<'a> = (Function, Definition<'a>);

fn read_globals<'a>(
    text: &'a [u8],
    target: &DataLayout,
) -> Result<(Context<'a>, Vec<Head<'a>>), ReadError> {
    let outline = Arc::new(Outline::of(text)?);
    let mut context = Context::new(&outline, target)?;
    context.debug_units()?;
    let heads = outline.functions.iter().map(|function| context.function_head(function));
    let definitions = heads.filter_map(Result::transpose).collect::<Result<Vec<_>, _>>()?;
    context.variables()?;
    let heads = definitions.into_iter().map(|it| Ok((context.empty_function(&it)?, it)));
    let heads = heads.collect::<Result<_, _>>()?;
    Ok((context, heads))
}

fn read_every_body<'a>(
    mut context: Context<'a>,
    heads: Vec<Head<'a>>,
) -> Result<Module, ReadError> {
    for (function, definition) in heads {
        let function = body::read(&mut context, function, &definition)?;
        context.module.add_function(function);
    }
    Ok(context.module)
}
