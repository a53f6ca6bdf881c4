//! Tombolo's legalisation, call lowering and instruction selection driver.
//!
//! [`legalize`] rewrites a function until it has only the target's word for a type, and only the
//! operations that the target has. [`select`] then turns that into machine IR, asking the target's
//! [`InstructionSelector`] about one instruction at a time.

mod constants;
mod convention;
mod lower;
mod select;
mod selector;
mod words;

pub use convention::{CallingConvention, Location, Piece, Placement, Source};
pub use select::select;
pub use selector::Selector;

use tombolo_ir::analysis::normalize;
use tombolo_ir::{Function, FunctionAttributes, Inst, Op, Position, Symbols, Type, Value};
use tombolo_mir::{self as mir, Constant, Machine, VReg};
use tombolo_opt::{self as opt, Flow};
use tombolo_target::ClassId;

/// A target's part in instruction selection.
///
/// Every target selects these operations on words: `Add`, `Sub`, `Mul`, `WideSMul`, `WideUMul`,
/// `And`, `Or`, `Xor`, the three shifts, `SExtLow` of 8, 16 or 32 bits, `ICmp`, `ZExt` and `SExt` of
/// a comparison, aligned `Load`, `LoadSigned`, `Store` and `StoreLow`, `Branch`, `JumpTable`,
/// `IndirectJump`, `ReturnAddress` and `Trap`. An `i1` is a comparison's result, and
/// has no register: whatever uses it makes the comparison.
pub trait InstructionSelector: Sync {
    /// The class of the registers that hold words.
    fn word_class(&self) -> ClassId;

    /// Whether [`Self::select`] also takes `op` on words. What it does not take is expanded.
    ///
    /// The question is put for the divisions and remainders, `FunnelLeft` by a constant,
    /// `ByteSwap`, the bit counts, `Select`, `Fence`, `WideAdd`, `WideSub` and unsigned `WideCmp`.
    fn supports(&self, op: Op) -> bool {
        let _ = op;
        false
    }

    /// The largest displacement of a load or a store of a word, if it is so small that the fields
    /// of an ordinary struct are beyond it.
    fn displacement_reach(&self) -> Option<u32> {
        None
    }

    /// Emits the machine instructions for `inst`, whose results or effects are needed.
    fn select(&self, selector: &mut Selector<'_>, inst: Inst) -> Result<(), Error>;

    /// One instruction that puts `constant` in `output`, and writes nothing else.
    fn constant(&self, function: &mut mir::Function, output: VReg, constant: Constant)
    -> mir::Inst;

    /// The instruction that calls `callee`. The driver adds the clobbers and the fixed registers.
    fn call(&self, selector: &mut Selector<'_>, callee: Value) -> mir::Inst;
}

/// What selection needs besides the function.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    machine: &'a Machine,
    target: &'a dyn InstructionSelector,
    convention: &'a dyn CallingConvention,
    symbols: &'a Symbols,
    optimize: bool,
}

impl<'a> Context<'a> {
    /// A context for the functions of the module that has `symbols`.
    pub fn new(
        machine: &'a Machine,
        target: &'a dyn InstructionSelector,
        convention: &'a dyn CallingConvention,
        symbols: &'a Symbols,
    ) -> Self {
        Self { machine, target, convention, symbols, optimize: true }
    }

    /// The same context, which does only what right code needs.
    pub fn unoptimized(self) -> Self {
        Self { optimize: false, ..self }
    }

    /// The integer type that fills a register, and is as wide as a pointer.
    fn word(&self) -> Type {
        Type::int(8 * self.machine.data_layout().pointer_size()).expect("a pointer has a width")
    }
}

/// A function that is ready for [`select`].
pub struct Legal {
    function: Function,
    flow: Flow,
    interfaces: lower::Interfaces,
}

impl Legal {
    /// The function, whose types are all words and `i1`.
    pub fn function(&self) -> &Function {
        &self.function
    }
}

/// Makes a verified function legal for the target, and shapes it for good selection.
pub fn legalize(context: Context<'_>, mut function: Function) -> Result<Legal, Error> {
    normalize(&mut function);
    opt::lower_switches(&mut function, context.word());
    normalize(&mut function);
    let interfaces = lower::lower(context, &mut function)?;
    if !context.target.supports(Op::Select) {
        normalize(&mut function);
        opt::selects_to_branches(&mut function);
    }
    opt::split_conditions(&mut function);
    normalize(&mut function);
    let mut flow = Flow::new(&function);
    words::split_into_words(context, &mut function, flow.dominators())?;
    if opt::fold_constant_branches(&mut function) {
        flow = Flow::new(&function);
    }
    opt::remove_dead_code(&mut function);
    if context.optimize {
        if !is_small(&function) {
            opt::hoist_invariants(&mut function, &flow);
            if opt::reduce_strength(&mut function, &flow) {
                opt::remove_dead_code(&mut function);
            }
        }
        opt::separate_addresses(&mut function, &flow);
        if let Some(reach) = context.target.displacement_reach() {
            opt::share_bases(&mut function, reach.into());
        }
        if opt::sink(&mut function, &flow) {
            flow = Flow::new(&function);
        }
        opt::shorten_lifetimes(&mut function);
    }
    Ok(Legal { function, flow, interfaces })
}

fn is_small(function: &Function) -> bool {
    function.attributes().contains(FunctionAttributes::SMALL)
}

/// Something that the target cannot compile.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{what} is not supported")]
pub struct Error {
    what: String,
    position: Position,
}

impl Error {
    /// Says that `what`, a phrase such as "atomic `i128` access", cannot be compiled.
    pub fn unsupported(what: impl Into<String>) -> Self {
        Self { what: what.into(), position: Position::NONE }
    }

    /// Where the instruction came from.
    pub fn position(&self) -> Position {
        self.position
    }

    fn at(self, function: &Function, inst: Inst) -> Self {
        Self { position: function.position(inst), ..self }
    }
}
