//! What a target's selection rules see: the IR around an instruction, and where their own go.

use rustc_hash::FxHashMap;
use tombolo_ir::{Block, Def, Function, Op, Symbol, SymbolData, Value};
use tombolo_mir::{self as mir, Properties, TableId, VReg};
use tombolo_opt::{Flow, Uses};

use crate::Context;
use crate::constants::Constants;

/// Selects the instructions of one function, last first.
///
/// Asking for a value's register is what makes its definition needed. So a rule folds an operand's
/// instruction into its own just by not asking, and nothing is emitted for it if no other rule asks.
pub struct Selector<'a> {
    pub(crate) context: Context<'a>,
    pub(crate) ir: &'a Function,
    pub(crate) flow: &'a Flow,
    pub(crate) output: mir::Function,
    pub(crate) block: Block,
    /// The instructions for the IR instruction at hand, in order.
    pub(crate) pending: Vec<mir::Inst>,
    /// The instructions that go right after the function's entry.
    pub(crate) at_entry: Vec<mir::Inst>,
    pub(crate) constants: Constants,
    /// The IR edges that the block's machine edges stand for, if not all.
    pub(crate) chosen_edges: Option<Vec<usize>>,
    uses: Uses,
    vregs: Vec<Option<VReg>>,
}

impl<'a> Selector<'a> {
    pub(crate) fn new(
        context: Context<'a>,
        ir: &'a Function,
        flow: &'a Flow,
        output: mir::Function,
    ) -> Self {
        Self {
            context,
            ir,
            flow,
            output,
            block: ir.entry(),
            pending: Vec::new(),
            at_entry: Vec::new(),
            constants: Constants::default(),
            chosen_edges: None,
            uses: Uses::new(ir),
            vregs: vec![None; ir.value_count()],
        }
    }

    /// The function that is being selected.
    #[inline]
    pub fn ir(&self) -> &'a Function {
        self.ir
    }

    /// One of the module's symbols.
    pub fn symbol(&self, symbol: Symbol) -> &'a SymbolData {
        &self.context.symbols[symbol]
    }

    /// The machine function, to add constants and clobbers to.
    pub fn output(&mut self) -> &mut mir::Function {
        &mut self.output
    }

    /// Whether small code matters more than fast code.
    pub fn is_small(&self) -> bool {
        self.output.is(Properties::SMALL)
    }

    /// Whether the instruction at hand is in a loop that is worth keeping constants in registers for.
    pub fn is_hot(&self) -> bool {
        self.hoisting_place().is_some()
    }

    /// The operation and the operands that define a value.
    #[inline]
    pub fn producer(&self, value: Value) -> Option<(Op, &'a [Value])> {
        let inst = self.ir.producer(value)?;
        Some((self.ir.op(inst), self.ir.args(inst)))
    }

    /// Like [`Self::producer`], if the value is made in this block for this use alone.
    #[inline]
    pub fn foldable(&self, value: Value) -> Option<(Op, &'a [Value])> {
        self.producer(value).filter(|_| self.use_count(value) == 1 && self.is_local(value))
    }

    /// Whether a value is defined in the block at hand.
    #[inline]
    pub fn is_local(&self, value: Value) -> bool {
        self.ir.home(value) == Some(self.block)
    }

    /// How many uses a value has in the IR.
    #[inline]
    pub fn use_count(&self, value: Value) -> u32 {
        self.uses.of(value)
    }

    /// Whether every use of a value is as the address of a load or a store.
    #[inline]
    pub fn is_only_address(&self, value: Value) -> bool {
        self.uses.is_only_address(value)
    }

    /// Whether some rule has asked for the register of a result.
    #[inline]
    pub fn is_needed(&self, result: Value) -> bool {
        self.vregs[result.index()].is_some()
    }

    /// The register of a result, a parameter or a constant. A constant's may be shared.
    #[inline]
    pub fn reg(&mut self, value: Value) -> VReg {
        if let Some(vreg) = self.vregs[value.index()] {
            return vreg;
        }
        match self.ir.def(value) {
            Def::Result(_) | Def::Param(_) => {
                let vreg = self.temporary();
                *self.vregs[value.index()].insert(vreg)
            }
            constant => self.constant(constant),
        }
    }

    /// Like [`Self::reg`], for an operand that is destroyed or must be in a fixed register. Sharing
    /// a constant would only add a copy there, so it is made afresh.
    #[inline]
    pub fn own_reg(&mut self, value: Value) -> VReg {
        match self.ir.def(value) {
            Def::Result(_) | Def::Param(_) => self.reg(value),
            constant => self.own_constant(constant),
        }
    }

    /// A new register for a word.
    #[inline]
    pub fn temporary(&mut self) -> VReg {
        self.output.add_vreg(self.context.target.word_class())
    }

    /// Emits an instruction after those emitted so far for this IR instruction.
    #[inline]
    pub fn emit(&mut self, inst: mir::Inst) {
        self.pending.push(inst);
    }

    /// Emits an instruction that runs as soon as the function is entered.
    pub fn emit_at_entry(&mut self, inst: mir::Inst) {
        self.at_entry.push(inst);
    }

    /// For an [`Op::JumpTable`]: gives the block one edge for each distinct one, and makes the table.
    pub fn jump_table(&mut self) -> TableId {
        let mut numbers = FxHashMap::default();
        let mut distinct = Vec::new();
        let entries = self.ir.edges(self.block).iter().enumerate().map(|(index, edge)| {
            *numbers.entry((edge.target, edge.args())).or_insert_with(|| {
                distinct.push(index);
                distinct.len() as u32 - 1
            })
        });
        let table = self.output.add_table(entries.collect());
        self.chosen_edges = Some(distinct);
        table
    }
}
