//! What a target's selection rules see: the IR around an instruction, and where their own go.

use rustc_hash::FxHashMap;
use tombolo_ir::{
    Block, Def, Function, Linkage, Op, Signature, Symbol, SymbolData, SymbolKind, TlsModel, Value,
};
use tombolo_mir::{self as mir, Operand, Properties, TableId, VReg};
use tombolo_opt::{Flow, Uses};
use tombolo_target::ClassId;

use crate::constants::Constants;
use crate::{Addressing, Context};

/// Selects the instructions of one function, last first.
///
/// Asking for a value's register is what makes its definition needed. So a rule folds an operand's
/// instruction into its own just by not asking, and nothing is emitted for it if no other rule asks.
pub struct Selector<'a> {
    pub(crate) context: Context<'a>,
    pub(crate) ir: &'a Function,
    pub(crate) flow: Option<&'a Flow>,
    pub(crate) output: mir::Function,
    pub(crate) block: Block,
    /// The instructions for the IR instruction at hand, in order.
    pub(crate) pending: Vec<mir::Inst>,
    /// The instructions that go right after the function's entry.
    pub(crate) at_entry: Vec<mir::Inst>,
    pub(crate) constants: Constants,
    /// The IR edges that the block's machine edges stand for, if not all.
    pub(crate) chosen_edges: Option<Vec<usize>>,
    pub(crate) word_class: ClassId,
    pub(crate) must_jump: bool,
    uses: &'a Uses,
    vregs: Vec<Option<VReg>>,
}

impl<'a> Selector<'a> {
    pub(crate) fn new(
        context: Context<'a>,
        ir: &'a Function,
        flow: Option<&'a Flow>,
        uses: &'a Uses,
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
            word_class: context.target.word_class(),
            must_jump: false,
            uses,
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

    /// Whether the code must run at any address.
    pub fn is_position_independent(&self) -> bool {
        self.context.addressing != Addressing::Fixed
    }

    /// Whether the linker knows how far a symbol is from the code. If not, its address is in the
    /// global offset table, and calls go through the procedure linkage table.
    pub fn is_direct(&self, symbol: Symbol) -> bool {
        !self.is_position_independent()
            || self.is_own(self.symbol(symbol)) && !self.may_be_missing(symbol)
    }

    /// Whether a symbol is weak and from elsewhere. It may then be at 0, which is no distance that
    /// a PC-relative form can be trusted to reach.
    pub fn may_be_missing(&self, symbol: Symbol) -> bool {
        let data = self.symbol(symbol);
        data.linkage == Linkage::Weak && data.kind() == SymbolKind::Undefined
    }

    /// Whether a symbol is sure to be in the executable or the library that this code will be in.
    fn is_own(&self, data: &SymbolData) -> bool {
        match data.kind() {
            SymbolKind::Label(_) => true,
            SymbolKind::Undefined => data.binds_locally(),
            _ => data.binds_locally() || self.context.addressing != Addressing::Pic,
        }
    }

    /// The quickest way to a thread-local symbol that its declaration and the addressing allow.
    pub fn tls_model(&self, symbol: Symbol) -> TlsModel {
        let data = self.symbol(symbol);
        let implied = match (self.context.addressing, self.is_own(data)) {
            (Addressing::Pic, false) => TlsModel::GeneralDynamic,
            (Addressing::Pic, true) => TlsModel::LocalDynamic,
            (_, false) => TlsModel::InitialExec,
            (_, true) => TlsModel::LocalExec,
        };
        data.thread_local.map_or(implied, |declared| declared.max(implied))
    }

    /// Whether the call at hand is sure to become a jump, after the epilogue.
    pub fn must_jump(&self) -> bool {
        self.must_jump
    }

    /// The operand that says what an ordinary call destroys.
    pub fn call_clobbers(&mut self) -> Operand {
        let units = self.context.convention.clobbers(&Signature::default());
        Operand::Clobbers(self.output.add_clobbers(units))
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
                let vreg = self.output.add_vreg(self.class_of(value));
                *self.vregs[value.index()].insert(vreg)
            }
            _ => self.constant_value(value, true),
        }
    }

    /// Like [`Self::reg`], for an operand that is destroyed or must be in a fixed register. Sharing
    /// a constant would only add a copy there, so it is made afresh.
    #[inline]
    pub fn own_reg(&mut self, value: Value) -> VReg {
        match self.ir.def(value) {
            Def::Result(_) | Def::Param(_) => self.reg(value),
            _ => self.constant_value(value, false),
        }
    }

    #[inline]
    pub(crate) fn class_of(&self, value: Value) -> ClassId {
        let ty = self.ir.ty(value);
        let own = if ty.is_int() { None } else { self.context.target.class_of(ty) };
        own.unwrap_or(self.word_class)
    }

    /// A new register for a word.
    #[inline]
    pub fn temporary(&mut self) -> VReg {
        self.output.add_vreg(self.word_class)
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
