//! Tombolo's typed SSA: builder, verifier, text form, analyses and interpreter.
//!
//! A [`Module`] holds symbols, data and functions. A [`Function`] is a graph of blocks that take
//! parameters where other IRs have phis. Constants are values that need no instruction.

mod access;
pub mod analysis;
mod asm;
pub mod builder;
mod condition;
mod data;
pub mod debug;
mod function;
mod ids;
pub mod interpreter;
mod layout;
mod module;
mod op;
mod signature;
#[cfg(feature = "testing")]
#[doc(hidden)]
pub mod testing;
pub mod text;
mod types;
mod typing;
mod value;
mod verify;

pub use access::{Access, AtomicOp, Effects, Ordering, Prefetch};
pub use asm::{Asm, AsmOperand, AsmRole, Constraint};
pub use builder::Builder;
pub use condition::{FloatCondition, IntCondition};
pub use data::{Data, DataItem};
pub use function::{Buffer, Edge, Function, FunctionAttributes, SlotData, SlotKind, StackLimit};
pub use ids::{AsmId, Block, Inst, Name, Sig, Slot, Symbol, Value};
pub use interpreter::Interpreter;
pub use layout::Layout;
pub use module::{
    Initializer, Linkage, Module, SymbolData, SymbolKind, Symbols, TlsModel, Visibility,
};
pub use op::{Hints, Op, Reduction};
pub use signature::{Aggregate, CallAttributes, Param, Passing, Signature};
pub use types::{Align, Type};
pub use value::{Def, Position, Results, RoutineId, VectorId, WideId};
pub use verify::{Fault, Verifier, VerifyError};
