//! The bodies of a module's functions, to be read when they are needed.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use tombolo_ir::{Function, Module, Symbol};

use crate::context::Context;
use crate::head::Definition;
use crate::{Head, ReadError, body};

/// What [`read_lazily`](crate::read_lazily) has left unread. Threads may share it.
#[derive(Default)]
pub struct Bodies<'a> {
    definitions: FxHashMap<Symbol, Definition<'a>>,
    /// Reading adds types to a context, so each thread works on a copy of this one.
    original: Option<Context<'a>>,
    idle_copies: Mutex<Vec<Context<'a>>>,
}

impl<'a> Bodies<'a> {
    pub(crate) fn defer(mut context: Context<'a>, heads: Vec<Head<'a>>) -> (Module, Self) {
        let mut module = std::mem::take(&mut context.module);
        let mut definitions = FxHashMap::default();
        definitions.reserve(heads.len());
        for (function, definition) in heads {
            definitions.insert(function.symbol(), definition);
            module.add_function(function);
        }
        *context.module.symbols_mut() = module.symbols().clone();
        (module, Self { definitions, original: Some(context), idle_copies: Mutex::default() })
    }

    /// Completes one of the module's functions, which is as `read_lazily` gave it.
    pub fn fill(&self, mut function: Function) -> Result<Function, ReadError> {
        let (Some(definition), Some(original)) =
            (self.definitions.get(&function.symbol()), &self.original)
        else {
            return Ok(function);
        };
        let idle_copies = || self.idle_copies.lock().unwrap_or_else(PoisonError::into_inner);
        let idle = idle_copies().pop();
        let mut context = idle.unwrap_or_else(|| original.clone());
        // Legalising emits most instructions anew. Growing the tables then would copy them.
        function.reserve(3 * definition.likely_inst_count());
        let function = body::read(&mut context, function, definition)?;
        idle_copies().push(context);
        Ok(function)
    }
}
