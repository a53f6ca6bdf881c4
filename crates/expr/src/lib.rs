//! Typed expression trees for front ends, lowered to SSA.
//!
//! A front end builds nodes in an [`Arena`], defines its functions and variables with them, and
//! [lowers](Arena::lower) the lot to a module. Nothing recurses, so a tree may have any depth.
//!
//! ```
//! use tombolo_expr::{Arena, Binary, Type};
//! use tombolo_ir::Interpreter;
//! use tombolo_target::{ByteOrder, DataLayout};
//!
//! let mut arena = Arena::new();
//! let x = arena.parameter("x", Type::I32);
//! let product = arena.binary(Binary::Multiply, x, x);
//! let definition = arena.procedure([x], Type::I32, product);
//! assert_eq!(arena.display(definition).to_string(), r"\(x: i32) code i32 { x * x }");
//!
//! let square = arena.declare_function("square", [Type::I32], Type::I32);
//! arena.define(square, definition);
//! let layout = DataLayout::new(ByteOrder::Big, 4, 4);
//! let module = arena.lower(&layout)?;
//! assert_eq!(Interpreter::new(&module, &layout)?.call("square", &[7])?, [Some(49)]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arena;
mod build;
mod compare;
mod copy;
mod declaration;
mod error;
mod future;
mod graph;
mod lower;
mod node;
mod operators;
mod print;
mod types;
mod typing;
mod value_type;
mod visit;

pub use arena::{Arena, Expr, Variable};
pub use build::IntoExpr;
pub use declaration::Declaration;
pub use error::{Error, ErrorKind};
pub use future::FutureStatus;
pub use graph::{Graph, Phi, PhiStatus};
pub use node::{Literal, Node, Opcode, Projection, Region, VariableKind};
pub use operators::{Binary, Cast, Unary};
pub use tombolo_ir::Block;
pub use types::{Member, Type, TypeData};
pub use value_type::{Base, HostType, Size, ValueType};
pub use visit::{Exit, Visitor, visit};
