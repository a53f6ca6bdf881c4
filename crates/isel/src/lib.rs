//! Tombolo's legalisation, call lowering and instruction selection driver.
//!
//! [`legalize`] rewrites a function until it has only the target's word for a type, and only the
//! operations that the target has. [`select`] then turns that into machine IR, asking the target's
//! [`InstructionSelector`] about one instruction at a time.

mod assembly;
mod constants;
mod convention;
mod flags;
mod lower;
mod select;
mod selector;
mod vectors;
mod words;

pub use assembly::{Home, InlineAssembly, Spelling, spell};
pub use convention::{CallingConvention, Location, Piece, Placement, Source, Unnamed};
pub use select::select;
pub use selector::Selector;
pub use vectors::VectorUnit;

use tombolo_ir::analysis::normalize;
use tombolo_ir::{Effects, Function, FunctionAttributes, Inst, Op, Position, Symbols, Type, Value};
use tombolo_mir::{self as mir, Constant, Machine, VReg};
use tombolo_opt::{self as opt, Flow, Uses};
use tombolo_target::ClassId;

/// A target's part in instruction selection.
///
/// Every target selects these operations on words: `Add`, `Sub`, `Mul`, `WideSMul`, `WideUMul`,
/// `And`, `Or`, `Xor`, the three shifts, `SExtLow` of 8, 16 or 32 bits, `ICmp`, `ZExt` and `SExt` of
/// a comparison, aligned `Load`, `LoadSigned`, `Store` and `StoreLow`, `Branch`, `JumpTable`,
/// `IndirectJump`, `ReturnAddress`, and `Trap` and `TrapWith` alike. An `i1` is a comparison's result, and
/// has no register: whatever uses it makes the comparison.
pub trait InstructionSelector: Sync {
    /// The class of the registers that hold words.
    fn word_class(&self) -> ClassId;

    /// The class of the registers that hold a float or a vector of this type whole. A float with
    /// none is words, and a vector has one if the [unit](Self::vector_unit) holds it.
    ///
    /// For a type that has one, the target selects `Load`, `Store`, `Split`, `Join`, and `Bitcast`
    /// to another such type.
    fn class_of(&self, _ty: Type) -> Option<ClassId> {
        None
    }

    /// Whether [`Self::select`] takes `op` on a float type that has a class. The integer of a
    /// conversion is a word. A target that compares has at least `Oeq`, `Olt`, `Ogt` and their
    /// inverses.
    fn supports_float(&self, _op: Op, _ty: Type) -> bool {
        false
    }

    /// Whether [`Self::select`] also takes `op` on words. What it does not take is expanded.
    ///
    /// The question is put for the divisions and remainders, `FunnelLeft` by a constant,
    /// `ByteSwap`, the bit counts, `Select`, `Fence`, `Prefetch`, `WideAdd`, `WideSub` and
    /// `WideCmp`. It is also put for `Atomic` and `CompareExchange`, whose alignment is then their
    /// size, whose operands are sign-extended, and of which only the old value is used.
    fn supports(&self, op: Op) -> bool {
        let _ = op;
        false
    }

    /// Whether loads and stores of words and less, and of vectors, take any address.
    fn allows_unaligned(&self) -> bool {
        false
    }

    /// Whether the target also selects `LoadUnsigned`. A narrow load is then that, unless its
    /// result is to be sign-extended.
    fn has_unsigned_loads(&self) -> bool {
        false
    }

    /// The effects of a support routine that the target makes in line, such as `__ashldi3` or
    /// `__atomic_load_8`. A call of it becomes an `Intrinsic` of that name.
    fn inlined_routine(&self, _name: &str) -> Option<Effects> {
        None
    }

    /// The largest displacement of a load or a store of a word, if it is so small that the fields
    /// of an ordinary struct are beyond it.
    fn displacement_reach(&self) -> Option<u32> {
        None
    }

    /// What the target can do with vectors. With `None`, they all become their lanes.
    fn vector_unit(&self) -> Option<&dyn VectorUnit> {
        None
    }

    /// Rewrites a function before anything is legalised, while its values still have their types.
    /// It is in normal form, and must be left so.
    fn prepare(&self, _function: &mut Function) -> Result<(), Error> {
        Ok(())
    }

    /// Like [`Self::prepare`], for what only makes code better. It comes once vectors are legal.
    fn improve(&self, _function: &mut Function) {}

    /// Emits the machine instructions for `inst`, whose results or effects are needed.
    fn select(&self, selector: &mut Selector<'_>, inst: Inst) -> Result<(), Error>;

    /// One instruction that puts `constant` in `output`, and writes nothing else. The offset of an
    /// address that is not [direct](Selector::is_direct) is 0.
    fn constant(&self, selector: &mut Selector<'_>, output: VReg, constant: Constant) -> mir::Inst;

    /// Emits `output = base + offset`, for an address that is not [direct](Selector::is_direct).
    ///
    /// # Panics
    /// Unless it is implemented, as it must be for position-independent code.
    fn displace(&self, _selector: &mut Selector<'_>, _output: VReg, _base: VReg, _offset: i32) {
        panic!("the target makes position-independent code, but cannot displace an address");
    }

    /// Whether the target can make code that runs at any address.
    fn supports_position_independence(&self) -> bool {
        false
    }

    /// The rules of inline assembly, if the target has any.
    fn inline_assembly(&self) -> Option<&dyn InlineAssembly> {
        None
    }

    /// The instruction that calls `callee`. The driver adds the clobbers and the fixed registers.
    fn call(&self, selector: &mut Selector<'_>, callee: Value) -> mir::Inst;
}

/// What code may assume about its own address and those of its symbols.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Addressing {
    /// The linker fixes every address.
    #[default]
    Fixed,
    /// It is part of an executable that may be loaded anywhere, as with `-fPIE`.
    Pie,
    /// It may be part of a shared library, whose symbols others can replace, as with `-fPIC`.
    Pic,
}

/// What selection needs besides the function.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    machine: &'a Machine,
    target: &'a dyn InstructionSelector,
    convention: &'a dyn CallingConvention,
    symbols: &'a Symbols,
    optimize: bool,
    addressing: Addressing,
    is_described: bool,
}

impl<'a> Context<'a> {
    /// A context for the functions of the module that has `symbols`.
    pub fn new(
        machine: &'a Machine,
        target: &'a dyn InstructionSelector,
        convention: &'a dyn CallingConvention,
        symbols: &'a Symbols,
    ) -> Self {
        let addressing = Addressing::Fixed;
        Self {
            machine,
            target,
            convention,
            symbols,
            optimize: true,
            addressing,
            is_described: false,
        }
    }

    /// The same context, which does only what right code needs.
    pub fn unoptimized(self) -> Self {
        Self { optimize: false, ..self }
    }

    /// The same context, for code with this addressing.
    pub fn with_addressing(self, addressing: Addressing) -> Self {
        Self { addressing, ..self }
    }

    /// The same context, for code that is described to debuggers and unwinders.
    pub fn described(self) -> Self {
        Self { is_described: true, ..self }
    }

    fn inline_assembly(&self) -> Result<&'a dyn InlineAssembly, Error> {
        let rules = self.target.inline_assembly();
        rules.ok_or_else(|| Error::unsupported("inline assembly for this target"))
    }

    /// Whether a `ty` stays in one register of its own kind.
    #[inline]
    fn is_whole(&self, ty: Type) -> bool {
        !ty.is_int() && !ty.is_pointer() && self.target.class_of(ty).is_some()
    }

    /// How many registers a `ty` takes.
    #[inline]
    fn part_count(&self, ty: Type) -> usize {
        let word = self.word().bits();
        if self.is_whole(ty) { 1 } else { ty.bits_with(word).div_ceil(word) as usize }
    }

    /// The type of what each of those holds.
    #[inline]
    fn part_type(&self, ty: Type) -> Type {
        if self.is_whole(ty) { ty } else { self.word() }
    }

    /// The integer type that fills a register, and is as wide as a pointer.
    fn word(&self) -> Type {
        Type::int(8 * self.machine.data_layout().pointer_size()).expect("a pointer has a width")
    }
}

/// A function that is ready for [`select`].
pub struct Legal {
    function: Function,
    /// Unoptimised code does without.
    flow: Option<Flow>,
    uses: Uses,
    interfaces: lower::Interfaces,
}

impl Legal {
    /// The function, whose types are words, `i1` and those that have a class of registers.
    pub fn function(&self) -> &Function {
        &self.function
    }
}

/// Makes a verified function legal for the target, and shapes it for good selection.
pub fn legalize(context: Context<'_>, mut function: Function) -> Result<Legal, Error> {
    if context.addressing != Addressing::Fixed && !context.target.supports_position_independence() {
        return Err(Error::unsupported("position-independent code for this target"));
    }
    normalize(&mut function);
    context.target.prepare(&mut function)?;
    vectors::scalarize(context, &mut function)?;
    if function.blocks().any(|block| function.op(function.terminator(block)) == Op::Switch) {
        opt::lower_switches(&mut function, context.word());
        normalize(&mut function);
    }
    let mut block_count = function.blocks().len();
    // The next passes change edges only where they add blocks.
    let mut restore_order = |function: &mut Function| {
        if function.blocks().len() != block_count {
            normalize(function);
            block_count = function.blocks().len();
        }
    };
    if context.optimize {
        context.target.improve(&mut function);
    }
    let interfaces = lower::lower(context, &mut function)?;
    restore_order(&mut function);
    match (has_select(&function), context.target.supports(Op::Select)) {
        (false, _) => {}
        (true, true) => opt::selects_to_arithmetic(&mut function),
        (true, false) => opt::selects_to_branches(&mut function),
    }
    if context.optimize {
        opt::split_conditions(&mut function);
    }
    restore_order(&mut function);
    let flow = context.optimize.then(|| Flow::new(&function));
    words::split_into_words(context, &mut function, flow.as_ref().map(Flow::dominators))?;
    let has_new_edges = opt::fold_constant_branches(&mut function);
    let flow = flow.map(|flow| {
        let flow = if has_new_edges { Flow::new(&function) } else { flow };
        shape(context, &mut function, flow)
    });
    let uses = Uses::new(&function);
    if context.optimize {
        opt::shorten_lifetimes(&mut function, &uses);
    }
    Ok(Legal { function, flow, uses, interfaces })
}

fn has_select(function: &Function) -> bool {
    let is_select = |&inst: &Inst| matches!(function.op(inst), Op::Select);
    function.blocks().any(|block| function.insts(block).iter().any(is_select))
}

/// Runs the passes that only make the code better, and gives the flow that they leave.
fn shape(context: Context<'_>, function: &mut Function, mut flow: Flow) -> Flow {
    let mut uses = opt::remove_dead_code(function);
    if !is_small(function) {
        opt::hoist_invariants(function, &flow);
        if opt::reduce_strength(function, &flow, &uses) {
            uses = opt::remove_dead_code(function);
        }
    }
    opt::separate_addresses(function, &flow, &uses);
    if let Some(reach) = context.target.displacement_reach() {
        opt::share_bases(function, reach.into());
    }
    if opt::sink(function, &flow) {
        flow = Flow::new(function);
    }
    flow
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

    /// The same error, about this instruction.
    pub fn at(self, function: &Function, inst: Inst) -> Self {
        self.at_position(function.position(inst))
    }

    fn at_position(self, position: Position) -> Self {
        Self { position, ..self }
    }
}
