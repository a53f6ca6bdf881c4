//! Why a tree has no type, or cannot be lowered.

use std::fmt;

use tombolo_ir::Position;

use crate::{Arena, Expr};

/// A mistake in a tree, with its place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    expr: Option<Expr>,
    position: Position,
    declaration: Option<String>,
}

/// The sort of mistake.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A wildcard, which belongs in a pattern.
    Wildcard,
    /// An identifier that has not been resolved.
    Unresolved,
    /// A future that is part of its own result.
    CyclicFuture,
    /// Types that do not fit together, or one that has no layout.
    Type,
    /// A variable outside its binder, or an instruction where it has not always run.
    Scope,
    /// A graph that is not valid, or a name that is defined twice.
    Malformed,
}

impl Error {
    /// The sort of mistake.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What is wrong, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The node at fault.
    pub fn expr(&self) -> Option<Expr> {
        self.expr
    }

    /// Where that came from.
    pub fn position(&self) -> Position {
        self.position
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { kind, message, expr: None, position: Position::NONE, declaration: None }
    }

    /// Blames `expr`, unless something nearer has the blame.
    pub(crate) fn at(self, arena: &Arena, expr: Expr) -> Self {
        Self { expr: self.expr.or(Some(expr)), ..self }.at_position(arena.position(expr))
    }

    pub(crate) fn at_position(self, position: Position) -> Self {
        if self.position == Position::NONE { Self { position, ..self } } else { self }
    }

    pub(crate) fn in_declaration(self, name: &str) -> Self {
        Self { declaration: Some(name.into()), ..self }
    }

    pub(crate) fn cyclic(arena: &Arena, future: Expr) -> Self {
        Self::new(ErrorKind::CyclicFuture, "a future depends on itself").at(arena, future)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.declaration.iter().try_for_each(|name| write!(f, "in `{name}`: "))?;
        f.write_str(&self.message)
    }
}
