//! Tombolo's typed SSA: builder, verifier, text form, analyses and interpreter.
//!
//! A [`Module`] holds symbols, data and functions. A [`Function`] is a graph of blocks that take
//! parameters where other IRs have phis. Constants are values that need no instruction.

pub mod analysis;
pub mod builder;
mod data;
mod function;
mod ids;
pub mod interpreter;
mod module;
mod op;
mod signature;
#[cfg(feature = "testing")]
pub mod testing;
pub mod text;
mod types;
mod typing;
mod value;
mod verify;

pub use builder::Builder;
pub use data::{Data, DataItem};
pub use function::{Edge, Function, FunctionAttributes, SlotData, SlotKind};
pub use ids::{Block, Inst, Sig, Slot, Symbol, Value};
pub use interpreter::Interpreter;
pub use module::{Initializer, Linkage, Module, SymbolData, SymbolKind, Symbols, Visibility};
pub use op::{Access, AtomicOp, FloatCondition, Hints, IntCondition, Op, Ordering};
pub use signature::{Aggregate, CallAttributes, Param, Passing, Signature};
pub use types::{Align, Type};
pub use value::{Def, Position, Results, RoutineId, WideId};
pub use verify::{Fault, Verifier, VerifyError};
